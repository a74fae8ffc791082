//! What the manifests say about disruption that the cluster does not keep, since no plan needs it.

use alloc::vec::Vec;
use core::mem::take;

use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
use crate::base::time::Time;
use crate::base::{Map, names};
use crate::cluster::{Cluster, Pod};
use crate::manifest::model::{DisruptionBudget, Eviction, Manifests, NodeClaim};
use crate::simulate::controllers::with_volume_in;

/// Of one node of the input.
#[derive(Debug, Default)]
pub struct Record {
    pub claim: Option<NodeClaim>,
    pub has_node: bool,
    /// Its claim's creation, or else its own.
    pub created: Option<Time>,
    pub protected: Option<Origin>,
    pub not_ready: bool,
}

#[derive(Debug)]
pub struct Facts {
    /// The input is all of a cluster, so a Node without a claim is not Karpenter's.
    pub whole: bool,
    pub records: Vec<Record>,
    /// Positions in `records`, by the name that the cluster has for the node.
    positions: Map<Sym, usize>,
    pub budgets: Vec<DisruptionBudget>,
    /// Pods that are annotated or not Ready, with the latter.
    pods: Vec<(Eviction, bool)>,
    pod_positions: Map<(Sym, Sym), usize>,
    /// Annotated templates, each with its workload's origin.
    pub templates: Vec<(Origin, Eviction)>,
    /// There are no PersistentVolumes to tell where a claim's volume is.
    pub lacks_volumes: bool,
}

impl Facts {
    pub fn take(manifests: &mut Manifests, symbols: &Symbols) -> Self {
        let mut facts = Self {
            whole: manifests.whole,
            records: Vec::new(),
            positions: Map::default(),
            budgets: take(&mut manifests.budgets),
            pods: Vec::new(),
            pod_positions: Map::default(),
            templates: Vec::new(),
            lacks_volumes: !manifests.whole && manifests.volumes.is_empty(),
        };
        let mut by_provider: Map<Sym, usize> = Map::default();
        for claim in take(&mut manifests.node_claims) {
            let name = if claim.node_name == names::EMPTY { claim.meta.name } else { claim.node_name };
            by_provider.insert(claim.provider_id, facts.records.len());
            facts.positions.insert(name, facts.records.len());
            let created = Time::parse(&symbols[claim.meta.created]);
            facts.records.push(Record { claim: Some(claim), created, ..Record::default() });
        }
        by_provider.remove(&names::EMPTY);
        for node in &manifests.nodes {
            let known = by_provider.get(&node.provider_id).or(facts.positions.get(&node.meta.name));
            let at = known.copied().unwrap_or(facts.records.len());
            if known.is_none() {
                facts.records.push(Record::default());
            }
            facts.positions.insert(node.meta.name, at);
            let record = &mut facts.records[at];
            record.created = record.created.or_else(|| Time::parse(&symbols[node.meta.created]));
            (record.has_node, record.protected, record.not_ready) =
                (true, node.protected, node.not_ready.is_some());
        }
        for pod in manifests.pods.iter().filter(|it| it.unready || it.eviction != Eviction::default()) {
            facts.pod_positions.insert((pod.meta.namespace, pod.meta.name), facts.pods.len());
            facts.pods.push((pod.eviction, pod.unready));
        }
        for workload in manifests.workloads.iter().filter(|it| it.template.eviction != Eviction::default()) {
            facts.templates.push((workload.meta.origin, workload.template.eviction));
        }
        facts
    }

    pub fn record(&self, node: Sym) -> Option<&Record> {
        self.positions.get(&node).map(|&at| &self.records[at])
    }

    /// Of a Pod object: its annotations, and whether it is not Ready.
    pub fn pod(&self, namespace: Sym, name: Sym) -> (Eviction, bool) {
        self.pod_positions.get(&(namespace, name)).map(|&at| self.pods[at]).unwrap_or_default()
    }
}

/// Ties a running pod to its zone where the input does not show that its volumes do: they were
/// created in the plan, or their PersistentVolumes are not given.
pub fn pin_volumes(cluster: &mut Cluster, facts: &Facts) {
    let is_zonal = |driver| driver == names::EBS_DRIVER || (driver == names::EMPTY && facts.lacks_volumes);
    // For each class, its like in each zone.
    let mut classes: Vec<Vec<_>> = alloc::vec![Vec::new(); cluster.classes().len()];
    for id in cluster.pods().filter(|(_, pod)| !pod.volumes.is_empty()).map(|(id, _)| id).collect::<Vec<_>>()
    {
        let pod = cluster.pod(id).clone();
        let is_shown = pod.given && !facts.lacks_volumes;
        let volume = pod.volumes.iter().find(|it| !is_shown && is_zonal(it.driver));
        let Some((volume, zone)) = volume.zip(pod.node.and_then(|it| cluster.node(it).zone())) else {
            continue;
        };
        let known = &mut classes[pod.class.index()];
        let at = known.iter().position(|&(it, _)| it == zone).unwrap_or_else(|| {
            known.push((zone, with_volume_in(cluster, pod.class, volume.claim, zone)));
            known.len() - 1
        });
        cluster.upsert_pod(id, Pod { class: known[at].1, ..pod });
    }
}
