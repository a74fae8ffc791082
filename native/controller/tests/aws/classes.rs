//! Resolving an EC2NodeClass, and clearing up after it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use dryfit_controller::api::node_class::Ec2NodeClass;
use dryfit_controller::aws::Access;
use kube::CustomResourceExt;
use serde_json::{Value, json};

use crate::account::*;

fn image_ids(class: &Ec2NodeClass) -> BTreeSet<&str> {
    class.status.iter().flat_map(|it| &it.amis).map(|it| it.id.as_str()).collect()
}

#[tokio::test]
async fn terms_are_ored_their_fields_anded_and_every_page_is_read() {
    let account = account! {
        "pageSize": 1,
        "scenario": {"subnets": [
            {"id": "subnet-1", "zone": A, "tags": {"tier": "private", "team": "x"}, "freeAddresses": 10},
            {"id": "subnet-2", "zone": B, "tags": {"tier": "private", "team": "y"}, "freeAddresses": 30},
            {"id": "subnet-3", "zone": B, "tags": {"tier": "private"}},
            {"id": "subnet-4", "zone": A, "tags": {"tier": "public"}, "freeAddresses": 20},
        ]},
        "securityGroups": [
            {"id": "sg-1", "name": "one", "tags": {"use": "nodes"}},
            {"id": "sg-2", "name": "two", "tags": {"use": "nodes"}},
            {"id": "sg-3", "name": "three"},
            {"id": "sg-4", "name": "four"},
        ],
    };
    let class = class(json!({
        "subnetSelectorTerms": [{"tags": {"tier": "private", "team": "*"}}, {"id": "subnet-4"}, {"id": "subnet-1"}, {"id": "subnet-9"}],
        "securityGroupSelectorTerms": [{"tags": {"use": "nodes"}}, {"name": "three"}],
    }));
    let found = account.cloud().await.resolve(&class, "1.34").await;
    let subnet = |id, zone, zone_id| json!({"id": id, "zone": zone, "zoneID": zone_id});
    assert_eq!(
        json!(found.status.subnets),
        json!([
            subnet("subnet-2", B, "eun1-az2"),
            subnet("subnet-4", A, "eun1-az1"),
            subnet("subnet-1", A, "eun1-az1")
        ])
    );
    assert_eq!(found.free_addresses["subnet-2"], 30);
    assert_eq!(
        Vec::from_iter(found.status.security_groups.iter().map(|it| &it.id)),
        ["sg-1", "sg-2", "sg-3"]
    );
}

#[tokio::test]
async fn each_alias_finds_an_image_for_each_variant() {
    let account = account! {};
    let cloud = account.cloud_of("demo", Access::ReadOnly).await;
    for (alias, kubernetes, variants, images) in [
        ("al2023@latest", "1.34", 5, 5),
        ("al2023@v20260101", "1.34", 5, 5),
        ("al2@latest", "1.32", 4, 3),
        ("al2@v20250101", "1.32", 4, 3),
        ("bottlerocket@latest", "1.34", 5, 4),
        ("bottlerocket@v1.46.0", "1.34", 5, 4),
        ("windows2019@latest", "1.34", 1, 1),
        ("windows2025@latest", "1.35", 1, 1),
    ] {
        let amis = cloud
            .resolve(&class(json!({"amiSelectorTerms": [{"alias": alias}]})), kubernetes)
            .await
            .status
            .amis;
        assert_eq!(
            (amis.len(), BTreeSet::from_iter(amis.iter().map(|it| &it.id)).len()),
            (variants, images),
            "{alias}"
        );
    }
    let amis = cloud.resolve(&class(json!({})), "1.34").await.status.amis;
    let gpu_on_arm = json!([
        {"key": "kubernetes.io/arch", "operator": "In", "values": ["arm64"]},
        {"key": "karpenter.k8s.aws/instance-gpu-count", "operator": "Exists"},
    ]);
    assert!(
        amis.iter().any(|it| it.id.starts_with("ami-a") && json!(it.requirements) == gpu_on_arm),
        "{amis:?}"
    );
}

