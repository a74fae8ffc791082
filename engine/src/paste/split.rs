//! Tells where each document starts and ends.
//!
//! Fences are not paired up, and no wrapper's grammar is known. A document starts at a line that
//! reads as YAML, and ends at one that cannot belong to it. In doubt a line stays in, since the
//! parser then points at it, while a cut would lose the rest of the object without a word.

use alloc::vec::Vec;

use super::document::{Document, Role};
use super::lexer::{Lexer, Open};
use super::line::{Line, is_gap};
use super::template::{self, Branches, Tag};
use super::{About, Paste, Remark, Values, placeholder, words};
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
        paste.documents.sort_by_key(|it| it.extent.start);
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

/// The document that is being read.
struct Block<'t> {
    first: Line<'t>,
    prefix: &'t str,
    end: usize,
    lexer: Lexer<'t>,
    kind: Option<&'t str>,
    has_api_version: bool,
    has_body: bool,
    items: Items,
    /// Whether it has no nested line and no anchor, as a few lines of prose have not.
    is_flat: bool,
    has_tags: bool,
    follows_prose: bool,
    after_blank: bool,
    has_space_indent: bool,

    /// The indentation of the open block scalar's text.
    scalar_indent: Option<usize>,
}

/// Of a list whose dashes stand in a document's first column.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Items {
    None,
    Possible,
    Started,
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
            self.branches.closer.take_if(|closer| content.contains(*closer));
            self.branches.follow(content);
        } else if self.block.as_ref().is_some_and(|block| block.is_text(line)) {
            return false;
        } else if let Some(closer) = template::open_tag(line) {
            if !content.contains("/*") && closer != "#}" {
                self.remark(About::Logic, line.extent());
            }
            self.branches.closer = Some(closer);
        } else if matches!(content, "..." | "…" | "[...]" | "(...)") {
            let is_inside =
                |it: &&mut Block| line.indent > it.first.indent && !it.lexer.is_inside_scalar(line);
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
            // HTML is more likely there than a placeholder.
            if block.is_value(line) || (line.indent <= block.first.indent && content.starts_with('<')) {
                return false;
            }
            let is_placed = line.indent > block.first.indent;
            if !block.lexer.is_inert_at(if is_placed { line.indent } else { block.lexer.parent + 1 }) {
                block.lexer.remark(About::Logic, line.extent());
            }
        } else {
            self.branches.follow(content);
            match template::tags(content).filter(|&it| it != Tag::Silent).last() {
                Some(Tag::Begin) => self.condition = Some(line.extent()),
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
        if starts_block(line) {
            // A byte-order mark is no slip.
            let skipped = if line.text[line.start..].starts_with('\u{feff}') { 3 } else { 0 };
            let start = line.start + skipped;
            return self.open(line, Line { start, margin: line.margin.max(start), ..line });
        }
        self.has_prose = true;
        self.has_fence |= line.is_fence() || content.contains("<pre") || content.contains("<code");
        self.terminator = terminator(content).or(self.terminator.filter(|&word| word != content));
        if is_unreadable_manifest(content) {
            self.remark(About::Unread, line.extent());
        }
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
        self.block = Some(Block {
            first,
            prefix: line.text[line.start..line.margin].trim_start_matches('\u{feff}'),
            end: first.start,
            lexer,
            kind: None,
            has_api_version: false,
            has_body: false,
            items: Items::None,
            is_flat: true,
            has_tags: false,
            follows_prose: self.has_prose,
            after_blank: false,
            has_space_indent: false,

            scalar_indent: None,
        });
        self.feed(first)
    }

    /// Adds a line to the open document, and returns what is left of it if that ends.
    fn feed(&mut self, mut line: Line<'t>) -> Option<Line<'t>> {
        let block = self.block.as_mut()?;
        let is_text = block.lexer.is_inside_scalar(line);
        let is_content = !line.is_blank() && (is_text || !line.is_comment());
        let cut =
            (self.has_fence && !is_text && !block.lexer.is_flow()).then(|| closing_fence(line)).flatten();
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
            block.items = match (line.indent <= block.first.indent, block.items) {
                (true, _) if line.after_dash().is_some() => Items::Started,
                (true, _) if block.lexer.open == Open::Value => Items::Possible,
                (false, Items::Started) => Items::Started,
                _ => Items::None,
            };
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

impl<'t> Block<'t> {
    /// Whether a line that looks like a template's is the text of a scalar.
    fn is_text(&self, line: Line) -> bool {
        let is_folded =
            !line.content().starts_with(['{', '%']) || (self.lexer.in_free_text() && !self.has_tags);
        self.lexer.is_inside_scalar(line) && (self.lexer.open != Open::Plain || is_folded)
    }

    /// Whether a placeholder on a line of its own is the whole value of the key above it.
    fn is_value(&self, line: Line) -> bool {
        let parent = self.lexer.parent;
        let is_sibling = |it: Line| it.indent > parent || (it.indent == parent && it.after_dash().is_some());
        let is_tag = |it: Line| template::is_only_tags(it.content()) && it.indent > parent;
        let has_more = line.following().is_some_and(is_sibling)
            || Line::at(line.text, line.next, line.quotes)
                .is_some_and(|it| is_tag(it) && template::tags(it.content()).any(|tag| tag == Tag::Output));
        self.lexer.depth > 0
            || (self.lexer.open == Open::Value
                && (line.indent > parent || line.content().contains("indent"))
                && !has_more)
    }

    fn is_inert(&self, line: Line) -> bool {
        line.key().is_some_and(words::is_inert)
            || self.lexer.is_inert_at(line.indent + usize::from(line.after_dash().is_some()))
    }

    fn note(&mut self, line: Line<'t>, is_text: bool) {
        self.scalar_indent = self.scalar_indent.or(Some(line.indent)).filter(|_| is_text);
        self.is_flat = self.is_flat
            && line.indent <= self.first.indent
            && !self.lexer.is_flow()
            && !line.content().contains('&');
        if line.indent > self.first.indent {
            self.has_space_indent =
                self.has_space_indent || !line.text[line.margin..line.body].contains('\t');
        } else if !self.lexer.is_flow() {
            match line.entry() {
                Some(("kind", kind)) => self.kind = kind.trim_matches(['"', '\'']).split([' ', '"']).next(),
                Some(("apiVersion", _)) => self.has_api_version = true,
                Some(("metadata" | "spec" | "items" | "data", _)) => self.has_body = true,
                _ => {}
            }
        }
    }

    fn holds(&self, line: Line<'t>, terminator: Option<&str>) -> bool {
        if line.is_blank() {
            return true;
        }
        let is_text = self.lexer.is_inside_scalar(line);
        let in_scalar = is_text
            && self.lexer.open != Open::Plain
            && self.scalar_indent.is_none_or(|it| line.indent >= it);
        if line.quotes < self.first.quotes
            || (!in_scalar && terminator.is_some_and(|word| line.content() == word))
        {
            return false;
        }
        let is_stray_bracket = self.lexer.is_flow() && (self.lexer.signs.log || !self.lexer.signs.telling);
        if is_stray_bracket && line.content().starts_with("apiVersion:") && !line.content().contains(',') {
            return false;
        }
        if line.indent > self.first.indent {
            let is_first = || self.after_blank && self.is_flat && line.key() == Some("apiVersion");
            return (is_text || !line.is_fence()) && (self.lexer.signs.telling || !is_first());
        }
        if line.is_fence() || line.after_marker().is_some() {
            return false;
        }
        if self.lexer.is_flow() {
            // A log line may be cut short anywhere.
            let is_token =
                || line.content().starts_with(['"', '{', '[']) || line.is_field() || line.is_comment();
            let closes = line.content().starts_with(['}', ']', ',']);
            return closes || (self.lexer.wants_more && !self.lexer.signs.log && is_token());
        }
        line.is_comment() || self.holds_at_top(line)
    }

    /// For a line of a block document that is not indented.
    fn holds_at_top(&self, line: Line<'t>) -> bool {
        let (key, is_aligned) = (line.key().unwrap_or_default(), line.indent == self.first.indent);
        let is_list = self.first.after_dash().is_some();
        if self.starts_another(line) || is_label(line) || (is_list && words::is_top(key)) {
            return false;
        }
        if let Some(item) = line.after_dash().map(Line::content) {
            let is_wordy = item.starts_with(char::is_uppercase)
                || ["[x] ", "[ ] "].iter().any(|it| item.starts_with(it));
            let is_bullet = self.after_blank && is_wordy && !self.has_more_after(line);
            return is_aligned && !is_bullet && (self.items != Items::None || starts_block(line))
                || self.goes_on_after(line);
        }
        let is_open = self.lexer.depth > 0 || matches!(self.lexer.open, Open::Quoted(_));
        let content = line.content();
        // As in `spec` or `kind Pod`, half typed.
        let mut words = content.split([' ', ':']).filter(|it| !it.is_empty());
        let is_damaged = words.next().is_some_and(words::is_top) && words.nth(1).is_none();
        let is_followed = || {
            line.following().is_some_and(|it| {
                it.indent == line.indent && it.is_field() && !self.starts_another(it) && !is_label(it)
            })
        };
        let is_entry = line.may_be_field()
            || (key == "note" && is_followed())
            || content.starts_with(['?', ':', '&', '*'])
                && line.entry().is_none()
                && content.contains(": ")
                && !content.starts_with("**");
        let is_capitalised =
            !self.after_blank && line.entry().is_some_and(|(_, it)| !it.is_empty() && !it.contains(' '));
        is_open
            || (is_aligned && !is_list && (is_entry || is_capitalised))
            || (is_damaged && (is_aligned || !self.after_blank))
            || self.goes_on_after(line)
    }

    /// Whether the next line is nested under this one, or is an item or a field of the same document.
    fn has_more_after(&self, line: Line) -> bool {
        line.following().is_some_and(|it| {
            it.indent > line.indent || ((it.is_field() || starts_block(it)) && !self.starts_another(it))
        })
    }

    fn starts_another(&self, line: Line) -> bool {
        match line.key() {
            Some("apiVersion" | "kind") if !self.lexer.signs.telling && self.is_flat => {
                self.after_blank && self.follows_prose
            }
            Some("kind") => self.kind.is_some() && self.has_body,
            Some("apiVersion") if self.has_body => {
                self.has_api_version
                    || line.following().is_some_and(|it| self.kind.is_some() && it.key() == Some("kind"))
            }
            // A fragment, and then a whole object.
            Some("apiVersion") => {
                let is_part = |key| words::is_telling(key) && !words::is_top(key) && key != "items";
                self.first.key().is_some_and(is_part) && self.kind.is_none() && !self.has_api_version
            }
            _ => false,
        }
    }

    /// Whether the next line still belongs to the document, so that this one is a slip inside it.
    fn goes_on_after(&self, line: Line) -> bool {
        let Some(next) = line.following().filter(|_| !line.opens_flow()) else { return false };
        let is_yaml = next.is_field() || next.after_dash().is_some_and(starts_block);
        let introduces = line.content().ends_with(':') && (line.entry().is_none() || self.after_blank);
        let continues = match next.key() {
            Some("apiVersion" | "kind") if next.indent > self.first.indent => false,
            Some(key) if next.indent == self.first.indent => {
                words::is_top(key) && !self.starts_another(next) && !self.after_blank && self.kind.is_some()
            }
            _ => {
                next.indent > self.first.indent
                    && is_yaml
                    && (!self.after_blank || line.key().is_some_and(is_top_in_any_case))
            }
        };
        self.lexer.signs.telling && continues && (!introduces || line.key().is_some_and(is_top_in_any_case))
    }
}

fn is_top_in_any_case(key: &str) -> bool {
    ["apiVersion", "kind", "metadata", "spec"].iter().any(|it| it.eq_ignore_ascii_case(key))
}

fn starts_block(line: Line) -> bool {
    match line.after_dash() {
        Some(item) => item.is_field() || item.content().starts_with(['{', '&']) || item.is_blank(),
        None => {
            let is_capitalised =
                line.entry().is_some_and(|(key, value)| is_top_in_any_case(key) && !value.is_empty());
            let leads = || {
                line.may_be_field()
                    && line.following().is_some_and(|it| it.indent > line.indent || it.may_be_field())
            };
            (line.is_field() || is_capitalised || leads()) && !is_label(line)
        }
    }
}

/// As `pool.yaml:` is, above a manifest.
fn is_label(line: Line) -> bool {
    let Some((key, "")) = line.entry() else { return false };
    let is_file = [".yaml", ".yml", ".json"].iter().any(|it| key.ends_with(it));
    let is_above = |next: Line| next.indent <= line.indent && next.key() == Some("apiVersion");
    !words::is_telling(key) && (is_file || line.following().is_some_and(is_above))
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
    let at = ["```", "</code>", "</pre>"].into_iter().filter_map(|mark| content.find(mark)).min()?;
    matches!(&content[at..], "```" | "</code>" | "</pre>" | "</code></pre>").then_some(line.body + at)
}

/// The `EOF` of `cat <<'EOF'`.
fn terminator(content: &str) -> Option<&str> {
    let word = content.split_once("<<")?.1.trim_start_matches(['-', '~', ' ', '"', '\'', '\\']);
    word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|it| !it.is_empty())
}

/// As in HCL, a diff, a listing with line numbers, or a manifest that lost its line breaks.
fn is_unreadable_manifest(content: &str) -> bool {
    let word = content.trim_start_matches(|c: char| !c.is_alphabetic());
    let rest = word.strip_prefix("apiVersion").map(|it| it.trim_start_matches(|c| is_gap(c) || c == '"'));
    let is_one_line = |(before, after): (&str, &str)| after.contains("kind") && before.contains("echo");
    rest.is_some_and(|it| it.starts_with([':', '=']))
        || content.split_once("apiVersion").is_some_and(is_one_line)
}
