//! A change to the input that might mend a finding, before it is written as text and tried.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::origin::Origin;

#[derive(Clone, Debug)]
pub struct Remedy {
    /// An imperative sentence.
    pub description: String,
    pub changes: Vec<Change>,
    /// What has to be true outside the input, each as a noun phrase or a clause.
    pub assumes: Vec<String>,
    pub intent: Intent,
}

/// How much of what the author meant a remedy changes, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// It writes what was meant.
    Slip,
    /// It states what is so already, such as the zones that a pod can run in.
    Spelled,
    /// It allows something more.
    Widened,
    /// It asks for something else.
    Replaced,
    /// It gives up a constraint.
    Dropped,
}

impl Remedy {
    pub fn new(intent: Intent, description: String, changes: impl IntoIterator<Item = Change>) -> Self {
        Self { description, changes: changes.into_iter().collect(), assumes: Vec::new(), intent }
    }

    pub fn assuming(mut self, assumptions: impl IntoIterator<Item = String>) -> Self {
        self.assumes.extend(assumptions);
        self
    }
}

#[derive(Clone, Debug)]
pub enum Change {
    /// Replaces the value, and writes the keys on the way to it that are missing.
    Set(Spot, Literal),
    /// Adds an item to a list, and writes the list if it is missing.
    Append(Spot, Literal),
    /// Makes a mapping the one item of a list.
    Wrap(Spot),
    /// Gives a mapping's entry another key.
    Rename(Spot, String),
    /// Takes an entry or an item away.
    Remove(Spot),
    /// Takes an entry away, and writes its value at the second spot, which may be in another object.
    Move(Spot, Spot),
    /// Writes an object after the one that holds the spot.
    Add(Spot, Literal),
    /// Adds a copy of the object that holds the spot, and makes the changes in that copy only.
    Copy(Spot, Vec<Change>),
}

/// A value in the text, reached from an origin whose field is written there.
#[derive(Clone, Debug)]
pub struct Spot {
    pub origin: Origin,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    /// To the top of the object.
    Root,
    Up,
    Key(String),
    Index(usize),
}

impl Spot {
    pub fn at(origin: Origin) -> Self {
        Self { origin, steps: Vec::new() }
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub fn root(self) -> Self {
        self.then(Step::Root)
    }

    pub fn up(self) -> Self {
        self.then(Step::Up)
    }

    pub fn key(self, key: &str) -> Self {
        self.then(Step::Key(key.into()))
    }

    /// Keys that have no dot in them, as in `spec.template.spec`.
    pub fn path(self, path: &str) -> Self {
        path.split('.').fold(self, Self::key)
    }

    pub fn index(self, index: usize) -> Self {
        self.then(Step::Index(index))
    }
}

/// A value to write. It takes the style of the text around it.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// A string, quoted if need be.
    Text(String),
    /// A number or a boolean.
    Bare(String),
    List(Vec<Literal>),
    Map(Vec<(String, Literal)>),
}

impl Literal {
    pub fn bare(value: impl ToString) -> Self {
        Self::Bare(value.to_string())
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl From<&str> for Literal {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Literal {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
