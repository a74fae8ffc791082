//! `cargo xtask bench-consolidation`: runs `tests/conformance/src/bin/bench-consolidation.rs`.

use anyhow::Result;

use crate::bench_price::Args;
use crate::shell;

pub fn run(args: &Args) -> Result<()> {
    let mut cargo = shell::cargo();
    cargo.args(["run", "--release", "--package", "dryfit-conformance", "--bin", "bench-consolidation", "--"]);
    shell::run(cargo.args(&args.rest))
}
