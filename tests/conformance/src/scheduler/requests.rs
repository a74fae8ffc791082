//! Compares requests with those that kube-scheduler reports for each pod.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use dryfit_engine::report::ResourceList;

use super::Fault;

/// Thousandths of each resource's unit. None is 0.
type Amounts = BTreeMap<String, i64>;

/// By `namespace/name`.
pub struct Requests(BTreeMap<String, Amounts>);

impl Requests {
    /// Reads lines like `kube_pod_resource_request{namespace="a",pod="b",resource="cpu"} 0.5`.
    pub fn parse(metrics: &str) -> Result<Self> {
        let mut pods: BTreeMap<String, Amounts> = BTreeMap::new();
        for line in metrics.lines().filter_map(|line| line.strip_prefix("kube_pod_resource_request{")) {
            let (labels, value) = line.split_once("} ").context("a metric has no value")?;
            let label = |key| {
                let mut pairs = labels.split(',').filter_map(|pair| pair.split_once('='));
                let value = pairs.find(|pair| pair.0 == key).map(|pair| pair.1.trim_matches('"'));
                value.with_context(|| format!("a metric has no {key}"))
            };
            let amounts = pods.entry(format!("{}/{}", label("namespace")?, label("pod")?)).or_default();
            amounts.insert(label("resource")?.into(), thousandths(value)?);
        }
        Ok(Self(pods))
    }

    /// Fails unless these pods together request what the plan says. Each takes one of `pods`.
    pub fn compare<'a>(
        &self,
        what: &str,
        pods: impl Iterator<Item = &'a str>,
        planned: &ResourceList,
    ) -> Result<()> {
        let mut real = Amounts::new();
        for pod in pods {
            *real.entry("pods".into()).or_default() += 1000;
            for (resource, amount) in self.0.get(pod).into_iter().flatten() {
                *real.entry(resource.clone()).or_default() += amount;
            }
        }
        let amounts = planned.iter().map(|(resource, amount)| Ok((resource.clone(), thousandths(amount)?)));
        let mut planned: Amounts = amounts.collect::<Result<_>>()?;
        planned.retain(|_, amount| *amount != 0);
        if real == planned {
            return Ok(());
        }
        Fault::Requests.because(format!(
            "in thousandths, the requests of {what} are {planned:?} in the plan and {real:?} to kube-scheduler"
        ))
    }
}

fn thousandths(quantity: &str) -> Result<i64> {
    let number = quantity.trim_end_matches(char::is_alphabetic);
    let suffix = &quantity[number.len()..];
    let power = |suffixes: [&str; 4]| suffixes.iter().zip(1..).find(|it| *it.0 == suffix).map(|it| it.1);
    let scale = match suffix {
        "m" => Some(1.0),
        "" => Some(1e3),
        _ if suffix.ends_with('i') => power(["Ki", "Mi", "Gi", "Ti"]).map(|power| 1e3 * 1024_f64.powi(power)),
        _ => power(["k", "M", "G", "T"]).map(|power| 1e3 * 1e3_f64.powi(power)),
    };
    let amount = number.parse::<f64>().ok().zip(scale).map(|(number, scale)| (number * scale).round() as i64);
    amount.with_context(|| format!("{quantity} is not a quantity"))
}
