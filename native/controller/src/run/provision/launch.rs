//! From a claim to its one instance. The request and its token are on the claim before EC2 sees them.

use std::sync::Arc;

use anyhow::{anyhow, bail};
use dryfit_engine::live::{Fleet, NoFleet};
use dryfit_engine::report;
use k8s_openapi::api::core::v1::Taint;
use kube::ResourceExt;
use serde_json::json;

use super::claim::{Next, Notes};
use super::{Provisioner, market};
use crate::api::common::{Resources, Verdict};
use crate::api::names;
use crate::api::node_claim::{LAUNCHED, NodeClaim, REGISTERED};
use crate::api::node_class::{Ec2NodeClass, HASH_VERSION};
use crate::aws::{self, ATTEMPT_ANNOTATION, Attempt, Instance, Order, Outcome, Unavailable};
use crate::run::client::is_stale;
use crate::run::events::Subject;
use crate::run::metrics::labels;
use crate::run::pace::{age, lock};

/// Why a claim has no instance yet.
enum Setback {
    /// With a reason and a message. It is tried again until the launch times out.
    Passing(String, String),
    /// Its pods need another claim.
    NoCapacity(String),
    NoClass(String),
    Other(anyhow::Error),
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

impl From<aws::Error> for Setback {
    fn from(error: aws::Error) -> Self {
        Self::Passing(error.reason(), error.to_string())
    }
}

impl Provisioner {
    pub(super) async fn launch(
        self: &Arc<Self>,
        claim: &NodeClaim,
        notes: &mut Notes,
    ) -> anyhow::Result<Next> {
        if let Some(instance) = &notes.launched {
            self.record(claim, instance).await?;
            notes.launched = None;
            return Ok(Next::Now);
        }
        drop(self.writing.read().await);
        let (reason, message) = match self.try_launch(claim).await {
            Ok(instance) => {
                notes.launched = Some(instance);
                return Ok(Next::Now);
            }
            Err(Setback::NoCapacity(message)) => {
                self.tell_of_shortage(claim, &message);
                return self.give_up(claim, "insufficient_capacity").await.map(|()| Next::Now);
            }
            Err(Setback::NoClass(message)) => {
                self.warn(claim, "LaunchFailed", message);
                return self.give_up(claim, "nodeclass_not_ready").await.map(|()| Next::Now);
            }
            Err(Setback::Other(error)) if is_stale(&error) => return Err(error),
            Err(Setback::Other(error)) => ("LaunchFailed".into(), format!("{error:#}")),
            Err(Setback::Passing(reason, message)) => (reason, message),
        };
        // Only after a try, since an attempt from before a long outage may well have an instance.
        let timeout = self.settings.times.launch_timeout;
        if claim.metadata.creation_timestamp.as_ref().is_some_and(|it| age(it.0) >= timeout) {
            let time = humantime::format_duration(timeout);
            self.warn(
                claim,
                "LaunchTimeout",
                format!("No instance was launched in {time}, so the claim is deleted. {message}"),
            );
            self.note_outcome(claim, false);
            return self.give_up(claim, "launch_timeout").await.map(|()| Next::Now);
        }
        self.warn(claim, "LaunchFailed", message.as_str());
        if let Some(claim) = self.store.claims.get(&claim.name_any()).filter(|it| it.provider_id().is_none())
        {
            // The launch's error is the one to tell, and the next try writes this again.
            let _ = self.report(&claim, LAUNCHED, Verdict::unknown(&reason, &message)).await;
        }
        bail!(message)
    }

