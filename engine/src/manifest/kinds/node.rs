//! Nodes and NodeClaims.

use super::common::{self, amounts, api_version, condition, taints};
use super::disruption_marks::{DO_NOT_DISRUPT, annotation, progress, stamp};
use super::expression::Dialect;
use super::kubelet::kubelet;
use super::node_pool::{NODE_BETA, class_name, lifetime};
use super::requirements;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{ApiVersion, Meta, Node, NodeClaim};

pub const NODE: Keys = keys!(providerID taints unschedulable podCIDR podCIDRs configSource externalID);
pub const CLAIM: Keys =
    keys!(requirements taints startupTaints nodeClassRef resources expireAfter terminationGracePeriod);
pub const STATUS: Keys = keys!(capacity allocatable conditions);

pub fn node(root: Field, meta: Meta) {
    let spec = common::spec(root).with_keys(NODE);
    let status = root.get("status").with_near_keys(STATUS);
    let node = Node {
        meta,
        provider_id: spec.get("providerID").sym(),
        taints: taints(spec.get("taints")),
        cordoned: spec.get("unschedulable").flag(),
        not_ready: condition(status, "Ready")
            .filter(|&(_, status)| status != "True")
            .map(|(ready, _)| ready.origin()),
        protected: annotation(root, DO_NOT_DISRUPT).filter(|it| it.1 == "true").map(|it| it.0.origin()),
        capacity: amounts(status.get("capacity")),
        allocatable: amounts(status.get("allocatable")),
    };
    root.object.keep(|all| &mut all.nodes, node.meta.handle(), node);
}

pub fn node_claim(root: Field, meta: Meta) {
    let api = api_version(root).value;
    let known = if api == ApiVersion::V1 { CLAIM } else { NODE_BETA };
    let (spec, status) = (common::spec(root).expected().with_keys(known), root.get("status"));
    // A dump holds thousands of claims, each with a long list of types, and an API server took them all.
    if !root.object.is_live() {
        check_claim(spec, api);
    }
    let class = spec.node().and_then(|it| it.get("nodeClassRef")?.string("name"));
    let claim = NodeClaim {
        meta,
        taints: taints(spec.get("taints")),
        startup_taints: taints(spec.get("startupTaints")),
        provider_id: status.get("providerID").sym(),
        node_name: status.get("nodeName").sym(),
        node_class: root.intern(class.unwrap_or_default()),
        lifetime: (api == ApiVersion::V1).then(|| lifetime(spec)),
        stamp: stamp(root),
        progress: progress(status),
        capacity: amounts(status.get("capacity")),
        allocatable: amounts(status.get("allocatable")),
    };
    root.object.keep(|all| &mut all.node_claims, claim.meta.handle(), claim);
}

fn check_claim(spec: Field, api: ApiVersion) {
    requirements::requirements(spec.get("requirements").expected(), Dialect::Karpenter(api));
    keys!(taints startupTaints).iter().for_each(|key| _ = requirements::taints(spec.get(key)));
    class_name(spec.get("nodeClassRef").expected());
    amounts(spec.get("resources").with_keys(keys!(requests)).get("requests"));
    if api != ApiVersion::V1 {
        kubelet(spec.get("kubelet"));
    }
}
