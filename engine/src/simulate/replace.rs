//! What follows when Karpenter removes nodes: their replacements start, and their pods are bound anew.

use alloc::vec::Vec;

use super::{Outcome, Simulator, daemons};
use crate::base::symbol::Sym;
use crate::bind::Binder;
use crate::cluster::class::Role;
use crate::cluster::node::Phase;
use crate::cluster::{Cluster, NodeId, Pod, PodId};
use crate::solve::Placement;
use crate::solve::group::Host;
use crate::solve::written::NodeClaim;

#[derive(Clone, Debug, Default)]
pub struct Swap {
    pub nodes: Vec<NodeId>,
    /// Those of their pods that come back elsewhere.
    pub pods: Vec<PodId>,
    pub claims: Vec<NodeClaim>,
    /// Where Karpenter expects those pods, and any that were waiting.
    pub placements: Vec<Placement>,
}

pub fn evict(cluster: &mut Cluster, pods: &[PodId]) {
    for &id in pods {
        cluster.upsert_pod(id, Pod { node: None, unschedulable: false, ..cluster.pod(id).clone() });
    }
}

impl Simulator<'_> {
    /// No new node takes a name of `former`. With `provisions`, Karpenter launches more nodes for static
    /// pools and for the pods that are left over; without, they are the outcome's `waiting`.
    pub fn swap(mut self, swap: &Swap, former: &[Sym], provisions: bool) -> Outcome {
        self.node_names.extend(former.iter().copied());
        evict(self.cluster, &swap.pods);
        let mut launched = Vec::new();
        for claim in &swap.claims {
            launched.push(self.launch(claim, Phase::Initialized));
        }
        swap.nodes.iter().for_each(|&id| self.cluster.remove_node(id));

        let (mut binder, mut planned) = (Binder::default(), Vec::new());
        let ready: Vec<NodeId> = launched.iter().flatten().copied().collect();
        daemons::start(self.cluster, &mut binder, &ready, &mut self.outcome.crowded_daemons);
        for it in swap.placements.iter().filter(|it| self.cluster.class_of(it.pod).role == Role::Regular) {
            match it.host {
                Host::Node(node) => planned.push((it.pod, node)),
                Host::Claim(at) => planned.extend(launched[at].map(|node| (it.pod, node))),
            }
        }
        binder.bind_planned(self.cluster, planned);
        self.outcome.waiting.clone_from(&swap.pods);
        self.outcome.waiting.retain(|&pod| self.cluster.pod(pod).node.is_none());
        binder.bind_anywhere(self.cluster, self.outcome.waiting.clone());
        self.outcome.waiting.retain(|&pod| self.cluster.pod(pod).node.is_none());
        self.trace.end_round(&mut self.outcome.trace);
        if !provisions {
            return self.outcome;
        }
        let next = self.cluster.next_node_id();
        self.fill_static_pools();
        if self.outcome.waiting.is_empty() && self.cluster.next_node_id() == next {
            self.outcome
        } else {
            self.settle(None)
        }
    }
}
