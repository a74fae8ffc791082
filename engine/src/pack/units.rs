//! What each pod needs of a node, so that it is as well off as on the one that Karpenter gave it.

use alloc::vec::Vec;

use super::Batch;
use super::market::{Wish, size_of};
use super::search::{Item, MOST_RESOURCES, Tie};
use crate::base::names;
use crate::base::order::Order as _;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::cluster::class::PodClass;
use crate::cluster::node::Node;
use crate::cluster::{ClassId, Cluster, PodId, SelectorId};
use crate::manifest::model::NodeTerm;
use crate::options::Cheapest;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::{Tolerance, terms_match, wants_node};
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::Resources;
use crate::solve::written::NodeClaim;

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    /// Each pod goes to the heaviest pools that can take it.
    Heaviest,
    /// It stays in pools of the weight that Karpenter gave it.
    AsGiven,
}

/// A spread, an affinity or an anti-affinity. The cap on the selected pods is none for an affinity.
type Rule = (SelectorId, Sym, Option<u32>);

/// A pod, or those of one claim that affinity on the hostname keeps together.
#[derive(Clone, Default)]
pub struct Unit {
    pub pods: Vec<PodId>,
    pub claim: usize,
    pub requests: Resources,
    pub wish: usize,
    pub ties: Vec<Tie>,
}

/// All that is to be packed.
pub struct Order<'a> {
    cluster: &'a Cluster,
    pub units: Vec<Unit>,
    pub wishes: Vec<Wish>,
    pub resources: Vec<Sym>,
    pub counters: usize,
    /// By claim: whether it stays as Karpenter made it.
    pub kept: Vec<bool>,
    pub weights: Weights,
}

/// The units, with those that are alike as one item.
#[derive(Default)]
pub struct Items {
    pub kinds: Vec<Item>,
    /// The last is the first in Karpenter's order.
    pub members: Vec<Vec<usize>>,
}

impl<'a> Order<'a> {
    pub fn empty(cluster: &'a Cluster) -> Self {
        Self {
            cluster,
            units: Vec::new(),
            wishes: Vec::new(),
            resources: Vec::new(),
            counters: 0,
            kept: Vec::new(),
            weights: Weights::AsGiven,
        }
    }

    pub fn new(cluster: &'a Cluster, batch: &Batch, nodes: &[Option<Node>], weights: Weights) -> Self {
        let waiting = batch.placements.iter().map(|it| it.pod).chain(batch.failures.iter().map(|it| it.0));
        let mut classes: Vec<ClassId> = waiting.map(|pod| cluster.pod(pod).class).collect();
        classes.order();
        classes.dedup();
        let mut rules: Vec<Rule> =
            classes.iter().flat_map(|&id| rules_of(cluster, id)).map(|it| it.0).collect();
        rules.order();
        rules.dedup();

        let mut order = Self { weights, ..Self::empty(cluster) };
        let mut reader = Reader { cluster, rules, ports: Vec::new(), weights };
        for (at, (claim, node)) in batch.claims.iter().zip(nodes).enumerate() {
            let is_paid = |node: &&Node| node.launch.as_ref().is_some_and(|it| it.reservation.is_none());
            let read =
                node.as_ref().filter(is_paid).and_then(|node| reader.read(&mut order, at, claim, node));
            order.kept.push(read.is_none());
        }
        // So that a limit knows which pods have no other pool.
        for Wish { pools, labels, .. } in &mut order.wishes {
            pools.retain(|&at| {
                cluster.pools[at].requirements.admits_all(
                    labels,
                    Undefined::PassesIfWellKnown,
                    &cluster.symbols,
                )
            });
        }
        order.counters = reader.rules.len() + reader.ports.len();
        order.list_resources();
        for unit in &order.units {
            order.kept[unit.claim] |= unit.requests.nonzero().any(|it| !order.resources.contains(&it.0));
        }
        order
    }

