//! Seeded random scenarios: a small skeleton of pools, nodes and pods, with features mixed in.
//!
//! Every object is one that an API server accepts, apart from what only the server can write:
//! a `status`, a `deletionTimestamp`, and the `uid` in an owner reference, which is a stand-in.

mod account;
mod classes;
mod daemons;
mod draft;
mod feature;
mod hardware;
mod nodes;
mod placement;
mod pools;
mod resources;
pub mod running;
mod storage;
mod topology;
mod workloads;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use anyhow::Context;
use dryfit_engine::report::Severity;
use dryfit_engine::{Catalog, Effort, Input, Options, Simulation, Source};
pub use feature::Feature;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The label that every pod of a group carries, with the group's name.
pub const GROUP_LABEL: &str = "app";

const OPTIONS_COMMENT: &str = "# options: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Any,
    /// For comparing one pass with Karpenter itself. Pending pods are bare Pods marked Unschedulable,
    /// unless a feature needs a controller, and then the existing nodes are full.
    FirstPass,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub region: String,
    /// Each comes after those that admission looks up for it.
    pub objects: Vec<Value>,
    pub options: Options,
    pub features: BTreeSet<Feature>,
}

pub fn generate(seed: u64, profile: Profile) -> Scenario {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut wanted = Feature::ALL.to_vec();
    wanted.retain(|feature| rng.u32(0..100) < feature.percent());
    let mut draft = draft::Draft::new(rng, profile, &wanted);
    wanted.retain(|feature| feature.add_to(&mut draft).is_some());
    draft.finish(wanted.into_iter().collect())
}

/// As a Scenario's `instanceType` does.
pub fn glob_matches(glob: &str, name: &str) -> bool {
    match glob.split_once('*') {
        None => glob == name,
        Some((start, rest)) => name
            .strip_prefix(start)
            .is_some_and(|tail| (0..=tail.len()).any(|at| glob_matches(rest, &tail[at..]))),
    }
}

/// The built-in catalog of a region, parsed once.
pub fn catalog(region: &str) -> Arc<Catalog> {
    static PARSED: Mutex<BTreeMap<String, Arc<Catalog>>> = Mutex::new(BTreeMap::new());
    let parse = || Arc::new(Catalog::builtin(region).expect("scenarios are in regions with a snapshot"));
    PARSED
        .lock()
        .expect("parsing a snapshot does not panic")
        .entry(region.into())
        .or_insert_with(parse)
        .clone()
}

impl Scenario {
    /// A manifest that can be pasted. Options other than the defaults are in its first comment.
    pub fn to_yaml(&self) -> String {
        // kubectl reads YAML 1.1, in which a plain `yes` is a boolean.
        let document =
            |object| serde_yaml::to_string(object).expect("JSON is YAML").replace(": yes\n", ": 'yes'\n");
        let manifest = self.objects.iter().map(document).collect::<Vec<_>>().join("---\n");
        if self.options == Options::default() {
            return manifest;
        }
        let (mut options, defaults) =
            (serde_json::json!(self.options), serde_json::json!(Options::default()));
        options.as_object_mut().expect("a struct").retain(|key, value| defaults[key] != *value);
        format!("{OPTIONS_COMMENT}{options}\n{manifest}")
    }

    /// Reads what [`Self::to_yaml`] wrote. The features are not kept.
    pub fn from_yaml(text: &str) -> anyhow::Result<Self> {
        let objects: Vec<Value> =
            serde_yaml::Deserializer::from_str(text).map(Value::deserialize).collect::<Result<_, _>>()?;
        let region = objects.iter().find_map(|object| object["spec"]["region"].as_str());
        let region = region.context("no Scenario names a region")?.into();
        let options = text.lines().find_map(|line| line.strip_prefix(OPTIONS_COMMENT));
        let options = options.map(serde_json::from_str).transpose()?.unwrap_or_default();
        Ok(Self { region, objects, options, features: BTreeSet::new() })
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        catalog(&self.region)
    }

    /// Plans the scenario with a trace. Panics if `options` name something that it lacks.
    pub fn simulate(&self) -> Simulation {
        let mut options = self.options.clone();
        (options.trace, options.fixes) = (true, Effort::None);
        Simulation::run(self.input(), self.catalog(), &options).expect("the options suit the scenario")
    }

    /// How many faults dryfit's reader finds in the objects.
    pub fn complaints(&self) -> usize {
        self.input().findings().iter().filter(|finding| finding.severity != Severity::Note).count()
    }

    pub fn input(&self) -> Input {
        let text = self.objects.iter().map(Value::to_string).collect::<Vec<_>>().join("\n---\n");
        Input::read(&[Source::new("scenario.yaml", text)])
    }
}
