//! The `dryfit/v1` Scenario.

use alloc::vec::Vec;

use super::common::{self, labels, millionths};
use super::controller::SETTINGS;
use super::node_class;
use crate::base::origin::At;
use crate::catalog::{CapacityType, Price};
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{Meta, OfferingRow, PlacementGroup, Reservation, Setting, Subnet};

pub const SPEC: Keys = keys!(region subnets offerings capacityReservations placementGroups karpenter);
pub const KARPENTER: Keys = keys!(version settings);
pub const SUBNET: Keys = keys!(zone zoneID id tags freeAddresses);
pub const OFFERING: Keys = keys!(instanceType zone capacityType available price);
pub const RESERVATION: Keys = keys!(id instanceType zone count tags reservationType interruptible);
pub const PLACEMENT_GROUP: Keys = keys!(id name strategy partitions);

pub fn scenario(root: Field, _: Meta) {
    let spec = common::spec(root).with_keys(SPEC);
    let karpenter = spec.get("karpenter").with_keys(KARPENTER);
    let region = spec.get("region").name();
    let subnets = rows(spec.get("subnets"), subnet);
    let offerings = rows(spec.get("offerings"), offering);
    let reservations = rows(spec.get("capacityReservations"), reservation);
    let placement_groups = rows(spec.get("placementGroups"), placement_group);
    let release = karpenter.get("version");
    let version = release
        .text()
        .and_then(|text| text.parse().ok().or_else(|| release.invalid("a version such as v1.14.1").none()));
    let version = version.map(|version| release.at(version));
    let settings: Vec<Setting> =
        karpenter.get("settings").with_keys(SETTINGS).entries().filter_map(setting).collect();

    let scenario = &mut root.object.reader.manifests().scenario;
    scenario.region = region.or(scenario.region);
    scenario.version = version.or(scenario.version);
    scenario.subnets.extend(subnets);
    scenario.offerings.extend(offerings);
    scenario.reservations.extend(reservations);
    scenario.placement_groups.extend(placement_groups);
    scenario.settings.retain(|earlier| settings.iter().all(|later| later.name != earlier.name));
    scenario.settings.extend(settings);
}

/// A row with a fault is dropped whole: without its misspelt key, it would match too much.
fn rows<T>(list: Field, read: fn(Field) -> Option<T>) -> Vec<T> {
    list.list(|row| {
        let faults = row.object.faults();
        read(row.present()?).filter(|_| row.object.faults() == faults)
    })
}

fn subnet(row: Field) -> Option<Subnet> {
    row.with_keys(SUBNET);
    let (zone, zone_id) = (row.get("zone"), row.get("zoneID"));
    Some(Subnet {
        id: row.get("id").sym(),
        zone_id: zone_id.sym(),
        tags: labels(row.get("tags")),
        free_addresses: row.get("freeAddresses").count_at(),
        zone: match zone_id.name() {
            Some(id) => zone.name().unwrap_or(At::new(Default::default(), id.origin)),
            None => zone.required_name()?,
        },
    })
}

fn offering(row: Field) -> Option<OfferingRow> {
    row.with_keys(OFFERING);
    let available = row.get("available");
    Some(OfferingRow {
        instance_type: row.get("instanceType").name(),
        zone: row.get("zone").name(),
        capacity_type: row.get("capacityType").choice(&CapacityType::ALL.map(|kind| (kind.as_str(), kind))),
        available: available.bool().map(|flag| available.at(flag)),
        price: price(row.get("price")),
    })
}

fn price(field: Field) -> Option<At<Option<Price>>> {
    Some(field.at(
        match field.text()? {
            "unpublished" => None,
            text => {
                Some(
                    Price(
                        millionths(text).or_else(|| {
                            field.invalid("an hourly price such as 0.08, or unpublished").none()
                        })?,
                    ),
                )
            }
        },
    ))
}

fn reservation(row: Field) -> Option<Reservation> {
    row.with_keys(RESERVATION);
    let (count, tags) = (row.get("count").count(), labels(row.get("tags")));
    Some(Reservation { count, tags, ..node_class::reservation(row, "zone")? })
}

fn placement_group(row: Field) -> Option<PlacementGroup> {
    row.with_keys(PLACEMENT_GROUP);
    if !row.get("id").is_present() {
        row.get("name").required();
    }
    let strategy = row.get("strategy").required().one_of(keys!(cluster partition spread));
    let partitions = row.get("partitions");
    let partitions = if strategy == Some("partition") { partitions.required() } else { partitions };
    Some(PlacementGroup {
        id: row.get("id").sym(),
        name: row.get("name").sym(),
        partitions: partitions.within(1, 7).unwrap_or(0),
        strategy: row.intern(strategy?),
    })
}

fn setting((name, value): (&str, Field)) -> Option<Setting> {
    let text = SETTINGS.contains(&name).then(|| value.text()).flatten()?;
    Some(Setting { name: value.intern(name), value: value.intern(text), origin: value.origin() })
}
