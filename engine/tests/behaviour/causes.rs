//! What a Pending workload's finding says and cites.

use crate::support::*;

const FAMILY: &str = "karpenter.k8s.aws/instance-family";
const CPUS: &str = "karpenter.k8s.aws/instance-cpu";

#[test]
fn only_the_requirements_that_take_part_are_cited() {
    let pool = pool_with("main", &[ON_DEMAND, &is_in(FAMILY, "m5, c5"), &is_in(CPUS, "'2', '4'")], "", "");
    let run = run(&[&pool, &deployment("web", 1, "cpu: 6, memory: 1Gi", "")]);
    assert_eq!(run.cited("too-small"), ["cpu: 6", &is_in(CPUS, "'2', '4'")]);
    assert!(
        run.finding("too-small")
            .message
            .contains("because the pool requires karpenter.k8s.aws/instance-cpu In [2, 4]")
    );
}

#[test]
fn a_daemonset_is_cited_only_if_the_pod_would_fit_without_it() {
    let daemons = [
        workload("DaemonSet", "large", "memory: 2Gi", "", ""),
        workload("DaemonSet", "small", "memory: 10Mi", "", ""),
    ];
    let run =
        run(&[&pool("main", "m5.large"), &daemons[0], &daemons[1], &deployment("web", 1, "memory: 6Gi", "")]);
    assert_eq!(run.cited("too-small"), ["memory: 6Gi", "memory: 2Gi", &is_in(TYPE, "m5.large")]);
    assert!(
        run.finding("too-small").message.contains("2048Mi for DaemonSet large and 10Mi for DaemonSet small")
    );
}

#[test]
fn a_warning_whose_fix_places_the_pods_becomes_their_cause() {
    let pool = pool_with("main", &[ON_DEMAND], "taints: [{key: team, effect: NoSchedule}]", "");
    let run = run(&[&pool, &deployment("web", 2, "cpu: 1", "toleration: [{key: team, operator: Exists}]")]);
    let first = &run.plan.findings[0];
    assert!(first.message.lines().next().unwrap().contains("Did you mean tolerations?"), "{}", first.message);
    assert!(run.fixed_by(&first.fixes[0]).contains("tolerations: [{key: team, operator: Exists}]"));
    assert!(run.plan.findings.iter().all(|it| it.code != "unknown-field"));
}

#[test]
fn an_affinity_that_would_match_in_another_namespace_says_so() {
    let cache = deployment("cache", 1, "cpu: 1", "").replace("name: cache}", "name: cache, namespace: data}");
    let run = run(&[
        &pool("main", "m5.xlarge"),
        &cache,
        &deployment("web", 1, "cpu: 1", &affinity("podAffinity", "cache", ZONE, "")),
    ]);
    let finding = run.finding("topology");
    assert!(
        finding.message.contains("would match Deployment data/cache in namespace data"),
        "{}",
        finding.message
    );
    assert!(run.fixed_by(&finding.fixes[0]).contains("namespaces: [data]"));
}

#[test]
fn a_static_pool_is_blamed_only_for_pods_that_suit_it() {
    let gate = scenario("karpenter: {settings: {FEATURE_GATES: StaticCapacity=true}}");
    let pool = pool_with("main", &[ON_DEMAND, &is_in(TYPE, "m5.large")], "", "replicas: 1");
    let arm =
        run(&[&gate, &pool, &deployment("web", 1, "cpu: 1", "nodeSelector: {kubernetes.io/arch: arm64}")]);
    assert_eq!(arm.plan.findings[0].code, "label-mismatch");
    let many = run(&[&gate, &pool, &deployment("web", 2, "cpu: 1", "")]);
    assert!(many.fixed_by(&many.finding("static-pool").fixes[0]).contains("replicas: 2}\n---"));
}

