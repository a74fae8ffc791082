//! The forms of text that Karpenter's CRDs demand.

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Digits, with or without a fraction.
pub fn is_decimal(text: &str) -> bool {
    text.split_once('.').map_or(is_digits(text), |(whole, fraction)| is_digits(whole) && is_digits(fraction))
}

pub fn is_lower_or_digit(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

pub fn is_domain(text: &str) -> bool {
    text.split('.').all(|label| {
        !label.is_empty()
            && label.chars().all(|c| is_lower_or_digit(c) || c == '-')
            && label.trim_matches('-') == label
    })
}

/// A label's value, or its key after the slash, at any length.
pub fn is_label_name(text: &str) -> bool {
    let marks = ['-', '_', '.'];
    !text.is_empty()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(&c))
        && text.trim_matches(marks) == text
}

pub fn is_label_key(text: &str) -> bool {
    text.split_once('/')
        .map_or(is_label_name(text), |(domain, name)| is_domain(domain) && is_label_name(name))
}

/// Whole hours, minutes and seconds, as in `1h30m`.
pub fn is_duration(text: &str) -> bool {
    const UNITS: [char; 3] = ['h', 'm', 's'];
    !text.is_empty()
        && text.split_inclusive(UNITS).all(|part| part.strip_suffix(UNITS).is_some_and(is_digits))
}

/// Hours, minutes or both, and no seconds but `0s`.
pub fn is_window(text: &str) -> bool {
    let text = text.strip_suffix("0s").unwrap_or(text);
    let is_minutes = |text: &str| text.strip_suffix('m').is_some_and(is_digits);
    match text.split_once('h') {
        Some((hours, rest)) => is_digits(hours) && (rest.is_empty() || is_minutes(rest)),
        None => is_minutes(text),
    }
}

/// A macro such as `@daily`, or at least five fields of any content.
pub fn is_schedule(text: &str) -> bool {
    const MACROS: [&str; 7] =
        ["@annually", "@yearly", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
    let after_field = |text| -> Option<&str> {
        let mut rest = str::chars(text);
        rest.next()?;
        Some(rest.as_str().split_once([' ', '\t'])?.1)
    };
    MACROS.iter().any(|name| text.starts_with(name))
        || (0..4).try_fold(text, |rest, _| after_field(rest)).is_some_and(|last| !last.is_empty())
}

/// As in `2026-01-02T03:04:05Z`. The ranges of its numbers are not checked.
pub fn is_timestamp(text: &str) -> bool {
    let fits = |(shape, byte): (u8, u8)| {
        if shape == b'0' { byte.is_ascii_digit() } else { byte.eq_ignore_ascii_case(&shape) }
    };
    text.len() > 19 && "0000-00-00T00:00:00".bytes().zip(text.bytes()).all(fits)
}
