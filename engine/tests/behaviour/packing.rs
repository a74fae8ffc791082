//! The cheapest packing, of new pods and of running nodes.

use dryfit_engine::{Options, Packing};

use crate::running::*;
use crate::support::*;

const M5: &str = "m5.large, m5.xlarge, m5.2xlarge, m5.4xlarge";

fn cheapest(options: &mut Options) {
    options.packing = Packing::Cheapest;
}

fn types(run: &Run) -> Vec<&str> {
    let mut types = Vec::from_iter(run.plan.nodes.iter().filter_map(|it| it.instance_type.as_deref()));
    types.sort_unstable();
    types
}

#[test]
fn pods_that_just_outgrow_a_size_get_a_small_node_beside_it() {
    let text = [&*pool("general", M5), &deployment("web", 5, "cpu: 1800m", "")];
    assert_eq!(run(&text).plan.summary.hourly_cost, 0.768);
    let run = run_with(&text, cheapest);
    let packings = run.plan.packing.as_ref().unwrap();
    assert_eq!((run.plan.summary.hourly_cost, packings.karpenter.hourly_cost), (0.48, 0.768));
    assert!(0.43 < packings.lower_bound && packings.lower_bound <= 0.48, "{packings:?}");
}

#[test]
fn a_heavier_pool_comes_first_whatever_it_costs() {
    let dear = pool_with("dear", &[ON_DEMAND, &is_in(TYPE, "r5.xlarge")], "", "weight: 10");
    let run = run_with(&[&dear, &pool("cheap", "c5.large"), &deployment("web", 2, "cpu: 1", "")], cheapest);
    assert_eq!(types(&run), ["r5.xlarge"]);
}

#[test]
fn a_cap_on_size_holds_unless_a_pod_needs_more() {
    let capped =
        |options: &mut Options| (options.packing, options.max_node_cpu) = (Packing::Cheapest, Some(4));
    let run = run_with(&[&pool("general", M5), &deployment("web", 6, "cpu: 1100m", "")], capped);
    assert_eq!((types(&run), run.warnings()), (vec!["m5.xlarge", "m5.xlarge"], vec![]));
    let run = run_with(&[&pool("general", M5), &deployment("web", 1, "cpu: 6", "")], capped);
    assert_eq!((types(&run), run.warnings()), (vec!["m5.2xlarge"], vec!["fragile-node"]));
}

#[test]
fn a_claim_that_is_kept_offers_spot_no_type_above_the_cap_or_says_so() {
    let capped =
        |options: &mut Options| (options.packing, options.max_node_cpu) = (Packing::Cheapest, Some(4));
    // Only Karpenter's own claim is known to suit a spread over a label that the pool leaves open.
    let web =
        deployment("web", 1, "cpu: 1", &spread("web", "rack", "").replace("DoNotSchedule", "ScheduleAnyway"));
    let plan = |min_values: u32| {
        let types = format!("{{key: {TYPE}, operator: In, values: [{M5}], minValues: {min_values}}}");
        let requirements =
            [&*ON_DEMAND.replace("on-demand", "spot"), &types, "{key: rack, operator: Exists}"];
        run_with(&[&pool_with("general", &requirements, "", ""), &web], capped)
    };
    let run = plan(2);
    assert_eq!(run.plan.passes.as_ref().unwrap()[0].claims[0].instance_types, ["m5.large", "m5.xlarge"]);
    assert!(!run.warnings().contains(&"fragile-node"));
    let message = plan(3).finding("fragile-node").message.clone();
    assert!(message.contains("may get a spot type of 16 vCPUs"), "{message}");
}

#[test]
fn the_bound_counts_only_one_of_two_daemon_sets_that_want_one_port() {
    let agent = |name| {
        workload("DaemonSet", name, "cpu: 900m", "", "")
            .replace("name: main,", "name: main, ports: [{containerPort: 9100, hostPort: 9100}],")
    };
    let pool = pool_with("general", &[ON_DEMAND, &is_in(TYPE, "m5.xlarge")], "", "limits: {cpu: 8}");
    let run = run_with(&[&pool, &agent("a"), &agent("b"), &deployment("web", 6, "cpu: 900m", "")], cheapest);
    let packings = run.plan.packing.as_ref().unwrap();
    assert_eq!((run.workload("web").scheduled, packings.cheapest.hourly_cost), (6, 0.384));
    assert!(0.25 < packings.lower_bound && packings.lower_bound <= 0.384, "{packings:?}");
}

#[test]
fn a_spot_launch_keeps_as_many_types_as_are_asked_for() {
    let spot = pool_with("general", &[&ON_DEMAND.replace("on-demand", "spot")], "", "");
    let run = run_with(&[&spot, &deployment("web", 40, "cpu: 1500m, memory: 9Gi", "")], |options| {
        (options.packing, options.min_spot_types) = (Packing::Cheapest, Some(20));
    });
    assert!(run.plan.nodes.iter().all(|it| it.candidate_types >= Some(20)) && run.plan.summary.pending == 0);
}

