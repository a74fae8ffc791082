//! The objects that create pods, and those that scale them.

use alloc::vec::Vec;

use super::{CountOrPercent, LabelSelector, Meta, ObjectRef, PodTemplate, VolumeClaimSpec};
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WorkloadKind {
    Deployment,
    StatefulSet,
    ReplicaSet,
    ReplicationController,
    Job,
    CronJob,
    DaemonSet,
    /// Another project's kind, by name.
    Other(Sym),
}

impl WorkloadKind {
    pub fn symbol(self, symbols: &mut Symbols) -> Sym {
        let name = alloc::string::String::from(self.name(symbols));
        symbols.intern(&name)
    }

    pub fn name(self, symbols: &Symbols) -> &str {
        match self {
            Self::Deployment => "Deployment",
            Self::StatefulSet => "StatefulSet",
            Self::ReplicaSet => "ReplicaSet",
            Self::ReplicationController => "ReplicationController",
            Self::Job => "Job",
            Self::CronJob => "CronJob",
            Self::DaemonSet => "DaemonSet",
            Self::Other(kind) => &symbols[kind],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Workload {
    pub meta: Meta,
    pub kind: WorkloadKind,
    /// Absent if unwritten, which means 1. For a Job or one run of a CronJob, the pods that run at
    /// once: `parallelism` capped by the completions left, and 0 if suspended or finished.
    pub replicas: Option<At<u32>>,
    pub selector: Option<LabelSelector>,
    pub template: PodTemplate,
    pub strategy: Strategy,
    /// A StatefulSet under `podManagementPolicy: OrderedReady`, the default.
    pub ordered: bool,
    /// `spec.ordinals.start`.
    pub first_ordinal: u32,
    /// `volumeClaimTemplates`, by name.
    pub claim_templates: Vec<(At<Sym>, VolumeClaimSpec)>,
}

/// An object of another project's kind that describes pods.
#[derive(Clone, Debug)]
pub struct Operated {
    pub meta: Meta,
    pub kind: At<Sym>,
    /// One for each pod template.
    pub workloads: Vec<Workload>,
    /// It has several templates, or one deep in its spec.
    pub in_parts: bool,
    pub finished: bool,
    /// A Rollout's `workloadRef`.
    pub template_from: Option<ObjectRef>,
    /// The Rollout scales that workload down.
    pub retires_source: bool,
}

/// How a changed template replaces running pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// A Deployment's defaults are 25% and 25%; a StatefulSet's and a DaemonSet's, 0 and 1.
    Rolling {
        max_surge: CountOrPercent,
        max_unavailable: CountOrPercent,
    },
    Recreate,
    /// Running pods stay: `OnDelete`, a paused Deployment, and the kinds with no rollout.
    Never,
}

/// A HorizontalPodAutoscaler.
#[derive(Clone, Debug)]
pub struct Autoscaler {
    pub meta: Meta,
    pub target: ObjectRef,
    pub min: At<u32>,
    pub max: At<u32>,
    /// `status.desiredReplicas` once it has been computed, else `status.currentReplicas`.
    pub current: Option<At<u32>>,
}

/// A PodDisruptionBudget.
#[derive(Clone, Debug)]
pub struct DisruptionBudget {
    pub meta: Meta,
    pub selector: Option<LabelSelector>,
    /// The field by which it can never allow an eviction.
    pub blocking: Option<Origin>,
    /// It also guards pods that are not Ready.
    pub spares_unhealthy: bool,
    pub min_available: Option<At<CountOrPercent>>,
    pub max_unavailable: Option<At<CountOrPercent>>,
    /// `status.disruptionsAllowed`, if a controller has worked it out.
    pub allowed: Option<At<u32>>,
}
