//! An amount of each resource.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::names;
use crate::base::order::{ordered, position};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::Amount;

/// The resources that every node has.
pub const CORE: [Sym; 4] = [names::CPU, names::MEMORY, names::PODS, names::EPHEMERAL_STORAGE];

#[inline(always)]
fn core_position(resource: Sym) -> Option<usize> {
    // Their symbols follow one another.
    let at = resource.index().wrapping_sub(CORE[0].index());
    if at < CORE.len() { Some(at) } else { None }
}

pub fn is_bytes(resource: Sym, symbols: &Symbols) -> bool {
    resource == names::MEMORY
        || resource == names::EPHEMERAL_STORAGE
        || symbols[resource].starts_with("hugepages-")
}

/// As a Kubernetes quantity, exactly.
pub fn show(resource: Sym, quantity: Quantity, symbols: &Symbols) -> String {
    if is_bytes(resource, symbols) { quantity.to_bytes() } else { quantity.to_decimal() }
}

/// A missing resource is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resources {
    core: [Quantity; 4],
    /// Sorted, and never zero.
    extended: Vec<(Sym, Quantity)>,
}

impl Resources {
    pub fn from_amounts(amounts: &[Amount]) -> Self {
        let mut resources = Self::default();
        for amount in amounts {
            resources.set(amount.resource, amount.quantity);
        }
        resources
    }

    pub fn get(&self, resource: Sym) -> Quantity {
        match core_position(resource) {
            Some(index) => self.core[index],
            None => self.position(resource).map_or(Quantity::ZERO, |index| self.extended[index].1),
        }
    }

    /// The thousandths of one of [`CORE`], by its position.
    #[inline(always)]
    pub fn bulk(&self, at: usize) -> i64 {
        self.core[at].0
    }

    /// Whether it has one pod slot, and otherwise only CPU and memory.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.bulk(2) == Quantity::ONE.0 && self.bulk(3) == 0 && self.extended.is_empty()
    }

    pub fn extended(&self) -> &[(Sym, Quantity)] {
        &self.extended
    }

    pub fn set(&mut self, resource: Sym, quantity: Quantity) {
        if let Some(index) = core_position(resource) {
            self.core[index] = quantity;
            return;
        }
        match (self.position(resource), quantity == Quantity::ZERO) {
            (Ok(index), true) => drop(self.extended.remove(index)),
            (Ok(index), false) => self.extended[index].1 = quantity,
            (Err(index), false) => self.extended.insert(index, (resource, quantity)),
            (Err(_), true) => {}
        }
    }

    fn position(&self, resource: Sym) -> Result<usize, usize> {
        position(&self.extended, resource.index(), |(known, _)| known.index())
    }

    /// The core resources, zero or not, then the others that are not zero.
    pub fn iter(&self) -> impl Iterator<Item = (Sym, Quantity)> {
        CORE.into_iter().zip(self.core).chain(self.extended.iter().copied())
    }

    pub fn nonzero(&self) -> impl Iterator<Item = (Sym, Quantity)> {
        self.iter().filter(|&(_, quantity)| quantity != Quantity::ZERO)
    }

    pub fn to_list(&self, symbols: &Symbols) -> BTreeMap<String, String> {
        ordered(
            self.nonzero()
                .map(|(resource, quantity)| (symbols[resource].into(), show(resource, quantity, symbols))),
        )
    }

    fn combine(&mut self, other: &Self, operation: impl Fn(Quantity, Quantity) -> Quantity) {
        let (own, others) = (&mut self.core, &other.core);
        own[0] = operation(own[0], others[0]);
        own[1] = operation(own[1], others[1]);
        own[2] = operation(own[2], others[2]);
        own[3] = operation(own[3], others[3]);
        for &(resource, quantity) in &other.extended {
            self.set(resource, operation(self.get(resource), quantity));
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.combine(other, |a, b| a + b);
    }

    pub fn subtract(&mut self, other: &Self) {
        self.combine(other, |a, b| a - b);
    }

    pub fn raise_to(&mut self, other: &Self) {
        self.combine(other, Quantity::max);
    }

    pub fn lower_to(&mut self, other: &Self) {
        for (resource, quantity) in self.clone().iter() {
            self.set(resource, quantity.min(other.get(resource)));
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add(other);
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.subtract(other);
        difference
    }

    pub fn first_negative(&self) -> Option<Sym> {
        if self.bulk(0) | self.bulk(1) | self.bulk(2) | self.bulk(3) >= 0 {
            return self.extended.iter().find(|(_, quantity)| quantity.0 < 0).map(|(resource, _)| *resource);
        }
        self.iter().find(|&(_, quantity)| quantity < Quantity::ZERO).map(|(resource, _)| resource)
    }

    /// As `==`, but quick to say no.
    #[inline(always)]
    pub fn same(&self, other: &Self) -> bool {
        self.bulk(0) == other.bulk(0) && self.bulk(1) == other.bulk(1) && self == other
    }

    /// Whether the sum of the two fits. Nothing in any of the three is negative.
    pub fn holds_both(&self, a: &Self, b: &Self) -> bool {
        let mut at = 0;
        while at < CORE.len() {
            if self.bulk(at) - a.bulk(at) < b.bulk(at) {
                return false;
            }
            at += 1;
        }
        let holds = |&(it, _): &(Sym, Quantity)| self.get(it) - a.get(it) >= b.get(it);
        (a.extended.is_empty() && b.extended.is_empty()) || a.extended.iter().chain(&b.extended).all(holds)
    }

    /// Karpenter's test: nothing fits where any resource is overdrawn, wanted or not.
    pub fn fits_in(&self, room: &Self) -> bool {
        self.core.iter().zip(room.core).all(|(wanted, left)| *wanted <= left)
            && self.extended.iter().all(|&(resource, wanted)| wanted <= room.get(resource))
            && room.extended.iter().all(|&(_, left)| left >= Quantity::ZERO)
    }
}
