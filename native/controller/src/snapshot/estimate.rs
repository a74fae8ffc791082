//! Gives every offering a price: AWS's, or else the last known, the other zones', or a built-in one.

use std::cell::LazyCell;

use dryfit_engine::catalog::{CapacityType, Catalog, InstanceType, Offering, Price, PriceSource, Zone};

use super::prices::Prices;

/// Used only when no price in yuan is known to take the rate from.
const YUAN_PER_DOLLAR: f64 = 7.2;
/// The built-in snapshot with the most types.
const LARGEST: &str = "us-east-1";

/// `last` is of the same region and currency.
pub fn set_prices(catalog: &mut Catalog, prices: &Prices, last: Option<&Catalog>) {
    let Catalog { region, currency, zones, types, .. } = catalog;
    let (region, usual_rate) = (region.as_str(), if currency == "CNY" { YUAN_PER_DOLLAR } else { 1.0 });
    let regional = prices.on_demand.get(region);
    let reference = |code: &str| {
        let catalog = Catalog::builtin(code)?;
        let known = |name: &str| match regional {
            Some(list) => list.get(name).copied(),
            None => typical(last?, last?.instance_type(name)?, CapacityType::OnDemand),
        };
        let ratio = |it: &InstanceType| {
            Some(known(&it.name)?.as_f64() / typical(&catalog, it, CapacityType::OnDemand)?.as_f64())
        };
        let mut ratios: Vec<f64> = catalog.types.iter().filter_map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        // With nothing new to go by, the built-in dollars of the same region stand as they are.
        let stand = regional.is_none() && usual_rate == 1.0 && code == region;
        Some(Reference { scale: middle(&ratios).filter(|_| !stand).unwrap_or(usual_rate), catalog })
    };
    let own = LazyCell::new(|| reference(region));
    let largest = LazyCell::new(|| reference(LARGEST).expect("it is built in"));

    for it in types {
        for index in 0..it.offerings.len() {
            let (zone, kind) =
                (&zones[usize::from(it.offerings[index].zone)], it.offerings[index].capacity_type);
            let listed = |zone: &Zone| prices.listed(region, zone, kind, &it.name);
            let (price, source) =
                listed(zone).map(|price| (price, PriceSource::Listed)).unwrap_or_else(|| {
                    let before = last.and_then(|last| offering(last, &it.name, zone, kind));
                    let elsewhere =
                        || median(zones.iter().filter_map(|zone| Some((zone.local, listed(zone)?))));
                    let built_in = || {
                        let figure = own.as_ref().and_then(|own| own.price(&it.name, zone, kind));
                        figure
                            .or_else(|| largest.price(&it.name, zone, kind))
                            .unwrap_or_else(|| largest.of_the_nearest(it, kind))
                    };
                    let unpublished = match (kind, regional) {
                        (CapacityType::Spot, _) if prices.spot.is_some() => true,
                        // Karpenter prices a Local Zone from its region's list.
                        (CapacityType::OnDemand, Some(list)) => !list.contains_key(&it.name),
                        _ => before
                            .or_else(|| offering(&own.as_ref()?.catalog, &it.name, zone, kind))
                            .is_some_and(|it| it.price_source == PriceSource::Unpublished),
                    };
                    let price = before
                        .map(|it| it.price)
                        .filter(|price| price.0 > 0)
                        .or_else(elsewhere)
                        .unwrap_or_else(built_in);
                    (price, if unpublished { PriceSource::Unpublished } else { PriceSource::Estimated })
                });
            (it.offerings[index].price, it.offerings[index].price_source) = (price, source);
        }
    }
}

/// A built-in snapshot, and the median ratio of the known on-demand prices to its own.
struct Reference {
    catalog: Catalog,
    scale: f64,
}

impl Reference {
    fn price(&self, name: &str, zone: &Zone, kind: CapacityType) -> Option<Price> {
        let here = offering(&self.catalog, name, zone, kind).map(|it| it.price);
        let price = here.or_else(|| typical(&self.catalog, self.catalog.instance_type(name)?, kind))?;
        Some(scaled(price, self.scale))
    }

