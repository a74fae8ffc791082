//! Workloads that are given with their pods, in a cluster caught in the middle of something.

use dryfit_engine::Replicas;

use crate::support::*;

const DELETED: &str = "deletionTimestamp: '2026-01-02T00:00:00Z'";
const TOLERATION: &str = "tolerations: [{key: dedicated, operator: Exists}]";

/// A pod of Deployment web on node old. `spec` has further fields.
fn replica(hash: &str, requests: &str, spec: &str) -> String {
    let owned = format!(
        "labels: {{app: web, pod-template-hash: {hash}}}, ownerReferences: [{{kind: ReplicaSet, name: web-{hash}}}]"
    );
    let pod = bound_pod(&format!("web-{hash}-1"), "old", &owned, requests);
    if spec.is_empty() { pod } else { pod.replace("nodeName", &format!("{spec}, nodeName")) }
}

fn pod_of(kind: &str, name: &str, requests: &str) -> String {
    let owned = format!("labels: {{app: {name}}}, ownerReferences: [{{kind: {kind}, name: {name}}}]");
    bound_pod(&format!("{name}-0"), "old", &owned, requests)
}

fn with_metadata(object: &str, field: &str) -> String {
    object.replacen("metadata: {", &format!("metadata: {{{field}, "), 1)
}

fn unbound(pod: &str) -> String {
    pod.replace("nodeName: old, ", "")
}

/// With node old, of 4 CPUs, and a pool whose nodes have 2.
fn on_old(documents: &[&str]) -> Run {
    run(&[&*pool("general", "m5.large"), &node("old", "us-east-2a", "", ""), &documents.join("---\n")])
}

fn rolls_out(pod: &str, template: &str) -> bool {
    on_old(&[&replica("a", "cpu: 1", pod), &deployment("web", 1, "cpu: 1", template)])
        .note("rollout")
        .is_some()
}

fn autoscaler(status: &str) -> String {
    let body = format!(
        "spec: {{scaleTargetRef: {{kind: Deployment, name: web}}, maxReplicas: 10}}\nstatus: {{{status}}}"
    );
    object("autoscaling/v2", "HorizontalPodAutoscaler", "web", &body)
}

#[test]
fn the_surge_pod_of_a_new_image_stays_pending() {
    let surge = unbound(&replica("b", "cpu: 3", ""));
    let run = on_old(&[&replica("a", "cpu: 3", ""), &surge, &deployment("web", 1, "cpu: 3", "")]);
    assert_eq!((run.workload("web").bound, run.counts()), (1, (0, 1, 0)));
}

#[test]
fn an_unbound_pod_is_not_dropped_in_silence() {
    let pod = replica("a", "cpu: 3", "");
    let run =
        on_old(&[&pod, &unbound(&pod).replace("web-a-1", "web-a-2"), &deployment("web", 1, "cpu: 3", "")]);
    assert!(run.finding("surplus-pods").message.contains("web-a-2"));
}

#[test]
fn an_autoscaler_counts_by_what_it_has_asked_for() {
    let planned = |status| run(&[&deployment("web", 1, "", ""), &autoscaler(status)]).counts().0;
    assert_eq!(planned("currentReplicas: 1, desiredReplicas: 3"), 3);
    assert_eq!(planned("currentReplicas: 2, desiredReplicas: 0"), 2);
}

#[test]
fn a_changed_selector_is_a_rollout() {
    let repelling = |app| affinity("podAntiAffinity", app, HOSTNAME, "");
    assert!(rolls_out(&repelling("one"), &repelling("two")));
    assert!(!rolls_out(&repelling("one"), &repelling("one")));
    assert!(rolls_out(&spread("one", ZONE, ""), &spread("two", ZONE, "")));
}

#[test]
fn keys_that_the_api_server_merges_into_a_selector_are_no_change() {
    let written = spread("web", ZONE, "matchLabelKeys: [pod-template-hash]");
    let merged = written.replace(
        "matchLabels",
        &format!("matchExpressions: [{}], matchLabels", is_in("pod-template-hash", "a")),
    );
    assert!(!rolls_out(&merged, &written));
}

#[test]
fn a_changed_claim_is_a_rollout() {
    let mount = |claim| format!("volumes: [{{name: data, persistentVolumeClaim: {{claimName: {claim}}}}}]");
    assert!(
        rolls_out("", &mount("one"))
            && rolls_out(&mount("one"), "")
            && rolls_out(&mount("one"), &mount("two"))
    );
    assert!(!rolls_out(&mount("one"), &mount("one")));

    let pod =
        pod_of("StatefulSet", "db", "").replace("nodeName", &format!("{}, nodeName", mount("data-db-0")));
    let set =
        workload("StatefulSet", "db", "", "", "volumeClaimTemplates: [{metadata: {name: data}, spec: {}}]");
    assert_eq!(on_old(&[&pod, &set]).note("rollout"), None);
}

#[test]
fn a_removed_toleration_or_request_is_a_rollout_with_a_warning() {
    let run =
        on_old(&[&replica("a", "cpu: 1, memory: 9Gi", TOLERATION), &deployment("web", 1, "cpu: 1", "")]);
    assert!(run.note("rollout").is_some());
    assert!(
        run.finding("ambiguous-template")
            .message
            .contains("a request for memory and a toleration of dedicated")
    );
}

