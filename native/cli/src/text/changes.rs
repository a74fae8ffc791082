//! `dryfit diff` in words. The Markdown form lays out the same parts.

use std::collections::BTreeSet;

use dryfit_engine::Source;
use dryfit_engine::report::{Diff, Finding, Pods, Removal, Severity, Side, WorkloadChange};

use super::findings;
use super::page::{BAD, DIM, GOOD, PLAIN, Page};
use super::plan::HOURS_A_MONTH;
use super::table::Align::Left;
use super::table::{Table, cell};
use super::words::{count, left_out, list, money, number};

const MOST_ROWS: usize = 20;
const MOST_RESOLVED: usize = 6;
const MOST_TYPES: usize = 6;

pub struct Listing {
    pub title: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Listing {
    pub fn shown(&self) -> &[Vec<String>] {
        &self.rows[..self.rows.len().min(MOST_ROWS)]
    }
}

pub fn diff(page: &mut Page, diff: &Diff, sources: &[Source]) {
    let style = if diff.worse || deletes_a_pool(diff) { BAD } else { GOOD };
    page.labelled(mark(diff), style, style, &headline(diff));
    facts(diff).iter().for_each(|(name, value)| page.paragraph(2, PLAIN, &format!("{name}: {value}")));
    errors(page, diff, sources);
    for listing in listings(diff) {
        let titles: Vec<String> = listing.columns.iter().map(|title| title.to_uppercase()).collect();
        let mut table = Table::new(titles.iter().map(|title| (title.as_str(), Left)));
        listing.shown().iter().for_each(|row| table.row(row.iter().map(cell)));
        page.heading(listing.title);
        table.draw(page);
        left_out(page, listing.rows.len(), MOST_ROWS, "row");
    }
    remarks(page, diff, sources);
}

pub fn mark(diff: &Diff) -> &'static str {
    match diff.worse {
        true => "✗",
        false if deletes_a_pool(diff) => "!",
        false => "✓",
    }
}

fn deletes_a_pool(diff: &Diff) -> bool {
    diff.new_findings.iter().any(|it| it.code == "pool-deleted")
}

/// It holds none of the user's text.
pub fn headline(diff: &Diff) -> String {
    let sum = |of: fn(&WorkloadChange) -> u32| diff.workloads.iter().map(of).sum::<u32>();
    let (pending, placed) = (sum(|it| it.newly_pending), sum(|it| it.newly_placed));
    let new = |severity| findings::of_severity(&diff.new_findings, severity).len();
    let unfit = diff.removed_nodes.iter().filter(|it| !it.fits).count();
    let mut parts = vec![match pending {
        0 if unfit > 0 => format!("The pods of {} no longer fit", count(unfit, "running node")),
        0 if diff.worse => count(new(Severity::Error), "new error"),
        0 => "No pod becomes Pending".into(),
        1 => "1 pod becomes Pending".into(),
        _ => format!("{} pods become Pending", number(pending)),
    }];
    let deleted = diff.new_findings.iter().filter(|it| it.code == "pool-deleted").count();
    if deleted > 0 {
        parts.insert(
            0,
            format!(
                "Deleting {} removes ALL {} nodes, outside any budget",
                count(deleted, "NodePool"),
                if deleted == 1 { "its" } else { "their" }
            ),
        );
        parts[1] = parts[1].replace("No pod", "no pod").replace("The pods", "the pods");
    }
    for (removal, verb) in [(Removal::Drift, "would"), (Removal::PossibleDrift, "may")] {
        let nodes =
            diff.removed_nodes.iter().filter(|it| it.removal == removal && it.held.is_empty()).count();
        parts.extend((nodes > 0).then(|| format!("{} {verb} be replaced", count(nodes, "running node"))));
    }
    let held = diff
        .removed_nodes
        .iter()
        .filter(|it| it.removal != Removal::PoolDeleted && !it.held.is_empty())
        .count();
    parts.extend((held > 0).then(|| format!("{} would drift and stay", count(held, "running node"))));
    if placed > 0 {
        parts.push(format!(
            "{} {} now placed",
            count(placed, "Pending pod"),
            if placed == 1 { "is" } else { "are" }
        ));
    }
    if new(Severity::Warning) > 0 {
        parts.push(count(new(Severity::Warning), "new warning"));
    }
    parts.join("; ")
}

/// The totals of both sides, each with its name.
pub fn facts(diff: &Diff) -> Vec<(&'static str, String)> {
    let both = |of: &dyn Fn(&Side) -> String| arrow(of(&diff.old), of(&diff.new));
    let mut facts = vec![("Price", price(diff)), ("New nodes", both(&|it| number(it.summary.new_nodes)))];
    if diff.old.summary.pending + diff.new.summary.pending > 0 {
        facts.push(("Pending pods", both(&|it| number(it.summary.pending))));
    }
    facts.push(("Planned for", both(&|it| format!("{}, Karpenter {}", it.region, it.karpenter_version))));
    facts
}

fn price(diff: &Diff) -> String {
    let (old, new) = (&diff.old.summary, &diff.new.summary);
    let decimals = if old.hourly_cost.max(new.hourly_cost) < 1.0 { 4 } else { 2 };
    let [before, after] =
        [old, new].map(|it| money(it.hourly_cost, decimals, &it.currency, it.cost_estimated));
    let estimated = old.cost_estimated || new.cost_estimated;
    let change = match diff.hourly_cost_change {
        None => String::new(),
        Some(0.0) => ", unchanged".into(),
        Some(change) => {
            let monthly = change.abs() * HOURS_A_MONTH;
            let monthly = money(monthly, if monthly < 10.0 { 2 } else { 0 }, &new.currency, estimated);
            format!(", {monthly} a month {}", if change > 0.0 { "more" } else { "less" })
        }
    };
    // A plan that places fewer pods is no saving.
    let caveat = if new.pending > old.pending { ", but more pods stay Pending" } else { "" };
    format!("{} an hour{change}{caveat}{}", arrow(before, after), if estimated { " (estimated)" } else { "" })
}

