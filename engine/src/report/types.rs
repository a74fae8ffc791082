//! The answer to `dryfit types`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{CapacityType, Finding, PriceSource, ResourceList};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TypeList {
    pub format_version: u32,
    pub region: String,
    pub currency: String,
    /// By name.
    pub types: Vec<InstanceType>,
    /// About the input and its pools, not about its pods.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct InstanceType {
    pub name: String,
    /// The pools that allow it. `labels` and `allocatable` are under the first one's node class.
    pub pools: Vec<String>,
    pub labels: BTreeMap<String, LabelValue>,
    pub allocatable: ResourceList,
    /// Those that some pool allows, the ones with an unpublished price included.
    pub offerings: Vec<Offering>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum LabelValue {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Offering {
    pub zone: String,
    pub capacity_type: CapacityType,
    pub hourly_price: f64,
    pub price_source: PriceSource,
}
