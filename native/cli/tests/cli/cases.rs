//! Runs the folders of `tests/cases`, whose README gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::{Run, dryfit, items, root};

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    args: Vec<String>,
    expect: Expect,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Expect {
    scheduled: Option<u64>,
    pending: Option<u64>,
    new_nodes: Option<(usize, usize)>,
    zone_counts: BTreeMap<String, Vec<u64>>,
    every_new_node: BTreeMap<String, String>,
    exit: Option<i32>,
    mentions: Vec<String>,
    blames: Option<String>,
    fixable: bool,
}

#[test]
fn every_case_holds() {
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
    let (plan, text) = (run.json(), fs::read_to_string(folder.join("input.yaml")).unwrap());
    let mut faults =
        [outcome_faults(&plan, &case.expect), finding_faults(&plan, &case.expect, &text)].concat();
    faults.extend(
        case.expect
            .exit
            .filter(|&it| it != run.status)
            .map(|it| format!("exit {}, expected {it}", run.status)),
    );
    if case.expect.fixable {
        let fixed = Run::of(dryfit("fix input.yaml").args(&case.args).current_dir(folder), "").stdout;
        let summary = &Run::of(dryfit("plan - -o json").args(&case.args), &fixed).json()["summary"];
        if fixed == text || summary["pending"] != 0 || summary["scheduled"] == 0 {
            faults.push(format!("fix leaves {summary}"));
        }
    }
    faults
}

fn finding_faults(plan: &Value, expect: &Expect, text: &str) -> Vec<String> {
    let findings = items(&plan["findings"]);
    let unmentioned = expect.mentions.iter().filter(|pattern| {
        let pattern = Regex::new(&format!("(?is){pattern}")).unwrap();
        !findings.iter().any(|it| pattern.is_match(it["message"].as_str().unwrap()))
    });
    let mut faults: Vec<String> = unmentioned.map(|it| format!("no finding mentions /{it}/")).collect();
    if let Some(blamed) = &expect.blames {
        let line = text.lines().position(|it| it.contains(blamed)).unwrap() + 1;
        let mut locations =
            findings.iter().filter(|it| it["severity"] != "note").flat_map(|it| items(&it["locations"]));
        faults
            .extend((!locations.any(|it| it["line"] == line)).then(|| format!("line {line} is not blamed")));
    }
    faults
}

fn outcome_faults(plan: &Value, expect: &Expect) -> Vec<String> {
    let mut faults = Vec::new();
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
