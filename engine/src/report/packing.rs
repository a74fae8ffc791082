//! The two packings side by side.

use serde::{Deserialize, Serialize};

use super::Fix;
use crate::options::Packing;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Packings {
    /// The one that the rest of the plan shows.
    pub shown: Packing,
    pub karpenter: Bill,
    /// The same as `karpenter` if nothing better was found.
    pub cheapest: Bill,
    /// Proven: no new nodes hold the pods that the cheapest packing puts on new nodes for less an hour.
    pub lower_bound: f64,
    /// How many the search and the proof took.
    pub steps: u64,
    /// The requirements, of those tried, that bring Karpenter's own price lowest. Only under its packing.
    pub advice: Option<Fix>,
}

/// As in the summary.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Bill {
    pub scheduled: u32,
    pub new_nodes: u32,
    pub hourly_cost: f64,
}
