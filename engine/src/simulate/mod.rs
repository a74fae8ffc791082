//! Karpenter's passes and kube-scheduler's bindings in turn, until the cluster comes to rest.

pub mod cheapest;
pub mod controllers;
mod daemons;
pub mod replace;
mod standing;
mod trace;

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

pub use self::standing::Standing;
use self::trace::Trace;
use crate::base::order::Order;
use crate::base::symbol::Sym;
use crate::base::{Map, Set};
use crate::bind::Binder;
use crate::cluster::class::Role;
use crate::cluster::node::{Node, Phase};
use crate::cluster::{ClassId, Cluster, NodeId, PodId};
use crate::load::{Release, Workload};
use crate::pack::{self, Batch, Packer};
use crate::report;
use crate::solve::claim::Refusal;
use crate::solve::group::Host;
use crate::solve::launch;
use crate::solve::written::{Fault, NodeClaim, Shape, Writer};

/// Each round costs time in proportion to the nodes and the waiting pods. This bounds the sum.
const MOST_EFFORT: usize = 30_000_000;

/// What Karpenter last did about a pod.
#[derive(Clone, Debug)]
pub enum Fate {
    Refused(Refusal),
    /// It expects the pod to fit on a node that it already had.
    Nominated(NodeId),
    Launched(NodeId),
    /// The pod's claim, of this pool, did not become a node.
    Stillborn(usize, Arc<Shape>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The last round bound nothing. If it launched nodes, so would every later one.
    #[default]
    AtRest,
    /// As many passes ran as were asked for.
    PassesUsed,
    OutOfEffort,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// Unbound pods, a buffer's virtual ones included.
    pub waiting: Vec<PodId>,
    pub fates: Map<PodId, Fate>,
    /// How far Karpenter relaxed the first pod of each class that it placed.
    pub relaxations: Map<ClassId, usize>,
    /// For each class that was relaxed: the furthest, and for how many pods.
    pub relaxed: Map<ClassId, (usize, u32)>,
    /// The class and the pool of the last pod that a node was launched for.
    pub last_launch: Option<(ClassId, usize)>,
    /// In proportion to the time that the rounds took.
    pub effort: usize,
    /// How many passes launched a node.
    pub launching_passes: u32,
    /// How many rounds ran, less those at the end that changed nothing.
    pub rounds: u32,
    /// The most requirement items on a claim, by pool.
    pub most_items: Map<usize, usize>,
    pub crowded_daemons: daemons::Crowded,
    /// Static pools whose nodes could not be launched.
    pub static_faults: Vec<usize>,
    pub ending: Ending,
    pub trace: Vec<report::Pass>,
    /// Under the cheapest packing.
    pub comparison: Option<cheapest::Comparison>,
}

pub struct Simulator<'a> {
    cluster: &'a mut Cluster,
    releases: &'a mut [Release],
    outcome: Outcome,
    trace: Trace<'a>,
    node_names: Set<Sym>,
    launched: Map<usize, u32>,
    /// Pods whose class already has the zone of a claim that they share.
    pinned: Set<(PodId, Sym)>,
    /// The most virtual pods that a pass has placed.
    buffered: usize,
    /// Terminating pods, which go before the second round.
    leaving: Vec<PodId>,
    /// Without one, claims are packed as Karpenter does it.
    packer: Option<&'a mut Packer>,
}

impl<'a> Simulator<'a> {
    /// With `traced`, the outcome has each round's claims and bindings.
    pub fn new(
        cluster: &'a mut Cluster,
        releases: &'a mut [Release],
        traced: Option<&'a [Workload]>,
    ) -> Self {
        let node_names = cluster.nodes().map(|(_, node)| node.name).collect();
        let (outcome, trace) = (Outcome::default(), Trace::new(traced));
        Self {
            cluster,
            releases,
            outcome,
            trace,
            node_names,
            launched: Map::default(),
            pinned: Set::default(),
            buffered: 0,
            leaving: Vec::new(),
            packer: None,
        }
    }

    /// Plans every unbound pod, after doing what DaemonSets and static pools would.
    pub fn run(mut self, passes: Option<u32>) -> Outcome {
        let unbound = self.cluster.pods().filter(|(_, pod)| pod.node.is_none());
        self.outcome.waiting = unbound.map(|(id, _)| id).collect();
        let ready = self.cluster.nodes().filter(|(_, node)| node.phase == Phase::Initialized);
        let ready: Vec<NodeId> = ready.map(|(id, _)| id).collect();
        self.tend_daemons(&ready);
        self.fill_static_pools();
        self.settle(passes)
    }

    /// Plans one more pod on a cluster that is at rest.
    pub fn try_pod(mut self, pod: PodId) -> Outcome {
        self.outcome.waiting.push(pod);
        self.settle(None)
    }

