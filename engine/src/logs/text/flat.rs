//! A record as one line, without the escapes, folds and colours of what carried it.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::base::order::Order;

const ENTITIES: [(&str, char); 5] =
    [("gt;", '>'), ("lt;", '<'), ("quot;", '"'), ("#34;", '"'), ("#39;", '\'')];

pub struct Flat {
    /// ASCII, with single spaces. It ends in a line break only if the record did.
    pub text: String,
    /// For each byte, where it starts and ends in the source.
    sources: Vec<Range<usize>>,
}

impl Flat {
    pub fn new(source: &str, range: Range<usize>, hidden: &[Range<usize>], breaks: &[Range<usize>]) -> Self {
        // An escape can be broken too, so the breaks go first.
        let (mut joined, mut offsets, mut at) = (String::new(), Vec::new(), range.start);
        let mut gaps: Vec<(&Range<usize>, &str)> =
            hidden.iter().map(|it| (it, " ")).chain(breaks.iter().map(|it| (it, ""))).collect();
        gaps.order_by_key(|(gap, _)| gap.start);
        for (gap, filler) in gaps.into_iter().chain([(&(range.end..range.end), "")]) {
            let kept = at..gap.start.clamp(at, range.end);
            joined.extend([&source[kept.clone()], filler]);
            offsets.extend(kept.clone().chain(filler.bytes().map(|_| kept.end)));
            at = gap.end.clamp(kept.end, range.end);
        }

        let (mut flat, mut at) = (Self { text: String::new(), sources: Vec::new() }, 0);
        while at < joined.len() {
            let (character, length) = first(&joined[at..], flat.text.as_bytes().last().copied());
            character.into_iter().for_each(|it| flat.push(it, offsets[at]..offsets[at + length - 1] + 1));
            at += length;
        }
        if source[range].ends_with('\n') && flat.text.ends_with(' ') {
            flat.text.pop();
            flat.text.push('\n');
        }
        flat
    }

    fn push(&mut self, character: char, source: Range<usize>) {
        if character != ' ' || !(self.text.is_empty() || self.text.ends_with(' ')) {
            self.text.push(character);
            self.sources.push(source);
        }
    }

    /// `range` is not empty.
    pub fn in_source(&self, range: Range<usize>) -> Range<usize> {
        self.sources[range.start].start..self.sources[range.end - 1].end
    }
}

/// What the start of `rest` stands for, and its length.
fn first(rest: &str, previous: Option<u8>) -> (Option<char>, usize) {
    let character = rest.chars().next().unwrap_or(' ');
    let after = &rest[character.len_utf8()..];
    let is_word = |byte: Option<u8>| byte.is_some_and(|it| it.is_ascii_alphanumeric());
    match character {
        '\\' => escape(rest),
        '&' if let Some((name, it)) = ENTITIES.iter().find(|it| after.starts_with(it.0)) => {
            (Some(*it), 1 + name.len())
        }
        '\u{1b}' => (None, after.bytes().take(16).position(|it| it == b'm').map_or(1, |at| at + 2)),
        // YAML and CSV double a quote.
        '\'' if after.starts_with('\'') => (Some('\''), 2),
        '"' if after.starts_with('"') && (is_word(previous) || is_word(after.as_bytes().get(1).copied())) => {
            (Some('"'), 2)
        }
        '\n' => (Some(' '), rest.len() - after.trim_start_matches("> ").len()),
        '“' | '”' => (Some('"'), character.len_utf8()),
        '‘' | '’' => (Some('\''), character.len_utf8()),
        '!'..='~' => (Some(character), 1),
        '…' => (Some('~'), character.len_utf8()),
        _ => (Some(' '), character.len_utf8()),
    }
}

/// However many times it was escaped.
fn escape(rest: &str) -> (Option<char>, usize) {
    let after = rest.trim_start_matches('\\');
    let slashes = rest.len() - after.len();
    match after.as_bytes().first() {
        Some(b'n' | b't' | b'r') => (Some(' '), slashes + 1),
        Some(b'\n' | b'\r') => (None, rest.len() - after.trim_start().len()),
        Some(b'u') => match after.get(1..5).and_then(|it| u8::from_str_radix(it, 16).ok()) {
            Some(byte) => (Some(if byte.is_ascii_graphic() { byte.into() } else { ' ' }), slashes + 5),
            None => (Some('~'), slashes + 1),
        },
        Some(b'"' | b'/' | b' ' | b'[' | b']' | b'_') => (None, slashes),
        _ => (Some('~'), slashes),
    }
}
