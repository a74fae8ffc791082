//! kube-scheduler's topology counts, which differ from Karpenter's: only real nodes make domains.

use alloc::vec::Vec;

use fixedbitset::FixedBitSet;

use super::Filter;
use crate::base::symbol::Sym;
use crate::base::{Map, Set};
use crate::cluster::node::{Node, Phase};
use crate::cluster::{ClassId, Cluster, NodeId, RepellentId, SelectorId};
use crate::manifest::model::{Labels, NodeTerm, PodSpec, Spread, Toleration};
use crate::scheduling::matching::{Tolerance, wants_node};

/// All that decides which nodes count toward a spread.
#[derive(PartialEq, Eq, Hash)]
struct Scope {
    key: Sym,
    /// A node must have the key of every such constraint of the pod.
    all_keys: Vec<Sym>,
    affinity: Option<(Labels, Vec<NodeTerm>)>,
    tolerations: Option<Vec<Toleration>>,
}

struct Counted {
    nodes: FixedBitSet,
    domains: u32,
}

/// Pods by the value of one label of their nodes.
#[derive(Default)]
struct Count {
    key: Sym,
    /// For a spread, its position among the scopes. Affinity counts on all nodes.
    scope: Option<usize>,
    /// Only domains that hold a pod.
    pods: Map<Sym, u32>,
    /// How many domains hold more than 0, 1, 2… pods.
    above: Vec<u32>,
}

impl Count {
    fn add(&mut self, domain: Sym) {
        let count = self.pods.entry(domain).or_default();
        if self.above.len() <= *count as usize {
            self.above.push(0);
        }
        self.above[*count as usize] += 1;
        *count += 1;
    }

    fn at(&self, node: &Node) -> Option<u32> {
        Some(self.pods.get(&node.labels.get(self.key)?).copied().unwrap_or(0))
    }

    fn least(&self, domains: u32) -> u32 {
        self.above.partition_point(|&holding| holding == domains) as u32
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Selected(SelectorId),
    Owners(RepellentId),
}

#[derive(Clone, Copy)]
enum Test {
    Spread { ceiling: i64, min_domains: u32 },
    Affinity { may_start: bool },
    AntiAffinity,
}

#[derive(Default)]
pub struct Tallies {
    scope_ids: Map<Scope, usize>,
    scopes: Vec<Counted>,
    counts: Vec<Count>,
    by_subject: Map<Subject, Vec<usize>>,
    tests: Map<ClassId, Vec<(usize, Test, Filter)>>,
}

impl Tallies {
    pub fn check(&mut self, cluster: &Cluster, class: ClassId, node: &Node) -> Result<(), Filter> {
        if !self.tests.contains_key(&class) {
            let tests = self.tests_of(cluster, class);
            self.tests.insert(class, tests);
        }
        let tests = &self.tests[&class];
        let is_first = || {
            let mut affinities = tests.iter().filter(|(_, test, _)| matches!(test, Test::Affinity { .. }));
            affinities.all(|&(count, ..)| self.counts[count].pods.is_empty())
        };
        for &(count, test, filter) in tests {
            let count = &self.counts[count];
            let passes = match (test, count.at(node)) {
                (Test::AntiAffinity, here) => here.unwrap_or(0) == 0,
                (_, None) => false,
                (Test::Affinity { may_start }, Some(here)) => here > 0 || (may_start && is_first()),
                (Test::Spread { ceiling, min_domains }, Some(here)) => {
                    let domains = count.scope.map_or(0, |scope| self.scopes[scope].domains);
                    let least = if domains < min_domains { 0 } else { count.least(domains) };
                    i64::from(here) - i64::from(least) <= ceiling
                }
            };
            if !passes {
                return Err(filter);
            }
        }
        Ok(())
    }

    pub fn record(&mut self, cluster: &Cluster, class: ClassId, node: NodeId) {
        let selected = cluster.selectors.selecting(class).map(Subject::Selected);
        let owned = cluster.class(class).repellents.iter().map(|&id| Subject::Owners(id));
        for &count in selected.chain(owned).filter_map(|subject| self.by_subject.get(&subject)).flatten() {
            let count = &mut self.counts[count];
            if count.scope.is_none_or(|scope| self.scopes[scope].nodes.contains(node.index())) {
                cluster.node(node).labels.get(count.key).into_iter().for_each(|domain| count.add(domain));
            }
        }
    }

