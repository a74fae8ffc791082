//! Small pieces of wording that every message uses.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

/// `a, b and c`, or `a, b, c and 4 more` past `most` items.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize, conjunction: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => "none".into(),
        Some((only, [])) => (*only).into(),
        Some(_) if items.len() > most + 1 => {
            format!("{} {conjunction} {} more", items[..most].join(", "), items.len() - most)
        }
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

pub fn and<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    list(items, 5, "and")
}

pub fn or<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    list(items, 5, "or")
}

/// `1 pod`, `2 pods`.
pub fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let ending = match (number == N::from(1), noun.ends_with('s')) {
        (true, _) => "",
        (false, true) => "es",
        (false, false) => "s",
    };
    format!("{number} {noun}{ending}")
}
