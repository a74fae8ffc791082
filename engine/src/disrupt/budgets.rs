//! How many of a pool's nodes may be disrupted at once.

use alloc::vec::Vec;

use super::Disrupter;
use super::schedule::Schedule;
use crate::manifest::model::{Budget, Reason};

/// A pool's nodes, as budgets and the Balanced policy count them.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub nodes: u32,
    /// Not Ready, or being removed.
    pub disrupted: u32,
    pub price: u64,
    pub cost: i64,
}

/// The tightest of a pool's budgets for one reason.
#[derive(Clone, Copy)]
pub struct Limit<'a> {
    pub budget: &'a Budget,
    /// `None` if Karpenter cannot read its schedule.
    pub nodes: Option<u32>,
}

impl Disrupter<'_> {
    pub(super) fn limit(&self, pool: usize, reason: Reason) -> Option<Limit<'_>> {
        let mut tightest: Option<Limit> = None;
        for budget in &self.cluster.pools[pool].spec.disruption.budgets {
            let mut limit = Limit { budget, nodes: None };
            if let Some((text, window)) = budget.schedule {
                let Some(schedule) = Schedule::parse(&self.cluster.symbols[text.value]) else {
                    return Some(limit);
                };
                if schedule.last_firing(self.now, window).is_none() {
                    continue;
                }
            }
            limit.nodes = Some(budget.nodes.rounded_up(self.census[pool].nodes));
            if budget.reasons[reason as usize] && tightest.is_none_or(|it| limit.nodes < it.nodes) {
                tightest = Some(limit);
            }
        }
        tightest
    }

    /// By pool.
    pub(super) fn allowances(&self, reason: Reason) -> Vec<u32> {
        let left = |pool: usize| {
            let most = self.limit(pool, reason).map_or(u32::MAX, |it| it.nodes.unwrap_or(0));
            most.saturating_sub(self.census[pool].disrupted)
        };
        (0..self.census.len()).map(left).collect()
    }
}

/// Takes one from a pool's allowance, if it has any left.
pub fn spend(allowances: &mut [u32], pool: usize) -> bool {
    let left = allowances[pool].checked_sub(1);
    allowances[pool] = left.unwrap_or(0);
    left.is_some()
}
