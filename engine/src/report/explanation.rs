//! The answer to `dryfit explain`.

use alloc::boxed::Box;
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
    /// Every type in the region, or those that the query names, by name.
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
    /// Only for a type that the query names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<TypeDetail>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TypeDetail {
    /// The four that every node has, then any other that the pod or a DaemonSet requests.
    pub resources: Vec<String>,
    /// From what the instance has down to what is left for pods, and then the pod's requests.
    pub sum: Vec<SumLine>,
    /// On one empty node, by requests alone.
    pub pods_that_fit: u32,
    /// All that EC2 sells of it, by zone. Zones with no subnet come last.
    pub offerings: Vec<OfferingVerdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SumLine {
    pub kind: LineKind,
    /// As in `kubeReserved` or `DaemonSet logs`.
    pub label: String,
    /// One for each of `resources`.
    pub amounts: Vec<SumAmount>,
}

/// `reserved` and `daemon-set` lines are taken off; `allocatable` and `left` are what remains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum LineKind {
    Capacity,
    Reserved,
    Allocatable,
    DaemonSet,
    Left,
    Request,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SumAmount {
    /// In one unit for each resource. Bytes are rounded to Mi, in such a way that the lines add up.
    pub quantity: String,
    /// Less than nothing is left, or less than this request.
    pub short: bool,
    /// The line that sets it.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct OfferingVerdict {
    pub zone: String,
    pub capacity_type: CapacityType,
    pub hourly_price: f64,
    pub price_source: PriceSource,
    /// Why the pod cannot have it from this pool, whatever the type's own reasons.
    pub ruled_out: Option<String>,
    pub location: Option<Location>,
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
