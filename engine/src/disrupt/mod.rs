//! Karpenter's disruption: which nodes it removes or replaces next, and why each other one stays.
//!
//! A removal is tried on the cluster itself, and rolled back. The time is an argument.

pub mod aging;
mod budgets;
pub mod candidate;
mod command;
mod crowding;
mod evictions;
mod facts;
mod methods;
mod notes;
mod preview;
mod repack;
mod replacement;
pub mod rollover;
mod route;
mod schedule;
mod trial;
pub mod verdict;
pub mod wording;

use alloc::vec::Vec;

use self::budgets::Census;
pub use self::command::Command;
use self::evictions::Evictions;
pub use self::facts::{Facts, pin_volumes};
use crate::base::Set;
use crate::base::time::Time;
use crate::cluster::{Cluster, NodeId, PodId};
use crate::explain::written::Given;
use crate::load::Workload;
use crate::options::Cheapest;

pub struct Disrupter<'a> {
    pub cluster: &'a mut Cluster,
    /// Nodes that a pod was lately planned onto.
    pub nominated: Set<NodeId>,
    /// Unbound pods that still run on a node that is being removed.
    pub displaced: Set<PodId>,
    /// `None` does only what Karpenter does.
    pub packing: Option<Cheapest>,
    facts: &'a Facts,
    given: &'a Given,
    workloads: &'a [Workload],
    now: Time,
    evictions: Evictions<'a>,
    /// By pool.
    census: Vec<Census>,
    /// Nodes inside their `consolidateAfter`. Consolidation moves no pod onto them.
    settling: Set<NodeId>,
    /// Unbound pods, which are part of every trial.
    waiting: Vec<PodId>,
    /// How many of them have no place as things stand.
    unplaced: usize,
    /// Those that go to a settling node, which is open to them.
    parked: Vec<(PodId, NodeId)>,
    /// Nodes that have been tried alone.
    failed: Set<NodeId>,
    /// In proportion to the time taken so far.
    effort: usize,
    /// How many pods have had the cause worked out for which no pool takes them.
    causes: usize,
}

impl<'a> Disrupter<'a> {
    pub fn new(
        cluster: &'a mut Cluster,
        facts: &'a Facts,
        given: &'a Given,
        workloads: &'a [Workload],
        now: Time,
    ) -> Self {
        Self {
            evictions: Evictions::new(cluster, facts, workloads, now),
            cluster,
            nominated: Set::default(),
            displaced: Set::default(),
            packing: None,
            facts,
            given,
            workloads,
            now,
            census: Vec::new(),
            settling: Set::default(),
            waiting: Vec::new(),
            unplaced: 0,
            parked: Vec::new(),
            failed: Set::default(),
            effort: 0,
            causes: 0,
        }
    }

    pub fn name(&self, id: NodeId) -> &str {
        &self.cluster.symbols[self.cluster.node(id).name]
    }
}
