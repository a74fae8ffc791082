//! How an allow-list is written, and what it leaves of a tree.

use alloc::string::String;
use alloc::vec::Vec;

use crate::base::remedy::Literal;
use crate::paste::placeholder;
use crate::yaml::{Node, Scalar, Value};

pub const REDACTED: &str = "redacted";

/// The keys whose values are numbers or booleans.
const NUMBERS: &str = "completions containerPort count hostNetwork hostPort maxPods maxReplicas maxSkew maxSurge \
    maxUnavailable minAvailable minDomains minReplicas minValues parallelism partition paused percentage podsPerCore \
    priority replicas rootVolume start suspend tolerationSeconds ttlSecondsAfterEmpty ttlSecondsUntilExpired weight";

/// Keys, separated by spaces, and what is kept under each. Any other key goes.
pub type Fields = &'static [(&'static str, Shape)];

pub enum Shape {
    /// A scalar, as it is.
    One,
    /// This YAML in place of the value, where only its presence counts.
    StandIn(&'static str),
    List(&'static Shape),
    /// A mapping with any keys.
    Each(&'static Shape),
    Only(Fields),
    /// The list's items that pass.
    Those(fn(&Node) -> bool, &'static Shape),
    /// Left out if nothing in it is kept, since empty and absent mean the same there.
    Filled(&'static Shape),
    By(fn(&Node) -> Option<Literal>),
}

pub fn fields(node: &Node, allowed: Fields) -> Vec<(String, Literal)> {
    let kept = node.entries().iter().filter_map(|entry| {
        let (_, shape) = allowed.iter().find(|(keys, _)| keys.split(' ').any(|key| key == entry.key))?;
        let is_number = NUMBERS.split(' ').any(|key| key == entry.key);
        let kept = unquoted(&entry.node).filter(|_| is_number).or_else(|| shape.keep(&entry.node))?;
        Some((String::from(&*entry.key), kept))
    });
    kept.collect()
}

/// A placeholder, written so that what fills it need not be a string.
fn unquoted(node: &Node) -> Option<Literal> {
    let text = node.as_str().filter(|it| placeholder::length(it) == Some(it.len()) && !it.contains('\n'))?;
    Some(Literal::bare(text))
}

/// No value that scheduling reads has several lines, but a script that lost its indentation does.
pub fn text(text: &str) -> Literal {
    if text.trim_end().contains('\n') { REDACTED.into() } else { text.into() }
}

impl Shape {
    pub fn keep(&self, node: &Node) -> Option<Literal> {
        Some(match (self, &node.value) {
            (Self::By(rule), _) => return rule(node),
            (Self::Filled(_), Value::Null) => return None,
            (Self::Filled(shape), _) => return shape.keep(node).filter(|it| !is_empty(it)),
            (_, Value::Null) => Literal::bare("null"),
            (Self::StandIn(yaml), _) => Literal::bare(yaml),
            (Self::One, Value::Scalar(Scalar::String, value)) => text(value),
            (Self::One, Value::Scalar(_, value)) => Literal::bare(value),
            (Self::List(shape), Value::Sequence(items)) => {
                Literal::List(items.iter().filter_map(|it| shape.keep(it)).collect())
            }
            (Self::Those(passes, shape), Value::Sequence(items)) => {
                Literal::List(items.iter().filter(|it| passes(it)).filter_map(|it| shape.keep(it)).collect())
            }
            (Self::Each(shape), Value::Mapping(entries)) => {
                Literal::map(entries.iter().filter_map(|it| Some((&*it.key, shape.keep(&it.node)?))))
            }
            (Self::Only(allowed), Value::Mapping(_)) => Literal::Map(fields(node, allowed)),
            _ if let Some(placeholder) = unquoted(node) => placeholder,
            // A value of the wrong type may hold anything. Its type stays, so the object is still refused.
            (_, Value::Scalar(..)) => REDACTED.into(),
            (_, Value::Sequence(_)) => Literal::bare("[]"),
            (_, Value::Mapping(_)) => Literal::bare("{}"),
        })
    }
}

fn is_empty(value: &Literal) -> bool {
    match value {
        Literal::List(items) => items.is_empty(),
        Literal::Map(entries) => entries.is_empty(),
        _ => false,
    }
}
