//! The cheapest packing: the pods of Karpenter's new claims, packed again with an eye on the price.
//!
//! Karpenter's pass still decides which pods are placed, and in which topology domains. This chooses
//! the instance types, and which pods share a node.

mod bound;
mod limits;
mod market;
mod search;
mod units;

use alloc::vec::Vec;

pub use self::bound::lower_bound;
use self::limits::Limits;
use self::market::{Market, Rules};
use self::search::{Parts, Search};
use self::units::{Order, Weights};
use crate::base::names;
use crate::cluster::node::Node;
use crate::cluster::{Cluster, PodId};
use crate::manifest::model::Amount;
use crate::options::Cheapest;
use crate::solve::claim::Refusal;
use crate::solve::group::Host;
use crate::solve::written::{NodeClaim, Writer};
use crate::solve::{Placement, launch, solve};

/// How a node falls short of the options: what it has, and what they ask.
pub enum Frailty {
    Cpus(u32, u32),
    SpotTypes(u32, u32),
}

/// Static pools and reservations leave the packing no choice, so their nodes have none.
pub fn frailty(cluster: &Cluster, node: &Node, options: Cheapest) -> Option<Frailty> {
    let launch = node.launch.as_ref().filter(|it| it.reservation.is_none())?;
    cluster.pools[node.pool?].provisions().then_some(())?;
    let (cpus, is_spot) =
        (node.vcpus(&cluster.symbols), node.labels.get(names::CAPACITY_TYPE) == Some(names::SPOT));
    match (options.max_node_cpu, options.min_spot_types) {
        (Some(most), _) if cpus > most => Some(Frailty::Cpus(cpus, most)),
        (_, Some(least)) if is_spot && launch.candidates < least => {
            Some(Frailty::SpotTypes(launch.candidates, least))
        }
        _ => None,
    }
}

pub fn is_fragile(cluster: &mut Cluster, claims: &[NodeClaim], options: Cheapest) -> bool {
    options.has_guards()
        && likely_nodes(cluster, claims).iter().flatten().any(|it| frailty(cluster, it, options).is_some())
}

/// A pass whose claims are written.
pub struct Batch {
    pub claims: Vec<NodeClaim>,
    pub placements: Vec<Placement>,
    pub failures: Vec<(PodId, Refusal)>,
}

pub fn first_fit(cluster: &Cluster, pods: &[PodId]) -> Batch {
    let (pass, mut writer) = (solve(cluster, pods), Writer::default());
    let claims = pass.claims.into_iter().map(|claim| writer.write(cluster, claim)).collect();
    Batch { claims, placements: pass.placements, failures: pass.failures }
}

/// One budget serves all the passes of a plan.
pub struct Packer {
    options: Cheapest,
    pub steps: u64,
}

impl Packer {
    pub fn new(options: Cheapest) -> Self {
        Self { options, steps: 0 }
    }

    pub fn pass(&mut self, cluster: &mut Cluster, pods: &[PodId]) -> Batch {
        if self.steps_left() == 0 && !self.options.has_guards() {
            return first_fit(cluster, pods);
        }
        // Karpenter charges a claim as its largest type, and so stops short of a limit that all pods fit in.
        let limits: Vec<_> =
            cluster.pools.iter_mut().map(|it| core::mem::take(&mut it.spec.limits)).collect();
        let mut batch = first_fit(cluster, pods);
        let limited = limits.iter().any(|it| !it.is_empty());
        cluster.pools.iter_mut().zip(limits).for_each(|(pool, limits)| pool.spec.limits = limits);
        if self.repack(cluster, &mut batch, Weights::Heaviest) {
            return batch;
        }
        if limited {
            batch = first_fit(cluster, pods);
        }
        if limited || cluster.pools.iter().any(|pool| pool.weight() != cluster.pools[0].weight()) {
            self.repack(cluster, &mut batch, Weights::AsGiven);
        }
        batch
    }

    fn steps_left(&self) -> u64 {
        self.options.budget().saturating_sub(self.steps)
    }

    /// Whether it found claims within the limits that are no dearer, or that the options call for.
    fn repack(&mut self, cluster: &mut Cluster, batch: &mut Batch, weights: Weights) -> bool {
        let nodes = likely_nodes(cluster, &batch.claims);
        let Some(claims) = self.claims(cluster, batch, &nodes, weights) else { return false };
        let new = likely_nodes(cluster, &claims);
        let rank = |claims: &[NodeClaim], nodes: &[Option<Node>]| {
            let (mut fragile, mut price) = (0, 0);
            for (claim, node) in claims.iter().zip(nodes) {
                let Some(node) = node else { continue };
                fragile += frailty(cluster, node, self.options).map_or(0, |_| claim.pods.len());
                price += node.launch.as_ref().map_or(0, |it| it.price.0);
            }
            (fragile, price)
        };
        if rank(&claims, &new) > rank(&batch.claims, &nodes) {
            return false;
        }
        let mut hosts = alloc::vec![None; cluster.next_pod_id().index()];
        for (at, claim) in claims.iter().enumerate() {
            claim.pods.iter().for_each(|pod| hosts[pod.index()] = Some(Host::Claim(at)));
        }
        batch.placements.iter_mut().for_each(|it| it.host = hosts[it.pod.index()].unwrap_or(it.host));
        batch.claims = claims;
        true
    }

