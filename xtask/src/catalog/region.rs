//! Puts one region's snapshot together.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use dryfit_engine::catalog::{
    CapacityType, Catalog, Credit, InstanceType, Offering, PriceSource, Region, Zone,
};

use super::facts::{Facts, LocalZones};
use super::moto;
use super::prices::{Prices, scaled};
use super::wheel::{LIBCLOUD, MOTO, Wheel};

/// A zone and what it sells.
struct Market<'a> {
    zone: Zone,
    sells: BTreeSet<String>,
    local: Option<&'a LocalZones>,
}

pub fn build(
    region: &Region,
    moto: &mut Wheel,
    types: &[InstanceType],
    prices: &Prices,
    facts: &Facts,
) -> Result<Catalog> {
    let mut markets = availability_zones(region, moto, types, facts)?;
    markets.extend(local_zones(region, types, prices, facts)?);
    markets.sort_by_key(|it| (it.zone.local, it.zone.name.clone()));

    let mut sold = Vec::new();
    for instance_type in types {
        let mut instance_type = instance_type.clone();
        for (index, market) in (0..).zip(&markets) {
            if market.sells.contains(&instance_type.name) {
                let more = offerings(&instance_type, region, index, market, prices, facts)?;
                instance_type.offerings.extend(more);
            }
        }
        if !instance_type.offerings.is_empty() {
            sold.push(instance_type);
        }
    }
    Ok(Catalog {
        region: region.code.into(),
        currency: "USD".into(),
        credits: credits(region, &markets, facts),
        zones: markets.into_iter().map(|market| market.zone).collect(),
        types: sold,
    })
}

fn names(types: &[InstanceType], keep: impl Fn(&str) -> bool) -> BTreeSet<String> {
    types.iter().map(|it| &it.name).filter(|name| keep(name)).cloned().collect()
}

fn availability_zones<'a>(
    region: &Region,
    moto: &mut Wheel,
    types: &[InstanceType],
    facts: &Facts,
) -> Result<Vec<Market<'a>>> {
    let Some(stated) = facts.regions.get(region.code) else {
        let zones = moto::zones(moto, region.code)?.into_iter();
        return Ok(zones.map(|(zone, sells)| Market { zone, sells, local: None }).collect());
    };
    let market = |(letter, number)| Market {
        zone: Zone {
            id: format!("{}-az{number}", region.zone_id_prefix),
            name: format!("{}{letter}", region.code),
            local: false,
        },
        sells: names(types, |name| stated.sells.covers(name)),
        local: None,
    };
    Ok(stated.zones.iter().map(market).collect())
}

fn local_zones<'a>(
    region: &Region,
    types: &[InstanceType],
    prices: &Prices,
    facts: &'a Facts,
) -> Result<Vec<Market<'a>>> {
    let mut markets = Vec::new();
    for stated in &facts.local_zones {
        for name in &stated.names.0 {
            let misnamed = || format!("{name} is not the name of a Local Zone");
            if Region::of_zone(name).with_context(misnamed)? != region {
                continue;
            }
            let id = facts.local_zone_ids.get(name).cloned();
            let id = id.or_else(|| local_zone_id(region, name)).with_context(misnamed)?;
            markets.push(Market {
                zone: Zone { id, name: name.clone(), local: true },
                sells: names(types, |it| {
                    stated.sells.covers(it) || stated.quoted.covers(it) || prices.mentions(it, group(name))
                }),
                local: Some(stated),
            });
        }
    }
    Ok(markets)
}

/// `us-west-2-lax-1b` is `usw2-lax1-az2`.
fn local_zone_id(region: &Region, name: &str) -> Option<String> {
    let place = group(name).strip_prefix(region.code)?.replace('-', "");
    let number = name.bytes().last()?.checked_sub(b'a')? + 1;
    Some(format!("{}-{place}-az{number}", region.zone_id_prefix))
}

/// A zone's name without its letter, which is how price lists name it.
pub fn group(zone: &str) -> &str {
    zone.trim_end_matches(char::is_alphabetic)
}

fn offerings(
    instance_type: &InstanceType,
    region: &Region,
    zone: u16,
    market: &Market,
    prices: &Prices,
    facts: &Facts,
) -> Result<Vec<Offering>> {
    let name = &instance_type.name;
    let (mut price, mut source) = prices.on_demand(name, region.code)?;
    if let Some(local) = market.local {
        let marked_up = (scaled(price, local.markup), PriceSource::Estimated);
        (price, source) = prices.local(name, group(&market.zone.name)).unwrap_or(marked_up);
    }
    if facts.unpublished.covers(name) {
        source = PriceSource::Unpublished;
    }
    let spot_source = match market.local {
        Some(local) if !local.spot => PriceSource::Unpublished,
        _ => PriceSource::Estimated,
    };
    let offering = |&capacity_type| {
        let (price, price_source) = match capacity_type {
            CapacityType::Spot => (scaled(price, facts.spot_share), spot_source),
            _ => (price, source),
        };
        Offering { zone, capacity_type, price, price_source }
    };
    Ok(instance_type.capacity_types.iter().map(offering).collect())
}

fn credits(region: &Region, markets: &[Market], facts: &Facts) -> Vec<Credit> {
    let credit = |subject: &str, source: &str, licence: &str, date: &str| Credit {
        subject: subject.into(),
        source: source.into(),
        licence: licence.into(),
        date: date.into(),
    };
    let recorded = format!("EC2 replies recorded in {}", MOTO.title());
    let from_moto = |subject| credit(subject, &recorded, "Apache-2.0", MOTO.date);
    let own = |subject, source: &str| credit(subject, source, "Apache-2.0", &facts.date);
    let stated = facts.regions.get(region.code);

    let mut credits = vec![from_moto("Instance types")];
    credits.push(match stated {
        None => from_moto("Zones and offerings"),
        Some(_) => own(
            "Zones and offerings",
            "dryfit: families from AWS's documentation, every size assumed in every zone; zone ids model-recalled",
        ),
    });
    if markets.iter().any(|market| market.zone.local) {
        let source = "dryfit: names from AWS's documentation; types and markups mostly model-recalled";
        credits.push(own("Local Zones", source));
    }
    let cleaned = format!("{}, cleaned", LIBCLOUD.title());
    credits.push(credit("On-demand prices", &cleaned, "Apache-2.0", LIBCLOUD.date));
    credits.push(own(
        "Estimated on-demand prices",
        match stated.and_then(|it| it.price_ratio) {
            Some(_) => "dryfit: us-east-1 prices times a guessed ratio for the region",
            None => "dryfit: us-east-1 prices (newer families quoted, model-recalled or guessed) times the region's usual ratio",
        },
    ));
    credits.push(own("Spot prices", &format!("dryfit: estimated as {} of on-demand", facts.spot_share)));
    credits.push(own("Bandwidth and pod-eni", "dryfit: estimated from network cards and sizes"));
    credits
}
