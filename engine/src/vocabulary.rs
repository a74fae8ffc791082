//! What an editor can offer while a manifest is typed: the reader's fields, and a region's labels.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::Serialize;

use crate::base::names;
use crate::base::order::Order;
use crate::manifest::kinds::{self, KINDS};
use crate::{Catalog, Error, Input, Options, Simulation};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Vocabulary {
    pub region: String,
    /// One for each version of each kind, the current version first.
    pub kinds: Vec<KindFields>,
    /// The well-known labels.
    pub labels: Vec<LabelValues>,
    /// Those that a pod can request of some instance type.
    pub resources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KindFields {
    pub kind: String,
    pub api_version: String,
    /// The keys of each mapping, by its path, as in `spec.containers.*`. The top has the empty path.
    pub fields: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LabelValues {
    pub key: String,
    /// Those of the region's instance types; numbers are in numeric order. None if the input decides.
    pub values: Vec<String>,
}

impl Vocabulary {
    pub fn of(catalog: Arc<Catalog>) -> Result<Self, Error> {
        // With no pool in the input, the one that is assumed allows every type.
        let simulation = Simulation::run(Input::read(&[]), catalog.clone(), &Options::default())?;
        let cluster = simulation.cluster();
        let (symbols, all, mut labels) = (&cluster.symbols, cluster.supply.all(), Vec::new());
        for key in names::well_known().chain([names::NODE_CLASS, names::HOSTNAME]) {
            let mut values: Vec<&str> = match key {
                names::PROVISIONER_NAME | names::INSTANCE_PODS => continue,
                // The assumed class has no subnet in a Local Zone, and is for Linux.
                names::ZONE => catalog.zones.iter().map(|zone| &*zone.name).collect(),
                names::ZONE_ID => catalog.zones.iter().map(|zone| &*zone.id).collect(),
                names::OS => [&symbols[names::LINUX], &symbols[names::WINDOWS]].into(),
                _ => (cluster.pools.iter())
                    .flat_map(|pool| cluster.types_of(pool).values_among(key, &all))
                    .map(|value| &symbols[value])
                    .filter(|value| !value.is_empty())
                    .collect(),
            };
            let rank = |value: &str| value.parse().unwrap_or(u32::MAX);
            values.order_by(|a, b| (rank(a), a).cmp(&(rank(b), b)));
            values.dedup();
            labels.push(LabelValues { key: symbols[key].into(), values: strings(&values) });
        }
        let resources = names::requestable().map(|name| symbols[name].into()).collect();
        Ok(Self { region: catalog.region.clone(), kinds: kind_fields(), labels, resources })
    }
}

fn kind_fields() -> Vec<KindFields> {
    let mut all = Vec::new();
    for kind in KINDS {
        for &version in kind.versions {
            let mut fields = BTreeMap::<String, Vec<String>>::new();
            for (path, keys) in kinds::mappings(kind.name, version.rsplit('/').next() == Some("v1")) {
                let known = fields.entry(path.join(".")).or_default();
                known.retain(|key| !keys.contains(&key.as_str()));
                known.extend(strings(keys));
            }
            all.push(KindFields { kind: kind.name.into(), api_version: version.into(), fields });
        }
    }
    all
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}
