//! Nodes that go together, with their replacements: what that saves, and how to say it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::candidate::{Candidate, price};
use super::{Disrupter, wording};
use crate::base::text;
use crate::catalog::PriceSource;
use crate::cluster::{NodeId, PodId};
use crate::report::Method;
use crate::simulate::replace::Swap;
use crate::solve::written::NodeClaim;
use crate::supply::offerings::{Offer, Offerings};

pub struct Command {
    pub method: Method,
    pub swap: Swap,
    /// Of a step of a route: its number, and how many there are.
    pub progress: Option<(usize, usize)>,
}

impl Command {
    /// With no replacement yet.
    pub fn of(method: Method, nodes: &[&Candidate]) -> Self {
        let mut swap = Swap::default();
        for it in nodes {
            swap.nodes.push(it.id);
            swap.pods.extend(&it.pods);
        }
        Self { method, swap, progress: None }
    }
}

/// What some nodes cost.
#[derive(Clone, Copy, Default)]
pub struct Bill {
    pub millionths: i64,
    pub estimated: bool,
}

impl Disrupter<'_> {
    pub fn bill(&self, ids: &[NodeId]) -> Bill {
        let mut bill = Bill::default();
        for price in ids.iter().map(|&id| price(self.cluster, self.cluster.node(id))) {
            bill.millionths += price.map_or(0, |it| it.0.0 as i64);
            bill.estimated |= price.is_none_or(|it| it.1 != PriceSource::Listed);
        }
        bill
    }

    /// The type and the offering that a claim is likely to be launched as.
    fn likely(&self, claim: &NodeClaim) -> Option<(usize, &Offerings, &Offer)> {
        let offerings = &self.cluster.types_of(&self.cluster.pools[claim.pool]).offerings;
        let (index, slot) = claim.shape.outcome.as_ref().ok()?.0[0];
        Some((index as usize, offerings, offerings.of(index as usize).iter().find(|it| it.slot == slot)?))
    }

    pub fn saving(&self, command: &Command) -> Bill {
        let mut bill = self.bill(&command.swap.nodes);
        for (_, offerings, offer) in command.swap.claims.iter().filter_map(|it| self.likely(it)) {
            bill.millionths -= offerings.hourly_price(offer).0 as i64;
            bill.estimated |= offer.source != PriceSource::Listed;
        }
        bill
    }

    /// The names of those that have no node.
    pub(super) fn pending(&self, pods: &[PodId]) -> Vec<String> {
        let unbound = pods.iter().map(|&id| self.cluster.pod(id)).filter(|pod| pod.node.is_none());
        unbound.map(|pod| self.cluster.pod_name(pod)).collect()
    }

    /// Why the nodes go, and where their pods do. `first` is the first of them.
    pub fn describe(&self, command: &Command, first: &Candidate) -> String {
        let Swap { nodes, pods, claims, .. } = &command.swap;
        let names = text::and(nodes.iter().map(|&id| self.name(id)).collect::<Vec<_>>());
        let verb = if nodes.len() == 1 { "is" } else { "are" };
        let motive = match (command.method, first.drift, first.expired) {
            (Method::Expiry, _, Some(at)) => {
                return format!("{names} expired at {}, and is drained outside any budget.", at.value);
            }
            (Method::Drift, Some((drift, _)), _) => {
                format!(
                    "{names} has drifted: {}.",
                    wording::drift(drift, &self.pool_name(first.pool), &self.cluster.symbols).0
                )
            }
            (Method::Emptiness, ..) if pods.is_empty() => format!("{names} {verb} empty."),
            (Method::Emptiness, ..) => {
                format!("{names} {verb} empty but for pods that cost nothing to evict.")
            }
            (Method::Repack, ..) => match command.progress.filter(|it| it.1 > 1) {
                Some((step, steps)) => {
                    format!("Step {step} of {steps} towards the cheapest packing removes {names}.")
                }
                None => format!("The pods of {names} can be packed for less."),
            },
            _ => format!("{names} {verb} underused."),
        };
        let mut kinds: Vec<(_, usize)> = Vec::new();
        for (index, offerings, offer) in claims.iter().filter_map(|it| self.likely(it)) {
            let kind = (offerings.slot(offer).capacity_type.as_str(), self.cluster.supply.name(index));
            match kinds.iter_mut().find(|it| it.0 == kind) {
                Some(known) => known.1 += 1,
                None => kinds.push((kind, 1)),
            }
        }
        let new = kinds.into_iter().map(|((capacity_type, name), count)| match count {
            1 => format!("a new {capacity_type} {name}"),
            _ => format!("{count} new {capacity_type} {name}"),
        });
        // Karpenter finds no room beforehand for a static pool's pods, nor for those that it removes by force.
        let placed = command.swap.placements.iter().filter(|it| pods.contains(&it.pod)).count();
        let (new, count): (Vec<String>, _) = (new.collect(), text::count(placed, "pod"));
        match (new.is_empty(), placed) {
            (true, 0) => motive,
            (true, _) => format!("{motive} The other nodes have room for {count}."),
            (false, 0) => format!("{motive} It makes way for {}.", text::and(new)),
            (false, _) if command.progress.is_some_and(|(step, steps)| step < steps) => {
                format!(
                    "{motive} It moves {count}, and launches {} for these and later ones.",
                    text::and(new)
                )
            }
            (false, _) => format!("{motive} Moving {count} takes {}.", text::and(new)),
        }
    }
}
