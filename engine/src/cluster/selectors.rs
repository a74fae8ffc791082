//! Which classes each pod selector matches, and how many such pods each node holds. Karpenter's and
//! kube-scheduler's topology counts both derive from this.

use alloc::vec::Vec;

use super::class::PodClass;
use super::{ClassId, NodeId, RepellentId, SelectorId};
use crate::base::Map;
use crate::base::order::{Order, position};
use crate::base::origin::At;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{AffinityTerm, Expression, Labels, Operator};
use crate::scheduling::matching::selects;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selector {
    /// Sorted; `None` for all.
    pub namespaces: Option<Vec<Sym>>,
    expressions: Vec<Expression>,
    /// There was no `labelSelector`. That matches nothing, yet Karpenter counts every bound pod of
    /// the namespaces, so that is what the index holds.
    pub missing: bool,
}

impl Selector {
    pub fn new(namespace: Sym, expressions: Option<Vec<Expression>>) -> Self {
        let missing = expressions.is_none();
        let mut expressions = expressions.unwrap_or_default();
        expressions.order_by_key(|expression| expression.key.value);
        expressions.dedup();
        Self { namespaces: Some(alloc::vec![namespace]), expressions, missing }
    }

    pub fn and(mut self, other: Self) -> Self {
        match (&mut self.namespaces, other.namespaces) {
            (Some(own), Some(others)) => own.retain(|namespace| others.contains(namespace)),
            (own @ None, others) => *own = others,
            (Some(_), None) => {}
        }
        self.expressions.extend(other.expressions);
        self.missing |= other.missing;
        self
    }

    pub fn is_empty(&self) -> bool {
        self.expressions.is_empty()
    }

    pub fn matches_labels(&self, labels: &Labels, symbols: &Symbols) -> bool {
        selects(&self.expressions, labels, symbols)
    }

    fn matches(&self, class: &PodClass, symbols: &Symbols) -> bool {
        self.namespaces.as_ref().is_none_or(|namespaces| namespaces.binary_search(&class.namespace).is_ok())
            && self.matches_labels(&class.labels, symbols)
    }

