//! A set of the input's constraints that cannot hold together for one more pod, and from which none
//! can go. The catalog, the pods that are placed and whatever adds room are taken as given.

use alloc::vec::Vec;

use super::funnel::{Demand, Party, Test, request_origin};
use super::reasons::Reasons;
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::port_clash;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::{CORE, Resources};
use crate::solve::group::Kind;
use crate::supply::allocatable::{Breakdown, Sizing};
use crate::supply::offerings::{Offer, is_offering_key};
use crate::supply::{ResolvedClass, TypeSet};

#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub part: Part<'a>,
    pub origin: Origin,
    /// Where the funnel first applies it.
    step: usize,
}

#[derive(Clone, Debug)]
pub enum Part<'a> {
    Demand(&'a Demand),
    /// With the types that it rejects.
    Test(&'a Test, &'a TypeSet),
    /// A line that takes offerings off sale, or takes their price away.
    Withdrawal,
    /// A position among the cluster's `daemons`.
    Daemon(usize),
    /// A node class's setting, with how much more of the resource each type would have without it.
    Setting(Sym, Vec<Quantity>),
}

pub struct ConflictSet<'a> {
    reasons: Reasons<'a>,
    all: Vec<Member<'a>>,
    needed: Vec<bool>,
    fatal: usize,
}

impl<'a> ConflictSet<'a> {
    /// `fatal` is the step that leaves no type.
    pub fn new(reasons: Reasons<'a>, fatal: usize) -> Self {
        let all = members(reasons, fatal);
        let is_given = |it: &Member| it.origin.same(Origin::NONE);
        let needed = all.iter().map(|it| it.step <= fatal).collect();
        let mut set = Self { reasons, all, needed, fatal };
        // Karpenter tries only the emptiest domain, so it can fail where the constraints do not.
        if set.holds(&set.needed) {
            set.needed = set.all.iter().map(|it| it.step == fatal).collect();
            return set;
        }
        let mut order: Vec<usize> = (0..set.all.len()).filter(|&at| !is_given(&set.all[at])).collect();
        order.order_by_key(|&at| (set.all[at].step == fatal, core::cmp::Reverse(at)));
        // A contradiction reads as DoesNotExist, so dropping one member can free one that was needed.
        while order.iter().fold(false, |dropped, &at| set.try_drop(at) | dropped) {}
        set
    }

    fn try_drop(&mut self, at: usize) -> bool {
        if !core::mem::take(&mut self.needed[at]) {
            return false;
        }
        self.needed[at] = self.holds(&self.needed);
        !self.needed[at]
    }

    /// Those of the fatal step first.
    pub fn members(&self) -> Vec<(usize, &Member<'a>)> {
        let mut members: Vec<_> = self.all.iter().enumerate().filter(|&(at, _)| self.needed[at]).collect();
        members.retain(|(_, it)| !it.origin.same(Origin::NONE));
        members.order_by_key(|&(at, it)| {
            (it.step != self.fatal, !matches!(it.part, Part::Test(..)), core::cmp::Reverse(at))
        });
        members
    }