    fn settle(mut self, passes: Option<u32>) -> Outcome {
        for round in 0.. {
            let mut moved = self.schedule_new_pods(round == 0);
            if passes != Some(0) {
                moved |= self.provision();
            }
            if self.trace.end_round(&mut self.outcome.trace) {
                self.outcome.rounds = round + 1;
            }
            self.outcome.effort +=
                1000 + 10 * self.cluster.next_node_id().index() + self.outcome.waiting.len();
            let mut done = self.outcome.waiting.is_empty()
                && self.releases.iter().all(|it| it.held.is_empty() && it.old.is_empty());
            if round == 0 && !(done && self.outcome.crowded_daemons.is_empty()) {
                self.leaving =
                    self.cluster.pods().filter(|(_, pod)| pod.terminating).map(|(id, _)| id).collect();
                moved |= !self.leaving.is_empty();
                done &= self.leaving.is_empty();
            }
            self.outcome.ending = match (done, moved) {
                (true, _) => Ending::AtRest,
                _ if passes == Some(0) => Ending::PassesUsed,
                (_, false) => Ending::AtRest,
                _ if passes == Some(round + 1) => Ending::PassesUsed,
                _ if self.outcome.effort > MOST_EFFORT => Ending::OutOfEffort,
                _ => continue,
            };
            break;
        }
        // Explanations have to see the volumes that the last round made.
        controllers::follow_shared_volumes(self.cluster, &self.outcome.waiting, &mut self.pinned);
        self.outcome
    }

    /// Lets controllers create and delete pods, and binds what then fits. Whether anything moved.
    fn schedule_new_pods(&mut self, first_round: bool) -> bool {
        let mut stirred = self.finish_terminations();
        for release in self.releases.iter_mut() {
            for pod in controllers::retire(self.cluster, release) {
                self.trace.deleted(self.cluster, self.cluster.pod(pod));
                self.cluster.remove_pod(pod);
                stirred = true;
            }
            let created = controllers::create(self.cluster, release);
            stirred |= !created.is_empty();
            self.outcome.waiting.extend(created);
        }
        self.outcome.waiting.retain(|&pod| self.cluster.has_pod(pod));
        if !stirred && !first_round {
            return false;
        }
        let mut binder = Binder::default();
        let mut pods = self.real_waiting();
        pods.retain(|&pod| !(first_round && self.cluster.pod(pod).unschedulable));
        binder.bind_anywhere(self.cluster, pods);
        self.trace.bound_early(self.cluster, &binder.bindings);
        self.outcome.waiting.retain(|&pod| self.cluster.pod(pod).node.is_none());
        let unfinished = self.releases.iter().any(|it| !it.held.is_empty() || !it.old.is_empty());
        unfinished && (stirred || !binder.bindings.is_empty())
    }

    /// Terminating pods go, and DaemonSets have the first claim on their room. Whether there were any.
    fn finish_terminations(&mut self) -> bool {
        let mut freed = Vec::new();
        for pod in core::mem::take(&mut self.leaving) {
            freed.extend(self.cluster.pod(pod).node);
            self.trace.deleted(self.cluster, self.cluster.pod(pod));
            self.cluster.remove_pod(pod);
        }
        if freed.is_empty() {
            return false;
        }
        freed.order();
        freed.dedup();
        freed.retain(|&id| self.cluster.node(id).phase == Phase::Initialized);
        let names: Set<Sym> = freed.iter().map(|&id| self.cluster.node(id).name).collect();
        self.outcome.crowded_daemons.retain(|_, nodes| {
            nodes.retain(|name| !names.contains(name));
            !nodes.is_empty()
        });
        self.tend_daemons(&freed);
        true
    }

    /// Starts the DaemonSet pods that these nodes lack, then takes each rollout as far as it goes.
    fn tend_daemons(&mut self, nodes: &[NodeId]) {
        let mut binder = Binder::default();
        daemons::start(self.cluster, &mut binder, nodes, &mut self.outcome.crowded_daemons);
        self.trace.bound_early(self.cluster, &binder.bindings);
        let rolled = daemons::roll_out(self.cluster, &mut self.outcome.crowded_daemons);
        rolled.deleted.iter().for_each(|pod| self.trace.deleted(self.cluster, pod));
        self.trace.bound_early(self.cluster, &rolled.bindings);
    }

    fn real_waiting(&self) -> Vec<PodId> {
        self.outcome
            .waiting
            .iter()
            .copied()
            .filter(|&pod| self.cluster.class_of(pod).role == Role::Regular)
            .collect()
    }

