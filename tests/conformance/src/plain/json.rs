//! Reading JSON values and quantities. An absent field reads as empty.

use std::collections::BTreeMap;

use serde_json::Value;

pub type Labels = BTreeMap<String, String>;

/// In thousandths of each resource's unit.
pub type Resources = BTreeMap<String, i128>;

pub const UNIT: i128 = 1000;
pub const MIB: i128 = UNIT << 20;
pub const GIB: i128 = UNIT << 30;

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn namespace(object: &Value) -> &str {
    object["metadata"]["namespace"].as_str().unwrap_or("default")
}

pub fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

pub fn named<'a>(objects: &'a [Value], kind: &'a str, wanted: &str) -> Option<&'a Value> {
    of_kind(objects, kind).find(|object| name(object) == wanted)
}

pub fn labels(value: &Value) -> Labels {
    entries(value).map(|(key, value)| (key.into(), text(value).into())).collect()
}

pub fn try_quantity(text: &str) -> Option<i128> {
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match suffix {
        "m" => 1,
        "" => UNIT,
        "k" => UNIT * 1_000,
        "M" => UNIT * 1_000_000,
        "G" => UNIT * 1_000_000_000,
        "T" => UNIT * 1_000_000_000_000,
        "Ki" => UNIT << 10,
        "Mi" => MIB,
        "Gi" => GIB,
        "Ti" => GIB << 10,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    Some(format!("{whole}{fraction}").parse::<i128>().ok()? * scale / 10_i128.pow(fraction.len() as u32))
}

pub fn quantity(text: &str) -> i128 {
    try_quantity(text).unwrap_or_else(|| panic!("{text:?} is not a quantity"))
}

pub fn resources(value: &Value) -> Resources {
    entries(value).map(|(resource, amount)| (resource.into(), quantity(text(amount)))).collect()
}

/// A report's list, without its zeros.
pub fn reported(list: &BTreeMap<String, String>) -> Resources {
    nonzero(list.iter().map(|(resource, amount)| (resource.clone(), quantity(amount))).collect())
}

pub fn nonzero(mut resources: Resources) -> Resources {
    resources.retain(|_, amount| *amount != 0);
    resources
}

pub fn amount(resources: &Resources, resource: &str) -> i128 {
    resources.get(resource).copied().unwrap_or(0)
}

pub fn sum<'a>(lists: impl IntoIterator<Item = &'a Resources>) -> Resources {
    let mut total = Resources::new();
    for (resource, amount) in lists.into_iter().flatten() {
        *total.entry(resource.clone()).or_default() += amount;
    }
    total
}

/// The value at a report's path. Keys may hold dots, so the longest one that fits is taken.
pub fn at_path<'a>(value: &'a Value, path: &str) -> Option<(&'a Value, String)> {
    let (child, key, rest) = match path.strip_prefix('[') {
        Some(rest) => {
            let (index, rest) = rest.split_once(']')?;
            (value.get(index.parse::<usize>().ok()?)?, index, rest)
        }
        None => {
            let ends_field = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '[']);
            let fits = |(key, child)| Some((child, key, path.strip_prefix(key).filter(ends_field)?));
            entries(value).filter_map(fits).max_by_key(|(_, key, _): &(_, &str, _)| key.len())?
        }
    };
    if rest.is_empty() { Some((child, key.into())) } else { at_path(child, rest.trim_start_matches('.')) }
}
