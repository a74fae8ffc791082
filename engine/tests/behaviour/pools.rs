use dryfit_engine::report::CapacityType;

use crate::support::*;

fn web(replicas: u32, pod: &str) -> String {
    deployment("web", replicas, "cpu: 1", pod)
}

fn large(name: &str, node: &str, spec: &str) -> String {
    pool_with(name, &[ON_DEMAND, &is_in(TYPE, "m5.large")], node, spec)
}

fn node_affinity(kind: &str, terms: &str) -> String {
    format!("affinity: {{nodeAffinity: {{{kind}DuringSchedulingIgnoredDuringExecution: {terms}}}}}")
}

#[test]
fn weight_picks_the_pool_and_then_the_later_name_but_never_price() {
    let (cheap, dear) = (pool("alpha", "t3.medium"), pool("beta", "m5.4xlarge"));
    assert_eq!(run(&[&cheap, &dear, &web(1, "")]).launched(), ["beta m5.4xlarge a"]);
    assert_eq!(run(&[&large("alpha", "", "weight: 1"), &dear, &web(1, "")]).launched(), ["alpha m5.large a"]);
}

#[test]
fn a_claim_keeps_filling_while_any_type_fits() {
    let run = run(&[&pool("general", "m5.large, m5.xlarge, m5.2xlarge"), &web(9, "")]);
    assert_eq!(run.launched(), ["general m5.2xlarge a", "general m5.xlarge a"]);
    assert_eq!(run.plan.summary.hourly_cost, 0.576);
}

#[test]
fn a_limit_sends_the_overflow_to_the_next_pool() {
    let run =
        run(&[&large("first", "", "weight: 9, limits: {cpu: 5}"), &large("second", "", ""), &web(3, "")]);
    assert_eq!(run.launched(), ["first m5.large a", "first m5.large a", "second m5.large a"]);
}

#[test]
fn a_claim_is_charged_its_largest_type_until_the_next_pass() {
    let limited =
        pool_with("general", &[ON_DEMAND, &is_in(TYPE, "m5.large, m5.2xlarge")], "", "limits: {cpu: 8}");
    let run = run(&[&limited, &web(5, &affinity("podAntiAffinity", "web", HOSTNAME, ""))]);
    assert_eq!((run.counts(), run.plan.summary.passes), ((4, 1, 4), 2));
    assert!(run.finding("over-limit").message.contains("use 8 of its limit of 8 CPU"));
}

#[test]
fn one_pass_overshoots_a_limit_on_nodes() {
    assert_eq!(run(&[&large("general", "", "limits: {nodes: 2}"), &web(3, "")]).counts(), (3, 0, 3));
    assert_eq!(run(&[&large("general", "", "limits: {nodes: 0}"), &web(3, "")]).counts(), (0, 3, 0));
}

#[test]
fn taints_must_be_tolerated_and_startup_taints_need_not_be() {
    let taint = "[{key: team, value: data, effect: NoSchedule}]";
    let tainted = large("general", &format!("taints: {taint}"), "");
    assert_eq!(run(&[&tainted, &web(1, "")]).counts(), (0, 1, 0));
    assert_eq!(run(&[&tainted, &web(1, "tolerations: [{key: team, value: web}]")]).counts(), (0, 1, 0));
    assert_eq!(run(&[&tainted, &web(1, "tolerations: [{key: team, value: data}]")]).counts(), (1, 0, 1));
    assert_eq!(
        run(&[&large("general", &format!("startupTaints: {taint}"), ""), &web(1, "")]).counts(),
        (1, 0, 1)
    );
}

#[test]
fn prefer_no_schedule_is_the_last_resort() {
    let soft = large("soft", "taints: [{key: spare, effect: PreferNoSchedule}]", "weight: 9");
    assert_eq!(run(&[&soft, &large("plain", "", ""), &web(1, "")]).launched(), ["plain m5.large a"]);
    assert_eq!(run(&[&soft, &web(1, "")]).launched(), ["soft m5.large a"]);
}

