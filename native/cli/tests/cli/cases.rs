//! Runs the folders of `tests/cases`, whose README gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::{Run, dryfit, items, root};

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    args: Vec<String>,
    expect: Expect,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Expect {
    scheduled: Option<u64>,
    pending: Option<u64>,
    new_nodes: Option<(usize, usize)>,
    zone_counts: BTreeMap<String, Vec<u64>>,
    every_new_node: BTreeMap<String, String>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

const DIAGNOSIS_KEYS: [&str; 4] = ["exit", "mentions", "blames", "fixable"];

#[test]
fn every_case_has_its_outcome() {
    let entries = fs::read_dir(root().join("tests/cases")).unwrap();
    let folders: BTreeSet<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    let mut failures = Vec::new();
    for folder in &folders {
        let name = folder.file_name().unwrap().display();
        failures.extend(run(folder).iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn run(folder: &Path) -> Vec<String> {
    let case: Case = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
    let run = Run::of(dryfit("plan input.yaml -o json").args(&case.args).current_dir(folder), "");
    if run.status > 1 {
        return vec![format!("exit {}: {}", run.status, run.stderr)];
    }
    faults(&run.json(), &case.expect)
}

fn faults(plan: &Value, expect: &Expect) -> Vec<String> {
    let unknown = expect.others.keys().filter(|key| !DIAGNOSIS_KEYS.contains(&key.as_str()));
    let mut faults: Vec<String> = unknown.map(|key| format!("case.json has the unknown key {key}")).collect();
    for (key, expected) in [("scheduled", expect.scheduled), ("pending", expect.pending)] {
        let found = &plan["summary"][key];
        if let Some(expected) = expected.filter(|expected| found != expected) {
            faults.push(format!("{key} is {found}, expected {expected}"));
        }
    }
    let new: Vec<&Value> = items(&plan["nodes"]).iter().filter(|node| node["new"] == true).collect();
    if let Some((low, high)) = expect.new_nodes.filter(|&(low, high)| !(low..=high).contains(&new.len())) {
        faults.push(format!("{} new nodes, expected {low} to {high}", new.len()));
    }
    for (id, expected) in &expect.zone_counts {
        let workload = items(&plan["workloads"]).iter().find(|it| it["id"] == *id);
        let zones = workload.and_then(|it| it["zones"].as_object()).into_iter().flatten();
        let mut found: Vec<u64> = zones.filter_map(|(_, it)| it.as_u64()).filter(|&it| it > 0).collect();
        let mut expected = expected.clone();
        found.sort_unstable();
        expected.sort_unstable();
        if found != expected {
            faults.push(format!("{id} spreads {found:?}, expected {expected:?}"));
        }
    }
    for (field, pattern) in &expect.every_new_node {
        let whole = Regex::new(&format!("^(?:{pattern})$")).unwrap();
        let found: BTreeSet<&str> = new.iter().map(|node| node[field].as_str().unwrap()).collect();
        if found.is_empty() || !found.iter().all(|value| whole.is_match(value)) {
            faults.push(format!("new nodes have {field} {found:?}, expected {pattern}"));
        }
    }
    faults
}
