//! The steps of a route that are still to come, kept by name from one situation to the next.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Command, resources};
use crate::base::names;
use crate::cluster::Cluster;
use crate::report::Claim;
use crate::scheduling::constraint::Constraint;
use crate::solve;
use crate::solve::written::{NodeClaim, Writer};

/// Under the cheapest packing, the steps that lead to it. Hand it back in the next [`Moment`](super::Moment).
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub(super) steps: Vec<Command>,
    /// How many came before them.
    pub(super) taken: usize,
    pub(super) launched: Vec<String>,
}

impl Route {
    /// Takes note of the NodeClaims that were written for a step. They stay until the route is over.
    pub fn with_launched(mut self, claims: &[String]) -> Self {
        self.launched.extend_from_slice(claims);
        self
    }

    /// The next step, and what is left after it.
    pub(super) fn split(&self) -> Option<(&Command, Self)> {
        let (first, rest) = self.steps.split_first()?;
        Some((first, Self { steps: rest.into(), taken: self.taken + 1, launched: self.launched.clone() }))
    }

    /// Of the step before it: its number, and how many there are in all.
    pub(super) fn progress(&self) -> (usize, usize) {
        (self.taken, self.taken + self.steps.len())
    }
}

/// A planned claim, within what its pool allows now.
pub fn claim_again(cluster: &mut Cluster, planned: &Claim) -> Option<NodeClaim> {
    let at = cluster.pools.iter().position(|it| cluster.symbols[it.name()] == *planned.node_pool)?;
    cluster.pools[at].provisions().then_some(())?;
    let (symbols, mut pinned) = (&mut cluster.symbols, Vec::new());
    // The types stand for every bound.
    for it in &planned.requirements {
        let key = symbols.intern(&it.key);
        let values = it.values.iter().map(|value| symbols.intern(value));
        match &*it.operator {
            _ if key == names::INSTANCE_TYPE => {}
            "In" => pinned.push((key, Constraint::one_of(values))),
            "NotIn" => pinned.push((key, Constraint::none_of(values))),
            "DoesNotExist" => pinned.push((key, Constraint::absent())),
            _ => {}
        }
    }
    for (key, value) in &planned.labels {
        pinned.push((symbols.intern(key), Constraint::exactly(symbols.intern(value))));
    }
    let requests = resources(&planned.requests, symbols);

    let (cluster, pool) = (&*cluster, &cluster.pools[at]);
    let mut claim = solve::claim::Claim::new(cluster, at, cluster.supply.none());
    claim.types.extend(planned.instance_types.iter().filter_map(|it| cluster.supply.find(it)));
    claim.types.intersect_with(&pool.eligible);
    for (key, constraint) in pinned {
        let is_allowed = pool.requirements.get(key).is_none_or(|it| it.agrees(&constraint, &cluster.symbols));
        is_allowed.then_some(())?;
        claim.requirements.to_mut().add(key, &constraint, &cluster.symbols);
    }
    Some(NodeClaim { requests, ..Writer::default().write(cluster, claim) })
}
