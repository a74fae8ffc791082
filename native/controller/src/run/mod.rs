//! `dryfit-controller run`. Every replica watches and serves; the leader advises, and may provision.

mod account;
mod advise;
mod catalog;
mod client;
mod context;
mod election;
mod events;
mod karpenter;
mod metrics;
mod pace;
mod playground;
mod provision;
mod serve;
mod settings;
mod store;
mod verdicts;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use k8s_openapi::api::core::v1::Service;
use kube::Api;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::client::{Kube, found};
use self::context::Context;
use self::election::Candidate;
use self::metrics::Raised;
use self::settings::Mode;
pub use self::settings::Settings;
use self::store::Store;
use crate::aws::{Access, Clients, Cloud, Cluster};

const READINESS_POLL: Duration = Duration::from_millis(20);

/// Returns on SIGTERM or SIGINT. Work stops wherever it is, since every step can be taken up again.
pub async fn run(settings: Settings) -> anyhow::Result<()> {
    settings.check()?;
    start_logging(settings.process.log_level);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut tasks = JoinSet::new();
    let (context, clients) = start(settings, &mut tasks).await?;
    let mut candidate = Candidate::new(&context.kube.client, &context.settings.election);
    let ended = tokio::select! {
        _ = terminate.recv() => None,
        _ = interrupt.recv() => None,
        () = take_turns(&context, clients, &mut candidate) => None,
        ended = tasks.join_next() => ended,
    };
    tracing::info!("shutting down");
    tasks.shutdown().await;
    candidate.release().await;
    match ended {
        Some(ended) => bail!("a task that should run for good has ended: {ended:?}"),
        None => Ok(()),
    }
}

fn start_logging(level: LevelFilter) {
    // The libraries' own details can hold requests, and so user data. Their failures come back as errors.
    let filter = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let lines =
        tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_span_list(false);
    // It fails only where a caller has set up logging already.
    let _ = tracing_subscriber::registry().with(lines).with(filter).try_init();
}

async fn start(
    settings: Settings,
    tasks: &mut JoinSet<()>,
) -> anyhow::Result<(Arc<Context>, Option<Clients>)> {
    let provisions = settings.mode == Mode::Provision;
    let clients = match settings.disable_aws {
        true => None,
        false => match Clients::connect(&settings.aws).await {
            Err(error) if !provisions => {
                tracing::warn!(%error, "going on without AWS");
                None
            }
            connected => Some(connected?),
        },
    };
    let region = clients.as_ref().map(|it| it.region().to_owned()).or(settings.aws.region.clone());
    let file = settings.catalog.as_ref().map(|path| catalog::read(path, region.as_deref())).transpose()?;
    let kube = Kube::connect(settings.process.kube_client_concurrency.into()).await?;
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        mode = if provisions { "provision" } else { "advise" },
        region,
        "starting"
    );

    let context = Arc::new(Context {
        store: Store::start(&kube, provisions, settings.times.retry_delay, tasks),
        settings,
        kube,
        metrics: Default::default(),
        events: Default::default(),
        catalog: Default::default(),
        account: Default::default(),
    });
    let process = &context.settings.process;
    tasks.spawn(
        serve::listen(
            "metrics",
            (process.bind_address, process.metrics_port).into(),
            serve::metrics(&context),
        )
        .await?,
    );
    tasks.spawn(
        serve::listen(
            "probes",
            (process.bind_address, process.health_probe_port).into(),
            serve::probes(&context),
        )
        .await?,
    );
    if let Some(site) = &process.playground_dir {
        let address = (Ipv4Addr::LOCALHOST, process.playground_port).into();
        tasks.spawn(serve::listen("playground", address, playground::router(&context, site)?).await?);
    }
    tasks.spawn(catalog::keep(context.clone(), file, region, clients.clone()));
    tasks.spawn(events::write_all(context.clone()));
    Ok((context, clients))
}

async fn take_turns(context: &Arc<Context>, clients: Option<Clients>, candidate: &mut Candidate) {
    while !context.is_ready() {
        tokio::time::sleep(READINESS_POLL).await;
    }
    let cloud = match clients {
        Some(clients) => Some(Arc::new(cloud(context, clients).await)),
        None => None,
    };
    let provisioner = cloud.clone().filter(|_| context.settings.mode == Mode::Provision);
    let provisioner = provisioner.map(|cloud| provision::Provisioner::new(context.clone(), cloud));
    loop {
        candidate.win().await;
        tracing::info!("leading");
        let _leading = Raised::new(&context.metrics.leader);
        let provision = async {
            match &provisioner {
                Some(provisioner) => provisioner.run().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            // A process that wakes from a pause must see that its Lease has run out before it does more.
            biased;
            () = candidate.keep() => tracing::warn!("no longer leading"),
            () = advise::run(context, cloud.as_deref()) => {}
            () = provision => {}
        }
    }
}

async fn cloud(context: &Context, clients: Clients) -> Cloud {
    let settings = &context.settings;
    let given = |value: &Option<String>| value.clone().filter(|it| !it.is_empty());
    let mut cluster = Cluster {
        name: settings.cluster_name.clone().unwrap_or_default(),
        endpoint: given(&settings.cluster_endpoint),
        ca_bundle: given(&settings.cluster_ca_bundle),
        service_cidr: given(&settings.cluster_cidr),
        dns: None,
    };
    if settings.mode == Mode::Advise {
        return Cloud::new(clients, cluster, Access::ReadOnly);
    }
    let (services, mut backoff) =
        (Api::<Service>::namespaced(context.kube.client.clone(), "kube-system"), context.backoff());
    cluster.dns = loop {
        match found(context.kube.call(services.get("kube-dns")).await) {
            Ok(service) => break service.and_then(|it| it.spec?.cluster_ip?.parse().ok()),
            Err(error) => context.metrics.failed("dns", &error.into()),
        }
        backoff.wait().await;
    };
    let cloud = Cloud::new(clients, cluster, Access::Manage);
    if settings.planning.gate("ReservedCapacity") == Some(false) {
        cloud.with_open_reservations()
    } else {
        cloud
    }
}
