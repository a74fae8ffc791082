//! Where and how each type can be bought, and what stands in the way.

use alloc::vec::Vec;

use super::suitability::Unsuited;
use super::{ResolvedClass, Supply, TypeSet};
use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, names};
use crate::catalog::{CapacityType, Price, PriceSource};
use crate::manifest::model::{OfferingRow, Reservation};
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::glob;
use crate::scheduling::requirements::Requirements;
use crate::settings::Settings;

/// How many instances have been launched into each capacity reservation, by its id.
pub type Taken = Map<Sym, u32>;

/// A class's status does not say how many instances a reservation has left.
pub const ASSUMED_RESERVATION_SIZE: u32 = 1;

const KEYS: [Sym; 6] = [
    names::ZONE,
    names::ZONE_ID,
    names::CAPACITY_TYPE,
    names::RESERVATION_ID,
    names::RESERVATION_TYPE,
    names::RESERVATION_INTERRUPTIBLE,
];

/// Whether one single offering has to satisfy constraints on `key`.
pub fn is_offering_key(key: Sym) -> bool {
    KEYS.contains(&key)
}

pub fn capacity_label(capacity_type: CapacityType) -> Sym {
    match capacity_type {
        CapacityType::Reserved => names::RESERVED,
        CapacityType::Spot => names::SPOT,
        CapacityType::OnDemand => names::ON_DEMAND,
    }
}

/// A zone and a capacity type, or one reservation. An offering is a type in a slot.
#[derive(Clone, Debug)]
pub struct Slot {
    pub zone: Sym,
    pub zone_id: Sym,
    pub capacity_type: CapacityType,
    pub reservation: Option<Reservation>,
    pub has_subnet: bool,
    /// The types with an available offering here.
    pub available: TypeSet,
}

