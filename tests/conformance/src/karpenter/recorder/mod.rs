//! Records real Karpenter's first passes, on a real API server and the local AWS.

mod controller;
mod disruption;
mod log;
mod metrics;
mod passes;
mod settle;
mod stage;
pub mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use self::passes::Passes;
use super::agreement::Agreement;
use super::objects::{name, of_kind, text};
use super::prediction::Prediction;
use super::recording::{Recording, catalog_folder};
use crate::control_plane::{Components, ControlPlane, Process, Programs};
use crate::local_aws::LocalAws;

const PATIENCE: Duration = Duration::from_secs(90);
const LEAST_RUNS: u32 = 2;

/// What the recorder cannot bring along.
#[derive(Clone, Debug, clap::Args)]
pub struct Tools {
    /// The controller of Karpenter for AWS
    #[arg(long, value_name = "FILE")]
    pub karpenter: PathBuf,
    /// A folder of its CRDs; repeat it for more
    #[arg(long, value_name = "FOLDER", required = true)]
    pub crds: Vec<PathBuf>,
    /// A Python that has tests/aws/requirements.txt installed
    #[arg(long, value_name = "FILE", default_value = "python3")]
    pub python: PathBuf,
}

/// Keeps its servers from one scenario to the next. Karpenter is started afresh for each.
pub struct Recorder {
    karpenter: PathBuf,
    aws: LocalAws,
    _controller_manager: Process,
    plane: ControlPlane,
}

impl Recorder {
    /// Karpenter's metrics and health probes listen on every interface, so this refuses to start where
    /// there is any but loopback.
    pub fn start(tools: &Tools, region: &str) -> Result<Self> {
        Self::serving(tools, &catalog_folder(), region)
    }

    fn serving(tools: &Tools, snapshots: &Path, region: &str) -> Result<Self> {
        let interfaces = fs::read_to_string("/proc/net/dev")?;
        let mut names = interfaces.lines().filter_map(|line| Some(line.split_once(':')?.0.trim()));
        ensure!(names.all(|name| name == "lo"), "the recorder needs a network namespace with loopback alone");

        let aws = LocalAws::start(&tools.python, snapshots, region)?;
        let plane = ControlPlane::start(&Components::default())?;
        let mut command = Command::new(Programs::find()?.controller_manager);
        command.env_clear().current_dir(plane.folder()).arg("--kubeconfig").arg(plane.kubeconfig()).args([
            "--secure-port=0",
            "--leader-elect=false",
            "--flex-volume-plugin-dir=flex-volumes",
            "--kube-api-qps=1000",
            "--horizontal-pod-autoscaler-sync-period=1s",
            &format!("--controllers={}", stage::CONTROLLERS),
        ]);
        let controller_manager = Process::start("kube-controller-manager", &mut command, plane.folder())?;
        tools.crds.iter().try_for_each(|folder| install_crds(&plane, folder))?;
        controller::grant_rights(&plane)?;
        Ok(Self { karpenter: tools.karpenter.clone(), aws, _controller_manager: controller_manager, plane })
    }

    /// Adds up to `most_runs` runs, until dryfit matches one, and says whether it does.
    pub fn record(&self, recording: &Recording, most_runs: u32) -> Result<(Recording, bool)> {
        let (client, prediction) = (self.plane.client(), Prediction::new(recording, recording.catalog()?)?);
        let mut recording = recording.clone();
        if recording.bound_first != prediction.bound_first {
            (recording.bound_first, recording.runs) = (prediction.bound_first.clone(), Vec::new());
        }
        stage::clear(client)?;
        let pools = of_kind(&recording.objects, "NodePool");
        let static_pools: Vec<&str> =
            pools.filter(|it| it["spec"]["replicas"].is_number()).map(name).collect();
        let spec = recording.scenario_spec().clone();
        self.aws.open_account(&json!({"scenario": spec, "launchingPools": static_pools, "pricesFirst": true, "kubernetesVersion": kubernetes_version(&recording)}))?;
        let pending = stage::stage(client, &recording, &prediction)?;
        client.create(&passes::gate())?;
        client.create(&passes::trigger())?;
        let before = stage::census(client)?;

        let (_karpenter, log) =
            controller::start(&self.karpenter, &self.plane, &self.aws.endpoint, &recording)?;
        let (objects, gates) =
            (recording.objects.clone(), text(&spec["karpenter"]["settings"]["FEATURE_GATES"]));
        let mut passes = Passes::open(client, &self.aws, &objects, log, pending, gates)?;
        let (mut matched, mut judged) = (false, 0);
        for _ in 0..most_runs.max(LEAST_RUNS) {
            recording.add_run(passes.next_outcome()?);
            // Judging costs more than a run, so it waits for the second and for a new outcome.
            if recording.run_count() >= LEAST_RUNS && recording.runs.len() > judged {
                (matched, judged) =
                    (Agreement::in_full(&recording, &prediction)?.is_some(), recording.runs.len());
            }
            if matched {
                break;
            }
        }
        let after = stage::census(client)?;
        ensure!(
            before == after,
            "the cluster changed: {:?}",
            Vec::from_iter(before.symmetric_difference(&after))
        );
        Ok((recording, matched))
    }

    /// Karpenter's log of the last scenario.
    pub fn log_file(&self) -> PathBuf {
        self.plane.folder().join("karpenter.log")
    }
}

/// The version that EKS reports. AL2's alias ends with 1.32 and that of Windows 2025 starts with 1.35.
fn kubernetes_version(recording: &Recording) -> &'static str {
    let mut aliases = of_kind(&recording.objects, "EC2NodeClass")
        .map(|it| text(&it["spec"]["amiSelectorTerms"][0]["alias"]));
    if aliases.any(|alias| alias.starts_with("al2@")) { "1.32" } else { "1.35" }
}

fn install_crds(plane: &ControlPlane, folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))? {
        let file = entry?.path();
        if file.extension().is_some_and(|it| it == "yaml") {
            plane.client().create(&serde_yaml::from_str(&fs::read_to_string(file)?)?)?;
        }
    }
    Ok(())
}

/// Asks until there is an answer. A scenario that stalls is given up sooner than a control plane is.
fn wait<T>(what: &str, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(answer) = ask()? {
            return Ok(answer);
        }
        thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(50), Duration::from_millis(500)));
    }
    bail!("gave up waiting for {what}")
}
