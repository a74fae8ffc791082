//! Measures the cheapest packing against Karpenter's and against HiGHS. `cargo xtask bench-price` runs it.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dryfit_conformance::plain;
use dryfit_conformance::price::workloads::{Case, large};
use dryfit_conformance::price::{constrained, highs, promises};
use dryfit_conformance::scenario::Scenario;
use dryfit_engine::{Effort, Packing, Simulation};

const SETS: [&str; 4] = ["plain", "spread", "large", "constrained"];

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-price")]
struct Args {
    /// Only the scenarios whose name has this
    #[arg(default_value = "")]
    filter: String,
    /// Only these sets
    #[arg(long, value_parser = SETS, default_values = SETS)]
    set: Vec<String>,
    /// Draws other workloads of the same kinds
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The budget of the search
    #[arg(long)]
    steps: Option<u32>,
    /// Also plan with the pool requirements that `--savings` advises
    #[arg(long)]
    advice: bool,
    /// Leave out the independent checker, which takes most of the time
    #[arg(long)]
    no_check: bool,
    /// A Python that has highspy; without it, there is no bound from HiGHS
    #[arg(long, value_name = "FILE", requires = "cache")]
    python: Option<PathBuf>,
    /// Where HiGHS's answers are kept
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
}

/// Prices an hour.
struct Row {
    karpenter: f64,
    cheapest: f64,
    bound: f64,
    highs: Option<f64>,
    advised: Option<f64>,
    seconds: f64,
}

type Column = fn(&Row) -> Option<f64>;

fn main() -> Result<()> {
    let (args, mut missed) = (Args::parse(), Vec::new());
    for set in &args.set {
        let cases = Case::all(args.seed, set == "spread").into_iter().map(|it| (it.name(), it.scenario()));
        let cases = match set.as_str() {
            "large" => large(args.seed),
            "constrained" => constrained::all(args.seed),
            _ => cases.collect(),
        };
        println!("\n{set:28} karpenter  cheapest  saving  own bound   HiGHS  advice  nodes  M steps      ms");
        let chosen = cases.into_iter().filter(|it| it.0.contains(&args.filter));
        let rows =
            chosen.map(|(name, scenario)| measure(&args, &name, scenario, set == "plain").context(name));
        let rows = rows.collect::<Result<Vec<Row>>>()?;
        if !rows.is_empty() {
            missed.extend(summarize(&rows));
        }
    }
    // The targets are for whole sets.
    ensure!(missed.is_empty() || !args.filter.is_empty(), "missed: {}", missed.join("; "));
    Ok(())
}

fn measure(args: &Args, name: &str, mut scenario: Scenario, has_highs: bool) -> Result<Row> {
    (scenario.options.fixes, scenario.options.packing_steps) = (Effort::None, args.steps);
    let (catalog, mut options) = (scenario.catalog(), scenario.options.clone());
    options.savings = args.advice;
    let default = Simulation::run(scenario.input(), catalog.clone(), &options)?;
    let karpenter = default.plan();

    (options.packing, options.savings) = (Packing::Cheapest, false);
    let (input, start) = (scenario.input(), Instant::now());
    let plan = Simulation::run(input, catalog.clone(), &options)?.plan();
    let seconds = start.elapsed().as_secs_f64();
    promises::check(&karpenter, &plan, &options, &catalog)?;
    ensure!(plan.summary.pending == 0, "pods stay Pending");
    if !args.no_check {
        scenario.options = options;
        let traced = scenario.simulate();
        ensure!(traced.plan().summary == plan.summary, "the plan differs the second time");
        plain::check(&scenario, &traced)?;
    }

    let solver = args.python.as_ref().zip(args.cache.as_ref()).filter(|_| has_highs);
    let highs = solver.map(|(python, cache)| {
        highs::bound(
            python,
            &highs::problem(&default, &plan),
            &cache.join(format!("{name}-{}.json", args.seed)),
        )
    });
    let packings = plan.packing.context("the plan does not compare the packings")?;
    let row = Row {
        karpenter: karpenter.summary.hourly_cost,
        cheapest: plan.summary.hourly_cost,
        bound: packings.lower_bound,
        highs: highs.transpose()?,
        advised: karpenter
            .packing
            .map(|it| it.advice.and_then(|it| it.hourly_cost).unwrap_or(it.karpenter.hourly_cost)),
        seconds,
    };
    ensure!(row.highs.is_none_or(|it| it <= row.cheapest * (1.0 + 1e-6)), "it is cheaper than HiGHS's bound");
    let percent = |share: Option<f64>| share.map_or(String::new(), |it| format!("{:.1}%", 100.0 * it));
    println!(
        "{name:28} {:9.3} {:9.3} {:>7} {:>10} {:>7} {:>7} {:6} {:8.1} {:7.0}",
        row.karpenter,
        row.cheapest,
        percent(Some(1.0 - row.cheapest / row.karpenter)),
        percent(Some(row.cheapest / row.bound - 1.0)),
        percent(row.highs.map(|it| row.cheapest / it - 1.0)),
        percent(row.advised.map(|it| 1.0 - it / row.karpenter)),
        plan.summary.new_nodes,
        packings.steps as f64 / 1e6,
        seconds * 1000.0,
    );
    Ok(row)
}

/// Returns the targets that were missed.
fn summarize(rows: &[Row]) -> Vec<&'static str> {
    let saving = |price: Column| {
        let logs = rows.iter().map(|it| Some((price(it)? / it.karpenter).ln())).sum::<Option<f64>>()?;
        Some(100.0 * (1.0 - (logs / rows.len() as f64).exp()))
    };
    let (saved, mut missed) = (saving(|it| Some(it.cheapest)).unwrap_or(0.0), Vec::new());
    println!("{} scenarios: {saved:.2}% cheaper as a geometric mean", rows.len());
    let bounds: [(&str, Column); 2] = [("own", |it| Some(it.bound)), ("HiGHS's", |it| it.highs)];
    for (whose, bound) in bounds {
        let Some(possible) = saving(bound) else { continue };
        let mut gaps: Vec<f64> =
            rows.iter().filter_map(|it| Some(100.0 * (it.cheapest / bound(it)? - 1.0))).collect();
        gaps.sort_by(f64::total_cmp);
        let (median, worst, share) = (gaps[gaps.len() / 2], gaps[gaps.len() - 1], 100.0 * saved / possible);
        println!(
            "  {whose} bound allows {possible:.2}%, of which that is {share:.1}%; \
             above it by {median:.2}% at the median and {worst:.2}% at worst"
        );
        if whose != "own" {
            missed
                .extend((saved < 23.0 && share < 95.0).then_some("23% cheaper, or 95% of what is possible"));
            missed.extend(
                (median > 2.0 || worst > 8.0).then_some("within 2% of HiGHS's bound, and 8% at worst"),
            );
        }
    }
    if let Some(advised) = saving(|it| it.advised) {
        println!("  Karpenter with the advised requirements: {advised:.2}% cheaper");
    }
    let slowest = rows.iter().map(|it| it.seconds).fold(0.0, f64::max);
    println!("  the slowest takes {slowest:.2} s");
    missed.extend((slowest > 1.0).then_some("10,000 pods in 1 s"));
    missed
}
