//! Records real Karpenter for the replay in `tests/karpenter.rs`. See `recordings/README.md`.

use std::path::PathBuf;
use std::process::{Child, Command};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use dryfit_conformance::karpenter::agreement::Agreement;
use dryfit_conformance::karpenter::disruption::{self, Run};
use dryfit_conformance::karpenter::prediction::Prediction;
use dryfit_conformance::karpenter::recorder::{Recorder, Tools, timing};
use dryfit_conformance::karpenter::recording::{self, Recording};
use dryfit_conformance::karpenter::scenarios;
use dryfit_conformance::scenario::Scenario;

const ATTEMPTS: u32 = 2;

#[derive(Parser)]
enum Task {
    /// Records each seed that has no recording yet
    Seeds(Seeds),
    /// Prints a recording's manifest, and how dryfit differs from it
    Show { id: String },
    /// Records the first disruption of each running cluster that has no run yet
    Disruptions(Disruptions),
    /// Prints a running cluster's manifest, with what Karpenter and dryfit disrupt first
    ShowDisruption { seed: u64 },
    /// Times Karpenter's first pass on a manifest of bare Pods, for `cargo xtask bench`
    Time {
        manifest: PathBuf,
        #[command(flatten)]
        tools: Tools,
        #[arg(long, hide = true)]
        lane: Option<u64>,
    },
}

#[derive(Args)]
struct Seeds {
    first: u64,
    /// The first seed that is left out
    end: u64,
    /// Also records this manifest, under the name of its file
    #[arg(long, value_name = "FILE")]
    manifest: Vec<PathBuf>,
    #[command(flatten)]
    tools: Tools,
    /// Also adds runs to the recordings of which dryfit matches no run
    #[arg(long)]
    again: bool,
    /// Records only scenarios with one of these features
    #[arg(long, value_name = "FEATURE", value_delimiter = ',')]
    with: Vec<String>,
    /// The most runs to add to a scenario while dryfit matches none
    #[arg(long, default_value_t = 8)]
    runs: u32,
    /// How many scenarios to record at once
    #[arg(long, default_value_t = 2)]
    lanes: u64,
    /// Where to keep Karpenter's log of each scenario that fails or differs
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    #[arg(long, hide = true)]
    lane: Option<u64>,
}

#[derive(Args)]
struct Disruptions {
    first: u64,
    /// The first seed that is left out
    end: u64,
    #[command(flatten)]
    tools: Tools,
    /// Also adds a run to each of which dryfit matches no run
    #[arg(long)]
    again: bool,
    /// How many scenarios to record at once. Each mostly waits
    #[arg(long, default_value_t = 4)]
    lanes: u64,
    /// Where to keep Karpenter's log of each scenario
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    #[arg(long, hide = true)]
    lane: Option<u64>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Disruptions(args) => match args.lane {
            Some(lane) => record_disruptions(&args, lane),
            None => start_lanes(args.lanes),
        },
        Task::ShowDisruption { seed } => show_disruption(seed),
        Task::Show { id } => show(&Recording::load(&id)?),
        Task::Time { lane: None, .. } => start_lanes(1),
        Task::Time { manifest, tools, .. } => {
            println!(
                "{}",
                serde_json::to_string(&timing::first_pass(&tools, &fs::read_to_string(manifest)?)?)?
            );
            Ok(())
        }
        Task::Seeds(seeds) => match seeds.lane {
            Some(lane) => run_lane(&seeds, lane),
            None => start_lanes(seeds.lanes),
        },
    }
}

fn show(recording: &Recording) -> Result<()> {
    println!("# options: {}", serde_json::to_string(&recording.options)?);
    let predicted = Prediction::new(recording, recording.catalog()?)?.outcome;
    let runs = recording.runs.iter().map(|(outcome, times)| (format!("Karpenter, {times} times"), outcome));
    for (title, outcome) in runs.chain([("dryfit".into(), &predicted)]) {
        println!("# {title}: {}", serde_json::to_string(&outcome.verdicts)?);
        for claim in &outcome.claims {
            let zones = claim.fleet.as_ref().map(|fleet| Vec::from_iter(fleet.overrides.keys()));
            println!(
                "#   {}: {}; {} types; launches in {zones:?}",
                claim.pool,
                claim.requests,
                claim.types.len()
            );
        }
    }
    match Agreement::of(recording)? {
        Agreement::Differs(differences) => differences.iter().for_each(|it| println!("# DIFFERS: {it}")),
        agreement => println!("# Agreement: {agreement:?}"),
    }
    print!("{}", recording.manifest()?);
    Ok(())
}

