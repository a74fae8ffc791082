//! The DaemonSet controller: a pod for each node, and the rollout of a changed template.

use alloc::vec::Vec;

use crate::base::symbol::Sym;
use crate::base::{Map, Set};
use crate::bind::{Binder, Filter};
use crate::cluster::daemons::Daemon;
use crate::cluster::{Cluster, NodeId, Pod, PodId};
use crate::scheduling::matching::{Tolerance, wants_node};

/// By DaemonSet, the nodes that had no room for its pod.
pub type Crowded = Map<usize, Vec<Sym>>;

/// Binds a pod of each DaemonSet to each of the nodes that lacks one and can take it. Whether that
/// changed what Karpenter sets aside.
pub fn start(cluster: &mut Cluster, binder: &mut Binder, nodes: &[NodeId], crowded: &mut Crowded) -> bool {
    let mut live = Set::default();
    for &id in nodes {
        let present: Set<_> =
            cluster.usage(id).pods.iter().map(|&pod| cluster.class_of(pod).workload).collect();
        for position in 0..cluster.daemons.len() {
            let daemon = &cluster.daemons[position];
            if !present.contains(&cluster.class(daemon.class).workload)
                && suits(cluster, daemon, id)
                && start_one(cluster, binder, position, id, crowded)
            {
                live.insert(position);
            }
        }
    }
    go_live(cluster, live)
}

/// What a step of the rollouts did.
#[derive(Default)]
pub struct Rolled {
    /// As they were.
    pub deleted: Vec<Pod>,
    pub bindings: Vec<(PodId, NodeId)>,
}

/// Replaces old pods node by node. A new pod without room uses up one of `maxUnavailable`, or of
/// `maxSurge`, and the rollout stalls when none is left.
pub fn roll_out(cluster: &mut Cluster, crowded: &mut Crowded) -> Rolled {
    let (mut rolled, mut live) = (Rolled::default(), Set::default());
    for position in 0..cluster.daemons.len() {
        let Some(rollout) = cluster.daemons[position].rollout.clone() else { continue };
        for old in rollout.old {
            let Some(id) = cluster.has_pod(old).then(|| cluster.pod(old).node).flatten() else { continue };
            let wanted = suits(cluster, &cluster.daemons[position], id);
            let stuck = crowded.get(&position).map_or(&[][..], Vec::as_slice);
            if wanted && (stuck.len() >= rollout.at_once || stuck.contains(&cluster.node(id).name)) {
                continue;
            }
            let mut delete = |cluster: &mut Cluster| {
                rolled.deleted.push(cluster.pod(old).clone());
                cluster.remove_pod(old);
            };
            let overlaps = wanted && rollout.surges;
            if !overlaps {
                delete(cluster);
            }
            // A binder's counts do not outlast a deletion.
            let mut binder = Binder::default();
            if wanted && start_one(cluster, &mut binder, position, id, crowded) {
                live.insert(position);
                if overlaps {
                    delete(cluster);
                }
            }
            rolled.bindings.append(&mut binder.bindings);
        }
    }
    go_live(cluster, live);
    rolled
}

fn suits(cluster: &Cluster, daemon: &Daemon, id: NodeId) -> bool {
    let (spec, node, symbols) = (&cluster.class(daemon.class).spec, cluster.node(id), &cluster.symbols);
    wants_node(spec, node.name, &node.labels, symbols)
        && Tolerance::lenient(spec).bears_all(&node.taints, symbols)
}

fn start_one(
    cluster: &mut Cluster,
    binder: &mut Binder,
    position: usize,
    id: NodeId,
    crowded: &mut Crowded,
) -> bool {
    let daemon = &cluster.daemons[position];
    let pod =
        Pod { name: daemon.name, ordinal: Some(id.index() as u32), class: daemon.class, ..Pod::default() };
    let verdict = binder.check(cluster, &pod, id);
    match verdict {
        Ok(()) => {
            let pod = cluster.add_pod(pod);
            binder.bind(cluster, pod, id);
        }
        Err(Filter::Resource(_) | Filter::HostPort(_)) => {
            crowded.entry(position).or_default().push(cluster.node(id).name)
        }
        Err(_) => {}
    }
    verdict.is_ok()
}

fn go_live(cluster: &mut Cluster, daemons: Set<usize>) -> bool {
    let changed =
        daemons.into_iter().fold(false, |changed, position| cluster.daemon_is_live(position) | changed);
    if changed {
        cluster.refresh_pools();
    }
    changed
}
