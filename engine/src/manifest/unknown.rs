//! Placeholders in the objects that are read: each is an unknown value that equals itself.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::dispatch;
use super::field::shorten;
use super::object::{Object, Reader, Step, path_text};
use crate::base::finding::Finding;
use crate::base::origin::{Origin, Source};
use crate::base::{Set, text};
use crate::paste::{placeholder, template, words};
use crate::yaml::{Entry, Extent, Node, Value};

#[derive(Default)]
pub struct Unknowns {
    spellings: BTreeSet<String>,
    /// Where scheduling may read one.
    deciding: Vec<Origin>,
    others: Vec<Origin>,
    /// The fields that have had their warning, by source and offset.
    pub left_out: Set<(u32, u32)>,
    /// Of the object being read.
    pub has_placeholders: bool,
    /// Whether its document lost lines of a template, which may have added fields.
    pub has_holes: bool,
    /// The names of the given values that some placeholder took.
    pub filled: Set<String>,
}

impl Unknowns {
    pub fn findings(self, sources: &[Source]) -> impl Iterator<Item = Finding> {
        let given = sources.first().into_iter().flat_map(|it| it.values.keys());
        let unused: Vec<_> = given.filter(|name| !self.filled.contains(*name)).collect();
        let message =
            || format!("A value is set for {}, but no placeholder has that name.", text::and(&unused));
        (!unused.is_empty()).then(|| Finding::note("unused-value", message())).into_iter().chain(self.note())
    }

    /// Its origins are the places where one may decide something.
    fn note(self) -> Option<Finding> {
        let first = self.spellings.first()?;
        let message = format!(
            "The input is an unrendered template, with {}: {}. Each is taken as an unknown value that equals \
             itself. To fill one, {}.",
            text::count(self.spellings.len(), "placeholder"),
            text::and(self.spellings.iter().map(|it| shorten(it))),
            how_to_fill(first)
        );
        Some(Finding::note("placeholders", message).at_all(self.deciding).near(self.others))
    }
}

/// Advice for the first placeholder in the text.
pub fn how_to_fill(text: &str) -> String {
    let first = placeholder::all(text).next().map_or("$NAME", |range| &text[range]);
    let name = placeholder::name(first).trim_start_matches('@');
    if first.starts_with('*') || name == "REDACTED" || first == placeholder::OTHERS {
        return "write the real value in its place".into();
    }
    let is_word =
        template::is_output(first) && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if is_word { format!("use --set {name}=VALUE") } else { "render the template".into() }
}

fn has_any(node: &Node) -> bool {
    let in_entry =
        |it: &Entry| !words::is_free_text(&it.key) && (placeholder::is_in(&it.key) || has_any(&it.node));
    node.as_str().is_some_and(placeholder::is_in)
        || node.entries().iter().any(in_entry)
        || node.items().iter().any(has_any)
}

/// The object with its placeholders recorded and spelt in one way, if it has any.
pub fn settle<'t>(reader: Reader, node: &Node<'t>, kind: &str) -> Option<Node<'t>> {
    // What an API server has stored is no template.
    let is_live =
        node.get("metadata").is_some_and(|it| it.get("uid").or(it.get("resourceVersion")).is_some());
    if is_live || !has_any(node) {
        return None;
    }
    let (namespace, name) = dispatch::written_name(reader, node, kind);
    let (namespace, name) = (placeholder::canonical(namespace), placeholder::canonical(name));
    let object = Object::new(reader, node, [kind, "", &namespace, &name]);
    Some(walk(&object, node, node.extent, &mut Vec::new()))
}

fn walk<'n, 't>(object: &Object, node: &'n Node<'t>, extent: Extent, path: &mut Vec<Step<'n>>) -> Node<'t> {
    let value = match &node.value {
        Value::Null => Value::Null,
        Value::Scalar(meaning, text) => Value::Scalar(*meaning, record(object, text, extent, path)),
        Value::Sequence(items) => {
            let item = |(index, item): (usize, &'n Node<'t>)| {
                path.push(Step::Index(index));
                let item = walk(object, item, item.extent, path);
                path.pop();
                item
            };
            Value::Sequence(items.iter().enumerate().map(item).collect())
        }
        Value::Mapping(entries) => {
            let entry = |it: &'n Entry<'t>| {
                if words::is_free_text(&it.key) {
                    return it.clone();
                }
                path.push(Step::Key(&it.key));
                let key = record(object, &it.key, it.extent(), path);
                let node = walk(object, &it.node, it.extent(), path);
                path.pop();
                Entry { key, node, key_start: it.key_start }
            };
            Value::Mapping(entries.iter().map(entry).collect())
        }
    };
    Node { value, extent: node.extent }
}

fn record<'t>(object: &Object, text: &Cow<'t, str>, extent: Extent, path: &[Step]) -> Cow<'t, str> {
    if !placeholder::is_in(text) {
        return text.clone();
    }
    let (text, origin) = (placeholder::canonical(text), object.origin_at(&path_text(path), extent));
    let unknowns = &mut object.reader.state.borrow_mut().unknowns;
    unknowns.spellings.extend(placeholder::all(&text).map(|range| text[range].into()));
    let keys = || path.iter().filter_map(|step| step.key());
    let is_identity = matches!(path, [Step::Key("metadata"), Step::Key("name" | "namespace")]);
    let decides =
        keys().any(|key| key.starts_with("subnetSelector")) || !(is_identity || keys().any(words::is_inert));
    if decides { &mut unknowns.deciding } else { &mut unknowns.others }.push(origin);
    text.into()
}
