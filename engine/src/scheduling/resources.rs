//! An amount of each resource.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::names;
use crate::base::order::ordered;
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::Amount;

/// The resources that every node has.
pub const CORE: [Sym; 4] = [names::CPU, names::MEMORY, names::PODS, names::EPHEMERAL_STORAGE];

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
        match CORE.iter().position(|&core| core == resource) {
            Some(index) => self.core[index],
            None => self.position(resource).map_or(Quantity::ZERO, |index| self.extended[index].1),
        }
    }

    pub fn set(&mut self, resource: Sym, quantity: Quantity) {
        if let Some(index) = CORE.iter().position(|&core| core == resource) {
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
        self.extended.binary_search_by_key(&resource, |(known, _)| *known)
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
        for (own, other) in self.core.iter_mut().zip(other.core) {
            *own = operation(*own, other);
        }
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
        self.iter().find(|&(_, quantity)| quantity < Quantity::ZERO).map(|(resource, _)| resource)
    }

    /// Karpenter's test: nothing fits where any resource is overdrawn, wanted or not.
    pub fn fits_in(&self, room: &Self) -> bool {
        self.core.iter().zip(room.core).all(|(wanted, left)| *wanted <= left)
            && self.extended.iter().all(|&(resource, wanted)| wanted <= room.get(resource))
            && room.extended.iter().all(|&(_, left)| left >= Quantity::ZERO)
    }
}
