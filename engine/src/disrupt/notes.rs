//! What a preview assumes, beyond what its plan does.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Disrupter;
use super::candidate::record;
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::{Set, names, text};
use crate::cluster::class::Role;
use crate::report::{Action, Kept};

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
            note("A pod that runs with a volume is taken to stay in its zone, whatever is assumed of new pods.".into());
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

    /// Of the whole preview.
    pub(super) fn caveats(&self, actions: &[Action], kept: &[Kept]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let churned = kept.iter().filter(|it| it.reasons[0].code == "churn").map(|it| &it.node);
        let churned: Vec<&String> = churned.collect();
        if !churned.is_empty() {
            let message = format!(
                "Karpenter would also remove {}, but kube-scheduler would then leave a pod Pending. The steps leave that out.",
                text::and(churned)
            );
            findings.push(Finding::warning("scheduler-disagrees", message));
        }
        let bare = self.workloads.iter().filter(|it| it.kind == "Pod").map(|it| it.id.as_str());
        let bare: Set<&str> = bare.collect();
        let mut lost: Vec<&String> = actions
            .iter()
            .flat_map(|it| &it.moves)
            .filter(|it| bare.contains(&*it.workload))
            .map(|it| &it.pod)
            .collect();
        lost.order();
        lost.dedup();
        if !lost.is_empty() {
            let message = format!(
                "No controller owns {}. Karpenter finds room for such a pod and evicts it, and it is then lost. The later steps take it to come back.",
                text::and(lost)
            );
            findings.push(Finding::warning("assumptions", message));
        }
        let waits = self
            .cluster
            .pools
            .iter()
            .map(|it| it.spec.disruption.consolidate_after)
            .find(|it| it.value > Some(0));
        if let Some(after) = waits.filter(|_| actions.len() > 1) {
            let message = "A step that moves pods starts the consolidateAfter of their new nodes again, so a later step may wait for that.";
            findings.push(Finding::note("assumptions", message.into()).at(after.origin));
        }
        if actions.iter().any(|it| it.estimated) {
            let message = "A saving that is marked as estimated rests on a spot price, or on one that the catalog lacks. Karpenter \
                           has the real ones, so it may decide otherwise.";
            findings.push(Finding::note("estimated-price", message.into()));
        }
        findings
    }
}