    /// A label that every match has, by which to find candidates.
    fn anchor(&self) -> Option<(Sym, Sym)> {
        self.expressions.iter().find_map(|expression| {
            match (expression.operator, expression.values.as_slice()) {
                (Operator::In, [only]) => Some((expression.key.value, only.value)),
                _ => None,
            }
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    pub running: u32,
    pub terminating: u32,
}

#[derive(Debug)]
pub struct Tally {
    pub selector: Selector,
    /// Only nodes that hold a match.
    pub nodes: Map<NodeId, Presence>,
    /// The anti-affinity terms that use this selector.
    pub repellents: Vec<RepellentId>,
}

/// A required anti-affinity term, seen from the pods that it keeps away.
#[derive(Debug)]
pub struct Repellent {
    pub key: At<Sym>,
    /// The first class to have the term.
    pub owner: ClassId,
    /// How many pods with the term each node holds.
    pub nodes: Map<NodeId, u32>,
}

#[derive(Debug, Default)]
pub struct Selectors {
    /// The labels of every known namespace.
    pub namespaces: Vec<(Sym, Labels)>,
    tallies: Vec<Tally>,
    repellents: Vec<Repellent>,
    ids: Map<Selector, SelectorId>,
    /// By class, sorted.
    matching: Vec<Vec<SelectorId>>,
    by_anchor: Map<Option<(Sym, Sym)>, Vec<SelectorId>>,
    classes_by_label: Map<(Sym, Sym), Vec<ClassId>>,
}

impl Selectors {
    pub fn tally(&self, id: SelectorId) -> &Tally {
        &self.tallies[id.index()]
    }

    pub fn repellent(&self, id: RepellentId) -> &Repellent {
        &self.repellents[id.index()]
    }

    /// In order. It includes those that are `missing`.
    #[inline(always)]
    pub fn matching(&self, class: ClassId) -> &[SelectorId] {
        &self.matching[class.index()]
    }

    /// The selectors that match a pod of this class when it is placed.
    pub fn selecting(&self, class: ClassId) -> impl Iterator<Item = SelectorId> {
        self.matching[class.index()].iter().copied().filter(|&id| !self.tally(id).selector.missing)
    }

    pub fn selects(&self, id: SelectorId, class: ClassId) -> bool {
        let matching = self.matching(class);
        !self.tally(id).selector.missing && position(matching, id.index(), |it| it.index()).is_ok()
    }

    /// The terms that keep a pod of this class away from their owners.
    pub fn repelling(&self, class: ClassId) -> impl Iterator<Item = RepellentId> {
        self.selecting(class).flat_map(|id| self.tally(id).repellents.iter().copied())
    }

    pub(super) fn namespaces_of(&self, term: &AffinityTerm, own: Sym, symbols: &Symbols) -> Option<Vec<Sym>> {
        let mut namespaces: Vec<Sym> = term.namespaces.iter().map(|it| it.value).collect();
        match &term.namespace_selector {
            Some(selector) if selector.expressions.is_empty() => return None,
            Some(selector) => {
                let selected = self
                    .namespaces
                    .iter()
                    .filter(|(_, labels)| selects(&selector.expressions, labels, symbols));
                namespaces.extend(selected.map(|(name, _)| *name));
            }
            None if namespaces.is_empty() => namespaces.push(own),
            None => {}
        }
        namespaces.order();
        namespaces.dedup();
        Some(namespaces)
    }

    /// Also returns, if the selector is new, the classes that it matches, in order.
    pub(super) fn add(
        &mut self,
        selector: Selector,
        classes: &[PodClass],
        symbols: &Symbols,
    ) -> (SelectorId, Vec<ClassId>) {
        if let Some(&known) = self.ids.get(&selector) {
            return (known, Vec::new());
        }
        let id = SelectorId::new(self.tallies.len());
        let mut matched: Vec<ClassId> = match selector.anchor() {
            Some(anchor) => self.classes_by_label.get(&anchor).cloned().unwrap_or_default(),
            None => (0..classes.len()).map(ClassId::new).collect(),
        };
        matched.retain(|class| selector.matches(&classes[class.index()], symbols));
        matched.iter().for_each(|class| self.matching[class.index()].push(id));
        self.by_anchor.entry(selector.anchor()).or_default().push(id);
        self.ids.insert(selector.clone(), id);
        self.tallies.push(Tally { selector, nodes: Map::default(), repellents: Vec::new() });
        (id, matched)
    }

    pub(super) fn add_repellent(
        &mut self,
        selector: SelectorId,
        key: At<Sym>,
        owner: ClassId,
    ) -> RepellentId {
        let known = &mut self.tallies[selector.index()].repellents;
        if let Some(&id) = known.iter().find(|id| self.repellents[id.index()].key == key) {
            return id;
        }
        let id = RepellentId::new(self.repellents.len());
        known.push(id);
        self.repellents.push(Repellent { key, owner, nodes: Map::default() });
        id
    }

    pub(super) fn add_class(&mut self, id: ClassId, class: &PodClass, symbols: &Symbols) {
        let labels = || class.labels.iter().map(|label| (label.key, label.value));
        let anchors = labels().map(Some).chain([None]);
        let candidates = anchors.filter_map(|anchor| self.by_anchor.get(&anchor)).flatten().copied();
        let mut matching: Vec<SelectorId> =
            candidates.filter(|&s| self.tally(s).selector.matches(class, symbols)).collect();
        matching.order();
        self.matching.push(matching);
        labels().for_each(|label| self.classes_by_label.entry(label).or_default().push(id));
    }

    pub(super) fn account(
        &mut self,
        id: ClassId,
        class: &PodClass,
        node: NodeId,
        terminating: bool,
        adding: bool,
    ) {
        for position in 0..self.matching[id.index()].len() {
            self.count(self.matching[id.index()][position], node, terminating, adding);
        }
        for repellent in &class.repellents {
            let nodes = &mut self.repellents[repellent.index()].nodes;
            let count = nodes.entry(node).or_default();
            step(count, adding);
            if *count == 0 {
                nodes.remove(&node);
            }
        }
    }

    pub(super) fn count(&mut self, id: SelectorId, node: NodeId, terminating: bool, adding: bool) {
        let nodes = &mut self.tallies[id.index()].nodes;
        let presence = nodes.entry(node).or_default();
        step(if terminating { &mut presence.terminating } else { &mut presence.running }, adding);
        if *presence == Presence::default() {
            nodes.remove(&node);
        }
    }
}

fn step(count: &mut u32, up: bool) {
    *count = if up { *count + 1 } else { *count - 1 };
}
