//! Karpenter's v1 objects, as the project's own types.

pub mod common;
pub mod names;
pub mod node_claim;
pub mod node_class;
pub mod node_overlay;
pub mod node_pool;

use kube::CustomResourceExt;

/// A YAML stream. The schemas hold only the shapes: the engine checks the rest.
pub fn crds() -> String {
    let crds = [
        node_pool::NodePool::crd(),
        node_claim::NodeClaim::crd(),
        node_overlay::NodeOverlay::crd(),
        node_class::Ec2NodeClass::crd(),
    ];
    let documents = crds.iter().map(|crd| serde_yaml::to_string(crd).expect("a CRD is plain data"));
    documents.flat_map(|text| ["---\n".into(), text]).collect()
}
