//! Karpenter's first pass alone, so that a benchmark can time it apart from reading and explaining.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::catalog::Catalog;
use crate::cluster::{Cluster, PodId};
use crate::input::Input;
use crate::load::load;
use crate::options::Options;
use crate::solve::solve;
use crate::supply::Stock;

/// A cluster as Karpenter would find it if kube-scheduler had refused every unbound pod.
pub struct FirstPass {
    cluster: Cluster,
    pods: Vec<PodId>,
}

impl FirstPass {
    pub fn load(input: &mut Input, catalog: Arc<Catalog>) -> Self {
        let stock = Stock::new(catalog, &mut input.manifests.symbols);
        let cluster = load(&mut input.manifests, stock, &Options::default(), None, &mut Vec::new()).cluster;
        let pods = cluster.pods().filter(|(_, pod)| pod.node.is_none()).map(|(id, _)| id).collect();
        Self { cluster, pods }
    }

    /// How many pods it places, and how many claims it opens.
    pub fn solve(&self) -> [usize; 2] {
        let pass = solve(&self.cluster, &self.pods);
        [pass.placements.len(), pass.claims.len()]
    }
}
