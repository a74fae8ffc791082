//! The answer to `dryfit fix`.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Edit, Fix, Plan};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Fixed {
    /// Each source's text with the fixes applied, in the order of the input.
    pub texts: Vec<String>,
    /// All the fixes together, as edits to the text as given. They are in order and do not overlap.
    pub edits: Vec<Edit>,
    /// In order. The edits of each are to the text as those before it left it.
    pub applied: Vec<AppliedFix>,
    /// Of the fixed text.
    pub plan: Plan,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AppliedFix {
    /// Of the finding.
    pub code: String,
    pub fix: Fix,
}
