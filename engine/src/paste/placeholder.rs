//! The marks that stand in for a value: `${var}`, `$VAR`, `{{ … }}`, `{% … %}`, `<your-name>` and
//! their like, and those that stand for one that was redacted.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use core::ops::Range;

use super::Values;

/// A search for the closing mark gives up here, so that open ones cost no more than the text.
const LONGEST: usize = 256;
/// Punctuation is hidden from the parser by moving it to this plane, which is for private use.
const MASK: u32 = 0xf_0000;
/// What dots in a list are read as.
pub const OTHERS: &str = "<others>";
const REDACTIONS: [&str; 2] = ["[REDACTED]", "REDACTED"];
/// Filters that leave a value that is given as it is.
const PLAIN_FILTERS: [&str; 8] =
    ["quote", "squote", "default", "required", "int", "string", "toString", "trim"];

pub fn may_start(byte: u8) -> bool {
    matches!(byte, b'$' | b'{' | b'%' | b'<' | b'*' | b'[' | b'R')
}

/// The length of the placeholder that `text` starts with.
pub fn length(text: &str) -> Option<usize> {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST)];
    let closed_by = |mark: &[u8]| Some(bytes.get(2..)?.windows(2).position(|it| it == mark)? + 4);
    let run = |also: &[u8]| {
        1 + bytes[1..].iter().take_while(|it| it.is_ascii_alphanumeric() || also.contains(it)).count()
    };
    match bytes {
        [b'{', b'{', ..] => closed_by(b"}}"),
        [b'{', b'%', ..] => closed_by(b"%}"),
        [b'{', b'#', ..] => closed_by(b"#}"),
        [b'$' | b'%', b'{', ..] => {
            let mut depth = 0;
            let closes = |&byte: &u8| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            };
            Some(bytes[1..].iter().position(closes)? + 2)
        }
        [b'$', b'(', ..] => Some(bytes.iter().position(|&it| it == b')')? + 1),
        [b'<', b'%', ..] => closed_by(b"%>"),
        [b'*', b'*', b'*', ..] => Some(bytes.iter().take_while(|&&it| it == b'*').count()),
        [b'[' | b'R', ..] => REDACTIONS.iter().find(|&it| text.starts_with(it)).map(|it| it.len()),
        [b'$', first, ..] if first.is_ascii_alphabetic() || *first == b'_' => Some(run(b"_")),
        [b'<', first, ..] if first.is_ascii_alphabetic() => {
            let end = run(b"_-./ ");
            (bytes.get(end) == Some(&b'>')).then_some(end + 1)
        }
        _ => None,
    }
}

pub fn all(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    core::iter::from_fn(move || {
        loop {
            let start = at + text.as_bytes()[at..].iter().position(|&byte| may_start(byte))?;
            let found = length(&text[start..]);
            at = start + found.unwrap_or(1);
            if found.is_some() {
                return Some(start..at);
            }
        }
    })
}

pub fn is_in(text: &str) -> bool {
    all(text).next().is_some()
}

/// Whether the template has a placeholder, and some values would make this text of it.
pub fn may_become(template: &str, text: &str) -> bool {
    let (mut rest, mut at) = (Some(text), 0);
    for range in all(template) {
        let part = &template[at..range.start];
        rest = rest.and_then(|it| if at == 0 { it.strip_prefix(part) } else { Some(it.split_once(part)?.1) });
        at = range.end;
    }
    at > 0 && rest.is_some_and(|it| it.ends_with(&template[at..]))
}

/// What stands between its marks.
pub fn inside(placeholder: &str) -> &str {
    let (open, close) = match placeholder.as_bytes() {
        [b'$', b'{', b'{', .., b'}', b'}'] => (3, 2),
        [b'{', ..] | [b'<', b'%', ..] => (2, 2),
        [_, b'{' | b'(', ..] => (2, 1),
        [b'<' | b'[', ..] => (1, 1),
        [b'*' | b'R', ..] => (0, 0),
        _ => (1, 0),
    };
    placeholder[open..placeholder.len() - close].trim_matches(['-', '~', '=']).trim()
}

fn filters(placeholder: &str) -> impl Iterator<Item = &str> {
    let names = inside(placeholder).split('|').skip(1);
    names.filter_map(|filter| filter.trim().split([' ', '(']).next())
}

/// What `--set` calls it.
pub fn name(placeholder: &str) -> &str {
    let inside = inside(placeholder);
    let end = if placeholder.starts_with('$') {
        inside.find(":-").or(inside.find(":=")).or(inside.find(":?"))
    } else {
        inside.find('|').filter(|_| filters(placeholder).all(|it| PLAIN_FILTERS.contains(&it)))
    };
    inside[..end.unwrap_or(inside.len())].trim_end()
}

/// The name that fills it, and the text that it becomes.
pub fn value<'v>(placeholder: &str, values: &'v Values) -> Option<(&'v str, Cow<'v, str>)> {
    let name = name(placeholder);
    let mut names = ["", ".", ".Values.", "$.Values.", "var.", "local.", "@"].into_iter();
    let (name, value) = names.find_map(|prefix| values.get_key_value(name.strip_prefix(prefix)?))?;
    let quoted = filters(placeholder).any(|it| it.ends_with("quote"));
    Some((name, if quoted { format!("'{}'", value.replace('\'', "''")).into() } else { value.into() }))
}

/// One spelling for `$A` and `${A}`, and for `{{a}}` and `{{ a | quote }}`, so that they are equal.
pub fn canonical(text: &str) -> String {
    let (mut spelt, mut at) = (String::new(), 0);
    for range in all(text) {
        let found = &text[range.clone()];
        spelt.push_str(&text[at..range.start]);
        match found.as_bytes() {
            [b'$', ..] => spelt.extend(["${", name(found), "}"]),
            [b'{', b'{', ..] => spelt.extend(["{{ ", name(found), " }}"]),
            _ => spelt.push_str(found),
        }
        at = range.end;
    }
    spelt + &text[at..]
}

/// Text that YAML reads as part of a scalar, wherever it stands.
pub fn mask(placeholder: &str) -> String {
    let hide = |c: char| char::from_u32(MASK + c as u32).filter(|_| c.is_ascii_punctuation()).unwrap_or(c);
    placeholder.chars().map(hide).collect()
}

pub fn unmask(text: &str) -> Option<String> {
    let shown = |c: char| u8::try_from((c as u32).checked_sub(MASK)?).ok().filter(u8::is_ascii_punctuation);
    let is_masked = !text.is_ascii() && text.chars().any(|c| shown(c).is_some());
    is_masked.then(|| text.chars().map(|c| shown(c).map_or(c, char::from)).collect())
}
