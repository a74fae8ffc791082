//! Pods that need a special kind of node, and a pool that has it.

use serde_json::{Value, json};

use super::draft::*;
use super::{pools, workloads};

/// The pool and the group.
fn add(draft: &mut Draft, name: &str, requirement: Value) -> Option<(usize, usize)> {
    let (pool, group) = (pools::add(draft, name)?, workloads::add_group(draft));
    draft.pools[pool].require(requirement);
    draft.groups[group].general = false;
    draft.groups[group].replicas = draft.number(1..=3);
    if draft.chance(70) {
        push(&mut draft.pools[pool].template()["taints"], json!({"key": name, "effect": "NoSchedule"}));
        push(&mut draft.groups[group].spec["tolerations"], json!({"key": name, "operator": "Exists"}));
    }
    Some((pool, group))
}

pub fn gpu(draft: &mut Draft) -> Option<()> {
    let requirement = draft.pick(&[
        expression(CATEGORY, "In", &["g", "p"]),
        expression("karpenter.k8s.aws/instance-gpu-manufacturer", "In", &["nvidia"]),
        expression("karpenter.k8s.aws/instance-gpu-memory", "Gt", &["8000"]),
    ]);
    let (pool, group) = add(draft, "gpu", requirement)?;
    let count = draft.pick(&["1", "1", "2", "4"]);
    draft.groups[group].ask_for("nvidia.com/gpu", count);
    if draft.chance(20) {
        draft.pools[pool].spec["limits"]["nvidia.com/gpu"] = json!("4");
    }
    Some(())
}

pub fn neuron(draft: &mut Draft) -> Option<()> {
    let (_, group) = add(draft, "neuron", expression(CATEGORY, "In", &["inf", "trn"]))?;
    let (resource, count) = draft.pick(&[("neuron", "1"), ("neuron", "2"), ("neuroncore", "2")]);
    draft.groups[group].ask_for(&format!("aws.amazon.com/{resource}"), count);
    Some(())
}

pub fn efa(draft: &mut Draft) -> Option<()> {
    let (pool, group) = add(draft, "efa", expression(CPU, "Gt", &["16"]))?;
    draft.groups[group].ask_for("vpc.amazonaws.com/efa", "1");
    if draft.chance(30) {
        draft.pools[pool].class["networkInterfaces"] = json!([
            {"networkCardIndex": 0, "deviceIndex": 0, "interfaceType": "interface"},
            {"networkCardIndex": 0, "deviceIndex": 1, "interfaceType": "efa-only"},
        ]);
    }
    Some(())
}

pub fn windows(draft: &mut Draft) -> Option<()> {
    let (pool, group) = add(draft, "windows", expression(OS, "In", &["windows"]))?;
    let (year, build) = draft.pick(&[(2019, "10.0.17763"), (2022, "10.0.20348"), (2025, "10.0.26100")]);
    draft.pools[pool].class["amiSelectorTerms"] = json!([{"alias": format!("windows{year}@latest")}]);
    draft.groups[group].spec["nodeSelector"][OS] = json!("windows");
    if draft.chance(40) {
        draft.groups[group].spec["nodeSelector"]["node.kubernetes.io/windows-build"] = json!(build);
    }
    if draft.chance(50) {
        draft.groups[group].ask_for("vpc.amazonaws.com/PrivateIPv4Address", "1");
    }
    Some(())
}
