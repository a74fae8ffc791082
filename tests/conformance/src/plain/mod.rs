//! A plain checker: it replays a plan, event by event, and holds each to the rules.
//!
//! It uses none of the engine's logic, only its catalog and its reports. It works on JSON values
//! and strings, counts everything afresh each time, and knows the fields that scenarios use.

mod claims;
mod cluster;
mod counts;
mod disruption;
mod domains;
mod filters;
mod instance_types;
mod json;
mod keys;
mod launches;
mod matching;
mod offerings;
mod pod;
mod pods;
mod pool;
mod question;
mod reasons;
mod replay;
mod workloads;

use std::fmt;

use dryfit_engine::Simulation;
use dryfit_engine::report::{Consolidation, Plan};

use crate::scenario::Scenario;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Stays the same while a scenario is shrunk.
    pub rule: &'static str,
    pub detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.detail)
    }
}

impl std::error::Error for Violation {}

type Verdict<T = ()> = Result<T, Violation>;

macro_rules! violation {
    ($rule:expr, $($detail:tt)+) => {
        $crate::plain::Violation { rule: $rule, detail: format!($($detail)+) }
    };
}

macro_rules! ensure {
    ($holds:expr, $rule:expr, $($detail:tt)+) => {
        if !$holds {
            return Err($crate::plain::violation!($rule, $($detail)+));
        }
    };
}

use {ensure, violation};

/// The simulation must have a trace. Of the explanations, which cost the most, one is checked.
pub fn check(scenario: &Scenario, simulation: &Simulation) -> Result<(), Violation> {
    let (plan, catalog) = (simulation.plan(), scenario.catalog());
    let mut cluster = cluster::Cluster::new(scenario, &catalog);
    replay::replay(&mut cluster, &plan)?;
    counts::check(&cluster, &plan)?;
    reasons::check(&cluster, &plan, simulation)
}

/// For a scenario of [`running`](crate::scenario::running), whose plan and preview have a trace.
pub fn check_preview(scenario: &Scenario, plan: &Plan, preview: &Consolidation) -> Result<(), Violation> {
    let catalog = scenario.catalog();
    let mut cluster = cluster::Cluster::new(scenario, &catalog);
    replay::replay(&mut cluster, plan)?;
    disruption::replay(&mut cluster, preview)
}
