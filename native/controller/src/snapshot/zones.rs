//! The zones that the account can use, with their ids.

use dryfit_engine::catalog::Zone;

use super::Progress;
use crate::aws::{Clients, During, Error};

pub async fn fetch(
    clients: &Clients,
    progress: &Progress,
    notes: &mut Vec<String>,
) -> Result<Vec<Zone>, Error> {
    let step = progress.step("Zones");
    let mut zones =
        match clients.ec2.describe_availability_zones().send().await.during("DescribeAvailabilityZones") {
            // Karpenter's own policy does not allow this call.
            Err(error) if error.is_denied() => {
                notes.push(
                    "Only zones with a subnet are listed: ec2:DescribeAvailabilityZones is not allowed."
                        .into(),
                );
                of_subnets(clients).await?
            }
            reply => {
                Vec::from_iter(reply?.availability_zones.unwrap_or_default().into_iter().filter_map(|it| {
                    let local = it.zone_type().is_some_and(|kind| kind != "availability-zone");
                    Some(Zone { id: it.zone_id?, name: it.zone_name?, local })
                }))
            }
        };
    zones.sort_by(|a, b| (a.local, &a.name).cmp(&(b.local, &b.name)));
    zones.dedup();
    step.add(zones.len());
    step.finish();
    Ok(zones)
}

async fn of_subnets(clients: &Clients) -> Result<Vec<Zone>, Error> {
    let pages = clients.ec2.describe_subnets().max_results(1000).into_paginator();
    let subnets = pages.items().send().try_collect().await.during("DescribeSubnets")?;
    Ok(Vec::from_iter(subnets.into_iter().filter_map(|it| {
        let name = it.availability_zone?;
        Some(Zone { id: it.availability_zone_id?, local: name.len() > clients.region().len() + 1, name })
    })))
}
