//! Input that is partial, hand-written or from another account.

use crate::support::*;

fn anywhere(documents: &[&str]) -> Run {
    run_with(documents, |options| options.region = None)
}

#[test]
fn a_zone_letter_that_other_accounts_have_gets_a_spare_zone() {
    let in_zones = |zones| {
        let pool = pool_with("general", &[ON_DEMAND, &is_in(TYPE, "m5.large"), &is_in(ZONE, zones)], "", "");
        anywhere(&[&pool, &deployment("web", 4, "cpu: 1", &spread("web", ZONE, ""))])
    };
    assert_eq!(in_zones("us-west-1b, us-west-1c").zones("web"), [2, 2]);
    assert!(in_zones("ap-northeast-1b").finding("assumed-zone-id").message.contains("apne1-az"));
    assert_eq!(in_zones("us-east-2d").counts(), (0, 4, 0));
}

#[test]
fn a_pool_takes_the_class_of_its_own_api_during_a_migration() {
    let template = object("karpenter.k8s.aws/v1alpha1", "AWSNodeTemplate", "default", "spec: {}");
    let class = class(
        "amiSelectorTerms: [{alias: al2023@latest}], blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200Gi}}]",
    );
    let pods = deployment("web", 1, "ephemeral-storage: 100Gi", "");
    assert_eq!(run(&[&template, &class, &pool("general", "m5.large"), &pods]).counts(), (1, 0, 1));
}

#[test]
fn a_cut_down_node_has_what_every_node_has() {
    let node = node("old", "us-east-2a", &format!("{TYPE}: m6g.xlarge"), "")
        .replace("allocatable", "capacity")
        .replace(", pods: 50", "");
    let pods = deployment(
        "web",
        1,
        "cpu: 1, ephemeral-storage: 1Gi",
        "nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: arm64}",
    );
    let run = run(&[&node, &pods]);
    assert_eq!(run.counts(), (1, 0, 0));
    assert!(run.finding("assumed-node-labels").message.contains("old"));
}

#[test]
fn a_limit_is_charged_the_capacity_of_a_node_that_gives_only_allocatable() {
    let labels = format!("{TYPE}: m5.2xlarge, karpenter.sh/nodepool: general");
    let limited = pool_with("general", &[&is_in(TYPE, "m5.2xlarge")], "", "limits: {cpu: 15}");
    assert_eq!(
        run(&[&limited, &node("old", "us-east-2a", &labels, ""), &deployment("web", 1, "cpu: 5", "")])
            .counts(),
        (0, 1, 0)
    );
}

#[test]
fn the_region_can_come_from_a_provider_id() {
    let node = object("v1", "Node", "old", "spec: {providerID: 'aws:///cn-north-1a/i-1'}");
    assert_eq!(anywhere(&[&node]).plan.region, "cn-north-1");
}

#[test]
fn what_a_selector_hides_is_a_warning() {
    let class =
        class("amiFamily: AL2023, amiSelectorTerms: [{id: ami-1}], subnetSelectorTerms: [{id: subnet-1}]");
    let run = run(&[&class, &pool("general", "m5.large, m6g.large"), &deployment("web", 1, "", "")]);
    assert!(run.finding("assumed-images").message.contains("kubernetes.io/arch"));
    assert!(run.finding("unresolved-selector").message.contains("1 subnet by id"));
}

#[test]
fn a_daemonset_with_no_room_on_a_node_is_a_warning() {
    let full = [&*node("full", "us-east-2a", "", ""), &bound_pod("old", "full", "", "cpu: 4")];
    let run = run(&[full[0], full[1], &workload("DaemonSet", "agent", "cpu: 1", "", "")]);
    assert!(run.finding("daemonset-does-not-fit").message.contains("on full"));
}

