//! What logs and events say, set against the plan.

mod gaps;
mod reasons;
mod room;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Explainer;
use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::{names, text};
use crate::cluster::WorkloadId;
use crate::cluster::class::Role;
use crate::cluster::node::Node;
use crate::logs::message::{Cause, Entry, Said};
use crate::logs::{Logs, MESSAGE_PATH, Seen, Target, can_replay, wording};

const MOST_FAULTS: usize = 20;
const MOST_NOTES: usize = 10;

/// How a message and the plan compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// The plan places what was seen to fail.
    Disagrees,
    /// The message says what the plan does not.
    Alone,
    /// The plan has a finding of its own about it.
    Agrees,
    /// It reports no fault, or none that still holds.
    Harmless,
}

impl Explainer<'_> {
    /// Disagreements first. Takes out of `verdicts` the causes that rest on nothing but what is rebuilt
    /// and assumed, where a message says better.
    pub fn seen_findings(&self, logs: &Logs, verdicts: &mut Vec<Finding>) -> Vec<Finding> {
        let judge = |seen| {
            let workload = self.workload_of(seen);
            (self.standing(seen, workload, logs), seen, workload)
        };
        let mut all: Vec<(Standing, &Seen, Option<WorkloadId>)> = logs.seen.iter().map(judge).collect();
        all.order_by_key(|&(standing, seen, _)| (standing, matches!(seen.message.said, Said::NoNode { .. })));
        let faults = all.partition_point(|&(standing, ..)| standing <= Standing::Alone);
        let shown = all[..faults].iter().take(MOST_FAULTS).chain(all[faults..].iter().take(MOST_NOTES));
        let mut findings: Vec<Finding> = shown
            .map(|&(standing, seen, workload)| self.seen_finding(seen, standing, workload, logs))
            .collect();
        let has_no_pool =
            self.cluster.pools.iter().all(|it| it.assumed || self.is_logged(it.spec.meta.origin));
        for &(standing, seen, workload) in all[..faults].iter().take(MOST_FAULTS) {
            if let (Standing::Alone, Some(own)) = (standing, workload)
                && (has_no_pool || (matches!(seen.target, Target::Rebuilt(_)) && self.refutes(seen, own)))
            {
                verdicts.retain(|cause| cause.workload.as_ref() != Some(&self.workloads[own.index()].id));
            }
        }
        let left_out = logs.left_out + all.len() - findings.len();
        if left_out > 0 {
            let message = format!(
                "The input's logs and events hold {}, not shown.",
                text::count(left_out, "more message")
            );
            findings.push(Finding::note("log-message", message));
        }
        if !logs.rebuilt.is_empty() {
            let doubts: String = logs.doubts.iter().take(5).map(|it| format!("; {it}")).collect();
            let message = format!(
                "Rebuilt from the log, since the input lacks them: {}. They hold only what the messages show, and a pool may have been given requirements that are the pod's{doubts}. Paste the manifests for fixes.",
                text::and(logs.rebuilt.iter().map(|it| &it.value)),
            );
            findings.push(
                Finding::note("rebuilt-from-log", message).at_all(logs.rebuilt.first().map(|it| it.origin)),
            );
        }
        findings
    }

    /// A cause that rests on a cut list or a cut message has to say so itself.
    pub fn qualify_by_logs(&self, findings: &mut [Finding], logs: &Logs) {
        let Some(doubt) = logs.doubts.iter().find(|it| it.contains("others") || it.contains("cut short"))
        else {
            return;
        };
        for finding in findings.iter_mut().filter(|it| it.origins.iter().any(|&it| self.is_logged(it))) {
            finding.message += &format!(" This is rebuilt from the log, where {doubt}.");
        }
    }

    fn is_logged(&self, origin: Origin) -> bool {
        self.written.path(origin) == MESSAGE_PATH
    }

    fn workload_of(&self, seen: &Seen) -> Option<WorkloadId> {
        match seen.target {
            Target::Workload(origin) | Target::Rebuilt(origin) => {
                self.workloads.iter().position(|it| it.origin.same(origin)).map(WorkloadId::new)
            }
            Target::Pod(namespace, name) => {
                let named = self.cluster.pods().filter(|(_, pod)| pod.name == name && pod.ordinal.is_none());
                named
                    .map(|(_, pod)| self.cluster.class(pod.class))
                    .find(|it| it.namespace == namespace)
                    .map(|it| it.workload)
            }
            Target::Absent | Target::Unclear | Target::Settled => None,
        }
    }

    /// A node that the plan gives a pod of the workload, or of any, and a new one if there is one.
    fn host(&self, workload: Option<WorkloadId>) -> Option<&Node> {
        let planned = self.cluster.pods().filter(|(_, pod)| !pod.given).filter(|(_, pod)| {
            let class = self.cluster.class(pod.class);
            class.role == Role::Regular && workload.is_none_or(|it| it == class.workload)
        });
        planned.filter_map(|(_, pod)| Some(self.cluster.node(pod.node?))).min_by_key(|it| it.launch.is_none())
    }

    fn has_given_nodes(&self) -> bool {
        self.cluster.nodes().any(|(_, node)| node.launch.is_none())
    }

    fn standing(&self, seen: &Seen, workload: Option<WorkloadId>, logs: &Logs) -> Standing {
        let said = &seen.message.said;
        let is_stuck = workload.map_or(!self.pending.is_empty(), |it| !self.pending(it).is_empty());
        let is_answered = || {
            let is_same_pod = |it: &Seen| {
                it.message.pods.is_empty() || it.message.pods.first() == seen.message.pods.first()
            };
            logs.seen.iter().any(|it| !matches!(it.message.said, Said::NoNode { .. }) && is_same_pod(it))
        };
        match (said, seen.target) {
            (Said::Nominated(_), _) | (_, Target::Settled) => Standing::Harmless,
            // Karpenter's own message, or the nodes themselves, say more than kube-scheduler does.
            (Said::NoNode { .. }, _)
                if !said.is_final() && (is_answered() || (workload.is_some() && self.has_given_nodes())) =>
            {
                Standing::Harmless
            }
            (Said::NoPool(_) | Said::NoNode { .. }, Target::Absent) => Standing::Alone,
            (Said::LaunchFailed { .. }, _)
                if seen.message.in_object && self.has_given_nodes() && self.host(None).is_none() =>
            {
                Standing::Harmless
            }
            // The plan then lacks a pool or a volume, and its cause is not the whole story.
            (Said::NoPool(entries), Target::Rebuilt(_))
                if is_stuck && !entries.iter().all(is_rebuilt_whole) =>
            {
                Standing::Alone
            }
            (Said::NoPool(_), _) if is_stuck && workload.is_some_and(|own| self.refutes(seen, own)) => {
                Standing::Alone
            }
            (Said::NoPool(_) | Said::NoNode { .. }, _) if is_stuck => Standing::Agrees,
            (Said::PoolUnused { pool: Some(name), .. }, _)
                if self
                    .pool_named(name)
                    .is_some_and(|it| !it.unready.is_empty() || it.eligible.is_clear()) =>
            {
                Standing::Agrees
            }
            _ if is_stuck && workload.is_none() => Standing::Alone,
            _ if self.host(workload).is_some() => Standing::Disagrees,
            _ if self.has_given_nodes() && workload.is_some() => Standing::Harmless,
            _ => Standing::Alone,
        }
    }

    fn seen_finding(
        &self,
        seen: &Seen,
        standing: Standing,
        workload: Option<WorkloadId>,
        logs: &Logs,
    ) -> Finding {
        let is_rebuilt = matches!(seen.target, Target::Rebuilt(_));
        let mut lines = Vec::new();
        lines.extend(
            self.host(workload)
                .filter(|_| standing == Standing::Disagrees)
                .map(|it| self.lead(seen, workload, it)),
        );
        let gaps =
            if matches!(seen.target, Target::Settled) { Vec::new() } else { self.gaps(seen, workload) };
        if standing == Standing::Disagrees
            && is_rebuilt
            && !seen.message.said.entries().iter().any(can_replay)
        {
            lines = alloc::vec![
                wording::meaning(&seen.message),
                "The plan places the pod, but has only what this message shows of it, which is not its size or its rules. Paste its manifest.".into(),
            ];
        } else if standing == Standing::Disagrees {
            lines.extend(gaps.iter().cloned());
            lines.extend(gaps.is_empty().then(|| gaps::suspects(seen, logs)));
            lines = alloc::vec![lines.join(" "), wording::meaning(&seen.message)];
        } else {
            lines.push(wording::meaning(&seen.message));
            let mut entries = seen.message.said.entries().iter();
            lines.extend(entries.find_map(|it| {
                self.shortfall(it, workload?)
                    .filter(|_| workload.is_some_and(|own| !self.is_refuted(it, own)))
            }));
            lines.extend((!gaps.is_empty()).then(|| gaps.join(" ")));
        }
        if matches!(seen.target, Target::Settled) {
            lines.push("The input shows that it no longer waits.".into());
        }
        let (severity, code) = match standing {
            // Nothing else is known of a rebuilt pod than that it failed.
            Standing::Disagrees if is_rebuilt => (Severity::Error, "log-disagrees"),
            Standing::Disagrees => (Severity::Warning, "log-disagrees"),
            Standing::Alone => (Severity::Error, code(&seen.message.said)),
            Standing::Agrees | Standing::Harmless => (Severity::Note, code(&seen.message.said)),
        };
        let mut finding = Finding::new(severity, code, lines.join("\n")).at(seen.origin);
        finding.workload = workload.map(|it| self.workloads[it.index()].id.clone());
        finding
    }

    fn lead(&self, seen: &Seen, workload: Option<WorkloadId>, host: &Node) -> String {
        let symbols = &self.cluster.symbols;
        let label = |key| host.labels.get(key).map(|it| &symbols[it]);
        let place = match (&host.launch, label(names::INSTANCE_TYPE), label(names::ZONE)) {
            (Some(_), Some(name), Some(zone)) => format!("a new {name} in {zone}"),
            _ => format!("node {}", &symbols[host.name]),
        };
        match (workload, seen.message.said.is_about_a_pod()) {
            (Some(workload), _) => {
                format!("dryfit can place {}, on {place}, but it was seen to fail.", self.subject(workload))
            }
            (None, true) => "dryfit can place every pod of the input, but a pod was seen to fail.".into(),
            (None, false) => {
                "dryfit can place every pod of the input, but Karpenter was seen to fail.".into()
            }
        }
    }
}

fn is_rebuilt_whole(entry: &Entry) -> bool {
    let is_stood_in_for =
        |it: &Cause| matches!(it, Cause::Conflict { by_volume: true, .. } | Cause::Topology(_));
    can_replay(entry) && !entry.causes.iter().any(is_stood_in_for)
}

fn code(said: &Said) -> &'static str {
    match said {
        Said::ClaimRefused { .. } => "log-claim-refused",
        Said::LaunchFailed { .. } => "log-launch-failed",
        _ => "log-message",
    }
}
