//! An instance type's offerings, with the Scenario's changes and the NodeOverlays.

use dryfit_engine::catalog::{CapacityType, InstanceType, PriceSource, Zone};
use serde_json::Value;

use super::json::{Labels, items, text};
use super::keys::*;
use super::matching;
use super::pool::Pool;
use crate::scenario::glob_matches;

#[derive(Clone, Debug)]
pub struct Offering<'a> {
    pub zone: &'a Zone,
    pub capacity_type: CapacityType,
    pub price: f64,
    pub has_subnet: bool,
    pub in_stock: bool,
    pub priced: bool,
    pub reservation: Option<&'a Value>,
    placement_group: Option<&'a Value>,
    partition: Option<String>,
}

impl Offering<'_> {
    pub fn is_available(&self) -> bool {
        self.has_subnet && self.in_stock && self.priced
    }

    /// For a key in [`OF_OFFERING`].
    pub fn label(&self, key: &str) -> Option<&str> {
        match key {
            ZONE => Some(&self.zone.name),
            ZONE_ID => Some(&self.zone.id),
            CAPACITY_TYPE => Some(self.capacity_type.as_str()),
            RESERVATION => self.reservation?["id"].as_str(),
            RESERVATION_TYPE => Some(self.reservation?["reservationType"].as_str().unwrap_or("default")),
            RESERVATION_INTERRUPTIBLE => {
                Some(if self.reservation?["interruptible"] == true { "true" } else { "false" })
            }
            PLACEMENT_GROUP => self.placement_group?["id"].as_str(),
            PARTITION => self.partition.as_deref(),
            _ => None,
        }
    }
}

/// Available or not.
pub fn of_type<'a>(pool: &Pool<'a>, it: &InstanceType, labels: &Labels) -> Vec<Offering<'a>> {
    let (catalog, corrected) = (pool.catalog, pool.scenario.options.corrected);
    let mut offerings = Vec::new();
    for sold in &it.offerings {
        let (zone, capacity_type) = (&catalog.zones[usize::from(sold.zone)], sold.capacity_type);
        let (mut price, mut published, mut in_stock) =
            (sold.price.as_f64(), sold.price_source != PriceSource::Unpublished, true);
        let applies = |row: &&Value| {
            row["instanceType"].as_str().is_none_or(|glob| glob_matches(glob, &it.name))
                && row["zone"].as_str().is_none_or(|wanted| wanted == zone.name || wanted == zone.id)
                && row["capacityType"].as_str().is_none_or(|wanted| wanted == capacity_type.as_str())
        };
        for row in items(&pool.account["offerings"]).iter().filter(applies) {
            in_stock = row["available"].as_bool().unwrap_or(in_stock);
            published = if row["price"].is_null() { published } else { row["price"].is_number() };
            price = row["price"].as_f64().unwrap_or(price);
        }
        let offering = Offering {
            zone,
            capacity_type,
            price,
            has_subnet: pool.subnet_zones.contains(&zone.name.as_str()),
            in_stock,
            priced: published || corrected,
            reservation: None,
            placement_group: pool.placement_group,
            partition: None,
        };
        let here = |it_is: &&&Value| it_is["instanceType"] == it.name && it_is["zone"] == zone.name;
        for &reservation in
            pool.reservations.iter().filter(here).filter(|_| capacity_type == CapacityType::OnDemand)
        {
            offerings.push(Offering {
                capacity_type: CapacityType::Reserved,
                price: if offering.priced { price / 1e7 } else { 0.0 },
                in_stock: reservation["count"] != 0,
                priced: true,
                reservation: Some(reservation),
                ..offering.clone()
            });
        }
        offerings.push(offering);
    }
    for offering in &mut offerings {
        offering.price = overlaid_price(&pool.overlays, offering, labels);
    }
    let Some(partitions) = pool.placement_group.and_then(|group| group["partitions"].as_u64()) else {
        return offerings;
    };
    let in_partition = |number: u64| {
        offerings.iter().map(move |it| Offering { partition: Some(number.to_string()), ..it.clone() })
    };
    (1..=partitions).flat_map(in_partition).collect()
}

/// The heaviest overlay that matches and has a price decides alone.
fn overlaid_price(overlays: &[&Value], offering: &Offering, labels: &Labels) -> f64 {
    let value = |key: &str| offering.label(key).or(labels.get(key).map(String::as_str));
    let decides = |spec: &&&Value| {
        (spec["price"].is_string() || spec["priceAdjustment"].is_string())
            && matching::list(&spec["requirements"]).iter().all(|it| it.holds(value(&it.key)))
    };
    let Some(spec) = overlays.iter().find(decides) else { return offering.price };
    let number = |text: &str| text.parse::<f64>().expect("a number");
    let adjustment = text(&spec["priceAdjustment"]);
    let price = match (spec["price"].as_str(), adjustment.strip_suffix('%')) {
        (Some(price), _) => number(price),
        (None, Some(percent)) => offering.price * (1.0 + number(percent) / 100.0),
        (None, None) => offering.price + number(adjustment),
    };
    price.max(0.0)
}
