//! Finds leaks: instances, claims and Nodes that have lost each other, and unused templates and profiles.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::bail;
use tokio::time::sleep;

use super::Provisioner;
use crate::api::names;
use crate::api::node_claim::{LAUNCHED, NodeClaim};
use crate::aws::{Instance, Termination, instance_id};
use crate::run::client::is_stale;
use crate::run::pace::{age, lock};
use crate::run::store::has_finalizer;

/// A crash is the likely cause of a leak, so a new leader's first searches come so many times as often.
const EARLY: (u32, u32) = (20, 12);
const TEMPLATE_IDLE: Duration = Duration::from_mins(10);
const PROFILE_PERIOD: Duration = Duration::from_mins(30);
const PROFILE_IDLE: Duration = Duration::from_hours(1);

fn id_of(claim: &NodeClaim) -> Option<&str> {
    claim.provider_id().and_then(instance_id)
}

impl Provisioner {
    pub(super) async fn keep_collecting(&self) {
        let interval = self.settings.times.gc_interval;
        let (mut seen, mut swept, mut profiles_swept) = (HashSet::new(), Instant::now(), Instant::now());
        for turn in 0_u64.. {
            let early = (interval / EARLY.1).max(self.settings.times.retry_delay).min(interval);
            sleep(if turn < EARLY.0.into() { early } else { interval }).await;
            let mut results = vec![self.collect(&mut seen).await];
            if swept.elapsed() >= TEMPLATE_IDLE / 2 {
                swept = Instant::now();
                results.push(self.cloud.collect_templates(TEMPLATE_IDLE).await.map(drop).map_err(Into::into));
            }
            if profiles_swept.elapsed() >= PROFILE_PERIOD {
                profiles_swept = Instant::now();
                results.push(self.collect_profiles().await);
            }
            results
                .into_iter()
                .filter_map(Result::err)
                .filter(|it| !is_stale(it))
                .for_each(|it| self.metrics.failed("collect", &it));
        }
    }

    /// `seen` has the instances that EC2 has shown, whose absence is then no delay in showing them.
    async fn collect(&self, seen: &mut HashSet<String>) -> anyhow::Result<()> {
        // Whatever is judged for lacking its counterpart is listed before that counterpart is.
        let earlier = self.store.claims.those(|it| it.spec.node_class_ref.is_ec2() && !it.is_deleting());
        let nodes = self.store.nodes.those(|it| has_finalizer(&it.meta, names::FINALIZER));
        let asked = SystemTime::now();
        let instances = Box::pin(self.cloud.instances()).await?;
        *lock(&self.instances) = Arc::new(instances.iter().map(|it| (it.id.clone(), it.clone())).collect());
        let by_id: HashMap<&str, &Instance> = instances.iter().map(|it| (it.id.as_str(), it)).collect();
        let unclaimed_nodes = || {
            let claims = self.store.claims.all();
            let claimed: HashSet<&str> = claims.iter().filter_map(|it| it.provider_id()).collect();
            Vec::from_iter(
                nodes.iter().filter(|it| !it.provider_id.as_deref().is_some_and(|id| claimed.contains(id))),
            )
        };
        if !self.leaks(&instances).is_empty() || !unclaimed_nodes().is_empty() {
            self.store.claims.catch_up().await?;
        }
        if let Some(name) = self.store.claims.unreadable() {
            bail!("NodeClaim {name} cannot be read, so there is no telling which instances have leaked");
        }

        let mut result = Ok(());
        for instance in self.leaks(&instances) {
            result = result.and(self.end_leak(instance).await);
        }
        // A Node that is Ready has a kubelet, whatever EC2 shows.
        for node in unclaimed_nodes().into_iter().filter(|it| !it.ready) {
            let id = node.provider_id.as_deref().and_then(instance_id);
            if node.label(names::NODE_CLASS).is_some() && id.is_some_and(|id| !by_id.contains_key(id)) {
                result = result.and(self.remove_node(node).await);
            }
        }
        for claim in &earlier {
            let Some(id) = id_of(claim) else { continue };
            let launched = claim.conditions().true_since(LAUNCHED);
            let is_gone = match by_id.get(id) {
                Some(instance) => instance.shutting_down,
                // As of the question, since the answer may have been long in coming.
                None => {
                    seen.contains(id)
                        || launched.is_some_and(|it| it + self.settings.aws.aws_visibility_delay <= asked)
                }
            };
            if is_gone && self.nodes_of(claim).iter().all(|it| !it.ready) {
                result = result.and(self.give_up(claim, "garbage_collected").await);
            }
        }
        let claimed: HashSet<&str> = earlier.iter().filter_map(|it| id_of(it)).collect();
        seen.retain(|id| claimed.contains(id.as_str()));
        seen.extend(instances.iter().map(|it| it.id.clone()));
        result.inspect(|()| _ = self.metrics.gc_runs.inc())
    }

    fn leaks<'a>(&self, instances: &'a [Instance]) -> Vec<&'a Instance> {
        let claims: Vec<Arc<NodeClaim>> = self.store.claims.all();
        let claimed: HashSet<&str> = claims.iter().filter_map(|it| id_of(it)).collect();
        // Such a claim is about to record its instance, however long it has been at it.
        let launching = claims.iter().filter(|it| it.provider_id().is_none());
        let launching: HashSet<&str> = launching.filter_map(|it| it.metadata.uid.as_deref()).collect();
        let is_leak = |it: &&Instance| {
            !it.shutting_down
                && it.launched.is_some_and(|it| age(it) >= self.settings.times.gc_minimum_age)
                && !claimed.contains(it.id.as_str())
                && !it.claim_uid.as_deref().is_some_and(|uid| launching.contains(uid))
        };
        instances.iter().filter(is_leak).collect()
    }

    async fn end_leak(&self, instance: &Instance) -> anyhow::Result<()> {
        let since = instance.launched.unwrap_or_else(SystemTime::now);
        if self.aws(self.cloud.terminate(&instance.id, since)).await? == Termination::Foreign {
            return Ok(());
        }
        tracing::warn!(
            instance = instance.id,
            claim = instance.claim,
            "terminated an instance that has no NodeClaim"
        );
        self.metrics.instances_collected.inc();
        for node in
            self.store.nodes.those(|it| it.provider_id.as_deref().and_then(instance_id) == Some(&instance.id))
        {
            self.remove_node(&node).await?;
        }
        Ok(())
    }

    async fn collect_profiles(&self) -> anyhow::Result<()> {
        let (classes, claims) = (self.store.classes.all(), self.store.claims.all());
        // Where no class has a role, IAM may be out of reach.
        if classes.iter().any(|it| it.spec.role.is_some()) && self.store.claims.unreadable().is_none() {
            let of_classes = classes.iter().filter_map(|it| it.status.as_ref()?.instance_profile.as_deref());
            let of_claims = claims.iter().filter_map(|it| it.annotation(names::INSTANCE_PROFILE));
            let in_use: BTreeSet<String> = of_classes.chain(of_claims).map(String::from).collect();
            Box::pin(self.cloud.collect_profiles(&in_use, PROFILE_IDLE)).await?;
        }
        Ok(())
    }
}
