//! A catalog from a live account: for the `snapshot` command, and for the controller's own use.

mod command;
mod estimate;
mod prices;
mod progress;
mod types;
mod zones;

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use aws_sdk_ec2::types::LocationType;
use dryfit_engine::catalog::{Catalog, Credit, Offering, Price, PriceSource, Zone};

pub use self::command::{Args, run};
use self::prices::Prices;
pub use self::progress::Progress;
use crate::aws::{Clients, During, Error};

#[derive(Clone, Debug)]
pub struct Fetched {
    pub catalog: Catalog,
    /// Price sources that failed, and may work next time.
    pub warnings: Vec<String>,
    /// What will be the same next time.
    pub notes: Vec<String>,
}

/// Fails unless EC2 gives the zones, the types and where they are sold. Prices never fail it: `last`,
/// the previous catalog, is the first to stand in for them.
pub async fn fetch(clients: &Clients, last: Option<&Catalog>, progress: &Progress) -> Result<Fetched, Error> {
    let (region, mut notes) = (clients.region(), Vec::new());
    let zones = Box::pin(zones::fetch(clients, progress, &mut notes)).await?;
    let (mut types, sold) = tokio::try_join!(
        Box::pin(types::fetch(clients, progress, &mut notes)),
        Box::pin(offerings(clients, &zones, progress)),
    )?;
    for it in &mut types {
        for &zone in sold.get(&it.name).into_iter().flatten() {
            let (price, price_source) = (Price(0), PriceSource::Unpublished);
            it.offerings.extend(it.capacity_types.iter().map(|&capacity_type| Offering {
                zone,
                capacity_type,
                price,
                price_source,
            }));
        }
    }
    types.retain(|it| !it.offerings.is_empty());
    if types.is_empty() {
        let message = format!("EC2 lists no instance type on sale in {region}.");
        return Err(Error::own("DescribeInstanceTypeOfferings", "EmptyReply", message));
    }
    let currency = prices::currency(region);
    let prices = Box::pin(Prices::fetch(clients, &zones, progress)).await;
    if clients.pricing.is_none() {
        notes.push(
            "On-demand prices are estimates: GovCloud and isolated VPCs have no Pricing service.".into(),
        );
    }
    let mut catalog =
        Catalog { region: region.into(), currency: currency.into(), credits: Vec::new(), zones, types };
    estimate::set_prices(
        &mut catalog,
        &prices,
        last.filter(|it| it.region == region && it.currency == currency),
    );
    catalog.credits = credits(&catalog, &prices);

    // Reading it back puts it in order, and proves that every front end can load it.
    let unreadable = |fault| {
        Error::own(
            "DescribeInstanceTypes",
            "BadReply",
            format!("EC2's replies make no valid snapshot: {fault}."),
        )
    };
    let catalog = Catalog::parse(&catalog.to_string()).map_err(unreadable)?;
    Ok(Fetched { catalog, warnings: prices.warnings, notes })
}

/// For each type, the indexes of the zones that sell it.
async fn offerings(
    clients: &Clients,
    zones: &[Zone],
    progress: &Progress,
) -> Result<BTreeMap<String, BTreeSet<u16>>, Error> {
    let step = progress.step("Offerings");
    let call = clients.ec2.describe_instance_type_offerings().location_type(LocationType::AvailabilityZone);
    let (mut pages, mut sold) =
        (call.max_results(1000).into_paginator().send(), BTreeMap::<_, BTreeSet<_>>::new());
    while let Some(page) = pages.try_next().await.during("DescribeInstanceTypeOfferings")? {
        step.add(page.instance_type_offerings().len());
        for it in page.instance_type_offerings() {
            let zone = (0..).zip(zones).find(|(_, zone)| Some(zone.name.as_str()) == it.location());
            if let (Some(name), Some((zone, _))) = (it.instance_type(), zone) {
                sold.entry(name.as_str().to_owned()).or_default().insert(zone);
            }
        }
    }
    step.finish();
    Ok(sold)
}

fn credits(catalog: &Catalog, prices: &Prices) -> Vec<Credit> {
    let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let credit = |subject: &str, source: &str| Credit {
        subject: subject.into(),
        source: source.into(),
        licence: String::new(),
        date: date[..10].into(),
    };
    let mut credits = vec![credit("Instance types, zones and offerings", "EC2's API, for one account")];
    if prices.on_demand.values().any(|list| !list.is_empty()) {
        credits.push(credit("On-demand prices", "AWS's Pricing service"));
    }
    credits.extend(prices.spot.as_ref().map(|_| credit("Spot prices", "EC2's spot price history")));
    if catalog.types.iter().flat_map(|it| &it.offerings).any(|it| it.price_source != PriceSource::Listed) {
        credits.push(credit(
            "Marked prices",
            "dryfit: the last snapshot, other zones, or the built-in figures scaled",
        ));
    }
    credits.push(credit("Bandwidth and pod-eni", "dryfit: estimated from network cards and sizes"));
    credits
}
