//! A NodePool, worked out against its node class and the DaemonSets.

use alloc::vec::Vec;

use super::Cluster;
use super::node::Phase;
use super::room::Room;
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{Amount, ApiVersion, Labels, NodePool};
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::Requirements;
use crate::scheduling::validation::Invalid;
use crate::settings::Settings;
use crate::supply::offerings::Taken;
use crate::supply::{InstanceTypes, Supply, TypeSet};

/// Kubernetes supports no more in a whole cluster.
pub const MOST_STATIC_NODES: u32 = 5000;

/// Why Karpenter skips a pool.
#[derive(Clone, Debug)]
pub enum Unready {
    Invalid(Invalid),
    Deleting,
    /// The name it asks for, and the classes that the input has.
    MissingClass(At<Sym>, Vec<Sym>),
    /// The input has the class, but it could not be read.
    RefusedClass(At<Sym>),
    /// The class's own status says so, with this message.
    ClassNotReady(At<Sym>),
    NoSubnets(Origin),
    MissingPlacementGroup(Origin),
}

#[derive(Debug)]
pub struct Pool {
    pub spec: NodePool,
    /// The input has no pool, and this one stands in.
    pub assumed: bool,
    pub unready: Vec<Unready>,
    /// Its position among the cluster's `instance_types`.
    pub types: usize,
    /// The template's labels, and those that name the pool and its class.
    pub labels: Labels,
    /// From what the user wrote alone. Topology domains come from these.
    pub written: Requirements,
    /// What a new claim starts from.
    pub requirements: Requirements,
    /// The types that a new claim starts from.
    pub eligible: TypeSet,
    pub room: Room,
}

impl Pool {
    /// `eligible` and `room` are set by [`Cluster::refresh_pools`].
    pub fn new(
        spec: NodePool,
        types: usize,
        unready: Vec<Unready>,
        settings: &Settings,
        symbols: &Symbols,
    ) -> Self {
        let expressions = || spec.requirements.iter().chain(&spec.default_requirements);
        let written = Requirements::from_labels(&spec.labels, symbols).with(expressions(), symbols);
        let mut labels = spec.labels.clone();
        labels.set(pool_key(&spec), spec.meta.name);
        if let Some(class) = spec.node_class.filter(|_| settings.since(1, 1)) {
            labels.set(names::NODE_CLASS, class.value);
        }
        let mut requirements = Requirements::from_labels(&labels, symbols).with(expressions(), symbols);
        for (key, value) in SIMULATED {
            requirements.add(key, &Constraint::exactly(value), symbols);
        }
        let (eligible, room) = (TypeSet::new(), Room::default());
        Self { spec, assumed: false, unready, types, labels, written, requirements, eligible, room }
    }

    pub fn name(&self) -> Sym {
        self.spec.meta.name
    }

    pub fn weight(&self) -> u32 {
        self.spec.weight.map_or(0, |weight| weight.value)
    }

    pub fn kind(&self) -> &'static str {
        if self.spec.api.value == ApiVersion::V1alpha5 { "Provisioner" } else { "NodePool" }
    }

    /// Whether Karpenter launches its nodes for pending pods.
    pub fn provisions(&self) -> bool {
        self.unready.is_empty() && self.spec.replicas.is_none()
    }

    /// The types that its requirements allow and that have an available offering.
    pub fn launchable(&self, supply: &Supply, types: &InstanceTypes, symbols: &Symbols) -> TypeSet {
        let mut launchable = supply.those(|index| types.sizes[index].allocatable.first_negative().is_none());
        let (none, taken) = (Requirements::default(), Taken::default());
        types.narrow(&none, &self.requirements, &taken, &mut launchable, symbols);
        types.offerings.keep_offered(&self.requirements, &taken, &mut launchable, symbols);
        launchable
    }
}

/// Labels that a claim is solved with but never written with.
pub const SIMULATED: [(Sym, Sym); 3] = [
    (names::REGISTERED, names::TRUE),
    (names::INITIALIZED, names::TRUE),
    (names::HOSTNAME, names::UNBORN_HOSTNAME),
];

/// The label that names a node's pool.
pub fn pool_key(spec: &NodePool) -> Sym {
    if spec.api.value == ApiVersion::V1alpha5 { names::PROVISIONER_NAME } else { names::NODE_POOL }
}

impl Cluster {
    /// Works out each pool's types and room again, after a change to pools or DaemonSets.
    pub fn refresh_pools(&mut self) {
        let mut terms = alloc::vec![0; self.daemons.len()];
        for index in 0..self.pools.len() {
            let (pool, symbols) = (&self.pools[index], &self.symbols);
            let types = self.types_of(pool);
            let mut eligible = pool.launchable(&self.supply, types, symbols);
            let strict = !self.settings.best_effort_min_values;
            if strict && types.short_of_min_values(&pool.requirements, &eligible).next().is_some() {
                eligible.clear();
            }
            let room = Room::new(types, self.daemon_groups(pool, &eligible, &mut terms));
            (self.pools[index].eligible, self.pools[index].room) = (eligible, room);
        }
        self.daemons.iter_mut().zip(terms).for_each(|(daemon, term)| daemon.term = term);
    }

    /// For each pool, its limits less the capacity of its nodes, or only of those in the input.
    pub fn remaining_limits(&self, count_launched: bool) -> Vec<Vec<Amount>> {
        let mut remaining: Vec<Vec<Amount>> =
            self.pools.iter().map(|pool| pool.spec.limits.clone()).collect();
        for (_, node) in self.nodes() {
            let counts = node.phase != Phase::Deleting && (count_launched || node.launch.is_none());
            let Some(pool) = node.pool.filter(|_| counts) else { continue };
            for limit in &mut remaining[pool] {
                limit.quantity -= if limit.resource == names::NODES {
                    Quantity::ONE
                } else {
                    node.capacity.get(limit.resource)
                };
            }
        }
        remaining
    }

    /// The values of a topology key that a pool makes count, whether or not it can launch there.
    pub fn pool_domains(&self, pool: &Pool, key: Sym) -> Vec<Sym> {
        let (types, all) = (self.types_of(pool), self.supply.all());
        let own = pool.written.get(key);
        let allowed = |value: &Sym| own.is_none_or(|own| own.allows(*value, &self.symbols));
        let mut domains: Vec<Sym> = types.values_among(key, &all).filter(allowed).collect();
        // On a key that no type has, even the values that NotIn excludes count.
        if let Some(own) = own.filter(|own| !own.is_open() || !types.defines(key)) {
            domains.extend(own.named());
        }
        domains
    }
}
