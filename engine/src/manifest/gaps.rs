//! The required fields that an object lacks, and the slips elsewhere in it that account for them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::object::Object;
use crate::base::finding::{Finding, Severity};
use crate::base::origin::Origin;
use crate::base::remedy::{Intent, Remedy};
use crate::base::text;

/// Past this many slips in one object, no more are matched to its gaps.
const MOST_SLIPS: usize = 64;

#[derive(Default)]
pub struct Gaps {
    /// The path of each field that a plan needs, and the index of its error.
    missing: Vec<(String, usize)>,
    /// Each field that only the API server needs.
    cut: Vec<(String, Origin, Option<Remedy>)>,
    /// Each misspelt or misplaced field, by the path that its remedy writes.
    slips: Vec<(String, Origin, Remedy)>,
}

impl Gaps {
    pub fn miss(&mut self, path: &str, finding: usize) {
        self.missing.push((path.into(), finding));
    }

    pub fn cut_out(&mut self, path: String, origin: Origin, remedy: Option<Remedy>) {
        self.cut.push((path, origin, remedy));
    }

    pub fn fill(&mut self, path: String, origin: Origin, remedy: Remedy) {
        if self.slips.len() < MOST_SLIPS {
            self.slips.push((path, origin, remedy));
        }
    }

    fn slip_for(&self, gap: &str) -> Option<&(String, Origin, Remedy)> {
        let is_under = |rest: &str| rest.is_empty() || rest.starts_with(['.', '[']);
        self.slips.iter().find(|(path, ..)| path.strip_prefix(gap).is_some_and(is_under))
    }

    /// Once the whole object is read.
    pub fn report(self, object: &Object) {
        for (path, index) in &self.missing {
            if let Some((_, origin, remedy)) = self.slip_for(path) {
                let finding = &mut object.reader.manifests().findings[*index];
                finding.origins.insert(0, *origin);
                finding.remedies = Vec::from([remedy.clone()]);
            }
        }
        let cut: Vec<_> = self.cut.iter().filter(|(path, ..)| self.slip_for(path).is_none()).collect();
        if cut.is_empty() || object.reader.state.borrow().in_fragment {
            return;
        }
        // The finding stays until every gap is filled, so half a remedy is none.
        let parts: Option<Vec<Remedy>> = cut.iter().map(|(.., remedy)| remedy.clone()).collect();
        let remedy = parts.map(|parts| {
            let sentences: Vec<&str> = parts.iter().map(|part| &*part.description).collect();
            Remedy::new(Intent::Slip, sentences.join(" "), parts.iter().flat_map(|part| part.changes.clone()))
        });
        // What people cut from a paste is their account's. A field whose value dryfit can supply was never there.
        let (severity, outcome) = match remedy {
            Some(_) => (Severity::Error, "; the plan is made as if it had one"),
            None => (Severity::Warning, " as it stands; this plan takes it to be cut down"),
        };
        let fields = text::and(cut.iter().map(|(path, ..)| path));
        let message =
            format!("{} has no value for {fields}. The API server refuses it{outcome}.", object.title());
        let origins = cut.iter().map(|(_, origin, _)| *origin);
        object
            .reader
            .report(Finding::new(severity, "incomplete-object", message).at_all(origins).mended_by(remedy));
    }
}
