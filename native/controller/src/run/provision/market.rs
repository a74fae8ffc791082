//! The engine's view of what is on offer, worked out once for many claims.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dryfit_engine::live::{Market, Object, Request, Situation};

use super::Provisioner;
use crate::api::node_claim::NodeClaim;
use crate::api::node_class::Ec2NodeClass;
use crate::run::context::compute;
use crate::run::pace::lock;

/// A market keeps a little of every claim that it has seen.
const LIFE: Duration = Duration::from_mins(1);

pub struct Cached {
    of: Situation,
    made: Instant,
    market: Market,
}

pub fn request(claim: &NodeClaim) -> Request {
    Request {
        node_class: claim.spec.node_class_ref.name.clone(),
        labels: claim.metadata.labels.clone().unwrap_or_default(),
        requirements: claim.spec.requirements.iter().cloned().map(Into::into).collect(),
        requests: claim.requests().map(|(resource, quantity)| (resource.clone(), quantity.clone())).collect(),
    }
}

impl Provisioner {
    /// Those of other providers are left alone.
    pub(super) fn own_pools(&self) -> Vec<Object> {
        self.store
            .pools
            .pairs()
            .into_iter()
            .filter(|(pool, _)| pool.node_class().is_ec2())
            .map(|(_, it)| it)
            .collect()
    }

    /// `ask` also gets the very classes that the market is made from.
    pub(super) async fn ask_market<T: Send + 'static>(
        self: &Arc<Self>,
        ask: impl FnOnce(&mut Market, &[Arc<Ec2NodeClass>]) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        // Those who wait do so here, and not each on a thread.
        let (_turn, this) = (self.market_turn.lock().await, self.clone());
        compute(move || {
            let (classes, objects): (Vec<_>, Vec<_>) = this.store.classes.pairs().into_iter().unzip();
            let now =
                this.situation([this.own_pools(), objects, this.store.overlays.objects()].concat(), true);
            let is_current = |it: &Cached| {
                Arc::ptr_eq(&it.of.catalog, &now.catalog)
                    && (&it.of.objects, &it.of.account) == (&now.objects, &now.account)
                    && it.made.elapsed() < LIFE
            };
            let kept = lock(&this.market).take().filter(is_current);
            let mut cached =
                kept.unwrap_or_else(|| Cached { market: now.market(), of: now, made: Instant::now() });
            let answer = ask(&mut cached.market, &classes);
            *lock(&this.market) = Some(cached);
            answer
        })
        .await
    }
}
