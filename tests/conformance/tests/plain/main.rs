//! Holds the plans of seeded scenarios, and of the manifests in `kept/`, to the plain checker.
//!
//! `DRYFIT_PLAIN_SEEDS` chooses the seeds: a count, or a range such as `120..121`.
//! `DRYFIT_CHEAPEST_SEEDS` does so for the cheapest packing.

mod consolidation;
mod price;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{env, fs, thread};

use dryfit_conformance::plain::{self, Violation};
use dryfit_conformance::price::promises;
use dryfit_conformance::scenario::{Feature, Profile, Scenario, generate};
use dryfit_conformance::shrink::shrink;
use dryfit_engine::Packing;

fn seeds(variable: &str, default: &str) -> Range<u64> {
    let setting = env::var(variable).unwrap_or(default.into());
    let (start, end) = setting.split_once("..").unwrap_or(("0", &setting));
    let number = |text: &str| text.parse().expect("the seeds are a count or a range");
    number(start)..number(end)
}

/// One seed in ten is of the profile that is compared with Karpenter.
fn scenario(seed: u64) -> Scenario {
    generate(seed, if seed % 10 == 9 { Profile::FirstPass } else { Profile::Any })
}

/// Some have a cap on size, and some a least number of spot types.
fn cheapest_scenario(seed: u64) -> Scenario {
    let mut scenario = scenario(seed);
    scenario.options.packing = Packing::Cheapest;
    scenario.options.packing_steps = Some(300_000);
    scenario.options.max_node_cpu = (seed % 7 < 2).then_some(2 << (seed % 4));
    scenario.options.min_spot_types = (seed % 7 == 1 || seed % 7 == 2).then_some(2 + seed as u32 % 13);
    scenario
}

/// Whether the plan leaves a pod Pending. Under the cheapest packing, whether it is cheaper than Karpenter's.
fn check(scenario: &Scenario) -> Result<bool, Violation> {
    let run = || {
        let simulation = scenario.simulate();
        plain::check(scenario, &simulation)?;
        let plan = simulation.plan();
        if scenario.options.packing == Packing::Karpenter {
            return Ok(plan.summary.pending > 0);
        }
        let mut default = scenario.clone();
        default.options.pack(None);
        let karpenter = default.simulate().plan();
        promises::check(&karpenter, &plan, &scenario.options, &scenario.catalog())?;
        Ok(plan.summary.hourly_cost < karpenter.summary.hourly_cost)
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Violation { rule: "panic", detail: message.unwrap_or_default().into() })
    })
}

fn check_all(seeds: Range<u64>, scenario: fn(u64) -> Scenario) -> BTreeMap<u64, Result<bool, Violation>> {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let share = |first| {
            let own = seeds.clone().skip(first).step_by(threads);
            scope.spawn(|| own.map(|seed| (seed, check(&scenario(seed)))).collect::<Vec<_>>())
        };
        let shares: Vec<_> = (0..threads).map(share).collect();
        shares.into_iter().flat_map(|share| share.join().expect("the generator does not panic")).collect()
    })
}

/// Fails with the smallest form of the first that breaks a rule. For how many seeds [`check`] gave true.
fn hold_to_the_rules(seeds: Range<u64>, scenario: fn(u64) -> Scenario) -> usize {
    let outcomes = check_all(seeds, scenario);
    let mut failures: BTreeMap<&str, Vec<(u64, &Violation)>> = BTreeMap::new();
    for (&seed, outcome) in &outcomes {
        if let Err(violation) = outcome {
            failures.entry(violation.rule).or_default().push((seed, violation));
        }
    }
    for (rule, found) in &failures {
        println!("{} seeds break {rule}, among them:", found.len());
        found.iter().take(8).for_each(|(seed, violation)| println!("  seed {seed}: {}", violation.detail));
    }
    if let Some(&(seed, violation)) = failures.values().map(|found| &found[0]).min_by_key(|(seed, _)| seed) {
        let small = shrink(scenario(seed), |it| check(it).is_err_and(|found| found.rule == violation.rule));
        panic!("seed {seed} shrinks to:\n\n# {}\n{}", check(&small).unwrap_err(), small.to_yaml());
    }
    outcomes.values().filter(|&outcome| *outcome == Ok(true)).count()
}

#[test]
fn every_plan_obeys_the_rules() {
    let seeds = seeds("DRYFIT_PLAIN_SEEDS", "1000");
    let (count, pending) = (seeds.clone().count(), hold_to_the_rules(seeds, scenario));
    println!("{count} scenarios pass, and {pending} leave a pod Pending");
    // The share of a few seeds says little.
    if count >= 1000 {
        assert!((33..50).contains(&(pending * 100 / count)), "about 40% should leave a pod Pending");
    }
}

#[test]
fn every_cheapest_plan_obeys_the_rules_places_no_fewer_pods_and_is_never_dearer() {
    let seeds = seeds("DRYFIT_CHEAPEST_SEEDS", "250");
    let (count, cheaper) = (seeds.clone().count(), hold_to_the_rules(seeds, cheapest_scenario));
    println!("{count} scenarios pass, and {cheaper} are cheaper than under Karpenter's packing");
    // Falling back on Karpenter's plan would keep every promise.
    assert!(count < 250 || cheaper * 100 / count >= 20, "too few are cheaper");
}

#[test]
fn every_feature_is_in_four_percent_of_scenarios() {
    const SEEDS: u64 = 10_000;
    let mut counts: BTreeMap<Feature, u64> = Feature::ALL.iter().map(|&feature| (feature, 0)).collect();
    for feature in (0..SEEDS).flat_map(|seed| scenario(seed).features) {
        *counts.entry(feature).or_default() += 1;
    }
    let (rarest, count) = counts.iter().min_by_key(|&(_, count)| count).unwrap();
    println!("of {} features the rarest is {rarest:?}, in {count} of {SEEDS} scenarios", counts.len());
    counts.retain(|_, count| *count * 100 < 4 * SEEDS);
    assert!(counts.is_empty(), "too rare: {counts:?}");
}

#[test]
fn a_scenario_is_the_manifest_that_it_prints() {
    for seed in 0..100 {
        let scenario = scenario(seed);
        let read = Scenario::from_yaml(&scenario.to_yaml()).unwrap();
        assert_eq!((&read.objects, &read.options), (&scenario.objects, &scenario.options), "seed {seed}");
        assert_eq!(scenario.complaints(), 0, "seed {seed}: {:?}", scenario.input().findings());
    }
}

#[test]
fn kept_manifests_obey_the_rules() {
    let mut failures = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kept")).unwrap() {
        let path = entry.unwrap().path();
        let scenario = Scenario::from_yaml(&fs::read_to_string(&path).unwrap()).unwrap();
        failures.extend(check(&scenario).err().map(|violation| format!("{}: {violation}", path.display())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
