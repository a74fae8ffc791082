//! `dryfit.toml`: a repository's defaults.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::args::{Deny, Packing, Replicas};
use crate::{codes, paths, sources};

const FILE_NAME: &str = "dryfit.toml";

/// Once read, its paths lead from the working directory.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Config {
    #[serde(skip)]
    pub path: Option<PathBuf>,
    /// Files and folders that are read with every input.
    pub base: Vec<PathBuf>,
    pub region: Option<String>,
    pub namespace: Option<String>,
    pub catalog: Option<PathBuf>,
    pub karpenter_version: Option<String>,
    pub corrected: bool,
    pub packing: Option<Packing>,
    pub max_node_cpu: Option<NonZeroU32>,
    pub min_spot_types: Option<NonZeroU32>,
    pub packing_steps: Option<u32>,
    pub replicas: Option<Replicas>,
    pub allow: Vec<String>,
    pub deny: Option<Deny>,
    /// Values for placeholders.
    pub set: BTreeMap<String, Filling>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string, an integer or a boolean; a name with a dot needs quotes")]
pub enum Filling {
    Text(String),
    Integer(i64),
    Flag(bool),
}

impl From<Filling> for String {
    fn from(filling: Filling) -> Self {
        match filling {
            Filling::Text(text) => text,
            Filling::Integer(number) => number.to_string(),
            Filling::Flag(flag) => flag.to_string(),
        }
    }
}

impl Config {
    /// From `start` upward, as far as the root of its repository.
    pub fn nearest(start: &Path) -> Result<Option<Self>> {
        let Ok(start) = fs::canonicalize(start) else { return Ok(None) };
        for folder in start.ancestors() {
            let path = folder.join(FILE_NAME);
            if path.is_file() {
                return Self::read(&paths::from_here(&path)).map(Some);
            }
            if paths::is_repository(folder) {
                break;
            }
        }
        Ok(None)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (text, name) = (sources::read_file(path)?, path.display());
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("{name}:{}: {}.", before.split('\n').count(), error.message().trim_end())
        })?;
        for code in &config.allow {
            codes::find(code).with_context(|| name.to_string())?;
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        for listed in config.base.iter_mut().chain(&mut config.catalog) {
            *listed = folder.join(&listed);
            ensure!(listed.exists(), "{name} names {}, which does not exist.", listed.display());
        }
        Ok(Self { path: Some(path.into()), ..config })
    }
}
