//! The line under a demo that states its outcome.

use std::collections::BTreeMap;

use dryfit_engine::report::{Plan, Severity};

/// For the page of `code`: the verdict and the findings.
pub fn of_finding(plan: &Plan, code: &str) -> String {
    let link = |it: &str| if it == code { format!("`{it}`") } else { format!("[`{it}`]({it}.md)") };
    line([Some(verdict(plan)), findings(plan, Some(code), link)])
}

/// For a guide: also the nodes, and each spread's counts.
pub fn in_full(plan: &Plan) -> String {
    let link = |it: &str| format!("[`{it}`](findings/{it}.md)");
    line([Some(verdict(plan)), launches(plan), spreads(plan), findings(plan, None, link)])
}

fn line<const N: usize>(sentences: [Option<String>; N]) -> String {
    format!("**Outcome:** {}", sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn verdict(plan: &Plan) -> String {
    match (plan.summary.pending, plan.summary.pods) {
        (_, 0) => "There is no pod to schedule.".into(),
        (0, 1) => "The pod is scheduled.".into(),
        (0, 2) => "Both pods are scheduled.".into(),
        (0, pods) => format!("All {pods} pods are scheduled."),
        (_, 1) => "The pod stays Pending.".into(),
        (1, pods) => format!("1 of {pods} pods stays Pending."),
        (pending, pods) => format!("{pending} of {pods} pods stay Pending."),
    }
}

fn launches(plan: &Plan) -> Option<String> {
    let mut counts = BTreeMap::new();
    for node in plan.nodes.iter().filter(|node| node.new) {
        *counts.entry(node.instance_type.as_deref().unwrap()).or_insert(0) += 1;
    }
    let types = and(counts.iter().map(|(name, count)| format!("{count} {name}")))?;
    Some(format!("Karpenter launches {types}."))
}

fn spreads(plan: &Plan) -> Option<String> {
    let domains = plan.workloads.iter().flat_map(|it| &it.spreads).flat_map(|it| &it.domains);
    Some(format!("The spread is {}.", and(domains.map(|it| format!("{} in {}", it.count, it.name)))?))
}

/// Of the notes, only those that the verdict hangs on, and the one with the code `subject`.
fn findings(plan: &Plan, subject: Option<&str>, link: impl Fn(&str) -> String) -> Option<String> {
    let mut named = Vec::new();
    for finding in &plan.findings {
        let severity = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note if finding.is_condition() || subject == Some(&finding.code) => "note",
            Severity::Note => continue,
        };
        let name = format!("the {severity} {}", link(&finding.code));
        if !named.contains(&name) {
            named.push(name);
        }
    }
    Some(format!("dryfit gives {}.", and(named.into_iter())?))
}

fn and(items: impl Iterator<Item = String>) -> Option<String> {
    let mut items: Vec<String> = items.collect();
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}
