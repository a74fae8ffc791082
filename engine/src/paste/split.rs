//! Tells where each document starts and ends.
//!
//! Fences are not paired up, and no wrapper's grammar is known. A document starts at a line that
//! reads as YAML, and ends at one that cannot belong to it.

use alloc::vec::Vec;

use super::block::{Block, starts_block};
use super::document::{Document, Role};
use super::lexer::{Lexer, Open};
use super::line::Line;
use super::template::{self, Branches, Tag};
use super::{About, Paste, Remark, Values, placeholder, unread, words};
use crate::base::order::Order;
use crate::yaml::Extent;

pub fn split<'t>(text: &'t str, values: &'t Values) -> Paste<'t> {
    let mut splitter = Splitter {
        values,
        paste: Paste::default(),
        block: None,
        doubtful: Vec::new(),
        has_prose: false,
        has_fence: false,
        terminator: None,
        branches: Branches::default(),
        condition: None,
    };
    let mut at = 0;
    while let Some(line) =
        Line::at(text, at, splitter.block.as_ref().map_or(usize::MAX, |it| it.first.quotes))
    {
        splitter.take(line);
        at = line.next;
    }
    splitter.close();
    let Splitter { mut paste, doubtful, has_prose, .. } = splitter;
    if !has_prose {
        paste.documents.extend(doubtful);
        paste.documents.order_by_key(|it| it.extent.start);
    } else if !text.contains(char::is_alphanumeric) {
        // With no word in it, it is no prose either.
        paste.documents.push(Document::new(text, Extent::new(0, text.len()), Vec::new(), ""));
    }
    paste
}

struct Splitter<'t> {
    values: &'t Values,
    paste: Paste<'t>,
    block: Option<Block<'t>>,
    /// YAML with no key of a manifest. Among prose, it is more prose.
    doubtful: Vec<Document<'t>>,
    has_prose: bool,
    has_fence: bool,
    /// The word that ends the heredoc that was opened last.
    terminator: Option<&'t str>,
    branches: Branches,
    /// A tag that decides on the next line of YAML.
    condition: Option<Extent>,
}

impl<'t> Splitter<'t> {
    fn take(&mut self, line: Line<'t>) {
        if self.take_template(line) {
            return;
        }
        let mut rest = match self.block.as_ref().map(|block| block.holds(line, self.terminator)) {
            Some(true) => self.feed(line),
            Some(false) => {
                self.check_separator(line);
                self.close();
                Line::at(line.text, line.start, usize::MAX)
            }
            None => Some(line),
        };
        // One line can hold many JSON objects.
        while let Some(line) = rest {
            rest = self.outside(line);
        }
    }

    fn remark(&mut self, about: About, extent: Extent) {
        self.paste.remarks.push(Remark { about, extent, kind: "" });
    }

    fn check_separator(&mut self, line: Line<'t>) {
        let is_manifest = |it: &Block| it.kind.is_some() && it.first.indent == line.indent;
        if self.block.as_ref().is_some_and(is_manifest) && matches!(line.key(), Some("apiVersion" | "kind")) {
            self.remark(About::MissingSeparator, line.extent());
        }
    }

