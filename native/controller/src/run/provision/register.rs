//! From an instance to a Node that is registered, initialized and tagged.

use dryfit_engine::live;
use kube::{Resource, ResourceExt};
use serde_json::json;

use super::Provisioner;
use super::claim::Next;
use crate::api::common::{Taint, Verdict};
use crate::api::names;
use crate::api::node_claim::{INITIALIZED, LAUNCHED, NodeClaim, REGISTERED};
use crate::aws::{ATTEMPT_ANNOTATION, instance_id};
use crate::run::events::Subject;
use crate::run::pace::age;
use crate::run::store::{Node, with_finalizer};

pub fn no_node() -> Verdict {
    Verdict::unknown("NodeNotFound", "No Node has the instance's providerID yet.")
}

impl Provisioner {
    pub(super) async fn bring_up(&self, claim: &NodeClaim) -> anyhow::Result<Next> {
        let claims = &self.store.claims;
        if claim.annotation(ATTEMPT_ANNOTATION).is_some() {
            claims
                .patch(&claim.metadata, json!({"metadata": {"annotations": {ATTEMPT_ANNOTATION: null}}}))
                .await?;
            return Ok(Next::Now);
        }
        let (nodes, conditions) = (self.nodes_of(claim), claim.conditions());
        let known = claim
            .status
            .as_ref()
            .and_then(|it| it.node_name.as_deref())
            .filter(|_| conditions.is_true(REGISTERED));
        let node = match (known, nodes.as_slice()) {
            (None, [only]) => only,
            (None, []) => return self.await_node(claim, no_node()).await,
            (None, _) => {
                return self
                    .await_node(
                        claim,
                        Verdict::no("MultipleNodesFound", "Several Nodes have the instance's providerID."),
                    )
                    .await;
            }
            (Some(name), _) if let Some(node) = nodes.iter().find(|it| it.name() == name) => node,
            (Some(name), _) if self.store.nodes.exists(name).await? => {
                return Ok(Next::After(self.settings.times.status_interval));
            }
            (Some(_), _) => return self.give_up(claim, "node_deleted").await.map(|()| Next::Now),
        };
        if node.meta.deletion_timestamp.is_some() {
            claims.delete(&claim.metadata).await?;
            return Ok(Next::Now);
        }
        if known.is_none() {
            return self.register(claim, node).await.map(|()| Next::Now);
        }
        if !conditions.is_true(INITIALIZED) && self.initialize(claim, node).await? {
            return Ok(Next::Now);
        }
        self.tag(claim, node).await
    }

    async fn await_node(&self, claim: &NodeClaim, verdict: Verdict) -> anyhow::Result<Next> {
        let created = claim.metadata.creation_timestamp.as_ref().map(|it| it.0.into());
        let waited = claim.conditions().true_since(LAUNCHED).or(created).map(age).unwrap_or_default();
        let timeout = self.settings.times.registration_timeout;
        if waited >= timeout {
            let message = format!(
                "No Node joined within {}, so the claim is deleted. Check the image, the user data, the network, and that the cluster admits the node's role.",
                humantime::format_duration(timeout)
            );
            self.warn(claim, "RegistrationTimeout", message);
            self.note_outcome(claim, false);
            return self.give_up(claim, "registration_timeout").await.map(|()| Next::Now);
        }
        self.report(claim, REGISTERED, verdict).await?;
        Ok(Next::After(timeout - waited))
    }