fn show_disruption(seed: u64) -> Result<()> {
    let scenario = disruption::scenario(seed)?;
    for run in disruption::runs()?.iter().filter(|it| it.seed == seed) {
        println!("# Karpenter: {}", serde_json::to_string(&run.command)?);
    }
    print!(
        "# dryfit: {}\n{}",
        serde_json::to_string(&disruption::predict(&scenario)?)?,
        scenario.manifest()?
    );
    Ok(())
}

fn record_disruptions(args: &Disruptions, lane: u64) -> Result<()> {
    let (runs, mut started, mut unrecorded) = (disruption::runs()?, None, Vec::new());
    for seed in (args.first..args.end).filter(|seed| seed % args.lanes == lane) {
        let scenario = disruption::scenario(seed)?;
        let (predicted, digest) = (disruption::predict(&scenario)?, disruption::digest(&scenario));
        let agrees = |run: &Run| disruption::agree(predicted.as_ref(), run.command.as_ref());
        if runs.iter().any(|run| run.seed == seed && (!args.again || agrees(run))) {
            continue;
        }
        let recorder = match &started {
            Some(recorder) => recorder,
            None => started.insert(Recorder::start(&args.tools, scenario.region())?),
        };
        match recorder.first_disruption(&scenario) {
            Ok(command) => {
                let run = Run { seed, digest, command };
                run.save()?;
                println!("{seed} {}", if agrees(&run) { "agrees" } else { "differs" });
            }
            Err(error) => {
                println!("{seed} discarded: {error:#}");
                unrecorded.push(seed);
            }
        }
        if let Some(folder) = &args.logs {
            fs::copy(recorder.log_file(), folder.join(format!("{seed}.log")))?;
        }
    }
    ensure!(unrecorded.is_empty(), "{unrecorded:?} could not be recorded");
    Ok(())
}

/// Each lane is this program again, in a network namespace of its own that has only loopback.
fn start_lanes(lanes: u64) -> Result<()> {
    let start = |lane: u64| -> Result<Child> {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
        command.arg(env::current_exe()?).args(env::args_os().skip(1)).arg(format!("--lane={lane}"));
        command.spawn().context("starting unshare")
    };
    let mut failed = 0;
    for mut child in (0..lanes).map(start).collect::<Result<Vec<_>>>()? {
        failed += u32::from(!child.wait()?.success());
    }
    ensure!(failed == 0, "{failed} lanes left a scenario unrecorded");
    Ok(())
}

fn run_lane(seeds: &Seeds, lane: u64) -> Result<()> {
    let (mut started, mut unrecorded) = (None, Vec::new());
    let seeded = (seeds.first..seeds.end).filter(|seed| seed % seeds.lanes == lane).map(scenarios::of_seed);
    let written = seeds.manifest.iter().filter(|_| lane == 0).map(|file| {
        let id = file.file_stem().context("a manifest needs a file name")?.to_string_lossy().into();
        scenarios::unrecorded(id, Scenario::from_yaml(&fs::read_to_string(file)?)?)
    });
    for fresh in seeded.chain(written) {
        let fresh = fresh?;
        let (id, known) = (fresh.id.clone(), recording::path(&fresh.id).exists());
        let scenario = if known { Recording::load(&id)? } else { fresh };
        if !seeds.with.is_empty() && !seeds.with.iter().any(|it| scenario.features.contains(it)) {
            continue;
        }
        if known && (!seeds.again || Agreement::of(&scenario)?.is_full()) {
            continue;
        }
        let recorder = match &started {
            Some(recorder) => recorder,
            None => started.insert(Recorder::start(&seeds.tools, scenario.region())?),
        };
        let attempt = |_| {
            recorder
                .record(&scenario, seeds.runs)
                .inspect_err(|error| println!("{id} discarded: {error:#}"))
                .ok()
        };
        let mut agrees = false;
        match (0..ATTEMPTS).find_map(attempt) {
            Some((recording, matched)) => {
                recording.save()?;
                agrees = matched;
                println!(
                    "{id} {} after {} runs",
                    if agrees { "agrees" } else { "differs" },
                    recording.run_count()
                );
            }
            None => unrecorded.push(id.clone()),
        }
        if let Some(folder) = seeds.logs.as_ref().filter(|_| !agrees && recorder.log_file().exists()) {
            fs::copy(recorder.log_file(), folder.join(format!("{id}.log")))?;
        }
    }
    ensure!(unrecorded.is_empty(), "{unrecorded:?} could not be recorded");
    Ok(())
}
