//! The prices that AWS lists: on-demand from the Pricing service, and spot from EC2.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use aws_sdk_pricing::types::{Filter, FilterType};
use dryfit_engine::catalog::{CapacityType, Price, Zone};
use serde_json::Value;

use super::Progress;
use super::progress::Step;
use crate::aws::{Clients, During, Error};

/// By instance type.
pub type List = BTreeMap<String, Price>;

/// Only the sources that answered in full.
#[derive(Default)]
pub struct Prices {
    /// By [`location`].
    pub on_demand: BTreeMap<String, List>,
    /// By zone name.
    pub spot: Option<BTreeMap<String, List>>,
    pub warnings: Vec<String>,
}

pub fn currency(region: &str) -> &'static str {
    if region.starts_with("cn-") { "CNY" } else { "USD" }
}

/// A zone's place in the price list: its region, or a Local Zone's name without the letter.
pub fn location<'a>(region: &'a str, zone: &'a Zone) -> &'a str {
    if zone.local { zone.name.trim_end_matches(char::is_alphabetic) } else { region }
}

impl Prices {
    pub async fn fetch(clients: &Clients, zones: &[Zone], progress: &Progress) -> Self {
        let (mut prices, spot) =
            tokio::join!(Box::pin(on_demand(clients, zones, progress)), Box::pin(spot(clients, progress)));
        match spot {
            Ok(spot) => prices.spot = Some(spot),
            Err(error) => prices.warnings.push(format!("Spot prices are estimates. {error}")),
        }
        prices
    }

    pub fn listed(
        &self,
        region: &str,
        zone: &Zone,
        capacity_type: CapacityType,
        name: &str,
    ) -> Option<Price> {
        let list = match capacity_type {
            CapacityType::Spot => self.spot.as_ref()?.get(&zone.name),
            _ => self.on_demand.get(location(region, zone)),
        };
        list?.get(name).copied()
    }
}

async fn on_demand(clients: &Clients, zones: &[Zone], progress: &Progress) -> Prices {
    let (region, mut prices) = (clients.region(), Prices::default());
    let Some(pricing) = &clients.pricing else { return prices };
    let step = progress.step("On-demand prices");
    // The region sorts before its Local Zones.
    let locations: BTreeSet<&str> = zones.iter().map(|zone| location(region, zone)).chain([region]).collect();
    for location in locations {
        let fault = match products(pricing, location, &step).await {
            Ok(list) if list.is_empty() && location == region => "The Pricing service lists none.".into(),
            Ok(list) => {
                prices.on_demand.insert(location.into(), list);
                continue;
            }
            Err(error) => error.to_string(),
        };
        prices.warnings.push(format!("On-demand prices in {location} are estimates. {fault}"));
        if location == region {
            return prices;
        }
    }
    step.finish();
    prices
}

async fn products(pricing: &aws_sdk_pricing::Client, location: &str, step: &Step<'_>) -> Result<List, Error> {
    let mut list = List::new();
    for (tenancy, family) in [("Shared", "Compute Instance"), ("Dedicated", "Compute Instance (bare metal)")]
    {
        let terms = [
            ("regionCode", location),
            ("serviceCode", "AmazonEC2"),
            ("operatingSystem", "Linux"),
            ("preInstalledSw", "NA"),
            ("capacitystatus", "Used"),
            ("marketoption", "OnDemand"),
            ("tenancy", tenancy),
            ("productFamily", family),
        ];
        let filters = Vec::from(terms.map(|(field, value)| {
            let filter = Filter::builder().r#type(FilterType::TermMatch).field(field).value(value);
            filter.build().expect("a filter has three fields")
        }));
        let call = pricing.get_products().service_code("AmazonEC2").set_filters(Some(filters));
        let mut pages = call.max_results(100).into_paginator().send();
        while let Some(page) = pages.try_next().await.during("GetProducts")? {
            step.add(page.price_list().len());
            for (name, price) in page.price_list().iter().filter_map(|it| product(it, currency(location))) {
                list.entry(name).and_modify(|known| *known = price.min(*known)).or_insert(price);
            }
        }
    }
    Ok(list)
}

/// AWS lists a price of zero for some types, which is no price.
fn price(text: &str) -> Option<Price> {
    Price::parse(text).filter(|price| price.0 > 0)
}

fn product(document: &str, currency: &str) -> Option<(String, Price)> {
    fn members(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_object().into_iter().flat_map(|fields| fields.values())
    }
    let document: Value = serde_json::from_str(document).ok()?;
    let mut dimensions =
        members(&document["terms"]["OnDemand"]).flat_map(|term| members(&term["priceDimensions"]));
    let hourly = dimensions.find_map(|it| price(it["pricePerUnit"][currency].as_str()?))?;
    Some((document["product"]["attributes"]["instanceType"].as_str()?.into(), hourly))
}

async fn spot(clients: &Clients, progress: &Progress) -> Result<BTreeMap<String, List>, Error> {
    const ACTION: &str = "DescribeSpotPriceHistory";
    let step = progress.step("Spot prices");
    // A history that starts now is the prices in force.
    let call = (clients.ec2.describe_spot_price_history())
        .product_descriptions("Linux/UNIX")
        .product_descriptions("Linux/UNIX (Amazon VPC)")
        .start_time(SystemTime::now().into());
    let (mut pages, mut rows) = (call.max_results(1000).into_paginator().send(), Vec::new());
    while let Some(page) = pages.try_next().await.during(ACTION)? {
        step.add(page.spot_price_history().len());
        rows.extend(page.spot_price_history.unwrap_or_default());
    }
    rows.sort_by_key(|it| it.timestamp);
    let mut lists = BTreeMap::<String, List>::new();
    for it in rows {
        if let (Some(price), Some(name), Some(zone)) =
            (it.spot_price().and_then(price), it.instance_type, it.availability_zone)
        {
            lists.entry(zone).or_default().insert(name.as_str().into(), price);
        }
    }
    if lists.is_empty() {
        return Err(Error::own(ACTION, "EmptyReply", "EC2 lists none."));
    }
    step.finish();
    Ok(lists)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_needs_a_price_above_zero_in_the_regions_currency() {
        let document = |price: &str| {
            let terms = format!(
                r#"{{"OnDemand": {{"A.B": {{"priceDimensions": {{"A.B.C": {{"pricePerUnit": {price}}}}}}}}}}}"#
            );
            format!(r#"{{"product": {{"attributes": {{"instanceType": "m5.large"}}}}, "terms": {terms}}}"#)
        };
        assert_eq!(
            product(&document(r#"{"CNY": "0.6780000000"}"#), "CNY"),
            Some(("m5.large".into(), Price(678_000)))
        );
        for price in [r#"{"USD": "0.096"}"#, r#"{"CNY": "0.0000000000"}"#, r#"{"CNY": "n/a"}"#, "{"] {
            assert_eq!(product(&document(price), "CNY"), None, "{price}");
        }
    }
}
