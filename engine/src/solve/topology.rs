//! Karpenter's topology tallies for one pass.

use alloc::vec::Vec;

use super::form::Form;
use super::group::{Group, Host, Kind, NodeFilter};
use super::rule::{Membership, Rule};
use crate::base::order::Order;
use crate::base::origin::At;
use crate::base::symbol::Sym;
use crate::base::table::Table;
use crate::base::{Map, names};
use crate::cluster::node::Phase;
use crate::cluster::{ClassId, Cluster, RepellentId, SelectorId};
use crate::manifest::model::Taint;
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::Requirements;

/// Rules with the same identity and selector share a tally, which the first pod to need it sets up.
/// Like Karpenter's, it leaves out `minDomains` and the values of the pod's node constraints.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    kind: Kind,
    key: Sym,
    max_skew: u32,
    /// For a spread: its two policies, the keys of each required term, and the tolerations.
    nodes: Option<(bool, bool, Vec<Vec<Sym>>, Tolerance<'a>)>,
}

/// One rule of a form, less its selector, and so the same for all of a kin.
pub struct Term {
    kind: Kind,
    /// Its position among the spec's rules of that kind.
    at: usize,
    key: At<Sym>,
    max_skew: u32,
    min_domains: u32,
    identity: usize,
    /// For a group that it sets up: the position of its filter, and the domains that it starts with.
    filter: Option<usize>,
    domains: Vec<(Sym, u32)>,
}

/// Where a table holds a group, it holds the group's position plus one.
pub struct Topology<'a> {
    cluster: &'a Cluster,
    groups: Vec<Group<'a>>,
    /// For each group: its filter, unless that passes all, and the previous group of its selector.
    links: Vec<(Option<usize>, usize)>,
    filters: Vec<NodeFilter<'a>>,
    identities: Map<Identity<'a>, usize>,
    /// By identity and selector.
    known: Table,
    /// The last group of each selector that matches anything.
    by_selector: Table,
    /// The groups that count the owners of an anti-affinity term.
    repellents: Table,
    pool_domains: Map<(usize, Sym), Vec<Sym>>,
    node_domains: Map<(Sym, NodeFilter<'a>), Vec<Sym>>,
}

impl<'a> Topology<'a> {
    pub fn new(cluster: &'a Cluster, pending: &[ClassId]) -> Self {
        let mut topology = Self {
            cluster,
            groups: Vec::new(),
            links: Vec::new(),
            filters: Vec::new(),
            identities: Map::default(),
            known: Table::default(),
            by_selector: Table::default(),
            repellents: Table::default(),
            pool_domains: Map::default(),
            node_domains: Map::default(),
        };
        let (selectors, mut owned) = (&cluster.selectors, Table::default());
        for &class in pending {
            for id in &cluster.class(class).repellents {
                owned.set(0, id.index(), 1);
            }
        }
        for &class in pending {
            for &selector in selectors.matching(class) {
                let tally = selectors.tally(selector);
                for &id in &tally.repellents {
                    if !tally.selector.missing
                        && topology.repellents.get(0, id.index()) == 0
                        && (owned.get(0, id.index()) != 0 || !selectors.repellent(id).nodes.is_empty())
                    {
                        topology.add_repellent(id);
                    }
                }
            }
        }
        topology
    }

    fn add_repellent(&mut self, id: RepellentId) {
        let cluster = self.cluster;
        let repellent = cluster.selectors.repellent(id);
        let tolerance = Tolerance::strict(&cluster.class(repellent.owner).spec);
        let domains = self.domains(repellent.key.value, Some(tolerance), None);
        let mut group = Group::new(Kind::AntiAffinity, repellent.key.value, 0, domains, &cluster.symbols);
        for (&node, &owners) in &repellent.nodes {
            group.count_bound(node, cluster.node(node), owners);
        }
        self.groups.push(group);
        self.links.push((None, 0));
        self.repellents.set(0, id.index(), self.groups.len());
    }

    /// The groups that bind a pod in this form.
    pub fn enrol(&mut self, form: &Form<'a>) -> Vec<Membership> {
        let terms = self.terms(form);
        self.join(&terms, form.id)
    }

    pub fn terms(&mut self, form: &Form<'a>) -> Vec<Term> {
        let (spec, mut terms) = (&form.class.spec, Vec::new());
        for &at in &form.stage.spreads {
            let spread = &spec.spreads[at];
            let keys = form.required.iter().map(|term| term.iter().map(|(key, _)| key).collect()).collect();
            let (key, max_skew) = (spread.topology_key, spread.max_skew.value);
            let nodes = Some((spread.honor_affinity, spread.honor_taints, keys, form.tolerance()));
            let narrows = spread.honor_affinity && form.required.iter().all(|it| it.iter().next().is_some());
            let filter = NodeFilter {
                required: if narrows { form.required.clone() } else { Vec::new() },
                tolerance: spread.honor_taints.then(|| form.tolerance()),
            };
            let identity = Identity { kind: Kind::Spread, key: key.value, max_skew, nodes };
            let mut term = self.term(identity, at, key, filter.tolerance, filter);
            term.min_domains = spread.min_domains.map_or(0, |count| count.value);
            terms.push(term);
        }
        for (kind, kept, all) in [
            (Kind::Affinity, &form.stage.affinity, &spec.affinity),
            (Kind::AntiAffinity, &form.stage.anti_affinity, &spec.anti_affinity),
        ] {
            for &at in kept {
                let key = all[at].topology_key;
                let identity = Identity { kind, key: key.value, max_skew: 0, nodes: None };
                terms.push(self.term(identity, at, key, Some(form.tolerance()), NodeFilter::default()));
            }
        }
        terms
    }

