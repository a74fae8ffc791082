//! Which nodes Karpenter would remove or replace, and what keeps the others.

use crate::running::*;
use crate::support::*;

const NONE: [&str; 0] = [];

/// Node `name` with one pod.
fn used(name: &str, instance_type: &str, cpu: &str) -> String {
    format!("{}---\n{}", member(name, instance_type), resident(name, cpu, ""))
}

fn spot(text: &str) -> String {
    text.replace("on-demand", "spot")
}

#[test]
fn empty_nodes_go_together_as_far_as_the_budget_allows() {
    let nodes = [member("a", "m5.large"), member("b", "m5.2xlarge"), member("c", "m5.xlarge")].join("---\n");
    let daemon = workload("DaemonSet", "agent", "cpu: 100m", "", "");
    assert_eq!(preview(&[&general(""), &nodes, &daemon]).steps(), ["emptiness b c a"]);
    let run = preview(&[&general("budgets: [{nodes: 50%}]"), &nodes]);
    assert_eq!(run.steps(), ["emptiness b c", "emptiness a"]);
    assert_eq!((run.report.summary.hourly_saving, run.report.summary.estimated), (0.672, false));
}

#[test]
fn a_node_is_deleted_if_its_pods_fit_elsewhere_and_else_replaced_by_a_cheaper_one() {
    let one_at_a_time = general("budgets: [{nodes: '1'}]");
    let run = preview(&[&one_at_a_time, &used("a", "m5.2xlarge", "1"), &used("b", "m5.2xlarge", "2")]);
    assert_eq!(run.steps(), ["single-node a", "single-node b > m5.xlarge"]);
    assert_eq!(
        (&*run.report.actions[0].moves[0].pod, &*run.report.actions[0].moves[0].node),
        ("default/on-a", "b")
    );
    assert!(run.report.actions[0].message.contains("No controller creates default/on-a again"));
    run.assert_kept(
        "general-1",
        "no-cheaper-node",
        "on-demand m5.xlarge at 0.192 USD/h, is not below its own 0.192",
        "general",
    );
}

#[test]
fn several_nodes_make_way_for_one_but_not_for_one_of_their_own_type() {
    let nodes =
        [used("a", "m5.xlarge", "2500m"), used("b", "m5.xlarge", "2500m"), used("c", "m5.xlarge", "2500m")];
    // All three fit on an m5.2xlarge, but the binary search ends when the first two save nothing.
    assert_eq!(preview(&[&general(""), &nodes.join("---\n")]).steps(), NONE);
    let run = preview(&[&general(""), &used("a", "m5.2xlarge", "1"), &used("b", "m5.2xlarge", "2")]);
    assert_eq!(run.steps(), ["multi-node a b > m5.xlarge"]);
    let run = preview(&[&general(""), &used("a", "m5.large", "500m"), &used("b", "m5.large", "500m")]);
    assert_eq!(run.steps(), ["single-node a"]);
}

#[test]
fn a_node_is_never_replaced_by_two() {
    let pool = general("")
        .replace(SIZES, "m5.large, m5.2xlarge")
        .replace("disruption", "limits: {cpu: 6}, disruption");
    let second = bound_pod("second", "a", "", "cpu: 1500m");
    let run = preview(&[&pool, &used("a", "m5.2xlarge", "1500m"), &second]);
    run.assert_kept("a", "needs-several-nodes", "2 new nodes", "name: a");
}

#[test]
fn the_dearest_zone_decides_and_the_replacement_is_pinned_to_spot() {
    let pool = general("").replace("[on-demand]", "[on-demand, spot]").replace(SIZES, "m5.large");
    let prices = |dearest| {
        scenario(&format!(
            "offerings: [{{capacityType: spot, price: 0.03}}, {{capacityType: spot, zone: us-east-2c, price: {dearest}}}]"
        ))
    };
    let run = preview(&[&pool, &prices("0.095"), &used("a", "m5.large", "1")]);
    assert_eq!(run.report.actions[0].replacements[0].capacity_type.unwrap().as_str(), "spot");
    let run = preview(&[&pool, &prices("0.096"), &used("a", "m5.large", "1")]);
    run.assert_kept("a", "no-cheaper-node", "spot m5.large at up to 0.096", "general");
}

