//! Keeps the user's text from steering a terminal, or a CI runner that reads the log.

use std::borrow::Cow;

use anstream::adapter::strip_str;

/// GitHub Actions takes this for the start of a command, anywhere in a line.
pub const LOG_COMMAND: &str = "##[";

/// Whether a terminal may act on the character, or reorder or break a line at it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with each unsafe character written out, as in `\u{1b}`.
pub fn visible(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => line.push(' '),
            c if is_unsafe(c) => line.extend(c.escape_default()),
            c => line.push(c),
        }
    }
    line.replace(LOG_COMMAND, r"##\u{5b}")
}

/// GitHub Actions would also run a line that starts with `::`. The line may have colour.
pub fn without_command(line: &str) -> Cow<'_, str> {
    if line.contains("::") && strip_str(line).to_string().trim_start().starts_with("::") {
        return line.replacen(':', r"\u{3a}", 1).into();
    }
    line.into()
}

/// As [`visible`], but line breaks stay.
pub fn visible_lines(text: &str) -> String {
    let lines = text.split('\n').map(|line| visible(line.strip_suffix('\r').unwrap_or(line)));
    lines.collect::<Vec<_>>().join("\n")
}
