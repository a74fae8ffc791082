//! Which fixes are offered, in what order, and what `verified` promises.

use dryfit_engine::report::Fixed;
use dryfit_engine::{Effort, Input, Options, Source};

use crate::support::*;

fn fix(documents: &[&str], assume: bool) -> Fixed {
    let mut options = Options::default();
    options.region = Some("us-east-2".into());
    let sources: Vec<Source> =
        documents.iter().enumerate().map(|(at, text)| Source::new(format!("{at}.yaml"), *text)).collect();
    dryfit_engine::fix(Input::read(&sources), catalog("us-east-2"), &options, assume).unwrap()
}

#[test]
fn fixes_that_assume_nothing_come_first_and_each_states_the_price() {
    let pool = pool_with(
        "main",
        &[ON_DEMAND, &is_in(TYPE, "m5.large"), &is_in(ZONE, "us-east-2a, us-east-2b")],
        "",
        "",
    );
    let stray = node("stray", "us-east-2c", "", "taints: [{key: full, effect: NoSchedule}]");
    let run = run(&[&pool, &stray, &deployment("web", 6, "cpu: 1", &spread("web", ZONE, ""))]);
    let fixes = &run.finding("topology").fixes;
    assert_eq!(
        Vec::from_iter(fixes.iter().map(|it| it.assumes.join(""))),
        ["", "", "a subnet in us-east-2c"]
    );
    for fix in fixes {
        let after = crate::support::run(&[&run.fixed_by(fix)]).plan.summary;
        assert_eq!((fix.verified, after.pending, Some(after.hourly_cost)), (true, 0, fix.hourly_cost));
        assert!(
            fix.description.ends_with("The new nodes then cost 0.5760 USD an hour, not 0.1920."),
            "{}",
            fix.description
        );
    }
}

#[test]
fn a_fix_that_strands_another_workload_is_not_offered() {
    let pool =
        pool("main", "m5.large").replace("{template: {", "{template: {metadata: {labels: {team: red}}, ");
    let [red, blue] =
        ["red", "blue"].map(|team| deployment(team, 1, "cpu: 1", &format!("nodeSelector: {{team: {team}}}")));
    let run = run(&[&pool, &red, &blue]);
    let fixes = &run.finding("conflict").fixes;
    assert!(!fixes.is_empty() && fixes.iter().all(|it| run.fixed_by(it).contains("labels: {team: red}")));
}

#[test]
fn no_fix_cuts_a_request() {
    let run = run(&[&pool("main", "m5.large"), &deployment("web", 1, "cpu: 3, memory: 900Ti", "")]);
    assert_eq!(run.finding("too-small").fixes, []);
}

#[test]
fn one_fix_goes_on_through_the_faults_that_it_uncovers() {
    let pool = pool_with(
        "main",
        &[ON_DEMAND, &is_in(TYPE, "m5.large")],
        "taints: [{key: team, effect: NoSchedule}]",
        "limits: {cpu: 1}",
    );
    let run = run(&[&pool, &deployment("web", 1, "cpu: 1", "")]);
    let fix = &run.finding("taint").fixes[0];
    assert!(
        fix.verified
            && fix
                .description
                .starts_with("Let the pod tolerate team:NoSchedule. Raise limits.cpu of NodePool main to 2.")
    );
    assert_eq!(crate::support::run(&[&run.fixed_by(fix)]).counts(), (1, 0, 1));
}

#[test]
fn a_disk_that_is_too_small_is_enlarged() {
    for family in ["al2023", "bottlerocket", "windows2022"] {
        let class = class(&format!("amiSelectorTerms: [{{alias: {family}@latest}}]"));
        let fixed = fix(
            &[&class, &pool("main", "m5.large"), &deployment("web", 1, "ephemeral-storage: 100Gi", "")],
            false,
        );
        assert!(
            fixed.plan.summary.pending == 0 && fixed.texts[0].contains("volumeSize: 120Gi"),
            "{}",
            fixed.texts[0]
        );
    }
}

#[test]
fn fix_mends_several_files_and_assumes_only_when_asked() {
    let pool = pool_with(
        "main",
        &[&is_in("karpenter.sh/capacity-type", "ondemand"), &is_in("kubernetes.io/arch", "amd64")],
        "",
        "",
    );
    let [web, arm] = [
        deployment("web", 1, "memory: 512m", ""),
        deployment("arm", 1, "cpu: 1", "nodeSelector: {kubernetes.io/arch: arm64}"),
    ];
    let careful = fix(&[&pool, &web, &arm], false);
    assert_eq!(
        careful.texts,
        [pool.replace("ondemand", "on-demand"), web.replace("512m", "512Mi"), arm.clone()]
    );
    assert_eq!((careful.edits.len(), careful.plan.summary.pending), (2, 1));
    let bold = fix(&[&pool, &web, &arm], true);
    assert!(bold.plan.summary.pending == 0 && bold.applied.iter().any(|it| !it.fix.assumes.is_empty()));
}

#[test]
fn on_huge_input_the_search_stops_short_and_says_so() {
    let documents = [&*pool("main", "m5.larg"), &*deployment("web", 40_000, "cpu: 1", "")];
    let huge = run_with(&documents, |it| it.trace = false);
    assert!(huge.note("fixes-incomplete").is_some());
    assert!(huge.plan.findings.iter().flat_map(|it| &it.fixes).all(|it| !it.verified));
    assert!(!huge.finding("unmatched-value").fixes.is_empty());
    assert_eq!(
        run_with(&documents, |it| (it.trace, it.fixes) = (false, Effort::None)).note("fixes-incomplete"),
        None
    );
}
