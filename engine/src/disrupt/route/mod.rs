//! A route: the steps from the running nodes to the cheapest packing of all their pods.
//!
//! One step at a time would use up the free room that the later steps need, and end on nodes that no
//! single step improves. So the goal is packed first, and its nodes are launched while there is room.

mod goal;
mod order;
mod step;

use alloc::vec::Vec;

use super::candidate::Candidate;
use super::replacement::most_for;
use super::{Command, Disrupter};
use crate::base::symbol::Sym;
use crate::cluster::NodeId;
use crate::simulate::Simulator;

/// Each goal has smaller nodes than the one before, which fewer old nodes pay for.
const MOST_GOALS: usize = 3;
/// A few seconds. A route that cannot be compared in that time is not taken.
const MOST_EFFORT: usize = 40_000_000;

impl Disrupter<'_> {
    /// Empty unless it ends clearly below where Karpenter's own steps would.
    pub fn route(&mut self, all: &[Candidate], former: &[Sym]) -> Vec<Command> {
        let effort = self.effort;
        let mut steps = self.best_route(all, former).unwrap_or_default();
        self.effort = effort;
        let count = steps.len();
        steps.iter_mut().zip(1..).for_each(|(step, number)| step.progress = Some((number, count)));
        steps
    }

    /// Whether no pod is about to take up room, which a route holds none of.
    pub fn is_quiet(&self) -> bool {
        self.waiting.len() == self.unplaced && self.parked.is_empty() && self.displaced.is_empty()
    }

    fn best_route(&mut self, all: &[Candidate], former: &[Sym]) -> Option<Vec<Command>> {
        let mut options = self.packing.filter(|_| self.is_quiet())?;
        let nodes = self.repackable(&self.used(all));
        let (mut best, mut to_beat) = (None, None);
        for _ in 0..if nodes.len() > 1 { MOST_GOALS } else { 0 } {
            let Some(goal) = self.goal(&nodes, options) else { break };
            let old: u64 = nodes.iter().map(|it| it.price).sum();
            let kept = self.price().saturating_sub(old);
            if goal.price() > most_for(old) {
                break;
            }
            let limit = match to_beat {
                Some(limit) => limit,
                None => *to_beat.insert(most_for(self.aside(former, Self::come_to_rest)?)),
            };
            if kept + goal.price() > limit {
                break;
            }
            options.max_node_cpu = Some(goal.most_cpus() / 2);
            let (steps, is_whole, end) = self.aside(former, |this, former| {
                let (steps, is_whole) = this.order(goal, &nodes, former);
                (steps, is_whole, this.come_to_rest(former))
            });
            if let Some(end) = end.filter(|&end| end <= limit && !steps.is_empty()) {
                (best, to_beat) = (Some(steps), Some(end.saturating_sub(1)));
            }
            if is_whole {
                break;
            }
        }
        best
    }

    /// Leaves the cluster, and what is known of it, as it was.
    fn aside<T>(&mut self, former: &[Sym], work: impl FnOnce(&mut Self, &mut Vec<Sym>) -> T) -> T {
        let (checkpoint, failed) = (self.cluster.checkpoint(), self.failed.clone());
        let result = work(self, &mut former.into());
        self.cluster.rollback(checkpoint);
        self.failed = failed;
        self.survey();
        result
    }

    /// Takes Karpenter's steps until it has none. Returns what the nodes then cost.
    fn come_to_rest(&mut self, former: &mut Vec<Sym>) -> Option<u64> {
        let until = self.effort + MOST_EFFORT;
        while self.effort < until {
            let all = self.survey();
            let Some(command) = self.urgent(&all).or_else(|| self.underused(&all)) else {
                return Some(self.price());
            };
            self.take(&command, former);
        }
        None
    }

    fn take(&mut self, command: &Command, former: &mut Vec<Sym>) {
        former.extend(command.swap.nodes.iter().map(|&id| self.cluster.node(id).name));
        let outcome = Simulator::new(self.cluster, &mut [], None).swap(&command.swap, former, true);
        self.effort += outcome.effort + 3 * self.cluster.next_node_id().index();
    }

    fn price(&self) -> u64 {
        let ids: Vec<NodeId> = self.cluster.nodes().map(|(id, _)| id).collect();
        self.bill(&ids).millionths as u64
    }
}
