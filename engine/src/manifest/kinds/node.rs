//! Nodes and NodeClaims.

use super::common::{self, amounts, condition, taints};
use crate::manifest::field::Field;
use crate::manifest::keys::{Keys, keys};
use crate::manifest::model::{Meta, Node, NodeClaim};

const NODE: Keys = keys!(providerID taints unschedulable podCIDR podCIDRs configSource externalID);
const CLAIM: Keys = keys!(requirements taints startupTaints nodeClassRef resources expireAfter terminationGracePeriod kubelet);

pub fn node(root: Field, meta: Meta) {
    const STATUS: Keys = keys!(capacity allocatable conditions);
    let spec = common::spec(root, NODE).with_keys_or(NODE, &[(STATUS, "under status")]);
    let status = root.get("status").with_near_keys(STATUS);
    let node = Node {
        meta,
        provider_id: spec.get("providerID").sym(),
        taints: taints(spec.get("taints")),
        cordoned: spec.get("unschedulable").flag(),
        not_ready: condition(status, "Ready")
            .filter(|&(_, status)| status != "True")
            .map(|(ready, _)| ready.origin()),
        capacity: amounts(status.get("capacity")),
        allocatable: amounts(status.get("allocatable")),
    };
    root.object.keep(|all| &mut all.nodes, node.meta.handle(), node);
}

pub fn node_claim(root: Field, meta: Meta) {
    let (spec, status) = (common::spec(root, CLAIM).with_keys(CLAIM), root.get("status"));
    let claim = NodeClaim {
        meta,
        taints: taints(spec.get("taints")),
        startup_taints: taints(spec.get("startupTaints")),
        provider_id: status.get("providerID").sym(),
        node_name: status.get("nodeName").sym(),
        capacity: amounts(status.get("capacity")),
        allocatable: amounts(status.get("allocatable")),
    };
    root.object.keep(|all| &mut all.node_claims, claim.meta.handle(), claim);
}