fn arrow(old: String, new: String) -> String {
    if old == new { new } else { format!("{old} → {new}") }
}

/// Why pods become Pending, and the other new errors.
pub fn errors(page: &mut Page, diff: &Diff, sources: &[Source]) {
    let mut errors: Vec<Finding> = diff.new_findings.clone();
    let causes = diff.workloads.iter().flat_map(|it| &it.causes);
    errors.extend(causes.filter(|it| !diff.new_findings.contains(it)).cloned());
    findings::conditions(page, &diff.new_findings, sources);
    findings::errors(page, &errors, sources);
}

/// New warnings and notes, then the problems that are gone.
pub fn remarks(page: &mut Page, diff: &Diff, sources: &[Source]) {
    findings::remarks(page, &diff.new_findings, sources);
    let resolved: Vec<&Finding> =
        diff.resolved_findings.iter().filter(|it| it.severity != Severity::Note).collect();
    for (position, finding) in resolved.iter().take(MOST_RESOLVED).enumerate() {
        if position == 0 {
            page.gap();
        }
        let cause = finding.message.lines().next().unwrap_or_default();
        page.labelled(&format!("gone[{}]:", finding.code), GOOD, DIM, cause);
    }
    left_out(page, resolved.len(), MOST_RESOLVED, "resolved finding");
}

/// Those that have a row.
pub fn listings(diff: &Diff) -> Vec<Listing> {
    let workloads = diff.workloads.iter().map(|it| {
        let both = |of: fn(&Pods) -> u32| {
            let [old, new] = [&it.old, &it.new].map(|side| number(side.as_ref().map_or(0, of)));
            arrow(old, new)
        };
        let remark = match (&it.old, &it.new) {
            (Some(old), Some(new)) => zones(old, new),
            (None, _) => "added".into(),
            (_, None) => "removed".into(),
        };
        vec![it.id.clone(), it.kind.clone(), both(|pods| pods.placed), both(|pods| pods.pending), remark]
    });
    let pools = diff.pools.iter().map(|it| {
        let [old, new] = [it.old, it.new].map(|types| types.map_or("no pool".into(), number));
        let changes = [("loses", &it.types_lost), ("gains", &it.types_gained)];
        let changes = changes.iter().filter(|(_, names)| !names.is_empty());
        let changes: Vec<String> = changes.map(|(verb, names)| format!("{verb} {}", types(names))).collect();
        vec![it.name.clone(), arrow(old, new), changes.join("; ")]
    });
    let nodes = diff.nodes.iter().map(|it| {
        let counts = arrow(number(it.old), number(it.new));
        vec![
            counts,
            it.instance_type.clone(),
            it.zone.clone(),
            it.capacity_type.as_str().into(),
            it.node_pool.clone(),
        ]
    });
    let removed = diff.removed_nodes.iter().map(|it| {
        let outcome = match (it.held.first(), it.stranded.len()) {
            (_, 1..) => format!("({} left Pending)", number(it.stranded.len())),
            _ if !it.fits => "no longer fit".into(),
            (Some(reason), _) => format!("fit, but held: {}", reason.code),
            (None, _) if it.pods == 0 => String::new(),
            (None, _) => "fit".into(),
        };
        let pods = format!("{} {outcome}", number(it.pods));
        vec![
            it.node.clone(),
            it.instance_type.clone().unwrap_or_default(),
            pods.trim().into(),
            it.cause.clone(),
        ]
    });
    let listings = [
        Listing {
            title: "Running nodes",
            columns: &["Node", "Type", "Pods", "Because"],
            rows: removed.collect(),
        },
        Listing {
            title: "Workloads",
            columns: &["Name", "Kind", "Placed", "Pending", "Change"],
            rows: workloads.collect(),
        },
        Listing { title: "Instance types", columns: &["Pool", "Types", "Change"], rows: pools.collect() },
        Listing {
            title: "New nodes",
            columns: &["Count", "Type", "Zone", "Capacity", "Pool"],
            rows: nodes.collect(),
        },
    ];
    listings.into_iter().filter(|it| !it.rows.is_empty()).collect()
}

/// As in `us-west-2a 2 → 3, us-west-2b 1 → 0`.
fn zones(old: &Pods, new: &Pods) -> String {
    let names: BTreeSet<&String> = old.zones.keys().chain(new.zones.keys()).collect();
    let moves = names.into_iter().filter_map(|zone| {
        let [old, new] = [old, new].map(|pods| pods.zones.get(zone).copied().unwrap_or(0));
        (old != new).then(|| format!("{zone} {}", arrow(number(old), number(new))))
    });
    list(moves, 4)
}

/// By name if they are few, and else by family.
fn types(names: &[String]) -> String {
    if names.len() <= MOST_TYPES {
        return list(names, MOST_TYPES);
    }
    let families: BTreeSet<&str> = names.iter().filter_map(|name| name.split('.').next()).collect();
    let noun = if families.len() == 1 { "family" } else { "families" };
    format!("{} in the {noun} {}", count(names.len(), "type"), list(&families, MOST_TYPES))
}