#[test]
fn a_placeholder_that_could_free_a_pod_leads_and_gets_no_fix() {
    let named = |name: &str| class("amiSelectorTerms: [{alias: al2023@latest}]").replace("default", name);
    let disk = class(
        "amiSelectorTerms: [{alias: al2023@latest}], blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: '${X}'}}]",
    );
    let plain = pool("blue", "m5.large");
    let labelled =
        |labels: &str| plain.replace("{spec: {", &format!("{{metadata: {{labels: {{{labels}}}}}, spec: {{"));
    let tainted = pool_with("blue", &[ON_DEMAND], "taints: [{key: own, effect: NoSchedule}]", "");
    let (any, shop) = (deployment("web", 1, "", ""), deployment("web", 1, "", "nodeSelector: {team: shop}"));
    let inputs: [&[&str]; 7] = [
        &[&plain, &named("'${X}'"), &any],
        &[&plain.replace("name: default", "name: '${X}'"), &named("other"), &any],
        &[&plain, &disk, &deployment("web", 1, "ephemeral-storage: 90Gi", "")],
        &[&labelled("team: '${X}'"), &shop],
        &[&labelled("'${X}': shop"), &shop],
        &[&tainted, &deployment("web", 1, "", "tolerations: [{key: '${X}', operator: Exists}]")],
        &[
            &pool("'${X}'", "m5.large"),
            &deployment("web", 1, "", "nodeSelector: {karpenter.sh/nodepool: blue}"),
        ],
    ];
    for documents in inputs {
        let run = run(documents);
        let condition =
            run.plan.findings.iter().find(|it| it.is_condition() && it.code == "placeholder-decides");
        assert!(condition.is_some_and(|it| it.message.contains("--set X=")), "{}", run.text);
        assert!(
            run.plan.findings.iter().filter(|it| it.workload.is_some()).all(|it| it.fixes.is_empty()),
            "{}",
            run.text
        );
    }
    let beside_the_point = run(&[&labelled("team: '${X}'"), &disk, &deployment("'${X}'", 1, "cpu: 30", "")]);
    assert!(!beside_the_point.finding("too-small").message.contains("template"));
}

#[test]
fn no_fix_rests_on_what_the_assumed_pool_lacks() {
    let run = run(&[&deployment("web", 1, "", "nodeSelector: {team: shop}")]);
    assert_eq!((run.counts(), run.plan.findings[0].fixes.len()), ((0, 1, 0), 0));
}

#[test]
fn a_pool_that_cannot_be_read_is_not_replaced_by_the_default_one() {
    let described = "Name:  blue\nAPI Version:  karpenter.sh/v1\nKind:  NodePool\nSpec:\n  Weight:  1\n";
    let run = run(&[described, &deployment("web", 1, "", "")]);
    assert_eq!(run.counts(), (0, 1, 0));
    assert!(run.plan.findings[0].message.contains("kubectl get nodepool -o yaml"));
}

#[test]
fn a_described_pod_is_pointed_out_unless_its_manifest_is_there() {
    let described = "Name:  web-0\nNode:  <none>\nStatus:  Pending\nContainers:\n  web:\n    Image:  web\n";
    assert!(
        run(&[described, &pool("blue", "m5.large")]).finding("not-an-object").message.contains("get pod")
    );
    assert!(run(&[described, &deployment("web", 1, "", "")]).warnings().is_empty());
}

#[test]
fn objects_inside_a_charts_values_are_read_and_its_tests_are_not() {
    let values =
        format!("extraObjects:\n  - {}", pool("blue", "m5.large").replace('\n', "\n    ").trim_end());
    let test = "apiVersion: v1\nkind: Pod\nmetadata: {name: t, annotations: {helm.sh/hook: test}}\nspec: {containers: [{name: a}]}\n";
    let run = run(&[&(values + "\n"), test, &deployment("web", 1, "", "")]);
    assert_eq!((run.counts(), run.launched()), ((1, 0, 1), vec!["blue m5.large a".into()]));
    assert!(run.note("kinds-skipped").unwrap().contains("1 Helm test"));
}

#[test]
fn parts_of_a_pod_are_one_pod_unless_they_share_a_field() {
    let tainted = pool_with("blue", &[ON_DEMAND], "taints: [{key: own, effect: NoSchedule}]", "");
    let selector = "nodeSelector:\n  kubernetes.io/arch: arm64\n";
    let parts =
        [&tainted, selector, "tolerations:\n- operator: Exists\n", "resources:\n  requests: {cpu: 3}\n"];
    let joined = run(&parts);
    assert_eq!((joined.counts(), joined.workload("pasted").requests["cpu"].as_str()), ((1, 0, 1), "3"));
    assert_eq!(run(&[selector, selector]).counts().0, 2);
}
