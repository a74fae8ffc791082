//! A cursor into an object that checks types, reports faults and records origins.
//!
//! Every accessor gives `None` for a field that is absent, and also for one that is wrong, after
//! reporting it. So a reader carries on and finds all of an object's faults.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::object::{Object, Path, Step, sentence};
use crate::base::finding::{Finding, Severity};
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::spelling;
use crate::base::symbol::Sym;
use crate::yaml::{Extent, Node, Scalar, Value};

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
}

impl<'a> Field<'a> {
    pub fn root(object: &'a Object<'a>) -> Self {
        Self { object, node: Some(object.node), extent: object.node.extent, path: None, excused: false }
    }

    fn child(self, step: Step<'a>, node: Option<&'a Node<'a>>, extent: Extent) -> Self {
        let node = node.filter(|node| !matches!(node.value, Value::Null));
        Self { node, extent, path: self.object.step(self.path, step), ..self }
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

    pub fn required(mut self) -> Self {
        if self.node.is_none() && !self.excused {
            self.fault("missing-field", "is required, but is missing or empty");
            self.excused = true;
        }
        self
    }

    pub fn get(mut self, key: &'a str) -> Self {
        let mapping = self.mapping();
        self.excused |= self.node.is_some() && mapping.is_none();
        match mapping.and_then(|node| node.entry(key)) {
            Some(entry) => self.child(Step::Key(key), Some(&entry.node), entry.extent()),
            None => self.child(Step::Key(key), None, self.extent),
        }
    }

    pub fn mapping(self) -> Option<&'a Node<'a>> {
        let node = self.node?;
        if matches!(node.value, Value::Mapping(_)) { Some(node) } else { self.wrong_shape("a mapping") }
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.mapping().map_or(&[][..], Node::entries).iter();
        entries.map(move |entry| {
            (&*entry.key, self.child(Step::Key(&entry.key), Some(&entry.node), entry.extent()))
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let items = match self.node.map(|node| &node.value) {
            Some(Value::Sequence(items)) => &items[..],
            Some(_) => self.wrong_shape("a list").unwrap_or_default(),
            None => &[],
        };
        let items = items.iter().enumerate();
        items.map(move |(index, item)| self.child(Step::Index(index), Some(item), item.extent).required())
    }

    /// The items that `read` accepts.
    pub fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        self.items().filter_map(read).collect()
    }

    /// Whether it is absent or a list with no items.
    pub fn has_no_items(self) -> bool {
        self.node.is_none_or(|node| matches!(&node.value, Value::Sequence(items) if items.is_empty()))
    }

    pub fn str(self) -> Option<&'a str> {
        match &self.node?.value {
            Value::Scalar(Scalar::String, text) => Some(text),
            Value::Scalar(_, text) => {
                self.wrong_type(&format!("a string: quote it, as in {:?}", shorten(text)))
            }
            _ => self.wrong_type("a string"),
        }
    }

    /// Any scalar, as written.
    pub fn text(self) -> Option<&'a str> {
        if let Value::Scalar(_, text) = &self.node?.value { Some(text) } else { self.wrong_type("a string") }
    }

    /// Empty if absent.
    pub fn sym(self) -> Sym {
        self.str().map(|text| self.intern(text)).unwrap_or_default()
    }

    /// A string that is not empty.
    pub fn name(self) -> Option<At<Sym>> {
        self.str().filter(|text| !text.is_empty()).map(|text| self.at(self.intern(text)))
    }

    pub fn required_name(self) -> Option<At<Sym>> {
        if self.required().str()?.is_empty() {
            self.fault("missing-field", "is required, but is empty");
        }
        self.name()
    }

    pub fn syms(self) -> Vec<Sym> {
        self.items().map(Self::sym).collect()
    }

