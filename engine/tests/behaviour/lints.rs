//! Mistakes that nothing else catches, and their near neighbours that are no mistake.

use crate::support::*;

fn requiring(requirement: &str) -> Run {
    run(&[&pool_with("main", &[requirement], "", "")])
}

#[test]
fn a_stray_value_is_found_with_no_workload_and_respelt() {
    for (key, values, fixed) in [
        ("kubernetes.io/arch", "x86_64", "amd64"),
        ("kubernetes.io/arch", "amd64, aarch64", "amd64, arm64"),
        ("kubernetes.io/arch", "x86, amd64", "amd64"),
        ("karpenter.sh/capacity-type", "spot, ON_DEMAND", "spot, on-demand"),
        ("karpenter.k8s.aws/instance-family", "c5, m6ii", "c5, m6i"),
        ("karpenter.k8s.aws/instance-memory", "16Gi", "\"16384\""),
        (TYPE, "m5.large, c5.larg", "m5.large, c5.large"),
        (ZONE, "us-east-2a, us-east-2-b", "us-east-2a, us-east-2b"),
    ] {
        let run = requiring(&is_in(key, values));
        assert!(
            run.fixed_by(&run.finding("unmatched-value").fixes[0]).contains(&is_in(key, fixed)),
            "{values}"
        );
    }
}

#[test]
fn a_value_that_is_real_elsewhere_is_no_mistake() {
    for (key, values) in [
        ("karpenter.k8s.aws/instance-family", "c5, a1"),
        (TYPE, "m5.large, g4ad.xlarge"),
        ("kubernetes.io/arch", "amd64, s390x"),
    ] {
        assert_eq!(requiring(&is_in(key, values)).warnings(), [""; 0], "{values}");
    }
}

#[test]
fn the_values_of_another_key_suggest_that_key() {
    let run = requiring(&is_in("karpenter.k8s.aws/instance-family", "c, m, r"));
    assert!(
        run.fixed_by(&run.finding("unmatched-value").fixes[0])
            .contains(&is_in("karpenter.k8s.aws/instance-category", "c, m, r"))
    );
}

#[test]
fn a_key_under_the_wrong_prefix_is_found_and_a_teams_own_is_left() {
    for (key, meant) in [("kubernetes.io/zone", ZONE), ("topology.kubernetes.io/zones", ZONE), ("zone", ZONE)]
    {
        let run = requiring(&is_in(key, "us-east-2a"));
        assert!(
            run.fixed_by(&run.finding("misspelt-key").fixes[0]).contains(&is_in(meant, "us-east-2a")),
            "{key}"
        );
    }
    assert_eq!(requiring(&is_in("example.com/zone", "dmz")).warnings(), [""; 0]);
}

#[test]
fn a_contradiction_on_a_custom_key_is_found() {
    let run = run(&[&pool_with("main", &[&is_in("team", "red"), &is_in("team", "blue")], "", "")]);
    assert_eq!(run.cited("contradiction"), [is_in("team", "red"), is_in("team", "blue")]);
}

#[test]
fn a_unit_slip_is_mended_in_the_request_and_the_limit_together() {
    for (slip, meant) in [
        ("memory: 512m", "memory: 512Mi"),
        ("memory: 2", "memory: 2Gi"),
        ("cpu: 250", "cpu: 250m"),
        ("cpu: 1, memory: 512Gi", "cpu: 1, memory: 512Mi"),
    ] {
        let allowed = if slip.contains("Gi") { &is_in(TYPE, "m5.large") } else { ON_DEMAND };
        let run = run(&[
            &pool_with("main", &[allowed], "", ""),
            &deployment("web", 1, &format!("{slip}}}, limits: {{{slip}"), ""),
        ]);
        assert_eq!(run.fixed_by(&run.plan.findings[0].fixes[0]).matches(meant).count(), 2, "{slip}");
    }
    for fine in ["memory: 1288490188800m", "memory: 1000000000", "cpu: 96", "cpu: 16, memory: 512Gi"] {
        assert_eq!(
            run(&[&pool_with("main", &[ON_DEMAND], "", ""), &deployment("web", 1, fine, "")]).warnings(),
            [""; 0],
            "{fine}"
        );
    }
}

