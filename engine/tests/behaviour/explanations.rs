use dryfit_engine::report::{Location, PoolExplanation};

use crate::support::*;

fn reasons(explanation: &PoolExplanation, name: &str) -> Vec<String> {
    let verdict = explanation.types.iter().find(|it| it.name == name).unwrap();
    verdict.reasons.iter().map(|reason| format!("{}: {}", reason.code, reason.message)).collect()
}

fn text_at<'a>(run: &'a Run, location: &Location) -> &'a str {
    let text = &run.text[location.start as usize..location.end as usize];
    let line = run.text.lines().nth(location.line as usize - 1).unwrap();
    assert!(line.chars().skip(location.column as usize - 1).collect::<String>().starts_with(text));
    text
}

#[test]
fn a_type_has_every_reason_with_its_amounts_and_its_line() {
    let family = is_in("karpenter.k8s.aws/instance-category", "c, r");
    let agent = workload("DaemonSet", "agent", "cpu: 300m", "", "");
    let run = run(&[
        "# größer\n",
        &pool_with("general", &[&family], "", ""),
        &agent,
        &deployment("web", 1, "cpu: 2, memory: 8Gi", ""),
    ]);
    let explanation = run.explain("web", "general");
    assert_eq!(
        reasons(&explanation, "m5.large"),
        [
            "label-mismatch: instance-category is m; the pool requires In [c, r]",
            "too-small: needs 2300m CPU, has 1930m (2000m for the pod, 300m for DaemonSets)",
            "too-small: needs 8192Mi memory, has 6903Mi",
        ]
    );
    let verdict = explanation.types.iter().find(|it| it.name == "m5.large").unwrap();
    let lines: Vec<&str> =
        verdict.reasons.iter().map(|it| text_at(&run, it.location.as_ref().unwrap())).collect();
    assert_eq!(lines, [&*family, "cpu: 2", "memory: 8Gi"]);
    assert_eq!(reasons(&explanation, "r5.xlarge"), [""; 0]);
}

#[test]
fn the_funnel_ends_with_the_types_of_the_claim() {
    let pool = pool_with(
        "general",
        &[ON_DEMAND, "{key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ['9']}"],
        "",
        "limits: {memory: 32Gi}",
    );
    let run = run(&[
        &pool,
        &deployment(
            "web",
            1,
            "cpu: 3, memory: 9Gi",
            "nodeSelector: {kubernetes.io/arch: arm64, topology.kubernetes.io/zone: us-east-2c}",
        ),
    ]);
    let explanation = run.explain("web", "general");
    let eligible: Vec<&String> =
        explanation.types.iter().filter(|it| it.reasons.is_empty()).map(|it| &it.name).collect();
    let mut claimed: Vec<&String> =
        run.plan.passes.as_ref().unwrap()[0].claims[0].instance_types.iter().collect();
    claimed.sort();
    assert_eq!(eligible, claimed);
    assert_eq!(explanation.funnel.last().unwrap().remaining as usize, eligible.len());
    assert!(explanation.funnel.is_sorted_by(|a, b| a.remaining >= b.remaining));
}

#[test]
fn a_missing_offering_says_which_kind_is_missing() {
    let web = deployment("web", 1, "", "");
    for (spec, expected) in [
        (
            "offerings: [{instanceType: m5.large, price: unpublished}]",
            "no-price: has no published price as on-demand in us-east-2b",
        ),
        (
            "offerings: [{instanceType: m5.large, available: false}]",
            "unavailable: is unavailable as on-demand in us-east-2b",
        ),
        ("subnets: [{zone: us-east-2a}]", "no-subnet: "),
    ] {
        let pool = pool_with("general", &[ON_DEMAND, &is_in(ZONE, "us-east-2b")], "", "");
        let found = reasons(&run(&[&pool, &scenario(spec), &web]).explain("web", "general"), "m5.large");
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
    }
}

#[test]
fn the_pool_that_came_closest_leads_and_the_others_get_a_line() {
    let gpu = pool_with("gpu", &[], "taints: [{key: gpu, effect: NoSchedule}]", "weight: 50");
    let run = run(&[&gpu, &pool("general", "m5.large"), &deployment("web", 1, "cpu: 2", "")]);
    let lines: Vec<&str> = run.finding("too-small").message.lines().collect();
    assert!(lines[0].contains("NodePool general") && lines[0].contains("1930m"), "{lines:?}");
    assert!(lines[1].contains("NodePool gpu") && lines[1].contains("gpu:NoSchedule"), "{lines:?}");
}

#[test]
fn a_broken_document_costs_only_itself() {
    let run = run(&[
        "kind: Deployment\nspec: [unclosed\n",
        &pool("general", "m5.large"),
        &deployment("web", 1, "cpu: 1", ""),
    ]);
    assert_eq!((run.counts(), run.plan.is_success()), ((1, 0, 1), false));
    assert_eq!(run.finding("yaml-syntax").locations[0].file, "input.yaml");
}

#[test]
fn an_older_release_is_warned_of_only_where_the_plan_rests_on_a_changed_rule() {
    let warnings = |more| {
        let pods = deployment("web", 1, "", &spread("web", ZONE, more));
        let run = run_with(&[&pool("general", "m5.large"), &pods], |options| {
            options.karpenter_version = Some("1.1.1".into())
        });
        run.plan.findings.iter().filter(|finding| finding.code == "rule-changed").count()
    };
    assert_eq!((warnings(""), warnings("nodeTaintsPolicy: Honor")), (0, 1));
}
