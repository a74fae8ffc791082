//! Applies a preview's actions in order, to the cluster that its plan ends with.

use std::collections::BTreeMap;

use dryfit_engine::report::{self, Action, Consolidation, Method};
use serde_json::Value;

use super::claims::PRICE_TOLERANCE;
use super::cluster::{Cluster, Node, Phase};
use super::json::{items, labels, name, namespace, of_kind, reported, text};
use super::keys::{CAPACITY_TYPE, INSTANCE_TYPE, NODE_POOL, ZONE};
use super::matching::selects;
use super::{Verdict, ensure, filters, violation};

const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";

pub fn replay(cluster: &mut Cluster, preview: &Consolidation) -> Verdict {
    ensure!(
        preview.findings.iter().all(|it| it.code != "plan-incomplete"),
        "no-rest",
        "after {} actions",
        preview.actions.len()
    );
    for action in &preview.actions {
        let in_context = |it: super::Violation| {
            violation!(it.rule, "{:?} of {:?}: {}", action.method, action.nodes, it.detail)
        };
        check_leave(cluster, action).and_then(|()| apply(cluster, action)).map_err(in_context)?;
    }
    let (found, expected): (Vec<_>, Vec<_>) = (
        preview.after.iter().map(|it| &it.name).collect(),
        cluster.nodes.iter().map(|it| &it.name).collect(),
    );
    ensure!(
        found.len() == expected.len() && found.iter().all(|it| expected.contains(it)),
        "node-list",
        "{found:?}, not {expected:?}"
    );
    Ok(())
}

/// Whether the nodes may go.
fn check_leave(cluster: &Cluster, action: &Action) -> Verdict {
    let (objects, mut by_pool) = (&cluster.scenario.objects, BTreeMap::<&str, usize>::new());
    let is_protected = |kind, space: &str, wanted: &str| {
        of_kind(objects, kind).any(|it| {
            namespace(it) == space
                && name(it) == wanted
                && it["metadata"]["annotations"][DO_NOT_DISRUPT] == "true"
        })
    };
    for node in &action.nodes {
        let node = cluster.node(node)?;
        *by_pool
            .entry(node.label(NODE_POOL).ok_or_else(|| violation!("unmanaged-node", "{}", node.name))?)
            .or_default() += 1;
        ensure!(!is_protected("Node", "default", &node.name), "do-not-disrupt", "{}", node.name);
        for pod in cluster.pods_on(node) {
            ensure!(
                !is_protected("Pod", &pod.namespace, &pod.id[pod.namespace.len() + 1..]),
                "do-not-disrupt",
                "{}",
                pod.id
            );
            let mut budgets = of_kind(objects, "PodDisruptionBudget")
                .filter(|it| namespace(it) == pod.namespace && it["status"]["disruptionsAllowed"] == 0);
            ensure!(
                !budgets.any(|it| selects(&it["spec"]["selector"], &pod.labels)),
                "pod-disruption-budget",
                "{}",
                pod.id
            );
        }
    }
    for (pool, leaving) in by_pool {
        let rules = &cluster.pool(pool)?.spec["disruption"];
        let size = cluster.nodes.iter().filter(|it| it.label(NODE_POOL) == Some(pool)).count();
        // The scenarios' schedules are always open.
        let applies = |it: &&Value| {
            it["reasons"].is_null() || items(&it["reasons"]).iter().any(|it| it == action.method.reason())
        };
        let allows = |nodes: &str| match nodes.strip_suffix('%') {
            Some(percent) => (size * percent.parse::<usize>().expect("a percentage")).div_ceil(100),
            None => nodes.parse().expect("a count"),
        };
        let most = items(&rules["budgets"]).iter().filter(applies).map(|it| allows(text(&it["nodes"]))).min();
        let most = if rules["budgets"].is_null() { Some(allows("10%")) } else { most };
        ensure!(
            most.is_none_or(|most| leaving <= most),
            "budget",
            "{leaving} of the {size} nodes of {pool} go"
        );
        let is_allowed = match action.method {
            Method::Expiry | Method::Drift => true,
            _ if rules["consolidateAfter"] == "Never" => false,
            method => method == Method::Emptiness || rules["consolidationPolicy"] != "WhenEmpty",
        };
        ensure!(is_allowed, "policy", "{pool} has {rules}");
    }
    Ok(())
}

