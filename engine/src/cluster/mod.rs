//! The cluster as an indexed value. Every change to a node or a pod keeps room and topology counts
//! up to date, and can be rolled back.

pub mod class;
pub mod daemons;
pub mod node;
pub mod pool;
pub mod room;
pub mod selectors;
#[cfg(test)]
mod tests;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Ref, RefCell};

use self::class::{PodClass, Role, Traits};
use self::daemons::Daemon;
use self::node::{Node, Usage};
use self::pool::Pool;
use self::selectors::Selectors;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, Set};
use crate::scheduling::resources::Resources;
use crate::settings::Settings;
use crate::supply::offerings::Taken;
use crate::supply::{InstanceTypes, Supply};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(NodeId, PodId, ClassId, WorkloadId, SelectorId, RepellentId);

/// What is one pod's own; its class holds the rest.
#[derive(Clone, Debug, Default)]
pub struct Pod {
    /// The name, or with `ordinal` its stem.
    pub name: Sym,
    pub ordinal: Option<u32>,
    pub class: ClassId,
    pub node: Option<NodeId>,
    /// Orders pods of equal size: the oldest first, then by name.
    pub rank: [u32; 3],
    pub volumes: Vec<Attachment>,
    pub terminating: bool,
    /// What stands against evicting it from a node that is being deleted.
    pub hold: Option<At<Hold>>,
    /// The input has it on a node.
    pub given: bool,
    /// kube-scheduler has already turned it down.
    pub unschedulable: bool,
    /// kube-scheduler is preempting for it, so Karpenter leaves it alone.
    pub preempting: Option<Origin>,
}

impl Pod {
    pub fn holds_node(&self) -> bool {
        self.hold.is_some_and(|hold| hold.value != Hold::Timed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// `karpenter.sh/do-not-disrupt` is `true`.
    Annotation,
    /// It is a duration, which is over by the steady state.
    Timed,
    /// A PodDisruptionBudget can never allow an eviction.
    Budget,
    /// Kubernetes evicts no pod that has several.
    Budgets,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// As `namespace/name`.
    pub claim: Sym,
    pub driver: Sym,
    pub sharing: Sharing,
}

/// How a claim binds the pods that mount it together. By default it does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sharing {
    /// The volume will be created in the zone of the first pod.
    pub same_zone: bool,
    /// ReadWriteOncePod.
    pub exclusive: bool,
}

impl Sharing {
    pub fn binds(self) -> bool {
        self.same_zone || self.exclusive
    }
}

#[derive(Debug)]
enum Undo {
    Node(NodeId, Option<Box<Node>>),
    Pod(PodId, Option<Pod>),
}

#[derive(Debug)]
pub struct Checkpoint {
    changes: usize,
    nodes: usize,
    pods: usize,
}

#[derive(Debug)]
pub struct Cluster {
    pub symbols: Symbols,
    pub settings: Settings,
    pub supply: Supply,
    /// In the order that Karpenter tries them.
    pub pools: Vec<Pool>,
    /// Pools of one node class share an entry.
    pub instance_types: Vec<InstanceTypes>,
    pub daemons: Vec<Daemon>,
    pub selectors: Selectors,
    /// Nodes that a pass puts no pod on, although they count in every other way.
    pub closed: Set<NodeId>,
    classes: Vec<PodClass>,
    kins: Map<Traits, ClassId>,
    nodes: Vec<Option<Node>>,
    /// As they last were. Few change between passes, and a list that is nearly in order sorts quickly.
    by_name: RefCell<Vec<NodeId>>,
    usage: Vec<Usage>,
    pods: Vec<Option<Pod>>,
    taken: Taken,
    /// For claims that bind their pods together, the node of each pod that mounts them.
    mounts: Map<Sym, Vec<NodeId>>,
    journal: Vec<Undo>,
    open_checkpoints: usize,
}

impl Cluster {
    pub fn new(symbols: Symbols, settings: Settings, supply: Supply) -> Self {
        Self {
            symbols,
            settings,
            supply,
            pools: Vec::new(),
            instance_types: Vec::new(),
            daemons: Vec::new(),
            selectors: Selectors::default(),
            closed: Set::default(),
            classes: Vec::new(),
            kins: Map::default(),
            nodes: Vec::new(),
            by_name: RefCell::default(),
            usage: Vec::new(),
            pods: Vec::new(),
            taken: Taken::default(),
            mounts: Map::default(),
            journal: Vec::new(),
            open_checkpoints: 0,
        }
    }

