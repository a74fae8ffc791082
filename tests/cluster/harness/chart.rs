//! helm, on the chart in this repository.

use std::path::PathBuf;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use dryfit_conformance::control_plane::{ControlPlane, find_program};

use super::root;

pub const NAMESPACE: &str = "dryfit";
/// Of the release, and so of its Deployment and ServiceAccount.
pub const NAME: &str = "dryfit";

pub const PROVISION: &str = "mode=provision";

pub fn folder() -> PathBuf {
    root().join("native/controller/chart")
}

pub fn helm(plane: &ControlPlane, arguments: &[&str]) -> Result<Output> {
    let mut command = Command::new(find_program("helm")?);
    command.env_clear().env("HOME", plane.folder()).env("KUBECONFIG", plane.kubeconfig());
    Ok(command.args(arguments).args(["--namespace", NAMESPACE]).output()?)
}

pub fn helm_ok(plane: &ControlPlane, arguments: &[&str]) -> Result<String> {
    let output = helm(plane, arguments)?;
    ensure!(output.status.success(), "helm {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Installs or upgrades, with the suite's values and then `set`.
pub fn install(plane: &ControlPlane, set: &str) -> Result<()> {
    let [chart, values] =
        [folder(), root().join("tests/cluster/values.yaml")].map(|it| it.display().to_string());
    helm_ok(
        plane,
        &["upgrade", "--install", NAME, &chart, "--reset-values", "--values", &values, "--set", set],
    )
    .map(drop)
}