#[test]
fn a_custom_key_must_be_defined_by_the_pool_unless_the_constraint_is_negative() {
    let term = |operator| {
        node_affinity(
            "required",
            &format!(
                "{{nodeSelectorTerms: [{{matchExpressions: [{{key: team, operator: {operator}, values: [data]}}]}}]}}"
            ),
        )
    };
    assert_eq!(
        run(&[&large("general", "", ""), &web(1, &term("In"))]).finding("undefined-label").locations.len(),
        1
    );
    assert_eq!(run(&[&large("general", "", ""), &web(1, &term("NotIn"))]).counts(), (1, 0, 1));
    let open = pool_with("general", &["{key: team, operator: Exists}"], "", "");
    assert_eq!(run(&[&open, &web(1, &term("In"))]).plan.nodes[0].labels.as_ref().unwrap()["team"], "data");
}

#[test]
fn deprecated_keys_stand_for_their_successors() {
    let selector =
        "nodeSelector: {beta.kubernetes.io/arch: arm64, failure-domain.beta.kubernetes.io/zone: us-east-2b}";
    assert_eq!(
        run(&[&pool("general", "t3.medium, m6g.large"), &web(1, selector)]).launched(),
        ["general m6g.large b"]
    );
}

#[test]
fn required_terms_are_tried_in_order_and_preferences_heaviest_first() {
    let zone = |letter| format!("{{matchExpressions: [{}]}}", is_in(ZONE, &format!("us-east-2{letter}")));
    let two_zones = pool_with(
        "general",
        &[ON_DEMAND, &is_in(TYPE, "m5.large"), &is_in(ZONE, "us-east-2a, us-east-2b")],
        "",
        "",
    );
    let required = node_affinity(
        "required",
        &format!("{{nodeSelectorTerms: [{}, {}, {}]}}", zone('c'), zone('b'), zone('a')),
    );
    assert_eq!(run(&[&two_zones, &web(1, &required)]).launched(), ["general m5.large b"]);
    let weighted = [(1, 'a'), (90, 'c'), (50, 'b')]
        .map(|(weight, letter)| format!("{{weight: {weight}, preference: {}}}", zone(letter)));
    let preferred = web(1, &node_affinity("preferred", &format!("[{}]", weighted.join(", "))));
    assert_eq!(run(&[&two_zones, &preferred]).launched(), ["general m5.large b"]);
    let ignore = scenario("karpenter: {settings: {PREFERENCE_POLICY: Ignore}}");
    assert_eq!(run(&[&two_zones, &preferred, &ignore]).launched(), ["general m5.large a"]);
}

#[test]
fn karpenter_ignores_a_pod_that_selects_a_hostname() {
    let run = run(&[&large("general", "", ""), &web(1, "nodeSelector: {kubernetes.io/hostname: gone}")]);
    assert!(run.finding("pod-ignored").message.contains("kubernetes.io/hostname is restricted"));
}

#[test]
fn min_values_stops_a_claim_from_narrowing_unless_best_effort() {
    let flexible = pool_with(
        "general",
        &[ON_DEMAND, &format!("{{key: {TYPE}, operator: In, minValues: 2, values: [m5.large, m5.xlarge]}}")],
        "",
        "",
    );
    assert_eq!(run(&[&flexible, &web(3, "")]).counts(), (3, 0, 3));
    let big = deployment("big", 1, "cpu: 3", "");
    assert!(run(&[&flexible, &big]).finding("min-values").message.contains("show 1 value"));
    let best_effort = scenario("karpenter: {settings: {MIN_VALUES_POLICY: BestEffort}}");
    assert_eq!(run(&[&flexible, &big, &best_effort]).launched(), ["general m5.xlarge a"]);
}

