//! Words for a funnel: a label for each step, and each type's reason for failing it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::funnel::{Demand, Funnel, Party, Standing, Test};
use super::wording;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{names, text};
use crate::cluster::Cluster;
use crate::cluster::pool::Pool;
use crate::logs;
use crate::scheduling::matching::port_clash;
use crate::solve::group::Kind;
use crate::supply::InstanceTypes;
use crate::supply::offerings::{Offer, Slot};

#[derive(Clone, Copy)]
pub struct Reasons<'a> {
    pub cluster: &'a Cluster,
    pub funnel: &'a Funnel,
    pub pool: &'a Pool,
    pub all: &'a InstanceTypes,
    pub symbols: &'a Symbols,
}

pub fn code(test: &Test) -> &'static str {
    match test {
        Test::Unready(_) => "pool-not-ready",
        Test::StaticPool => "static-pool",
        Test::Ignored(_) => "pod-ignored",
        Test::Taint(_) => "taint",
        Test::Conflict(_) => "conflict",
        Test::UndefinedKey(_) => "undefined-label",
        Test::Label(_) => "label-mismatch",
        Test::Unsuited(_) => "unsuited-to-class",
        Test::Sold | Test::Offering(_) => "not-offered",
        Test::Subnet => "no-subnet",
        Test::Available => "unavailable",
        Test::Priced => "no-price",
        Test::Overdrawn | Test::Resource(..) => "too-small",
        Test::HostPort => "host-port",
        Test::Limit(..) => "over-limit",
        Test::Topology(_) => "topology",
        Test::MinValues { .. } => "min-values",
        Test::Image => "no-image",
    }
}

impl<'a> Reasons<'a> {
    pub fn new(cluster: &'a Cluster, funnel: &'a Funnel) -> Self {
        let pool = &cluster.pools[funnel.pool];
        Self { cluster, funnel, pool, all: cluster.types_of(pool), symbols: &cluster.symbols }
    }

