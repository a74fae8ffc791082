//! `dryfit consolidate`: the saving, each step, then the nodes that stay with their reasons.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use dryfit_engine::Source;
use dryfit_engine::report::{Action, Consolidation, Kept, Node, PriceSource, Severity};

use super::findings;
use super::page::{BAD, BOLD, DIM, GOOD, INFO, PLAIN, Page};
use super::plan::HOURS_A_MONTH;
use super::words::{Prices, count, left_out, list, money, number, places};

const MOST_STEPS: usize = 20;
const MOST_KEPT: usize = 15;
const MOST_REASONS: usize = 4;

/// `narrowed` is whether its actions and kept nodes are only those asked for.
pub fn consolidation(page: &mut Page, report: &Consolidation, narrowed: bool, sources: &[Source]) {
    headline(page, report);
    findings::errors(page, &report.findings, sources);
    let mut prices = Prices::new(&report.summary.currency);
    if !report.actions.is_empty() {
        page.heading("Steps");
        for (action, position) in report.actions.iter().take(MOST_STEPS).zip(1..) {
            let label = if narrowed { "  -".into() } else { format!("  {position}.") };
            step(page, &label, action, &report.summary.currency);
        }
        left_out(page, report.actions.len(), MOST_STEPS, "step");
    }
    if !report.kept.is_empty() {
        page.heading("Nodes that stay");
        kept(page, report, narrowed, &mut prices);
    }
    prices.legend(page);
    findings::remarks(page, &report.findings, sources);
}

fn hourly(amount: f64, currency: &str, estimated: bool) -> String {
    format!("{} an hour", money(amount, if amount < 1.0 { 4 } else { 2 }, currency, estimated))
}

fn headline(page: &mut Page, report: &Consolidation) {
    let summary = &report.summary;
    let (change, currency, estimated) = (summary.hourly_saving.abs(), &summary.currency, summary.estimated);
    let amounts = format!(
        "{}, {} a month{}",
        hourly(change, currency, estimated),
        money(change * HOURS_A_MONTH, 0, currency, estimated),
        if estimated { " (estimated)" } else { "" }
    );
    let is_unchanged = report.before.len() == report.after.len() && report.after.iter().all(|it| !it.new);
    let has = |code: &str| report.findings.iter().any(|it| it.code == code);
    let errors = findings::of_severity(&report.findings, Severity::Error).len();
    let verdict = match summary.hourly_saving {
        _ if report.before.is_empty() => "There are no nodes".into(),
        _ if is_unchanged && has("scheduler-disagrees") => {
            "Karpenter would remove a node whose pods then stay Pending".into()
        }
        _ if is_unchanged && (has("static-pool-shrinks") || has("nodes-deleting")) => {
            "No node would be removed but those that are going already".into()
        }
        _ if is_unchanged => "No node would be removed".into(),
        0.0 => "Nodes would be removed, with no change in price".into(),
        0.0.. => format!("Removing nodes would save {amounts}"),
        _ => format!("Replacing nodes would add {amounts}"),
    };
    match report.actions.iter().map(|it| it.stranded.len()).sum() {
        0_usize if errors > 0 => {
            page.labelled("✗", BAD, BAD, &format!("{verdict}, with {}", count(errors, "error")))
        }
        0 if has("scheduler-disagrees") => page.labelled("!", BAD, BAD, &verdict),
        0 => page.labelled("✓", GOOD, GOOD, &verdict),
        pods => page.labelled("✗", BAD, BAD, &format!("{verdict}, and leave {} Pending", count(pods, "pod"))),
    }
    let side = |nodes: &[Node], cost| {
        let estimated = nodes.iter().any(|it| it.price_source != Some(PriceSource::Listed));
        format!("{} for {}", count(nodes.len(), "node"), hourly(cost, currency, estimated))
    };
    let (before, after) =
        (side(&report.before, summary.hourly_cost_before), side(&report.after, summary.hourly_cost_after));
    page.paragraph(2, PLAIN, &if is_unchanged { before } else { format!("{before} → {after}") });
    let planned = report.before.iter().filter(|it| it.new).count();
    if planned > 0 {
        page.paragraph(
            2,
            PLAIN,
            &format!("That starts from the plan, which launches {}", count(planned, "node")),
        );
    }
    page.paragraph(
        2,
        DIM,
        &format!("{}, Karpenter {}, at {}", report.region, report.karpenter_version, report.at),
    );
}

fn step(page: &mut Page, label: &str, action: &Action, currency: &str) {
    let old = list(&action.nodes, 3);
    let deed = match &action.replacements[..] {
        [] => format!("Delete {old}"),
        new => format!("Replace {old} with {}", list(new.iter().map(|it| &it.name), 3)),
    };
    let amount = hourly(action.hourly_saving.abs(), currency, action.estimated);
    let effect = match action.hourly_saving {
        0.0 => String::new(),
        0.0.. => format!(", saving {amount}"),
        _ => format!(", adding {amount}"),
    };
    page.labelled(label, DIM, BOLD, &format!("{deed}{effect}"));
    page.paragraph(label.len() + 1, PLAIN, &action.message);
}

fn kept(page: &mut Page, report: &Consolidation, narrowed: bool, prices: &mut Prices) {
    let nodes: HashMap<&str, &Node> = report.after.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut kept: Vec<&Kept> = report.kept.iter().collect();
    let most = if narrowed { kept.len() } else { MOST_KEPT };
    if kept.len() > most {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        kept.iter()
            .flat_map(|it| it.reasons.first())
            .for_each(|it| *counts.entry(&it.code).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, nodes)| Reverse(nodes));
        let counts =
            list(counts.iter().map(|(code, nodes)| format!("{} {code}", number(nodes))), counts.len());
        page.paragraph(2, PLAIN, &format!("By first reason: {counts}. --node NAME shows any one of them."));
        page.gap();
    }
    // Those that a change would free come first.
    kept.sort_by(|a, b| b.would_save.unwrap_or(0.0).total_cmp(&a.would_save.unwrap_or(0.0)));
    for it in kept.iter().take(most) {
        page.labelled(&format!("  {}", it.node), BOLD, DIM, &traits(nodes[it.node.as_str()], prices));
        let shown = if narrowed { it.reasons.len() } else { MOST_REASONS };
        for reason in it.reasons.iter().take(shown) {
            let place = places(&reason.locations).map(|it| format!(" ({it})")).unwrap_or_default();
            let message = reason.message.replace('\n', " ");
            page.labelled(&format!("    {}:", reason.code), INFO, PLAIN, &format!("{message}{place}"));
        }
        left_out(page, it.reasons.len(), shown, "reason");
        if let Some(saving) = it.would_save.filter(|&it| it > 0.0) {
            let estimated = nodes[it.node.as_str()].price_source != Some(PriceSource::Listed);
            let amount = hourly(saving, &report.summary.currency, estimated);
            page.paragraph(4, PLAIN, &format!("But for that it could go, saving {amount}."));
        }
    }
    left_out(page, kept.len(), most, "node");
}

/// As in `m5.large, on-demand, $0.0960 an hour, 40% of its CPU and 12% of its memory requested`.
fn traits(node: &Node, prices: &mut Prices) -> String {
    let price =
        node.hourly_price.map(|_| format!("{} an hour", prices.show(node.hourly_price, node.price_source)));
    let [cpu, memory] = ["cpu", "memory"].map(|it| node.utilization.get(it).copied().unwrap_or(0));
    let parts = [
        node.instance_type.clone(),
        node.capacity_type.map(|it| it.as_str().into()),
        price,
        Some(format!("{cpu}% of CPU and {memory}% of memory requested")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
