//! What the cluster's other controllers do between Karpenter's passes.

use alloc::vec::Vec;

use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Map, Set, names};
use crate::cluster::class::{Sight, Traits, VolumeTopology};
use crate::cluster::node::{Phase, add_deprecated_labels};
use crate::cluster::pool::MOST_STATIC_NODES;
use crate::cluster::{ClassId, Cluster, NodeId, Pod, PodId};
use crate::load::Release;
use crate::manifest::model::{Expression, Label, NodeTerm};
use crate::scheduling::requirements::Requirements;
use crate::solve::claim::Claim;

pub fn initialize(cluster: &mut Cluster, id: NodeId) {
    let mut node = cluster.node(id).clone();
    if node.phase == Phase::InFlight {
        add_deprecated_labels(&mut node.labels);
    }
    node.phase = Phase::Initialized;
    node.startup_taints.clear();
    node.labels.set(names::REGISTERED, names::TRUE);
    node.labels.set(names::INITIALIZED, names::TRUE);
    node.requirements = Requirements::from_labels(&node.labels, &cluster.symbols);
    cluster.upsert_node(id, node);
}

/// The old pods that a rollout may delete now. Those that are not running go first, but only while
/// enough others run or may yet do so.
pub fn retire(cluster: &Cluster, release: &mut Release) -> Vec<PodId> {
    let runs = |pod: &PodId| cluster.pod(*pod).node.is_some();
    if release.old.is_empty() || (release.ordered && !release.old.iter().all(runs)) {
        return Vec::new();
    }
    let standing = release.old.len() + release.current.iter().filter(|pod| runs(pod)).count();
    let spare = standing.saturating_sub(release.least_running).min(release.old.len());
    if !release.stateful {
        release.old.order_by_key(|pod| !runs(pod));
    }
    release.old.drain(release.old.len() - spare..).rev().collect()
}

pub fn create(cluster: &mut Cluster, release: &mut Release) -> Vec<PodId> {
    let mut room = release.most.saturating_sub(release.old.len() + release.current.len());
    if release.ordered && !release.held.is_empty() {
        room = room.min(usize::from(
            release.current.iter().chain(&release.old).all(|&pod| cluster.pod(pod).node.is_some()),
        ));
    }
    let created: Vec<PodId> =
        release.held.drain(..room.min(release.held.len())).map(|pod| cluster.add_pod(pod)).collect();
    release.current.extend(&created);
    created
}

/// Once one pod has had a shared claim's volume created, the others must follow it to its zone.
pub fn follow_shared_volumes(cluster: &mut Cluster, waiting: &[PodId], pinned: &mut Set<(PodId, Sym)>) {
    let mut classes: Map<(ClassId, Sym), ClassId> = Map::default();
    for &id in waiting {
        for volume in cluster.pod(id).volumes.clone().into_iter().filter(|it| it.sharing.same_zone) {
            let first = cluster.mounts(volume.claim).first();
            let Some(zone) = first.and_then(|&node| cluster.node(node).labels.get(names::ZONE)) else {
                continue;
            };
            if !pinned.insert((id, volume.claim)) {
                continue;
            }
            let pod = cluster.pod(id).clone();
            let class = *(classes.entry((pod.class, volume.claim)))
                .or_insert_with(|| with_volume_in(cluster, pod.class, volume.claim, zone));
            cluster.upsert_pod(id, Pod { class, ..pod });
        }
    }
}

/// A class like this one, once a claim's volume has been created in a zone.
pub fn with_volume_in(cluster: &mut Cluster, class: ClassId, claim: Sym, zone: Sym) -> ClassId {
    let mut traits = Traits::clone(cluster.class(class));
    let label = Label { key: names::ZONE, value: zone, origin: Origin::NONE };
    let term = NodeTerm { expressions: alloc::vec![Expression::from_label(&label)], ..NodeTerm::default() };
    traits.volumes.push(VolumeTopology { claim, terms: alloc::vec![term], sight: Sight::Whole });
    cluster.add_class(traits)
}

/// Each static pool with the number of nodes that it lacks, within its limit on nodes.
pub fn static_shortfall(cluster: &Cluster) -> Vec<(usize, usize)> {
    let pools = cluster
        .pools
        .iter()
        .enumerate()
        .filter(|(_, it)| cluster.settings.static_capacity && it.unready.is_empty());
    let shortfall = pools.filter_map(|(position, pool)| {
        let limit = pool.spec.limits.iter().find(|limit| limit.resource == names::NODES);
        let limit = limit.map_or(i64::MAX, |limit| limit.quantity.ceil_units());
        let wanted =
            i64::from(pool.spec.replicas?.value).min(limit).clamp(0, MOST_STATIC_NODES.into()) as usize;
        let own =
            cluster.nodes().filter(|(_, node)| node.pool == Some(position) && node.phase != Phase::Deleting);
        Some((position, wanted.saturating_sub(own.count())))
    });
    shortfall.collect()
}

pub fn static_claim(cluster: &Cluster, pool: usize) -> Claim<'_> {
    Claim::new(cluster, pool, cluster.pools[pool].eligible.clone())
}
