//! Measures the shipped snapshots against independent recordings, in the folder `DRYFIT_DATA`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use dryfit_engine::catalog::{CapacityType, Catalog, InstanceType, Offering, PriceSource, REGIONS};
use flate2::read::GzDecoder;

use super::facts::Facts;
use super::family;
use super::region::group;
use crate::shell::root;

/// Only for comparing the dollar estimates for Beijing with its list.
const YUAN_PER_DOLLAR: f64 = 7.2;

type Row = BTreeMap<String, String>;

/// The rows of one recording, or `None` without the folder.
fn recording(name: &str) -> Option<Vec<Row>> {
    let Some(folder) = std::env::var_os("DRYFIT_DATA") else {
        // The harness would hide an `eprintln!`.
        writeln!(std::io::stderr(), "skipped the check against {name}: DRYFIT_DATA is unset").unwrap();
        return None;
    };
    let path = PathBuf::from(folder).join(name);
    let file = File::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let reader: Box<dyn Read> =
        if name.ends_with(".gz") { Box::new(GzDecoder::new(file)) } else { Box::new(file) };
    Some(csv::Reader::from_reader(reader).deserialize().map(Result::unwrap).collect())
}

static CATALOGS: LazyLock<Vec<Catalog>> = LazyLock::new(|| {
    let read = |code| fs::read_to_string(root().join(format!("catalog-snapshots/{code}.txt")));
    REGIONS.iter().map(|region| Catalog::parse(&read(region.code).unwrap()).unwrap()).collect()
});

/// An offering for each location (a region or a Local Zone group) and type.
fn offerings(kind: CapacityType) -> BTreeMap<(&'static str, &'static str), Offering> {
    let mut found = BTreeMap::new();
    for catalog in CATALOGS.iter() {
        let codes: Vec<_> = catalog.zones.iter().map(|zone| price_code(&zone.name)).collect();
        for instance_type in &catalog.types {
            for offering in instance_type.offerings.iter().filter(|it| it.capacity_type == kind) {
                let location = codes[usize::from(offering.zone)];
                found.insert((location, instance_type.name.as_str()), *offering);
            }
        }
    }
    found
}

/// How AWS's price lists name a zone. A city's second Local Zone shares the code of its first.
fn price_code(zone: &'static str) -> &'static str {
    let own = group(zone);
    let Some(city) = own.strip_suffix('2').filter(|_| place(own) == "Local Zones") else {
        return own;
    };
    let zones = CATALOGS.iter().flat_map(|catalog| &catalog.zones);
    let mut groups = zones.map(|zone| group(&zone.name));
    groups.find(|other| other.strip_suffix('1') == Some(city)).unwrap_or(own)
}

fn place(location: &str) -> &'static str {
    match location {
        _ if !REGIONS.iter().any(|region| region.code == location) => "Local Zones",
        _ if location.starts_with("cn-") => "China",
        _ if location.starts_with("us-gov-") => "GovCloud",
        _ => "commercial",
    }
}

/// Relative errors, by what they measure.
#[derive(Default)]
struct Errors(BTreeMap<String, Vec<f64>>);

impl Errors {
    fn add(&mut self, subject: &str, error: f64) {
        self.0.entry(subject.into()).or_default().push(error.abs());
    }

    fn within(&self, subject: &str, limit: f64) -> f64 {
        let errors = &self.0[subject];
        100.0 * errors.iter().filter(|error| **error <= limit).count() as f64 / errors.len() as f64
    }

    fn print(&self, title: &str, limits: [f64; 3]) {
        for (subject, errors) in &self.0 {
            let shares = limits.map(|it| format!("{:.1}% within {}%", self.within(subject, it), it * 100.0));
            println!("{title}, {subject}: {} pairs, {}", errors.len(), shares.join(", "));
        }
    }
}

