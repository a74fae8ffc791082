//! The answer to `dryfit consolidate`.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Binding, Finding, Location, Node};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Consolidation {
    pub format_version: u32,
    pub region: String,
    pub karpenter_version: String,
    /// The time at which budgets, waits and expiry are judged.
    pub at: String,
    pub summary: Savings,
    /// In order. Each begins once the one before it is over.
    pub actions: Vec<Action>,
    /// One for each node of `after`.
    pub kept: Vec<Kept>,
    /// The plan's steady state. A `new` node is one that the plan launched.
    pub before: Vec<Node>,
    /// A `new` node is a replacement.
    pub after: Vec<Node>,
    pub findings: Vec<Finding>,
}

/// Of all the nodes whose price is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Savings {
    pub hourly_cost_before: f64,
    pub hourly_cost_after: f64,
    pub hourly_saving: f64,
    pub currency: String,
    /// Whether some action's saving is.
    pub estimated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub kind: ActionKind,
    pub method: Method,
    pub nodes: Vec<String>,
    /// As they are once the action is over.
    pub replacements: Vec<Node>,
    /// Drift and expiry can make it negative.
    pub hourly_saving: f64,
    /// Some price in it is not a listed one, or is unknown.
    pub estimated: bool,
    pub message: String,
    /// Where each pod goes.
    pub moves: Vec<Binding>,
    /// Pods that stay Pending afterwards, as `namespace/name`. Only drift and expiry leave any.
    pub stranded: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum ActionKind {
    Delete,
    Replace,
}

/// In the order that they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Expiry,
    Emptiness,
    Drift,
    MultiNode,
    SingleNode,
    /// Only under the cheapest packing: any number of nodes for any number of cheaper ones.
    Repack,
}

impl Method {
    pub fn as_str(self) -> &'static str {
        ["expiry", "emptiness", "drift", "multi-node", "single-node", "repack"][self as usize]
    }

    /// As Karpenter's budgets and conditions name it.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Expiry => "Expired",
            Self::Emptiness => "Empty",
            Self::Drift => "Drifted",
            Self::MultiNode | Self::SingleNode | Self::Repack => "Underutilized",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Kept {
    pub node: String,
    /// The most telling first. Never empty.
    pub reasons: Vec<KeptReason>,
    /// What consolidating it would save each hour, if only a setting, a wait or a budget holds it.
    pub would_save: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KeptReason {
    pub code: String,
    pub message: String,
    pub locations: Vec<Location>,
}
