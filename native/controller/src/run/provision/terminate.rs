//! Removes a deleted claim's node: drain, volumes, instance, and only then the two finalizers.

use std::time::{Instant, SystemTime};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use serde_json::json;

use super::Provisioner;
use super::claim::{Next, Notes};
use crate::api::common::{Taint, Verdict, duration};
use crate::api::names;
use crate::api::node_claim::{DRAINED, INSTANCE_TERMINATING, LAUNCHED, NodeClaim, VOLUMES_DETACHED};
use crate::aws::{ATTEMPT_ANNOTATION, Termination, instance_id};
use crate::run::events::Subject;
use crate::run::metrics::labels;
use crate::run::pace::age;
use crate::run::store::Node;

impl Provisioner {
    pub(super) async fn terminate(&self, claim: &NodeClaim, notes: &mut Notes) -> anyhow::Result<Next> {
        let mut nodes = self.nodes_of(claim);
        if let Some(name) = claim.status.as_ref().and_then(|it| it.node_name.as_deref())
            && nodes.is_empty()
            && self.store.nodes.exists(name).await?
        {
            // The watch is behind, and to go on would skip the drain.
            nodes = self.nodes_of(claim);
        }
        if !claim.conditions().is_true(INSTANCE_TERMINATING) {
            // An unregistered node's taint has kept pods off it.
            for node in nodes.iter().filter(|it| it.label(names::REGISTERED).is_some()) {
                if let Some(next) = self.empty(claim, node, notes).await? {
                    return Ok(next);
                }
            }
        }
        if !self.end_instances(claim, notes).await? {
            self.report(claim, INSTANCE_TERMINATING, Verdict::True).await?;
            return Ok(Next::After(self.settings.times.instance_poll_interval));
        }
        for node in self.nodes_of(claim) {
            self.remove_node(&node).await?;
        }
        self.store.claims.remove_finalizer(&claim.metadata, names::FINALIZER).await?;
        tracing::info!(claim = claim.name_any(), "terminated");
        self.metrics
            .nodeclaims_terminated
            .get_or_create(&labels([("nodepool", claim.node_pool().unwrap_or_default())]))
            .inc();
        Ok(Next::Now)
    }

    /// For a Node whose instance is gone.
    pub(super) async fn remove_node(&self, node: &Node) -> anyhow::Result<()> {
        let nodes = &self.store.nodes;
        if node.meta.deletion_timestamp.is_none() {
            nodes.delete(&node.meta).await?;
        }
        match nodes.get(node.name()).filter(|it| it.meta.uid == node.meta.uid) {
            Some(held) => nodes.remove_finalizer(&held.meta, names::FINALIZER).await,
            None => Ok(()),
        }
    }

