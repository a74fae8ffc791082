//! Errors with their source, warnings and notes in brief, and the fixes under each.

use anstyle::Style;
use dryfit_engine::Source;
use dryfit_engine::report::{Finding, Location, Severity};

use super::page::{BAD, BOLD, DIM, INFO, PLAIN, Page, WARN};
use super::{fixes, snippet, words};

/// Of each severity.
const MOST_FINDINGS: usize = 12;
/// For each error; its other locations are only named.
const MOST_SNIPPETS: usize = 3;
/// More would push the errors off the screen.
const MOST_CONDITIONS: usize = 3;

/// Why there is no report.
pub fn fatal(page: &mut Page, message: &str) {
    headline(page, "error:", BAD, PLAIN, message);
}

/// Where the input came from.
pub fn aside(page: &mut Page, message: &str) {
    page.paragraph(0, DIM, message);
}

pub fn denied(page: &mut Page, warnings: usize) {
    let warnings = words::count(warnings, "warning");
    fatal(page, &format!("Warnings are denied, and this run has {warnings}. --allow CODE lets one pass."));
}

pub fn findings(page: &mut Page, findings: &[Finding], sources: &[Source]) {
    errors(page, findings, sources);
    remarks(page, findings, sources);
    page.gap();
}

/// What the verdict hangs on, which belongs right under it.
pub(super) fn conditions(page: &mut Page, findings: &[Finding], sources: &[Source]) {
    let conditions: Vec<&Finding> = findings.iter().filter(|it| it.is_condition()).collect();
    conditions.iter().take(MOST_CONDITIONS).for_each(|it| draw(page, it, sources));
    words::left_out(page, conditions.len(), MOST_CONDITIONS, "condition");
}

pub(super) fn errors(page: &mut Page, findings: &[Finding], sources: &[Source]) {
    section(page, findings, Severity::Error, sources);
    page.gap();
}

/// Warnings, then notes.
pub(super) fn remarks(page: &mut Page, findings: &[Finding], sources: &[Source]) {
    section(page, findings, Severity::Warning, sources);
    section(page, findings, Severity::Note, sources);
}

/// The commands that take a reader further, if something is wrong.
pub(super) fn next_steps(page: &mut Page, findings: &[Finding]) {
    let mut problems = findings.iter().filter(|it| it.severity != Severity::Note).peekable();
    let Some(code) = problems.peek().map(|it| &it.code) else { return };
    let fixable = problems.any(|it| it.fixes.iter().any(|fix| fix.verified));
    let fix = if fixable { "`dryfit fix` applies verified fixes. " } else { "" };
    page.gap();
    page.paragraph(0, DIM, &format!("{fix}`dryfit codes {code}` says more."));
}

pub(super) fn of_severity(findings: &[Finding], severity: Severity) -> Vec<&Finding> {
    findings.iter().filter(|finding| finding.severity == severity).collect()
}

fn section(page: &mut Page, findings: &[Finding], severity: Severity, sources: &[Source]) {
    let mut listed = of_severity(findings, severity);
    listed.retain(|it| !it.is_condition());
    for (position, finding) in listed.iter().take(MOST_FINDINGS).enumerate() {
        if position == 0 || severity != Severity::Note {
            page.gap();
        }
        draw(page, finding, sources);
    }
    words::left_out(page, listed.len(), MOST_FINDINGS, words::severity(severity));
}

fn draw(page: &mut Page, finding: &Finding, sources: &[Source]) {
    let (mut related, cited): (Vec<&Location>, Vec<&Location>) =
        finding.locations.iter().partition(|it| it.related);
    // Nothing is wrong, so it stays short.
    if finding.severity == Severity::Note {
        let places = words::places(cited).map(|places| format!(" ({places})")).unwrap_or_default();
        cause(page, finding, &format!("{}{places}", finding.message));
        return finding.fixes.iter().take(1).for_each(|best| fixes::line(page, "fix:", best));
    }
    cause(page, finding, &finding.message);
    let most = if finding.severity == Severity::Error { MOST_SNIPPETS } else { 0 };
    let (drawn, named) = cited.split_at(cited.len().min(most));
    drawn.iter().for_each(|location| snippet::draw(page, location, sources));
    related.retain(|it| {
        !cited.iter().any(|by| by.file == it.file && (by.line..=by.end_line).contains(&it.line))
    });
    for (lead, locations) in
        [(if drawn.is_empty() { "at" } else { "also at" }, named), ("compare with", &related)]
    {
        if let Some(places) = words::places(locations.iter().copied()) {
            page.paragraph(2, DIM, &format!("{lead} {places}"));
        }
    }
    fixes::draw(page, &finding.fixes, sources);
}

/// `message` under the finding's severity and, if it is a problem, its code.
pub(super) fn cause(page: &mut Page, finding: &Finding, message: &str) {
    let label = format!("{}[{}]:", words::severity(finding.severity), finding.code);
    match finding.severity {
        Severity::Error => headline(page, &label, BAD, BOLD, message),
        Severity::Warning => headline(page, &label, WARN, PLAIN, message),
        Severity::Note if finding.is_condition() => headline(page, "depends:", WARN, PLAIN, message),
        Severity::Note => headline(page, "note:", INFO, PLAIN, message),
    }
}

/// The cause beside the label, and the details under it.
fn headline(page: &mut Page, label: &str, label_style: Style, style: Style, message: &str) {
    let mut lines = message.lines();
    page.labelled(label, label_style, style, lines.next().unwrap_or_default());
    lines.for_each(|line| page.paragraph(2, PLAIN, line));
}
