//! Where a route ends: the nodes of the cheapest packing, each with seats for its pods.

use alloc::vec::Vec;
use core::mem::swap;

use crate::base::Map;
use crate::cluster::{Cluster, NodeId, PodId};
use crate::disrupt::Disrupter;
use crate::disrupt::candidate::Candidate;
use crate::disrupt::replacement::least_sure_price;
use crate::options::Cheapest;
use crate::pack::{Batch, Packer};
use crate::solve::group::Host;
use crate::solve::written::NodeClaim;

pub struct Goal {
    pub targets: Vec<Target>,
    /// Pods of one kind can take each other's seats.
    pub kinds: Map<PodId, usize>,
    /// By kind: hosts, each with how many more it seats. A claim is a position in `targets`.
    pub seats: Vec<Vec<(Host, u32)>>,
}

pub struct Target {
    pub claim: NodeClaim,
    pub price: u64,
    cpus: u32,
    /// Once it is launched.
    pub node: Option<NodeId>,
}

impl Goal {
    pub fn price(&self) -> u64 {
        self.targets.iter().map(|it| it.price).sum()
    }

    pub fn most_cpus(&self) -> u32 {
        self.targets.iter().map(|it| it.cpus).max().unwrap_or(0)
    }
}

impl Disrupter<'_> {
    pub(super) fn goal(&mut self, nodes: &[&Candidate], options: Cheapest) -> Option<Goal> {
        let checkpoint = self.cluster.checkpoint();
        let pods = self.vacate(nodes);
        swap(&mut self.cluster.closed, &mut self.settling);
        let Batch { claims, placements, failures } = Packer::new(options).pass(self.cluster, &pods);
        swap(&mut self.cluster.closed, &mut self.settling);
        self.cluster.rollback(checkpoint);
        self.check_places(&pods, &failures, &placements).ok()?;

        let (kinds, count) = kinds(self.cluster, &pods);
        let mut seats: Vec<Vec<(Host, u32)>> = alloc::vec![Vec::new(); count];
        for it in placements {
            let own = &mut seats[kinds[&it.pod]];
            match own.iter_mut().rev().find(|seat| seat.0 == it.host) {
                Some(seat) => seat.1 += 1,
                None => own.push((it.host, 1)),
            }
        }
        let target = |claim: NodeClaim| {
            let (index, _) = *claim.shape.outcome.as_ref().ok()?.0.first()?;
            let cpus = self.cluster.supply.catalog.types[index as usize].vcpus;
            Some(Target { price: least_sure_price(self.cluster, &claim)?, cpus, claim, node: None })
        };
        Some(Goal { targets: claims.into_iter().map(target).collect::<Option<_>>()?, kinds, seats })
    }
}

/// With how many there are. Bare pods that are alike have a class each, and still one kind.
fn kinds(cluster: &Cluster, pods: &[PodId]) -> (Map<PodId, usize>, usize) {
    let (mut known, mut kinds) = (Map::default(), Map::default());
    for &id in pods {
        let (pod, class) = (cluster.pod(id), cluster.class_of(id));
        let is_singular = !pod.volumes.is_empty() || !class.volumes.is_empty();
        let has_ports = !class.ports.is_empty() || !class.sidecar_ports.is_empty();
        let key = (
            (class.kin, is_singular.then_some(id), has_ports.then_some(pod.class)),
            Vec::from_iter(class.requests.nonzero().map(|(name, amount)| (name, amount.0))),
            [&class.spreads, &class.affinity, &class.anti_affinity],
            Vec::from_iter(cluster.selectors.selecting(pod.class)),
        );
        let next = known.len();
        kinds.insert(id, *known.entry(key).or_insert(next));
    }
    (kinds, known.len())
}
