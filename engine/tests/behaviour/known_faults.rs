//! Faults of particular releases: told for those releases, and only to input that meets them.

use dryfit_engine::report::Finding;

use crate::support::*;

const FAMILY: &str = "karpenter.k8s.aws/instance-family";

fn faults(region: &str, version: Option<&str>, documents: &[&str]) -> Vec<Finding> {
    let run = run_with(documents, |options| {
        (options.region, options.karpenter_version) = (Some(region.into()), version.map(Into::into));
    });
    run.plan.findings.into_iter().filter(|it| it.code == "known-fault").collect()
}

/// The one fault that `version` has, which points at a line with `line` in it and ends at `mended`.
#[track_caller]
fn assert_fault(region: &str, [version, mended]: [&str; 2], documents: &[&str], line: &str) -> String {
    let found = faults(region, Some(version), documents);
    let [fault] = found.as_slice() else { panic!("{found:#?}") };
    assert!(fault.message.contains(&format!("Upgrading to {mended} ")), "{}", fault.message);
    let text = documents.join("---\n");
    let cited = text.lines().nth(fault.locations[0].line as usize - 1).unwrap();
    assert!(cited.contains(line), "{cited}");
    assert_spared(region, mended, documents);
    fault.message.clone()
}

#[track_caller]
fn assert_spared(region: &str, version: &str, documents: &[&str]) {
    assert_eq!(faults(region, Some(version), documents), []);
}

fn families(capacity_type: &str, families: &str) -> String {
    pool_with(
        "main",
        &[&is_in("karpenter.sh/capacity-type", capacity_type), &is_in(FAMILY, families)],
        "",
        "",
    )
}

fn web() -> String {
    deployment("web", 2, "cpu: 1", "")
}

#[test]
fn old_china_prices_strand_a_pod_with_only_later_families() {
    let later = families("on-demand", "m7g, r7g");
    let message = assert_fault("cn-north-1", ["v1.0.8", "v1.1.0"], &[&later, &web()], FAMILY);
    assert!(message.contains("lack the m7g and r7g types") && message.ends_with("/issues/7322"), "{message}");

    assert_spared("cn-north-1", "v1.0.8", &[&families("on-demand", "c7g, r5"), &web()]);
    // This region falls back to the prices of us-east-1, which have them.
    assert_spared("cn-northwest-1", "v1.0.8", &[&later, &web()]);
    assert_spared("us-east-2", "v1.0.8", &[&later, &web()]);
}

#[test]
fn spot_in_china_has_its_own_prices_from_v0_36() {
    let documents = [&*families("spot", "c7g"), &web()];
    assert_eq!(faults("cn-north-1", Some("v0.35.4"), &documents).len(), 1);
    assert_spared("cn-north-1", "v0.36.0", &documents);
}

#[test]
fn the_newest_families_in_china_have_no_built_in_price() {
    let documents = [&*families("on-demand", "m8g"), &web()];
    let message = &faults("cn-north-1", None, &documents)[0].message;
    assert!(message.starts_with("Karpenter v1.14.1 has") && message.contains("No release"), "{message}");
    assert_fault("cn-northwest-1", ["v0.35.12", "v0.36.0"], &documents, FAMILY);
}

#[test]
fn an_inferred_release_only_may_have_a_fault() {
    let spec = format!("spec: {{requirements: [{}]}}", is_in(FAMILY, "i4i"));
    let provisioner = object("karpenter.sh/v1alpha5", "Provisioner", "main", &spec);
    let message = &faults("cn-north-1", None, &[&provisioner, &web()])[0].message;
    assert!(message.contains("may have a known fault") && message.contains("i4i"), "{message}");
}

#[test]
fn the_cap_of_thirty_is_mended_by_a_patch_of_the_same_release() {
    let labelled = |count: usize| {
        let labels: Vec<String> = (0..count).map(|at| format!("key{at}: x")).collect();
        let spec = format!(
            "spec: {{template: {{metadata: {{labels: {{{}}}}},\n  spec: {{nodeClassRef: {{name: default}}, requirements: []}}}}}}",
            labels.join(", ")
        );
        object("karpenter.sh/v1beta1", "NodePool", "main", &spec)
    };
    for releases in [["v0.34.6", "v0.34.7"], ["v0.36.1", "v0.36.3"]] {
        assert_fault("us-east-2", releases, &[&labelled(29), &web()], "key0");
    }
    assert_spared("us-east-2", "v0.36.1", &[&labelled(28), &web()]);
    // Without a stated release, claim-over-cap says it.
    assert_eq!(faults("us-east-2", None, &[&labelled(29), &web()]), []);
}

