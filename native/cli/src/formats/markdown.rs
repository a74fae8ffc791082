//! `dryfit diff` as a comment on a pull request.
//!
//! The user's text appears only as code. A backslash would stop Markdown, but not the mentions,
//! references and emoji that a forge finds in the rendered text.

use dryfit_engine::Source;
use dryfit_engine::report::Diff;

use crate::escape::visible;
use crate::text::Page;
use crate::text::changes::{self, Listing};

/// What a comment shows without scrolling sideways.
const WIDTH: usize = 96;

pub fn diff(diff: &Diff, sources: &[Source]) -> String {
    let mut blocks = vec![format!("### {} dryfit: {}", changes::mark(diff), changes::headline(diff))];
    let facts = changes::facts(diff).into_iter().map(|(name, value)| format!("- {name}: {}", code(&value)));
    blocks.push(facts.collect::<Vec<_>>().join("\n"));
    blocks.extend(fenced(&Page::plain(WIDTH, |page| changes::errors(page, diff, sources))));
    blocks.extend(changes::listings(diff).iter().map(table));
    blocks.extend(fenced(&Page::plain(WIDTH, |page| changes::remarks(page, diff, sources))));
    blocks.join("\n\n") + "\n"
}

fn table(listing: &Listing) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let mut lines = vec![format!("#### {}\n", listing.title)];
    lines.push(row(listing.columns.iter().map(|&title| title.into()).collect()));
    lines.push(row(listing.columns.iter().map(|_| "---".into()).collect()));
    lines.extend(listing.shown().iter().map(|cells| row(cells.iter().map(|cell| code(cell)).collect())));
    if listing.rows.len() > listing.shown().len() {
        lines.push(format!("\n… and {} more.", listing.rows.len() - listing.shown().len()));
    }
    lines.join("\n")
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    // Renderers disagree on an escaped pipe in a table's code. No valid name has one, or a backtick.
    format!("`{}`", visible(text).replace('|', r"\u{7c}").replace('`', r"\u{60}"))
}

fn fenced(text: &str) -> Option<String> {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    (!text.trim().is_empty()).then(|| format!("{fence}text\n{}\n{fence}", text.trim_end()))
}
