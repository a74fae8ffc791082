//! What is rebuilt from a message, and how a message is set against the plan.

use dryfit_engine::report::Severity;

use crate::log_shapes::{assert_has, paste, told};
use crate::support::*;

const OVERHEAD: &str = r#"daemonset overhead={"cpu":"300m","pods":"4"}"#;

fn log(error: &str) -> String {
    format!(
        r#"{{"level":"ERROR","message":"could not schedule pod","Pod":{{"name":"web-7c9d5f6b8-x2x4z","namespace":"shop"}},"error":{error:?}}}"#
    ) + "\n"
}

fn no_type(pool: &str, cpu: &str, requirements: &str, reason: &str) -> String {
    format!(
        r#"incompatible with nodepool "{pool}", {OVERHEAD}, no instance type satisfied resources {{"cpu":"{cpu}","pods":"5"}} and requirements karpenter.sh/nodepool In [{pool}], {requirements} (no instance type {reason})"#
    )
}

fn too_small() -> String {
    log(&no_type(
        "blue",
        "2100m",
        &format!("{TYPE} In [m5.large], {ZONE} In [eu-west-1a]"),
        "has enough resources",
    ))
}

#[test]
fn a_log_alone_gives_the_pod_the_pool_the_overhead_the_region_and_the_version() {
    let run = paste(&[&too_small()]);
    assert_eq!(
        (run.counts(), run.plan.region.as_str(), run.plan.karpenter_version.as_str()),
        ((0, 1, 0), "eu-west-1", "v1.2.0")
    );
    assert_eq!(run.workload("web-7c9d5f6b8-x2x4z").requests["cpu"], "1800m");
    assert_eq!(run.workload("overhead-in-log").requests["pods"], "4");
    assert_eq!(run.plan.pools[0].name, "blue");
    assert!(run.plan.findings.iter().all(|it| it.fixes.is_empty()));
    assert_has(&told(&run)[0], &["Allow larger instance types"]);
}

#[test]
fn the_logs_overhead_keeps_a_pasted_pod_pending_and_the_pasted_pool_gets_the_fix() {
    let (pool, web) = (pool("blue", "m5.large"), deployment("web", 2, "cpu: 1800m", ""));
    assert_eq!(paste(&[&pool, &web]).counts(), (2, 0, 2));
    let run = paste(&[&pool, &web, &too_small()]);
    assert_eq!(run.counts(), (0, 2, 0));
    let fix = run.plan.findings.iter().flat_map(|it| &it.fixes).next().unwrap();
    assert_eq!(paste(&[&run.fixed_by(fix)]).counts().1, 0);
}

#[test]
fn pasted_daemonsets_are_not_counted_twice() {
    let agent = workload("DaemonSet", "agent", "cpu: 100m", "", "");
    let run = paste(&[&agent, &too_small()]);
    let rest = &run.workload("overhead-in-log").requests;
    assert_eq!((rest["cpu"].as_str(), rest["pods"].as_str()), ("200m", "3"));
}

#[test]
fn since_the_overhead_is_not_printed_it_is_the_total_less_the_pasted_pod() {
    let line = log(&format!(
        r#"no instance type has enough resources, requirements=karpenter.sh/nodepool In [blue], {TYPE} In [m5.large], resources={{"cpu":"2100m","pods":"5"}}"#
    ));
    let run = paste(&[&deployment("web", 1, "cpu: 1800m", ""), &line]);
    assert_eq!((run.counts(), run.workload("overhead-in-log").requests["cpu"].as_str()), ((0, 1, 0), "300m"));
    assert_has(&paste(&[&line]).note("rebuilt-from-log").unwrap(), &["include those of DaemonSets"]);
}

#[test]
fn what_the_pasted_pool_does_not_account_for_is_the_pods() {
    let pool = pool_with(
        "blue",
        &[&is_in(TYPE, "m5.large, m5.4xlarge")],
        "taints: [{key: own, effect: NoSchedule}]",
        "",
    );
    let run = paste(&[&pool, &too_small()]);
    assert_eq!(run.counts(), (0, 1, 0));
    let error = run.plan.findings.iter().find(|it| it.message.contains("stays Pending")).unwrap();
    assert_has(&error.message, &["the pod requires node.kubernetes.io/instance-type In [m5.large]"]);
    assert_has(&told(&run)[0], &["2100m of CPU is more than the 1930m allocatable on m5.large"]);
}

