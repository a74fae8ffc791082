//! Reads a snapshot, and establishes the orders that [`Catalog`] promises.

use alloc::vec::Vec;

use super::table::{Cell, Tables};
use super::{
    CREDIT_COLUMNS, ESTIMATED, MAX_TYPES, MAX_ZONES, OFFERING_COLUMNS, REGION_COLUMNS, SnapshotError,
    TYPE_COLUMNS, UNPUBLISHED, ZONE_COLUMNS, short_zone_id,
};
use crate::base::Map;
use crate::base::order::Order;
use crate::catalog::{
    CapacityType, Catalog, Credit, Device, InstanceType, Offering, Price, PriceSource, Zone,
};

impl Catalog {
    /// Reads a snapshot. Rows may come in any order; unknown tables and columns are skipped.
    pub fn parse(text: &str) -> Result<Self, SnapshotError> {
        let tables = Tables::split(text)?;
        let mut catalog = Self::default();
        tables.rows("region", REGION_COLUMNS, 1, |[code, currency]| {
            if !matches!(currency.text.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'A'..=b'Z']) {
                return Err(currency.bad("a three-letter code such as USD"));
            }
            catalog.region = code.name()?;
            catalog.currency = currency.text.into();
            Ok(())
        })?;
        if catalog.region.is_empty() {
            return Err(tables.missing("region"));
        }
        tables.rows("credits", CREDIT_COLUMNS, usize::MAX, |cells| {
            let [subject, source, licence, date] = cells.map(|cell| cell.text.into());
            catalog.credits.push(Credit { subject, source, licence, date });
            Ok(())
        })?;
        catalog.zones = zones(&tables)?;
        catalog.types = types(&tables)?;
        add_offerings(&tables, &catalog.zones, &mut catalog.types)?;
        Ok(catalog)
    }
}

fn zones(tables: &Tables) -> Result<Vec<Zone>, SnapshotError> {
    let mut zones: Vec<Zone> = Vec::new();
    tables.rows("zones", ZONE_COLUMNS, MAX_ZONES, |[id, name, local]| {
        if zones.iter().any(|zone| zone.id == id.text) {
            return Err(id.duplicate("zone id"));
        }
        if zones.iter().any(|zone| zone.name == name.text) {
            return Err(name.duplicate("zone"));
        }
        zones.push(Zone { id: id.name()?, name: name.name()?, local: local.flag()? });
        Ok(())
    })?;
    if zones.is_empty() {
        return Err(tables.missing("zones"));
    }
    zones.order_by(|a, b| (a.local, &a.name).cmp(&(b.local, &b.name)));
    Ok(zones)
}

fn types(tables: &Tables) -> Result<Vec<InstanceType>, SnapshotError> {
    let mut types = Vec::new();
    let mut names = Vec::new();
    tables.rows("types", TYPE_COLUMNS, MAX_TYPES, |cells| {
        names.push(cells[0]);
        types.push(instance_type(cells)?);
        Ok(())
    })?;
    if types.is_empty() {
        return Err(tables.missing("types"));
    }
    names.order_by_key(|name| (name.text, name.line));
    if let Some(pair) = names.windows(2).find(|pair| pair[0].text == pair[1].text) {
        return Err(pair[1].duplicate("instance type"));
    }
    types.order_by(|a, b| a.name.cmp(&b.name));
    Ok(types)
}

fn instance_type(cells: [Cell; TYPE_COLUMNS.len()]) -> Result<InstanceType, SnapshotError> {
    let [
        name,
        arch,
        vcpus,
        memory_mib,
        cpu_manufacturer,
        clock_mhz,
        hypervisor,
        encryption_in_transit,
        instance_store_gb,
        nvme,
        ebs_mbps,
        network_mbps,
        enis,
        ipv4_per_eni,
        network_cards,
        pod_enis,
        efas,
        gpus,
        accelerators,
        placement_strategies,
        nested_virtualization,
        capacity_types,
    ] = cells;
    if !matches!(arch.text, "amd64" | "arm64") {
        return Err(arch.bad("amd64 or arm64"));
    }
    let mut capacity_types = capacity_types.list(|cell| {
        let kind = CapacityType::parse(cell.text).filter(|it| *it != CapacityType::Reserved);
        kind.ok_or_else(|| cell.bad("spot or on-demand"))
    })?;
    capacity_types.order();
    capacity_types.dedup();
    Ok(InstanceType {
        name: name.name()?,
        arch: arch.text.into(),
        vcpus: vcpus.count()?,
        memory_mib: memory_mib.size()?,
        cpu_manufacturer: cpu_manufacturer.text.into(),
        clock_mhz: clock_mhz.count()?,
        hypervisor: hypervisor.text.into(),
        encryption_in_transit: encryption_in_transit.flag()?,
        instance_store_gb: instance_store_gb.optional(Cell::size)?,
        nvme: nvme.flag()?,
        ebs_mbps: ebs_mbps.optional(Cell::size)?,
        network_mbps: network_mbps.optional(Cell::size)?,
        enis: enis.count()?,
        ipv4_per_eni: ipv4_per_eni.count()?,
        network_cards: network_cards.count()?,
        pod_enis: pod_enis.count()?,
        efas: efas.count()?,
        gpus: gpus.list(device)?,
        accelerators: accelerators.list(device)?,
        placement_strategies: placement_strategies.list(Cell::name)?,
        nested_virtualization: nested_virtualization.flag()?,
        capacity_types,
        offerings: Vec::new(),
    })
}

