//! A scenario with what Karpenter made of it, and the file that holds both.
//!
//! A file has one JSON entry a line. Requirements, type lists and claims are written once, and later
//! lines name them by their position among the entries of that kind.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use dryfit_engine::{Catalog, Options};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::objects::{items, of_kind, text};
use super::outcome::{Claim, Counts, Fleet, Outcome, Verdicts};
use super::{bitmap, patch};
use crate::scenario::glob_matches;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    pub id: String,
    pub features: BTreeSet<String>,
    pub options: Options,
    pub objects: Vec<Value>,
    /// What was bound before the pass, in kube-scheduler's stead, by `WORKLOAD on NODE`.
    pub bound_first: Counts,
    /// Each distinct outcome, with how many runs gave it.
    pub runs: Vec<(Outcome, u32)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Entry {
    Features(BTreeSet<String>),
    Options(Options),
    Object(Value),
    /// An object, as a merge patch to an earlier one.
    Like(usize, Value),
    BoundFirst(Counts),
    Requirement(String),
    /// A bitmap over the catalog's types.
    Types(String),
    /// Each zone has a bitmap over the fleet's own types.
    Fleet {
        spot: bool,
        types: usize,
        zones: BTreeMap<String, String>,
    },
    Claim {
        pool: String,
        requests: String,
        requirements: Vec<usize>,
        types: usize,
        fleet: Option<usize>,
    },
    Run {
        times: u32,
        claims: Vec<usize>,
        verdicts: Verdicts,
    },
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings")
}

/// The snapshots that Karpenter was served. They are copies, so that new prices spoil no recording.
pub fn catalog_folder() -> PathBuf {
    folder().join("catalogs")
}

pub fn path(id: &str) -> PathBuf {
    folder().join(format!("{id}.jsonl"))
}

pub fn ids() -> Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for entry in fs::read_dir(folder())? {
        ids.extend(entry?.file_name().to_string_lossy().strip_suffix(".jsonl").map(String::from));
    }
    Ok(ids)
}

#[derive(Default)]
struct Writer {
    text: String,
    written: BTreeMap<String, usize>,
    counts: BTreeMap<String, usize>,
}

impl Writer {
    /// Writes an entry unless it has been written, and returns its position among its kind.
    fn add(&mut self, entry: &Entry) -> usize {
        let line = serde_json::to_string(entry).expect("an entry is plain data");
        *self.written.entry(line).or_insert_with_key(|line| {
            self.text.extend([line, "\n"]);
            let count = self.counts.entry(line.split(':').next().unwrap_or_default().into()).or_default();
            *count += 1;
            *count - 1
        })
    }

    fn add_claim(&mut self, claim: &Claim, names: &[String]) -> usize {
        let requirements =
            claim.requirements.iter().map(|it| self.add(&Entry::Requirement(it.clone()))).collect();
        let types = self.add(&Entry::Types(bitmap::write(names, &claim.types)));
        let fleet = claim.fleet.as_ref().map(|fleet| {
            let types = self.add(&Entry::Types(bitmap::write(names, &fleet.types())));
            let own = Vec::from_iter(fleet.types());
            let zones =
                fleet.overrides.iter().map(|(zone, types)| (zone.clone(), bitmap::write(&own, types)));
            self.add(&Entry::Fleet { spot: fleet.spot, types, zones: zones.collect() })
        });
        let (pool, requests) = (claim.pool.clone(), claim.requests.clone());
        self.add(&Entry::Claim { pool, requests, requirements, types, fleet })
    }
}

fn earlier<T: Clone>(entries: &[T], position: usize) -> Result<T> {
    entries.get(position).cloned().context("an entry names one that is not above it")
}

impl Recording {
    pub fn scenario_spec(&self) -> &Value {
        of_kind(&self.objects, "Scenario").next().map_or(&Value::Null, |scenario| &scenario["spec"])
    }

    pub fn region(&self) -> &str {
        text(&self.scenario_spec()["region"])
    }

    /// What Karpenter was served.
    pub fn catalog(&self) -> Result<Arc<Catalog>> {
        static PARSED: Mutex<BTreeMap<String, Arc<Catalog>>> = Mutex::new(BTreeMap::new());
        let (mut parsed, region) = (PARSED.lock().unwrap_or_else(PoisonError::into_inner), self.region());
        if !parsed.contains_key(region) {
            let file = catalog_folder().join(format!("{region}.txt"));
            let snapshot =
                fs::read_to_string(&file).with_context(|| format!("reading {}", file.display()))?;
            parsed.insert(region.into(), Arc::new(Catalog::parse(&snapshot)?));
        }
        let mut catalog = parsed[region].clone();
        // The local AWS can withdraw an offering only by not selling it, so its zone stops counting too.
        for row in items(&self.scenario_spec()["offerings"]).iter().filter(|row| row["available"] == false) {
            let Catalog { zones, types, .. } = Arc::make_mut(&mut catalog);
            for info in types
                .iter_mut()
                .filter(|it| glob_matches(row["instanceType"].as_str().unwrap_or("*"), &it.name))
            {
                info.offerings.retain(|it| row["zone"] != zones[usize::from(it.zone)].name);
            }
        }
        Ok(catalog)
    }

