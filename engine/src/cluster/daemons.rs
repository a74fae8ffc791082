//! DaemonSets: the room that Karpenter sets aside for them.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::class::{ports_of, requests_of};
use super::node::Node;
use super::pool::Pool;
use super::{ClassId, Cluster, PodId};
use crate::base::Map;
use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{ContainerRole, HostPort, PodSpec};
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::Resources;
use crate::supply::TypeSet;

#[derive(Clone, Debug)]
pub struct Daemon {
    pub name: Sym,
    pub origin: Origin,
    /// Of the pods that the DaemonSet controller creates.
    pub class: ClassId,
    /// What Karpenter goes by: a live pod's spec if there is one, else the bare template.
    pub spec: Arc<PodSpec>,
    pub requests: Resources,
    /// Its `nodeSelector` with each required term.
    alternatives: Vec<Requirements>,
    /// The first alternative that Karpenter has not discarded by the time it looks at nodes.
    pub(super) term: usize,
    pub rollout: Option<Rollout>,
}

/// The replacement of a DaemonSet's given pods, which are of an earlier template.
#[derive(Clone, Debug)]
pub struct Rollout {
    pub old: Vec<PodId>,
    /// A new pod starts beside the old one.
    pub surges: bool,
    /// `maxSurge` if it surges, else `maxUnavailable`.
    pub at_once: usize,
}

impl Daemon {
    pub fn new(name: Sym, origin: Origin, class: ClassId, spec: Arc<PodSpec>, symbols: &Symbols) -> Self {
        let alternatives = alternatives(&spec, symbols);
        Self { name, origin, class, requests: requests_of(&spec), spec, alternatives, term: 0, rollout: None }
    }
}

/// A pod's `nodeSelector` with each of its required terms, or alone if it has none.
pub fn alternatives(spec: &PodSpec, symbols: &Symbols) -> Vec<Requirements> {
    let selector = Requirements::from_labels(&spec.node_selector, symbols);
    match spec.required_terms.as_slice() {
        [] => alloc::vec![selector],
        terms => terms.iter().map(|term| selector.clone().with(&term.expressions, symbols)).collect(),
    }
}

/// The types of a pool that are charged for the same DaemonSets.
#[derive(Debug)]
pub struct DaemonGroup {
    pub types: TypeSet,
    /// Positions among the cluster's `daemons`.
    pub daemons: Vec<usize>,
    pub requests: Resources,
    pub ports: Vec<HostPort>,
}

impl Cluster {
    fn counted_daemons(&self) -> impl Iterator<Item = (usize, &Daemon)> {
        let counted = |daemon: &Daemon| daemon.spec.resource_claims.is_none() || !self.settings.ignore_dra;
        self.daemons.iter().enumerate().filter(move |(_, daemon)| counted(daemon))
    }

    /// `terms` holds each DaemonSet's first term still standing. Karpenter discards a term for good
    /// once it fails for one eligible type of one pool, and so undercounts later ones.
    pub(super) fn daemon_groups(
        &self,
        pool: &Pool,
        eligible: &TypeSet,
        terms: &mut [usize],
    ) -> Vec<DaemonGroup> {
        let (types, symbols) = (self.types_of(pool), &self.symbols);
        let mut charged: Vec<Vec<usize>> = alloc::vec![Vec::new(); types.sizes.len()];
        for (position, daemon) in self.counted_daemons() {
            if !Tolerance::lenient(&daemon.spec).bears_all(&pool.spec.taints, symbols) {
                continue;
            }
            let matching = daemon.alternatives.iter().map(|wanted| {
                if !pool.requirements.admits_all(wanted, Undefined::PassesIfWellKnown, symbols) {
                    return self.supply.none();
                }
                let mut matching = self.supply.all();
                wanted.iter().for_each(|(key, constraint)| {
                    types.keep_matching(key, constraint, &mut matching, symbols)
                });
                matching
            });
            let matching: Vec<TypeSet> = matching.collect();
            for (index, daemons) in charged.iter_mut().enumerate() {
                let found = (terms[position]..matching.len()).find(|&term| matching[term].contains(index));
                daemons.extend(found.map(|_| position));
                if pool.provisions() && eligible.contains(index) {
                    terms[position] = found.unwrap_or(matching.len() - 1);
                }
            }
        }

        let mut groups: Vec<DaemonGroup> = Vec::new();
        let mut positions: Map<&[usize], usize> = Map::default();
        for (index, daemons) in charged.iter().enumerate() {
            let position = *positions.entry(daemons).or_insert_with(|| {
                groups.push(self.daemon_group(daemons));
                groups.len() - 1
            });
            groups[position].types.insert(index);
        }
        groups
    }

    fn daemon_group(&self, daemons: &[usize]) -> DaemonGroup {
        let (mut requests, mut ports) = (Resources::default(), Vec::new());
        for daemon in daemons.iter().map(|&position| &self.daemons[position]) {
            requests.add(&daemon.requests);
            ports.extend(ports_of(&daemon.spec, ContainerRole::Regular));
        }
        DaemonGroup { types: self.supply.none(), daemons: daemons.into(), requests, ports }
    }

    /// What Karpenter expects DaemonSets to request on an existing node.
    pub fn expected_daemon_requests(&self, node: &Node) -> Resources {
        let mut expected = Resources::default();
        for (_, daemon) in self.counted_daemons() {
            if Tolerance::lenient(&daemon.spec).bears_all(&node.taints, &self.symbols)
                && node.requirements.admits_all(
                    &daemon.alternatives[daemon.term],
                    Undefined::Fails,
                    &self.symbols,
                )
            {
                expected.add(&daemon.requests);
            }
        }
        expected
    }

    /// From now on Karpenter goes by the DaemonSet's pods. Whether that changes what it sets aside.
    pub fn daemon_is_live(&mut self, position: usize) -> bool {
        let daemon = &self.daemons[position];
        let spec = self.class(daemon.class).spec.clone();
        if Arc::ptr_eq(&spec, &daemon.spec) {
            return false;
        }
        let live = Daemon {
            term: daemon.term,
            rollout: daemon.rollout.clone(),
            ..Daemon::new(daemon.name, daemon.origin, daemon.class, spec, &self.symbols)
        };
        let tolerated = |spec: &PodSpec, pool: &Pool| {
            Tolerance::lenient(spec).bears_all(&pool.spec.taints, &self.symbols)
        };
        let changed = (&live.requests, &live.alternatives) != (&daemon.requests, &daemon.alternatives)
            || self.pools.iter().any(|pool| tolerated(&live.spec, pool) != tolerated(&daemon.spec, pool));
        self.daemons[position] = live;
        changed
    }
}
