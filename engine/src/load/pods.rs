//! Makes the cluster's pods, from Pod objects and from templates.

use alloc::format;
use alloc::vec::Vec;

use super::volumes::{Mount, Storage};
use crate::base::order::Order;
use crate::base::origin::At;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, Set, names};
use crate::cluster::class::Traits;
use crate::cluster::{ClassId, Cluster, Pod};
use crate::manifest::model::{
    self, LabelSelector, Manifests, PodSpec, PodVolume, VolumeClaimSpec, VolumeSource,
};

const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";

/// All that the replicas of one workload share.
pub struct Mould<'a> {
    pub traits: Traits,
    /// Replicas are named `STEM-ORDINAL`.
    pub stem: Sym,
    pub rank: u32,
    pub volumes: &'a [PodVolume],
    /// Set for a StatefulSet.
    pub claim_templates: Option<&'a [(At<Sym>, VolumeClaimSpec)]>,
}

impl Mould<'_> {
    /// Whether replicas differ in more than their ordinals.
    pub fn is_personal(&self) -> bool {
        self.claim_templates.is_some() || !self.volumes.is_empty()
    }
}

pub struct Factory<'a> {
    pub storage: Storage<'a>,
    classes: Map<Traits, ClassId>,
    /// Labels that differ from pod to pod and that no selector reads. Without them pods share a class.
    idle_labels: Vec<Sym>,
    ages: Map<Sym, u32>,
}

impl<'a> Factory<'a> {
    pub fn new(manifests: &'a Manifests, symbols: &mut Symbols) -> Self {
        let mut idle_labels: Vec<Sym> =
            [POD_NAME, POD_INDEX, COMPLETION_INDEX].map(|it| symbols.intern(it)).into();
        let templates = manifests.workloads.iter().map(|workload| &workload.template.spec);
        for spec in templates.chain(manifests.pods.iter().map(|pod| &pod.spec)) {
            selected_keys(spec).for_each(|key| idle_labels.retain(|&idle| idle != key));
        }
        let guarded = manifests.budgets.iter().flat_map(|it| &it.selector).flat_map(|it| &it.expressions);
        guarded.for_each(|it| idle_labels.retain(|&idle| idle != it.key.value));
        let times: Set<Sym> =
            manifests.pods.iter().map(|pod| pod.meta.created).filter(|&it| it != names::EMPTY).collect();
        let mut times: Vec<Sym> = times.into_iter().collect();
        times.order_by_key(|&time| &symbols[time]);
        let ages = times.into_iter().zip(0..).collect();
        Self { storage: Storage::new(manifests), classes: Map::default(), idle_labels, ages }
    }

    pub fn class(&mut self, cluster: &mut Cluster, traits: Traits) -> ClassId {
        *self.classes.entry(traits).or_insert_with_key(|traits| cluster.add_class(traits.clone()))
    }

    /// An unbound pod from a Pod object. `traits` has all but its labels and volumes.
    pub fn given(
        &mut self,
        cluster: &mut Cluster,
        given: &model::Pod,
        mut traits: Traits,
        rank: [u32; 2],
    ) -> Pod {
        traits.labels = given
            .meta
            .labels
            .iter()
            .copied()
            .filter(|label| !self.idle_labels.contains(&label.key))
            .collect();
        let mounts = mounts(&given.volumes, || given.meta.name, &mut cluster.symbols);
        let age = self.ages.get(&given.meta.created).copied().unwrap_or(u32::MAX);
        Pod {
            name: given.meta.name,
            rank: [age, rank[0], rank[1]],
            terminating: given.meta.deleting,
            unschedulable: given.unschedulable,
            preempting: given.nominated_node.map(|node| node.origin),
            ..self.with_volumes(cluster, traits, &mounts)
        }
    }

    pub fn replica(&mut self, cluster: &mut Cluster, mould: &Mould, ordinal: u32) -> Pod {
        let symbols = &mut cluster.symbols;
        let mut traits = mould.traits.clone();
        let name = if mould.is_personal() {
            symbols.intern(&format!("{}-{ordinal}", &symbols[mould.stem]))
        } else {
            mould.stem
        };
        let mut mounts = mounts(mould.volumes, || name, symbols);
        if let Some(templates) = mould.claim_templates {
            for (key, value) in [(POD_NAME, name), (POD_INDEX, symbols.intern_number(ordinal))] {
                let key = symbols.intern(key);
                if !self.idle_labels.contains(&key) {
                    traits.labels.set(key, value);
                }
            }
            for (template, spec) in templates {
                let claim = symbols.intern(&format!("{}-{}", &symbols[template.value], &symbols[name]));
                mounts.push(Mount {
                    name: At::new(claim, template.origin),
                    template: Some((template.value, spec)),
                });
            }
        }
        let rank = [u32::MAX, mould.rank, ordinal];
        Pod { name: mould.stem, ordinal: Some(ordinal), rank, ..self.with_volumes(cluster, traits, &mounts) }
    }

    fn with_volumes(&mut self, cluster: &mut Cluster, mut traits: Traits, mounts: &[Mount]) -> Pod {
        let resolved = self.storage.resolve(traits.namespace, mounts, &mut cluster.symbols);
        (traits.volumes, traits.volume_fault) = (resolved.topologies, resolved.fault);
        Pod { class: self.class(cluster, traits), volumes: resolved.attachments, ..Pod::default() }
    }
}

fn mounts<'v>(volumes: &'v [PodVolume], pod: impl Fn() -> Sym, symbols: &mut Symbols) -> Vec<Mount<'v>> {
    let mount = |volume: &'v PodVolume| match &volume.source {
        VolumeSource::Claim(name) => Mount { name: *name, template: None },
        VolumeSource::Ephemeral(spec) => {
            let name = symbols.intern(&format!("{}-{}", &symbols[pod()], &symbols[volume.name]));
            Mount { name: At::new(name, volume.origin), template: Some((volume.name, spec)) }
        }
    };
    volumes.iter().map(mount).collect()
}

fn selected_keys(spec: &PodSpec) -> impl Iterator<Item = Sym> {
    fn keys(selector: &Option<LabelSelector>) -> impl Iterator<Item = Sym> {
        selector.iter().flat_map(|selector| &selector.expressions).map(|expression| expression.key.value)
    }
    let spreads =
        spec.spreads.iter().flat_map(|it| keys(&it.selector).chain(it.match_label_keys.iter().copied()));
    let terms = spec.affinity.iter().chain(&spec.anti_affinity).flat_map(|term| {
        keys(&term.selector).chain(term.match_label_keys.iter().chain(&term.mismatch_label_keys).copied())
    });
    spreads.chain(terms)
}
