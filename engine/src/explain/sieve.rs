//! Applies a funnel's tests to one pool's types and offerings.

use alloc::vec::Vec;

use super::funnel::{Demand, Step, Test, request_origin};
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::cluster::Cluster;
use crate::cluster::class::PodClass;
use crate::cluster::pool::Pool;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::CORE;
use crate::supply::offerings::{Offer, Slot, is_offering_key};
use crate::supply::{InstanceTypes, TypeSet};

pub struct Sieve<'a> {
    cluster: &'a Cluster,
    pool: &'a Pool,
    all: &'a InstanceTypes,
    steps: Vec<Step>,
    taken_by: Vec<Option<u16>>,
}

impl<'a> Sieve<'a> {
    pub fn new(cluster: &'a Cluster, pool: &'a Pool) -> Self {
        let all = cluster.types_of(pool);
        Self {
            cluster,
            pool,
            all,
            steps: Vec::new(),
            taken_by: alloc::vec![None; all.offerings.offers.len()],
        }
    }

    pub fn finish(self) -> (Vec<Step>, TypeSet, Vec<Option<u16>>) {
        let survivors = self.survivors();
        (self.steps, survivors, self.taken_by)
    }

    fn survivors(&self) -> TypeSet {
        let mut survivors = self.cluster.supply.all();
        self.steps.iter().for_each(|step| survivors.difference_with(&step.rejected));
        survivors
    }

    fn reject(&mut self, test: Test, origin: Origin, rejected: TypeSet) {
        self.steps.push(Step { test, origin, rejected });
    }

    /// For a test that nobody wrote down, and that is worth a step only if it does something.
    fn reject_any(&mut self, test: Test, origin: Origin, rejected: TypeSet) {
        if !rejected.is_clear() {
            self.reject(test, origin, rejected);
        }
    }

    pub fn reject_all(&mut self, test: Test, origin: Origin) {
        self.reject(test, origin, self.cluster.supply.all());
    }

    fn failing(&self, keep: impl FnOnce(&mut TypeSet)) -> TypeSet {
        let mut types = self.cluster.supply.all();
        keep(&mut types);
        types.toggle_range(..);
        types
    }

    pub fn keep(&mut self, test: Test, origin: Origin, keep: impl FnOnce(&mut TypeSet)) {
        self.reject(test, origin, self.failing(keep));
    }

    fn mismatching(&self, key: Sym, constraint: &Constraint) -> TypeSet {
        self.failing(|types| self.all.keep_matching(key, constraint, types, &self.cluster.symbols))
    }

    /// Karpenter tests a key's constraints as one. Where that differs from testing each, it wins.
    pub fn by_labels(&mut self, demands: &[Demand], together: &Requirements) {
        let (all, symbols) = (self.all, &self.cluster.symbols);
        let demands: Vec<&Demand> =
            demands.iter().filter(|it| all.defines(it.key()) && !is_offering_key(it.key())).collect();
        for (position, &demand) in demands.iter().enumerate() {
            let key = demand.key();
            let alone = |demand: &Demand| {
                self.mismatching(key, &Constraint::from_expression(&demand.expression, symbols))
            };
            let mut rejected =
                together.get(key).map_or(self.cluster.supply.none(), |it| self.mismatching(key, it));
            let mut unexplained = rejected.clone();
            rejected.intersect_with(&alone(demand));
            if demands[position + 1..].iter().all(|later| later.key() != key) {
                demands
                    .iter()
                    .filter(|it| it.key() == key)
                    .for_each(|it| unexplained.difference_with(&alone(it)));
                rejected.union_with(&unexplained);
            }
            self.reject(Test::Label(demand.clone()), demand.expression.origin, rejected);
        }
        for (unsuited, types) in &all.unsuited {
            self.reject_any(Test::Unsuited(*unsuited), unsuited.origin, types.clone());
        }
    }

    /// Takes the offers that fail, and adds a step that rejects each type whose last offer went.
    /// A step that nobody wrote down is left out if it rejects no type.
    fn sift(
        &mut self,
        test: Test,
        origin: Origin,
        by_slot: impl Fn(&Slot) -> bool,
        by_offer: impl Fn(&Offer) -> bool,
    ) {
        let offerings = &self.all.offerings;
        let slots: Vec<bool> = offerings.slots.iter().map(by_slot).collect();
        let step = self.steps.len().try_into().unwrap_or(UNLISTED);
        let rejected = self.cluster.supply.those(|index| {
            let (mut lost, mut left) = (false, false);
            for at in offerings.range(index) {
                let offer = &offerings.offers[at];
                match self.taken_by[at] {
                    Some(_) => {}
                    None if slots[offer.slot as usize] && by_offer(offer) => left = true,
                    None => (self.taken_by[at], lost) = (Some(step), true),
                }
            }
            lost && !left
        });
        if !rejected.is_clear() || matches!(test, Test::Offering(_) | Test::Topology(_)) {
            self.reject(test, origin, rejected);
        } else {
            self.taken_by
                .iter_mut()
                .filter(|taker| **taker == Some(step))
                .for_each(|taker| *taker = Some(UNLISTED));
        }
    }

