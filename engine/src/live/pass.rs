//! One provisioning pass over a live cluster.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

use super::market::Request;
use super::{Situation, claim};
use crate::base::finding::{Finding, Severity};
use crate::base::origin::{At, Source};
use crate::base::symbol::Sym;
use crate::base::{Map, Set, names};
use crate::cluster::node::{Node, Phase};
use crate::cluster::{Cluster, NodeId, PodId};
use crate::input::Input;
use crate::load::{Loaded, Workload, load};
use crate::manifest::model::Manifests;
use crate::options::Options;
use crate::report::Claim;
use crate::scheduling::requirements::Requirements;
use crate::simulate::cheapest;
use crate::supply::Stock;

/// What earlier passes have set in motion.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// Claims with no instance yet, by name. Each counts as its likely launch.
    pub launching: Vec<(String, Request)>,
    /// The claim that each pod was planned onto, by `namespace/name`. While it has room the pod stays
    /// there, since packing the pods again in another order could call for more nodes.
    pub nominations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decision {
    /// To write. Each can be launched as things stand.
    pub claims: Vec<Claim>,
    /// Claims that static pools have beyond their `replicas`, by name.
    pub surplus: Vec<String>,
    /// Pods that get no node, as `namespace/name`.
    pub failed: Vec<String>,
    /// Why objects could not be read, and so do not count.
    pub errors: Vec<String>,
}

/// The cluster, with what is on its way.
pub(super) struct Stage {
    pub cluster: Cluster,
    pub workloads: Vec<Workload>,
    pub sources: Vec<Source>,
    pub manifests: Manifests,
    /// The node that stands for each claim.
    pub hosts: Map<Sym, NodeId>,
    /// Nodes that hold a pod which is only nominated.
    pub nominated: Vec<NodeId>,
    surplus: Vec<String>,
}

impl Situation {
    pub fn pass(&self, pipeline: &Pipeline) -> Decision {
        let Stage { mut cluster, workloads, manifests, surplus, .. } = self.stage(pipeline, &BTreeSet::new());
        let errors = manifests.findings.iter().filter(|it| it.severity == Severity::Error);
        let errors = errors.map(|it| it.message.clone()).collect();
        drop(manifests);

        let outcome = cheapest::run(&mut cluster, &mut [], Some(&workloads), Some(1), self.settings.cheapest);
        let pass = outcome.trace.into_iter().next().unwrap_or_default();
        let (claims, stillborn): (Vec<Claim>, Vec<Claim>) =
            pass.claims.into_iter().partition(|it| it.node.is_some());
        let failed = pass.failed.into_iter().chain(stillborn.into_iter().flat_map(|it| it.pods)).collect();
        Decision { claims, surplus, failed, errors }
    }

    /// `removing` names further claims that count as deleted.
    pub(super) fn stage(&self, pipeline: &Pipeline, removing: &BTreeSet<String>) -> Stage {
        let Input { sources, mut manifests, .. } = self.read(false).0;
        // EKS provisions for these itself.
        manifests.pools.retain(|pool| pool.auto_mode.is_none());
        for class in manifests.node_classes.iter_mut().filter(|it| it.subnets.is_empty()) {
            class.not_ready.get_or_insert(At::assumed(names::EMPTY));
        }
        drop_unregistered(&mut manifests);
        for claim in &mut manifests.node_claims {
            claim.meta.deleting |=
                claim.progress.disrupting || removing.contains(&manifests.symbols[claim.meta.name]);
        }

        let Loaded { mut cluster, workloads, .. } = self.load(&mut manifests, &mut Vec::new());
        let mut hosts = hosts(&cluster, &manifests);
        let surplus = surplus(&cluster, &manifests, &hosts);
        for (name, request) in &pipeline.launching {
            let name = cluster.symbols.intern(name);
            if !hosts.contains_key(&name) {
                hosts.extend(add_launching(&mut cluster, name, request).map(|id| (name, id)));
            }
        }
        let nominated = keep_nominations(&mut cluster, &hosts, &pipeline.nominations);
        Stage { cluster, workloads, sources, manifests, hosts, nominated, surplus }
    }

