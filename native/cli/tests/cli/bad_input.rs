//! Every mistake gets its file, line and cause, and what can be planned still is.

use serde_json::Value;

use crate::{Folder, POOL, WEB, items, piped, working};

/// The one error of planning `bad.yaml` beside a working input.
#[track_caller]
fn error_beside_good_input(bad: &str, line: u32) -> String {
    let text = format!("{bad}\n---\n{}", working());
    let folder = Folder::with(&[("bad.yaml", text.as_bytes())]);
    let run = folder.run("plan bad.yaml -o json", "");
    let plan = run.json();
    assert_eq!((run.status, &plan["summary"]["scheduled"]), (1, &3.into()), "{run:?}");
    let errors: Vec<&Value> =
        items(&plan["findings"]).iter().filter(|it| it["severity"] == "error").collect();
    let [error] = errors[..] else { panic!("{errors:#?}") };
    let location = &error["locations"][0];
    assert_eq!((&location["file"], &location["line"]), (&"bad.yaml".into(), &line.into()));
    let text = folder.run("plan bad.yaml", "").stdout;
    assert!(text.contains(&format!("--> bad.yaml:{line}:")), "{text}");
    error["message"].as_str().unwrap().into()
}

#[test]
fn broken_yaml_spares_the_other_documents() {
    let message = error_beside_good_input("apiVersion: v1\nkind: Pod\nmetadata: a: b", 3);
    assert!(message.contains("YAML"), "{message}");
}

#[test]
fn a_wrong_type_names_its_field() {
    let bad = WEB.replace("name: web", "name: api").replace("replicas: 3", "replicas: many");
    let message = error_beside_good_input(&bad, 5);
    assert!(message.contains("replicas") && message.contains("many"), "{message}");
}

#[test]
fn an_unknown_region_in_a_scenario_is_a_finding() {
    let message =
        error_beside_good_input("apiVersion: dryfit/v1\nkind: Scenario\nspec:\n  region: us-wets-2", 4);
    assert!(message.contains("us-wets-2"), "{message}");
}

#[test]
fn an_unknown_region_flag_gets_the_nearest_region() {
    piped("plan --region eu-wets-1 -o json", &working()).assert_refused(&["eu-wets-1", "eu-west-1"]);
}

#[test]
fn nothing_usable_exits_with_2_and_the_cause() {
    piped("plan -o json", "").assert_refused(&["Nothing to plan", "<stdin>"]);
    piped("explain -o json", "kind: Pod\nmetadata: a: b").assert_refused(&["<stdin>:2:", "metadata: a: b"]);
    piped("types -", "{apiVersion: v1, kind: Service, metadata: {name: web}}").assert_refused(&["Nothing"]);
}

#[test]
fn an_object_that_is_refused_is_reported_and_fixed_even_alone() {
    let refused = format!("{POOL}  weight: 0\n");
    let run = piped("plan -o json", &refused);
    assert_eq!((run.status, &run.json()["findings"][0]["locations"][0]["line"]), (1, &13.into()));
    let run = piped("fix", &refused);
    assert_eq!((run.status, run.stdout.as_str()), (0, POOL));
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = Folder::with(&[
        ("pool.yaml", POOL.as_bytes()),
        ("binary.yaml", b"kind: Pod\n\x8b\x08\0\n"),
        ("wide.yaml", b"\xff\xfek\0i"),
        ("docs/README.md", b""),
    ]);
    folder.run("plan pool.yaml missing.yaml", "").assert_refused(&["Cannot read missing.yaml"]);
    folder.run("plan pool.yaml binary.yaml", "").assert_refused(&["binary.yaml:2:", "UTF-8"]);
    folder.run("plan wide.yaml", "").assert_refused(&["wide.yaml is UTF-16"]);
    folder.run("plan docs", "").assert_refused(&["docs holds no .yaml"]);
    folder.run("plan pool.yaml --catalog pool.yaml", "").assert_refused(&["pool.yaml:1:", "snapshot"]);
}

#[test]
fn a_wrong_call_says_what_is_wrong() {
    for (args, word) in [
        ("plan --packing tightest", "karpenter"),
        ("plan --passes 0", "--passes"),
        ("plan --scale shop/web", "shop/web=20"),
        ("plan --scale shop/api=2", "shop/web"),
        ("plan --karpenter-version newest", "newest"),
        ("explain --workload api", "shop/web"),
        ("explain --pool gpu", "general"),
        ("explain --type m5.large --type m55.*", "m55.*"),
    ] {
        piped(args, &working()).assert_refused(&[word]);
    }
}
