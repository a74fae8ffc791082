//! The flags of `run`. Each is also an environment variable, under Karpenter's name where it has one.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::{ArgAction, Args, ValueEnum};
use dryfit_engine::{Cheapest, live};
use tracing::level_filters::LevelFilter;

use crate::aws;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// Explain Pending pods and check pools. Writes only Events and its own Lease
    Advise,
    /// Also launch and remove nodes, unless Karpenter is alive
    Provision,
}

#[derive(Args, Clone)]
pub struct Settings {
    #[arg(long, env = "MODE", value_enum, default_value = "advise")]
    pub mode: Mode,
    /// The EKS cluster's name, which tags its instances. Needed to provision
    #[arg(long, env = "CLUSTER_NAME")]
    pub cluster_name: Option<String>,
    /// The API server's address, for nodes [default: from EKS]
    #[arg(long, env = "CLUSTER_ENDPOINT")]
    pub cluster_endpoint: Option<String>,
    /// The API server's certificate authority in base64, for nodes [default: from EKS]
    #[arg(long, env = "CLUSTER_CA_BUNDLE")]
    pub cluster_ca_bundle: Option<String>,
    /// The range of Service addresses, for nodes [default: from EKS]
    #[arg(long, env = "CLUSTER_CIDR")]
    pub cluster_cidr: Option<String>,
    /// The name of the SQS queue with EC2's interruption notices. Read only to provision
    #[arg(long, env = "INTERRUPTION_QUEUE")]
    pub interruption_queue: Option<String>,
    /// Make no call to AWS, and take node classes from their status. Only to advise
    #[arg(long, env = "DISABLE_AWS", action = ArgAction::Set, num_args = 0..=1, default_value = "false", default_missing_value = "true")]
    pub disable_aws: bool,
    /// A snapshot to plan with until EC2 answers [default: the built-in one]
    #[arg(long, env = "CATALOG", value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    #[command(flatten)]
    pub aws: aws::Options,
    #[command(flatten, next_help_heading = "Planning, as in Karpenter")]
    pub planning: Planning,
    #[command(flatten, next_help_heading = "Process")]
    pub process: Process,
    #[command(flatten, next_help_heading = "Leader election")]
    pub election: Election,
    #[command(flatten, next_help_heading = "Times, such as 500ms or 3m")]
    pub times: Times,
}

