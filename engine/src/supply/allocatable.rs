//! From an instance type's hardware to the capacity and allocatable that Karpenter expects.

use super::labels::{category_and_generation, windows_build};
use super::{ResolvedClass, auto_mode};
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::catalog::InstanceType;
use crate::manifest::model::{AmiFamily, Amount, Threshold};
use crate::scheduling::resources::Resources;
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub struct Size {
    pub capacity: Resources,
    pub allocatable: Resources,
}

/// The sum behind one resource's allocatable. Origins are those of the settings that changed it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Breakdown {
    pub hardware: At<Quantity>,
    /// Memory that the hypervisor and the kernel keep.
    pub vm_overhead: Quantity,
    pub kube_reserved: At<Quantity>,
    pub system_reserved: At<Quantity>,
    pub eviction: At<Quantity>,
}

impl Breakdown {
    fn capacity(&self) -> Quantity {
        self.hardware.value - self.vm_overhead
    }

    fn allocatable(&self) -> Quantity {
        self.capacity() - self.kube_reserved.value - self.system_reserved.value - self.eviction.value
    }
}

/// The parts of a node class and of the settings that size a node.
pub struct Sizing<'a> {
    resolved: &'a ResolvedClass,
    settings: &'a Settings,
    family: AmiFamily,
    windows: bool,
    volume: At<Quantity>,
}

impl<'a> Sizing<'a> {
    pub fn new(resolved: &'a ResolvedClass, settings: &'a Settings, symbols: &Symbols) -> Self {
        let family = resolved.class.ami_family.value;
        let windows = windows_build(family).is_some();
        let devices = &resolved.class.block_devices;
        let named = |name: &str| devices.iter().find(|device| &symbols[device.name.value] == name);
        let auto = resolved.class.auto_mode;
        let own = match family {
            _ if auto => devices.first(),
            AmiFamily::Al2 | AmiFamily::Al2023 => named("/dev/xvda"),
            AmiFamily::Bottlerocket => named("/dev/xvdb"),
            AmiFamily::Custom => devices.last(),
            _ => named("/dev/sda1"),
        };
        let root = devices.iter().find_map(|device| Some((device.root?, device.size)));
        let volume = root
            .and_then(|(flag, size)| Some(At::new(size?.value, flag)))
            .or_else(|| own?.size)
            .or(auto.then(|| At::assumed(auto_mode::default_volume())))
            .unwrap_or(At::assumed(Quantity::gibi(if windows { 50 } else { 20 })));
        Self { resolved, settings, family, windows, volume }
    }

    pub fn size(&self, info: &InstanceType) -> Size {
        let mut capacity = self.devices(info);
        let mut allocatable = capacity.clone();
        for resource in crate::scheduling::resources::CORE {
            let breakdown = self.breakdown(info, resource);
            capacity.set(resource, breakdown.capacity());
            allocatable.set(resource, breakdown.allocatable());
        }
        Size { capacity, allocatable }
    }

    /// For a core resource; zero for any other.
    pub fn breakdown(&self, info: &InstanceType, resource: Sym) -> Breakdown {
        let kubelet = &self.resolved.kubelet;
        let mut sum = Breakdown::default();
        match resource {
            names::PODS => return Breakdown { hardware: self.pods(info), ..sum },
            names::CPU => {
                sum.hardware.value = Quantity::units(info.vcpus.into());
                sum.kube_reserved.value = reserved_cpu(info.vcpus.into());
            }
            names::MEMORY => {
                // Graviton kernels set 64 MiB aside for contiguous allocations.
                let contiguous = if info.arch == "arm64" { 64 } else { 0 };
                let visible = i64::from(info.memory_mib) - contiguous;
                sum.hardware.value = Quantity::mebi(info.memory_mib.into());
                sum.vm_overhead =
                    Quantity::mebi(contiguous + ceil(visible as f64 * self.settings.vm_memory_overhead));
                let pods = if self.windows || self.family == AmiFamily::Bottlerocket {
                    self.pods(info).value.ceil_units()
                } else {
                    self.eni_pods(info, 0)
                };
                sum.kube_reserved.value = Quantity::mebi(11 * pods + 255);
                sum.eviction.value = Quantity::mebi(100);
            }
            names::EPHEMERAL_STORAGE => {
                sum.hardware = match self.resolved.class.raid0.zip(info.instance_store_gb) {
                    Some((origin, size)) => At::new(Quantity::units(i64::from(size) * 1_000_000_000), origin),
                    None if self.resolved.class.auto_mode => {
                        auto_mode::local_storage(info, self.volume.value).map_or(self.volume, At::assumed)
                    }
                    None => self.volume,
                };
                sum.kube_reserved.value = Quantity::gibi(1);
                sum.eviction.value = percent_of(sum.hardware.value, Quantity::units(10));
            }
            _ => return sum,
        }
        let configured = |amounts: &[Amount]| {
            let amount = amounts.iter().find(|amount| amount.resource == resource)?;
            Some(At::new(amount.quantity, amount.origin))
        };
        sum.kube_reserved = configured(&kubelet.kube_reserved).unwrap_or(sum.kube_reserved);
        sum.system_reserved = configured(&kubelet.system_reserved).unwrap_or_default();
        if let Some((_, threshold)) = kubelet.eviction_hard.iter().find(|(signal, _)| *signal == resource) {
            let value = match threshold.value {
                Threshold::Absolute(quantity) => quantity,
                // The kubelet takes 100% to switch the signal off.
                Threshold::Percent(percent) if percent == Quantity::units(100) => Quantity::ZERO,
                Threshold::Percent(percent) => percent_of(sum.capacity(), percent),
            };
            sum.eviction = At::new(value, threshold.origin);
        }
        sum
    }

