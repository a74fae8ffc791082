//! A planned claim: a node that is still a set of instance types, shrinking as pods join.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::form::Form;
use super::group::Host;
use super::rule::{self, Rule};
use crate::base::names;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::cluster::{Cluster, PodId};
use crate::manifest::model::HostPort;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::port_clash;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::Resources;
use crate::supply::TypeSet;
use crate::supply::offerings::Taken;

/// The resources that usually fill a claim.
const BULK: [Sym; 3] = [names::CPU, names::MEMORY, names::PODS];

#[derive(Debug)]
pub struct Claim<'a> {
    /// Its position among the cluster's pools.
    pub pool: usize,
    pub requirements: Cow<'a, Requirements>,
    pub types: TypeSet,
    pub pods: Vec<PodId>,
    /// Of its pods alone.
    pub requests: Resources,
    /// The ids of the reservations of which it holds one instance each.
    pub reservations: Vec<Sym>,
    ports: Vec<HostPort>,
    /// The most of each of `BULK` that any of its types still has, to turn pods away quickly.
    headroom: [Quantity; 3],
}

/// What a claim becomes with one more pod.
pub struct Admission {
    requirements: Option<Requirements>,
    types: TypeSet,
    pub reservations: Vec<Sym>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Unfit,
    /// It fits, but every reservation that it could use is held by other claims.
    ReservationsHeld,
}

/// One pod, in one form, as the pass stands.
pub struct Candidate<'a> {
    pub cluster: &'a Cluster,
    pub form: &'a Form<'a>,
    pub rules: &'a [Rule<'a>],
    /// Instances of each reservation that planned claims hold.
    pub held: &'a Taken,
}

impl<'a> Claim<'a> {
    pub fn new(cluster: &'a Cluster, pool: usize, types: TypeSet) -> Self {
        Self {
            pool,
            requirements: Cow::Borrowed(&cluster.pools[pool].requirements),
            types,
            pods: Vec::new(),
            requests: Resources::default(),
            reservations: Vec::new(),
            ports: Vec::new(),
            headroom: [Quantity(i64::MAX); 3],
        }
    }

    pub fn admit(&self, host: Host, candidate: &Candidate) -> Result<Admission, Refusal> {
        let Candidate { cluster, form, rules, .. } = *candidate;
        let (class, pool, symbols) = (form.class, &cluster.pools[self.pool], &cluster.symbols);
        let undefined = Undefined::PassesIfWellKnown;
        let suits =
            BULK.iter().zip(self.headroom).all(|(&resource, left)| class.requests.get(resource) <= left)
                && !rule::any_forbids(rules, host, &self.requirements)
                && form.tolerance().bears_all(&pool.spec.taints, symbols)
                && self.requirements.admits_all(&form.requirements, undefined, symbols)
                && port_clash(&class.ports, &self.ports).is_none();
        if !suits {
            return Err(Refusal::Unfit);
        }
        let mut fitting = self.types.clone();
        pool.room.keep_fitting(&self.requests.plus(&class.requests), &mut fitting);
        pool.room.keep_port_free(&class.ports, &mut fitting);
        if fitting.is_clear() {
            return Err(Refusal::Unfit);
        }
        let mut refusal = Refusal::Unfit;
        let mut accept = |labels| match self.settle(labels, &fitting, candidate) {
            Ok(admission) => Some(admission),
            Err(Refusal::Unfit) => None,
            Err(held) => {
                refusal = held;
                None
            }
        };
        let with_pod = self.requirements.joined(&form.requirements, symbols);
        let admission = super::with_each_volume(form, with_pod, undefined, symbols, |labels| {
            rule::satisfy(rules, host, labels, undefined, symbols, &mut accept)
        });
        admission.ok_or(refusal)
    }

    /// Finds the types and the reservations that are left under the claim's new requirements.
    fn settle(
        &self,
        mut labels: Cow<Requirements>,
        fitting: &TypeSet,
        candidate: &Candidate,
    ) -> Result<Admission, Refusal> {
        let cluster = candidate.cluster;
        let all = cluster.types_of(&cluster.pools[self.pool]);
        let mut types = fitting.clone();
        if let Cow::Owned(new) = &labels {
            all.narrow(&self.requirements, new, cluster.taken(), &mut types, &cluster.symbols);
        }
        if types.is_clear() {
            return Err(Refusal::Unfit);
        }
        for (key, shown) in all.short_of_min_values(&labels, &types).collect::<Vec<_>>() {
            // Only the pod that opens a claim may lower its minValues.
            let lowered =
                labels.get(key).filter(|_| cluster.settings.best_effort_min_values && self.pods.is_empty());
            let mut lowered: Constraint = lowered.ok_or(Refusal::Unfit)?.clone();
            lowered.min_values = shown;
            labels.to_mut().replace(key, lowered);
        }
        let reservations = if all.offerings.has_reservations() {
            self.reserve(&labels, &types, candidate)?
        } else {
            Vec::new()
        };
        Ok(Admission { requirements: super::changed(labels), types, reservations })
    }

    /// A claim holds one instance of every reservation that it could use, and never gives up its last.
    fn reserve(
        &self,
        labels: &Requirements,
        types: &TypeSet,
        candidate: &Candidate,
    ) -> Result<Vec<Sym>, Refusal> {
        let cluster = candidate.cluster;
        let (mut usable, mut reservations) = (false, Vec::new());
        for slot in &cluster.types_of(&cluster.pools[self.pool]).offerings.slots {
            let Some((reservation, left)) = slot.reservation.as_ref().zip(slot.left(cluster.taken())) else {
                continue;
            };
            if slot.is_open(labels, cluster.taken(), &cluster.symbols) && !slot.available.is_disjoint(types) {
                usable = true;
                let held = candidate.held.get(&reservation.id).copied().unwrap_or(0);
                if held < left || self.reservations.contains(&reservation.id) {
                    reservations.push(reservation.id);
                }
            }
        }
        if reservations.is_empty() && (usable || !self.reservations.is_empty()) {
            return Err(Refusal::ReservationsHeld);
        }
        Ok(reservations)
    }

    pub fn add(&mut self, cluster: &Cluster, pod: PodId, admission: Admission, held: &mut Taken) {
        let class = cluster.class_of(pod);
        self.pods.push(pod);
        self.requests.add(&class.requests);
        self.ports.extend(&class.ports);
        if let Some(requirements) = admission.requirements {
            self.requirements = Cow::Owned(requirements);
        }
        self.types = admission.types;
        admission.reservations.iter().for_each(|&id| *held.entry(id).or_default() += 1);
        self.reservations.iter().for_each(|&id| *held.entry(id).or_default() -= 1);
        self.reservations = admission.reservations;
        let room = &cluster.pools[self.pool].room;
        self.headroom = BULK.map(|resource| room.most(resource, &self.types) - self.requests.get(resource));
    }
}
