//! A DaemonSet whose template differs from its pods.

use crate::support::*;

/// Nodes a, b and c have 4 CPUs, an agent of 1 CPU, and a pod of as many as `used` says.
fn roll(used: [u32; 3], requests: &str, pod: &str, strategy: &str, more: &str) -> Run {
    let mut documents = vec![pool("general", "m5.2xlarge"), more.into()];
    for (name, used) in ["a", "b", "c"].into_iter().zip(used) {
        let owned = "labels: {app: agent}, ownerReferences: [{kind: DaemonSet, name: agent}]";
        documents.push(node(name, "us-east-2a", &format!("disk: {name}"), ""));
        documents.push(bound_pod(&format!("agent-{name}"), name, owned, "cpu: 1"));
        documents.push(bound_pod(&format!("filler-{name}"), name, "", &format!("cpu: {used}")));
    }
    documents.push(workload("DaemonSet", "agent", requests, pod, &format!("updateStrategy: {{{strategy}}}")));
    run(&[&documents.join("---\n")])
}

/// The CPUs of the agent on each given node.
fn agents(used: [u32; 3], requests: &str, pod: &str, strategy: &str) -> Vec<u32> {
    let run = roll(used, requests, pod, strategy, "");
    let requested =
        run.plan.nodes.iter().map(|it| it.requested.get("cpu").map_or(0, |it| it.parse().unwrap()));
    requested.zip(used).map(|(all, used): (u32, u32)| all - used).collect()
}

#[test]
fn new_pods_replace_the_old_and_take_their_room() {
    assert_eq!(agents([0; 3], "cpu: 2", "", ""), [2, 2, 2]);
    let web = deployment("web", 1, "cpu: 3", "");
    let (same, larger) = (roll([0; 3], "cpu: 1", "", "", &web), roll([0; 3], "cpu: 2", "", "", &web));
    assert_eq!((same.counts(), larger.counts()), ((1, 0, 0), (1, 0, 1)));
    assert!(same.note("rollout").is_none() && larger.note("rollout").is_some());
    assert_eq!(larger.plan.passes.unwrap()[0].deleted_pods.len(), 3);
}

#[test]
fn a_pod_without_room_stalls_the_rollout_at_max_unavailable() {
    assert_eq!(agents([0, 3, 0], "cpu: 2", "", ""), [2, 0, 1]);
    let message = roll([0, 3, 0], "cpu: 2", "", "", "").finding("daemonset-does-not-fit").message.clone();
    assert!(message.contains("on b.") && message.contains("stalls with 1 old pod left"), "{message}");
    for most in ["2", "34%"] {
        let strategy = format!("rollingUpdate: {{maxUnavailable: {most}}}");
        assert_eq!(agents([0, 3, 0], "cpu: 2", "", &strategy), [2, 0, 2], "{most}");
    }
}

#[test]
fn a_surge_needs_room_beside_the_old_pod() {
    assert_eq!(agents([1, 2, 0], "cpu: 2", "", ""), [2, 2, 2]);
    assert_eq!(agents([1, 2, 0], "cpu: 2", "", "rollingUpdate: {maxSurge: 1, maxUnavailable: 0}"), [2, 1, 1]);
}

#[test]
fn pods_leave_the_nodes_that_the_template_no_longer_selects() {
    assert_eq!(agents([0; 3], "cpu: 1", "nodeSelector: {disk: b}", ""), [0, 1, 0]);
}

#[test]
fn on_delete_leaves_the_pods_alone() {
    assert_eq!(agents([0; 3], "cpu: 2", "", "type: OnDelete"), [1, 1, 1]);
}
