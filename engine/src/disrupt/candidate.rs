//! Each node as Karpenter's disruption sees it: its price, its pods, and what rules it out.

use alloc::vec::Vec;

use super::aging::{self, Drift};
use super::budgets::Census;
use super::evictions::{Guard, UNIT};
use super::facts::Record;
use super::{Disrupter, Facts};
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::symbol::Sym;
use crate::base::time::Time;
use crate::catalog::{Price, PriceSource};
use crate::cluster::class::Role;
use crate::cluster::node::{Node, Phase};
use crate::cluster::{Cluster, NodeId, PodId};
use crate::manifest::model::Policy;
use crate::solve::group::Host;
use crate::solve::solve;
use crate::supply::offerings::Offer;

#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    // These rule out every method.
    Unmanaged,
    NoPool(Sym),
    Uninitialized,
    Leaving,
    Nominated(Option<PodId>),
    Protected(Origin),
    /// Drift overrides it, under a `terminationGracePeriod`.
    Pod(PodId, Guard),
    // These rule out only consolidation.
    Static(Origin),
    Never(Origin),
    NotEmpty(Origin),
    /// `consolidateAfter` has not passed since this time.
    Settling(At<Time>),
    Buffer(PodId),
}

#[derive(Default)]
pub struct Candidate {
    pub id: NodeId,
    /// Means nothing if the node has none, which is an obstacle.
    pub pool: usize,
    /// Those that would come back elsewhere.
    pub pods: Vec<PodId>,
    /// Those of them that Karpenter finds no room for, since it does not expect them to leave.
    pub stuck: Vec<PodId>,
    pub cost: i64,
    /// What Karpenter takes it to cost, which is 0 if it has no price.
    pub price: u64,
    pub obstacles: Vec<Obstacle>,
    /// With the time since which it holds.
    pub drift: Option<(Drift, Time)>,
    /// Set if that time has come.
    pub expired: Option<At<Time>>,
    /// It has a `terminationGracePeriod`.
    pub forcible: bool,
}

impl Candidate {
    pub fn is_empty(&self) -> bool {
        self.cost <= UNIT
    }

    pub fn blocks_drift(&self, obstacle: &Obstacle) -> bool {
        use Obstacle::*;
        match obstacle {
            Unmanaged | NoPool(_) | Uninitialized | Leaving | Nominated(_) | Protected(_) => true,
            Pod(..) => !self.forcible,
            Static(_) | Never(_) | NotEmpty(_) | Settling(_) | Buffer(_) => false,
        }
    }

    pub fn may_drift(&self) -> bool {
        self.drift.is_some() && !self.obstacles.iter().any(|it| self.blocks_drift(it))
    }

    /// Whether it is Karpenter's, and fully there.
    pub fn is_standing(&self) -> bool {
        !matches!(
            self.obstacles.first(),
            Some(Obstacle::Unmanaged | Obstacle::NoPool(_) | Obstacle::Uninitialized | Obstacle::Leaving)
        )
    }
}

/// The node's type, and its offering. One that does not say is taken to be on-demand.
fn offering<'a>(cluster: &'a Cluster, node: &Node) -> Option<&'a Offer> {
    let index = cluster.supply.find(&cluster.symbols[node.labels.get(names::INSTANCE_TYPE)?])?;
    let offerings =
        &cluster.instance_types.get(node.pool.map_or(0, |pool| cluster.pools[pool].types))?.offerings;
    let capacity =
        node.labels.get(names::CAPACITY_TYPE).filter(|&it| it == names::SPOT).or(Some(names::ON_DEMAND));
    let sold =
        || offerings.of(index).iter().filter(|it| offerings.slot(it).label(names::CAPACITY_TYPE) == capacity);
    // The snapshot may have the zones' letters in another order than the account.
    sold().find(|it| Some(offerings.slot(it).zone) == node.zone()).or_else(|| sold().next())
}

