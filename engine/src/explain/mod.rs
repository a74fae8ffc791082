//! Why: each type's rejections, each Pending workload's cause, and what the plan assumes.
//! The solver builds no text, so all wording of its verdicts is here.

mod affinity;
mod assumptions;
pub mod causes;
mod closeness;
mod conflict_set;
mod domains;
mod doubts;
mod drains;
mod fragile;
mod funnel;
mod hazards;
mod known_faults;
mod launches;
mod lints;
mod mismatch;
mod pending;
pub mod reasons;
mod remedies;
mod seen;
mod sieve;
mod sums;
mod surprises;
mod unknowns;
mod versions;
pub mod wording;
pub mod written;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use self::funnel::{Funnel, Question};
use self::written::{Given, Written};
use crate::base::finding::Finding;
use crate::base::{Map, Set};
use crate::cluster::class::Role;
use crate::cluster::{ClassId, Cluster, PodId, WorkloadId};
use crate::load::{Release, Workload};
use crate::manifest::model::{Amount, Manifests};
use crate::simulate::Outcome;
use crate::solve::form::Form;
use crate::solve::topology::Topology;

/// A cluster that has come to rest, and how it got there.
pub struct Explainer<'a> {
    pub cluster: &'a Cluster,
    pub workloads: &'a [Workload],
    pub outcome: &'a Outcome,
    releases: &'a [Release],
    written: Written<'a>,
    /// How many causes have had their conflict set worked out.
    sets: Cell<usize>,
    /// By workload: real pods that stay Pending.
    pending: Map<WorkloadId, Vec<PodId>>,
    /// By workload: how many pods its controller never creates.
    held: Map<WorkloadId, usize>,
    limits_at_start: Vec<Vec<Amount>>,
    limits_at_end: Vec<Vec<Amount>>,
}

impl<'a> Explainer<'a> {
    pub fn new(
        cluster: &'a Cluster,
        given: &'a Given,
        workloads: &'a [Workload],
        releases: &'a [Release],
        outcome: &'a Outcome,
    ) -> Self {
        let mut pending: Map<WorkloadId, Vec<PodId>> = Map::default();
        for &pod in outcome.waiting.iter().filter(|&&pod| cluster.class_of(pod).role == Role::Regular) {
            pending.entry(cluster.class_of(pod).workload).or_default().push(pod);
        }
        let mut held: Map<WorkloadId, usize> = Map::default();
        releases.iter().for_each(|release| *held.entry(release.workload).or_default() += release.held.len());
        let (limits_at_start, limits_at_end) =
            (cluster.remaining_limits(false), cluster.remaining_limits(true));
        let (written, sets) = (Written { given, symbols: &cluster.symbols }, Cell::new(0));
        Self {
            cluster,
            workloads,
            outcome,
            releases,
            written,
            sets,
            pending,
            held,
            limits_at_start,
            limits_at_end,
        }
    }

    pub fn pending(&self, workload: WorkloadId) -> &[PodId] {
        self.pending.get(&workload).map_or(&[], Vec::as_slice)
    }

    pub fn held(&self, workload: WorkloadId) -> usize {
        self.held.get(&workload).copied().unwrap_or(0)
    }

    /// As in `Deployment shop/web`.
    fn subject(&self, workload: WorkloadId) -> String {
        let Workload { kind, id, .. } = &self.workloads[workload.index()];
        format!("{kind} {id}")
    }

    /// As in `2 pods of Deployment shop/web`. A bare Pod is just itself.
    fn pods_of(&self, pods: &str, workload: WorkloadId) -> String {
        match self.workloads[workload.index()].kind.as_str() {
            "Pod" => self.subject(workload),
            _ => format!("{pods} of {}", self.subject(workload)),
        }
    }

    /// The class that speaks for a workload: that of a Pending pod, if it has one.
    pub fn class_of(&self, workload: WorkloadId) -> ClassId {
        let stuck = self.pending(workload).first().map(|&pod| self.cluster.pod(pod).class);
        stuck.unwrap_or(self.workloads[workload.index()].class)
    }

    /// For a workload that runs, the funnel of its first pod, as relaxed as it was when placed. For
    /// one that does not, the funnel of a Pending pod, which meets limits and topology as they ended.
    pub fn funnel(&self, workload: WorkloadId, pool: usize) -> Funnel {
        let class = self.class_of(workload);
        if !self.pending(workload).is_empty() {
            return self.stuck_funnel(class, pool);
        }
        let all = Form::all(self.cluster, class);
        let placed =
            self.outcome.relaxations.get(&class).and_then(|&relaxations| all.get(relaxations..=relaxations));
        let forms = Form::last_resorts(placed.unwrap_or(&all), &self.cluster.symbols);
        let question = Question { limits: &self.limits_at_start[pool], ..Question::about(pool) };
        funnel::furthest(
            forms.iter().map(|form| Funnel::new(self.cluster, Question { form: Some(form), ..question })),
        )
    }

    fn stuck_funnel(&self, class: ClassId, pool: usize) -> Funnel {
        let forms = Form::last_resorts(&Form::all(self.cluster, class), &self.cluster.symbols);
        let mut topology = Topology::new(self.cluster, &[class]);
        funnel::furthest(forms.iter().map(|form| {
            let memberships = topology.enrol(form);
            let (rules, limits) = (&topology.rules(form, &memberships), &self.limits_at_end[pool]);
            Funnel::new(self.cluster, Question { form: Some(form), limits, rules, ..Question::about(pool) })
        }))
    }

    /// About pods that stay Pending, and about the pools that those findings do not cover.
    pub fn verdict_findings(&self) -> Vec<Finding> {
        let mut covered = Set::default();
        let mut findings = self.pending_findings(&mut covered);
        findings.extend(self.pool_findings(&covered));
        findings
    }

    pub fn lints(&self) -> Vec<Finding> {
        lints::findings(self)
    }

    /// About what the plan assumes, estimates or leaves out.
    pub fn caveats(&self, manifests: &Manifests, region_assumed: bool) -> Vec<Finding> {
        let mut findings = assumptions::findings(self, manifests, region_assumed);
        findings.extend(hazards::findings(self));
        findings.extend(versions::findings(self));
        findings.extend(known_faults::findings(self));
        findings
    }
}
