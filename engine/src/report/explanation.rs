//! The answer to `dryfit explain`.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{CapacityType, Finding, Location, PriceSource, Summary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub format_version: u32,
    pub region: String,
    pub summary: Summary,
    pub workloads: Vec<WorkloadExplanation>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WorkloadExplanation {
    pub id: String,
    pub pools: Vec<PoolExplanation>,
}

/// Which types a new node of this pool could be, for one pod of the workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PoolExplanation {
    pub name: String,
    /// From all of `types` to the eligible ones, one step for each constraint.
    pub funnel: Vec<Step>,
    /// Every type in the region, by name.
    pub types: Vec<TypeVerdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub code: String,
    /// The constraint in a few words, as in `instance-category In [c, m, r]`.
    pub label: String,
    /// Types left after this step and those before it.
    pub remaining: u32,
    /// Types that this step rejects, whatever the others do.
    pub rejects: u32,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TypeVerdict {
    pub name: String,
    pub vcpus: u32,
    pub memory_mib: u32,
    /// Of the offering that a launch would take; absent if the pod could use none.
    pub hourly_price: Option<f64>,
    pub price_source: Option<PriceSource>,
    pub capacity_type: Option<CapacityType>,
    /// In the funnel's order; none when the type is eligible.
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Reason {
    pub code: String,
    /// As in `needs 2300m CPU, has 1930m`.
    pub message: String,
    /// Index into the funnel.
    pub step: u32,
    pub location: Option<Location>,
}
