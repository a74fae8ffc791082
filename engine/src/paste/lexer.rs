//! Follows one document line by line, and lists the patches that it needs. It knows where scalars
//! start and end, so that nothing inside one is taken for a fence, a tag or a slip of the clipboard.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::document::{Patch, Role};
use super::line::{Line, is_gap, is_invisible, is_odd_space, starts_with_gap};
use super::{About, Values, placeholder, template, words};
use crate::yaml::Extent;

/// Keys inside brackets count as deeper than any column.
const FLOW: usize = usize::MAX / 2;
const ASIDES: [&str; 6] = ["<--", "<- ", "<==", "←", "// ", "(edited)"];
const LONGEST_CURLY: usize = 256;

/// What a line leaves open for the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Open {
    #[default]
    Nothing,
    /// A key or a dash whose value has yet to start.
    Value,
    Plain,
    Quoted(u8),
    Block,
}

#[derive(Clone, Copy, Default)]
struct Key {
    column: usize,
    free_text: bool,
    inert: bool,
}

/// What the keys of a document say about it.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    pub telling: bool,
    pub api_version: bool,
    pub log: bool,
}

pub struct Lexer<'t> {
    text: &'t str,
    values: &'t Values,
    /// How many brackets its objects' own keys are in. Zero in block style.
    object_depth: usize,
    keys: Vec<Key>,
    /// Whether a margin has had odd spaces, so that those elsewhere are slips too.
    odd: bool,
    has_tabs: bool,
    pub open: Open,
    /// The column of the key or the dash that the open value belongs to.
    pub parent: usize,
    /// How many brackets are open.
    pub depth: usize,
    /// Whether the last token in brackets calls for another.
    pub wants_more: bool,

    pub signs: Signs,
    pub patches: Vec<Patch>,
    pub remarks: Vec<(About, Extent)>,
    pub filled: Vec<&'t str>,
}

impl<'t> Lexer<'t> {
    pub fn new(first: Line<'t>, values: &'t Values) -> Self {
        Self {
            text: first.text,
            values,
            object_depth: if first.opens_flow() {
                1 + usize::from(first.text[first.body..].starts_with('['))
            } else {
                0
            },
            keys: Vec::new(),
            odd: false,
            has_tabs: false,
            open: Open::Nothing,
            parent: 0,
            depth: 0,
            wants_more: false,

            signs: Signs::default(),
            patches: Vec::new(),
            remarks: Vec::new(),
            filled: Vec::new(),
        }
    }

    pub fn is_flow(&self) -> bool {
        self.object_depth > 0
    }

    fn key(&self) -> Key {
        self.keys.last().copied().unwrap_or_default()
    }

    pub fn in_free_text(&self) -> bool {
        self.key().free_text
    }

    /// Whether an entry in this column would stand under a key that does not affect scheduling.
    pub fn is_inert_at(&self, column: usize) -> bool {
        let around = self.keys.partition_point(|key| key.column < column);
        self.keys[..around].last().is_some_and(|key| key.inert)
    }

    fn is_as_meant(&self) -> bool {
        self.in_free_text() && !self.odd
    }

    /// Whether the line goes on with a scalar.
    pub fn is_inside_scalar(&self, line: Line) -> bool {
        match self.open {
            Open::Plain | Open::Block => self.depth == 0 && line.indent > self.parent,
            Open::Quoted(_) => true,
            Open::Nothing | Open::Value => false,
        }
    }

    pub fn patch(&mut self, start: usize, end: usize, text: impl Into<Cow<'static, str>>, role: Role) {
        self.patches.push(Patch { given: Extent::new(start, end), text: text.into(), role });
    }

    /// One of each sort is enough to show, but a template's logic is shown in full.
    pub fn remark(&mut self, about: About, extent: Extent) {
        if about == About::Logic || !self.remarks.iter().rev().take(8).any(|&(known, _)| known == about) {
            self.remarks.push((about, extent));
        }
    }

    fn repair(&mut self, at: usize, old: char, new: impl Into<Cow<'static, str>>, about: About) {
        self.patch(at, at + old.len_utf8(), new, Role::Spelling);
        self.remark(about, Extent::new(at, at + old.len_utf8()));
    }

    /// Repairs a character that no name, label or quantity can hold.
    fn letter(&mut self, at: usize, c: char) {
        if is_invisible(c) {
            self.repair(at, c, "", About::OddSpace);
        } else if matches!(c, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ') {
            let narrow = char::from((c as u32 - '０' as u32) as u8 + b'0');
            self.repair(at, c, String::from(narrow), About::Punctuation);
        }
    }

