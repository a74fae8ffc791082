//! What each instance type of a pool has left for pods, indexed so that a fit is a bitset.

use alloc::vec::Vec;
use core::cell::OnceCell;
use core::cmp::Reverse;

use super::daemons::DaemonGroup;
use crate::base::names;
use crate::base::order::Order;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::manifest::model::{Amount, HostPort};
use crate::scheduling::matching::port_clash;
use crate::scheduling::resources::Resources;
use crate::supply::{InstanceTypes, TypeSet};

/// For each distinct amount, largest first, the types that have at least as much.
#[derive(Debug)]
struct Ladder(Vec<(Quantity, TypeSet)>);

impl Ladder {
    fn new(amounts: impl Iterator<Item = Quantity>) -> Self {
        let mut amounts: Vec<(usize, Quantity)> = amounts.enumerate().collect();
        amounts.order_by_key(|&(_, amount)| Reverse(amount));
        let mut reached = TypeSet::with_capacity(amounts.len());
        let rungs = amounts.chunk_by(|a, b| a.1 == b.1).map(|equal| {
            reached.extend(equal.iter().map(|&(index, _)| index));
            (equal[0].1, reached.clone())
        });
        Self(rungs.collect())
    }

    fn at_least(&self, wanted: Quantity) -> Option<&TypeSet> {
        let rungs = self.0.partition_point(|(amount, _)| *amount >= wanted);
        Some(&self.0[rungs.checked_sub(1)?].1)
    }

    fn most(&self, types: &TypeSet) -> Quantity {
        let rung = self.0.partition_point(|(_, reached)| reached.is_disjoint(types));
        self.0.get(rung).map_or(Quantity::ZERO, |(amount, _)| *amount)
    }
}

#[derive(Debug, Default)]
pub struct Room {
    /// Each type is in exactly one.
    pub groups: Vec<DaemonGroup>,
    /// Allocatable less the DaemonSets, by type.
    left: Vec<Resources>,
    /// Types that are overdrawn on nothing.
    solvent: TypeSet,
    /// For each resource that some type has: by what is left, and by capacity.
    ladders: Vec<(Sym, OnceCell<Ladder>, OnceCell<Ladder>)>,
}

impl Room {
    pub fn new(types: &InstanceTypes, groups: Vec<DaemonGroup>) -> Self {
        let mut left: Vec<Resources> = types.sizes.iter().map(|size| size.allocatable.clone()).collect();
        for group in &groups {
            group.types.ones().for_each(|index| left[index].subtract(&group.requests));
        }
        let mut solvent = TypeSet::with_capacity(left.len());
        solvent.extend((0..left.len()).filter(|&index| left[index].first_negative().is_none()));
        let mut largest = Resources::default();
        types.sizes.iter().for_each(|size| largest.raise_to(&size.capacity));
        let ladders =
            largest.iter().map(|(resource, _)| (resource, OnceCell::new(), OnceCell::new())).collect();
        Self { groups, left, solvent, ladders }
    }

    pub fn left(&self, index: usize) -> &Resources {
        &self.left[index]
    }

    pub fn group_of(&self, index: usize) -> &DaemonGroup {
        self.groups.iter().find(|group| group.types.contains(index)).expect("every type is in a group")
    }

    fn by_left(&self, resource: Sym) -> Option<&Ladder> {
        let (_, ladder, _) = self.ladders.iter().find(|(known, ..)| *known == resource)?;
        Some(ladder.get_or_init(|| Ladder::new(self.left.iter().map(|left| left.get(resource)))))
    }

    fn by_capacity(&self, resource: Sym, types: &InstanceTypes) -> Option<&Ladder> {
        let (.., ladder) = self.ladders.iter().find(|(known, ..)| *known == resource)?;
        Some(ladder.get_or_init(|| Ladder::new(types.sizes.iter().map(|size| size.capacity.get(resource)))))
    }

    pub fn keep_fitting(&self, requests: &Resources, types: &mut TypeSet) {
        types.intersect_with(&self.solvent);
        for (resource, wanted) in requests.nonzero() {
            self.keep_having(resource, wanted, types);
        }
    }

    pub fn keep_having(&self, resource: Sym, wanted: Quantity, types: &mut TypeSet) {
        match self.by_left(resource).and_then(|ladder| ladder.at_least(wanted)) {
            Some(enough) => types.intersect_with(enough),
            None => types.clear(),
        }
    }

    pub fn keep_port_free(&self, ports: &[HostPort], types: &mut TypeSet) {
        for group in self.groups.iter().filter(|group| port_clash(ports, &group.ports).is_some()) {
            types.difference_with(&group.types);
        }
    }

    /// The most that any of `types` has left.
    pub fn most(&self, resource: Sym, types: &TypeSet) -> Quantity {
        self.by_left(resource).map_or(Quantity::ZERO, |ladder| ladder.most(types))
    }

    /// Keeps the types whose capacity is within what remains of a limit.
    pub fn keep_within(&self, remaining: &Amount, all: &InstanceTypes, types: &mut TypeSet) {
        let needed = if remaining.resource == names::NODES { Quantity::ONE } else { Quantity::ZERO };
        if remaining.quantity < needed {
            return types.clear();
        }
        let ladder = self.by_capacity(remaining.resource, all);
        if let Some(over) = ladder.and_then(|ladder| ladder.at_least(remaining.quantity + Quantity(1))) {
            types.difference_with(over);
        }
    }

    pub fn largest_capacity(&self, resource: Sym, all: &InstanceTypes, types: &TypeSet) -> Quantity {
        self.by_capacity(resource, all).map_or(Quantity::ZERO, |ladder| ladder.most(types))
    }

    /// The least DaemonSet overhead among `types`, which a claim adds to its requests.
    pub fn least_overhead(&self, types: &TypeSet) -> Resources {
        let mut overheads = self.groups.iter().filter(|group| !group.types.is_disjoint(types));
        let mut least = overheads.next().map(|group| group.requests.clone()).unwrap_or_default();
        overheads.for_each(|group| least.lower_to(&group.requests));
        least
    }
}
