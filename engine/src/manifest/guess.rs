//! What a wrong value was probably meant to be.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::quantity::Quantity;
use crate::base::spelling;

/// Lower case, without the marks that join words.
fn squash(text: &str) -> String {
    text.chars().filter(|c| !matches!(c, '-' | '_' | ' ')).map(|c| c.to_ascii_lowercase()).collect()
}

/// Words that are no misspelling, each with the names that it can stand for.
const SYNONYMS: &[(&[&str], &[&str])] = &[
    (&["equal", "equals", "eq", "=", "==", "is", "in"], &["In", "Equal"]),
    (&["notequal", "notequals", "ne", "neq", "!=", "not"], &["NotIn"]),
    (&["notexists", "notexist"], &["DoesNotExist"]),
    (&["greaterthan", ">"], &["Gt"]),
    (&["lessthan", "<"], &["Lt"]),
    (&["greaterthanorequal", "ge", ">="], &["Gte"]),
    (&["lessthanorequal", "le", "<="], &["Lte"]),
    (&["whenunderutilized", "whenemptyorunderutilized"], &["WhenEmptyOrUnderutilized", "WhenUnderutilized"]),
    (&["noschedule", "donotschedule"], &["DoNotSchedule", "NoSchedule"]),
    (&["amazonlinux2"], &["AL2"]),
    (&["amazonlinux2023"], &["AL2023"]),
    (&["true"], &["enabled", "Honor"]),
    (&["false"], &["disabled", "Ignore"]),
];

pub fn choice<'n>(text: &str, names: &[&'n str]) -> Option<&'n str> {
    let (word, all) = (squash(text), || names.iter().copied());
    if let Some(same) = all().find(|name| squash(name) == word) {
        return Some(same);
    }
    if let Some((_, meanings)) = SYNONYMS.iter().find(|(words, _)| words.contains(&&*word)) {
        return all().find(|name| meanings.contains(name));
    }
    // In `gp4` or `Windows2016`, the number is meant.
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let alike = all().filter(|name| digits(name) == digits(text));
    spelling::nearest(text, alike).or_else(|| longer_or_shorter(text, names))
}

/// The first name that starts or ends with the word, or the word with it.
pub fn longer_or_shorter<'n>(word: &str, names: &[&'n str]) -> Option<&'n str> {
    const SHORTEST: usize = 6;
    let word = squash(word);
    let within = |part: &str, whole: &str| {
        part.len() >= SHORTEST && (whole.starts_with(part) || whole.ends_with(part))
    };
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
    names
        .iter()
        .copied()
        .find(|name| is_plain && (within(&word, &squash(name)) || within(&squash(name), &word)))
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

/// `512MB` becomes `512Mi`: the binary unit is the usual one, and never asks for less.
pub fn quantity(text: &str) -> Option<String> {
    let text = text.replace(' ', "");
    let (number, unit) = split_number(&text);
    let unit = match &*unit.to_ascii_lowercase() {
        _ if Quantity::parse(&text).is_some() => unit,
        "k" | "kb" | "ki" | "kib" => "Ki",
        "mb" | "mi" | "mib" => "Mi",
        "g" | "gb" | "gi" | "gib" => "Gi",
        "t" | "tb" | "ti" | "tib" => "Ti",
        "mc" | "mcpu" | "mcore" | "mcores" | "millicpu" | "millicore" | "millicores" => "m",
        "b" | "c" | "cpu" | "cpus" | "vcpu" | "vcpus" | "core" | "cores" => "",
        _ => return None,
    };
    Some(format!("{number}{unit}")).filter(|meant| Quantity::parse(meant).is_some())
}

/// The seconds in `30d`, `1.5h`, `5 min` or a bare number.
pub fn seconds(text: &str) -> Option<u64> {
    let text = text.replace(' ', "").to_ascii_lowercase();
    let (mut rest, mut total) = (&*text, None);
    while !rest.is_empty() {
        let (number, tail) = split_number(rest);
        let (unit, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let size = match unit {
            "" if total.is_none() => 1,
            "s" | "sec" | "secs" | "second" | "seconds" => 1,
            "m" | "min" | "mins" | "minute" | "minutes" => 60,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3600,
            "d" | "day" | "days" => 86_400,
            "w" | "week" | "weeks" => 604_800,
            _ => return None,
        };
        let part = (Quantity::parse(number)?.0 as u64).checked_mul(size)? / 1000;
        (rest, total) = (tail, Some(part.checked_add(total.unwrap_or(0))?));
    }
    total
}

/// As in `720h` or `1m30s`.
pub fn duration(seconds: u64) -> String {
    let parts = [(seconds / 3600, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let written = parts.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count}{unit}"));
    if seconds == 0 { "0s".into() } else { written.collect() }
}

/// The text with hyphens for the characters that a label cannot hold.
pub fn label_name(text: &str) -> String {
    let kept = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let name: String = text.chars().map(|c| if kept(c) { c } else { '-' }).collect();
    name.trim_matches(['-', '_', '.']).into()
}

/// Whether it stands in for a value, as `${AMI_ID}` or `<redacted>` does.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains(['$', '{', '<', '*', '…'])
        || ["xxx", "...", "redacted"].iter().any(|mark| text.contains(mark))
}
