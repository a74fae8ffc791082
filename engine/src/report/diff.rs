//! The answer to `dryfit diff`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{CapacityType, Finding, KeptReason, Summary};

/// Its lists hold only what differs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub format_version: u32,
    /// Whether some workload has more Pending pods, the pods of a removed node no longer fit, or there
    /// is a new error that is more than another cause for pods that were Pending already.
    pub worse: bool,
    pub old: Side,
    pub new: Side,
    /// Of the new nodes; absent if the two sides are in different currencies.
    pub hourly_cost_change: Option<f64>,
    /// Those with more Pending pods first.
    pub workloads: Vec<WorkloadChange>,
    /// By name.
    pub pools: Vec<PoolChange>,
    pub nodes: Vec<NodeChange>,
    /// The running nodes that the change removes, those of deleted pools first.
    #[serde(default)]
    pub removed_nodes: Vec<RemovedNode>,
    /// Located in the new input.
    pub new_findings: Vec<Finding>,
    /// Located in the old input.
    pub resolved_findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Side {
    pub region: String,
    pub karpenter_version: String,
    pub summary: Summary,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WorkloadChange {
    pub id: String,
    pub kind: String,
    /// Absent on the side that lacks the workload.
    pub old: Option<Pods>,
    pub new: Option<Pods>,
    /// How many more of its pods stay Pending.
    pub newly_pending: u32,
    /// How many fewer stay Pending because they now have a node, and not because they are gone.
    pub newly_placed: u32,
    /// If more stay Pending, the new plan's errors about it, whether they are new or not.
    pub causes: Vec<Finding>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Pods {
    /// Bound already, or scheduled by the plan.
    pub placed: u32,
    pub pending: u32,
    pub zones: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PoolChange {
    pub name: String,
    /// How many instance types it can launch; absent on the side that lacks the pool.
    pub old: Option<u32>,
    pub new: Option<u32>,
    pub types_gained: Vec<String>,
    pub types_lost: Vec<String>,
}

/// How many new nodes of one kind each side launches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct NodeChange {
    pub node_pool: String,
    pub instance_type: String,
    pub zone: String,
    pub capacity_type: CapacityType,
    pub old: u32,
    pub new: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RemovedNode {
    pub node: String,
    pub node_pool: String,
    pub instance_type: Option<String>,
    pub removal: Removal,
    /// As in `userData of EC2NodeClass default changes`.
    pub cause: String,
    /// DaemonSets' pods aside.
    pub pods: u32,
    /// Whether they all find a place under the new pools.
    pub fits: bool,
    /// Pods that stay Pending, as `namespace/name`. Drift mostly keeps such a node instead.
    pub stranded: Vec<String>,
    /// What keeps it from going. A wait or a budget's schedule only delays it, and is left out.
    pub held: Vec<KeptReason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Removal {
    /// At once, outside any budget.
    PoolDeleted,
    /// Within the pool's budgets, each after its replacement is ready.
    Drift,
    /// As drift, if a changed selector finds something else in EC2, or a placeholder has another value.
    PossibleDrift,
}

/// The fields of a [`Diff`] that two plans show by themselves.
#[derive(Clone, Debug, PartialEq)]
pub struct Changes {
    pub hourly_cost_change: Option<f64>,
    pub workloads: Vec<WorkloadChange>,
    pub nodes: Vec<NodeChange>,
}
