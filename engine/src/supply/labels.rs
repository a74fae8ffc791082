//! The well-known labels of each instance type, indexed by value.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::allocatable::Size;
use super::offerings::Offerings;
use super::{ResolvedClass, Supply, TypeSet};
use crate::base::symbol::{Sym, Symbols};
use crate::base::table::Table;
use crate::base::{Map, names};
use crate::catalog::{CapacityType, Catalog, Device, InstanceType};
use crate::manifest::model::{AmiFamily, ApiVersion};
use crate::scheduling::constraint::Constraint;

/// One label, for all types.
#[derive(Debug)]
pub struct LabelIndex {
    pub key: Sym,
    values: Vec<Sym>,
    /// Where each type's run of `values` ends.
    ends: Vec<u32>,
    holders: Vec<(Sym, TypeSet)>,
    lacking: TypeSet,
}

impl LabelIndex {
    fn new<I: IntoIterator<Item = Sym>>(
        key: Sym,
        count: usize,
        mut values_of: impl FnMut(usize) -> I,
    ) -> Arc<Self> {
        let lacking = TypeSet::with_capacity(count);
        let mut index = Self { key, values: Vec::new(), ends: Vec::new(), holders: Vec::new(), lacking };
        let mut slots = Table::default();
        for position in 0..count {
            let start = index.values.len();
            for value in values_of(position) {
                let slot = slots.extended(0, value.index()) - 1;
                if slot == index.holders.len() {
                    index.holders.push((value, TypeSet::with_capacity(count)));
                }
                if !index.holders[slot].1.put(position) {
                    index.values.push(value);
                }
            }
            index.lacking.set(position, index.values.len() == start);
            index.ends.push(index.values.len() as u32);
        }
        Arc::new(index)
    }

    pub fn values(&self, position: usize) -> &[Sym] {
        let start = position.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.values[start as usize..self.ends[position] as usize]
    }

    pub fn values_among<'a>(&'a self, types: &'a TypeSet) -> impl Iterator<Item = Sym> + 'a {
        self.holders.iter().filter(|(_, holders)| !holders.is_disjoint(types)).map(|(value, _)| *value)
    }

    pub fn matching(&self, constraint: &Constraint, symbols: &Symbols) -> TypeSet {
        let mut matching = self.lacking.clone();
        if !constraint.is_negative() {
            matching.clear();
        }
        for (_, holders) in self.holders.iter().filter(|(value, _)| constraint.allows(*value, symbols)) {
            matching.union_with(holders);
        }
        matching
    }
}

type Text = fn(&InstanceType) -> Option<&str>;
type Number = fn(&InstanceType) -> Option<u32>;

const TEXTS: [(Sym, Text); 14] = [
    (names::INSTANCE_TYPE, |info| Some(&info.name)),
    (names::ARCH, |info| Some(&info.arch)),
    (names::INSTANCE_FAMILY, |info| Some(info.name.split_once('.')?.0)),
    (names::INSTANCE_SIZE, |info| Some(info.name.split_once('.')?.1)),
    (names::INSTANCE_CATEGORY, |info| Some(category_and_generation(&info.name)?.0)),
    (names::INSTANCE_GENERATION, |info| Some(category_and_generation(&info.name)?.1)),
    (names::INSTANCE_FLEX, |info| Some(truth(info.name.split('.').next()?.contains("-flex")))),
    (names::CPU_MANUFACTURER, |info| Some(&info.cpu_manufacturer)),
    (names::HYPERVISOR, |info| Some(&info.hypervisor)),
    (names::ENCRYPTION_IN_TRANSIT, |info| Some(truth(info.encryption_in_transit))),
    (names::GPU_NAME, |info| Some(&only(&info.gpus)?.name)),
    (names::GPU_MANUFACTURER, |info| Some(&only(&info.gpus)?.manufacturer)),
    (names::ACCELERATOR_NAME, |info| Some(&only(&info.accelerators)?.name)),
    (names::ACCELERATOR_MANUFACTURER, |info| Some(&only(&info.accelerators)?.manufacturer)),
];

const NUMBERS: [(Sym, Number); 9] = [
    (names::INSTANCE_CPU, |info| Some(info.vcpus)),
    (names::INSTANCE_MEMORY, |info| Some(info.memory_mib)),
    (names::CPU_CLOCK, |info| Some(info.clock_mhz)),
    (names::LOCAL_NVME, |info| info.instance_store_gb.filter(|_| info.nvme)),
    (names::EBS_BANDWIDTH, |info| info.ebs_mbps),
    (names::NETWORK_BANDWIDTH, |info| info.network_mbps),
    (names::GPU_COUNT, |info| Some(only(&info.gpus)?.count)),
    (names::GPU_MEMORY, |info| Some(only(&info.gpus)?.memory_mib)),
    (names::ACCELERATOR_COUNT, |info| Some(only(&info.accelerators)?.count)),
];

