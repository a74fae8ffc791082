//! Launches and removes nodes. All that must outlast a crash is on the objects, written before the step
//! that it guards, so any task can be dropped at any point.

mod aging;
mod batch;
mod claim;
mod classes;
mod collect;
mod disrupt;
mod drain;
mod drift;
mod interrupt;
mod launch;
mod market;
mod pools;
mod register;
mod terminate;
mod written;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use kube::Resource;
use tokio::sync::{RwLock, Semaphore};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::context::Context;
use super::karpenter::Lookout;
use super::metrics::{Raised, labels};
use super::store::{Facts, Table, name};
use crate::api::node_claim::NodeClaim;
use crate::aws::{Cloud, Instance};

/// More would only be throttled.
const MOST_AWS_CALLS: usize = 16;

pub struct Provisioner {
    context: Arc<Context>,
    cloud: Arc<Cloud>,
    aws_turns: Semaphore,
    /// Held while a pass writes its claims, so that their launches do not slow it.
    writing: RwLock<()>,
    market: Mutex<Option<market::Cached>>,
    market_turn: tokio::sync::Mutex<()>,
    nominations: Mutex<batch::Nominations>,
    health: Mutex<pools::Health>,
    /// By id, as the last search for leaks found them.
    instances: Mutex<Arc<HashMap<String, Instance>>>,
}

impl std::ops::Deref for Provisioner {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Provisioner {
    pub fn new(context: Arc<Context>, cloud: Arc<Cloud>) -> Arc<Self> {
        let (writing, market, market_turn, nominations, health, instances) = Default::default();
        Arc::new(Self {
            context,
            cloud,
            aws_turns: Semaphore::new(MOST_AWS_CALLS),
            writing,
            market,
            market_turn,
            nominations,
            health,
            instances,
        })
    }

    /// Provisions whenever Karpenter is gone.
    pub async fn run(self: &Arc<Self>) {
        let times = &self.settings.times;
        let (mut lookout, mut told) = (Lookout::new(&self.kube.client, times.karpenter_quiet_period), None);
        let mut sign = lookout.sign().await;
        loop {
            self.metrics.karpenter_present.set(sign.is_some().into());
            let Some(reason) = sign.take() else {
                tracing::info!("provisioning");
                let _provisioning = Raised::new(&self.metrics.provisioning);
                let look_out = async {
                    while sign.is_none() {
                        sleep(times.karpenter_check_interval).await;
                        sign = lookout.sign().await;
                    }
                };
                tokio::select! {
                    () = look_out => told = None,
                    () = self.work() => {}
                }
                continue;
            };
            if told.replace(reason.clone()).as_ref() != Some(&reason) {
                tracing::warn!(reason, "provisioning is paused");
            }
            for pool in self.store.pools.those(|it| it.node_class().is_ec2()) {
                self.warn(
                    &*pool,
                    "ProvisioningPaused",
                    format!("dryfit launches and removes no node while Karpenter may be alive: {reason}."),
                );
            }
            sleep(times.karpenter_check_interval).await;
            sign = lookout.sign().await;
        }
    }

    async fn work(self: &Arc<Self>) {
        // The last leader's claims may not have come through the watch yet.
        let mut backoff = self.backoff();
        while let Err(error) = self.store.claims.catch_up().await {
            self.metrics.failed("claim", &error.into());
            backoff.wait().await;
        }
        tokio::join!(
            self.for_each(&self.store.classes, classes::tend),
            self.for_each(&self.store.claims, claim::tend),
            self.keep_pools(),
            self.keep_batching(),
            self.keep_collecting(),
            self.keep_aging(),
            self.keep_disrupting(),
            self.keep_listening(),
        );
    }

    /// Keeps one task running for each object. A task ends when its object is gone.
    async fn for_each<T, F>(self: &Arc<Self>, table: &Table<T>, tend: fn(Arc<Self>, String) -> F)
    where
        T: Facts + Resource,
        F: Future<Output = ()> + Send + 'static,
    {
        let (mut tasks, mut tended, mut changes) = (JoinSet::new(), HashMap::new(), table.subscribe());
        loop {
            for object in table.those(|it| !tended.contains_key(name(it.meta()))) {
                let name = name(object.meta()).to_owned();
                tended.insert(name.clone(), tasks.spawn(tend(self.clone(), name)).id());
            }
            tokio::select! {
                _ = changes.changed() => {}
                Some(ended) = tasks.join_next_with_id() => {
                    let id = ended.as_ref().map_or_else(|error| error.id(), |(id, ())| *id);
                    tended.retain(|_, it| *it != id);
                    if let Err(error) = ended {
                        self.metrics.failed("task", &error.into());
                        sleep(self.settings.times.retry_delay).await;
                    }
                }
            }
        }
    }

    async fn aws<T>(&self, call: impl Future<Output = T>) -> T {
        let _turn = self.aws_turns.acquire().await;
        // The SDK's futures are large, and every claim has a task.
        Box::pin(call).await
    }

    /// Deletes a claim of dryfit's own accord. `reason` is as in Karpenter's metrics.
    async fn give_up(&self, claim: &NodeClaim, reason: &str) -> anyhow::Result<()> {
        self.store.claims.delete(&claim.metadata).await?;
        tracing::info!(claim = name(&claim.metadata), reason, "claim deleted");
        let labels = labels([("nodepool", claim.node_pool().unwrap_or_default()), ("reason", reason)]);
        self.metrics.nodeclaims_disrupted.get_or_create(&labels).inc();
        Ok(())
    }
}
