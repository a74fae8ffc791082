//! Replays a plan on a real kube-scheduler.
//!
//! The scheduler must accept each pod on its planned node, in the plan's order, and then find no
//! node for any pod that the plan leaves Pending. Its filters are all as shipped; only its scores
//! are changed, to steer it, and preemption is off.

mod barrier;
mod cluster;
mod controllers;
mod nodes;
mod replay;
mod requests;
mod volumes;

use std::fmt;
use std::ops::AddAssign;

use anyhow::Result;
use dryfit_engine::report::Plan;
use serde_json::Value;

use self::cluster::Cluster;
use crate::scenario::Scenario;
use crate::shrink::shrink;

/// How much was put to the scheduler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub scenarios: u32,
    pub nodes: u32,
    pub bindings: u32,
    pub pending: u32,
    /// Pairs of a DaemonSet and a node that the plan gives none of its pods.
    pub absent_daemons: u32,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.scenarios += other.scenarios;
        self.nodes += other.nodes;
        self.bindings += other.bindings;
        self.pending += other.pending;
        self.absent_daemons += other.absent_daemons;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// kube-scheduler turns down a binding of the plan.
    TooLax,
    /// kube-scheduler binds a pod that the plan does not.
    TooStrict,
    /// The API server refuses a pod that the plan has, or admits one that it calls refused.
    Admission,
    /// kube-scheduler adds up other requests.
    Requests,
    /// The trace does not lead to the plan's totals.
    Trace,
}

/// Where the plan and the control plane part ways. Any other error is a fault of the scenario or
/// of the check.
#[derive(Debug)]
pub struct Disagreement {
    pub fault: Fault,
    pub message: String,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.fault, self.message)
    }
}

impl std::error::Error for Disagreement {}

impl Fault {
    /// The fault behind an error, if it is a [`Disagreement`].
    pub fn of(error: &anyhow::Error) -> Option<Self> {
        error.downcast_ref::<Disagreement>().map(|it| it.fault)
    }

    fn because<T>(self, message: String) -> Result<T> {
        Err(Disagreement { fault: self, message }.into())
    }
}

/// A control plane that takes one scenario after another.
#[derive(Debug)]
pub struct Check {
    cluster: Cluster,
}

impl Check {
    pub fn start() -> Result<Self> {
        Ok(Self { cluster: Cluster::start()? })
    }

    /// Plans the scenario and replays the plan.
    pub fn run(&mut self, scenario: &Scenario) -> Result<Counts> {
        self.replay(&scenario.objects, &scenario.simulate().plan())
    }

    /// Replays a traced plan of these objects.
    pub fn replay(&mut self, objects: &[Value], plan: &Plan) -> Result<Counts> {
        let outcome = replay::run(&mut self.cluster, objects, plan);
        self.cluster.reset()?;
        outcome
    }

    /// Cuts a scenario down for as long as it shows the same fault.
    pub fn shrink(&mut self, scenario: Scenario, fault: Fault) -> Scenario {
        shrink(scenario, |smaller| self.run(smaller).is_err_and(|error| Fault::of(&error) == Some(fault)))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn namespace(object: &Value) -> &str {
    object["metadata"]["namespace"].as_str().unwrap_or("default")
}

/// As the trace names a pod.
fn id(object: &Value) -> String {
    format!("{}/{}", namespace(object), name(object))
}

/// Appends to a list, which may not exist yet.
fn push(list: &mut Value, item: Value) {
    *list = items(list).cloned().chain([item]).collect();
}
