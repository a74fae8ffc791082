//! One pass of Karpenter's scheduler: greedy first fit over nodes, planned claims and pools.
//! It reads the cluster and changes nothing; binding is kube-scheduler's business.

pub mod claim;
mod demand;
mod existing;
pub mod form;
pub mod group;
pub mod launch;
mod lineup;
mod planned;
mod profile;
pub mod rule;
pub mod topology;
pub mod written;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use self::claim::{Claim, Refusal};
use self::demand::{Candidate, Demand};
use self::existing::Existing;
use self::form::Form;
use self::group::Host;
use self::planned::Planned;
use self::rule::{Marks, Membership};
use self::topology::Topology;
use crate::base::names;
use crate::base::order::{descending, order_rows};
use crate::base::symbol::Symbols;
use crate::base::table::Table;
use crate::cluster::{ClassId, Cluster, PodId};
use crate::manifest::model::Amount;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::supply::TypeSet;

#[derive(Debug, Default)]
pub struct Pass<'a> {
    /// In the order they were opened.
    pub claims: Vec<Claim<'a>>,
    /// In the order they were made.
    pub placements: Vec<Placement>,
    pub failures: Vec<(PodId, Refusal)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub pod: PodId,
    pub host: Host,
    /// How many times the pod was relaxed.
    pub relaxations: usize,
}

struct Solver<'a> {
    cluster: &'a Cluster,
    topology: Topology<'a>,
    nodes: Existing<'a>,
    claims: Planned<'a>,
    demands: Vec<Demand<'a>>,
    /// By kin, the position of its first demand plus one.
    kins: Table,
    /// By class and refusal, one more than the pods that had been placed when it last got that.
    refused: Table,
    /// Of the pod at hand.
    memberships: Vec<Membership>,
    marks: Marks,
    runs: u32,
    placements: Vec<Placement>,
}

pub fn solve<'a>(cluster: &'a Cluster, pods: &[PodId]) -> Pass<'a> {
    let Queue { pods, classes, ignored: mut failures } = Queue::new(cluster, pods);
    let mut solver = Solver {
        cluster,
        topology: Topology::new(cluster, &classes),
        nodes: Existing::new(cluster),
        claims: Planned::new(cluster),
        demands: Vec::new(),
        kins: Table::default(),
        refused: Table::default(),
        memberships: Vec::new(),
        marks: Marks::default(),
        runs: 0,
        placements: Vec::with_capacity(pods.len()),
    };
    for &class in &classes {
        let first = solver.first_demand(class);
        solver.enrol(class, first);
    }

    // A pod that fails goes to the back, until a whole lap places nothing. The queue is a ring.
    let (mut ring, mut front, mut back) = (pods, 0, 0);
    let (size, mut waiting) = (ring.len(), ring.len());
    let next = |at: usize| if at + 1 == size { 0 } else { at + 1 };
    // With no pool to provision from, Karpenter does not even look at the nodes it has.
    let mut failures_in_a_row = if cluster.pools.iter().any(|pool| pool.provisions()) { 0 } else { size };
    while failures_in_a_row < waiting {
        let pod = ring[front].0;
        front = next(front);
        match solver.place(pod) {
            Ok(()) => (waiting, failures_in_a_row) = (waiting - 1, 0),
            Err(refusal) => {
                ring[back] = (pod, refusal);
                (back, failures_in_a_row) = (next(back), failures_in_a_row + 1);
            }
        }
    }
    for _ in 0..waiting {
        failures.push(ring[front]);
        front = next(front);
    }
    Pass { claims: solver.claims.finish(cluster), placements: solver.placements, failures }
}

struct Queue {
    /// Most CPU first, then most memory, then by rank. Each has its last refusal.
    pods: Vec<(PodId, Refusal)>,
    /// Theirs, in order.
    classes: Vec<ClassId>,
    ignored: Vec<(PodId, Refusal)>,
}

impl Queue {
    fn new(cluster: &Cluster, all: &[PodId]) -> Self {
        let (mut heeded, mut ignored) = (Vec::with_capacity(all.len()), Vec::new());
        let (mut rows, mut queued) =
            (alloc::vec![0; all.len() * 4], alloc::vec![false; cluster.classes().len()]);
        for &id in all {
            let pod = cluster.pod(id);
            let class = cluster.class(pod.class);
            if class.ignored.is_some() {
                ignored.push((id, Refusal::Unfit));
                continue;
            }
            let (rows, at) = (rows.as_mut_slice(), heeded.len() * 4);
            rows[at] = descending(class.requests.get(names::CPU).0);
            rows[at + 1] = descending(class.requests.get(names::MEMORY).0);
            rows[at + 2] = u64::from(pod.rank[0]) << 32 | u64::from(pod.rank[1]);
            rows[at + 3] = u64::from(pod.rank[2]);
            queued[pod.class.index()] = true;
            heeded.push(id);
        }
        let (mut pods, mut classes) = (Vec::with_capacity(heeded.len()), Vec::new());
        for &at in &order_rows(&rows[..heeded.len() * 4], 4) {
            pods.push((heeded[at], Refusal::Unfit));
        }
        for (index, &queued) in queued.iter().enumerate() {
            if queued {
                classes.push(ClassId::new(index));
            }
        }
        Self { pods, classes, ignored }
    }
}

