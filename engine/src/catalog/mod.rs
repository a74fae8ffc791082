//! What EC2 sells in one region: instance types, zones, offerings and prices.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

/// One region's snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    pub region: String,
    /// ISO 4217 code of every price in the snapshot.
    pub currency: String,
    pub credits: Vec<Credit>,
    /// Availability Zones first, then Local Zones, each by name.
    pub zones: Vec<Zone>,
    /// Sorted by name.
    pub types: Vec<InstanceType>,
}

/// Where part of a snapshot came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Credit {
    pub subject: String,
    pub source: String,
    pub licence: String,
    pub date: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    /// The same in every account, as in `use1-az4`.
    pub id: String,
    /// The name in the account that recorded the snapshot.
    pub name: String,
    pub local: bool,
}

/// The facts of DescribeInstanceTypes that Karpenter reads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InstanceType {
    pub name: String,
    /// As `kubernetes.io/arch` has it: `amd64` or `arm64`.
    pub arch: String,
    pub vcpus: u32,
    pub memory_mib: u32,
    /// Lower case with hyphens; empty if unreported.
    pub cpu_manufacturer: String,
    /// 0 if unreported.
    pub clock_mhz: u32,
    /// Empty on metal.
    pub hypervisor: String,
    pub encryption_in_transit: bool,
    pub instance_store_gb: Option<u32>,
    /// Whether the instance store is NVMe.
    pub nvme: bool,
    /// Only where EBS optimisation is on by default.
    pub ebs_mbps: Option<u32>,
    /// An estimate of Karpenter's built-in table.
    pub network_mbps: Option<u32>,
    /// Interfaces on the default network card.
    pub enis: u32,
    pub ipv4_per_eni: u32,
    pub network_cards: u32,
    /// Branch interfaces: an estimate of Karpenter's built-in table.
    pub pod_enis: u32,
    pub efas: u32,
    pub gpus: Vec<Device>,
    /// Neuron devices, or else inference accelerators.
    pub accelerators: Vec<Device>,
    /// Placement group strategies: `cluster`, `partition`, `spread`.
    pub placement_strategies: Vec<String>,
    pub nested_virtualization: bool,
    /// SupportedUsageClasses, among on-demand and spot.
    pub capacity_types: Vec<CapacityType>,
    /// By zone, then capacity type.
    pub offerings: Vec<Offering>,
}

/// A kind of GPU or accelerator. Names are lower case with hyphens, as in Karpenter's labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Device {
    pub manufacturer: String,
    pub name: String,
    pub count: u32,
    /// For each device; 0 if unreported.
    pub memory_mib: u32,
    /// Neuron cores for each device; 0 on anything but a Neuron device.
    pub neuron_cores: u32,
}

/// A type that EC2 sells in one zone, as one capacity type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offering {
    /// Index into [`Catalog::zones`].
    pub zone: u16,
    pub capacity_type: CapacityType,
    /// An estimate unless `price_source` is `Listed`.
    pub price: Price,
    pub price_source: PriceSource,
}

/// In the order that a launch prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CapacityType {
    Reserved,
    Spot,
    OnDemand,
}

impl CapacityType {
    pub const ALL: [Self; 3] = [Self::Reserved, Self::Spot, Self::OnDemand];

    /// The value of `karpenter.sh/capacity-type`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reserved => "reserved",
            Self::Spot => "spot",
            Self::OnDemand => "on-demand",
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PriceSource {
    Listed,
    /// The snapshot lacks the price, but Karpenter would have it.
    Estimated,
    /// AWS gives no price, so Karpenter treats the offering as unavailable.
    Unpublished,
}

/// An hourly price, in millionths of the snapshot's currency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Price(pub u64);

impl Price {
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 1e6
    }
}
