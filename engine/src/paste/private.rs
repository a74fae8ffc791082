//! The values that may be secret, told from the text alone, since it need not parse.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

/// Annotations are here because `last-applied-configuration` repeats the others.
const KEYS: [&str; 9] =
    ["env", "args", "command", "userData", "user_data", "data", "stringData", "binaryData", "annotations"];
/// As `kubectl describe` prints them. A bug report has such headings too, but not indented.
const DESCRIBED: [&str; 4] = ["Environment", "Args", "Command", "User Data"];

/// Looks no further into the text than it is asked about.
pub struct Private<'t> {
    text: &'t str,
    keys: &'static [&'static str],
    scanned: usize,
    found: VecDeque<Range<usize>>,
}

impl<'t> Private<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, keys: &KEYS, scanned: 0, found: VecDeque::new() }
    }

    /// Of annotations, only the private fields that they repeat.
    pub fn without_annotations(text: &'t str) -> Self {
        Self { keys: &KEYS[..KEYS.len() - 1], ..Self::new(text) }
    }

    pub fn around(&mut self, offset: usize) -> Option<Range<usize>> {
        self.scan_to(offset);
        self.found.iter().rev().find(|it| it.start <= offset).filter(|it| offset < it.end).cloned()
    }

    /// Forgets those before `range`.
    pub fn within(&mut self, range: Range<usize>) -> Vec<Range<usize>> {
        self.scan_to(range.end);
        while self.found.front().is_some_and(|it| it.end <= range.start) {
            self.found.pop_front();
        }
        self.found.iter().take_while(|it| it.start < range.end).cloned().collect()
    }

    fn scan_to(&mut self, end: usize) {
        let bytes = self.text.as_bytes();
        while self.scanned < end {
            let Some(step) = bytes[self.scanned..end].iter().position(|it| matches!(it, b':' | b'=')) else {
                self.scanned = end;
                return;
            };
            let sign = self.scanned + step;
            self.scanned = sign + 1;
            if let Some(value_end) =
                value_end(self.text, sign, self.keys).or_else(|| described_data_end(self.text, sign))
            {
                self.found.push_back(sign..value_end);
                self.scanned = self.scanned.max(value_end);
            }
        }
    }
}

/// If a private key comes before the `:` or `=` at `sign`, where its value ends.
fn value_end(text: &str, sign: usize, keys: &[&str]) -> Option<usize> {
    let before = text[..sign].trim_end_matches([' ', '"', '\'', '\\']);
    let key = keys.iter().chain(&DESCRIBED).find(|&key| before.ends_with(key))?;
    let before = before[..before.len() - key.len()].trim_end_matches(['"', '\'', '\\']);
    let lead = before.trim_end_matches(is_margin);
    let starts_line = lead.is_empty() || lead.ends_with(['\n', '\r']);
    let indent = before[lead.len()..].chars().count();
    if !(starts_line || lead.ends_with(['{', ',', '['])) || (DESCRIBED.contains(key) && indent == 0) {
        return None;
    }
    let mut value = text[sign + 1..].trim_start();
    // An anchor or a tag.
    if value.starts_with(['&', '!']) {
        value = value.trim_start_matches(|it: char| !it.is_whitespace()).trim_start();
    }
    let start = text.len() - value.len();
    let end = match value.as_bytes().first() {
        Some(b'{' | b'[' | b'"' | b'\'') => start + enclosed(value),
        Some(b'<') if value.starts_with("<<") => start + heredoc(value),
        _ if starts_line => sign,
        _ => start + value.find(['}', '\n']).unwrap_or(value.len()),
    };
    Some(if starts_line { block_end(text, end, indent) } else { end })
}

fn is_margin(it: char) -> bool {
    matches!(it, ' ' | '\t' | '\u{a0}' | '\u{feff}' | '-' | '>' | '#' | '+')
}

/// The length of a quoted or bracketed value. One that is left open ends with its document.
fn enclosed(value: &str) -> usize {
    let (bytes, mut at, mut depth, mut quote) = (value.as_bytes(), 0, 0, None);
    while at < bytes.len() {
        let opens_scalar = at == 0 || !bytes[at - 1].is_ascii_alphanumeric();
        match (bytes[at], quote) {
            (b'\n', _) if value[at + 1..].starts_with("---") || value[at + 1..].starts_with("```") => {
                return at;
            }
            (b'\\', Some(b'"') | None) => at += 1,
            (b'\'', Some(b'\'')) if bytes.get(at + 1) == Some(&b'\'') => at += 1,
            (byte, Some(open)) if byte == open => quote = None,
            (byte @ (b'"' | b'\''), None) if opens_scalar => quote = Some(byte),
            (b'{' | b'[', None) => depth += 1,
            (b'}' | b']', None) => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 && quote.is_none() {
            return at;
        }
    }
    value.len()
}

fn heredoc(value: &str) -> usize {
    let mut lines = value.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let marker = first.trim_matches(|it: char| !it.is_ascii_alphanumeric());
    first.len() + lines.take_while(|line| line.trim() != marker).map(str::len).sum::<usize>()
}

/// The end of the line at `from`, and of those after it that belong under a key at `indent`.
fn block_end(text: &str, from: usize, indent: usize) -> usize {
    let mut lines = text[from..].split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let belongs = |line: &&str| {
        let content = line.trim_start_matches(is_margin);
        let is_rule = line.starts_with("---");
        let is_remark = line.trim_start().starts_with('#') || line.trim_start().starts_with("{{");
        let depth = line[..line.len() - content.len()].chars().count();
        !is_rule && (content.trim().is_empty() || is_remark || depth > indent)
    };
    from + first + lines.take_while(belongs).map(str::len).sum::<usize>()
}

/// `kubectl describe configmap` prints the values unindented, from `Data` and `====` to `Events:`.
fn described_data_end(text: &str, sign: usize) -> Option<usize> {
    (text[sign..].starts_with("====") && text[..sign].trim_end().ends_with("Data")).then_some(())?;
    let lines = text[sign..].split_inclusive('\n');
    let data =
        lines.take_while(|line| line.split_whitespace().ne(["Events:", "<none>"]) && line.trim() != "```");
    Some(sign + data.map(str::len).sum::<usize>())
}