fn truth(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

fn only(devices: &[Device]) -> Option<&Device> {
    devices.first().filter(|_| devices.len() == 1)
}

/// The leading letters and the digits after them, past a memory size as in `u-6tb1`.
pub fn category_and_generation(name: &str) -> Option<(&str, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (category, rest) = name.split_at(name.find(|c: char| !c.is_ascii_lowercase())?);
    let after_size =
        rest.strip_prefix('-').and_then(|rest| rest.trim_start_matches(is_digit).strip_prefix("tb"));
    let rest = after_size.unwrap_or(rest);
    let generation = &rest[..rest.find(|c| !is_digit(c))?];
    (!category.is_empty() && !generation.is_empty()).then_some((category, generation))
}

/// The labels that no node class changes.
pub fn of_catalog(catalog: &Catalog, symbols: &mut Symbols) -> Vec<Arc<LabelIndex>> {
    let (types, count) = (&catalog.types, catalog.types.len());
    let region = symbols.intern(&catalog.region);
    let mut labels = alloc::vec![
        LabelIndex::new(names::REGION, count, |_| [region]),
        LabelIndex::new(names::TENANCY, count, |_| [names::DEFAULT, names::DEDICATED]),
    ];
    for (key, text) in TEXTS {
        labels
            .push(LabelIndex::new(key, count, |index| text(&types[index]).map(|text| symbols.intern(text))));
    }
    let mut numbers: Map<u32, Sym> = Map::default();
    for (key, number) in NUMBERS {
        labels.push(LabelIndex::new(key, count, |index| {
            number(&types[index])
                .map(|number| *numbers.entry(number).or_insert_with(|| symbols.intern_number(number)))
        }));
    }
    labels
}

pub fn windows_build(family: AmiFamily) -> Option<&'static str> {
    match family {
        AmiFamily::Windows2019 => Some("10.0.17763"),
        AmiFamily::Windows2022 => Some("10.0.20348"),
        AmiFamily::Windows2025 => Some("10.0.26100"),
        _ => None,
    }
}

pub fn of_class(
    supply: &Supply,
    resolved: &ResolvedClass,
    sizes: &[Size],
    offerings: &Offerings,
    symbols: &mut Symbols,
) -> Vec<Arc<LabelIndex>> {
    let (types, count) = (&supply.catalog.types, sizes.len());
    let build = windows_build(resolved.class.ami_family.value).map(|build| symbols.intern(build));
    let slots = |index| offerings.of(index).iter().map(|offer| offerings.slot(offer));
    let zones = |index| slots(index).filter(|slot| slot.has_subnet && slot.reservation.is_none());
    let mut labels = alloc::vec![
        LabelIndex::new(names::WINDOWS_BUILD, count, |_| build),
        LabelIndex::new(names::OS, count, |index| match build {
            Some(_) => (types[index].arch == "amd64").then_some(names::WINDOWS),
            None => Some(names::LINUX),
        }),
        LabelIndex::new(names::ZONE, count, |index| zones(index).map(|slot| slot.zone)),
        LabelIndex::new(names::ZONE_ID, count, |index| zones(index).map(|slot| slot.zone_id)),
        LabelIndex::new(names::CAPACITY_TYPE, count, |index| {
            let reserved =
                slots(index).any(|slot| slot.reservation.is_some()).then_some(CapacityType::Reserved);
            types[index].capacity_types.iter().copied().chain(reserved).map(super::offerings::capacity_label)
        }),
    ];
    for key in [names::RESERVATION_ID, names::RESERVATION_TYPE, names::RESERVATION_INTERRUPTIBLE] {
        let reserved = |index| slots(index).take_while(|_| offerings.has_reservations());
        labels.push(LabelIndex::new(key, count, |index| {
            reserved(index).filter_map(move |slot| slot.label(key))
        }));
    }
    if let Some(group) = &resolved.placement_group {
        labels.push(LabelIndex::new(names::PLACEMENT_GROUP, count, |_| [group.id]));
        // EC2 allows seven.
        let partitions: Vec<Sym> = (1..=group.partitions.min(7)).map(|n| symbols.intern_number(n)).collect();
        if &symbols[group.strategy] == "partition" && !partitions.is_empty() {
            labels.push(LabelIndex::new(names::PLACEMENT_PARTITION, count, |_| partitions.iter().copied()));
        }
    }
    if resolved.class.api.value == ApiVersion::V1alpha5 {
        labels.push(LabelIndex::new(names::INSTANCE_PODS, count, |index| {
            [symbols.intern_number(sizes[index].capacity.get(names::PODS).ceil_units())]
        }));
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::category_and_generation;

    #[test]
    fn category_and_generation_come_from_the_name() {
        for (name, expected) in [
            ("m5.large", Some(("m", "5"))),
            ("inf2.xlarge", Some(("inf", "2"))),
            ("c7i-flex.large", Some(("c", "7"))),
            ("u-6tb1.56xlarge", Some(("u", "1"))),
            ("u7in-16tb.224xlarge", Some(("u", "7"))),
            ("mac-m4.metal", None),
        ] {
            assert_eq!(category_and_generation(name), expected, "{name}");
        }
    }
}