    /// For a type newer than dryfit: the price of the one most like it, by their vCPUs.
    fn of_the_nearest(&self, new: &InstanceType, kind: CapacityType) -> Price {
        let family = |it: &InstanceType| it.name.split('.').next().map(String::from);
        let devices =
            |it: &InstanceType| it.gpus.iter().chain(&it.accelerators).map(|it| it.count).sum::<u32>();
        let apart = |a: u32, b: u32| (f64::from(a + 1) / f64::from(b + 1)).ln().abs();
        let distance = |it: &InstanceType| {
            let size = apart(it.vcpus, new.vcpus) + apart(it.memory_mib, new.memory_mib);
            (family(it) != family(new), (1000.0 * (size + 10.0 * apart(devices(it), devices(new)))) as u32)
        };
        let priced = self.catalog.types.iter().filter_map(|it| Some((it, typical(&self.catalog, it, kind)?)));
        let (nearest, price) = priced.min_by_key(|(it, _)| distance(it)).expect("some type is sold each way");
        scaled(price, self.scale * f64::from(new.vcpus) / f64::from(nearest.vcpus))
    }
}

/// Zones go by id, since their names differ between accounts.
fn offering<'a>(catalog: &'a Catalog, name: &str, zone: &Zone, kind: CapacityType) -> Option<&'a Offering> {
    let mut offerings = catalog.instance_type(name)?.offerings.iter();
    offerings.find(|it| it.capacity_type == kind && catalog.zones[usize::from(it.zone)].id == zone.id)
}

fn typical(catalog: &Catalog, it: &InstanceType, kind: CapacityType) -> Option<Price> {
    let offerings = it.offerings.iter().filter(|it| it.capacity_type == kind && it.price.0 > 0);
    median(offerings.map(|it| (catalog.zones[usize::from(it.zone)].local, it.price)))
}

/// Of the prices in Availability Zones, or failing those, in Local Zones.
fn median(prices: impl Iterator<Item = (bool, Price)>) -> Option<Price> {
    let mut prices: Vec<_> = prices.collect();
    prices.sort();
    middle(prices.chunk_by(|a, b| a.0 == b.0).next()?).map(|(_, price)| price)
}

fn middle<T: Copy>(sorted: &[T]) -> Option<T> {
    sorted.get(sorted.len() / 2).copied()
}

/// Never free, which would make it the first choice of every launch.
fn scaled(price: Price, factor: f64) -> Price {
    Price((price.0 as f64 * factor).round() as u64).clamp(Price(1), Price::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The on-demand price that one unpriced type gets, in a region where m5.large costs twice as much.
    fn estimate(region: &str, name: &str, like: &str) -> f64 {
        let largest = Catalog::builtin(LARGEST).unwrap();
        let usual =
            |name| typical(&largest, largest.instance_type(name).unwrap(), CapacityType::OnDemand).unwrap();
        let offering = Offering {
            zone: 0,
            capacity_type: CapacityType::OnDemand,
            price: Price(0),
            price_source: PriceSource::Listed,
        };
        let it = InstanceType {
            name: name.into(),
            offerings: vec![offering],
            ..largest.instance_type(like).unwrap().clone()
        };
        let zones = vec![Zone { id: "xx1-az1".into(), name: format!("{region}a"), local: false }];
        let mut catalog = Catalog {
            region: region.into(),
            currency: "USD".into(),
            credits: vec![],
            zones,
            types: vec![it],
        };
        let list = [("m5.large".into(), Price(2 * usual("m5.large").0))].into();
        set_prices(
            &mut catalog,
            &Prices { on_demand: [(region.into(), list)].into(), ..Prices::default() },
            None,
        );
        let Offering { price, price_source, .. } = catalog.types[0].offerings[0];
        assert_eq!(price_source, PriceSource::Unpublished);
        price.as_f64() / usual(like).as_f64()
    }

    #[test]
    fn a_region_or_a_type_newer_than_dryfit_is_priced_from_the_nearest() {
        assert_eq!(estimate("xx-new-1", "c5.large", "c5.large"), 2.0);
        assert_eq!(estimate("xx-new-1", "c5.newsize", "c5.4xlarge"), 2.0);
        for like in ["r6i.4xlarge", "g5.12xlarge"] {
            let ratio = estimate("xx-new-1", "z99.large", like);
            assert!((1.0..4.0).contains(&ratio), "{like}: {ratio}");
        }
    }
}
