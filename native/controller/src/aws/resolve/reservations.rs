//! Capacity reservations and placement groups.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use aws_sdk_ec2::types::{CapacityReservation, PlacementGroupState};

use super::{Lack, term_filters};
use crate::api::node_class::{Ec2NodeClassSpec, Reservation};
use crate::aws::{Cloud, During, tags};

/// EC2 starts to empty a capacity block 30 minutes before its end.
const EXPIRING: Duration = Duration::from_secs(40 * 60);

#[derive(Clone, Debug, PartialEq)]
pub struct PlacementGroup {
    pub id: String,
    pub name: String,
    /// `cluster`, `partition` or `spread`.
    pub strategy: String,
    pub partitions: Option<u32>,
}

impl Cloud {
    /// The active ones, with the room in each.
    pub(super) async fn reservations(
        &self,
        spec: &Ec2NodeClassSpec,
    ) -> Result<(Vec<Reservation>, BTreeMap<String, u32>), Lack> {
        let (mut found, mut room) = (BTreeMap::new(), BTreeMap::new());
        for term in spec.capacity_reservation_selector_terms.iter().filter(|_| !self.open_reservations) {
            let call = self.clients.ec2.describe_capacity_reservations();
            // This call has no filter for ids, and fails on one that has expired.
            let call = match &term.id {
                Some(id) => call.capacity_reservation_ids(id),
                None => {
                    let fields = [
                        ("owner-id", &term.owner_id),
                        ("instance-match-criteria", &term.instance_match_criteria),
                    ];
                    call.set_filters(Some(term_filters(("", &None), &fields, &term.tags)?)).max_results(1000)
                }
            };
            let pages = call.filters(tags::filter("state", ["active"])).into_paginator();
            let reply = pages.items().send().try_collect().await;
            let reply =
                reply.unless("DescribeCapacityReservations", "InvalidCapacityReservationId.NotFound")?;
            for it in reply.unwrap_or_default() {
                let Some(reservation) = reservation(&it) else { continue };
                room.insert(
                    reservation.id.clone(),
                    it.available_instance_count.unwrap_or(0).try_into().unwrap_or(0),
                );
                found.insert(reservation.id.clone(), reservation);
            }
        }
        Ok((found.into_values().collect(), room))
    }

    pub(in crate::aws) async fn placement_group(
        &self,
        spec: &Ec2NodeClassSpec,
    ) -> Result<Option<PlacementGroup>, Lack> {
        let Some(selector) = &spec.placement_group_selector else { return Ok(None) };
        let call = self.clients.ec2.describe_placement_groups();
        let (call, wanted) = match (&selector.id, &selector.name) {
            (Some(id), _) => (call.group_ids(id), id),
            (None, Some(name)) => (call.group_names(name), name),
            (None, None) => {
                return Err(Lack::Fault(
                    "EmptySelectorTerm",
                    "spec.placementGroupSelector needs a name or an id.".into(),
                ));
            }
        };
        let reply = call.send().await.unless("DescribePlacementGroups", "InvalidPlacementGroup.Unknown")?;
        let mut groups = reply.and_then(|it| it.placement_groups).unwrap_or_default().into_iter();
        let group = groups.find(|it| it.state == Some(PlacementGroupState::Available)).and_then(|it| {
            Some(PlacementGroup {
                id: it.group_id?,
                name: it.group_name?,
                strategy: it.strategy?.as_str().into(),
                partitions: it.partition_count.and_then(|count| count.try_into().ok()),
            })
        });
        let group = group.ok_or_else(|| {
            Lack::Fault("PlacementGroupNotFound", format!("There is no placement group {wanted}."))
        })?;
        self.memory().placement_groups.insert(selector.clone(), group.clone());
        Ok(Some(group))
    }
}

fn reservation(it: &CapacityReservation) -> Option<Reservation> {
    let kind = it.reservation_type().map_or("default", |kind| kind.as_str());
    let criteria = it.instance_match_criteria()?.as_str();
    // A newer kind would need a launch that dryfit does not know, and the CRD would refuse it.
    if !["default", "capacity-block"].contains(&kind) || !["open", "targeted"].contains(&criteria) {
        return None;
    }
    let end = it.end_date.and_then(|end| SystemTime::try_from(end).ok());
    let expiring = kind == "capacity-block" && end.is_some_and(|end| end <= SystemTime::now() + EXPIRING);
    Some(Reservation {
        id: it.capacity_reservation_id.clone()?,
        availability_zone: it.availability_zone.clone()?,
        instance_type: it.instance_type.clone()?,
        instance_match_criteria: criteria.into(),
        owner_id: it.owner_id.clone()?,
        reservation_type: kind.into(),
        interruptible: it.interruptible.unwrap_or(false),
        state: if expiring { "expiring" } else { "active" }.into(),
        end_time: end.map(|end| humantime::format_rfc3339_seconds(end).to_string()),
    })
}
