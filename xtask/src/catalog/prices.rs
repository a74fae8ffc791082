//! On-demand prices: libcloud's list, cleaned, and estimates where it has none.
//!
//! In that list many prices are 0 and many are 5 to 10% high. Both faults are mended by one
//! model: within a family, a price is the size's *weight* times the location's *rate*.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use dryfit_engine::catalog::{InstanceType, Price, PriceSource};
use serde_json::Value;

use super::facts::Facts;
use super::family;
use super::wheel::Wheel;

/// The region that the figures in `facts.toml` and every ratio refer to.
const BASE: &str = "us-east-1";
/// Rounding moves a price less than this from the model, and the list's fault moves it more.
const TOLERANCE: f64 = 0.03;

/// A number for each region or Local Zone group.
type ByLocation = BTreeMap<String, f64>;

pub struct Prices {
    /// libcloud's figures by type, zeros included.
    raw: BTreeMap<String, ByLocation>,
    families: BTreeMap<String, Family>,
    /// Each family's CPU manufacturer.
    makers: BTreeMap<String, String>,
    /// Guessed ratios to [`BASE`], for the regions that libcloud lacks.
    guessed_ratios: ByLocation,
}

#[derive(Default)]
struct Family {
    weights: BTreeMap<String, f64>,
    /// Only where libcloud has a price for some size.
    rates: ByLocation,
    /// The rate in [`BASE`], if `facts.toml` gives it.
    stated_rate: Option<f64>,
    /// Whether AWS prices the sizes in proportion to memory.
    proportional: bool,
}

impl Prices {
    pub fn load(libcloud: &mut Wheel, types: &[InstanceType], facts: &Facts) -> Result<Self> {
        let mut list: Value = libcloud.json("libcloud/data/pricing.json")?;
        let raw = serde_json::from_value(list["compute"]["ec2_linux"].take())?;
        let guessed_ratios = (facts.regions.iter())
            .filter_map(|(code, region)| Some((code.clone(), region.price_ratio?)))
            .collect();
        let makers =
            (types.iter()).map(|it| (family(&it.name).into(), it.cpu_manufacturer.clone())).collect();
        let mut prices = Self { raw, makers, families: BTreeMap::new(), guessed_ratios };

        let names: BTreeSet<&str> = types.iter().flat_map(|it| [&it.name, family(&it.name)]).collect();
        for name in facts.mentions() {
            ensure!(names.contains(name.as_str()), "facts.toml names {name}, which moto lacks");
        }

        let figures: BTreeMap<_, _> = facts.figures().collect();
        let mut irregular = Vec::new();
        for sizes in types.chunk_by(|a, b| family(&a.name) == family(&b.name)) {
            let fitted = if sizes.iter().any(|it| figures.contains_key(&it.name)) {
                Family::stated(sizes, &figures)
            } else if is_proportional(sizes) {
                prices.fit_to_memory(sizes)
            } else {
                irregular.push(sizes);
                continue;
            };
            prices.families.insert(family(&sizes[0].name).into(), fitted);
        }
        // These come last, since they start from the ratios that the others give.
        for sizes in irregular {
            let fitted = prices.fit_across_locations(sizes);
            prices.families.insert(family(&sizes[0].name).into(), fitted);
        }
        Ok(prices)
    }

    /// Whether libcloud has a row for the type here, even a zero.
    pub fn mentions(&self, name: &str, location: &str) -> bool {
        self.raw.get(name).is_some_and(|prices| prices.contains_key(location))
    }

    /// The price from the location's own rate for the family, if it has one.
    pub fn local(&self, name: &str, location: &str) -> Option<(Price, PriceSource)> {
        let family = self.families.get(family(name))?;
        let modelled = family.weights.get(name)? * family.rates.get(location)?;
        Some(match self.listed(name).find(|(at, _)| *at == location) {
            Some((_, price)) if (price / modelled - 1.0).abs() <= TOLERANCE => {
                (rounded(price), PriceSource::Listed)
            }
            _ if family.proportional => (rounded(modelled), PriceSource::Listed),
            _ => (rounded(modelled), PriceSource::Estimated),
        })
    }

    pub fn on_demand(&self, name: &str, region: &str) -> Result<(Price, PriceSource)> {
        let estimate = || {
            let fitted = self.families.get(family(name))?;
            let in_base = |(location, rate): (&String, &f64)| Some(rate / self.ratio(name, location)?);
            let base_rate = (fitted.stated_rate)
                .or_else(|| fitted.rates.get(BASE).copied())
                .or_else(|| median(fitted.rates.iter().filter_map(in_base)))?;
            let price = fitted.weights.get(name)? * base_rate * self.ratio(name, region)?;
            Some((rounded(price), PriceSource::Estimated))
        };
        (self.local(name, region).or_else(estimate))
            .with_context(|| format!("no price for {name}: add a figure to facts.toml"))
    }

