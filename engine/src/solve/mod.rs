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
mod queue;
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
use self::queue::{Queue, Waiting};
use self::rule::{Marks, Membership};
use self::topology::Topology;
use crate::base::order::Order;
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

/// Classes that differ in nothing but size, as far as a pass can tell.
struct Cohort {
    class: ClassId,
    /// The position of its first demand.
    demand: usize,
    /// For each demand that has been tried.
    memberships: Vec<Vec<Membership>>,
}

struct Solver<'a> {
    cluster: &'a Cluster,
    topology: Topology<'a>,
    nodes: Existing<'a>,
    claims: Planned<'a>,
    demands: Vec<Demand<'a>>,
    cohorts: Vec<Cohort>,
    /// By class and refusal, one more than the pods that had been placed when it last got that.
    refused: Table,
    marks: Marks,
    runs: u32,
    placements: Vec<Placement>,
}

pub fn solve<'a>(cluster: &'a Cluster, pods: &[PodId]) -> Pass<'a> {
    let Queue { pods: mut ring, cohorts, ignored: mut failures } = Queue::new(cluster, pods);
    let mut solver = Solver::new(cluster, &cohorts, ring.len());

    // A pod that fails goes to the back, until a whole lap places nothing.
    let (size, mut waiting, mut front, mut back) = (ring.len(), ring.len(), 0, 0);
    let next = |at: usize| if at + 1 == size { 0 } else { at + 1 };
    // With no pool to provision from, Karpenter does not even look at the nodes it has.
    let mut failures_in_a_row = if cluster.pools.iter().any(|pool| pool.provisions()) { 0 } else { size };
    while failures_in_a_row < waiting {
        match solver.place(&ring[front]) {
            Ok(()) => (waiting, failures_in_a_row) = (waiting - 1, 0),
            Err(refusal) => {
                ring[front].refusal = refusal;
                ring[back] = ring[front];
                (back, failures_in_a_row) = (next(back), failures_in_a_row + 1);
            }
        }
        front = next(front);
    }
    for _ in 0..waiting {
        failures.push((ring[front].pod, ring[front].refusal));
        front = next(front);
    }
    Pass { claims: solver.claims.finish(cluster), placements: solver.placements, failures }
}

impl<'a> Solver<'a> {
    fn new(cluster: &'a Cluster, classes: &[ClassId], pods: usize) -> Self {
        let (mut demands, mut cohorts, mut kins) = (Vec::new(), Vec::new(), Table::default());
        for &class in classes {
            let kin = cluster.class(class).kin.index();
            if kins.get(0, kin) == 0 {
                kins.set(0, kin, demands.len() + 1);
                let forms = Form::all(cluster, class);
                let end = demands.len() + forms.len();
                for form in forms {
                    demands.push(Demand::new(cluster, demands.len(), form, demands.len() + 1 < end));
                }
            }
            cohorts.push(Cohort { class, demand: kins.get(0, kin) - 1, memberships: Vec::new() });
        }
        let mut solver = Self {
            cluster,
            topology: Topology::new(cluster, classes),
            nodes: Existing::new(cluster),
            claims: Planned::new(cluster),
            demands,
            cohorts,
            refused: Table::default(),
            marks: Marks::default(),
            runs: 0,
            placements: Vec::with_capacity(pods),
        };
        // The first class to need a group sets it up.
        let mut order = Vec::from_iter(0..classes.len());
        order.order_by_key(|&cohort| classes[cohort]);
        order.into_iter().for_each(|cohort| solver.enrol(cohort));
        solver
    }

    /// Gives a cohort the memberships of its next demand.
    fn enrol(&mut self, cohort: usize) {
        let cohort = &mut self.cohorts[cohort];
        let demand = &mut self.demands[cohort.demand + cohort.memberships.len()];
        let terms = demand.terms.get_or_insert_with(|| self.topology.terms(&demand.form));
        cohort.memberships.push(self.topology.join(terms, cohort.class));
    }

    fn place(&mut self, waiting: &Waiting) -> Result<(), Refusal> {
        let (pod, class, now) = (waiting.pod, waiting.class.index(), self.placements.len() + 1);
        // Nothing has changed since a pod just like it failed.
        if !self.refused.is_empty() {
            for refusal in [Refusal::Unfit, Refusal::ReservationsHeld] {
                if self.refused.get(class, refusal as usize) == now
                    && self.cluster.pod(pod).volumes.is_empty()
                {
                    return Err(refusal);
                }
            }
        }
        let (cohort, mut relaxations) = (waiting.cohort as usize, 0);
        loop {
            if self.cohorts[cohort].memberships.len() == relaxations {
                self.enrol(cohort);
            }
            match self.place_as(waiting, relaxations) {
                Ok(host) => {
                    self.placements.push(Placement { pod, host, relaxations });
                    return Ok(());
                }
                Err(Refusal::Unfit) if self.demands[self.cohorts[cohort].demand + relaxations].relaxes => {
                    relaxations += 1
                }
                Err(refusal) => {
                    self.refused.set(class, refusal as usize, now);
                    return Err(refusal);
                }
            }
        }
    }

    fn place_as(&mut self, waiting: &Waiting, relaxations: usize) -> Result<Host, Refusal> {
        if self.marks.is_spent() {
            self.marks = Marks::default();
            self.nodes.lineup.forget_marks();
            self.claims.lineup.forget_marks();
        }
        let (cluster, cohort) = (self.cluster, &self.cohorts[waiting.cohort as usize]);
        let (size, demand) = (cluster.class(waiting.size), &self.demands[cohort.demand + relaxations]);
        let mut rules = self.topology.rules(&demand.form, &cohort.memberships[relaxations]);
        for rule in &mut rules {
            self.marks.give(rule);
        }
        let need = demand.need(waiting.cohort, size, &rules, relaxations > 0, &mut self.runs);
        let (pod, requests, ports) = (waiting.pod, &size.requests, &*size.ports);
        let candidate = Candidate { cluster, pod, requests, ports, demand, rules: &rules, need: &need };

        if let Some(node) = self.nodes.place(cluster, &candidate) {
            self.topology.record(cohort.class, Host::Node(node.id), &node.node.taints, &node.requirements);
            return Ok(Host::Node(node.id));
        }
        let at = self.claims.place(cluster, &candidate)?;
        let (pool, requirements) = self.claims.profile_of(at);
        self.topology.record(cohort.class, Host::Claim(at), &cluster.pools[pool].spec.taints, requirements);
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