/// Prints how many of `checks` hold, and returns it as a percentage.
fn agreement(title: &str, checks: impl IntoIterator<Item = (String, bool)>) -> f64 {
    let (right, wrong): (Vec<_>, Vec<_>) = checks.into_iter().partition(|(_, holds)| *holds);
    let total = right.len() + wrong.len();
    let share = 100.0 * right.len() as f64 / total as f64;
    let misses: Vec<_> = wrong.iter().take(16).map(|(name, _)| name).collect();
    println!("{title}: {} of {total} ({share:.1}%); first misses: {misses:?}", right.len());
    share
}

#[test]
fn on_demand_prices_are_close_to_the_list() {
    let Some(rows) = recording("on-demand-prices.csv.gz") else { return };
    let facts = Facts::load().unwrap();
    // A quoted figure prices its whole family everywhere, so none of the family counts.
    let quoted: BTreeSet<_> = facts.prices.quoted.keys().map(|name| family(name)).collect();
    let ours = offerings(CapacityType::OnDemand);
    let mut errors = Errors::default();
    for row in &rows {
        let (location, name) = (row["region"].as_str(), row["instance_type"].as_str());
        let Some(offering) = ours.get(&(location, name)) else { continue };
        let per_dollar = if row["currency"] == "CNY" { YUAN_PER_DOLLAR } else { 1.0 };
        let error = offering.price.as_f64() * per_dollar / row["price"].parse::<f64>().unwrap() - 1.0;
        if quoted.contains(family(name)) {
            errors.add("quoted families (not scored)", error);
            continue;
        }
        errors.add(place(location), error);
        if place(location) == "commercial" {
            errors.add(&format!("commercial, {:?}", offering.price_source), error);
        }
    }
    errors.print("on-demand", [0.02, 0.1, 0.25]);
    assert!(errors.within("commercial", 0.02) >= 85.0);
    assert!(errors.within("commercial", 0.1) >= 95.0);
    assert!(errors.within("commercial, Listed", 0.02) >= 97.0);
}

#[test]
fn spot_estimates_are_of_the_right_order() {
    let Some(rows) = recording("spot-prices.csv.gz") else { return };
    let ours = offerings(CapacityType::Spot);
    let mut errors = Errors::default();
    for row in &rows {
        let price: f64 = row["price"].parse().unwrap();
        if let Some(offering) = ours.get(&(&row["region"], &row["instance_type"])) {
            errors.add(place(&row["region"]), offering.price.as_f64() / price - 1.0);
        }
    }
    errors.print("spot", [0.1, 0.25, 0.5]);
    assert!(errors.within("commercial", 0.5) >= 60.0);

    let priced: BTreeSet<&str> = rows.iter().map(|row| row["region"].as_str()).collect();
    let mut groups = BTreeMap::<_, bool>::new();
    for ((location, _), it) in ours.iter().filter(|((at, _), _)| place(at) == "Local Zones") {
        *groups.entry(*location).or_default() |= it.price_source != PriceSource::Unpublished;
    }
    let checks = groups.into_iter().map(|(name, ours)| (name.into(), ours == priced.contains(name)));
    assert!(agreement("Local Zone cities that agree on having spot prices", checks) >= 90.0);
}

#[test]
fn zones_have_the_recorded_ids() {
    let Some(rows) = recording("zones.csv") else { return };
    let zones = CATALOGS.iter().flat_map(|catalog| &catalog.zones);
    let ids: BTreeMap<_, _> = zones.map(|zone| (&zone.name, &zone.id)).collect();
    for kind in ["availability-zone", "local-zone"] {
        let checks = (rows.iter().filter(|row| row["zone_type"] == kind))
            .map(|row| (row["zone"].clone(), ids.get(&row["zone"]) == Some(&&row["zone_id"])));
        assert!(agreement(kind, checks) >= 95.0);
    }
}

