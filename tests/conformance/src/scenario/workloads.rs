//! Groups of like pods, written as bare Pods or as a controller's object.

use dryfit_engine::Replicas;
use serde_json::{Value, json};

use super::draft::*;
use super::storage::Volume;
use super::{GROUP_LABEL, Profile, nodes};

const HASH: &str = "5d8f7b";

pub struct Group {
    pub name: String,
    pub namespace: String,
    pub kind: &'static str,
    pub replicas: u32,
    pub labels: Value,
    pub spec: Value,
    /// No less than the millicores and MiB of all its containers.
    pub total: (u32, u32),
    /// Those that each pod has a claim of its own for.
    pub volumes: Vec<Volume>,
    /// Further fields of the controller's `spec`.
    pub controls: Value,
    /// Whether it runs on ordinary nodes.
    pub general: bool,
    /// Whether a feature depends on its kind.
    pub settled: bool,
    /// The nodes that its pods already run on, and whether those are of an older template.
    running: (Vec<usize>, bool),
}

impl Group {
    pub fn is_bare(&self) -> bool {
        self.kind == "Pod"
    }

    /// Whether it has no running pods, which would have been through admission already.
    pub fn is_new(&self) -> bool {
        self.running.0.is_empty()
    }

    pub fn resources(&mut self) -> &mut Value {
        &mut self.spec["containers"][0]["resources"]
    }

    /// Asks for a resource whose limit must equal its request.
    pub fn ask_for(&mut self, resource: &str, amount: &str) {
        self.resources()["requests"][resource] = json!(amount);
        self.resources()["limits"][resource] = json!(amount);
    }

    fn template(&self) -> Value {
        json!({"metadata": {"labels": self.labels}, "spec": self.spec})
    }

    fn pod(&self, name: &str) -> Value {
        let mut pod = namespaced("v1", "Pod", &self.namespace, name, self.spec.clone());
        pod["metadata"]["labels"] = self.labels.clone();
        pod
    }

    fn controller(&self) -> Value {
        let mut spec = self.controls.clone();
        spec["template"] = self.template();
        if matches!(self.kind, "Job" | "CronJob") {
            spec["parallelism"] = json!(self.replicas);
            spec["template"]["spec"]["restartPolicy"] = json!("Never");
            if self.kind == "CronJob" {
                spec = json!({"schedule": "0 * * * *", "jobTemplate": {"spec": spec}});
            }
            return namespaced("batch/v1", self.kind, &self.namespace, &self.name, spec);
        }
        // The second label keeps it from adopting the bare pods that share its first.
        spec["template"]["metadata"]["labels"]["owner"] = json!(self.name);
        spec["selector"] = json!({"matchLabels": {GROUP_LABEL: self.name, "owner": self.name}});
        spec["replicas"] = json!(self.replicas);
        if self.kind == "StatefulSet" {
            spec["serviceName"] = json!(self.name);
        }
        namespaced("apps/v1", self.kind, &self.namespace, &self.name, spec)
    }
}

pub fn add_group(draft: &mut Draft) -> usize {
    let at = draft.groups.len();
    let name = ["web", "api", "db", "cache", "queue", "train", "infer", "render", "index", "mail"][at];
    let (cpu, memory) =
        (draft.pick(&[200, 250, 450, 600, 900, 1400]), draft.pick(&[128, 500, 1000, 1500, 3000]));
    let total = draft.size(cpu, memory);
    let kinds =
        ["Deployment", "Deployment", "Deployment", "StatefulSet", "ReplicaSet", "Job", "CronJob", "Pod"];
    let kind = if draft.profile == Profile::Any { draft.pick(&kinds) } else { "Pod" };
    let parallel = kind == "StatefulSet" && draft.chance(50);
    let group = Group {
        name: name.into(),
        namespace: "default".into(),
        kind,
        replicas: draft.number(1..=6),
        labels: json!({GROUP_LABEL: name}),
        spec: json!({"containers": [container("main", total)]}),
        total,
        volumes: Vec::new(),
        controls: if parallel { json!({"podManagementPolicy": "Parallel"}) } else { json!({}) },
        general: true,
        settled: false,
        running: (Vec::new(), false),
    };
    draft.groups.push(group);
    at
}

/// Gives some group this kind for good.
pub fn settle(draft: &mut Draft, kind: &'static str) -> Option<usize> {
    let at = draft.group_where(|group| !group.settled)?;
    let group = &mut draft.groups[at];
    (group.kind, group.controls, group.settled) = (kind, json!({}), true);
    Some(at)
}

/// Moves a group to a namespace of its own, unless it has one.
pub fn own_namespace(draft: &mut Draft, at: usize) -> String {
    let group = &mut draft.groups[at];
    if group.namespace == "default" {
        group.namespace = format!("{}-space", group.name);
        let metadata = json!({"name": group.namespace, "labels": {"tenant": group.name}});
        draft.objects.insert(0, json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}));
    }
    group.namespace.clone()
}

fn add_running(draft: &mut Draft, outdated: bool) -> Option<usize> {
    nodes::ready(draft)?;
    let at = settle(draft, "Deployment")?;
    let count = if outdated { draft.number(2..=4) } else { 1 };
    let hosts = (0..count).map(|_| nodes::ready(draft)).collect::<Option<_>>()?;
    draft.groups[at].running = (hosts, outdated);
    draft.groups[at].replicas = if outdated { count } else { draft.number(2..=5) };
    Some(at)
}