    /// The members that are requirements, apart from those that the fatal step applies.
    pub fn accomplices(&self) -> Vec<&'a Demand> {
        let earlier = self.members().into_iter().rev().filter(|(_, it)| it.step != self.fatal);
        earlier
            .filter_map(|(_, it)| if let Part::Demand(demand) = it.part { Some(demand) } else { None })
            .collect()
    }

    /// The cheapest offering that would do without one member: with all other constraints if there is
    /// one, and else with the rest of the set.
    pub fn cheapest_without(&self, member: usize) -> Option<(usize, &'a Offer)> {
        self.nearest_without(member, &|_| 0)
    }

    /// Likewise, among the types of the least `distance`.
    pub fn nearest_without(
        &self,
        member: usize,
        distance: &dyn Fn(usize) -> usize,
    ) -> Option<(usize, &'a Offer)> {
        [alloc::vec![true; self.all.len()], self.needed.clone()].into_iter().find_map(|mut active| {
            active[member] = false;
            let survivors = self.survivors(&active, usize::MAX);
            let by_type = survivors.chunk_by(|a, b| a.0 == b.0);
            let cheapest = by_type.filter_map(|offers| offers.iter().min_by_key(|(_, offer)| offer.price));
            cheapest.copied().min_by_key(|&(index, offer)| (distance(index), offer.price))
        })
    }

    fn holds(&self, active: &[bool]) -> bool {
        !self.survivors(active, 1).is_empty()
    }

    fn active(&self, active: &[bool], wanted: bool) -> impl Iterator<Item = &Member<'a>> {
        self.all.iter().zip(active).filter(move |(_, is)| **is == wanted).map(|(member, _)| member)
    }

    /// What a new claim would require. A pool's constraint on a custom key also defines the key, and
    /// that much stays when it is dropped.
    fn requirements(&self, active: &[bool]) -> Option<Requirements> {
        let Reasons { pool, symbols, .. } = self.reasons;
        let demands = |of: &[Party]| {
            let own = self.active(active, true).filter_map(|it| match it.part {
                Part::Demand(demand)
                    if of
                        .iter()
                        .any(|it| core::mem::discriminant(it) == core::mem::discriminant(&demand.by)) =>
                {
                    Some(&demand.expression)
                }
                _ => None,
            });
            Requirements::default().with(own, symbols)
        };
        let mut labels = pool.requirements.clone();
        labels.retain(|key, _| pool.written.get(key).is_none());
        for (key, _) in pool.written.iter().filter(|&(key, _)| !names::is_well_known(key)) {
            labels.add(key, &Constraint::any(), symbols);
        }
        labels = labels.joined(&demands(&[Party::Pool, Party::PoolDefault]), symbols).into_owned();
        let mut batches = Vec::from(
            [&[Party::Pod, Party::Preference][..], &[Party::Volume(names::EMPTY)], &[Party::Question]]
                .map(demands),
        );
        for member in self.active(active, true) {
            if let Part::Test(Test::Topology(standing), _) = member.part.clone()
                && standing.key != names::HOSTNAME
            {
                // A domain that no pool offers yet is empty, which only an affinity minds.
                let domains = match standing.kind {
                    Kind::Affinity => Some(Constraint::one_of(standing.open.iter().copied()))
                        .filter(|it| !it.is_absent())?,
                    Kind::Spread | Kind::AntiAffinity => Constraint::none_of(standing.closed.iter().copied()),
                };
                let mut open = Requirements::default();
                open.add(names::unalias(standing.key), &domains, symbols);
                batches.push(open);
            }
        }
        batches.into_iter().try_fold(labels, |labels, wanted| {
            labels
                .admits_all(&wanted, Undefined::PassesIfWellKnown, symbols)
                .then(|| labels.joined(&wanted, symbols).into_owned())
        })
    }

    /// Up to `most` of the types that pass, each with its cheapest offering.
    fn survivors(&self, active: &[bool], most: usize) -> Vec<(usize, &'a Offer)> {
        let Reasons { cluster, funnel, pool, all, symbols } = self.reasons;
        let Some(labels) = self.requirements(active) else { return Vec::new() };
        let (mut types, mut requests) = (cluster.supply.all(), Resources::default());
        let (mut ports, mut needs_subnet) = (&[][..], false);
        for member in self.active(active, true) {
            match member.part {
                Part::Test(&Test::Resource(resource, wanted), _) => requests.set(resource, wanted),
                Part::Test(Test::HostPort, _) => {
                    ports = funnel.class.map_or(ports, |it| &cluster.class(it).ports)
                }
                Part::Test(Test::Subnet, _) => needs_subnet = true,
                Part::Test(Test::Topology(standing), _) if standing.key != names::HOSTNAME => {}
                Part::Test(_, rejected) => types.difference_with(rejected),
                _ => {}
            }
        }
        requests.set(names::PODS, if funnel.class.is_some() { Quantity::ONE } else { Quantity::ZERO });
        for (key, constraint) in labels.iter().filter(|&(key, _)| !is_offering_key(key)) {
            all.keep_matching(key, constraint, &mut types, symbols);
        }
        // Without a list of subnets there is one in each Availability Zone, but a Local Zone is opted into.
        let names_zones =
            [names::ZONE, names::ZONE_ID].iter().any(|&key| labels.get(key).is_some_and(|it| !it.is_open()));
        let is_usual = |zone: Sym| cluster.supply.zones.iter().any(|it| it.name == zone && !it.local);
        let slots = all.offerings.slots.iter();
        let open: Vec<bool> = slots
            .map(|it| {
                (it.has_subnet || !needs_subnet && (names_zones || is_usual(it.zone)))
                    && it.left(cluster.taken()) != Some(0)
                    && it.agrees(&labels, symbols)
            })
            .collect();
        let dropped: Vec<&Member> = self.active(active, false).collect();
        let lifted = |cause: Option<Origin>| {
            cause.is_none_or(|origin| {
                dropped.iter().any(|it| matches!(it.part, Part::Withdrawal) && it.origin.same(origin))
            })
        };
        let counts_values = labels.has_min_values() && !cluster.settings.best_effort_min_values;

        let mut found = Vec::new();
        for group in &pool.room.groups {
            let (mut wanted, mut free) = (requests.clone(), true);
            let is_dropped =
                |at: usize| dropped.iter().any(|it| matches!(it.part, Part::Daemon(own) if own == at));
            for &at in group.daemons.iter().filter(|&&at| funnel.class.is_some() && !is_dropped(at)) {
                wanted.add(&cluster.daemons[at].requests);
                free &= port_clash(ports, &cluster.class(cluster.daemons[at].class).ports).is_none();
            }
            let passing = types.intersection(&group.types).filter(|_| free).filter_map(|index| {
                let mut room = all.sizes[index].allocatable.clone();
                for member in &dropped {
                    if let Part::Setting(resource, gain) = &member.part {
                        room.set(*resource, room.get(*resource) + gain[index]);
                    }
                }
                let offers = all.offerings.of(index).iter().filter(|_| wanted.fits_in(&room));
                let usable =
                    offers.filter(|it| open[it.slot as usize] && lifted(it.withdrawn) && lifted(it.unpriced));
                Some((index, usable.min_by_key(|it| it.price)?))
            });
            found.extend(passing.take(if counts_values { usize::MAX } else { most }));
        }
        let mut shown = cluster.supply.none();
        shown.extend(found.iter().map(|&(index, _)| index));
        if counts_values && all.short_of_min_values(&labels, &shown).next().is_some() {
            Vec::new()
        } else {
            found
        }
    }
}