#[tokio::test]
async fn the_newest_live_image_of_a_trusted_owner_wins() {
    let (old, new) = ("2025-01-01T00:00:00.000Z", "2026-06-01T00:00:00.000Z");
    let account = account! {"images": [
        {"id": "ami-01", "name": "node-1", "created": old},
        {"id": "ami-02", "name": "node-2"},
        {"id": "ami-03", "name": "node-3", "created": new, "deprecated": old},
        {"id": "ami-04", "name": "node-4", "created": new, "owner": "999999999999"},
        {"id": "ami-a1", "name": "node-5", "created": old, "deprecated": old},
    ]};
    let cloud = account.cloud().await;
    let with = |term| json!({"amiFamily": "AL2023", "amiSelectorTerms": [term]});
    let class = ready(&cloud, with(json!({"name": "node-*"}))).await;
    let found = Vec::from_iter(class.status.unwrap().amis.into_iter().map(|it| (it.id, it.deprecated)));
    assert_eq!(found, [("ami-02".into(), false), ("ami-a1".into(), true)]);
    let class = ready(&cloud, with(json!({"name": "node-*", "owner": "999999999999"}))).await;
    assert_eq!(image_ids(&class), ["ami-04"].into());
    assert_eq!(image_ids(&ready(&cloud, with(json!({"id": "ami-01"}))).await), ["ami-01"].into());

    account.set(json!({"images": null}));
    let parameter = "/aws/service/bottlerocket/aws-k8s-1.34/arm64/latest/image_id";
    let class = ready(&cloud, with(json!({"ssmParameter": parameter}))).await;
    assert!(matches!(Vec::from_iter(image_ids(&class))[..], [only] if only.starts_with("ami-a")));
}

#[tokio::test]
async fn a_class_that_cannot_work_says_why() {
    let account = account! {"roles": ["node"], "securityGroups": [{"id": "sg-1", "name": "one", "tags": {"discovery": "demo"}}]};
    let cloud = account.cloud().await;
    let alias = |alias: &str| json!({"amiSelectorTerms": [{"alias": alias}]});
    for (changes, why) in [
        (json!({"subnetSelectorTerms": [{"id": "subnet-9"}]}), "SubnetsNotFound"),
        (json!({"subnetSelectorTerms": [{"tags": {}}]}), "EmptySelectorTerm"),
        (json!({"securityGroupSelectorTerms": [{"name": "two"}]}), "SecurityGroupsNotFound"),
        (json!({"amiFamily": "Custom", "amiSelectorTerms": [{"owner": "amazon"}]}), "EmptySelectorTerm"),
        (
            json!({"amiFamily": "Custom", "amiSelectorTerms": [{"ssmParameter": "/aws/service/none"}]}),
            "AMINotFound",
        ),
        (alias("al2@latest"), "AL2 images end with Kubernetes 1.32"),
        (alias("windows2025@latest"), "start with Kubernetes 1.35"),
        (alias("al2023@v1"), "AWS has no image al2023@v1 for Kubernetes 1.34"),
        (alias("ubuntu"), "UnsupportedAlias"),
        (json!({"placementGroupSelector": {"name": "none"}}), "There is no placement group none"),
        (json!({"instanceProfile": null, "role": "nobody"}), "RoleNotFound"),
        (json!({"instanceProfile": "nodse"}), "EC2 knows no instance profile nodse"),
        (json!({"role": "node"}), "exactly one of spec.role and spec.instanceProfile"),
        (json!({"amiFamily": "Bottlerocket"}), "must be that family or Custom"),
        (json!({"amiSelectorTerms": [{"id": "ami-01"}]}), "a known spec.amiFamily"),
        (json!({"tags": {"eks:eks-cluster-name": "other"}}), "eks:eks-cluster-name is reserved"),
        (json!({"blockDeviceMappings": [{"ebs": {"volumeSize": "20GB"}}]}), "\"20GB\" should be"),
        (
            json!({"kubelet": {"evictionSoft": {"memory.available": "5%"}}}),
            "needs an entry in evictionSoftGracePeriod",
        ),
        (json!({"userData": "#".repeat(16_300)}), "EC2 allows 16384"),
        (
            json!({"amiSelectorTerms": [{"alias": "bottlerocket@latest"}], "userData": "a = 1\nb"}),
            "TOML for Bottlerocket: line 2",
        ),
    ] {
        let class = resolved(&cloud, class(changes)).await;
        assert!(condition(&class, "Ready").starts_with("False "), "{why}");
        assert_has(&condition(&class, "Ready"), why);
    }
}

