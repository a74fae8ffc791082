//! The objects that a node's kubelet would register.

use dryfit_engine::report;
use serde_json::{Value, json};

use super::name;

/// A node of the plan, once it is initialized.
pub fn planned(node: &report::Node) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": node.name, "labels": node.labels},
        "spec": {"taints": node.taints.iter().map(|it| taint(it)).collect::<Value>()},
        "status": {"allocatable": node.allocatable},
    })
}

pub fn csi_node(node: &report::Node) -> Option<Value> {
    let limits = node.attach_limits.as_ref().filter(|limits| !limits.is_empty())?;
    let driver =
        |(driver, count)| json!({"name": driver, "nodeID": node.name, "allocatable": {"count": count}});
    let spec = json!({"drivers": limits.iter().map(driver).collect::<Value>()});
    Some(
        json!({"apiVersion": "storage.k8s.io/v1", "kind": "CSINode", "metadata": {"name": node.name}, "spec": spec}),
    )
}

/// A Node of the scenario. One that was cut down gets what no real Node lacks.
pub fn given(object: &Value, in_plan: Option<&report::Node>) -> Value {
    let mut node = object.clone();
    let hostname = &mut node["metadata"]["labels"]["kubernetes.io/hostname"];
    if hostname.is_null() {
        *hostname = json!(name(object));
    }
    if let Some(in_plan) = in_plan.filter(|_| object["status"]["allocatable"].is_null()) {
        node["status"]["allocatable"] = json!(in_plan.allocatable);
    }
    node
}

/// From `key=value:Effect` or `key:Effect`.
fn taint(text: &str) -> Value {
    let (pair, effect) = text.rsplit_once(':').unwrap_or((text, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    json!({"key": key, "value": value, "effect": effect})
}
