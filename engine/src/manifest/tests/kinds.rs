//! What each kind puts in the model.

use super::{CLUSTER, read};
use crate::base::names;
use crate::base::quantity::Quantity;
use crate::base::version::Version;
use crate::catalog::{CapacityType, Price};
use crate::manifest::kinds::KINDS;
use crate::manifest::model::*;

#[test]
fn valid_objects_of_every_kind_get_no_finding() {
    for kind in KINDS {
        assert!(CLUSTER.replace('"', "").contains(&format!("kind: {}", kind.name)), "{}", kind.name);
    }
    let read = read(CLUSTER);
    assert!(read.all.findings.is_empty(), "{:#?}", read.all.findings);
}

#[test]
fn values_keep_their_object_path_and_span() {
    for text in [CLUSTER.into(), format!("\u{feff}{}", CLUSTER.replace('\n', "\r\n"))] {
        let read = read(&text);
        let pool = &read.all.pools[0];
        let requirement = &pool.requirements[0];
        assert_eq!(read.place(pool.meta.origin), ("NodePool/general", "metadata.name", "name: general"));
        assert_eq!(
            read.place(requirement.values[1].origin),
            ("NodePool/general", "spec.template.spec.requirements[0].values[1]", "\"m\"")
        );
        let whole = read.place(requirement.origin).2;
        assert!(whole.starts_with("key: karpenter") && whole.ends_with("minValues: 2"), "{whole}");

        let spec = &read.all.workloads[0].template.spec;
        assert_eq!(
            read.place(spec.containers[2].requests[0].origin),
            ("Deployment/shop/web", "spec.template.spec.containers[0].resources.requests.cpu", "cpu: 0.5")
        );
        let aliased = spec.spreads[0].selector.as_ref().unwrap();
        assert_eq!(read.place(aliased.origin).2, "labelSelector: *web");
        let (_, path, text) = read.place(aliased.expressions[0].origin);
        assert_eq!(
            (path, text),
            ("spec.template.spec.topologySpreadConstraints[0].labelSelector.matchLabels.app", "app: web")
        );
    }
}

#[test]
fn pools_of_three_versions_share_one_model() {
    let read = read(CLUSTER);
    let [v1, beta, alpha] = &read.all.pools[..] else { panic!() };
    assert_eq!(
        [v1, beta, alpha].map(|pool| pool.api.value),
        [ApiVersion::V1, ApiVersion::V1beta1, ApiVersion::V1alpha5]
    );
    assert_eq!(
        read.expressions(&v1.requirements),
        ["karpenter.k8s.aws/instance-category In c,m", "karpenter.k8s.aws/instance-cpu Gte 4"]
    );
    assert_eq!((v1.weight.unwrap().value, v1.requirements[0].min_values.unwrap().value), (10, 2));
    assert_eq!((v1.taints[0].effect, v1.startup_taints[0].effect), (Effect::NoSchedule, Effect::NoExecute));
    assert_eq!(v1.node_class.unwrap().value, names::DEFAULT);
    assert!(v1.default_requirements.is_empty());
    assert_eq!(beta.kubelet.as_ref().unwrap().pods_per_core.unwrap().value, 4);
    assert_eq!(alpha.kubelet.as_ref().unwrap().max_pods.unwrap().value, 20);
    assert_eq!(read.amounts(&alpha.limits), ["memory=1Ti"]);
    let inline = read.all.node_classes.iter().find(|class| class.inline).unwrap();
    assert_eq!(alpha.node_class.unwrap().value, inline.meta.name);
    assert_eq!(
        read.all.symbols.sorted(inline.subnet_terms.iter().map(|term| term.id)),
        ["subnet-1", "subnet-2"]
    );
}