    /// Takes in a line. If the document is in brackets and they close, returns the offset after them.
    pub fn line(&mut self, line: Line<'t>) -> Option<usize> {
        let inside = self.is_inside_scalar(line);
        self.margin(line, inside);
        let closed = match self.open {
            _ if line.is_blank() => None,
            Open::Quoted(quote) => self.closing(line.body, line.end, quote).and_then(|end| {
                self.open = Open::Nothing;
                self.tokens(line, end, true)
            }),
            _ if inside => {
                // A manifest that another file embeds is not passed over in silence.
                self.signs.telling |= line.content().starts_with("apiVersion:");
                None
            }
            _ if line.is_comment() => None,
            _ => self.tokens(line, line.body, false),
        };
        if self.text.as_bytes()[line.end..line.next] == *b"\r" {
            self.patch(line.end, line.next, "\n", Role::Spelling);
        }
        closed
    }

    fn margin(&mut self, line: Line, inside: bool) {
        if line.start < line.margin {
            self.patch(line.start, line.margin, "", Role::Spelling);
        }
        let margin = &self.text[line.margin..line.body];
        if margin.bytes().all(|byte| byte == b' ') {
            return;
        }
        let (about, role) = match margin.is_ascii() {
            true if self.is_flow() || (inside && !self.has_tabs) => return,
            false if inside && !self.odd => return,
            true => (About::Tab, Role::Tab),
            false => (About::OddSpace, Role::Spelling),
        };
        self.patch(line.margin, line.body, " ".repeat(line.indent), role);
        if !line.is_blank() && !line.is_comment() {
            self.remark(about, Extent::new(line.margin, line.body));
            self.has_tabs |= about == About::Tab;
            self.odd |= about == About::OddSpace;
        }
    }

    fn tokens(&mut self, line: Line<'t>, mut at: usize, mut in_value: bool) -> Option<usize> {
        let (text, end) = (self.text, line.end);
        let column =
            |at: usize| line.indent + text[line.body..at].chars().filter(|&c| !is_invisible(c)).count();
        // The last scalar, the last dash, and where the node that may prove a key starts.
        let (mut scalar, mut dash, mut node) = ("", None, None);
        if self.depth == 0 && !in_value {
            self.leave(line.indent + usize::from(line.after_dash().is_some()));
        }
        loop {
            at = self.gap(at, end);
            let Some(c) = text[at..end].chars().next().filter(|&c| c != '#') else { break };
            if (in_value || dash.is_some() || self.depth > 0) && self.is_aside(at, end) {
                self.patch(at, at, "# ", Role::Spelling);
                self.remark(About::Aside, Extent::new(at, end));
                break;
            }
            let (next, in_flow) = (at + c.len_utf8(), self.depth > 0);
            let stands_alone = starts_with_gap(&text[next..end]);
            // In brackets a plain scalar may go on in the next line, where a quote is only text.
            let is_sign = matches!(c, ',' | ':' | '[' | ']' | '{' | '}')
                || (at > line.body && matches!(c, '，' | '：'));
            let goes_on = in_flow && self.open == Open::Plain && !is_sign;
            let follows_key = !(scalar.is_empty() || (in_flow && self.wants_more));
            let starts_value = in_value && self.open == Open::Value;
            let is_tag = matches!(c, '{' | '[') && placeholder::length(&text[at..end]).is_some();
            (self.open, self.wants_more) = (Open::Nothing, matches!(c, ',' | '，' | ':' | '[' | '{'));
            at = match c {
                _ if goes_on => self.plain(at, end, true, false),
                '.' | '…' if in_flow && let Some(length) = self.elision(at, end) => {
                    self.patch(at, at + length, placeholder::OTHERS, Role::Template);
                    at + length
                }
                '：' if !follows_key => self.plain(at, end, true, false),
                '-' | '–' | '?' if stands_alone && !in_flow && !in_value => {
                    if c == '–' {
                        self.repair(at, c, "-", About::Punctuation);
                    }
                    (dash, self.open) = (Some(at), Open::Value);
                    next
                }
                ':' | '：' if in_flow || (!in_value && (stands_alone || c == '：')) => {
                    if c == '：' {
                        self.repair(at, c, if stands_alone { ":" } else { ": " }, About::Punctuation);
                    }
                    if in_flow {
                        self.enter(FLOW + self.depth, scalar);
                    } else {
                        (self.parent, self.open) = (column(node.unwrap_or(at)), Open::Value);
                        (in_value, dash) = (true, None);
                        self.enter(self.parent, scalar);
                    }
                    next
                }
                '{' if is_tag && starts_value && !in_flow && self.drop_include(line.from(at)) => end,
                '[' | '{' if !is_tag => {
                    self.depth += 1;
                    next
                }
                ']' | '}' if in_flow => {
                    self.leave(FLOW + self.depth);
                    self.depth -= 1;
                    if self.depth == 0 && self.is_flow() {
                        return Some(next);
                    }
                    next
                }
                ',' | '，' if in_flow => {
                    if c == '，' {
                        self.repair(at, c, ",", About::Punctuation);
                    }
                    self.leave(FLOW + self.depth);
                    next
                }
                '|' | '>' if !in_flow => {
                    self.open = Open::Block;
                    end
                }
                '&' | '!' => {
                    node = node.or(Some(at));
                    self.open = if in_flow { Open::Nothing } else { Open::Value };
                    let ends = |c: char| is_gap(c) || (in_flow && ",[]{}".contains(c));
                    text[at..end].find(ends).map_or(end, |length| at + length)
                }
                _ => {
                    node = node.or(Some(at));
                    let after = match c {
                        '"' | '\'' => self.quoted(at, end, c as u8),
                        _ => self
                            .curly(at, end, c)
                            .unwrap_or_else(|| self.plain(at, end, in_value, dash.is_some())),
                    };
                    scalar = &text[at..after];
                    after
                }
            };
        }
        self.parent = dash.map_or(self.parent, column);
        None
    }

