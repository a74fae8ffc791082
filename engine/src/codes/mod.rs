//! Every code that a finding can carry, and what it means. `cargo xtask docs` makes
//! `docs/findings/` from these.

use alloc::string::String;

/// Declares a file's `CODES`. Each doc comment is a one-line summary, a blank line, and Markdown.
macro_rules! codes {
    ($(#[doc = $summary:literal] $(#[doc = $line:literal])+ $code:literal,)+) => {
        pub(super) const CODES: &[super::Code] = &[$(super::Code {
            code: $code,
            summary: $summary.trim_ascii(),
            comment: concat!($($line, "\n"),+),
        }),+];
    };
}

mod causes;
mod lints;
mod logs;
mod notes;
mod paste;
mod reader;

#[derive(Clone, Copy, Debug)]
pub struct Code {
    /// Stable, in kebab case.
    pub code: &'static str,
    /// One sentence.
    pub summary: &'static str,
    comment: &'static str,
}

impl Code {
    /// What it means, what a cluster would show and what to do, in Markdown.
    pub fn text(&self) -> String {
        let lines = self.comment.trim_start().lines();
        lines.flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }
}

/// The codes, under the headings of the reference.
pub const GROUPS: &[(&str, &[Code])] = &[
    ("Why a pod stays Pending", causes::CODES),
    ("Pasted text and templates", paste::CODES),
    ("Reading and validating objects", reader::CODES),
    ("Likely mistakes", lints::CODES),
    ("Logs and events", logs::CODES),
    ("Explanations and assumptions", notes::CODES),
];

pub fn all() -> impl Iterator<Item = &'static Code> {
    GROUPS.iter().flat_map(|(_, codes)| *codes)
}

pub fn find(code: &str) -> Option<&'static Code> {
    all().find(|it| it.code == code)
}