impl Slot {
    pub fn label(&self, key: Sym) -> Option<Sym> {
        let reservation = self.reservation.as_ref();
        match key {
            names::ZONE => Some(self.zone),
            names::ZONE_ID => Some(self.zone_id),
            names::CAPACITY_TYPE => Some(capacity_label(self.capacity_type)),
            names::RESERVATION_ID => Some(reservation?.id),
            names::RESERVATION_TYPE if reservation?.capacity_block => Some(names::CAPACITY_BLOCK),
            names::RESERVATION_TYPE => Some(names::DEFAULT),
            names::RESERVATION_INTERRUPTIBLE if reservation?.interruptible => Some(names::TRUE),
            names::RESERVATION_INTERRUPTIBLE => Some(names::FALSE),
            _ => None,
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = (Sym, Sym)> {
        KEYS.into_iter().filter_map(|key| Some((key, self.label(key)?)))
    }

    pub fn satisfies(&self, key: Sym, constraint: &Constraint, symbols: &Symbols) -> bool {
        constraint.accepts(self.label(key).as_slice(), symbols)
    }

    pub fn agrees(&self, requirements: &Requirements, symbols: &Symbols) -> bool {
        KEYS.iter()
            .all(|&key| requirements.get(key).is_none_or(|wanted| self.satisfies(key, wanted, symbols)))
    }

    /// Why the options have nothing launched here.
    pub fn outage(&self, supply: &Supply) -> Option<&'static str> {
        let outage = &supply.scenario.outage;
        if outage.zones.contains(&self.zone) {
            return Some("the zone is down");
        }
        (outage.spot && self.capacity_type == CapacityType::Spot).then_some("there is no spot capacity")
    }

    /// Instances left, if this is a reservation.
    pub fn left(&self, taken: &Taken) -> Option<u32> {
        let reservation = self.reservation.as_ref()?;
        let size =
            if reservation.expiring { 0 } else { reservation.count.unwrap_or(ASSUMED_RESERVATION_SIZE) };
        Some(size.saturating_sub(taken.get(&reservation.id).copied().unwrap_or(0)))
    }

    /// Whether a claim with these requirements could launch something here.
    pub fn is_open(&self, requirements: &Requirements, taken: &Taken, symbols: &Symbols) -> bool {
        self.has_subnet && self.left(taken) != Some(0) && self.agrees(requirements, symbols)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub slot: u32,
    /// For a reservation, the on-demand price, which ranks it among reservations.
    pub price: Price,
    pub source: PriceSource,
    /// Karpenter has no price for it, and is not corrected. The origin is the Scenario's row.
    pub unpriced: Option<Origin>,
    /// What takes it off sale: a Scenario's row, subnets with no free address, or an outage.
    pub withdrawn: Option<Origin>,
}

#[derive(Debug)]
pub struct Offerings {
    pub slots: Vec<Slot>,
    /// All that EC2 sells, by type, whether the class can use it or not.
    pub offers: Vec<Offer>,
    ends: Vec<usize>,
    suited: TypeSet,
}

impl Offerings {
    pub fn new(
        supply: &Supply,
        resolved: &ResolvedClass,
        unsuited: &[(Unsuited, TypeSet)],
        settings: &Settings,
        symbols: &Symbols,
    ) -> Self {
        let slots = slots(supply, resolved);
        let exhausted: Vec<Option<Origin>> =
            slots.iter().map(|slot| out_of_addresses(resolved, slot.zone)).collect();
        let suited = supply.those(|index| unsuited.iter().all(|(_, types)| !types.contains(index)));
        let mut offerings = Self { slots, offers: Vec::new(), ends: Vec::new(), suited };
        let first_reserved = 2 * supply.catalog.zones.len();

        for info in &supply.catalog.types {
            let start = offerings.offers.len();
            offerings.offers.extend(info.offerings.iter().map(|sold| {
                let slot =
                    2 * usize::from(sold.zone) + usize::from(sold.capacity_type == CapacityType::OnDemand);
                let unpriced = (sold.price_source == PriceSource::Unpublished).then_some(Origin::NONE);
                let withdrawn = exhausted[slot];
                Offer { slot: slot as u32, price: sold.price, source: sold.price_source, unpriced, withdrawn }
            }));
            let named =
                |row: &&OfferingRow| row.instance_type.is_none_or(|at| glob(&symbols[at.value], &info.name));
            for row in supply.scenario.offerings.iter().filter(named) {
                offerings.apply(row, start, first_reserved, &exhausted);
            }
            for (slot, place) in offerings.slots.iter().enumerate().skip(first_reserved) {
                let holds =
                    |reservation: &Reservation| symbols[reservation.instance_type.value] == *info.name;
                let mut sold =
                    offerings.offers[start..].iter().filter(|offer| offerings.slot(offer).zone == place.zone);
                if place.reservation.as_ref().is_some_and(holds)
                    && let Some(&on_demand) =
                        sold.find(|offer| offerings.slot(offer).capacity_type == CapacityType::OnDemand)
                {
                    let withdrawn = exhausted[slot];
                    offerings.offers.push(Offer {
                        slot: slot as u32,
                        unpriced: None,
                        withdrawn,
                        ..on_demand
                    });
                }
            }
            offerings.ends.push(offerings.offers.len());
        }
        for offer in &mut offerings.offers {
            if offerings.slots[offer.slot as usize].outage(supply).is_some() {
                offer.withdrawn = Some(Origin::NONE);
            }
        }
        if settings.corrected {
            offerings.offers.iter_mut().for_each(|offer| offer.unpriced = None);
        }
        offerings.reindex();
        offerings
    }

    /// Applies a row to one type, whose offers begin at `start`. `available: true` also puts on sale
    /// what the snapshot lacks, in the one zone that the row names, at the type's usual price.
    fn apply(&mut self, row: &OfferingRow, start: usize, slots: usize, exhausted: &[Option<Origin>]) {
        for (index, slot) in self.slots[..slots].iter().enumerate() {
            if row.zone.is_some_and(|zone| zone.value != slot.zone && zone.value != slot.zone_id)
                || row.capacity_type.is_some_and(|capacity_type| capacity_type != slot.capacity_type)
            {
                continue;
            }
            let own = &self.offers[start..];
            let mut position = own.iter().position(|offer| offer.slot as usize == index);
            if position.is_none()
                && row.zone.is_some()
                && row.available.is_some_and(|available| available.value)
                && let Some(&usual) =
                    own.iter().find(|offer| self.slot(offer).capacity_type == slot.capacity_type)
            {
                position = Some(own.len());
                let source = usual.source.max(PriceSource::Estimated);
                self.offers.push(Offer { slot: index as u32, source, ..usual });
            }
            let Some(offer) = position.map(|position| &mut self.offers[start + position]) else { continue };
            if let Some(available) = row.available {
                offer.withdrawn = if available.value { exhausted[index] } else { Some(available.origin) };
            }
            match row.price.map(|price| (price.value, price.origin)) {
                Some((Some(price), _)) => {
                    *offer = Offer { price, source: PriceSource::Listed, unpriced: None, ..*offer }
                }
                Some((None, origin)) => {
                    (offer.source, offer.unpriced) = (PriceSource::Unpublished, Some(origin))
                }
                None => {}
            }
        }
    }

    /// Brings each slot's `available` into line with the offers.
    pub fn reindex(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.available.clear());
        for index in self.suited.ones() {
            for offer in &self.offers[self.range(index)] {
                let slot = &mut self.slots[offer.slot as usize];
                slot.available
                    .set(index, slot.has_subnet && offer.unpriced.is_none() && offer.withdrawn.is_none());
            }
        }
    }

    /// Positions in `offers`.
    pub fn range(&self, index: usize) -> core::ops::Range<usize> {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]
    }