fn members(reasons: Reasons, fatal: usize) -> Vec<Member> {
    let Reasons { cluster, funnel, pool, all, .. } = reasons;
    let steps = &funnel.steps;
    let first = |test: &dyn Fn(&Test) -> bool| steps.iter().position(|step| test(&step.test));
    let mut members = Vec::new();
    for demand in &funnel.demands {
        let is_it = |other: &Demand| other.by == demand.by && other.expression == demand.expression;
        let (step, origin) = match &steps[fatal].test {
            Test::Conflict(demands) if demands[0].key() == demand.key() => (Some(fatal), None),
            Test::UndefinedKey(other) if other.key() == demand.key() => (Some(fatal), None),
            Test::MinValues { key, .. } if *key == demand.key() => {
                (Some(fatal), demand.expression.min_values)
            }
            _ => (first(&|test| matches!(test, Test::Label(it) | Test::Offering(it) if is_it(it))), None),
        };
        let origin = origin.map_or(demand.expression.origin, |it| it.origin);
        members.push(Member { part: Part::Demand(demand), origin, step: step.unwrap_or(0) });
    }
    for (step, own) in steps.iter().enumerate() {
        match own.test {
            Test::Conflict(_)
            | Test::UndefinedKey(_)
            | Test::Label(_)
            | Test::Offering(_)
            | Test::MinValues { .. } => {}
            Test::Sold | Test::Subnet | Test::Available | Test::Priced | Test::Overdrawn => {}
            _ => {
                members.push(Member { part: Part::Test(&own.test, &own.rejected), origin: own.origin, step })
            }
        }
    }
    // A funnel leaves out the steps that reject no type, though they still take offerings.
    let sifting = steps
        .iter()
        .rposition(|it| matches!(it.test, Test::Offering(_) | Test::Label(_)))
        .map_or(0, |at| at + 1);
    let subnets = all.resolved.subnets.first().map_or(Origin::NONE, |it| it.zone.origin);
    let step = first(&|it| matches!(it, Test::Subnet)).unwrap_or(sifting);
    members.push(Member { part: Part::Test(&Test::Subnet, &funnel.survivors), origin: subnets, step });
    for offer in &all.offerings.offers {
        for (origin, priced) in [(offer.withdrawn, false), (offer.unpriced, true)] {
            let known = |it: &Origin| {
                it.same(Origin::NONE) || members.iter().rev().any(|member| member.origin.same(*it))
            };
            if let Some(origin) = origin.filter(|it| !known(it)) {
                let step = first(&|it| {
                    if priced { matches!(it, Test::Priced) } else { matches!(it, Test::Available) }
                });
                members.push(Member { part: Part::Withdrawal, origin, step: step.unwrap_or(sifting) });
            }
        }
    }

    let by_size = |test: &Test| matches!(test, Test::Overdrawn | Test::Resource(..) | Test::HostPort);
    let step = if by_size(&steps[fatal].test) { fatal } else { first(&by_size).unwrap_or(steps.len()) };
    let charged = |at: &usize| pool.room.groups.iter().any(|group| group.daemons.contains(at));
    for at in (0..cluster.daemons.len()).filter(charged) {
        let daemon = &cluster.daemons[at];
        let origin = match steps[fatal].test {
            Test::Resource(resource, _) => request_origin(cluster.class(daemon.class), resource),
            Test::Overdrawn => reasons.overdrawn_type().map_or(Origin::NONE, |index| {
                request_origin(cluster.class(daemon.class), reasons.overdrawn(index))
            }),
            Test::HostPort => cluster.class(daemon.class).ports.first().map_or(Origin::NONE, |it| it.origin),
            _ => Origin::NONE,
        };
        members.push(Member { part: Part::Daemon(at), origin: origin.or(daemon.origin), step });
    }
    members.extend(settings(reasons).into_iter().map(|(part, origin)| Member { part, origin, step }));
    members
}