fn apply(cluster: &mut Cluster, action: &Action) -> Verdict {
    let old: f64 = action.nodes.iter().map(|it| price(cluster, cluster.node(it)?)).sum::<Verdict<f64>>()?;
    let is_leaving = |node: &Option<String>| node.as_ref().is_some_and(|it| action.nodes.contains(it));
    let mut evicted = Vec::new();
    cluster.pods.edit(|pods| {
        pods.retain(|pod| !(pod.daemon && is_leaving(&pod.node)));
        for pod in pods.iter_mut().filter(|pod| is_leaving(&pod.node)) {
            pod.node = None;
            evicted.push(pod.id.clone());
        }
    });
    cluster.nodes.retain(|it| !action.nodes.contains(&it.name));
    let new: f64 = action.replacements.iter().map(|it| launch(cluster, it)).sum::<Verdict<f64>>()?;

    // A report does not say in which order the pods are bound, so any that works will do.
    let mut moves = action.moves.clone();
    while !moves.is_empty() {
        let check = |it: &report::Binding| -> Verdict<usize> {
            let at = cluster.pods.iter().position(|pod| pod.id == it.pod && pod.node.is_none());
            let at = at.ok_or_else(|| violation!("unknown-pod", "{} was not evicted", it.pod))?;
            filters::check(cluster, &cluster.pods[at], cluster.node(&it.node)?).map(|()| at)
        };
        let next = moves.iter().position(|it| check(it).is_ok()).unwrap_or(0);
        let at = check(&moves[next])?;
        cluster.pods.bind(at, &moves.remove(next).node);
    }
    evicted.retain(|id| action.moves.iter().all(|it| it.pod != *id));
    evicted.sort();
    let mut stranded = action.stranded.clone();
    stranded.sort();
    ensure!(evicted == stranded, "pod-lost", "{evicted:?} have no node");
    let tolerance = PRICE_TOLERANCE * (action.nodes.len() + action.replacements.len()) as f64;
    let (adds_up, is_cheaper) = ((old - new - action.hourly_saving).abs() <= tolerance, new < old);
    ensure!(adds_up, "saving", "{old} - {new} is not {}", action.hourly_saving);
    if ![Method::Drift, Method::Expiry].contains(&action.method) {
        ensure!(stranded.is_empty(), "pod-stranded", "{stranded:?}");
        ensure!(is_cheaper, "not-cheaper", "{new} for {old}");
    }
    Ok(())
}

/// Adds a replacement with its DaemonSet pods. Returns its price.
fn launch(cluster: &mut Cluster, it: &report::Node) -> Verdict<f64> {
    let pool = cluster.pool(it.node_pool.as_deref().unwrap_or_default())?;
    let type_name = it.instance_type.as_deref().unwrap_or_default();
    let own = pool.instance_type(type_name).ok_or_else(|| violation!("unknown-type", "{type_name}"))?;
    let node = Node {
        name: it.name.clone(),
        phase: Phase::Ready,
        labels: labels(&serde_json::json!(it.labels)),
        taints: pool.taints().into(),
        startup_taints: Vec::new(),
        cordoned: false,
        capacity: own.size.capacity.clone(),
        allocatable: own.size.allocatable.clone(),
        attach_limits: BTreeMap::new(),
        price: None,
    };
    ensure!(
        reported(&it.allocatable).get("memory") == node.allocatable.get("memory"),
        "node-size",
        "{}",
        it.name
    );
    ensure!(
        super::matching::all_hold(&pool.requirements, &node.labels),
        "pool-requirements",
        "{:?}",
        node.labels
    );
    let price = price(cluster, &node)?;
    for mut pod in cluster.daemons.clone() {
        filters::check(cluster, &pod, &node)?;
        pod.node = Some(node.name.clone());
        cluster.pods.push(pod);
    }
    cluster.nodes.push(node);
    Ok(price)
}

fn price(cluster: &Cluster, node: &Node) -> Verdict<f64> {
    let pool = cluster.pool(node.label(NODE_POOL).unwrap_or_default())?;
    let offerings = pool.instance_type(node.label(INSTANCE_TYPE).unwrap_or_default()).map(|it| &it.offerings);
    let offering = offerings
        .into_iter()
        .flatten()
        .find(|it| [ZONE, CAPACITY_TYPE].iter().all(|key| it.label(key) == node.label(key)));
    offering.map(|it| it.price).ok_or_else(|| violation!("launch-offering", "{} is not sold", node.name))
}
