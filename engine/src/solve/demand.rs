//! What a pod asks of a host. All but its size and its selectors is worked out once for its kin.

use alloc::vec::Vec;
use core::cell::Cell;

use super::form::Form;
use super::lineup::Need;
use super::rule::Rule;
use super::topology::Term;
use crate::cluster::class::PodClass;
use crate::cluster::pool::Pool;
use crate::cluster::{Cluster, PodId};
use crate::manifest::model::HostPort;
use crate::scheduling::resources::Resources;

/// One form of the pods of one kin.
pub struct Demand<'a> {
    /// Its position among the pass's demands.
    pub id: usize,
    /// Its class is any one of the kin.
    pub form: Form<'a>,
    /// The next demand is the same, relaxed.
    pub relaxes: bool,
    /// Set once it has been tried.
    pub terms: Option<Vec<Term>>,
    /// In order, the pools that are not out of the question.
    pub pools: Vec<usize>,
    last: Cell<Option<Tried<'a>>>,
}

#[derive(Clone, Copy)]
struct Tried<'a> {
    cohort: u32,
    size: &'a PodClass,
    /// A hostname rule bound it.
    by_host: bool,
    run: u32,
}

/// One pod, in one form, as the pass stands.
pub struct Candidate<'a, 'c> {
    pub cluster: &'a Cluster,
    pub pod: PodId,
    pub requests: &'a Resources,
    pub ports: &'a [HostPort],
    pub demand: &'a Demand<'c>,
    pub rules: &'a [Rule<'a>],
    pub need: &'a Need,
}

impl<'a> Demand<'a> {
    pub fn new(cluster: &Cluster, id: usize, form: Form<'a>, relaxes: bool) -> Self {
        let mut pools = Vec::new();
        for (position, pool) in cluster.pools.iter().enumerate() {
            if pool.provisions() && may_serve(cluster, pool, &form) {
                pools.push(position);
            }
        }
        Self { id, form, relaxes, terms: None, pools, last: Cell::new(None) }
    }

    /// The pod carries on the last one's run if every host that refused that for good refuses it too.
    pub fn need(
        &self,
        cohort: u32,
        size: &'a PodClass,
        rules: &[Rule],
        relaxed: bool,
        runs: &mut u32,
    ) -> Need {
        let (mut by_host, mut marks) = (false, 0);
        for rule in rules {
            by_host |= rule.group.by_host();
            marks |= rule.mark;
        }
        // A hostname rule or a port refuses more hosts, so either may follow a pod without, but not lead.
        let follows = |last: &Tried| {
            (last.cohort == cohort || !last.by_host)
                && (core::ptr::eq(last.size, size)
                    || (last.size.requests.same(&size.requests) && last.size.ports.is_empty()))
        };
        let run = match self.last.get() {
            Some(last) if follows(&last) => last.run,
            _ => {
                *runs += 1;
                *runs
            }
        };
        self.last.set(Some(Tried { cohort, size, by_host, run }));
        Need { cpu: size.requests.bulk(0), memory: size.requests.bulk(1), marks, run, relaxed }
    }
}

/// A list of values only ever shrinks on a claim. Any other constraint may come to agree with a pod
/// that it did not agree with, and so says nothing here.
fn may_serve(cluster: &Cluster, pool: &Pool, form: &Form) -> bool {
    let symbols = &cluster.symbols;
    form.tolerance().bears_all(&pool.spec.taints, symbols)
        && form.requirements.iter().all(|(key, wanted)| {
            let listed = pool.requirements.get(key).filter(|own| !own.is_open() && !own.is_absent());
            listed.is_none_or(|own| own.agrees(wanted, symbols))
        })
}
