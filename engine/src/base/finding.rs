//! What any step has to tell the user, before origins become lines and columns.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::origin::Origin;
use super::remedy::Remedy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// A pod stays Pending, or an object is refused or skipped.
    Error,
    /// It works, but probably not as meant.
    Warning,
    /// An assumption or an explanation.
    Note,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// Stable, in kebab case.
    pub code: &'static str,
    pub severity: Severity,
    /// Whole by itself: it names the objects, keys, values and amounts involved.
    pub message: String,
    pub workload: Option<String>,
    /// The most telling first.
    pub origins: Vec<Origin>,
    /// Lines that are no part of the fault, but show what may have been meant.
    pub related: Vec<Origin>,
    pub remedies: Vec<Remedy>,
}

impl Finding {
    pub fn new(severity: Severity, code: &'static str, message: String) -> Self {
        debug_assert!(crate::codes::find(code).is_some(), "{code} is not in engine/src/codes");
        Self {
            code,
            severity,
            message,
            workload: None,
            origins: Vec::new(),
            related: Vec::new(),
            remedies: Vec::new(),
        }
    }

    pub fn error(code: &'static str, message: String) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: &'static str, message: String) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: &'static str, message: String) -> Self {
        Self::new(Severity::Note, code, message)
    }

    pub fn at(self, origin: Origin) -> Self {
        self.at_all([origin])
    }

    pub fn at_all(mut self, origins: impl IntoIterator<Item = Origin>) -> Self {
        self.origins.extend(origins);
        self
    }

    pub fn near(mut self, origins: impl IntoIterator<Item = Origin>) -> Self {
        self.related.extend(origins);
        self
    }

    pub fn mended_by(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.remedies.extend(remedies);
        self
    }

    /// Puts the slip that turns out to be the cause first. The message has to read `who: why`.
    pub fn lead_with(&mut self, slip: Self) {
        if let Some((who, why)) = self.message.split_once(": ") {
            self.message = format!("{who}. {}\nAs written, {why}", slip.message);
        }
        self.related.splice(0..0, slip.origins.into_iter().chain(slip.related));
    }

    pub fn about(mut self, workload: &str) -> Self {
        self.workload = Some(workload.into());
        self
    }
}