    async fn register(&self, claim: &NodeClaim, node: &Node) -> anyhow::Result<()> {
        // A second time would bring back startup taints that have been removed since.
        if node.label(names::REGISTERED).is_none() {
            let mut taints = node.taints.clone();
            taints.retain(|it| it.key != names::UNREGISTERED);
            let was_guarded = taints.len() < node.taints.len();
            if node.label(names::DO_NOT_SYNC_TAINTS) != Some("true") {
                let own = claim.spec.taints.iter().chain(&claim.spec.startup_taints);
                taints.extend(own.filter(|it| !node.taints.iter().any(|known| known.is_like(it))).cloned());
            }
            let mut labels = claim.labels().clone();
            labels.insert(names::REGISTERED.into(), "true".into());
            let mut owners = node.meta.owner_references.clone().unwrap_or_default();
            owners.retain(|it| Some(&it.uid) != claim.metadata.uid.as_ref());
            owners.extend(claim.owner_ref(&()).map(|mut it| {
                it.block_owner_deletion = Some(true);
                it
            }));
            let finalizers = with_finalizer(&node.meta, names::FINALIZER);
            let metadata = json!({"labels": labels, "annotations": claim.annotations(), "ownerReferences": owners, "finalizers": finalizers});
            self.store
                .nodes
                .patch(&node.meta, json!({"metadata": metadata, "spec": {"taints": taints}}))
                .await?;
            if !was_guarded {
                let message = format!(
                    "The Node joined without the taint {}, so pods could land before it had its labels and taints.",
                    names::UNREGISTERED
                );
                self.warn(Subject::node(node), "UnregisteredTaintMissing", message);
            }
        }
        self.update(claim, |status| {
            status.node_name = Some(node.name().into());
            status.conditions.set(REGISTERED, Verdict::True, claim.metadata.generation);
        })
        .await?;
        self.note_outcome(claim, true);
        tracing::info!(claim = claim.name_any(), node = node.name(), "registered");
        Ok(())
    }

    /// Whether it wrote anything.
    async fn initialize(&self, claim: &NodeClaim, node: &Node) -> anyhow::Result<bool> {
        if let Some(verdict) = unfinished(claim, node) {
            return self.report(claim, INITIALIZED, verdict).await;
        }
        if node.label(names::INITIALIZED).is_none() {
            self.store
                .nodes
                .patch(&node.meta, json!({"metadata": {"labels": {names::INITIALIZED: "true"}}}))
                .await?;
        }
        self.report(claim, INITIALIZED, Verdict::True).await?;
        tracing::info!(claim = claim.name_any(), node = node.name(), "initialized");
        Ok(true)
    }

    async fn tag(&self, claim: &NodeClaim, node: &Node) -> anyhow::Result<Next> {
        // Until then the task must stay quick to answer the Node's changes.
        let is_due = claim.conditions().is_true(INITIALIZED) && claim.annotation(names::TAGGED).is_none();
        let Some(id) = claim.provider_id().and_then(instance_id).filter(|_| is_due) else {
            return Ok(Next::OnChange);
        };
        if !self.aws(self.cloud.tag(id, node.name(), &claim.name_any())).await? {
            return Ok(Next::After(self.settings.times.gc_interval));
        }
        self.store
            .claims
            .patch(&claim.metadata, json!({"metadata": {"annotations": {names::TAGGED: "true"}}}))
            .await?;
        Ok(Next::Now)
    }
}

fn clears_by_itself(taint: &Taint) -> bool {
    match taint.key.as_str() {
        "node.kubernetes.io/not-ready"
        | "node.cloudprovider.kubernetes.io/uninitialized"
        | names::UNREGISTERED => true,
        "node.kubernetes.io/unreachable" => taint.effect == "NoSchedule",
        key => key.starts_with("readiness.k8s.io/"),
    }
}

/// Why the node is not initialized yet. There is no timeout: the cause is on the claim for a person to see.
fn unfinished(claim: &NodeClaim, node: &Node) -> Option<Verdict> {
    let is_some = |quantity: &String| live::amount(quantity).is_some_and(|it| it > 0.0);
    let is_startup = |taint: &&Taint| claim.spec.startup_taints.iter().any(|it| it.is_like(taint));
    let has = |Taint { key, effect, .. }: &Taint| format!("The Node still has the taint {key}:{effect}.");
    if !node.ready {
        Some(Verdict::unknown("NodeNotReady", "The Node is not Ready."))
    } else if let Some(taint) = node.taints.iter().find(is_startup) {
        Some(Verdict::unknown("StartupTaintsExist", has(taint)))
    } else if let Some(taint) = node.taints.iter().find(|it| clears_by_itself(it)) {
        Some(Verdict::unknown("KnownEphemeralTaintsExist", has(taint)))
    } else {
        let mut requested = claim.requests().filter(|(_, quantity)| is_some(quantity));
        let (missing, _) =
            requested.find(|(resource, _)| !node.allocatable.get(*resource).is_some_and(is_some))?;
        Some(Verdict::unknown(
            "ResourceNotRegistered",
            format!("The Node has no {missing} yet. Is its device plugin running?"),
        ))
    }
}
