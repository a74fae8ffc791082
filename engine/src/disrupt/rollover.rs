//! What becomes of the pods of nodes that an edit dooms. These change the cluster for good.

use alloc::string::String;
use alloc::vec::Vec;

use super::candidate::{Candidate, Obstacle};
use super::schedule::Schedule;
use super::{Command, Disrupter};
use crate::base::origin::At;
use crate::base::symbol::Sym;
use crate::cluster::NodeId;
use crate::explain::causes::Cause;
use crate::manifest::model::Reason;
use crate::report::Method;
use crate::simulate::Simulator;

#[derive(Default)]
pub struct Fate {
    /// Those that it ran before any node went, DaemonSets aside.
    pub pods: usize,
    pub fits: bool,
    /// Pods that stay Pending once it is gone.
    pub stranded: Vec<String>,
    /// What keeps it from going.
    pub held: Vec<Cause>,
}

impl Disrupter<'_> {
    /// The `orphans` of deleted pools go at once, and then the `drifted` one by one. In that order.
    pub fn roll_over(mut self, orphans: &[NodeId], drifted: &[NodeId]) -> Vec<Fate> {
        // A window that closes again only delays a node.
        let (now, symbols) = (self.now, &self.cluster.symbols);
        let closes = |(text, window): (At<Sym>, i64)| {
            Schedule::parse(&symbols[text.value]).is_some_and(|it| it.closing(now, window).is_some())
        };
        for pool in &mut self.cluster.pools {
            pool.spec.disruption.budgets.retain(|it| !it.schedule.is_some_and(closes));
        }
        self.survey();
        let counts: Vec<usize> = drifted.iter().map(|&id| self.weighed(id).pods.len()).collect();
        let mut fates = self.remove_at_once(orphans);
        fates.extend(drifted.iter().zip(counts).map(|(&id, pods)| Fate { pods, ..self.replace(id) }));
        fates
    }

    fn weighed(&self, id: NodeId) -> Candidate {
        let mut it = Candidate { id, ..Candidate::default() };
        self.weigh_pods(&mut it);
        it
    }

    fn remove_at_once(&mut self, ids: &[NodeId]) -> Vec<Fate> {
        let all: Vec<Candidate> = ids.iter().map(|&id| self.weighed(id)).collect();
        let guards =
            |it: &Candidate| it.obstacles.iter().map(|&obstacle| self.obstacle(it, obstacle)).collect();
        let held: Vec<Vec<Cause>> = all.iter().map(guards).collect();
        // A pool that dryfit assumes, because none is left, launches nothing.
        let provisions = self.cluster.pools.iter().any(|pool| !pool.assumed);
        self.apply(&Command::of(Method::Expiry, &Vec::from_iter(&all)), provisions);
        let fate = |(it, held): (&Candidate, _)| {
            let stranded = self.pending(&it.pods);
            Fate { pods: it.pods.len(), fits: stranded.is_empty(), stranded, held }
        };
        all.iter().zip(held).map(fate).collect()
    }

    fn replace(&mut self, id: NodeId) -> Fate {
        let mut it = self.candidate(id, self.cluster.node(id));
        it.obstacles.retain(|it| !matches!(it, Obstacle::Nominated(_)));
        let verdict = self.judge(&it, Reason::Drifted, false);
        let (mut fits, mut stranded) = (verdict.command.is_some(), Vec::new());
        if let Some(command) = verdict.command.filter(|_| verdict.reasons.is_empty()) {
            // Karpenter finds no room beforehand for a static pool's pods, nor for those that it removes by force.
            self.apply(&command, true);
            stranded = self.pending(&it.pods);
            fits = stranded.is_empty();
        }
        Fate { pods: 0, fits, stranded, held: verdict.reasons }
    }

    fn apply(&mut self, command: &Command, provisions: bool) {
        Simulator::new(self.cluster, &mut [], None).swap(&command.swap, &[], provisions);
        self.waiting.retain(|&pod| self.cluster.pod(pod).node.is_none());
        self.evictions.learn_classes(self.cluster);
    }
}
