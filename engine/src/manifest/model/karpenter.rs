//! NodePools and EC2NodeClasses of every version, overlays and buffers.

use alloc::vec::Vec;

use super::{Amount, Disruption, Expression, Labels, Lifetime, Meta, ObjectRef, Stamp, Taint};
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::catalog::Price;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApiVersion {
    /// Provisioner and AWSNodeTemplate.
    V1alpha5,
    V1beta1,
    #[default]
    V1,
}

impl ApiVersion {
    pub fn is_alpha(self) -> bool {
        self == Self::V1alpha5
    }
}

/// A NodePool or a Provisioner.
#[derive(Clone, Debug, Default)]
pub struct NodePool {
    pub meta: Meta,
    pub api: At<ApiVersion>,
    pub weight: Option<At<u32>>,
    /// Set on a static pool.
    pub replicas: Option<At<u32>>,
    pub limits: Vec<Amount>,
    /// The template's labels.
    pub labels: Labels,
    pub requirements: Vec<Expression>,
    /// What a Provisioner's webhook adds. Their origin is `spec.requirements`, or else `spec`.
    pub default_requirements: Vec<Expression>,
    pub taints: Vec<Taint>,
    pub startup_taints: Vec<Taint>,
    /// The name in `nodeClassRef` or `providerRef`. An inline `provider` is read as a class of its
    /// own, which this names.
    pub node_class: Option<At<Sym>>,
    /// The group of its `nodeClassRef`, if that is EKS Auto Mode's.
    pub auto_mode: Option<Origin>,
    /// Before v1, the kubelet's settings are the pool's.
    pub kubelet: Option<Kubelet>,
    /// Set on a pool that is rebuilt from a log, whose limit of 0 then stands for this.
    pub shut: Option<Shut>,
    pub disruption: Disruption,
    pub lifetime: Lifetime,
    pub stamp: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shut {
    AtLimits,
    TypesUnknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AmiFamily {
    Al2,
    #[default]
    Al2023,
    Bottlerocket,
    Ubuntu,
    Custom,
    Windows2019,
    Windows2022,
    Windows2025,
}

impl AmiFamily {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Al2 => "AL2",
            Self::Al2023 => "AL2023",
            Self::Bottlerocket => "Bottlerocket",
            Self::Ubuntu => "Ubuntu",
            Self::Custom => "Custom",
            Self::Windows2019 => "Windows2019",
            Self::Windows2022 => "Windows2022",
            Self::Windows2025 => "Windows2025",
        }
    }
}

/// An EC2NodeClass or an AWSNodeTemplate. The default is the class that dryfit assumes.
#[derive(Clone, Debug, Default)]
pub struct NodeClass {
    pub meta: Meta,
    pub api: At<ApiVersion>,
    /// Read from a Provisioner's inline `provider`, and named so that no other class can clash.
    pub inline: bool,
    /// EKS Auto Mode's NodeClass. Its one block device is `ephemeralStorage`.
    pub auto_mode: bool,
    /// `amiFamily` if set, else the alias's, else that API version's default.
    pub ami_family: At<AmiFamily>,
    /// Terms that select images by id, name, tags or SSM parameter, so dryfit cannot see them.
    pub custom_images: Option<Origin>,
    /// The requirements of each of `status.amis`.
    pub images: Vec<At<Vec<Expression>>>,
    pub subnet_terms: Vec<SelectorTerm>,
    /// `status.subnets`.
    pub subnets: Vec<Subnet>,
    pub kubelet: Option<Kubelet>,
    pub block_devices: Vec<BlockDevice>,
    /// `instanceStorePolicy: RAID0`.
    pub raid0: Option<Origin>,
    pub network_interfaces: Vec<NetworkInterface>,
    /// `cpuOptions.nestedVirtualization: enabled`.
    pub nested_virtualization: Option<Origin>,
    pub connection_tracking: Option<Origin>,
    pub reservation_terms: Vec<SelectorTerm>,
    /// `status.capacityReservations`.
    pub reservations: Vec<Reservation>,
    pub placement_group: Option<SelectorTerm>,
    /// A Ready condition that is False, with its message.
    pub not_ready: Option<At<Sym>>,
}

impl NodeClass {
    pub fn of_auto_mode(meta: Meta) -> Self {
        Self { meta, auto_mode: true, ami_family: At::assumed(AmiFamily::Bottlerocket), ..Self::default() }
    }
}

/// Whose pools and classes the input has, refused ones included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Providers {
    pub karpenter_pool: bool,
    pub auto_mode_pool: bool,
    pub auto_mode_class: bool,
}

impl Providers {
    pub fn only_auto_mode(self) -> bool {
        (self.auto_mode_pool || self.auto_mode_class) && !self.karpenter_pool
    }
}

/// Terms are alternatives, and a term's fields must all hold. A tag's value may be a glob.
#[derive(Clone, Debug, Default)]
pub struct SelectorTerm {
    pub id: Sym,
    pub name: Sym,
    pub tags: Labels,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Subnet {
    pub id: Sym,
    /// One of the name and the id may be empty.
    pub zone: At<Sym>,
    pub zone_id: Sym,
    pub tags: Labels,
    pub free_addresses: Option<At<u32>>,
}

#[derive(Clone, Debug, Default)]
pub struct Reservation {
    pub id: Sym,
    pub instance_type: At<Sym>,
    pub zone: At<Sym>,
    /// Instances left. A class's status does not say.
    pub count: Option<u32>,
    pub tags: Labels,
    pub capacity_block: bool,
    pub interruptible: bool,
    pub expiring: bool,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Kubelet {
    pub max_pods: Option<At<u32>>,
    pub pods_per_core: Option<At<u32>>,
    pub kube_reserved: Vec<Amount>,
    pub system_reserved: Vec<Amount>,
    /// `memory.available` as `memory`, and `nodefs.available` as `ephemeral-storage`.
    pub eviction_hard: Vec<(Sym, At<Threshold>)>,
    pub eviction_soft: Vec<(Sym, At<Threshold>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threshold {
    Absolute(Quantity),
    /// `7.5%` is 7500m.
    Percent(Quantity),
}

#[derive(Clone, Debug, Default)]
pub struct BlockDevice {
    pub name: At<Sym>,
    pub size: Option<At<Quantity>>,
    /// `rootVolume: true`.
    pub root: Option<Origin>,
}

#[derive(Clone, Debug, Default)]
pub struct NetworkInterface {
    pub card: u32,
    pub device: u32,
    pub efa_only: bool,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct NodeOverlay {
    pub meta: Meta,
    pub weight: u32,
    pub requirements: Vec<Expression>,
    pub price: Option<At<PriceChange>>,
    pub capacity: Vec<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriceChange {
    Set(Price),
    /// Millionths of the currency.
    Add(i64),
    /// `-12.5%` is -12500m.
    Percent(Quantity),
}

#[derive(Clone, Debug, Default)]
pub struct CapacityBuffer {
    pub meta: Meta,
    pub pod_template: Option<At<Sym>>,
    pub scalable: Option<ObjectRef>,
    pub replicas: Option<At<u32>>,
    pub percentage: Option<At<u32>>,
    pub limits: Vec<Amount>,
}

/// A field that no update may change.
#[derive(Clone, Debug)]
pub struct Immutable {
    /// As a `Place` names it.
    pub object: Sym,
    pub rule: UpdateRule,
    /// Equal for two objects if the rule allows one to become the other.
    pub value: At<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UpdateRule {
    Replicas,
    ClassGroup,
    ClassKind,
    ClaimSpec,
    Role,
}