    fn eni_pods(&self, info: &InstanceType, reserved: u32) -> i64 {
        let interfaces = &self.resolved.class.network_interfaces;
        let efa_only =
            interfaces.iter().filter(|interface| interface.efa_only && interface.card == 0).count();
        match i64::from(info.enis) - i64::from(reserved) - efa_only as i64 {
            ..=0 => 0,
            usable => usable * (i64::from(info.ipv4_per_eni) - 1) + 2,
        }
    }

    fn pods(&self, info: &InstanceType) -> At<Quantity> {
        let kubelet = &self.resolved.kubelet;
        let (mut pods, mut origin) = match kubelet.max_pods {
            Some(max_pods) => (max_pods.value.into(), max_pods.origin),
            None if self.windows => (110, Origin::NONE),
            None if self.resolved.class.auto_mode => {
                (self.eni_pods(info, 0).min(auto_mode::MOST_PODS), Origin::NONE)
            }
            None => (self.eni_pods(info, self.settings.reserved_enis), Origin::NONE),
        };
        if let Some(per_core) = kubelet.pods_per_core.filter(|_| self.family != AmiFamily::Bottlerocket) {
            let cap = i64::from(per_core.value) * i64::from(info.vcpus);
            if (1..pods).contains(&cap) {
                (pods, origin) = (cap, per_core.origin);
            }
        }
        At::new(Quantity::units(pods), origin)
    }

    fn devices(&self, info: &InstanceType) -> Resources {
        let gpus = |maker: &str| -> u32 {
            info.gpus.iter().filter(|gpu| gpu.manufacturer == maker).map(|gpu| gpu.count).sum()
        };
        let neurons = || info.accelerators.iter().filter(|device| device.neuron_cores > 0);
        let interfaces = &self.resolved.class.network_interfaces;
        let efas = match interfaces.as_slice() {
            [] => info.efas,
            listed => listed.iter().filter(|interface| interface.efa_only).count() as u32,
        };
        let listed = info.in_interface_table();
        let windows = listed && self.windows && info.arch == "amd64";
        let mut devices = Resources::default();
        for (resource, count) in [
            (names::NVIDIA_GPU, gpus("nvidia")),
            (names::AMD_GPU, gpus("amd")),
            (names::GAUDI, gpus("habana")),
            (names::NEURON, neurons().map(|device| device.count).sum()),
            (
                names::NEURON_CORE,
                neurons().next().map_or(0, |first| first.count.saturating_mul(first.neuron_cores)),
            ),
            (names::EFA, efas),
            (names::POD_ENI, if listed { info.pod_enis } else { 0 }),
            (names::PRIVATE_IPV4, if windows { info.ipv4_per_eni.saturating_sub(1) } else { 0 }),
        ] {
            devices.set(resource, Quantity::units(count.into()));
        }
        devices
    }
}

/// 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
fn reserved_cpu(cores: i64) -> Quantity {
    let within = |from: i64, to: i64| cores.clamp(from, to) - from;
    Quantity(within(0, 1) * 60 + within(1, 2) * 10 + within(2, 4) * 5 + within(4, i64::MAX) * 5 / 2)
}

/// In floating point, like Karpenter, whose rounding shows in the last byte.
fn percent_of(bytes: Quantity, percent: Quantity) -> Quantity {
    Quantity::units(ceil(bytes.ceil_units() as f64 / 100.0 * (percent.0 as f64 / 1000.0)))
}

fn ceil(value: f64) -> i64 {
    let whole = value as i64;
    whole.saturating_add(i64::from((whole as f64) < value))
}

/// About how many EBS volumes the CSI driver would let a new node attach, after its root volume.
pub fn ebs_attach_limit(info: &InstanceType) -> u32 {
    let generation = category_and_generation(&info.name).and_then(|(_, digits)| digits.parse().ok());
    match (info.hypervisor.as_str(), generation.unwrap_or(0_u32), info.vcpus) {
        ("xen", _, _) => 39,
        // Until the seventh generation, volumes share 28 slots with network interfaces.
        (_, ..7, _) => 26,
        (_, _, ..64) => 31,
        (_, _, ..96) => 47,
        (_, _, ..128) => 63,
        (_, _, ..192) => 87,
        _ => 127,
    }
}
