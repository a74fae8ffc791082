//! Errors with their source, and warnings and notes in brief.

use anstyle::Style;
use dryfit_engine::Source;
use dryfit_engine::report::{Finding, Location, Severity};

use super::page::{BAD, BOLD, DIM, INFO, PLAIN, Page, WARN};
use super::{snippet, words};

/// Of each severity.
const MOST_FINDINGS: usize = 12;
/// For each error; its other locations are only named.
const MOST_SNIPPETS: usize = 2;

/// Why there is no report.
pub fn fatal(page: &mut Page, message: &str) {
    headline(page, "error:", BAD, PLAIN, message);
}

pub fn findings(page: &mut Page, findings: &[Finding], sources: &[Source]) {
    errors(page, findings, sources);
    remarks(page, findings);
    page.gap();
}

pub(super) fn errors(page: &mut Page, findings: &[Finding], sources: &[Source]) {
    let errors = of_severity(findings, Severity::Error);
    for error in errors.iter().take(MOST_FINDINGS) {
        page.gap();
        headline(page, "error:", BAD, BOLD, &error.message);
        let (drawn, named) = error.locations.split_at(error.locations.len().min(MOST_SNIPPETS));
        for location in drawn {
            snippet::draw(page, location, sources);
        }
        places(page, "see also", named);
    }
    page.gap();
    words::left_out(page, errors.len(), MOST_FINDINGS, "error");
}

/// Warnings, then notes.
pub(super) fn remarks(page: &mut Page, findings: &[Finding]) {
    for (severity, noun, style) in [(Severity::Warning, "warning", WARN), (Severity::Note, "note", INFO)] {
        let remarks = of_severity(findings, severity);
        if !remarks.is_empty() {
            page.gap();
        }
        for remark in remarks.iter().take(MOST_FINDINGS) {
            headline(page, &format!("{noun}:"), style, PLAIN, &remark.message);
            places(page, "at", &remark.locations);
        }
        words::left_out(page, remarks.len(), MOST_FINDINGS, noun);
    }
}

pub(super) fn of_severity(findings: &[Finding], severity: Severity) -> Vec<&Finding> {
    findings.iter().filter(|finding| finding.severity == severity).collect()
}

/// The cause beside the label, and the details under it.
fn headline(page: &mut Page, label: &str, label_style: Style, style: Style, message: &str) {
    let mut lines = message.lines();
    page.labelled(label, label_style, style, lines.next().unwrap_or_default());
    lines.for_each(|line| page.paragraph(2, PLAIN, line));
}

/// As in `at app.yaml:4, 17, pool.yaml:9`.
fn places(page: &mut Page, lead: &str, locations: &[Location]) {
    let mut lines: Vec<&Location> = locations.iter().collect();
    lines.sort_by_key(|it| (&it.file, it.line));
    lines.dedup_by_key(|it| (&it.file, it.line));
    let files = lines.chunk_by(|a, b| a.file == b.file).map(|same| {
        let later = same[1..].iter().map(|it| format!(", {}", it.line));
        words::place(same[0]) + &later.collect::<String>()
    });
    if !lines.is_empty() {
        page.paragraph(2, DIM, &format!("{lead} {}", files.collect::<Vec<_>>().join(", ")));
    }
}
