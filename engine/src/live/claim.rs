//! A NodeClaim that exists, in the engine's terms.

use alloc::vec::Vec;

use super::market::{NoFleet, Request};
use super::resources;
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::cluster::Cluster;
use crate::cluster::node::{Launch, Node};
use crate::cluster::pool::Pool;
use crate::manifest::model::{Expression, Label, Labels, Operator};
use crate::report::Requirement;
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::Resources;
use crate::solve::launch;
use crate::solve::written::Fault;
use crate::supply::InstanceTypes;
use crate::supply::offerings::{Offer, Slot, is_offering_key};

pub(super) struct Claim {
    /// Its own pool if that still has its class, or else any that does.
    pool: usize,
    labels: Labels,
    pub requirements: Requirements,
    pub requests: Resources,
}

impl Claim {
    pub fn read(cluster: &mut Cluster, request: &Request) -> Result<Self, NoFleet> {
        let symbols = &mut cluster.symbols;
        let labels: Labels = (request.labels.iter())
            .map(|(key, value)| Label {
                key: symbols.intern(key),
                value: symbols.intern(value),
                origin: Origin::NONE,
            })
            .collect();
        let expressions = (request.requirements.iter())
            .map(|it| expression(it, symbols).ok_or_else(|| NoFleet::BadRequirement(it.key.clone())))
            .collect::<Result<Vec<_>, _>>()?;
        let requirements = Requirements::from_labels(&labels, symbols).with(&expressions, symbols);
        let (requests, class) = (resources(&request.requests, symbols), symbols.intern(&request.node_class));

        let has_class = |pool: &Pool| {
            let resolved = &cluster.types_of(pool).resolved;
            !resolved.assumed && resolved.class.meta.name == class
        };
        let pools = cluster.pools.iter().enumerate().filter(|(_, pool)| has_class(pool));
        let pool = pools.min_by_key(|(_, pool)| labels.get(names::NODE_POOL) != Some(pool.name()));
        let (pool, _) = pool.ok_or_else(|| NoFleet::NoClass(request.node_class.clone()))?;
        Ok(Self { pool, labels, requirements, requests })
    }

    pub fn types<'a>(&self, cluster: &'a Cluster) -> &'a InstanceTypes {
        cluster.types_of(&cluster.pools[self.pool])
    }

    /// What CreateFleet is offered, cheapest first. Never empty.
    pub fn offers<'a>(&self, cluster: &'a Cluster) -> Result<Vec<(usize, &'a Offer)>, NoFleet> {
        let (pool, all, symbols) = (&cluster.pools[self.pool], self.types(cluster), &cluster.symbols);
        let mut types = cluster.supply.those(|index| {
            let allocatable = &all.sizes[index].allocatable;
            allocatable.first_negative().is_none() && self.requests.fits_in(allocatable)
        });
        all.narrow(&Requirements::default(), &self.requirements, cluster.taken(), &mut types, symbols);
        let offers = launch::open_offers(cluster, pool, &self.requirements, &types);
        let fleet =
            launch::fleet(cluster, pool, &self.requirements, offers).map_err(|fault| match fault {
                Fault::MinValuesAtLaunch(key) => NoFleet::MinValues(symbols[key].into()),
                Fault::NoImage => NoFleet::NoImage,
                _ => NoFleet::NoOffering,
            })?;
        let offer = |&(index, slot): &(u32, u32)| {
            Some((index as usize, all.offerings.of(index as usize).iter().find(|it| it.slot == slot)?))
        };
        Ok(fleet.0.iter().filter_map(offer).collect())
    }

    /// The first of a type's values for a label that the claim allows.
    pub fn value(&self, cluster: &Cluster, index: usize, key: Sym) -> Option<Sym> {
        let allowed =
            |value: &Sym| self.requirements.get(key).is_none_or(|it| it.allows(*value, &cluster.symbols));
        self.types(cluster).values(index, key).iter().copied().find(allowed)
    }

    /// Only its labels and its size.
    pub fn node(&self, cluster: &Cluster, index: usize, slot: Option<&Slot>) -> Node {
        let (all, mut labels) = (self.types(cluster), Labels::default());
        let keys = all.labels(index).map(|(key, _)| key).filter(|&key| !is_offering_key(key));
        let of_type = keys.filter_map(|key| Some((key, self.value(cluster, index, key)?)));
        of_type
            .chain(slot.into_iter().flat_map(Slot::labels))
            .for_each(|(key, value)| labels.set(key, value));
        self.labels.iter().for_each(|&label| labels.insert(label));
        let mut size = all.sizes[index].clone();
        // EFA interfaces are attached only on request.
        if self.requests.get(names::EFA) == Quantity::ZERO && all.resolved.class.network_interfaces.is_empty()
        {
            size.capacity.set(names::EFA, Quantity::ZERO);
            size.allocatable.set(names::EFA, Quantity::ZERO);
        }
        Node { labels, capacity: size.capacity, allocatable: size.allocatable, ..Node::default() }
    }
}

/// The node that the cheapest of the claim's fleet would be, and the pool whose types it has.
pub(super) fn likely_node(cluster: &mut Cluster, request: &Request) -> Option<(usize, Node)> {
    let claim = Claim::read(cluster, request).ok()?;
    let (index, offer) = claim.offers(cluster).ok()?[0];
    let slot = claim.types(cluster).offerings.slot(offer);
    let reservation = slot.reservation.as_ref().map(|it| it.id);
    let most_cpus = cluster.supply.catalog.types[index].vcpus;
    let launch =
        Launch { price: offer.price, price_source: offer.source, reservation, candidates: 1, most_cpus };
    Some((claim.pool, Node { launch: Some(launch), ..claim.node(cluster, index, Some(slot)) }))
}

fn expression(requirement: &Requirement, symbols: &mut Symbols) -> Option<Expression> {
    let is_bound = matches!(&requirement.values[..], [value] if value.parse::<i64>().is_ok());
    let operator = match requirement.operator.as_str() {
        "In" => Operator::In,
        "NotIn" => Operator::NotIn,
        "Exists" => Operator::Exists,
        "DoesNotExist" => Operator::DoesNotExist,
        "Gt" if is_bound => Operator::Gt,
        "Lt" if is_bound => Operator::Lt,
        "Gte" if is_bound => Operator::Gte,
        "Lte" if is_bound => Operator::Lte,
        _ => return None,
    };
    Some(Expression {
        key: At::assumed(symbols.intern(&requirement.key)),
        operator,
        values: requirement.values.iter().map(|it| At::assumed(symbols.intern(it))).collect(),
        min_values: requirement.min_values.map(At::assumed),
        origin: Origin::NONE,
    })
}
