//! Whether the plan fails for the reason that a message gives.

use crate::cluster::WorkloadId;
use crate::explain::Explainer;
use crate::explain::funnel::Test;
use crate::logs::Seen;
use crate::logs::message::Entry;

/// Of a message's pools. Each takes a funnel.
const MOST_COMPARED: usize = 4;

/// What a reason for ruling out every type blames, by how it starts.
const BLAMES: [(&str, Stage); 6] = [
    ("has the required offering", Stage::Offering),
    ("had enough resources or had a required offering", Stage::Offering),
    ("which met the scheduling requirements and had enough resources", Stage::Offering),
    ("has enough resources", Stage::Room),
    ("which met the scheduling requirements and the required offering", Stage::Room),
    ("met all requirements", Stage::Labels),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Labels,
    Room,
    Offering,
}

impl Explainer<'_> {
    pub(super) fn refutes(&self, seen: &Seen, workload: WorkloadId) -> bool {
        seen.message.said.entries().iter().take(MOST_COMPARED).any(|it| self.is_refuted(it, workload))
    }

    /// Whether the workload fails in the entry's pool at a test that the log shows it passing.
    pub(super) fn is_refuted(&self, entry: &Entry, workload: WorkloadId) -> bool {
        let named =
            |name: &str| self.cluster.pools.iter().position(|it| self.cluster.symbols[it.name()] == *name);
        let Some(pool) = entry.pool.as_deref().and_then(named) else { return false };
        let funnel = self.funnel(workload, pool);
        let stage = match funnel.fatal().map(|(at, _)| &funnel.steps[at].test) {
            // Karpenter tried the pool, so it did not ignore the pod.
            Some(Test::Ignored(_)) => return true,
            Some(Test::Label(_) | Test::Unsuited(_) | Test::Image) => Stage::Labels,
            Some(Test::Resource(..) | Test::Overdrawn) => Stage::Room,
            Some(Test::Sold | Test::Offering(_) | Test::Subnet | Test::Available | Test::Priced) => {
                Stage::Offering
            }
            _ => return false,
        };
        let reason = entry.types().and_then(|it| it.reason).map_or("", |it| it.phrase);
        BLAMES.iter().any(|&(opening, blamed)| reason.starts_with(opening) && blamed != stage)
    }
}