    pub(super) fn load(&self, manifests: &mut Manifests, findings: &mut Vec<Finding>) -> Loaded {
        let stock = Stock::new(self.catalog.clone(), &mut manifests.symbols);
        let options = Options { corrected: self.settings.corrected, ..Options::default() };
        load(manifests, stock, &options, None, findings)
    }
}

/// Until it is registered, a Node lacks labels and taints that its claim has, so the claim stands for it.
fn drop_unregistered(manifests: &mut Manifests) {
    let awaiting = manifests.node_claims.iter().filter(|it| it.node_name == names::EMPTY);
    let awaited: Set<Sym> = awaiting.map(|it| it.provider_id).filter(|&it| it != names::EMPTY).collect();
    manifests
        .nodes
        .retain(|it| !awaited.contains(&it.provider_id) || it.meta.labels.get(names::REGISTERED).is_some());
}

/// The node that stands for each claim.
fn hosts(cluster: &Cluster, manifests: &Manifests) -> Map<Sym, NodeId> {
    let ids: Map<Sym, NodeId> = cluster.nodes().map(|(id, node)| (node.name, id)).collect();
    let provided = manifests.nodes.iter().filter(|it| it.provider_id != names::EMPTY);
    let joined: Map<Sym, Sym> = provided.map(|it| (it.provider_id, it.meta.name)).collect();
    let hosts = manifests.node_claims.iter().filter_map(|claim| {
        let known_as = [joined.get(&claim.provider_id), Some(&claim.node_name), Some(&claim.meta.name)];
        Some((claim.meta.name, *known_as.into_iter().flatten().find_map(|name| ids.get(name))?))
    });
    hosts.collect()
}

fn surplus(cluster: &Cluster, manifests: &Manifests, hosts: &Map<Sym, NodeId>) -> Vec<String> {
    let going: Set<Sym> =
        manifests.nodes.iter().filter(|it| it.meta.deleting).map(|it| it.meta.name).collect();
    let is_given_up = |node: &Node| node.phase == Phase::Deleting && !going.contains(&node.name);
    (manifests.node_claims.iter().map(|claim| &claim.meta))
        .filter(|it| !it.deleting && hosts.get(&it.name).is_some_and(|&id| is_given_up(cluster.node(id))))
        .map(|it| cluster.symbols[it.name].into())
        .collect()
}

fn add_launching(cluster: &mut Cluster, name: Sym, request: &Request) -> Option<NodeId> {
    let (position, mut node) = claim::likely_node(cluster, request)?;
    let pool = &cluster.pools[position];
    // Only its own pool tells its taints.
    if node.labels.get(names::NODE_POOL) != Some(pool.name()) {
        return None;
    }
    node.labels.set(names::HOSTNAME, name);
    let node = Node {
        name,
        requirements: Requirements::from_labels(&node.labels, &cluster.symbols),
        taints: pool.spec.taints.clone(),
        pool: Some(position),
        phase: Phase::InFlight,
        ..node
    };
    let id = cluster.next_node_id();
    cluster.upsert_node(id, node);
    Some(id)
}

fn keep_nominations(
    cluster: &mut Cluster,
    hosts: &Map<Sym, NodeId>,
    nominations: &BTreeMap<String, String>,
) -> Vec<NodeId> {
    let nominated = cluster.pods().filter(|(_, pod)| pod.node.is_none()).filter_map(|(id, pod)| {
        let claim = cluster.symbols.find(nominations.get(&cluster.pod_name(pod))?)?;
        Some((id, *hosts.get(&claim)?))
    });
    let mut nodes = Vec::new();
    for (pod, id) in nominated.collect::<Vec<(PodId, NodeId)>>() {
        let node = cluster.node(id);
        let room = node.allocatable.minus(&cluster.usage(id).requested);
        if node.phase != Phase::Deleting && cluster.class_of(pod).requests.fits_in(&room) {
            cluster.bind(pod, id);
            nodes.push(id);
        }
    }
    nodes
}
