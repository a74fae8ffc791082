//! Runs the test suites.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::{browser, shell};

#[derive(clap::Args)]
pub struct Args {
    /// The suites to run; all of them by default
    suites: Vec<Suite>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// The playground in Chromium, and the npm package against the command line
    Browser,
}

pub fn run(args: &Args) -> Result<()> {
    let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
    suites.iter().try_for_each(|suite| match suite {
        Suite::Browser => browser::test(&build_cli()?),
    })
}

/// Returns the path of the `dryfit` binary.
fn build_cli() -> Result<PathBuf> {
    shell::run(shell::cargo().args(["build", "--bin", "dryfit"]))?;
    Ok(shell::target_dir()?.join("debug").join(format!("dryfit{EXE_SUFFIX}")))
}
