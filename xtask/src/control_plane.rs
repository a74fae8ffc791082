//! Installs the programs that the tests against a real control plane start.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{python, shell};

const PROGRAMS: [&str; 6] =
    ["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl", "helm"];
const PACKAGES: [&str; 4] =
    ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16", "kubernetes-helm=4.2.0"];

/// The control plane, helm and the local AWS.
pub fn install() -> Result<()> {
    let programs = install_programs();
    if env::var_os("DRYFIT_AWS_PYTHON").is_none() {
        python::local_aws()?;
    }
    programs
}

/// Does nothing if the tests will find the programs. Without micromamba it only says how to get them.
fn install_programs() -> Result<()> {
    let prefix = shell::root().join("target/control-plane");
    let path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut folders = [&[prefix.join("bin")], &path[..]].concat();
    folders.extend(env::var_os("DRYFIT_KUBE_BIN").map(PathBuf::from));
    let is_in = |folders: &[PathBuf], name: &str| folders.iter().any(|folder| folder.join(name).is_file());
    if PROGRAMS.iter().all(|name| is_in(&folders, name)) {
        return Ok(());
    }
    if !is_in(&path, "micromamba") {
        eprintln!(
            "The tests against a real control plane need {}. Install micromamba, and this command gets them from \
             conda-forge ({}). Or put them on PATH, or in a folder named by DRYFIT_KUBE_BIN.",
            PROGRAMS.join(", "),
            PACKAGES.join(" "),
        );
        return Ok(());
    }
    eprintln!("Installing {} into {}", PACKAGES.join(", "), prefix.display());
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    shell::run(micromamba.arg("--prefix").arg(prefix).args(PACKAGES))
}
