//! Where each value came from: its object, its field path and its span in the text.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use super::symbol::Sym;

/// One file, or the text of an editor.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// What its placeholders stand for. They go wherever the text goes, since it is read again.
    pub(crate) values: Arc<BTreeMap<String, String>>,
    /// Set if it holds a cluster's objects, which later sources are applied over.
    pub(crate) stored: Option<Arc<crate::manifest::applied::Underlay>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), text: text.into(), values: Arc::default(), stored: None }
    }
}

/// UTF-8 byte offsets into one source, as given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// As in `Deployment/shop/web` or `NodePool/general`; empty outside any object.
    pub object: Sym,
    /// As in `spec.template.spec.requirements[1].values[0]`.
    pub path: Sym,
    /// A mapping's entry spans its key and its value.
    pub span: Option<Span>,
}

/// A handle on a [`Place`]. The default is no place: a value that dryfit supplied.
///
/// All origins are equal, so that two values compare by content wherever they were written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin(u32);

impl Origin {
    pub const NONE: Self = Self(0);

    /// Whether the two are one place, which `==` does not tell.
    pub fn same(self, other: Self) -> bool {
        self.0 == other.0
    }

    pub fn or(self, other: Self) -> Self {
        if self.0 == 0 { other } else { self }
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Debug, Default)]
pub struct Origins(Vec<Place>);

impl Origins {
    pub fn add(&mut self, place: Place) -> Origin {
        self.0.push(place);
        Origin(self.0.len() as u32)
    }

    #[cfg(test)]
    pub fn iter(&self) -> core::slice::Iter<'_, Place> {
        self.0.iter()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Forgets all but the first `count` places. No handle on the others may be kept.
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub fn get(&self, origin: Origin) -> Option<&Place> {
        self.0.get((origin.0 as usize).checked_sub(1)?)
    }
}

/// A value with its origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct At<T> {
    pub value: T,
    pub origin: Origin,
}

impl<T> At<T> {
    pub fn new(value: T, origin: Origin) -> Self {
        Self { value, origin }
    }

    /// A value that dryfit supplied.
    pub fn assumed(value: T) -> Self {
        Self::new(value, Origin::NONE)
    }
}