fn device(cell: Cell) -> Result<Device, SnapshotError> {
    let [manufacturer, name, count, memory_mib, neuron_cores, ..] =
        cell.parts(':').take(5).collect::<Vec<_>>()[..]
    else {
        return Err(cell.bad("manufacturer:name:count:memory-mib:neuron-cores"));
    };
    Ok(Device {
        manufacturer: manufacturer.text.into(),
        name: name.text.into(),
        count: count.count()?,
        memory_mib: memory_mib.size()?,
        neuron_cores: neuron_cores.count()?,
    })
}

fn add_offerings(tables: &Tables, zones: &[Zone], types: &mut [InstanceType]) -> Result<(), SnapshotError> {
    // A whole id wins over a short one, and a short id that two zones share names neither.
    let mut indexes = Map::default();
    for (index, zone) in (0u16..).zip(zones) {
        let entry = indexes.entry(short_zone_id(&zone.id));
        entry.and_modify(|shared| *shared = None).or_insert(Some(index));
    }
    indexes.extend((0..).zip(zones).map(|(index, zone)| (zone.id.as_str(), Some(index))));

    // For each type and capacity type, a bit for every zone that has a price already.
    let mut priced = alloc::vec![[0u64; CapacityType::ALL.len()]; types.len()];
    const { assert!(MAX_ZONES <= u64::BITS as usize) };

    tables.rows("offerings", OFFERING_COLUMNS, usize::MAX, |[name, zones, cells @ ..]| {
        let index = types.binary_search_by(|it| it.name.as_str().cmp(name.text));
        let index = index.map_err(|_| name.unknown("instance type"))?;
        let instance_type = &mut types[index];
        let mut prices = [None; CapacityType::ALL.len()];
        for ((slot, cell), kind) in prices.iter_mut().zip(cells).zip(CapacityType::ALL) {
            *slot = cell.optional(price)?;
            let sold = kind == CapacityType::Reserved || instance_type.capacity_types.contains(&kind);
            if slot.is_some() && !sold {
                return Err(cell.bad("`-`, as the type's capacity-types lack it"));
            }
        }
        let offerings = zones.parts(',').count() * prices.iter().flatten().count();
        instance_type.offerings.reserve(offerings);
        for id in zones.parts(',') {
            let zone = indexes.get(id.text).copied().flatten();
            let zone = zone.ok_or_else(|| id.unknown("zone id"))?;
            for (slot, capacity_type) in CapacityType::ALL.into_iter().enumerate() {
                let Some((price, price_source)) = prices[slot] else { continue };
                if priced[index][slot] & (1 << zone) != 0 {
                    return Err(id.duplicate("price in zone"));
                }
                priced[index][slot] |= 1 << zone;
                instance_type.offerings.push(Offering { zone, capacity_type, price, price_source });
            }
        }
        Ok(())
    })?;
    for instance_type in types {
        (instance_type.offerings).order_by_key(|it| (it.zone, it.capacity_type));
    }
    Ok(())
}

fn price(cell: Cell) -> Result<(Price, PriceSource), SnapshotError> {
    let (text, source) = if let Some(text) = cell.text.strip_prefix(ESTIMATED) {
        (text, PriceSource::Estimated)
    } else if let Some(text) = cell.text.strip_prefix(UNPUBLISHED) {
        (text, PriceSource::Unpublished)
    } else {
        (cell.text, PriceSource::Listed)
    };
    let price = Price::parse(text).ok_or_else(|| cell.bad("a price up to a million, as in 0.096"))?;
    Ok((price, source))
}
