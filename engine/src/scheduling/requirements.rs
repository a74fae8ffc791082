//! One constraint for each label key.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::constraint::Constraint;
use crate::base::names;
use crate::base::order::position;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{Expression, Labels};

/// Sorted by key, with aliases rewritten.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Requirements(Vec<(Sym, Constraint)>);

/// What becomes of a positive constraint on a key that the other side does not define.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// On a node, whose labels are all known.
    Fails,
    /// On a pool or a planned claim, where instance types and offerings will decide.
    PassesIfWellKnown,
}

impl Undefined {
    pub fn passes(self, key: Sym, constraint: &Constraint) -> bool {
        constraint.is_negative() || (self == Self::PassesIfWellKnown && names::is_well_known(key))
    }
}

impl Requirements {
    pub fn from_labels(labels: &Labels, symbols: &Symbols) -> Self {
        let mut requirements = Self::default();
        for label in labels.iter() {
            requirements.add(names::unalias(label.key), &Constraint::exactly(label.value), symbols);
        }
        requirements
    }

    pub fn with<'a>(
        mut self,
        expressions: impl IntoIterator<Item = &'a Expression>,
        symbols: &Symbols,
    ) -> Self {
        for expression in expressions {
            let constraint = Constraint::from_expression(expression, symbols);
            self.add(names::unalias(expression.key.value), &constraint, symbols);
        }
        self
    }

    pub fn get(&self, key: Sym) -> Option<&Constraint> {
        let Ok(index) = position(&self.0, key.index(), |(known, _)| known.index()) else { return None };
        Some(&self.0[index].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, &Constraint)> {
        self.0.iter().map(|(key, constraint)| (*key, constraint))
    }

    fn position(&self, key: Sym) -> Result<usize, usize> {
        position(&self.0, key.index(), |(known, _)| known.index())
    }

    pub fn add(&mut self, key: Sym, constraint: &Constraint, symbols: &Symbols) {
        match self.position(key) {
            Ok(index) => self.0[index].1 = self.0[index].1.intersection(constraint, symbols),
            Err(index) => self.0.insert(index, (key, constraint.clone())),
        }
    }

    pub fn replace(&mut self, key: Sym, constraint: Constraint) {
        match self.position(key) {
            Ok(index) => self.0[index].1 = constraint,
            Err(index) => self.0.insert(index, (key, constraint)),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Sym, &Constraint) -> bool) {
        self.0.retain(|(key, constraint)| keep(*key, constraint));
    }

    /// Whether `constraint` can join these.
    pub fn admits(&self, key: Sym, constraint: &Constraint, undefined: Undefined, symbols: &Symbols) -> bool {
        match self.get(key) {
            Some(own) => own.agrees(constraint, symbols),
            None => undefined.passes(key, constraint),
        }
    }

    pub fn admits_all(&self, incoming: &Self, undefined: Undefined, symbols: &Symbols) -> bool {
        for (key, constraint) in &incoming.0 {
            if !self.admits(*key, constraint, undefined, symbols) {
                return false;
            }
        }
        true
    }

    /// These and `incoming` together, borrowed if that adds nothing.
    pub fn joined<'a>(&'a self, incoming: &Self, symbols: &Symbols) -> Cow<'a, Self> {
        incoming
            .iter()
            .fold(Cow::Borrowed(self), |all, (key, constraint)| Self::narrowed(all, key, constraint, symbols))
    }

    pub fn narrowed<'a>(
        mut all: Cow<'a, Self>,
        key: Sym,
        constraint: &Constraint,
        symbols: &Symbols,
    ) -> Cow<'a, Self> {
        if !all.get(key).is_some_and(|own| own.is_within(constraint, symbols)) {
            all.to_mut().add(key, constraint, symbols);
        }
        all
    }

    pub fn has_min_values(&self) -> bool {
        self.0.iter().any(|(_, constraint)| constraint.min_values > 0)
    }
}
