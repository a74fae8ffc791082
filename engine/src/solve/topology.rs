//! Karpenter's topology tallies for one pass.

use alloc::vec::Vec;

use super::form::Form;
use super::group::{Group, Host, Kind, NodeFilter};
use super::rule::{Membership, Rule};
use crate::base::symbol::Sym;
use crate::base::{Map, Set};
use crate::cluster::node::Phase;
use crate::cluster::{ClassId, Cluster, RepellentId, SelectorId};
use crate::manifest::model::Taint;
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::Requirements;

/// Rules with the same identity share a tally, which the first pod to need it sets up. Like
/// Karpenter's, it leaves out `minDomains` and the values of the pod's node constraints.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    kind: Kind,
    key: Sym,
    selector: SelectorId,
    max_skew: u32,
    /// For a spread: its two policies, the keys of each required term, and the tolerations.
    nodes: Option<(bool, bool, Vec<Vec<Sym>>, Tolerance<'a>)>,
}

pub struct Topology<'a> {
    cluster: &'a Cluster,
    groups: Vec<Group<'a>>,
    identities: Map<Identity<'a>, usize>,
    by_selector: Map<SelectorId, Vec<usize>>,
    /// The groups that count the owners of an anti-affinity term.
    repellents: Map<RepellentId, usize>,
    pool_domains: Map<(usize, Sym), Vec<Sym>>,
    node_domains: Map<(Sym, NodeFilter<'a>), Vec<Sym>>,
}

impl<'a> Topology<'a> {
    pub fn new(cluster: &'a Cluster, pending: &[ClassId]) -> Self {
        let mut topology = Self {
            cluster,
            groups: Vec::new(),
            identities: Map::default(),
            by_selector: Map::default(),
            repellents: Map::default(),
            pool_domains: Map::default(),
            node_domains: Map::default(),
        };
        let owned: Set<RepellentId> =
            pending.iter().flat_map(|&id| &cluster.class(id).repellents).copied().collect();
        for id in pending.iter().flat_map(|&class| cluster.selectors.repelling(class)) {
            let repellent = cluster.selectors.repellent(id);
            if topology.repellents.contains_key(&id) || (repellent.nodes.is_empty() && !owned.contains(&id)) {
                continue;
            }
            let mut group = Group::new(Kind::AntiAffinity, repellent.key.value, NodeFilter::default(), 0);
            topology
                .add_pool_domains(&mut group, Some(Tolerance::strict(&cluster.class(repellent.owner).spec)));
            for (&node, &owners) in &repellent.nodes {
                group.count_bound(node, cluster.node(node).labels.get(group.key), owners);
            }
            topology.repellents.insert(id, topology.groups.len());
            topology.groups.push(group);
        }
        topology
    }

    /// The groups that bind a pod in this form. One that is first needed midway through the pass
    /// counts only bound pods, as in Karpenter.
    pub fn enrol(&mut self, form: &Form<'a>) -> Vec<Membership> {
        let (class, selectors) = (form.class, &self.cluster.selectors);
        let mut memberships = Vec::new();
        let mut join = |group, selector, max_skew, origin| {
            let selects_itself = selectors.selects(selector, form.id);
            memberships.push(Membership { group, max_skew, selects_itself, repelled_by: None, origin });
        };
        for &at in &form.stage.spreads {
            let (spread, selector) = (&class.spec.spreads[at], class.spreads[at]);
            let keys = form.required.iter().map(|term| term.iter().map(|(key, _)| key).collect()).collect();
            let (key, max_skew) = (spread.topology_key, spread.max_skew.value);
            let nodes = Some((spread.honor_affinity, spread.honor_taints, keys, form.tolerance()));
            let filter = NodeFilter {
                required: if spread.honor_affinity { form.required.clone() } else { Vec::new() },
                tolerance: spread.honor_taints.then(|| form.tolerance()),
            };
            let (pools, min_domains) = (filter.tolerance, spread.min_domains.map_or(0, |count| count.value));
            let identity = Identity { kind: Kind::Spread, key: key.value, selector, max_skew, nodes };
            join(self.group(identity, filter, min_domains, pools), selector, max_skew, key.origin);
        }
        for (kind, kept, terms, selectors) in [
            (Kind::Affinity, &form.stage.affinity, &class.spec.affinity, &class.affinity),
            (Kind::AntiAffinity, &form.stage.anti_affinity, &class.spec.anti_affinity, &class.anti_affinity),
        ] {
            for (key, selector) in kept.iter().map(|&at| (terms[at].topology_key, selectors[at])) {
                let identity = Identity { kind, key: key.value, selector, max_skew: 0, nodes: None };
                join(
                    self.group(identity, NodeFilter::default(), 0, Some(form.tolerance())),
                    selector,
                    0,
                    key.origin,
                );
            }
        }
        for id in selectors.repelling(form.id) {
            let (Some(&group), repellent) = (self.repellents.get(&id), selectors.repellent(id)) else {
                continue;
            };
            let (repelled_by, origin) = (Some(repellent.owner), repellent.key.origin);
            memberships.push(Membership { group, max_skew: 0, selects_itself: false, repelled_by, origin });
        }
        memberships
    }

