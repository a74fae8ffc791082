//! YAML and JSON as kubectl reads them, as trees whose nodes know their place in the text.
//!
//! `paste` cuts the text first and each document gets a parser of its own, so a syntax error
//! never reaches past the next `---`.

mod build;
mod dump;
mod scalar;
#[cfg(test)]
pub mod tests;

use alloc::borrow::Cow;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

#[cfg(feature = "fuzzing")]
pub use {build::parse as general, dump::short_cut};

pub use dump::parse;
pub use scalar::Scalar;

/// Byte offsets into the whole text, on character boundaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

/// An alias has its own extent, and shares the children of its anchor.
#[derive(Clone, Debug)]
pub struct Node<'t> {
    pub value: Value<'t>,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub enum Value<'t> {
    Null,
    /// What the scalar means, and its text without quotes or escapes.
    Scalar(Scalar, Cow<'t, str>),
    Sequence(Rc<[Node<'t>]>),
    /// Merge keys are applied, and each key appears once.
    Mapping(Rc<[Entry<'t>]>),
}

#[derive(Clone, Debug)]
pub struct Entry<'t> {
    pub key: Cow<'t, str>,
    pub key_start: u32,
    pub node: Node<'t>,
}

impl Entry<'_> {
    /// From the key to the value's last character.
    pub fn extent(&self) -> Extent {
        Extent { start: self.key_start, end: self.node.extent.end.max(self.key_start) }
    }
}

impl<'t> Node<'t> {
    /// Empty unless this is a mapping.
    pub fn entries(&self) -> &[Entry<'t>] {
        if let Value::Mapping(entries) = &self.value { entries } else { &[] }
    }

    /// Empty unless this is a sequence.
    pub fn items(&self) -> &[Node<'t>] {
        if let Value::Sequence(items) = &self.value { items } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry<'t>> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Scalar(Scalar::String, text) = &self.value { Some(text) } else { None }
    }

    /// The string under `key`, unless it is empty.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }
}

/// A document, or one item of a List.
#[derive(Debug)]
pub struct Tree<'t> {
    pub root: Node<'t>,
    pub duplicates: Vec<Duplicate>,
}

/// A key that one mapping has twice.
#[derive(Debug)]
pub struct Duplicate {
    /// From the tree's root, as in `spec.containers[0].name`.
    pub path: String,
    pub earlier: Extent,
    pub later: Extent,
}

#[derive(Debug)]
pub struct Error {
    pub problem: Problem,
    pub extent: Extent,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Syntax(String),
    #[error("a key must be a string, but this is a list or a mapping; was a template left unrendered?")]
    ComplexKey,
    #[error("a merge key (<<) takes a mapping or a list of mappings")]
    BadMerge,
    #[error("an alias refers to a value that contains it")]
    Cycle,
    #[error("it nests more than {} levels deep", build::MAX_DEPTH)]
    TooDeep,
    #[error("its aliases expand to more than {0} values")]
    TooManyAliases(usize),
}
