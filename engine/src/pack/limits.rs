//! Pools' limits. A packing that exceeds one is tried again with a toll on that resource.

use alloc::vec::Vec;

use super::market::Market;
use super::search;
use super::units::{Order, Unit};
use crate::base::names;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::cluster::Cluster;
use crate::cluster::node::Node;
use crate::manifest::model::Amount;
use crate::solve::written::NodeClaim;
use crate::supply::TypeSet;

/// Each toll in turn, as a share of what the pool's nodes cost.
const TOLLS: [f64; 3] = [0.15, 0.6, 4.0];

struct Limit {
    pool: usize,
    left: Amount,
    /// For each thousandth of the resource.
    toll: f64,
}

pub struct Limits<'a> {
    cluster: &'a Cluster,
    limits: Vec<Limit>,
    raised: usize,
}

/// The most that a claim of these types can count toward a limit.
pub fn capacity(cluster: &Cluster, pool: usize, types: &TypeSet, resource: Sym) -> Quantity {
    let pool = &cluster.pools[pool];
    if resource == names::NODES {
        return Quantity::ONE;
    }
    pool.room.largest_capacity(resource, cluster.types_of(pool), types)
}

impl<'a> Limits<'a> {
    /// `claims` are charged first.
    pub fn new(cluster: &'a Cluster, remaining: &[Vec<Amount>], claims: &[NodeClaim]) -> Self {
        let mut limits = Vec::new();
        for (pool, remaining) in remaining.iter().enumerate() {
            limits.extend(remaining.iter().map(|&left| Limit { pool, left, toll: 0.0 }));
        }
        for limit in &mut limits {
            // A pool that is over its limit already has only to launch nothing.
            limit.left.quantity = limit.left.quantity.max(Quantity::ZERO);
            for claim in claims.iter().filter(|claim| claim.pool == limit.pool) {
                let mut types = cluster.supply.none();
                claim.shape.types.iter().for_each(|&index| types.insert(index as usize));
                limit.left.quantity -= capacity(cluster, limit.pool, &types, limit.left.resource);
            }
        }
        Self { cluster, limits, raised: 0 }
    }

    /// Leaves as much for later passes as the nodes that are not kept would, but no more than half.
    pub fn keep_within(&mut self, nodes: &[Option<Node>], kept: &[bool]) {
        for limit in self.limits.iter_mut().filter(|it| it.left.resource != names::NODES) {
            let mut used = Quantity::ZERO;
            for node in nodes.iter().zip(kept).filter(|it| !it.1).filter_map(|it| it.0.as_ref()) {
                if node.pool == Some(limit.pool) {
                    used += node.capacity.get(limit.left.resource);
                }
            }
            limit.left.quantity = limit.left.quantity.min(used.max(Quantity(limit.left.quantity.0 / 2)));
        }
    }

    /// Of the limit's pool: how much the nodes use, what they cost, and how many they are.
    fn usage(&self, limit: &Limit, market: &Market, nodes: &[search::Node]) -> (Quantity, f64, i64) {
        let (mut used, mut price, mut count) = (Quantity::ZERO, 0.0, 0);
        for node in nodes.iter().filter(|node| market.sources[node.bin].pool == limit.pool) {
            used += capacity(self.cluster, limit.pool, &market.sources[node.bin].types, limit.left.resource);
            (price, count) = (price + market.bins[node.bin].price, count + 1);
        }
        (used, price, count)
    }

    fn pools_where(&self, is_broken: &dyn Fn(&Limit) -> bool) -> Vec<usize> {
        let mut pools: Vec<usize> = self.limits.iter().filter(|it| is_broken(it)).map(|it| it.pool).collect();
        pools.dedup();
        pools
    }

    /// The pools whose limits these nodes exceed.
    pub fn broken(&self, market: &Market, nodes: &[search::Node]) -> Vec<usize> {
        self.pools_where(&|limit| self.usage(limit, market, nodes).0 > limit.left.quantity)
    }

    /// Fails with the pools whose limits are below the requests of the pods that have no other pool.
    pub fn cover(&self, order: &Order) -> Result<(), Vec<usize>> {
        let over = self.pools_where(&|limit| {
            let (mut requested, is_own) =
                (Quantity::ZERO, |it: &&Unit| order.wishes[it.wish].pools == [limit.pool]);
            for unit in order.units.iter().filter(is_own).filter(|it| !order.kept[it.claim]) {
                requested += unit.requests.get(limit.left.resource);
            }
            requested > limit.left.quantity
        });
        if over.is_empty() { Ok(()) } else { Err(over) }
    }

    /// The pools with less left than twice what Karpenter's nodes have for the pods that could go there.
    pub fn tight(&self, order: &Order, nodes: &[Option<Node>]) -> Vec<usize> {
        self.pools_where(&|limit| {
            let could_come = |it: &&Unit| order.wishes[it.wish].pools.contains(&limit.pool);
            let mut claims: Vec<usize> = order.units.iter().filter(could_come).map(|it| it.claim).collect();
            claims.dedup();
            let mut needed = Quantity::ZERO;
            for node in claims.iter().flat_map(|&at| &nodes[at]) {
                needed += match limit.left.resource {
                    names::NODES => Quantity::ONE,
                    resource => node.capacity.get(resource),
                };
            }
            limit.left.quantity - needed < needed
        })
    }

    pub fn has_tolls(&self) -> bool {
        self.raised > 0
    }

    /// Fails if there is no higher toll to try.
    pub fn raise_tolls(&mut self, market: &Market, nodes: &[search::Node]) -> Option<()> {
        let share = TOLLS.get(self.raised)?;
        self.raised += 1;
        for at in 0..self.limits.len() {
            let (used, price, _) = self.usage(&self.limits[at], market, nodes);
            let limit = &mut self.limits[at];
            (limit.left.quantity >= Quantity::ZERO).then_some(())?;
            if used > limit.left.quantity {
                limit.toll += share * price / used.0 as f64;
            }
        }
        Some(())
    }

    pub fn toll(&self, pool: usize, index: usize) -> f64 {
        let size = &self.cluster.types_of(&self.cluster.pools[pool]).sizes[index];
        let toll = |limit: &Limit| match limit.left.resource {
            names::NODES => limit.toll * Quantity::ONE.0 as f64,
            resource => limit.toll * size.capacity.get(resource).0 as f64,
        };
        self.limits.iter().filter(|limit| limit.pool == pool).map(toll).sum()
    }

    /// By pool, each node's share of what is left over.
    pub fn slack(&self, market: &Market, nodes: &[search::Node]) -> Vec<Vec<Amount>> {
        let mut slack = alloc::vec![Vec::new(); self.cluster.pools.len()];
        for limit in &self.limits {
            let (used, _, count) = self.usage(limit, market, nodes);
            let quantity = Quantity((limit.left.quantity - used).0 / count.max(1));
            slack[limit.pool].push(Amount { quantity, ..limit.left });
        }
        slack
    }
}
