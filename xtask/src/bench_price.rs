//! `cargo xtask bench-price`: installs HiGHS, and runs `tests/conformance/src/bin/bench-price.rs`.

use std::ffi::OsString;

use anyhow::Result;

use crate::{python, shell};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// For the benchmark itself, which has its own --help
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub rest: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<()> {
    let python = python::environment("highs", "tests/conformance/price/requirements.txt")?;
    let mut cargo = shell::cargo();
    cargo.args(["run", "--release", "--package", "dryfit-conformance", "--bin", "bench-price", "--"]);
    cargo.arg("--python").arg(python).arg("--cache").arg(shell::target_dir()?.join("price"));
    shell::run(cargo.args(&args.rest))
}
