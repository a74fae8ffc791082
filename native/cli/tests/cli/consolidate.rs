//! `dryfit consolidate`.

use super::*;

/// Three m5.xlarge nodes with one small pod each, of which the pod on `held` may not be disrupted.
pub fn cluster() -> String {
    let node = |name: &str, annotations: &str| {
        format!(
            "---\napiVersion: v1\nkind: Node\nmetadata:\n  name: {name}\n  creationTimestamp: '2026-01-01T00:00:00Z'\n  labels: \
             {{karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, node.kubernetes.io/instance-type: m5.xlarge, \
             topology.kubernetes.io/zone: us-west-2a}}\n\
             ---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: on-{name}\n  annotations: {{{annotations}}}\n\
             spec: {{nodeName: {name}, containers: [{{name: main, resources: {{requests: {{cpu: 500m}}}}}}]}}\n"
        )
    };
    [POOL.into(), node("a", ""), node("b", ""), node("held", "karpenter.sh/do-not-disrupt: 'true'")].concat()
}

#[test]
fn the_text_has_the_saving_the_steps_and_each_reason_with_its_line() {
    let (text, run) = (cluster(), piped("consolidate - --at 2026-01-02", &cluster()));
    let line = text.lines().position(|it| it.contains("do-not-disrupt")).unwrap() + 1;
    let flat = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for words in [
        "would save $0.3840 an hour, $280 a month",
        "3 nodes for $0.5760 an hour → 1 node for $0.1920 an hour",
        "1. Delete a, saving $0.1920 an hour",
        "do-not-disrupt: Pod default/on-held has the annotation",
        &format!(":{line})"),
        "no NodeClaim for a, b and held",
    ] {
        assert!(flat.contains(words), "no {words:?} in {}", run.stdout);
    }
    assert_eq!(run.status, 0);
}

#[test]
fn the_json_has_the_fixed_fields() {
    let report = piped("consolidate - --at 2026-01-02T00:00:00Z -o json", &cluster()).json();
    let (action, kept) = (&report["actions"][0], &report["kept"][0]);
    assert_eq!(
        (&action["kind"], &action["nodes"][0], &action["hourlySaving"]),
        (&"delete".into(), &"a".into(), &0.192.into())
    );
    assert!(items(&action["replacements"]).is_empty());
    assert_eq!((&kept["node"], &kept["reasons"][0]["code"]), (&"held".into(), &"do-not-disrupt".into()));
}

#[test]
fn the_time_is_now_unless_given() {
    let first = |args| piped(args, &cluster()).json()["actions"][0]["method"].clone();
    assert_eq!(first("consolidate - -o json --at 2026-01-30"), "single-node");
    assert_eq!(first("consolidate - -o json"), "expiry");
    piped("consolidate - --at tomorrow", &cluster()).assert_refused(&["\"tomorrow\" is not a time"]);
}

#[test]
fn one_node_can_be_asked_about() {
    let report = piped("consolidate - --at 2026-01-02 --node b -o json", &cluster()).json();
    assert_eq!((items(&report["actions"]).len(), items(&report["kept"]).len()), (1, 0));
    piped("consolidate - --node c", &cluster()).assert_refused(&["no node \"c\"", "a, b, held"]);
}
