//! `cargo xtask bench`: times the release builds against the project's targets.

mod dump;
mod hostile;
mod large;
mod manifests;
mod speed;

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use dryfit_engine::report::Summary;
use wait4::Wait4;

use crate::shell;

const MEGABYTE: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The parts to run; all of them by default
    parts: Vec<Part>,
    /// How many times to run each benchmark
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    speed: speed::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// `dryfit plan` on everyday inputs
    Plan,
    /// A whole cluster's dump, and an input past each limit
    Large,
    /// Pastes that repeat one awkward thing
    Hostile,
    /// One pass on the seeded workloads: natively, in WebAssembly and beside Karpenter
    Speed,
}

struct Benchmark {
    name: &'static str,
    manifests: String,
    /// Placed, and left Pending.
    pods: (u32, u32),
    most_time: Duration,
    most_bytes: Option<u64>,
}

fn benchmarks() -> [Benchmark; 6] {
    let fleet = |name, most_vcpus| Benchmark {
        name,
        manifests: manifests::pool(most_vcpus) + &manifests::deployments(100, 10_000),
        pods: (10_000, 0),
        most_time: Duration::from_secs(1),
        most_bytes: Some(200 * MEGABYTE),
    };
    let paste = Benchmark {
        name: "small-paste",
        manifests: manifests::pool(None) + &manifests::deployments(2, 12),
        pods: (12, 0),
        most_time: Duration::from_millis(50),
        most_bytes: None,
    };
    let faulty = |name, fault: &str, pods| Benchmark {
        name,
        manifests: manifests::pool(None) + fault + &manifests::deployments(2, 12),
        pods,
        ..paste
    };
    let all_stranded = Benchmark {
        manifests: manifests::pool(None)
            + manifests::MISSPELT_FAMILY
            + &manifests::deployments(1000, 100_000),
        pods: (0, 100_000),
        most_time: Duration::from_secs(5),
        most_bytes: None,
        ..fleet("all-stranded", None)
    };
    let (slip, zone) = (
        faulty("slip", manifests::MISSPELT_FAMILY, (0, 12)),
        faulty("third-zone", manifests::THIRD_ZONE, (4, 8)),
    );
    [fleet("all-types", None), fleet("small-nodes", Some(4)), paste, slip, zone, all_stranded]
}

pub fn run(args: &Args) -> Result<()> {
    // In one call, so that the engine is compiled once.
    let programs = ["-p", "dryfit", "-p", "dryfit-engine", "--bin", "dryfit", "--example", "time_pass"];
    shell::run(shell::cargo().args(["build", "--release"]).args(programs))?;
    let target = shell::target_dir()?;
    let (binary, folder) = (target.join(format!("release/dryfit{EXE_SUFFIX}")), target.join("bench"));
    fs::create_dir_all(&folder)?;

    let mut missed: Vec<String> = Vec::new();
    let owned = |names: Vec<&str>| Vec::from_iter(names.into_iter().map(String::from));
    for part in if args.parts.is_empty() { Part::value_variants() } else { &args.parts } {
        missed.extend(match part {
            Part::Plan => owned(plans(&binary, &folder, args.runs)?),
            Part::Large => owned(large::run(&binary, &folder)?),
            Part::Hostile => owned(hostile::run(&binary, &folder)?),
            Part::Speed => speed::run(&args.speed, &folder, args.runs)?,
        });
    }
    ensure!(missed.is_empty(), "missed the target: {}", missed.join(", "));
    Ok(())
}

/// Returns the names of those that miss their target.
fn plans(binary: &Path, folder: &Path, runs: u16) -> Result<Vec<&'static str>> {
    println!("Median of {runs} runs, from process start. The inputs are in {}.\n", folder.display());
    println!("benchmark      pods  nodes      median     fastest     slowest  peak memory  target");
    let mut missed = Vec::new();
    for benchmark in benchmarks() {
        let input = folder.join(benchmark.name).with_extension("yaml");
        fs::write(&input, &benchmark.manifests)?;
        let runs = (0..runs).map(|_| measure(binary, &input));
        let mut runs = runs.collect::<Result<Vec<_>>>().context(benchmark.name)?;
        let summary = summary(&input)?;
        ensure!(
            (summary.scheduled, summary.pending) == benchmark.pods,
            "{} placed {} pods",
            benchmark.name,
            summary.scheduled
        );

        runs.sort();
        let peak = runs.iter().map(|(_, bytes)| *bytes).max().unwrap_or(0);
        let times = [runs.len() / 2, 0, runs.len() - 1].map(|position| runs[position].0);
        let met = times[0] < benchmark.most_time && benchmark.most_bytes.is_none_or(|most| peak < most);
        println!(
            "{:<12} {:>6} {:>6}{} {:>9} MB  {:?}{}: {}",
            benchmark.name,
            summary.pods,
            summary.new_nodes,
            times.map(|time| format!(" {:>8.1} ms", time.as_secs_f64() * 1e3)).concat(),
            peak.div_ceil(MEGABYTE),
            benchmark.most_time,
            benchmark.most_bytes.map(|most| format!(", {} MB", most / MEGABYTE)).unwrap_or_default(),
            if met { "met" } else { "MISSED" },
        );
        missed.extend((!met).then_some(benchmark.name));
    }
    Ok(missed)
}

/// Wall time and peak resident bytes of one plan, which is left beside its input.
fn measure(binary: &Path, input: &Path) -> Result<(Duration, u64)> {
    let mut command = Command::new(binary);
    command.arg("plan").arg(input).args(["--region", "us-east-1", "-o", "json"]);
    command.stdout(File::create(input.with_extension("json"))?);
    let start = Instant::now();
    let exit = command.spawn()?.wait4()?;
    let time = start.elapsed();
    ensure!(matches!(exit.status.code(), Some(0 | 1)), "{command:?} failed: {}", exit.status);
    Ok((time, exit.rusage.maxrss))
}

/// Streamed, since a child's peak memory is never below that of the process that started it.
fn summary(input: &Path) -> Result<Summary> {
    #[derive(serde::Deserialize)]
    struct Plan {
        summary: Summary,
    }
    let file = BufReader::new(File::open(input.with_extension("json"))?);
    Ok(serde_json::from_reader::<_, Plan>(file)?.summary)
}
