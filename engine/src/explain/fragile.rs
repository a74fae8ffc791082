//! New nodes that are larger, or have fewer spot types to fall back on, than the options ask.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Explainer;
use crate::base::finding::Finding;
use crate::base::{names, text};
use crate::options::Cheapest;

impl Explainer<'_> {
    /// Each as its name and what is wrong.
    pub fn fragile_nodes(&self, options: Cheapest) -> Vec<String> {
        let (symbols, mut found) = (&self.cluster.symbols, Vec::new());
        for (_, node) in self.cluster.nodes() {
            let (Some(launch), name) = (&node.launch, &symbols[node.name]) else { continue };
            if let Some(most) = options.max_node_cpu.filter(|&most| node.vcpus(symbols) > most) {
                found.push(format!("{name} has {} vCPUs, not at most {most}", node.vcpus(symbols)));
            }
            let is_spot = node.labels.get(names::CAPACITY_TYPE) == Some(names::SPOT);
            if let Some(least) = options.min_spot_types.filter(|&least| is_spot && launch.candidates < least) {
                found.push(format!("{name} has {}, not at least {least}", text::count(launch.candidates, "spot type")));
            }
        }
        found
    }

    pub fn fragility(&self, options: Cheapest) -> Option<Finding> {
        let nodes = self.fragile_nodes(options);
        let message = format!(
            "Node {}. dryfit found no other way to serve the pods as well as Karpenter does.",
            text::list(&nodes, 3, "and")
        );
        (!nodes.is_empty()).then(|| Finding::warning("fragile-node", message))
    }
}