#[test]
fn with_no_steps_it_is_karpenters_packing() {
    let text = [&*pool("general", M5), &deployment("web", 5, "cpu: 1800m", "")];
    let run =
        run_with(&text, |options| (options.packing, options.packing_steps) = (Packing::Cheapest, Some(0)));
    assert_eq!(types(&run), ["m5.4xlarge"]);
}

#[test]
fn the_advised_requirements_make_karpenters_own_plan_cheaper() {
    let before = run_with(&[&pool("general", M5), &deployment("web", 5, "cpu: 1800m", "")], |options| {
        options.savings = true
    });
    assert_eq!(before.plan.summary.hourly_cost, 0.768);
    let advice = before.plan.packing.as_ref().unwrap().advice.as_ref().unwrap();
    let after = run(&[&before.fixed_by(advice)]).plan.summary;
    assert_eq!((after.hourly_cost, advice.hourly_cost, after.pending), (0.48, Some(0.48), 0));
}

#[test]
fn advice_does_not_trade_one_preference_for_another() {
    let prefers = |weight, operator| {
        let cpus = format!("{{key: karpenter.k8s.aws/instance-cpu, operator: {operator}, values: ['9']}}");
        format!("{{weight: {weight}, preference: {{matchExpressions: [{cpus}]}}}}")
    };
    let terms = [prefers(90, "Gt"), prefers(10, "Lt")].join(", ");
    let pod =
        format!("affinity: {{nodeAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: [{terms}]}}}}");
    let (web, picky) = (deployment("web", 13, "cpu: 1800m", ""), deployment("picky", 1, "cpu: 1", &pod));
    let before = run_with(&[&pool("general", M5), &web, &picky], |options| options.savings = true);
    let packings = before.plan.packing.unwrap();
    assert!(packings.cheapest.hourly_cost < packings.karpenter.hourly_cost);
    assert_eq!(packings.advice, None);
}

/// Deployments of unlike sizes, each with what `pod` gives for its number.
fn many(count: u32, replicas: u32, pod: impl Fn(u32) -> String) -> Vec<String> {
    let one = |at: u32| {
        let requests = format!("cpu: {}m, memory: {}Mi", 100 + at * 577 % 1900, 64 + at * 1543 % 5900);
        deployment(&format!("app-{at}"), replicas, &requests, &pod(at))
    };
    (0..count).map(one).collect()
}

fn usual_pool(name: &str, more: &[&str], spec: &str) -> String {
    let categories = is_in("karpenter.k8s.aws/instance-category", "c, m, r");
    pool_with(name, &[&[ON_DEMAND, &categories], more].concat(), "", spec)
}

/// The cheapest packing's price as a share of Karpenter's, and its steps as a share of the budget.
fn shares(documents: &[&[String]]) -> (f64, f64) {
    let run = run_with(&[&documents.concat().join("---\n")], cheapest);
    assert_eq!(run.plan.summary.pending, 0);
    let packings = run.plan.packing.unwrap();
    (packings.cheapest.hourly_cost / packings.karpenter.hourly_cost, packings.steps as f64 / 40e6)
}

#[test]
fn a_pool_that_is_at_its_limit_leaves_the_others_to_be_packed() {
    for limit in [100, 200, 400] {
        let heavy = usual_pool("heavy", &[], &format!("weight: 10, limits: {{cpu: {limit}}}"));
        let (price, _) = shares(&[&[heavy, usual_pool("rest", &[], "")], &many(20, 50, |_| String::new())]);
        assert!(price < 0.9, "{limit}: {price}");
    }
}

#[test]
fn full_pools_leave_a_pool_with_a_roomy_limit_to_be_packed() {
    let team = |name: &str, cpus: u32| {
        let apps = many(20, 20, |_| format!("nodeSelector: {{karpenter.sh/nodepool: {name}}}"));
        let pool = usual_pool(name, &[], &format!("limits: {{cpu: {cpus}}}"));
        format!("{pool}---\n{}", apps.join("---\n").replace("app-", &format!("{name}-")))
    };
    let teams = [team("roomy", 100_000), team("full-a", 50), team("full-b", 50), team("full-c", 50)];
    let run = run_with(&[&teams.join("---\n")], |options| {
        (options.packing, options.max_node_cpu) = (Packing::Cheapest, Some(16));
    });
    let roomy = run.plan.nodes.iter().filter(|it| it.name.starts_with("roomy"));
    let cpus =
        roomy.map(|it| it.labels.as_ref().unwrap()["karpenter.k8s.aws/instance-cpu"].parse::<u32>().unwrap());
    assert_eq!(cpus.max(), Some(16));
}