#[test]
fn spot_replaces_spot_only_under_the_gate_and_with_fifteen_cheaper_types() {
    let (node, gate) = (
        spot(&used("a", "m5.2xlarge", "1")),
        scenario("karpenter: {settings: {FEATURE_GATES: SpotToSpotConsolidation=true}}"),
    );
    let (narrow, wide) = (spot(&general("")), pool_with("general", &[&spot(ON_DEMAND)], "", ""));
    preview(&[&wide, &node]).assert_kept("a", "spot-to-spot", "SpotToSpotConsolidation", "general");
    preview(&[&narrow, &node, &gate]).assert_kept(
        "a",
        "spot-to-spot",
        "15 cheaper types to pick from, not 2",
        "general",
    );
    let run = preview(&[&wide, &node, &gate]);
    assert!(run.report.actions[0].replacements[0].candidate_types <= Some(15));
    assert!(
        run.report.summary.estimated && run.report.findings.iter().any(|it| it.code == "estimated-price")
    );
    // Neither a deletion nor several nodes need that many.
    let pair = [spot(&used("a", "m5.2xlarge", "1")), spot(&used("b", "m5.2xlarge", "1"))].join("---\n");
    assert_eq!(preview(&[&narrow, &pair]).steps(), ["single-node a"]);
    assert_eq!(preview(&[&narrow, &pair, &gate]).steps(), ["multi-node a b > m5.xlarge"]);
}

#[test]
fn the_cheaper_types_must_still_meet_min_values() {
    let pool = general("").replace(&format!("[{SIZES}]"), &format!("[{SIZES}], minValues: 2"));
    preview(&[&pool, &used("a", "m5.xlarge", "1")]).assert_kept("a", "min-values", TYPE, "minValues: 2");
    assert_eq!(preview(&[&pool, &used("a", "m5.2xlarge", "1")]).steps(), ["single-node a > m5.large"]);
}

#[test]
fn each_policy_draws_its_own_line() {
    let nodes = format!("{}---\n{}", member("empty", "m5.large"), used("a", "m5.2xlarge", "3"));
    let run = preview(&[&general("consolidationPolicy: WhenEmpty"), &nodes]);
    assert_eq!((run.steps(), run.report.kept[0].would_save), (vec!["emptiness empty".into()], Some(0.192)));
    run.assert_kept("a", "not-empty", "runs 1 pod", "consolidationPolicy: WhenEmpty");
    let run = preview(&[&general("consolidateAfter: Never"), &nodes]);
    run.assert_kept("empty", "consolidation-off", "Never", "consolidateAfter: Never");

    // Half the pool's price for all of its pods is just enough.
    let balanced = general("consolidationPolicy: Balanced");
    assert_eq!(preview(&[&balanced, &used("a", "m5.2xlarge", "3")]).steps(), ["single-node a > m5.xlarge"]);
    let dearer = scenario("offerings: [{instanceType: m5.xlarge, price: 0.2}]");
    let run = preview(&[&balanced, &used("a", "m5.2xlarge", "3"), &dearer]);
    run.assert_kept("a", "not-worth-it", "scores 0.47", "Balanced");
}

#[test]
fn a_node_within_consolidate_after_neither_goes_nor_takes_pods() {
    let (pool, fresh) = (
        general("consolidateAfter: 10m"),
        member_with("fresh", "m5.xlarge", "lastPodEventTime: '2026-03-02T11:55:00Z'"),
    );
    let all = [&*pool, &fresh, &resident("fresh", "2", ""), &used("a", "m5.large", "1")];
    let run = preview(&all);
    run.assert_kept("fresh", "consolidate-after", "until 2026-03-02T12:05:00Z", "consolidateAfter: 10m");
    run.assert_kept(
        "a",
        "no-cheaper-node",
        "would fit on fresh, but that node is still within",
        "consolidateAfter",
    );
    assert_eq!(preview_with(&all, "2026-03-02T12:05:00Z", |_| {}).steps(), ["single-node a"]);
}

