//! Parts of objects that are pasted alone.

use dryfit_engine::Effort;

use super::{REGION, fix};
use crate::support::{CONFIGURATIONS, complaints, plan};

const REQUIREMENT: &str =
    "- {key: node.kubernetes.io/instance-type, operator: In, values: [m5.large, m5.2xlarge]}";
const RESOURCES: &str = "{requests: {cpu: 3}}";

#[test]
fn requirements_are_a_pool_and_a_container_is_a_pod() {
    let pools = [
        REQUIREMENT.into(),
        format!("requirements:\n{REQUIREMENT}"),
        format!("spec:\n  requirements:\n  {REQUIREMENT}"),
        format!("  template:\n    spec:\n      requirements:\n      {REQUIREMENT}"),
    ];
    let pods = [
        format!("resources: {RESOURCES}"),
        format!("- name: a\n  resources: {RESOURCES}"),
        format!("containers:\n- resources: {RESOURCES}"),
        format!("spec:\n  containers: [resources: {RESOURCES}]"),
        format!("spec:\n  template:\n    spec:\n      containers: [resources: {RESOURCES}]"),
    ];
    for (pool, pod) in pools.iter().cycle().zip(pods) {
        let text = format!("My pool has:\n{pool}\n\nand the pod asks for:\n{pod}\n");
        let plan = plan(&text, REGION, Effort::None);
        let types: Vec<&str> = plan.nodes.iter().filter_map(|it| it.instance_type.as_deref()).collect();
        assert_eq!((types, complaints(&plan).count()), (vec!["m5.2xlarge"], 0), "{text}");
        assert_eq!(plan.findings.iter().filter(|it| it.code == "fragment").count(), 2);
    }
}

#[test]
fn a_fix_stays_inside_the_fragments() {
    let text = format!(
        "requirements:\n{}\n---\nnodeSelector:\n  kubernetes.io/arch: arm64\n",
        REQUIREMENT.replace("In", "in")
    );
    let fixed = fix(&text);
    assert_eq!((fixed.plan.summary.scheduled, complaints(&fixed.plan).count()), (1, 0), "{}", fixed.texts[0]);
    assert!(!fixed.texts[0].contains("spec"), "{}", fixed.texts[0]);
}

#[test]
fn a_quotation_beside_the_whole_object_and_a_charts_values_are_not_planned() {
    let quoted = format!(
        "{}\nI also tried:\n```\nrequirements:\n{REQUIREMENT}\n```",
        CONFIGURATIONS["zonal-spread.yaml"]
    );
    for text in [quoted, format!("replicaCount: 2\nresources: {RESOURCES}")] {
        let plan = plan(&text, REGION, Effort::None);
        assert_eq!(complaints(&plan).map(|it| &*it.code).collect::<Vec<_>>(), ["not-an-object"]);
        assert!(plan.findings.iter().all(|it| it.code != "fragment"));
    }
}