#[test]
fn a_plan_that_serves_a_workload_worse_is_tried_again_with_the_full_pool_left_alone() {
    let near = format!(
        "affinity: {{podAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 50, \
         podAffinityTerm: {{topologyKey: {ZONE}, labelSelector: {{matchLabels: {{app: w1}}}}}}}}]}}}}"
    );
    let apart = spread("w5", HOSTNAME, "").replace("DoNotSchedule", "ScheduleAnyway");
    let text = [
        class("kubelet: {maxPods: 8}"),
        pool_with("full", &[], "", "weight: 50, limits: {memory: 256Gi}"),
        pool_with("rest", &[], "", ""),
        deployment("w0", 3, "cpu: 3500m", &affinity("podAffinity", "w2", HOSTNAME, "")),
        deployment("w1", 40, "memory: 64Mi", &near),
        deployment("w2", 40, "memory: 64Mi", &format!("nodeSelector: {{{ZONE}: us-east-2b}}")),
        deployment("w4", 6, "memory: 3000Mi", ""),
        deployment("w5", 40, "memory: 700Mi", &apart),
    ];
    let packings = run_with(&[&text.join("---\n")], cheapest).plan.packing.unwrap();
    assert_eq!(packings.cheapest.scheduled, packings.karpenter.scheduled);
    assert!(packings.cheapest.hourly_cost < 0.97 * packings.karpenter.hourly_cost, "{packings:?}");
}

#[test]
fn many_selectors_that_overlap_do_not_leave_pods_each_on_a_node() {
    let families = "c5 c6a c6g c6i c7g c7i m5 m6a m6g m6i m7g m7i r5 r6a r6g r6i r7g r7i";
    let family = |at: u32| families.split(' ').cycle().nth(at as usize).unwrap();
    let apps = many(200, 50, |at| {
        let (one, other) = (family(at), family(at * 7 + 1 + at / 18));
        format!(
            "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: \
             [{{matchExpressions: [{{key: karpenter.k8s.aws/instance-family, operator: NotIn, values: [{one}, {other}]}}]}}]}}}}}}"
        )
    });
    let run = run_with(&[&usual_pool("general", &[], ""), &apps.join("---\n")], cheapest);
    let packings = run.plan.packing.unwrap();
    assert!(packings.cheapest.hourly_cost < 1.15 * packings.lower_bound, "{packings:?}");
}

#[test]
fn many_limited_pools_do_not_each_take_a_search() {
    let pools = Vec::from_iter((0..30).map(|at| usual_pool(&format!("pool-{at}"), &[], "limits: {cpu: 64}")));
    let (price, steps) = shares(&[&pools, &many(20, 50, |_| String::new())]);
    assert!(price <= 1.0 && steps < 3.0, "{price}, {steps}");
}

#[test]
fn a_later_pass_does_not_overshoot_a_limit_on_nodes_that_karpenters_plan_keeps() {
    let reservations =
        scenario("capacityReservations: [{id: cr-1, instanceType: r6g.2xlarge, zone: us-east-2c, count: 1}]");
    let class = class("capacityReservationSelectorTerms: [{id: cr-1}]");
    let types = [
        ON_DEMAND.replace("on-demand", "on-demand, reserved"),
        is_in("karpenter.k8s.aws/instance-category", "r"),
    ];
    let pool = pool_with("general", &[&types[0], &types[1]], "", "limits: {nodes: 5}");
    let heavy =
        deployment("heavy", 40, "cpu: 3500m, memory: 3000Mi", "nodeSelector: {kubernetes.io/arch: amd64}");
    let web = deployment("web", 40, "cpu: 700m, memory: 9000Mi", &spread("web", ZONE, ""));
    let text = [&*reservations, &class, &pool, &heavy, &web];
    for summary in [run(&text).plan.summary, run_with(&text, cheapest).plan.summary] {
        assert!(summary.new_nodes <= 5 && summary.pending == 0, "{summary:?}");
    }
}

#[test]
fn pods_of_many_selectors_that_agree_share_a_node() {
    let labels = Vec::from_iter((0..7).map(|at| format!("label-{at}: 'yes'")));
    let requirements = Vec::from_iter((0..7).map(|at| is_in(&format!("label-{at}"), "'yes'")));
    let pool = usual_pool("general", &Vec::from_iter(requirements.iter().map(String::as_str)), "");
    let app = |at: usize| {
        let own = labels.iter().enumerate().filter(|it| at >> it.0 & 1 == 1).map(|it| it.1.as_str());
        let selector = format!("nodeSelector: {{{}}}", Vec::from_iter(own).join(", "));
        deployment(&format!("app-{at}"), 1, "cpu: 50m, memory: 64Mi", &selector)
    };
    let alike = |count| deployment("app", count, "cpu: 50m, memory: 64Mi", "");
    for count in [70, 120] {
        let price = |apps: &str| run_with(&[&pool, apps], cheapest).plan.summary.hourly_cost;
        let (own, least) =
            (price(&Vec::from_iter((0..count).map(app)).join("---\n")), price(&alike(count as u32)));
        assert!(own < 1.1 * least, "{count}: {own}, {least}");
    }
}

