//! A plan for an issue or a chat.
//!
//! The user's text appears only as code. A backslash would stop Markdown, but not the mentions,
//! references and emoji that a forge finds in the rendered text.

use std::collections::BTreeMap;

use dryfit_engine::report::{Finding, Plan, PriceSource, Severity};

use crate::draft::Draft;
use crate::format::{count, money, number};
use crate::wording;

const MOST_ROWS: usize = 30;

pub fn plan(plan: &Plan, draft: &Draft) -> String {
    let summary = &plan.summary;
    let mut facts = vec![format!("- {}", code(&wording::circumstances(plan)))];
    if summary.new_nodes > 0 {
        let cost = code(&money(summary.hourly_cost, &summary.currency));
        facts.push(format!("- {cost} an hour{}", if summary.cost_estimated { ", estimated" } else { "" }));
    }
    facts.extend(wording::options(&draft.options).map(|options| format!("- Options: {}", code(&options))));
    facts.extend(draft.catalog.as_ref().map(|catalog| format!("- Catalog: {}", code(&catalog.name))));

    let mut blocks = vec![format!("### dryfit: {}", wording::headline(plan)), facts.join("\n")];
    let (told, notes): (Vec<_>, Vec<_>) = plan
        .findings
        .iter()
        .partition(|finding| finding.severity != Severity::Note || finding.is_condition());
    blocks.extend(findings("Findings", &told));
    blocks.extend(nodes(plan));
    blocks.extend(workloads(plan));
    blocks.extend(findings("Assumptions and notes", &notes));
    blocks.join("\n\n") + "\n"
}

fn findings(title: &str, findings: &[&Finding]) -> Option<String> {
    let entry = |finding: &&Finding| {
        let mut text =
            format!("{}[{}]: {}", wording::severity(finding.severity), finding.code, finding.message);
        for fix in &finding.fixes {
            let proof = if fix.verified { "verified" } else { "not verified" };
            text.push_str(&format!("\nFix ({proof}): {}", fix.description));
            if !fix.assumes.is_empty() {
                text.push_str(&format!(" Assumes {}.", fix.assumes.join("; ")));
            }
        }
        text.lines().map(|line| wrapped(&visible(line))).collect::<Vec<_>>().join("\n")
    };
    let text = findings.iter().take(MOST_ROWS).map(entry).collect::<Vec<_>>().join("\n\n");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    (!findings.is_empty())
        .then(|| format!("#### {title}\n\n{fence}text\n{text}\n{fence}{}", rest(findings.len())))
}

fn nodes(plan: &Plan) -> Option<String> {
    let mut alike = BTreeMap::<Vec<String>, u32>::new();
    for node in plan.nodes.iter().filter(|node| node.new) {
        let mark = if node.price_source == Some(PriceSource::Listed) { "" } else { "≈" };
        let price = node.hourly_price.map(|price| format!("{mark}{}", money(price, &plan.summary.currency)));
        let capacity_type = node.capacity_type.map(|it| it.as_str().to_owned());
        let cells = [&node.instance_type, &node.zone, &capacity_type, &node.node_pool, &price];
        *alike.entry(cells.map(|cell| code(cell.as_deref().unwrap_or_default())).into()).or_default() += 1;
    }
    let rows = alike.into_iter().map(|(cells, nodes)| [vec![number(nodes)], cells].concat());
    let columns = ["Nodes", "Instance type", "Zone", "Capacity type", "NodePool", "Each, an hour"];
    table("New nodes", &columns, rows.collect())
}

fn workloads(plan: &Plan) -> Option<String> {
    let (pending, placed): (Vec<_>, Vec<_>) = plan.workloads.iter().partition(|it| it.pending > 0);
    let rows = pending.into_iter().chain(placed).map(|workload| {
        let zones = workload.zones.iter().map(|(zone, pods)| format!("{} in {}", number(*pods), code(zone)));
        let zones = zones.collect::<Vec<_>>().join(", ");
        vec![code(&workload.id), number(workload.replicas), number(workload.pending), zones]
    });
    table("Workloads", &["Workload", "Pods", "Pending", "By zone"], rows.collect())
}

fn table(title: &str, columns: &[&str], rows: Vec<Vec<String>>) -> Option<String> {
    let mut text =
        format!("#### {title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
    text.extend(rows.iter().take(MOST_ROWS).map(|cells| format!("\n| {} |", cells.join(" | "))));
    (!rows.is_empty()).then(|| text + &rest(rows.len()))
}

fn rest(all: usize) -> String {
    match all.saturating_sub(MOST_ROWS) {
        0 => String::new(),
        more => format!("\n\n… and {}.", count(more, "other")),
    }
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    // Renderers disagree on an escaped pipe in a table's code. No valid name has one, or a backtick.
    format!("`{}`", visible(text).replace('|', r"\u{7c}").replace('`', r"\u{60}"))
}

/// One line, with what would break or reorder it written out.
fn visible(text: &str) -> String {
    let mut line = String::new();
    for c in text.chars() {
        let steers = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || steers { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line
}

/// A block of code does not wrap by itself.
fn wrapped(line: &str) -> String {
    const WIDTH: usize = 96;
    let (mut text, mut width) = (String::new(), 0);
    for word in line.split_inclusive(' ') {
        if width > 0 && width + word.chars().count() > WIDTH {
            text.truncate(text.trim_end().len());
            text.push_str("\n  ");
            width = 2;
        }
        text.push_str(word);
        width += word.chars().count();
    }
    text
}
