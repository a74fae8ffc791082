//! Lines that belong to a template, and hold no YAML. Of a condition the first branch is read, and
//! the body of a loop is read once.

use super::line::{Line, is_gap};
use super::placeholder;

/// Of one tag.
const MOST_LINES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Begin,
    Else,
    End,
    /// A comment or an assignment.
    Silent,
    /// It puts text in.
    Output,
}

fn tag(placeholder: &str) -> Tag {
    let inside = placeholder::inside(placeholder);
    let is_statement = placeholder.starts_with("{%") || placeholder.starts_with("%{");
    match inside.split([' ', '(']).next().unwrap_or_default() {
        _ if !placeholder.starts_with(['{', '%']) => Tag::Output,
        _ if placeholder.starts_with("{#") || inside.starts_with("/*") => Tag::Silent,
        "if" | "for" | "range" | "with" | "define" | "block" | "macro" | "raw" => Tag::Begin,
        "else" | "elif" => Tag::Else,
        "end" => Tag::End,
        "include" if is_statement => Tag::Output,
        word if is_statement && word.starts_with("end") => Tag::End,
        _ if is_statement || inside.contains(" := ") || inside.contains(" = ") => Tag::Silent,
        _ => Tag::Output,
    }
}

pub fn is_output(placeholder: &str) -> bool {
    tag(placeholder) == Tag::Output
}

pub fn tags(text: &str) -> impl Iterator<Item = Tag> {
    placeholder::all(text).map(|range| tag(&text[range]))
}

/// Whether the line holds placeholders and nothing else, a comment aside.
pub fn is_only_tags(content: &str) -> bool {
    let mut rest = content;
    while let Some(length) = placeholder::length(rest) {
        rest = rest[length..].trim_start_matches(is_gap);
    }
    rest.len() < content.len() && (rest.is_empty() || rest.starts_with('#'))
}

/// What will close the tag that the line starts with and leaves open.
pub fn open_tag(line: Line) -> Option<&'static str> {
    let content = line.content();
    let marks = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")];
    let (_, close) = marks.into_iter().find(|(open, _)| content.starts_with(open))?;
    let lines = core::iter::successors(Some(line), |it| Line::at(it.text, it.next, line.quotes));
    let mut near = lines.take(MOST_LINES).take_while(|it| it.after_marker().is_none());
    near.position(|it| it.content().contains(close)).filter(|&at| at > 0).map(|_| close)
}

#[derive(Default)]
pub struct Branches {
    /// How many blocks are open, from the one whose later branch is being passed over.
    skipped: usize,
    /// The mark that ends a tag of several lines.
    pub closer: Option<&'static str>,
}

impl Branches {
    pub fn is_skipping(&self) -> bool {
        self.skipped > 0
    }

    pub fn follow(&mut self, content: &str) {
        for tag in tags(content) {
            self.skipped = match (tag, self.skipped) {
                (Tag::Else, 0) => 1,
                (Tag::Begin, depth @ 1..) => depth + 1,
                (Tag::End, depth @ 1..) => depth - 1,
                (_, depth) => depth,
            };
        }
    }
}
