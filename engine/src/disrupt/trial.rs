//! Trying a removal: Karpenter's pass without the nodes, and then what kube-scheduler makes of it.

use alloc::vec::Vec;
use core::mem::swap;

use super::candidate::Candidate;
use super::replacement::{self, Dear};
use super::{Command, Disrupter};
use crate::base::origin::Origin;
use crate::cluster::node::{Node, Phase};
use crate::cluster::{NodeId, PodId};
use crate::manifest::model::Policy;
use crate::options::Cheapest;
use crate::pack::{Batch, Packer, is_fragile};
use crate::report::Method;
use crate::simulate::Simulator;
use crate::simulate::cheapest::STEPS_AN_EFFORT;
use crate::simulate::replace::evict;
use crate::solve::claim::{Claim, Refusal};
use crate::solve::group::Host;
use crate::solve::written::{NodeClaim, Writer};
use crate::solve::{Placement, solve};

/// Each trial gets this share of the packing's steps.
const TRIALS_A_BUDGET: u32 = 20;

/// Why a removal does not work out.
#[derive(Clone, Copy)]
pub enum Hindrance {
    /// Neither a node nor a pool takes the pod.
    Unfit(PodId),
    /// The pod would go to a node that is not initialized.
    Unready(PodId, NodeId),
    /// So many new nodes would be needed.
    Several(usize),
    Dear(Dear),
    /// The replacement of this pool would be refused, or fail to launch.
    Stillborn(usize),
    /// A static pool has no room for one more node, by this line.
    AtLimit(Origin),
    /// This pool's score under the Balanced policy, in hundredths.
    Unbalanced(usize, u32),
    /// The replacement would be too large, or have too few spot types, for the cheapest packing.
    Fragile,
    /// Karpenter would go ahead, but kube-scheduler leaves the pod Pending.
    Churn(PodId),
}

/// With the placements that Karpenter had found.
pub type Failure = (Hindrance, Vec<Placement>);

