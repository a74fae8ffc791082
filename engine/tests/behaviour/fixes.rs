//! Which fixes are offered, in what order, and what `verified` promises.

use dryfit_engine::report::{Fix, Fixed, Severity};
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

const ON_WINDOWS: &str = "nodeSelector: {kubernetes.io/os: windows}";
const LINUX_IMAGE: &str = "amiSelectorTerms: [{alias: al2023@latest}]";

/// Of the first finding.
fn best(run: &Run) -> &Fix {
    let finding = run.plan.findings.iter().find(|it| it.severity == Severity::Error).unwrap();
    finding.fixes.first().unwrap_or_else(|| panic!("{finding:#?}"))
}

#[track_caller]
fn assert_best(run: &Run, start: &str, assumes: bool) {
    let fix = best(run);
    assert!(fix.verified && fix.description.starts_with(start), "{fix:#?}");
    assert_eq!(!fix.assumes.is_empty(), assumes, "{fix:#?}");
}

fn os_pool(os: &str) -> String {
    pool_with(os, &[ON_DEMAND, &is_in("kubernetes.io/os", os)], "", "")
}

#[test]
fn memory_that_may_be_meant_is_neither_cut_nor_made_room_for_unasked() {
    let documents = [&*pool("main", "m5.large"), &*deployment("web", 1, "cpu: 1, memory: 512Gi", "")];
    assert_best(&run(&documents), "Write 512Mi for 512Gi.", true);
    assert_eq!(fix(&documents, false).texts, documents);
}

#[test]
fn a_windows_pod_gets_a_pool_of_its_own_and_linux_pods_stay_on_linux() {
    let (class, web) = (class(LINUX_IMAGE), deployment("web", 1, "cpu: 1", ON_WINDOWS));
    for pool in [pool("linux", "m5.large"), os_pool("linux")] {
        let documents = [&*class, &pool, &web, &deployment("app", 1, "cpu: 100m", "")];
        let before = run(&documents);
        assert_best(&before, "Add NodePool linux-windows with a new node class default-windows", true);
        let after = run(&[&before.fixed_by(best(&before))]);
        assert!(after.text.contains(&class) && after.text.contains(&pool));
        assert_eq!(after.counts(), (2, 0, 2));
        assert_eq!(fix(&documents, false).texts, documents);
    }
}

#[test]
fn a_windows_pool_gets_a_windows_class() {
    let (linux, windows, web) =
        (os_pool("linux"), os_pool("windows"), deployment("web", 1, "cpu: 1", ON_WINDOWS));
    let shared = class(LINUX_IMAGE);
    let other = shared.replace("default", "win").replace("al2023", "windows2022");
    let refer = "Have NodePool windows refer to";
    assert_best(&run(&[&shared, &other, &linux, &windows, &web]), &format!("{refer} node class win,"), false);
    assert_best(&run(&[&shared, &linux, &windows, &web]), &format!("{refer} a new node class"), true);
    assert_best(&run(&[&windows, &web]), &format!("{refer} a new node class"), true);
    assert_best(
        &run(&[&shared, &windows, &web]),
        "Give node class default the AMI family Windows2022.",
        false,
    );
    let spec = "spec:\n  amiFamily: Custom\n  amiSelectorTerms:\n    - name: Windows_Server-2019-English-*";
    let custom = object("karpenter.k8s.aws/v1", "EC2NodeClass", "default", spec);
    assert_best(
        &run(&[&custom, &windows, &web]),
        "Give node class default the AMI family Windows2019.",
        true,
    );
}

#[test]
fn a_pod_may_be_meant_for_nodes_that_were_not_pasted() {
    let with = |pod| run(&[&pool("main", "m5.large"), &deployment("web", 1, "cpu: 1", pod)]);
    let elsewhere = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        {nodeSelectorTerms: [{matchExpressions: [{key: karpenter.sh/nodepool, operator: DoesNotExist}]}]}}}";
    assert_eq!(with(elsewhere).finding("pod-ignored").fixes, []);
    let run = with("nodeSelector: {karpenter.sh/nodepool: gpu}");
    let fixes = &run.finding("conflict").fixes;
    assert!(!fixes.is_empty() && fixes.iter().all(|it| it.assumes == ["the cluster has no NodePool gpu"]));
}

#[test]
fn a_taint_that_an_agent_removes_becomes_a_startup_taint() {
    for (key, more, assumes) in [
        ("node.cilium.io/agent-not-ready", "", false),
        ("ebs.csi.aws.com/agent-not-ready", "startupTaints: [{key: other, effect: NoSchedule}]", false),
        ("example.com/startup", "", true),
    ] {
        let taints = format!("taints: [{{key: {key}, effect: NoExecute}}], {more}");
        let run = run(&[&pool_with("main", &[ON_DEMAND], &taints, ""), &deployment("web", 1, "cpu: 1", "")]);
        assert_best(&run, &format!("Move {key}:NoExecute to the startupTaints"), assumes);
    }
}