    pub fn by_offerings<'d>(&mut self, demands: impl Iterator<Item = &'d Demand>) {
        let (cluster, all) = (self.cluster, self.all);
        self.reject_any(
            Test::Sold,
            Origin::NONE,
            cluster.supply.those(|index| all.offerings.of(index).is_empty()),
        );
        for demand in demands {
            let constraint = Constraint::from_expression(&demand.expression, &cluster.symbols);
            let satisfies = |slot: &Slot| slot.satisfies(demand.key(), &constraint, &cluster.symbols);
            self.sift(Test::Offering(demand.clone()), demand.expression.origin, satisfies, |_| true);
        }
        let subnets = all.resolved.subnets.first().map_or(Origin::NONE, |subnet| subnet.zone.origin);
        self.sift(Test::Subnet, subnets, |slot| slot.has_subnet, |_| true);
        let first = |cause: fn(&Offer) -> Option<Origin>| {
            all.offerings.offers.iter().filter_map(cause).fold(Origin::NONE, Origin::or)
        };
        let in_stock = |slot: &Slot| slot.left(cluster.taken()) != Some(0);
        self.sift(Test::Available, first(|offer| offer.withdrawn), in_stock, |offer| {
            offer.withdrawn.is_none()
        });
        self.sift(Test::Priced, first(|offer| offer.unpriced), |_| true, |offer| offer.unpriced.is_none());
    }

    pub fn by_size(&mut self, class: Option<&PodClass>) {
        let (room, all) = (&self.pool.room, self.all);
        let requests = class.map(|class| class.requests.clone()).unwrap_or_default();
        // A resource that the pod asks for has a step of its own.
        let overdrawn = self.cluster.supply.those(|index| {
            let left = if class.is_some() { room.left(index) } else { &all.sizes[index].allocatable };
            left.iter().any(|(resource, left)| left.0 < 0 && requests.get(resource).0 == 0)
        });
        self.reject_any(Test::Overdrawn, Origin::NONE, overdrawn);
        let Some(class) = class else { return };
        let mut wanted: Vec<_> = requests.nonzero().collect();
        // A device rules out the most, and says the most about what the pod is for.
        wanted.order_by_key(|(resource, _)| CORE.contains(resource));
        for (resource, quantity) in wanted {
            let rejected = self.failing(|types| room.keep_having(resource, quantity, types));
            let add = if resource == names::PODS { Self::reject_any } else { Self::reject };
            add(self, Test::Resource(resource, quantity), request_origin(class, resource), rejected);
        }
        let clashing = self.failing(|types| room.keep_port_free(&class.ports, types));
        self.reject_any(
            Test::HostPort,
            class.ports.first().map_or(Origin::NONE, |port| port.origin),
            clashing,
        );
    }

    pub fn by_domain(&mut self, test: Test, origin: Origin, key: Sym, allowed: Option<&Constraint>) {
        let symbols = &self.cluster.symbols;
        match allowed {
            None => self.reject_all(test, origin),
            Some(allowed) if is_offering_key(key) => {
                self.sift(test, origin, |slot| slot.satisfies(key, allowed, symbols), |_| true);
            }
            Some(allowed) => self.reject(test, origin, self.mismatching(key, allowed)),
        }
    }

    pub fn by_min_values(&mut self, demands: &[Demand], together: &Requirements) {
        if self.cluster.settings.best_effort_min_values {
            return;
        }
        let survivors = self.survivors();
        for (key, shown) in self.all.short_of_min_values(together, &survivors) {
            let on_key = demands.iter().filter(|demand| demand.key() == key);
            let Some(wanted) = on_key.filter_map(|it| it.expression.min_values).max_by_key(|it| it.value)
            else {
                continue;
            };
            self.reject_any(
                Test::MinValues { key, wanted: wanted.value, shown },
                wanted.origin,
                survivors.clone(),
            );
        }
    }

    pub fn by_image(&mut self) {
        let class = &self.all.resolved.class;
        let origin = class.images.first().map_or(class.ami_family.origin, |image| image.origin);
        self.reject_any(Test::Image, origin, self.all.imageless.clone());
    }
}

/// Marks an offer that was taken by a step that the funnel leaves out.
const UNLISTED: u16 = u16::MAX;
