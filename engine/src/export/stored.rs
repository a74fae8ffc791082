//! The objects that an API server has stored, as a source that files can be laid over.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;

use crate::base::finding::Finding;
use crate::base::origin::Source;
use crate::base::symbol::Symbols;
use crate::base::text;
use crate::manifest::kinds::KINDS;
use crate::manifest::{self, applied};

/// Keeps each object in its exported form, so it holds only the fields that scheduling reads.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    text: String,
    forbidden: Vec<String>,
}

impl Stored {
    /// Each kind that a plan reads from a cluster, with its API versions, the current one first.
    pub fn kinds() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        KINDS.iter().filter(|kind| kind.name != "Scenario").map(|kind| (kind.name, kind.versions))
    }

    /// Adds the objects of a list, and returns how many there were.
    pub fn add(&mut self, list: &str) -> usize {
        let written = RefCell::new((&mut self.text, 0));
        manifest::read_observed(&[Source::new("", list)], "default", Symbols::default(), &|seen| {
            let (text, objects) = &mut *written.borrow_mut();
            let Some(fields) = super::fields(seen) else { return };
            super::write(seen, &fields, text);
            *objects += 1;
        });
        written.into_inner().1
    }

    pub fn append(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.forbidden.extend(other.forbidden);
    }

    /// The cluster may have objects of this kind, but does not show them. A plan warns of it.
    pub fn forbid(&mut self, kind: &str) {
        self.forbidden.push(kind.into());
    }

    /// It has to be the first source. An object in a later one then acts as `kubectl apply` would: it
    /// replaces the stored one of its name, and keeps what the cluster has filled in.
    pub fn into_source(self, name: &str) -> Source {
        let findings = (!self.forbidden.is_empty()).then(|| {
            let kinds = text::list(&self.forbidden, self.forbidden.len(), "or");
            let message = format!(
                "The cluster does not let you list {kinds} objects in all namespaces. The plan takes it to \
                 have none, so it may be wrong."
            );
            Finding::warning("assumptions", message)
        });
        let stored = applied::Underlay { findings: findings.into_iter().collect(), settle: applied::settle };
        Source { stored: Some(Arc::new(stored)), ..Source::new(name, self.text) }
    }
}
