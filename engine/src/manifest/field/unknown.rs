//! A field that holds a placeholder is not at fault. If its value is needed, it is left out.

use alloc::format;

use super::{Field, shorten};
use crate::base::finding::Severity;
use crate::base::names;
use crate::manifest::object::Step;
use crate::manifest::unknown::how_to_fill;
use crate::paste::{placeholder, words};
use crate::yaml::Entry;

impl<'a> Field<'a> {
    fn is_in_template(self) -> bool {
        let unknowns = &self.object.reader.state.borrow().unknowns;
        unknowns.has_placeholders || unknowns.has_holes
    }

    /// Its text, if that holds a placeholder.
    pub fn unknown(self) -> Option<&'a str> {
        self.node?.as_str().filter(|text| self.is_in_template() && placeholder::is_in(text))
    }

    /// Whether a fault of this code may be gone once the template is rendered.
    pub(super) fn is_excused(self, code: &str) -> bool {
        if !self.is_in_template() {
            return false;
        }
        // These are compared as they are, whatever form a rule demands.
        let is_name = || {
            let steps = self.steps();
            matches!(self.key(), "key" | "value" | "name" | "apiVersion")
                || steps.iter().any(|step| matches!(step.key(), Some("labels" | "matchLabels")))
        };
        if self.unknown().is_some() && (code == "wrong-type" || !is_name()) {
            self.leave_out();
        }
        let has_holes = self.object.reader.state.borrow().unknowns.has_holes;
        let labels = ["spec", "template", "metadata", "labels"].map(Step::Key);
        let is_open = |it: &Entry| {
            placeholder::is_in(&it.key)
                || (it.key == self.key() && it.node.as_str().is_some_and(placeholder::is_in))
        };
        self.unknown().is_some()
            || (code != "wrong-type" && self.has_unknown_key())
// The key is there, and what it holds was left to the template.
|| (code == "missing-field" && has_holes && self.object.find(&self.steps()).is_some())
            || (code == "selector-mismatch"
                && (has_holes
                    || self.object.find(&labels).is_some_and(|it| it.entries().iter().take(64).any(is_open))))
    }

    pub(super) fn has_unknown_key(self) -> bool {
        self.is_in_template() && placeholder::is_in(self.key())
    }

    /// Says that the plan does without it, unless no plan depends on it.
    pub fn leave_out(self) {
        let Some(text) = self.unknown() else { return };
        let steps = self.steps();
        let is_own_label = self.object.kind != "Pod" && steps == ["metadata", "labels"].map(Step::Key);
        let is_inert = is_own_label || steps.iter().filter_map(|step| step.key()).any(words::is_inert);
        let place = (self.object.reader.source, self.extent.start);
        if !is_inert && self.object.reader.state.borrow_mut().unknowns.left_out.insert(place) {
            let problem = format!(
                "is {}, an unfilled placeholder. The plan leaves that {}, so the real one may differ. To fill it, {}",
                shorten(text),
                if self.key() == "replicas" { "count at its default" } else { "constraint out" },
                how_to_fill(text)
            );
            self.remark(Severity::Warning, "placeholder-decides", &problem);
        }
    }

    /// Absent if it holds a placeholder, for a name that would otherwise match nothing.
    pub fn unless_unknown(self) -> Self {
        self.leave_out();
        if self.unknown().is_some() { Self { node: None, excused: true, ..self } } else { self }
    }

    /// Leaves out a placeholder for the value of a label that EC2 decides, since no type has that value.
    pub fn is_unknown_value_of(self, label: &str) -> bool {
        let is_fixed = || {
            let key = names::unalias(self.intern(label));
            names::is_well_known(key)
                && ![names::NODE_POOL, names::PROVISIONER_NAME, names::NODE_CLASS].contains(&key)
        };
        let is_unknown = self.unknown().is_some() && is_fixed();
        if is_unknown {
            self.leave_out();
        }
        is_unknown
    }
}