    pub fn list_resources(&mut self) {
        let mut all = Resources::default();
        self.units.iter().for_each(|unit| all.raise_to(&unit.requests));
        self.resources = all.nonzero().map(|it| it.0).collect();
        self.resources
            .order_by_key(|&it| (!(names::CPU..=names::PODS).contains(&it), &self.cluster.symbols[it]));
        self.resources.truncate(MOST_RESOURCES);
    }

    pub fn wish(&mut self, wish: Wish) -> usize {
        self.wishes.iter().position(|it| *it == wish).unwrap_or_else(|| {
            self.wishes.push(wish);
            self.wishes.len() - 1
        })
    }

    pub fn items(&self) -> Items {
        let is_kept = |unit: &Unit| self.kept.get(unit.claim) == Some(&true);
        let mut units: Vec<(Item, usize)> = Vec::new();
        for (at, unit) in self.units.iter().enumerate().filter(|it| !is_kept(it.1)) {
            let size =
                size_of(self.cluster, &self.resources, &|it| unit.requests.get(it), !self.kept.is_empty());
            units.push((Item { size, count: 0.0, wish: unit.wish, ties: unit.ties.clone() }, at));
        }
        let compare = |(a, _): &(Item, usize), (b, _): &(Item, usize)| {
            (b.size.map(f64::to_bits), a.wish, &a.ties).cmp(&(a.size.map(f64::to_bits), b.wish, &b.ties))
        };
        units.order_by(compare);
        let mut items = Items::default();
        for alike in units.chunk_by(|a, b| compare(a, b).is_eq()) {
            items.kinds.push(Item { count: alike.len() as f64, ..alike[0].0.clone() });
            items.members.push(alike.iter().rev().map(|it| it.1).collect());
        }
        items
    }

    /// The pool keeps Karpenter's claims, and gets no others.
    pub fn leave_alone(&mut self, pool: usize, claims: &[NodeClaim]) {
        self.kept.iter_mut().zip(claims).for_each(|(kept, claim)| *kept |= claim.pool == pool);
        self.wishes.iter_mut().for_each(|wish| wish.pools.retain(|&it| it != pool));
    }

    pub fn give_way(&mut self, items: &Items, homeless: &[bool], options: Cheapest) {
        for (members, _) in items.members.iter().zip(homeless).filter(|it| *it.1) {
            let wish = &self.wishes[self.units[members[0]].wish];
            let looser = wish.loosened(options).map(|wish| self.wish(wish));
            for &unit in members {
                match looser {
                    Some(wish) => self.units[unit].wish = wish,
                    None => self.kept[self.units[unit].claim] = true,
                }
            }
        }
    }
}

/// Each with whether it is required.
pub fn rules_of(cluster: &Cluster, id: ClassId) -> Vec<(Rule, bool)> {
    let (class, mut rules) = (cluster.class(id), Vec::new());
    for (spread, &selector) in class.spec.spreads.iter().zip(&class.spreads) {
        rules.push(((selector, spread.topology_key.value, Some(spread.max_skew.value)), spread.hard));
    }
    for (term, &selector) in class.spec.affinity.iter().zip(&class.affinity) {
        rules.push(((selector, term.topology_key.value, None), term.weight.is_none()));
    }
    for (term, &selector) in class.spec.anti_affinity.iter().zip(&class.anti_affinity) {
        let cap = cluster.selectors.selects(selector, id).into();
        rules.push(((selector, term.topology_key.value, Some(cap)), term.weight.is_none()));
    }
    rules.retain(|it| it.1 || !cluster.settings.ignore_preferences);
    rules
}

/// Pods of one claim that stay together, and the affinities that make them.
#[derive(Default)]
struct Bundle {
    unit: Unit,
    labels: Requirements,
    bonds: Vec<usize>,
}

struct Reader<'a> {
    cluster: &'a Cluster,
    /// Of all the pass's pods, sorted. Each is a counter, and so is each port after them.
    rules: Vec<Rule>,
    ports: Vec<(u16, Sym)>,
    weights: Weights,
}

