//! One task for each NodeClaim. It reads the claim, takes the one step that is next, and reads again.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::{Provisioner, drain};
use crate::api::common::Verdict;
use crate::api::names;
use crate::api::node_claim::{INITIALIZED, LAUNCHED, NodeClaim, NodeClaimStatus, REGISTERED};
use crate::aws::Instance;
use crate::run::client::is_stale;
use crate::run::store::{Node, has_finalizer, name};

/// When to look at the claim again. A change to it or to its Node brings that forward.
pub enum Next {
    Now,
    After(Duration),
    OnChange,
}

/// What only saves calls.
#[derive(Default)]
pub struct Notes {
    uid: Option<String>,
    /// From its launch until the status has it.
    pub launched: Option<Instance>,
    pub drain: drain::Notes,
}

pub async fn tend(this: Arc<Provisioner>, claim_name: String) {
    let (changed, mut notes, mut backoff) = (Arc::new(Notify::new()), Notes::default(), this.backoff());
    this.store.signals.listen(&claim_name, &changed);
    while let Some(claim) = this.store.claims.get(&claim_name) {
        if notes.uid != claim.metadata.uid {
            notes = Notes { uid: claim.metadata.uid.clone(), ..Notes::default() };
        }
        claim.provider_id().into_iter().for_each(|id| this.store.signals.listen(id, &changed));
        // Boxed, so that a task at rest is small.
        match Box::pin(this.step(&claim, &mut notes)).await {
            Ok(Next::Now) => {}
            Ok(Next::After(delay)) => {
                backoff.reset();
                let _ = timeout(delay, changed.notified()).await;
            }
            Ok(Next::OnChange) => {
                backoff.reset();
                changed.notified().await;
            }
            Err(error) if is_stale(&error) => {
                drop(timeout(this.settings.times.retry_delay, changed.notified()).await)
            }
            Err(error) => {
                this.metrics.failed("claim", &error.context(format!("NodeClaim {claim_name}")));
                // The failed step's own writes are changes too, so only a deletion cuts the wait short.
                let is_alike = |it: Arc<NodeClaim>| it.is_deleting() == claim.is_deleting();
                let deleted = async {
                    while this.store.claims.get(&claim_name).is_some_and(is_alike) {
                        changed.notified().await;
                    }
                };
                let _ = timeout(backoff.delay(), deleted).await;
            }
        }
    }
}

impl Provisioner {
    async fn step(self: &Arc<Self>, claim: &NodeClaim, notes: &mut Notes) -> anyhow::Result<Next> {
        let is_held = has_finalizer(&claim.metadata, names::FINALIZER);
        if !claim.spec.node_class_ref.is_ec2() || (claim.is_deleting() && !is_held) {
            return Ok(Next::OnChange);
        }
        if claim.is_deleting() {
            return self.terminate(claim, notes).await;
        }
        if !is_held {
            self.store.claims.add_finalizer(&claim.metadata, names::FINALIZER).await?;
            return Ok(Next::Now);
        }
        match claim.provider_id() {
            None => self.launch(claim, notes).await,
            Some(_) => self.bring_up(claim).await,
        }
    }

    pub(super) fn nodes_of(&self, claim: &NodeClaim) -> Vec<Arc<Node>> {
        let Some(id) = claim.provider_id() else { return Vec::new() };
        self.store.nodes.those(|it| it.provider_id.as_deref() == Some(id))
    }

    /// Writes the status if `change` changes it. Returns whether it did.
    pub(super) async fn update(
        &self,
        claim: &NodeClaim,
        change: impl FnOnce(&mut NodeClaimStatus),
    ) -> anyhow::Result<bool> {
        let (mut status, generation) = (claim.status.clone().unwrap_or_default(), claim.metadata.generation);
        change(&mut status);
        let stages = [LAUNCHED, REGISTERED, INITIALIZED];
        for stage in stages {
            if status.conditions.get(stage).is_none() {
                status.conditions.set(
                    stage,
                    Verdict::unknown("AwaitingReconciliation", "An earlier stage comes first."),
                    generation,
                );
            }
        }
        if claim.status.as_ref() == Some(&status) {
            return Ok(false);
        }
        status.conditions.set_ready(&stages, generation);
        self.store.claims.set_status(&claim.metadata, &status).await?;
        tracing::debug!(claim = name(&claim.metadata), "status written");
        Ok(true)
    }

    pub(super) async fn report(
        &self,
        claim: &NodeClaim,
        condition: &str,
        verdict: Verdict,
    ) -> anyhow::Result<bool> {
        self.update(claim, |status| status.conditions.set(condition, verdict, claim.metadata.generation))
            .await
    }
}
