//! Checks a mapping's keys, since a field that is misspelt or misplaced is otherwise silently lost.

use alloc::format;

use super::field::{Field, alternatives};
use crate::base::finding::Severity;
use crate::base::spelling;

pub type Keys = &'static [&'static str];

/// Keys that belong somewhere else, and where: a phrase that follows "It belongs".
pub type Elsewhere<'a> = &'a [(Keys, &'a str)];

macro_rules! keys {
    ($($key:ident)*) => { &[$(stringify!($key)),*] as &[&str] };
}
pub(super) use keys;

/// Up to this many keys are listed when none is near.
const SHORT_LIST: usize = 8;

impl Field<'_> {
    pub fn with_keys(self, known: Keys) -> Self {
        self.with_keys_or(known, &[])
    }

    pub fn with_keys_or(self, known: Keys, elsewhere: Elsewhere) -> Self {
        if self.mapping().is_some_and(|node| node.entries().iter().any(|entry| !known.contains(&&*entry.key)))
        {
            for (key, field) in self.entries().filter(|(key, _)| !known.contains(key)) {
                field.report_key(key, known, elsewhere);
            }
        }
        self
    }

    /// For a mapping with many keys that do not matter: reports only slips for those that do.
    pub fn with_near_keys(self, known: Keys) -> Self {
        for (key, field) in self.entries().filter(|(key, _)| !known.contains(key)) {
            if spelling::nearest(key, known.iter().copied()).is_some() {
                field.report_key(key, known, &[]);
            }
        }
        self
    }

    fn report_key(self, key: &str, known: Keys, elsewhere: Elsewhere) {
        let home = elsewhere.iter().find(|(keys, _)| keys.contains(&key));
        let (code, advice) = if let Some((_, home)) = home {
            ("misplaced-field", format!(". It belongs {home}"))
        } else if let Some(nearest) = spelling::nearest(key, known.iter().copied()) {
            ("unknown-field", format!(". Did you mean {nearest}?"))
        } else if self.object.is_live() {
            // An API server took it, so it is a field of a newer release and no mistake.
            return;
        } else if known.len() <= SHORT_LIST || self.object.is_scenario() {
            ("unknown-field", format!(". Expected {}", alternatives(known)))
        } else {
            ("unknown-field", "".into())
        };
        if self.object.is_scenario() {
            self.fault(code, &format!("is not a known field{advice}"));
        } else {
            self.remark(
                Severity::Warning,
                code,
                &format!("is not a known field there, and is ignored{advice}"),
            );
        }
    }
}
