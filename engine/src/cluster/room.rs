//! What each instance type of a pool has left for pods, indexed so that a fit is a bitset.

use alloc::vec::Vec;
use core::cell::OnceCell;

use super::daemons::DaemonGroup;
use crate::base::names;
use crate::base::order::{descending, order_rows};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::manifest::model::{Amount, HostPort};
use crate::scheduling::matching::port_clash;
use crate::scheduling::resources::{CORE, Resources};
use crate::supply::{InstanceTypes, TypeSet, words};

/// For each distinct amount, largest first, the types that have at least as much.
#[derive(Debug)]
struct Ladder {
    amounts: Vec<Quantity>,
    /// The words of each rung's set, one after another.
    sets: Vec<usize>,
    width: usize,
}

impl Ladder {
    fn new(count: usize, amount_of: &dyn Fn(usize) -> Quantity) -> Self {
        let mut keys = Vec::with_capacity(count);
        for index in 0..count {
            keys.push(descending(amount_of(index).0));
        }
        let width = count.div_ceil(words::BITS);
        let (mut ladder, mut last) = (Self { amounts: Vec::new(), sets: alloc::vec![0; width], width }, 0);
        for &index in &order_rows(&keys, 1) {
            let (index, rungs) = (index as usize, ladder.amounts.len());
            if rungs == 0 || keys[index] != last {
                if rungs > 0 {
                    ladder.sets.extend_from_within((rungs - 1) * width..);
                }
                ladder.amounts.push(amount_of(index));
                last = keys[index];
            }
            ladder.sets[(ladder.amounts.len() - 1) * width + index / words::BITS] |=
                1 << (index % words::BITS);
        }
        ladder
    }

    #[inline(always)]
    fn set(&self, rung: usize) -> &[usize] {
        &self.sets[rung * self.width..(rung + 1) * self.width]
    }

    fn at_least(&self, wanted: Quantity) -> Option<&[usize]> {
        let amounts = self.amounts.as_slice();
        let (mut start, mut end) = (0, amounts.len());
        while start < end {
            let middle = (start + end) / 2;
            if amounts[middle].0 >= wanted.0 { start = middle + 1 } else { end = middle }
        }
        Some(self.set(start.checked_sub(1)?))
    }

    /// The first rung with any of `types`; past the last if there is none.
    fn highest(&self, types: &TypeSet) -> usize {
        let (types, mut start, mut end) = (types.as_slice(), 0, self.amounts.len());
        while start < end {
            let middle = (start + end) / 2;
            if words::meet(types, self.set(middle)) { end = middle } else { start = middle + 1 }
        }
        start
    }

    fn most(&self, types: &TypeSet) -> Quantity {
        self.amounts.get(self.highest(types)).copied().unwrap_or(Quantity::ZERO)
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

    fn ladders(&self, resource: Sym) -> Option<&(Sym, OnceCell<Ladder>, OnceCell<Ladder>)> {
        let (ladders, mut at) = (self.ladders.as_slice(), 0);
        while at < ladders.len() && ladders[at].0 != resource {
            at += 1;
        }
        ladders.get(at)
    }

    fn by_left(&self, resource: Sym) -> Option<&Ladder> {
        let (_, ladder, _) = self.ladders(resource)?;
        Some(ladder.get_or_init(|| Ladder::new(self.left.len(), &|index| self.left[index].get(resource))))
    }

    fn by_capacity(&self, resource: Sym, types: &InstanceTypes) -> Option<&Ladder> {
        let (.., ladder) = self.ladders(resource)?;
        let capacity = |index: usize| types.sizes[index].capacity.get(resource);
        Some(ladder.get_or_init(|| Ladder::new(types.sizes.len(), &capacity)))
    }

    pub fn keep_fitting(&self, requests: &Resources, types: &mut TypeSet) {
        words::keep(types, self.solvent.as_slice());
        for &resource in &CORE {
            let wanted = requests.get(resource);
            if wanted.0 != 0 {
                self.keep_having(resource, wanted, types);
            }
        }
        for &(resource, wanted) in requests.extended() {
            self.keep_having(resource, wanted, types);
        }
    }

    pub fn keep_having(&self, resource: Sym, wanted: Quantity, types: &mut TypeSet) {
        match self.by_left(resource).and_then(|ladder| ladder.at_least(wanted)) {
            Some(enough) => words::keep(types, enough),
            None => types.clear(),
        }
    }

    /// Of those with the most CPU left, one with the most memory, and then the most pod slots.
    pub fn roomiest(&self, types: &TypeSet) -> Option<usize> {
        let ladder = self.by_left(names::CPU)?;
        let rung = Some(ladder.highest(types)).filter(|&rung| rung < ladder.amounts.len())?;
        let (mut best, mut most, mut start) = (None, (i64::MIN, 0), 0);
        for (own, reached) in types.as_slice().iter().zip(ladder.set(rung)) {
            let mut word = own & reached;
            while word != 0 {
                let index = start + word.trailing_zeros() as usize;
                let (memory, pods) =
                    (self.left[index].get(names::MEMORY).0, self.left[index].get(names::PODS).0);
                if memory > most.0 || (memory == most.0 && pods > most.1) {
                    (best, most) = (Some(index), (memory, pods));
                }
                word &= word - 1;
            }
            start += words::BITS;
        }
        best
    }

    pub fn keep_port_free(&self, ports: &[HostPort], types: &mut TypeSet) {
        if ports.is_empty() {
            return;
        }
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
            words::take_out(types, over);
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