#[test]
fn many_tenants_of_one_pool_are_packed_within_the_budget() {
    let pools = [usual_pool("general", &["{key: team, operator: Exists}"], "")];
    let tenants = many(150, 20, |at| format!("nodeSelector: {{team: team-{at}}}"));
    // A pod that any tenant's node would take does not make one search of them all.
    for others in [vec![], vec![deployment("any", 20, "cpu: 1", "")]] {
        let (price, steps) = shares(&[&pools, &tenants, &others]);
        assert!(price < 0.9 && steps < 2.0, "{price}, {steps}");
    }
}

#[test]
fn many_host_ports_are_packed_within_the_budget() {
    let with_port = |(at, text): (usize, &String)| {
        let port = 1000 + at;
        text.replace(
            "name: main,",
            &format!("name: main, ports: [{{containerPort: {port}, hostPort: {port}}}],"),
        )
    };
    let apps = Vec::from_iter(many(100, 10, |_| String::new()).iter().enumerate().map(with_port));
    let (price, steps) = shares(&[&[usual_pool("general", &[], "")], &apps]);
    assert!(price < 0.8 && steps < 2.0, "{price}, {steps}");
}

#[test]
fn pods_that_share_a_node_by_affinity_part_from_the_other_such_pods() {
    let apps = many(60, 5, |at| affinity("podAffinity", &format!("app-{at}"), HOSTNAME, ""));
    let run = run_with(&[&usual_pool("general", &[], ""), &apps.join("---\n")], |options| {
        (options.packing, options.max_node_cpu) = (Packing::Cheapest, Some(16));
    });
    assert_eq!((run.plan.summary.pending, run.warnings()), (0, vec![]));
    assert!(run.plan.nodes.iter().flat_map(|it| it.pods.values()).all(|&count| count == 5));
}

/// Two m5.2xlarge with three pods each, which one m5.2xlarge and one m5.xlarge hold.
fn loose_pair() -> String {
    let pods = (0..6).map(|at| bound_pod(&format!("web-{at}"), ["a", "b"][at % 2], "", "cpu: 1800m"));
    [member("a", "m5.2xlarge"), member("b", "m5.2xlarge")]
        .into_iter()
        .chain(pods)
        .collect::<Vec<_>>()
        .join("---\n")
}

#[test]
fn only_the_cheapest_packing_replaces_a_node_by_several() {
    let pods = (0..5)
        .map(|at| bound_pod(&format!("web-{at}"), "a", "", "cpu: 1800m"))
        .collect::<Vec<_>>()
        .join("---\n");
    let text = [&*general("").replace(SIZES, M5), &member("a", "m5.4xlarge"), &pods];
    assert_eq!(preview(&text).report.summary.hourly_saving, 0.0);
    let run = preview_with(&text, NOW, cheapest);
    assert!(run.steps()[0].starts_with("repack a > ") && run.report.actions[0].replacements.len() > 1);
    assert_eq!(run.report.summary.hourly_cost_after, 0.48);
}

#[test]
fn repacking_obeys_budgets_and_the_spot_gate() {
    let closed = general("budgets: [{nodes: '0', reasons: [Underutilized]}]");
    assert!(preview_with(&[&closed, &loose_pair()], NOW, cheapest).steps().is_empty());
    let spot = |text: &str| text.replace("on-demand", "spot");
    assert!(preview_with(&[&spot(&general("")), &spot(&loose_pair())], NOW, cheapest).steps().is_empty());
    assert_eq!(
        preview_with(&[&general(""), &loose_pair()], NOW, cheapest).report.summary.hourly_cost_after,
        0.576
    );
}

#[test]
fn a_replacement_keeps_within_the_cap_on_size() {
    let pods = ["one", "two"].map(|name| bound_pod(name, "a", "", "cpu: 2500m")).join("---\n");
    let text = [&*general("").replace(SIZES, M5), &member("a", "m5.4xlarge"), &pods];
    assert_eq!(preview_with(&text, NOW, cheapest).steps(), ["single-node a > m5.2xlarge"]);
    let capped = preview_with(&text, NOW, |options| {
        (options.packing, options.max_node_cpu) = (Packing::Cheapest, Some(4))
    });
    assert_eq!(capped.steps(), ["repack a > m5.xlarge m5.xlarge"]);
}
