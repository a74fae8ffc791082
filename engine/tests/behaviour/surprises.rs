//! Notes on plans that work.

use crate::support::*;

#[test]
fn a_heavier_pool_that_is_skipped_says_why() {
    let heavy = pool_with("heavy", &[ON_DEMAND, &is_in(TYPE, "m5.large")], "", "weight: 50");
    let note = |cpu| {
        run(&[&heavy, &pool("light", "m5.2xlarge"), &deployment("web", 1, cpu, "")])
            .note("heavier-pool-skipped")
    };
    assert!(note("cpu: 4").unwrap().contains("not of the heavier NodePool heavy: the pod needs 4000m CPU"));
    assert_eq!(note("cpu: 1"), None);
}

#[test]
fn a_node_one_size_up_says_what_took_the_room() {
    let agent = workload("DaemonSet", "agent", "cpu: 500m", "", "");
    let note = |cpu| {
        run(&[&pool("main", "m5.large, m5.xlarge"), &agent, &deployment("web", 1, cpu, "")])
            .note("large-node")
    };
    assert!(note("cpu: 1800m").unwrap().contains(
        "m5.large has only 1430m CPU for pods: 2000m less 70m kubeReserved and 500m for DaemonSet agent"
    ));
    assert_eq!(note("cpu: 3"), None);
}

#[test]
fn a_batch_on_one_large_node_says_so() {
    let pool = pool_with("main", &[ON_DEMAND, &is_in("karpenter.k8s.aws/instance-family", "c5")], "", "");
    assert!(
        run(&[&pool, &deployment("web", 60, "cpu: 1", "")])
            .note("large-node")
            .unwrap()
            .contains("as few nodes as")
    );
}

#[test]
fn a_dropped_preference_says_why() {
    let prefers = |arch| {
        format!(
            "affinity: {{nodeAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 1, preference: {{matchExpressions: [{}]}}}}]}}}}",
            is_in("kubernetes.io/arch", arch)
        )
    };
    let note = |arch| {
        run(&[&pool("main", "m5.large"), &deployment("web", 2, "cpu: 1", &prefers(arch))])
            .note("preference-dropped")
    };
    assert!(note("arm64").unwrap().contains("for 2 pods of Deployment default/web: in NodePool main, the pod prefers kubernetes.io/arch In [arm64], but m5.large has amd64"));
    assert_eq!(note("amd64"), None);
}

#[test]
fn many_passes_name_their_cause() {
    let ordered =
        run(&[&pool("main", "m5.large"), &workload("StatefulSet", "db", "cpu: 1", "", "replicas: 5")]);
    assert!(ordered.note("many-passes").unwrap().contains(
        "5 passes, one after another, so the last pods start late: StatefulSet default/db is OrderedReady"
    ));
}

#[test]
fn an_open_architecture_or_capacity_type_is_noted_unless_the_pod_chose() {
    let pool = pool_with("main", &[&is_in(TYPE, "m5.large, m6g.large")], "", "");
    let notes = |pod| {
        ["open-architecture", "open-capacity-type"]
            .map(|it| run(&[&pool, &deployment("web", 1, "cpu: 1", pod)]).note(it).is_some())
    };
    assert_eq!(notes(""), [true, true]);
    assert_eq!(
        notes("nodeSelector: {kubernetes.io/arch: arm64, karpenter.sh/capacity-type: spot}"),
        [false, false]
    );
}

#[test]
fn a_spread_that_one_stray_node_would_block_says_how_many_pods_it_would_strand() {
    let pool = pool_with("main", &[ON_DEMAND, &is_in(ZONE, "us-east-2a, us-east-2b")], "", "");
    let web = deployment("web", 7, "cpu: 100m", &spread("web", ZONE, ""));
    let exposed = run(&[&pool, &web]);
    assert!(exposed.note("depends-on-nodes").unwrap().contains("us-east-2c, even a Fargate node"));
    assert!(exposed.note("depends-on-nodes").unwrap().contains("5 pods would stay Pending"));

    let stray = node("stray", "us-east-2c", "", "taints: [{key: full, effect: NoSchedule}]");
    let fixed = exposed.fixed_by(&exposed.finding("depends-on-nodes").fixes[0]);
    assert_eq!((run(&[&pool, &web, &stray]).counts().1, run(&[&fixed, &stray]).counts().1), (5, 0));
    assert_eq!(run(&[&fixed]).note("depends-on-nodes"), None);
}

#[test]
fn a_pod_that_barely_fits_depends_on_daemonsets_that_were_not_given() {
    let note = |types| {
        run(&[&pool("main", types), &deployment("web", 1, "cpu: 1900m", "")]).note("depends-on-daemonsets")
    };
    assert!(note("m5.large").unwrap().contains("leaves only 30m of CPU"));
    assert_eq!(note("m5.large, m5.xlarge"), None);
}
