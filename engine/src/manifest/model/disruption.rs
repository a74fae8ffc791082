//! What decides whether a node may be removed.

use alloc::vec::Vec;

use super::CountOrPercent;
use crate::base::origin::{At, Origin};
use crate::base::symbol::Sym;
use crate::base::time::Time;

/// A pool's `disruption` block. Durations are in seconds, and `None` for `Never`.
#[derive(Clone, Debug)]
pub struct Disruption {
    pub policy: At<Policy>,
    pub consolidate_after: At<Option<i64>>,
    pub budgets: Vec<Budget>,
}

impl Default for Disruption {
    fn default() -> Self {
        let (policy, consolidate_after) = (At::default(), At::assumed(Some(0)));
        Self { policy, consolidate_after, budgets: alloc::vec![Budget::default()] }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    WhenEmpty,
    #[default]
    WhenEmptyOrUnderutilized,
    Balanced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Underutilized,
    Empty,
    Drifted,
}

#[derive(Clone, Debug)]
pub struct Budget {
    pub nodes: CountOrPercent,
    /// With the seconds for which each firing makes the budget active.
    pub schedule: Option<(At<Sym>, i64)>,
    /// By `Reason`, whether it applies.
    pub reasons: [bool; 3],
    pub origin: Origin,
}

impl Default for Budget {
    fn default() -> Self {
        Self { nodes: CountOrPercent::Percent(10), schedule: None, reasons: [true; 3], origin: Origin::NONE }
    }
}

/// Of a claim, or of a pool's template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    pub expire_after: At<Option<i64>>,
    /// `terminationGracePeriod`.
    pub grace: At<Option<i64>>,
}

impl Default for Lifetime {
    fn default() -> Self {
        Self { expire_after: At::assumed(Some(720 * 3600)), grace: At::default() }
    }
}

/// The annotation `karpenter.sh/nodepool-hash`, and its version.
pub type Stamp = Option<(At<Sym>, Sym)>;

/// What a pod's annotations say of evicting it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Eviction {
    /// When `karpenter.sh/do-not-disrupt` runs out.
    pub protected_until: Option<At<Time>>,
    pub deletion_cost: i32,
}

/// What a claim's status says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// `lastPodEventTime`, or else when it was initialized.
    pub last_pod_event: Option<At<Time>>,
    /// The reason of the condition, and since when it holds.
    pub drifted: Option<(At<Sym>, Time)>,
    /// Karpenter has begun to replace or remove it.
    pub disrupting: bool,
    pub instance_terminating: bool,
}

/// A field of a pool or a class whose change makes running nodes drift.
#[derive(Clone, Debug)]
pub struct Drifting {
    /// As a `Place` names it.
    pub object: Sym,
    /// Under `spec`.
    pub path: &'static str,
    pub reach: Reach,
    pub survives_export: bool,
    pub has_placeholder: bool,
    /// Equal for values that Karpenter takes as one.
    pub value: At<u64>,
}

/// Which nodes a change makes drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    All,
    /// Those whose labels the requirements no longer allow.
    RuledOut,
    /// Those whose image, subnet, groups or reservation the selector no longer finds, which only EC2 knows.
    Unselected,
}
