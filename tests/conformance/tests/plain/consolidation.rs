//! Holds each step of consolidation to the plain checker. `DRYFIT_CONSOLIDATION_SEEDS` chooses the seeds.

use dryfit_conformance::plain::{self, Violation};
use dryfit_conformance::price::workloads::Pool;
use dryfit_conformance::scenario::{Scenario, catalog, running};
use dryfit_engine::Packing;
use dryfit_engine::report::{Consolidation, Method, Plan};

use crate::seeds;

/// Every other one is under the cheapest packing, and some of those have a cap on size.
fn scenario(seed: u64) -> Scenario {
    let catalog = catalog("me-south-1");
    let mut scenario = if seed % 20 < 2 {
        running::fragmented(seed, &catalog, 14, Pool::Small)
    } else {
        running::small(seed, &catalog, true)
    };
    if seed % 2 == 1 {
        (scenario.options.packing, scenario.options.packing_steps) = (Packing::Cheapest, Some(1_000_000));
        scenario.options.max_node_cpu = (seed % 10 == 3).then_some(4);
    }
    scenario
}

fn plan_and_preview(scenario: &Scenario) -> (Plan, Consolidation) {
    let mut simulation = scenario.simulate();
    (simulation.plan(), simulation.consolidate("2026-12-31T12:00:00Z".parse().unwrap()))
}

/// Plans and consolidates in turn, each time from the objects that the last turn leaves.
fn methods_until_rest(mut scenario: Scenario) -> Result<Vec<Method>, Violation> {
    let mut methods = Vec::new();
    for _ in 0..4 {
        let (plan, preview) = plan_and_preview(&scenario);
        plain::check_preview(&scenario, &plan, &preview)?;
        if plan.summary.scheduled == 0 && plan.summary.new_nodes == 0 && preview.actions.is_empty() {
            return Ok(methods);
        }
        methods.extend(preview.actions.iter().map(|it| it.method));
        scenario = running::after(&scenario, &plan, &preview);
    }
    Err(Violation { rule: "no-rest", detail: format!("after {methods:?}") })
}

#[test]
fn each_step_is_safe_and_cheaper_and_planning_and_consolidating_come_to_rest() {
    let seeds = seeds("DRYFIT_CONSOLIDATION_SEEDS", "300");
    let (mut methods, mut failures) = (Vec::new(), Vec::new());
    for seed in seeds.clone() {
        match methods_until_rest(scenario(seed)) {
            Ok(own) => methods.extend(own),
            Err(violation) => failures.push(format!("seed {seed}: {violation}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    for method in [Method::Emptiness, Method::Drift, Method::MultiNode, Method::SingleNode, Method::Repack] {
        let steps = methods.iter().filter(|&&it| it == method).count();
        println!("{steps} steps of {}", method.as_str());
        assert!(steps * 30 >= seeds.clone().count() || seeds.clone().count() < 300, "too few");
    }
}

#[test]
fn short_of_drift_the_cheapest_packing_never_ends_above_karpenters() {
    let (catalog, mut lower) = (catalog("me-south-1"), 0);
    for seed in seeds("DRYFIT_CONSOLIDATION_SEEDS", "150") {
        let mut scenario = running::small(seed, &catalog, false);
        let own = plan_and_preview(&scenario).1;
        (scenario.options.packing, scenario.options.packing_steps) = (Packing::Cheapest, Some(1_000_000));
        if own.actions.iter().all(|it| it.method != Method::Drift) {
            let (own, cheapest) = (own.summary, plan_and_preview(&scenario).1.summary);
            assert!(
                cheapest.hourly_cost_after <= own.hourly_cost_after,
                "seed {seed}: {cheapest:?}, {own:?}"
            );
            lower += usize::from(cheapest.hourly_cost_after < own.hourly_cost_after);
        }
    }
    assert!(lower > 0 || seeds("DRYFIT_CONSOLIDATION_SEEDS", "150").count() < 150, "none ends lower");
}

#[test]
fn the_checker_refuses_a_step_that_is_tampered_with() {
    let scenario = running::fragmented(0, &catalog("me-south-1"), 14, Pool::Small);
    let (plan, preview) = plan_and_preview(&scenario);
    let rule = |tamper: &dyn Fn(&mut Consolidation)| {
        let mut preview = preview.clone();
        tamper(&mut preview);
        plain::check_preview(&scenario, &plan, &preview).unwrap_err().rule
    };
    assert_eq!(rule(&|it| _ = it.actions[0].moves.pop()), "pod-lost");
    assert_eq!(rule(&|it| it.actions[0].hourly_saving += 0.01), "saving");
    assert_eq!(
        rule(&|it| it.actions[0].nodes = it.before[..3].iter().map(|it| it.name.clone()).collect()),
        "budget"
    );
    let smallest = preview.after.iter().filter(|it| !it.new).max_by_key(|it| it.utilization["cpu"]).unwrap();
    let crowd = |it: &mut Consolidation| {
        it.actions.iter_mut().flat_map(|it| &mut it.moves).for_each(|it| it.node.clone_from(&smallest.name))
    };
    assert!(["NodeResourcesFit", "PodTopologySpread", "InterPodAffinity"].contains(&rule(&crowd)));
}
