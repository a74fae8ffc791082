//! One step of a route: old nodes go, and new ones come that later steps will fill.

use crate::base::quantity::Quantity;
use crate::bind::Binder;
use crate::cluster::node::Phase;
use crate::cluster::{Cluster, PodId};
use crate::disrupt::candidate::Candidate;
use crate::disrupt::replacement::keep_cheaper_together;
use crate::disrupt::trial::check_launches;
use crate::disrupt::{Command, Disrupter};
use crate::pack::is_fragile;
use crate::report::Method;
use crate::simulate::Simulator;
use crate::simulate::replace::evict;
use crate::solve::Placement;
use crate::solve::group::Host;
use crate::solve::written::NodeClaim;

impl Disrupter<'_> {
    /// A step that was planned earlier, if it still holds with the pods where kube-scheduler puts them.
    pub fn step_again(&mut self, nodes: &[&Candidate], claims: &[NodeClaim]) -> Option<Command> {
        (self.is_quiet() && self.may_go(nodes, false).is_ok()).then_some(())?;
        self.step(nodes, claims, |cluster, binder, pods| binder.bind_anywhere(cluster, pods.into()))
    }

    /// `bind` finds the nodes gone and the claims launched, with the next ids.
    pub(super) fn step(
        &mut self,
        nodes: &[&Candidate],
        claims: &[NodeClaim],
        bind: impl FnOnce(&mut Cluster, &mut Binder, &[PodId]),
    ) -> Option<Command> {
        let (narrowed, price) = keep_cheaper_together(self.cluster, claims, nodes).ok()?;
        self.check_balance(nodes, price).ok()?;
        let mut command = Command::of(Method::Repack, nodes);
        let (pods, swap) = (core::mem::take(&mut command.swap.pods), &mut command.swap);
        swap.claims = self.written(narrowed);
        swap.claims.iter_mut().zip(claims).for_each(|(new, old)| new.requests.clone_from(&old.requests));
        check_launches(&swap.claims).ok()?;
        (!is_fragile(self.cluster, &swap.claims, self.packing?)).then_some(())?;

        let (checkpoint, first_new) = (self.cluster.checkpoint(), self.cluster.next_node_id());
        let (limits, mut binder) = (self.cluster.remaining_limits(true), Binder::default());
        evict(self.cluster, &pods);
        Simulator::new(self.cluster, &mut [], None).swap(swap, &[], false);
        bind(self.cluster, &mut binder, &pods);
        let left = self.cluster.remaining_limits(true);
        let mut limits = left.iter().flatten().zip(limits.iter().flatten());
        let holds = binder.bindings.len() == pods.len()
            && binder.bindings.iter().all(|it| self.cluster.node(it.1).phase == Phase::Initialized)
            && limits.all(|(after, before)| after.quantity >= before.quantity.min(Quantity::default()));
        self.cluster.rollback(checkpoint);
        self.effort += 2 * first_new.index() + 20 * pods.len();
        holds.then_some(())?;

        swap.claims.iter_mut().for_each(|it| it.pods.clear());
        for (pod, node) in binder.bindings {
            let host = node.index().checked_sub(first_new.index()).map_or(Host::Node(node), Host::Claim);
            if let Host::Claim(at) = host {
                swap.claims[at].pods.push(pod);
            }
            swap.placements.push(Placement { pod, host, relaxations: 0 });
        }
        swap.pods = pods;
        Some(command)
    }
}
