//! Which pod, claim or pool a record is about.

use alloc::string::String;

use crate::logs::message::{PodName, stem};

/// An object reference has its name within this many bytes.
const REFERENCE_BYTES: usize = 600;
/// What `kubectl describe` prints before the events is no longer.
const DESCRIPTION_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Subject {
    pub pod: Option<PodName>,
    pub pool: Option<String>,
}

/// The object of the latest `kubectl describe`, whose event rows do not name it.
#[derive(Default)]
pub struct Described(Option<PodName>);

impl Described {
    /// Takes in the text between two records.
    pub fn pass(&mut self, text: &str) {
        let text = &text[text.floor_char_boundary(text.len().saturating_sub(DESCRIPTION_BYTES))..];
        let command = text.rfind(" describe ");
        let heading = text.rmatch_indices("Namespace:").find_map(|(at, key)| {
            let (before, name) = text[..at].trim_end().rsplit_once([' ', '\t'])?;
            let namespace =
                name_at(text[at + key.len()..].trim_start_matches([' ', '\t'])).unwrap_or_default();
            (before.trim_end().ends_with("Name:") && name.bytes().all(is_name_byte))
                .then(|| (at, PodName { namespace: namespace.into(), name: name.into() }))
        });
        match (heading, command) {
            (Some((at, name)), _) if Some(at) > command => self.0 = Some(name),
            (_, Some(at)) => self.0 = described_by(text[at..].lines().next().unwrap_or_default()),
            _ => {}
        }
    }
}

/// From ` describe pod web-0 -n shop`.
fn described_by(command: &str) -> Option<PodName> {
    let mut words = command.split([' ', '/', '=', '`']).filter(|it| !it.is_empty()).skip(1);
    let (mut namespace, mut name, mut is_pod) = ("", None, false);
    while let Some(word) = words.next() {
        match word {
            "-n" | "--namespace" => namespace = words.next()?,
            "pod" | "pods" | "po" => is_pod = true,
            _ => name = name.or(Some(word).filter(|_| is_pod)),
        }
    }
    // Prose goes on with plain words, and a controller's pods have a dash.
    let name = name.filter(|it| it.bytes().all(is_name_byte) && it.trim_matches('-').contains('-'))?;
    namespace.bytes().all(is_name_byte).then(|| PodName { namespace: namespace.into(), name: name.into() })
}

impl Subject {
    pub fn of(text: &str, described: &Described) -> Self {
        let reference = ["involvedObject", "regarding"].iter().find_map(|key| {
            let fields = mapping(value(text, key)?);
            Some((string(fields, "kind")?, named(fields)?))
        });
        let object = reference.or_else(|| in_row(text));
        let of_kind = |kinds: &[&str]| {
            let (kind, name) = object.as_ref()?;
            kinds.iter().any(|it| it.eq_ignore_ascii_case(kind)).then(|| name.clone())
        };
        let is_row = object.is_none()
            && ["Warning ", "Normal "]
                .iter()
                .any(|it| text.trim_start_matches(['>', '#', ' ']).starts_with(it));
        let described = described.0.clone().filter(|_| is_row);
        let field = |keys: &[&str]| keys.iter().find_map(|key| field(text, key));

        let pod = field(&["Pod"]).or_else(|| field(&["pod"]).filter(|it| !it.namespace.is_empty()));
        let claim =
            field(&["NodeClaim", "nodeclaim", "machine"]).or_else(|| of_kind(&["NodeClaim", "Machine"]));
        let claim = claim.map(|it| it.name).or_else(|| {
            let (name, rest) = text.split_once("NodeClaim ")?.1.split_once(' ')?;
            (rest.starts_with("event:") && name.bytes().all(is_name_byte)).then(|| name.into())
        });
        let pool = field(&["NodePool", "nodepool", "provisioner"])
            .or_else(|| of_kind(&["NodePool", "Provisioner"]))
            .or_else(|| {
                described.clone().filter(|it| it.namespace.is_empty() && text.contains("NoCompatible"))
            });
        Self {
            pod: of_kind(&["Pod"]).or(pod).or(described),
            pool: pool.map(|it| it.name).or(claim.filter(|it| stem(it) != it).map(|it| stem(&it).into())),
        }
    }
}

/// Whether the keys beside the message are those of an Event or a condition.
pub fn is_api_object(text: &str, is_field: bool) -> bool {
    let has = |key| value(text, key).is_some();
    (is_field || text.starts_with('{'))
        && (has("involvedObject") || has("regarding") || (has("type") && has("status")))
}

/// From a row of `kubectl get events`: `[NAMESPACE] AGE TYPE REASON KIND/NAME MESSAGE`.
fn in_row(text: &str) -> Option<(&str, PodName)> {
    let words = || text.trim_start_matches(['>', '#', '`', ' ']).split(' ');
    let level = words().take(8).position(|it| it == "Warning" || it == "Normal")?;
    let (kind, name) = words().nth(level + 2)?.split_once('/')?;
    words().nth(level + 3)?;
    let is_age = |word: &str| word.starts_with(|it: char| it.is_ascii_digit() || it == '<');
    let namespace = words().next().filter(|it| level >= 2 && !is_age(it) && it.bytes().all(is_name_byte));
    (!name.is_empty() && name.bytes().all(is_name_byte))
        .then(|| (kind, PodName { namespace: namespace.unwrap_or_default().into(), name: name.into() }))
}

/// A log's field, as `ns/name`, `name` or `{name, namespace}`.
fn field(text: &str, key: &str) -> Option<PodName> {
    let value = values(text, key).find(|it| it.starts_with(['{', '"']))?;
    if value.starts_with('{') {
        // Cut before its end, it may have lost its namespace, which then stays unknown.
        return named(mapping(value));
    }
    let (written, _) = value[1..].split_once('"')?;
    let (namespace, name) = written.split_once('/').unwrap_or(("", written));
    (!name.is_empty() && namespace.bytes().chain(name.bytes()).all(is_name_byte))
        .then(|| PodName { namespace: namespace.into(), name: name.into() })
}

fn named(fields: &str) -> Option<PodName> {
    let namespace = string(fields, "namespace").unwrap_or_default().into();
    Some(PodName { namespace, name: string(fields, "name")?.into() })
}

fn mapping(value: &str) -> &str {
    let value = &value[..value.len().min(REFERENCE_BYTES)];
    value.split_inclusive('}').next().unwrap_or_default()
}

/// What follows each `key:`, `"key":` or `key=`.
fn values<'t>(text: &'t str, key: &str) -> impl Iterator<Item = &'t str> {
    text.match_indices(key).filter_map(|(at, key)| {
        (at == 0 || text[..at].ends_with([' ', '"', '{', ','])).then_some(())?;
        let rest = text[at + key.len()..].trim_start_matches('"').strip_prefix([':', '='])?;
        Some(rest.trim_start())
    })
}

pub fn value<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    values(text, key).next()
}

fn string<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let value = value(text, key)?;
    match value.strip_prefix(['"', '\'']) {
        Some(quoted) => name_at(quoted).filter(|name| quoted[name.len()..].starts_with(&value[..1])),
        None => name_at(value),
    }
}

/// Only if something follows it, since it may otherwise be cut short.
fn name_at(text: &str) -> Option<&str> {
    let end = text.bytes().position(|it| !is_name_byte(it))?;
    (end > 0 && text[end..].starts_with(['"', '\'', ' ', ',', '}', '\n', '\r'])).then(|| &text[..end])
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.')
}