#[test]
fn a_budget_holds_in_its_window_and_for_its_reasons() {
    let budget = "{nodes: '0', schedule: '0 9 * * mon-fri', duration: 8h, reasons: [Underutilized]}";
    let all = [
        &*general(&format!("budgets: [{budget}]")),
        &used("a", "m5.xlarge", "1"),
        &member("empty", "m5.large"),
    ];
    let run = preview(&all);
    assert_eq!(run.steps(), ["emptiness empty"]);
    run.assert_kept(
        "a",
        "budget",
        "0 nodes to be consolidated in the window that lasts until 2026-03-02T17:00:00Z",
        budget,
    );
    assert_eq!(preview_with(&all, "2026-03-02T17:00:00Z", |_| {}).steps().len(), 2);
    let broken = general("budgets: [{nodes: '5', schedule: '0 25 * * *', duration: 1h, reasons: [Drifted]}]");
    preview(&[&broken, all[2]]).assert_kept("empty", "budget", "cannot read the schedule", "0 25");
}

#[test]
fn a_node_that_is_not_ready_uses_up_the_default_budget() {
    let sick = used("sick", "m5.large", "1").replacen(
        "---",
        "status: {conditions: [{type: Ready, status: Unknown}]}\n---",
        1,
    );
    let run = preview(&[&pool("general", SIZES), &sick, &member("empty", "m5.large")]);
    run.assert_kept(
        "empty",
        "budget",
        "1 node (10% of 2) to be removed as empty, which is used up by 1 node",
        "general",
    );
}

#[test]
fn do_not_disrupt_holds_a_node_by_itself_its_pods_or_their_template() {
    let (pool, node) = (general(""), member("a", "m5.xlarge"));
    let own = node.replacen("name: a,", &format!("name: a, {PROTECTED},"), 1);
    preview(&[&pool, &own]).assert_kept("a", "do-not-disrupt", "The Node", "do-not-disrupt");
    preview(&[&pool, &node, &resident("a", "1", PROTECTED)]).assert_kept(
        "a",
        "do-not-disrupt",
        "default/on-a",
        "'true'",
    );
    let web = deployment("web", 1, "cpu: 1", "")
        .replace("metadata: {labels", &format!("metadata: {{{PROTECTED}, labels"));
    preview(&[&pool, &node, &web]).assert_kept("a", "do-not-disrupt", "default/web-new-0", "'true'");

    let timed = |length| {
        resident("a", "1", &PROTECTED.replace("true", length))
            + "status: {startTime: '2026-03-02T11:00:00Z'}\n"
    };
    preview(&[&pool, &node, &timed("61m")]).assert_kept(
        "a",
        "do-not-disrupt",
        "until 2026-03-02T12:01:00Z",
        "61m",
    );
    assert_eq!(preview(&[&pool, &node, &timed("1h")]).steps(), ["single-node a > m5.large"]);
}

