//! One task for each EC2NodeClass: keeps its status, and removes what was made for it.

use std::sync::Arc;
use std::time::Duration;

use kube::ResourceExt;
use tokio::time::timeout;

use super::Provisioner;
use crate::api::names;
use crate::api::node_class::Ec2NodeClass;
use crate::run::client::is_stale;
use crate::run::pace::lock;
use crate::run::store::has_finalizer;

pub async fn tend(this: Arc<Provisioner>, name: String) {
    let (mut changes, mut backoff, times) =
        (this.store.classes.subscribe(), this.backoff(), &this.settings.times);
    while let Some(class) = this.store.classes.get(&name) {
        let delay = match Box::pin(this.reconcile(&class)).await {
            Ok(delay) => {
                backoff.reset();
                delay
            }
            Err(error) if is_stale(&error) => times.retry_delay,
            Err(error) => {
                this.metrics.failed("class", &error.context(format!("EC2NodeClass {name}")));
                backoff.delay().min(times.class_refresh_interval)
            }
        };
        // A deletion raises the generation too.
        let is_alike = |it: Arc<Ec2NodeClass>| {
            (it.uid(), it.metadata.generation) == (class.uid(), class.metadata.generation)
        };
        let edited = async {
            while this.store.classes.get(&name).is_some_and(is_alike) && changes.changed().await.is_ok() {}
        };
        let _ = timeout(delay, edited).await;
    }
    lock(&this.account).retain_classes(|it| it != name);
}

impl Provisioner {
    /// Returns when to look again.
    async fn reconcile(&self, class: &Arc<Ec2NodeClass>) -> anyhow::Result<Duration> {
        let (classes, times) = (&self.store.classes, &self.settings.times);
        let is_held = has_finalizer(&class.metadata, names::CLASS_FINALIZER);
        if class.metadata.deletion_timestamp.is_some() {
            let name = class.name_any();
            if is_held
                && self.store.claims.unreadable().is_none()
                && !self
                    .store
                    .claims
                    .any(|it| it.spec.node_class_ref.is_ec2() && it.spec.node_class_ref.name == name)
            {
                self.cloud.release(class).await?;
                classes.remove_finalizer(&class.metadata, names::CLASS_FINALIZER).await?;
            }
            return Ok(times.status_interval);
        }
        let class = if is_held {
            class.clone()
        } else {
            classes.add_finalizer(&class.metadata, names::CLASS_FINALIZER).await?
        };
        let mut resolution = self.cloud.resolve(&class, &self.kubernetes_version().await?).await;
        if class.status.as_ref() != Some(&resolution.status) {
            classes.set_status(&class.metadata, &resolution.status).await?;
        }
        lock(&self.account).learn(&class, &resolution, None);
        match resolution.errors.pop() {
            Some(error) => Err(error.into()),
            None => Ok(times.class_refresh_interval),
        }
    }
}
