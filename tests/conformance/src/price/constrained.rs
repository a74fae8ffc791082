//! Web fleets of 10,000 pods, each under one kind of rule that makes the search hard.

use serde_json::{Value, json};

use super::workloads::{Case, Kind, Pool};
use crate::scenario::Scenario;

pub fn all(seed: u64) -> Vec<(String, Scenario)> {
    let fleet = |deployments, change: &dyn Fn(usize, &mut Value)| {
        let case = Case { kind: Kind::Web, pods: 10_000, deployments, pool: Pool::Any, spread: false, seed };
        let mut scenario = case.scenario();
        let apps = scenario.objects.iter_mut().filter(|it| it["kind"] == "Deployment");
        apps.enumerate().for_each(|(at, app)| change(at, app));
        scenario
    };

    let mut limited = fleet(200, &|_, _| {});
    let mut heavy = pool(&mut limited).clone();
    heavy["metadata"]["name"] = json!("heavy");
    (heavy["spec"]["weight"], heavy["spec"]["limits"]) = (json!(10), json!({"cpu": "3000"}));
    limited.objects.push(heavy);

    let mut tenants = fleet(500, &|at, app| pod(app)["nodeSelector"] = team(at));
    let requirements = pool(&mut tenants)["spec"]["template"]["spec"]["requirements"].as_array_mut();
    requirements.expect("the pool has some").push(json!({"key": "team", "operator": "Exists"}));

    let mut pools = fleet(500, &|at, app| pod(app)["nodeSelector"] = team(at % 100));
    for at in 0..100 {
        let mut own = pool(&mut pools).clone();
        own["metadata"]["name"] = json!(format!("team-{at}"));
        own["spec"]["template"]["metadata"] = json!({"labels": team(at)});
        pools.objects.push(own);
    }

    let ports = fleet(1000, &|at, app| {
        pod(app)["containers"][0]["ports"] = json!([{"containerPort": 1000 + at, "hostPort": 1000 + at}]);
    });
    let pairs = fleet(2000, &|at, app| {
        let selector = json!({"matchLabels": {"app": format!("app-{}", at ^ 1)}});
        let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": selector});
        let preferred = json!([{"weight": 50, "podAffinityTerm": term}]);
        pod(app)["affinity"] =
            json!({"podAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}});
    });
    let ordered = fleet(200, &|_, app| app["kind"] = json!("StatefulSet"));

    let all = [
        ("limited", limited),
        ("tenants", tenants),
        ("pools", pools),
        ("ports", ports),
        ("pairs", pairs),
        ("ordered", ordered),
    ];
    all.map(|(name, scenario)| (name.into(), scenario)).into()
}

fn pool(scenario: &mut Scenario) -> &mut Value {
    scenario.objects.iter_mut().find(|it| it["kind"] == "NodePool").expect("a case has a pool")
}

fn pod(workload: &mut Value) -> &mut Value {
    &mut workload["spec"]["template"]["spec"]
}

fn team(at: usize) -> Value {
    json!({"team": format!("team-{at}")})
}