/// The settings that leave some type less than it would have by default.
fn settings(reasons: Reasons) -> Vec<(Part, Origin)> {
    type Share = fn(&Breakdown) -> At<Quantity>;
    const SHARES: [(Share, i64); 4] = [
        (|it| it.hardware, -1),
        (|it| it.kube_reserved, 1),
        (|it| it.system_reserved, 1),
        (|it| it.eviction, 1),
    ];
    let Reasons { cluster, all, symbols, .. } = reasons;
    let mut plain = ResolvedClass { kubelet: Default::default(), ..all.resolved.clone() };
    (plain.class.block_devices, plain.class.raid0) = (Vec::new(), None);
    let [own, plain] = [&all.resolved, &plain].map(|it| Sizing::new(it, &cluster.settings, symbols));
    let (types, mut found) = (&cluster.supply.catalog.types, Vec::new());
    for (resource, (share, sign)) in
        CORE.into_iter().flat_map(|resource| SHARES.map(|share| (resource, share)))
    {
        let origin = types.first().map_or(Origin::NONE, |info| share(&own.breakdown(info, resource)).origin);
        if origin.same(Origin::NONE) {
            continue;
        }
        let gain = |info| {
            let (own, plain) = (own.breakdown(info, resource), plain.breakdown(info, resource));
            // A smaller disk also has a smaller eviction threshold.
            let eviction = if sign < 0 && own.eviction.origin.same(Origin::NONE) {
                plain.eviction.value - own.eviction.value
            } else {
                Quantity::ZERO
            };
            (Quantity(sign * (share(&own).value - share(&plain).value).0) - eviction).max(Quantity::ZERO)
        };
        let gains: Vec<Quantity> = types.iter().map(gain).collect();
        found.extend(
            gains.iter().any(|it| *it > Quantity::ZERO).then_some((Part::Setting(resource, gains), origin)),
        );
    }
    found
}
