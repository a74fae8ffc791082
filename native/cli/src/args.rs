//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use dryfit_engine::{Options, Query};

const AFTER_HELP: &str = "\
Examples:
  dryfit plan nodepool.yaml app.yaml
  helm template . | dryfit plan - nodepool.yaml --region eu-west-1
  dryfit explain manifests/ --workload shop/web --type 'm7*.large'

Exit status: 0 if every pod is placed and no finding is an error, 1 otherwise,
2 for a wrong call or input with nothing usable in it.";

/// Shows the EC2 nodes that Karpenter would launch for your manifests, and why
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the nodes that would be launched, where the pods go, and why any stay Pending
    Plan(PlanArgs),
    /// Show why each instance type can or cannot host a workload's pods
    Explain(ExplainArgs),
    /// List the instance types that the pools allow; with no input, all of the region's
    Types(Common),
}

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    simulation: SimulationArgs,
    /// Add each pass's NodeClaims and bindings
    #[arg(long, help_heading = "Output")]
    trace: bool,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// Only this workload; the name is enough if no other has it
    #[arg(long, value_name = "NS/NAME")]
    workload: Option<String>,
    /// Only this NodePool
    #[arg(long, value_name = "NAME")]
    pool: Option<String>,
    /// Give every reason for the types that match, as in 'm7*.large'; may be repeated
    #[arg(long = "type", value_name = "GLOB")]
    pub types: Vec<String>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    simulation: SimulationArgs,
}

#[derive(Args)]
pub struct Common {
    /// Files, folders of YAML and JSON, or - for standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The AWS region [default: the Scenario's, else from zone names, else us-east-1]
    #[arg(long, help_heading = "Cluster")]
    region: Option<String>,
    /// A catalog snapshot to use in place of the built-in one; it sets the region
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    pub catalog: Option<PathBuf>,
    /// As in v0.36.1 [default: the Scenario's, else what the input shows]
    #[arg(long, value_name = "VERSION", help_heading = "Cluster")]
    karpenter_version: Option<String>,
    /// Mend Karpenter's faults over unpublished prices and the requirement cap
    #[arg(long, help_heading = "Cluster")]
    corrected: bool,
    /// How pods are packed onto nodes; karpenter is Karpenter's first fit
    #[arg(long, default_value = "karpenter", help_heading = "Cluster")]
    packing: Packing,
    /// The format of standard output
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Output")]
    pub output: Format,
}

#[derive(Args)]
#[command(next_help_heading = "Simulation")]
struct SimulationArgs {
    /// The replica count of workloads that a HorizontalPodAutoscaler scales
    #[arg(long, value_name = "WHICH", default_value = "current")]
    replicas: Replicas,
    /// Set a workload's replica count; may be repeated
    #[arg(long, value_name = "NS/NAME=N", value_parser = parse_scale)]
    scale: Vec<(String, u32)>,
    /// Stop after this many of Karpenter's passes [default: run to the steady state]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    passes: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Packing {
    Karpenter,
}

#[derive(Clone, Copy, ValueEnum)]
enum Replicas {
    Min,
    Current,
    Max,
}

fn parse_scale(text: &str) -> Result<(String, u32), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(id, count)| Some((id.into(), count.parse().ok()?)));
    parsed.ok_or("write it like shop/web=20")
}

impl Common {
    pub fn options(&self) -> Options {
        // The engine's only packing, so there is nothing to pass on.
        let Packing::Karpenter = self.packing;
        let mut options = Options::default();
        options.region = self.region.clone();
        options.karpenter_version = self.karpenter_version.clone();
        options.corrected = self.corrected;
        options
    }
}

impl SimulationArgs {
    fn options(&self, common: &Common) -> Options {
        let mut options = common.options();
        options.passes = self.passes;
        options.scale = self.scale.iter().cloned().collect();
        options.replicas = match self.replicas {
            Replicas::Min => dryfit_engine::Replicas::Min,
            Replicas::Current => dryfit_engine::Replicas::Current,
            Replicas::Max => dryfit_engine::Replicas::Max,
        };
        options
    }
}

impl PlanArgs {
    pub fn options(&self) -> Options {
        let mut options = self.simulation.options(&self.common);
        options.trace = self.trace;
        options
    }
}

impl ExplainArgs {
    pub fn options(&self) -> Options {
        self.simulation.options(&self.common)
    }

    pub fn query(&self) -> Query {
        let mut query = Query::default();
        query.workload = self.workload.clone();
        query.pool = self.pool.clone();
        query
    }
}