#[tokio::test]
async fn a_failed_call_keeps_the_old_status_but_only_for_the_old_spec() {
    let account = account! {};
    let before = ready(&account.cloud().await, json!({})).await;
    // One variant's parameter fails, which must not pass for its absence.
    account.fault(json!({"kind": "throttle", "action": "GetParameter", "skip": 1, "times": ATTEMPTS}));
    account.deny("DescribeSubnets");
    let cloud = account.cloud().await;
    let again = cloud.resolve(&before, "1.34").await;
    assert_eq!(Some(&again.status), before.status.as_ref());
    let errors = Vec::from_iter(again.errors.iter().map(|it| (it.action, it.is_denied(), it.is_transient())));
    assert_eq!(errors, [("DescribeSubnets", true, false), ("GetParameter", false, true)]);

    let mut changed = before.clone();
    changed.metadata.generation = Some(2);
    assert!(!changed.is_ready());
    let changed = resolved(&cloud, changed).await;
    assert_has(
        &condition(&changed, "Ready"),
        "Unknown UnauthorizedOperation: SubnetsReady=Unknown: DescribeSubnets failed",
    );
}

#[tokio::test]
async fn read_only_access_writes_nothing_and_keeps_karpenters_verdict() {
    let account = account! {};
    let cloud = account.cloud_of("demo", Access::ReadOnly).await;
    let mut class = ready(&cloud, json!({"instanceProfile": null, "role": "node"})).await;
    let refused = [
        cloud.prepare(&order(&class, "a"), None).await.err(),
        cloud.release(&class).await.err(),
        cloud.terminate("i-1", SystemTime::now()).await.err(),
        cloud.tag("i-1", "node", "a").await.err(),
        cloud.collect_templates(Duration::ZERO).await.err(),
        cloud.collect_profiles(&BTreeSet::new(), Duration::ZERO).await.err(),
    ];
    assert!(refused.iter().all(|it| it.as_ref().is_some_and(|it| it.is("ReadOnly"))), "{refused:?}");
    for call in account.get("calls") {
        assert!(
            call["action"].as_str().unwrap().starts_with("Describe") || call["action"] == "GetParameter",
            "{call}"
        );
    }
    let mut conditions = class.status.as_mut().unwrap().conditions.iter_mut();
    conditions.find(|it| it.type_ == "ValidationSucceeded").unwrap().status = "False".into();
    assert!(!resolved(&cloud, class).await.is_ready());
}

#[tokio::test]
async fn a_role_gets_one_profile_whatever_fails_and_old_ones_are_collected() {
    let account = account! {"pageSize": 1};
    let with = |role| json!({"instanceProfile": null, "role": role});
    let profile = |class: &Ec2NodeClass| class.status.clone().unwrap().instance_profile.unwrap();
    let made = || account.calls("CreateInstanceProfile").iter().filter(|it| it["status"] == 200).count();

    account.fault(json!({"kind": "lose-reply", "action": "CreateInstanceProfile"}));
    account.fault(json!({"kind": "error", "action": "AddRoleToInstanceProfile", "times": ATTEMPTS}));
    assert!(!resolved(&account.cloud().await, class(with("node"))).await.is_ready());
    account.fault(json!({"kind": "lose-reply", "action": "AddRoleToInstanceProfile"}));
    let cloud = account.cloud().await;
    let first = ready(&cloud, with("path/node")).await;
    assert_eq!(made(), 1);
    instance(outcome(&cloud, &order(&first, "a")).await);
    assert_eq!(account.get("instances")[0]["instanceProfile"], profile(&first));

    let second =
        resolved(&cloud, Ec2NodeClass { status: first.status.clone(), ..class(with("other")) }).await;
    assert_ne!(profile(&first), profile(&second));
    let neighbour = account.cloud_of("demo-2", Access::Manage).await;
    ready(&neighbour, with("node")).await;

    let in_use = BTreeSet::from([profile(&second)]);
    assert_eq!(cloud.collect_profiles(&in_use, Duration::from_secs(3600)).await, Ok(0));
    assert_eq!(cloud.collect_profiles(&in_use, Duration::ZERO).await, Ok(1));
    cloud.release(&second).await.unwrap();
    assert_eq!(cloud.collect_profiles(&BTreeSet::new(), Duration::ZERO).await, Ok(0));
    assert_eq!(account.calls("DeleteInstanceProfile").len(), 2);
    let left = Vec::from_iter(
        account.get("templates").into_iter().map(|it| it["tags"]["eks:eks-cluster-name"].clone()),
    );
    assert_eq!(left, ["demo-2"]);
    assert_eq!(neighbour.collect_profiles(&BTreeSet::new(), Duration::ZERO).await, Ok(1));
}

