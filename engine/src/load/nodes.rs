//! Nodes, each joined with its NodeClaim if the input has one.

use alloc::format;
use alloc::vec::Vec;

use super::cut_down;
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, Set, names, text};
use crate::cluster::node::{Node, Phase, add_deprecated_labels};
use crate::cluster::pool::pool_key;
use crate::cluster::{Cluster, NodeId};
use crate::manifest::model::{self, Effect, Labels, Manifests, NodeClaim, Taint};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::Resources;

/// Returns the nodes by name.
pub fn load(cluster: &mut Cluster, manifests: &Manifests, findings: &mut Vec<Finding>) -> Map<Sym, NodeId> {
    let claims = || manifests.node_claims.iter();
    let mut claim_of: Map<Sym, &NodeClaim> =
        claims().flat_map(|it| [(it.provider_id, it), (it.node_name, it)]).collect();
    claim_of.remove(&names::EMPTY);
    let attach_limits: Map<Sym, _> =
        manifests.csi_nodes.iter().map(|it| (it.meta.name, &it.limits)).collect();

    let (mut ids, mut joined, mut sizeless) = (Map::default(), Set::default(), Vec::new());
    let mut unlabelled = Vec::new();
    for given in &manifests.nodes {
        let claim = claim_of.get(&given.provider_id).or(claim_of.get(&given.meta.name)).copied();
        joined.extend(claim.map(|claim| claim.meta.name));
        let mut node = registered(cluster, given, claim);
        let limits = attach_limits.get(&node.name).into_iter().copied().flatten();
        node.attach_limits = limits.map(|(driver, limit)| (*driver, limit.value)).collect();
        if node.allocatable == Resources::default() {
            sizeless.push(&given.meta);
        }
        if cut_down::fill_labels(cluster, &mut node) {
            unlabelled.push(&given.meta);
        }
        ids.insert(node.name, add(cluster, node));
    }
    for claim in claims().filter(|claim| !joined.contains(&claim.meta.name)) {
        if claim.meta.deleting && claim.node_name == names::EMPTY {
            continue;
        }
        if claim.allocatable.is_empty() && !claim.meta.deleting {
            let name = &cluster.symbols[claim.meta.name];
            let message = format!("NodeClaim {name} has not been launched, so the plan leaves it out.");
            findings.push(Finding::note("claim-not-launched", message).at(claim.meta.origin));
            continue;
        }
        let node = in_flight(cluster, claim);
        let registered = node.phase != Phase::InFlight;
        let (name, id) = (node.name, add(cluster, node));
        ids.extend(registered.then_some((name, id)));
    }
    if let Some(first) = unlabelled.first() {
        let list = text::and(unlabelled.iter().map(|meta| &cluster.symbols[meta.name]));
        let message = format!(
            "The usual labels are assumed where a Node was cut down ({list}): Linux, and those that its zone, type and pool imply."
        );
        findings.push(Finding::note("assumed-node-labels", message).at(first.origin));
    }
    if let Some(first) = sizeless.first() {
        let list = text::and(sizeless.iter().map(|meta| &cluster.symbols[meta.name]));
        let message = format!(
            "No pod is placed on a Node without status.allocatable or a known instance type: {list}."
        );
        findings.push(Finding::note("node-without-size", message).at(first.origin));
    }
    ids
}

fn add(cluster: &mut Cluster, mut node: Node) -> NodeId {
    if node.labels.get(names::HOSTNAME).is_none() {
        node.labels.set(names::HOSTNAME, node.name);
    }
    node.requirements = Requirements::from_labels(&node.labels, &cluster.symbols);
    let id = cluster.next_node_id();
    cluster.upsert_node(id, node);
    id
}

fn pool_of(cluster: &Cluster, labels: &Labels) -> Option<usize> {
    cluster
        .pools
        .iter()
        .position(|pool| !pool.assumed && labels.get(pool_key(&pool.spec)) == Some(pool.name()))
}

fn registered(cluster: &mut Cluster, given: &model::Node, claim: Option<&NodeClaim>) -> Node {
    let (labels, pool) = (given.meta.labels.clone(), pool_of(cluster, &given.meta.labels));
    let mut taints = given.taints.clone();
    // The node controller adds these, but a cut-down manifest may lack them.
    for (cause, key) in [
        (given.cordoned, "node.kubernetes.io/unschedulable"),
        (given.not_ready, "node.kubernetes.io/not-ready"),
    ] {
        let key = cluster.symbols.intern(key);
        let missing = taints.iter().all(|taint| (taint.key, taint.effect) != (key, Effect::NoSchedule));
        let taint = |origin: Origin| Taint { key, value: names::EMPTY, effect: Effect::NoSchedule, origin };
        taints.extend(cause.filter(|_| missing).map(taint));
    }

    let managed = claim.is_some() || labels.get(names::REGISTERED).is_some();
    let phase = if claim.map_or(given.meta.deleting, |claim| claim.meta.deleting) || given.meta.deleting {
        Phase::Deleting
    } else if managed && labels.get(names::INITIALIZED) != Some(names::TRUE) {
        Phase::Starting
    } else {
        Phase::Initialized
    };
    let pool_startup = pool.map(|pool| cluster.pools[pool].spec.startup_taints.as_slice());
    let startup = claim.map(|claim| claim.startup_taints.as_slice()).or(pool_startup).unwrap_or_default();
    let (startup_taints, taints) = taints.into_iter().partition(|taint| {
        let listed = startup.iter().any(|it| (it.key, it.effect) == (taint.key, taint.effect));
        phase == Phase::Starting && (listed || clears_by_itself(taint, &cluster.symbols))
    });

    let (name, origin) = (given.meta.name, given.meta.origin);
    let mut node = Node { name, labels, taints, startup_taints, pool, phase, origin, ..Node::default() };
    cut_down::fill_size(cluster, given, &mut node);
    if let Some(claim) = claim.filter(|_| phase == Phase::Starting) {
        // Device plugins report late, and until then the claim's figures stand.
        for (own, expected) in
            [(&mut node.capacity, &claim.capacity), (&mut node.allocatable, &claim.allocatable)]
        {
            for amount in expected {
                if own.get(amount.resource) == Quantity::ZERO {
                    own.set(amount.resource, amount.quantity);
                }
            }
        }
    }
    node
}

/// A claim that names its node has joined, although the input lacks the Node.
fn in_flight(cluster: &Cluster, claim: &NodeClaim) -> Node {
    let joined = claim.node_name != names::EMPTY;
    let mut labels = claim.meta.labels.clone();
    if joined {
        add_deprecated_labels(&mut labels);
    }
    Node {
        name: if joined { claim.node_name } else { claim.meta.name },
        labels,
        taints: claim.taints.clone(),
        capacity: Resources::from_amounts(&claim.capacity),
        allocatable: Resources::from_amounts(&claim.allocatable),
        pool: pool_of(cluster, &claim.meta.labels),
        phase: match joined {
            true if claim.meta.deleting => Phase::Deleting,
            true => Phase::Initialized,
            false => Phase::InFlight,
        },
        origin: claim.meta.origin,
        ..Node::default()
    }
}

fn clears_by_itself(taint: &Taint, symbols: &Symbols) -> bool {
    match &symbols[taint.key] {
        "node.kubernetes.io/not-ready"
        | "node.cloudprovider.kubernetes.io/uninitialized"
        | "karpenter.sh/unregistered" => true,
        "node.kubernetes.io/unreachable" => taint.effect == Effect::NoSchedule,
        key => key.starts_with("readiness.k8s.io/"),
    }
}
