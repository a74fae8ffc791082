//! Nodes that are being deleted, and the pods that hold them back.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Explainer;
use crate::base::finding::Finding;
use crate::base::{Set, names, text};
use crate::cluster::Hold;
use crate::manifest::model::Manifests;

const STAYS: &str = "no room is launched for such a pod, and its node stays until the pod ends or a terminationGracePeriod runs out";

pub fn finding(explainer: &Explainer, manifests: &Manifests) -> Option<Finding> {
    let cluster = explainer.cluster;
    let nodes = manifests.nodes.iter().map(|node| (node.meta.name, &node.meta));
    let claims = manifests.node_claims.iter().map(|claim| (claim.node_name, &claim.meta));
    let mut seen = Set::default();
    let going: Vec<_> = (nodes.chain(claims))
        .filter(|&(name, meta)| meta.deleting && name != names::EMPTY && seen.insert(name))
        .collect();
    let (mut sentences, mut origins): (Vec<String>, Vec<_>) = Default::default();
    if let Some((_, first)) = going.first() {
        let list = text::and(going.iter().map(|&(name, _)| &cluster.symbols[name]));
        sentences.push(format!("The pods on {list}, being deleted, are planned anew."));
        origins.push(first.origin);
    }
    for kind in [Hold::Annotation, Hold::Budget, Hold::Budgets, Hold::Timed] {
        let held =
            cluster.pods().filter_map(|(_, pod)| Some((pod, pod.hold.filter(|it| it.value == kind)?.origin)));
        let held: Vec<_> = held.collect();
        let Some(&(_, origin)) = held.first() else { continue };
        let pods = text::and(held.iter().map(|(pod, _)| cluster.pod_name(pod)));
        sentences.push(match kind {
            Hold::Annotation => format!("karpenter.sh/do-not-disrupt keeps {pods} in place: {STAYS}."),
            Hold::Budget => format!("A PodDisruptionBudget that allows no eviction keeps {pods} in place: {STAYS}."),
            Hold::Budgets => format!("More than one PodDisruptionBudget selects {pods}, which rules out eviction: {STAYS}."),
            Hold::Timed => format!(
                "karpenter.sh/do-not-disrupt holds {pods} for a time. The plan is of what follows; until then no room is launched \
                 for such a pod."
            ),
        });
        origins.push(origin);
    }
    (!origins.is_empty()).then(|| Finding::note("nodes-deleting", sentences.join(" ")).at_all(origins))
}
