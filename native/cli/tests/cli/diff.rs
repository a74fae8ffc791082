//! `dryfit diff`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{Folder, POOL, Run, WEB, exposed, items, misspelt, stuck, warned, working};

pub fn diff(old: &str, new: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("old.yaml", old.as_bytes()), ("new.yaml", new.as_bytes())]);
    folder.run(&format!("diff old.yaml new.yaml {flags}"), "")
}

fn report(old: &str, new: &str) -> (i32, Value) {
    let run = diff(old, new, "-o json");
    (run.status, run.json())
}

#[test]
fn pods_that_become_pending_fail_with_their_cause() {
    let (status, diff) = report(&working(), &stuck());
    let workload = &diff["workloads"][0];
    assert_eq!((status, &workload["newlyPending"]), (1, &json!(3)));
    assert_eq!(workload["causes"][0]["code"], "too-small");
    assert_eq!(workload["causes"][0]["locations"][0]["file"], "new.yaml");

    let (status, diff) = report(&stuck(), &stuck().replace("replicas: 3", "replicas: 5"));
    assert_eq!((status, &diff["workloads"][0]["newlyPending"]), (1, &json!(2)));
    assert_eq!((items(&diff["newFindings"]).len(), items(&diff["workloads"][0]["causes"]).len()), (0, 1));
}

#[test]
fn what_was_wrong_before_does_not_fail() {
    let broken = "kind: Pod\nmetadata: a: b\n---\n";
    let old = format!("{broken}{}", stuck());
    let new =
        format!("# Every line moves.\n{}", old.replace("replicas: 3", "replicas: 2").replace("40", "50"));
    let (status, diff) = report(&old, &new);
    assert_eq!((status, &diff["newFindings"], &diff["resolvedFindings"]), (0, &json!([]), &json!([])));
    assert_eq!(diff["workloads"][0]["newlyPlaced"], 0, "a pod that is gone is not placed");
    assert_eq!(report(&old, &format!("{broken}{old}")).0, 1, "a second error of the same kind is new");
}

#[test]
fn findings_that_come_of_trying_fixes_are_on_both_sides() {
    for input in [exposed(), working().replace("[c5, m5]", "[c55]")] {
        let (status, diff) = report(&input, &input);
        assert_eq!((status, &diff["newFindings"], &diff["resolvedFindings"]), (0, &json!([]), &json!([])));
    }
}

#[test]
fn the_next_cause_of_the_same_pending_pods_is_not_worse() {
    let tainted = stuck()
        .replace("      requirements:", "      taints: [{key: a, effect: NoSchedule}]\n      requirements:");
    let (status, diff) = report(&tainted.replace("cpu: 40", "cpu: 1"), &stuck());
    assert_eq!((status, &diff["newFindings"][0]["code"]), (0, &json!("too-small")));
}

#[test]
fn a_mended_workload_is_placed() {
    let (status, diff) = report(&stuck(), &working());
    assert_eq!((status, &diff["workloads"][0]["newlyPlaced"]), (0, &json!(3)));
    assert_eq!(diff["resolvedFindings"][0]["code"], "too-small");
}

#[test]
fn types_nodes_and_price_are_compared_but_fail_nothing() {
    let (status, diff) = report(&working(), &working().replace("[c5, m5]", "[r5, m5]"));
    let pool = json!({
        "name": "general", "old": 6, "new": 6,
        "typesGained": ["r5.2xlarge", "r5.large", "r5.xlarge"],
        "typesLost": ["c5.2xlarge", "c5.large", "c5.xlarge"],
    });
    assert_eq!((status, &diff["pools"], &diff["hourlyCostChange"]), (0, &json!([pool]), &json!(0.011)));
    let nodes: Value =
        items(&diff["nodes"]).iter().map(|it| json!([it["instanceType"], it["old"], it["new"]])).collect();
    assert_eq!(nodes, json!([["c5.large", 1, 0], ["m5.large", 0, 1]]));
}