#[test]
fn what_admission_adds_is_no_change() {
    assert!(!rolls_out("tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]", ""));
    let range = object(
        "v1",
        "LimitRange",
        "defaults",
        "spec: {limits: [{type: Container, defaultRequest: {memory: 1Gi}}]}",
    );
    let run =
        on_old(&[&range, &replica("a", "cpu: 1, memory: 1Gi", ""), &deployment("web", 1, "cpu: 1", "")]);
    assert_eq!(run.note("rollout"), None);
}

#[test]
fn a_container_copied_from_a_pod_is_named_unless_a_replica_set_explains_it() {
    let pod = replica("a", "cpu: 1", "").replace("containers: [", "containers: [{name: proxy}, ");
    let web = deployment("web", 2, "cpu: 1", "");
    assert!(on_old(&[&pod, &web]).finding("ambiguous-template").message.contains("container proxy"));
    let set = workload("ReplicaSet", "web", "cpu: 1", "", "")
        .replace("{name: web}", "{name: web-a, ownerReferences: [{kind: Deployment, name: web}]}");
    assert!(!on_old(&[&pod, &web, &set]).warnings().contains(&"ambiguous-template"));
}

#[test]
fn a_terminating_pod_holds_its_room_only_for_the_first_pass() {
    let replaced = |requests| {
        on_old(&[&with_metadata(&replica("a", "cpu: 3", ""), DELETED), &deployment("web", 1, requests, "")])
            .counts()
    };
    assert_eq!((replaced("cpu: 3"), replaced("cpu: 1500m")), ((1, 0, 0), (1, 0, 1)));
}

#[test]
fn a_stateful_pod_does_not_compete_with_its_predecessor() {
    let pod = with_metadata(&pod_of("StatefulSet", "db", "cpu: 1"), DELETED);
    let set = workload("StatefulSet", "db", "cpu: 1", &affinity("podAntiAffinity", "db", HOSTNAME, ""), "");
    assert_eq!(on_old(&[&pod, &set]).counts(), (1, 0, 0));
}

#[test]
fn a_daemon_gets_the_room_of_a_terminating_pod() {
    let run = on_old(&[
        &bound_pod("going", "old", DELETED, "cpu: 4"),
        &workload("DaemonSet", "agent", "cpu: 1", "", ""),
    ]);
    assert!(!run.warnings().contains(&"daemonset-does-not-fit"));
}

#[test]
fn a_buffer_is_a_share_of_the_planned_replicas() {
    let spec = "spec: {scalableRef: {apiGroup: apps, kind: Deployment, name: web}, percentage: 50}";
    let manifests = [
        &*pool("general", "m5.large"),
        &scenario("karpenter: {settings: {FEATURE_GATES: CapacityBuffer=true}}"),
        &object("autoscaling.x-k8s.io/v1beta1", "CapacityBuffer", "spare", spec),
        &deployment("web", 2, "cpu: 1", ""),
        &autoscaler(""),
    ];
    assert_eq!(run_with(&manifests, |options| options.replicas = Replicas::Max).counts(), (10, 0, 15));
}

#[test]
fn an_assumed_storage_class_is_said_to_have_no_attach_limit() {
    let set = workload(
        "StatefulSet",
        "db",
        "",
        "",
        "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp3}}]",
    );
    assert!(run(&[&set]).finding("assumed-volumes").message.contains("no attach limit"));
}

#[test]
fn a_free_volume_that_a_claim_could_bind_is_a_warning() {
    let beside = |class| {
        let volume =
            object("v1", "PersistentVolume", "spare", &format!("spec: {{storageClassName: {class}}}"));
        run(&[&volume, &object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: gp3}")])
    };
    assert!(beside("gp3").finding("not-modelled").message.contains("PersistentVolume spare"));
    assert!(!beside("io2").warnings().contains(&"not-modelled"));
}

#[test]
fn a_plan_that_a_placement_group_cannot_hold_is_a_warning() {
    let warns = |strategy, replicas, pod: &str| {
        let class =
            class("amiSelectorTerms: [{alias: al2023@latest}], placementGroupSelector: {name: racks}");
        let group = scenario(&format!("placementGroups: [{{id: pg-1, name: racks, strategy: {strategy}}}]"));
        let run =
            run(&[&class, &group, &pool("general", "m5.large"), &deployment("web", replicas, "cpu: 1", pod)]);
        run.warnings().contains(&"not-modelled")
    };
    let one_zone = format!("nodeSelector: {{{ZONE}: us-east-2a}}");
    assert!(warns("cluster", 3, &spread("web", ZONE, "")) && !warns("cluster", 3, &one_zone));
    assert!(warns("spread", 8, &one_zone) && !warns("spread", 7, &one_zone));
}

#[test]
fn a_deleting_claim_drains_a_node_that_the_input_lacks() {
    let claim =
        object("karpenter.sh/v1", "NodeClaim", "going", "spec: {requirements: []}\nstatus: {nodeName: old}");
    let run = run(&[
        &with_metadata(&claim, DELETED),
        &replica("a", "cpu: 1", ""),
        &deployment("web", 1, "cpu: 1", ""),
    ]);
    assert_eq!(run.counts(), (1, 0, 1));
    assert!(run.finding("nodes-deleting").message.contains("on old,"));
}
