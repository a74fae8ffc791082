//! Lists, tags and terminates instances. Each write first reads the instance's tags.

use std::time::SystemTime;

use aws_sdk_ec2::types::{self as ec2, Filter, InstanceLifecycleType, InstanceStateName};
use dryfit_engine::catalog::CapacityType;

use super::{Cloud, During, Error, tags};
use crate::api::node_class::Tags;

const NOT_FOUND: &str = "InvalidInstanceID.NotFound";

/// An instance of this cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub id: String,
    pub instance_type: String,
    pub zone: String,
    pub zone_id: Option<String>,
    pub subnet_id: Option<String>,
    /// Of its first interface, and empty in CreateFleet's reply.
    pub security_groups: Vec<String>,
    pub image_id: String,
    pub capacity_type: CapacityType,
    pub reservation_id: Option<String>,
    pub partition: Option<u32>,
    pub shutting_down: bool,
    /// `None` in CreateFleet's reply.
    pub launched: Option<SystemTime>,
    pub node_pool: String,
    pub claim: Option<String>,
    /// `None` unless dryfit launched it.
    pub claim_uid: Option<String>,
}

impl Instance {
    pub fn provider_id(&self) -> String {
        format!("aws:///{}/{}", self.zone, self.id)
    }
}

/// The instance in a providerID such as `aws:///eu-west-1a/i-0abc`.
pub fn instance_id(provider_id: &str) -> Option<&str> {
    let (_, id) = provider_id.strip_prefix("aws://")?.rsplit_once('/')?;
    let digits = id.strip_prefix("i-")?;
    (!digits.is_empty() && digits.bytes().all(|it| it.is_ascii_alphanumeric())).then_some(id)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// It is shutting down, or may exist unseen. Ask again.
    Pending,
    Gone,
    /// It lacks this cluster's tags, and was left alone.
    Foreign,
}

fn state(instance: &ec2::Instance) -> Option<&InstanceStateName> {
    instance.state()?.name()
}

impl Cloud {
    /// `None` if it is terminated or not this cluster's. EC2's filters take wildcards, so they do not decide.
    fn own(&self, found: &ec2::Instance) -> Option<Instance> {
        let tag = |key| tags::value(found.tags(), key).map(String::from);
        tag(tags::NODE_CLASS)?;
        if tag(tags::CLUSTER)? != self.cluster.name || state(found) == Some(&InstanceStateName::Terminated) {
            return None;
        }
        let placement = found.placement()?;
        let reservation_id = found.capacity_reservation_id.clone().filter(|_| !self.open_reservations);
        Some(Instance {
            id: found.instance_id.clone()?,
            instance_type: found.instance_type()?.as_str().into(),
            zone: placement.availability_zone.clone()?,
            zone_id: placement.availability_zone_id.clone(),
            subnet_id: found.subnet_id.clone(),
            security_groups: found.security_groups().iter().filter_map(|it| it.group_id.clone()).collect(),
            image_id: found.image_id.clone().unwrap_or_default(),
            capacity_type: match (found.instance_lifecycle(), &reservation_id) {
                (Some(InstanceLifecycleType::Spot), _) => CapacityType::Spot,
                (_, Some(_)) => CapacityType::Reserved,
                _ => CapacityType::OnDemand,
            },
            reservation_id,
            partition: placement.partition_number().and_then(|it| it.try_into().ok()),
            shutting_down: state(found) == Some(&InstanceStateName::ShuttingDown),
            launched: found.launch_time.and_then(|it| it.try_into().ok()),
            node_pool: tag(tags::NODE_POOL)?,
            claim: tag(tags::CLAIM),
            claim_uid: tag(tags::CLAIM_UID),
        })
    }

    async fn list(&self, also: Filter) -> Result<Vec<Instance>, Error> {
        let states = ["pending", "running", "stopping", "stopped", "shutting-down"];
        let filters = vec![
            tags::having(tags::CLUSTER, &self.cluster.name),
            tags::filter("instance-state-name", states),
            also,
        ];
        Ok(self.describe(filters).await?.iter().filter_map(|it| self.own(it)).collect())
    }

    /// This cluster's instances that are not terminated.
    pub async fn instances(&self) -> Result<Vec<Instance>, Error> {
        self.list(tags::having(tags::NODE_POOL, "*")).await
    }

    /// Those that were launched for one claim, as far as EC2 shows them yet.
    pub async fn instances_of(&self, claim_uid: &str) -> Result<Vec<Instance>, Error> {
        let mut found = self.list(tags::having(tags::CLAIM_UID, claim_uid)).await?;
        found.retain(|it| it.claim_uid.as_deref() == Some(claim_uid));
        Ok(found)
    }

    /// `None` if it is unseen, terminated, or not this cluster's.
    pub async fn instance(&self, id: &str) -> Result<Option<Instance>, Error> {
        Ok(self.look_up(id).await?.and_then(|it| self.own(&it)))
    }

    /// Adds the names of the node and the claim where they are absent. False if there is no such
    /// instance of this cluster to be seen.
    pub async fn tag(&self, id: &str, node: &str, claim: &str) -> Result<bool, Error> {
        self.may_write("CreateTags")?;
        let Some(found) = self.look_up(id).await?.filter(|it| self.own(it).is_some()) else {
            return Ok(false);
        };
        let mut absent = Tags::from([("Name".into(), node.into()), (tags::CLAIM.into(), claim.into())]);
        absent.retain(|key, _| tags::value(found.tags(), key).is_none());
        if absent.is_empty() {
            return Ok(true);
        }
        let call = self.clients.ec2.create_tags().resources(id).set_tags(Some(tags::list(&absent)));
        Ok(call.send().await.unless("CreateTags", NOT_FOUND)?.is_some())
    }

    /// Call it until the instance is gone. `since` is the time of the launch: for a while after that,
    /// EC2 may deny knowing an instance that it runs.
    pub async fn terminate(&self, id: &str, since: SystemTime) -> Result<Termination, Error> {
        self.may_write("TerminateInstances")?;
        let Some(found) = self.look_up(id).await? else {
            let young = since.elapsed().unwrap_or_default() < self.clients.visibility_delay;
            return Ok(if young { Termination::Pending } else { Termination::Gone });
        };
        if state(&found) == Some(&InstanceStateName::Terminated) {
            return Ok(Termination::Gone);
        }
        match self.own(&found) {
            None => Ok(Termination::Foreign),
            Some(instance) if instance.shutting_down => Ok(Termination::Pending),
            Some(_) => {
                let reply = self.clients.ec2.terminate_instances().instance_ids(id).send().await;
                let reply = reply.unless("TerminateInstances", NOT_FOUND)?;
                let now =
                    reply.as_ref().and_then(|it| it.terminating_instances().first()?.current_state()?.name());
                Ok(if now == Some(&InstanceStateName::Terminated) {
                    Termination::Gone
                } else {
                    Termination::Pending
                })
            }
        }
    }
}
