//! Reports what is wrong with a field, and who would refuse it.

use alloc::format;
use alloc::string::{String, ToString};

use super::Field;
use crate::base::finding::{Finding, Severity};
use crate::base::origin::Origin;
use crate::base::remedy::{Literal, Remedy};
use crate::manifest::object::{Object, sentence};
use crate::yaml::{Scalar, Value};

/// Who turns down a wrong value in a field, or in any field under it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judge {
    ApiServer,
    /// The API server for a wrong type or a missing field, and Karpenter for a wrong value.
    Both,
    Karpenter,
    /// A cluster may well take it.
    Dryfit,
}

/// A finding that has just been made, unless its field had one already.
pub struct Reported<'a> {
    object: &'a Object<'a>,
    pub index: Option<usize>,
}

impl Reported<'_> {
    fn change(self, change: impl FnOnce(&mut Finding)) -> Self {
        if let Some(index) = self.index {
            change(&mut self.object.reader.manifests().findings[index]);
        }
        self
    }

    pub fn mended_by(self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.change(|finding| finding.remedies.extend(remedies))
    }

    /// For a remedy that takes work, since a field may be read many times.
    pub fn mended_with(self, remedy: impl FnOnce() -> Option<Remedy>) -> Self {
        let remedy = self.index.filter(|_| !self.object.is_swamped()).and_then(|_| remedy());
        self.mended_by(remedy)
    }

    /// For the other half of a pair that cannot both be right.
    pub fn and_at(self, origin: Origin) -> Self {
        self.change(|finding| finding.origins.push(origin))
    }

    pub fn none<T>(self) -> Option<T> {
        None
    }
}

impl<'a> Field<'a> {
    pub fn judged_by(self, judge: Judge) -> Self {
        // What no API server looks into stays so, at any depth.
        if matches!(self.judge, Judge::Karpenter | Judge::Dryfit) { self } else { Self { judge, ..self } }
    }

    /// Whether the API server checks the keys and types here.
    pub fn has_schema(self) -> bool {
        matches!(self.judge, Judge::ApiServer | Judge::Both)
    }

    /// Refuses the object. `problem` follows the field's path in a sentence.
    pub fn fault(self, code: &'static str, problem: &str) -> Reported<'a> {
        let (object, kind) = (self.object, self.object.kind);
        if self.is_excused(code) {
            return Reported { object, index: None };
        }
        let by_schema = matches!(code, "wrong-type" | "unknown-api-version")
            || (code == "missing-field" && !self.is_present());
        let outcome = match self.judge {
            _ if object.is_scenario() => "That part is skipped, and the rest of the Scenario applies.".into(),
            Judge::Dryfit => format!("The {kind} is skipped."),
            Judge::Karpenter => format!("Karpenter refuses the {kind}, so it is skipped."),
            Judge::Both if !by_schema => format!("Karpenter refuses the {kind}, so it is skipped."),
            Judge::ApiServer | Judge::Both => format!("The API server refuses the {kind}, so it is skipped."),
        };
        let index =
            object.fault(code, &self.path(), self.extent, &format!("{} {outcome}", sentence(problem)));
        Reported { object, index }
    }

    /// Reports something that leaves the object in the model.
    pub fn remark(self, severity: Severity, code: &'static str, problem: &str) -> Reported<'a> {
        let message = format!("{}: {} {}", self.object.title(), self.path(), sentence(problem));
        let index = self.object.reader.report(Finding::new(severity, code, message).at(self.origin()));
        Reported { object: self.object, index: Some(index) }
    }

    /// Counts the field among those that were taken out of the object before it was pasted.
    pub fn cut_out(self, usual: Option<Literal>) {
        if self.unknown().is_some() {
            return;
        }
        self.object.gaps.borrow_mut().cut_out(self.path(), self.origin(), usual.map(|value| self.set(value)));
    }

    /// Says that the field, if present, is left out of the prediction.
    pub fn not_modelled(self, severity: Severity, consequence: &str) {
        if self.is_present() {
            self.remark(severity, "field-not-modelled", &format!("is not modelled, so {consequence}"));
        }
    }

    /// Refuses a list or a map that is too long.
    pub fn at_most(self, most: usize) -> Self {
        if self.size() > most {
            self.fault("invalid-value", &format!("has {} items, but may have at most {most}", self.size()));
        }
        self
    }

    /// Refuses a value of the right type.
    pub fn invalid(self, expected: &str) -> Reported<'a> {
        self.mismatch("invalid-value", expected)
    }

    pub(super) fn wrong_type(self, expected: &str) -> Reported<'a> {
        self.mismatch("wrong-type", expected)
    }

    /// Text in place of a collection may be anything, `env` included, so it is not repeated.
    pub(super) fn wrong_shape(self, expected: &str) -> Reported<'a> {
        match self.node.and_then(|node| node.as_str()) {
            Some(_) => self.fault("wrong-type", &format!("is a string, but must be {expected}")),
            None => self.wrong_type(expected),
        }
    }

    pub(super) fn mismatch(self, code: &'static str, expected: &str) -> Reported<'a> {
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
        self.fault(code, &format!("is {found}, but must be {expected}"))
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
