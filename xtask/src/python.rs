//! The Python tools of `tests/aws` and of the docs, each in a virtual environment of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell;

/// Installs the pinned requirements, unless these very ones are installed, and returns the Python.
pub fn environment(name: &str, requirements: &str) -> Result<PathBuf> {
    let environment = shell::target_dir()?.join(name);
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let requirements = shell::root().join(requirements);
    let (pinned, stamp) = (fs::read(&requirements)?, environment.join("installed.txt"));
    if !fs::read(&stamp).is_ok_and(|installed| installed == pinned) {
        shell::run(Command::new("python3").args(["-m", "venv"]).arg(&environment))
            .context("this needs Python 3.11 or later, with its venv module")?;
        shell::run(
            Command::new(&python)
                .args(["-m", "pip", "install", "--quiet", "--no-compile", "-r"])
                .arg(requirements),
        )?;
        fs::write(stamp, pinned)?;
    }
    Ok(python)
}

/// The environment that the local AWS runs in.
pub fn local_aws() -> Result<PathBuf> {
    environment("local-aws", "tests/aws/requirements.txt")
}

pub fn lint() -> Result<()> {
    let python = local_aws()?;
    let folder = shell::root().join("tests/aws");
    let tools: [&[&str]; 3] = [&["ruff", "format", "--check"], &["ruff", "check"], &["mypy"]];
    tools
        .iter()
        .try_for_each(|tool| shell::run(Command::new(&python).arg("-m").args(*tool).current_dir(&folder)))
}
