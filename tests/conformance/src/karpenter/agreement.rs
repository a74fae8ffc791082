//! How closely dryfit's pass agrees with some run of Karpenter's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use super::compare::{matches_a_run, nearest_differences, verdict_differences};
use super::outcome::{Claim, Counts};
use super::prediction::Prediction;
use super::recording::Recording;
use super::renaming::Renaming;

/// From the closest to none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Exact,
    /// Exact, once dryfit takes tied zones and racks in another order.
    Renamed,
    /// Karpenter's own runs pick different domains. One has the same failed pods and the same claims,
    /// spread as evenly over the domains. Instance types and overrides are not compared.
    Distribution,
    /// The differences from the nearest run.
    Differs(Vec<String>),
}

impl Agreement {
    /// One of the two agreements in which everything is compared, if either holds.
    pub fn in_full(recording: &Recording, prediction: &Prediction) -> Result<Option<Self>> {
        if matches_a_run(recording, prediction) {
            return Ok(Some(Self::Exact));
        }
        let (catalog, has_ties) = (recording.catalog()?, !topology_keys(recording).is_empty());
        for renaming in Renaming::all(recording, &catalog).iter().filter(|_| has_ties) {
            let renamed = renaming.recording(recording);
            if matches_a_run(&renamed, &Prediction::new(&renamed, Arc::new(renaming.catalog(&catalog)))?) {
                return Ok(Some(Self::Renamed));
            }
        }
        Ok(None)
    }

    pub fn of(recording: &Recording) -> Result<Self> {
        let prediction = Prediction::new(recording, recording.catalog()?)?;
        if let Some(agreement) = Self::in_full(recording, &prediction)? {
            return Ok(agreement);
        }
        let runs = || recording.runs.iter().map(|(run, _)| run);
        let keys = tied_keys(recording);
        let predicted = distribution(&prediction.outcome.claims, &keys);
        let alike = runs().any(|run| {
            verdict_differences(&run.verdicts, &prediction.outcome.verdicts).is_empty()
                && distribution(&run.claims, &keys) == predicted
        });
        Ok(if alike && !keys.is_empty() {
            Self::Distribution
        } else {
            Self::Differs(nearest_differences(recording, &prediction))
        })
    }

    pub fn is_full(&self) -> bool {
        *self <= Self::Renamed
    }
}

/// Hostnames aside, since no claim names one.
fn topology_keys(recording: &Recording) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    recording.objects.iter().for_each(|object| collect_topology_keys(object, &mut keys));
    keys
}

fn collect_topology_keys<'a>(value: &'a Value, keys: &mut BTreeSet<&'a str>) {
    keys.extend(value["topologyKey"].as_str().filter(|key| *key != "kubernetes.io/hostname"));
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|it| it.values()));
    inner.for_each(|it| collect_topology_keys(it, keys));
}

/// The claim's requirement on a key, or its instance types, which are kept apart.
fn domain(claim: &Claim, key: &str) -> String {
    match key {
        super::objects::INSTANCE_TYPE if claim.types.len() == 1 => claim.types.iter().cloned().collect(),
        _ => claim.requirements.iter().filter(|it| it.split(' ').next() == Some(key)).cloned().collect(),
    }
}

/// The topology keys on which Karpenter was seen to choose differently from run to run.
fn tied_keys(recording: &Recording) -> Vec<&str> {
    let choices = |key: &str| -> BTreeSet<Vec<(&String, String)>> {
        let runs = recording.runs.iter().map(|(run, _)| {
            let mut chosen: Vec<_> = run.claims.iter().map(|it| (&it.requests, domain(it, key))).collect();
            chosen.sort();
            chosen
        });
        runs.collect()
    };
    topology_keys(recording).into_iter().filter(|key| choices(key).len() > 1).collect()
}

/// For each set of claims that are alike but for their domains, how many are in each domain.
fn distribution(claims: &[Claim], keys: &[&str]) -> BTreeMap<String, Vec<u32>> {
    let mut groups = BTreeMap::<String, Counts>::new();
    for claim in claims {
        let unnamed = claim.requirements.iter().map(|it| match it.split_once(' ') {
            Some((key, rest)) if keys.contains(&key) => format!("{key} {}", rest.split(',').count()),
            _ => it.clone(),
        });
        let group = format!("{} {} {:?}", claim.pool, claim.requests, Vec::from_iter(unnamed));
        for key in keys {
            *groups.entry(format!("{group} by {key}")).or_default().entry(domain(claim, key)).or_default() +=
                1;
        }
    }
    let sizes = |counts: Counts| {
        let mut sizes: Vec<u32> = counts.into_values().collect();
        sizes.sort_unstable();
        sizes
    };
    groups.into_iter().map(|(group, counts)| (group, sizes(counts))).collect()
}