#[test]
fn a_provisioner_gets_the_defaults_it_leaves_open() {
    let open = read(CLUSTER);
    assert_eq!(
        open.expressions(&open.all.pools[2].default_requirements),
        [
            "kubernetes.io/os In linux",
            "kubernetes.io/arch In amd64",
            "karpenter.sh/capacity-type In on-demand",
            "karpenter.k8s.aws/instance-category In c,m,r",
            "karpenter.k8s.aws/instance-generation Gt 2"
        ]
    );
    let narrow = read(
        "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: p}\nspec:\n  requirements:\n\
         \x20 - {key: kubernetes.io/arch, operator: Exists}\n\
         \x20 - {key: karpenter.k8s.aws/instance-family, operator: In, values: [t3]}",
    );
    let defaults = &narrow.all.pools[0].default_requirements;
    assert_eq!(
        narrow.expressions(defaults),
        ["kubernetes.io/os In linux", "karpenter.sh/capacity-type In on-demand"]
    );
    assert_eq!(narrow.place(defaults[0].origin).1, "spec.requirements");
}

#[test]
fn node_classes_of_three_versions_share_one_model() {
    let read = read(CLUSTER);
    let [v1, beta, _, alpha, _] = &read.all.node_classes[..] else { panic!() };
    let families = [v1, beta, alpha].map(|class| (class.ami_family.value, class.custom_images.is_some()));
    assert_eq!(
        families,
        [(AmiFamily::Bottlerocket, false), (AmiFamily::Ubuntu, true), (AmiFamily::Al2, false)]
    );

    let kubelet = v1.kubelet.as_ref().unwrap();
    assert_eq!(read.amounts(&kubelet.kube_reserved), ["cpu=200m"]);
    assert_eq!(
        kubelet
            .eviction_hard
            .iter()
            .map(|(resource, threshold)| (*resource, threshold.value))
            .collect::<Vec<_>>(),
        [
            (names::MEMORY, Threshold::Percent(Quantity(7500))),
            (names::EPHEMERAL_STORAGE, Threshold::Absolute(Quantity::gibi(1)))
        ]
    );
    assert_eq!(v1.block_devices[0].size.unwrap().value, Quantity::gibi(100));
    assert!(v1.block_devices[0].root.and(v1.raid0).and(v1.nested_virtualization).is_some());
    assert!(v1.network_interfaces[0].efa_only && v1.reservations[0].expiring);
    assert_eq!(read.expressions(&v1.images[0].value), ["kubernetes.io/arch In arm64"]);
    let texts =
        [v1.subnets[0].zone_id, v1.placement_group.as_ref().unwrap().name, v1.not_ready.unwrap().value];
    assert_eq!(texts.map(|text| &read.all.symbols[text]), ["cnn1-az2", "racks", "no security groups"]);

    let tags = |term: &SelectorTerm| read.all.symbols.sorted(term.tags.iter().map(|tag| tag.value));
    assert_eq!(
        alpha.subnet_terms.iter().map(tags).collect::<Vec<_>>(),
        [["private", "prod"], ["data", "prod"]]
    );
}

#[test]
fn a_pod_template_holds_its_constraints_as_written() {
    let read = read(CLUSTER);
    let template = &read.all.workloads[0].template;
    let spec = &template.spec;
    let roles: Vec<_> = spec.containers.iter().map(|container| container.role).collect();
    assert_eq!(roles, [ContainerRole::Init, ContainerRole::Sidecar, ContainerRole::Regular]);
    let web = &spec.containers[2];
    assert_eq!(read.amounts(&web.requests), ["cpu=500m", "memory=512Mi"]);
    assert_eq!(read.amounts(&web.limits), ["nvidia.com/gpu=1"]);
    assert_eq!(
        web.host_ports.iter().map(|port| (port.port, port.ip)).collect::<Vec<_>>(),
        [(5353, names::EMPTY)]
    );
    assert_eq!(
        read.expressions(&spec.required_terms[0].expressions),
        ["beta.kubernetes.io/arch NotIn arm64"]
    );
    assert_eq!(spec.preferred_terms[0].0, 7);
    assert_eq!(spec.anti_affinity.iter().map(|term| term.weight).collect::<Vec<_>>(), [None, Some(50)]);
    assert!(spec.anti_affinity[0].selector.as_ref().unwrap().expressions.is_empty());
    let spread = &spec.spreads[0];
    assert!(spread.hard && spread.honor_affinity && spread.honor_taints);
    assert_eq!(spread.min_domains.unwrap().value, 3);
    assert_eq!(
        spec.tolerations
            .iter()
            .map(|toleration| (toleration.operator, toleration.effect))
            .collect::<Vec<_>>(),
        [(TolerationOperator::Equal, None), (TolerationOperator::Exists, Some(Effect::NoExecute))]
    );
    assert_eq!(spec.scheduler_name, None);
    let [shared, scratch] = &template.volumes[..] else { panic!() };
    assert!(matches!(
        (&shared.source, &scratch.source),
        (VolumeSource::Claim(_), VolumeSource::Ephemeral(_))
    ));
}

