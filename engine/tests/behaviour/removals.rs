//! The running nodes that a change to a pool or a class removes.

use dryfit_engine::report::{Diff, Finding, Removal, Severity};
use dryfit_engine::{Options, Source};

use crate::running::*;
use crate::support::*;

const CLASS: &str = "role: node, amiSelectorTerms: [{alias: al2023@v20260101}], userData: 'echo one', \
    subnetSelectorTerms: [{tags: {a: b}}], securityGroupSelectorTerms: [{tags: {a: b}}], tags: {team: shop, tier: web}, \
    kubelet: {maxPods: 50, cpuCFSQuota: true}, blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi, volumeType: gp3}}]";

/// Node a is an m5.large with a pod of 1 CPU, and node b an m5.2xlarge with one of 7.
fn nodes() -> String {
    [member("a", "m5.large"), resident("a", "1", ""), member("b", "m5.2xlarge"), resident("b", "7", "")]
        .join("---\n")
}

fn diff(old: &[&str], new: &[&str]) -> Diff {
    dryfit_engine::diff(&run(old).simulation, &run(new).simulation)
}

fn removed(diff: &Diff) -> Vec<(&str, Removal, bool)> {
    diff.removed_nodes.iter().map(|it| (&*it.node, it.removal, it.fits)).collect()
}

fn finding<'a>(diff: &'a Diff, code: &str) -> Option<&'a Finding> {
    diff.new_findings.iter().find(|it| it.code == code)
}

fn after_class_edit(old: &str, new: &str) -> Diff {
    assert!(CLASS.contains(old));
    diff(
        &[&general(""), &class(CLASS), &nodes()],
        &[&general(""), &class(&CLASS.replace(old, new)), &nodes()],
    )
}

#[test]
fn narrower_requirements_replace_only_the_nodes_that_they_rule_out() {
    let old = [&*general(""), &nodes()];
    let without_small = diff(&old, &[&general("").replace("m5.large, ", ""), &nodes()]);
    assert_eq!((removed(&without_small), without_small.worse), (vec![("a", Removal::Drift, true)], false));

    let without_large = diff(&old, &[&general("").replace(", m5.2xlarge", ""), &nodes()]);
    assert_eq!((removed(&without_large), without_large.worse), (vec![("b", Removal::Drift, false)], true));
    assert_eq!(without_large.removed_nodes[0].held[0].code, "pod-does-not-fit");
    assert_eq!(finding(&without_large, "nodes-replaced").unwrap().severity, Severity::Warning);

    let narrow = general("").replace("m5.large, ", "");
    assert!(
        removed(&diff(&[&narrow, &nodes()], &[&narrow.replace("m5.xlarge, ", ""), &nodes()])).is_empty(),
        "a had drifted before"
    );
}

#[test]
fn a_template_change_replaces_every_node_but_weight_limits_and_disruption_none() {
    let with = |node: &str, spec: &str| pool_with("general", &[ON_DEMAND, &is_in(TYPE, SIZES)], node, spec);
    let after = |pool: &str| diff(&[&with("", ""), &nodes()], &[pool, &nodes()]);
    for node in
        ["expireAfter: 24h", "terminationGracePeriod: 1h", "startupTaints: [{key: a, effect: NoSchedule}]"]
    {
        assert_eq!(
            removed(&after(&with(node, ""))),
            [("a", Removal::Drift, true), ("b", Removal::Drift, true)],
            "{node}"
        );
    }
    assert!(
        after(&with("taints: [{key: a, effect: NoSchedule}]", "")).removed_nodes.iter().any(|it| !it.fits)
    );
    let harmless = after(&with(
        "expireAfter: 720h0m0s, taints: []",
        "weight: 5, limits: {cpu: 100}, disruption: {consolidateAfter: 1h}",
    ));
    assert!(harmless.removed_nodes.is_empty() && finding(&harmless, "nodes-replaced").is_none());
}

#[test]
fn a_class_change_replaces_nodes_and_a_selector_may() {
    for (old, new) in [
        ("echo one", "echo two"),
        ("role: node", "role: other"),
        ("gp3", "gp2"),
        ("shop", "ads"),
        ("maxPods: 50", "maxPods: 40"),
    ] {
        assert_eq!(
            removed(&after_class_edit(old, new)),
            [("a", Removal::Drift, true), ("b", Removal::Drift, true)],
            "{new}"
        );
    }
    assert_eq!(removed(&after_class_edit("al2023@v20260101", "bottlerocket@latest"))[0].1, Removal::Drift);
    assert_eq!(removed(&after_class_edit("v20260101", "v20260202"))[0].1, Removal::PossibleDrift);
    assert_eq!(removed(&after_class_edit("role: node", "role: '${ROLE}'"))[0].1, Removal::PossibleDrift);
    let same = [
        ("team: shop, tier: web", "tier: web, team: shop"),
        ("role: node", "role: node, metadataOptions: {httpTokens: required, httpPutResponseHopLimit: 1}"),
        ("role: node", "role: node, amiFamily: AL2023, ipPrefixCount: 1"),
    ];
    same.iter().for_each(|(old, new)| assert!(after_class_edit(old, new).removed_nodes.is_empty(), "{new}"));
}

