//! Prometheus metrics. None is named `karpenter_*`, so that no sum counts both controllers.

use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub type Labels = Vec<(&'static str, String)>;
type Counters = Family<Labels, Counter>;
type Gauges = Family<Labels, Gauge<f64, AtomicU64>>;

/// The encoder escapes nothing, and some values are users' text.
pub fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.map(|(key, value)| (key, value.replace(['"', '\\', '\n'], "_"))).into()
}

macro_rules! metrics {
    ($($name:ident: $kind:ty = $help:literal,)*) => {
        pub struct Metrics {
            registry: Registry,
            pub scheduling_duration_seconds: Histogram,
            $(pub $name: $kind,)*
        }

        impl Default for Metrics {
            fn default() -> Self {
                let mut registry = Registry::with_prefix("dryfit");
                let scheduling_duration_seconds = Histogram::new(exponential_buckets(0.01, 2.0, 12));
                registry.register("scheduling_duration_seconds", "The engine's time for a pass", scheduling_duration_seconds.clone());
                $(
                    let $name = <$kind>::default();
                    registry.register(stringify!($name), $help, $name.clone());
                )*
                Self { registry, scheduling_duration_seconds, $($name,)* }
            }
        }
    };
}

metrics! {
    leader: Gauge = "Whether this replica leads",
    karpenter_present: Gauge = "Whether provisioning is paused for a Karpenter that may be alive",
    provisioning: Gauge = "Whether this replica launches and removes nodes now",
    cluster_state_synced: Gauge = "Whether every kind has been listed",
    watched_objects: Gauges = "Objects in memory",
    pending_pods: Gauges = "Pods that stay Pending, by the code of the cause",
    nodepool_findings: Gauges = "Errors and warnings about a pool",
    nodes_kept: Gauges = "Nodes that disruption would leave, by the code of the first reason",
    node_hourly_saving: Gauges = "What removing or replacing this node alone would save",
    disruption_runs: Counter = "Searches for a node to remove or replace",
    disruptions: Counters = "Decisions to remove or replace nodes, by how they ended",
    interruption_messages: Counters = "Messages taken from the interruption queue",
    advice_runs: Counter = "Times that causes and findings were worked out",
    passes: Counter = "Provisioning passes",
    nodeclaims_created: Counters = "NodeClaims written",
    nodeclaims_launched: Counters = "NodeClaims that got an instance",
    nodeclaims_terminated: Counters = "NodeClaims whose removal is complete",
    nodeclaims_disrupted: Counters = "NodeClaims that dryfit itself deleted",
    instances_collected: Counter = "Instances terminated for having no NodeClaim",
    gc_runs: Counter = "Searches for leaks that ran to the end",
    unavailable_offerings: Gauge = "Offerings, subnets and reservations that are avoided now",
    nodepools_usage: Gauges = "The capacity of a pool's nodes",
    nodepools_limit: Gauges = "A pool's limits",
    errors: Counters = "Failures, each of which is logged and tried again",
    events: Counters = "Events written",
    events_dropped: Counter = "Events left out because too many were waiting",
    catalog_refreshed_timestamp_seconds: Gauge = "When EC2 last gave its types and prices",
}

impl Metrics {
    pub fn encode(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a String takes any text");
        text
    }

    /// Logs it too.
    pub fn failed(&self, task: &'static str, error: &anyhow::Error) {
        tracing::warn!(task, error = format!("{error:#}"), "failed, and will try again");
        self.errors.get_or_create(&labels([("task", task)])).inc();
    }
}

/// Holds a gauge at 1 for as long as it lives.
pub struct Raised(Gauge);

impl Raised {
    pub fn new(gauge: &Gauge) -> Self {
        gauge.set(1);
        Self(gauge.clone())
    }
}

impl Drop for Raised {
    fn drop(&mut self) {
        self.0.set(0);
    }
}
