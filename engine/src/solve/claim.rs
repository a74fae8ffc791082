//! A planned claim: a node that is still a set of instance types, shrinking as pods join.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::demand::Candidate;
use super::group::Host;
use super::lineup::Headroom;
use super::rule;
use crate::base::names;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::cluster::room::Room;
use crate::cluster::{Cluster, PodId};
use crate::manifest::model::HostPort;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::port_clash;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::Resources;
use crate::supply::offerings::Taken;
use crate::supply::{TypeSet, words};

/// The resources that usually fill a claim, as [`Headroom`] has them.
const BULK: [Sym; 3] = [names::CPU, names::MEMORY, names::PODS];

#[derive(Debug)]
pub struct Claim<'a> {
    /// Its position among the cluster's pools.
    pub pool: usize,
    pub requirements: Cow<'a, Requirements>,
    /// Until the pass ends, it may still hold types that the pods have outgrown.
    pub types: TypeSet,
    pub pods: Vec<PodId>,
    /// Of its pods alone.
    pub requests: Resources,
    /// The ids of the reservations of which it holds one instance each.
    pub reservations: Vec<Sym>,
    ports: Vec<HostPort>,
    pub(super) headroom: Headroom,
    /// One of its roomiest types. While that holds the pods, the others need not be looked at.
    witness: Option<usize>,
    outgrown: bool,
}

/// The types of a pool that agree with some requirements.
pub struct Stock {
    types: TypeSet,
    roomiest: usize,
    most: Headroom,
}

impl Stock {
    /// None where one type cannot speak for the rest: under `minValues`, or with reservations.
    pub fn new(cluster: &Cluster, pool: usize, requirements: &Requirements) -> Option<Self> {
        let pool = &cluster.pools[pool];
        let all = cluster.types_of(pool);
        if requirements.has_min_values() || all.offerings.has_reservations() {
            return None;
        }
        let mut types = pool.eligible.clone();
        all.narrow(&pool.requirements, requirements, cluster.taken(), &mut types, &cluster.symbols);
        pool.room.keep_fitting(&Resources::default(), &mut types);
        let most = headroom(&pool.room, &types, &Resources::default());
        Some(Self { roomiest: pool.room.roomiest(&types)?, most, types })
    }
}

fn headroom(room: &Room, types: &TypeSet, requests: &Resources) -> Headroom {
    BULK.map(|resource| room.most(resource, types) - requests.get(resource))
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
            witness: None,
            outgrown: false,
        }
    }

    /// Adds the pod if a witness shows that it fits. `stock` is that of the requirements that the claim
    /// has with the pod, which the caller keeps; `narrows` says whether they are new.
    pub(super) fn add_by_witness(&mut self, candidate: &Candidate, stock: &Stock, narrows: bool) -> bool {
        let room = &candidate.cluster.pools[self.pool].room;
        let witness = match self.witness {
            Some(own) if !narrows || words::has(&stock.types, own) => own,
            _ if words::has(&self.types, stock.roomiest) => stock.roomiest,
            _ => return false,
        };
        if !candidate.ports.is_empty() || !room.left(witness).holds_both(&self.requests, candidate.requests) {
            return false;
        }
        let fresh = narrows || self.pods.is_empty();
        if fresh {
            words::keep(&mut self.types, stock.types.as_slice());
        }
        let mut at = 0;
        while at < BULK.len() {
            let most = if fresh { stock.most[at].0 - self.requests.bulk(at) } else { i64::MAX };
            let left = &mut self.headroom[at].0;
            *left = if most < *left { most } else { *left } - candidate.requests.bulk(at);
            at += 1;
        }
        self.pods.push(candidate.pod);
        self.requests.add(candidate.requests);
        (self.witness, self.outgrown) = (Some(witness), true);
        true
    }

    pub(super) fn drop_outgrown(&mut self, cluster: &Cluster) {
        if core::mem::take(&mut self.outgrown) {
            cluster.pools[self.pool].room.keep_fitting(&self.requests, &mut self.types);
        }
    }

    /// The types that have the room and the ports for one more pod, if any do.
    pub(super) fn fitting(&mut self, candidate: &Candidate) -> Option<TypeSet> {
        let room = &candidate.cluster.pools[self.pool].room;
        if port_clash(candidate.ports, &self.ports).is_some() {
            return None;
        }
        let mut fitting = self.types.clone();
        room.keep_fitting(&self.requests.plus(candidate.requests), &mut fitting);
        room.keep_port_free(candidate.ports, &mut fitting);
        if !words::is_empty(&fitting) {
            return Some(fitting);
        }
        if self.outgrown {
            self.drop_outgrown(candidate.cluster);
            self.headroom = headroom(room, &self.types, &self.requests);
        }
        None
    }

    /// For a pod that bears the pool's taints, and whose requirements the claim's admit. `held` has the
    /// instances of each reservation that planned claims hold.
    pub(super) fn admit(
        &self,
        host: Host,
        candidate: &Candidate,
        fitting: &TypeSet,
        held: &Taken,
    ) -> Result<Admission, Refusal> {
        let (form, rules, symbols) = (&candidate.demand.form, candidate.rules, &candidate.cluster.symbols);
        let undefined = Undefined::PassesIfWellKnown;
        let mut refusal = Refusal::Unfit;
        let mut accept = |labels| match self.settle(labels, fitting, candidate.cluster, held) {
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
        cluster: &Cluster,
        held: &Taken,
    ) -> Result<Admission, Refusal> {
        let all = cluster.types_of(&cluster.pools[self.pool]);
        let mut types = fitting.clone();
        if let Cow::Owned(new) = &labels {
            all.narrow(&self.requirements, new, cluster.taken(), &mut types, &cluster.symbols);
        }
        if words::is_empty(&types) {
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
            self.reserve(&labels, &types, cluster, held)?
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
        cluster: &Cluster,
        held: &Taken,
    ) -> Result<Vec<Sym>, Refusal> {
        let (mut usable, mut reservations) = (false, Vec::new());
        for slot in &cluster.types_of(&cluster.pools[self.pool]).offerings.slots {
            let Some((reservation, left)) = slot.reservation.as_ref().zip(slot.left(cluster.taken())) else {
                continue;
            };
            if slot.is_open(labels, cluster.taken(), &cluster.symbols) && !slot.available.is_disjoint(types) {
                usable = true;
                let held = held.get(&reservation.id).copied().unwrap_or(0);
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

    /// Whether its requirements change.
    pub(super) fn add(&mut self, candidate: &Candidate, admission: Admission, held: &mut Taken) -> bool {
        let room = &candidate.cluster.pools[self.pool].room;
        self.pods.push(candidate.pod);
        self.requests.add(candidate.requests);
        self.ports.extend(candidate.ports);
        self.types = admission.types;
        admission.reservations.iter().for_each(|&id| *held.entry(id).or_default() += 1);
        self.reservations.iter().for_each(|&id| *held.entry(id).or_default() -= 1);
        self.reservations = admission.reservations;
        self.headroom = headroom(room, &self.types, &self.requests);
        (self.witness, self.outgrown) = (room.roomiest(&self.types), false);
        admission.requirements.map(|changed| self.requirements = Cow::Owned(changed)).is_some()
    }
}