#[test]
fn taints_conflicts_and_unknown_labels_are_met_again() {
    let errors = [
        ("did not tolerate taint (taint=team=ml:NoSchedule)", "team=ml"),
        ("incompatible requirements, key tier, tier In [gold] not in tier In [iron]", "gold"),
        (r#"incompatible requirements, label "tier" does not have known values"#, "tier"),
    ];
    for (error, cited) in errors {
        let run = paste(&[&log(error)]);
        assert_eq!(run.counts(), (0, 1, 0), "{error}");
        assert_has(
            &run.plan.findings.iter().find(|it| it.message.contains("stays Pending")).unwrap().message,
            &[cited],
        );
    }
}

#[test]
fn a_cause_that_rests_on_a_cut_list_says_so() {
    let types = format!("{TYPE} In [c5.large c5a.large c6a.large c6i.large m5.large and 7 others]");
    let run = paste(&[&log(&no_type("blue", "64", &types, "has enough resources"))]);
    let error = run.plan.findings.iter().find(|it| it.message.contains("stays Pending")).unwrap();
    assert_has(&error.message, &["left out 7 others"]);
}

#[test]
fn a_message_that_cannot_be_replayed_is_an_error_and_plans_nothing() {
    let run = paste(&[&log("all available instance types exceed limits for nodepool (NodePool=blue)")]);
    assert_eq!((run.counts(), run.finding("log-message").severity), ((0, 0, 0), Severity::Error));
}

#[test]
fn a_disagreement_comes_first_with_what_could_explain_it() {
    let unoffered =
        log(&no_type("blue", "400m", &format!("{ZONE} In [us-east-2c]"), "has the required offering"));
    let (web, huge) = (deployment("web", 1, "cpu: 100m", ""), deployment("huge", 1, "cpu: 9000", ""));
    let run = paste(&[&huge, &web, &unoffered]);
    let first = &run.plan.findings[0];
    assert_eq!((first.code.as_str(), first.severity), ("log-disagrees", Severity::Warning));
    assert!(first.message.starts_with("dryfit can place Deployment default/web"), "{}", first.message);
    assert_has(&first.message, &["no subnet in that zone"]);
    assert_eq!(paste(&[&unoffered]).finding("log-disagrees").severity, Severity::Error);
}

#[test]
fn what_a_log_shows_and_the_input_lacks_is_named() {
    let (web, limited) =
        (deployment("web", 1, "cpu: 100m", ""), pool_with("blue", &[ON_DEMAND], "", "limits: {cpu: 100}"));
    let gaps = [
        (
            "did not tolerate taint (taint=team=ml:NoSchedule)".into(),
            "taint team=ml:NoSchedule on a pool, which the input lacks",
        ),
        (
            "all available instance types exceed limits for nodepool (NodePool=blue)".into(),
            "already has use up its limits",
        ),
        (
            no_type("blue", "900", "karpenter.sh/capacity-type In [on-demand]", "has enough resources"),
            "injected sidecar",
        ),
        (
            no_type("blue", "400m", "karpenter.sh/capacity-type In [spot]", "has the required offering"),
            "pool differs",
        ),
        (
            "0/5 nodes are available: 5 node(s) had untolerated taint {team: ml}.".into(),
            "nodes with the taint team=ml, which the input lacks",
        ),
    ];
    for (error, gap) in gaps {
        assert_has(&paste(&[&limited, &web, &log(&error)]).finding("log-disagrees").message, &[gap]);
    }
}

#[test]
fn an_old_event_in_a_dump_rebuilds_nothing() {
    let event = "apiVersion: v1\nkind: Event\ninvolvedObject: {kind: Pod, name: gone-0, namespace: shop}\nmessage: Failed to schedule pod, did not tolerate a=b:NoSchedule\n";
    let run = paste(&[&node("one", "us-east-2a", "", ""), &bound_pod("web", "one", "", "cpu: 1"), event]);
    assert_eq!(run.counts(), (0, 0, 0));
    assert_has(&run.note("log-message").unwrap(), &["no longer waits"]);
}

#[test]
fn a_log_from_before_an_upgrade_does_not_set_the_version() {
    let old = log(r#"incompatible with provisioner "old", did not tolerate a=b:NoSchedule"#);
    assert_eq!(paste(&[&old]).plan.karpenter_version, "v0.27.0");
    assert_eq!(paste(&[&pool("blue", "m5.large"), &old]).plan.karpenter_version, "v1.14.1");
}

#[test]
fn a_message_leads_if_a_pool_in_it_cannot_be_rebuilt() {
    let run = paste(&[&log(
        "all available instance types exceed limits for nodepool (NodePool=blue); did not tolerate taint (taint=a:NoSchedule)",
    )]);
    assert_eq!((run.counts(), run.plan.findings[0].code.as_str()), ((0, 1, 0), "log-message"));
}

#[test]
fn auto_modes_labels_narrow_a_rebuilt_pool() {
    let requirements = "eks.amazonaws.com/instance-cpu In [2], eks.amazonaws.com/nodeclass In [default]";
    assert_eq!(
        paste(&[&log(&no_type("blue", "3", requirements, "has enough resources"))]).counts(),
        (0, 1, 0)
    );
}
