//! Runs the test suites.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::{browser, control_plane, failures, shell, steps};

#[derive(clap::Args)]
pub struct Args {
    /// The suites to run; all of them by default
    suites: Vec<Suite>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// The tests of every crate in the workspace, with those against a real kube-scheduler
    Rust,
    /// The playground in Chromium, and the npm package against the command line
    Browser,
}

pub fn run(args: &Args) -> Result<()> {
    steps::run(&args.suites, |suite| match suite {
        Suite::Rust => {
            // The other tests are worth running even if this fails.
            let installed = control_plane::install();
            failures::run(shell::cargo().args(["test", "--workspace", "--no-fail-fast"])).and(installed)
        }
        Suite::Browser => browser::test(&build_cli()?),
    })
}

/// Returns the path of the `dryfit` binary.
fn build_cli() -> Result<PathBuf> {
    // As the Rust suite builds it: other features would compile the engine a second time.
    shell::run(shell::cargo().args(["test", "--workspace", "--test", "cli", "--no-run"]))?;
    Ok(shell::target_dir()?.join("debug").join(format!("dryfit{EXE_SUFFIX}")))
}
