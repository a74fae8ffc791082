//! kube-scheduler's filters, and the binding of pods that pass them.

mod tallies;

use alloc::vec::Vec;
use core::cmp::Reverse;

use self::tallies::Tallies;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::cluster::class::Role;
use crate::cluster::node::Phase;
use crate::cluster::{ClassId, Cluster, NodeId, Pod, PodId};
use crate::manifest::model::Taint;
use crate::scheduling::matching::{Tolerance, port_clash, terms_match, wants_node};

pub use self::tallies::spread_counts;

/// The first filter that keeps a pod off a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The node has not joined or is going, or the pod is gated or lacks a volume or a device.
    NotSchedulable,
    Taint(Taint),
    NodeAffinity,
    Resource(Sym),
    HostPort(u16),
    VolumeTopology(Sym),
    VolumeInUse(Sym),
    AttachLimit,
    /// These hold the `topologyKey` and its origin.
    Spread(Sym, Origin),
    Affinity(Sym, Origin),
    AntiAffinity(Sym, Origin),
}

/// Valid while pods are only bound through it, and no node comes or goes.
#[derive(Default)]
pub struct Binder {
    tallies: Tallies,
    /// In order.
    pub bindings: Vec<(PodId, NodeId)>,
}

impl Binder {
    pub fn check(&mut self, cluster: &Cluster, pod: &Pod, id: NodeId) -> Result<(), Filter> {
        let (class, node, usage, symbols) =
            (cluster.class(pod.class), cluster.node(id), cluster.usage(id), &cluster.symbols);
        let require = |holds: bool, filter| if holds { Ok(()) } else { Err(filter) };
        for (resource, wanted) in class.requests.nonzero() {
            require(
                usage.requested.get(resource) + wanted <= node.allocatable.get(resource),
                Filter::Resource(resource),
            )?;
        }
        let spec = &class.spec;
        let waiting = !spec.scheduling_gates.is_empty() || class.volume_fault.is_some();
        let waiting = waiting
            || (spec.resource_claims.is_some() && cluster.settings.ignore_dra && class.role != Role::Daemon);
        require(
            matches!(node.phase, Phase::Starting | Phase::Initialized) && !waiting,
            Filter::NotSchedulable,
        )?;
        if let Some(taint) = node.all_taints().find(|taint| !Tolerance::lenient(spec).bears(taint, symbols)) {
            return Err(Filter::Taint(*taint));
        }
        require(wants_node(spec, node.name, &node.labels, symbols), Filter::NodeAffinity)?;
        for wanted in [&class.ports, &class.sidecar_ports] {
            if let Some(port) = port_clash(wanted, &usage.ports).or(port_clash(wanted, &usage.sidecar_ports))
            {
                return Err(Filter::HostPort(port.port));
            }
        }
        for volume in &class.volumes {
            require(
                terms_match(&volume.terms, node.name, &node.labels, symbols),
                Filter::VolumeTopology(volume.claim),
            )?;
        }
        for volume in pod.volumes.iter().filter(|volume| volume.sharing.binds()) {
            let Some(&first) = cluster.mounts(volume.claim).first() else { continue };
            require(!volume.sharing.exclusive, Filter::VolumeInUse(volume.claim))?;
            let same_zone = cluster.node(first).labels.get(names::ZONE) == node.labels.get(names::ZONE);
            require(same_zone, Filter::VolumeTopology(volume.claim))?;
        }
        require(node.can_attach(usage, &[], &pod.volumes), Filter::AttachLimit)?;
        self.tallies.check(cluster, pod.class, node)
    }

    pub fn bind(&mut self, cluster: &mut Cluster, pod: PodId, node: NodeId) {
        cluster.bind(pod, node);
        self.tallies.record(cluster, cluster.pod(pod).class, node);
        self.bindings.push((pod, node));
    }

    /// Binds each pod to its planned node, as long as any more can be.
    pub fn bind_planned(&mut self, cluster: &mut Cluster, mut planned: Vec<(PodId, NodeId)>) {
        self.until_stuck(&mut planned, |binder, &(pod, node)| {
            let passes = binder.check(cluster, cluster.pod(pod), node).is_ok();
            if passes {
                binder.bind(cluster, pod, node);
            }
            passes
        });
    }

    /// Binds what fits, in queue order, each pod to the least allocated node that passes.
    pub fn bind_anywhere(&mut self, cluster: &mut Cluster, mut pods: Vec<PodId>) {
        pods.order_by_cached_key(|&pod| {
            (
                Reverse(cluster.class_of(pod).spec.priority.map_or(0, |priority| priority.value)),
                cluster.pod(pod).rank,
            )
        });
        // How many bindings there were when a pod of each class last found no node.
        let mut stuck: Map<ClassId, usize> = Map::default();
        self.until_stuck(&mut pods, |binder, &id| {
            let pod = cluster.pod(id);
            if pod.volumes.is_empty() && stuck.get(&pod.class) == Some(&binder.bindings.len()) {
                return false;
            }
            match binder.best_node(cluster, pod) {
                Some(node) => binder.bind(cluster, id, node),
                None => drop(stuck.insert(pod.class, binder.bindings.len())),
            }
            cluster.pod(id).node.is_some()
        });
    }

    /// One binding can open the way for another, so laps go on until one binds nothing.
    fn until_stuck<T>(&mut self, waiting: &mut Vec<T>, mut attempt: impl FnMut(&mut Self, &T) -> bool) {
        loop {
            let before = waiting.len();
            waiting.retain(|item| !attempt(self, item));
            if waiting.len() == before {
                return;
            }
        }
    }

    fn best_node(&mut self, cluster: &Cluster, pod: &Pod) -> Option<NodeId> {
        let requests = &cluster.class(pod.class).requests;
        let mut best: Option<(Reverse<i64>, &str, NodeId)> = None;
        for (id, node) in cluster.nodes() {
            let used = &cluster.usage(id).requested;
            let free_share = |resource| {
                let total = node.allocatable.get(resource);
                let free = total - used.get(resource) - requests.get(resource);
                (free.0 as f64 * 1e6 / total.max(Quantity(1)).0 as f64) as i64
            };
            let score = free_share(names::CPU).saturating_add(free_share(names::MEMORY));
            let entry = (Reverse(score), &cluster.symbols[node.name], id);
            if best.is_none_or(|best| entry < best) && self.check(cluster, pod, id).is_ok() {
                best = Some(entry);
            }
        }
        best.map(|(.., id)| id)
    }
}