    async fn try_launch(self: &Arc<Self>, claim: &NodeClaim) -> Result<Instance, Setback> {
        let stored = claim.annotation(ATTEMPT_ANNOTATION).and_then(|it| it.parse::<Attempt>().ok());
        let stored = stored.filter(|it| it.is_for(&claim.uid().unwrap_or_default()));
        let (attempt, meta) = match stored {
            Some(open) if open.is_open() => (open, claim.metadata.clone()),
            previous => {
                let (class, fleet) = self.fleet(claim).await?;
                let attempt =
                    self.aws(self.cloud.prepare(&order(claim, &class, fleet)?, previous.as_ref())).await?;
                let annotations = json!({
                    ATTEMPT_ANNOTATION: attempt.to_string(),
                    names::CLASS_HASH: class.launch_hash(),
                    names::CLASS_HASH_VERSION: HASH_VERSION,
                    names::INSTANCE_PROFILE: class.status.as_ref().and_then(|it| it.instance_profile.as_ref()),
                });
                let stored = self
                    .store
                    .claims
                    .patch(&claim.metadata, json!({"metadata": {"annotations": annotations}}))
                    .await?;
                (attempt, stored.metadata.clone())
            }
        };
        match self.aws(self.cloud.launch(&attempt)).await? {
            Outcome::Launched { instance, unavailable } => {
                self.avoid(claim, unavailable);
                instance.reservation_id.iter().for_each(|id| lock(&self.account).take_from(id));
                Ok(instance)
            }
            Outcome::NoCapacity { unavailable, message } => {
                self.avoid(claim, unavailable);
                Err(Setback::NoCapacity(message))
            }
            Outcome::Refused { reason, message, unavailable, next } => {
                self.avoid(claim, unavailable);
                let patch = json!({"metadata": {"annotations": {ATTEMPT_ANNOTATION: next.to_string()}}});
                self.store.claims.patch(&meta, patch).await?;
                Err(Setback::Passing(reason, message))
            }
        }
    }

    async fn fleet(self: &Arc<Self>, claim: &NodeClaim) -> Result<(Arc<Ec2NodeClass>, Fleet), Setback> {
        let (request, name) = (market::request(claim), &claim.spec.node_class_ref.name);
        let (class, fleet) = self
            .ask_market(move |market, classes| {
                (
                    classes.iter().find(|it| it.name_any() == request.node_class).cloned(),
                    market.fleet(&request),
                )
            })
            .await?;
        let Some(class) = class.filter(|it| it.metadata.deletion_timestamp.is_none()) else {
            return Err(Setback::NoClass(format!(
                "EC2NodeClass {name} does not exist, or is being deleted."
            )));
        };
        let mut conditions = class.status.iter().flat_map(|it| &it.conditions);
        match conditions.find(|it| it.type_ == "Ready" && it.observed_generation == class.metadata.generation)
        {
            Some(ready) if ready.status == "False" => {
                return Err(Setback::NoClass(format!("EC2NodeClass {name} is not Ready. {}", ready.message)));
            }
            Some(ready) if ready.status == "True" && lock(&self.account).knows(&class) => {}
            _ => {
                return Err(Setback::Passing(
                    "NodeClassNotReady".into(),
                    format!("EC2NodeClass {name} is not resolved yet."),
                ));
            }
        }
        match fleet {
            Ok(fleet) => Ok((class, fleet)),
            Err(why @ (NoFleet::NoOffering | NoFleet::MinValues(_))) => {
                Err(Setback::NoCapacity(why.to_string()))
            }
            Err(why) => Err(Setback::Passing("LaunchFailed".into(), why.to_string())),
        }
    }

    pub(super) fn avoid(&self, claim: &NodeClaim, unavailable: Vec<Unavailable>) {
        if let Some(class) = self.store.classes.get(&claim.spec.node_class_ref.name) {
            lock(&self.account).avoid(&class, unavailable, self.settings.times.unavailable_duration);
        }
    }

