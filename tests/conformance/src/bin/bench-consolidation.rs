//! Measures consolidation against its targets. `cargo xtask bench-consolidation` runs it.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dryfit_conformance::plain;
use dryfit_conformance::scenario::{catalog, running};
use dryfit_engine::live::{Moment, Object, Settings, Situation};
use dryfit_engine::{Packing, Time};
use serde_json::json;

const REGION: &str = "us-east-1";
const SIZES: [usize; 12] = [12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200];
const RUNS: usize = 5;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-consolidation")]
struct Args {
    /// Only these parts
    #[arg(value_parser = ["verdicts", "savings"], default_values = ["verdicts", "savings"])]
    parts: Vec<String>,
    /// Draws other clusters of the same kinds
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Leave out the independent checker, which takes most of the time
    #[arg(long)]
    no_check: bool,
}

fn main() -> Result<()> {
    let (args, now, mut missed) = (Args::parse(), "2026-12-31T12:00:00Z".parse()?, Vec::new());
    if args.parts.iter().any(|it| it == "verdicts") {
        for percent in [50, 90] {
            missed.extend((verdicts(args.seed, percent, now)? >= 1.0).then_some("all verdicts in 1 s"));
        }
    }
    if args.parts.iter().any(|it| it == "savings") {
        missed.extend((savings(&args, now)? < 0.1).then_some("10% below the default"));
    }
    ensure!(missed.is_empty(), "missed: {}", missed.join("; "));
    Ok(())
}

/// The median of the seconds from a controller's objects to each node's verdict in words.
fn verdicts(seed: u64, percent: u32, now: Time) -> Result<f64> {
    let catalog = catalog(REGION);
    let mut objects = running::crowded(seed, &catalog, 1000, 30, percent).objects;
    let subnets = objects.remove(0)["spec"]["subnets"].take();
    for object in &mut objects {
        if object["kind"] == "EC2NodeClass" {
            object["status"] = json!({"subnets": subnets});
        } else if object["kind"] == "Pod" {
            let owner = object["metadata"]["labels"]["app"].clone();
            object["metadata"]["ownerReferences"] =
                json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner, "controller": true}]);
        }
    }
    let objects = objects.iter().map(|it| Object::read(&it.to_string()).context("an object is not read"));
    let situation = Situation {
        objects: objects.collect::<Result<_>>()?,
        catalog,
        settings: Settings::default(),
        account: Default::default(),
    };
    let (mut times, mut free) = (Vec::new(), 0);
    for _ in 0..RUNS {
        let start = Instant::now();
        let verdicts = situation.verdicts(&Moment::at(now));
        times.push(start.elapsed().as_secs_f64());
        ensure!(verdicts.len() == 1000, "there are {} verdicts", verdicts.len());
        free = verdicts.iter().filter(|it| it.command.is_some()).count();
    }
    times.sort_by(f64::total_cmp);
    println!(
        "1,000 nodes and 30,000 pods, {percent}% full: {free} can go; all verdicts take {:.0} ms",
        times[RUNS / 2] * 1e3
    );
    Ok(times[RUNS / 2])
}

/// How far the cheapest packing ends below the default, as a geometric mean.
fn savings(args: &Args, now: Time) -> Result<f64> {
    println!("\nnodes    before   default  steps     ms  cheapest  steps     ms  below the default");
    let mut logs = 0.0;
    for (nodes, position) in SIZES.into_iter().zip(0..) {
        let mut scenario = running::fragmented(args.seed * 100 + position, &catalog(REGION), nodes);
        let (mut ends, mut cells, mut before) = (Vec::new(), String::new(), 0.0);
        for packing in [Packing::Karpenter, Packing::Cheapest] {
            scenario.options.packing = packing;
            let (mut simulation, start) = (scenario.simulate(), Instant::now());
            let preview = simulation.consolidate(now);
            let (end, milliseconds) = (preview.summary.hourly_cost_after, start.elapsed().as_millis());
            if !args.no_check {
                plain::check_preview(&scenario, &simulation.plan(), &preview)?;
            }
            cells += &format!(" {end:9.3} {:6} {milliseconds:6}", preview.actions.len());
            before = preview.summary.hourly_cost_before;
            ends.push(end);
        }
        println!("{nodes:5} {before:9.3}{cells} {:6.1}%", 100.0 * (1.0 - ends[1] / ends[0]));
        logs += (ends[1] / ends[0]).ln();
    }
    let saving = 1.0 - (logs / SIZES.len() as f64).exp();
    println!("{:.1}% below the default as a geometric mean", 100.0 * saving);
    Ok(saving)
}
