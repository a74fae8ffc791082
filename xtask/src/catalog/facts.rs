//! `catalog-snapshots/facts.toml`, whose comments say what each field means.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::family;
use crate::shell::root;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Facts {
    pub date: String,
    pub spot_share: f64,
    pub unpublished: Names,
    pub prices: Figures,
    pub regions: BTreeMap<String, RegionFacts>,
    pub local_zone_ids: BTreeMap<String, String>,
    pub local_zones: Vec<LocalZones>,
}

/// us-east-1 prices by type, grouped by how they are known.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figures {
    pub recalled: BTreeMap<String, f64>,
    pub quoted: BTreeMap<String, f64>,
    pub guessed: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RegionFacts {
    pub zones: BTreeMap<char, u32>,
    pub price_ratio: Option<f64>,
    pub sells: Names,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalZones {
    pub names: Names,
    #[serde(default)]
    pub sells: Names,
    #[serde(default)]
    pub quoted: Names,
    pub markup: f64,
    #[serde(default)]
    pub spot: bool,
}

/// Names separated by white space.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Names(pub BTreeSet<String>);

impl From<String> for Names {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(String::from).collect())
    }
}

impl Names {
    /// Whether the type or its family is named.
    pub fn covers(&self, instance_type: &str) -> bool {
        self.0.contains(instance_type) || self.0.contains(family(instance_type))
    }
}

impl Facts {
    pub fn load() -> Result<Self> {
        let path = root().join("catalog-snapshots/facts.toml");
        let context = || format!("reading {}", path.display());
        toml::from_str(&fs::read_to_string(&path).with_context(context)?).with_context(context)
    }

    pub fn figures(&self) -> impl Iterator<Item = (&String, &f64)> {
        let Figures { recalled, quoted, guessed } = &self.prices;
        recalled.iter().chain(quoted).chain(guessed)
    }

    /// Every type and family that the file names, so that a misspelt one can be refused.
    pub fn mentions(&self) -> impl Iterator<Item = &String> {
        let regions = self.regions.values().flat_map(|region| &region.sells.0);
        let local_zones = self.local_zones.iter().flat_map(|it| it.sells.0.union(&it.quoted.0));
        let figures = self.figures().map(|(name, _)| name);
        regions.chain(local_zones).chain(figures).chain(&self.unpublished.0)
    }
}
