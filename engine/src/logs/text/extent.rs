//! How far the record around a phrase reaches.

use alloc::vec::Vec;
use core::ops::Range;

use super::wrap;

/// Room for an entry from each of some hundred pools.
const MOST_BYTES: usize = 256 << 10;
/// How many lines a message may be folded or wrapped over before the phrase that shows it.
pub const MOST_FOLDS: usize = 40;
const MOST_KEY_BYTES: usize = 256;
const LONG_KINDS: [&str; 5] =
    ["schedule pod", "incompatible ", "no instance type", "unsatisfiable ", "nodes are available"];
const MESSAGE_KEYS: [&str; 6] = ["message", "Message", "note", "error", "msg", "reason"];

pub struct Extent {
    pub range: Range<usize>,
    /// The message is the value of a key that starts its line.
    pub is_field: bool,
    /// Line breaks in the middle of the message that stand for nothing.
    pub breaks: Vec<Range<usize>>,
}

/// It starts no earlier than `floor`, and ends after `found`.
pub fn around(text: &str, floor: usize, found: usize) -> Extent {
    let floor = floor.max(text.floor_char_boundary(found.saturating_sub(MOST_BYTES)));
    let window = &text[floor..text.floor_char_boundary(found + MOST_BYTES)];
    let found = found - floor;
    let in_text = |range: Range<usize>| floor + range.start..floor + range.end;
    if let Some(wrap::Wrapped { range, breaks }) = wrap::around(window, found) {
        return Extent {
            range: in_text(range),
            is_field: false,
            breaks: breaks.into_iter().map(in_text).collect(),
        };
    }
    let line = line_start(window, found);
    let (range, is_field) = match (open_brace(&window[line..found]), field_start(window, line)) {
        (Some(brace), None) => (line + brace..braces_end(window, line + brace).max(found + 1), false),
        (_, Some(field)) => (mapping(window, field), true),
        (None, None) => (line..wrapped_end(window, line), false),
    };
    Extent { range: in_text(range.start..range.end.max(found + 1)), is_field, breaks: Vec::new() }
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

pub fn line_at(text: &str, start: usize) -> &str {
    text[start..].split_inclusive('\n').next().unwrap_or_default()
}

fn content(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '\u{a0}', '-', '>'])
}

/// A list item's dash counts, so that the keys of one mapping have one indent.
fn indent(line: &str) -> usize {
    line[..line.len() - content(line).len()].chars().count()
}

fn starts_item(line: &str) -> bool {
    line[..line.len() - content(line).len()].contains('-')
}

/// The key that starts a line of YAML, of indented JSON or of `kubectl describe`.
pub fn key_of(line: &str) -> Option<&str> {
    let (key, rest) = content(line).split_once(':')?;
    let bare = key.trim_matches(['"', ' ']);
    let is_key = bare.starts_with(|it: char| it.is_ascii_alphabetic())
        && bare.len() <= 32
        && bare.bytes().all(|it| it.is_ascii_alphanumeric() || b" -_.".contains(&it));
    (is_key && (key.starts_with('"') || rest.chars().next().is_none_or(char::is_whitespace))).then_some(bare)
}

/// The line with the key whose value the line at `start` is part of, if that key holds messages.
fn field_start(text: &str, mut start: usize) -> Option<usize> {
    let is_field = |line| key_of(line).is_some_and(|key| MESSAGE_KEYS.contains(&key));
    // One line can hold a whole List, so it is not read to its end for each item.
    let own = line_at(&text[..text.floor_char_boundary(start + MOST_KEY_BYTES)], start);
    if is_field(own) {
        return Some(start);
    }
    for _ in 0..MOST_FOLDS {
        start = line_start(text, text.floor_char_boundary(start.checked_sub(1)?));
        let line = line_at(text, start);
        if indent(line) < indent(own) {
            return is_field(line).then_some(start);
        }
    }
    None
}

/// The field at `start` with the keys beside it, which say what it is about.
fn mapping(text: &str, start: usize) -> Range<usize> {
    let own = line_at(text, start);
    let depth = indent(own);
    let is_inside = |line: &str| {
        let closes = content(line).starts_with(['}', ']']);
        let is_sibling = key_of(line).is_some_and(|key| Some(key) != key_of(own));
        !content(line).trim().is_empty()
            && (indent(line) > depth || (indent(line) == depth && (is_sibling || closes)))
    };
    let opens = |line: &str| indent(line) == depth && starts_item(line);
    let mut first = start;
    for line in text[..start].split_inclusive('\n').rev().take_while(|line| !opens(own) && is_inside(line)) {
        first -= line.len();
        if opens(line) {
            break;
        }
    }
    let (mut end, mut is_past_value) = (start + own.len(), false);
    for line in text[end..].split_inclusive('\n').take_while(|it| is_inside(it) && !opens(it)) {
        // A paste often loses the indent of its first line, which makes the next item look deeper.
        if !is_past_value && starts_item(line) && key_of(line).is_some() {
            break;
        }
        is_past_value |= indent(line) == depth;
        end += line.len();
    }
    first..end
}

/// The last brace that is still open at the end of `before`.
fn open_brace(before: &str) -> Option<usize> {
    let mut depth = 0;
    before.bytes().rposition(|byte| {
        depth += i32::from(byte == b'}') - i32::from(byte == b'{');
        depth < 0
    })
}

/// Past the brace that closes the one at `start`, even on a wrapped line; else the line's end.
fn braces_end(text: &str, start: usize) -> usize {
    let (mut depth, mut lines) = (0, 0);
    for (at, byte) in text.bytes().enumerate().skip(start) {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        if depth == 0 {
            return at + 1;
        }
        if byte == b'\n' {
            lines += 1;
            if lines > MOST_FOLDS || starts_afresh(line_at(text, at + 1)) {
                break;
            }
        }
    }
    start + line_at(text, start).len()
}

fn starts_afresh(line: &str) -> bool {
    let line = content(line).trim_end();
    let is_dated = line
        .as_bytes()
        .get(..5)
        .is_some_and(|it| it[..4].iter().all(u8::is_ascii_digit) && !it[4].is_ascii_alphabetic());
    let marks = ["\"level\"", "ERROR", "INFO", "DEBUG", "Warning ", "Normal ", "schedule pod", "```"];
    line.is_empty() || is_dated || line.starts_with("apiVersion") || marks.iter().any(|it| line.contains(it))
}

/// The end of the line at `start`, and of those that carry on its sentence.
fn wrapped_end(text: &str, start: usize) -> usize {
    let first = line_at(text, start);
    let (mut end, mut last) = (start + first.len(), first);
    let is_long_kind = LONG_KINDS.iter().any(|it| first.contains(it));
    for line in text[end..].split_inclusive('\n') {
        // People give each pool's entry a paragraph.
        if line.trim().is_empty() && last.trim_end().trim_end_matches('`').ends_with(';') {
            end += line.len();
            continue;
        }
        let is_open =
            last.trim_end().trim_end_matches('`').ends_with([',', ';']) || last.rfind('[') > last.rfind(']');
        let hangs = indent(line) > indent(first) && !starts_item(line) && key_of(first).is_none();
        // Mail and chat wrap at any space.
        let goes_on = is_long_kind
            && content(line).starts_with(|it: char| it.is_ascii_lowercase() || "[({".contains(it))
            && !last.trim_end().ends_with(['.', '`']);
        if starts_afresh(line) || key_of(line).is_some() || !(is_open || hangs || goes_on) {
            break;
        }
        (end, last) = (end + line.len(), line);
    }
    end
}