    fn term(
        &mut self,
        identity: Identity<'a>,
        at: usize,
        key: At<Sym>,
        pools: Option<Tolerance>,
        filter: NodeFilter<'a>,
    ) -> Term {
        let (kind, max_skew, next) = (identity.kind, identity.max_skew, self.identities.len());
        let identity = *self.identities.entry(identity).or_insert(next);
        let domains = self.domains(key.value, pools, Some(&filter));
        let filter = (filter != NodeFilter::default()).then(|| {
            self.filters.push(filter);
            self.filters.len() - 1
        });
        Term { kind, at, key, max_skew, min_domains: 0, identity, filter, domains }
    }

    /// By name, the domains of the nodes that pass `nodes`, and of the pools: with `pools` set, only
    /// of those whose taints it bears.
    fn domains(
        &mut self,
        key: Sym,
        pools: Option<Tolerance>,
        nodes: Option<&NodeFilter<'a>>,
    ) -> Vec<(Sym, u32)> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let (mut domains, mut seen) = (Vec::new(), Table::default());
        if key == names::HOSTNAME {
            return domains;
        }
        let mut add = |found: &[Sym]| {
            for &domain in found {
                if seen.get(0, domain.index()) == 0 {
                    seen.set(0, domain.index(), 1);
                    domains.push((domain, 0));
                }
            }
        };
        for (position, pool) in cluster.pools.iter().enumerate() {
            if pool.provisions() && pools.is_none_or(|it| it.bears_all(&pool.spec.taints, symbols)) {
                add(self
                    .pool_domains
                    .entry((position, key))
                    .or_insert_with(|| cluster.pool_domains(pool, key)));
            }
        }
        if let Some(filter) = nodes {
            let known = self.node_domains.entry((key, filter.clone()));
            add(known.or_insert_with(|| node_domains(cluster, key, filter)));
        }
        domains.order_by_key(|&(domain, _)| &symbols[domain]);
        domains
    }

    /// A group that is first needed midway through the pass counts only bound pods, as in Karpenter.
    pub fn join(&mut self, terms: &[Term], id: ClassId) -> Vec<Membership> {
        let (class, selectors) = (self.cluster.class(id), &self.cluster.selectors);
        let (matching, mut memberships) = (selectors.matching(id), Vec::new());
        for term in terms {
            let selector = match term.kind {
                Kind::Spread => &class.spreads,
                Kind::Affinity => &class.affinity,
                Kind::AntiAffinity => &class.anti_affinity,
            }[term.at];
            let group = match self.known.get(term.identity, selector.index()) {
                0 => self.add_group(term, selector),
                known => known - 1,
            };
            let (max_skew, origin) = (term.max_skew, term.key.origin);
            let selects_itself = selectors.selects(selector, id);
            memberships.push(Membership { group, max_skew, selects_itself, repelled_by: None, origin });
        }
        for &selector in matching {
            for &id in &selectors.tally(selector).repellents {
                let Some(group) = self.repellents.get(0, id.index()).checked_sub(1) else { continue };
                let repellent = selectors.repellent(id);
                let (repelled_by, origin) = (Some(repellent.owner), repellent.key.origin);
                memberships.push(Membership {
                    group,
                    max_skew: 0,
                    selects_itself: false,
                    repelled_by,
                    origin,
                });
            }
        }
        memberships
    }

    fn add_group(&mut self, term: &Term, selector: SelectorId) -> usize {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let tally = cluster.selectors.tally(selector);
        let mut group =
            Group::new(term.kind, term.key.value, term.min_domains, term.domains.clone(), symbols);
        for (&id, presence) in &tally.nodes {
            let node = cluster.node(id);
            let passes = |at: usize| self.filters[at].passes_node(node, symbols);
            if presence.running > 0 && term.filter.is_none_or(passes) {
                group.count_bound(id, node, presence.running);
            }
        }
        self.groups.push(group);
        self.links.push((term.filter, self.by_selector.get(0, selector.index())));
        self.known.set(term.identity, selector.index(), self.groups.len());
        if !tally.selector.missing {
            self.by_selector.set(0, selector.index(), self.groups.len());
        }
        self.groups.len() - 1
    }

    pub fn rules<'t>(&'t self, form: &'t Form, memberships: &[Membership]) -> Vec<Rule<'t>> {
        let mut rules = Vec::with_capacity(memberships.len());
        for it in memberships {
            rules.push(Rule::new(&self.groups[it.group], it, &form.required[0], &self.cluster.symbols));
        }
        rules
    }

    pub fn record(&mut self, class: ClassId, host: Host, taints: &[Taint], labels: &Requirements) {
        let cluster = self.cluster;
        for selector in cluster.selectors.matching(class) {
            let mut next = self.by_selector.get(0, selector.index());
            while next != 0 {
                let (filter, previous) = self.links[next - 1];
                let passes = match filter {
                    Some(at) => self.filters[at].passes(taints, labels, &cluster.symbols),
                    None => true,
                };
                if passes {
                    self.groups[next - 1].count_placed(host, labels);
                }
                next = previous;
            }
        }
        for id in &cluster.class(class).repellents {
            if let Some(group) = self.repellents.get(0, id.index()).checked_sub(1) {
                self.groups[group].count_placed(host, labels);
            }
        }
    }
}

fn node_domains(cluster: &Cluster, key: Sym, filter: &NodeFilter) -> Vec<Sym> {
    let (mut domains, mut seen) = (Vec::new(), Table::default());
    for (_, node) in cluster.nodes() {
        if matches!(node.phase, Phase::Starting | Phase::Initialized)
            && let Some(domain) = node.labels.get(key)
            && seen.get(0, domain.index()) == 0
            && filter.passes_node(node, &cluster.symbols)
        {
            seen.set(0, domain.index(), 1);
            domains.push(domain);
        }
    }
    domains
}