    /// The catalog's types, then any other name that a static pool's claim could repeat.
    fn type_names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = self.catalog()?.types.iter().map(|it| it.name.to_string()).collect();
        for pool in of_kind(&self.objects, "NodePool") {
            let listed =
                Claim::new("", &pool["spec"]["template"]["spec"]["requirements"], &Value::Null, None)?;
            let unknown: Vec<String> = listed.types.into_iter().filter(|it| !names.contains(it)).collect();
            names.extend(unknown);
        }
        Ok(names)
    }

    pub fn manifest(&self) -> Result<String> {
        let documents: Result<Vec<String>, _> = self.objects.iter().map(serde_yaml::to_string).collect();
        Ok(documents?.join("---\n"))
    }

    pub fn run_count(&self) -> u32 {
        self.runs.iter().map(|(_, times)| times).sum()
    }

    pub fn add_run(&mut self, outcome: Outcome) {
        match self.runs.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, times)) => *times += 1,
            None => self.runs.push((outcome, 1)),
        }
    }

    pub fn save(&self) -> Result<()> {
        let (mut writer, names) = (Writer::default(), self.type_names()?);
        writer.add(&Entry::Features(self.features.clone()));
        if self.options != Options::default() {
            writer.add(&Entry::Options(self.options.clone()));
        }
        for (at, object) in self.objects.iter().enumerate() {
            let kin = self.objects[..at].iter().enumerate().filter(|(_, it)| it["kind"] == object["kind"]);
            let patches = kin.map(|(position, it)| (position, patch::between(it, object)));
            let faithful =
                patches.filter(|(position, it)| patch::apply(&self.objects[*position], it) == *object);
            let shortest = faithful.min_by_key(|(_, it)| it.to_string().len());
            writer.add(
                &shortest.map_or_else(
                    || Entry::Object(object.clone()),
                    |(position, it)| Entry::Like(position, it),
                ),
            );
        }
        if !self.bound_first.is_empty() {
            writer.add(&Entry::BoundFirst(self.bound_first.clone()));
        }
        for (outcome, times) in &self.runs {
            let claims = outcome.claims.iter().map(|claim| writer.add_claim(claim, &names)).collect();
            writer.add(&Entry::Run { times: *times, claims, verdicts: outcome.verdicts.clone() });
        }
        // A recorder that is stopped must leave no half of a file.
        let draft = path(&self.id).with_extension("draft");
        fs::write(&draft, writer.text)?;
        Ok(fs::rename(draft, path(&self.id))?)
    }

    pub fn load(id: &str) -> Result<Self> {
        let parsed = fs::read_to_string(path(id)).map_err(Into::into).and_then(|text| Self::parse(id, &text));
        parsed.with_context(|| format!("reading the recording {id}"))
    }

    fn parse(id: &str, text: &str) -> Result<Self> {
        let mut recording = Self { id: id.into(), ..Self::default() };
        let (mut all_requirements, mut all_types, mut fleets, mut all_claims) =
            (vec![], vec![], vec![], vec![]);
        let mut names = Vec::new();
        for line in text.lines() {
            match serde_json::from_str(line)? {
                Entry::Features(features) => recording.features = features,
                Entry::Options(options) => recording.options = options,
                Entry::Object(object) => recording.objects.push(object),
                Entry::Like(position, changes) => {
                    recording.objects.push(patch::apply(&earlier(&recording.objects, position)?, &changes));
                }
                Entry::BoundFirst(bindings) => recording.bound_first = bindings,
                Entry::Requirement(requirement) => all_requirements.push(requirement),
                Entry::Types(bits) => {
                    if names.is_empty() {
                        names = recording.type_names()?;
                    }
                    all_types.push(bitmap::read(&names, &bits)?);
                }
                Entry::Fleet { spot, types, zones } => {
                    let own = Vec::from_iter(earlier(&all_types, types)?);
                    let overrides =
                        zones.into_iter().map(|(zone, bits)| Ok((zone, bitmap::read(&own, &bits)?)));
                    fleets.push(Fleet { spot, overrides: overrides.collect::<Result<_>>()? });
                }
                Entry::Claim { pool, requests, requirements, types, fleet } => all_claims.push(Claim {
                    pool,
                    requests,
                    requirements: requirements
                        .iter()
                        .map(|&at| earlier(&all_requirements, at))
                        .collect::<Result<_>>()?,
                    types: earlier(&all_types, types)?,
                    fleet: fleet.map(|at| earlier(&fleets, at)).transpose()?,
                }),
                Entry::Run { times, claims, verdicts } => {
                    let claims = claims.iter().map(|&at| earlier(&all_claims, at)).collect::<Result<_>>()?;
                    recording.runs.push((Outcome { verdicts, claims }, times));
                }
            }
        }
        Ok(recording)
    }
}