#[derive(Args, Clone)]
pub struct Planning {
    /// The release to predict [default: that of Karpenter's Deployment, else the newest modelled]
    #[arg(long, env = "KARPENTER_VERSION")]
    karpenter_version: Option<String>,
    /// The share of memory that the hypervisor is taken to keep [default: 0.075]
    #[arg(long, env = "VM_MEMORY_OVERHEAD_PERCENT")]
    vm_memory_overhead_percent: Option<String>,
    /// Network interfaces that pods cannot use [default: 0]
    #[arg(long, env = "RESERVED_ENIS")]
    reserved_enis: Option<String>,
    /// Respect or Ignore [default: Respect]
    #[arg(long, env = "PREFERENCE_POLICY")]
    preference_policy: Option<String>,
    /// Strict or BestEffort [default: Strict]
    #[arg(long, env = "MIN_VALUES_POLICY")]
    min_values_policy: Option<String>,
    /// Launch nothing for pods with resource claims [default: true]
    #[arg(long, env = "IGNORE_DRA_REQUESTS")]
    ignore_dra_requests: Option<String>,
    /// Such as NodeOverlay=true,StaticCapacity=true
    #[arg(long, env = "FEATURE_GATES")]
    feature_gates: Option<String>,
    /// How new nodes are chosen. Only to provision
    #[arg(long, env = "PACKING", value_enum, default_value = "karpenter")]
    packing: Packing,
    /// Under the cheapest packing, the most vCPUs of a node
    #[arg(long, env = "MAX_NODE_CPU", value_parser = clap::value_parser!(u32).range(1..))]
    max_node_cpu: Option<u32>,
    /// Under the cheapest packing, the fewest instance types that a spot launch chooses from
    #[arg(long, env = "MIN_SPOT_TYPES", value_parser = clap::value_parser!(u32).range(1..=i64::from(Cheapest::MOST_SPOT_TYPES)))]
    min_spot_types: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Packing {
    /// First fit, which does not look at prices
    Karpenter,
    /// The lowest price that a bounded search finds. It also repacks running nodes
    Cheapest,
}

#[derive(Args, Clone)]
pub struct Process {
    /// Of metrics and probes
    #[arg(long, env = "BIND_ADDRESS", default_value = "0.0.0.0")]
    pub bind_address: IpAddr,
    /// Serves /metrics and /catalog
    #[arg(long, env = "METRICS_PORT", default_value = "8080")]
    pub metrics_port: u16,
    /// Serves /healthz and /readyz
    #[arg(long, env = "HEALTH_PROBE_PORT", default_value = "8081")]
    pub health_probe_port: u16,
    /// Serve the playground from this built site, on 127.0.0.1 only
    #[arg(long, env = "PLAYGROUND_DIR", value_name = "FOLDER")]
    pub playground_dir: Option<PathBuf>,
    #[arg(long, env = "PLAYGROUND_PORT", default_value = "8082")]
    pub playground_port: u16,
    /// error, warn, info or debug
    #[arg(long, env = "LOG_LEVEL", default_value = "info")]
    pub log_level: LevelFilter,
    /// The most writes to the API server at once
    #[arg(long, env = "KUBE_CLIENT_CONCURRENCY", default_value = "64", value_parser = clap::value_parser!(u16).range(1..))]
    pub kube_client_concurrency: u16,
}

#[derive(Args, Clone)]
pub struct Election {
    /// Safe only with one replica
    #[arg(long, env = "DISABLE_LEADER_ELECTION", action = ArgAction::Set, num_args = 0..=1, default_value = "false", default_missing_value = "true")]
    pub disable_leader_election: bool,
    /// Of the Lease
    #[arg(long, env = "LEADER_ELECTION_NAME", default_value = "dryfit-leader-election")]
    pub leader_election_name: String,
    /// Of the Lease [default: the client's own]
    #[arg(long, env = "LEADER_ELECTION_NAMESPACE")]
    pub leader_election_namespace: Option<String>,
    /// How long others wait for a leader that has gone quiet, in whole seconds
    #[arg(long, env = "LEASE_DURATION", default_value = "15s", value_parser = positive)]
    pub lease_duration: Duration,
    #[arg(long, env = "LEASE_RENEW_INTERVAL", default_value = "2s", value_parser = positive)]
    pub lease_renew_interval: Duration,
    /// Names this replica in the Lease
    #[arg(long, env = "POD_NAME", default_value = "dryfit-controller")]
    pub pod_name: String,
}

#[derive(Args, Clone)]
pub struct Times {
    /// A batch closes after so long without a new Pending pod
    #[arg(long, env = "BATCH_IDLE_DURATION", default_value = "1s", value_parser = time)]
    pub batch_idle_duration: Duration,
    /// And at the latest after so long. Pods that still wait are tried again as often
    #[arg(long, env = "BATCH_MAX_DURATION", default_value = "10s", value_parser = positive)]
    pub batch_max_duration: Duration,
    /// Between two looks at Pending pods and pools
    #[arg(long, env = "ADVICE_INTERVAL", default_value = "10s", value_parser = positive)]
    pub advice_interval: Duration,
    /// Between two verdicts on whether each node could go
    #[arg(long, env = "VERDICT_INTERVAL", default_value = "1m", value_parser = positive)]
    pub verdict_interval: Duration,
    /// Before an Event is told again
    #[arg(long, env = "EVENT_REPEAT_INTERVAL", default_value = "2m", value_parser = positive)]
    pub event_repeat_interval: Duration,
    /// Between two reads of types and prices. With 0s, EC2 is never asked for them
    #[arg(long, env = "CATALOG_REFRESH_INTERVAL", default_value = "12h", value_parser = time)]
    pub catalog_refresh_interval: Duration,
    /// Between two reads of a node class's subnets, security groups and images
    #[arg(long, env = "CLASS_REFRESH_INTERVAL", default_value = "1m", value_parser = positive)]
    pub class_refresh_interval: Duration,
    /// Between two updates of a pool's status, and of claims' drift
    #[arg(long, env = "STATUS_INTERVAL", default_value = "5s", value_parser = positive)]
    pub status_interval: Duration,
    /// After a failure. It doubles each time, up to 60 times this
    #[arg(long, env = "RETRY_DELAY", default_value = "1s", value_parser = positive)]
    pub retry_delay: Duration,
    /// How long an offering is avoided after EC2 had no capacity for it
    #[arg(long, env = "UNAVAILABLE_DURATION", default_value = "3m", value_parser = positive)]
    pub unavailable_duration: Duration,
    /// A claim with no instance by then is deleted
    #[arg(long, env = "LAUNCH_TIMEOUT", default_value = "5m", value_parser = positive)]
    pub launch_timeout: Duration,
    /// A claim with no Node so long after its launch is deleted
    #[arg(long, env = "REGISTRATION_TIMEOUT", default_value = "15m", value_parser = positive)]
    pub registration_timeout: Duration,
    /// After a search that finds no node to remove or replace
    #[arg(long, env = "DISRUPTION_INTERVAL", default_value = "10s", value_parser = positive)]
    pub disruption_interval: Duration,
    /// A consolidation is carried out only if it still holds after so long
    #[arg(long, env = "VALIDATION_DELAY", default_value = "15s", value_parser = time)]
    pub validation_delay: Duration,
    /// If its replacements are not initialized by then, a node is put back in service
    #[arg(long, env = "REPLACEMENT_TIMEOUT", default_value = "10m", value_parser = positive)]
    pub replacement_timeout: Duration,
    /// Between two rounds of evictions
    #[arg(long, env = "DRAIN_INTERVAL", default_value = "1s", value_parser = positive)]
    pub drain_interval: Duration,
    /// The least that a drain takes, to catch pods that were bound just before it began
    #[arg(long, env = "DRAIN_MINIMUM", default_value = "5s", value_parser = time)]
    pub drain_minimum: Duration,
    /// Between two looks at an instance that is terminating
    #[arg(long, env = "INSTANCE_POLL_INTERVAL", default_value = "5s", value_parser = positive)]
    pub instance_poll_interval: Duration,
    /// Between two searches for leaks
    #[arg(long, env = "GC_INTERVAL", default_value = "2m", value_parser = positive)]
    pub gc_interval: Duration,
    /// No younger instance is taken for a leak
    #[arg(long, env = "GC_MINIMUM_AGE", default_value = "30s", value_parser = time)]
    pub gc_minimum_age: Duration,
    /// Between two looks for a living Karpenter
    #[arg(long, env = "KARPENTER_CHECK_INTERVAL", default_value = "5s", value_parser = positive)]
    pub karpenter_check_interval: Duration,
    /// How long Karpenter must have been silent to count as gone
    #[arg(long, env = "KARPENTER_QUIET_PERIOD", default_value = "1m", value_parser = positive)]
    pub karpenter_quiet_period: Duration,
}

/// Times are added to the clock and multiplied, so they have a bound.
fn time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if time > Duration::from_hours(24 * 366) { Err("it must be a year at most".into()) } else { Ok(time) }
}

