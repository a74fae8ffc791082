//! The answer to `dryfit plan`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{CapacityType, Finding, Location, Packings, PriceSource, ResourceList, Severity};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub format_version: u32,
    pub region: String,
    pub karpenter_version: String,
    pub summary: Summary,
    /// Every zone that has a node or a subnet, or that counts toward a spread, by name.
    pub zones: Vec<Zone>,
    /// In the order that Karpenter tries them.
    pub pools: Vec<Pool>,
    /// The nodes of the input, then the new ones in the order of their launch.
    pub nodes: Vec<Node>,
    pub workloads: Vec<Workload>,
    /// Errors, then warnings, then notes.
    pub findings: Vec<Finding>,
    /// Only when a trace was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<Vec<Pass>>,
    /// Only under the cheapest packing, or when savings were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packing: Option<Packings>,
}

impl Plan {
    /// Whether every pod is placed and no finding is an error.
    pub fn is_success(&self) -> bool {
        self.summary.pending == 0 && self.findings.iter().all(|finding| finding.severity != Severity::Error)
    }
}

/// Counts neither DaemonSet pods nor pods that were already bound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub pods: u32,
    pub scheduled: u32,
    pub pending: u32,
    pub new_nodes: u32,
    /// Of the new nodes.
    pub hourly_cost: f64,
    pub currency: String,
    /// Whether some new node's price is not a listed one.
    pub cost_estimated: bool,
    /// How many of Karpenter's passes launched a node.
    pub passes: u32,
    /// The fewest passes that reach this plan: a run that stops after fewer shows an earlier state.
    #[serde(default)]
    pub rounds: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Zone {
    pub name: String,
    pub id: Option<String>,
    /// Whether some ready pool can launch a node here.
    pub launchable: bool,
    /// The options take it to be down.
    #[serde(default)]
    pub down: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub name: String,
    pub weight: u32,
    pub ready: bool,
    /// How many instance types it can launch.
    pub instance_types: u32,
}

/// A node of the input may lack any of the optional fields; a new one has them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub name: String,
    pub new: bool,
    pub node_pool: Option<String>,
    pub instance_type: Option<String>,
    pub zone: Option<String>,
    pub capacity_type: Option<CapacityType>,
    pub hourly_price: Option<f64>,
    pub price_source: Option<PriceSource>,
    pub allocatable: ResourceList,
    pub requested: ResourceList,
    /// `requested` as a percentage of `allocatable`, for each requested resource.
    pub utilization: BTreeMap<String, u32>,
    /// By workload, DaemonSets included.
    pub pods: BTreeMap<String, u32>,
    /// As in `gpu=true:NoSchedule`.
    pub taints: Vec<String>,
    /// How many instance types EC2 Fleet could pick from. With spot, any of them may be launched.
    pub candidate_types: Option<u32>,
    /// Only in a trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<BTreeMap<String, String>>,
    /// The most volumes by CSI driver; only in a trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attach_limits: Option<BTreeMap<String, u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    /// `namespace/name`, or `namespace/kind/name` where two kinds share a name.
    pub id: String,
    pub kind: String,
    /// The sum of `bound`, `scheduled` and `pending`.
    pub replicas: u32,
    /// Whether the option `scale` can set its replica count.
    #[serde(default)]
    pub scalable: bool,
    pub autoscaler: Option<Autoscaler>,
    /// Pods that the input already has on a node.
    pub bound: u32,
    pub scheduled: u32,
    pub pending: u32,
    /// Of one pod.
    pub requests: ResourceList,
    pub zones: BTreeMap<String, u32>,
    pub spreads: Vec<Spread>,
    pub location: Option<Location>,
}

/// The bounds of a HorizontalPodAutoscaler.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Autoscaler {
    pub min: u32,
    pub max: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Spread {
    pub topology_key: String,
    pub max_skew: u32,
    /// `DoNotSchedule` or `ScheduleAnyway`.
    pub when_unsatisfiable: String,
    pub min_domains: Option<u32>,
    /// The lowest count of any domain, or 0 while there are fewer than `minDomains`.
    #[serde(default)]
    pub least: u32,
    /// The highest count less `least`.
    #[serde(default)]
    pub skew: u32,
    /// All that count for Karpenter or for kube-scheduler, by name. For the hostname, only the
    /// nodes that hold a counted pod.
    pub domains: Vec<Domain>,
    /// For the hostname, how many more nodes count and hold no counted pod.
    #[serde(default)]
    pub vacant_hosts: u32,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Domain {
    pub name: String,
    pub count: u32,
    /// Whether some pool could launch a node for this workload here, limits aside.
    pub launchable: bool,
    /// If not, why the domain counts all the same and why nothing can be launched into it.
    pub cause: Option<String>,
    /// Whether a node makes it count. If none does, it counts for Karpenter but not for kube-scheduler.
    #[serde(default)]
    pub has_node: bool,
}

/// One round, with its fields in the order of events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Pass {
    /// Old pods that a rollout deletes, as `namespace/name`.
    pub deleted_pods: Vec<String>,
    /// What kube-scheduler binds before Karpenter looks.
    pub early_bindings: Vec<Binding>,
    pub claims: Vec<Claim>,
    /// Pods that Karpenter expects to fit on a node that it already has.
    pub nominated: Vec<Binding>,
    /// Pods, as `namespace/name`, that Karpenter could not place or ignores.
    pub failed: Vec<String>,
    /// Pods put off to the next pass, since the capacity reservations they could use are held.
    pub deferred: Vec<String>,
    /// Nodes that were starting, and are now ready.
    pub initialized_nodes: Vec<String>,
    /// Nodes that were being deleted, and are now gone.
    pub deleted_nodes: Vec<String>,
    /// In order, DaemonSet pods included.
    pub bindings: Vec<Binding>,
}

/// A NodeClaim as Karpenter would write it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub node_pool: String,
    /// By key.
    pub requirements: Vec<Requirement>,
    pub labels: BTreeMap<String, String>,
    /// Cheapest first.
    pub instance_types: Vec<String>,
    pub requests: ResourceList,
    /// As `namespace/name`.
    pub pods: Vec<String>,
    /// The node it became; absent if the claim was refused or could not be launched.
    pub node: Option<String>,
    /// What CreateFleet would be offered, cheapest first.
    pub overrides: Vec<Override>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    pub key: String,
    pub operator: String,
    pub values: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_values: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Override {
    pub instance_type: String,
    pub zone: String,
    pub capacity_type: CapacityType,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    /// As `namespace/name`.
    pub pod: String,
    pub workload: String,
    pub node: String,
}
