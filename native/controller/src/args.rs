//! The command line.

use clap::{Parser, Subcommand};

/// Runs the dryfit engine in a Kubernetes cluster, against live EC2.
#[derive(Parser)]
#[command(name = "dryfit-controller", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Explain a cluster's Pending pods, or provision nodes for them
    Run(Box<crate::run::Settings>),
    /// Write a catalog of one region's instance types, offerings and prices, from an AWS account
    Snapshot(crate::snapshot::Args),
    /// Print the CustomResourceDefinitions for a cluster that has none from Karpenter
    Crds,
}