fn positive(text: &str) -> Result<Duration, String> {
    time(text).and_then(|it| if it.is_zero() { Err("it must be more than 0s".into()) } else { Ok(it) })
}

impl Settings {
    pub fn check(&self) -> anyhow::Result<()> {
        let Election { lease_duration, lease_renew_interval, leader_election_name, .. } = &self.election;
        if self.mode == Mode::Provision {
            ensure!(!self.disable_aws, "--mode provision needs AWS, so it cannot go with --disable-aws");
            ensure!(
                self.cluster_name.as_ref().is_some_and(|it| !it.is_empty()),
                "--mode provision needs --cluster-name"
            );
            ensure!(
                self.planning.gate("CapacityBuffer") != Some(true),
                "dryfit launches nothing for CapacityBuffers, so --feature-gates cannot have CapacityBuffer=true"
            );
        }
        let Planning { packing, max_node_cpu, min_spot_types, .. } = self.planning;
        ensure!(
            packing == Packing::Karpenter || self.mode == Mode::Provision,
            "--packing cheapest needs --mode provision, since advice predicts Karpenter"
        );
        ensure!(
            packing == Packing::Cheapest || max_node_cpu.or(min_spot_types).is_none(),
            "--max-node-cpu and --min-spot-types need --packing cheapest"
        );
        ensure!(lease_duration.subsec_nanos() == 0, "--lease-duration must be whole seconds");
        ensure!(
            *lease_renew_interval * 2 <= *lease_duration,
            "--lease-renew-interval must be half of --lease-duration at most"
        );
        ensure!(
            leader_election_name != super::karpenter::LEASE,
            "--leader-election-name cannot be Karpenter's own"
        );
        self.planning.for_engine(false).check().map_err(anyhow::Error::msg)
    }
}

impl Planning {
    pub fn for_engine(&self, corrected: bool) -> live::Settings {
        let variables = [
            ("VM_MEMORY_OVERHEAD_PERCENT", &self.vm_memory_overhead_percent),
            ("RESERVED_ENIS", &self.reserved_enis),
            ("PREFERENCE_POLICY", &self.preference_policy),
            ("MIN_VALUES_POLICY", &self.min_values_policy),
            ("IGNORE_DRA_REQUESTS", &self.ignore_dra_requests),
            ("FEATURE_GATES", &self.feature_gates),
        ];
        let given = |value: &Option<String>| value.clone().filter(|it| !it.is_empty());
        let mut cheapest = Cheapest::default();
        (cheapest.max_node_cpu, cheapest.min_spot_types) = (self.max_node_cpu, self.min_spot_types);
        live::Settings {
            corrected,
            karpenter_version: given(&self.karpenter_version),
            variables: variables
                .into_iter()
                .filter_map(|(name, it)| Some((name.into(), given(it)?)))
                .collect(),
            cheapest: (self.packing == Packing::Cheapest).then_some(cheapest),
        }
    }

    pub fn gate(&self, name: &str) -> Option<bool> {
        let mut gates = self.feature_gates.as_ref()?.split(',').filter_map(|it| it.split_once('='));
        gates.rfind(|(known, _)| known.trim() == name).map(|(_, on)| on.trim().eq_ignore_ascii_case("true"))
    }
}