    pub fn class_name(&self) -> &'a str {
        &self.symbols[self.all.resolved.class.meta.name]
    }

    fn brief(&self, demand: &Demand) -> String {
        format!(
            "{} {}",
            wording::short_key(demand.key(), self.symbols),
            wording::condition(&demand.expression, self.symbols)
        )
    }

    /// The step in a few words.
    pub fn label(&self, step: usize) -> String {
        let symbols = self.symbols;
        match &self.funnel.steps[step].test {
            Test::Unready(_) => "pool is ready".into(),
            Test::StaticPool => "pool launches nodes for pods".into(),
            Test::Ignored(_) => "Karpenter considers the pod".into(),
            Test::Taint(taint) => format!("tolerates {}", wording::taint(taint, symbols)),
            Test::Conflict(demands) => {
                format!("pod and pool agree on {}", wording::short_key(demands[0].key(), symbols))
            }
            Test::UndefinedKey(demand) => format!("pool defines {}", &symbols[demand.key()]),
            Test::Label(demand) | Test::Offering(demand) => {
                let whose = match demand.by {
                    Party::Pool | Party::Question => "",
                    Party::PoolDefault => "default: ",
                    Party::Pod => "pod: ",
                    Party::Preference => "preferred: ",
                    Party::Volume(_) => "volume: ",
                };
                format!("{whose}{}", self.brief(demand))
            }
            Test::Unsuited(unsuited) => format!("has {}", unsuited.needs),
            Test::Sold => format!("sold in {}", self.cluster.supply.catalog.region),
            Test::Subnet => "sold in a zone with a subnet".into(),
            Test::Available => "offering is available".into(),
            Test::Priced => "price is published".into(),
            Test::Overdrawn => "room for the kubelet and DaemonSets".into(),
            Test::Resource(resource, wanted) => {
                let [wanted] = wording::amounts(*resource, [*wanted], symbols);
                format!("room for {wanted} {}", wording::resource(*resource, symbols))
            }
            Test::HostPort => "host ports are free".into(),
            Test::Limit(remaining, _) => format!("within limits.{}", &symbols[remaining.resource]),
            Test::Topology(standing) => {
                format!("{} on {}", wording::rule(standing.kind), wording::short_key(standing.key, symbols))
            }
            Test::MinValues { key, wanted, .. } => {
                format!("minValues {wanted} on {}", wording::short_key(*key, symbols))
            }
            Test::Image => "an AMI suits it".into(),
        }
    }

    /// Why the step rejects this type, and the line responsible.
    pub fn reason(&self, step: usize, index: usize) -> (String, Origin) {
        let (symbols, own) = (self.symbols, &self.funnel.steps[step]);
        let mut origin = own.origin;
        let message = match &own.test {
            Test::Label(demand) => {
                let (key, values) =
                    (wording::short_key(demand.key(), symbols), self.all.values(index, demand.key()));
                let has = match symbols.sorted(values.iter().copied()).as_slice() {
                    [] => format!("has no {key}"),
                    [""] => format!("{key} is empty"),
                    values => format!("{key} is {}", text::or(values)),
                };
                format!(
                    "{has}; {} {}",
                    wording::party(demand, symbols),
                    wording::condition(&demand.expression, symbols)
                )
            }
            Test::Unsuited(unsuited) => {
                format!("lacks {}, which node class {} needs", unsuited.needs, self.class_name())
            }
            Test::Sold => format!("is not sold in {}", self.cluster.supply.catalog.region),
            Test::Offering(demand) => {
                format!(
                    "{}; {} {}",
                    self.sold(step, &[index], demand.key()),
                    wording::party(demand, symbols),
                    self.brief(demand)
                )
            }
            Test::Subnet => format!("{}; {}", self.sold(step, &[index], names::ZONE), self.subnets()),
            Test::Available => {
                let cause = |(offer, slot): (&Offer, &Slot)| {
                    offer.withdrawn.or(slot.reservation.as_ref().map(|it| it.origin))
                };
                origin = self.lost(step, &[index]).find_map(cause).unwrap_or(origin);
                format!("is unavailable {}", self.places(step, &[index], "and"))
            }
            Test::Priced => {
                origin = self.lost(step, &[index]).find_map(|(offer, _)| offer.unpriced).unwrap_or_default();
                format!(
                    "has no published price {}, so Karpenter will not launch it",
                    self.places(step, &[index], "or")
                )
            }
            Test::Overdrawn => {
                let resource = self.overdrawn(index);
                origin = self.sum_origins(index, resource).into_iter().fold(origin, Origin::or);
                format!("has no {} left: {}", wording::resource(resource, symbols), self.sum(index, resource))
            }
            Test::Resource(resource, wanted) => self.too_small(index, *resource, *wanted),
            Test::HostPort => self.port(index),
            Test::Limit(remaining, _)
                if remaining.resource != names::NODES
                    && remaining.quantity >= Quantity::ZERO
                    && self.pool.spec.shut.is_none() =>
            {
                let (resource, capacity) = (remaining.resource, &self.all.sizes[index].capacity);
                let [has, left] =
                    wording::amounts(resource, [capacity.get(resource), remaining.quantity], symbols);
                format!("has {has} {}; the pool's limit leaves {left}", wording::resource(resource, symbols))
            }
            Test::Image => format!("no AMI of node class {} suits it", self.class_name()),
            _ => self.whole(step).unwrap_or_default(),
        };
        (message, origin)
    }

    /// The reason, for a step that treats every type alike.
    pub fn whole(&self, step: usize) -> Option<String> {
        let symbols = self.symbols;
        Some(match &self.funnel.steps[step].test {
            Test::Unready(why) => {
                format!("the pool is not ready: {}", wording::unready(why, self.cluster, self.pool))
            }
            Test::StaticPool => "the pool is static (it has replicas), so it never grows for a pod".into(),
            Test::Ignored(why) => wording::ignored(why, symbols),
            Test::Taint(taint) => {
                format!("the pod does not tolerate the pool's taint {}", wording::taint(taint, symbols))
            }
            Test::Conflict(demands) => {
                let (last, earlier) = demands.split_last()?;
                let others = earlier.iter().map(|it| {
                    format!("{} {}", wording::party(it, symbols), wording::condition(&it.expression, symbols))
                });
                match (last.by, earlier) {
                    (_, []) => format!("{}, which no new node has", wording::demand(last, symbols)),
                    _ if self.pool.requirements.get(last.key()).is_some_and(|it| it.is_absent())
                        && earlier.len() > 1 =>
                    {
                        let own = earlier.iter().map(|it| wording::condition(&it.expression, symbols));
                        format!(
                            "{}, but the pool's own {} leave that key no value",
                            wording::demand(last, symbols),
                            text::and(own)
                        )
                    }
                    (Party::Question, _) => text::and(earlier.iter().map(|it| wording::demand(it, symbols))),
                    _ => format!("{}, but {}", wording::demand(last, symbols), text::and(others)),
                }
            }
            Test::UndefinedKey(wanted) => {
                format!("{}, but the pool has no such label or requirement", wording::demand(wanted, symbols))
            }
            Test::Limit(..) if let Some(why) = self.pool.spec.shut => logs::wording::shut(why).into(),
            Test::Limit(remaining, limit) => {
                let [used, limit] =
                    wording::amounts(remaining.resource, [*limit - remaining.quantity, *limit], symbols);
                format!(
                    "the pool's nodes use {used} of its limit of {limit} {}",
                    wording::resource(remaining.resource, symbols)
                )
            }
            Test::Topology(standing) => self.topology(standing),
            Test::MinValues { key, wanted, shown } => {
                format!(
                    "the types that are left show {} of {}, and minValues asks for {wanted}",
                    text::count(*shown, "value"),
                    &symbols[*key]
                )
            }
            _ => return None,
        })
    }

    fn topology(&self, standing: &Standing) -> String {
        let symbols = self.symbols;
        let is_own = standing.repelled_by.is_none_or(|owner| Some(owner) == self.funnel.class);
        let (whose, owner) = if is_own { ("the", "the pod") } else { ("another pod's", "that pod") };
        let rule = format!("{whose} {} on {}", wording::rule(standing.kind), &symbols[standing.key]);
        let open = text::or(standing.open.iter().map(|&domain| &symbols[domain]));
        match (standing.kind, standing.domains.is_empty(), standing.open.is_empty()) {
            (Kind::Affinity, ..) if standing.key == names::HOSTNAME => {
                format!("{rule} needs a node that already has a matching pod")
            }
            _ if standing.undefined => format!("{rule} needs that label, and the pool does not define it"),
            _ if let Some(taint) = &standing.shut_out_by => format!(
                "{rule} knows no free domain: Karpenter takes its domains only from pools whose taints {owner} tolerates, and this one has {}",
                wording::taint(taint, symbols)
            ),
            (_, true, _) if names::unalias(standing.key) != standing.key => format!(
                "{rule} has no domain, since Karpenter does not translate a deprecated topologyKey; use {}",
                &symbols[names::unalias(standing.key)]
            ),
            (_, true, _) => format!("{rule} has no domain that the pod allows"),
            (Kind::Spread, _, true) => format!(
                "{rule} has {}, fewer than minDomains {}, so each takes at most maxSkew {}",
                text::count(standing.domains.len(), "domain"),
                standing.min_domains,
                standing.max_skew,
            ),
            (Kind::Spread, _, false) => {
                let least = standing.domains.iter().map(|&(_, count)| count).min();
                let emptiest = standing.domains.iter().filter(|&&(_, count)| Some(count) == least);
                format!(
                    "{rule} (maxSkew {}) sends the next pod to {}",
                    standing.max_skew,
                    text::list(emptiest.map(|&(it, _)| &symbols[it]), 3, "or")
                )
            }
            (Kind::Affinity, _, true) => format!("{rule} matches no pod in a domain that the pod allows"),
            (Kind::AntiAffinity, _, true) => {
                format!(
                    "{rule} leaves no domain: a matching pod is in {}",
                    text::and(standing.domains.iter().map(|&(it, _)| &symbols[it]))
                )
            }
            (_, _, false) => format!("{rule} allows only {open}"),
        }
    }

    /// The offers of these types that the step took.
    fn lost(&self, step: usize, types: &[usize]) -> impl Iterator<Item = (&'a Offer, &'a Slot)> {
        let (offerings, taken_by) = (&self.all.offerings, &self.funnel.taken_by);
        let positions = types.iter().flat_map(|&index| offerings.range(index));
        let offers = positions
            .filter(move |&at| taken_by[at].map(usize::from) == Some(step))
            .map(|at| &offerings.offers[at]);
        offers.map(|offer| (offer, offerings.slot(offer)))
    }

    /// What was still on offer when the step came, in terms of one key.
    pub fn sold(&self, step: usize, types: &[usize], key: Sym) -> String {
        let mut values = self.symbols.sorted(self.lost(step, types).filter_map(|(_, slot)| slot.label(key)));
        let zones = &self.cluster.supply.zones;
        let is_local =
            |value: &&str| self.symbols.find(value).and_then(|it| zones.find(it)).is_some_and(|it| it.local);
        let local = format!("{} Local Zones", values.iter().copied().filter(is_local).count());
        if values.len() > 3 && values.iter().copied().filter(is_local).nth(1).is_some() {
            values.retain(|value| !is_local(value));
            values.push(&local);
        }
        let offerings = &self.all.offerings;
        let mut takers = types.iter().flat_map(|&index| &self.funnel.taken_by[offerings.range(index)]);
        let narrowed = if takers.any(|&taker| taker.map(usize::from) != Some(step)) {
            ", within the other requirements,"
        } else {
            ""
        };
        match (key, values.is_empty()) {
            (_, true) => "is in none of the node class's capacity reservations".into(),
            (names::ZONE | names::ZONE_ID, _) => format!("is sold{narrowed} only in {}", text::and(values)),
            (names::CAPACITY_TYPE, _) => format!("is sold{narrowed} only as {}", text::and(values)),
            _ => format!(
                "is reserved only with {} {}",
                wording::short_key(key, self.symbols),
                text::or(values)
            ),
        }
    }

    /// As in `as spot in eu-north-1-cph-1a`.
    pub fn places(&self, step: usize, types: &[usize], conjunction: &str) -> String {
        let values =
            |key| self.symbols.sorted(self.lost(step, types).filter_map(|(_, slot)| slot.label(key)));
        let [kinds, zones] =
            [names::CAPACITY_TYPE, names::ZONE].map(|key| text::list(values(key), 5, conjunction));
        let mut outages = Vec::new();
        for outage in self.lost(step, types).filter_map(|(_, slot)| slot.outage(&self.cluster.supply)) {
            if !outages.contains(&outage) {
                outages.push(outage);
            }
        }
        let why = if outages.is_empty() { String::new() } else { format!(" ({})", text::or(outages)) };
        format!("as {kinds} in {zones}{why}")
    }

    /// What keeps the pod from the offer at this position, in a few words.
    pub fn why_not_offering(&self, at: usize) -> Option<(String, Origin)> {
        let (step, offer) = (usize::from(self.funnel.taken_by[at]?), &self.all.offerings.offers[at]);
        let slot = self.all.offerings.slot(offer);
        // The funnel leaves out a step that rejects no type, so the offer has to speak for itself.
        Some(match self.funnel.steps.get(step).map(|it| (&it.test, it.origin)) {
            _ if !slot.has_subnet => ("no subnet".into(), Origin::NONE),
            Some((Test::Offering(demand), origin)) => {
                (format!("{} {}", wording::party(demand, self.symbols), self.brief(demand)), origin)
            }
            Some((Test::Topology(_), origin)) => (format!("closed by the {}", self.label(step)), origin),
            _ if let Some(origin) = offer.withdrawn => {
                (slot.outage(&self.cluster.supply).unwrap_or("unavailable").into(), origin)
            }
            _ if let Some(origin) = offer.unpriced => ("no published price".into(), origin),
            _ => ("the reservation is used up".into(), Origin::NONE),
        })
    }

    pub fn subnets(&self) -> String {
        let resolved = &self.all.resolved;
        let zones = text::and(self.symbols.sorted(resolved.subnets.iter().map(|subnet| subnet.zone.value)));
        let verb = if resolved.subnets_assumed { "is assumed to have" } else { "has" };
        format!("node class {} {verb} subnets only in {zones}", self.class_name())
    }

    fn too_small(&self, index: usize, resource: Sym, wanted: Quantity) -> String {
        let daemons = self.pool.room.group_of(index).requests.get(resource);
        let has = self.all.sizes[index].allocatable.get(resource);
        let [needs, has, own, theirs] =
            wording::amounts(resource, [wanted + daemons, has, wanted, daemons], self.symbols);
        let split = if daemons == Quantity::ZERO {
            String::new()
        } else {
            format!(" ({own} for the pod, {theirs} for DaemonSets)")
        };
        format!("needs {needs} {}, has {has}{split}", wording::resource(resource, self.symbols))
    }

    pub fn port(&self, index: usize) -> String {
        let ports = self.funnel.class.map_or(&[][..], |class| &self.cluster.class(class).ports);
        let daemons = self.pool.room.group_of(index).daemons.iter().map(|&at| &self.cluster.daemons[at]);
        let mut clashes =
            daemons.filter_map(|it| Some((port_clash(ports, &self.cluster.class(it.class).ports)?, it.name)));
        match clashes.next() {
            Some((port, name)) => {
                format!("host port {} is taken by DaemonSet {}", port.port, &self.symbols[name])
            }
            None => "a host port is taken by a DaemonSet".into(),
        }
    }
}
