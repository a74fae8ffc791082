//! The pods that Kubernetes' controllers would make from a scenario's templates.

use serde_json::{Value, json};

use super::{id, items, name, namespace, push, text, volumes};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

const KINDS: [&str; 6] = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"];
const TEMPLATE_HASH: &str = "pod-template-hash";

/// A pod that has not been created yet.
pub struct NewPod<'a> {
    pub pod: Value,
    /// Those that its StatefulSet creates unless they exist.
    pub claims: Vec<Value>,
    /// The controller, or the Pod of the scenario.
    pub source: &'a Value,
}

/// The pod that the trace calls `pod_id`: a Pod of the scenario, a StatefulSet's or DaemonSet's
/// `NAME-N`, or another controller's `NAME-new-N`.
pub fn pod<'a>(objects: &'a [Value], pod_id: &str) -> Option<NewPod<'a>> {
    if let Some(source) = objects.iter().find(|it| it["kind"] == "Pod" && id(it) == pod_id) {
        let mut pod = bare_pod(namespace(source), name(source), source);
        pod["spec"]["nodeName"].take();
        return Some(NewPod { pod, claims: Vec::new(), source });
    }
    let (stem, ordinal) = pod_id.rsplit_once('-')?;
    let owner = objects.iter().filter(|it| KINDS.contains(&text(&it["kind"]))).find(|it| {
        let numbered = matches!(text(&it["kind"]), "StatefulSet" | "DaemonSet");
        Some(id(it).as_str()) == if numbered { Some(stem) } else { stem.strip_suffix("-new") }
    })?;
    Some(replica(objects, owner, pod_id.split_once('/')?.1, ordinal))
}

/// Any one pod of a workload that the plan lists by this kind and id.
pub fn sample<'a>(objects: &'a [Value], kind: &str, workload: &str) -> Option<NewPod<'a>> {
    let source = objects.iter().find(|it| is_workload(it, kind, workload))?;
    if kind == "Pod" { pod(objects, &id(source)) } else { Some(replica(objects, source, "sample", "0")) }
}

pub fn is_workload(object: &Value, kind: &str, workload: &str) -> bool {
    let long_id = format!("{}/{}/{}", namespace(object), kind.to_lowercase(), name(object));
    object["kind"] == kind && (id(object) == workload || long_id == workload)
}

/// Whether the controller may keep pods back until others run.
pub fn may_hold_back(objects: &[Value], owner: &Value) -> bool {
    owner["kind"] == "StatefulSet" || replica_sets(objects, owner).next().is_some()
}

pub fn is_owned_by(object: &Value, owner: &Value) -> bool {
    let mut owners = items(&object["metadata"]["ownerReferences"]);
    namespace(object) == namespace(owner)
        && owners.any(|it| it["kind"] == owner["kind"] && it["name"] == name(owner))
}

pub fn replica<'a>(objects: &[Value], owner: &'a Value, pod_name: &str, ordinal: &str) -> NewPod<'a> {
    let spec = owner["spec"].pointer("/jobTemplate/spec").unwrap_or(&owner["spec"]);
    let mut pod = bare_pod(namespace(owner), pod_name, &spec["template"]);
    let revision = format!("revision-of-{}", name(owner));
    let added = match text(&owner["kind"]) {
        "Deployment" => json!({TEMPLATE_HASH: current_hash(objects, owner).unwrap_or(&revision)}),
        "DaemonSet" => json!({"controller-revision-hash": revision}),
        "StatefulSet" => json!({
            "controller-revision-hash": revision,
            "statefulset.kubernetes.io/pod-name": pod_name,
            "apps.kubernetes.io/pod-index": ordinal,
        }),
        "Job" | "CronJob" => json!({
            "job-name": name(owner),
            "batch.kubernetes.io/job-name": name(owner),
            "controller-uid": revision,
            "batch.kubernetes.io/controller-uid": revision,
        }),
        _ => Value::Null,
    };
    for (key, value) in added.as_object().into_iter().flatten() {
        pod["metadata"]["labels"][key] = value.clone();
    }
    if owner["kind"] == "DaemonSet" {
        add_daemon_tolerations(&mut pod["spec"]);
    }
    let mut claims = Vec::new();
    for template in items(&spec["volumeClaimTemplates"]) {
        let claim = format!("{}-{pod_name}", name(template));
        push(&mut pod["spec"]["volumes"], volumes::mount(name(template), &claim));
        let metadata = json!({"namespace": namespace(owner), "name": claim});
        claims.push(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": template["spec"]}));
    }
    NewPod { pod, claims, source: owner }
}

/// Ties a DaemonSet's pod to its node. The controller tests the template's terms and then replaces
/// them; here they stay, so that the scheduler tests them.
pub fn pin(pod: &mut Value, node: &str) {
    let terms = &mut pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"];
    if terms.is_null() {
        *terms = json!([{}]);
    }
    for term in terms.as_array_mut().into_iter().flatten() {
        push(&mut term["matchFields"], json!({"key": "metadata.name", "operator": "In", "values": [node]}));
    }
}

fn bare_pod(namespace: &str, name: &str, template: &Value) -> Value {
    let metadata = json!({"namespace": namespace, "name": name, "labels": template["metadata"]["labels"]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]})
}

fn replica_sets<'a>(objects: &'a [Value], deployment: &'a Value) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |it| it["kind"] == "ReplicaSet" && is_owned_by(it, deployment))
}

/// The hash of the ReplicaSet that has the Deployment's template, if there is one.
fn current_hash<'a>(objects: &'a [Value], deployment: &'a Value) -> Option<&'a str> {
    replica_sets(objects, deployment).find_map(|replica_set| {
        let template = &replica_set["spec"]["template"];
        let hash = template["metadata"]["labels"][TEMPLATE_HASH].as_str()?;
        let mut wanted = deployment["spec"]["template"].clone();
        wanted["metadata"]["labels"][TEMPLATE_HASH] = json!(hash);
        (wanted == *template).then_some(hash)
    })
}

fn add_daemon_tolerations(spec: &mut Value) {
    let mut conditions = vec![("not-ready", "NoExecute"), ("unreachable", "NoExecute")];
    conditions.extend(
        ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"].map(|it| (it, "NoSchedule")),
    );
    if spec["hostNetwork"] == true {
        conditions.push(("network-unavailable", "NoSchedule"));
    }
    for (condition, effect) in conditions {
        let key = format!("node.kubernetes.io/{condition}");
        push(&mut spec["tolerations"], json!({"key": key, "operator": "Exists", "effect": effect}));
    }
}
