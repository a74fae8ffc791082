//! Each flag changes the answer as it says.

use std::fs;

use serde_json::Value;

use crate::{Folder, items, piped, root, working};

fn plan(flags: &str, input: &str) -> Value {
    piped(&format!("plan -o json {flags}"), input).json()
}

#[test]
fn the_region_flag_wins_over_the_scenario() {
    let input = working() + "---\n{apiVersion: dryfit/v1, kind: Scenario, spec: {region: eu-west-1}}";
    assert_eq!(plan("", &input)["region"], "eu-west-1");
    assert_eq!(plan("--region us-west-2", &input)["region"], "us-west-2");
}

#[test]
fn a_catalog_sets_the_region_and_prices() {
    let snapshot = fs::read_to_string(root().join("catalog-snapshots/eu-north-1.txt")).unwrap();
    let folder = Folder::with(&[("own.txt", snapshot.replace("\tUSD", "\tSEK").as_bytes())]);
    let plan = folder.run("plan --catalog own.txt -o json", &working()).json();
    assert_eq!((&plan["region"], &plan["summary"]["currency"]), (&"eu-north-1".into(), &"SEK".into()));
    assert!(folder.run("plan --catalog own.txt", &working()).stdout.contains(" SEK an hour"));
    folder
        .run("plan --catalog own.txt --region us-west-2", &working())
        .assert_refused(&["eu-north-1", "us-west-2"]);
}

#[test]
fn replica_counts_can_be_chosen() {
    let input = working()
        + "---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 9
";
    for (flags, pods) in
        [("", 3), ("--replicas min", 2), ("--replicas max", 9), ("--replicas max --scale shop/web=5", 5)]
    {
        assert_eq!(plan(flags, &input)["summary"]["pods"], pods, "{flags}");
    }
}

#[test]
fn passes_stop_the_plan_early() {
    let input =
        fs::read_to_string(root().join("tests/cases/one-replica-per-instance-type/input.yaml")).unwrap();
    assert_eq!(plan("--passes 2", &input)["summary"]["scheduled"], 2);
}

#[test]
fn a_trace_is_given_only_when_asked_for() {
    assert_eq!(plan("", &working()).get("passes"), None);
    assert_eq!(plan("--trace", &working())["passes"][0]["claims"][0]["nodePool"], "general");
    assert!(piped("plan --trace", &working()).stdout.contains("A NodeClaim of general for 3 pods"));
}

#[test]
fn the_karpenter_version_can_be_chosen() {
    assert_eq!(plan("--karpenter-version v1.0.2", &working())["karpenterVersion"], "v1.0.2");
}

#[test]
fn explain_is_narrowed_by_workload_pool_and_type() {
    let others = working().replace("name: web", "name: api").replace("name: general", "name: spare");
    let args = "explain -o json --workload web --pool spare --type m5.?large --type t3.nano";
    let explanation = piped(args, &format!("{}---\n{others}", working())).json();
    let [workload] = items(&explanation["workloads"]) else { panic!("{explanation}") };
    let [pool] = items(&workload["pools"]) else { panic!("{workload}") };
    assert_eq!((&workload["id"], &pool["name"]), (&"shop/web".into(), &"spare".into()));
    let types = items(&pool["types"])
        .iter()
        .map(|it| (it["name"].as_str().unwrap(), items(&it["reasons"]).is_empty()));
    assert_eq!(types.collect::<Vec<_>>(), [("m5.xlarge", true), ("t3.nano", false)]);
}
