//! Runs clippy against the dependencies that the tests and the site are built with.
//!
//! `cargo clippy` would go through every dependency a second time, which takes minutes. So Cargo is asked
//! for an ordinary build, with this program in rustc's place for the workspace's own crates.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{self, Command};

use anyhow::{Context, Result};

use crate::shell;

const STANDING_IN: &str = "DRYFIT_XTASK_AS_CLIPPY";

/// Lints the workspace's crates that `build` would compile. A warning fails it.
pub fn lint(build: &mut Command) -> Result<()> {
    shell::run(build.env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?).env(STANDING_IN, "1"))
}

/// Does not return if Cargo called this program in rustc's place.
pub fn stand_in_for_rustc() -> Result<()> {
    if env::var_os(STANDING_IN).is_none() {
        return Ok(());
    }
    let mut clippy = Command::new("clippy-driver");
    clippy.args(env::args_os().skip(1).map(without_code)).arg("--deny=warnings");
    let status = clippy.status().context("could not start clippy-driver")?;
    process::exit(status.code().unwrap_or(1))
}

/// Has rustc write a crate's metadata alone, and read that of the crates which were treated so.
fn without_code(argument: OsString) -> OsString {
    let Some(text) = argument.to_str() else { return argument };
    if text.starts_with("--emit=") {
        return "--emit=dep-info,metadata".into();
    }
    match (text.split_once('='), text.strip_suffix(".rlib")) {
        (Some((_, library)), Some(stem)) if !Path::new(library).exists() => format!("{stem}.rmeta").into(),
        _ => argument,
    }
}
