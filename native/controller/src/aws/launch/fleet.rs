//! CreateFleet, and what its reply means. A status of 200 is not a success.

use std::collections::BTreeSet;
use std::time::Instant;

use aws_sdk_ec2::operation::create_fleet::CreateFleetOutput;
use aws_sdk_ec2::operation::create_fleet::builders::CreateFleetFluentBuilder;
use aws_sdk_ec2::types as ec2;

use super::attempt::{Attempt, Choice, Config, Market, Request};
use super::{Outcome, Unavailable, templates};
use crate::aws::error::reason;
use crate::aws::{Cloud, During, Error, Instance, tags};

const NO_CAPACITY: [&str; 7] = [
    "InsufficientInstanceCapacity",
    UNFULFILLABLE,
    UNSUPPORTED,
    "MaxSpotInstanceCountExceeded",
    "VcpuLimitExceeded",
    "MaxFleetCountExceeded",
    "ReservationCapacityExceeded",
];
const UNFULFILLABLE: &str = "UnfulfillableCapacity";
const UNSUPPORTED: &str = "Unsupported";
const FULL_SUBNET: &str = "InsufficientFreeAddressesInSubnet";
const NO_SPOT_ROLE: &str = "AuthFailure.ServiceLinkedRoleCreationNotPermitted";
const MISMATCH: &str = "IdempotentParameterMismatch";
const UNCLEAR: &str = "UnclearReply";

fn is_shortage(code: &str) -> bool {
    NO_CAPACITY.contains(&code) || code == FULL_SUBNET || code == NO_SPOT_ROLE
}

/// Spot that a zone does not sell is refused as a wrong configuration. It is asked for because no price
/// is no proof of that, so the refusal has to lead to another offering.
fn meaning(error: &ec2::CreateFleetError) -> &str {
    let unsold = |message: &str| message.contains("is not supported in your requested Availability Zone");
    match error.error_code().unwrap_or_default() {
        "InvalidFleetConfiguration" if error.error_message().is_some_and(unsold) => UNSUPPORTED,
        code => code,
    }
}

impl Cloud {
    /// After an error it is not known whether there is an instance: call again with the same attempt.
    pub async fn launch(&self, attempt: &Attempt) -> Result<Outcome, Error> {
        self.may_write("CreateFleet")?;
        let closed =
            || Error::own("CreateFleet", "AttemptClosed", "The attempt was refused; prepare another.");
        let request = attempt.request.as_deref().ok_or_else(closed)?;
        // AWS does not say how long it remembers a fleet's token.
        if !attempt.fresh
            && let Some(launched) = self.earlier_launch(attempt).await?
        {
            return Ok(launched);
        }
        let mut reply = self.send(attempt, request).await;
        if reply.as_ref().is_err_and(|error| error.is(templates::NOT_FOUND)) {
            for config in &request.configs {
                if let Some(blueprint) = self.forget_template(&config.template) {
                    self.ensure_template(&config.template, blueprint).await?;
                }
            }
            reply = self.send(attempt, request).await;
        }
        match reply {
            Ok(outcome) => Ok(outcome),
            Err(error) if error.is(MISMATCH) || error.is(UNCLEAR) => {
                self.recover(attempt).await?.ok_or(error)
            }
            // EC2 sends some shortages with a status of 500.
            Err(error) if error.code.as_deref().is_some_and(is_shortage) => {
                let code = error.code.as_deref().unwrap_or_default();
                let unavailable =
                    BTreeSet::from_iter(request.choices().filter_map(|it| self.avoid(request, it, code)));
                Ok(Outcome::NoCapacity {
                    unavailable: Vec::from_iter(unavailable),
                    message: error.to_string(),
                })
            }
            Err(error) if error.is_transient() => Err(error),
            Err(error) => Ok(Outcome::Refused {
                reason: error.reason(),
                message: error.to_string(),
                unavailable: Vec::new(),
                next: attempt.closed(false),
            }),
        }
    }

    async fn send(&self, attempt: &Attempt, request: &Request) -> Result<Outcome, Error> {
        let reply = Box::pin(self.fleet(request).client_token(attempt.token()).send()).await;
        self.outcome(attempt, request, &reply.during("CreateFleet")?)
    }

