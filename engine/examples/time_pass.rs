//! The native half of `cargo xtask bench speed`; `wasm-pkg/time-pass.ts` is its twin.
//!
//! `time_pass pass|answer MANIFESTS SNAPSHOT RUNS` prints a line of JSON for each run, in seconds.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use dryfit_engine::{Catalog, FirstPass, Input, Options, Simulation, Source};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let [what, manifests, snapshot, runs] = <[String; 4]>::try_from(Vec::from_iter(env::args().skip(1)))
        .map_err(|_| "usage: time_pass pass|answer MANIFESTS SNAPSHOT RUNS")?;
    let sources = [Source::new("input.yaml", fs::read_to_string(manifests)?)];
    let catalog = Arc::new(Catalog::parse(&fs::read_to_string(snapshot)?)?);
    let parsed = (what == "pass").then(|| Input::read(&sources));
    for _ in 0..runs.parse()? {
        let line = match parsed.clone() {
            // Each run loads afresh, since a pass leaves indexes behind that would speed the next.
            Some(mut input) => {
                let (pass, load) = timed(|| FirstPass::load(&mut input, catalog.clone()));
                let ((placed, claims), solve) = timed(|| pass.solve());
                json!({"load": load, "solve": solve, "placed": placed, "claims": claims})
            }
            None => {
                let (report, answer) = timed(|| answer(&sources, catalog.clone()));
                json!({"answer": answer, "bytes": report?.len()})
            }
        };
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
