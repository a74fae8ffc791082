//! Which region the input is about.

use alloc::format;
use alloc::vec::Vec;

use crate::base::finding::Finding;
use crate::base::origin::At;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::catalog::{Catalog, Region};
use crate::manifest::model::{Expression, Labels, Manifests};

pub const DEFAULT_REGION: &str = "us-east-1";

/// The Scenario's region if there is such a region, else the one that the input names most often.
pub fn infer(manifests: &Manifests) -> Option<&'static Region> {
    let stated = manifests.scenario.region.and_then(|region| Region::find(&manifests.symbols[region.value]));
    stated.or_else(|| {
        mentions(manifests).into_iter().rev().max_by_key(|mention| mention.times).map(|it| it.region)
    })
}

pub(super) fn check(manifests: &Manifests, catalog: &Catalog, findings: &mut Vec<Finding>) {
    let (symbols, planned) = (&manifests.symbols, &catalog.region);
    if let Some(stated) = manifests.scenario.region.filter(|region| symbols[region.value] != **planned) {
        let name = &symbols[stated.value];
        let finding = match Region::find(name) {
            Some(_) => Finding::note(
                "region-overridden",
                format!("The Scenario says {name}, but {planned} was asked for."),
            ),
            None => Finding::error(
                "unknown-region",
                format!("{} The plan is for {planned}.", Region::unknown(name)),
            ),
        };
        findings.push(finding.at(stated.origin));
    }
    for Mention { region, first, .. } in mentions(manifests).iter().filter(|it| it.region.code != planned) {
        let (name, code) = (&symbols[first.value], region.code);
        let place =
            if name == code { format!("the region {code}") } else { format!("{name}, a zone of {code}") };
        let message =
            format!("The input names {place}, but the plan is for {planned}. Nothing can be launched there.");
        let remedy = relocate(manifests, code, planned);
        findings.push(Finding::warning("other-region", message).at(first.origin).mended_by(remedy));
    }
}

/// Gives a few zones of another region the same letters in the planned one.
fn relocate(manifests: &Manifests, from: &str, to: &str) -> Option<Remedy> {
    let moved = places(manifests).into_iter().filter_map(|place| {
        let letter = manifests.symbols[place.value].strip_prefix(from).filter(|it| it.len() <= 1)?;
        Some(Change::Set(Spot::at(place.origin), format!("{to}{letter}").into()))
    });
    let remedy = Remedy::new(Intent::Slip, format!("Write {to} for {from}."), moved)
        .assuming([format!("the cluster is in {to}")]);
    (1..=12).contains(&remedy.changes.len()).then_some(remedy)
}

struct Mention {
    region: &'static Region,
    first: At<Sym>,
    times: usize,
}

/// Every zone and region that the input names, the most telling kinds first.
pub(super) fn places(manifests: &Manifests) -> Vec<At<Sym>> {
    let is_place = |key: Sym| [names::ZONE, names::ZONE_ID, names::REGION].contains(&names::unalias(key));
    let in_labels = |labels: &Labels| -> Vec<At<Sym>> {
        labels
            .iter()
            .filter(|label| is_place(label.key))
            .map(|label| At::new(label.value, label.origin))
            .collect()
    };
    let in_expressions = |expressions: &[Expression]| -> Vec<At<Sym>> {
        expressions
            .iter()
            .filter(|it| is_place(it.key.value))
            .flat_map(|it| it.values.iter().copied())
            .collect()
    };

    let mut places: Vec<At<Sym>> = Vec::new();
    for subnet in
        manifests.scenario.subnets.iter().chain(manifests.node_classes.iter().flat_map(|it| &it.subnets))
    {
        places.extend([subnet.zone, At::new(subnet.zone_id, subnet.zone.origin)]);
    }
    let claims = manifests.node_claims.iter().map(|claim| &claim.meta);
    places.extend(
        manifests.nodes.iter().map(|node| &node.meta).chain(claims).flat_map(|meta| in_labels(&meta.labels)),
    );
    for pool in &manifests.pools {
        places.extend(in_labels(&pool.labels).into_iter().chain(in_expressions(&pool.requirements)));
    }
    let templates = manifests.workloads.iter().map(|workload| &workload.template.spec);
    for spec in templates.chain(manifests.pods.iter().map(|pod| &pod.spec)) {
        let terms = spec.required_terms.iter().chain(spec.preferred_terms.iter().map(|(_, term)| term));
        places.extend(in_labels(&spec.node_selector));
        places.extend(terms.flat_map(|term| in_expressions(&term.expressions)));
    }
    let allowed = manifests.storage_classes.iter().flat_map(|class| &class.allowed_topologies);
    let terms = manifests.volumes.iter().flat_map(|volume| &volume.node_affinity).chain(allowed);
    places.extend(terms.flat_map(|term| in_expressions(&term.expressions)));
    places.extend(manifests.scenario.offerings.iter().filter_map(|row| row.zone));
    places.extend(manifests.scenario.reservations.iter().map(|reservation| reservation.zone));
    places.extend(&manifests.logs.zones);
    places
}

/// In the order of their first mention.
fn mentions(manifests: &Manifests) -> Vec<Mention> {
    let providers = manifests.nodes.iter().map(|node| At::new(node.provider_id, node.meta.origin));
    let mut regions: Map<Sym, Option<&'static Region>> = Map::default();
    let mut mentions: Vec<Mention> = Vec::new();
    for place in places(manifests).into_iter().chain(providers) {
        // A provider id reads aws:///ZONE/INSTANCE.
        let text = &manifests.symbols[place.value];
        let text = text.strip_prefix("aws:///").unwrap_or(text);
        let region = regions
            .entry(place.value)
            .or_insert_with(|| Region::find(text).or_else(|| Region::of_zone(text)));
        let Some(region) = *region else { continue };
        match mentions.iter_mut().find(|mention| mention.region.code == region.code) {
            Some(mention) => mention.times += 1,
            None => mentions.push(Mention { region, first: place, times: 1 }),
        }
    }
    mentions
}
