//! Requirements that contradict each other, or that are too many for a NodeClaim.

use alloc::format;
use alloc::vec::Vec;

use super::{Linter, about};
use crate::base::finding::Finding;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::{names, text};
use crate::cluster::WorkloadId;
use crate::explain::wording;
use crate::manifest::model::{Expression, Operator};
use crate::scheduling::requirements::Requirements;
use crate::simulate::Fate;
use crate::solve::claim::Claim;
use crate::solve::written::{Fault, Writer};

impl Linter<'_> {
    /// Where a contradiction leaves no instance type, the finding for that names it.
    pub(super) fn contradictions(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for pool in self.explainer.cluster.pools.iter().filter(|pool| !pool.eligible.is_clear()) {
            let labels = pool.spec.labels.iter().map(Expression::from_label);
            findings.extend(
                self.contradiction(labels.chain(pool.spec.requirements.iter().cloned()).collect(), true),
            );
        }
        for (at, workload) in self.explainer.workloads.iter().enumerate() {
            let class = self.explainer.cluster.class(workload.class);
            let placed = self.explainer.pending(WorkloadId::new(at)).is_empty();
            for term in &class.spec.required_terms {
                let all = class
                    .spec
                    .node_selector
                    .iter()
                    .map(Expression::from_label)
                    .chain(term.expressions.iter().cloned());
                findings.extend(
                    self.contradiction(all.collect(), placed)
                        .map(|it| about(it, Some((&workload.id, class)))),
                );
            }
        }
        findings
    }

    fn contradiction(&self, all: Vec<Expression>, well_known_too: bool) -> Option<Finding> {
        let symbols = &self.explainer.cluster.symbols;
        let together = Requirements::default().with(&all, symbols);
        let empty = together
            .iter()
            .filter(|(key, it)| it.is_absent() && (well_known_too || !names::is_well_known(*key)));
        let on_key = |key| all.iter().filter(|it| names::unalias(it.key.value) == key).collect::<Vec<_>>();
        let is_negative = |it: &&Expression| matches!(it.operator, Operator::NotIn | Operator::DoesNotExist);
        let clashing = empty.map(|(key, _)| on_key(key)).find(|all| !all.iter().all(is_negative))?;
        let message = format!(
            "{} requires {} to be {}, which leaves it no value. Karpenter reads that as DoesNotExist, so the node lacks the label.",
            self.explainer.written.title(clashing[0].origin),
            &symbols[clashing[0].key.value],
            text::and(clashing.iter().map(|it| wording::condition(it, symbols))),
        );
        let remove = |it: &&Expression| {
            Remedy::new(
                Intent::Dropped,
                format!("Remove {}.", wording::expression(it, symbols)),
                [Change::Remove(Spot::at(it.origin))],
            )
        };
        Some(
            Finding::warning("contradiction", message)
                .at_all(clashing.iter().map(|it| it.origin))
                .mended_by(clashing.iter().rev().map(remove)),
        )
    }

    /// For the pools whose claims no pod has tried.
    pub(super) fn caps(&self) -> Vec<Finding> {
        let (cluster, fates) = (self.explainer.cluster, &self.explainer.outcome.fates);
        let near_cap = cluster.pools.iter().enumerate().filter(|(at, pool)| {
            2 * pool.requirements.iter().count() > cluster.settings.requirement_cap()
                && pool.provisions()
                && !fates.values().any(|it| matches!(it, Fate::Stillborn(own, _) if own == at))
        });
        let over = near_cap.filter_map(|(at, pool)| {
            let shape =
                Writer::default().write(cluster, Claim::new(cluster, at, pool.eligible.clone())).shape;
            let cause = matches!(shape.outcome, Err(Fault::OverCap { .. }))
                .then(|| self.explainer.stillborn(at, &shape))?;
            let message =
                format!("{} can launch nothing: {}.", wording::pool(pool, &cluster.symbols), cause.text);
            Some(cause.attach(Finding::warning("claim-over-cap", message)))
        });
        over.collect()
    }
}
