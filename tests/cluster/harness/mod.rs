//! A cluster on loopback: a control plane, the local AWS, a stand-in kubelet and the chart.

pub mod audit;
pub mod aws;
pub mod chart;
pub mod controller;
pub mod gate;
pub mod history;
mod kubelet;
pub mod objects;
mod tunnel;
mod user_data;
mod world;

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use dryfit_conformance::control_plane::{Programs, find_program};
use serde_json::Value;

pub use self::world::{Crds, Run, World};

/// Only ends a wait that would never end, so it is far above what a busy machine needs.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn find_programs() -> Result<()> {
    Programs::find()?;
    ["helm", "kubectl"].into_iter().try_for_each(|name| find_program(name).map(drop))?;
    aws::python()?;
    dryfit().map(drop)
}

/// The command line, which Cargo builds beside the controller.
pub fn dryfit() -> Result<PathBuf> {
    let path =
        Path::new(env!("CARGO_BIN_EXE_dryfit-controller")).with_file_name(format!("dryfit{EXE_SUFFIX}"));
    ensure!(path.is_file(), "{} is not built. `cargo xtask test` builds it.", path.display());
    Ok(path)
}

pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let seconds = env::var("DRYFIT_PATIENCE").ok().and_then(|it| it.parse().ok());
    let (start, patience) = (Instant::now(), seconds.map_or(PATIENCE, Duration::from_secs));
    while start.elapsed() < patience {
        if let Some(answer) = ask()? {
            return Ok(answer);
        }
        thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(150)));
    }
    bail!("gave up waiting for {what}")
}

/// Looks into JSON, where an absent value is an empty one.
pub trait Json {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn name(&self) -> &str;
    /// Whether the object's condition of this type is True.
    fn is(&self, condition: &str) -> bool;
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn name(&self) -> &str {
        self["metadata"]["name"].text()
    }

    fn is(&self, condition: &str) -> bool {
        self["status"]["conditions"]
            .items()
            .iter()
            .any(|it| it["type"] == condition && it["status"] == "True")
    }
}

/// As `assert_eq!`, but the failure is an error, so the report comes with the cluster's state.
#[macro_export]
macro_rules! ensure_eq {
    ($left:expr, $right:expr) => {
        match (&$left, &$right) {
            (left, right) => anyhow::ensure!(
                *left == *right,
                "{}:{}: {} is {left:?}, not {right:?}",
                file!(),
                line!(),
                stringify!($left)
            ),
        }
    };
}
