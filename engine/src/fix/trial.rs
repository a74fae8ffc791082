//! Plans of edited text, within a bound on effort, and how they compare with the plan before.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::origin::Source;
use crate::base::remedy::{Change, Intent};
use crate::edit::{Draft, Editor, Splice};
use crate::options::Effort;
use crate::simulation::Simulation;

pub type Trial = Rc<Simulation>;

/// Warnings that a fix must not bring on.
const HARMS: [&str; 10] = [
    "contradiction",
    "daemonset-does-not-fit",
    "duplicate-key",
    "misplaced-field",
    "pool-launches-nothing",
    "subnet-addresses",
    "unknown-field",
    "unmatched-value",
    "volume-on-several-nodes",
    "zero-replicas",
];

/// Effort is counted in what takes about a microsecond, since the engine has no clock.
pub struct Lab {
    left: usize,
    ran_out: bool,
    /// The names of the sources that must not be edited.
    pub read_only: Vec<String>,
    each_edit: usize,
    each_plan: usize,
}

impl Lab {
    pub fn new(simulation: &Simulation, effort: Effort) -> Self {
        let (cluster, bytes) =
            (&simulation.cluster, simulation.given.sources.iter().map(|it| it.text.len()).sum::<usize>());
        let left = match effort {
            Effort::None => 0,
            Effort::Usual => 300_000,
            Effort::Thorough => 30_000_000,
        };
        let each_plan = 1000 * (1 + cluster.instance_types.len() + cluster.pools.len())
            + bytes / 10
            + 10 * cluster.next_pod_id().index()
            + simulation.outcome.effort / 2;
        Self { left, ran_out: false, read_only: Vec::new(), each_edit: 100 + bytes / 100, each_plan }
    }

    pub fn with_effort(self, left: usize) -> Self {
        Self { left, ..self }
    }

    fn spend(&mut self, effort: usize) -> Option<()> {
        self.ran_out |= effort > self.left;
        self.left = self.left.checked_sub(effort)?;
        Some(())
    }

    pub fn ran_out(&self) -> bool {
        self.ran_out
    }

    /// `base` is the plan of the draft as it stands, whose origins the changes use.
    pub fn write(&mut self, base: &Simulation, draft: &Draft, changes: &[Change]) -> Option<Draft> {
        self.spend(self.each_edit * changes.len())?;
        let editor = Editor { origins: &base.given.origins, symbols: &base.cluster.symbols };
        let locked = |it: &Splice| self.read_only.contains(&draft.sources[it.source].name);
        editor
            .apply(draft, changes)
            .filter(|it| it.splices != draft.splices && !it.splices.iter().any(locked))
    }

    pub fn run(&mut self, before: &Simulation, sources: &[Source]) -> Option<Trial> {
        self.spend(self.each_plan)?;
        before.again(sources).map(Rc::new)
    }
}

fn object<'a>(simulation: &'a Simulation, finding: &Finding) -> Option<&'a str> {
    let place = finding.origins.iter().find_map(|&it| simulation.given.origins.get(it))?;
    Some(&simulation.cluster.symbols[place.object])
}

pub fn still_has(after: &Simulation, finding: &Finding) -> bool {
    after.faults().any(|it| it.message == finding.message)
}

/// The workloads that a finding is about: its own, or the one that its object turns out to be.
fn stays_pending(before: &Simulation, finding: &Finding, after: &Simulation) -> bool {
    let stranded = |id: &str| {
        after.pending_of(id) != Some(0)
            || after.faults().any(|it| it.code == "zero-replicas" && it.workload.as_deref() == Some(id))
    };
    match &finding.workload {
        Some(id) => stranded(id),
        None => after.workloads.iter().any(|it| before.pending_of(&it.id).is_none() && stranded(&it.id)),
    }
}

/// Whether the finding is gone, with its workload placed and no error left on its object.
pub fn mends(before: &Simulation, finding: &Finding, after: &Simulation) -> bool {
    let lingers = |it: &Finding| {
        let same_kind =
            it.code == finding.code && ["pool-launches-nothing", "claim-over-cap"].contains(&it.code);
        (same_kind || (it.severity == Severity::Error && finding.severity == Severity::Error))
            && finding.workload.is_none()
            && it.workload.is_none()
            && object(after, it) == object(before, finding)
    };
    !still_has(after, finding) && !stays_pending(before, finding, after) && !after.faults().any(lingers)
}

fn harms(simulation: &Simulation) -> impl Iterator<Item = &Finding> {
    simulation
        .faults()
        .filter(|it| (it.severity == Severity::Error && it.workload.is_none()) || HARMS.contains(&it.code))
}

pub fn is_worse(before: &Simulation, after: &Simulation) -> bool {
    let more_pending = before
        .workloads
        .iter()
        .any(|it| after.pending_of(&it.id).is_none_or(|now| Some(now) > before.pending_of(&it.id)));
    // An object that could not be read had no other faults to show.
    let was_refused = |it: &Finding| {
        harms(before).any(|old| old.severity == Severity::Error && object(before, old) == object(after, it))
    };
    let count = |simulation, like: &Finding| harms(simulation).filter(|it| it.code == like.code).count();
    more_pending
        || harms(after).any(|it| {
            count(after, it) > count(before, it) && !(it.severity == Severity::Warning && was_refused(it))
        })
}

/// What now stands between a trial and mending the finding, slips first.
pub fn next_faults<'a>(before: &Simulation, finding: &Finding, after: &'a Simulation) -> Vec<&'a Finding> {
    let bears_on_it = |it: &&Finding| match (&it.workload, &finding.workload) {
        (Some(own), Some(wanted)) => own == wanted,
        (Some(own), None) => before.pending_of(own).is_none(),
        (None, _) => {
            it.severity == Severity::Error
                || finding.workload.is_some()
                || object(after, it) == object(before, finding)
        }
    };
    let mut next: Vec<&Finding> =
        after.faults().filter(bears_on_it).filter(|it| !it.remedies.is_empty()).collect();
    next.order_by_key(|it| it.remedies.iter().all(|it| it.intent != Intent::Slip));
    next
}
