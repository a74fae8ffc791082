//! One pass of Karpenter's scheduler: greedy first fit over nodes, planned claims and pools.
//! It reads the cluster and changes nothing; binding is kube-scheduler's business.

pub mod claim;
mod existing;
pub mod form;
pub mod group;
pub mod launch;
pub mod rule;
pub mod topology;
pub mod written;

use alloc::borrow::Cow;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::cmp::Reverse;

use self::claim::{Candidate, Claim, Refusal};
use self::existing::ExistingNode;
use self::form::Form;
use self::group::Host;
use self::rule::Membership;
use self::topology::Topology;
use crate::base::order::Order;
use crate::base::symbol::Symbols;
use crate::base::{Map, names};
use crate::cluster::{ClassId, Cluster, PodId};
use crate::manifest::model::Amount;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::supply::TypeSet;
use crate::supply::offerings::Taken;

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

/// A class's forms, each with its topology groups once it has been tried.
struct Forms<'a> {
    forms: Vec<(Form<'a>, Option<Vec<Membership>>)>,
    /// The last refusal, and how many pods had been placed by then.
    refused: Option<(Refusal, usize)>,
}

struct Solver<'a> {
    cluster: &'a Cluster,
    topology: Topology<'a>,
    nodes: Vec<ExistingNode<'a>>,
    /// Positions in `pass.claims`, fewest pods first.
    order: Vec<usize>,
    remaining: Vec<Vec<Amount>>,
    held: Taken,
    pass: Pass<'a>,
}

pub fn solve<'a>(cluster: &'a Cluster, pods: &[PodId]) -> Pass<'a> {
    let (mut queue, ignored): (Vec<PodId>, Vec<PodId>) =
        pods.iter().partition(|&&pod| cluster.class_of(pod).ignored.is_none());
    let mut classes: Vec<ClassId> = queue.iter().map(|&pod| cluster.pod(pod).class).collect();
    classes.order();
    classes.dedup();
    queue.order_by_cached_key(|&pod| {
        let requests = &cluster.class_of(pod).requests;
        (Reverse(requests.get(names::CPU)), Reverse(requests.get(names::MEMORY)), cluster.pod(pod).rank)
    });

    let mut solver = Solver {
        cluster,
        topology: Topology::new(cluster, &classes),
        nodes: ExistingNode::all(cluster),
        order: Vec::new(),
        remaining: cluster.remaining_limits(true),
        held: Taken::default(),
        pass: Pass::default(),
    };
    let mut forms: Map<ClassId, Forms> = Map::default();
    for class in classes {
        let mut all: Vec<_> = Form::all(cluster, class).into_iter().map(|form| (form, None)).collect();
        all[0].1 = Some(solver.topology.enrol(&all[0].0));
        forms.insert(class, Forms { forms: all, refused: None });
    }

    // A pod that fails goes to the back, until a whole lap places nothing.
    let mut queue: VecDeque<(PodId, Refusal)> = queue.into_iter().map(|pod| (pod, Refusal::Unfit)).collect();
    // With no pool to provision from, Karpenter does not even look at the nodes it has.
    let mut failures_in_a_row =
        if cluster.pools.iter().any(|pool| pool.provisions()) { 0 } else { queue.len() };
    while failures_in_a_row < queue.len()
        && let Some((pod, _)) = queue.pop_front()
    {
        let forms = forms.get_mut(&cluster.pod(pod).class).expect("every queued class has forms");
        match solver.place(pod, forms) {
            Ok(()) => failures_in_a_row = 0,
            Err(refusal) => {
                failures_in_a_row += 1;
                queue.push_back((pod, refusal));
            }
        }
    }
    solver.pass.failures = ignored.into_iter().map(|pod| (pod, Refusal::Unfit)).chain(queue).collect();
    solver.pass
}