    fn claims(
        &mut self,
        cluster: &Cluster,
        batch: &Batch,
        nodes: &[Option<Node>],
        weights: Weights,
    ) -> Option<Vec<NodeClaim>> {
        let (mut order, mut remaining) =
            (Order::new(cluster, batch, nodes, weights), cluster.remaining_limits(true));
        loop {
            let mut over = match self.search(cluster, batch, nodes, &mut order, &remaining) {
                Ok(claims) => return Some(claims),
                Err(over) => over,
            };
            // Those pools keep Karpenter's claims, and the others can still be packed.
            (weights == Weights::AsGiven && !over.is_empty()).then_some(())?;
            // Pool after pool might fail, so with few steps left no limit is tried again.
            if self.steps_left() < self.options.budget() / 4 {
                over = (0..remaining.len()).filter(|&pool| !remaining[pool].is_empty()).collect();
            }
            for pool in over {
                order.leave_alone(pool, &batch.claims);
                remaining[pool].clear();
            }
        }
    }

    /// Fails with the pools whose limits it could not keep, if that is why.
    fn search(
        &mut self,
        cluster: &Cluster,
        batch: &Batch,
        nodes: &[Option<Node>],
        order: &mut Order,
        remaining: &[Vec<Amount>],
    ) -> Result<Vec<NodeClaim>, Vec<usize>> {
        let rules = Rules { options: self.options, remaining: Some(remaining) };
        // Pods that no bin takes get more leeway, and in the end keep Karpenter's claim.
        let (mut market, items) = loop {
            let items = order.items();
            let market = Market::new(cluster, &order.wishes, &order.resources, &items.kinds, rules);
            self.steps += market.steps;
            let search = Search::new(&market.bins, order.resources.len(), order.counters);
            let homeless = market.homeless(&search, &items.kinds);
            if !homeless.contains(&true) {
                break (market, items);
            }
            order.give_way(&items, &homeless, self.options);
        };
        let mut claims: Vec<NodeClaim> =
            batch.claims.iter().zip(&order.kept).filter(|it| *it.1).map(|it| it.0.clone()).collect();
        let mut limits = Limits::new(cluster, remaining, &claims);
        if order.weights == Weights::AsGiven && !batch.failures.is_empty() {
            limits.keep_within(nodes, &order.kept);
        }
        limits.cover(order)?;

        let packed = loop {
            let until = self.steps_left() / 4 * 3;
            let search = Search::new(&market.bins, order.resources.len(), order.counters);
            // A try with a toll may well fail too, so it leaves most of the steps to the next.
            let first = if limits.has_tolls() { until / 6 } else { until / 3 * 2 };
            let mut parts = Parts::pack(&search, &items.kinds, first);
            let rough = parts.nodes();
            let over = limits.broken(&market, &rough);
            if over.is_empty() {
                parts.improve(until);
                self.steps += parts.steps;
                break Some(parts.nodes())
                    .filter(|it| limits.broken(&market, it).is_empty())
                    .unwrap_or(rough);
            }
            self.steps += parts.steps;
            limits.raise_tolls(&market, &rough).ok_or(over)?;
            market.stock(&|pool, types| limits.toll(pool, types));
        };

        let (mut writer, mut members) = (Writer::default(), items.members);
        let slack = limits.slack(&market, &packed);
        for node in &packed {
            let mut pods = Vec::new();
            for &(at, count) in &node.load {
                let left = members[at].len() - count as usize;
                members[at].drain(left..).rev().for_each(|unit| pods.extend(&order.units[unit].pods));
            }
            claims.push(market.write(&mut writer, node, &items.kinds, pods, &slack).ok_or(Vec::new())?);
        }
        Ok(claims)
    }
}

/// None for a claim that would not be launched.
fn likely_nodes(cluster: &mut Cluster, claims: &[NodeClaim]) -> Vec<Option<Node>> {
    let node = |claim: &NodeClaim| {
        Some(launch::node(cluster, claim, claim.shape.outcome.as_ref().ok()?, names::UNBORN_HOSTNAME))
    };
    claims.iter().map(node).collect()
}
