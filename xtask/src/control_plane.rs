//! Installs the programs that the tests against a real control plane start.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell;

const PROGRAMS: [&str; 4] = ["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager"];
const PACKAGES: [&str; 2] = ["kubernetes-server=1.34.3", "etcd=3.4.16"];

/// Does nothing if the tests will find the programs. Without micromamba it only says how to get them.
pub fn install() -> Result<()> {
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
            "The tests against kube-scheduler need {}. Install micromamba, and this command gets them from \
             conda-forge ({}). Or put them on PATH, or in a folder named by DRYFIT_KUBE_BIN.",
            PROGRAMS.join(", "),
            PACKAGES.join(" "),
        );
        return Ok(());
    }
    eprintln!("Installing {} into {}", PACKAGES.join(" and "), prefix.display());
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    shell::run(micromamba.arg("--prefix").arg(prefix).args(PACKAGES))
}
