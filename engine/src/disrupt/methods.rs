//! Karpenter's ways to pick the nodes that go next, in its order.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::budgets::spend;
use super::candidate::Candidate;
use super::trial::{Failure, Hindrance};
use super::{Command, Disrupter};
use crate::base::names;
use crate::base::order::Order;
use crate::cluster::node::Phase;
use crate::manifest::model::Reason;
use crate::report::Method;
use crate::simulate::controllers::static_claim;
use crate::solve::written::Writer;

const MOST_AT_ONCE: usize = 101;
/// In a cluster of more nodes, one that could not go is tried again only when no other can.
const MOST_RETRIED: usize = 100;

impl Disrupter<'_> {
    /// What comes before any consolidation of nodes that are in use, expiry aside.
    pub fn urgent(&mut self, all: &[Candidate]) -> Option<Command> {
        let mut empty = self.free(all);
        empty.retain(|it| it.is_empty());
        self.emptiness(&empty).or_else(|| self.drift(all))
    }

    /// What Karpenter would do next with the nodes in use, and else what the cheapest packing would.
    pub fn saving_step(&mut self, all: &[Candidate]) -> Option<Command> {
        self.underused(all).or_else(|| self.repack(&self.used(all)))
    }

    pub(super) fn underused(&mut self, all: &[Candidate]) -> Option<Command> {
        let used = self.used(all);
        self.multi_node(&used).or_else(|| self.single_node(&used))
    }

    pub(super) fn used<'c>(&self, all: &'c [Candidate]) -> Vec<&'c Candidate> {
        let mut used = self.free(all);
        used.retain(|it| !it.is_empty());
        used
    }

    /// The same method on the same nodes, as things stand now. Fails with a reason.
    pub fn again(&mut self, nodes: &[&Candidate], method: Method) -> Result<Command, String> {
        if method == Method::Emptiness {
            let empty: Vec<&Candidate> =
                nodes.iter().copied().filter(|it| it.obstacles.is_empty() && it.is_empty()).collect();
            return self
                .emptiness(&empty)
                .ok_or_else(|| "None of its nodes is still empty and free to go".into());
        }
        let is_drift = method == Method::Drift;
        self.may_go(nodes, is_drift)?;
        let result = match nodes {
            [] => return Err("It has no nodes".into()),
            [only] if is_drift => self.replace_drifted(only),
            _ => self.try_out(nodes, method).and_then(|it| self.rehearse(it)),
        };
        result.map_err(|failure| match nodes {
            [only] => self.hindrance(only, failure).text,
            _ => "Their pods no longer fit on nodes that cost less".into(),
        })
    }

    pub(super) fn may_go(&mut self, nodes: &[&Candidate], is_drift: bool) -> Result<(), String> {
        let mut left = self.allowances(if is_drift { Reason::Drifted } else { Reason::Underutilized });
        for it in nodes {
            let obstacle = it.obstacles.iter().find(|obstacle| !is_drift || it.blocks_drift(obstacle));
            let why = match obstacle {
                Some(&obstacle) => self.obstacle(it, obstacle).text,
                None if is_drift && it.drift.is_none() => "It is no longer drifted".into(),
                None if !is_drift && it.is_empty() => "It is empty now".into(),
                None if !spend(&mut left, it.pool) => "Its pool's budget is used up".into(),
                None => continue,
            };
            return Err(format!("{}: {why}", self.name(it.id)));
        }
        Ok(())
    }

    /// Those that may be consolidated: the most price for the least disruption first, then by name.
    pub(super) fn free<'c>(&self, all: &'c [Candidate]) -> Vec<&'c Candidate> {
        let mut free: Vec<&Candidate> = all.iter().filter(|it| it.obstacles.is_empty()).collect();
        free.order_by_key(|it| (Reverse((it.price as f64 / it.cost as f64).to_bits()), self.name(it.id)));
        free
    }

    fn emptiness(&mut self, empty: &[&Candidate]) -> Option<Command> {
        let (mut left, mut chosen) = (self.allowances(Reason::Empty), Vec::new());
        for &it in empty {
            chosen.push(it);
            // Pods that cost nothing to evict still need a place.
            let fits = left[it.pool] > 0
                && (it.pods.is_empty() || self.rehearse(Command::of(Method::Emptiness, &chosen)).is_ok());
            if !(fits && spend(&mut left, it.pool)) {
                chosen.pop();
            }
        }
        let command = (!chosen.is_empty()).then(|| Command::of(Method::Emptiness, &chosen))?;
        // A later node may be the one that an earlier one's pods were to go to.
        self.rehearse(command).ok().or_else(|| Some(Command::of(Method::Emptiness, &chosen[..1])))
    }

    fn drift(&mut self, all: &[Candidate]) -> Option<Command> {
        let left = self.allowances(Reason::Drifted);
        let mut drifted: Vec<&Candidate> =
            all.iter().filter(|it| it.may_drift() && left[it.pool] > 0).collect();
        drifted.order_by_key(|it| {
            let is_dynamic = self.cluster.pools[it.pool].spec.replicas.is_none();
            (is_dynamic, !it.pods.is_empty(), it.drift.map(|it| it.1), self.name(it.id))
        });
        drifted.into_iter().find_map(|it| self.replace_drifted(it).ok())
    }

    pub(super) fn replace_drifted(&mut self, it: &Candidate) -> Result<Command, Failure> {
        let cluster = &*self.cluster;
        let pool = &cluster.pools[it.pool];
        let Some(replicas) = pool.spec.replicas else { return self.try_out(&[it], Method::Drift) };
        // A static pool's node makes way for one like it, if the limit has room for both.
        let own = || cluster.nodes().filter(|(_, node)| node.pool == Some(it.pool));
        let limit = pool.spec.limits.iter().find(|it| it.resource == names::NODES);
        if limit.is_some_and(|it| it.quantity.ceil_units() <= own().count() as i64)
            || own().filter(|(_, node)| node.phase != Phase::Deleting).count() > replicas.value as usize
        {
            return Err((Hindrance::AtLimit(limit.map_or(replicas.origin, |it| it.origin)), Vec::new()));
        }
        let claim = Writer::default().write(cluster, static_claim(cluster, it.pool));
        if claim.shape.outcome.is_err() || !pool.unready.is_empty() || !cluster.settings.static_capacity {
            return Err((Hindrance::Stillborn(it.pool), Vec::new()));
        }
        let mut command = Command::of(Method::Drift, &[it]);
        command.swap.claims.push(claim);
        Ok(command)
    }

    /// A binary search for the longest run, from the top of the list, that can go together.
    fn multi_node(&mut self, used: &[&Candidate]) -> Option<Command> {
        let mut left = self.allowances(Reason::Underutilized);
        let run: Vec<&Candidate> = used.iter().copied().filter(|it| spend(&mut left, it.pool)).collect();
        let (mut shortest, mut longest, mut found) = (2, run.len().min(MOST_AT_ONCE), Vec::new());
        while shortest <= longest {
            let count = (shortest + longest) / 2;
            match self.try_out(&run[..count], Method::MultiNode) {
                Ok(command) => {
                    found.push(command);
                    shortest = count + 1;
                }
                Err(_) => longest = count - 1,
            }
        }
        found.into_iter().rev().find_map(|it| self.rehearse(it).ok())
    }

    /// The pools take turns. Karpenter's order among them is random, but mostly that of their first nodes.
    fn single_node(&mut self, used: &[&Candidate]) -> Option<Command> {
        let (left, mut seen) = (self.allowances(Reason::Underutilized), alloc::vec![0; self.census.len()]);
        let mut queue: Vec<&Candidate> = used.iter().copied().filter(|it| left[it.pool] > 0).collect();
        let (mut firsts, mut position) = (alloc::vec![None; seen.len()], 0);
        queue.order_by_cached_key(|it| {
            (seen[it.pool], position) = (seen[it.pool] + 1, position + 1);
            let is_put_off = used.len() > MOST_RETRIED && self.failed.contains(&it.id);
            (is_put_off, seen[it.pool], *firsts[it.pool].get_or_insert(position))
        });
        queue.into_iter().find_map(|it| {
            self.failed.insert(it.id);
            self.try_out(&[it], Method::SingleNode).and_then(|it| self.rehearse(it)).ok()
        })
    }
}