    fn tell_of_shortage(&self, claim: &NodeClaim, message: &str) {
        let time = humantime::format_duration(self.settings.times.unavailable_duration);
        let message: Arc<str> = format!("EC2 has no capacity. What failed is avoided for {time}, and the pods are planned again. {message}").into();
        self.warn(claim, "InsufficientCapacityError", message.clone());
        let pods = lock(&self.nominations).pods_of(&claim.name_any());
        for pod in pods.iter().filter_map(|it| self.store.pods.get(it)) {
            self.warn(Subject::pod(&pod), "InsufficientCapacityError", message.clone());
        }
    }

    /// Labels first, so that a claim with a providerID always has them.
    async fn record(self: &Arc<Self>, claim: &NodeClaim, instance: &Instance) -> anyhow::Result<()> {
        let (request, reservation) = (market::request(claim), instance.reservation_id.clone());
        let (instance_type, zone) = (instance.instance_type.clone(), instance.zone.clone());
        let picked = report::Override { instance_type, zone, capacity_type: instance.capacity_type };
        let launched = self
            .ask_market(move |market, _| market.launched(&request, &picked, reservation.as_deref()))
            .await?;
        let (mut labels_now, capacity, allocatable) =
            launched.map(|it| (it.labels, it.capacity, it.allocatable)).unwrap_or_default();
        let facts = [
            (names::INSTANCE_TYPE, Some(instance.instance_type.clone())),
            (names::ZONE, Some(instance.zone.clone())),
            (names::ZONE_ID, instance.zone_id.clone()),
            (names::CAPACITY_TYPE, Some(instance.capacity_type.as_str().into())),
            (names::PARTITION, instance.partition.map(|it| it.to_string())),
        ];
        labels_now.extend(facts.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
        let claim =
            self.store.claims.patch(&claim.metadata, json!({"metadata": {"labels": labels_now}})).await?;
        self.update(&claim, |status| {
            (status.provider_id, status.image_id) =
                (Some(instance.provider_id()), Some(instance.image_id.clone()));
            (status.capacity, status.allocatable) = (Resources(capacity), Resources(allocatable));
            status.conditions.set(LAUNCHED, Verdict::True, claim.metadata.generation);
            status.conditions.set(REGISTERED, super::register::no_node(), claim.metadata.generation);
        })
        .await?;
        tracing::info!(
            claim = claim.name_any(),
            instance = instance.id,
            instance_type = instance.instance_type,
            zone = instance.zone,
            capacity_type = instance.capacity_type.as_str(),
            "launched"
        );
        self.metrics
            .nodeclaims_launched
            .get_or_create(&labels([("nodepool", claim.node_pool().unwrap_or_default())]))
            .inc();
        Ok(())
    }
}

fn order<'a>(claim: &NodeClaim, class: &'a Ec2NodeClass, fleet: Fleet) -> anyhow::Result<Order<'a>> {
    let overrides = fleet.overrides.into_iter().map(|it| {
        let image = class.status.as_ref().and_then(|status| status.amis.get(it.image));
        Ok(aws::Override {
            image_id: image
                .ok_or_else(|| anyhow!("the class's status lacks the image for {}", it.instance_type))?
                .id
                .clone(),
            instance_type: it.instance_type,
            zone: it.zone,
            price: it.price,
            max_pods: it.max_pods,
            efas: it.efas,
            reservation_id: it.reservation,
            partition: it.partition,
        })
    });
    let taints = claim.spec.taints.iter().chain(&claim.spec.startup_taints).cloned();
    Ok(Order {
        class,
        claim: claim.name_any(),
        claim_uid: claim.uid().unwrap_or_default(),
        node_pool: claim.node_pool().unwrap_or_default().into(),
        labels: claim.labels().clone(),
        taints: taints
            .map(|it| Taint { key: it.key, value: it.value, effect: it.effect, time_added: None })
            .collect(),
        capacity_type: fleet.capacity_type,
        dedicated: fleet.dedicated,
        enclave: claim.requests().any(|(resource, _)| resource == names::ENCLAVE_SLOTS),
        prioritized: fleet.prioritized,
        overrides: overrides.collect::<anyhow::Result<_>>()?,
    })
}