    /// Whether a remark starts here that is not written as a comment, as in `cpu: 3 <-- this one`.
    fn is_aside(&self, at: usize, end: usize) -> bool {
        ASIDES.iter().any(|it| self.text[at..end].starts_with(it))
            && self.text[..at].ends_with([' ', '\t'])
            && !self.in_free_text()
    }

    /// The length of the dots that end a list in brackets.
    fn elision(&self, at: usize, end: usize) -> Option<usize> {
        let rest = &self.text[at..end];
        let after = rest.strip_prefix("...").or_else(|| rest.strip_prefix('…'))?;
        let follows_item = self.text[..at].trim_end_matches(' ').ends_with(',');
        (follows_item && after.trim_start().starts_with(']') && !self.in_free_text())
            .then_some(rest.len() - after.len())
    }

    /// Takes out a tag after a colon that adds to the lines below, as Helm's `nindent` does.
    fn drop_include(&mut self, rest: Line) -> bool {
        let is_child =
            |it: Line| it.indent > self.parent || (it.indent == self.parent && it.after_dash().is_some());
        let content = rest.content();
        let adds = template::is_only_tags(content)
            && content.contains("indent")
            && rest.following().is_some_and(is_child);
        if adds {
            self.patch(rest.body, rest.end, "", Role::Template);
            self.open = Open::Value;
            if !self.key().inert {
                self.remark(About::Logic, rest.extent());
            }
        }
        adds
    }

    fn leave(&mut self, column: usize) {
        while self.keys.pop_if(|key| key.column >= column).is_some() {}
    }

    fn enter(&mut self, column: usize, key: &str) {
        self.leave(column);
        let (key, around) = (key.trim_matches(['"', '\'', ' ', '“', '”']), self.key());
        let free_text = around.free_text || words::is_free_text(key);
        self.keys.push(Key { column, free_text, inert: around.inert || words::is_inert(key) });
        if !self.is_flow() {
            self.signs.telling = self.signs.telling || words::is_telling(key);
        } else if self.depth == self.object_depth {
            self.signs.telling |= words::is_telling(key);
            self.signs.api_version |= key == "apiVersion";
            self.signs.log |= words::is_of_log(key);
        } else {
            self.signs.telling |= key == "apiVersion";
        }
    }

    /// The offset of the next token.
    fn gap(&mut self, mut at: usize, end: usize) -> usize {
        for c in self.text[at..end].chars().take_while(|&c| is_gap(c)) {
            if !c.is_ascii() {
                if self.is_as_meant() && self.text[..at].ends_with(' ') {
                    break;
                }
                self.repair(at, c, if is_invisible(c) { "" } else { " " }, About::OddSpace);
            }
            at += c.len_utf8();
        }
        at
    }

    /// Fills the placeholder, or hides it from the parser if it is `in_the_way`.
    fn placeholder(&mut self, start: usize, end: usize, in_the_way: bool) {
        let found = &self.text[start..end];
        if let Some((name, value)) = placeholder::value(found, self.values) {
            self.filled.push(name);
            if !self.in_free_text() {
                return self.patch(start, end, value.into_owned(), Role::Template);
            }
        }
        if in_the_way {
            self.patch(start, end, placeholder::mask(found), Role::Spelling);
        }
    }

