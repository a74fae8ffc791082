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
