//! Finding the programs of a control plane.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Where each program is.
#[derive(Clone, Debug)]
pub struct Programs {
    pub etcd: PathBuf,
    pub api_server: PathBuf,
    pub scheduler: PathBuf,
    pub controller_manager: PathBuf,
}

impl Programs {
    pub fn find() -> Result<Self> {
        Ok(Self {
            etcd: find_program("etcd")?,
            api_server: find_program("kube-apiserver")?,
            scheduler: find_program("kube-scheduler")?,
            controller_manager: find_program("kube-controller-manager")?,
        })
    }
}

/// Looks in the folder named by `DRYFIT_KUBE_BIN`, in `target/control-plane/bin` and on `PATH`.
pub fn find_program(name: &str) -> Result<PathBuf> {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/control-plane/bin");
    let path = env::var_os("PATH").unwrap_or_default();
    let named = env::var_os("DRYFIT_KUBE_BIN").map(PathBuf::from);
    let folders = named.into_iter().chain([installed]).chain(env::split_paths(&path));
    folders.map(|folder| folder.join(name)).find(|file| file.is_file()).with_context(|| {
        format!(
            "{name} is not in DRYFIT_KUBE_BIN, in target/control-plane/bin or on PATH. \
             `cargo xtask test` installs it."
        )
    })
}
