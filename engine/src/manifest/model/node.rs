//! Nodes, and the NodeClaims behind them.

use alloc::vec::Vec;

use super::{Amount, Lifetime, Meta, Progress, Stamp, Taint};
use crate::base::origin::Origin;
use crate::base::symbol::Sym;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub meta: Meta,
    pub provider_id: Sym,
    pub taints: Vec<Taint>,
    /// `spec.unschedulable: true`.
    pub cordoned: Option<Origin>,
    /// A Ready condition that is not True. A node with no conditions counts as ready.
    pub not_ready: Option<Origin>,
    /// `karpenter.sh/do-not-disrupt` is `true`.
    pub protected: Option<Origin>,
    pub capacity: Vec<Amount>,
    pub allocatable: Vec<Amount>,
}

#[derive(Clone, Debug, Default)]
pub struct NodeClaim {
    pub meta: Meta,
    pub taints: Vec<Taint>,
    pub startup_taints: Vec<Taint>,
    /// Empty until it is launched.
    pub provider_id: Sym,
    /// Empty until it is registered.
    pub node_name: Sym,
    pub node_class: Sym,
    /// Absent before v1, when it was the pool's.
    pub lifetime: Option<Lifetime>,
    pub stamp: Stamp,
    pub progress: Progress,
    pub capacity: Vec<Amount>,
    pub allocatable: Vec<Amount>,
}
