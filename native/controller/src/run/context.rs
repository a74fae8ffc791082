//! What the tasks of one process share.

use std::sync::{Arc, Mutex};

use dryfit_engine::Catalog;
use dryfit_engine::live::{Object, Situation};
use tokio::sync::watch;

use super::account::Account;
use super::client::Kube;
use super::events::Events;
use super::metrics::Metrics;
use super::pace::{Backoff, lock};
use super::settings::{Mode, Settings};
use super::store::Store;

pub struct Context {
    pub settings: Settings,
    pub kube: Kube,
    pub store: Store,
    pub metrics: Metrics,
    pub events: Events,
    /// Absent until there is one to plan with.
    pub catalog: watch::Sender<Option<Stocked>>,
    pub account: Mutex<Account>,
}

#[derive(Clone)]
pub struct Stocked {
    pub catalog: Arc<Catalog>,
    /// If so, it is of no use to a client, which has the same.
    pub built_in: bool,
    /// It is from EC2, so a type that it lacks is not sold.
    pub live: bool,
}

impl Context {
    pub fn backoff(&self) -> Backoff {
        Backoff::new(self.settings.times.retry_delay, 60)
    }

    pub fn is_ready(&self) -> bool {
        self.store.is_synced() && self.catalog.borrow().is_some()
    }

    /// Whether it is dryfit's behaviour that advice should predict, and not Karpenter's.
    pub fn is_corrected(&self) -> bool {
        self.settings.mode == Mode::Provision && self.metrics.karpenter_present.get() == 0
    }

    /// Only once the context is ready.
    pub fn situation(&self, objects: Vec<Object>, corrected: bool) -> Situation {
        let catalog = self.catalog.borrow().clone().expect("work begins once there is a catalog").catalog;
        let account = lock(&self.account).for_engine();
        Situation { objects, catalog, settings: self.settings.planning.for_engine(corrected), account }
    }

    /// Every object, with each class as it was last resolved.
    pub fn cluster(&self) -> Vec<Object> {
        let classes = self.store.classes.pairs();
        let classes =
            classes.into_iter().map(|(class, object)| lock(&self.account).resolved(&class).unwrap_or(object));
        let pools = self.store.pools.objects().into_iter();
        pools.chain(classes).chain(self.store.claims.objects()).chain(self.store.workload()).collect()
    }

    /// As in `1.34`.
    pub async fn kubernetes_version(&self) -> anyhow::Result<String> {
        let info = self.kube.call(self.kube.client.apiserver_version()).await?;
        Ok(format!("{}.{}", info.major, info.minor.trim_end_matches('+')))
    }
}

/// The engine computes without pause, so it gets a thread of its own. A panic there is an error here.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    Ok(tokio::task::spawn_blocking(work).await?)
}