#[test]
fn a_pod_disruption_budget_goes_by_its_status_or_else_by_its_pods() {
    let with = |budgets: &str| preview(&[&general(""), &used("a", "m5.xlarge", "1"), budgets]);
    let code = "pod-disruption-budget";
    with(&pod_budget("web", "minAvailable: 1", "")).assert_kept(
        "a",
        code,
        "with 1 of 1 pod healthy",
        "minAvailable: 1",
    );
    with(&pod_budget("web", "maxUnavailable: 1", "disruptionsAllowed: 0")).assert_kept(
        "a",
        code,
        "its status",
        "disruptionsAllowed: 0",
    );
    let loose = pod_budget("web", "maxUnavailable: 1", "disruptionsAllowed: 0, expectedPods: 0");
    assert_eq!(with(&loose).steps().len(), 1);
    with(&format!("{loose}---\n{}", pod_budget("also", "maxUnavailable: 1", ""))).assert_kept(
        "a",
        code,
        "web and also",
        "also",
    );

    let sick = resident("a", "1", "") + "status: {conditions: [{type: Ready, status: 'False'}]}\n";
    let lenient = pod_budget("web", "maxUnavailable: 0, unhealthyPodEvictionPolicy: AlwaysAllow", "");
    assert_eq!(preview(&[&general(""), &member("a", "m5.xlarge"), &sick, &lenient]).steps().len(), 1);
}

#[test]
fn the_constraint_that_keeps_a_pod_off_the_other_nodes_is_named() {
    let pair = |fields: &str| {
        let pods = ["a", "b"].map(|node| with_spec(&resident(node, "100m", ""), fields));
        preview(&[&general(""), &member("a", "m5.large"), &member("b", "m5.large"), &pods[0], &pods[1]])
    };
    let required = affinity("podAntiAffinity", "web", HOSTNAME, "");
    pair(&required).assert_kept(
        "a",
        "no-cheaper-node",
        "because of pod anti-affinity by hostname (1 node)",
        HOSTNAME,
    );
    let preferred = required
        .replace("required", "preferred")
        .replace("[{", "[{weight: 1, podAffinityTerm: {")
        .replace("}]", "}}]");
    pair(&preferred).assert_kept(
        "a",
        "no-cheaper-node",
        "would fit on b, but Karpenter holds to its preferred",
        HOSTNAME,
    );
    pair("nodeSelector: {kubernetes.io/hostname: gone}").assert_kept(
        "a",
        "pod-does-not-fit",
        "No new node takes it: ",
        "gone",
    );
}

#[test]
fn a_pod_stays_in_the_zone_of_a_volume_that_the_input_does_not_show() {
    let other = used("b", "m5.large", "100m")
        .replace("us-east-2a", "us-east-2b")
        .replace("name: on-b,", &format!("name: on-b, {PROTECTED},"));
    let pod = with_spec(
        &resident("a", "100m", ""),
        "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
    );
    let run = preview(&[&general(""), &member("a", "m5.large"), &pod, &other]);
    run.assert_kept("a", "no-cheaper-node", "the place of its volume default/data", "general");
}

#[test]
fn pods_that_cost_nothing_leave_a_node_empty_if_they_have_somewhere_to_go() {
    let (pool, node) = (general("consolidationPolicy: WhenEmpty"), member("a", "m5.large"));
    let filler = with_spec(&resident("a", "1", ""), "priority: -100000000");
    assert_eq!(preview(&[&pool, &node, &filler, &used("b", "m5.xlarge", "1")]).steps(), ["emptiness a"]);
    preview(&[&pool, &node, &filler]).assert_kept("a", "churn", "leave pod default/on-a Pending", "priority");
}

#[test]
fn drifted_nodes_are_replaced_one_by_one_at_any_price() {
    let pool = general("consolidateAfter: Never").replace(SIZES, "m5.2xlarge, m5.large");
    let (old, older) =
        (drifted("a", "m5.large", "2026-03-02T10:00:00Z"), drifted("b", "m5.large", "2026-03-02T09:00:00Z"));
    let run = preview(&[
        &pool,
        &old,
        &older,
        &resident("a", "1", ""),
        &resident("b", "1", ""),
        &used("c", "m5.xlarge", "3500m"),
    ]);
    assert_eq!(run.steps(), ["drift b > m5.large", "drift a > m5.large", "drift c > m5.2xlarge"]);
    let last = &run.report.actions[2];
    assert!(
        last.hourly_saving == -0.192
            && last.message.contains("m5.xlarge for node.kubernetes.io/instance-type"),
        "{last:?}"
    );
}

