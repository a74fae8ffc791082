//! What EC2 has said that no object records. It is lost in a restart, and learnt again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use dryfit_engine::catalog::CapacityType;
use dryfit_engine::live::{self, Object};
use kube::ResourceExt;

use crate::api::node_class::Ec2NodeClass;
use crate::aws::{Resolution, Unavailable};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Shortage {
    Offerings(live::Unavailable),
    Subnet(String),
    Reservation(String),
}

struct Resolved {
    uid: Option<String>,
    generation: Option<i64>,
    /// The class with the status that was found, where that is not written to it.
    object: Option<Object>,
    facts: live::Account,
}

#[derive(Default)]
pub struct Account {
    /// By name.
    classes: BTreeMap<String, Resolved>,
    /// Each with its end.
    shortages: BTreeMap<Shortage, Instant>,
}

impl Account {
    pub fn learn(&mut self, class: &Ec2NodeClass, resolution: &Resolution, object: Option<Object>) {
        let name = class.name_any();
        let mut facts = self.classes.remove(&name).map(|it| it.facts).unwrap_or_default();
        // Where a call failed, what was known stands.
        if resolution.errors.is_empty() {
            facts = live::Account::default();
        }
        facts.free_addresses.extend(resolution.free_addresses.clone());
        facts.reservations.extend(resolution.reservation_counts.clone());
        if let Some(group) = &resolution.placement_group {
            facts.placement_groups = vec![live::PlacementGroup {
                id: group.id.clone(),
                name: group.name.clone(),
                strategy: group.strategy.clone(),
                partitions: group.partitions.unwrap_or(0),
            }];
        }
        self.classes.insert(
            name,
            Resolved { uid: class.uid(), generation: class.metadata.generation, object, facts },
        );
    }

    pub fn retain_classes(&mut self, exists: impl Fn(&str) -> bool) {
        self.classes.retain(|name, _| exists(name));
    }

    fn current(&self, class: &Ec2NodeClass) -> Option<&Resolved> {
        let known = self.classes.get(&class.name_any())?;
        ((&known.uid, known.generation) == (&class.metadata.uid, class.metadata.generation)).then_some(known)
    }

    /// Whether this generation of it has been resolved.
    pub fn knows(&self, class: &Ec2NodeClass) -> bool {
        self.current(class).is_some()
    }

    pub fn resolved(&self, class: &Ec2NodeClass) -> Option<Object> {
        self.current(class)?.object.clone()
    }

    pub fn avoid(&mut self, class: &Ec2NodeClass, failed: Vec<Unavailable>, time: Duration) {
        let subnets = class.status.iter().flat_map(|it| &it.subnets);
        let shortages = failed.into_iter().flat_map(|it| match it {
            Unavailable::Offering { instance_type, zone, capacity_type } => {
                let (instance_type, zone, capacity_type) =
                    (Some(instance_type), Some(zone), Some(capacity_type));
                vec![Shortage::Offerings(live::Unavailable { instance_type, zone, capacity_type })]
            }
            Unavailable::Spot => {
                vec![Shortage::Offerings(live::Unavailable {
                    capacity_type: Some(CapacityType::Spot),
                    ..Default::default()
                })]
            }
            Unavailable::Zone { zone } => subnets
                .clone()
                .filter(|it| it.zone == zone)
                .map(|it| Shortage::Subnet(it.id.clone()))
                .collect(),
            Unavailable::Reservation { id } => vec![Shortage::Reservation(id)],
        });
        self.shortages.extend(shortages.map(|it| (it, Instant::now() + time)));
    }

    /// Until the class is resolved again.
    pub fn take_from(&mut self, reservation: &str) {
        let counts = self.classes.values_mut().filter_map(|it| it.facts.reservations.get_mut(reservation));
        counts.for_each(|left| *left = left.saturating_sub(1));
    }

    /// Forgets those that are over.
    pub fn count_shortages(&mut self) -> usize {
        let now = Instant::now();
        self.shortages.retain(|_, end| *end > now);
        self.shortages.len()
    }

    pub fn for_engine(&mut self) -> live::Account {
        self.count_shortages();
        let mut account = live::Account::default();
        for Resolved { facts, .. } in self.classes.values() {
            account.free_addresses.extend(facts.free_addresses.clone());
            account.reservations.extend(facts.reservations.clone());
            account.placement_groups.extend(facts.placement_groups.clone());
        }
        for shortage in self.shortages.keys().cloned() {
            match shortage {
                Shortage::Offerings(offerings) => account.unavailable.push(offerings),
                Shortage::Subnet(id) => drop(account.free_addresses.insert(id, 0)),
                Shortage::Reservation(id) => drop(account.reservations.insert(id, 0)),
            }
        }
        account
    }
}
