use dryfit_engine::Replicas;

use crate::support::*;

/// A node of 4 CPUs with two pods of Deployment web, each of 2 CPUs.
fn running() -> String {
    let owned = "labels: {app: web, pod-template-hash: abc}, ownerReferences: [{kind: ReplicaSet, name: web-abc, controller: true}]";
    let pods = ["web-abc-1", "web-abc-2"].map(|name| bound_pod(name, "old", owned, "cpu: 2"));
    [node("old", "us-east-2a", "", ""), pods.join("---\n")].join("---\n")
}

fn counts(run: &Run) -> (u32, u32, u32) {
    let web = run.workload("web");
    (web.bound, web.scheduled, web.pending)
}

#[test]
fn a_workload_with_its_own_pods_adds_only_the_missing_replicas() {
    let run = run(&[&pool("general", "m5.xlarge"), &running(), &deployment("web", 3, "cpu: 2", "")]);
    assert_eq!((counts(&run), run.plan.workloads.len(), run.counts()), ((2, 1, 0), 1, (1, 0, 1)));
}

#[test]
fn a_rollout_needs_room_for_its_surge() {
    let rollout = |strategy: &str| {
        let changed = workload(
            "Deployment",
            "web",
            "cpu: 1900m",
            "",
            &format!("replicas: 2, strategy: {{{strategy}}}"),
        );
        let run = run(&[&pool("general", "m5.xlarge"), &running(), &changed]);
        (counts(&run), run.plan.summary.new_nodes)
    };
    assert_eq!(rollout(""), ((0, 2, 0), 1));
    assert_eq!(rollout("rollingUpdate: {maxSurge: 0, maxUnavailable: 1}"), ((0, 2, 0), 0));
    assert_eq!(rollout("type: Recreate"), ((0, 2, 0), 0));
}

#[test]
fn a_rollout_that_cannot_place_its_first_pod_keeps_the_old_ones() {
    let run = run(&[&pool("general", "m5.large"), &running(), &deployment("web", 2, "cpu: 3", "")]);
    assert_eq!(counts(&run), (2, 0, 2));
    assert!(
        run.finding("too-small")
            .message
            .contains("1 pod of Deployment default/web stays Pending, holding back 1 more")
    );
}

#[test]
fn a_rollout_deletes_unplaced_old_pods_no_faster_than_running_ones() {
    let stuck = running().replace("nodeName: old, ", "").replace("cpu: 2", "cpu: 9");
    let run = run(&[&pool("general", "m5.large"), &stuck, &deployment("web", 2, "cpu: 1", "")]);
    let deleted: Vec<usize> =
        run.plan.passes.iter().flatten().map(|round| round.deleted_pods.len()).collect();
    assert_eq!((deleted, counts(&run)), (vec![0, 1, 1], (0, 2, 0)));
}

#[test]
fn scaling_down_frees_the_room_of_surplus_pods() {
    let run = run(&[&running(), &deployment("web", 1, "cpu: 2", ""), &deployment("api", 1, "cpu: 2", "")]);
    assert_eq!((counts(&run), run.counts()), ((1, 0, 0), (1, 0, 0)));
}

#[test]
fn an_ordered_stateful_set_releases_one_pod_a_round() {
    let ordered = |requests| {
        run(&[&pool("general", "m5.large"), &workload("StatefulSet", "db", requests, "", "replicas: 3")])
    };
    assert_eq!((ordered("cpu: 1").counts(), ordered("cpu: 1").plan.summary.passes), ((3, 0, 3), 3));
    assert_eq!(ordered("cpu: 100m").counts(), (3, 0, 1));
    assert_eq!(ordered("cpu: 3").counts(), (0, 3, 0));
}

#[test]
fn an_autoscaler_and_a_scale_option_set_the_replicas() {
    let spec = "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 9}";
    let manifests = [
        &*deployment("web", 4, "cpu: 100m", ""),
        &object("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec),
    ];
    for (replicas, expected) in [(Replicas::Min, 2), (Replicas::Current, 4), (Replicas::Max, 9)] {
        assert_eq!(run_with(&manifests, |options| options.replicas = replicas).counts().0, expected);
    }
    assert_eq!(
        run_with(&manifests, |options| _ = options.scale.insert("default/web".into(), 20)).counts().0,
        20
    );
}

#[test]
fn the_trial_of_a_workload_at_zero_replicas_leaves_no_trace() {
    let busy = [&*pool("general", "m5.large"), &deployment("web", 2, "cpu: 1", &spread("web", ZONE, ""))];
    let idle = deployment("idle", 0, "cpu: 1", "").replace("app: idle", "app: web");
    let (without, with) = (run(&busy), run(&[busy[0], busy[1], &idle]));
    assert!(with.finding("zero-replicas").message.contains("a new m5.large"));
    assert_eq!(
        (&with.plan.nodes, with.workload("web"), &with.plan.summary),
        (&without.plan.nodes, without.workload("web"), &without.plan.summary)
    );
}

#[test]
fn two_kinds_of_one_name_are_told_apart() {
    let run = run(&[&deployment("web", 1, "", ""), &workload("StatefulSet", "web", "", "", "")]);
    let ids: Vec<&str> = run.plan.workloads.iter().map(|workload| &*workload.id).collect();
    assert_eq!(ids, ["default/deployment/web", "default/statefulset/web"]);
}

#[test]
fn an_absurd_replica_count_is_refused_and_the_rest_is_planned() {
    let run = run(&[&deployment("huge", 2_000_000_000, "", ""), &deployment("web", 1, "", "")]);
    assert_eq!(run.counts(), (1, 0, 1));
    assert_eq!(run.finding("too-many-pods").workload.as_deref(), Some("default/huge"));
}

#[test]
fn what_is_not_modelled_says_so() {
    for field in ["resourceClaims: [{name: gpu, resourceClaimName: gpu}]", "schedulerName: batch"] {
        assert_eq!(
            run(&[&deployment("web", 1, "", field)]).finding("not-modelled").locations.len(),
            1,
            "{field}"
        );
    }
    let urgent = deployment("urgent", 1, "cpu: 3", "priorityClassName: system-cluster-critical");
    assert!(run(&[&running(), &urgent]).finding("not-modelled").message.contains("preempt"));
}