#[test]
fn a_limit_on_a_misspelt_resource_limits_nothing() {
    let run = run(&[&pool_with("main", &[ON_DEMAND], "", "limits: {cpus: 100}")]);
    assert!(run.fixed_by(&run.finding("misspelt-resource").fixes[0]).contains("limits: {cpu: 100}"));
}

#[test]
fn a_spread_that_misses_its_own_pods_is_found() {
    let run =
        run(&[&pool("main", "m5.large"), &deployment("web", 3, "cpu: 100m", &spread("shop", ZONE, ""))]);
    let fixed = run.fixed_by(&run.finding("selector-misses-own-pods").fixes[0]);
    assert_eq!((run.zones("web"), crate::support::run(&[&fixed]).zones("web")), (vec![3], vec![1, 1, 1]));
}

#[test]
fn a_pool_whose_claims_would_pass_the_cap_is_found_with_no_workload() {
    let pool = |count: usize| {
        let labels: Vec<String> = (0..count).map(|at| format!("l{at}: x")).collect();
        pool("main", "m5.large").replace(
            "{template: {",
            &format!("{{template: {{metadata: {{labels: {{{}}}}}, ", labels.join(", ")),
        )
    };
    assert_eq!(run(&[&pool(96)]).warnings(), [""; 0]);
    assert!(run(&[&pool(97)]).finding("claim-over-cap").message.contains("101 requirement items"));
}

#[test]
fn a_code_can_be_allowed_everywhere_or_on_one_object() {
    let pools =
        ["one", "two"].map(|name| pool_with(name, &[&is_in("kubernetes.io/arch", "amd64, x86")], "", ""));
    let annotated =
        pools[0].replace("name: one}", "name: one, annotations: {dryfit/allow: 'taint, unmatched-value'}}");
    let by_annotation = run(&[&annotated, &pools[1]]);
    assert_eq!(by_annotation.warnings(), ["unmatched-value"]);
    assert_eq!(by_annotation.finding("unmatched-value").locations[0].object, "NodePool/two");
    assert_eq!(
        run_with(&[&pools[0], &pools[1]], |it| it.allow.push("unmatched-value".into())).warnings(),
        [""; 0]
    );
}

#[test]
fn much_memory_is_no_slip_in_a_limit_or_where_a_type_nearly_holds_it() {
    for (types, amounts) in [
        ("r6i.4xlarge", "cpu: 1, memory: 120Gi"),
        ("r6i.24xlarge", "cpu: 1, memory: 512Gi"),
        ("r6i.xlarge", "cpu: 2, memory: 16Gi}, limits: {memory: 256Gi"),
    ] {
        let run = run(&[&pool("main", types), &deployment("web", 1, amounts, "")]);
        assert!(run.plan.findings.iter().all(|it| !it.message.contains("Did you mean")), "{amounts}");
    }
}

#[test]
fn a_respelling_keeps_the_family_names_every_edit_and_states_its_guesses() {
    let excluded = "{key: karpenter.k8s.aws/instance-family, operator: NotIn, values: [t3, T3a, t2g]}";
    for (requirement, description, assumes) in [
        (&*is_in(TYPE, "m5.medium"), "Write m5.large for m5.medium.", ""),
        (&is_in(TYPE, "m6i.medium"), "Write m6i.large for m6i.medium.", ""),
        (
            &is_in(TYPE, "m5.xlarg, c5.2xlage"),
            "Write m5.xlarge for m5.xlarg and c5.2xlarge for c5.2xlage.",
            "",
        ),
        (excluded, "Write t3a for T3a and t2 for t2g.", "t2 is to be ruled out"),
    ] {
        let run = requiring(requirement);
        let fix = &run.finding("unmatched-value").fixes[0];
        assert_eq!((&*fix.description, &*fix.assumes.concat()), (description, assumes));
    }
}

#[test]
fn a_value_that_is_listed_already_is_not_suggested() {
    let run = requiring(&is_in(ZONE, "us-east-2a, us-east-2b, us-east-2d"));
    assert!(
        run.finding("unmatched-value").message.ends_with("There are us-east-2a, us-east-2b and us-east-2c.")
    );
}