#[test]
fn a_claim_narrowed_below_its_min_values_is_refused() {
    let pool = pool_with("main", &[&format!("{{key: {ZONE}, operator: Exists, minValues: 2}}")], "", "");
    let run =
        run(&[&pool, &deployment("web", 1, "cpu: 1", &format!("nodeSelector: {{{ZONE}: us-east-2a}}"))]);
    assert_eq!(run.counts(), (0, 1, 0));
    assert!(run.finding("min-values").message.contains("API server refuses the claim"));
}

#[test]
fn a_windows_image_suits_gpu_types() {
    let class = class("amiSelectorTerms: [{alias: windows2022@latest}]");
    let run = run(&[&class, &pool("main", "g4dn.xlarge"), &deployment("web", 1, "cpu: 1", "")]);
    assert_eq!(run.launched(), ["main g4dn.xlarge a"]);
}

#[test]
fn an_anti_affinity_that_a_prefer_no_schedule_taint_blinds_names_the_taint() {
    let pool = pool_with("main", &[ON_DEMAND], "taints: [{key: reluctant, effect: PreferNoSchedule}]", "");
    let run = run(&[&pool, &deployment("web", 2, "cpu: 1", &affinity("podAntiAffinity", "web", ZONE, ""))]);
    let finding = run.finding("topology");
    assert!(finding.message.contains("the pod tolerates, and this one has reluctant"), "{}", finding.message);
    assert!(finding.fixes[0].verified);
    assert!(finding.fixes[0].description.starts_with("Let the pod tolerate reluctant"));
}

#[test]
fn a_pool_that_only_its_taint_keeps_a_pod_from_leads_one_that_is_not_for_it() {
    let tainted = pool_with("gpu", &[&is_in(FAMILY, "g5")], "taints: [{key: gpu, effect: NoSchedule}]", "");
    let by_request = deployment("web", 1, "nvidia.com/gpu: 1", "");
    let by_label = deployment("web", 1, "cpu: 1", &format!("nodeSelector: {{{FAMILY}: g5}}"));
    for workload in [by_request, by_label] {
        let run = run(&[&pool("a-main", "m5.large"), &tainted, &workload]);
        let finding = run.finding("taint");
        assert!(finding.message.contains("Pending: in NodePool gpu"), "{}", finding.message);
        assert!(finding.fixes[0].description.starts_with("Let the pod tolerate gpu"));
    }
}

#[test]
fn a_pool_that_is_switched_off_does_not_lead() {
    let off = pool_with("a-old", &[ON_DEMAND], "", "limits: {cpu: 0}");
    let run = run(&[&off, &pool("new", "m5.large"), &deployment("web", 1, "cpu: 3", "")]);
    assert!(run.finding("too-small").message.contains("Pending: in NodePool new"));
}

#[test]
fn a_mismatch_is_told_from_its_shorter_side() {
    let bound = |key: &str, operator: &str, value: u32| {
        format!("{{key: {key}, operator: {operator}, values: ['{value}']}}")
    };
    let memory = "karpenter.k8s.aws/instance-memory";
    for (requirements, said) in [
        (
            vec![is_in("kubernetes.io/arch", "amd64"), is_in(FAMILY, "m6g, c7g")],
            "but each such type has kubernetes.io/arch arm64, and the pool requires",
        ),
        (vec![bound(memory, "Lt", 64)], "has 512 MiB or more"),
        (vec![bound(CPUS, "Gt", 4), bound(CPUS, "Lt", 8)], "no type meets both: both bounds are exclusive"),
    ] {
        let pool = pool_with("main", &Vec::from_iter(requirements.iter().map(String::as_str)), "", "");
        let run = run(&[&pool, &deployment("web", 1, "cpu: 1", "")]);
        let message = &run.finding("label-mismatch").message;
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn a_refused_pool_gets_a_line_too() {
    let refused = pool_with("large", &[ON_DEMAND], "", "weight: 500");
    let run = run(&[&pool("general", "m5.large"), &refused, &deployment("web", 1, "cpu: 8", "")]);
    let message = &run.finding("too-small").message;
    assert!(
        message.ends_with("\nNodePool large is left out for its own error, so mend that first."),
        "{message}"
    );
}