    /// The token has been used, so no request that bears it can launch anything. The one that used it
    /// gets its answer again.
    async fn recover(&self, attempt: &Attempt) -> Result<Option<Outcome>, Error> {
        for request in &attempt.refused {
            if let Ok(outcome) = self.send(attempt, request).await {
                return Ok(Some(outcome));
            }
        }
        self.earlier_launch(attempt).await
    }

    async fn earlier_launch(&self, attempt: &Attempt) -> Result<Option<Outcome>, Error> {
        let found = Box::pin(self.instances_of(&attempt.claim_uid)).await?;
        let first = found.into_iter().min_by_key(|it| (it.shutting_down, it.launched));
        Ok(first.map(|instance| Outcome::Launched { instance, unavailable: Vec::new() }))
    }

    /// The same request always gives the same parameters, as a repeated token needs.
    pub(super) fn fleet(&self, request: &Request) -> CreateFleetFluentBuilder {
        // A priority is a whole number, so it is the price's rank.
        let prices = BTreeSet::from_iter(request.choices().map(|it| it.price));
        let config = |config: &Config| {
            let overrides = request.choices_of(config).map(|it| {
                ec2::FleetLaunchTemplateOverridesRequest::builder()
                    .instance_type(it.instance_type.into())
                    .subnet_id(&it.place.subnet)
                    .availability_zone(&it.place.zone)
                    .image_id(&config.image)
                    .set_priority(request.prioritized.then(|| prices.range(..it.price).count() as f64))
                    .build()
            });
            let template = ec2::FleetLaunchTemplateSpecificationRequest::builder()
                .launch_template_name(&config.template);
            ec2::FleetLaunchTemplateConfigRequest::builder()
                .launch_template_specification(template.version("$Latest").build())
                .set_overrides(Some(overrides.collect()))
                .build()
        };
        let tagged =
            [ec2::ResourceType::Instance, ec2::ResourceType::Volume, ec2::ResourceType::Fleet].map(|kind| {
                ec2::TagSpecification::builder()
                    .resource_type(kind)
                    .set_tags(Some(tags::list(&request.tags)))
                    .build()
            });
        let call = (self.clients.ec2.create_fleet())
            .r#type(ec2::FleetType::Instant)
            .set_context(request.context.clone())
            .set_launch_template_configs(Some(request.configs.iter().map(config).collect()))
            .set_tag_specifications(Some(tagged.into()));
        let (kind, call) = match request.market {
            Market::Spot => {
                let strategy = if request.prioritized {
                    "capacity-optimized-prioritized"
                } else {
                    "price-capacity-optimized"
                };
                let options = ec2::SpotOptionsRequest::builder().allocation_strategy(strategy.into());
                (ec2::DefaultTargetCapacityType::Spot, call.spot_options(options.build()))
            }
            Market::OnDemand => {
                let strategy = if request.prioritized { "prioritized" } else { "lowest-price" };
                let options = ec2::OnDemandOptionsRequest::builder().allocation_strategy(strategy.into());
                (ec2::DefaultTargetCapacityType::OnDemand, call.on_demand_options(options.build()))
            }
            Market::CapacityBlock => (ec2::DefaultTargetCapacityType::CapacityBlock, call),
            Market::Interruptible => {
                let kind = ec2::FleetReservationType::InterruptibleCapacityReservation;
                let options = ec2::ReservedCapacityOptionsRequest::builder().reservation_types(kind);
                (
                    ec2::DefaultTargetCapacityType::ReservedCapacity,
                    call.reserved_capacity_options(options.build()),
                )
            }
        };
        let target = ec2::TargetCapacitySpecificationRequest::builder().total_target_capacity(1);
        call.target_capacity_specification(target.default_target_capacity_type(kind).build())
    }