    /// `None` once the instance may go.
    async fn empty(&self, claim: &NodeClaim, node: &Node, notes: &mut Notes) -> anyhow::Result<Option<Next>> {
        let times = &self.settings.times;
        if self.is_dead(claim, node, notes).await {
            return Ok(None);
        }
        let deadline = deadline(claim);
        if let Some(deadline) = deadline.filter(|_| claim.annotation(names::TERMINATION_TIME).is_none()) {
            let annotations = json!({names::TERMINATION_TIME: Time(Timestamp::try_from(deadline)?)});
            self.store
                .claims
                .patch(&claim.metadata, json!({"metadata": {"annotations": annotations}}))
                .await?;
            return Ok(Some(Next::Now));
        }
        if !node.is_disrupted() || node.label(names::NO_LOAD_BALANCERS).is_none() {
            let mut taints = node.taints.clone();
            taints.extend((!node.is_disrupted()).then(Taint::disrupted));
            let patch = json!({"metadata": {"labels": {names::NO_LOAD_BALANCERS: "karpenter"}}, "spec": {"taints": taints}});
            self.store.nodes.patch(&node.meta, patch).await?;
            return Ok(Some(Next::Now));
        }
        if node.meta.deletion_timestamp.is_none() {
            if crate::run::store::has_finalizer(&node.meta, names::FINALIZER) {
                self.store.nodes.delete(&node.meta).await?;
            } else {
                self.store.nodes.add_finalizer(&node.meta, names::FINALIZER).await?;
            }
            return Ok(Some(Next::Now));
        }

        let (conditions, wait) = (claim.conditions(), Some(Next::After(times.drain_interval)));
        let Some(drained) = conditions.get(DRAINED) else {
            self.report(claim, DRAINED, Verdict::unknown("Draining", "Its pods are being evicted.")).await?;
            return Ok(Some(Next::Now));
        };
        if !self.drain(node, deadline, &mut notes.drain).await {
            return Ok(wait);
        }
        if drained.status != "True"
            && (age(drained.last_transition_time.0) < times.drain_minimum
                || !self.is_surely_empty(node).await?)
        {
            return Ok(wait);
        }
        let is_late = deadline.is_some_and(|it| it <= SystemTime::now());
        let (volumes, next) = match self.has_volumes(node) {
            false => (Verdict::True, None),
            true if is_late => (
                Verdict::no("TerminationGracePeriodElapsed", "Volumes were still attached at the deadline."),
                None,
            ),
            true => {
                let message = "The instance is kept until its volumes are detached.";
                self.notice(Subject::node(node), "AwaitingVolumeDetachment", message);
                (Verdict::unknown("AwaitingVolumeDetachment", message), wait)
            }
        };
        let changed = self.update(claim, |status| {
            status.conditions.set(DRAINED, Verdict::True, claim.metadata.generation);
            status.conditions.set(VOLUMES_DETACHED, volumes, claim.metadata.generation);
        });
        Ok(if changed.await? { Some(Next::Now) } else { next })
    }

    /// Whether there is no kubelet left to stop the pods. If EC2 does not say, the drain goes on.
    async fn is_dead(&self, claim: &NodeClaim, node: &Node, notes: &mut Notes) -> bool {
        let is_due = notes
            .drain
            .seen_alive
            .is_none_or(|it| it.elapsed() >= self.settings.times.instance_poll_interval);
        let Some(id) = claim.provider_id().and_then(instance_id).filter(|_| !node.ready && is_due) else {
            return false;
        };
        let is_dead =
            self.aws(self.cloud.instance(id)).await.is_ok_and(|it| it.is_none_or(|it| it.shutting_down));
        notes.drain.seen_alive = (!is_dead).then(Instant::now);
        is_dead
    }

    /// Whether all are gone. One that EC2 does not show yet, and that no status names, is left to the collector.
    async fn end_instances(&self, claim: &NodeClaim, notes: &Notes) -> anyhow::Result<bool> {
        let mut ids: Vec<String> =
            claim.provider_id().and_then(instance_id).map(String::from).into_iter().collect();
        ids.extend(notes.launched.as_ref().map(|it| it.id.clone()));
        if ids.is_empty() && claim.annotation(ATTEMPT_ANNOTATION).is_some() {
            let found = self.aws(self.cloud.instances_of(&claim.uid().unwrap_or_default())).await?;
            ids.extend(found.into_iter().map(|it| it.id));
        }
        let deleted = claim.metadata.deletion_timestamp.as_ref().map(|it| it.0.into());
        let since = claim.conditions().true_since(LAUNCHED).or(deleted).unwrap_or_else(SystemTime::now);
        let mut gone = true;
        for id in ids {
            match self.aws(self.cloud.terminate(&id, since)).await? {
                Termination::Pending => gone = false,
                Termination::Gone => {}
                Termination::Foreign => {
                    tracing::warn!(
                        claim = claim.name_any(),
                        instance = id,
                        "the instance lacks this cluster's tags, and is left running"
                    );
                }
            }
        }
        Ok(gone)
    }
}

/// The annotation wins, so that a person can set or move the deadline of a drain that is stuck.
fn deadline(claim: &NodeClaim) -> Option<SystemTime> {
    let annotated = claim.annotation(names::TERMINATION_TIME).and_then(|it| it.parse::<Timestamp>().ok());
    annotated.map(SystemTime::from).or_else(|| {
        let period = duration(claim.spec.termination_grace_period.as_deref()?)?;
        Some(claim.metadata.deletion_timestamp.as_ref()?.0.checked_add(period).ok()?.into())
    })
}
