//! One pass on the seeded workloads: natively, in WebAssembly, and beside real Karpenter.

mod targets;
mod timers;
mod workloads;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::timers::{Figures, Karpenter, Platform, Run};
use self::workloads::{Shape, Workload};
use super::MEGABYTE;

#[derive(clap::Args)]
pub struct Options {
    /// For `speed`: only this workload, as in mixed-5000; repeat it for more
    #[arg(long, value_name = "NAME")]
    workload: Vec<Workload>,
    /// For `speed`: also time this binary of Karpenter for AWS
    #[arg(long, value_name = "FILE", requires = "crds")]
    karpenter: Option<PathBuf>,
    /// A folder of that Karpenter's CRDs; repeat it for more
    #[arg(long, value_name = "FOLDER", requires = "karpenter")]
    crds: Vec<PathBuf>,
}

/// Each shape from small to large.
fn usual_workloads() -> Vec<Workload> {
    let sizes: [(Shape, &[u64]); 4] = [
        (Shape::Mixed, &[1000, 2000, 5000, 10_000, 20_000]),
        (Shape::Distinct, &[1000, 2000, 5000, 10_000]),
        (Shape::Fleet, &[15_000, 150_000]),
        (Shape::Busy, &[1000]),
    ];
    sizes.iter().flat_map(|&(shape, sizes)| sizes.iter().map(move |&pods| Workload { shape, pods })).collect()
}

struct Measured {
    workload: Workload,
    native: Figures,
    wasm: Figures,
    karpenter: Option<Run>,
}

/// Returns the targets that are missed.
pub fn run(options: &Options, folder: &Path, runs: u16) -> Result<Vec<String>> {
    let platforms = [&Platform::native()?, &Platform::wasm()?];
    let karpenter = options.karpenter.as_ref().map(|it| Karpenter::prepare(it, &options.crds)).transpose()?;

    println!(
        "\nworkload        on        placed  claims       solve   first run        load      answer  peak memory"
    );
    let mut all: Vec<Measured> = Vec::new();
    for workload in if options.workload.is_empty() { usual_workloads() } else { options.workload.clone() } {
        let input = folder.join(format!("{workload}.yaml"));
        fs::write(&input, workload.manifests())?;
        let both = timers::compare(platforms, &input, runs).with_context(|| workload.to_string())?;
        for (platform, Figures { solve, first, load, answer, peak }) in platforms.iter().zip(&both) {
            let times = [solve.seconds, *first, *load, *answer].map(time).concat();
            let peak = peak.map_or("?".into(), |bytes| bytes.div_ceil(MEGABYTE).to_string());
            println!(
                "{workload:<15} {:<9} {:>6} {:>7}{times} {peak:>9} MB",
                platform.name, solve.placed, solve.claims
            );
            ensure!(solve.placed == workload.pods, "{workload} has pods left over");
        }
        let [native, wasm] = both;
        ensure!(native.solve.claims == wasm.solve.claims, "{workload} is planned differently in WebAssembly");

        let gave_up = all.iter().any(|it| {
            (it.workload.shape == workload.shape && it.workload.pods <= workload.pods)
                && it.karpenter.is_some_and(|run| !run.finished)
        });
        let karpenter = karpenter.as_ref().filter(|_| workload.shape.is_bare_pods() && !gave_up);
        let karpenter = karpenter.map(|it| it.measure(&input)).transpose()?;
        if let Some(Run { placed, claims, seconds, finished, .. }) = karpenter {
            let verdict = if finished {
                format!("{:.0} times native", seconds / native.solve.seconds)
            } else {
                "gave up".into()
            };
            println!("{workload:<15} Karpenter {placed:>6} {claims:>7}{}  {verdict}", time(seconds));
            ensure!(!finished || placed == workload.pods, "Karpenter has pods of {workload} left over");
        }
        all.push(Measured { workload, native, wasm, karpenter });
    }
    Ok(targets::judge(&all))
}

fn time(seconds: f64) -> String {
    format!(" {:>8.*} ms", if seconds < 0.1 { 2 } else { 0 }, seconds * 1e3)
}