    pub fn class(&self, id: ClassId) -> &PodClass {
        &self.classes[id.index()]
    }

    pub fn classes(&self) -> &[PodClass] {
        &self.classes
    }

    pub fn class_of(&self, pod: PodId) -> &PodClass {
        self.class(self.pod(pod).class)
    }

    pub fn types_of(&self, pool: &Pool) -> &InstanceTypes {
        &self.instance_types[pool.types]
    }

    pub fn node(&self, id: NodeId) -> &Node {
        self.nodes[id.index()].as_ref().expect("ids of removed nodes are not kept")
    }

    pub fn pod(&self, id: PodId) -> &Pod {
        self.pods[id.index()].as_ref().expect("ids of removed pods are not kept")
    }

    pub fn has_pod(&self, id: PodId) -> bool {
        self.pods.get(id.index()).is_some_and(Option::is_some)
    }

    pub fn usage(&self, id: NodeId) -> &Usage {
        &self.usage[id.index()]
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((NodeId::new(index), node.as_ref()?)))
    }

    pub fn nodes_by_name(&self) -> Ref<'_, Vec<NodeId>> {
        let (mut known, mut listed) = (self.by_name.take(), alloc::vec![false; self.nodes.len()]);
        known.retain(|id| self.nodes.get(id.index()).is_some_and(Option::is_some));
        known.iter().for_each(|id| listed[id.index()] = true);
        known.extend(self.nodes().map(|(id, _)| id).filter(|id| !listed[id.index()]));
        known.order_by_cached_key(|&id| (&self.symbols[self.node(id).name], id));
        self.by_name.replace(known);
        self.by_name.borrow()
    }

    pub fn pods(&self) -> impl Iterator<Item = (PodId, &Pod)> {
        self.pods.iter().enumerate().filter_map(|(index, pod)| Some((PodId::new(index), pod.as_ref()?)))
    }

    pub fn taken(&self) -> &Taken {
        &self.taken
    }

    pub fn mounts(&self, claim: Sym) -> &[NodeId] {
        self.mounts.get(&claim).map_or(&[], Vec::as_slice)
    }

    /// As `namespace/name`.
    pub fn pod_name(&self, pod: &Pod) -> String {
        let (namespace, name) = (&self.symbols[self.class(pod.class).namespace], &self.symbols[pod.name]);
        match pod.ordinal {
            Some(ordinal) => format!("{namespace}/{name}-{ordinal}"),
            None => format!("{namespace}/{name}"),
        }
    }

    /// An id that no node has had; every node's id is below it.
    pub fn next_node_id(&self) -> NodeId {
        NodeId::new(self.nodes.len())
    }

    pub fn next_pod_id(&self) -> PodId {
        PodId::new(self.pods.len())
    }

    pub fn upsert_node(&mut self, id: NodeId, node: Node) {
        let old = self.swap_node(id, Some(node));
        self.remember(Undo::Node(id, old.map(Box::new)));
    }

    /// Its pods go with it.
    pub fn remove_node(&mut self, id: NodeId) {
        for pod in self.usage(id).pods.clone() {
            self.remove_pod(pod);
        }
        let old = self.swap_node(id, None);
        self.remember(Undo::Node(id, old.map(Box::new)));
    }

    pub fn upsert_pod(&mut self, id: PodId, pod: Pod) {
        let old = self.swap_pod(id, Some(pod));
        self.remember(Undo::Pod(id, old));
    }

    pub fn add_pod(&mut self, pod: Pod) -> PodId {
        let id = self.next_pod_id();
        self.upsert_pod(id, pod);
        id
    }

    pub fn remove_pod(&mut self, id: PodId) {
        let old = self.swap_pod(id, None);
        self.remember(Undo::Pod(id, old));
    }

    pub fn bind(&mut self, id: PodId, node: NodeId) {
        self.upsert_pod(id, Pod { node: Some(node), ..self.pod(id).clone() });
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.open_checkpoints += 1;
        Checkpoint { changes: self.journal.len(), nodes: self.nodes.len(), pods: self.pods.len() }
    }

    /// Undoes every change to nodes and pods since the checkpoint, which must be the latest.
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        for undo in self.journal.split_off(checkpoint.changes).into_iter().rev() {
            match undo {
                Undo::Node(id, node) => drop(self.swap_node(id, node.map(|node| *node))),
                Undo::Pod(id, pod) => drop(self.swap_pod(id, pod)),
            }
        }
        self.nodes.truncate(checkpoint.nodes);
        self.usage.truncate(checkpoint.nodes);
        self.pods.truncate(checkpoint.pods);
        self.open_checkpoints -= 1;
    }

    /// Keeps every change since the checkpoint, which must be the latest.
    pub fn commit(&mut self, _: Checkpoint) {
        self.open_checkpoints -= 1;
        if self.open_checkpoints == 0 {
            self.journal = Vec::new();
        }
    }

    fn remember(&mut self, undo: Undo) {
        if self.open_checkpoints > 0 {
            self.journal.push(undo);
        }
    }

    fn swap_node(&mut self, id: NodeId, node: Option<Node>) -> Option<Node> {
        if self.nodes.len() <= id.index() {
            self.nodes.resize_with(id.index() + 1, || None);
            self.usage.resize_with(id.index() + 1, Usage::default);
        }
        let reservation = |node: &Option<Node>| node.as_ref()?.launch.as_ref()?.reservation;
        if let Some(id) = reservation(&node) {
            *self.taken.entry(id).or_default() += 1;
        }
        let old = core::mem::replace(&mut self.nodes[id.index()], node);
        if let Some(id) = reservation(&old) {
            *self.taken.entry(id).or_default() -= 1;
        }
        old
    }

    fn swap_pod(&mut self, id: PodId, pod: Option<Pod>) -> Option<Pod> {
        if self.pods.len() <= id.index() {
            self.pods.resize_with(id.index() + 1, || None);
        }
        let old = self.pods[id.index()].take();
        if let Some(old) = &old {
            self.account(id, old, false);
        }
        if let Some(pod) = &pod {
            self.account(id, pod, true);
        }
        self.pods[id.index()] = pod;
        old
    }

    /// Adds a bound pod to every index, or takes it out.
    fn account(&mut self, id: PodId, pod: &Pod, adding: bool) {
        let Some(node) = pod.node else { return };
        let class = &self.classes[pod.class.index()];
        let usage = &mut self.usage[node.index()];
        let change = if adding { Resources::add } else { Resources::subtract };
        change(&mut usage.requested, &class.requests);
        if class.role == Role::Daemon {
            change(&mut usage.daemon_requested, &class.requests);
        }
        update(&mut usage.pods, &[id], adding);
        update(&mut usage.ports, &class.ports, adding);
        update(&mut usage.sidecar_ports, &class.sidecar_ports, adding);
        for &volume in &pod.volumes {
            update(&mut usage.volumes, &[volume], adding);
            if usage.volumes.iter().filter(|it| it.claim == volume.claim).count() == usize::from(adding) {
                update(&mut usage.drivers, &[volume.driver], adding);
            }
        }
        for volume in pod.volumes.iter().filter(|volume| volume.sharing.binds()) {
            update(self.mounts.entry(volume.claim).or_default(), &[node], adding);
        }
        self.selectors.account(pod.class, class, node, pod.terminating, adding);
    }
}

/// Adds to a multiset, or takes from it.
fn update<T: Copy + PartialEq>(set: &mut Vec<T>, items: &[T], adding: bool) {
    if adding {
        return set.extend(items);
    }
    for item in items {
        if let Some(position) = set.iter().rposition(|held| held == item) {
            set.remove(position);
        }
    }
}