    /// With `pools` set, only the pools whose taints it bears supply domains.
    fn group(
        &mut self,
        identity: Identity<'a>,
        filter: NodeFilter<'a>,
        min_domains: u32,
        pools: Option<Tolerance>,
    ) -> usize {
        if let Some(&known) = self.identities.get(&identity) {
            return known;
        }
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let mut group = Group::new(identity.kind, identity.key, filter, min_domains);
        self.add_pool_domains(&mut group, pools);
        if !group.by_host() {
            let domains = self.node_domains.entry((group.key, group.filter.clone())).or_insert_with(|| {
                let nodes = cluster.nodes().map(|(_, node)| node);
                let counted = nodes.filter(|node| {
                    matches!(node.phase, Phase::Starting | Phase::Initialized)
                        && group.filter.passes(node.all_taints(), &node.requirements, symbols)
                });
                counted
                    .filter_map(|node| node.labels.get(group.key))
                    .collect::<Set<Sym>>()
                    .into_iter()
                    .collect()
            });
            group.domains.extend(domains.iter().map(|&domain| (domain, 0)));
        }
        for (&id, presence) in
            cluster.selectors.tally(identity.selector).nodes.iter().filter(|(_, p)| p.running > 0)
        {
            let node = cluster.node(id);
            if group.filter.passes(node.all_taints(), &node.requirements, symbols) {
                group.count_bound(id, node.labels.get(group.key), presence.running);
            }
        }
        let position = self.groups.len();
        self.groups.push(group);
        self.by_selector.entry(identity.selector).or_default().push(position);
        self.identities.insert(identity, position);
        position
    }

    fn add_pool_domains(&mut self, group: &mut Group, tolerance: Option<Tolerance>) {
        let cluster = self.cluster;
        for (position, pool) in cluster.pools.iter().enumerate().filter(|(_, pool)| pool.provisions()) {
            if !group.by_host()
                && tolerance.is_none_or(|it| it.bears_all(&pool.spec.taints, &cluster.symbols))
            {
                let domains = self.pool_domains.entry((position, group.key));
                let domains = domains.or_insert_with(|| cluster.pool_domains(pool, group.key));
                group.domains.extend(domains.iter().map(|&domain| (domain, 0)));
            }
        }
    }

    pub fn rules<'t>(&'t self, form: &'t Form, memberships: &[Membership]) -> Vec<Rule<'t>> {
        let rule = |&it: &Membership| {
            Rule::new(&self.groups[it.group], it, &form.required[0], &self.cluster.symbols)
        };
        memberships.iter().map(rule).collect()
    }

    pub fn record(&mut self, class: ClassId, host: Host, taints: &[Taint], labels: &Requirements) {
        let cluster = self.cluster;
        for &position in
            cluster.selectors.selecting(class).filter_map(|id| self.by_selector.get(&id)).flatten()
        {
            let group = &mut self.groups[position];
            if group.filter.passes(taints, labels, &cluster.symbols) {
                group.count_placed(host, labels);
            }
        }
        for &position in cluster.class(class).repellents.iter().filter_map(|id| self.repellents.get(id)) {
            self.groups[position].count_placed(host, labels);
        }
    }
}
