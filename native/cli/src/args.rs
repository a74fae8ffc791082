//! The commands and their flags.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use dryfit_engine::{Query, Time};
use serde::Deserialize;

const AFTER_HELP: &str = "\
Examples:
  dryfit plan nodepool.yaml app.yaml
  helm template . | dryfit plan - nodepool.yaml --region eu-west-1
  dryfit plan --cluster app.yaml
  dryfit plan manifests/ --savings
  dryfit explain manifests/ --workload shop/web --type 'm7*.large'
  dryfit fix manifests/ --diff
  dryfit diff old/ new/ -o markdown
  dryfit consolidate --cluster

Exit status: 0 if every pod is placed and no finding is an error, 1 otherwise,
2 for a wrong call or input with nothing usable in it.";

pub const PLUGIN_HELP: &str = "\
Every command reads the current context's cluster, as with `dryfit --cluster`.

Examples:
  kubectl dryfit plan
  kubectl dryfit diff nodepool.yaml
  helm template . | kubectl dryfit plan - --context staging
  kubectl dryfit explain --workload shop/web";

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
    Types(TypesArgs),
    /// Print the input with the best verified fixes applied
    Fix(FixArgs),
    /// Show what a change does to pods, instance types, nodes and price; exit 1 if it makes things worse
    Diff(DiffArgs),
    /// Show the nodes that Karpenter would remove or replace, the saving, and why each other node stays
    Consolidate(ConsolidateArgs),
    /// Print the input with only the fields that scheduling reads, to share it without its secrets
    Export(ExportArgs),
    /// Describe a finding's code; with none, list them all
    Codes(CodesArgs),
}

impl Command {
    pub fn cluster_flags(&mut self) -> Option<&mut ClusterArgs> {
        match self {
            Self::Plan(PlanArgs { common, .. })
            | Self::Explain(ExplainArgs { common, .. })
            | Self::Types(TypesArgs { common, .. })
            | Self::Fix(FixArgs { common, .. })
            | Self::Consolidate(ConsolidateArgs { common, .. })
            | Self::Diff(DiffArgs { common, .. }) => Some(&mut common.cluster),
            Self::Export(args) => Some(&mut args.cluster),
            Self::Codes(_) => None,
        }
    }
}

#[derive(Args)]
pub struct ClusterArgs {
    /// Read the cluster of the current kubeconfig context, and lay any inputs over it
    #[arg(long, help_heading = "Cluster")]
    pub cluster: bool,
    /// Read this context's cluster; implies --cluster
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    pub context: Option<String>,
    /// Implies --cluster [default: $KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    pub kubeconfig: Option<PathBuf>,
}

impl ClusterArgs {
    pub fn is_asked(&self) -> bool {
        self.cluster || self.context.is_some() || self.kubeconfig.is_some()
    }
}

#[derive(Args)]
pub struct Inputs {
    /// Files, folders of YAML and JSON, or - for standard input
    #[arg(value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub simulation: SimulationArgs,
    /// Exit with 0 if the input has no error and nothing to plan, as a commit hook needs
    #[arg(long, help_heading = "Findings")]
    pub allow_empty: bool,
    /// Add what the cheapest packing would save, and the pool requirements that get Karpenter closest
    #[arg(long, help_heading = "Packing")]
    pub savings: bool,
    /// The format of standard output; github is workflow commands for GitHub Actions
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Output")]
    pub output: PlanFormat,
    /// Add each pass's NodeClaims and bindings
    #[arg(long, help_heading = "Output")]
    pub trace: bool,
}

#[derive(Args)]
pub struct ExplainArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Only this workload; the name is enough if no other has it
    #[arg(long, value_name = "NS/NAME")]
    workload: Option<String>,
    /// Only this NodePool
    #[arg(long, value_name = "NAME")]
    pool: Option<String>,
    /// Give every reason for the types that match, as in 'm7*.large', and for up to three their allocatable and prices; may be repeated
    #[arg(long = "type", value_name = "GLOB")]
    pub types: Vec<String>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub simulation: SimulationArgs,
    /// The format of standard output
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Output")]
    pub output: Format,
}

#[derive(Args)]
pub struct TypesArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub common: Common,
    /// The format of standard output
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Output")]
    pub output: Format,
}

#[derive(Args)]
pub struct FixArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Print a unified diff, for `git apply` or `patch -p1`
    #[arg(long, conflicts_with = "write")]
    pub diff: bool,
    /// Replace the files, leaving out fixes that assume something
    #[arg(long)]
    pub write: bool,
    /// With --write, also apply fixes that assume something, such as a subnet in another zone
    #[arg(long)]
    pub assume: bool,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub simulation: SimulationArgs,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The manifests before the change: a file, a folder, or - for standard input
    pub old: PathBuf,
    /// The manifests after it. With --cluster, give only these to compare with the cluster as it is
    pub new: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub simulation: SimulationArgs,
    /// The format of standard output
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Output")]
    pub output: DiffFormat,
}

