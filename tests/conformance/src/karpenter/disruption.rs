//! The first disruption of a running cluster: what Karpenter did, and what dryfit expects.
//!
//! The scenarios come from their seeds, so the file has only a digest of each.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use dryfit_engine::{Effort, Simulation};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::recording::{self, Recording};
use super::scenarios::unrecorded;
use crate::scenario::{Scenario, running};

const REGION: &str = "me-south-1";
/// No scenario depends on the time.
const AT: &str = "2026-12-31T12:00:00Z";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Command {
    /// `Empty`, `Drifted` or `Underutilized`.
    pub reason: String,
    pub nodes: BTreeSet<String>,
    pub replacements: Vec<Replacement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Replacement {
    pub pool: String,
    pub may_be_spot: bool,
    /// Separated by spaces. dryfit's has only the one that it expects EC2 to pick.
    pub types: String,
}

/// One start of Karpenter.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub seed: u64,
    pub digest: String,
    /// Absent if it did nothing.
    pub command: Option<Command>,
}

pub fn folder() -> PathBuf {
    recording::folder().join("disruption")
}

/// In the order that they were made.
pub fn runs() -> Result<Vec<Run>> {
    Ok(fs::read_to_string(folder().join("runs.jsonl"))?
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

impl Run {
    /// In one write, since several lanes share the file.
    pub fn save(&self) -> Result<()> {
        let line = serde_json::to_string(self)? + "\n";
        Ok(OpenOptions::new().append(true).open(folder().join("runs.jsonl"))?.write_all(line.as_bytes())?)
    }
}

pub fn scenario(seed: u64) -> Result<Recording> {
    let account = json!({"kind": "Scenario", "spec": {"region": REGION}});
    let catalog = Recording { objects: vec![account], ..Recording::default() }.catalog()?;
    unrecorded(format!("disruption-{seed}"), running::small(seed, &catalog, false))
}

/// FNV-1a of its objects.
pub fn digest(scenario: &Recording) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", json!(scenario.objects).to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

pub fn predict(recording: &Recording) -> Result<Option<Command>> {
    let mut options = recording.options.clone();
    options.fixes = Effort::None;
    let scenario = Scenario {
        region: REGION.into(),
        objects: recording.objects.clone(),
        options,
        features: BTreeSet::new(),
    };
    let preview =
        Simulation::run(scenario.input(), recording.catalog()?, &scenario.options)?.consolidate(AT.parse()?);
    Ok(preview.actions.into_iter().next().map(|action| {
        let replacements = action.replacements.into_iter().map(|it| Replacement {
            pool: it.node_pool.unwrap_or_default(),
            may_be_spot: it.capacity_type.is_some_and(|it| it.as_str() == "spot"),
            types: it.instance_type.unwrap_or_default(),
        });
        Command {
            reason: action.method.reason().into(),
            nodes: action.nodes.into_iter().collect(),
            replacements: replacements.collect(),
        }
    }))
}

/// The same reason and nodes, and for each of Karpenter's claims a node that it could become.
pub fn agree(predicted: Option<&Command>, real: Option<&Command>) -> bool {
    let (Some(predicted), Some(real)) = (predicted, real) else { return predicted == real };
    let becomes = |claim: &Replacement, node: &Replacement| {
        (&claim.pool, claim.may_be_spot) == (&node.pool, node.may_be_spot)
            && claim.types.split(' ').any(|it| it == node.types)
    };
    (&predicted.reason, &predicted.nodes, predicted.replacements.len())
        == (&real.reason, &real.nodes, real.replacements.len())
        && predicted
            .replacements
            .iter()
            .all(|node| real.replacements.iter().any(|claim| becomes(claim, node)))
        && real
            .replacements
            .iter()
            .all(|claim| predicted.replacements.iter().any(|node| becomes(claim, node)))
}