    /// One pass, its launches and the bindings that follow. Whether anything moved.
    fn provision(&mut self) -> bool {
        controllers::follow_shared_volumes(self.cluster, &self.outcome.waiting, &mut self.pinned);
        let mut pods = self.outcome.waiting.clone();
        pods.retain(|&pod| self.cluster.pod(pod).preempting.is_none());
        let Batch { claims, placements, failures } =
            match self.packer.as_mut().filter(|_| !cfg!(dryfit_compact)) {
                Some(packer) => packer.pass(self.cluster, &pods),
                None => pack::first_fit(self.cluster, &pods),
            };
        for &(pod, refusal) in &failures {
            self.trace.refused(self.cluster, pod, refusal);
            self.outcome.fates.insert(pod, Fate::Refused(refusal));
        }
        let nodes: Vec<Option<NodeId>> =
            claims.iter().map(|claim| self.launch(claim, Phase::Initialized)).collect();

        let (mut planned, mut buffered) = (Vec::new(), 0);
        for placement in placements {
            let (pod, class) = (placement.pod, self.cluster.pod(placement.pod).class);
            self.outcome.relaxations.entry(class).or_insert(placement.relaxations);
            if placement.relaxations > 0 {
                let (furthest, pods) = self.outcome.relaxed.entry(class).or_default();
                (*furthest, *pods) = (placement.relaxations.max(*furthest), *pods + 1);
            }
            if let Host::Claim(at) = placement.host
                && nodes[at].is_some()
            {
                self.outcome.last_launch = Some((class, claims[at].pool));
            }
            let fate = match placement.host {
                Host::Node(node) => {
                    self.trace.nominated(self.cluster, pod, node);
                    Fate::Nominated(node)
                }
                Host::Claim(at) => nodes[at].map_or_else(
                    || Fate::Stillborn(claims[at].pool, claims[at].shape.clone()),
                    Fate::Launched,
                ),
            };
            match (&fate, self.cluster.class(class).role) {
                (Fate::Nominated(_) | Fate::Launched(_), Role::Buffer) => buffered += 1,
                (&Fate::Nominated(node) | &Fate::Launched(node), _) => planned.push((pod, node)),
                _ => {}
            }
            self.outcome.fates.insert(pod, fate);
        }

        let mut ready: Vec<NodeId> = nodes.into_iter().flatten().collect();
        self.outcome.launching_passes += u32::from(!ready.is_empty());
        let mut moved = buffered > self.buffered && !ready.is_empty();
        self.buffered = self.buffered.max(buffered);
        moved |= self.finish_transitions(&mut ready);

        let mut binder = Binder::default();
        // Once a DaemonSet has pods, Karpenter goes by them, so its next pass may differ.
        moved |= daemons::start(self.cluster, &mut binder, &ready, &mut self.outcome.crowded_daemons);
        let daemons = binder.bindings.len();
        binder.bind_planned(self.cluster, planned);
        self.outcome.waiting.retain(|&pod| self.cluster.pod(pod).node.is_none());
        let rest = self.real_waiting();
        binder.bind_anywhere(self.cluster, rest);
        self.outcome.waiting.retain(|&pod| self.cluster.pod(pod).node.is_none());
        self.trace.bound(self.cluster, &binder.bindings);
        moved || binder.bindings.len() > daemons
    }

    fn launch(&mut self, claim: &NodeClaim, phase: Phase) -> Option<NodeId> {
        let most = self.outcome.most_items.entry(claim.pool).or_default();
        *most = claim.shape.items.max(*most);
        let id = claim.shape.outcome.as_ref().ok().map(|fleet| {
            let name = self.next_name(claim.pool);
            let (id, node) = (self.cluster.next_node_id(), launch::node(self.cluster, claim, fleet, name));
            self.cluster.upsert_node(id, Node { phase, ..node });
            id
        });
        if matches!(claim.shape.outcome, Err(Fault::MinValuesAtCut(_))) {
            claim.pods.iter().for_each(|&pod| self.trace.refused(self.cluster, pod, Refusal::Unfit));
        } else {
            self.trace.claim(self.cluster, claim, id);
        }
        id
    }

    fn next_name(&mut self, pool: usize) -> Sym {
        let (count, symbols) = (self.launched.entry(pool).or_default(), &mut self.cluster.symbols);
        loop {
            *count += 1;
            let name = symbols.intern(&format!("{}-{count}", &symbols[self.cluster.pools[pool].name()]));
            if self.node_names.insert(name) {
                return name;
            }
        }
    }

    /// Their nodes are on the way while Karpenter's first pass runs.
    fn fill_static_pools(&mut self) {
        for (pool, missing) in controllers::static_shortfall(self.cluster) {
            let mut writer = Writer::default();
            for _ in 0..missing {
                // A launch into a reservation changes what the next one can have.
                if self.cluster.types_of(&self.cluster.pools[pool]).offerings.has_reservations() {
                    writer = Writer::default();
                }
                let claim = writer.write(self.cluster, controllers::static_claim(self.cluster, pool));
                if self.launch(&claim, Phase::InFlight).is_none() {
                    self.outcome.static_faults.push(pool);
                    break;
                }
            }
        }
    }

    /// Nodes that were starting turn ready, and those being deleted go unless a pod holds them.
    /// Whether there were any.
    fn finish_transitions(&mut self, ready: &mut Vec<NodeId>) -> bool {
        let is_held = |id| self.cluster.usage(id).pods.iter().any(|&pod| self.cluster.pod(pod).holds_node());
        let changing =
            self.cluster.nodes().filter(|&(id, node)| node.phase != Phase::Initialized && !is_held(id));
        let changing: Vec<NodeId> = changing.map(|(id, _)| id).collect();
        for &id in &changing {
            self.trace.transition(self.cluster, id);
            if self.cluster.node(id).phase == Phase::Deleting {
                self.cluster.remove_node(id);
            } else {
                controllers::initialize(self.cluster, id);
                ready.push(id);
            }
        }
        !changing.is_empty()
    }
}
