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

const AT_LIMITS: &str = "all available instance types exceed limits for nodepool (NodePool=blue)";

#[test]
fn a_pool_at_its_limits_is_rebuilt_so_and_leads_before_a_tainted_one() {
    let line = log(&format!("did not tolerate taint (taint=gpu:NoSchedule); {AT_LIMITS}"));
    for documents in [&[&*line][..], &[&deployment("web", 1, "cpu: 1", ""), &line]] {
        let run = paste(documents);
        let first = &run.plan.findings[0];
        assert_eq!((run.counts(), first.code.as_str(), first.fixes.len()), ((0, 1, 0), "over-limit", 0));
        assert_has(&first.message, &["NodePool blue, the log shows that the pool's limits are used up"]);
    }
}

#[test]
fn a_topology_rule_is_replayed_as_the_domains_that_it_left_open() {
    let line = |rule: &str, counts: [u32; 3]| {
        let [a, b, c] = counts;
        log(&format!(
            "unsatisfiable topology constraint for {rule}, key={ZONE} (counts = us-east-2a: {a}, us-east-2b: {b}, us-east-2c: {c}, podDomains = {ZONE} Exists, nodeDomains = {ZONE} In [us-east-2a us-east-2b]"
        ))
    };
    let widened = pool_with("blue", &[ON_DEMAND], "", "");
    for line in [
        line("topology spread", [3, 3, 2]),
        line("pod anti-affinity", [1, 1, 0]),
        line("pod affinity", [0, 0, 1]),
    ] {
        let run = paste(&[&line]);
        assert_eq!((run.counts(), run.warnings()), ((0, 1, 0), vec!["log-message"]), "{line}");
        assert_eq!(paste(&[&widened, &line]).workload("web-7c9d5f6b8-x2x4z").zones["us-east-2c"], 1);
    }
}

#[test]
fn a_pod_that_is_only_named_is_planned_with_what_shows() {
    let gpu = log("0/3 nodes are available: 3 Insufficient nvidia.com/gpu.");
    let tainted =
        pool_with("blue", &[&is_in(TYPE, "m5.large")], "taints: [{key: own, effect: NoSchedule}]", "");
    let run = paste(&[&tainted, &gpu]);
    assert_eq!(run.counts(), (0, 1, 0));
    assert_has(&run.plan.findings[0].message, &["needs 1 nvidia.com/gpu"]);

    let oldest =
        "ERROR Failed to find instance type option(s) for [shop/db-0 shop/db-1] {\"provisioner\": \"old\"}\n";
    let run = paste(&[oldest]);
    assert_eq!((run.counts().0, run.plan.pools[0].name.as_str()), (2, "old"));
    assert_eq!(
        (run.plan.findings[0].code.as_str(), run.plan.findings[0].severity),
        ("log-disagrees", Severity::Error)
    );
    assert_has(&run.plan.findings[0].message, &["very old release", "Paste its manifest"]);

    let unbound = log("0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.");
    assert_eq!(paste(&[&unbound]).counts(), (0, 0, 0));
}

#[test]
fn a_pool_whose_types_are_unknown_takes_no_pod_that_the_inputs_pools_refuse() {
    let other = log(
        r#"incompatible with nodepool "other", incompatible requirements, label "a" does not have known values"#,
    );
    let run = paste(&[&pool("blue", "m5.large"), &deployment("big", 1, "cpu: 30", ""), &other]);
    assert_eq!(run.workload("big").pending, 1);
    assert_has(&run.finding("too-small").message, &["In NodePool other, no message shows"]);
}

#[test]
fn a_templates_name_or_a_fragment_stands_for_the_logs_pool_and_pod() {
    let template = [pool("\"${env}ue\"", "m5.large"), deployment("\"${app}\"", 1, "cpu: 1800m", "")];
    let fragments = [
        format!("requirements: [{}]\n", is_in(TYPE, "m5.large")),
        "nodeSelector: {kubernetes.io/arch: amd64}\n".into(),
    ];
    for [pool, pod] in [template, fragments] {
        let run = paste(&[&pool, &pod, &too_small()]);
        assert_eq!((run.counts(), run.plan.pools.len()), ((0, 1, 0), 1), "{pool}");
    }
}

#[test]
fn a_cause_that_the_log_refutes_gives_way_to_it() {
    let windows = format!("kubernetes.io/os In [windows], {TYPE} In [m5.large]");
    let migrated = r#"incompatible with nodepool "blue", incompatible requirements, label "karpenter.sh/provisioner-name" does not have known values"#;
    let (unoffered, own) =
        (no_type("blue", "1", &windows, "has the required offering"), pool("blue", "m5.large"));
    for (pool, error) in [("", &*unoffered), (&own, migrated)] {
        let run = paste(&[pool, &log(error)]);
        let errors = run.plan.findings.iter().filter(|it| it.severity == Severity::Error);
        assert_eq!((run.counts(), errors.map(|it| &*it.code).collect()), ((0, 1, 0), vec!["log-message"]));
    }
}

#[test]
fn a_message_that_was_wrapped_framed_or_redacted_plans_as_the_whole() {
    let (line, event) = (
        too_small(),
        format!(
            "Failed to schedule pod, {}\n",
            no_type("blue", "2100m", &format!("{TYPE} In [m5.large]"), "has enough resources")
        ),
    );
    let framed =
        line.trim_end().as_bytes().chunks(90).map(|it| format!("│ {} │\n", str::from_utf8(it).unwrap()));
    let texts = [
        line.replace("io/instance", "io/\ninstance"),
        line.replace("satisfied", "satis\nfied"),
        line.replace(' ', "\u{a0}"),
        line.replace("blue", "<omitted>-blue")
            .replace("requirements ", "requirements <omitted> In [<omitted>], "),
        line.replace("requirements ", "requirements karpenter.k8s.aws/instance-cpu Exists &gt;1, "),
        format!("It says:\r{line}").replace('\n', "\r"),
        framed.collect(),
        event.replace("daemonset ", "daemonset\n").replace("In [m5", "In\n[m5"),
        event.replace(" and requirements", "\nand requirements"),
    ];
    for text in texts {
        let run = paste(&[&text]);
        assert_eq!(
            (run.counts(), run.plan.pools.len(), &*run.plan.findings[0].code),
            ((0, 1, 0), 1, "too-small"),
            "{text}"
        );
    }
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
            r#"incompatible with nodepool "red", did not tolerate a=b:NoSchedule"#.into(),
            "names pool red, which the input lacks",
        ),
        (AT_LIMITS.into(), "already has use up its limits"),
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
        r#"incompatible with nodepool "blue", who knows; incompatible with nodepool "red", did not tolerate a=b:NoSchedule"#,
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