#[test]
fn what_an_export_leaves_out_is_not_taken_for_a_change() {
    let whole = [general(""), class(CLASS), nodes()].join("---\n");
    let exported =
        dryfit_engine::export(&[Source::new("a.yaml", &*whole)], &Options::default(), &|_| {}).text;
    let same = diff(&[&exported], &[&whole]);
    assert!(
        same.removed_nodes.is_empty()
            && same.new_findings.iter().any(|it| it.message.contains("does not show"))
    );
    assert_eq!(diff(&[&exported], &[&whole.replace("50Gi", "80Gi")]).removed_nodes.len(), 2);
}

#[test]
fn what_holds_a_drifted_node_is_named() {
    let held = |pool: &str, more: &str| {
        let diff = diff(&[pool, &nodes(), more], &[&pool.replace("m5.large, ", ""), &nodes(), more]);
        Vec::from_iter(diff.removed_nodes[0].held.iter().map(|it| it.code.clone()))
    };
    assert_eq!(held(&general(""), &pod_budget("web", "maxUnavailable: 0", "")), ["pod-disruption-budget"]);
    assert_eq!(held(&general("budgets: [{nodes: '0'}]"), ""), ["budget"]);
    assert_eq!(held(&general("budgets: [{nodes: '0', schedule: '@daily', duration: 24h}]"), ""), ["budget"]);
    assert!(held(&general("budgets: [{nodes: '0', schedule: '0 12 * * *', duration: 23h}]"), "").is_empty());
}

#[test]
fn deleting_a_pool_removes_its_nodes_outside_any_budget() {
    let old = [&*general("budgets: [{nodes: '0'}]"), &nodes()];
    let renamed = diff(&old, &[&pool("other", SIZES), &nodes()]);
    assert_eq!(removed(&renamed), [("a", Removal::PoolDeleted, true), ("b", Removal::PoolDeleted, true)]);
    assert_eq!(
        (finding(&renamed, "pool-deleted").unwrap().severity, renamed.worse),
        (Severity::Warning, false)
    );

    let too_small = diff(&old, &[&pool("other", "m5.large"), &nodes()]);
    assert_eq!(
        (&too_small.removed_nodes[1].stranded[..], too_small.worse),
        (&["default/on-b".into()][..], true)
    );
    assert!(diff(&old, &[&nodes()]).removed_nodes.iter().all(|it| !it.fits), "no default pool steps in");
    let refused = general("").replace("operator: In", "operator: Among");
    assert!(finding(&diff(&old, &[&refused, &nodes()]), "pool-deleted").is_none());
}

#[test]
fn a_new_side_without_nodes_is_laid_over_the_old_one() {
    let old = [&*general(""), &nodes()];
    assert_eq!(
        removed(&diff(&old, &[&general("").replace(", m5.2xlarge", "")])),
        [("b", Removal::Drift, false)]
    );
    assert_eq!(diff(&old, &[&pool("other", "m5.large")]).removed_nodes[1].stranded, ["default/on-b"]);
}

#[test]
fn without_any_node_the_change_is_still_told() {
    let edited = diff(
        &[&general(""), &class(CLASS)],
        &[&general(""), &class(&CLASS.replace("echo one", "echo secret"))],
    );
    let message = &finding(&edited, "nodes-replaced").unwrap().message;
    assert!(
        message.starts_with("The change to userData of EC2NodeClass default replaces every running node"),
        "{message}"
    );
    assert!(!serde_json::to_string(&edited).unwrap().contains("secret"));
}

#[test]
fn nodes_are_found_when_their_zones_give_the_region() {
    let inferred = |documents: &[&str]| run_with(documents, |options| options.region = None).simulation;
    let (old, new) =
        (inferred(&[&general(""), &nodes()]), inferred(&[&general("").replace("m5.large, ", ""), &nodes()]));
    assert_eq!(removed(&dryfit_engine::diff(&old, &new)), [("a", Removal::Drift, true)]);
}

#[test]
fn a_pod_that_is_removed_by_force_and_fits_nowhere_is_stranded() {
    let pool = general("").replace("requirements", "terminationGracePeriod: 1h, requirements");
    let nodes = format!("{}---\n{}", member("b", "m5.2xlarge"), resident("b", "7", PROTECTED));
    let nodes = nodes.replace("spec: {requirements", "spec: {terminationGracePeriod: 1h, requirements");
    let narrowed = pool.replace(", m5.2xlarge", "");
    let diff = diff(&[&pool, &nodes], &[&narrowed, &nodes]);
    assert_eq!((&diff.removed_nodes[0].stranded[..], diff.worse), (&["default/on-b".into()][..], true));
    let message = &preview(&[&narrowed, &nodes]).report.actions[0].message;
    assert!(message.contains("No node takes default/on-b") && !message.contains("have room"), "{message}");
}
