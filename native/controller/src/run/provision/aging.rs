//! Keeps on each claim what disruption goes by, its drift and its last pod event, and deletes expired claims.

use std::collections::HashMap;
use std::sync::Arc;

use dryfit_engine::Time;
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::Provisioner;
use super::drift::{self, Drift};
use crate::api::common::Verdict;
use crate::api::node_claim::{DRIFTED, NodeClaim};
use crate::api::{names, node_class, node_pool};
use crate::aws::instance_id;
use crate::run::client::is_stale;
use crate::run::context::compute;
use crate::run::pace::{age, lock, now};

/// The keys of a hash and of its version, and dryfit's version.
struct Stamp(&'static str, &'static str, &'static str);

const POOL: Stamp = Stamp(names::POOL_HASH, names::POOL_HASH_VERSION, node_pool::HASH_VERSION);
const CLASS: Stamp = Stamp(names::CLASS_HASH, names::CLASS_HASH_VERSION, node_class::HASH_VERSION);

impl Stamp {
    fn hash_on<'a>(&self, meta: &'a ObjectMeta) -> Option<&'a String> {
        let annotations = meta.annotations.as_ref()?;
        annotations.get(self.0).filter(|_| annotations.get(self.1).is_some_and(|it| it == self.2))
    }

    fn patch(&self, hash: &str) -> Value {
        json!({"metadata": {"annotations": {self.0: hash, self.1: self.2}}})
    }
}

fn stands(claim: &NodeClaim) -> bool {
    claim.spec.node_class_ref.is_ec2() && !claim.is_deleting() && claim.provider_id().is_some()
}

impl Provisioner {
    pub(super) async fn keep_aging(self: &Arc<Self>) {
        let (mut judged, mut next_expiry) = (None, None::<Time>);
        loop {
            let mut results = vec![self.note_pod_events().await, self.stamp().await];
            let store = &self.store;
            let versions = store.classes.all().iter().map(|it| it.resource_version()).collect::<Vec<_>>();
            let inputs =
                Some((store.pools.revision(), store.claims.revision(), versions, self.metrics.gc_runs.get()));
            if judged != inputs || next_expiry.is_some_and(|it| it <= now()) {
                results.push(self.judge().await.map(|next| (judged, next_expiry) = (inputs, next)));
            }
            let errors = results.into_iter().filter_map(Result::err);
            errors.filter(|it| !is_stale(it)).for_each(|it| self.metrics.failed("aging", &it));
            sleep(self.settings.times.status_interval).await;
        }
    }

    /// An event waits its turn rather than being dropped, so `consolidateAfter` never runs out early.
    async fn note_pod_events(&self) -> anyhow::Result<()> {
        let (events, mut result) = (self.store.signals.take_pod_events(), Ok(()));
        for claim in self.store.claims.those(stands) {
            let Some(status) = &claim.status else { continue };
            let Some((node, &time)) = status.node_name.as_ref().and_then(|it| events.get_key_value(it))
            else {
                continue;
            };
            let last = status.last_pod_event_time.as_ref().and_then(|it| it.parse::<Timestamp>().ok());
            if last.is_none_or(|it| age(it) >= self.settings.times.status_interval * 2) {
                let text = json!(meta::Time(Timestamp::try_from(time)?)).as_str().map(String::from);
                match self.update(&claim, |status| status.last_pod_event_time = text).await {
                    Ok(_) => continue,
                    Err(error) => result = Err(error),
                }
            }
            self.store.signals.note_pod_event(node, time);
        }
        result
    }

    /// Hashes of two versions cannot be compared. So a claim that Karpenter launched is taken to match its
    /// pool and class as they are now, unless it has drifted. Karpenter does the same when it comes back.
    async fn stamp(&self) -> anyhow::Result<()> {
        let store = &self.store;
        let adopt = async |stamp: &Stamp, hash: &str, belongs: &(dyn Fn(&NodeClaim) -> bool + Sync)| {
            for claim in
                store.claims.those(|it| stands(it) && belongs(it) && stamp.hash_on(&it.metadata).is_none())
            {
                let kept = claim.annotation(stamp.0).filter(|_| claim.conditions().is_true(DRIFTED));
                store.claims.patch(&claim.metadata, stamp.patch(kept.unwrap_or(hash))).await?;
            }
            anyhow::Ok(())
        };
        for pool in store.pools.those(|it| it.node_class().is_ec2()) {
            let (name, hash) = (pool.name_any(), pool.template_hash());
            adopt(&POOL, &hash, &|it| it.node_pool() == Some(&name)).await?;
            if !pool.is_stamped() {
                store.pools.patch(&pool.metadata, POOL.patch(&hash)).await?;
            }
        }
        for class in store.classes.all() {
            let (name, hash) = (class.name_any(), class.launch_hash());
            adopt(&CLASS, &hash, &|it| it.spec.node_class_ref.name == name).await?;
            if CLASS.hash_on(&class.metadata) != Some(&hash) {
                store.classes.patch(&class.metadata, CLASS.patch(&hash)).await?;
            }
        }
        Ok(())
    }

