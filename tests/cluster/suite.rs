//! The list of tests. NodePools are cluster-wide, so they take turns in one cluster, which is emptied for each.

use std::env;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use libtest_mimic::{Arguments, Trial};

use crate::cases::{advice, chart, command_line, faults, launches, removal};
use crate::harness::{Crds, World};
use crate::{bench, harness};

type Test = fn(&mut World) -> Result<()>;

macro_rules! tests {
    ($($test:path,)*) => { &[$((stringify!($test), $test as Test)),*] };
}

/// In an order that changes the chart's values seldom.
const TESTS: &[(&str, Test)] = tests![
    command_line::files_are_laid_over_the_cluster,
    command_line::an_applied_object_keeps_its_status,
    command_line::lists_are_paged_and_forbidden_kinds_are_said,
    command_line::a_wrong_context_or_a_dead_server_is_an_error,
    chart::wrong_values_are_refused,
    advice::advise_writes_only_events_and_its_lease,
    advice::the_playground_answers_only_to_localhost,
    launches::claims_equal_the_first_pass_of_the_plan,
    launches::a_gpu_family_with_no_price_in_china_launches,
    launches::spot_with_no_price_in_a_local_zone_launches,
    launches::a_pool_with_100_labels_gives_a_node_that_has_them,
    launches::each_image_family_joins,
    launches::no_capacity_in_one_zone_falls_back_to_another,
    launches::no_spot_capacity_falls_back_to_on_demand,
    launches::nothing_is_launched_while_karpenter_is_alive,
    advice::a_misspelt_capacity_type_gives_an_event_that_names_it,
    removal::a_deleted_claim_is_drained_within_its_budget,
    removal::leaks_are_collected_and_strangers_are_not,
];

/// Those that write each kind of object and status.
const WITH_KARPENTERS_CRDS: &[(&str, Test)] = tests![
    launches::claims_equal_the_first_pass_of_the_plan,
    launches::a_pool_with_100_labels_gives_a_node_that_has_them,
    launches::each_image_family_joins,
    removal::a_deleted_claim_is_drained_within_its_budget,
    advice::a_misspelt_capacity_type_gives_an_event_that_names_it,
];

/// The cluster that the last test left, if that one passed.
type Shared = Arc<Mutex<Option<World>>>;

pub fn run() -> Result<ExitCode> {
    let mut arguments = Arguments::from_args();
    arguments.test_threads = Some(1);
    if let Err(error) = harness::find_programs() {
        if env::var("CI").is_ok_and(|ci| ci == "true") {
            return Err(error);
        }
        eprintln!("Skipping the cluster tests: {error:#}");
        return Ok(ExitCode::SUCCESS);
    }
    let shared = Shared::default();
    let mut trials =
        vec![simple("chart::its_crds_are_those_of_the_types", chart::its_crds_are_those_of_the_types)];
    trials.extend(TESTS.iter().map(|&(name, test)| trial(name.into(), &Crds::Own, &shared, test)));
    let seeds = match env::var("DRYFIT_FAULT_RUNS") {
        Ok(count) => count.parse().context("DRYFIT_FAULT_RUNS is a number of runs")?,
        Err(_) => faults::USUAL_RUNS,
    };
    for seed in 0..seeds {
        trials.push(trial(faults::name(seed), &Crds::Own, &shared, move |world| faults::run(world, seed)));
    }
    let last = ("chart::crds_outlive_the_release", chart::crds_outlive_the_release as Test);
    trials.push(trial(last.0.into(), &Crds::Own, &shared, last.1));
    match Crds::of_karpenter() {
        Some(crds) => {
            // DRYFIT_ALL_CRDS runs every test a second time.
            let tests = if env::var_os("DRYFIT_ALL_CRDS").is_some() { TESTS } else { WITH_KARPENTERS_CRDS };
            let named =
                tests.iter().chain([&last]).map(|&(name, test)| (format!("karpenter_crds::{name}"), test));
            trials.extend(named.map(|(name, test)| trial(name, &crds, &shared, test)));
        }
        None => {
            eprintln!("Not testing with Karpenter's CRDs: DRYFIT_DATA names no folder that has crds/v1.14.")
        }
    }
    trials.push(simple("bench::claims", bench::claims).with_ignored_flag(true));
    trials.push(simple("bench::memory", bench::memory).with_ignored_flag(true));
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}

fn simple(name: &str, test: fn() -> Result<()>) -> Trial {
    Trial::test(name, move || test().map_err(|error| format!("{error:#}").into()))
}

fn trial(
    name: String,
    crds: &Crds,
    shared: &Shared,
    test: impl FnOnce(&mut World) -> Result<()> + Send + 'static,
) -> Trial {
    let (crds, shared) = (crds.clone(), shared.clone());
    let run = move || -> Result<()> {
        let mut slot = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let mut world = match slot.take().filter(|world| world.crds == crds) {
            Some(world) => world,
            None => World::start(crds)?,
        };
        world.reset()?;
        let outcome = test(&mut world).and_then(|()| world.ensure_nothing_was_denied());
        outcome.map_err(|error| anyhow::anyhow!("{error:#}\n{}", world.describe()))?;
        *slot = Some(world);
        Ok(())
    };
    Trial::test(name, move || run().map_err(|error| format!("{error:#}").into()))
}