#[test]
fn a_term_that_becomes_a_preference_keeps_its_comments_and_quotes() {
    let block = "- topologyKey: topology.kubernetes.io/zone # quorum
            labelSelector:
              matchLabels: {app: 'web'} # ours";
    let flow =
        "- {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: 'web'}}} # ours";
    for term in [block, flow] {
        let spec = format!(
            "spec:
  replicas: 4
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}}}
    spec:
      containers: [{{name: main}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          # one per zone
          {term}"
        );
        let run = run(&[&pool("main", "m5.large"), &object("apps/v1", "Deployment", "web", &spec)]);
        assert_best(&run, "Make the pod anti-affinity", false);
        let fixed = run.fixed_by(best(&run));
        for kept in term[2..].lines().map(str::trim).chain(["# one per zone"]) {
            assert_eq!(fixed.matches(kept).count(), 1, "{fixed}");
        }
    }
}

#[test]
fn the_best_fix_for_a_spread_on_types_holds_with_more_replicas() {
    let types =
        [is_in("karpenter.k8s.aws/instance-family", "m5"), is_in("karpenter.k8s.aws/instance-cpu", "'2'")];
    let pool = pool_with("main", &[ON_DEMAND, &types[0], &types[1]], "", "");
    let before = run(&[&pool, &deployment("web", 6, "cpu: 500m", &spread("web", TYPE, ""))]);
    assert_best(&before, "Have the pod require instance-type m5.large", false);
    assert_eq!(run(&[&before.fixed_by(best(&before)).replace("replicas: 6", "replicas: 30")]).counts().1, 0);
}

#[test]
fn a_larger_disk_for_bottlerocket_names_its_device() {
    let class = class("amiSelectorTerms: [{alias: bottlerocket@latest}]");
    let run = run(&[&class, &pool("main", "m5.large"), &deployment("web", 1, "ephemeral-storage: 50Gi", "")]);
    assert_best(&run, "Give node class default a disk of 60Gi on /dev/xvdb", false);
}

#[test]
fn an_unindented_list_of_items_in_braces_can_be_added_to() {
    let pool = pool_with("main", &[ON_DEMAND], "taints: [{key: team, effect: NoSchedule}]", "");
    let spec = "spec:\n  containers: [{name: main}]\n  tolerations:\n  - {key: other, operator: Exists}";
    let run = run(&[&pool, &object("v1", "Pod", "web", spec)]);
    assert!(run.fixed_by(best(&run)).contains("Exists}\n  - {key: team,"));
}

#[test]
fn a_wider_pool_stays_close_to_the_types_that_it_lists() {
    let fixes = |types, requests| {
        let run = run(&[&pool("general", types), &deployment("web", 1, requests, "")]);
        run.finding("too-small").fixes.clone()
    };
    for (listed, wanted) in [("m5.large", "m5.xlarge"), ("m6g.large", "m6g.xlarge")] {
        let best = &fixes(listed, "memory: 10Gi")[0];
        assert!(best.description.contains(wanted) && best.assumes.is_empty(), "{best:?}");
    }
    assert!(fixes("t3.large", "memory: 40Gi")[0].assumes.is_empty());

    let gone = scenario("offerings: [{instanceType: 'm7i.*', available: false}]");
    let run = run(&[&gone, &pool("general", "m7i.large"), &deployment("web", 1, "cpu: 1", "")]);
    assert!(run.finding("unavailable").fixes[0].description.contains("instance-type m7"));
}

#[test]
fn a_fix_that_brings_another_architecture_says_so() {
    let only_arm = scenario("offerings: [{available: false}, {instanceType: 'm6g.*', available: true}]");
    let run = run(&[&only_arm, &pool("general", "m5.large"), &deployment("web", 1, "cpu: 1", "")]);
    let fixes = &run.finding("unavailable").fixes;
    assert!(
        !fixes.is_empty() && fixes.iter().all(|it| it.assumes.concat().contains("built for arm64")),
        "{fixes:?}"
    );
}

#[test]
fn a_pod_that_lists_its_zones_need_only_honour_them() {
    let zones = is_in(ZONE, "us-east-2a, us-east-2b");
    let pod = format!(
        "{}, affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{{matchExpressions: [{zones}]}}]}}}}}}",
        spread("web", ZONE, "nodeAffinityPolicy: Ignore")
    );
    let pool = pool_with("general", &[ON_DEMAND, &zones], "", "");
    let run = run(&[&pool, &node("old", "us-east-2c", "", ""), &deployment("web", 4, "cpu: 1", &pod)]);
    let fix = &run.plan.findings[0].fixes[0];
    assert!(fix.description.starts_with("Remove nodeAffinityPolicy") && fix.edits.len() == 1, "{fix:?}");
}
