//! The manifests that the tests start from.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::chart;

pub const CLUSTER_NAME: &str = "test";
/// What the local AWS says of every cluster.
pub const CLUSTER_ENDPOINT: &str = "https://127.0.0.1";
pub const CLUSTER_CA: &str = "bG9jYWw=";

pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub const FAMILY: &str = "karpenter.k8s.aws/instance-family";

pub fn class(name: &str) -> Value {
    let discovery = json!([{"tags": {"karpenter.sh/discovery": CLUSTER_NAME}}]);
    json!({
        "apiVersion": "karpenter.k8s.aws/v1",
        "kind": "EC2NodeClass",
        "metadata": {"name": name},
        "spec": {
            "amiSelectorTerms": [{"alias": "al2023@latest"}],
            "subnetSelectorTerms": discovery,
            "securityGroupSelectorTerms": discovery,
            "instanceProfile": "nodes",
        },
    })
}

/// It uses the class of its own name.
pub fn pool(name: &str, requirements: &[(&str, &[&str])]) -> Value {
    let requirements: Vec<Value> = requirements
        .iter()
        .map(|(key, values)| json!({"key": key, "operator": "In", "values": values}))
        .collect();
    let class = json!({"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": name});
    json!({
        "apiVersion": "karpenter.sh/v1",
        "kind": "NodePool",
        "metadata": {"name": name},
        "spec": {"template": {"spec": {"nodeClassRef": class, "requirements": requirements}}},
    })
}

/// The pool `general`, of a few small types on demand.
pub fn small_pool() -> Value {
    pool(
        "general",
        &[(INSTANCE_TYPE, &["m5.large", "m5.xlarge", "c5.xlarge"]), (CAPACITY_TYPE, &["on-demand"])],
    )
}

pub fn deployment(name: &str, replicas: usize, cpu: &str) -> Value {
    let container = json!({"name": "main", "image": "example", "resources": {"requests": {"cpu": cpu, "memory": "256Mi"}}});
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}},
        },
    })
}

/// With this field in its pods' spec.
pub fn with(mut workload: Value, field: &str, value: Value) -> Value {
    workload["spec"]["template"]["spec"][field] = value;
    workload
}

pub fn daemon_set(name: &str, cpu: &str) -> Value {
    let mut set = deployment(name, 0, cpu);
    set["kind"] = json!("DaemonSet");
    set["spec"]["replicas"].take();
    set
}

/// It lets one of the app's pods be away.
pub fn disruption_budget(app: &str) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": app},
        "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": app}}},
    })
}

/// Held, and renewed just now.
pub fn lease(namespace: &str, name: &str, seconds: u32) -> Value {
    let now = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
    json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"holderIdentity": name, "leaseDurationSeconds": seconds, "renewTime": now},
    })
}

/// It lasts until it is deleted.
pub fn karpenters_lease() -> Value {
    lease("kube-system", "karpenter-leader-election", 3600)
}

pub fn own_lease() -> Value {
    lease(chart::NAMESPACE, &format!("{}-leader-election", chart::NAME), 0)
}
