//! `cargo xtask lint`: every check that is not a test.

use anyhow::Result;
use clap::ValueEnum;

use crate::wasm::Build;
use crate::{catalog, clippy, fuzz, no_std, npm, python, shell, steps, wasm};

#[derive(clap::Args)]
pub struct Args {
    /// The checks to run; all of them by default
    checks: Vec<Check>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Check {
    /// rustfmt
    Format,
    /// clippy with warnings denied, natively and for WebAssembly
    Clippy,
    /// The engine builds against a sysroot without std
    NoStd,
    /// npm run lint
    Scripts,
    /// npm run typecheck
    Types,
    /// ruff and mypy, on tests/aws
    Python,
    /// The snapshots are what their sources give
    Catalog,
}

pub fn run(args: &Args) -> Result<()> {
    steps::run(&args.checks, |check| match check {
        Check::Format => format(),
        Check::Clippy => clippy(),
        Check::NoStd => no_std::check(),
        Check::Scripts => npm::run("lint"),
        Check::Types => npm::run("typecheck"),
        Check::Python => python::lint(),
        Check::Catalog => catalog::run(&catalog::Args { check: true }),
    })
}

fn format() -> Result<()> {
    shell::run(shell::cargo().args(["fmt", "--all", "--check"]))?;
    shell::run(fuzz::cargo("fmt").arg("--check"))
}

fn clippy() -> Result<()> {
    clippy::lint(shell::cargo().args(["build", "--workspace", "--all-targets", "--keep-going"]))?;
    clippy::lint(&mut wasm::cargo_build(Build::Small)?)?;
    let mut fuzz = fuzz::cargo("clippy");
    shell::run(fuzz.arg("--target-dir").arg(shell::target_dir()?).args(["--", "--deny=warnings"]))
}
