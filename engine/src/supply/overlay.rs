//! NodeOverlays: other prices, and resources that EC2 does not report.

use alloc::format;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{InstanceTypes, Supply, TypeSet};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, names};
use crate::catalog::{Price, PriceSource};
use crate::manifest::model::{NodeOverlay, Operator, PriceChange};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::CORE;
use crate::scheduling::validation::check_expression;

const RESTRICTED: [Sym; 5] = [names::POD_ENI, names::NEURON, names::NEURON_CORE, names::GAUDI, names::EFA];

/// One pool's instance types, which no other pool shares, with the labels that its nodes get.
pub struct Target<'a> {
    pub labels: Requirements,
    pub types: &'a mut InstanceTypes,
}

/// What an overlay sets, in one target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Field {
    /// By position in the offers.
    Price(usize),
    Capacity(usize, Sym),
}

pub fn apply(
    overlays: &[NodeOverlay],
    targets: &mut [Target],
    supply: &Supply,
    symbols: &Symbols,
    findings: &mut Vec<Finding>,
) {
    let mut overlays: Vec<&NodeOverlay> = overlays.iter().collect();
    overlays.order_by_key(|overlay| Reverse((overlay.weight, &symbols[overlay.meta.name])));
    // The weight of the last overlay to claim each field. The first one sets it.
    let mut claimed: Map<(usize, Field), u32> = Map::default();
    let mut applied = Vec::new();
    for overlay in overlays {
        let fields: Vec<(usize, Field)> = (targets.iter().enumerate())
            .flat_map(|(at, target)| {
                fields(overlay, target, supply, symbols).into_iter().map(move |field| (at, field))
            })
            .collect();
        let clashes = fields.iter().any(|field| claimed.get(field) == Some(&overlay.weight));
        if let Some(fault) =
            fault(overlay, symbols).or(clashes.then_some("clashes with another of the same weight"))
        {
            let name = &symbols[overlay.meta.name];
            let message = format!("NodeOverlay {name} {fault}, so Karpenter applies none of it.");
            findings.push(Finding::error("overlay-dropped", message).at(overlay.meta.origin));
            continue;
        }
        for (at, field) in fields {
            if claimed.insert((at, field), overlay.weight).is_none() {
                set(overlay, field, targets[at].types, symbols);
            }
        }
        applied.push(overlay);
    }
    for target in targets {
        applied.iter().for_each(|overlay| supply_missing_prices(overlay, target.types, supply, symbols));
        target.types.offerings.reindex();
    }
}

fn fault(overlay: &NodeOverlay, symbols: &Symbols) -> Option<&'static str> {
    let mut faults = Vec::new();
    overlay.requirements.iter().for_each(|expression| check_expression(expression, symbols, &mut faults));
    if !faults.is_empty() {
        return Some("has a requirement that Karpenter does not accept");
    }
    let restricted =
        overlay.capacity.iter().any(|amount| CORE.iter().chain(&RESTRICTED).any(|&r| r == amount.resource));
    restricted.then_some("sets a resource that Karpenter works out itself")
}

fn fields(overlay: &NodeOverlay, target: &Target, supply: &Supply, symbols: &Symbols) -> Vec<Field> {
    let wanted = Requirements::default().with(&overlay.requirements, symbols);
    let mut matching: TypeSet = supply.all();
    for (key, constraint) in wanted.iter() {
        let holds = match target.labels.get(key) {
            Some(own) => own.agrees(constraint, symbols),
            None => target.types.defines(key) || constraint.is_negative(),
        };
        if !holds {
            return Vec::new();
        }
        target.types.keep_matching(key, constraint, &mut matching, symbols);
    }
    let offerings = &target.types.offerings;
    let agreeing: Vec<bool> = offerings.slots.iter().map(|slot| slot.agrees(&wanted, symbols)).collect();
    let mut fields = Vec::new();
    for index in matching.ones() {
        let mut offers =
            offerings.range(index).filter(|&at| agreeing[offerings.offers[at].slot as usize]).peekable();
        if offers.peek().is_some() {
            fields.extend(overlay.capacity.iter().map(|amount| Field::Capacity(index, amount.resource)));
        }
        fields.extend(offers.filter(|_| overlay.price.is_some()).map(Field::Price));
    }
    fields
}

fn set(overlay: &NodeOverlay, field: Field, types: &mut InstanceTypes, symbols: &Symbols) {
    match (field, overlay.price) {
        (Field::Price(at), Some(change)) => {
            let offer = &mut types.offerings.offers[at];
            let old = i128::from(offer.price.0);
            let new = match change.value {
                PriceChange::Set(price) => price.0.into(),
                PriceChange::Add(amount) => old + i128::from(amount),
                PriceChange::Percent(percent) => old + old * i128::from(percent.0) / 100_000,
            };
            offer.price = Price(new.clamp(0, Price::MAX.0.into()) as u64);
            if matches!(change.value, PriceChange::Set(_)) && offer.unpriced.is_none() {
                offer.source = PriceSource::Listed;
            }
        }
        (Field::Capacity(index, resource), _) => {
            let size = &mut types.sizes[index];
            for amount in overlay.capacity.iter().filter(|amount| amount.resource == resource) {
                size.capacity.set(resource, amount.quantity);
                size.allocatable.set(resource, amount.quantity);
                if symbols[resource].starts_with("hugepages-") {
                    let memory = size.allocatable.get(names::MEMORY) - amount.quantity;
                    size.allocatable.set(names::MEMORY, memory.max(Quantity::ZERO));
                }
            }
        }
        (Field::Price(_), None) => {}
    }
}

/// A fixed price for a plain list of types also stands in where AWS publishes none.
fn supply_missing_prices(
    overlay: &NodeOverlay,
    types: &mut InstanceTypes,
    supply: &Supply,
    symbols: &Symbols,
) {
    let ([only], Some(PriceChange::Set(_))) =
        (overlay.requirements.as_slice(), overlay.price.map(|at| at.value))
    else {
        return;
    };
    if only.key.value != names::INSTANCE_TYPE || only.operator != Operator::In {
        return;
    }
    for index in only.values.iter().filter_map(|name| supply.find(&symbols[name.value])) {
        let range = types.offerings.range(index);
        for offer in types.offerings.offers[range].iter_mut().filter(|offer| offer.unpriced.is_some()) {
            (offer.unpriced, offer.source) = (None, PriceSource::Listed);
        }
    }
}
