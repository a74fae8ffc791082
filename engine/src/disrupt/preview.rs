//! One action after another until none is left, as a report.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::{IntoIter, Vec};

use super::candidate::{Candidate, Obstacle, price};
use super::command::Bill;
use super::verdict::located;
use super::{Command, Disrupter};
use crate::base::finding::{Finding, Severity};
use crate::base::origin::At;
use crate::base::symbol::Sym;
use crate::base::text;
use crate::cluster::node::{Node, Phase};
use crate::cluster::{Hold, NodeId, Pod, PodId};
use crate::explain::causes::Cause;
use crate::present::{self, Locator};
use crate::report::{
    self, Action, ActionKind, Binding, Consolidation, FORMAT_VERSION, Kept, Method, Savings,
};
use crate::simulate::Simulator;
use crate::simulate::replace::Swap;

/// About half a minute.
const MOST_EFFORT: usize = 200_000_000;

fn amount(millionths: i64) -> f64 {
    millionths as f64 / 1e6
}

impl Disrupter<'_> {
    /// Changes the cluster. The findings are those that a plan does not have. With `traced`, nodes have their labels.
    pub fn preview(mut self, traced: bool) -> (Consolidation, Vec<Finding>) {
        let (mut findings, first_new) = (self.assumptions(), self.cluster.next_node_id());
        let (before, cost_before) = self.present(&self.ids_from(NodeId::default()), traced);
        let (mut actions, mut former, mut route) = (Vec::new(), Vec::new(), None);
        let mut unreached =
            Cause::new("not-reached", "It can go, but dryfit stopped before its turn".into(), []);
        let all = loop {
            let all = self.survey();
            if let Some(finding) = self.hold_expired(&all, &former) {
                findings.push(finding);
                continue;
            }
            let expired = all.iter().find(|it| it.is_standing() && it.expired.is_some());
            let command = expired.map(|it| Command::of(Method::Expiry, &[it]));
            let command = command.or_else(|| self.next(&all, &mut route, &former));
            let Some(command) = command else { break all };
            if self.effort > MOST_EFFORT {
                let message = "dryfit stopped after very many actions, and later ones may save more.";
                findings.push(Finding::warning("plan-incomplete", message.into()));
                break all;
            }
            if let Some(refusal) = self.refusal(&command) {
                let names = text::and(command.swap.nodes.iter().map(|&id| self.name(id)).collect::<Vec<_>>());
                let message = format!(
                    "Disruption is stuck at {names}. {}, and it tries the same again each time. Raise the limit for a while.",
                    refusal.text.replace("its replacement", "the replacement")
                );
                findings
                    .push(Finding::warning("over-limit", message).at_all(refusal.origins.iter().copied()));
                unreached =
                    Cause { text: format!("It could go, but Karpenter never gets past {names}"), ..refusal };
                break all;
            }
            former.extend(command.swap.nodes.iter().map(|&id| self.cluster.node(id).name));
            actions.push(self.carry_out(&command, &all, &former, traced));
        };
        let kept = self.kept(&all, &unreached);
        let ids = self.ids_from(NodeId::default());
        let (mut after, cost_after) = self.present(&ids, traced);
        after.iter_mut().zip(ids).for_each(|(node, id)| node.new = id >= first_new);

        findings.extend(self.caveats(&actions, &kept));
        let estimated = actions.iter().any(|it| it.estimated);
        let catalog = &self.cluster.supply.catalog;
        let report = Consolidation {
            format_version: FORMAT_VERSION,
            region: catalog.region.clone(),
            karpenter_version: self.cluster.settings.version.value.to_string(),
            at: self.now.to_string(),
            summary: Savings {
                hourly_cost_before: amount(cost_before.millionths),
                hourly_cost_after: amount(cost_after.millionths),
                hourly_saving: amount(cost_before.millionths - cost_after.millionths),
                currency: catalog.currency.clone(),
                estimated,
            },
            actions,
            kept,
            before,
            after,
            findings: Vec::new(),
        };
        (report, findings)
    }

    /// One route is planned, and nothing comes between its steps.
    fn next(
        &mut self,
        all: &[Candidate],
        route: &mut Option<IntoIter<Command>>,
        former: &[Sym],
    ) -> Option<Command> {
        (route.as_mut().and_then(Iterator::next))
            .or_else(|| self.urgent(all))
            .or_else(|| route.get_or_insert_with(|| self.route(all, former).into_iter()).next())
            .or_else(|| self.saving_step(all))
    }

    /// Drains an expired node as far as its pods allow, if they will not let that finish.
    fn hold_expired(&mut self, all: &[Candidate], former: &[Sym]) -> Option<Finding> {
        let expired = all.iter().filter(|it| it.is_standing() && it.expired.is_some() && !it.forcible);
        let (it, &guard) = expired
            .into_iter()
            .find_map(|it| Some((it, it.obstacles.iter().find(|it| matches!(it, Obstacle::Pod(..)))?)))?;
        let (cause, first_new) = (self.obstacle(it, guard), self.cluster.next_node_id());
        let is_held = |&pod: &PodId| self.evictions.judge(self.cluster, self.cluster.pod(pod)).1.is_some();
        let held: Vec<PodId> = self.cluster.usage(it.id).pods.iter().copied().filter(is_held).collect();
        self.cluster.upsert_node(it.id, Node { phase: Phase::Deleting, ..self.cluster.node(it.id).clone() });
        for &pod in &held {
            self.cluster.upsert_pod(
                pod,
                Pod { hold: Some(At::assumed(Hold::Annotation)), ..self.cluster.pod(pod).clone() },
            );
        }
        let swap = Swap {
            pods: it.pods.iter().copied().filter(|it| !held.contains(it)).collect(),
            ..Swap::default()
        };
        Simulator::new(self.cluster, &mut [], None).swap(&swap, former, true);
        let mut message =
            format!("{} has expired, but its drain cannot finish. {}.", self.name(it.id), cause.text);
        if !swap.pods.is_empty() {
            let new = text::count(self.ids_from(first_new).len(), "new node");
            message += &format!(
                " It loses {} all the same, which takes {new}.",
                text::count(swap.pods.len(), "other pod")
            );
        }
        let stranded = self.pending(&swap.pods);
        if !stranded.is_empty() {
            message += &format!(" No node takes {}.", text::and(&stranded));
        }
        let severity = if stranded.is_empty() { Severity::Warning } else { Severity::Error };
        Some(Finding::new(severity, "nodes-deleting", message).at_all(cause.origins))
    }

    fn ids_from(&self, first: NodeId) -> Vec<NodeId> {
        self.cluster.nodes().map(|(id, _)| id).filter(|&id| id >= first).collect()
    }

    fn present(&self, ids: &[NodeId], traced: bool) -> (Vec<report::Node>, Bill) {
        let node = |&id: &NodeId| {
            let price = price(self.cluster, self.cluster.node(id));
            let (hourly_price, price_source) = (price.map(|it| it.0.as_f64()), price.map(|it| it.1));
            report::Node {
                hourly_price,
                price_source,
                ..present::node(self.cluster, self.workloads, id, traced)
            }
        };
        (ids.iter().map(node).collect(), self.bill(ids))
    }

    fn carry_out(&mut self, command: &Command, all: &[Candidate], former: &[Sym], traced: bool) -> Action {
        let (swap, first_new) = (&command.swap, self.cluster.next_node_id());
        let (old, nodes): (_, Vec<String>) =
            (self.bill(&swap.nodes), swap.nodes.iter().map(|&id| self.name(id).into()).collect());
        let mut message = self.describe(command, &all[all.partition_point(|it| it.id < swap.nodes[0])]);
        let outcome = Simulator::new(self.cluster, &mut [], None).swap(swap, former, true);
        self.effort += outcome.effort + 3 * first_new.index();

        let ids = self.ids_from(first_new);
        let (replacements, new) = self.present(&ids, traced);
        let (mut moves, mut stranded, mut bare) = (Vec::new(), Vec::new(), Vec::new());
        for pod in swap.pods.iter().map(|&id| self.cluster.pod(id)) {
            let (name, workload) =
                (self.cluster.pod_name(pod), &self.workloads[self.cluster.class(pod.class).workload.index()]);
            bare.extend((workload.kind == "Pod").then(|| name.clone()));
            match pod.node {
                Some(node) => moves.push(Binding {
                    pod: name,
                    workload: workload.id.clone(),
                    node: self.name(node).into(),
                }),
                None => stranded.push(name),
            }
        }
        if ids.len() > swap.claims.len() {
            message += &format!(
                " Karpenter launches {} only afterwards.",
                text::count(ids.len() - swap.claims.len(), "node")
            );
        }
        if !stranded.is_empty() {
            message += &format!(" No node takes {}.", text::and(&stranded));
        }
        if !bare.is_empty() {
            message += &format!(" No controller creates {} again.", text::and(&bare));
        }
        Action {
            kind: if replacements.is_empty() { ActionKind::Delete } else { ActionKind::Replace },
            method: command.method,
            nodes,
            replacements,
            hourly_saving: amount(old.millionths - new.millionths),
            estimated: old.estimated || new.estimated,
            message,
            moves,
            stranded,
        }
    }

    /// `unreached` is the reason of a node that nothing else holds.
    fn kept(&mut self, all: &[Candidate], unreached: &Cause) -> Vec<Kept> {
        let mut verdicts = Vec::new();
        for it in all {
            let mut verdict = self.verdict(it, true);
            if verdict.reasons.is_empty() {
                verdict.reasons.push(Cause::new(
                    unreached.code,
                    unreached.text.clone(),
                    unreached.origins.iter().copied(),
                ));
            }
            verdicts.push((verdict.reasons, verdict.command.map(|it| self.saving(&it).millionths)));
        }
        let locator = Locator::new(&self.given.sources, &self.given.origins, &self.cluster.symbols);
        let kept = all.iter().zip(verdicts).map(|(it, (reasons, saving))| Kept {
            node: self.name(it.id).into(),
            reasons: located(reasons, &locator),
            would_save: saving.map(amount),
        });
        kept.collect()
    }
}
