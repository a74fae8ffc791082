//! `cargo xtask bench-controller`: runs the benchmarks of `tests/cluster/bench.rs`.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{self, PathBuf};

use anyhow::Result;

use crate::{control_plane, shell};

#[derive(clap::Args)]
pub struct Args {
    /// Only this one: claims or memory
    #[arg(value_parser = ["claims", "memory"])]
    benchmark: Option<String>,
    /// Measure this build of dryfit-controller, and make no release build
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    control_plane::install()?;
    let binary = match &args.binary {
        Some(binary) => path::absolute(binary)?,
        None => {
            shell::run(shell::cargo().args(["build", "--release", "--package", "dryfit-controller"]))?;
            shell::target_dir()?.join("release").join(format!("dryfit-controller{EXE_SUFFIX}"))
        }
    };
    let filter = format!("bench::{}", args.benchmark.as_deref().unwrap_or_default());
    // As the Rust suite builds it: other features would compile the AWS SDK again.
    let mut cargo = shell::cargo();
    cargo.args(["test", "--workspace", "--test", "cluster", "--", "--ignored", &filter]);
    if env::var_os("DRYFIT_PATIENCE").is_none() {
        // An unoptimised build takes minutes to read 30,000 pods.
        cargo.env("DRYFIT_PATIENCE", "900");
    }
    // Under CI, a missing program is an error and not a reason to skip.
    shell::run(cargo.env("DRYFIT_CONTROLLER", binary).env("CI", "true"))
}