impl Reader<'_> {
    /// Adds the claim's units. It fails where only Karpenter's own claim is known to suit a pod.
    fn read(&mut self, order: &mut Order, at: usize, claim: &NodeClaim, node: &Node) -> Option<()> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let mut counts = alloc::vec![0; self.rules.len()];
        for &pod in &claim.pods {
            self.selecting(cluster.pod(pod).class).into_iter().for_each(|rule| counts[rule] += 1);
        }
        let mut pods = claim.pods.clone();
        pods.order_by_key(|&pod| cluster.pod(pod).class);
        let mut bundles: Vec<Bundle> = Vec::new();
        let is_alike = |&a: &PodId, &b: &PodId| {
            let [a, b] = [a, b].map(|it| cluster.pod(it));
            a.class == b.class && a.volumes.is_empty() && b.volumes.is_empty()
        };
        for alike in pods.chunk_by(is_alike) {
            let (pod, class) = (cluster.pod(alike[0]), cluster.class_of(alike[0]));
            let mut labels = wanted_labels(cluster, class, node)?;
            let mut unit = Unit { claim: at, requests: class.requests.clone(), ..Unit::default() };
            let volumes = pod.volumes.iter().filter(|it| it.driver == names::EBS_DRIVER).count();
            unit.requests.set(names::EBS_DRIVER, Quantity::units(volumes as i64));

            let repellents = cluster.selectors.repelling(pod.class);
            let mut keys: Vec<Sym> = repellents.map(|id| cluster.selectors.repellent(id).key.value).collect();
            keys.extend(pod.volumes.iter().any(|it| it.sharing.binds()).then_some(names::ZONE));
            let mut roles: Vec<(usize, bool)> =
                self.selecting(pod.class).into_iter().map(|it| (it, false)).collect();
            for (rule, required) in rules_of(cluster, pod.class) {
                let position = self.rules.partition_point(|it| *it < rule);
                let is_unmet = rule.1 == names::HOSTNAME && rule.2.is_some_and(|cap| counts[position] > cap);
                roles.extend((required || !is_unmet).then_some((position, true)));
            }
            let mut bonds = Vec::new();
            for (counter, owns) in roles {
                match self.rules[counter] {
                    (_, names::HOSTNAME, None) => bonds.push(counter),
                    (_, names::HOSTNAME, Some(cap)) => {
                        unit.tie(Tie { counter, cap, adds: (!owns).into(), owns })
                    }
                    (_, key, _) => keys.push(key),
                }
            }
            // Counts by domain stay what they were, so whatever held of them still does.
            for key in keys.into_iter().filter(|&key| key != names::HOSTNAME).map(names::unalias) {
                let solved = claim.shape.solved.get(key);
                (names::is_well_known(key) || solved.is_none_or(|it| !it.is_open())).then_some(())?;
                let domain = node.labels.get(key).or(solved.and_then(Constraint::single));
                labels.add(key, &Constraint::one_of(domain), symbols);
            }
            for port in class.ports.iter().chain(&class.sidecar_ports).map(|it| (it.port, it.protocol)) {
                self.ports.extend((!self.ports.contains(&port)).then_some(port));
                let counter = self.rules.len() + self.ports.iter().position(|&it| it == port)?;
                if unit.ties.iter().all(|it| it.counter != counter) {
                    unit.tie(Tie { counter, cap: 1, adds: 1, owns: true });
                }
            }

            let each =
                |unit: Unit| alike.iter().map(move |&pod| Unit { pods: alloc::vec![pod], ..unit.clone() });
            if bonds.is_empty() {
                unit.wish = order.wish(self.wish(labels, &alike[..1], claim.pool));
                order.units.extend(each(unit));
                continue;
            }
            let mut bundle = Bundle { labels, bonds: bonds.clone(), ..Bundle::default() };
            each(unit).for_each(|unit| bundle.unit.add(&unit));
            for other in bundles.extract_if(.., |other| other.bonds.iter().any(|it| bonds.contains(it))) {
                bundle.unit.add(&other.unit);
                bundle.labels = bundle.labels.joined(&other.labels, symbols).into_owned();
                bundle.bonds.extend(other.bonds);
            }
            bundles.push(bundle);
        }
        for Bundle { unit, labels, .. } in bundles {
            let wish = order.wish(self.wish(labels, &unit.pods, claim.pool));
            order.units.push(Unit { claim: at, wish, ..unit });
        }
        Some(())
    }

    /// The rules that count a pod of this class.
    fn selecting(&self, class: ClassId) -> Vec<usize> {
        let mut found = Vec::new();
        for id in self.cluster.selectors.selecting(class) {
            found.extend(
                self.rules.partition_point(|it| it.0 < id)..self.rules.partition_point(|it| it.0 <= id),
            );
        }
        found
    }

    fn wish(&self, labels: Requirements, pods: &[PodId], given: usize) -> Wish {
        let (cluster, symbols, pools) = (self.cluster, &self.cluster.symbols, &self.cluster.pools);
        let mut wish = Wish { labels, pools: (0..pools.len()).collect(), ..Wish::default() };
        let mut requests = Resources::default();
        for class in pods.iter().map(|&pod| cluster.class_of(pod)) {
            let heeds_preference =
                Tolerance::strict(&class.spec).bears_all(&pools[given].spec.taints, symbols);
            let tolerance = Tolerance { tolerations: &class.spec.tolerations, heeds_preference };
            wish.pools
                .retain(|&at| pools[at].provisions() && tolerance.bears_all(&pools[at].spec.taints, symbols));
            wish.ports.extend(class.ports.iter().chain(&class.sidecar_ports));
            requests.add(&class.requests);
        }
        let takes = |&&at: &&usize| {
            wish.reach(cluster, at, pools[at].eligible.clone()).is_some_and(|(_, mut types)| {
                pools[at].room.keep_fitting(&requests, &mut types);
                !types.is_clear()
            })
        };
        let is_heavier =
            |&&at: &&usize| self.weights == Weights::Heaviest && pools[at].weight() > pools[given].weight();
        let weight = pools[*wish.pools.iter().filter(is_heavier).find(takes).unwrap_or(&given)].weight();
        wish.pools.retain(|&at| pools[at].weight() == weight);
        wish
    }
}