#[tokio::test]
async fn reservations_and_placement_groups_are_found() {
    let soon =
        humantime::format_rfc3339_seconds(SystemTime::now() + Duration::from_secs(35 * 60)).to_string();
    let account = account! {"scenario": {
        "capacityReservations": [
            {"id": "cr-1", "instanceType": "m5.large", "zone": A, "count": 3, "tags": {"use": "web"}, "endTime": soon},
            {"id": "cr-2", "instanceType": "m5.large", "zone": B, "tags": {"use": "ml"}, "reservationType": "capacity-block", "endTime": soon},
            {"id": "cr-3", "instanceType": "m5.large", "zone": B, "tags": {"use": "other"}},
        ],
        "placementGroups": [{"id": "pg-1", "name": "racks", "strategy": "partition", "partitions": 3}],
    }};
    let class = class(json!({
        "capacityReservationSelectorTerms": [{"tags": {"use": "web"}}, {"id": "cr-2"}, {"id": "cr-gone"}],
        "placementGroupSelector": {"name": "racks"},
    }));
    let found = account.cloud().await.resolve(&class, "1.34").await;
    let states = Vec::from_iter(found.status.capacity_reservations.iter().map(|it| (&*it.id, &*it.state)));
    assert_eq!(states, [("cr-1", "active"), ("cr-2", "expiring")]);
    assert_eq!(found.reservation_counts, [("cr-1".into(), 3), ("cr-2".into(), 1)].into());
    assert_eq!(found.placement_group.map(|it| (it.id, it.partitions)), Some(("pg-1".into(), Some(3))));
}

#[test]
fn the_launch_hash_follows_the_spec_but_not_its_selectors() {
    let hash = |changes| class(changes).launch_hash();
    assert_eq!(
        hash(json!({})),
        hash(json!({"subnetSelectorTerms": [{"id": "subnet-1"}], "amiFamily": "AL2023", "tags": {}}))
    );
    assert_ne!(hash(json!({})), hash(json!({"userData": "echo"})));
    assert_ne!(hash(json!({})), hash(json!({"amiSelectorTerms": [{"alias": "bottlerocket@latest"}]})));
}

/// Every field, as its path and its type.
fn fields(schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    found.insert(format!("{path}: {}", schema["type"]));
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        fields(inner, &format!("{path}.{name}"), found);
    }
    for inner in [&schema["items"], &schema["additionalProperties"]].into_iter().filter(|it| it.is_object()) {
        fields(inner, &format!("{path}[]"), found);
    }
}

#[test]
fn the_type_has_exactly_the_fields_of_karpenters_crd() {
    let Some(data) = std::env::var_os("DRYFIT_DATA") else {
        return eprintln!("skipped: DRYFIT_DATA does not name a folder with Karpenter's CRDs");
    };
    let text =
        std::fs::read_to_string(Path::new(&data).join("crds/v1.14/karpenter.k8s.aws_ec2nodeclasses.yaml"))
            .unwrap();
    let [ours, theirs] = [json!(Ec2NodeClass::crd()), serde_yaml::from_str(&text).unwrap()].map(|crd| {
        let (schema, mut found) = (&crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"], BTreeSet::new());
        ["spec", "status"].iter().for_each(|part| fields(&schema["properties"][part], part, &mut found));
        found
    });
    assert!(theirs.len() > 100);
    assert_eq!(Vec::from_iter(ours.symmetric_difference(&theirs)), Vec::<&String>::new());
}