    /// Returns when the next claim expires.
    async fn judge(self: &Arc<Self>) -> anyhow::Result<Option<Time>> {
        // Before the pools and classes, so that no claim is judged by an older one than it was made from.
        let (claims, mut objects): (Vec<_>, Vec<_>) =
            self.store.claims.pairs().into_iter().filter(|(it, _)| stands(it)).unzip();
        if claims.is_empty() {
            return Ok(None);
        }
        let (pools, pool_objects): (Vec<_>, Vec<_>) =
            self.store.pools.pairs().into_iter().filter(|(it, _)| it.node_class().is_ec2()).unzip();
        objects.extend(pool_objects.into_iter().chain(self.store.classes.objects()));
        let situation = self.situation(objects, true);
        let aging = compute(move || situation.aging(now())).await?;
        let mut by_pool: HashMap<String, Drift> =
            aging.drifted.into_iter().map(|it| (it.claim, Drift::Found(it.reason, it.message))).collect();

        let mut result = Ok(());
        for (claim, by_class) in claims.iter().zip(self.class_drift(&claims).await?) {
            let name = claim.name_any();
            let outcome = if aging.expired.contains(&name) {
                self.notice(&**claim, "Expired", "It is older than its expireAfter, so it is deleted.");
                self.give_up(claim, "expired").await
            } else if pools.iter().any(|it| claim.node_pool() == Some(&it.name_any()) && it.is_stamped()) {
                self.record_drift(claim, by_pool.remove(&name).unwrap_or(by_class)).await
            } else {
                Ok(())
            };
            result = result.and(outcome);
        }
        result.map(|()| aging.next_expiry)
    }

    async fn class_drift(self: &Arc<Self>, claims: &[Arc<NodeClaim>]) -> anyhow::Result<Vec<Drift>> {
        let (this, claims) = (self.clone(), claims.to_vec());
        let catalog = self.catalog.borrow().clone().filter(|it| it.live).map(|it| it.catalog);
        self.ask_market(move |market, classes| {
            let (instances, mut images) = (lock(&this.instances).clone(), HashMap::new());
            let judge = |claim: &Arc<NodeClaim>| {
                let name = &claim.spec.node_class_ref.name;
                let Some(class) = classes.iter().find(|it| it.name_any() == *name) else {
                    return Drift::Unknown;
                };
                let instance_type = claim.labels().get(names::INSTANCE_TYPE).cloned().unwrap_or_default();
                let image = *images
                    .entry((name.clone(), instance_type))
                    .or_insert_with_key(|(class, instance_type)| market.image(class, instance_type));
                let instance = claim.provider_id().and_then(instance_id).and_then(|id| instances.get(id));
                let hash = CLASS.hash_on(&claim.metadata).map(String::as_str);
                drift::of(claim, class, &drift::Facts { hash, image, instance, catalog: catalog.as_deref() })
            };
            claims.iter().map(judge).collect()
        })
        .await
    }

    async fn record_drift(&self, claim: &NodeClaim, drift: Drift) -> anyhow::Result<()> {
        let known = claim.conditions().get(DRIFTED).map(|it| it.reason.as_str());
        match drift {
            Drift::Found(reason, message) => {
                if reason == drift::RESERVATION && known.is_none() && !self.is_still_reserved(claim).await? {
                    return Ok(());
                }
                if self.report(claim, DRIFTED, Verdict::Because(reason.into(), message.clone())).await? {
                    tracing::info!(claim = claim.name_any(), reason, "drifted");
                    self.notice(claim, "Drifted", message);
                }
            }
            // The pool's part is always known.
            Drift::Unknown if !matches!(known, Some("NodePoolDrifted" | "RequirementsDrifted")) => {}
            Drift::None | Drift::Unknown => {
                self.update(claim, |status| status.conditions.remove(DRIFTED)).await?;
            }
        }
        Ok(())
    }

    /// An instance whose reservation has ended since the last listing simply runs on demand.
    async fn is_still_reserved(&self, claim: &NodeClaim) -> anyhow::Result<bool> {
        let Some(id) = claim.provider_id().and_then(instance_id) else { return Ok(false) };
        Ok(self.aws(self.cloud.instance(id)).await?.is_some_and(|it| it.reservation_id.is_some()))
    }
}
