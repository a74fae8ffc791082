//! Metrics, the catalog and the probes, over HTTP.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context as _;
use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tokio::net::TcpListener;

use super::context::Context;
use super::metrics::labels;
use super::pace::lock;

/// Binds at once, so that a port in use stops the start. The future serves for good.
pub async fn listen(
    server: &'static str,
    address: SocketAddr,
    router: Router,
) -> anyhow::Result<impl Future<Output = ()>> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("{server} cannot be served on {address}"))?;
    tracing::info!(server, address = %listener.local_addr()?, "listening");
    Ok(async move {
        let _ = axum::serve(listener, router).await;
    })
}

pub fn metrics(context: &Arc<Context>) -> Router {
    Router::new().route("/metrics", get(figures)).route("/catalog", get(catalog)).with_state(context.clone())
}

pub fn probes(context: &Arc<Context>) -> Router {
    Router::new()
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(readiness))
        .with_state(context.clone())
}

async fn figures(State(context): State<Arc<Context>>) -> Response {
    let (metrics, store) = (&context.metrics, &context.store);
    metrics.cluster_state_synced.set(store.is_synced().into());
    metrics.unavailable_offerings.set(lock(&context.account).count_shortages() as i64);
    for table in &store.watched {
        metrics.watched_objects.get_or_create(&labels([("kind", table.kind())])).set(table.count() as f64);
    }
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], metrics.encode())
        .into_response()
}

async fn catalog(State(context): State<Arc<Context>>) -> (StatusCode, String) {
    let stocked = context.catalog.borrow().clone();
    match stocked.filter(|it| !it.built_in) {
        Some(stocked) => (StatusCode::OK, stocked.catalog.to_string()),
        None => (StatusCode::NOT_FOUND, "There is no catalog here from EC2 or from a file.\n".into()),
    }
}

async fn readiness(State(context): State<Arc<Context>>) -> (StatusCode, String) {
    let mut awaited: Vec<&str> =
        context.store.watched.iter().filter(|it| !it.is_synced()).map(|it| it.kind()).collect();
    awaited.extend(context.catalog.borrow().is_none().then_some("a catalog"));
    match awaited.is_empty() {
        true => (StatusCode::OK, "ok\n".into()),
        false => (StatusCode::SERVICE_UNAVAILABLE, format!("Waiting for: {}.\n", awaited.join(", "))),
    }
}