pub fn rollout(draft: &mut Draft) -> Option<()> {
    let at = add_running(draft, true)?;
    let rolling = |surge: Value, unavailable: Value| json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}});
    let strategies = [
        rolling(json!(1), json!(0)),
        rolling(json!("60%"), json!(0)),
        rolling(json!("25%"), json!("25%")),
        rolling(json!(0), json!(1)),
        rolling(json!(2), json!("50%")),
        json!({"type": "Recreate"}),
    ];
    // Only the first two delete nothing before Karpenter's first pass.
    let choices = if draft.profile == Profile::Any { strategies.len() } else { 2 };
    draft.groups[at].controls["strategy"] = draft.pick(&strategies[..choices]);
    Some(())
}

pub fn running_replicas(draft: &mut Draft) -> Option<()> {
    (draft.profile == Profile::Any).then(|| add_running(draft, false))?.map(drop)
}

pub fn autoscaler(draft: &mut Draft) -> Option<()> {
    let at = settle(draft, "Deployment")?;
    let (least, most) = (draft.number(1..=3), draft.number(4..=8));
    draft.groups[at].controls["autoscaler"] = json!({"minReplicas": least, "maxReplicas": most});
    draft.options.replicas = draft.pick(&[Replicas::Min, Replicas::Current, Replicas::Max, Replicas::Max]);
    Some(())
}

/// The count is filled in once the group's namespace is final.
pub fn scale(draft: &mut Draft) -> Option<()> {
    let at = (draft.profile == Profile::Any).then(|| settle(draft, "Deployment"))??;
    draft.groups[at].controls["scale"] = json!(draft.number(0..=8));
    Some(())
}

pub fn capacity_buffer(draft: &mut Draft) -> Option<()> {
    draft.open_gate("CapacityBuffer");
    let cpu = draft.pick(&[500, 1200]);
    let template = json!({"metadata": {"labels": {GROUP_LABEL: "headroom"}}, "spec": {"containers": [container("main", draft.size(cpu, 512))]}});
    let metadata = json!({"name": "headroom", "namespace": "default"});
    draft
        .objects
        .push(json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": metadata, "template": template}));
    let mut spec = json!({"podTemplateRef": {"name": "headroom"}, "replicas": draft.number(1..=4)});
    if draft.chance(30) {
        spec["limits"] = json!({"cpu": "2"});
    }
    draft.objects.push(namespaced(
        "autoscaling.x-k8s.io/v1beta1",
        "CapacityBuffer",
        "default",
        "headroom",
        spec,
    ));
    Some(())
}

/// Also puts the pods that are already running on their nodes.
pub fn objects(draft: &mut Draft) -> Vec<Value> {
    let mut objects = Vec::new();
    for group in &mut draft.groups {
        if group.is_bare() {
            objects.extend((0..group.replicas).flat_map(|ordinal| bare_pod(group, ordinal, draft.profile)));
            continue;
        }
        let controls = group.controls.as_object_mut().expect("a map");
        if let Some(count) = controls.remove("scale").and_then(|count| count.as_u64()) {
            draft.options.scale.insert(format!("{}/{}", group.namespace, group.name), count as u32);
        }
        if let Some(mut spec) = controls.remove("autoscaler") {
            spec["scaleTargetRef"] = json!({"apiVersion": "apps/v1", "kind": group.kind, "name": group.name});
            objects.push(namespaced(
                "autoscaling/v2",
                "HorizontalPodAutoscaler",
                &group.namespace,
                &group.name,
                spec,
            ));
        }
        objects.push(group.controller());
        if !group.is_new() {
            objects.push(replica_set(group, &mut draft.nodes));
        }
    }
    objects
}

/// The pod, after its claims and their volumes.
fn bare_pod(group: &Group, ordinal: u32, profile: Profile) -> Vec<Value> {
    let name = format!("{}-{ordinal}", group.name);
    let (mut pod, mut objects) = (group.pod(&name), Vec::new());
    for (position, volume) in group.volumes.iter().enumerate() {
        let claim = format!("data{position}-{name}");
        objects.extend(volume.objects(&group.namespace, &claim));
        push(&mut pod["spec"]["volumes"], super::storage::mount(&claim));
    }
    if profile == Profile::FirstPass {
        let condition = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable"});
        pod["status"] = json!({"phase": "Pending", "conditions": [condition]});
    }
    objects.push(pod);
    objects
}

fn replica_set(group: &Group, nodes: &mut [nodes::Node]) -> Value {
    let (hosts, outdated) = &group.running;
    let mut spec = group.controller()["spec"].take();
    spec.as_object_mut().expect("a map").remove("strategy");
    spec["replicas"] = json!(hosts.len());
    spec["selector"]["matchLabels"]["pod-template-hash"] = json!(HASH);
    spec["template"]["metadata"]["labels"]["pod-template-hash"] = json!(HASH);
    let size = if *outdated { (20, 32) } else { group.total };
    if *outdated {
        spec["template"]["spec"]["containers"] = json!([container("main", size)]);
    }
    let name = format!("{}-{HASH}", group.name);
    for (ordinal, &host) in hosts.iter().enumerate() {
        let mut pod = group.pod(&format!("{name}-{ordinal}"));
        pod["spec"] = spec["template"]["spec"].clone();
        pod["metadata"]["labels"] = spec["template"]["metadata"]["labels"].clone();
        pod["metadata"]["ownerReferences"] = owned_by("ReplicaSet", &name);
        nodes[host].pods.push((pod, size.0));
    }
    let mut replica_set = namespaced("apps/v1", "ReplicaSet", &group.namespace, &name, spec);
    replica_set["metadata"]["labels"] = replica_set["spec"]["template"]["metadata"]["labels"].clone();
    replica_set["metadata"]["ownerReferences"] = owned_by("Deployment", &group.name);
    replica_set
}
