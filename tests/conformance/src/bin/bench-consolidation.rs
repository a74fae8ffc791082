//! Measures consolidation against its targets. `cargo xtask bench-consolidation` runs it.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dryfit_conformance::plain;
use dryfit_conformance::price::workloads::{Case, Pool};
use dryfit_conformance::scenario::{Scenario, catalog, running};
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
    #[arg(value_parser = ["verdicts", "scaled-down", "random"], default_values = ["verdicts", "scaled-down", "random"])]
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
            missed.extend(
                (verdicts(args.seed, percent, now)? >= 1.0).then(|| "all verdicts in 1 s".to_owned()),
            );
        }
    }
    for set in args.parts.iter().filter(|it| *it != "verdicts") {
        let (mut end, mut bound) = (1.0, 1.0);
        for pool in [Pool::Any, Pool::Amd64, Pool::Small] {
            println!("\n{set}, {pool:?}");
            let shares = savings(&args, clusters(set, pool, args.seed), now)?;
            (end, bound) = (end * shares.0.cbrt(), bound * shares.1.cbrt());
        }
        println!(
            "\n{set}, all pools: {} below the default, and at most {} is possible",
            below(end),
            below(bound)
        );
        missed.extend((end > 0.9).then(|| format!("{set}: 10% below the default")));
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

fn below(share: f64) -> String {
    format!("{:.1}%", 100.0 * (1.0 - share))
}

fn clusters(set: &str, pool: Pool, seed: u64) -> Vec<(String, Scenario)> {
    if set == "random" {
        let cluster = |(nodes, at)| {
            (format!("{nodes} nodes"), running::fragmented(seed * 100 + at, &catalog(REGION), nodes, pool))
        };
        return SIZES.into_iter().zip(0..).map(cluster).collect();
    }
    let cases = Case::all(seed, false).into_iter().filter(|it| it.pool == pool && it.pods <= 2000);
    cases
        .zip(0..)
        .map(|(it, at)| (it.name(), running::scaled_down(&it.scenario(), seed * 100 + at)))
        .collect()
}

/// Where the cheapest packing ends, and the proven bound, as shares of where the default does. Geometric means.
fn savings(args: &Args, clusters: Vec<(String, Scenario)>, now: Time) -> Result<(f64, f64)> {
    println!("{:20}    before   default  steps     ms  cheapest  steps     ms   below  at most", "");
    let (mut end, mut bound, count) = (1.0, 1.0, clusters.len());
    for (name, mut scenario) in clusters {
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
        let shares = [ends[1], lower_bound(scenario)?].map(|it| it / ends[0]);
        println!("{name:20} {before:9.3}{cells} {:>7} {:>8}", below(shares[0]), below(shares[1]));
        let [own, least] = shares.map(|it| it.powf(1.0 / count as f64));
        (end, bound) = (end * own, bound * least);
    }
    println!(
        "{} below the default as a geometric mean, and at most {} is possible",
        below(end),
        below(bound)
    );
    Ok((end, bound))
}

/// Of the same pods on new nodes. Those that the cluster starts with have a little more room than dryfit gives a new one.
fn lower_bound(mut scenario: Scenario) -> Result<f64> {
    scenario.objects.retain(|it| {
        it["kind"] != "Node" && it["kind"] != "NodeClaim" && it["metadata"]["ownerReferences"].is_null()
    });
    for pod in scenario.objects.iter_mut().filter(|it| it["kind"] == "Pod") {
        pod["spec"]["nodeName"].take();
        pod["status"].take();
    }
    Ok(scenario.simulate().plan().packing.context("the plan has no bound")?.lower_bound)
}