#[test]
fn a_launch_prefers_spot_and_avoids_gpus_and_metal_while_it_can() {
    let open = run(&[&pool_with("general", &[], "", ""), &web(1, "")]);
    assert_eq!(open.plan.nodes[0].capacity_type, Some(CapacityType::Spot));
    let claim = &open.plan.passes.as_ref().unwrap()[0].claims[0];
    assert_eq!(claim.instance_types.len(), 600);
    assert!(open.plan.nodes[0].candidate_types.unwrap() <= 60);
    assert_eq!(
        run(&[&pool("general", "g4dn.xlarge, m5.24xlarge"), &web(1, "")]).launched(),
        ["general m5.24xlarge a"]
    );
    assert_eq!(
        run(&[&pool("general", "g4dn.xlarge, m5.metal"), &web(1, "")]).launched(),
        ["general g4dn.xlarge a"]
    );
}

#[test]
fn spot_that_is_dearer_than_on_demand_is_not_launched() {
    let dear = scenario("offerings: [{capacityType: spot, price: 5}]");
    let run = run(&[&pool_with("general", &[&is_in(TYPE, "m5.large")], "", ""), &dear, &web(1, "")]);
    assert_eq!(run.plan.nodes[0].capacity_type, Some(CapacityType::OnDemand));
}

#[test]
fn later_offering_rows_win() {
    let rows = scenario(
        "offerings: [{available: false}, {zone: us-east-2c, available: true}, {instanceType: 'm5.*', price: 0.5}]",
    );
    let run = run(&[&large("general", "", ""), &rows, &web(1, "")]);
    assert_eq!((run.launched(), run.plan.summary.hourly_cost), (vec!["general m5.large c".to_owned()], 0.5));
}

#[test]
fn the_cap_counts_one_item_a_key_and_a_corrected_claim_sheds_custom_keys() {
    let keys: Vec<String> = (0..98).map(|n| is_in(&format!("example.com/k{n}"), "x")).collect();
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    // Karpenter adds the pool, the class, the instance type and the capacity type.
    assert_eq!(run(&[&pool_with("general", &keys[..96], "", ""), &web(1, "")]).counts(), (1, 0, 1));
    let over = [&*pool_with("general", &keys[..97], "", ""), &web(1, "nodeSelector: {example.com/k7: x}")];
    assert!(run(&over).finding("claim-over-cap").message.contains("has 101 requirement items"));
    let corrected = run_with(&over, |options| options.corrected = true);
    let claim = &corrected.plan.passes.as_ref().unwrap()[0].claims[0];
    assert_eq!(
        (corrected.counts(), claim.requirements.len(), &*claim.labels["example.com/k7"]),
        ((1, 0, 1), 2, "x")
    );
}

#[test]
fn the_region_comes_from_zone_names_and_an_unknown_one_is_a_finding() {
    let zonal = pool_with("general", &[&is_in(ZONE, "eu-west-1a, eu-west-1b, us-west-2a")], "", "");
    let run =
        run_with(&[&scenario("region: eu-wset-1"), &zonal, &web(1, "")], |options| options.region = None);
    assert_eq!((&*run.plan.region, run.counts()), ("eu-west-1", (1, 0, 1)));
    assert!(run.finding("unknown-region").message.contains("Did you mean eu-west-1?"));
    assert_eq!(run.finding("unknown-region").locations[0].line, 3);
    assert!(run.finding("other-region").message.contains("us-west-2a"));
}

#[test]
fn offerings_follow_zone_ids_when_the_input_pairs_them() {
    let render = [&*pool("render", "g5.xlarge"), &web(1, "")];
    let in_zone = |id| {
        let subnets = scenario(&format!("subnets: [{{zone: us-west-2a, zoneID: {id}}}]"));
        run_with(&[render[0], render[1], &subnets], |options| options.region = None).counts()
    };
    assert_eq!((in_zone("usw2-az1"), in_zone("usw2-az4")), ((1, 0, 1), (0, 1, 0)));
}
