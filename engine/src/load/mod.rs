//! From manifests to a cluster: what the API server and the controllers would make of them.

mod admission;
mod auto_mode;
mod buffers;
mod classes;
mod cut_down;
mod draining;
mod letters;
mod limit_range;
mod members;
mod nodes;
mod owners;
mod pods;
mod pools;
pub mod region;
mod replicas;
mod revisions;
mod templates;
mod volumes;
mod workloads;

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::version::Version;
use crate::cluster::class::Role;
use crate::cluster::{ClassId, Cluster, Pod, PodId, WorkloadId};
use crate::manifest::model::Manifests;
use crate::options::Options;
use crate::settings::Settings;
use crate::supply::zones::Zones;
use crate::supply::{Stock, Supply};

/// Pods with one owner, or one pod with none.
#[derive(Debug)]
pub struct Workload {
    pub id: String,
    pub kind: String,
    pub origin: Origin,
    pub role: Role,
    /// Whether it has a replica count to change.
    pub scalable: bool,
    /// Of its template, or else of its first pod.
    pub class: ClassId,
    /// Pods that are bound to a node that the input lacks.
    pub elsewhere: u32,
    /// At 0 replicas, the pod that it would create first.
    pub first_pod: Option<Pod>,
}

/// A controller that creates pods a few at a time: in a rollout, or for an ordered StatefulSet.
#[derive(Clone, Debug, Default)]
pub struct Release {
    pub workload: WorkloadId,
    /// Not created yet.
    pub held: VecDeque<Pod>,
    /// Pods of the current template.
    pub current: Vec<PodId>,
    /// Pods of an earlier template. The last is deleted first.
    pub old: Vec<PodId>,
    /// Old and current pods together stay within this.
    pub most: usize,
    /// A running old pod is deleted only while more than this many run.
    pub least_running: usize,
    /// Each new pod takes the name of an old one, so old ones go strictly in turn.
    pub stateful: bool,
    /// One pod a round, and only once those before it run.
    pub ordered: bool,
}

pub struct Loaded {
    pub cluster: Cluster,
    pub workloads: Vec<Workload>,
    pub releases: Vec<Release>,
}

pub fn load(
    manifests: &mut Manifests,
    stock: Stock,
    options: &Options,
    version: Option<Version>,
    findings: &mut Vec<Finding>,
) -> Loaded {
    let settings = Settings::resolve(manifests, version, options.corrected, findings);
    region::check(manifests, &stock.catalog, findings);
    let mut zones = Zones::resolve(&stock.catalog, manifests);
    letters::adopt(&mut zones, manifests, &stock.catalog.region, findings);
    let symbols = core::mem::take(&mut manifests.symbols);
    let supply = Supply::new(stock, zones, manifests.scenario.clone());
    let mut cluster = Cluster::new(symbols, settings, supply);

    pools::load(&mut cluster, manifests, findings);
    let nodes = nodes::load(&mut cluster, manifests, findings);
    draining::shrink_static_pools(&mut cluster, manifests, &nodes, findings);
    let (workloads, releases) = workloads::load(&mut cluster, manifests, &nodes, options, findings);
    cluster.refresh_pools();
    Loaded { cluster, workloads, releases }
}