    pub fn of(&self, index: usize) -> &[Offer] {
        &self.offers[self.range(index)]
    }

    pub fn slot(&self, offer: &Offer) -> &Slot {
        &self.slots[offer.slot as usize]
    }

    pub fn has_reservations(&self) -> bool {
        self.slots.last().is_some_and(|slot| slot.reservation.is_some())
    }

    /// What an hour adds to the bill: nothing for a reservation, which is paid for in any case.
    pub fn hourly_price(&self, offer: &Offer) -> Price {
        if self.slot(offer).reservation.is_some() { Price(0) } else { offer.price }
    }

    pub fn keep_offered(
        &self,
        requirements: &Requirements,
        taken: &Taken,
        types: &mut TypeSet,
        symbols: &Symbols,
    ) {
        let mut offered = TypeSet::with_capacity(types.len());
        for slot in self.slots.iter().filter(|slot| slot.is_open(requirements, taken, symbols)) {
            offered.union_with(&slot.available);
        }
        types.intersect_with(&offered);
    }
}

/// Spot and on-demand for each zone of the catalog, then the reservations.
fn slots(supply: &Supply, resolved: &ResolvedClass) -> Vec<Slot> {
    let slot = |zone: &super::zones::Zone, capacity_type, reservation| Slot {
        zone: zone.name,
        zone_id: zone.id,
        capacity_type,
        reservation,
        has_subnet: resolved.subnets.iter().any(|subnet| subnet.zone.value == zone.name),
        available: supply.none(),
    };
    let plain = supply.zones.iter().flat_map(|zone| {
        [CapacityType::Spot, CapacityType::OnDemand].map(|capacity_type| slot(zone, capacity_type, None))
    });
    let reserved = resolved.reservations.iter().filter_map(|reservation| {
        Some(slot(
            supply.zones.find(reservation.zone.value)?,
            CapacityType::Reserved,
            Some(reservation.clone()),
        ))
    });
    plain.chain(reserved).collect()
}

fn out_of_addresses(resolved: &ResolvedClass, zone: Sym) -> Option<Origin> {
    let subnets = resolved.subnets.iter().filter(|subnet| subnet.zone.value == zone);
    let empty = subnets.map(|subnet| subnet.free_addresses.filter(|free| free.value == 0));
    Some(empty.collect::<Option<Vec<_>>>()?.first()?.origin)
}
