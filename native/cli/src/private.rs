//! Tells which of the input's text may hold credentials. It goes by the text, since a document with a
//! syntax error never became an object.

use dryfit_engine::report::Location;

/// Keys whose values may hold credentials.
const KEYS: [&str; 8] =
    ["env", "args", "command", "userData", "data", "stringData", "binaryData", "last-applied-configuration"];
/// More than the largest object that a cluster stores, and far less than a dump.
const REACH: usize = 2 << 20;

/// Where the value of the first private key begins.
pub fn private_part(text: &str) -> Option<usize> {
    let found = KEYS.iter().flat_map(|key| text.match_indices(key)).filter_map(|(at, key)| {
        let value = text[at + key.len()..].trim_start_matches(['"', '\'', '\\', ' ']).strip_prefix(':')?;
        (!text[..at].ends_with(char::is_alphanumeric)).then_some(text.len() - value.len())
    });
    found.min()
}

/// The document's text before and after `offset`.
fn around(text: &str, offset: usize) -> (&str, &str) {
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(REACH))..offset];
    let after = &text[offset..text.floor_char_boundary(offset + REACH)];
    (before.rsplit("\n---").next().unwrap_or_default(), after.split("\n---").next().unwrap_or_default())
}

/// Whether the line at `offset` is in a Secret, or indented under a private key.
pub fn is_private_line(text: &str, offset: usize) -> bool {
    let (before, after) = around(text, offset);
    let names_secret = |line: &str| {
        let kind = line.trim_start_matches([' ', '-', '{', '"']).strip_prefix("kind");
        kind.is_some_and(|rest| rest.trim_start_matches(['"', '\'', ':', ' ']).starts_with("Secret"))
    };
    let (above, head) = before.rsplit_once('\n').unwrap_or(("", before));
    let own = [head, after.lines().next().unwrap_or_default()].concat();
    before.lines().chain(after.lines()).any(names_secret) || is_under_private_key(above, &own)
}

fn is_under_private_key(above: &str, line: &str) -> bool {
    let column = |line: &str, skipped: &[char]| line.len() - line.trim_start_matches(skipped).len();
    // A list's dashes may stand in the column of its key.
    let depth = |line: &str| column(line, &[' ', '\t']) + usize::from(line.trim_start().starts_with('-'));
    let mut least = depth(line);
    for line in above.lines().rev().filter(|it| !it.trim().is_empty() && !it.trim_start().starts_with('#')) {
        if column(line, &[' ', '\t', '-']) < least
            && private_part(line).is_some_and(|at| is_open(&line[at..]))
        {
            return true;
        }
        least = least.min(depth(line));
    }
    false
}

/// Whether a value that begins so can go on in the lines below.
fn is_open(value: &str) -> bool {
    let count = |marks: [char; 2]| value.matches(marks).count();
    !value.trim_start().starts_with(['[', '{']) || count(['[', '{']) > count([']', '}'])
}

/// Whether a line starts with the end of a value from an earlier one, in flow style or in quotes.
pub fn ends_earlier_value(head: &str) -> bool {
    let mut depths = head.chars().scan(0, |depth, it| {
        *depth += i32::from(matches!(it, '[' | '{')) - i32::from(matches!(it, ']' | '}'));
        Some(*depth)
    });
    depths.any(|depth| depth < 0) || ['"', '\''].iter().any(|&quote| head.matches(quote).count() % 2 == 1)
}

/// Whether the location is inside a private value, by its path or, where nothing parsed, for all one knows.
pub fn is_private_place(text: &str, location: &Location) -> bool {
    let Some(marked) = text.get(location.start as usize..) else { return true };
    if location.path.is_empty() && location.object.is_empty() {
        return private_part(around(text, location.start as usize).0).is_some();
    }
    let is_inside =
        |step: &str| KEYS.contains(&step) && !marked.trim_start_matches(['"', '\'']).starts_with(step);
    // The `value` of a variable that lost its indentation.
    let is_stray = location.path.strip_suffix("].value").and_then(|it| it.rsplit_once('['));
    location.path.split(['.', '[']).any(is_inside)
        || is_stray.is_some_and(|(list, _)| list.ends_with("ontainers"))
}
