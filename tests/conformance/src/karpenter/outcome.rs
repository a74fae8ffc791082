//! One pass, in the form in which Karpenter's and dryfit's are compared.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::objects::{INSTANCE_TYPE, items, text};

pub type Counts = BTreeMap<String, u32>;

pub fn count(names: impl IntoIterator<Item = String>) -> Counts {
    let mut counts = Counts::new();
    names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Verdicts {
    #[serde(skip_serializing_if = "is_default")]
    pub unready_pools: BTreeSet<String>,
    /// How many pods the pass took up, the ignored ones included.
    pub pods: u32,
    /// By workload.
    #[serde(skip_serializing_if = "is_default")]
    pub failed: Counts,
    #[serde(skip_serializing_if = "is_default")]
    pub ignored: Counts,
    /// Karpenter found no dynamic pool and gave up, without naming a pod.
    #[serde(skip_serializing_if = "is_default")]
    pub no_pools: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub deferred: u32,
    /// NodeClaims that were planned and could not be created.
    #[serde(skip_serializing_if = "is_default")]
    pub refused_claims: u32,
    /// By `WORKLOAD on NODE`. Karpenter tells this in events, at most ten at once and once for each
    /// pod, so it is known only for some runs.
    #[serde(skip_serializing_if = "is_default")]
    pub nominated: Option<Counts>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub verdicts: Verdicts,
    /// Sorted.
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub pool: String,
    /// As in `cpu=1500m pods=2`.
    pub requests: String,
    /// As in `kubernetes.io/arch In amd64,arm64`. The instance types' names are left to `types`.
    pub requirements: BTreeSet<String>,
    pub types: BTreeSet<String>,
    /// Absent if the launch failed before CreateFleet.
    pub fleet: Option<Fleet>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fleet {
    /// EC2 Fleet launches into a reservation as `on-demand`.
    pub spot: bool,
    /// The instance types by zone.
    pub overrides: BTreeMap<String, BTreeSet<String>>,
}

impl Fleet {
    pub fn new<'a>(spot: bool, types_in_zones: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut overrides = BTreeMap::<String, BTreeSet<String>>::new();
        for (instance_type, zone) in types_in_zones {
            overrides.entry(zone.into()).or_default().insert(instance_type.into());
        }
        Self { spot, overrides }
    }

    pub fn types(&self) -> BTreeSet<String> {
        self.overrides.values().flatten().cloned().collect()
    }
}

impl Claim {
    /// `requirements` and `requests` are as in a NodeClaim's spec.
    pub fn new(pool: &str, requirements: &Value, requests: &Value, fleet: Option<Fleet>) -> Result<Self> {
        let mut claim = Self { pool: pool.into(), fleet, ..Self::default() };
        for item in items(requirements) {
            let (key, operator) = (text(&item["key"]), text(&item["operator"]));
            let mut values: BTreeSet<String> =
                items(&item["values"]).iter().map(|it| text(it).into()).collect();
            if (key, operator) == (INSTANCE_TYPE, "In") {
                claim.types = std::mem::take(&mut values);
            }
            let mut words = vec![key.to_owned(), operator.to_owned()];
            words.extend((!values.is_empty()).then(|| Vec::from_iter(values).join(",")));
            words.extend(item["minValues"].as_u64().map(|least| format!("minValues={least}")));
            claim.requirements.insert(words.join(" "));
        }
        let mut amounts = Vec::new();
        for (resource, quantity) in requests.as_object().into_iter().flatten() {
            match millis(text(quantity)).with_context(|| format!("{quantity} is not a quantity"))? {
                0 => {}
                it if it % (1000 << 20) == 0 => amounts.push(format!("{resource}={}Mi", it / (1000 << 20))),
                it if it % 1000 == 0 => amounts.push(format!("{resource}={}", it / 1000)),
                it => amounts.push(format!("{resource}={it}m")),
            }
        }
        amounts.sort();
        claim.requests = amounts.join(" ");
        Ok(claim)
    }

    /// Whether the claim's `In` and `NotIn` requirements on `key` let `value` pass.
    pub fn allows(&self, key: &str, value: &str) -> bool {
        self.requirements.iter().all(|it| match it.split(' ').collect::<Vec<_>>()[..] {
            [own, operator @ ("In" | "NotIn"), values, ..] if own == key => {
                values.split(',').any(|it| it == value) == (operator == "In")
            }
            _ => true,
        })
    }
}

/// Both sides write a whole number and a suffix.
fn millis(quantity: &str) -> Option<i128> {
    let (number, suffix) =
        quantity.split_at(quantity.find(|it: char| !it.is_ascii_digit()).unwrap_or(quantity.len()));
    let power = |letter: &str| {
        Some(["k", "M", "G", "T", "P"].iter().position(|it| it.eq_ignore_ascii_case(letter))? as u32 + 1)
    };
    let unit = match suffix {
        "m" => 1,
        "" => 1000,
        _ => match suffix.strip_suffix('i') {
            Some(letter) => 1000 * 1024_i128.pow(power(letter)?),
            None => 1000 * 1000_i128.pow(power(suffix)?),
        },
    };
    Some(number.parse::<i128>().ok()? * unit)
}
