//! What Karpenter cannot find: several nodes replaced by several that the cheapest packing chooses.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::budgets::spend;
use super::candidate::Candidate;
use super::{Command, Disrupter};
use crate::base::names;
use crate::base::order::Order;
use crate::manifest::model::Reason;
use crate::report::Method;

pub const MOST_AT_ONCE: usize = 50;
/// Sets of nodes that are tried before the search gives up.
const MOST_SETS: usize = 60;
/// On AWS a vCPU costs about as much as 8 GiB of memory.
const BYTES_A_CPU: f64 = (8_u64 << 30) as f64;

impl Disrupter<'_> {
    /// The worst used nodes first, in runs that the budgets allow, and then sets drawn from all.
    pub(super) fn repack(&mut self, used: &[&Candidate]) -> Option<Command> {
        self.packing?;
        let left = self.allowances(Reason::Underutilized);
        let mut nodes = self.repackable(used);
        nodes.order_by_cached_key(|it| Reverse((it.price as f64 / self.worth(it)).to_bits()));

        let (mut tried, mut start, mut draw): (Vec<Vec<_>>, _, u32) = (Vec::new(), 0, 1);
        for turn in 0..MOST_SETS {
            let is_drawn = start >= nodes.len() || turn >= MOST_SETS / 2;
            if is_drawn {
                start = 0;
                shuffle(&mut nodes, &mut draw);
            }
            // A small set may work where one node spoils a large one.
            let (mut left, most) =
                (left.clone(), if is_drawn && turn % 2 == 1 { 2 + turn / 2 % 3 } else { MOST_AT_ONCE });
            let mut set: Vec<&Candidate> =
                nodes[start..].iter().copied().filter(|it| spend(&mut left, it.pool)).take(most).collect();
            start = if is_drawn { nodes.len() } else { start + set.len() };
            set.order_by_key(|it| it.id);
            let ids: Vec<_> = set.iter().map(|it| it.id).collect();
            if ids.is_empty() || tried.contains(&ids) {
                continue;
            }
            tried.push(ids);
            if let Ok(command) = self.try_out(&set, Method::Repack).and_then(|it| self.rehearse(it)) {
                return Some(command);
            }
        }
        None
    }

    /// Spot replaces spot only under the gate, here too.
    pub(super) fn repackable<'c>(&self, free: &[&'c Candidate]) -> Vec<&'c Candidate> {
        let left = self.allowances(Reason::Underutilized);
        let may_go = |it: &&Candidate| {
            let is_spot = self.cluster.node(it.id).labels.get(names::CAPACITY_TYPE) == Some(names::SPOT);
            left[it.pool] > 0 && it.price > 0 && (!is_spot || self.cluster.settings.spot_to_spot)
        };
        free.iter().copied().filter(may_go).collect()
    }

    /// What its pods request, in thousandths of a vCPU, and never 0.
    fn worth(&self, it: &Candidate) -> f64 {
        let requests = it.pods.iter().map(|&pod| &self.cluster.class_of(pod).requests);
        requests
            .map(|it| it.get(names::CPU).0 as f64 + it.get(names::MEMORY).0 as f64 / BYTES_A_CPU)
            .sum::<f64>()
            + 1.0
    }
}

/// By a fixed sequence, so that the same cluster gives the same steps.
pub fn shuffle(nodes: &mut [&Candidate], draw: &mut u32) {
    for at in 1..nodes.len() {
        *draw = draw.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        nodes.swap(at, (*draw >> 8) as usize % (at + 1));
    }
}
