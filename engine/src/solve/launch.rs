//! From a NodeClaim to the instance that is likely to be launched for it.

use alloc::format;
use alloc::vec::Vec;

use super::written::{Fault, NodeClaim};
use crate::base::order::{Order, order_rows};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Set, names};
use crate::catalog::CapacityType;
use crate::cluster::Cluster;
use crate::cluster::node::{Launch, Node, Phase, add_deprecated_labels};
use crate::cluster::pool::{Pool, SIMULATED};
use crate::manifest::model::Labels;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::Requirements;
use crate::supply::allocatable::ebs_attach_limit;
use crate::supply::offerings::{Offer, Slot, is_offering_key};
use crate::supply::{InstanceTypes, TypeSet};

pub const MOST_FLEET_TYPES: usize = 60;
const ACCELERATORS: [Sym; 5] =
    [names::NVIDIA_GPU, names::AMD_GPU, names::GAUDI, names::NEURON, names::NEURON_CORE];

#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    pub index: usize,
    pub offer: &'a Offer,
}

/// What CreateFleet is offered, as types with their slots, cheapest first. Never empty.
#[derive(Clone, Debug)]
pub struct Fleet(pub Vec<(u32, u32)>);

/// The available offerings of `types` that agree with the requirements, cheapest first. Ties go by
/// the names of the type and the zone.
pub fn open_offers<'a>(
    cluster: &'a Cluster,
    pool: &Pool,
    requirements: &Requirements,
    types: &TypeSet,
) -> Vec<Choice<'a>> {
    let (offerings, symbols) = (&cluster.types_of(pool).offerings, &cluster.symbols);
    let mut open: Vec<usize> = (0..offerings.slots.len())
        .filter(|&slot| offerings.slots[slot].is_open(requirements, cluster.taken(), symbols))
        .collect();
    open.order_by_key(|&slot| &symbols[offerings.slots[slot].zone]);
    let mut turns = alloc::vec![None; offerings.slots.len()];
    open.iter().enumerate().for_each(|(turn, &slot)| turns[slot] = Some(turn));

    let mut choices = Vec::new();
    for index in types.ones() {
        let usable = |offer: &&Offer| {
            turns[offer.slot as usize].is_some() && offerings.slot(offer).available.contains(index)
        };
        choices.extend(offerings.of(index).iter().filter(usable).map(|offer| Choice { index, offer }));
    }
    let mut rows = Vec::with_capacity(choices.len() * 3);
    for &Choice { index, offer } in &choices {
        let (unreserved, turn) = (offerings.slot(offer).reservation.is_none(), turns[offer.slot as usize]);
        rows.extend([unreserved.into(), offer.price.0, (index * turns.len() + turn.unwrap_or(0)) as u64]);
    }
    order_rows(&rows, 3).iter().map(|&at| choices[at as usize]).collect()
}

pub fn ranked_types(offers: &[Choice]) -> Vec<u32> {
    let mut seen = TypeSet::with_capacity(offers.iter().map(|choice| choice.index + 1).max().unwrap_or(0));
    offers.iter().filter(|choice| !seen.put(choice.index)).map(|choice| choice.index as u32).collect()
}

/// Keeps the offers of the types that made a cut. Fails with the key whose `minValues` it breaks.
pub fn keep_types(
    cluster: &Cluster,
    pool: &Pool,
    requirements: &Requirements,
    offers: &mut Vec<Choice>,
    types: &[u32],
) -> Result<(), Sym> {
    let mut kept = cluster.supply.none();
    kept.extend(types.iter().map(|&index| index as usize));
    offers.retain(|choice| kept.contains(choice.index));
    match cluster.types_of(pool).short_of_min_values(requirements, &kept).next() {
        Some((key, _)) if !cluster.settings.best_effort_min_values => Err(key),
        _ => Ok(()),
    }
}

/// Keeps those that pass, unless none does.
fn prefer(offers: &mut Vec<Choice>, test: impl Fn(&Choice) -> bool) {
    if offers.iter().any(&test) {
        offers.retain(test);
    }
}

/// Metal, or with an accelerator.
pub fn is_exotic(cluster: &Cluster, all: &InstanceTypes, index: usize) -> bool {
    let size = cluster.supply.name(index).split('.').next_back().unwrap_or_default();
    size.contains("metal")
        || ACCELERATORS.iter().any(|&resource| all.sizes[index].capacity.get(resource) != Quantity::ZERO)
}

pub fn fleet(
    cluster: &Cluster,
    pool: &Pool,
    requirements: &Requirements,
    mut offers: Vec<Choice>,
) -> Result<Fleet, Fault> {
    let all = cluster.types_of(pool);
    let slot = |choice: &Choice| all.offerings.slot(choice.offer);
    prefer_reservations(cluster, all, &mut offers);
    if !requirements.has_min_values() {
        prefer(&mut offers, |choice| !is_exotic(cluster, all, choice.index));
        if let Some(&on_demand) =
            offers.iter().find(|choice| slot(choice).capacity_type == CapacityType::OnDemand)
        {
            offers.retain(|it| {
                slot(it).capacity_type != CapacityType::Spot || it.offer.price <= on_demand.offer.price
            });
        }
    }
    let mut types = ranked_types(&offers);
    types.truncate(MOST_FLEET_TYPES);
    keep_types(cluster, pool, requirements, &mut offers, &types).map_err(Fault::MinValuesAtLaunch)?;
    let capacity_type =
        offers.iter().map(|choice| slot(choice).capacity_type).min().ok_or(Fault::NoOffering)?;
    offers.retain(|choice| {
        slot(choice).capacity_type == capacity_type && !all.imageless.contains(choice.index)
    });
    if offers.is_empty() {
        return Err(Fault::NoImage);
    }
    Ok(Fleet(offers.iter().map(|choice| (choice.index as u32, choice.offer.slot)).collect()))
}

