//! The native half of `cargo xtask bench speed`; `wasm-pkg/time-pass.ts` is its twin.
//!
//! `time_pass solve|answer MANIFESTS SNAPSHOT RUNS` prints a line of JSON for each run.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use dryfit_engine::{Catalog, FirstPass, Input, Options, Simulation, Source};
use serde_json::json;

/// After three runs, no other starts this late.
const PATIENCE: Duration = Duration::from_secs(4);

fn main() -> Result<(), Box<dyn Error>> {
    let [what, manifests, snapshot, runs] = <[String; 4]>::try_from(Vec::from_iter(env::args().skip(1)))
        .map_err(|_| "usage: time_pass solve|answer MANIFESTS SNAPSHOT RUNS")?;
    let sources = [Source::new("input.yaml", fs::read_to_string(manifests)?)];
    let catalog = Arc::new(Catalog::parse(&fs::read_to_string(snapshot)?)?);
    let (parsed, start) = ((what == "solve").then(|| Input::read(&sources)), Instant::now());
    for _ in (0..runs.parse()?).take_while(|&run| run < 3 || start.elapsed() < PATIENCE) {
        let mut line = match &parsed {
            // Each run loads afresh, since a pass leaves indexes behind that would speed the next.
            Some(input) => {
                let (pass, load) = timed(|| FirstPass::load(&mut input.clone(), catalog.clone()));
                let ([placed, claims], seconds) = timed(|| pass.solve());
                json!({"seconds": seconds, "load": load, "placed": placed, "claims": claims})
            }
            None => {
                let (report, seconds) = timed(|| answer(&sources, catalog.clone()));
                report?;
                json!({"seconds": seconds})
            }
        };
        line["peak"] = json!(peak_bytes());
        println!("{line}");
    }
    Ok(())
}

fn answer(sources: &[Source], catalog: Arc<Catalog>) -> Result<String, Box<dyn Error>> {
    let simulation = Simulation::run(Input::read(sources), catalog, &Options::default())?;
    Ok(serde_json::to_string(&simulation.plan())?)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Only on Linux. Unlike `wait4`'s figure, it leaves out the parent's memory.
fn peak_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