#[test]
fn a_changed_template_drifts_the_claims_that_karpenter_stamped() {
    let stamp = "annotations: {karpenter.sh/nodepool-hash: '1', karpenter.sh/nodepool-hash-version: v3}";
    let stamped = used("a", "m5.large", "1").replace("name: claim-a,", &format!("name: claim-a, {stamp},"));
    let with_hash = |stamp: &str| general("").replace("name: general", &format!("name: general, {stamp}"));
    assert_eq!(preview(&[&with_hash(stamp), &stamped]).steps(), NONE);
    assert_eq!(
        preview(&[&with_hash(&stamp.replace("'1'", "'2'")), &stamped]).steps(),
        ["drift a > m5.large"]
    );
    assert_eq!(
        preview(&[&with_hash(&stamp.replace("'1'", "'2'").replace("v3", "v4")), &stamped]).steps(),
        NONE
    );
    let edited = general("").replace("requirements", "expireAfter: 100h, requirements");
    assert!(preview(&[&edited, &stamped]).report.actions[0].message.contains("has changed (expireAfter)"));
}

#[test]
fn a_grace_period_lets_drift_override_a_pod() {
    let (node, pod) = (drifted("a", "m5.large", NOW), resident("a", "1", PROTECTED));
    assert_eq!(
        preview(&[&general(""), &node, &pod]).codes("a"),
        ["do-not-disrupt", "no-cheaper-node", "drifted"]
    );
    let forcible = node.replace("requirements: []", "requirements: [], terminationGracePeriod: 1h");
    assert_eq!(preview(&[&general(""), &forcible, &pod]).steps(), ["drift a > m5.large"]);
}

#[test]
fn a_static_pool_replaces_for_drift_alone_and_within_its_limit() {
    let gate = scenario("karpenter: {settings: {FEATURE_GATES: StaticCapacity=true}}");
    let with = |spec: &str, node: &str| {
        preview(&[&pool_with("general", &[ON_DEMAND, &is_in(TYPE, SIZES)], "", spec), &gate, node])
    };
    with("replicas: 1", &member("a", "m5.xlarge")).assert_kept(
        "a",
        "static-pool",
        "fixed number",
        "replicas: 1",
    );
    assert_eq!(with("replicas: 1", &drifted("a", "m5.xlarge", NOW)).steps(), ["drift a > m5.large"]);
    with("replicas: 1, limits: {nodes: 1}", &drifted("a", "m5.xlarge", NOW)).assert_kept(
        "a",
        "over-limit",
        "no room",
        "nodes: 1",
    );
}

#[test]
fn expiry_heeds_no_budget_but_a_pod_can_hold_up_the_drain() {
    let (pool, late) = (general("budgets: [{nodes: '0'}]"), "2026-03-31T12:00:00Z");
    let at = |time, pod: &str| preview_with(&[&pool, &member("a", "m5.xlarge"), pod], time, |_| {});
    assert_eq!(at("2026-03-31T11:59:59Z", &resident("a", "1", "")).steps(), NONE);
    assert_eq!(at(late, &resident("a", "1", "")).steps(), ["expiry a > m5.large"]);
    assert_eq!(at(late, &resident("a", "1", PROTECTED)).codes("a"), ["deleting", "do-not-disrupt"]);
    let picky = with_spec(&resident("a", "1", ""), "nodeSelector: {team: none}");
    assert_eq!(at(late, &picky).report.actions[0].stranded, ["default/on-a"]);
}

#[test]
fn what_is_assumed_of_a_bare_node_is_said() {
    let bare = node("a", "us-east-2a", &format!("karpenter.sh/nodepool: general, {TYPE}: m5.xlarge"), "");
    let run = preview(&[
        &general(""),
        &bare,
        &node("own", "us-east-2a", "", ""),
        &bare.replace("name: a", "name: b").replace("general", "lost"),
    ]);
    assert_eq!(
        (run.steps(), run.codes("own"), run.codes("b")),
        (vec!["emptiness a".into()], vec!["not-managed"], vec!["no-pool"])
    );
    for words in ["no NodeClaim for a.", "priced as on-demand: a.", "no Pod on them"] {
        assert!(run.report.findings.iter().any(|it| it.message.contains(words)), "{words}");
    }
}

