//! Keeps each NodePool's status and metrics.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use dryfit_engine::live;
use kube::ResourceExt;
use tokio::time::sleep;

use super::Provisioner;
use crate::api::common::{Resources, Verdict};
use crate::api::node_claim::NodeClaim;
use crate::api::node_class::Ec2NodeClass;
use crate::api::node_pool::{NodePool, NodePoolStatus};
use crate::run::client::is_stale;
use crate::run::metrics::{Metrics, labels};
use crate::run::pace::lock;

const VALID: &str = "ValidationSucceeded";
const CLASS_READY: &str = "NodeClassReady";
const HEALTHY: &str = "NodeRegistrationHealthy";
/// A pool is unhealthy if so many of its last launches, out of so many, timed out.
const TIMEOUTS: (usize, usize) = (2, 4);

/// By pool, whether each of its last launches became a Node.
#[derive(Default)]
pub struct Health(HashMap<String, VecDeque<bool>>);

/// Takes the figures away when this replica stops provisioning.
struct Shown<'a>(&'a Metrics);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.0.nodepools_usage.clear();
        self.0.nodepools_limit.clear();
    }
}

impl Provisioner {
    pub(super) fn note_outcome(&self, claim: &NodeClaim, registered: bool) {
        if let Some(pool) = claim.node_pool() {
            let health = &mut lock(&self.health).0;
            let outcomes = health.entry(pool.into()).or_default();
            outcomes.push_front(registered);
            outcomes.truncate(TIMEOUTS.1);
        }
    }

    pub(super) async fn keep_pools(self: &Arc<Self>) {
        let _shown = Shown(&self.metrics);
        let (mut pools, mut classes) = (self.store.pools.subscribe(), self.store.classes.subscribe());
        loop {
            if let Err(error) = self.update_pools().await {
                if !is_stale(&error) {
                    self.metrics.failed("pool", &error);
                }
                sleep(self.settings.times.retry_delay).await;
                continue;
            }
            // Its own writes are changes too, and would have it follow every claim of a scale-up.
            let revisions = || (self.store.pools.revision(), self.store.classes.revision());
            let (before, due) = (revisions(), sleep(self.settings.times.status_interval));
            let edited = async {
                while revisions() == before {
                    tokio::select! {
                        _ = pools.changed() => {}
                        _ = classes.changed() => {}
                    }
                }
            };
            tokio::select! {
                () = due => {}
                () = edited => {}
            }
        }
    }

    async fn update_pools(self: &Arc<Self>) -> anyhow::Result<()> {
        let pools = self.store.pools.those(|it| it.node_class().is_ec2());
        let names: Vec<String> = pools.iter().map(|it| it.name_any()).collect();
        lock(&self.health).0.retain(|name, _| names.contains(name));
        let faults: Vec<Option<String>> = self
            .ask_market(move |market, _| {
                names.iter().map(|it| market.invalid("NodePool", it).map(String::from)).collect()
            })
            .await?;
        let statuses: Vec<NodePoolStatus> =
            pools.iter().zip(faults).map(|(pool, fault)| self.status(pool, fault)).collect();

        drop(Shown(&self.metrics));
        for (pool, status) in pools.iter().zip(&statuses) {
            for (family, list) in [
                (&self.metrics.nodepools_usage, &status.resources),
                (&self.metrics.nodepools_limit, &pool.spec.limits),
            ] {
                for (resource, quantity) in &list.0 {
                    let labels = labels([("nodepool", &pool.name_any()), ("resource_type", resource)]);
                    family.get_or_create(&labels).set(live::amount(quantity).unwrap_or_default());
                }
            }
        }
        let mut result = Ok(());
        for (pool, status) in
            pools.iter().zip(&statuses).filter(|(pool, status)| pool.status.as_ref() != Some(status))
        {
            result = result.and(self.store.pools.set_status(&pool.metadata, status).await.map(drop));
        }
        result
    }

    fn status(&self, pool: &NodePool, fault: Option<String>) -> NodePoolStatus {
        let (name, generation) = (pool.name_any(), pool.metadata.generation);
        let claims = self.store.claims.those(|it| it.node_pool() == Some(&name) && !it.is_deleting());
        let mut resources = live::total(claims.iter().filter_map(|it| Some(&it.status.as_ref()?.capacity.0)));
        resources.insert("nodes".into(), claims.len().to_string());
        for always in ["cpu", "memory", "pods", "ephemeral-storage"] {
            resources.entry(always.into()).or_insert("0".into());
        }

        let class = self.store.classes.get(&pool.node_class().name);
        let NodePoolStatus { mut conditions, node_class_observed_generation: observed, .. } =
            pool.status.clone().unwrap_or_default();
        let class_generation = class.as_ref().and_then(|it| it.metadata.generation);
        conditions.set(
            VALID,
            fault.map_or(Verdict::True, |it| Verdict::no("NodePoolValidationFailed", it)),
            generation,
        );
        conditions.set(CLASS_READY, readiness(&pool.node_class().name, class.as_deref()), generation);
        conditions.set_ready(&[VALID, CLASS_READY], generation);

        let health = &mut lock(&self.health).0;
        let judged = conditions.get(HEALTHY).map(|it| it.observed_generation);
        if judged != Some(generation) || observed != class_generation {
            health.remove(&name);
            conditions.set(
                HEALTHY,
                Verdict::unknown(
                    "AwaitingReconciliation",
                    "No node has been launched since the last change.",
                ),
                generation,
            );
        } else if let Some(outcomes) = health.get(&name) {
            if outcomes.iter().filter(|registered| !**registered).count() >= TIMEOUTS.0 {
                conditions.set(
                    HEALTHY,
                    Verdict::no("RegistrationFailed", "Recent launches timed out before they became Nodes."),
                    generation,
                );
            } else if outcomes.contains(&true) {
                conditions.set(HEALTHY, Verdict::True, generation);
            }
        }
        let (resources, nodes) = (Resources(resources), Some(claims.len() as i64));
        NodePoolStatus { resources, nodes, node_class_observed_generation: class_generation, conditions }
    }
}

fn readiness(name: &str, class: Option<&Ec2NodeClass>) -> Verdict {
    let Some(class) = class else {
        return Verdict::no("NodeClassNotFound", format!("There is no EC2NodeClass {name}."));
    };
    let mut conditions = class.status.iter().flat_map(|it| &it.conditions);
    match conditions.find(|it| it.type_ == "Ready" && it.status == "False") {
        _ if class.metadata.deletion_timestamp.is_some() => {
            Verdict::no("NodeClassTerminating", format!("EC2NodeClass {name} is being deleted."))
        }
        Some(ready) => {
            Verdict::no("NodeClassNotReady", format!("EC2NodeClass {name} is not Ready. {}", ready.message))
        }
        None if class.is_ready() => Verdict::True,
        None => {
            Verdict::unknown("NodeClassReadinessUnknown", format!("EC2NodeClass {name} is not resolved yet."))
        }
    }
}
