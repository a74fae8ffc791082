//! The cheapest packing where its budget of steps is tight.

use dryfit_conformance::price::workloads::{Case, Kind, Pool};
use dryfit_engine::{Effort, Packing, Simulation};

#[test]
fn many_deployments_on_many_types_come_near_the_bound_and_the_budget() {
    for (pods, deployments, pool, spread) in [(10_000, 200, Pool::Any, false), (5000, 60, Pool::Amd64, true)]
    {
        let case = Case { kind: Kind::Web, pods, deployments, pool, spread, seed: 0 };
        let mut scenario = case.scenario();
        (scenario.options.packing, scenario.options.fixes) = (Packing::Cheapest, Effort::None);
        let plan = Simulation::run(scenario.input(), scenario.catalog(), &scenario.options).unwrap().plan();
        let packings = plan.packing.unwrap();
        let ratio = plan.summary.hourly_cost / packings.lower_bound;
        assert!(ratio < 1.08, "{}: {ratio} times the bound", case.name());
        assert!(packings.steps < 80_000_000, "{}: {} steps", case.name(), packings.steps);
    }
}
