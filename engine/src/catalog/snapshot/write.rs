//! Writes a snapshot.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use super::{
    CREDIT_COLUMNS, EMPTY, END, ESTIMATED, FORMAT_VERSION, MAGIC, OFFERING_COLUMNS, REGION_COLUMNS,
    TYPE_COLUMNS, UNPUBLISHED, ZONE_COLUMNS, short_zone_id,
};
use crate::catalog::{CapacityType, Catalog, Device, InstanceType, Offering, PriceSource, Zone};

/// The text that [`Catalog::parse`] reads back.
impl Display for Catalog {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{MAGIC} {FORMAT_VERSION}")?;
        writeln!(
            f,
            "# Prices are hourly. {ESTIMATED} marks an estimate, and {UNPUBLISHED} an estimate where AWS publishes no price."
        )?;

        table(f, "region", REGION_COLUMNS, [[&self.region, &self.currency]])?;
        let credits = self.credits.iter().map(|it| [&it.subject, &it.source, &it.licence, &it.date]);
        table(f, "credits", CREDIT_COLUMNS, credits)?;
        let zones = self.zones.iter().map(|it| [it.id.clone(), it.name.clone(), flag(it.local)]);
        table(f, "zones", ZONE_COLUMNS, zones)?;
        table(f, "types", TYPE_COLUMNS, self.types.iter().map(type_row))?;
        let zone_ids = zone_ids(&self.zones);
        let offerings = self.types.iter().flat_map(|it| offering_rows(it, &zone_ids));
        table(f, "offerings", OFFERING_COLUMNS, offerings)?;
        writeln!(f, "\n{END}")
    }
}

fn table<const N: usize>(
    f: &mut Formatter<'_>,
    name: &str,
    columns: [&str; N],
    rows: impl IntoIterator<Item = [impl AsRef<str>; N]>,
) -> fmt::Result {
    writeln!(f, "\n[{name}]\n{}", columns.join("\t"))?;
    for row in rows {
        let cells = row.map(|cell| match cell.as_ref().replace(char::is_control, " ").trim_ascii() {
            "" => String::from(EMPTY),
            text => text.into(),
        });
        // In the first column, `#` would make a comment of the row.
        let margin = if cells[0].starts_with('#') { " " } else { "" };
        writeln!(f, "{margin}{}", cells.join("\t"))?;
    }
    Ok(())
}

fn type_row(it: &InstanceType) -> [String; TYPE_COLUMNS.len()] {
    let optional = |value: Option<u32>| value.map(|it| it.to_string()).unwrap_or_default();
    let capacity_types: Vec<_> = it.capacity_types.iter().map(|it| it.as_str()).collect();
    [
        it.name.clone(),
        it.arch.clone(),
        it.vcpus.to_string(),
        it.memory_mib.to_string(),
        it.cpu_manufacturer.clone(),
        it.clock_mhz.to_string(),
        it.hypervisor.clone(),
        flag(it.encryption_in_transit),
        optional(it.instance_store_gb),
        flag(it.nvme),
        optional(it.ebs_mbps),
        optional(it.network_mbps),
        it.enis.to_string(),
        it.ipv4_per_eni.to_string(),
        it.network_cards.to_string(),
        it.pod_enis.to_string(),
        it.efas.to_string(),
        devices(&it.gpus),
        devices(&it.accelerators),
        it.placement_strategies.join(","),
        flag(it.nested_virtualization),
        capacity_types.join(","),
    ]
}

fn flag(value: bool) -> String {
    if value { "y" } else { "n" }.into()
}

fn devices(devices: &[Device]) -> String {
    let device = |Device { manufacturer, name, count, memory_mib, neuron_cores }: &Device| {
        format!("{manufacturer}:{name}:{count}:{memory_mib}:{neuron_cores}")
    };
    devices.iter().map(device).collect::<Vec<_>>().join(",")
}

/// Each zone's short id, or its whole id where the short one could mean another zone.
fn zone_ids(zones: &[Zone]) -> Vec<&str> {
    let claims = |short| zones.iter().filter(|it| it.id == short || short_zone_id(&it.id) == short).count();
    (zones.iter())
        .map(|zone| match short_zone_id(&zone.id) {
            short if short.len() > 1 && claims(short) == 1 => short,
            _ => zone.id.as_str(),
        })
        .collect()
}

/// One row for each group of zones with the same prices.
fn offering_rows(instance_type: &InstanceType, zone_ids: &[&str]) -> Vec<[String; OFFERING_COLUMNS.len()]> {
    let mut groups: Vec<(Vec<&str>, [String; 3])> = Vec::new();
    for (zone, id) in (0..).zip(zone_ids) {
        let prices = CapacityType::ALL.map(|kind| {
            let mut offerings = instance_type.offerings.iter();
            let offering = offerings.find(|it| it.zone == zone && it.capacity_type == kind);
            offering.map(price).unwrap_or_default()
        });
        if prices.iter().all(String::is_empty) {
            continue;
        }
        match groups.iter_mut().find(|(_, same)| *same == prices) {
            Some((ids, _)) => ids.push(id),
            None => groups.push((alloc::vec![id], prices)),
        }
    }
    (groups.into_iter())
        .map(|(ids, [reserved, spot, on_demand])| {
            [instance_type.name.clone(), ids.join(","), reserved, spot, on_demand]
        })
        .collect()
}

fn price(offering: &Offering) -> String {
    match offering.price_source {
        PriceSource::Listed => offering.price.to_string(),
        PriceSource::Estimated => format!("{ESTIMATED}{}", offering.price),
        PriceSource::Unpublished => format!("{UNPUBLISHED}{}", offering.price),
    }
}