    /// The location's usual ratio to [`BASE`], among the families most like the type's.
    /// The maker matters: India discounts AMD and Graviton, but not Intel.
    fn ratio(&self, name: &str, location: &str) -> Option<f64> {
        let maker = |family| self.makers.get(family);
        let among = |prefix: &str, any_maker: bool| {
            let alike = self.families.iter().filter(|(other, _)| {
                other.starts_with(prefix) && (any_maker || maker(other.as_str()) == maker(family(name)))
            });
            median(alike.filter_map(|(_, it)| Some(it.rates.get(location)? / it.rates.get(BASE)?)))
        };
        among(&name[..1], false)
            .or_else(|| among("", false))
            .or_else(|| among("", true))
            .or_else(|| self.guessed_ratios.get(location).copied())
    }

    fn listed(&self, name: &str) -> impl Iterator<Item = (&str, f64)> {
        let prices = self.raw.get(name).into_iter().flatten();
        prices.map(|(location, price)| (location.as_str(), *price)).filter(|(_, price)| *price > 0.0)
    }

    /// Each location's rate. The list only errs upwards, so the low ones are the true ones.
    fn rates(&self, weights: &BTreeMap<String, f64>) -> ByLocation {
        let mut seen = BTreeMap::<&str, Vec<f64>>::new();
        for (name, weight) in weights {
            for (location, price) in self.listed(name) {
                seen.entry(location).or_default().push(price / weight);
            }
        }
        (seen.into_iter())
            .filter_map(|(location, rates)| Some((location.into(), lowest_cluster(&rates)?)))
            .collect()
    }

    fn fit_to_memory(&self, sizes: &[InstanceType]) -> Family {
        let weights = sizes.iter().map(|it| (it.name.clone(), it.memory_mib.into())).collect();
        Family { rates: self.rates(&weights), weights, stated_rate: None, proportional: true }
    }

    /// Finds weights and rates in turn, each from the other, by medians.
    fn fit_across_locations(&self, sizes: &[InstanceType]) -> Family {
        let mut fitted = Family::default();
        for _ in 0..3 {
            for InstanceType { name, .. } in sizes {
                let weights = self.listed(name).filter_map(|(location, price)| {
                    let rate = fitted.rates.get(location).copied();
                    Some(price / rate.or_else(|| self.ratio(name, location))?)
                });
                fitted.weights.extend(median(weights).map(|weight| (name.clone(), weight)));
            }
            fitted.rates = self.rates(&fitted.weights);
        }
        fitted.weigh_the_rest(sizes);
        fitted
    }
}

impl Family {
    fn stated(sizes: &[InstanceType], figures: &BTreeMap<&String, &f64>) -> Self {
        let weights =
            (sizes.iter()).filter_map(|it| Some((it.name.clone(), **figures.get(&it.name)?))).collect();
        let mut family = Self { weights, stated_rate: Some(1.0), ..Self::default() };
        family.weigh_the_rest(sizes);
        family
    }

    /// Scales the sizes that have no weight from the largest that has, by memory.
    fn weigh_the_rest(&mut self, sizes: &[InstanceType]) {
        let known = sizes.iter().filter_map(|it| Some((it.memory_mib, *self.weights.get(&it.name)?)));
        let Some((memory, weight)) = known.max_by_key(|(memory, _)| *memory) else { return };
        for it in sizes {
            let scaled = weight * f64::from(it.memory_mib) / f64::from(memory);
            self.weights.entry(it.name.clone()).or_insert(scaled);
        }
    }
}

/// Devices, the high-memory types and the first generations are priced size by size.
fn is_proportional(sizes: &[InstanceType]) -> bool {
    sizes.iter().all(|it| {
        let by_size = ["u-", "c1.", "m1."].iter().any(|prefix| it.name.starts_with(prefix));
        it.gpus.is_empty() && it.accelerators.is_empty() && !by_size
    })
}

/// The lower median.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

/// The median of the values near the lowest, which the rounding of a small size does not move.
fn lowest_cluster(values: &[f64]) -> Option<f64> {
    let lowest = values.iter().copied().reduce(f64::min)?;
    median(values.iter().copied().filter(|value| *value <= lowest * (1.0 + TOLERANCE)))
}

/// To five decimals, as AWS lists prices.
fn rounded(price: f64) -> Price {
    Price((price * 1e5).round() as u64 * 10)
}

pub fn scaled(price: Price, factor: f64) -> Price {
    rounded(price.as_f64() * factor)
}
