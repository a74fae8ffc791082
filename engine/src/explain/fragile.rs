//! New nodes that are larger, or have fewer spot types to fall back on, than the options ask.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Explainer;
use crate::base::finding::Finding;
use crate::base::text;
use crate::options::Cheapest;
use crate::pack::{Frailty, frailty};

impl Explainer<'_> {
    pub fn fragility(&self, options: Cheapest) -> Option<Finding> {
        let mut nodes: Vec<String> = Vec::new();
        for (_, node) in self.cluster.nodes() {
            let name = &self.cluster.symbols[node.name];
            nodes.extend(frailty(self.cluster, node, options).map(|it| match it {
                Frailty::Cpus(has, most) => format!("{name} has {has} vCPUs (at most {most} were asked for)"),
                Frailty::SpotCpus(has, most) => {
                    format!("{name} may get a spot type of {has} vCPUs (at most {most} were asked for)")
                }
                Frailty::SpotTypes(has, least) => {
                    format!("{name} has {} (at least {least} were asked for)", text::count(has, "spot type"))
                }
            }));
        }
        let message = format!(
            "Node {}. dryfit found no other way to serve the pods as well as Karpenter does.",
            text::list(&nodes, 3, "and")
        );
        (!nodes.is_empty()).then(|| Finding::warning("fragile-node", message))
    }
}
