//! Keeps a catalog to plan with: EC2's, and until that comes a file's or the built-in one.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context as _, ensure};
use dryfit_engine::{Catalog, live};
use tokio::time::sleep;

use super::context::{Context, Stocked, compute};
use super::pace::{Backoff, age};
use crate::aws::Clients;
use crate::snapshot::{self, Progress};

/// After a failure, EC2 is asked again within so many retry delays: by default, from 10 s to 15 min.
const FIRST_DELAY: u32 = 10;
const MOST_DOUBLED: u32 = 90;

pub fn read(path: &Path, region: Option<&str>) -> anyhow::Result<Catalog> {
    let subject = || format!("the catalog {} cannot be read", path.display());
    let catalog =
        Catalog::parse(&std::fs::read_to_string(path).with_context(subject)?).with_context(subject)?;
    if let Some(region) = region {
        ensure!(
            catalog.region == region,
            "the catalog {} is for {}, but the region is {region}",
            path.display(),
            catalog.region
        );
    }
    Ok(catalog)
}

pub async fn keep(
    context: Arc<Context>,
    file: Option<Catalog>,
    region: Option<String>,
    clients: Option<Clients>,
) {
    let interval = context.settings.times.catalog_refresh_interval;
    if let Some(catalog) = file {
        adopt(&context, catalog, "file");
    }
    let Some(clients) = clients.filter(|_| !interval.is_zero()) else {
        let mut backoff = Backoff::new(context.settings.times.retry_delay, 10);
        while !fall_back(&context, region.as_deref()).await {
            backoff.wait().await;
        }
        return std::future::pending().await;
    };
    let mut backoff = Backoff::new(context.settings.times.retry_delay * FIRST_DELAY, MOST_DOUBLED);
    loop {
        let last = context.catalog.borrow().clone().filter(|it| !it.built_in).map(|it| it.catalog);
        let complete = match snapshot::fetch(&clients, last.as_deref(), &Progress::hidden()).await {
            Ok(fetched) => {
                fetched
                    .warnings
                    .iter()
                    .for_each(|warning| tracing::warn!(warning, "some prices are estimates"));
                adopt(&context, fetched.catalog, EC2);
                let now = age(SystemTime::UNIX_EPOCH).as_secs();
                context.metrics.catalog_refreshed_timestamp_seconds.set(now as i64);
                fetched.warnings.is_empty()
            }
            Err(error) => {
                context.metrics.failed("catalog", &error.into());
                fall_back(&context, region.as_deref()).await;
                false
            }
        };
        if complete {
            backoff.reset();
        }
        sleep(if complete { interval } else { backoff.delay().min(interval) }).await;
    }
}

fn adopt(context: &Context, catalog: Catalog, source: &str) {
    tracing::info!(source, region = catalog.region, types = catalog.types.len(), "catalog loaded");
    context.catalog.send_replace(Some(Stocked {
        catalog: Arc::new(catalog),
        built_in: source == BUILT_IN,
        live: source == EC2,
    }));
}

const EC2: &str = "EC2";
const BUILT_IN: &str = "built in";

/// Whether there is a catalog afterwards.
async fn fall_back(context: &Context, region: Option<&str>) -> bool {
    if context.catalog.borrow().is_some() {
        return true;
    }
    let region = match region {
        None if !context.store.is_synced() => return false,
        None => {
            let objects = context.cluster();
            compute(move || live::region(&objects)).await.ok().flatten()
        }
        known => known,
    };
    let Some(region) = region else {
        tracing::error!("no node or subnet shows the region: set --region, or give a --catalog");
        return false;
    };
    let Some(catalog) = Catalog::builtin(region) else {
        tracing::error!(
            region,
            "the region has no built-in catalog: let dryfit read EC2, or give a --catalog"
        );
        return false;
    };
    adopt(context, catalog, BUILT_IN);
    true
}