#[derive(Args)]
pub struct ConsolidateArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Judge budgets, waits and expiry at this time, as in 2026-01-31T09:00:00Z [default: now]
    #[arg(long, value_name = "TIME")]
    pub at: Option<Time>,
    /// Show only what becomes of this node; may be repeated
    #[arg(long = "node", value_name = "NAME")]
    pub nodes: Vec<String>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub simulation: SimulationArgs,
    /// The format of standard output
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Output")]
    pub output: Format,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// Fill a placeholder such as ${NAME} or {{ NAME }}; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_value)]
    pub set: Vec<(String, String)>,
}

#[derive(Args)]
pub struct CodesArgs {
    /// As it stands in brackets after "error" or "warning"
    pub code: Option<String>,
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// The AWS region [default: the Scenario's, else from zone names, else us-east-1]
    #[arg(long, help_heading = "Cluster")]
    pub region: Option<String>,
    /// The namespace of objects that name none [default: the context's under --cluster, else default]
    #[arg(short, long, value_name = "NAME", help_heading = "Cluster")]
    pub namespace: Option<String>,
    /// Fill a placeholder such as ${NAME} or {{ NAME }}; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_value, help_heading = "Cluster")]
    pub set: Vec<(String, String)>,
    /// A catalog snapshot to use in place of the built-in one; it sets the region
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    pub catalog: Option<PathBuf>,
    /// As in v0.36.1 [default: the Scenario's, else what the input shows]
    #[arg(long, value_name = "VERSION", help_heading = "Cluster")]
    pub karpenter_version: Option<String>,
    /// Mend Karpenter's faults over unpublished prices and the requirement cap
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true, help_heading = "Cluster")]
    pub corrected: Option<bool>,
    #[command(flatten)]
    pub packing: PackingArgs,
    /// Leave out findings with this code; may be repeated. A Pending pod still fails
    #[arg(long, value_name = "CODE", value_delimiter = ',', help_heading = "Findings")]
    pub allow: Vec<String>,
    /// The least severity that makes the exit status 1 [default: errors]
    #[arg(long, value_name = "LEVEL", help_heading = "Findings")]
    pub deny: Option<Deny>,
    /// Take defaults from this file [default: the nearest dryfit.toml, from here upward]
    #[arg(long, value_name = "FILE", help_heading = "Defaults")]
    pub config: Option<PathBuf>,
    /// Read no dryfit.toml
    #[arg(long, conflicts_with = "config", help_heading = "Defaults")]
    pub no_config: bool,
}

#[derive(Args)]
pub struct PackingArgs {
    /// How pods are packed onto new nodes; karpenter is Karpenter's first fit [default: karpenter]
    #[arg(long, help_heading = "Packing")]
    pub packing: Option<Packing>,
    /// The most vCPUs that the cheapest packing gives a node
    #[arg(long, value_name = "N", help_heading = "Packing")]
    pub max_node_cpu: Option<NonZeroU32>,
    /// The fewest instance types that the cheapest packing leaves a spot launch to choose from, up to 60
    #[arg(long, value_name = "N", help_heading = "Packing")]
    pub min_spot_types: Option<NonZeroU32>,
    /// The budget of the cheapest packing's search [default: 40000000]
    #[arg(long, value_name = "N", help_heading = "Packing")]
    pub packing_steps: Option<u32>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Simulation")]
pub struct SimulationArgs {
    /// The replica count of workloads that a HorizontalPodAutoscaler scales [default: current]
    #[arg(long, value_name = "WHICH")]
    pub replicas: Option<Replicas>,
    /// Set a workload's replica count; may be repeated
    #[arg(long, value_name = "NS/NAME=N", value_parser = parse_scale)]
    pub scale: Vec<(String, u32)>,
    /// Plan as if this zone were down, with its Nodes unreachable; may be repeated
    #[arg(long, value_name = "ZONE")]
    pub zone_down: Vec<String>,
    /// Plan as if EC2 had no spot capacity, and reclaimed the input's spot Nodes
    #[arg(long)]
    pub no_spot: bool,
    /// Stop after this many of Karpenter's passes [default: run to the steady state]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub passes: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlanFormat {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Packing {
    Karpenter,
    Cheapest,
}

#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Replicas {
    Min,
    Current,
    Max,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deny {
    Errors,
    Warnings,
}

fn parse_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|it| !it.0.is_empty()).ok_or("write it like CLUSTER=prod")?;
    Ok((name.into(), value.into()))
}

fn parse_scale(text: &str) -> Result<(String, u32), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(id, count)| Some((id.into(), count.parse().ok()?)));
    parsed.ok_or("write it like shop/web=20")
}

impl ExplainArgs {
    pub fn query(&self) -> Query {
        let mut query = Query::default();
        query.workload = self.workload.clone();
        query.pool = self.pool.clone();
        query
    }
}