impl Disrupter<'_> {
    /// Takes the nodes out of a pass's sight. Returns the pods to place.
    pub(super) fn vacate(&mut self, nodes: &[&Candidate]) -> Vec<PodId> {
        let mut pods = Vec::new();
        for it in nodes {
            self.cluster
                .upsert_node(it.id, Node { phase: Phase::Deleting, ..self.cluster.node(it.id).clone() });
            pods.extend(it.pods.iter().filter(|pod| !it.stuck.contains(pod)));
        }
        evict(self.cluster, &pods);
        pods
    }

    /// What Karpenter makes of removing these nodes together.
    pub(super) fn try_out(&mut self, nodes: &[&Candidate], method: Method) -> Result<Command, Failure> {
        let checkpoint = self.cluster.checkpoint();
        let mut pods = self.vacate(nodes);
        pods.extend(&self.waiting);
        for &(pod, node) in &self.parked {
            self.cluster.bind(pod, node);
        }
        self.effort += self.cluster.next_node_id().index() + 20 * pods.len();
        let consolidates = method != Method::Drift;
        if consolidates {
            swap(&mut self.cluster.closed, &mut self.settling);
        }
        let mut command = Command::of(method, nodes);
        let verdict = match self.packing.filter(|_| matches!(method, Method::Drift | Method::Repack)) {
            Some(options) => self.pack(nodes, &pods, options, &mut command),
            None => self.solve(nodes, &pods, &mut command),
        };
        let verdict = verdict.and_then(|()| match self.packing.filter(|_| consolidates) {
            Some(options) if is_fragile(self.cluster, &command.swap.claims, options) => {
                Err(Hindrance::Fragile)
            }
            _ => Ok(()),
        });
        if consolidates {
            swap(&mut self.cluster.closed, &mut self.settling);
        }
        self.cluster.rollback(checkpoint);
        match verdict {
            Ok(()) => Ok(command),
            Err(hindrance) => Err((hindrance, command.swap.placements)),
        }
    }

    fn solve(&self, nodes: &[&Candidate], pods: &[PodId], command: &mut Command) -> Result<(), Hindrance> {
        let mut pass = solve(self.cluster, pods);
        command.swap.placements = pass.placements;
        self.check_places(self.own(pods), &pass.failures, &command.swap.placements)?;
        if command.method != Method::Drift {
            let new_price = match &mut pass.claims[..] {
                [] => 0,
                [claim] => replacement::keep_cheaper(self.cluster, claim, nodes).map_err(Hindrance::Dear)?,
                several => return Err(Hindrance::Several(several.len())),
            };
            self.check_balance(nodes, new_price)?;
        }
        command.swap.claims = self.written(pass.claims);
        check_launches(&command.swap.claims)
    }

    fn pack(
        &mut self,
        nodes: &[&Candidate],
        pods: &[PodId],
        options: Cheapest,
        command: &mut Command,
    ) -> Result<(), Hindrance> {
        let mut packer = Packer::new(options.share(TRIALS_A_BUDGET));
        let Batch { mut claims, placements, failures } = packer.pass(self.cluster, pods);
        self.effort += (packer.steps / STEPS_AN_EFFORT) as usize;
        command.swap.placements = placements;
        self.check_places(self.own(pods), &failures, &command.swap.placements)?;
        if command.method == Method::Repack {
            let (narrowed, new_price) =
                replacement::keep_cheaper_together(self.cluster, &claims, nodes).map_err(Hindrance::Dear)?;
            self.check_balance(nodes, new_price)?;
            claims = self.written(narrowed);
        }
        command.swap.claims = claims;
        check_launches(&command.swap.claims)
    }

    pub(super) fn written(&self, claims: Vec<Claim>) -> Vec<NodeClaim> {
        let mut writer = Writer::default();
        claims.into_iter().map(|it| writer.write(self.cluster, it)).collect()
    }

    /// A trial's pods end with the waiting ones, which may stay without a place.
    fn own<'p>(&self, pods: &'p [PodId]) -> &'p [PodId] {
        &pods[..pods.len() - self.waiting.len()]
    }

    pub(super) fn check_places(
        &self,
        pods: &[PodId],
        failures: &[(PodId, Refusal)],
        placements: &[Placement],
    ) -> Result<(), Hindrance> {
        let is_own = |pod: &PodId| pods.contains(pod);
        if let Some(&(pod, _)) = failures.iter().find(|it| is_own(&it.0) || self.displaced.contains(&it.0)) {
            return Err(Hindrance::Unfit(pod));
        }
        for it in placements {
            if let Host::Node(node) = it.host
                && self.cluster.node(node).phase != Phase::Initialized
                && is_own(&it.pod)
            {
                return Err(Hindrance::Unready(it.pod, node));
            }
        }
        Ok(())
    }

    /// A Balanced pool gives up nodes only for a share of its price that is at least half their share
    /// of its disruption cost.
    pub(super) fn check_balance(&self, nodes: &[&Candidate], new_price: u64) -> Result<(), Hindrance> {
        let old_price: u64 = nodes.iter().map(|it| it.price).sum();
        for (pool, census) in self.census.iter().enumerate() {
            let own = nodes.iter().filter(|it| it.pool == pool);
            let (price, cost) = own.fold((0, 0), |(price, cost), it| (price + it.price, cost + it.cost));
            if cost > 0 && self.cluster.pools[pool].spec.disruption.policy.value == Policy::Balanced {
                let saving =
                    old_price.saturating_sub(new_price) as f64 * price as f64 / old_price.max(1) as f64;
                let score = saving / census.price.max(1) as f64 / (cost as f64 / census.cost as f64);
                if score < 0.5 {
                    return Err(Hindrance::Unbalanced(pool, (score * 100.0) as u32));
                }
            }
        }
        Ok(())
    }

    /// Fails unless kube-scheduler binds every pod with no further node.
    pub(super) fn rehearse(&mut self, command: Command) -> Result<Command, Failure> {
        if command.swap.pods.is_empty() {
            return Ok(command);
        }
        let checkpoint = self.cluster.checkpoint();
        let outcome = Simulator::new(self.cluster, &mut [], None).swap(&command.swap, &[], false);
        self.cluster.rollback(checkpoint);
        self.effort += 2 * self.cluster.next_node_id().index() + 20 * command.swap.pods.len();
        match outcome.waiting.first() {
            Some(&pod) => Err((Hindrance::Churn(pod), command.swap.placements)),
            None => Ok(command),
        }
    }
}

pub(super) fn check_launches(claims: &[NodeClaim]) -> Result<(), Hindrance> {
    claims.iter().find(|it| it.shape.outcome.is_err()).map_or(Ok(()), |it| Err(Hindrance::Stillborn(it.pool)))
}
