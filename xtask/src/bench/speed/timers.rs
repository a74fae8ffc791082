//! The programs that time a workload. Each prints a line of JSON for each run.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{control_plane, npm, python, shell, wasm};

/// Of one process. V8 is still optimizing during the first 40 of the shortest.
const MOST_PASSES: u16 = 151;

/// Times are in seconds. Each program prints the fields that it knows.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    pub seconds: f64,
    load: f64,
    pub placed: u64,
    pub claims: u64,
    /// In bytes, so far.
    peak: Option<u64>,
    /// Karpenter did not give up.
    pub finished: bool,
}

/// Medians, but for `peak`.
pub struct Figures {
    pub solve: Run,
    /// The first solve of a process, with its caches cold and its WebAssembly not yet optimized.
    pub first: f64,
    pub load: f64,
    pub answer: f64,
    /// In bytes, on the way from text to the first answer.
    pub peak: Option<u64>,
}

pub struct Platform {
    pub name: &'static str,
    command: Box<dyn Fn() -> Command>,
}

impl Platform {
    pub fn native() -> Result<Self> {
        let program = shell::target_dir()?.join(format!("release/examples/time_pass{EXE_SUFFIX}"));
        Ok(Self { name: "native", command: Box::new(move || Command::new(&program)) })
    }

    pub fn wasm() -> Result<Self> {
        npm::install()?;
        wasm::build_full_engine()?;
        let command = || {
            let mut node = npm::node();
            node.arg("wasm-pkg/time-pass.ts");
            node
        };
        Ok(Self { name: "wasm", command: Box::new(command) })
    }

    /// The runs of one process.
    fn time(&self, what: &str, input: &Path, runs: u16) -> Result<Vec<Run>> {
        let snapshot = shell::root().join("catalog-snapshots/us-east-1.txt");
        runs_of((self.command)().arg(what).arg(input).arg(snapshot).arg(runs.to_string()))
    }

    fn figures(&self, input: &Path, processes: &[Vec<Run>]) -> Result<Figures> {
        let answers = self.time("answer", input, processes.len().try_into()?)?;
        let typical = |time: fn(&Run) -> f64| {
            median(&Vec::from_iter(processes.iter().map(|passes| median(passes, time))), time)
        };
        let firsts = Vec::from_iter(processes.iter().map(|passes| passes[0]));
        Ok(Figures {
            solve: typical(|it| it.seconds),
            first: median(&firsts, |it| it.seconds).seconds,
            load: typical(|it| it.load).load,
            answer: median(&answers, |it| it.seconds).seconds,
            peak: answers[0].peak,
        })
    }
}

/// Starts so many processes on each platform, in turn, so that a slow spell of the host hits both.
pub fn compare(platforms: [&Platform; 2], input: &Path, processes: u16) -> Result<[Figures; 2]> {
    let mut solves = [Vec::new(), Vec::new()];
    for _ in 0..processes {
        for (platform, solves) in platforms.iter().zip(&mut solves) {
            solves.push(platform.time("solve", input, MOST_PASSES)?);
        }
    }
    Ok([platforms[0].figures(input, &solves[0])?, platforms[1].figures(input, &solves[1])?])
}

/// Real Karpenter, in the recorder's harness.
pub struct Karpenter {
    recorder: PathBuf,
    tools: Vec<(&'static str, PathBuf)>,
}

impl Karpenter {
    pub fn prepare(binary: &Path, crds: &[PathBuf]) -> Result<Self> {
        ensure!(binary.is_file(), "there is no Karpenter at {}", binary.display());
        control_plane::install()?;
        let python = env::var_os("DRYFIT_AWS_PYTHON").map_or_else(python::local_aws, |it| Ok(it.into()))?;
        let mut tools = vec![("--karpenter", path::absolute(binary)?), ("--python", python)];
        tools.extend(crds.iter().map(|folder| ("--crds", folder.clone())));
        shell::run(shell::cargo().args(["build", "--package", "dryfit-conformance", "--bin", "record"]))?;
        Ok(Self { recorder: shell::target_dir()?.join("debug/record"), tools })
    }

    pub fn measure(&self, input: &Path) -> Result<Run> {
        let mut command = Command::new(&self.recorder);
        command.arg("time").arg(input);
        for (flag, path) in &self.tools {
            command.arg(flag).arg(path);
        }
        Ok(runs_of(&mut command)?[0])
    }
}

/// At least one.
fn runs_of(command: &mut Command) -> Result<Vec<Run>> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("starting {command:?}"))?;
    ensure!(output.status.success() && !output.stdout.is_empty(), "{command:?} failed: {}", output.status);
    Ok(serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?)
}

fn median(runs: &[Run], time: fn(&Run) -> f64) -> Run {
    let mut runs = runs.to_vec();
    runs.sort_by(|a, b| time(a).total_cmp(&time(b)));
    runs[runs.len() / 2]
}
