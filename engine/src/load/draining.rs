//! Which nodes a static pool gives up, and what keeps a pod on a node that is being deleted.

use alloc::format;
use alloc::vec::Vec;

use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, names, text};
use crate::cluster::node::{Node, Phase};
use crate::cluster::{Cluster, Hold, NodeId};
use crate::manifest::model::{Effect, Manifests, Pod, Taint};
use crate::scheduling::matching::{selects, tolerates};

/// What it would cost to evict a node's pods, in the order that Karpenter compares.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    occupied: bool,
    protected: bool,
    cost: i64,
}

/// Marks as being deleted the nodes that each static pool has beyond its `replicas`.
pub fn shrink_static_pools(
    cluster: &mut Cluster,
    manifests: &Manifests,
    nodes: &Map<Sym, NodeId>,
    findings: &mut Vec<Finding>,
) {
    for position in 0..cluster.pools.len() {
        let pool = &cluster.pools[position];
        let is_kept_up = cluster.settings.static_capacity && !pool.spec.meta.deleting;
        let Some(replicas) = pool.spec.replicas.filter(|_| is_kept_up) else { continue };
        let own = cluster.nodes().filter(|(_, it)| it.pool == Some(position) && it.phase != Phase::Deleting);
        let mut own: Vec<NodeId> = own.map(|(id, _)| id).collect();
        let (count, surplus) = (own.len(), own.len().saturating_sub(replicas.value as usize));
        if surplus == 0 {
            continue;
        }
        let loads = loads(cluster, manifests, nodes);
        own.order_by_key(|id| (loads[id.index()], &cluster.symbols[cluster.node(*id).name]));
        let (going, staying) = own.split_at(surplus);
        let (last, next) = (loads[going[surplus - 1].index()], staying.first().map(|id| loads[id.index()]));
        let doubt = match next.filter(|it| (it.occupied, it.protected) == (last.occupied, last.protected)) {
            Some(Load { occupied: false, .. }) => " Among empty nodes, it may pick others.",
            Some(_) => {
                " It also weighs the time until a node expires and pod-deletion-cost, so it may pick others."
            }
            None => "",
        };
        let message = format!(
            "Static NodePool {} has {} for {}, so Karpenter deletes {}: empty nodes first, then those whose pods cost least to \
             evict.{doubt}",
            &cluster.symbols[pool.name()],
            text::count(count, "node"),
            text::count(replicas.value, "replica"),
            text::and(going.iter().map(|&id| &cluster.symbols[cluster.node(id).name])),
        );
        findings.push(Finding::note("static-pool-shrinks", message).at(replicas.origin));
        for &id in going {
            cluster.upsert_node(id, Node { phase: Phase::Deleting, ..cluster.node(id).clone() });
        }
    }
}

/// By node.
fn loads(cluster: &Cluster, manifests: &Manifests, nodes: &Map<Sym, NodeId>) -> Vec<Load> {
    /// So much priority counts as one more pod.
    const POD: i64 = 1 << 25;
    let mut loads = alloc::vec![Load::default(); cluster.next_node_id().index()];
    for pod in &manifests.pods {
        let Some(id) = pod.node.and_then(|name| nodes.get(&name.value)) else { continue };
        let (load, protected) = (&mut loads[id.index()], pod.do_not_disrupt.is_some_and(|it| it.value));
        load.occupied |=
            protected || pod.meta.owner.is_none_or(|it| &cluster.symbols[it.kind] != "DaemonSet");
        load.protected |= protected;
        load.cost += (POD + pod.spec.priority.map_or(0, |it| it.value.into())).clamp(-10 * POD, 10 * POD);
    }
    loads.into_iter().map(|it| if it.occupied { it } else { Load::default() }).collect()
}

/// For a running pod on a node that is being deleted.
pub fn hold(pod: &Pod, manifests: &Manifests, symbols: &mut Symbols) -> Option<At<Hold>> {
    if let Some(annotation) = pod.do_not_disrupt.filter(|it| it.value) {
        return Some(At::new(Hold::Annotation, annotation.origin));
    }
    let key = symbols.intern("karpenter.sh/disrupted");
    let disrupted = Taint { key, value: names::EMPTY, effect: Effect::NoSchedule, origin: Origin::NONE };
    // A pod that tolerates the taint is never evicted, so no budget is asked.
    let is_evicted = !tolerates(&pod.spec.tolerations, &disrupted, symbols);
    let mut budgets = manifests.budgets.iter().filter(|it| {
        is_evicted
            && it.meta.namespace == pod.meta.namespace
            && it.selector.as_ref().is_some_and(|it| selects(&it.expressions, &pod.meta.labels, symbols))
    });
    let by_budget = match (budgets.next(), budgets.next()) {
        (Some(_), Some(second)) => Some(At::new(Hold::Budgets, second.meta.origin)),
        (Some(only), None) if only.spares_unhealthy || !pod.unready => {
            only.blocking.map(|origin| At::new(Hold::Budget, origin))
        }
        _ => None,
    };
    by_budget.or(pod.do_not_disrupt.map(|timed| At::new(Hold::Timed, timed.origin)))
}
