//! `cargo xtask fuzz`: builds tests/fuzz with coverage, and runs its targets under libFuzzer.

mod seeds;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueEnum;
use wait4::Wait4;

use crate::{shell, steps};

const MANIFEST: &str = "tests/fuzz/Cargo.toml";
/// Stable Rust has these. The engine has no unsafe code, so there is no sanitizer.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
/// What counts as a hang, and as runaway memory.
const BOUNDS: [&str; 3] = ["-timeout=20", "-rss_limit_mb=1024", "-max_len=8192"];

#[derive(clap::Args)]
pub struct Args {
    /// The targets to run; all of them by default
    targets: Vec<Target>,
    /// The CPU time that each gets
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// Quantities, read and printed
    Quantities,
    /// The snapshot loader, and its writer
    Snapshot,
    /// The decoder of logs and events
    Logs,
    /// Prose, fences, heredocs and placeholders, and the YAML in them
    Templates,
    /// Text into the model of the manifests
    Reader,
    /// The short cut through a List, against the general parser
    Lists,
}

/// `cargo COMMAND` on tests/fuzz.
pub fn cargo(command: &str) -> Command {
    let mut cargo = shell::cargo();
    cargo.args([command, "--manifest-path", MANIFEST]);
    cargo
}

pub fn run(args: &Args) -> Result<()> {
    let folder = shell::target_dir()?.join("fuzz");
    let binary = build(&folder)?;
    steps::run(&args.targets, |&target| fuzz(&binary, &folder, target, Duration::from_secs(args.seconds)))
}

fn build(folder: &Path) -> Result<PathBuf> {
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output()?;
    let host = str::from_utf8(&host.stdout)?.trim();
    // With a target named, build scripts and macros go without the flags.
    let mut build = cargo("build");
    build.args(["--release", "--features", "libfuzzer", "--target", host, "--target-dir"]).arg(folder);
    shell::run(build.env("RUSTFLAGS", COVERAGE))?;
    Ok(folder.join(host).join("release/dryfit-fuzz"))
}

fn fuzz(binary: &Path, folder: &Path, target: Target, budget: Duration) -> Result<()> {
    let value = target.to_possible_value().expect("every target has a name");
    let (name, folder) = (value.get_name(), folder.join(value.get_name()));
    seeds::write(target, &folder)?;
    fs::create_dir_all(folder.join("corpus"))?;
    let (log, mut used, mut executions) = (folder.join("log"), Duration::ZERO, 0);
    // libFuzzer goes by the clock, so on a busy machine it is started again until it has had its time.
    while let Some(left) = budget.checked_sub(used).filter(|it| !it.is_zero()) {
        let mut command = Command::new(binary);
        command.current_dir(&folder).env("DRYFIT_FUZZ", name).stderr(File::create(&log)?);
        command.args(["corpus", "seeds", "-dict=words", "-print_final_stats=1"]).args(BOUNDS);
        let exit = command.arg(format!("-max_total_time={}", left.as_secs() + 5)).spawn()?.wait4()?;
        let said = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
        if !exit.status.success() {
            let input = said.lines().find_map(|line| line.split_once("Test unit written to ./"));
            let Some((_, input)) = input else { bail!("libFuzzer failed: see {}", log.display()) };
            bail!(
                "to see it again: DRYFIT_FUZZ={name} {} {}",
                binary.display(),
                folder.join(input).display()
            );
        }
        used += exit.rusage.utime + exit.rusage.stime;
        executions += figure(&said, "number_of_executed_units:");
        let (seconds, edges, peak) = (used.as_secs(), figure(&said, " cov:"), figure(&said, "peak_rss_mb:"));
        println!("{name}: {seconds} s of CPU, {executions} executions, {edges} edges, {peak} MB");
    }
    Ok(())
}

/// The number after the last `label` in libFuzzer's log.
fn figure(log: &str, label: &str) -> u64 {
    let word = log.rsplit_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
    word.and_then(|it| it.parse().ok()).unwrap_or(0)
}