#[test]
fn each_workload_has_its_replicas_and_strategy() {
    use CountOrPercent::{Count, Percent};
    let read = read(CLUSTER);
    let rolling = |max_surge, max_unavailable| Strategy::Rolling { max_surge, max_unavailable };
    let row = |workload: &Workload| {
        (
            workload.kind,
            &read.all.symbols[workload.meta.name],
            workload.replicas.map(|count| count.value),
            workload.strategy,
        )
    };
    assert_eq!(
        read.all.workloads.iter().map(row).collect::<Vec<_>>(),
        [
            (WorkloadKind::Deployment, "web", Some(3), rolling(Count(2), Percent(25))),
            (WorkloadKind::StatefulSet, "db", None, rolling(Count(0), Count(1))),
            (WorkloadKind::DaemonSet, "agent", None, Strategy::Never),
            (WorkloadKind::ReplicaSet, "web-1", Some(0), Strategy::Never),
            (WorkloadKind::ReplicationController, "old", Some(2), Strategy::Never),
            (WorkloadKind::Job, "import-", Some(3), Strategy::Never),
            (WorkloadKind::CronJob, "nightly", Some(4), Strategy::Never),
        ]
    );
    let [_, db, agent, set, old, ..] = &read.all.workloads[..] else { panic!() };
    assert!(db.ordered && db.first_ordinal == 1 && db.claim_templates[0].1.single_pod);
    assert_eq!(db.meta.namespace, names::DEFAULT);
    assert_eq!(agent.template.spec.containers[0].host_ports[0].port, 9100);
    assert_eq!(&read.all.symbols[set.meta.owner.unwrap().name], "web");
    assert_eq!(read.expressions(&old.selector.as_ref().unwrap().expressions), ["app In old"]);
}

#[test]
fn a_suspended_or_finished_job_runs_no_pods() {
    for (from, to, index) in [
        ("parallelism: 5", "suspend: true", 5),
        ("succeeded: 7", "conditions: [{type: Failed, status: 'True'}]", 5),
        ("schedule: \"0 3 * * *\"", "suspend: true", 6),
    ] {
        assert_eq!(read(&CLUSTER.replace(from, to)).all.workloads[index].replicas.unwrap().value, 0, "{to}");
    }
}

#[test]
fn pods_and_nodes_carry_their_status() {
    let read = read(CLUSTER);
    let (pod, node, claim) = (&read.all.pods[0], &read.all.nodes[0], &read.all.node_claims[0]);
    assert!(pod.unschedulable && !pod.finished);
    assert_eq!(read.amounts(&pod.spec.containers[0].requests), ["cpu=2", "memory=2Gi"]);
    assert!(node.cordoned.and(node.not_ready).is_some());
    assert_eq!(read.amounts(&node.allocatable), ["cpu=1930m", "pods=29"]);
    assert_eq!((claim.provider_id, claim.node_name), (node.provider_id, node.meta.name));
    assert_eq!(node.meta.namespace, names::EMPTY);
}

