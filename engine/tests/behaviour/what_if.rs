//! Outages, and the parts of the reports that the playground's views draw.

use dryfit_engine::report::{Autoscaler, Severity, TypeDetail};
use dryfit_engine::{Input, Options, Query, Simulation, Source, changes};

use crate::support::*;

const A: &str = "us-east-2a";
const B: &str = "us-east-2b";

fn without_a(options: &mut Options) {
    options.zones_down = vec![A.into()];
}

fn owned_by(kind: &str, name: &str) -> String {
    format!("labels: {{app: {name}}}, ownerReferences: [{{kind: {kind}, name: {name}, controller: true}}]")
}

fn detail(run: &Run, name: &str) -> TypeDetail {
    let mut query = Query::default();
    (query.workload, query.types) = (Some("web".into()), vec![name.into()]);
    let mut types = run.simulation.explain(&query).unwrap().workloads.remove(0).pools.remove(0).types;
    assert_eq!(types.len(), 1);
    *types.remove(0).detail.unwrap()
}

#[test]
fn a_zone_that_is_down_gets_no_node() {
    let documents: [&str; 2] = [&pool("p", "m5.large"), &deployment("web", 1, "cpu: 1", "")];
    assert_eq!(run(&documents).launched(), ["p m5.large a"]);
    let run = run_with(&documents, without_a);
    assert_eq!(run.launched(), ["p m5.large b"]);
    assert_eq!(run.plan.zones.iter().map(|it| it.down).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn a_zone_that_is_down_still_counts_toward_a_spread() {
    let documents: [&str; 2] =
        [&pool("p", "m5.large"), &deployment("web", 6, "cpu: 1", &spread("web", ZONE, ""))];
    let (before, after) = (run(&documents), run_with(&documents, without_a));
    assert_eq!((before.counts(), after.counts()), ((6, 0, 6), (2, 4, 2)));
    let domain = &after.workload("web").spreads[0].domains[0];
    assert!(domain.cause.as_ref().unwrap().contains("in us-east-2a (the zone is down)"), "{domain:?}");

    let changes = changes(&before.plan, &after.plan);
    assert_eq!((changes.workloads[0].newly_pending, changes.hourly_cost_change), (4, Some(-0.384)));
}

#[test]
fn a_reservation_is_down_with_its_zone() {
    let documents: [&str; 4] = [
        &pool_with(
            "p",
            &[&is_in(TYPE, "m5.large"), &is_in("karpenter.sh/capacity-type", "reserved")],
            "",
            "",
        ),
        &class("amiSelectorTerms: [{alias: al2023@latest}], capacityReservationSelectorTerms: [{id: cr-1}]"),
        &scenario("capacityReservations: [{id: cr-1, instanceType: m5.large, zone: us-east-2a}]"),
        &deployment("web", 1, "cpu: 1", ""),
    ];
    assert_eq!(run(&documents).counts(), (1, 0, 1));
    assert_eq!(run_with(&documents, without_a).counts(), (0, 1, 0));
}

#[test]
fn pods_leave_the_nodes_of_a_zone_that_is_down() {
    let tolerant = bound_pod("tolerant", "n-a", "", "")
        .replace("nodeName", "tolerations: [{operator: Exists}], nodeName");
    // What the API server gives every pod does not keep it there.
    let usual = "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, \
                 tolerationSeconds: 300}], nodeName";
    let run = run_with(
        &[
            &pool("p", "m5.large"),
            &node("n-a", A, "karpenter.sh/registered: 'true'", ""),
            &node("n-b", B, "", ""),
            &bound_pod("web-1", "n-a", &owned_by("ReplicaSet", "web"), "cpu: 1").replace("nodeName", usual),
            &bound_pod("db-0", "n-a", &owned_by("StatefulSet", "db"), "cpu: 1"),
            &bound_pod("logs-1", "n-a", &owned_by("DaemonSet", "logs"), ""),
            &bound_pod("bare", "n-a", "", ""),
            &tolerant,
        ],
        without_a,
    );
    let pods = |at: usize| run.plan.nodes[at].pods.keys().map(String::as_str).collect::<Vec<_>>();
    assert_eq!(pods(0), ["default/logs", "default/tolerant"]);
    assert_eq!(pods(1), ["default/db", "default/logs", "default/web"]);
    assert_eq!(run.counts(), (2, 0, 0));
    let finding = run.finding("zone-down");
    assert_eq!(finding.severity, Severity::Warning);
    for part in ["1 node there", "2 evicted pods", "deleted by force", "No controller replaces Pod bare."] {
        assert!(finding.message.contains(part), "{}", finding.message);
    }
}

#[test]
fn unreachable_nodes_still_count_toward_limits() {
    let documents: [&str; 3] = [
        &pool_with("p", &[&is_in(TYPE, "m5.large")], "", "limits: {cpu: 4}"),
        &node("n-a", A, "karpenter.sh/nodepool: p", ""),
        &deployment("web", 1, "cpu: 1", ""),
    ];
    assert_eq!(run(&documents).counts(), (1, 0, 0));
    assert_eq!(run_with(&documents, without_a).warnings(), ["over-limit"]);
}

#[test]
fn without_spot_a_pool_falls_back_or_launches_nothing() {
    let plan = |capacity_types| {
        let requirements: [&str; 2] =
            [&is_in(TYPE, "m5.large"), &is_in("karpenter.sh/capacity-type", capacity_types)];
        let documents: [&str; 2] =
            [&pool_with("p", &requirements, "", ""), &deployment("web", 1, "cpu: 1", "")];
        run_with(&documents, |options| options.no_spot = true)
    };
    assert_eq!(plan("spot, on-demand").plan.nodes[0].capacity_type.unwrap().as_str(), "on-demand");
    let stuck = plan("spot");
    assert!(stuck.finding("unavailable").message.contains("(there is no spot capacity)"));
}

#[test]
fn spot_nodes_are_reclaimed_even_under_do_not_disrupt() {
    let held =
        format!("{}, annotations: {{karpenter.sh/do-not-disrupt: 'true'}}", owned_by("ReplicaSet", "web"));
    let run = run_with(
        &[
            &pool("p", "m5.large"),
            &node("ours", A, "karpenter.sh/capacity-type: spot", ""),
            &node("managed", A, "eks.amazonaws.com/capacityType: SPOT", ""),
            &bound_pod("web-1", "ours", &held, "cpu: 1"),
        ],
        |options| options.no_spot = true,
    );
    assert_eq!((run.counts(), run.plan.nodes.len()), ((1, 0, 1), 1));
    assert!(run.note("no-spot").unwrap().contains("reclaims 2 spot nodes"));
}

#[test]
fn a_name_that_is_not_there_is_refused_unless_lenient() {
    let mut options = Options::default();
    options.zones_down = vec!["us-east-2x".into()];
    let input = Input::read(&[Source::new("input.yaml", pool("p", "m5.large"))]);
    let error = Simulation::run(input, catalog("us-east-2"), &options).unwrap_err().to_string();
    assert!(error.contains("no zone \"us-east-2x\"") && error.contains(A), "{error}");

    let run = run_with(&[&pool("p", "m5.large"), &deployment("web", 1, "cpu: 1", "")], |options| {
        (options.lenient, options.zones_down) = (true, vec!["us-east-2x".into()]);
        options.scale.insert("default/gone".into(), 3);
    });
    assert_eq!((run.counts(), run.warnings()), ((1, 0, 1), vec!["option-ignored"; 2]));
    assert_eq!(run.note("zone-down"), None);
}

#[test]
fn a_workload_says_whether_it_scales_and_between_what() {
    let spec = "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 9}";
    let run = run(&[
        &deployment("web", 3, "", ""),
        &deployment("api", 1, "", ""),
        &workload("DaemonSet", "logs", "", "", ""),
        &object("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec),
    ]);
    let found = ["web", "api", "logs"].map(|it| (run.workload(it).scalable, run.workload(it).autoscaler));
    assert_eq!(found, [(true, Some(Autoscaler { min: 2, max: 9 })), (true, None), (false, None)]);
}

#[test]
fn rounds_are_the_fewest_passes_that_reach_the_plan() {
    let documents: [&str; 3] = [
        &pool("p", "m5.large"),
        &workload("StatefulSet", "db", "cpu: 1", "", "replicas: 3"),
        &deployment("huge", 1, "cpu: 99", ""),
    ];
    let whole = run(&documents).plan;
    assert_eq!((whole.summary.rounds, whole.passes.unwrap().len()), (3, 4));
    let nodes_after = |passes| run_with(&documents, |options| options.passes = Some(passes)).plan.nodes;
    assert_eq!([0, 1, 2].map(|passes| nodes_after(passes).len()), [0, 1, 2]);
    assert_eq!(nodes_after(3), whole.nodes);
}

#[test]
fn skew_is_measured_from_the_least_count() {
    let skew = |key, more, nodes: &str| {
        let run = run(&[
            &pool("p", "m5.large"),
            nodes,
            &deployment("web", 7, "cpu: 100m", &spread("web", key, more)),
        ]);
        let spread = &run.workload("web").spreads[0];
        (
            spread.least,
            spread.skew,
            spread.vacant_hosts,
            spread.domains.iter().filter(|it| it.has_node).count(),
        )
    };
    assert_eq!(skew(ZONE, "", ""), (2, 1, 0, 3));
    assert_eq!(skew(ZONE, "minDomains: 4", ""), (0, 1, 0, 3));
    // kube-scheduler knows only the one zone, and fills it.
    assert_eq!(skew(ZONE, "", &node("n-a", A, "", "")), (0, 7, 0, 1));
    assert_eq!(skew(HOSTNAME, "", ""), (1, 0, 0, 7));
    assert_eq!(
        skew(HOSTNAME, "", &node("n-a", A, "", "taints: [{key: x, effect: NoSchedule}]")),
        (0, 1, 1, 7)
    );
}

#[test]
fn a_type_in_detail_adds_up() {
    let run = run(&[
        &pool_with("p", &[ON_DEMAND, &is_in(ZONE, "us-east-2a, us-east-2b")], "", ""),
        &class("amiSelectorTerms: [{alias: al2023@latest}], kubelet: {evictionHard: {memory.available: 5%}}"),
        &workload("DaemonSet", "logs", "cpu: 200m, memory: 100M", "", ""),
        &deployment("web", 1, "cpu: 1800m, memory: 1Gi", ""),
    ]);
    let large = detail(&run, "m5.large");
    let rows = large.sum.iter().map(|line| {
        let amounts =
            line.amounts.iter().map(|it| format!(" {}{}", it.quantity, if it.short { "!" } else { "" }));
        format!("{}:{}", line.label, amounts.collect::<String>())
    });
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            "capacity: 2000m 8192Mi 20Gi 29",
            "VM overhead: 0 615Mi 0 0",
            "kubeReserved: 70m 574Mi 1Gi 0",
            "eviction threshold: 0 379Mi 2Gi 0",
            "allocatable: 1930m 6624Mi 17Gi 29",
            "DaemonSet logs: 200m 96Mi 0 1",
            "left for pods: 1730m 6528Mi 17Gi 28",
            "one pod requests: 1800m! 1024Mi 0 1",
        ]
    );
    let set_at = large.sum[3].amounts[1].location.as_ref().unwrap();
    assert!(run.text[set_at.start as usize..set_at.end as usize].contains("5%"));
    assert_eq!((large.pods_that_fit, detail(&run, "m5.xlarge").pods_that_fit), (0, 2));

    let allowed = large.offerings.iter().filter(|it| it.ruled_out.is_none());
    assert_eq!(
        allowed.map(|it| (it.zone.as_str(), it.hourly_price)).collect::<Vec<_>>(),
        [(A, 0.096), (B, 0.096)]
    );
    let why = |zone: &str, capacity_type: &str| {
        let found =
            large.offerings.iter().find(|it| it.zone == zone && it.capacity_type.as_str() == capacity_type);
        found.unwrap().ruled_out.as_deref().unwrap()
    };
    assert_eq!(why(A, "spot"), "the pool requires capacity-type In [on-demand]");
    assert_eq!(why("us-east-2c", "on-demand"), "the pool requires zone In [us-east-2a, us-east-2b]");
}

#[test]
fn an_offering_is_ruled_out_though_the_funnel_has_no_step_for_it() {
    let documents: [&str; 3] = [
        &pool_with("p", &[], "", ""),
        &scenario(
            "offerings: [{instanceType: m5.large, zone: us-east-2b, capacityType: spot, price: unpublished}]",
        ),
        &deployment("web", 1, "cpu: 1", ""),
    ];
    let offerings = detail(&run_with(&documents, without_a), "m5.large").offerings;
    let mut reasons: Vec<_> =
        offerings.iter().filter_map(|it| Some((&*it.zone, it.ruled_out.as_deref()?))).collect();
    reasons.dedup();
    assert_eq!(reasons, [(A, "the zone is down"), (B, "no published price")]);
}
