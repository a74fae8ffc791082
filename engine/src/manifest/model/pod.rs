//! Pods, and what admission adds to them.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Amount, Effect, Eviction, Expression, Labels, Meta, VolumeClaimSpec};
use crate::base::origin::{At, Origin};
use crate::base::symbol::Sym;

#[derive(Clone, Debug, Default)]
pub struct Pod {
    pub meta: Meta,
    /// Shared between pods of one owner whose specs are equal.
    pub spec: Arc<PodSpec>,
    /// `spec.nodeName`.
    pub node: Option<At<Sym>>,
    /// Phase Succeeded or Failed.
    pub finished: bool,
    /// PodScheduled is False with reason Unschedulable.
    pub unschedulable: bool,
    /// Its Ready condition is False.
    pub unready: bool,
    /// The annotation `karpenter.sh/do-not-disrupt`: `true` for good, and `false` for a duration.
    pub do_not_disrupt: Option<At<bool>>,
    pub eviction: Eviction,
    pub nominated_node: Option<At<Sym>>,
    /// Volumes that need a claim. They are kept out of `spec`, which a StatefulSet's pods share.
    pub volumes: Vec<PodVolume>,
}

#[derive(Clone, Debug, Default)]
pub struct PodTemplate {
    pub labels: Labels,
    pub eviction: Eviction,
    pub spec: Arc<PodSpec>,
    pub node: Option<At<Sym>>,
    pub volumes: Vec<PodVolume>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PodSpec {
    /// Init containers in their order, then the regular ones.
    pub containers: Vec<Container>,
    /// Pod-level `spec.resources`.
    pub requests: Vec<Amount>,
    pub limits: Vec<Amount>,
    pub overhead: Vec<Amount>,
    pub runtime_class: Option<At<Sym>>,
    pub node_selector: Labels,
    /// Alternatives; empty without required node affinity.
    pub required_terms: Vec<NodeTerm>,
    pub preferred_terms: Vec<(u32, NodeTerm)>,
    /// Required terms first, then preferred ones.
    pub affinity: Vec<AffinityTerm>,
    pub anti_affinity: Vec<AffinityTerm>,
    pub spreads: Vec<Spread>,
    pub tolerations: Vec<Toleration>,
    pub host_network: bool,
    pub priority: Option<At<i32>>,
    pub priority_class: Option<At<Sym>>,
    /// Absent for `default-scheduler`.
    pub scheduler_name: Option<At<Sym>>,
    pub scheduling_gates: Vec<At<Sym>>,
    /// Dynamic resource allocation, if the pod uses it.
    pub resource_claims: Option<Origin>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ContainerRole {
    #[default]
    Regular,
    Init,
    /// An init container with `restartPolicy: Always`.
    Sidecar,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Container {
    pub name: Sym,
    pub role: ContainerRole,
    /// Sorted by resource. On a resized Pod, the larger of the spec's and the status's figures.
    pub requests: Vec<Amount>,
    pub limits: Vec<Amount>,
    /// Under `hostNetwork`, every container port.
    pub host_ports: Vec<HostPort>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HostPort {
    pub port: u16,
    /// `TCP` if absent.
    pub protocol: Sym,
    /// Empty if unspecified: absent, `0.0.0.0` or `::`.
    pub ip: Sym,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeTerm {
    pub expressions: Vec<Expression>,
    /// `matchFields`, whose only key is `metadata.name`.
    pub fields: Vec<Expression>,
    pub origin: Origin,
}

/// `matchLabels`, as `In` expressions, then `matchExpressions`. With none it selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelSelector {
    pub expressions: Vec<Expression>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffinityTerm {
    /// Set on a preferred term.
    pub weight: Option<u32>,
    pub topology_key: At<Sym>,
    pub selector: Option<LabelSelector>,
    pub namespaces: Vec<At<Sym>>,
    pub namespace_selector: Option<LabelSelector>,
    pub match_label_keys: Vec<Sym>,
    pub mismatch_label_keys: Vec<Sym>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spread {
    pub topology_key: At<Sym>,
    pub max_skew: At<u32>,
    pub min_domains: Option<At<u32>>,
    /// `whenUnsatisfiable: DoNotSchedule`.
    pub hard: bool,
    pub selector: Option<LabelSelector>,
    pub match_label_keys: Vec<Sym>,
    /// `nodeAffinityPolicy: Honor`, the default.
    pub honor_affinity: bool,
    /// `nodeTaintsPolicy: Honor`, not the default.
    pub honor_taints: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TolerationOperator {
    Equal,
    Exists,
    Gt,
    Lt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Toleration {
    /// Empty for every key.
    pub key: Sym,
    pub operator: TolerationOperator,
    pub value: Sym,
    /// `None` for every effect.
    pub effect: Option<Effect>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PodVolume {
    pub name: Sym,
    pub source: VolumeSource,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VolumeSource {
    Claim(At<Sym>),
    /// A generic ephemeral volume: each pod gets a claim named `POD-VOLUME`.
    Ephemeral(VolumeClaimSpec),
}

/// The `Container` and `Pod` items of a LimitRange, as written.
#[derive(Clone, Debug, Default)]
pub struct LimitRange {
    pub meta: Meta,
    pub default_requests: Vec<Amount>,
    pub default_limits: Vec<Amount>,
    pub container: Bounds,
    pub pod: Bounds,
}

#[derive(Clone, Debug, Default)]
pub struct Bounds {
    pub min: Vec<Amount>,
    pub max: Vec<Amount>,
    /// Of the limit to the request.
    pub max_ratio: Vec<Amount>,
}

#[derive(Clone, Debug, Default)]
pub struct RuntimeClass {
    pub meta: Meta,
    pub overhead: Vec<Amount>,
    pub node_selector: Labels,
    pub tolerations: Vec<Toleration>,
}

#[derive(Clone, Debug, Default)]
pub struct PriorityClass {
    pub meta: Meta,
    pub value: i32,
    pub global_default: bool,
}