    fn outcome(
        &self,
        attempt: &Attempt,
        request: &Request,
        reply: &CreateFleetOutput,
    ) -> Result<Outcome, Error> {
        let launched = reply.instances().iter().find_map(|it| Some((it, it.instance_ids().first()?)));
        let refusal = reply.errors().iter().map(meaning).find(|code| !is_shortage(code));
        let (mut unavailable, mut messages) = (BTreeSet::new(), Vec::new());
        for error in reply.errors() {
            let code = error.error_code().unwrap_or_default();
            let named = error.launch_template_and_overrides().and_then(|it| it.overrides());
            let named = named.filter(|it| {
                it.instance_type().is_some() || it.subnet_id().or(it.availability_zone()).is_some()
            });
            // An error that names no override is about them all, unless one has launched.
            let is_placed = named.is_some() || launched.is_none();
            // EC2 adds this one to a fault of the request, which says nothing about the offerings.
            if is_placed && !(code == UNFULFILLABLE && refusal.is_some()) {
                let failed =
                    request.choices().filter(|choice| named.is_none_or(|named| is_named(choice, named)));
                unavailable.extend(failed.filter_map(|choice| self.avoid(request, choice, meaning(error))));
            }
            if code.starts_with("InvalidLaunchTemplate") {
                request.configs.iter().for_each(|it| drop(self.forget_template(&it.template)));
            }
            if !messages.iter().any(|(seen, _)| *seen == code) {
                messages
                    .push((code, error.error_message().unwrap_or("no message").trim_end_matches(['.', ' '])));
            }
        }
        let unavailable = Vec::from_iter(unavailable);
        if let Some((launched, id)) = launched {
            return Ok(Outcome::Launched { instance: self.launched(request, launched, id)?, unavailable });
        }
        // AWS does not say that the reply to a repeated token lists the instance again.
        if messages.is_empty() {
            return Err(Error::own("CreateFleet", UNCLEAR, "EC2 gives neither an instance nor an error."));
        }
        let causes: String = messages.iter().map(|(code, message)| format!(" {code}: {message}.")).collect();
        let message = format!("EC2 launched no instance.{causes}");
        Ok(match refusal {
            None => Outcome::NoCapacity { unavailable, message },
            Some(code) => {
                Outcome::Refused { reason: reason(code), message, unavailable, next: attempt.closed(true) }
            }
        })
    }

    /// What a failed override says to avoid. A full subnet is avoided here, while its zone has another.
    fn avoid(&self, request: &Request, choice: Choice, code: &str) -> Option<Unavailable> {
        let zone = choice.place.zone.clone();
        if code == FULL_SUBNET {
            self.memory().full_subnets.insert(choice.place.subnet.clone(), Instant::now());
            return choice.place.last.then_some(Unavailable::Zone { zone });
        }
        is_shortage(code).then(|| match choice.config.reservation.clone() {
            _ if code == NO_SPOT_ROLE => Unavailable::Spot,
            Some(id) => Unavailable::Reservation { id },
            None => Unavailable::Offering {
                instance_type: choice.instance_type.into(),
                zone,
                capacity_type: request.capacity_type,
            },
        })
    }

    fn launched(
        &self,
        request: &Request,
        launched: &ec2::CreateFleetInstance,
        id: &str,
    ) -> Result<Instance, Error> {
        let named = launched.launch_template_and_overrides().and_then(|it| it.overrides());
        let mut choices = request.choices().filter(|choice| {
            launched.instance_type().is_none_or(|it| it.as_str() == choice.instance_type)
                && launched.availability_zone().is_none_or(|it| it == choice.place.zone)
                && named.is_none_or(|named| is_named(choice, named))
        });
        let (Some(choice), None) = (choices.next(), choices.next()) else {
            return Err(Error::own(
                "CreateFleet",
                UNCLEAR,
                format!("EC2 does not say what or where {id} is."),
            ));
        };
        if let Some(free) = self.memory().free_addresses.get_mut(&choice.place.subnet) {
            *free = free.saturating_sub(request.addresses);
        }
        let tag = |key| request.tags.get(key).cloned();
        Ok(Instance {
            id: id.into(),
            instance_type: choice.instance_type.into(),
            zone: choice.place.zone.clone(),
            zone_id: choice.place.zone_id.clone(),
            subnet_id: Some(choice.place.subnet.clone()),
            security_groups: Vec::new(),
            image_id: choice.config.image.clone(),
            capacity_type: request.capacity_type,
            reservation_id: choice.config.reservation.clone(),
            partition: choice.config.partition,
            shutting_down: false,
            launched: None,
            node_pool: tag(tags::NODE_POOL).unwrap_or_default(),
            claim: tag(tags::CLAIM),
            claim_uid: tag(tags::CLAIM_UID),
        })
    }
}

/// EC2 echoes only some fields of an override.
fn is_named(choice: &Choice, named: &ec2::FleetLaunchTemplateOverrides) -> bool {
    named.instance_type().is_none_or(|it| it.as_str() == choice.instance_type)
        && named.subnet_id().is_none_or(|it| it == choice.place.subnet)
        && named.availability_zone().is_none_or(|it| it == choice.place.zone)
}
