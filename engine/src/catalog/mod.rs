//! What EC2 sells in one region: instance types, zones, offerings and prices.

mod builtin;
mod pod_eni;
mod snapshot;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::{Deserialize, Serialize};

pub use builtin::{REGIONS, Region};
pub use snapshot::{FORMAT_VERSION, MAX_TYPES, MAX_ZONES, SnapshotError, SnapshotFault};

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

impl Catalog {
    /// The type with this name.
    pub fn instance_type(&self, name: &str) -> Option<&InstanceType> {
        let index = self.types.binary_search_by(|it| it.name.as_str().cmp(name));
        index.ok().map(|index| &self.types[index])
    }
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

impl InstanceType {
    /// Whether Karpenter's built-in table of interface limits has it. Any other type gets neither
    /// `pod-eni` nor `PrivateIPv4Address`.
    pub fn in_interface_table(&self) -> bool {
        const ABSENT: [&str; 11] =
            ["c9g", "hpc", "i9g", "p7", "r9g", "t8i", "t9g", "trn2", "trn3", "x9g", "g7.metal"];
        const ABSENT_AS_METAL: [&str; 6] = ["8gb", "8gn", "8ib", "8idb", "8idn", "8in"];
        let metal =
            self.name.split_once(".metal").and_then(|(family, _)| family.strip_prefix(['c', 'm', 'r']));
        !ABSENT.iter().any(|start| self.name.starts_with(start))
            && metal.is_none_or(|series| !ABSENT_AS_METAL.contains(&series) || self.name.starts_with("c8in."))
    }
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    /// A million an hour: millions of nodes at this price still add up within an `i64`.
    pub const MAX: Self = Self(1_000_000_000_000);

    /// Reads a plain decimal such as `0.096`, rounded to millionths and at most [`Self::MAX`].
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let mut digits = whole.bytes().chain(fraction.bytes());
        if whole.len() + fraction.len() == 0 || !digits.all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let decimals = fraction.bytes().chain(core::iter::repeat(b'0')).take(7);
        let tenths = whole
            .bytes()
            .chain(decimals)
            .try_fold(0u64, |sum, digit| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0')))?;
        Some(Self(tenths.checked_add(5)? / 10)).filter(|price| *price <= Self::MAX)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

/// The shortest decimal that is exact.
impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, mut fraction, mut width) = (self.0 / 1_000_000, self.0 % 1_000_000, 6);
        if fraction == 0 {
            return write!(f, "{whole}");
        }
        while fraction % 10 == 0 {
            fraction /= 10;
            width -= 1;
        }
        write!(f, "{whole}.{fraction:0width$}")
    }
}

#[cfg(test)]
mod tests {
    use super::Price;

    #[test]
    fn prices_read_and_print_exactly() {
        for (text, millionths, printed) in [
            ("0.096", 96_000, "0.096"),
            ("0.0960000000", 96_000, "0.096"),
            ("0.0000005", 1, "0.000001"),
            ("0.9999996", 1_000_000, "1"),
            (".5", 500_000, "0.5"),
            ("120", 120_000_000, "120"),
            ("0", 0, "0"),
        ] {
            assert_eq!(Price::parse(text), Some(Price(millionths)), "{text}");
            assert_eq!(Price(millionths).to_string(), printed);
        }
    }

    #[test]
    fn a_price_is_a_plain_bounded_decimal() {
        let huge = "9".repeat(30);
        for text in ["", ".", "-1", "+1", "1e3", "1.2.3", "$1", "1000000.1", &huge] {
            assert_eq!(Price::parse(text), None, "{text}");
        }
    }
}
