//! A running cluster as the objects that an API server has of it.

use std::collections::BTreeMap;

use dryfit_engine::report::{self, Consolidation, Plan};
use serde_json::{Value, json};

use super::{DAEMON, Node, Running};
use crate::karpenter::objects::{id, kind, name, text};
use crate::karpenter::patch::apply;
use crate::scenario::draft::*;
use crate::scenario::{GROUP_LABEL, Scenario, classes, pools};

const LONG_AGO: &str = "2025-01-01T00:00:00Z";
/// Karpenter takes each pod that it finds at its start for a pod event, so its node is within any
/// `consolidateAfter`. With this time, it is so whenever the scenario is replayed too.
const FAR_AHEAD: &str = "2100-01-01T00:00:00Z";

pub fn group_name(at: usize) -> String {
    format!("app{at}")
}

pub(super) fn all(cluster: &Running) -> Vec<Value> {
    let mut objects = vec![json!({"apiVersion": "dryfit/v1", "kind": "Scenario", "spec": cluster.account})];
    objects.push(object("karpenter.k8s.aws/v1", "EC2NodeClass", "default", classes::default()));
    objects.extend(
        cluster.pools.iter().map(|it| object("karpenter.sh/v1", "NodePool", it.name, it.spec.clone())),
    );
    objects.extend(cluster.others.iter().cloned());
    if cluster.has_daemon {
        let labels = json!({GROUP_LABEL: "agent"});
        let template =
            json!({"metadata": {"labels": labels}, "spec": {"containers": [container("main", DAEMON)]}});
        let spec = json!({"selector": {"matchLabels": labels}, "template": template});
        objects.push(namespaced("apps/v1", "DaemonSet", "default", "agent", spec));
    }
    let mut count = 0;
    let mut pod = |at: usize| {
        let (group, name) = (&cluster.groups[at], group_name(at));
        count += 1;
        let mut pod = namespaced(
            "v1",
            "Pod",
            "default",
            &format!("{name}-{count}"),
            json!({"containers": [container("main", group.size)]}),
        );
        pod["metadata"]["labels"] = json!({GROUP_LABEL: name});
        apply(&pod, &group.patch)
    };
    for (at, node) in cluster.nodes.iter().enumerate() {
        let name = format!("node-{}", at + 1);
        let amounts = |(cpu, memory): (u32, u32), storage: &str| json!({"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi"), "ephemeral-storage": storage, "pods": node.most_pods().to_string()});
        let status = json!({"capacity": amounts(node.capacity(), "20Gi"), "allocatable": amounts(node.allocatable(), "17Gi")});
        let [mut claim, own] = claim_and_node(&name, at, labels(cluster, node), status);
        if !node.pods.is_empty() && cluster.pools[node.pool].spec["disruption"]["consolidateAfter"] == "1h" {
            claim["status"]["lastPodEventTime"] = json!(FAR_AHEAD);
        }
        if node.is_drifted {
            // Karpenter starts with the node that has been drifted longest.
            let since = format!("2025-01-02T00:{:02}:00Z", at * 7 % 10);
            push(&mut claim["status"]["conditions"], condition("Drifted", "RequirementsDrifted", &since));
        }
        objects.extend([claim, apply(&own, &node.patch)]);
        objects.extend(cluster.has_daemon.then(|| daemon_pod(&name)));
        objects.extend(node.pods.iter().map(|&group| running(pod(group), &name)));
    }
    for (at, group) in cluster.groups.iter().enumerate() {
        objects.extend((0..group.pending).map(|_| pod(at)));
    }
    objects
}

fn labels(cluster: &Running, node: &Node) -> Value {
    let (it, zone) = (node.instance_type, &cluster.catalog.zones[node.zone]);
    let (family, size) = it.name.split_once('.').expect("a type's name has a dot");
    json!({
        ARCH: it.arch, OS: "linux", INSTANCE_TYPE: it.name, ZONE: zone.name, ZONE_ID: zone.id,
        "topology.kubernetes.io/region": cluster.catalog.region, NODE_POOL: cluster.pools[node.pool].name,
        "karpenter.k8s.aws/ec2nodeclass": "default", CAPACITY_TYPE: node.capacity_type, CATEGORY: family[..1],
        GENERATION: family[1..2], FAMILY: family, SIZE: size, CPU: it.vcpus.to_string(), MEMORY: it.memory_mib.to_string(),
    })
}

fn condition(name: &str, reason: &str, since: &str) -> Value {
    json!({"type": name, "status": "True", "reason": reason, "message": "", "lastTransitionTime": since})
}

