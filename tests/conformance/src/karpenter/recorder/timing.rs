//! How long real Karpenter's solver takes over one pass, on all that us-east-1 sells.

use std::path::Path;
use std::thread;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Recorder, Tools, controller, metrics, passes, settle, wait};
use crate::control_plane::wait_for;
use crate::karpenter::objects::{kind, text};
use crate::karpenter::recording::Recording;

const REGION: &str = "us-east-1";
const HISTOGRAM: &str = "karpenter_scheduler_scheduling_duration_seconds";
/// After this Karpenter leaves the rest of the pods to its next pass.
const TIMEOUT_SECONDS: f64 = 60.0;

#[derive(Debug, Serialize)]
pub struct Timing {
    /// The solver alone, without listing the pods, building the topology or writing the claims.
    pub seconds: f64,
    pub finished: bool,
    pub placed: u64,
    pub claims: u64,
}

/// The manifest has pools, node classes and Pods that are marked Unschedulable.
pub fn first_pass(tools: &Tools, manifest: &str) -> Result<Timing> {
    let snapshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../catalog-snapshots");
    let recorder = Recorder::serving(tools, &snapshots, REGION)?;
    let client = recorder.plane.client();
    recorder
        .aws
        .open_account(&json!({"launchingPools": [], "pricesFirst": true, "kubernetesVersion": "1.35"}))?;
    for document in serde_yaml::Deserializer::from_str(manifest) {
        let mut object = Value::deserialize(document)?;
        if kind(&object) == "EC2NodeClass" {
            // A role would have to exist in IAM.
            object["spec"]["instanceProfile"] = json!("nodes");
            object["spec"].as_object_mut().map(|spec| spec.remove("role"));
        }
        client.create(&object)?;
    }
    client.create(&passes::gate())?;

    // Karpenter gets every core, and as many workers.
    let cores = thread::available_parallelism()?.get();
    let settings = json!({
        "GOMAXPROCS": cores.to_string(),
        "CPU_REQUESTS": (cores * 1000).to_string(),
        "LOG_LEVEL": "info",
    });
    let scenario =
        json!({"kind": "Scenario", "spec": {"region": REGION, "karpenter": {"settings": settings}}});
    let setup = Recording { objects: vec![scenario], ..Recording::default() };
    let (mut karpenter, _) =
        controller::start(&recorder.karpenter, &recorder.plane, &recorder.aws.endpoint, &setup)?;
    wait("the pools' readiness", || karpenter.ensure_running().and_then(|()| settle::pools(client)))?;
    client.remove(&passes::gate())?;

    let logged = |log: &str, message: &str| -> Option<Value> {
        serde_json::from_str(log.lines().find(|line| line.contains(message))?).ok()
    };
    let (found, computed) = wait_for("a pass", || {
        karpenter.ensure_running()?;
        let log = karpenter.log();
        Ok(logged(&log, "found provisionable pod(s)").zip(logged(&log, "computed new nodeclaim(s)")))
    })?;
    let (count, sum) = wait("the pass's metrics", || Ok(histogram()?.filter(|&(count, _)| count >= 2.0)))?;
    ensure!(count == 2.0, "Karpenter made more than one pass");
    // The histogram has the solver once by itself, and once within the whole step that the log times.
    let whole = go_seconds(text(&found["duration"])).with_context(|| format!("no duration in {found}"))?;
    let (seconds, number) = (sum - whole, |field: &str| computed[field].as_u64().context("no count"));
    ensure!(0.0 < seconds && seconds <= whole, "{HISTOGRAM} has {sum} s for a step of {whole} s");
    let finished = seconds < TIMEOUT_SECONDS;
    Ok(Timing { seconds, finished, placed: number("pods")?, claims: number("nodeclaims")? })
}

/// The provisioner's count and sum.
fn histogram() -> Result<Option<(f64, f64)>> {
    let page = metrics::page()?;
    let value =
        |part: &str| metrics::value(&page, &format!("{HISTOGRAM}_{part}{{controller=\"provisioner\"}} "));
    Ok(value("count").zip(value("sum")))
}

/// A duration of a millisecond or more, as Go prints it.
fn go_seconds(duration: &str) -> Option<f64> {
    if let Some(milliseconds) = duration.strip_suffix("ms") {
        return Some(milliseconds.parse::<f64>().ok()? / 1e3);
    }
    let (minutes, seconds) = duration.split_once('m').unwrap_or(("0", duration));
    Some(minutes.parse::<f64>().ok()? * 60.0 + seconds.strip_suffix('s')?.parse::<f64>().ok()?)
}