impl Solver<'_> {
    fn first_demand(&mut self, class: ClassId) -> usize {
        let (kin, first) = (self.cluster.class(class).kin.index(), self.demands.len());
        if let Some(known) = self.kins.get(0, kin).checked_sub(1) {
            return known;
        }
        let forms = Form::all(self.cluster, class);
        let end = first + forms.len();
        for form in forms {
            let id = self.demands.len();
            self.demands.push(Demand::new(self.cluster, id, form, id + 1 < end));
        }
        self.kins.set(0, kin, first + 1);
        first
    }

    fn enrol(&mut self, class: ClassId, demand: usize) {
        let demand = &mut self.demands[demand];
        let terms = demand.terms.get_or_insert_with(|| self.topology.terms(&demand.form));
        self.topology.join(terms, class, &mut self.memberships);
    }

    fn place(&mut self, id: PodId) -> Result<(), Refusal> {
        let (pod, now) = (self.cluster.pod(id), self.placements.len() + 1);
        // Nothing has changed since a pod just like it failed.
        if !self.refused.is_empty() && pod.volumes.is_empty() {
            for refusal in [Refusal::Unfit, Refusal::ReservationsHeld] {
                if self.refused.get(pod.class.index(), refusal as usize) == now {
                    return Err(refusal);
                }
            }
        }
        let (first, mut relaxations) = (self.first_demand(pod.class), 0);
        loop {
            match self.place_as(id, pod.class, first + relaxations, relaxations > 0) {
                Ok(host) => {
                    self.placements.push(Placement { pod: id, host, relaxations });
                    return Ok(());
                }
                Err(Refusal::Unfit) if self.demands[first + relaxations].relaxes => relaxations += 1,
                Err(refusal) => {
                    self.refused.set(pod.class.index(), refusal as usize, now);
                    return Err(refusal);
                }
            }
        }
    }

    fn place_as(&mut self, pod: PodId, id: ClassId, demand: usize, relaxed: bool) -> Result<Host, Refusal> {
        self.enrol(id, demand);
        if self.marks.is_spent() {
            self.marks = Marks::default();
            self.nodes.lineup.forget_marks();
            self.claims.lineup.forget_marks();
        }
        let (cluster, class, demand) = (self.cluster, self.cluster.class(id), &self.demands[demand]);
        let mut rules = self.topology.rules(&demand.form, &self.memberships);
        for rule in &mut rules {
            self.marks.give(rule);
        }
        let need = demand.need(cluster, id, &rules, relaxed, &mut self.runs);
        let candidate = Candidate { cluster, pod, class, demand, rules: &rules, need: &need };

        if let Some(node) = self.nodes.place(cluster, &candidate) {
            self.topology.record(id, Host::Node(node.id), &node.node.taints, &node.requirements);
            return Ok(Host::Node(node.id));
        }
        let at = self.claims.place(cluster, &candidate)?;
        let (pool, requirements) = self.claims.profile_of(at);
        self.topology.record(id, Host::Claim(at), &cluster.pools[pool].spec.taints, requirements);
        Ok(Host::Claim(at))
    }
}

/// A pool's eligible types that are within what remains of its limits, and still on offer.
pub fn starting_types(cluster: &Cluster, position: usize, remaining: &[Amount]) -> TypeSet {
    let pool = &cluster.pools[position];
    let (all, mut types) = (cluster.types_of(pool), pool.eligible.clone());
    remaining.iter().for_each(|limit| pool.room.keep_within(limit, all, &mut types));
    if all.offerings.has_reservations() {
        all.offerings.keep_offered(&pool.requirements, cluster.taken(), &mut types, &cluster.symbols);
    }
    types
}

/// Tries `labels` narrowed by each way of suiting the pod's volumes.
fn with_each_volume<'r, T>(
    form: &Form,
    labels: Cow<'r, Requirements>,
    undefined: Undefined,
    symbols: &Symbols,
    mut attempt: impl FnMut(Cow<'r, Requirements>) -> Option<T>,
) -> Option<T> {
    if form.class.volumes.is_empty() {
        return attempt(labels);
    }
    form.volumes.iter().filter(|(wanted, _)| labels.admits_all(wanted, undefined, symbols)).find_map(
        |(wanted, _)| {
            attempt(
                wanted
                    .iter()
                    .fold(labels.clone(), |all, (key, it)| Requirements::narrowed(all, key, it, symbols)),
            )
        },
    )
}

fn changed(labels: Cow<Requirements>) -> Option<Requirements> {
    match labels {
        Cow::Borrowed(_) => None,
        Cow::Owned(changed) => Some(changed),
    }
}