    /// Returns whether the line is the template's own, and so is no part of the YAML.
    fn take_template(&mut self, line: Line<'t>) -> bool {
        let is_passed_over = self.branches.is_skipping() || self.branches.closer.is_some();
        let first = line.text.as_bytes()[line.body..line.end].first();
        if !is_passed_over && !first.is_some_and(|&it| placeholder::may_start(it) || b".[(\xe2".contains(&it))
        {
            return false;
        }
        let content = line.content();
        if is_passed_over {
            if line.is_fence() || self.terminator == Some(content) {
                self.branches = Branches::default();
                return false;
            }
            if line.key() == Some("kind")
                && self.block.as_ref().is_none_or(|it| line.indent <= it.first.indent)
            {
                self.remark(About::Logic, line.extent());
            }
            if self.branches.is_skipping()
                && !line.is_blank()
                && !line.is_comment()
                && !template::is_only_tags(content)
            {
                match (self.condition.take(), &mut self.block) {
                    (Some(extent), Some(block)) if !block.is_inert(line) => {
                        block.lexer.remark(About::Logic, extent)
                    }
                    (Some(extent), None) => self.remark(About::Logic, extent),
                    _ => {}
                }
            }
            let was_skipping = self.branches.is_skipping();
            self.branches.closer.take_if(|closer| content.contains(*closer));
            self.branches.follow(content);
            self.condition.take_if(|_| was_skipping && !self.branches.is_skipping());
        } else if self.block.as_ref().is_some_and(|block| block.is_text(line)) {
            return false;
        } else if let Some(closer) = template::open_tag(line) {
            if !content.contains("/*") && closer != "#}" {
                self.remark(About::Logic, line.extent());
            }
            self.branches.closer = Some(closer);
        } else if matches!(content, "..." | "…" | "[...]" | "(...)") {
            let is_inside = |it: &&mut Block| {
                (line.indent > it.first.indent || it.resumes_after(line)) && !it.lexer.is_inside_scalar(line)
            };
            let Some(block) = self.block.as_mut().filter(is_inside) else { return false };
            block.lexer.remark(About::Elision, line.extent());
        } else if !template::is_only_tags(content) {
            return false;
        } else if template::tags(content).any(|it| it == Tag::Output) {
            let Some(block) = &mut self.block else { return false };
            if block.lexer.depth == 0
                && line.indent <= block.lexer.parent
                && content.contains("indent")
                && block.is_value(line)
            {
                // Helm's `indent` supplies the margin.
                let indent = block.lexer.parent + 2;
                block.lexer.patch(line.start, line.body, " ".repeat(indent), Role::Spelling);
                self.feed(Line { indent, ..line.from(line.body) });
                return true;
            }
            // HTML or Markdown is more likely there than a placeholder.
            if block.is_value(line)
                || (line.indent <= block.first.indent && content.starts_with(['<', '*', '[', 'R']))
            {
                return false;
            }
            let is_placed = line.indent > block.first.indent;
            if !block.lexer.is_inert_at(if is_placed { line.indent } else { block.lexer.parent + 1 }) {
                block.lexer.remark(About::Logic, line.extent());
            }
        } else {
            self.branches.follow(content);
            match template::tags(content).filter(|&it| it != Tag::Silent).last() {
                Some(Tag::Begin | Tag::Else) => self.condition = Some(line.extent()),
                Some(_) => self.condition = None,
                None => {}
            }
        }
        if let Some(block) = &mut self.block {
            block.lexer.patch(line.start, line.next, "", Role::Template);
            block.has_tags = true;
        }
        true
    }

    /// Takes a line while no document is open, and returns what is left of it.
    fn outside(&mut self, line: Line<'t>) -> Option<Line<'t>> {
        if line.opens_flow() {
            return self.open(line, line.from(line.body));
        }
        if let Some(rest) = line.after_marker() {
            return Some(rest);
        }
        let content = line.content();
        if line.is_blank() || line.is_comment() || content.starts_with("%YAML") {
            return None;
        }
        if let Some(first) = shifted_start(line) {
            self.has_fence |= first.body > line.body;
            return self.open(line, first);
        }
        if starts_block(line) && !unread::is_described(line) {
            // A byte-order mark is no slip.
            let skipped = if line.text[line.start..].starts_with('\u{feff}') { 3 } else { 0 };
            let start = line.start + skipped;
            return self.open(line, Line { start, margin: line.margin.max(start), ..line });
        }
        self.has_prose = true;
        self.has_fence |= line.is_fence() || content.contains("<pre") || content.contains("<code");
        self.terminator = terminator(content).or(self.terminator.filter(|&word| word != content));
        self.paste.remarks.extend(unread::remark(line));
        None
    }

    /// `first` is the part of `line` that the document starts with.
    fn open(&mut self, line: Line<'t>, first: Line<'t>) -> Option<Line<'t>> {
        let mut lexer = Lexer::new(first, self.values);
        if first.start == first.body && first.indent > 0 && !lexer.is_flow() {
            lexer.patch(first.start, first.start, " ".repeat(first.indent), Role::Spelling);
            if first.body == line.body {
                lexer.remark(About::FirstLine, first.extent());
            }
        }
        self.block = Some(Block::new(
            first,
            line.text[line.start..line.margin].trim_start_matches('\u{feff}'),
            lexer,
            self.has_prose,
        ));
        self.feed(first)
    }