fn claim_and_node(name: &str, number: usize, mut labels: Value, status: Value) -> [Value; 2] {
    let provider_id = format!("aws:///{}/i-{number:017x}", text(&labels[ZONE]));
    let spec = json!({"nodeClassRef": pools::class_ref(text(&labels["karpenter.k8s.aws/ec2nodeclass"])), "requirements": [expression(INSTANCE_TYPE, "In", &[&labels[INSTANCE_TYPE]])]});
    let mut claim = object("karpenter.sh/v1", "NodeClaim", &format!("claim-of-{name}"), spec);
    let conditions = ["Launched", "Registered", "Initialized"].map(|it| condition(it, it, LONG_AGO));
    claim["status"] =
        apply(&status, &json!({"providerID": provider_id, "nodeName": name, "conditions": conditions}));
    claim["metadata"]["labels"] = labels.clone();

    let mut node = object("v1", "Node", name, json!({"providerID": provider_id}));
    labels = apply(
        &labels,
        &json!({HOSTNAME: name, "karpenter.sh/registered": "true", "karpenter.sh/initialized": "true"}),
    );
    node["status"] = apply(&status, &json!({"conditions": [{"type": "Ready", "status": "True"}]}));
    node["metadata"]["labels"] = labels;
    [claim, node].map(|it| apply(&it, &json!({"metadata": {"finalizers": ["karpenter.sh/termination"]}})))
}

fn daemon_pod(node: &str) -> Value {
    let mut pod = namespaced(
        "v1",
        "Pod",
        "default",
        &format!("agent-{node}"),
        json!({"containers": [container("main", DAEMON)]}),
    );
    (pod["metadata"]["labels"], pod["metadata"]["ownerReferences"]) =
        (json!({GROUP_LABEL: "agent"}), owned_by("DaemonSet", "agent"));
    running(pod, node)
}

fn running(mut pod: Value, node: &str) -> Value {
    pod["spec"]["nodeName"] = json!(node);
    pod["status"] = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    pod
}

/// The cluster that a scenario of this module has become after its plan and its preview, both traced.
pub fn after(scenario: &Scenario, plan: &Plan, preview: &Consolidation) -> Scenario {
    let bindings = plan.passes.iter().flatten().flat_map(|it| it.early_bindings.iter().chain(&it.bindings));
    let moves = bindings.chain(preview.actions.iter().flat_map(|it| &it.moves));
    let hosts: BTreeMap<&str, &str> = moves.map(|it| (&*it.pod, &*it.node)).collect();
    let stays = |node: &str| preview.after.iter().any(|it| it.name == node);
    let mut after = scenario.clone();
    for pod in after.objects.iter_mut().filter(|it| kind(it) == "Pod") {
        if let Some(host) = hosts.get(&*id(pod)) {
            *pod = running(pod.clone(), host);
        }
    }
    after.objects.retain(|it| match kind(it) {
        "Node" => stays(name(it)),
        "NodeClaim" => stays(text(&it["status"]["nodeName"])),
        _ => it["spec"]["nodeName"].as_str().is_none_or(stays),
    });
    let is_new =
        |node: &&report::Node| !scenario.objects.iter().any(|it| kind(it) == "Node" && name(it) == node.name);
    for (at, node) in preview.after.iter().filter(is_new).enumerate() {
        // Unlike the number of any node before.
        after.objects.extend(launched(node, scenario.objects.len() * 1000 + at));
        after.objects.extend(node.pods.contains_key("default/agent").then(|| daemon_pod(&node.name)));
    }
    after
}

fn launched(node: &report::Node, number: usize) -> [Value; 2] {
    let labels = node.labels.as_ref().expect("a trace has labels");
    let mut capacity = node.allocatable.clone();
    capacity.insert("cpu".into(), labels[CPU].clone());
    claim_and_node(
        &node.name,
        number,
        json!(labels),
        json!({"capacity": capacity, "allocatable": node.allocatable}),
    )
}

/// The nodes that Karpenter launches for a scenario's Deployments, once each has lost up to 70% of its pods at random.
pub fn scaled_down(scenario: &Scenario, seed: u64) -> Scenario {
    let (plan, mut rng, mut after) =
        (scenario.simulate().plan(), fastrand::Rng::with_seed(seed), scenario.clone());
    after.objects.retain(|it| kind(it) != "Deployment");
    after.objects.extend(plan.nodes.iter().zip(0..).flat_map(|(node, number)| launched(node, number)));
    for deployment in scenario.objects.iter().filter(|it| kind(it) == "Deployment") {
        let (loss, template) = (rng.u32(0..=70), &deployment["spec"]["template"]);
        let bindings =
            plan.passes.iter().flatten().flat_map(|it| it.early_bindings.iter().chain(&it.bindings));
        for (binding, at) in bindings.filter(|it| it.workload == id(deployment)).zip(0..) {
            let mut pod = namespaced(
                "v1",
                "Pod",
                "default",
                &format!("{}-{at}", name(deployment)),
                template["spec"].clone(),
            );
            pod["metadata"]["labels"] = template["metadata"]["labels"].clone();
            after.objects.extend((rng.u32(0..100) >= loss).then(|| running(pod, &binding.node)));
        }
    }
    after
}
