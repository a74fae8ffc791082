//! kube-scheduler's filters. A violation is named for the plugin that refuses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::cluster::{Cluster, Node, Phase};
use super::json::{amount, sum, text};
use super::matching::{all_hold, tolerates, untolerated};
use super::pod::Pod;
use super::{Verdict, Violation, ensure, violation};

pub fn check(cluster: &Cluster, pod: &Pod, node: &Node) -> Verdict {
    let in_context = |it: Violation| violation!(it.rule, "{} on {}: {}", pod.id, node.name, it.detail);
    node_filters(cluster, pod, node)
        .and_then(|()| volumes(cluster, pod, node))
        .and_then(|()| spread(cluster, pod, node))
        .and_then(|()| inter_pod_affinity(cluster, pod, node))
        .map_err(in_context)
}

fn node_filters(cluster: &Cluster, pod: &Pod, node: &Node) -> Verdict {
    ensure!(!pod.is_held(), "SchedulingGates", "it is gated, or admission refuses it");
    ensure!(node.phase != Phase::InFlight, "node-not-registered", "there is no Node yet");
    let cordon = serde_json::json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"});
    ensure!(!node.cordoned || tolerates(pod.tolerations(), &cordon), "NodeUnschedulable", "it is cordoned");
    if let Some(taint) = untolerated(pod.tolerations(), &node.taints) {
        return Err(violation!("TaintToleration", "{taint}"));
    }
    ensure!(pod.selects_node(&node.name, &node.labels), "NodeAffinity", "its labels are {:?}", node.labels);
    for other in cluster.pods_on(node) {
        ensure!(pod.clashing_port(other, true).is_none(), "NodePorts", "{} has the port", other.id);
    }
    let used = sum(cluster.pods_on(node).map(|pod| &pod.requests));
    for (resource, &wanted) in &pod.requests {
        let left = amount(&node.allocatable, resource) - amount(&used, resource);
        ensure!(wanted <= left, "NodeResourcesFit", "wants {wanted}m {resource}, and {left}m is left");
    }
    Ok(())
}

fn volumes(cluster: &Cluster, pod: &Pod, node: &Node) -> Verdict {
    let own = cluster.volumes(pod).ok_or_else(|| violation!("VolumeBinding", "a claim cannot be bound"))?;
    for volume in &own {
        let reachable =
            volume.terms.is_empty() || volume.terms.iter().any(|term| all_hold(term, &node.labels));
        ensure!(
            all_hold(volume.made_in.as_slice(), &node.labels),
            "VolumeBinding",
            "{} is in another zone",
            volume.id
        );
        ensure!(
            all_hold(volume.zone_label.as_slice(), &node.labels),
            "VolumeZone",
            "{} is in another zone",
            volume.id
        );
        let uses_it = |other: &Pod| {
            other.node.is_some() && cluster.volumes(other).into_iter().flatten().any(|it| it.id == volume.id)
        };
        ensure!(
            !(volume.exclusive && cluster.pods.iter().any(uses_it)),
            "VolumeRestrictions",
            "{} is in use",
            volume.id
        );
        ensure!(reachable, "VolumeBinding", "{} needs {:?}", volume.id, volume.terms);
    }
    for (driver, &limit) in &node.attach_limits {
        let of_driver = |pod: &Pod| {
            let volumes = cluster.volumes(pod).into_iter().flatten();
            volumes.filter(|volume| volume.driver == *driver).map(|volume| volume.id).collect::<BTreeSet<_>>()
        };
        let attached: BTreeSet<String> = cluster.pods_on(node).flat_map(of_driver).collect();
        let new = of_driver(pod).difference(&attached).count();
        ensure!(
            new == 0 || attached.len() + new <= limit as usize,
            "NodeVolumeLimits",
            "{attached:?} are attached"
        );
    }
    Ok(())
}

/// Whether a spread's two node policies let the node count.
pub fn policies_admit(pod: &Pod, spread: &Value, node: &Node) -> bool {
    (spread["nodeAffinityPolicy"] == "Ignore" || pod.selects_node(&node.name, &node.labels))
        && (spread["nodeTaintsPolicy"] != "Honor" || untolerated(pod.tolerations(), &node.taints).is_none())
}

fn spread(cluster: &Cluster, pod: &Pod, node: &Node) -> Verdict {
    let spreads = pod.hard_spreads();
    let has_every_key = |node: &Node| spreads.iter().all(|it| node.label(text(&it["topologyKey"])).is_some());
    ensure!(has_every_key(node), "PodTopologySpread", "it lacks a topology key");
    for spread in &spreads {
        let key = text(&spread["topologyKey"]);
        let selects_any = spread["labelSelector"] != serde_json::json!({});
        let counted = |other: &&Pod| {
            selects_any
                && !other.terminating
                && other.namespace == pod.namespace
                && pod.selects_pod(spread, other)
        };
        let mut counts: BTreeMap<Option<&str>, usize> = BTreeMap::new();
        for node in
            cluster.registered_nodes().filter(|node| has_every_key(node) && policies_admit(pod, spread, node))
        {
            *counts.entry(node.label(key)).or_default() += cluster.pods_on(node).filter(counted).count();
        }
        let enough_domains = counts.len() as u64 >= spread["minDomains"].as_u64().unwrap_or(1);
        let least = counts.values().copied().min().filter(|_| enough_domains).unwrap_or(0);
        let after = counts.get(&node.label(key)).unwrap_or(&0) + usize::from(pod.selects_pod(spread, pod));
        let most = least + spread["maxSkew"].as_u64().expect("required") as usize;
        ensure!(after <= most, "PodTopologySpread", "the counts on {key} are {counts:?}");
    }
    Ok(())
}

fn inter_pod_affinity(cluster: &Cluster, pod: &Pod, node: &Node) -> Verdict {
    const RULE: &str = "InterPodAffinity";
    let objects = &cluster.scenario.objects;
    let domain = |term: &Value, node: &Node| node.label(text(&term["topologyKey"])).map(String::from);
    let together = |term: &Value, other: &Node| {
        domain(term, node).is_some() && domain(term, node) == domain(term, other)
    };
    let bound = || cluster.nodes.iter().flat_map(|node| cluster.pods_on(node).map(move |pod| (pod, node)));

    for (other, host) in bound() {
        for (from, to) in [(pod, other), (other, pod)] {
            let repels = |term: &Value| together(term, host) && from.term_selects(term, to, objects);
            ensure!(
                !from.pod_terms("podAntiAffinity").iter().any(repels),
                RULE,
                "{} repels {}",
                from.id,
                to.id
            );
        }
    }

    let terms = pod.pod_terms("podAffinity");
    ensure!(terms.iter().all(|term| domain(term, node).is_some()), RULE, "it lacks a topology key");
    let matches_all = |other: &Pod| terms.iter().all(|term| pod.term_selects(term, other, objects));
    let hosts: Vec<&Node> = bound().filter(|(other, _)| matches_all(other)).map(|(_, host)| host).collect();
    let met = terms.iter().all(|term| hosts.iter().any(|host| together(term, host)));
    let is_first =
        matches_all(pod) && !hosts.iter().any(|host| terms.iter().any(|term| domain(term, host).is_some()));
    ensure!(met || is_first, RULE, "no pod in its domains matches every affinity term");
    Ok(())
}
