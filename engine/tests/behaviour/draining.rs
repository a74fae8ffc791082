//! Nodes that go, and the pods that keep them.

use crate::support::*;

const DO_NOT_DISRUPT: &str = "annotations: {karpenter.sh/do-not-disrupt: 'true'}";

fn budget(name: &str, spec: &str) -> String {
    let spec = format!("spec: {{selector: {{matchLabels: {{app: web}}}}, {spec}}}");
    object("policy/v1", "PodDisruptionBudget", name, &spec)
}

fn web(metadata: &str) -> String {
    bound_pod("web", "old", &format!("labels: {{app: web}}, {metadata}"), "cpu: 1")
}

/// With node old being deleted.
fn drain(documents: &[&str]) -> Run {
    let going = node("old", "us-east-2a", "", "").replace("name: old", "name: old, deletionTimestamp: now");
    run(&[&pool("general", "m5.large"), &going, &documents.join("---\n")])
}

fn stays(documents: &[&str]) -> bool {
    let run = drain(documents);
    let has_node = run.plan.nodes.iter().any(|it| it.name == "old");
    assert_eq!(run.counts(), if has_node { (0, 0, 0) } else { (1, 0, 1) });
    has_node
}

#[test]
fn a_pod_that_may_not_be_disrupted_keeps_its_node_to_itself() {
    let run = drain(&[&web(DO_NOT_DISRUPT), &deployment("api", 1, "cpu: 1", "")]);
    assert_eq!((run.workload("web").bound, run.counts()), (1, (1, 0, 1)));
    assert!(run.finding("nodes-deleting").message.contains("keeps default/web"));
}

#[test]
fn only_a_budget_that_can_never_allow_an_eviction_holds_a_pod() {
    for spec in ["maxUnavailable: 0", "maxUnavailable: 0%", "minAvailable: 100%"] {
        let documents = [&*web(""), &budget("strict", spec)];
        assert!(stays(&documents), "{spec}");
        assert_eq!(drain(&documents).cited("nodes-deleting")[1], spec);
    }
    for spec in ["maxUnavailable: 1", "minAvailable: 1", "minAvailable: 99%"] {
        assert!(!stays(&[&web(""), &budget("loose", spec)]), "{spec}");
    }
    let strict = budget("strict", "maxUnavailable: 0");
    assert!(!stays(&[&web(""), &strict.replace("app: web", "app: api")]));
    assert!(!stays(&[&web("namespace: shop"), &strict]));
    let tolerant = web("").replace("nodeName", "tolerations: [{operator: Exists}], nodeName");
    assert!(!stays(&[&tolerant, &strict]));
}

#[test]
fn two_budgets_hold_a_pod_whatever_they_allow() {
    assert!(stays(&[&web(""), &budget("one", "maxUnavailable: 1"), &budget("two", "maxUnavailable: 1")]));
}

#[test]
fn a_budget_may_let_an_unready_pod_go() {
    let unready = web("") + "status: {conditions: [{type: Ready, status: 'False'}]}\n";
    let lenient = budget("web", "maxUnavailable: 0, unhealthyPodEvictionPolicy: AlwaysAllow");
    assert!(!stays(&[&unready, &lenient]));
    assert!(stays(&[&web(""), &lenient]) && stays(&[&unready, &budget("web", "maxUnavailable: 0")]));
}

#[test]
fn a_timed_hold_is_over_by_the_steady_state_and_says_so() {
    let says = |value: &str| {
        let pod = web(&DO_NOT_DISRUPT.replace("true", value));
        assert!(!stays(&[&pod]), "{value}");
        drain(&[&pod]).finding("nodes-deleting").message.contains("holds default/web for a time")
    };
    assert_eq!(
        ["30m", "1h30m", "1.5h", "false", "0s", "yes"].map(says),
        [true, true, true, false, false, false]
    );
}

/// Nodes a, b and c of a static pool, with their pods.
fn shrink(replicas: u32, pods: &[&str]) -> Run {
    let nodes = ["a", "b", "c"].map(|name| node(name, "us-east-2a", "karpenter.sh/nodepool: fixed", ""));
    let gate = scenario("karpenter: {settings: {FEATURE_GATES: StaticCapacity=true}}");
    let fixed = pool_with("fixed", &[ON_DEMAND], "", &format!("replicas: {replicas}"));
    run(&[&fixed, &gate, &nodes.join("---\n"), &pods.join("---\n")])
}

fn left(run: &Run) -> String {
    run.plan.nodes.iter().map(|it| it.name.as_str()).collect()
}

#[test]
fn a_static_pool_gives_up_empty_nodes_then_the_cheapest_to_drain() {
    let on = |name, node, metadata| bound_pod(name, node, metadata, "cpu: 1");
    let daemon = on("agent", "c", "ownerReferences: [{kind: DaemonSet, name: agent}]");
    let pods = [&*on("one", "a", ""), &on("two", "a", ""), &on("three", "b", ""), &daemon];
    assert_eq!([3, 2, 1].map(|replicas| left(&shrink(replicas, &pods))), ["abc", "ab", "a"]);
    assert_eq!((shrink(1, &pods).counts(), shrink(0, &pods).counts()), ((1, 0, 0), (0, 3, 0)));
    assert!(shrink(3, &pods).note("static-pool-shrinks").is_none());
    assert!(shrink(2, &pods).note("static-pool-shrinks").unwrap().ends_with("cost least to evict."));
    assert!(shrink(1, &pods).note("static-pool-shrinks").unwrap().ends_with("may pick others."));

    let protected = on("three", "b", DO_NOT_DISRUPT);
    assert_eq!(left(&shrink(1, &[pods[0], pods[1], &protected])), "b");
    assert!(shrink(0, &[&protected]).finding("nodes-deleting").message.contains("keeps default/three"));
}

#[test]
fn the_nodes_that_a_static_pool_gives_up_take_no_pods() {
    assert_eq!(shrink(1, &[&deployment("web", 3, "cpu: 3", "")]).counts(), (1, 2, 0));
}
