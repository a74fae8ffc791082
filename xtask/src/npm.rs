//! The Node.js tools of the root `package.json`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell;

/// Runs `npm ci`, unless `node_modules` was installed from this very lock file.
pub fn install() -> Result<()> {
    let lock = fs::read(shell::root().join("package-lock.json"))?;
    let stamp = shell::root().join("node_modules/.installed-lock.json");
    if fs::read(&stamp).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    shell::run(npm().args(["ci", "--ignore-scripts"]))
        .context("the playground needs Node.js 20.19 or later, with npm")?;
    Ok(fs::write(stamp, lock)?)
}

/// Runs one of `package.json`'s scripts.
pub fn run(script: &str) -> Result<()> {
    install()?;
    shell::run(npm().args(["run", script]))
}

fn npm() -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(shell::root());
    npm
}

/// Node.js in the root of the workspace, able to run TypeScript.
pub fn node() -> Command {
    let mut node = Command::new("node");
    node.args(["--import", "tsx"]).current_dir(shell::root());
    node
}
