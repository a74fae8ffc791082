//! Which lines belong to a document. In doubt a line stays in, since the parser then points at it,
//! while a cut would lose the rest of the object without a word.

use super::lexer::{Lexer, Open};
use super::line::Line;
use super::template::{self, Tag};
use super::words;

/// The document that is being read.
pub struct Block<'t> {
    pub first: Line<'t>,
    pub prefix: &'t str,
    pub end: usize,
    pub lexer: Lexer<'t>,
    pub kind: Option<&'t str>,
    has_api_version: bool,
    has_body: bool,
    items: Items,
    /// Whether it has no nested line and no anchor, as a few lines of prose have not.
    is_flat: bool,
    pub has_tags: bool,
    follows_prose: bool,
    pub after_blank: bool,
    /// If the last line starts an item, where its further keys stand. They may be those of an object.
    item_column: Option<usize>,
    pub has_space_indent: bool,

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

impl<'t> Block<'t> {
    pub fn new(first: Line<'t>, prefix: &'t str, lexer: Lexer<'t>, follows_prose: bool) -> Self {
        Self {
            first,
            prefix,
            end: first.start,
            lexer,
            kind: None,
            has_api_version: false,
            has_body: false,
            items: Items::None,
            is_flat: true,
            has_tags: false,
            follows_prose,
            after_blank: false,
            item_column: None,
            has_space_indent: false,

            scalar_indent: None,
        }
    }

    /// Once the lexer has had the line.
    pub fn note_items(&mut self, line: Line) {
        self.item_column = line.after_dash().map(|it| line.indent + it.body - line.body);
        self.items = match (line.indent <= self.first.indent, self.items) {
            (true, _) if line.after_dash().is_some() => Items::Started,
            (true, _) if self.lexer.open == Open::Value => Items::Possible,
            (false, Items::Started) => Items::Started,
            _ => Items::None,
        };
    }

    /// Whether a line that looks like a template's is the text of a scalar.
    pub fn is_text(&self, line: Line) -> bool {
        let is_folded =
            !line.content().starts_with(['{', '%']) || (self.lexer.in_free_text() && !self.has_tags);
        self.lexer.is_inside_scalar(line) && (self.lexer.open != Open::Plain || is_folded)
    }

    /// Whether a placeholder on a line of its own is the whole value of the key above it.
    pub fn is_value(&self, line: Line) -> bool {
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

    pub fn is_inert(&self, line: Line) -> bool {
        line.key().is_some_and(words::is_inert)
            || self.lexer.is_inert_at(line.indent + usize::from(line.after_dash().is_some()))
    }

    pub fn note(&mut self, line: Line<'t>, is_text: bool) {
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

    pub fn holds(&self, line: Line<'t>, terminator: Option<&str>) -> bool {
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
            return (is_text || !line.is_fence())
                && (self.lexer.signs.telling || !is_first())
                && !self.is_foreign(line);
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

    /// Whether an indented line starts another object, or is output or prose after this one's end.
    fn is_foreign(&self, line: Line<'t>) -> bool {
        let is_at_rest = matches!(self.lexer.open, Open::Nothing | Open::Plain) && self.lexer.depth == 0;
        if !is_at_rest || !self.lexer.signs.telling {
            return false;
        }
        if let Some(key) = line.key() {
            let keys = || {
                core::iter::successors(Some(line), |it| it.following().filter(|it| it.indent == line.indent))
            };
            return matches!(key, "apiVersion" | "kind")
                && self.kind.is_some_and(|it| !it.ends_with("List"))
                && keys()
                    .take(3)
                    .filter(|it| matches!(it.key(), Some("apiVersion" | "kind" | "metadata")))
                    .count()
                    == 3
                && self.item_column != Some(line.indent);
        }
        let content = line.content();
        let is_output =
            ["Warning  ", "Normal  ", "Type  ", "{\"level\""].iter().any(|it| content.starts_with(it));
        let is_sentence = self.after_blank
            && content.starts_with(char::is_alphabetic)
            && content.contains(' ')
            && !content.contains(':');
        let is_folded = self.lexer.is_inside_scalar(line) && self.lexer.in_free_text();
        (is_output || is_sentence) && !is_folded && !self.resumes_after(line)
    }

    /// Whether the line after this one is more of the same object.
    pub fn resumes_after(&self, line: Line) -> bool {
        let resumes = |next: Line| match next.key() {
            Some("apiVersion" | "kind") => false,
            Some("spec") if next.indent == self.first.indent => self.kind.is_some(),
            _ => next.indent > self.first.indent && (next.is_field() || next.after_dash().is_some()),
        };
        self.lexer.signs.telling && !self.lexer.is_flow() && line.following().is_some_and(resumes)
    }

    /// For a line of a block document that is not indented.
    fn holds_at_top(&self, line: Line<'t>) -> bool {
        let (key, is_aligned) = (line.key().unwrap_or_default(), line.indent == self.first.indent);
        let is_list = self.first.after_dash().is_some();
        if self.starts_another(line) || is_label(line) || (is_list && words::is_top(key)) {
            return false;
        }
        if let Some(item) = line.after_dash().map(Line::content) {
            let is_wordy = (item.starts_with(char::is_uppercase)
                && (is_list || self.items != Items::Started))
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

pub fn starts_block(line: Line) -> bool {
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
