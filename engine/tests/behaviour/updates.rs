//! Changes that the API server refuses, though it would take either version as a new object.

use crate::support::*;

/// The text that each refusal points at.
fn refusals(old: &str, new: &str) -> Vec<String> {
    let diff = dryfit_engine::diff(&run(&[old]).simulation, &run(&[new]).simulation);
    let refused = diff.new_findings.iter().filter(|it| it.code == "update-refused");
    let cited: Vec<String> =
        refused.map(|it| new[it.locations[0].start as usize..it.locations[0].end as usize].into()).collect();
    assert!(cited.is_empty() || diff.worse);
    cited
}

#[test]
fn a_pool_cannot_gain_or_lose_replicas() {
    let with = |spec| pool_with("general", &[ON_DEMAND], "", spec);
    assert_eq!(refusals(&with(""), &with("replicas: 2")), ["replicas: 2"]);
    assert_eq!(refusals(&with("replicas: 2"), &with("")).len(), 1);
    assert!(refusals(&with("replicas: 2"), &with("replicas: 0")).is_empty());
    assert!(refusals(&with(""), &with("replicas: 2").replace("general", "fixed")).is_empty());
    assert!(refusals(&with(""), &format!("{}---\n{}", with("replicas: 2"), with(""))).is_empty());
}

#[test]
fn a_class_reference_may_change_only_its_name() {
    let old = pool("general", "m5.large");
    let auto = old.replace("karpenter.k8s.aws, kind: EC2NodeClass", "eks.amazonaws.com, kind: NodeClass");
    assert_eq!(refusals(&old, &auto), ["group: eks.amazonaws.com", "kind: NodeClass"]);
    assert_eq!(refusals(&old.replace("EC2NodeClass", "EC2Nodeclass"), &old), ["kind: EC2NodeClass"]);
    assert!(refusals(&old, &old.replace("name: default", "name: other")).is_empty());
    assert!(refusals(&old.replace("group: karpenter.k8s.aws, ", ""), &old).is_empty(), "it was never stored");
}

#[test]
fn a_claims_spec_may_be_rewritten_but_not_changed() {
    let reference = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}";
    let claim = |spec: &str| object("karpenter.sh/v1", "NodeClaim", "one", &format!("spec: {{{spec}}}"));
    let old = claim(&format!("{reference}, requirements: [{ON_DEMAND}]"));
    let same = claim(&format!("expireAfter: 720h, requirements: [{ON_DEMAND}], {reference}"));
    assert!(refusals(&old, &same.replace("[on-demand]", "['on-demand']")).is_empty());
    assert_eq!(refusals(&old, &old.replace("on-demand", "spot")).len(), 1);
    assert_eq!(refusals(&old, &same.replace("720h", "24h")).len(), 1);
}

#[test]
fn a_role_is_immutable_in_v1beta1_only() {
    let beta = |field| class(&format!("amiFamily: AL2, {field}")).replace("aws/v1", "aws/v1beta1");
    assert_eq!(refusals(&beta("role: a"), &beta("role: b")), ["role: b"]);
    assert_eq!(refusals(&beta("role: a"), &beta("instanceProfile: a")), ["instanceProfile: a"]);
    assert!(refusals(&beta("instanceProfile: a"), &beta("instanceProfile: b")).is_empty());
    assert!(refusals(&class("role: a"), &class("role: b")).is_empty());
}
