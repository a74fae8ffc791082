//! One line, with its margin measured: the marks of a quotation, then indentation of any kind.

use super::placeholder;
use crate::yaml::Extent;

/// As wide as `- `, so that an item's later keys line up with its first.
pub const TAB_WIDTH: usize = 2;
/// No key is longer.
const LONGEST_KEY: usize = 320;

/// Offsets into the whole text.
#[derive(Clone, Copy)]
pub struct Line<'t> {
    pub text: &'t str,
    pub start: usize,
    /// Past the quotation marks.
    pub margin: usize,
    /// Past the indentation.
    pub body: usize,
    pub end: usize,
    /// Past the line break.
    pub next: usize,
    pub indent: usize,
    pub quotes: usize,
}

pub fn is_odd_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

pub fn is_gap(c: char) -> bool {
    c == ' ' || c == '\t' || (!c.is_ascii() && (is_odd_space(c) || is_invisible(c)))
}

pub fn starts_with_gap(text: &str) -> bool {
    text.chars().next().is_none_or(is_gap)
}

impl<'t> Line<'t> {
    /// Takes up to `most_quotes` levels of `>` as margin. `None` at the end of the text.
    pub fn at(text: &'t str, start: usize, most_quotes: usize) -> Option<Self> {
        let rest = text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        let end = start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let next = text.len().min(end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        let (mut margin, mut quotes) = (start, 0);
        while quotes < most_quotes {
            let rest = text[margin..end].trim_start_matches(is_gap);
            // zsh prompts for each line of a heredoc.
            let mut marks = [">", "heredoc>", "pipe heredoc>", "pipe pipe heredoc>"].into_iter();
            let Some(rest) = marks.find_map(|mark| rest.strip_prefix(mark)) else { break };
            (margin, quotes) = (end - rest.strip_prefix([' ', '\u{a0}']).unwrap_or(rest).len(), quotes + 1);
        }
        let spaces = text.as_bytes()[margin..end].iter().take_while(|&&byte| byte == b' ').count();
        let (mut body, mut indent) = (margin + spaces, spaces);
        for c in text[body..end].chars().take_while(|&c| is_gap(c)) {
            body += c.len_utf8();
            indent += if c == '\t' { TAB_WIDTH } else { usize::from(!is_invisible(c)) };
        }
        Some(Self { text, start, margin, body, end, next, indent, quotes })
    }

    /// The same line, without what comes before the offset.
    pub fn from(self, offset: usize) -> Self {
        let body = self.end - self.text[offset..self.end].trim_start_matches(is_gap).len();
        Self { start: body, margin: body, body, ..self }
    }

    pub fn content(self) -> &'t str {
        self.text[self.body..self.end].trim_end_matches(is_gap)
    }

    pub fn extent(self) -> Extent {
        Extent::new(self.body, self.body + self.content().len())
    }

    pub fn is_blank(self) -> bool {
        self.body == self.end
    }

    pub fn is_comment(self) -> bool {
        self.text[self.body..self.end].starts_with('#')
    }

    pub fn is_fence(self) -> bool {
        ["```", "~~~"].iter().any(|fence| self.text[self.body..self.end].starts_with(fence))
    }

    /// What follows `---` or `...`.
    pub fn after_marker(self) -> Option<Self> {
        let content = &self.text[self.body..self.end];
        let rest = content.strip_prefix("---").or_else(|| content.strip_prefix("..."))?;
        starts_with_gap(rest).then(|| self.from(self.body + 3))
    }

    /// What follows the dash of an item.
    pub fn after_dash(self) -> Option<Self> {
        let rest = self.text[self.body..self.end].strip_prefix(['-', '–'])?;
        starts_with_gap(rest).then(|| self.from(self.end - rest.len()))
    }

    /// A key of one word, and the rest of the line.
    pub fn entry(self) -> Option<(&'t str, &'t str)> {
        let content = self.content();
        let head = &content[..content.floor_char_boundary(LONGEST_KEY)];
        let (at, colon) = head.char_indices().find(|(_, c)| matches!(c, ':' | '：'))?;
        let rest = &content[at + colon.len_utf8()..];
        let key = head[..at].trim_end_matches(is_gap).trim_matches(['"', '\'', '“', '”']);
        let is_part = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c) || is_invisible(c);
        let is_key = key == "<<" || (!key.is_empty() && key.chars().all(is_part));
        (is_key && (colon == '：' || starts_with_gap(rest))).then(|| (key, rest.trim_start_matches(is_gap)))
    }

    pub fn key(self) -> Option<&'t str> {
        self.entry().map(|(key, _)| key)
    }

    /// An entry that does not read as `Note: some words`.
    pub fn is_field(self) -> bool {
        let Some((key, value)) = self.entry() else { return false };
        let word = value.split(" #").next().unwrap_or_default().trim_end();
        let is_value = !word.contains(' ')
            || value.starts_with(['"', '\'', '[', '{', '&', '!', '#'])
            || placeholder::all(word).next().is_some();
        super::words::is_top(key) || (is_value && !key.starts_with(|c: char| c.is_ascii_uppercase()))
    }

    /// Among fields, several words are a value too, as in `description: For batch jobs`.
    pub fn may_be_field(self) -> bool {
        let is_sentence = |(key, value): (&str, &str)| {
            key.starts_with(|c: char| c.is_ascii_uppercase())
                || matches!(key, "error" | "warning" | "note" | "edit" | "update")
                || value.split(" #").next().is_some_and(|it| it.contains(": "))
        };
        self.is_field() || self.entry().is_some_and(|it| !is_sentence(it))
    }

    /// Whether it is `{` or `[`, and no template's tag.
    pub fn opens_flow(self) -> bool {
        let content = &self.text[self.body..self.end];
        content.starts_with(['{', '[']) && !["{{", "{%", "{#"].iter().any(|tag| content.starts_with(tag))
    }

    /// The next line that holds YAML or prose, if it is near.
    pub fn following(self) -> Option<Self> {
        let lines = core::iter::successors(Some(self), |it| Self::at(it.text, it.next, self.quotes));
        let is_tag = |it: Self| ["{{", "{%", "%{"].iter().any(|tag| it.content().starts_with(tag));
        lines.skip(1).take(12).find(|&it| !it.is_blank() && !it.is_comment() && !is_tag(it))
    }
}