    pub fn bool(self) -> Option<bool> {
        match self.node?.value {
            Value::Scalar(Scalar::Bool(flag), _) => Some(flag),
            _ => self.wrong_type("true or false, without quotes"),
        }
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    /// Its origin, if it is `true`.
    pub fn flag(self) -> Option<Origin> {
        self.is_true().then(|| self.origin())
    }

    pub fn integer(self, range: RangeInclusive<i64>) -> Option<i64> {
        let number = match &self.node?.value {
            Value::Scalar(Scalar::Integer(number), _) => *number,
            // `2.0` reaches the API server as `2`.
            Value::Scalar(Scalar::Float(number), _) if *number == (*number as i64) as f64 => *number as i64,
            Value::Scalar(Scalar::String, text) if text.parse::<i64>().is_ok() => {
                return self.wrong_type("an integer, without quotes");
            }
            _ => return self.wrong_type("an integer"),
        };
        match (*range.start(), *range.end()) {
            _ if range.contains(&number) => Some(number),
            (least, most) if number < least && most == i64::from(MAX_COUNT) => {
                self.invalid(&format!("at least {least}"))
            }
            (least, most) => self.invalid(&format!("from {least} to {most}")),
        }
    }

    pub fn within(self, least: u32, most: u32) -> Option<u32> {
        self.integer(least.into()..=most.into()).map(|number| number as u32)
    }

    pub fn count(self) -> Option<u32> {
        self.within(0, MAX_COUNT)
    }

    pub fn count_at(self) -> Option<At<u32>> {
        self.count().map(|count| self.at(count))
    }

    /// A quantity that is not negative.
    pub fn quantity(self) -> Option<Quantity> {
        let quantity = match &self.node?.value {
            Value::Scalar(Scalar::Integer(number), _) => Some(Quantity::units(*number)),
            Value::Scalar(Scalar::Float(_), text) => Quantity::parse(&text.replace('_', "")),
            Value::Scalar(Scalar::String, text) => Quantity::parse(text.trim()),
            _ => None,
        };
        match quantity {
            Some(quantity) if quantity < Quantity::ZERO => self.invalid("zero or more"),
            Some(quantity) => Some(quantity),
            None => self.mismatch("invalid-quantity", "a quantity such as 2, 500m, 512Mi or 1G"),
        }
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.str()?;
        let chosen = choices.iter().find(|(name, _)| *name == text);
        chosen
            .map(|&(_, value)| value)
            .or_else(|| self.none_of(text, choices.iter().map(|&(name, _)| name).collect()))
    }

    pub fn one_of(self, names: &[&str]) -> Option<&'a str> {
        let text = self.str()?;
        if names.contains(&text) { Some(text) } else { self.none_of(text, names.into()) }
    }

    /// Absent if it is the empty string, which Kubernetes' own kinds read as unset.
    pub fn unless_blank(self) -> Self {
        Self { node: self.node.filter(|node| node.as_str() != Some("")), ..self }
    }

    fn none_of<T>(self, text: &str, names: Vec<&str>) -> Option<T> {
        let mut expected = alternatives(&names);
        if let Some(nearest) = spelling::nearest(text, names.iter().copied()).filter(|_| names.len() > 1) {
            expected = format!("{expected}. Did you mean {nearest}?");
        }
        self.invalid(&expected)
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

    /// Refuses the object. `problem` follows the field's path in a sentence.
    pub fn fault(self, code: &'static str, problem: &str) {
        self.object.fault(code, &self.path(), self.extent, problem);
    }

    /// Reports something that leaves the object in the model.
    pub fn remark(self, severity: Severity, code: &'static str, problem: &str) {
        let message = format!("{}: {} {}", self.object.title(), self.path(), sentence(problem));
        self.object.reader.report(Finding::new(severity, code, message).at(self.origin()));
    }

    /// Says that the field, if present, is left out of the prediction.
    pub fn not_modelled(self, severity: Severity, consequence: &str) {
        if self.is_present() {
            self.remark(severity, "field-not-modelled", &format!("is not modelled, so {consequence}"));
        }
    }

    /// Refuses a value of the right type.
    pub fn invalid<T>(self, expected: &str) -> Option<T> {
        self.mismatch("invalid-value", expected)
    }

    fn wrong_type<T>(self, expected: &str) -> Option<T> {
        self.mismatch("wrong-type", expected)
    }

    /// Text in place of a collection may be anything, `env` included, so it is not repeated.
    fn wrong_shape<T>(self, expected: &str) -> Option<T> {
        if self.node?.as_str().is_none() {
            return self.wrong_type(expected);
        }
        self.fault("wrong-type", &format!("is a string, but must be {expected}"));
        None
    }

    fn mismatch<T>(self, code: &'static str, expected: &str) -> Option<T> {
        let found = match self.node.map(|node| &node.value) {
            None | Some(Value::Null) => "empty".to_string(),
            Some(Value::Scalar(Scalar::String, text)) if text.contains('\n') => {
                "several lines of text".into()
            }
            Some(Value::Scalar(Scalar::String, text)) => format!("{:?}", shorten(text)),
            Some(Value::Scalar(Scalar::Bool(_), text)) => format!("the boolean {text}"),
            Some(Value::Scalar(_, text)) => format!("the number {}", shorten(text)),
            Some(Value::Sequence(_)) => "a list".into(),
            Some(Value::Mapping(_)) => "a mapping".into(),
        };
        self.fault(code, &format!("is {found}, but must be {expected}"));
        None
    }
}

pub fn shorten(text: &str) -> String {
    let end = text.floor_char_boundary(80);
    if end == text.len() { text.into() } else { format!("{}…", &text[..end]) }
}

/// As in `In, NotIn or Exists`.
pub fn alternatives(names: &[&str]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
