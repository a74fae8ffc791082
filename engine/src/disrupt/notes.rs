//! What a preview assumes, beyond what its plan does.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Disrupter;
use super::candidate::record;
use crate::base::finding::Finding;
use crate::base::{names, text};
use crate::cluster::class::Role;

impl Disrupter<'_> {
    /// Of the cluster before any action.
    pub(super) fn assumptions(&self) -> Vec<Finding> {
        let (cluster, mut findings) = (&*self.cluster, Vec::new());
        let (mut unclaimed, mut unlabelled, mut first) = (Vec::new(), Vec::new(), None);
        for (id, node) in cluster.nodes().filter(|(_, it)| it.pool.is_some()) {
            let Some(record) = record(self.facts, node) else { continue };
            unclaimed.extend(record.claim.is_none().then(|| self.name(id)));
            unlabelled.extend(node.labels.get(names::CAPACITY_TYPE).is_none().then(|| self.name(id)));
            first = first.or(Some(node.origin));
        }
        let mut note = |message: String| findings.push(Finding::note("assumptions", message).at_all(first));
        if !unclaimed.is_empty() {
            note(format!(
                "The input has no NodeClaim for {}. Such a node is taken to be Karpenter's, to have had no pod come or go since it \
                 was created, to expire by its pool's expireAfter, and to have drifted only if its labels break its pool's \
                 requirements. Add the output of `kubectl get nodeclaims -o yaml`.",
                text::and(unclaimed)
            ));
        }
        if !unlabelled.is_empty() {
            note(format!(
                "Without the label karpenter.sh/capacity-type, a node is priced as on-demand: {}.",
                text::and(unlabelled)
            ));
        }
        if first.is_some() && self.facts.budgets.is_empty() {
            note("The input has no PodDisruptionBudget, so none is taken to hold a pod.".into());
        }
        if self.facts.lacks_volumes
            && cluster.pods().any(|(_, pod)| pod.node.is_some() && !pod.volumes.is_empty())
        {
            note("A pod with a volume is taken to stay in the zone where it runs.".into());
        }
        if !cluster.settings.since(1, 14) {
            note(format!(
                "Disruption follows the rules of v1.14.1, and {} may pick other nodes first.",
                cluster.settings.version.value
            ));
        }
        let runs =
            |(_, pod): (_, &crate::cluster::Pod)| pod.given && cluster.class(pod.class).role == Role::Regular;
        if first.is_some() && !cluster.pods().any(runs) {
            let message = "The input has Nodes but no Pod on them, DaemonSets aside, so they may only look empty. Add the output \
                           of `kubectl get pods -A -o yaml`.";
            findings.push(Finding::warning("assumptions", message.into()).at_all(first));
        }
        findings
    }
}
