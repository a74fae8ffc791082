//! Other projects' kinds that hold pod templates.

use dryfit_engine::Replicas;

use crate::support::*;

const TEMPLATE: &str = "template: {metadata: {labels: {app: web}}, \
    spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}";

fn custom(kind: &str, name: &str, spec: &str) -> String {
    object("example.io/v1", kind, name, &format!("spec: {{{spec}}}"))
}

fn owned_by(kind: &str, name: &str) -> String {
    format!("ownerReferences: [{{kind: {kind}, name: {name}, controller: true}}]")
}

/// `KIND ID REPLICAS BOUND` of each workload.
fn listed(run: &Run) -> Vec<String> {
    run.plan
        .workloads
        .iter()
        .map(|it| format!("{} {} {} {}", it.kind, it.id, it.replicas, it.bound))
        .collect()
}

#[test]
fn a_rollout_counts_once_with_its_replica_set_and_pods() {
    let rollout = custom("Rollout", "web", &format!("replicas: 3, {TEMPLATE}"));
    let name = format!("web-abc, {}", owned_by("Rollout", "web"));
    let set = object("apps/v1", "ReplicaSet", &name, &format!("spec: {{replicas: 3, {TEMPLATE}}}"));
    let meta = format!(
        "labels: {{app: web, rollouts-pod-template-hash: abc}}, {}",
        owned_by("ReplicaSet", "web-abc")
    );
    let (node, pod) = (node("a", "us-east-2a", "", ""), bound_pod("web-abc-1", "a", &meta, "cpu: 1"));
    for run in [run(&[&rollout, &set, &pod, &node]), run(&[&rollout, &pod, &node])] {
        assert_eq!(listed(&run), ["Rollout default/web 3 1"]);
        assert_eq!((run.counts(), run.warnings()), ((2, 0, 0), vec![]));
    }
}

#[test]
fn a_rollout_takes_its_template_from_its_workload_ref() {
    let rollout = |more: &str| {
        custom(
            "Rollout",
            "canary",
            &format!("replicas: 4, workloadRef: {{kind: Deployment, name: web, {more}}}"),
        )
    };
    let web = |replicas| deployment("web", replicas, "cpu: 1", "");
    assert_eq!(listed(&run(&[&rollout(""), &web(0)])), ["Rollout default/canary 4 0"]);
    assert_eq!(run(&[&rollout(""), &web(2)]).counts().0, 6);
    assert_eq!(run(&[&rollout("scaleDown: onsuccess"), &web(2)]).counts().0, 4);
    assert!(run(&[&rollout("")]).finding("unknown-workload").message.contains("Deployment web"));
}

#[test]
fn an_autoscaler_scales_a_clone_set() {
    let set = custom("CloneSet", "web", &format!("replicas: 2, {TEMPLATE}"));
    let spec = "spec: {scaleTargetRef: {kind: CloneSet, name: web}, maxReplicas: 7}";
    let scaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec);
    assert_eq!(run_with(&[&set, &scaler], |it| it.replicas = Replicas::Max).counts().0, 7);
}

#[test]
fn each_of_several_templates_is_a_workload_until_pods_exist() {
    let spec = format!(
        "headGroupSpec: {{{TEMPLATE}}}, workerGroupSpecs: [{{groupName: gpu, replicas: 3, {TEMPLATE}}}]"
    );
    let ray = custom("RayCluster", "ray", &spec);
    let alone = run(&[&ray]);
    assert_eq!(listed(&alone), ["RayCluster default/ray-head 1 0", "RayCluster default/ray-gpu 3 0"]);
    assert!(alone.note("assumed-workload").unwrap().contains("RayCluster default/ray"));
    let pod = bound_pod("ray-head-x", "a", &owned_by("RayCluster", "ray"), "cpu: 1");
    assert_eq!(listed(&run(&[&ray, &pod, &node("a", "us-east-2a", "", "")])), ["RayCluster default/ray 1 1"]);
}

#[test]
fn an_object_is_counted_through_the_workload_that_its_controller_made() {
    let service = custom("Service", "web", TEMPLATE);
    let revision =
        custom("Revision", &format!("web-1, {}", owned_by("Service", "web")), "containers: [{image: a}]");
    let name = format!("web-1-pods, {}", owned_by("Revision", "web-1"));
    let made = object("apps/v1", "Deployment", &name, &format!("spec: {{replicas: 2, {TEMPLATE}}}"));
    let run = run(&[&service, &revision, &made]);
    assert_eq!((listed(&run), run.warnings()), (vec!["Deployment default/web-1-pods 2 0".into()], vec![]));
}

#[test]
fn another_projects_daemon_set_runs_on_every_node() {
    let (agent, web) = (custom("DaemonSet", "agent", TEMPLATE), deployment("shop", 1, "cpu: 1500m", ""));
    assert_eq!(run(&[&pool("a", "m5.large, m5.xlarge"), &agent, &web]).launched(), ["a m5.xlarge a"]);
}

#[test]
fn a_replica_may_be_a_group_of_pods() {
    let template = "{spec: {containers: [{name: main}]}}";
    let groups = [
        ("RayCluster", format!("workerGroupSpecs: [{{replicas: 2, numOfHosts: 3, template: {template}}}]")),
        (
            "LeaderWorkerSet",
            format!("replicas: 2, leaderWorkerTemplate: {{size: 3, workerTemplate: {template}}}"),
        ),
        (
            "LeaderWorkerSet",
            format!(
                "replicas: 2, leaderWorkerTemplate: {{size: 3, leaderTemplate: {template}, workerTemplate: {template}}}"
            ),
        ),
    ];
    for (kind, spec) in groups {
        assert_eq!(
            run(&[&object("example.com/v1", kind, "job", &format!("spec: {{{spec}}}"))]).counts().0,
            6,
            "{spec}"
        );
    }
}

#[test]
fn one_kind_and_name_in_two_groups_is_a_warning() {
    let own = deployment("web", 2, "cpu: 1", "");
    let other = deployment("web", 3, "cpu: 1", "").replace("apps/v1", "example.com/v1");
    for documents in [[&*own, &*other], [&*other, &*own]] {
        let run = run(&documents);
        assert!(run.finding("duplicate-object").message.contains("two API groups"));
        assert!([2, 3].contains(&run.counts().0));
    }
}