    fn tests_of(&mut self, cluster: &Cluster, id: ClassId) -> Vec<(usize, Test, Filter)> {
        let (class, selectors) = (cluster.class(id), &cluster.selectors);
        let mut tests = Vec::new();
        for (spread, &selector) in
            class.spec.spreads.iter().zip(&class.spreads).filter(|(spread, _)| spread.hard)
        {
            let (key, scope) = (spread.topology_key, self.scope(cluster, &class.spec, spread));
            let ceiling = i64::from(spread.max_skew.value) - i64::from(selectors.selects(selector, id));
            let test =
                Test::Spread { ceiling, min_domains: spread.min_domains.map_or(1, |count| count.value) };
            let count = self.count(cluster, Subject::Selected(selector), key.value, Some(scope));
            tests.push((count, test, Filter::Spread(key.value, key.origin)));
        }
        // One and the same pod has to match all the affinity terms.
        for term in &class.spec.affinity {
            let Some(selector) = class.companions.filter(|_| term.weight.is_none()) else { continue };
            let (key, test) =
                (term.topology_key, Test::Affinity { may_start: selectors.selects(selector, id) });
            let count = self.count(cluster, Subject::Selected(selector), key.value, None);
            tests.push((count, test, Filter::Affinity(key.value, key.origin)));
        }
        let own = class
            .spec
            .anti_affinity
            .iter()
            .zip(&class.anti_affinity)
            .filter(|(term, _)| term.weight.is_none());
        let own = own.map(|(term, &selector)| (Subject::Selected(selector), term.topology_key));
        let others = selectors.repelling(id).map(|id| (Subject::Owners(id), selectors.repellent(id).key));
        for (subject, key) in own.chain(others) {
            let count = self.count(cluster, subject, key.value, None);
            tests.push((count, Test::AntiAffinity, Filter::AntiAffinity(key.value, key.origin)));
        }
        tests
    }

    fn scope(&mut self, cluster: &Cluster, spec: &PodSpec, spread: &Spread) -> usize {
        let scope = Scope {
            key: spread.topology_key.value,
            all_keys: sibling_keys(spec, spread).collect(),
            affinity: spread
                .honor_affinity
                .then(|| (spec.node_selector.clone(), spec.required_terms.clone())),
            tolerations: spread.honor_taints.then(|| spec.tolerations.clone()),
        };
        *self.scope_ids.entry(scope).or_insert_with(|| {
            let (mut nodes, mut domains) =
                (FixedBitSet::with_capacity(cluster.next_node_id().index()), Set::default());
            for (id, domain) in counted_nodes(cluster, spec, spread) {
                nodes.insert(id.index());
                domains.insert(domain);
            }
            self.scopes.push(Counted { nodes, domains: domains.len() as u32 });
            self.scopes.len() - 1
        })
    }

    fn count(&mut self, cluster: &Cluster, subject: Subject, key: Sym, scope: Option<usize>) -> usize {
        let mut known = self.by_subject.get(&subject).into_iter().flatten();
        if let Some(&position) =
            known.find(|&&at| (self.counts[at].key, self.counts[at].scope) == (key, scope))
        {
            return position;
        }
        let mut count = Count { key, scope, ..Count::default() };
        let mut add = |node: NodeId, pods: u32| {
            let counts = scope.is_none_or(|scope| self.scopes[scope].nodes.contains(node.index()));
            let domain = cluster.node(node).labels.get(key).filter(|_| counts);
            domain.into_iter().for_each(|domain| (0..pods).for_each(|_| count.add(domain)));
        };
        let live = match subject {
            Subject::Owners(id) => {
                cluster.selectors.repellent(id).nodes.iter().for_each(|(&node, &pods)| add(node, pods));
                true
            }
            Subject::Selected(id) => {
                let tally = cluster.selectors.tally(id);
                // To a spread, an empty selector matches no pod, and terminating pods are gone.
                let live = !(tally.selector.missing || (scope.is_some() && tally.selector.is_empty()));
                for (&node, pods) in tally.nodes.iter().filter(|_| live) {
                    add(node, pods.running + if scope.is_none() { pods.terminating } else { 0 });
                }
                live
            }
        };
        if live {
            self.by_subject.entry(subject).or_default().push(self.counts.len());
        }
        self.counts.push(count);
        self.counts.len() - 1
    }
}

fn sibling_keys(spec: &PodSpec, spread: &Spread) -> impl Iterator<Item = Sym> {
    spec.spreads.iter().filter(|other| other.hard == spread.hard).map(|other| other.topology_key.value)
}

/// The nodes that count toward a spread, each with its domain.
fn counted_nodes(cluster: &Cluster, spec: &PodSpec, spread: &Spread) -> impl Iterator<Item = (NodeId, Sym)> {
    cluster.nodes().filter_map(move |(id, node)| {
        let counts = node.phase != Phase::InFlight
            && sibling_keys(spec, spread).all(|key| node.labels.get(key).is_some())
            && (!spread.honor_affinity || wants_node(spec, node.name, &node.labels, &cluster.symbols))
            && (!spread.honor_taints
                || node.all_taints().all(|taint| Tolerance::lenient(spec).bears(taint, &cluster.symbols)));
        Some((id, node.labels.get(spread.topology_key.value).filter(|_| counts)?))
    })
}

/// For one of a class's spreads: each domain that kube-scheduler knows, with its count and the
/// first node that makes it count.
pub fn spread_counts(cluster: &Cluster, class: ClassId, at: usize) -> Map<Sym, (u32, NodeId)> {
    let class = cluster.class(class);
    let tally = cluster.selectors.tally(class.spreads[at]);
    let mut domains: Map<Sym, (u32, NodeId)> = Map::default();
    for (id, domain) in counted_nodes(cluster, &class.spec, &class.spec.spreads[at]) {
        let here = tally.nodes.get(&id).filter(|_| !tally.selector.is_empty()).map_or(0, |pods| pods.running);
        domains.entry(domain).or_insert((0, id)).0 += here;
    }
    domains
}
