//! A message as an export carries it: a document with its words, and with what stood around them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::MOST_PODS;
use super::message::{Message, PodName, Releases, Said};
use super::text::value;
use crate::base::remedy::Literal;
use crate::edit::Style;
use crate::manifest::EXPORTED_MESSAGE;

const STYLE: Style = Style { json: false, quote: Some('"'), dash_indent: 0 };

/// What may have to stand before and after the words for them to read as they did in their line.
const FRAMES: [(&str, &str); 6] = [
    ("", ""),
    ("", " ..."),
    ("Failed to schedule pod, ", ""),
    ("Failed to schedule pod, ", " ..."),
    ("incompatible requirements, ", ""),
    ("incompatible requirements, ", " ..."),
];

pub fn write(message: &Message) -> String {
    let framed =
        |&(before, after): &(&str, &str)| document(message, &[before, &message.words, after].concat());
    let reads_alike =
        |text: &String| matches!(&super::decode(text).messages[..], [it] if it.said == message.said);
    FRAMES.iter().map(framed).find(reads_alike).unwrap_or_else(|| framed(&FRAMES[0]))
}

fn document(message: &Message, words: &str) -> String {
    let Message { said, pods, times, releases, .. } = message;
    let name = |it: &PodName| {
        if it.namespace.is_empty() { it.name.clone() } else { format!("{}/{}", it.namespace, it.name) }
    };
    let pool = match said {
        Said::ClaimRefused { pool, .. } | Said::PoolUnused { pool, .. } | Said::LaunchFailed { pool, .. } => {
            pool.as_deref()
        }
        _ => said.entries().iter().find_map(|it| it.pool.as_deref().filter(|_| it.is_of_packing())),
    };
    // Without a pod, it would be taken for a condition of the object above it.
    let in_object = message.in_object && !(said.is_about_a_pod() && pods.is_empty());
    let fields = [
        ("podNames", (!pods.is_empty()).then(|| Literal::list(pods.iter().map(name)))),
        ("nodepool", pool.map(Literal::from)),
        ("count", (*times > 1).then(|| Literal::bare(times))),
        ("inObject", in_object.then(|| Literal::bare(true))),
        ("firstRelease", releases.first.map(Literal::bare)),
        ("lastRelease", releases.last.map(Literal::bare)),
        ("message", Some(words.into())),
    ];
    let fields: String =
        fields.iter().filter_map(|(key, it)| Some(STYLE.entry(key, it.as_ref()?, 0))).collect();
    let [api_version, kind] = EXPORTED_MESSAGE;
    format!("---\napiVersion: {api_version}\nkind: {kind}{fields}\n")
}

fn word<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    value(text, key)?.trim_start_matches('"').split(['"', ',', ' ', '}', '\n']).next()
}

/// Of a flat record, as is [`read`].
pub fn is_document(text: &str) -> bool {
    let [api_version, kind] = EXPORTED_MESSAGE;
    word(text, "apiVersion") == Some(api_version) && word(text, "kind") == Some(kind)
}

pub fn read(text: &str, message: &mut Message) {
    let list = value(text, "podNames").and_then(|it| it.strip_prefix('[')?.split(']').next());
    let names = list.unwrap_or_default().split([',', ' ', '"']).filter(|it| !it.is_empty());
    let pod = |written: &str| {
        let (namespace, name) = written.split_once('/').unwrap_or(("", written));
        PodName { namespace: namespace.into(), name: name.into() }
    };
    let pods: Vec<PodName> = names.take(MOST_PODS).map(pod).collect();
    if !pods.is_empty() {
        message.pods = pods;
    }
    let release = |key| word(text, key)?.parse().ok();
    message.releases = Releases { first: release("firstRelease"), last: release("lastRelease") };
    message.times = word(text, "count").and_then(|it| it.parse::<u32>().ok()).map_or(1, |it| it as usize);
    message.in_object = word(text, "inObject") == Some("true");
}
