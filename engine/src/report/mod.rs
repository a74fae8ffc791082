//! What dryfit answers. These types are the JSON of the command line and of the npm package.
//!
//! Maps and lists have a fixed order, so the same input gives the same bytes.

mod consolidation;
mod diff;
mod explanation;
mod fixed;
mod packing;
mod plan;
mod types;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

pub use consolidation::*;
pub use diff::*;
pub use explanation::*;
pub use fixed::*;
pub use packing::*;
pub use plan::*;
use serde::{Deserialize, Serialize};
pub use types::*;

pub use crate::base::finding::Severity;
pub use crate::catalog::{CapacityType, PriceSource};

/// Raised only when a field changes meaning; fields are added freely.
pub const FORMAT_VERSION: u32 = 1;

/// A Kubernetes quantity for each resource.
pub type ResourceList = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub code: String,
    pub severity: Severity,
    /// Whole by itself. Its first line is the cause; any further lines give detail.
    pub message: String,
    pub workload: Option<String>,
    /// The most telling first.
    pub locations: Vec<Location>,
    /// The best first.
    pub fixes: Vec<Fix>,
}

impl Finding {
    /// Whether it says that the verdict hangs on something that is not in the input.
    pub fn is_condition(&self) -> bool {
        self.code.starts_with("depends-on-")
            || self.code == "log-disagrees"
            || (self.code == "placeholder-decides" && self.workload.is_some())
    }
}

/// Lines and columns count from 1, in characters; the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub object: String,
    pub path: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// UTF-8 byte offsets.
    pub start: u32,
    pub end: u32,
    /// It is no part of the fault, but shows what may have been meant.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub related: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Fix {
    pub description: String,
    /// In order; they do not overlap. In a plan there are none if they would have to repeat text that
    /// may hold credentials, such as `userData`.
    pub edits: Vec<Edit>,
    /// It was applied and planned again: the finding went, its workload was placed, and nothing got worse.
    pub verified: bool,
    pub assumes: Vec<String>,
    /// Of the new nodes of the whole plan once it is applied, if it is verified.
    #[serde(default)]
    pub hourly_cost: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub file: String,
    /// UTF-8 byte offsets.
    pub start: u32,
    pub end: u32,
    pub text: String,
}