    /// Adds a line to the open document, and returns what is left of it if that ends.
    fn feed(&mut self, mut line: Line<'t>) -> Option<Line<'t>> {
        let block = self.block.as_mut()?;
        let is_text = block.lexer.is_inside_scalar(line);
        let is_content = !line.is_blank() && (is_text || !line.is_comment());
        let may_cut = !is_text && !block.lexer.is_flow();
        let cut = may_cut
            .then(|| {
                self.has_fence
                    .then(|| closing_fence(line))
                    .flatten()
                    .or_else(|| glued_shell(line, self.has_prose || self.has_fence))
            })
            .flatten();
        if let Some(end) = cut {
            (line.end, line.next) = (end, end);
        }
        if is_content {
            block.note(line, is_text);
            let condition = self.condition.take().filter(|_| !is_text && !block.is_inert(line));
            condition.into_iter().for_each(|extent| block.lexer.remark(About::Logic, extent));
        }
        let closed = block.lexer.line(line);
        block.after_blank = line.is_blank();
        if is_content || block.lexer.open == Open::Block {
            block.end = closed.unwrap_or(line.next);
        }
        if is_content && !is_text {
            block.note_items(line);
        }
        if closed.or(cut).is_some() {
            self.close();
        }
        closed.map(|end| line.from(end + usize::from(line.text[end..line.end].starts_with(','))))
    }

    fn close(&mut self) {
        let Some(Block { first, prefix, end, mut lexer, kind, has_space_indent, .. }) = self.block.take()
        else {
            return;
        };
        // Among spaces there is no telling how wide a tab is, so the parser gets to point at it.
        if has_space_indent {
            lexer.patches.retain(|it| it.role != Role::Tab);
            lexer.remarks.retain(|&(about, _)| about != About::Tab);
        }
        let is_manifest = lexer.signs.telling && (lexer.signs.api_version || !lexer.signs.log);
        if !is_manifest && (lexer.is_flow() || end <= first.next) {
            self.has_prose = true;
            return;
        }
        let mut document = Document::new(first.text, Extent::new(first.start, end), lexer.patches, prefix);
        document.has_holes = lexer.remarks.iter().any(|&(about, _)| about == About::Logic);
        if !is_manifest {
            return self.doubtful.push(document);
        }
        let kind = kind.unwrap_or_default();
        self.paste.remarks.extend(lexer.remarks.into_iter().map(|(about, extent)| Remark {
            about,
            extent,
            kind,
        }));
        self.paste.filled.extend(lexer.filled);
        self.paste.documents.push(document);
    }
}

/// A first line that follows other text, or that a selection left without its indentation.
fn shifted_start(line: Line<'_>) -> Option<Line<'_>> {
    let (before, version) = line.content().rsplit_once("apiVersion: ")?;
    let next = line.following().filter(|it| it.key().is_some_and(words::is_top))?;
    let is_shifted = if before.is_empty() {
        next.indent > line.indent
    } else {
        !line.is_field() && line.after_dash().is_none()
    };

    (is_shifted && !version.contains(' '))
        .then(|| Line { indent: next.indent, ..line.from(line.body + before.len()) })
}

/// Where a fence starts that was not given a line of its own.
fn closing_fence(line: Line) -> Option<usize> {
    let content = line.content();
    if content.ends_with('`') && content.matches('`').count() == 1 {
        return Some(line.body + content.len() - 1);
    }
    let at = ["```", "</code>", "</pre>"].into_iter().filter_map(|mark| content.find(mark)).min()?;
    matches!(&content[at..], "```" | "</code>" | "</pre>" | "</code></pre>").then_some(line.body + at)
}

/// Where a shell's text starts on a document's last line: the quote that ends an `echo`, or the prompt
/// after a file with no final line break.
fn glued_shell(line: Line, follows_prose: bool) -> Option<usize> {
    let content = Some(line.content()).filter(|it| follows_prose && !it.contains('#'))?;
    let quote = ["' | ", "' > ", "\" | ", "\" > "].into_iter().find_map(|mark| {
        content.find(mark).filter(|&at| content[..at].matches(&mark[..1]).count().is_multiple_of(2))
    });
    let prompt = || {
        let before = &content[..content.find("]$")?];
        before.rfind('[').filter(|&at| at > 0 && before[at..].contains('@'))
    };
    Some(line.body + quote.or_else(prompt)?)
}

/// The `EOF` of `cat <<'EOF'`.
fn terminator(content: &str) -> Option<&str> {
    let word = content.split_once("<<")?.1.trim_start_matches(['-', '~', ' ', '"', '\'', '\\']);
    word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|it| !it.is_empty())
}