#[test]
fn storage_kinds_are_read() {
    let read = read(CLUSTER);
    let (claim, volume, class) =
        (&read.all.volume_claims[0], &read.all.volumes[0], &read.all.storage_classes[0]);
    assert!(claim.bind_completed && claim.live && !claim.lost);
    assert_eq!(claim.spec.storage_class.unwrap().value, names::EMPTY);
    assert_eq!([volume.driver, class.provisioner.value], [names::EBS_DRIVER; 2]);
    assert_eq!(
        read.expressions(&volume.node_affinity[0].expressions),
        ["topology.kubernetes.io/zone In cn-north-1a"]
    );
    assert!(class.is_default && class.waits_for_consumer.value);
    assert_eq!(
        read.expressions(&class.allowed_topologies[0].expressions),
        ["topology.ebs.csi.aws.com/zone In cn-north-1b"]
    );
    assert_eq!(read.all.csi_nodes[0].limits.iter().map(|(_, limit)| limit.value).collect::<Vec<_>>(), [25]);
}

#[test]
fn admission_and_scaling_kinds_are_read() {
    let read = read(CLUSTER);
    let all = &read.all;
    assert_eq!(read.amounts(&all.limit_ranges[0].default_requests), ["cpu=100m"]);
    assert!(all.limit_ranges[0].container.max.is_empty());
    assert_eq!(read.amounts(&all.runtime_classes[0].overhead), ["memory=120Mi"]);
    assert_eq!((all.priority_classes[0].value, all.priority_classes[0].global_default), (-10, true));
    assert_eq!((all.autoscalers[0].min.value, all.autoscalers[0].max.value), (1, 9));
    assert_eq!(all.overlays[0].price.unwrap().value, PriceChange::Percent(Quantity(-12_500)));
    assert_eq!(all.buffers[0].pod_template.unwrap().value, all.pod_templates[0].0.name);
    assert!(!all.namespaces[0].labels.is_empty());
}

#[test]
fn scenarios_add_up() {
    let later = "---\napiVersion: dryfit/v1\nkind: Scenario\nspec:\n  region: eu-west-1\n  subnets: [{zoneID: euw1-az1}]";
    let read = read(&format!("{CLUSTER}{later}"));
    let scenario = &read.all.scenario;
    assert_eq!(&read.all.symbols[scenario.region.unwrap().value], "eu-west-1");
    assert_eq!(scenario.version.unwrap().value, Version::new(0, 36, 1));
    assert_eq!(scenario.subnets.len(), 2);
    let prices: Vec<_> = scenario.offerings.iter().map(|row| row.price.map(|price| price.value)).collect();
    assert_eq!(prices, [Some(None), None, Some(Some(Price(83_500)))]);
    assert_eq!(scenario.offerings[1].capacity_type, Some(CapacityType::Spot));
    assert!(scenario.reservations[0].capacity_block && scenario.reservations[0].count == Some(2));
    assert_eq!(scenario.placement_groups[0].partitions, 3);
    assert_eq!(&read.all.symbols[scenario.settings[0].value], "0.06");
}

#[test]
fn only_karpenters_own_settings_are_taken_from_env() {
    let deployment = |image: &str| {
        read(&format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: k}}\nspec:\n  template:\n    spec:\n      containers:\n\
             \x20     - image: {image}\n        env: [{{name: RESERVED_ENIS, value: '1'}}, {{name: TOKEN, value: hunter2}}]"
        ))
        .all
    };
    let karpenter = deployment("registry.example/karpenter/controller:1.8.2@sha256:ab");
    assert_eq!(karpenter.controller_version.unwrap().value, Version::new(1, 8, 2));
    let [setting] = karpenter.controller_settings[..] else { panic!() };
    assert_eq!((&karpenter.symbols[setting.name], &karpenter.symbols[setting.value]), ("RESERVED_ENIS", "1"));
    assert_eq!(karpenter.symbols.find("hunter2"), None);
    let other = deployment("registry.example/web:1.8.2");
    assert!(other.controller_version.is_none() && other.controller_settings.is_empty());
}
