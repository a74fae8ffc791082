//! A cursor into an object that checks types, reports faults and records origins.
//!
//! Every accessor gives `None` for a field that is absent, and also for one that is wrong, after
//! reporting it. So a reader carries on and finds all of an object's faults.

mod fault;
mod keys;
mod mend;
mod scalar;
mod unknown;

use alloc::string::String;
use alloc::vec::Vec;

pub use self::fault::{Judge, alternatives, shorten};
pub use self::keys::Keys;
pub(super) use self::keys::keys;
pub use self::mend::literal;
use super::layout;
use super::object::{Object, Path, Step};
use crate::base::origin::{At, Origin};
use crate::base::remedy::Literal;
use crate::base::symbol::Sym;
use crate::yaml::{Extent, Node, Value};

/// Kubernetes counts are signed 32-bit integers.
pub const MAX_COUNT: u32 = i32::MAX as u32;

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub object: &'a Object<'a>,
    /// `None` if absent or null, which the API server treats alike.
    node: Option<&'a Node<'a>>,
    /// For an absent field, that of the nearest field around it.
    extent: Extent,
    path: Path,
    /// Inside a field that is missing or of the wrong type, which has been reported.
    excused: bool,
    judge: Judge,
}

impl<'a> Field<'a> {
    pub fn root(object: &'a Object<'a>) -> Self {
        let (node, extent) = (Some(object.node), object.node.extent);
        Self { object, node, extent, path: None, excused: false, judge: Judge::ApiServer }
    }

    fn child(self, step: Step<'a>, node: Option<&'a Node<'a>>, extent: Extent) -> Self {
        let node = node.filter(|node| !matches!(node.value, Value::Null));
        // A status is written by a controller, and never applied.
        let is_status = self.path.is_none() && step == Step::Key("status");
        let judge = if is_status { Judge::Dryfit } else { self.judge };
        Self { node, extent, path: self.object.step(self.path, step), judge, ..self }
    }

    pub fn node(self) -> Option<&'a Node<'a>> {
        self.node
    }

    pub fn present(self) -> Option<Self> {
        self.node.map(|_| self)
    }

    pub fn is_present(self) -> bool {
        self.node.is_some()
    }

    pub fn required(self) -> Self {
        self.required_like(|| None)
    }

    /// `usual` is what to offer in its place.
    pub fn required_like(self, usual: impl FnOnce() -> Option<Literal>) -> Self {
        if self.node.is_none() && !self.excused {
            self.fault("missing-field", "is required, but is missing or empty")
                .mended_by(usual().map(|value| self.set(value)));
        }
        Self { excused: self.excused || self.node.is_none(), ..self }
    }

    /// Required by the API server, but often left out of a paste, and a plan can do without it.
    pub fn expected(self) -> Self {
        self.expected_like(None)
    }

    pub fn expected_like(self, usual: Option<Literal>) -> Self {
        if self.node.is_none() && !self.excused {
            self.cut_out(usual);
        }
        Self { excused: self.excused || self.node.is_none(), ..self }
    }

    pub fn get(&self, key: &'a str) -> Self {
        let mapping = self.mapping();
        let excused = self.excused || (self.node.is_some() && mapping.is_none());
        match mapping.and_then(|node| node.entry(key)) {
            Some(entry) => self.child(Step::Key(key), Some(&entry.node), entry.extent()),
            None => Self { excused, ..self.absent(key) },
        }
    }

    /// As `get`, without the search, for a key that is known to be absent.
    pub fn absent(self, key: &'a str) -> Self {
        self.child(Step::Key(key), None, self.extent)
    }

    pub fn has(self, key: &'a str) -> bool {
        self.get(key).is_present()
    }

    pub fn mapping(self) -> Option<&'a Node<'a>> {
        let node = self.node?;
        if matches!(node.value, Value::Mapping(_)) {
            return Some(node);
        }
        self.wrong_shape("a mapping").mended_with(|| self.undash()).none()
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.mapping().map_or(&[][..], Node::entries).iter();
        entries.map(move |entry| {
            (&*entry.key, self.child(Step::Key(&entry.key), Some(&entry.node), entry.extent()))
        })
    }

    /// The entries of a map such as labels, where a nested block is a field that is indented too far.
    pub fn scalar_entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        if self.node.is_some_and(|node| node.as_str().is_some()) {
            self.wrong_shape("a mapping").mended_with(|| self.split_pairs());
        }
        self.entries().filter(|&(key, value)| {
            let is_block = value.node.is_some_and(|node| !matches!(node.value, Value::Scalar(..)));
            if is_block {
                // These two wrap such a map elsewhere, so here they are a level too many.
                let wraps = matches!(key, "matchLabels" | "resources");
                let home = || layout::home(value, key).filter(|_| !wraps)?.remedy;
                value
                    .wrong_type("a single value")
                    .mended_with(|| home().or_else(|| value.hoist()).or_else(|| value.unlist()));
            }
            !is_block
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let items = match self.node.map(|node| &node.value) {
            Some(Value::Sequence(items)) => &items[..],
            Some(_) => self.wrong_shape("a list").mended_with(|| self.dash()).none().unwrap_or_default(),
            None => &[],
        };
        let items = items.iter().enumerate();
        items.map(move |(index, item)| self.child(Step::Index(index), Some(item), item.extent).required())
    }

    /// The items of a list of strings.
    pub fn words(self) -> impl Iterator<Item = Self> {
        if self.node.is_some_and(|node| matches!(node.value, Value::Scalar(..))) {
            self.wrong_shape("a list").mended_with(|| self.split_words());
        }
        self.items()
    }

    /// The items that `read` accepts.
    pub fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        self.items().filter_map(read).collect()
    }

    /// Whether it is absent or a list with no items.
    pub fn has_no_items(self) -> bool {
        self.node.is_none_or(|node| matches!(&node.value, Value::Sequence(items) if items.is_empty()))
    }

    /// How many items or entries it has.
    pub fn size(self) -> usize {
        self.node.map_or(0, |node| node.items().len() + node.entries().len())
    }

    /// Absent if it is the empty string, which Kubernetes' own kinds read as unset.
    pub fn unless_blank(self) -> Self {
        Self { node: self.node.filter(|node| node.as_str() != Some("")), ..self }
    }

    pub fn intern(self, text: &str) -> Sym {
        self.object.reader.intern(text)
    }

    pub fn origin(self) -> Origin {
        self.object.origin(self.path, self.extent)
    }

    pub fn at<T>(self, value: T) -> At<T> {
        At::new(value, self.origin())
    }

    pub fn path(self) -> String {
        let mut text = String::new();
        self.object.write_path(self.path, &mut text);
        text
    }

    /// From the top of the object.
    pub fn steps(self) -> Vec<Step<'a>> {
        self.object.steps_to(self.path)
    }

    /// The last key on the way to it.
    pub fn key(self) -> &'a str {
        self.steps().into_iter().rev().find_map(Step::key).unwrap_or_default()
    }
}
