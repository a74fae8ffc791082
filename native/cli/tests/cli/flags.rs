//! Each flag changes the answer as it says.

use std::fs;

use serde_json::Value;

use crate::{Folder, items, piped, root, stuck, warned, working};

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
fn an_outage_moves_the_nodes() {
    let first = |flags, field: &str| plan(flags, crate::WEB)["nodes"][0][field].clone();
    assert_eq!(first("", "capacityType"), "spot");
    assert_eq!(first("--no-spot", "capacityType"), "on-demand");
    let zone = first("", "zone");
    let moved =
        plan(&format!("--zone-down {}", zone.as_str().unwrap()), crate::WEB)["nodes"][0]["zone"].clone();
    assert!(moved.is_string() && moved != zone, "{moved}");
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

#[test]
fn the_namespace_is_for_objects_that_name_none() {
    let bare = working().replace(", namespace: shop", "");
    assert_eq!(plan("-n team", &bare)["workloads"][0]["id"], "team/web");
    assert_eq!(plan("--namespace team", &working())["workloads"][0]["id"], "shop/web");
    piped("plan -n Team/a", &bare).assert_refused(&["Team/a", "not a namespace"]);
}

#[test]
fn warnings_fail_only_if_denied_and_not_allowed() {
    for command in ["plan", "plan -o sarif", "explain", "types -"] {
        assert_eq!(piped(command, &warned()).status, 0, "{command}");
        let denied = piped(&format!("{command} --deny warnings"), &warned());
        assert!(denied.status == 1 && denied.stderr.contains("1 warning"), "{command}: {denied:?}");
        assert_eq!(piped(&format!("{command} --deny warnings"), &working()).status, 0, "{command}");
    }
    let allowed = piped("plan --deny warnings --allow assumptions,duplicate-key -o json", &warned());
    assert_eq!((allowed.status, items(&allowed.json()["findings"]).len()), (0, 0), "{allowed:?}");
    assert_eq!(piped("plan --allow too-small", &stuck()).status, 1);
}

#[test]
fn a_code_is_described_and_an_unknown_one_gets_the_nearest() {
    assert!(piped("codes taint", "").stdout.contains("toleration"));
    assert!(piped("codes", "").stdout.contains("duplicate-key"));
    for args in ["codes duplicate-kye", "plan --allow duplicate-kye"] {
        piped(args, &working()).assert_refused(&["duplicate-kye", "duplicate-key"]);
    }
}

#[test]
fn empty_input_can_be_allowed_but_broken_input_cannot() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}}";
    assert_eq!(piped("plan --allow-empty", service).status, 0);
    piped("plan --allow-empty", "kind: Pod\nmetadata: a: b").assert_refused(&["<stdin>:2:"]);
}