#[test]
fn early_v1_gives_a_gpu_node_the_wrong_al2023_image() {
    let (pool, job) = (pool("gpu", "g5.xlarge"), deployment("job", 1, "nvidia.com/gpu: 1", ""));
    let image = |alias: &str| {
        class(&format!(
            "amiSelectorTerms: [{{alias: {alias}@latest}}], role: node, subnetSelectorTerms: [{{tags: {{a: b}}}}], \
             securityGroupSelectorTerms: [{{tags: {{a: b}}}}]"
        ))
    };
    assert_fault("us-east-2", ["v1.0.2", "v1.0.3"], &[&pool, &image("al2023"), &job], "alias");
    assert_spared("us-east-2", "v1.0.2", &[&pool, &image("bottlerocket"), &job]);
    assert_spared("us-east-2", "v1.0.2", &[&pool, &image("al2023"), &web()]);
}

#[test]
fn a_daemonset_that_matches_by_its_second_term_was_not_counted() {
    let agent = |first: &str, second: &str| {
        let affinity = format!(
            "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [\n    \
             {{matchExpressions: [{first}]}},\n    {{matchExpressions: [{second}]}}]}}}}}}"
        );
        workload("DaemonSet", "agent", "cpu: 100m", &affinity, "")
    };
    let (pool, other) = (pool("main", "m5.xlarge"), is_in("team", "data"));
    assert_fault("us-east-2", ["v1.1.0", "v1.1.1"], &[&pool, &web(), &agent(&other, ON_DEMAND)], "on-demand");
    assert_spared("us-east-2", "v1.1.0", &[&pool, &web(), &agent(ON_DEMAND, &other)]);
}

#[test]
fn a_daemonset_that_waits_for_initialization_was_not_counted() {
    let agent = |selector: &str| {
        workload("DaemonSet", "agent", "cpu: 100m", &format!("nodeSelector: {{{selector}}}"), "")
    };
    let (pool, late) = (pool("main", "m5.xlarge"), agent("karpenter.sh/initialized: 'true'"));
    assert_fault("us-east-2", ["v1.13.1", "v1.14.0"], &[&pool, &web(), &late], "initialized");
    assert_spared("us-east-2", "v1.13.1", &[&pool, &web(), &agent("kubernetes.io/os: linux")]);
}

#[test]
fn pods_with_a_host_port_got_one_node_a_pass() {
    let proxy = |replicas| {
        deployment("proxy", replicas, "cpu: 1", "")
            .replace("name: main,", "name: main, ports: [{containerPort: 80, hostPort: 80}],")
    };
    let pool = pool("main", "m5.xlarge");
    assert_fault("us-east-2", ["v1.4.0", "v1.13.0"], &[&pool, &proxy(2)], "hostPort");
    assert_spared("us-east-2", "v1.3.8", &[&pool, &proxy(2)]);
    assert_spared("us-east-2", "v1.4.0", &[&pool, &proxy(1)]);
}

#[test]
fn one_release_panics_without_a_selector() {
    let bare = format!(
        "topologySpreadConstraints: [{{topologyKey: {ZONE}, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}}]"
    );
    let (pool, web) = (pool("main", "m5.xlarge"), |rule: &str| deployment("web", 2, "cpu: 1", rule));
    assert_fault("us-east-2", ["v1.7.0", "v1.7.1"], &[&pool, &web(&bare)], "topologyKey");
    assert_spared("us-east-2", "v1.7.0", &[&pool, &web(&spread("web", ZONE, ""))]);
}

#[test]
fn one_release_cannot_spread_in_an_empty_pool_that_a_pod_names() {
    let web = |selector: &str| {
        deployment(
            "web",
            3,
            "cpu: 1",
            &format!("nodeSelector: {{{selector}}},\n  {}", spread("web", ZONE, "")),
        )
    };
    let pool = pool("main", "m5.xlarge");
    assert_fault(
        "us-east-2",
        ["v1.8.4", "v1.8.5"],
        &[&pool, &web("karpenter.sh/nodepool: main")],
        "nodeSelector",
    );
    assert_spared("us-east-2", "v1.8.4", &[&pool, &web("kubernetes.io/os: linux")]);
}

#[test]
fn a_release_after_the_modelled_one_gets_a_warning() {
    let warns = |version: &str| {
        let documents = [&*families("on-demand", "m5"), &web()];
        let run = run_with(&documents, |options| options.karpenter_version = Some(version.into()));
        run.warnings().contains(&"other-version")
    };
    assert_eq!(["v1.13.0", "v1.14.9", "v1.15.0", "v2.0.0"].map(warns), [false, false, true, true]);
}
