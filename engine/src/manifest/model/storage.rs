//! Volumes, their claims and their classes.

use alloc::vec::Vec;

use super::{Meta, NodeTerm};
use crate::base::origin::{At, Origin};
use crate::base::symbol::Sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VolumeClaimSpec {
    /// Absent for the default class; empty for no class.
    pub storage_class: Option<At<Sym>>,
    pub volume_name: Option<At<Sym>>,
    /// The access mode ReadWriteOncePod.
    pub single_pod: bool,
    pub origin: Origin,
}

/// A PersistentVolumeClaim.
#[derive(Clone, Debug, Default)]
pub struct VolumeClaim {
    pub meta: Meta,
    pub spec: VolumeClaimSpec,
    /// The annotation `pv.kubernetes.io/bind-completed`, or the phase that follows from it.
    pub bind_completed: bool,
    /// Whether the object came from a cluster: it has a `status.phase`, `uid` or `resourceVersion`.
    pub live: bool,
    pub lost: bool,
}

/// A PersistentVolume.
#[derive(Clone, Debug, Default)]
pub struct Volume {
    pub meta: Meta,
    /// The CSI driver; in-tree EBS counts as `ebs.csi.aws.com`. Empty for any other source.
    pub driver: Sym,
    /// The namespace and the name in `claimRef`.
    pub claim: Option<(Sym, At<Sym>)>,
    /// Empty for no class.
    pub storage_class: Sym,
    /// A `local` or `hostPath` source.
    pub local: bool,
    /// Alternatives.
    pub node_affinity: Vec<NodeTerm>,
}

#[derive(Clone, Debug, Default)]
pub struct StorageClass {
    pub meta: Meta,
    /// `kubernetes.io/aws-ebs` counts as `ebs.csi.aws.com`.
    pub provisioner: At<Sym>,
    /// `volumeBindingMode: WaitForFirstConsumer`; the default is Immediate.
    pub waits_for_consumer: At<bool>,
    /// The annotation `storageclass.kubernetes.io/is-default-class`.
    pub is_default: bool,
    /// Alternatives, as `In` expressions.
    pub allowed_topologies: Vec<NodeTerm>,
}

#[derive(Clone, Debug, Default)]
pub struct CsiNode {
    pub meta: Meta,
    /// Each driver that has an `allocatable.count`.
    pub limits: Vec<(Sym, At<u32>)>,
}
