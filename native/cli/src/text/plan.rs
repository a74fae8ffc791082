//! `dryfit plan`: the verdict, errors, nodes, workloads, then the rest.

use std::path::Path;

use dryfit_engine::report::{Claim, Finding, Pass, Plan, Severity, Summary};
use dryfit_engine::{Packing, Source};

use super::page::{BAD, DIM, GOOD, PLAIN, Page, WARN};
use super::words::{count, left_out, list, money, number};
use super::{findings, nodes, packing, workloads};

/// As AWS counts them.
pub(super) const HOURS_A_MONTH: f64 = 730.0;
const MOST_PASSES: usize = 30;
const MOST_CLAIMS: usize = 10;

pub fn plan(page: &mut Page, plan: &Plan, sources: &[Source], config: Option<&Path>) {
    verdict(page, &plan.summary, &plan.findings);
    let config = config.map(|path| format!(", defaults from {}", path.display())).unwrap_or_default();
    let is_cheapest = plan.packing.as_ref().is_some_and(|it| it.shown == Packing::Cheapest);
    let packing = if is_cheapest { ", with dryfit's cheapest packing" } else { "" };
    page.paragraph(
        2,
        DIM,
        &format!("{}, Karpenter {}{packing}{config}", plan.region, plan.karpenter_version),
    );
    findings::conditions(page, &plan.findings, sources);
    findings::errors(page, &plan.findings, sources);
    nodes::draw(page, plan);
    workloads::draw(page, plan);
    packing::draw(page, plan, sources);
    if let Some(passes) = &plan.passes {
        passes.iter().take(MOST_PASSES).zip(1..).for_each(|(it, position)| pass(page, it, position));
        left_out(page, passes.len(), MOST_PASSES, "round");
    }
    findings::remarks(page, &plan.findings, sources);
    findings::next_steps(page, &plan.findings);
}

pub fn verdict(page: &mut Page, summary: &Summary, findings: &[Finding]) {
    let errors = findings::of_severity(findings, Severity::Error).len();
    let pods = match (summary.pods, summary.pending) {
        (0, _) => "No pod is waiting for a node".into(),
        (1, 0) => "The pod is scheduled".into(),
        (1, _) => "The pod stays Pending".into(),
        (2, 0) => "Both pods are scheduled".into(),
        (pods, 0) => format!("All {} pods are scheduled", number(pods)),
        (pods, 1) => format!("1 of {} pods stays Pending", number(pods)),
        (pods, pending) => format!("{} of {} pods stay Pending", number(pending), number(pods)),
    };
    match (summary.pending, errors) {
        (0, _) if findings.iter().any(|it| it.code == "log-disagrees") => {
            let (sign, style) = if errors == 0 { ("!", WARN) } else { ("✗", BAD) };
            page.labelled(
                sign,
                style,
                style,
                &format!("{pods} in this plan, but a log or an event shows a failure"),
            )
        }
        (0, 0) => page.labelled("✓", GOOD, GOOD, &pods),
        (0, _) => {
            page.labelled("✗", BAD, BAD, &format!("{pods}, but the input has {}", count(errors, "error")))
        }
        _ => page.labelled("✗", BAD, BAD, &pods),
    }
    page.paragraph(2, PLAIN, &cost(summary));
}

fn cost(summary: &Summary) -> String {
    if summary.new_nodes == 0 {
        return "No new nodes".into();
    }
    let amount = |amount, decimals| money(amount, decimals, &summary.currency, summary.cost_estimated);
    let hourly = amount(summary.hourly_cost, if summary.hourly_cost < 1.0 { 4 } else { 2 });
    let monthly = amount(summary.hourly_cost * HOURS_A_MONTH, 0);
    let caveat = if summary.cost_estimated { " (estimated)" } else { "" };
    format!("{} for {hourly} an hour, {monthly} a month{caveat}", count(summary.new_nodes, "new node"))
}

fn pass(page: &mut Page, pass: &Pass, position: usize) {
    page.heading(&format!("Pass {position}"));
    let names = |page: &mut Page, title: &str, names: &[String]| {
        if !names.is_empty() {
            page.paragraph(2, PLAIN, &format!("{title}: {}", list(names, 4)));
        }
    };
    let bindings = |bindings: &[dryfit_engine::report::Binding]| -> Vec<String> {
        bindings.iter().map(|it| format!("{} to {}", it.pod, it.node)).collect()
    };
    names(page, "Pods deleted", &pass.deleted_pods);
    names(page, "Bound before Karpenter looks", &bindings(&pass.early_bindings));
    pass.claims.iter().take(MOST_CLAIMS).for_each(|it| claim(page, it));
    left_out(page, pass.claims.len(), MOST_CLAIMS, "NodeClaim");
    names(page, "Nominated", &bindings(&pass.nominated));
    names(page, "Failed", &pass.failed);
    names(page, "Deferred", &pass.deferred);
    names(page, "Nodes initialized", &pass.initialized_nodes);
    names(page, "Nodes deleted", &pass.deleted_nodes);
    names(page, "Bound", &bindings(&pass.bindings));
}

fn claim(page: &mut Page, claim: &Claim) {
    let fate = claim.node.as_ref().map_or("is not launched".into(), |node| format!("becomes {node}"));
    let pods = count(claim.pods.len(), "pod");
    page.paragraph(2, PLAIN, &format!("A NodeClaim of {} for {pods} {fate}", claim.node_pool));
    for it in &claim.requirements {
        let values = if it.values.is_empty() { String::new() } else { format!("[{}]", list(&it.values, 3)) };
        page.paragraph(4, DIM, &format!("{} {} {values}", it.key, it.operator));
    }
}
