//! A table's watch, and its writes. Only kinds without a namespace are written.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::StreamExt;
use kube::api::{
    DeleteParams, DynamicObject, ListParams, ObjectMeta, Patch, PatchParams, PostParams, Preconditions,
};
use kube::runtime::watcher::{self, Event, watcher};
use serde::Serialize;
use serde_json::{Value, json};

use super::table::{Facts, Table, Via};
use crate::run::client::{Error, Kube, found};
use crate::run::pace::Backoff;

/// Whole objects are many times the size of what is kept, so few are held at once.
const PAGE: u32 = 200;
const MISSING_KIND_DELAY: u32 = 60;

/// Hands over each object of a list, a page at a time.
pub async fn list(
    kube: &Kube,
    api: &kube::Api<DynamicObject>,
    params: ListParams,
    mut take: impl FnMut(DynamicObject),
) -> Result<(), Error> {
    let mut params = params.limit(PAGE);
    loop {
        let page = kube.call(api.list(&params)).await?;
        page.items.into_iter().for_each(&mut take);
        params.continue_token = page.metadata.continue_.filter(|it| !it.is_empty());
        if params.continue_token.is_none() {
            return Ok(());
        }
    }
}

impl<T: Facts> Table<T> {
    /// Lists, then watches, for good. An `optional` kind whose CRD is missing has no objects.
    pub(super) async fn watch(self: Arc<Self>, config: watcher::Config, optional: bool, retry: Duration) {
        let mut events = pin!(watcher(self.api.clone(), config.page_size(PAGE)));
        let (mut backoff, kind) = (Backoff::new(retry, 10), &self.resource.kind);
        while let Some(event) = events.next().await {
            let error = match event {
                Ok(event) => {
                    if !matches!(event, Event::Init) {
                        backoff.reset();
                    }
                    self.follow(event);
                    // A page comes out of a buffer, and would keep other tasks waiting.
                    tokio::task::consume_budget().await;
                    continue;
                }
                Err(watcher::Error::WatchError(status)) if status.code == 410 => continue,
                Err(watcher::Error::InitialListFailed(error) | watcher::Error::WatchStartFailed(error)) => {
                    Error::from(error)
                }
                Err(other) => Error::Unreachable(other.to_string()),
            };
            match error.code() {
                Some(404) if optional => {
                    self.follow(Event::Init);
                    self.follow(Event::InitDone);
                    tokio::time::sleep(retry * MISSING_KIND_DELAY).await;
                }
                Some(404) => tracing::error!(
                    kind,
                    "the CRD is missing: install Karpenter's, or those of `dryfit-controller crds`"
                ),
                _ => tracing::warn!(kind, %error, "a watch failed"),
            }
            backoff.wait().await;
        }
    }

    /// Afterwards the table has every object that there was when this began, however far behind its watch is.
    pub async fn catch_up(&self) -> Result<(), Error> {
        list(&self.kube, &self.api, ListParams::default(), |object| drop(self.put(object, Via::Reply))).await
    }

    /// Asks the API server for those with these fields, and leaves the table as it is.
    pub async fn select(&self, fields: &str) -> Result<Vec<T>, Error> {
        let (params, mut all) = (ListParams::default().fields(fields), Vec::new());
        list(&self.kube, &self.api, params, |mut object| all.extend(T::of(&mut object))).await?;
        Ok(all)
    }

    /// Asks the API server, not the table.
    pub async fn exists(&self, name: &str) -> Result<bool, Error> {
        let object = found(self.kube.call(self.api.get(name)).await)?;
        Ok(object.map(|it| self.put(it, Via::Reply)).is_some())
    }

    pub async fn create(&self, object: &impl Serialize) -> Result<(), Error> {
        let body = serde_json::to_vec(object).expect("an object is plain data");
        let request = kube::core::Request::new(self.api.resource_url()).create(&PostParams::default(), body);
        let request = request.map_err(kube::Error::BuildRequest)?;
        self.put(self.kube.call(self.kube.client.request(request)).await?, Via::Reply);
        Ok(())
    }

    /// A merge patch, refused if the object has changed since `meta` was read.
    pub async fn patch(&self, meta: &ObjectMeta, mut patch: Value) -> anyhow::Result<Arc<T>> {
        patch["metadata"]["resourceVersion"] = json!(meta.resource_version);
        let reply =
            self.kube.call(self.api.patch(name(meta), &PatchParams::default(), &Patch::Merge(patch))).await;
        self.record(meta, reply)
    }

    /// Replaces the whole status, on the same condition.
    pub async fn set_status(&self, meta: &ObjectMeta, status: &impl Serialize) -> anyhow::Result<Arc<T>> {
        let patch = Patch::<()>::Json(serde_json::from_value(json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": meta.resource_version},
            {"op": "add", "path": "/status", "value": status},
        ]))?);
        let reply = self.kube.call(self.api.patch_status(name(meta), &PatchParams::default(), &patch)).await;
        self.record(meta, reply)
    }

    pub async fn add_finalizer(&self, meta: &ObjectMeta, finalizer: &str) -> anyhow::Result<Arc<T>> {
        self.patch(meta, json!({"metadata": {"finalizers": with_finalizer(meta, finalizer)}})).await
    }

    /// Does nothing if the object lacks it.
    pub async fn remove_finalizer(&self, meta: &ObjectMeta, finalizer: &str) -> anyhow::Result<()> {
        if has_finalizer(meta, finalizer) {
            let others: Vec<_> = meta.finalizers.iter().flatten().filter(|it| *it != finalizer).collect();
            let after = self.patch(meta, json!({"metadata": {"finalizers": others}})).await;
            if after.is_ok() && others.is_empty() && meta.deletion_timestamp.is_some() {
                // The reply shows the object as it was just before it went.
                self.forget(meta);
            }
            after?;
        }
        Ok(())
    }

    /// Of that very object, and not of a later one with its name.
    pub async fn delete(&self, meta: &ObjectMeta) -> Result<(), Error> {
        let params = DeleteParams::default()
            .preconditions(Preconditions { uid: meta.uid.clone(), resource_version: None });
        let reply = found(self.kube.call(self.api.delete(name(meta), &params)).await)?;
        match reply.and_then(|it| it.left()).filter(|it| it.metadata.deletion_timestamp.is_some()) {
            Some(held) => drop(self.put(held, Via::Reply)),
            None => self.forget(meta),
        }
        Ok(())
    }

    fn record(&self, meta: &ObjectMeta, reply: Result<DynamicObject, Error>) -> anyhow::Result<Arc<T>> {
        if reply.as_ref().is_err_and(|it| it.code() == Some(404)) {
            self.forget(meta);
        }
        let subject = || format!("{} {} could not be written", self.resource.kind, name(meta));
        self.put(reply.with_context(subject)?, Via::Reply).with_context(subject)
    }
}

pub fn name(meta: &ObjectMeta) -> &str {
    meta.name.as_deref().unwrap_or_default()
}

pub fn has_finalizer(meta: &ObjectMeta, finalizer: &str) -> bool {
    meta.finalizers.iter().flatten().any(|it| it == finalizer)
}

pub fn with_finalizer<'a>(meta: &'a ObjectMeta, finalizer: &'a str) -> Vec<&'a str> {
    let others = meta.finalizers.iter().flatten().map(String::as_str).filter(|it| *it != finalizer);
    others.chain([finalizer]).collect()
}