/// What an hour of it adds to the bill.
pub fn price(cluster: &Cluster, node: &Node) -> Option<(Price, PriceSource)> {
    match &node.launch {
        _ if node.labels.get(names::CAPACITY_TYPE) == Some(names::RESERVED) => {
            Some((Price(0), PriceSource::Listed))
        }
        Some(launch) => Some((launch.price, launch.price_source)),
        None => offering(cluster, node).map(|it| (it.price, it.source)),
    }
}

pub fn record<'a>(facts: &'a Facts, node: &Node) -> Option<&'a Record> {
    facts.record(node.name).filter(|_| node.launch.is_none())
}

impl Disrupter<'_> {
    /// Every node, as things stand. It also brings the census and the waiting pods up to date.
    pub fn survey(&mut self) -> Vec<Candidate> {
        self.evictions.learn_classes(self.cluster);
        self.effort += self.cluster.next_pod_id().index() / 4;
        self.census = alloc::vec![Census::default(); self.cluster.pools.len()];
        self.settling.clear();
        let mut all = Vec::new();
        for (id, node) in self.cluster.nodes() {
            let (candidate, record) = (self.candidate(id, node), record(self.facts, node));
            if candidate.obstacles.iter().any(|it| matches!(it, Obstacle::Settling(_))) {
                self.settling.insert(id);
            }
            if let Some(pool) =
                node.pool.filter(|_| candidate.obstacles.first() != Some(&Obstacle::Unmanaged))
            {
                let census = &mut self.census[pool];
                let is_gone = record
                    .and_then(|it| it.claim.as_ref())
                    .is_some_and(|it| it.progress.instance_terminating);
                let was_initialized = match node.phase {
                    Phase::Deleting => record
                        .is_none_or(|it| it.claim.is_none() || node.labels.get(names::INITIALIZED).is_some()),
                    phase => phase == Phase::Initialized,
                };
                if was_initialized && !is_gone {
                    census.nodes += 1;
                    census.disrupted +=
                        u32::from(node.phase == Phase::Deleting || record.is_some_and(|it| it.not_ready));
                }
                (census.price, census.cost) = (census.price + candidate.price, census.cost + candidate.cost);
            }
            all.push(candidate);
        }
        self.place_waiting(&mut all);
        all
    }

    pub(super) fn candidate(&self, id: NodeId, node: &Node) -> Candidate {
        let (cluster, record) = (&*self.cluster, record(self.facts, node));
        let is_unpriced =
            node.launch.is_none() && offering(cluster, node).is_some_and(|it| it.unpriced.is_some());
        let price = price(cluster, node).filter(|_| !is_unpriced).map_or(0, |it| it.0.0);
        let mut it =
            Candidate { id, pool: node.pool.unwrap_or(0), cost: UNIT, price, ..Candidate::default() };
        let claim = record.and_then(|it| it.claim.as_ref());
        let named = node.labels.get(names::NODE_POOL).or(node.labels.get(names::PROVISIONER_NAME));
        let Some(named) = named.filter(|_| !self.facts.whole || claim.is_some() || node.launch.is_some())
        else {
            it.obstacles.push(Obstacle::Unmanaged);
            return it;
        };
        let Some(pool) = node.pool.map(|pool| &cluster.pools[pool].spec) else {
            it.obstacles.push(Obstacle::NoPool(named));
            return it;
        };
        let lacks_node = self.facts.whole && record.is_some_and(|it| !it.has_node);
        match node.phase {
            Phase::Deleting => it.obstacles.push(Obstacle::Leaving),
            Phase::Initialized if !lacks_node => {}
            _ => it.obstacles.push(Obstacle::Uninitialized),
        }
        it.obstacles.extend(self.nominated.contains(&id).then_some(Obstacle::Nominated(None)));
        it.obstacles.extend(record.and_then(|it| it.protected).map(Obstacle::Protected));
        self.weigh_pods(&mut it);

        let (rules, after) = (&pool.disruption, pool.disruption.consolidate_after);
        if let Some(replicas) = pool.replicas {
            it.obstacles.push(Obstacle::Static(replicas.origin));
        } else if after.value.is_none() {
            it.obstacles.push(Obstacle::Never(after.origin));
        } else if rules.policy.value == Policy::WhenEmpty && !it.is_empty() {
            it.obstacles.push(Obstacle::NotEmpty(rules.policy.origin));
        }
        let Some(record) = record else { return it };
        let event = claim.and_then(|it| it.progress.last_pod_event).or(record.created.map(At::assumed));
        let event =
            event.filter(|event| after.value.is_some_and(|it| it > 0 && self.now < event.value.plus(it)));
        it.obstacles.extend(event.map(Obstacle::Settling));

        let (labels, complete) = aging::labels(self.facts, claim, node);
        let condition = claim.and_then(|it| it.progress.drifted);
        // Karpenter takes that condition back once the requirements are met again.
        let told = condition.map(|it| it.0).filter(|it| &cluster.symbols[it.value] != "RequirementsDrifted");
        let drift =
            aging::drift(pool, claim, labels, complete, &cluster.symbols).or(told.map(Drift::Condition));
        it.drift = drift.map(|drift| (drift, condition.map_or(self.now, |it| it.1)));
        it.expired = record.expiry(pool).filter(|it| it.value <= self.now);
        it.forcible = record.lifetime(pool).grace.value.is_some();
        it
    }

    pub(super) fn weigh_pods(&self, candidate: &mut Candidate) {
        for &id in &self.cluster.usage(candidate.id).pods {
            let pod = self.cluster.pod(id);
            if pod.terminating {
                continue;
            }
            let (cost, guard) = self.evictions.judge(self.cluster, pod);
            if self.cluster.class(pod.class).role == Role::Regular {
                candidate.cost += cost;
                candidate.pods.push(id);
                candidate.stuck.extend(guard.filter(|&it| !self.evictions.may_lift(it)).map(|_| id));
            }
            // One pod speaks for all that the same thing guards.
            let is_told = |guard| {
                candidate.obstacles.iter().any(|it| matches!(it, Obstacle::Pod(_, told) if *told == guard))
            };
            if let Some(guard) = guard.filter(|&it| !is_told(it)) {
                candidate.obstacles.push(Obstacle::Pod(id, guard));
            }
        }
    }

    /// Karpenter's provisioner plans the waiting pods meanwhile, and nominates the nodes that it picks.
    fn place_waiting(&mut self, all: &mut [Candidate]) {
        let cluster = &*self.cluster;
        let waiting = cluster.pods().filter(|(_, pod)| pod.node.is_none() && pod.preempting.is_none());
        let waiting: Vec<PodId> = waiting.map(|(id, _)| id).collect();
        (self.waiting, self.unplaced, self.parked) = (Vec::new(), 0, Vec::new());
        if waiting.is_empty() {
            return;
        }
        let pass = solve(cluster, &waiting);
        for placement in &pass.placements {
            let pod = placement.pod;
            if let Host::Node(node) = placement.host {
                let at = all.partition_point(|it| it.id < node);
                let (it, is_buffer) = (&mut all[at], cluster.class_of(pod).role == Role::Buffer);
                let is_told = it.obstacles.iter().any(|it| matches!(it, Obstacle::Nominated(_)));
                match is_buffer {
                    true if it.is_empty() && !matches!(it.obstacles.last(), Some(Obstacle::Buffer(_))) => {
                        it.obstacles.push(Obstacle::Buffer(pod))
                    }
                    false if !is_told => it.obstacles.push(Obstacle::Nominated(Some(pod))),
                    _ => {}
                }
                if self.settling.contains(&node) {
                    self.parked.push((pod, node));
                    continue;
                }
            }
            self.waiting.push(pod);
        }
        // Taking a node away helps a pod that fits nowhere only by what it frees of a limit.
        let is_limited = cluster.pools.iter().any(|pool| !pool.spec.limits.is_empty());
        let failed = pass.failures.iter().map(|it| it.0);
        let placed = self.waiting.len();
        self.waiting.extend(failed.filter(|pod| is_limited || self.displaced.contains(pod)));
        self.unplaced = self.waiting.len() - placed;
    }
}
