//! The order of a route's steps. The dearest nodes go first, and pay for the largest of the new ones.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::goal::Goal;
use crate::base::Set;
use crate::base::order::Order;
use crate::base::symbol::Sym;
use crate::bind::Binder;
use crate::cluster::{Cluster, NodeId, PodId};
use crate::disrupt::budgets::spend;
use crate::disrupt::candidate::Candidate;
use crate::disrupt::repack::{MOST_AT_ONCE, shuffle};
use crate::disrupt::replacement::most_for;
use crate::disrupt::{Command, Disrupter};
use crate::manifest::model::Reason;
use crate::solve::group::Host;

/// Sets of nodes that are tried for one step.
const MOST_SETS: usize = 24;

impl Disrupter<'_> {
    /// Takes steps for as long as there is one. Also returns whether all of `nodes` are gone.
    pub(super) fn order(
        &mut self,
        mut goal: Goal,
        nodes: &[&Candidate],
        former: &mut Vec<Sym>,
    ) -> (Vec<Command>, bool) {
        let (mut old, mut steps): (Set<NodeId>, _) = (nodes.iter().map(|it| it.id).collect(), Vec::new());
        while let Some(command) = self.next_step(&mut goal, &old) {
            self.take(&command, former);
            old.retain(|id| !command.swap.nodes.contains(id));
            steps.push(command);
        }
        (steps, old.is_empty())
    }

    fn next_step(&mut self, goal: &mut Goal, old: &Set<NodeId>) -> Option<Command> {
        let all = self.survey();
        let mut nodes = self.repackable(&self.free(&all));
        nodes.retain(|it| old.contains(&it.id));
        nodes.order_by_key(|it| Reverse(it.price));
        // A pod that has no seat yet waits on a node that goes late.
        let lodgings: Vec<NodeId> = nodes.iter().rev().map(|it| it.id).collect();
        let (mut tried, mut draw) = (Vec::new(), 1);
        for turn in 0..MOST_SETS {
            let (mut left, most) = (self.allowances(Reason::Underutilized), MOST_AT_ONCE >> (turn / 4));
            let mut set: Vec<&Candidate> =
                nodes.iter().copied().filter(|it| spend(&mut left, it.pool)).take(most).collect();
            set.order_by_key(|it| it.id);
            let ids: Vec<NodeId> = set.iter().map(|it| it.id).collect();
            if !ids.is_empty() && !tried.contains(&ids) {
                let lodgings: Vec<NodeId> = lodgings.iter().copied().filter(|it| !ids.contains(it)).collect();
                if let Some(command) = self.try_step(goal, &set, &lodgings) {
                    return Some(command);
                }
                tried.push(ids);
            }
            shuffle(&mut nodes, &mut draw);
        }
        None
    }

    /// Launches as many targets as the nodes pay for. On success, the goal has that much less to do.
    fn try_step(&mut self, goal: &mut Goal, nodes: &[&Candidate], lodgings: &[NodeId]) -> Option<Command> {
        let seats = nodes.iter().flat_map(|it| &it.pods).flat_map(|pod| &goal.seats[goal.kinds[pod]]);
        let mut wanted: Vec<usize> = Vec::new();
        for &(host, count) in seats {
            if let Host::Claim(at) = host
                && count > 0
                && goal.targets[at].node.is_none()
            {
                wanted.push(at);
            }
        }
        wanted.order_by_key(|&at| (Reverse(goal.targets[at].price), at));
        wanted.dedup();
        loop {
            let mut left = most_for(nodes.iter().map(|it| it.price).sum());
            let mut is_paid =
                |&at: &usize| left.checked_sub(goal.targets[at].price).map(|rest| left = rest).is_some();
            let new: Vec<usize> = wanted.iter().copied().filter(&mut is_paid).collect();
            let claims: Vec<_> = new.iter().map(|&at| goal.targets[at].claim.clone()).collect();
            let first_new = self.cluster.next_node_id().index();
            let mut hosts: Vec<Option<NodeId>> = goal.targets.iter().map(|it| it.node).collect();
            new.iter().zip(first_new..).for_each(|(&at, id)| hosts[at] = Some(NodeId::new(id)));

            let mut seating = Seating { goal, seats: goal.seats.clone(), hosts, idle: Vec::new() };
            let command = self.step(nodes, &claims, |cluster, binder, pods| {
                seating.bind(cluster, binder, pods.into(), &new, lodgings);
            });
            let Seating { seats, hosts, idle, .. } = seating;
            if command.is_some() {
                goal.seats = seats;
                goal.targets.iter_mut().zip(hosts).for_each(|(target, node)| target.node = node);
            }
            if command.is_some() || idle.is_empty() {
                return command;
            }
            wanted.retain(|at| !idle.contains(at));
        }
    }
}

struct Seating<'a> {
    goal: &'a Goal,
    seats: Vec<Vec<(Host, u32)>>,
    /// By target.
    hosts: Vec<Option<NodeId>>,
    /// New targets that none of the pods may go to yet.
    idle: Vec<usize>,
}

impl Seating<'_> {
    fn bind(
        &mut self,
        cluster: &mut Cluster,
        binder: &mut Binder,
        mut pods: Vec<PodId>,
        new: &[usize],
        lodgings: &[NodeId],
    ) {
        for &at in new {
            let first = pods.iter().position(|&pod| self.seat(cluster, binder, pod, Some(at)));
            match first {
                Some(first) => _ = pods.remove(first),
                None => self.idle.push(at),
            }
        }
        // Under a spread, one pod's move can open a seat for another.
        while self.idle.is_empty() && !pods.is_empty() {
            let before = pods.len();
            pods.retain(|&pod| !self.seat(cluster, binder, pod, None));
            if pods.len() < before {
                continue;
            }
            let mut lodged = Set::default();
            pods.retain(|&pod| {
                let kind = self.goal.kinds[&pod];
                let fits = |id: &&NodeId| binder.check(cluster, cluster.pod(pod), **id).is_ok();
                let node = if lodged.contains(&kind) { None } else { lodgings.iter().find(fits) };
                node.inspect(|&&node| {
                    lodged.insert(kind);
                    binder.bind(cluster, pod, node);
                })
                .is_none()
            });
            if pods.len() == before {
                return;
            }
        }
    }

    /// Whether the pod got a seat, on `only` that target if one is given.
    fn seat(&mut self, cluster: &mut Cluster, binder: &mut Binder, pod: PodId, only: Option<usize>) -> bool {
        for (host, count) in self.seats[self.goal.kinds[&pod]].iter_mut().filter(|it| it.1 > 0) {
            let node = match *host {
                Host::Claim(at) => self.hosts[at].filter(|_| only.is_none_or(|only| only == at)),
                Host::Node(node) => only.is_none().then_some(node),
            };
            if let Some(node) = node.filter(|&node| binder.check(cluster, cluster.pod(pod), node).is_ok()) {
                binder.bind(cluster, pod, node);
                *count -= 1;
                return true;
            }
        }
        false
    }
}
