//! The fixes that a finding offers, and the account of those that `dryfit fix` applied.

use std::path::Path;

use dryfit_engine::Source;
use dryfit_engine::report::{AppliedFix, Edit, Finding, Fix, Fixed, Severity};

use super::page::{BOLD, DIM, GOOD, PLAIN, Page, WARN};
use super::words::{self, count, list};
use super::{edits, findings, plan};

const MOST_ALTERNATIVES: usize = 3;
const MOST_UNFIXED: usize = 12;

/// The best with its edits, and a line for each of the others.
pub(super) fn draw(page: &mut Page, fixes: &[Fix], sources: &[Source]) {
    let Some((best, others)) = fixes.split_first() else { return };
    line(page, "fix:", best);
    edits::draw(page, &best.edits, sources);
    others.iter().take(MOST_ALTERNATIVES).for_each(|fix| line(page, "or:", fix));
    words::left_out(page, others.len(), MOST_ALTERNATIVES, "alternative");
}

pub(super) fn line(page: &mut Page, label: &str, fix: &Fix) {
    page.labelled(&format!("  {label}"), if fix.verified { GOOD } else { WARN }, PLAIN, &words::fix(fix));
}

/// What was applied and assumed, what is left, and the verdict on the result.
pub fn fixed(page: &mut Page, fixed: &Fixed, sources: &[Source], written: &[&Path], base: &[String]) {
    for (position, applied) in fixed.applied.iter().enumerate() {
        page.labelled(&format!("fixed[{}]:", applied.code), GOOD, PLAIN, &applied.fix.description);
        let places =
            applied.fix.edits.iter().filter_map(|edit| place(edit, &fixed.applied[..position], sources));
        let mut places: Vec<String> = places.collect();
        places.dedup();
        page.paragraph(2, DIM, &format!("at {}", list(places, 4)));
        applied.fix.assumes.iter().for_each(|it| page.labelled("  assumes:", WARN, PLAIN, it));
    }
    let is_left = |it: &&Finding| {
        it.severity == Severity::Error || (it.severity == Severity::Warning && !it.fixes.is_empty())
    };
    let left: Vec<&Finding> = fixed.plan.findings.iter().filter(is_left).collect();
    for finding in left.iter().take(MOST_UNFIXED) {
        page.gap();
        findings::cause(page, finding, finding.message.lines().next().unwrap_or_default());
        unapplied(page, finding, base);
    }
    if left.len() > MOST_UNFIXED {
        page.paragraph(2, DIM, &format!("… and {} more; `dryfit plan` has them.", left.len() - MOST_UNFIXED));
    }

    page.gap();
    let outcome = match (fixed.applied.len(), written) {
        (0, _) if left.is_empty() => "Nothing to fix.".into(),
        (0, _) => "No fix was applied.".into(),
        (_, []) => {
            format!("With {} (no file is changed without --write):", count(fixed.applied.len(), "change"))
        }
        _ => format!("Wrote {}.", list(written.iter().map(|path| path.display()), 8)),
    };
    page.paragraph(0, BOLD, &outcome);
    plan::verdict(page, &fixed.plan.summary, &fixed.plan.findings);
}

/// Where the edit is in the text as given, before the `earlier` fixes moved it.
fn place(edit: &Edit, earlier: &[AppliedFix], sources: &[Source]) -> Option<String> {
    let source = sources.iter().find(|it| it.name == edit.file)?;
    let mut offset = edit.start;
    for before in earlier.iter().rev().flat_map(|it| &it.fix.edits).filter(|it| it.file == edit.file) {
        if offset > before.start {
            offset = offset
                .checked_sub(before.start + before.text.len() as u32)
                .map_or(before.start, |past| before.end + past);
        }
    }
    Some(format!("{}:{}", edit.file, words::position(&source.text, offset).0))
}

/// The finding's best fix, and why it was left out.
fn unapplied(page: &mut Page, finding: &Finding, base: &[String]) {
    let Some(fix) = finding.fixes.first() else {
        return page.paragraph(2, DIM, "dryfit knows no fix for this.");
    };
    line(page, "left out:", fix);
    if let Some(edit) = fix.edits.iter().find(|edit| fix.verified && base.contains(&edit.file)) {
        page.paragraph(
            4,
            DIM,
            &format!("It changes the base file {}. Name that as an input to allow it.", edit.file),
        );
    } else if fix.verified && !fix.assumes.is_empty() {
        page.paragraph(4, DIM, "If that holds, --write --assume applies it.");
    }
}
