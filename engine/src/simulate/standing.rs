//! How well a steady state serves each workload, to tell whether another is as good.

use alloc::vec::Vec;

use super::{Fate, Outcome};
use crate::base::order::Order;
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::bind::spread_counts;
use crate::catalog::Price;
use crate::cluster::class::Role;
use crate::cluster::node::Node;
use crate::cluster::{ClassId, Cluster, NodeId, PodId};
use crate::options::Cheapest;
use crate::pack::frailty;
use crate::report::Bill;
use crate::scheduling::matching::{Tolerance, terms_match};

#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// By workload: the pods placed, and then how many of them have met each of its preferences.
    served: Vec<Vec<u32>>,
    crowded_daemons: usize,
    /// By limit, how far its pool is over it. One of Karpenter's passes can overshoot a limit on nodes.
    excess: Vec<i64>,
    /// Pods on new nodes that are too large, or have too few spot types.
    pub fragile: usize,
    scheduled: u32,
    new_nodes: u32,
    pub price: Price,
}

impl Standing {
    pub fn of(cluster: &Cluster, outcome: &Outcome, options: Cheapest) -> Self {
        let excess =
            cluster.remaining_limits(true).iter().flatten().map(|it| (-it.quantity.0).max(0)).collect();
        let mut standing = Self { crowded_daemons: outcome.crowded_daemons.len(), excess, ..Self::default() };
        for (id, node) in cluster.nodes() {
            let Some(launch) = &node.launch else { continue };
            if frailty(cluster, node, options).is_some() {
                let is_own = |&&pod: &&PodId| cluster.class_of(pod).role == Role::Regular;
                standing.fragile += cluster.usage(id).pods.iter().filter(is_own).count().max(1);
            }
            standing.new_nodes += 1;
            standing.price.0 += launch.price.0;
        }
        let mut pods: Vec<(ClassId, NodeId)> = Vec::new();
        for (id, pod) in cluster.pods().filter(|(_, pod)| !pod.given) {
            let node = match (cluster.class(pod.class).role, outcome.fates.get(&id)) {
                (Role::Regular, _) => pod.node,
                (Role::Buffer, Some(&Fate::Nominated(node) | &Fate::Launched(node))) => Some(node),
                _ => None,
            };
            standing.scheduled += u32::from(node.and(pod.node).is_some());
            pods.extend(node.map(|node| (pod.class, node)));
        }
        pods.order_by_key(|it| it.0);
        for alike in pods.chunk_by(|a, b| a.0 == b.0) {
            let class = cluster.class(alike[0].0);
            let at = class.workload.index();
            let mut counts = alloc::vec![alike.len() as u32];
            if class.role == Role::Regular {
                counts.extend(preferences_met(cluster, alike));
            }
            standing.served.resize(standing.served.len().max(at + 1), Vec::new());
            let sums = &mut standing.served[at];
            sums.resize(sums.len().max(counts.len()), 0);
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        standing
    }

    /// Price aside. One preference does not make up for another.
    pub fn is_as_good_as(&self, other: &Self) -> bool {
        let is_matched = |(at, counts): (usize, &Vec<u32>)| {
            let own = self.served.get(at).into_iter().flatten().chain(core::iter::repeat(&0));
            own.zip(counts).all(|(own, other)| own >= other)
        };
        other.served.iter().enumerate().all(is_matched)
            && self.crowded_daemons <= other.crowded_daemons
            && self.excess.iter().zip(&other.excess).all(|(own, other)| own <= other)
    }

    pub fn placed(&self) -> u32 {
        self.served.iter().filter_map(|it| it.first()).sum()
    }

    pub fn bill(&self) -> Bill {
        Bill { scheduled: self.scheduled, new_nodes: self.new_nodes, hourly_cost: self.price.as_f64() }
    }
}

/// The pods are of one class. For each of its preferences, those for which it holds.
fn preferences_met(cluster: &Cluster, pods: &[(ClassId, NodeId)]) -> Vec<u32> {
    let (id, symbols, mut met) = (pods[0].0, &cluster.symbols, Vec::new());
    let (class, spec) = (cluster.class(id), &cluster.class(id).spec);
    let mut count = |holds: &dyn Fn(&Node) -> bool| {
        met.push(pods.iter().filter(|it| holds(cluster.node(it.1))).count() as u32)
    };
    count(&|node| Tolerance::strict(spec).bears_all(&node.taints, symbols));
    if cluster.settings.ignore_preferences {
        return met;
    }
    for (_, term) in &spec.preferred_terms {
        count(&|node| terms_match(core::slice::from_ref(term), node.name, &node.labels, symbols));
    }
    for (terms, selectors, wanted) in
        [(&spec.affinity, &class.affinity, true), (&spec.anti_affinity, &class.anti_affinity, false)]
    {
        for (term, &selector) in terms.iter().zip(selectors).filter(|it| it.0.weight.is_some()) {
            let (key, mut domains) = (term.topology_key.value, Map::<Sym, u32>::default());
            for (&node, pods) in &cluster.selectors.tally(selector).nodes {
                if let Some(domain) = cluster.node(node).labels.get(key) {
                    *domains.entry(domain).or_default() += pods.running;
                }
            }
            let own = u32::from(cluster.selectors.selects(selector, id));
            count(&|node| {
                node.labels.get(key).and_then(|it| domains.get(&it)).is_some_and(|&it| it > own) == wanted
            });
        }
    }
    for (at, spread) in spec.spreads.iter().enumerate().filter(|it| !it.1.hard) {
        let (key, domains) = (spread.topology_key.value, spread_counts(cluster, id, at));
        // As Karpenter has it, a new hostname is always to be had.
        let least = domains.values().map(|it| it.0).min().filter(|_| key != names::HOSTNAME).unwrap_or(0);
        let is_even = |it: &(u32, NodeId)| it.0 - least <= spread.max_skew.value;
        count(&|node| node.labels.get(key).and_then(|it| domains.get(&it)).is_some_and(is_even));
    }
    met
}
