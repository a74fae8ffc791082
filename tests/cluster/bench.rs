//! What `cargo xtask bench-controller` runs. No scheduler or kubelet takes part: the objects are
//! written as those would leave them, so the machine is left to the controller and the API server.

use std::fs;
use std::thread;

use anyhow::{Context, Result, ensure};
use dryfit_conformance::control_plane::{Client, Components, ControlPlane};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::ensure_eq;
use crate::harness::audit::Audit;
use crate::harness::aws::Aws;
use crate::harness::controller::Controller;
use crate::harness::objects::*;
use crate::harness::{Json, chart, root, wait_for};

const REGION: &str = "us-east-1";
const APPS: usize = 50;
const TEAMS: usize = 10;
const PENDING_PODS: usize = 5_000;
const MOST_SECONDS: f64 = 2.0;
const NODES: usize = 1_000;
const PODS: usize = 30_000;
const MOST_MEGABYTES: f64 = 300.0;
const WRITERS: usize = 8;

struct Bench {
    plane: ControlPlane,
    aws: Aws,
    audit: Audit,
    _folder: TempDir,
}

impl Bench {
    /// With the chart's defaults, and one pool that allows three categories of types.
    fn start(mode: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (audit, flags) = Audit::new(folder.path())?;
        let plane =
            ControlPlane::start(&Components { api_server_flags: flags.into(), ..Components::default() })?;
        let aws = Aws::start()?;
        aws.0.open_account(&json!({"scenario": {"region": REGION}}))?;
        let bench = Self { plane, aws, audit, _folder: folder };
        bench.install(mode)?;
        bench.create(
            TEAMS,
            |at| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": format!("team-{at}")}}),
        )?;
        bench.plane.client().create(&class("general"))?;
        bench
            .plane
            .client()
            .create(&pool("general", &[("karpenter.k8s.aws/instance-category", &["c", "m", "r"])]))?;
        Ok(bench)
    }

    fn install(&self, mode: &str) -> Result<()> {
        let (folder, values) =
            (chart::folder().display().to_string(), format!("mode={mode},clusterName={CLUSTER_NAME}"));
        chart::helm_ok(&self.plane, &["upgrade", "--install", chart::NAME, &folder, "--set", &values])
            .map(drop)
    }

    /// Returns once it has the live catalog.
    fn run(&self) -> Result<Controller> {
        let mut controller =
            Controller::start(&self.plane, "dryfit-0", &self.aws.0.endpoint, REGION, &[].into())?;
        controller.wait_until_ready()?;
        controller.wait_for_metric("dryfit_catalog_refreshed_timestamp_seconds", 1.0)?;
        Ok(controller)
    }

    fn create(&self, count: usize, object: impl Fn(usize) -> Value + Sync) -> Result<()> {
        let write = |client: Client, first| {
            (first..count).step_by(WRITERS).try_for_each(|at| client.create(&object(at)).map(drop))
        };
        thread::scope(|scope| {
            let (write, client) = (&write, self.plane.client());
            let writers: Vec<_> =
                (0..WRITERS).map(|first| scope.spawn(move || write(client.twin(), first))).collect();
            writers.into_iter().try_for_each(|writer| writer.join().ok().context("a writer panicked")?)
        })
    }
}

/// Fills in the objects of the command line's benchmark, which are as a real cluster stores them.
fn template(name: &str) -> Result<impl Fn(usize, usize, usize) -> Value + Sync> {
    let mut object: Value =
        serde_yaml::from_slice(&fs::read(root().join("xtask/src/bench/dump").join(name))?)?;
    ["resourceVersion", "uid"].into_iter().for_each(|key| _ = object["metadata"][key].take());
    let text = object.to_string();
    Ok(move |serial: usize, app: usize, node: usize| {
        let fields = [("SERIAL", serial), ("APP", app), ("TEAM", app % TEAMS), ("NODE", node)];
        let text =
            fields.iter().fold(text.replace("ZONE", ["a", "b", "c"][node % 3]), |text, (key, value)| {
                text.replace(key, &value.to_string())
            });
        serde_json::from_str(&text).expect("digits keep it JSON")
    })
}

