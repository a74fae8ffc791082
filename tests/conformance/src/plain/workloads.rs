//! The pods that each controller wants, and how fast it may replace old ones.

use dryfit_engine::Replicas;
use serde_json::{Value, json};

use super::json::*;
use super::pod::Pod;
use super::pool::{account, gate_is_open};
use crate::scenario::Scenario;

const TEMPLATE_HASH: &str = "pod-template-hash";

/// A controller, a bare pod or a CapacityBuffer.
pub struct Workload<'a> {
    pub id: String,
    pub kind: &'a str,
    pub object: &'a Value,
    pub desired: usize,
    template: &'a Value,
    objects: &'a [Value],
}

pub fn id(object: &Value) -> String {
    format!("{}/{}", namespace(object), name(object))
}

pub fn owner<'a>(objects: &'a [Value], object: &Value) -> Option<&'a Value> {
    let reference = &object["metadata"]["ownerReferences"][0];
    objects.iter().find(|it| {
        reference.is_object()
            && it["kind"] == reference["kind"]
            && name(it) == reference["name"]
            && namespace(it) == namespace(object)
    })
}

pub fn is_finished(pod: &Value) -> bool {
    ["Succeeded", "Failed"].contains(&text(&pod["status"]["phase"]))
}

/// Whether a ReplicaSet is of an older template than its Deployment.
pub fn is_outdated(replica_set: &Value, deployment: &Value) -> bool {
    replica_set["spec"]["template"]["spec"] != deployment["spec"]["template"]["spec"]
}

pub fn all(scenario: &Scenario) -> Vec<Workload<'_>> {
    let objects = &scenario.objects;
    let roots = objects.iter().filter(|object| owner(objects, object).is_none());
    let workloads = roots.filter_map(|object| {
        let (kind, spec) = (text(&object["kind"]), &object["spec"]);
        let count = |value: &Value| value.as_u64().unwrap_or(1) as usize;
        let (template, desired) = match kind {
            "Pod" if !is_finished(object) && object["metadata"]["deletionTimestamp"].is_null() => (object, 1),
            "DaemonSet" => (&spec["template"], 0),
            "Deployment" | "StatefulSet" | "ReplicaSet" => (&spec["template"], replicas(scenario, object)),
            "Job" => (&spec["template"], count(&spec["parallelism"])),
            "CronJob" => {
                (&spec["jobTemplate"]["spec"]["template"], count(&spec["jobTemplate"]["spec"]["parallelism"]))
            }
            "CapacityBuffer" if gate_is_open(account(scenario), kind) => {
                let template =
                    &named(objects, "PodTemplate", text(&spec["podTemplateRef"]["name"]))?["template"];
                let requests = Pod::admit(objects, template, "", "", "").requests;
                let limits = resources(&spec["limits"]).into_iter();
                let within =
                    limits.filter_map(|(resource, limit)| Some((limit / requests.get(&resource)?) as usize));
                (
                    template,
                    within.chain(spec["replicas"].as_u64().map(|count| count as usize)).min().unwrap_or(0),
                )
            }
            _ => return None,
        };
        Some(Workload { id: id(object), kind, object, desired, template, objects })
    });
    workloads.collect()
}

fn replicas(scenario: &Scenario, object: &Value) -> usize {
    if let Some(&count) = scenario.options.scale.get(&id(object)) {
        return count as usize;
    }
    let objects = &scenario.objects;
    let own_pods = of_kind(objects, "Pod")
        .filter(|pod| owner(objects, pod).and_then(|it| owner(objects, it)) == Some(object));
    let written = object["spec"]["replicas"].as_u64().unwrap_or_else(|| own_pods.count().max(1) as u64);
    let scales_it = |it: &&Value| {
        it["spec"]["scaleTargetRef"]["name"] == name(object) && namespace(it) == namespace(object)
    };
    let Some(autoscaler) = of_kind(objects, "HorizontalPodAutoscaler").find(scales_it) else {
        return written as usize;
    };
    let [least, most] =
        ["minReplicas", "maxReplicas"].map(|field| autoscaler["spec"][field].as_u64().unwrap_or(1));
    let count = match scenario.options.replicas {
        Replicas::Min => least,
        Replicas::Max => most,
        Replicas::Current => written.max(least).min(most),
    };
    count as usize
}

impl Workload<'_> {
    /// What dryfit puts before the ordinal in the name of a pod that it makes.
    pub fn stem(&self) -> String {
        match self.kind {
            "StatefulSet" | "DaemonSet" => format!("{}-", self.id),
            "CapacityBuffer" => format!("{}/capacity-buffer-{}-", namespace(self.object), name(self.object)),
            _ => format!("{}-new-", self.id),
        }
    }

    pub fn replica(&self, ordinal: usize) -> Pod {
        let id = format!("{}{ordinal}", self.stem());
        let (namespace, name) = id.split_once('/').expect("an id has a namespace");
        let mut pod = Pod::admit(self.objects, self.template, namespace, name, &self.id);
        for template in items(&self.object["spec"]["volumeClaimTemplates"]) {
            pod.claims.push((format!("{}-{name}", super::json::name(template)), template["spec"].clone()));
        }
        if self.kind == "Deployment" {
            let is_current =
                |it: &&Value| owner(self.objects, it) == Some(self.object) && !is_outdated(it, self.object);
            let current = of_kind(self.objects, "ReplicaSet").find(is_current);
            let hash =
                current.and_then(|it| it["spec"]["template"]["metadata"]["labels"][TEMPLATE_HASH].as_str());
            pod.labels.insert(TEMPLATE_HASH.into(), hash.unwrap_or(&self.id).into());
        }
        if self.kind == "DaemonSet" {
            let conditions = ["not-ready", "unreachable"].map(|key| (key, "NoExecute")).into_iter();
            let pressures = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
                .map(|key| (key, "NoSchedule"));
            let toleration = |(key, effect)| json!({"key": format!("node.kubernetes.io/{key}"), "operator": "Exists", "effect": effect});
            let added = conditions.chain(pressures).map(toleration);
            pod.spec["tolerations"] = items(pod.tolerations()).iter().cloned().chain(added).collect();
            pod.daemon = true;
        }
        pod
    }

    pub fn is_ordered(&self) -> bool {
        self.kind == "StatefulSet" && self.object["spec"]["podManagementPolicy"] != "Parallel"
    }

    /// How many pods, old and new, may exist while some are old, and how many must keep running.
    pub fn rollout_bounds(&self) -> (usize, usize) {
        let strategy = &self.object["spec"]["strategy"];
        if strategy["type"] == "Recreate" {
            return (0, 0);
        }
        let share = |field: &str| {
            let value = &strategy["rollingUpdate"][field];
            let percent =
                value.as_str().unwrap_or("25%").trim_end_matches('%').parse::<f64>().expect("a percentage");
            value.as_f64().unwrap_or(percent * self.desired as f64 / 100.0)
        };
        let (surge, unavailable) =
            (share("maxSurge").ceil() as usize, share("maxUnavailable").floor() as usize);
        let unavailable = if surge == 0 { unavailable.max(1) } else { unavailable };
        (self.desired + surge, self.desired.saturating_sub(unavailable))
    }
}