#[test]
fn only_new_warnings_are_denied() {
    assert_eq!(diff(&working(), &warned(), "").status, 0);
    assert_eq!(diff(&working(), &warned(), "--deny warnings").status, 1);
    assert_eq!(diff(&warned(), &warned(), "--deny warnings").status, 0);
}

#[test]
fn one_side_may_be_empty() {
    let placed = working() + "---\n{apiVersion: dryfit/v1, kind: Scenario, spec: {region: eu-west-1}}";
    let (status, added) = report("", &placed);
    assert_eq!(
        (status, &added["workloads"][0]["old"], &added["old"]["region"]),
        (0, &json!(null), &json!("eu-west-1"))
    );
    assert_eq!(report(&placed, "").0, 0);
    assert_eq!(report(&placed, "kind: Pod\nmetadata: a: b").0, 1);
    diff("", "", "").assert_refused(&["Nothing"]);
    assert_eq!(diff("", &placed, "--scale shop/web=7 -o json").json()["new"]["summary"]["pods"], 7);
    diff("", &placed, "--scale shop/api=7").assert_refused(&["shop/api"]);
}

#[test]
fn text_with_no_manifest_is_not_an_empty_side() {
    for text in ["Error: template: web.yaml:12: nil pointer", "replicaCount: 3", "404 page not found"] {
        diff(&working(), text, "").assert_refused(&["new.yaml", "no manifest"]);
        diff(text, &working(), "").assert_refused(&["old.yaml", "no manifest"]);
    }
    let other_kind = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    let empty_list = r#"{"apiVersion": "v1", "kind": "List", "items": []}"#;
    for text in ["---\r\n# Source: web.yaml\r\n", other_kind, empty_list] {
        let (status, report) = report(&working(), text);
        assert_eq!((status, &report["new"]["summary"]["pods"]), (0, &json!(0)), "{text}");
    }
}

#[test]
fn each_checkout_has_its_own_base_files() {
    let narrowed = POOL.replace("[c5, m5]", "[m5]");
    let folder = Folder::with(&[
        ("old/dryfit.toml", b"base = ['pool.yaml']"),
        ("old/pool.yaml", POOL.as_bytes()),
        ("old/apps/web.yaml", WEB.as_bytes()),
        ("new/dryfit.toml", b"base = ['pool.yaml']"),
        ("new/pool.yaml", narrowed.as_bytes()),
        ("new/apps/web.yaml", WEB.as_bytes()),
    ]);
    let diff = folder.run_in("new", "diff ../old/apps apps -o json").json();
    assert_eq!(diff["pools"][0]["typesLost"], json!(["c5.2xlarge", "c5.large", "c5.xlarge"]));
}

#[test]
fn as_text() {
    let new = working().replace("[c5, m5]", "[r5, m5]").replace("replicas: 3", "replicas: 9");
    assert_snapshot!(diff(&working(), &new, "--region us-west-2").stdout);
}

#[test]
fn as_markdown() {
    assert_snapshot!(diff(&working(), &misspelt(), "--region us-west-2 -o markdown").stdout);
}

#[test]
fn deleting_a_pool_is_the_headline_and_its_nodes_are_listed() {
    let old = crate::consolidate::cluster();
    let new = old.replacen("name: general", "name: renamed", 1);
    let run = diff(&old, &new, "");
    assert!(
        run.stdout.starts_with("! Deleting 1 NodePool removes ALL its nodes, outside any budget"),
        "{}",
        run.stdout
    );
    let held = run.stdout.lines().find(|line| line.trim_start().starts_with("held")).unwrap();
    assert!(
        held.contains("1 fit, but held: do-not-disrupt") && held.contains("NodePool general is deleted"),
        "{held}"
    );
    assert!(diff(&old, &new, "-o markdown").stdout.contains("#### Running nodes"));
    assert_eq!((run.status, diff(&old, &new, "--deny warnings").status), (0, 1));
}
