//! Pools and classes of EKS Auto Mode.

use crate::support::*;

fn auto_pool(requirements: &[&str]) -> String {
    pool_with("auto", &[&[ON_DEMAND], requirements].concat(), "", "")
        .replace("karpenter.k8s.aws, kind: EC2NodeClass", "eks.amazonaws.com, kind: NodeClass")
}

fn family(names: &str) -> String {
    is_in("eks.amazonaws.com/instance-family", names)
}

#[test]
fn pools_and_pods_select_by_its_labels() {
    let selector = "nodeSelector: {eks.amazonaws.com/instance-cpu: '8', eks.amazonaws.com/compute-type: auto, \
                    eks.amazonaws.com/nodeclass: default}";
    let run = run(&[&auto_pool(&[&family("m5")]), &deployment("web", 1, "cpu: 1", selector)]);
    assert_eq!((run.launched(), run.warnings()), (vec!["auto m5.2xlarge a".into()], vec![]));
    assert!(run.note("assumed-auto-mode").unwrap().contains("110 pods"));
}

#[test]
fn karpenters_own_label_is_mended_to_its() {
    let selector = "nodeSelector: {karpenter.k8s.aws/instance-family: m5}";
    let stuck = run(&[&auto_pool(&[]), &deployment("web", 1, "cpu: 1", selector)]);
    assert_eq!(stuck.counts(), (0, 1, 0));
    let fix = stuck.plan.findings.iter().find_map(|it| it.fixes.first()).unwrap();
    assert!(stuck.fixed_by(fix).contains("eks.amazonaws.com/instance-family: m5"), "{fix:?}");
}

#[test]
fn it_launches_no_small_type() {
    assert_eq!(
        run(&[&auto_pool(&[&family("t3")]), &deployment("web", 1, "cpu: 10m", "")]).launched(),
        ["auto t3.medium a"]
    );
}

#[test]
fn its_nodes_have_its_pod_cap_and_storage() {
    let pool = auto_pool(&[&family("m5, m5d")]);
    let gibibytes = |run: &Run, name| {
        let text = run.allocatable(name, "ephemeral-storage");
        text.strip_suffix("Gi").map_or_else(|| text.parse::<u64>().unwrap() >> 30, |it| it.parse().unwrap())
    };
    let plain = run(&[&pool]);
    assert_eq!(["m5.large", "m5.4xlarge"].map(|it| plain.allocatable(it, "pods")), ["29", "110"]);
    assert_eq!(["m5.large", "m5d.large", "m5d.xlarge"].map(|it| gibibytes(&plain, it)), [71, 71, 124]);
    let class =
        object("eks.amazonaws.com/v1", "NodeClass", "default", "spec: {ephemeralStorage: {size: 160Gi}}");
    assert_eq!(gibibytes(&run(&[&pool, &class]), "m5.large"), 143);
}

#[test]
fn beside_karpenters_pools_its_requirements_still_hold() {
    let web = deployment("web", 1, "cpu: 1", "nodeSelector: {eks.amazonaws.com/compute-type: auto}");
    let run = run(&[&auto_pool(&[&family("r5")]), &pool("own", "m5.large"), &class(""), &web]);
    assert_eq!(run.launched(), ["auto r5.large a"]);
    run.finding("auto-mode-not-modelled");
}