#[test]
fn a_provisioner_consolidates_only_if_told_to() {
    let with = |spec: &str| {
        let provisioner = object(
            "karpenter.sh/v1alpha5",
            "Provisioner",
            "old",
            &format!("spec: {{provider: {{}}, {spec}}}"),
        );
        let labels = format!("karpenter.sh/provisioner-name: old, {TYPE}: m5.xlarge");
        preview(&[&provisioner, &node("a", "us-east-2a", &labels, "")]).steps().len()
    };
    assert_eq!(["", "ttlSecondsAfterEmpty: 30", "consolidation: {enabled: true}"].map(with), [0, 1, 1]);
}

#[test]
fn a_pool_that_is_past_its_limit_gets_no_replacement_and_karpenter_is_stuck_there() {
    let pool = |cpu| general("").replace("disruption", &format!("limits: {{cpu: {cpu}}}, disruption"));
    let nodes = [used("a", "m5.2xlarge", "1"), used("b", "m5.2xlarge", "2")].join("---\n");
    let run = preview(&[&pool(15), &nodes]);
    assert_eq!(run.steps(), NONE);
    run.assert_kept("a", "over-limit", "never gets past a and b", "cpu: 15");
    assert!(run.report.findings.iter().any(|it| it.message.starts_with("Disruption is stuck at a and b.")));
    assert_eq!(preview(&[&pool(16), &nodes]).steps(), ["multi-node a b > m5.xlarge"]);
    assert_eq!(preview_with(&[&pool(15), &nodes], NOW, |it| it.corrected = true).steps().len(), 1);
}

#[test]
fn a_static_pool_makes_up_for_an_expired_node() {
    let pool = pool_with("general", &[ON_DEMAND, &is_in(TYPE, "m5.large")], "", "replicas: 1");
    let gate = scenario("karpenter: {settings: {FEATURE_GATES: StaticCapacity=true}}");
    let run = preview_with(&[&pool, &gate, &member("a", "m5.large")], "2027-01-01", |_| {});
    assert_eq!((run.steps(), run.report.summary.hourly_saving), (vec!["expiry a > m5.large".into()], 0.0));
}

#[test]
fn an_expired_node_that_a_pod_holds_still_loses_its_other_pods() {
    let pods = [resident("a", "1", PROTECTED), bound_pod("free", "a", "", "cpu: 500m")].join("---\n");
    let run = preview_with(&[&general(""), &member("a", "m5.large"), &pods], "2027-01-01", |_| {});
    assert_eq!((run.report.after.len(), run.report.summary.hourly_saving), (2, -0.096));
    assert!(
        run.report
            .findings
            .iter()
            .any(|it| it.message.contains("It loses 1 other pod all the same, which takes 1 new node."))
    );
}

#[test]
fn pods_that_would_be_lost_and_steps_that_would_wait_are_told() {
    let pool = general("consolidateAfter: 1h, budgets: [{nodes: '1'}]");
    let run = preview(&[&pool, &used("a", "m5.2xlarge", "1"), &used("b", "m5.2xlarge", "2")]);
    let has = |words: &str| run.report.findings.iter().any(|it| it.message.contains(words));
    assert!(has("No controller owns default/on-a and default/on-b.") && has("a later step may wait"));
}

#[test]
fn windows_that_overlap_are_not_said_to_close() {
    let pool = general("budgets: [{nodes: '0', schedule: '@hourly', duration: 4h}]");
    preview(&[&pool, &member("a", "m5.large")]).assert_kept("a", "budget", "without a gap", "@hourly");
}