impl<'a> Solver<'a> {
    fn place(&mut self, pod: PodId, forms: &mut Forms<'a>) -> Result<(), Refusal> {
        let placed = self.pass.placements.len();
        // Nothing has changed since a pod just like it failed.
        let alike = self.cluster.pod(pod).volumes.is_empty();
        if let Some((refusal, _)) = forms.refused.filter(|&(_, then)| alike && then == placed) {
            return Err(refusal);
        }
        let mut refusal = Refusal::Unfit;
        for (relaxations, (form, memberships)) in forms.forms.iter_mut().enumerate() {
            let memberships = memberships.get_or_insert_with(|| self.topology.enrol(form));
            match self.place_as(pod, form, memberships) {
                Ok(host) => {
                    self.pass.placements.push(Placement { pod, host, relaxations });
                    return Ok(());
                }
                Err(Refusal::Unfit) => {}
                Err(held) => {
                    refusal = held;
                    break;
                }
            }
        }
        forms.refused = Some((refusal, placed));
        Err(refusal)
    }

    fn place_as(&mut self, id: PodId, form: &Form<'a>, memberships: &[Membership]) -> Result<Host, Refusal> {
        let (cluster, pod) = (self.cluster, self.cluster.pod(id));
        let rules = self.topology.rules(form, memberships);

        let on_node = self
            .nodes
            .iter_mut()
            .find_map(|node| Some((node.admit(pod, form, &rules, &cluster.symbols)?, node)));
        if let Some((requirements, node)) = on_node {
            node.add(pod, form, requirements);
            self.topology.record(form.id, Host::Node(node.id), &node.node.taints, &node.requirements);
            return Ok(Host::Node(node.id));
        }

        let candidate = Candidate { cluster, form, rules: &rules, held: &self.held };
        let claims = &self.pass.claims;
        let joined = (self.order.iter().enumerate())
            .find_map(|(turn, &at)| Some((turn, claims[at].admit(Host::Claim(at), &candidate).ok()?)));
        let (turn, admission) = match joined {
            Some(joined) => joined,
            None => {
                let (claim, admission) =
                    open(&candidate, cluster, &self.remaining, Host::Claim(claims.len()))?;
                self.order.push(self.pass.claims.len());
                self.pass.claims.push(claim);
                (self.order.len() - 1, admission)
            }
        };

        let at = self.order.remove(turn);
        let claim = &mut self.pass.claims[at];
        claim.add(cluster, id, admission, &mut self.held);
        let (pool, size) = (&cluster.pools[claim.pool], claim.pods.len());
        self.topology.record(form.id, Host::Claim(at), &pool.spec.taints, &claim.requirements);
        if size == 1 {
            // The worst case is charged at once, and nothing is refunded as the claim narrows.
            for limit in &mut self.remaining[claim.pool] {
                limit.quantity -=
                    pool.room.largest_capacity(limit.resource, cluster.types_of(pool), &claim.types);
            }
        }
        // Where a stable sort would put it: a new claim was last, and a grown one was before its equals.
        let claims = &self.pass.claims;
        let turn = self.order.partition_point(|&other| claims[other].pods.len() < size.max(2));
        self.order.insert(turn, at);
        Ok(Host::Claim(at))
    }
}

/// Opens a claim in the first pool that can take the pod.
fn open<'a>(
    candidate: &Candidate,
    cluster: &'a Cluster,
    remaining: &[Vec<Amount>],
    host: Host,
) -> Result<(Claim<'a>, claim::Admission), Refusal> {
    for (position, _) in cluster.pools.iter().enumerate().filter(|(_, pool)| pool.provisions()) {
        let claim = Claim::new(cluster, position, starting_types(cluster, position, &remaining[position]));
        match claim.admit(host, candidate) {
            Ok(admission) => return Ok((claim, admission)),
            Err(Refusal::Unfit) => {}
            Err(held) => return Err(held),
        }
    }
    Err(Refusal::Unfit)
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
