//! Checks plans against a real kube-scheduler.
//!
//! `DRYFIT_SCHEDULER_SEEDS` is the number of scenarios, or a range of seeds like `17..18`.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, thread};

use anyhow::{Context, Error, Result, ensure};
use dryfit_conformance::control_plane::{Components, ControlPlane, Programs, wait_for};
use dryfit_conformance::scenario::{Profile, Scenario, generate};
use dryfit_conformance::scheduler::{Check, Counts, Fault};
use dryfit_engine::report::{Binding, Plan};
use serde_json::json;

/// A control plane is often idle, waiting for one of its programs.
const CONTROL_PLANES: usize = 2;

/// Unlike `eprintln!`, this shows at once, and also when the test passes.
fn say(line: &str) -> Result<()> {
    Ok(writeln!(io::stderr(), "{line}")?)
}

/// Whether the programs are there. Only CI must have them.
fn has_programs() -> Result<bool> {
    let Err(error) = Programs::find() else { return Ok(true) };
    ensure!(!env::var("CI").is_ok_and(|ci| ci == "true"), error);
    say(&format!("Skipped: {error}"))?;
    Ok(false)
}

fn seeds() -> Result<Range<u64>> {
    let Ok(text) = env::var("DRYFIT_SCHEDULER_SEEDS") else { return Ok(0..200) };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let seeds = start.parse().ok().zip(end.parse().ok()).map(|(start, end)| start..end);
    seeds.filter(|seeds| !seeds.is_empty()).context("DRYFIT_SCHEDULER_SEEDS is neither a count nor a range")
}

/// Takes seeds until there are none, or one fails.
fn check_seeds(seeds: &Mutex<Range<u64>>) -> Result<Counts> {
    let seeds = || seeds.lock().expect("no thread panics with the lock");
    let next = || seeds().next();
    let (mut check, mut total) = (Check::start()?, Counts::default());
    while let Some(seed) = next() {
        let scenario = generate(seed, Profile::Any);
        match check.run(&scenario) {
            Ok(counts) => total += counts,
            Err(error) => {
                *seeds() = 0..0;
                say(&format!("Seed {seed} fails: {error:#}"))?;
                return Err(with_manifest(&mut check, scenario, error).context(format!("seed {seed}")));
            }
        }
    }
    Ok(total)
}

/// Prints the manifest, shrunk if the error is a disagreement, and returns the error that it gives.
fn with_manifest(check: &mut Check, mut scenario: Scenario, mut error: Error) -> Error {
    if let Some(fault) = Fault::of(&error) {
        let smaller = check.shrink(scenario.clone(), fault);
        if let Err(own) = check.run(&smaller) {
            (scenario, error) = (smaller, own);
        }
    }
    eprintln!("# {error:#}\n{}", scenario.to_yaml());
    error
}

#[test]
fn kube_scheduler_agrees_on_generated_scenarios() -> Result<()> {
    if !has_programs()? {
        return Ok(());
    }
    let (seeds, mut total) = (Mutex::new(seeds()?), Counts::default());
    let outcomes = thread::scope(|scope| {
        let threads = [(); CONTROL_PLANES].map(|()| scope.spawn(|| check_seeds(&seeds)));
        threads.map(|thread| thread.join().expect("a check does not panic"))
    });
    for outcome in outcomes {
        total += outcome?;
    }
    say(&format!("kube-scheduler agrees: {total:?}"))
}

#[test]
fn kube_scheduler_agrees_on_kept_manifests() -> Result<()> {
    if !has_programs()? {
        return Ok(());
    }
    let (mut check, mut total) = (Check::start()?, Counts::default());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("kept"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            let scenario = Scenario::from_yaml(&fs::read_to_string(&path)?)?;
            total += check.run(&scenario).with_context(|| path.display().to_string())?;
        }
    }
    ensure!(total.scenarios > 0, "no manifest is kept");
    say(&format!("kube-scheduler agrees: {total:?}"))
}

/// Two replicas that repel each other, and so get a node each.
const REPELLING_REPLICAS: &str = "
{apiVersion: dryfit/v1, kind: Scenario, spec: {region: us-east-1}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: app, resources: {requests: {cpu: 100m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
";

#[test]
fn a_wrong_plan_is_caught() -> Result<()> {
    if !has_programs()? {
        return Ok(());
    }
    let scenario = Scenario::from_yaml(REPELLING_REPLICAS)?;
    let (mut check, plan) = (Check::start()?, scenario.simulate().plan());
    let mut fault_after = |change: &dyn Fn(&mut Plan)| {
        let mut plan = plan.clone();
        change(&mut plan);
        match check.replay(&scenario.objects, &plan) {
            Ok(_) => Ok(None),
            Err(error) => Fault::of(&error).map(Some).ok_or(error),
        }
    };
    fn bindings(plan: &mut Plan) -> &mut Vec<Binding> {
        &mut plan.passes.as_mut().expect("a trace")[0].bindings
    }

    let share_a_node = |plan: &mut Plan| bindings(plan)[1].node = bindings(plan)[0].node.clone();
    assert_eq!(fault_after(&share_a_node)?, Some(Fault::TooLax));
    assert_eq!(fault_after(&|plan| drop(bindings(plan).pop()))?, Some(Fault::TooStrict));
    let miscount = |plan: &mut Plan| drop(plan.nodes[0].requested.insert("cpu".into(), "101m".into()));
    assert_eq!(fault_after(&miscount)?, Some(Fault::Requests));
    assert_eq!(fault_after(&|plan| plan.workloads[0].pending = 1)?, Some(Fault::Admission));
    assert_eq!(fault_after(&|_| {})?, None);
    Ok(())
}

#[test]
fn a_control_plane_runs_its_components_and_is_wiped() -> Result<()> {
    if !has_programs()? {
        return Ok(());
    }
    let components = Components {
        scheduler: Some(json!({})),
        controllers: vec!["job-controller".into()],
        ..Components::default()
    };
    let plane = ControlPlane::start(&components)?;
    let client = plane.client();
    let objects = [
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "widgets.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Cluster",
                "names": {"kind": "Widget", "plural": "widgets"},
                "versions": [{
                    "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                }],
            },
        }),
        json!({
            "apiVersion": "example.com/v1",
            "kind": "Widget",
            "metadata": {"name": "held", "finalizers": ["example.com/hold"]},
            "status": {"ready": true},
        }),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}),
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"pods": "1"}}}),
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": "report", "namespace": "shop"},
            "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "app"}]}}},
        }),
    ];
    for object in &objects {
        client.create(object)?;
    }
    assert_eq!(client.list("example.com/v1", "Widget")?[0]["status"]["ready"], true);
    wait_for("the Job's pod to be bound", || {
        Ok(client.list("v1", "Pod")?.into_iter().find(|pod| pod["spec"]["nodeName"] == "a"))
    })?;

    client.wipe()?;
    for object in &objects[1..] {
        assert_eq!(client.get(object)?, None);
    }
    Ok(())
}