impl Unit {
    fn add(&mut self, other: &Self) {
        self.pods.extend(&other.pods);
        self.requests.add(&other.requests);
        other.ties.iter().for_each(|&tie| self.tie(tie));
    }

    pub fn tie(&mut self, tie: Tie) {
        match self.ties.iter_mut().find(|it| it.counter == tie.counter) {
            Some(known) => (known.adds, known.owns) = (known.adds + tie.adds, known.owns || tie.owns),
            None => self.ties.push(tie),
        }
    }
}

/// Of the pod's alternatives, those that the node meets; and every preference that it meets.
fn wanted_labels(cluster: &Cluster, class: &PodClass, node: &Node) -> Option<Requirements> {
    let (spec, symbols) = (&class.spec, &cluster.symbols);
    let is_met =
        |term: &&NodeTerm| terms_match(core::slice::from_ref(*term), node.name, &node.labels, symbols);
    wants_node(spec, node.name, &node.labels, symbols).then_some(())?;
    let mut terms: Vec<&NodeTerm> = spec.required_terms.iter().find(is_met).into_iter().collect();
    for volume in class.volumes.iter().filter(|it| !it.terms.is_empty()) {
        terms.push(volume.terms.iter().find(is_met)?);
    }
    if !cluster.settings.ignore_preferences {
        terms.extend(spec.preferred_terms.iter().map(|it| &it.1).filter(is_met));
    }
    let selector = Requirements::from_labels(&spec.node_selector, symbols);
    Some(terms.into_iter().fold(selector, |labels, term| labels.with(&term.expressions, symbols)))
}
