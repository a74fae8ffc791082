//! The forms that a pod takes as Karpenter relaxes it, from its preferences all hard to all dropped.

use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::base::names;
use crate::base::order::Order;
use crate::base::symbol::Symbols;
use crate::cluster::class::{PodClass, Sight, VolumeTopology};
use crate::cluster::daemons::alternatives;
use crate::cluster::{ClassId, Cluster};
use crate::manifest::model::{AffinityTerm, Effect, Expression, NodeTerm, PodSpec};
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::Requirements;

/// Combinations of volume terms multiply, so only this many are tried.
const MOST_VOLUME_ALTERNATIVES: usize = 64;

/// What is still in force, as positions in the pod's spec.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The required node-affinity term being tried.
    pub term: usize,
    /// Heaviest first; only the first applies.
    pub preferred_terms: Vec<usize>,
    pub affinity: Vec<usize>,
    pub anti_affinity: Vec<usize>,
    pub spreads: Vec<usize>,
    pub heeds_prefer_no_schedule: bool,
}

impl Stage {
    fn first(spec: &PodSpec, ignore_preferences: bool) -> Self {
        let kept = |preferred: bool| !(preferred && ignore_preferences);
        let terms = |terms: &[AffinityTerm]| {
            let mut kept: Vec<usize> =
                (0..terms.len()).filter(|&at| kept(terms[at].weight.is_some())).collect();
            kept.order_by_key(|&at| terms[at].weight.map(Reverse));
            kept
        };
        let mut preferred_terms: Vec<usize> =
            (0..spec.preferred_terms.len()).filter(|_| kept(true)).collect();
        preferred_terms.order_by_key(|&at| Reverse(spec.preferred_terms[at].0));
        Self {
            term: 0,
            preferred_terms,
            affinity: terms(&spec.affinity),
            anti_affinity: terms(&spec.anti_affinity),
            spreads: (0..spec.spreads.len()).filter(|&at| kept(!spec.spreads[at].hard)).collect(),
            heeds_prefer_no_schedule: true,
        }
    }

    fn relaxed(&self, spec: &PodSpec, some_pool_prefers_no_schedule: bool) -> Option<Self> {
        let mut next = self.clone();
        let preferred =
            |kept: &[usize], terms: &[AffinityTerm]| kept.iter().position(|&at| terms[at].weight.is_some());
        if self.term + 1 < spec.required_terms.len() {
            next.term += 1;
        } else if let Some(position) = preferred(&self.affinity, &spec.affinity) {
            next.affinity.remove(position);
        } else if let Some(position) = preferred(&self.anti_affinity, &spec.anti_affinity) {
            next.anti_affinity.remove(position);
        } else if !self.preferred_terms.is_empty() {
            next.preferred_terms.remove(0);
        } else if let Some(position) = self.spreads.iter().position(|&at| !spec.spreads[at].hard) {
            next.spreads.swap_remove(position);
        } else if self.heeds_prefer_no_schedule && some_pool_prefers_no_schedule {
            next.heeds_prefer_no_schedule = false;
        } else {
            return None;
        }
        Some(next)
    }
}

#[derive(Clone, Debug)]
pub struct Form<'a> {
    pub id: ClassId,
    pub class: &'a PodClass,
    pub stage: Stage,
    /// `nodeSelector` with each required term that is left, starting with the one being tried.
    pub required: Vec<Requirements>,
    /// The first of those, with the heaviest preferred term.
    pub requirements: Requirements,
    /// The ways to suit all its volumes, each with the term it takes from each; one if it has none.
    pub volumes: Vec<(Requirements, Vec<usize>)>,
}

impl<'a> Form<'a> {
    /// In the order that Karpenter tries them.
    pub fn all(cluster: &'a Cluster, id: ClassId) -> Vec<Self> {
        let (class, symbols) = (cluster.class(id), &cluster.symbols);
        let mut taints =
            cluster.pools.iter().filter(|pool| pool.provisions()).flat_map(|pool| &pool.spec.taints);
        let soft_taints = taints.any(|taint| taint.effect == Effect::PreferNoSchedule);
        let first = Stage::first(&class.spec, cluster.settings.ignore_preferences);
        let stages = core::iter::successors(Some(first), |stage| stage.relaxed(&class.spec, soft_taints));
        let volumes = volume_alternatives(&class.volumes, symbols);
        stages.map(|stage| Self::new(id, class, stage, volumes.clone(), symbols)).collect()
    }

    /// The forms whose failure is the pod's: fully relaxed with the last required term, and as they
    /// stood with each earlier term and each way to suit its volumes, which are tried one at a time.
    pub fn last_resorts(all: &[Self], symbols: &Symbols) -> Vec<Self> {
        let last_with_term = all.chunk_by(|a, b| a.stage.term == b.stage.term).filter_map(<[Self]>::last);
        let each = last_with_term.rev().flat_map(|form| {
            let single = move |volumes: &(_, _)| {
                Self::new(form.id, form.class, form.stage.clone(), alloc::vec![volumes.clone()], symbols)
            };
            form.volumes.iter().map(single)
        });
        each.collect()
    }

    fn new(
        id: ClassId,
        class: &'a PodClass,
        stage: Stage,
        volumes: Vec<(Requirements, Vec<usize>)>,
        symbols: &Symbols,
    ) -> Self {
        let required = alternatives(&class.spec, symbols).split_off(stage.term);
        let mut form = Self { id, class, stage, requirements: required[0].clone(), required, volumes };
        if let Some(term) = form.preferred_term() {
            form.requirements = form.requirements.with(&term.expressions, symbols);
        }
        form
    }

    pub fn preferred_term(&self) -> Option<&'a NodeTerm> {
        self.stage.preferred_terms.first().map(|&at| &self.class.spec.preferred_terms[at].1)
    }

    pub fn tolerance(&self) -> Tolerance<'a> {
        Tolerance {
            tolerations: &self.class.spec.tolerations,
            heeds_preference: self.stage.heeds_prefer_no_schedule,
        }
    }
}

/// The expressions that Karpenter reads from one of a volume's terms.
pub fn volume_expressions(volume: &VolumeTopology, term: usize) -> impl Iterator<Item = &Expression> {
    volume.terms[term].expressions.iter().filter(|expression| match volume.sight {
        Sight::Whole => true,
        Sight::AllButHostname => expression.key.value != names::HOSTNAME,
        Sight::Nothing => false,
    })
}

/// Combinations that contradict themselves are kept only if all do.
fn volume_alternatives(volumes: &[VolumeTopology], symbols: &Symbols) -> Vec<(Requirements, Vec<usize>)> {
    let mut combinations = alloc::vec![(Requirements::default(), Vec::new())];
    for volume in volumes {
        let (mut sound, mut contradictory) = (Vec::new(), Vec::new());
        for (so_far, terms) in &combinations {
            for term in 0..volume.terms.len() {
                let own = Requirements::default().with(volume_expressions(volume, term), symbols);
                let agrees = own.iter().all(|(key, a)| so_far.get(key).is_none_or(|b| a.agrees(b, symbols)));
                let combined =
                    (so_far.joined(&own, symbols).into_owned(), [terms.as_slice(), &[term]].concat());
                if agrees { &mut sound } else { &mut contradictory }.push(combined);
            }
        }
        combinations = if sound.is_empty() { contradictory } else { sound };
        combinations.truncate(MOST_VOLUME_ALTERNATIVES);
    }
    combinations
}