#[test]
fn stated_offerings_have_recorded_prices() {
    let Some(rows) = recording("extra-offerings.csv") else { return };
    let ours = offerings(CapacityType::OnDemand);
    let recorded: BTreeSet<_> = (rows.iter().filter(|row| row["basis"] == "priced"))
        .map(|row| (row["location"].as_str(), row["instance_type"].as_str()))
        .collect();
    let theirs: BTreeSet<_> = recorded.iter().map(|(location, _)| *location).collect();
    let shared: BTreeSet<_> = ours.keys().map(|(at, _)| *at).filter(|at| theirs.contains(at)).collect();
    let facts = Facts::load().unwrap();
    let quoted = |at: &str, name: &str| {
        let mut stated = facts.local_zones.iter();
        stated.any(|it| it.quoted.covers(name) && it.names.0.iter().any(|zone| group(zone) == at))
    };
    for kind in ["commercial", "China", "GovCloud", "Local Zones"] {
        let counts =
            |(at, name): &&(&str, &str)| shared.contains(at) && place(at) == kind && !quoted(at, name);
        let label = |(at, name): &(&str, &str)| format!("{at} {name}");
        let found = recorded.iter().filter(counts).map(|it| (label(it), ours.contains_key(it)));
        let found = agreement(&format!("{kind}: priced offerings that are in a snapshot"), found);
        let priced = ours.keys().filter(counts).map(|it| (label(it), recorded.contains(it)));
        let priced = agreement(&format!("{kind}: snapshot offerings that are priced"), priced);
        assert!(found >= 60.0 && priced >= 60.0, "{kind}");
    }
}

#[test]
fn types_agree_with_the_karpenter_reference() {
    let Some(rows) = recording("reference-instance-types.csv.gz") else { return };
    let find = |row: &Row| CATALOGS.iter().find_map(|it| it.instance_type(&row["instance_type"]));
    let present = rows.iter().map(|row| (row["instance_type"].clone(), find(row).is_some()));
    assert!(agreement("types in a snapshot", present) >= 99.0);

    type Field = fn(&InstanceType) -> Option<u32>;
    fn gpus(it: &InstanceType) -> Option<u32> {
        Some(it.gpus.iter().map(|gpu| gpu.count).sum())
    }
    let fields: [(&str, f64, Field); 12] = [
        ("karpenter.k8s.aws/instance-cpu", 99.0, |it| Some(it.vcpus)),
        ("karpenter.k8s.aws/instance-memory", 99.0, |it| Some(it.memory_mib)),
        ("allocatable:pods", 99.0, |it| Some(it.enis * (it.ipv4_per_eni - 1) + 2)),
        ("allocatable:nvidia.com/gpu", 99.0, gpus),
        ("karpenter.k8s.aws/instance-gpu-memory", 99.0, |it| Some(it.gpus.first()?.memory_mib)),
        ("allocatable:aws.amazon.com/neuroncore", 99.0, |it| {
            it.accelerators.first().map(|device| device.count * device.neuron_cores)
        }),
        ("allocatable:vpc.amazonaws.com/efa", 99.0, |it| Some(it.efas)),
        ("karpenter.k8s.aws/instance-local-nvme", 99.0, |it| it.instance_store_gb.filter(|_| it.nvme)),
        ("karpenter.k8s.aws/instance-ebs-bandwidth", 99.0, |it| it.ebs_mbps),
        ("karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz", 90.0, |it| Some(it.clock_mhz)),
        ("karpenter.k8s.aws/instance-network-bandwidth", 90.0, |it| it.network_mbps),
        ("allocatable:vpc.amazonaws.com/pod-eni", 80.0, |it| Some(it.pod_enis)),
    ];
    for (column, floor, field) in fields {
        let checks = rows.iter().filter_map(|row| {
            let theirs = if row[column].is_empty() { 0 } else { row[column].parse().unwrap() };
            Some((row["instance_type"].clone(), field(find(row)?).unwrap_or(0) == theirs))
        });
        assert!(agreement(column, checks) >= floor, "{column}");
    }
}
