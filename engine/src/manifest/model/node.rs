//! Nodes, and the NodeClaims behind them.

use alloc::vec::Vec;

use super::{Amount, Meta, Taint};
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
    pub capacity: Vec<Amount>,
    pub allocatable: Vec<Amount>,
}
