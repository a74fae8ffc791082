//! The list of tests. NodePools are cluster-wide, so tests take turns in a cluster, which is emptied for
//! each. They mostly wait, so there are two clusters.

use std::env;
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use libtest_mimic::{Arguments, Trial};

use crate::cases::{advice, chart, command_line, disruption, faults, launches, registration, removal};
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
    launches::claims_equal_the_first_pass_of_the_plan,
    launches::a_gpu_family_with_no_price_in_china_launches,
    launches::spot_with_no_price_in_a_local_zone_launches,
    launches::a_pool_with_100_labels_gives_a_node_that_has_them,
    launches::each_image_family_joins,
    launches::no_capacity_in_one_zone_falls_back_to_another,
    launches::no_spot_capacity_falls_back_to_on_demand,
    launches::nothing_is_launched_while_karpenter_is_alive,
    advice::a_misspelt_capacity_type_gives_an_event_that_names_it,
    registration::a_claim_waits_for_its_node_and_then_for_its_startup_taint,
    removal::a_deleted_claim_is_drained_within_its_budget,
    removal::a_deleted_node_keeps_a_protected_pod_until_its_deadline,
    removal::leaks_are_collected_and_strangers_are_not,
    disruption::scaling_down_ends_on_fewer_and_cheaper_nodes_within_every_budget,
    disruption::a_changed_image_rolls_the_nodes_within_their_budget,
    disruption::the_cheapest_packing_replaces_one_node_by_several,
    disruption::a_route_leads_to_the_cheapest_packing,
    disruption::a_spot_warning_drains_and_replaces_its_node,
    disruption::a_node_whose_replacement_never_joins_is_put_back,
    disruption::a_controller_killed_midway_leaves_no_tainted_or_leaked_node,
    disruption::an_expired_node_goes_whatever_its_budget,
    disruption::a_static_pool_is_rolled_and_never_consolidated,
    disruption::neither_a_shortened_nor_an_adopted_claim_is_drifted,
    disruption::advise_says_which_nodes_could_go_and_why_the_others_stay,
    advice::advise_writes_only_events_and_its_lease,
    advice::the_playground_answers_only_to_localhost,
    chart::crds_outlive_the_release,
];

/// Those that write each kind of object and status.
const WITH_KARPENTERS_CRDS: &[(&str, Test)] = tests![
    launches::claims_equal_the_first_pass_of_the_plan,
    launches::a_pool_with_100_labels_gives_a_node_that_has_them,
    launches::each_image_family_joins,
    removal::a_deleted_claim_is_drained_within_its_budget,
    disruption::scaling_down_ends_on_fewer_and_cheaper_nodes_within_every_budget,
    disruption::a_changed_image_rolls_the_nodes_within_their_budget,
    advice::a_misspelt_capacity_type_gives_an_event_that_names_it,
    chart::crds_outlive_the_release,
];

type Job = (String, Box<dyn FnOnce(&mut World) -> Result<()> + Send>);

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
    let (seeds, rounds) = (count("DRYFIT_FAULT_RUNS", faults::USUAL_RUNS)?, count("DRYFIT_ROUNDS", 1)?);
    let crds = Crds::of_karpenter().unwrap_or_else(|| {
        eprintln!("Not testing with Karpenter's CRDs: DRYFIT_DATA names no folder that has crds/v1.14.");
        Crds::Own
    });
    let (prefix, again) = match crds {
        Crds::Own => ("", &[][..]),
        _ if env::var_os("DRYFIT_ALL_CRDS").is_some() => ("karpenter_crds::", TESTS),
        _ => ("karpenter_crds::", WITH_KARPENTERS_CRDS),
    };
    // In a long run, each cluster meets each fault.
    let split = seeds.min(faults::FAULTS.len());
    let mut trials =
        vec![simple("chart::its_crds_are_those_of_the_types", chart::its_crds_are_those_of_the_types)];
    let lanes = [
        start_lane(Crds::Own, jobs("", 0..split, TESTS, rounds), &arguments, &mut trials),
        start_lane(crds, jobs(prefix, split..seeds, again, rounds), &arguments, &mut trials),
    ];
    trials.push(simple("bench::claims", bench::claims).with_ignored_flag(true));
    trials.push(simple("bench::memory", bench::memory).with_ignored_flag(true));
    let conclusion = libtest_mimic::run(&arguments, trials);
    // Each ends its cluster's processes.
    lanes.into_iter().for_each(|lane| drop(lane.join()));
    Ok(conclusion.exit_code())
}

fn count(variable: &str, usual: usize) -> Result<usize> {
    env::var(variable).map_or(Ok(usual), |it| it.parse().with_context(|| format!("{variable} is a number")))
}

fn simple(name: &str, test: fn() -> Result<()>) -> Trial {
    Trial::test(name, move || test().map_err(|error| format!("{error:#}").into()))
}

fn jobs(prefix: &str, seeds: std::ops::Range<usize>, tests: &[(&str, Test)], rounds: usize) -> Vec<Job> {
    let seeded = seeds.map(|seed| -> Job {
        (format!("{prefix}{}", faults::name(seed)), Box::new(move |world| faults::run(world, seed)))
    });
    let named = tests.iter().map(|&(name, test)| -> Job { (format!("{prefix}{name}"), Box::new(test)) });
    let again = (2..=rounds).flat_map(|round| {
        tests.iter().map(move |&(name, test)| -> Job { (format!("{prefix}{name}::{round}"), Box::new(test)) })
    });
    seeded.chain(named).chain(again).collect()
}

/// Runs the jobs in turn on a thread, and adds a trial for each that waits for its outcome.
fn start_lane(crds: Crds, jobs: Vec<Job>, arguments: &Arguments, trials: &mut Vec<Trial>) -> JoinHandle<()> {
    let mut chosen = Vec::new();
    for (name, test) in jobs {
        let (sender, outcome) = mpsc::channel::<Result<()>>();
        let trial = Trial::test(name, move || outcome.recv()?.map_err(|error| format!("{error:#}").into()));
        if !arguments.list && !arguments.is_filtered_out(&trial) && !arguments.is_ignored(&trial) {
            chosen.push((test, sender));
        }
        trials.push(trial);
    }
    thread::spawn(move || {
        let mut kept = None;
        for (test, sender) in chosen {
            let _ = sender.send(run_in(&mut kept, &crds, test));
        }
    })
}

/// `kept` is the cluster that the last test left, if that one passed.
fn run_in(kept: &mut Option<World>, crds: &Crds, test: impl FnOnce(&mut World) -> Result<()>) -> Result<()> {
    let mut world = kept.take().map_or_else(|| World::start(crds), Ok)?;
    world.reset()?;
    let outcome = test(&mut world).and_then(|()| world.ensure_nothing_was_denied());
    outcome.map_err(|error| anyhow::anyhow!("{error:#}\n{}", world.describe()))?;
    *kept = Some(world);
    Ok(())
}
