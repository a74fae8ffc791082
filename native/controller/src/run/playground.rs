//! The playground, opened with this cluster. It has no login: whoever may forward the port may look.

use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use dryfit_engine::live;
use k8s_openapi::api::{apps, autoscaling, batch};
use kube::Api;
use kube::api::{ApiResource, ListParams};
use serde_json::json;
use tower_http::services::ServeDir;

use super::context::Context;
use super::karpenter;
use super::store::{list, slim};

type Answer = Result<String, (StatusCode, String)>;

pub fn router(context: &Arc<Context>, site: &Path) -> anyhow::Result<Router> {
    ensure!(
        site.join("index.html").is_file(),
        "{} has no index.html: build the site with `cargo xtask dist`",
        site.display()
    );
    let router = Router::new()
        .route("/cluster", get(|| async { Redirect::temporary("./#cluster") }))
        .route("/cluster/manifests.yaml", get(manifests))
        .route("/cluster/catalog.txt", get(catalog))
        .layer(middleware::map_response(never_stored))
        .fallback_service(ServeDir::new(site));
    Ok(router.layer(middleware::from_fn(only_local)).with_state(context.clone()))
}

/// A web page can point a name of its own at 127.0.0.1, and would then be allowed to read the answers.
async fn only_local(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|it| it.to_str().ok());
    match host.is_some_and(is_local) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "The playground answers only as localhost.\n").into_response(),
    }
}

/// Any port will do, since it is the one that was forwarded.
fn is_local(host: &str) -> bool {
    let is_loopback = |it: Authority| {
        ["localhost", "127.0.0.1", "[::1]"].iter().any(|name| it.host().eq_ignore_ascii_case(name))
    };
    !host.contains('@') && host.parse().is_ok_and(is_loopback)
}

async fn never_stored(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn not_ready() -> (StatusCode, String) {
    (StatusCode::SERVICE_UNAVAILABLE, "The controller has not read the cluster and a catalog yet.".into())
}

async fn catalog(State(context): State<Arc<Context>>) -> Answer {
    let stocked = context.catalog.borrow().clone();
    Ok(stocked.ok_or_else(not_ready)?.catalog.to_string())
}

async fn manifests(State(context): State<Arc<Context>>) -> Answer {
    if !context.is_ready() {
        return Err(not_ready());
    }
    let mut objects = Vec::new();
    // The controller itself goes by pods, but a person wants to edit and scale their owners.
    for resource in [
        ApiResource::erase::<apps::v1::Deployment>(&()),
        ApiResource::erase::<apps::v1::ReplicaSet>(&()),
        ApiResource::erase::<apps::v1::StatefulSet>(&()),
        ApiResource::erase::<batch::v1::CronJob>(&()),
        ApiResource::erase::<batch::v1::Job>(&()),
        ApiResource::erase::<autoscaling::v2::HorizontalPodAutoscaler>(&()),
    ] {
        let api = Api::all_with(context.kube.client.clone(), &resource);
        let listed = list(&context.kube, &api, ListParams::default(), |object| {
            let is_spent = resource.kind == "ReplicaSet" && object.data["spec"]["replicas"] == 0;
            let labels = object.metadata.labels.iter().flatten();
            let is_watched = resource.kind == "Deployment"
                && labels.into_iter().any(|(key, value)| format!("{key}={value}") == karpenter::LABEL);
            if !is_spent && !is_watched {
                objects.extend(slim(&resource, object));
            }
        });
        let failure = |error| {
            (StatusCode::BAD_GATEWAY, format!("The {} could not be listed: {error}.", resource.plural))
        };
        listed.await.map_err(failure)?;
    }
    let settings = context.settings.planning.for_engine(false);
    let scenario = json!({
        "apiVersion": "dryfit/v1",
        "kind": "Scenario",
        "spec": {"karpenter": {"version": settings.karpenter_version, "settings": settings.variables}},
    });
    let has_settings = settings.karpenter_version.is_some() || !settings.variables.is_empty();
    let scenario = has_settings.then(|| live::Object::read(&scenario.to_string())).flatten();
    Ok(live::export(scenario.iter().chain(&objects).chain(&context.cluster())))
}

#[cfg(test)]
mod tests {
    use super::is_local;

    #[test]
    fn only_the_names_of_loopback_are_local() {
        assert!(["localhost", "LOCALHOST:8082", "127.0.0.1:9000", "[::1]:8082"].into_iter().all(is_local));
        let foreign = [
            "example.com",
            "localhost.example.com:8082",
            "127.0.0.1.example.com",
            "example.com@localhost",
            "",
        ];
        assert!(!foreign.into_iter().any(is_local));
    }
}