    /// Returns its end, which is past `start`.
    fn plain(&mut self, start: usize, end: usize, in_value: bool, is_item: bool) -> usize {
        let (text, in_flow) = (self.text, self.depth > 0);
        let as_meant = self.is_as_meant();
        let may_be_key = !(in_value || (is_item && as_meant));
        let mut at = start;
        while at < end {
            let byte = text.as_bytes()[at];
            if byte.is_ascii_alphanumeric() {
                at += 1;
                continue;
            }
            let rest = &text[at..end];
            let length = placeholder::may_start(byte).then(|| placeholder::length(rest)).flatten();
            if let Some(found) = length.map(|it| &rest[..it]).filter(|it| !(as_meant && it.contains(" #"))) {
                let leads = at == start && matches!(byte, b'{' | b'%' | b'*' | b'[');
                let splits =
                    found.contains(": ") || found.contains(" #") || (in_flow && found.contains(['{', '[']));
                self.placeholder(at, at + found.len(), leads || splits);
                at += found.len();
                continue;
            }
            let Some(c) = rest.chars().next() else { break };
            let after = &rest[c.len_utf8()..];
            let ends = match c {
                ':' if in_flow => starts_with_gap(after) || after.starts_with([',', '[', ']', '{', '}']),
                ':' => {
                    !in_value && (after.is_empty() || after.starts_with([' ', '\t']))
                        || may_be_key && starts_with_gap(after)
                }
                '：' => {
                    !as_meant
                        && (may_be_key || in_flow)
                        && text[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
                }
                ',' | '[' | ']' | '{' | '}' => in_flow,
                '，' => in_flow && !as_meant,
                ' ' | '\t' => after.starts_with('#') || self.is_aside(at + 1, end),
                _ => false,
            };
            if ends && at > start {
                break;
            }
            if !as_meant && is_odd_space(c) {
                self.repair(at, c, " ", About::OddSpace);
            } else if !as_meant {
                self.letter(at, c);
            }
            at += c.len_utf8();
        }
        self.open = Open::Plain;
        at
    }

    /// The offset past the closing quote, as YAML finds it.
    fn closing(&self, mut at: usize, end: usize, quote: u8) -> Option<usize> {
        let bytes = &self.text.as_bytes()[..end];
        loop {
            at += memchr::memchr2(quote, if quote == b'"' { b'\\' } else { quote }, bytes.get(at..)?)?;
            if bytes[at] == quote && !(quote == b'\'' && bytes.get(at + 1) == Some(&quote)) {
                return Some(at + 1);
            }
            at += 2;
        }
    }

    /// Whether a scalar can end before the offset.
    fn may_end(&self, at: usize, end: usize) -> bool {
        let rest = self.text[at..end].trim_start_matches(is_gap);
        match rest.chars().next() {
            None | Some('：') => true,
            Some('#') => at + rest.len() < end,
            Some(':') => self.depth > 0 || starts_with_gap(&rest[1..]),
            Some(c) => self.depth > 0 && matches!(c, ',' | '，' | ']' | '}'),
        }
    }

    fn quoted(&mut self, start: usize, end: usize, quote: u8) -> usize {
        let closed = self.closing(start + 1, end, quote);
        // YAML that is valid stays as it is. Otherwise the quote may be one inside a placeholder.
        let is_valid = closed.is_none_or(|at| self.may_end(at, end));
        let (mut at, limit) = (start + 1, if is_valid { closed.unwrap_or(end) } else { end });
        let is_plain = is_valid && self.values.is_empty() && self.text[at..limit].is_ascii();
        while let Some(c) = self.text[at..limit].chars().next().filter(|_| !is_plain) {
            let rest = &self.text[at..limit];
            let escapes = if quote == b'"' { c == '\\' } else { rest.starts_with("''") };
            at += if let Some(length) = placeholder::length(rest) {
                self.placeholder(at, at + length, !is_valid);
                length
            } else if escapes {
                rest.chars().take(2).map(char::len_utf8).sum()
            } else if c == char::from(quote) {
                return at + 1;
            } else {
                if !self.in_free_text() {
                    self.letter(at, c);
                }
                c.len_utf8()
            };
        }
        if closed.is_none() {
            self.open = Open::Quoted(quote);
        }
        limit
    }

    /// Straightens the quotes of a scalar that starts with a curly one, and returns its end.
    fn curly(&mut self, start: usize, end: usize, first: char) -> Option<usize> {
        let (marks, straight): (&[char], _) = match first {
            '“' | '”' | '„' => (&['“', '”', '"'], "\""),
            '‘' | '’' => (&['‘', '’', '\''], "'"),
            _ => return None,
        };
        let from = start + first.len_utf8();
        let rest = &self.text[from..end];
        let (length, last) = rest.char_indices().take(LONGEST_CURLY).find(|(_, c)| marks.contains(c))?;
        let (inside, after) = (&rest[..length], from + length + last.len_utf8());
        let is_valid_as_it_is = self.is_as_meant() && !self.is_flow() && !inside.contains(": ");
        if is_valid_as_it_is || !self.may_end(after, end) {
            return None;
        }
        self.repair(start, first, straight, About::CurlyQuote);
        placeholder::all(inside).for_each(|it| self.placeholder(from + it.start, from + it.end, false));
        self.repair(from + length, last, straight, About::CurlyQuote);
        Some(after)
    }
}