pub fn claims() -> Result<()> {
    let (bench, pod) = (Bench::start("provision")?, template("pod.yaml")?);
    let client = bench.plane.client();
    // It keeps the pods for one batch.
    client.create(&karpenters_lease())?;
    bench.create(PENDING_PODS, |at| {
        let (app, mut pod) = (at % APPS, pod(at, at % APPS, 0));
        pod["spec"]["nodeName"].take();
        let requests =
            json!({"cpu": format!("{}m", 250 << (app % 4)), "memory": format!("{}Mi", 512 << (app % 5))});
        pod["spec"]["containers"][0]["resources"] = json!({"requests": requests});
        pod["status"] =
            json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]});
        pod
    })?;
    let mut controller = bench.run()?;
    controller.wait_for_metric("dryfit_advice_runs_total", 1.0)?;
    client.delete(&karpenters_lease())?;
    let has_claims = |line: &Value| line["claims"].as_u64().is_some_and(|count| count > 0);
    let written =
        wait_for("the claims", || Ok(controller.logged("claims written").into_iter().find(has_claims)))?;
    let batches = controller.logged("batch closed");
    let closed = batches
        .iter()
        .rfind(|it| it["timestamp"].text() <= written["timestamp"].text())
        .context("no batch")?;
    drop(controller);

    // The end and the counts are the API server's, not the controller's.
    let claims = client.list("karpenter.sh/v1", "NodeClaim")?;
    let pods: usize = claims
        .iter()
        .filter_map(|it| it["spec"]["resources"]["requests"]["pods"].text().parse::<usize>().ok())
        .sum();
    ensure_eq!(pods, PENDING_PODS);
    let requests = bench.audit.requests()?;
    let last = requests
        .iter()
        .filter(|it| it.verb == "create" && it.resource == "nodeclaims")
        .map(|it| &it.time)
        .max();
    let [start, end] =
        [closed["timestamp"].text(), last.context("no claim was created")?].map(humantime::parse_rfc3339);
    let seconds = end?.duration_since(start?)?.as_secs_f64();
    println!(
        "\n{PENDING_PODS} pods had their {} claims {seconds:.2} s after the batch closed; planning took {} ms of that",
        claims.len(),
        written["planning_milliseconds"]
    );
    ensure!(seconds <= MOST_SECONDS, "the target is {MOST_SECONDS} s");
    Ok(())
}

pub fn memory() -> Result<()> {
    let (bench, pod, node) = (Bench::start("advise")?, template("pod.yaml")?, template("node.yaml")?);
    bench.create(NODES, |at| node(at, 0, at))?;
    bench.create(PODS, |at| pod(at, at / 100, at % NODES))?;
    // So that each mode has to plan on the whole cluster.
    bench.create(1, |_| {
        let mut pod = pod(PODS, 0, 0);
        pod["spec"]["nodeName"].take();
        pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] = json!("12");
        pod["status"] =
            json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]});
        pod
    })?;
    let mut most = 0.0_f64;
    for (mode, counter) in [("advise", "dryfit_advice_runs_total"), ("provision", "dryfit_passes_total")] {
        bench.install(mode)?;
        let mut controller = bench.run()?;
        controller.wait_for_metric(counter, 2.0)?;
        ensure!(
            controller.metric("dryfit_watched_objects")? >= (NODES + PODS) as f64,
            "it does not watch them all"
        );
        let status =
            fs::read_to_string(format!("/proc/{}/status", controller.id())).context("this needs Linux")?;
        let [peak, now, files] = ["VmHWM:", "VmRSS:", "RssFile:"].map(|key| {
            let line = status.lines().find_map(|line| line.strip_prefix(key));
            line.and_then(|it| it.trim_end_matches("kB").trim().parse::<f64>().ok())
                .map_or(f64::INFINITY, |it| it * 1024.0 / 1e6)
        });
        println!(
            "\n{mode}, {NODES} nodes and {PODS} pods: {peak:.0} MB at the peak, {now:.0} MB at the end, {files:.0} MB of it code"
        );
        most = most.max(peak);
        controller.stop()?;
    }
    ensure!(most < MOST_MEGABYTES, "the target is {MOST_MEGABYTES} MB");
    Ok(())
}
