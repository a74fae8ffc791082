//! The generator's scenarios, fitted to what real Karpenter can be told through AWS's API.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use dryfit_engine::catalog::{CapacityType, PriceSource};
use dryfit_engine::{Catalog, Replicas};
use serde_json::{Value, json};

use super::objects::{id, items, kind, of_kind, text};
use super::recording::{Recording, catalog_folder};
use crate::scenario::{Profile, Scenario, generate};

pub fn of_seed(seed: u64) -> Result<Recording> {
    let mut recording = unrecorded(format!("{seed:04}"), generate(seed, Profile::FirstPass))?;
    if seed.is_multiple_of(3) {
        scale_by_hand(&mut recording, (seed % 7) as u32 + 1);
    }
    Ok(recording)
}

/// A recording with no run yet. Its region's snapshot is copied if this is the first there.
pub fn unrecorded(id: String, scenario: Scenario) -> Result<Recording> {
    let snapshot = catalog_folder().join(format!("{}.txt", scenario.region));
    if !snapshot.exists() {
        fs::create_dir_all(catalog_folder())?;
        let draft = snapshot.with_extension(format!("{id}.draft"));
        fs::write(&draft, with_fewer_zones(&scenario.catalog()).to_string())?;
        fs::rename(draft, snapshot)?;
    }
    let mut recording = Recording {
        id,
        features: scenario.features.iter().map(|feature| text(&json!(feature)).into()).collect(),
        options: scenario.options,
        objects: scenario.objects,
        ..Recording::default()
    };
    recording.options.passes = None;
    let catalog = recording.catalog()?;
    let account = recording.objects.iter_mut().find(|it| kind(it) == "Scenario").context("no Scenario")?;
    price_all_on_demand(&mut account["spec"], &catalog);
    Ok(recording)
}

/// Scenarios use the first three zones and the first Local Zone, and Karpenter takes time over each other.
fn with_fewer_zones(catalog: &Catalog) -> Catalog {
    let local = catalog.zones.iter().position(|zone| zone.local);
    let kept: Vec<usize> = (0..3).chain(local).collect();
    let mut catalog =
        Catalog { zones: kept.iter().map(|&at| catalog.zones[at].clone()).collect(), ..catalog.clone() };
    for info in &mut catalog.types {
        info.offerings.retain_mut(|offering| {
            let position = kept.iter().position(|&at| at == usize::from(offering.zone));
            position.map(|position| offering.zone = position as _).is_some()
        });
    }
    catalog.types.retain(|info| !info.offerings.is_empty());
    catalog
}

/// Karpenter merges what it fetches into a built-in table of on-demand prices, so none can be taken
/// from it. Only spot prices stay unpublished.
fn price_all_on_demand(spec: &mut Value, catalog: &Catalog) {
    let mut rows = Vec::new();
    for info in &catalog.types {
        let on_demand = || info.offerings.iter().filter(|it| it.capacity_type == CapacityType::OnDemand);
        if on_demand().any(|it| it.price_source == PriceSource::Unpublished) {
            rows.push(json!({"instanceType": info.name, "capacityType": "on-demand", "price": info.vcpus}));
        }
    }
    for mut row in items(&spec["offerings"]).iter().cloned() {
        if row["price"] == "unpublished" {
            row["capacityType"] = json!("spot");
        }
        rows.push(row);
    }
    if !rows.is_empty() {
        spec["offerings"] = rows.into();
    }
}

/// Sets the count of an autoscaled workload with `--scale` instead.
fn scale_by_hand(recording: &mut Recording, replicas: u32) {
    let scaled: BTreeSet<String> = of_kind(&recording.objects, "HorizontalPodAutoscaler").map(id).collect();
    for workload in scaled {
        recording.options.scale.insert(workload, replicas);
        recording.options.replicas = Replicas::Current;
        recording.features.remove("autoscaler");
        recording.features.insert("scale".into());
    }
}