/// If a reservation will do, keeps one kind of them: a single capacity block, or else for each type
/// and zone the reservation with the most room.
fn prefer_reservations(cluster: &Cluster, all: &InstanceTypes, offers: &mut Vec<Choice>) {
    let slot = |choice: &Choice| all.offerings.slot(choice.offer);
    let kind =
        |choice: &Choice| slot(choice).reservation.as_ref().map(|it| (it.interruptible, it.capacity_block));
    let Some((_, best)) = offers.iter().filter_map(|choice| Some((choice.offer.price, kind(choice)?))).min()
    else {
        return;
    };
    offers.retain(|choice| kind(choice) == Some(best));
    if let (_, true) = best {
        return offers.truncate(1);
    }
    offers.order_by_key(|choice| {
        (choice.offer.price, choice.index, core::cmp::Reverse(slot(choice).left(cluster.taken())))
    });
    let mut seen = Set::default();
    offers.retain(|choice| seen.insert((choice.index, slot(choice).zone)));
}

/// The node that the cheapest of the fleet becomes, ready and with its startup taints gone.
pub fn node(cluster: &mut Cluster, claim: &NodeClaim, fleet: &Fleet, name: Sym) -> Node {
    let serial = cluster.next_node_id().index() as i64;
    let mut labels =
        custom_labels(&cluster.pools[claim.pool], &claim.shape.solved, serial, &mut cluster.symbols);
    let (pool, symbols) = (&cluster.pools[claim.pool], &cluster.symbols);
    let all = cluster.types_of(pool);
    let (index, slot_id) = (fleet.0[0].0 as usize, fleet.0[0].1);
    let slot: &Slot = &all.offerings.slots[slot_id as usize];
    let offer =
        all.offerings.of(index).iter().find(|offer| offer.slot == slot_id).expect("a fleet lists offers");

    for (key, values) in all.labels(index).filter(|&(key, _)| !is_offering_key(key)) {
        let allowed = |value: &&Sym| claim.shape.solved.get(key).is_none_or(|it| it.allows(**value, symbols));
        values.iter().find(allowed).into_iter().for_each(|&value| labels.set(key, value));
    }
    slot.labels()
        .chain(SIMULATED)
        .chain([(names::HOSTNAME, name)])
        .for_each(|(key, value)| labels.set(key, value));
    add_deprecated_labels(&mut labels);

    let mut size = all.sizes[index].clone();
    // EFA interfaces are attached only on request.
    if claim.requests.get(names::EFA) == Quantity::ZERO && all.resolved.class.network_interfaces.is_empty() {
        size.capacity.set(names::EFA, Quantity::ZERO);
        size.allocatable.set(names::EFA, Quantity::ZERO);
    }
    let catalog = &cluster.supply.catalog.types;
    let candidates: Set<u32> = fleet.0.iter().map(|&(index, _)| index).collect();
    Node {
        name,
        requirements: Requirements::from_labels(&labels, symbols),
        labels,
        taints: pool.spec.taints.clone(),
        startup_taints: Vec::new(),
        capacity: size.capacity,
        allocatable: size.allocatable,
        attach_limits: alloc::vec![(names::EBS_DRIVER, ebs_attach_limit(&catalog[index]))],
        pool: Some(claim.pool),
        phase: Phase::Initialized,
        launch: Some(Launch {
            price: all.offerings.hourly_price(offer),
            price_source: offer.source,
            reservation: slot.reservation.as_ref().map(|reservation| reservation.id),
            candidates: candidates.len() as u32,
            most_cpus: fleet.0.iter().fold(0, |most, it| most.max(catalog[it.0 as usize].vcpus)),
        }),
        origin: pool.spec.meta.origin,
    }
}

/// A claim's `metadata.labels`: its pool's, and a value for each custom key that it leaves open.
pub fn custom_labels(pool: &Pool, solved: &Requirements, serial: i64, symbols: &mut Symbols) -> Labels {
    let mut labels = pool.labels.clone();
    for (key, constraint) in solved.iter().filter(|&(key, _)| !names::is_well_known(key)) {
        some_value(constraint, serial, symbols).into_iter().for_each(|value| labels.set(key, value));
    }
    labels
}

/// The first by name of a list. For an open constraint Karpenter draws a random integer, so this
/// gives one that no selector is likely to name and, if the bounds allow, no other node has.
fn some_value(constraint: &Constraint, serial: i64, symbols: &mut Symbols) -> Option<Sym> {
    if !constraint.is_open() {
        return constraint.named().iter().copied().min_by_key(|&value| &symbols[value]);
    }
    let low = constraint.at_least.unwrap_or(0);
    let mut numbers = match constraint.at_most {
        Some(high) => low.min(high)..=high,
        None => low.saturating_add(1_000_000_000 + serial)..=i64::MAX,
    };
    numbers.find_map(|number| {
        Some(symbols.intern(&format!("{number}"))).filter(|&it| constraint.allows(it, symbols))
    })
}
