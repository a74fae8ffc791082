//! Reading Kubernetes objects that are held as JSON.

use serde_json::Value;

pub const NODE_POOL: &str = "karpenter.sh/nodepool";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const CONTROLLERS: [&str; 6] =
    ["Deployment", "StatefulSet", "Job", "ReplicaSet", "ReplicationController", "DaemonSet"];

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn kind(object: &Value) -> &str {
    text(&object["kind"])
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn namespace(object: &Value) -> &str {
    object["metadata"]["namespace"].as_str().unwrap_or("default")
}

pub fn id(object: &Value) -> String {
    format!("{}/{}", namespace(object), name(object))
}

pub fn of_kind<'a>(objects: &'a [Value], wanted: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| kind(object) == wanted)
}

pub fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// Nothing while the condition is absent or `Unknown`.
pub fn condition(object: &Value, name: &str) -> Option<bool> {
    let found = items(&object["status"]["conditions"]).iter().find(|it| it["type"] == name)?;
    text(&found["status"]).to_lowercase().parse().ok()
}

/// Names a pod, given as `namespace/name`, by its workload, since controllers name pods at random.
/// Bare pods with the same labels and containers go by the first of them.
pub fn workload_of(objects: &[Value], pod: &str) -> String {
    let (space, pod_name) = pod.split_once('/').unwrap_or_default();
    let neighbours = || objects.iter().filter(|it| namespace(it) == space);
    let pods = || neighbours().filter(|it| kind(it) == "Pod");
    if let Some(given) = pods().find(|it| name(it) == pod_name && it["metadata"]["ownerReferences"].is_null())
    {
        let alike = |it: &&Value| {
            it["spec"]["containers"] == given["spec"]["containers"]
                && it["metadata"]["labels"] == given["metadata"]["labels"]
        };
        return id(pods().find(alike).unwrap_or(given));
    }
    let stem = pod_name.trim_start_matches("capacity-buffer-");
    let makes_pods = |it: &&Value| {
        (CONTROLLERS.contains(&kind(it)) || kind(it) == "CapacityBuffer")
            && it["metadata"]["ownerReferences"].is_null()
    };
    let owners = neighbours().filter(makes_pods).filter(|it| stem.starts_with(&format!("{}-", name(it))));
    owners.max_by_key(|it| name(it).len()).map_or_else(|| pod.into(), id)
}
