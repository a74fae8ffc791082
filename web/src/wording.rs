//! What both the page and its Markdown say of a plan.

use dryfit_engine::Options;
use dryfit_engine::report::{Plan, Severity};

use crate::browser;
use crate::format::{count, number};

pub fn headline(plan: &Plan) -> String {
    let (pods, pending) = (plan.summary.pods, plan.summary.pending);
    let errors = plan.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let outcome = match (pods, pending) {
        (0, _) if plan.workloads.iter().any(|it| it.bound > 0) => "No pod is waiting for a node".into(),
        (0, _) => "No pods to schedule".into(),
        (1, 0) => "The pod is scheduled".into(),
        (_, 0) => format!("All {} are scheduled", count(pods, "pod")),
        (1, _) => "The pod stays Pending".into(),
        (_, 1) => format!("1 of {} stays Pending", count(pods, "pod")),
        _ => format!("{} of {} stay Pending", number(pending), count(pods, "pod")),
    };
    if log_disagrees(plan) {
        format!("{outcome} here, but the log says otherwise")
    } else if pending == 0 && errors > 0 {
        let conjunction = if pods == 0 { "and" } else { "but" };
        format!("{outcome}, {conjunction} the input has {}", count(errors, "error"))
    } else {
        outcome
    }
}

pub fn log_disagrees(plan: &Plan) -> bool {
    plan.findings.iter().any(|finding| finding.code == "log-disagrees")
}

/// `4 new nodes · us-west-2 · Karpenter v1.14.1`.
pub fn circumstances(plan: &Plan) -> String {
    let nodes = match plan.summary.new_nodes {
        0 => "No new nodes".into(),
        nodes => count(nodes, "new node"),
    };
    format!("{nodes} · {} · Karpenter {}", plan.region, plan.karpenter_version)
}

pub fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// Those that are not at their default, as JSON, if any is not.
pub fn options(options: &Options) -> Option<String> {
    Some(browser::changed_fields(&json(&Options::default()), &json(options))).filter(|it| it != "{}")
}

fn json(options: &Options) -> String {
    serde_json::to_string(options).expect("options are plain data")
}
