//! The cheapest packing: the pods of Karpenter's new claims, packed again with an eye on the price.
//!
//! Karpenter's pass still decides which pods are placed, and in which topology domains. This chooses
//! the instance types, and which pods share a node.

mod bound;
mod guards;
mod limits;
mod market;
mod search;
mod units;

use alloc::vec::Vec;

pub use self::bound::lower_bound;
pub use self::guards::{Frailty, frailty, is_fragile};
use self::guards::{likely_nodes, narrow};
use self::limits::Limits;
use self::market::{Market, Rules};
use self::search::{Parts, Search};
use self::units::{Order, Weights};
use crate::base::order::Order as _;
use crate::cluster::node::Node;
use crate::cluster::{Cluster, PodId};
use crate::manifest::model::Amount;
use crate::options::Cheapest;
use crate::solve::claim::Refusal;
use crate::solve::group::Host;
use crate::solve::written::{NodeClaim, Writer};
use crate::solve::{Placement, solve};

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
    /// If it is wary: the pools that it has found near their limits, and leaves to Karpenter.
    shunned: Option<Vec<usize>>,
}

impl Packer {
    pub fn new(options: Cheapest) -> Self {
        Self { options, steps: 0, shunned: None }
    }

    pub fn wary(options: Cheapest) -> Self {
        Self { shunned: Some(Vec::new()), ..Self::new(options) }
    }

    pub fn pass(&mut self, cluster: &mut Cluster, pods: &[PodId]) -> Batch {
        if self.steps_left() == 0 && !self.options.has_guards() {
            return first_fit(cluster, pods);
        }
        if self.shunned.is_some() {
            let mut batch = self.first_fit(cluster, pods);
            self.repack(cluster, &mut batch, Weights::AsGiven);
            return batch;
        }
        // Karpenter charges a claim as its largest type, and so stops short of a limit that all pods fit in.
        let limits: Vec<_> =
            cluster.pools.iter_mut().map(|it| core::mem::take(&mut it.spec.limits)).collect();
        let mut batch = self.first_fit(cluster, pods);
        let limited = limits.iter().any(|it| !it.is_empty());
        cluster.pools.iter_mut().zip(limits).for_each(|(pool, limits)| pool.spec.limits = limits);
        if self.repack(cluster, &mut batch, Weights::Heaviest) {
            return batch;
        }
        if limited {
            batch = self.first_fit(cluster, pods);
        }
        if limited || cluster.pools.iter().any(|pool| pool.weight() != cluster.pools[0].weight()) {
            self.repack(cluster, &mut batch, Weights::AsGiven);
        }
        batch
    }

    /// Any of these claims may be kept, so each is held to the cap on size as far as it can be.
    fn first_fit(&self, cluster: &Cluster, pods: &[PodId]) -> Batch {
        let mut batch = first_fit(cluster, pods);
        if let Some(cap) = self.options.max_node_cpu {
            narrow(cluster, &mut batch.claims, cap);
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
        let mut over = Vec::new();
        if let Some(shunned) = &mut self.shunned {
            shunned.extend(Limits::new(cluster, &remaining, &[]).tight(&order, nodes));
            shunned.order();
            shunned.dedup();
            over.clone_from(shunned);
        }
        loop {
            for pool in over {
                order.leave_alone(pool, &batch.claims);
                remaining[pool].clear();
            }
            over = match self.search(cluster, batch, nodes, &mut order, &remaining) {
                Ok(claims) => return Some(claims),
                Err(over) => over,
            };
            // Those pools keep Karpenter's claims, and the others can still be packed.
            (weights == Weights::AsGiven && !over.is_empty()).then_some(())?;
            // Pool after pool might fail, so with few steps left no tight limit is tried again.
            if self.steps_left() < self.options.budget() / 4 {
                over.extend(Limits::new(cluster, &remaining, &[]).tight(&order, nodes));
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
        let rules = Rules { options: self.options, remaining: Some(remaining), absent: &[] };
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
