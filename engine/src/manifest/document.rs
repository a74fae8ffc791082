//! Finds the objects in a source: one in each document, or the items of a List.

use alloc::format;
use alloc::string::String;
use core::cell::LazyCell;

use super::dispatch::{self, TypeMeta};
use super::object::{NO_OBJECT, Object, Reader, sentence, title};
use super::{broken, field};
use crate::base::finding::Finding;
use crate::base::origin::Source;
use crate::yaml::{self, Duplicate, Extent, Node, Problem, Tree, Value};

/// Fields whose contents may be secret, keys included.
pub const PRIVATE: [&str; 6] = ["env", "args", "userData", "data", "stringData", "binaryData"];

pub fn read_source(reader: Reader, source: &Source) {
    if u32::try_from(source.text.len()).is_err() {
        let message = format!("{} is larger than 4 GiB, and is skipped.", source.name);
        reader.report(Finding::error("input-too-large", message));
        return;
    }
    for document in yaml::documents(&source.text) {
        read_document(reader, &source.text, document);
    }
}

fn read_document(reader: Reader, text: &str, document: Extent) {
    // kubectl prints `kind` after `items`, so an item that has none costs one more pass over the List.
    let list = LazyCell::new(|| yaml::parse(text, document, &mut drop).ok());
    let mut unread = document;
    let parsed = yaml::parse(text, document, &mut |item| {
        unread.start = item.root.extent.end;
        let list = if item.root.string("kind").is_some() { None } else { list.as_ref() };
        read_tree(reader, &item, list.map(|list| item_type(&list.root)).unwrap_or_default());
    });
    match parsed {
        Ok(tree) => read_tree(reader, &tree, TypeMeta::default()),
        Err(error) => report_broken(reader, unread.of(text), unread != document, &error),
    }
}

/// What a `PodList` says of its items.
fn item_type<'a>(list: &'a Node) -> TypeMeta<'a> {
    let kind = list.string("kind").and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
    TypeMeta { kind, api_version: kind.and(list.string("apiVersion")) }
}

fn read_tree(reader: Reader, tree: &Tree, implied: TypeMeta) {
    for duplicate in &tree.duplicates {
        report_duplicate(reader, &tree.root, duplicate);
    }
    read_node(reader, &tree.root, implied);
}

fn read_node(reader: Reader, node: &Node, implied: TypeMeta) {
    let kind = node.string("kind").or(implied.kind);
    let items = node.get("items").filter(|items| matches!(items.value, Value::Sequence(_) | Value::Null));
    if let Some(items) = items.filter(|_| kind.is_none_or(|kind| kind.ends_with("List"))) {
        items.items().iter().for_each(|item| read_node(reader, item, item_type(node)));
    } else if node.items().iter().any(|item| item.string("kind").is_some()) {
        // A bare array of objects, as `jq .items` prints.
        node.items().iter().for_each(|item| read_node(reader, item, TypeMeta::default()));
    } else if let Some(kind) = kind {
        dispatch::read_object(reader, node, kind, node.string("apiVersion").or(implied.api_version));
    } else if !matches!(node.value, Value::Null) {
        let found = match node.value {
            Value::Mapping(_) => "has no kind",
            Value::Sequence(_) => "is a list of values",
            _ => "is plain text",
        };
        let message = format!("A document {found}, so it is not a Kubernetes object and is skipped.");
        reader.report(Finding::warning("not-an-object", message).at(reader.origin(
            NO_OBJECT,
            "",
            node.extent,
        )));
    }
}

fn report_duplicate(reader: Reader, root: &Node, duplicate: &Duplicate) {
    let kind = root.string("kind").unwrap_or("A document");
    let (namespace, name) = dispatch::written_name(reader, root, kind);
    let object = Object::new(reader, root, [kind, "", namespace, name]);
    let mut path = String::new();
    for step in duplicate.path.split_inclusive(['.', '[']) {
        path.push_str(step);
        if PRIVATE.contains(&step.trim_end_matches(['.', '['])) {
            break;
        }
    }
    let path = path.trim_end_matches(['.', '[']);
    let subject = if path.len() < duplicate.path.len() { format!("a key in {path}") } else { path.into() };
    let hint = if path == "kind" { " Is a `---` missing between two objects?" } else { "" };
    let message = format!("{}: {subject} is written twice. The later value is used.{hint}", object.title());
    let origins = [duplicate.later, duplicate.earlier].map(|extent| object.origin_at(path, extent));
    reader.report(Finding::warning("duplicate-key", message).at_all(origins));
}

fn report_broken(reader: Reader, unread: &str, inside_list: bool, error: &yaml::Error) {
    let (kind, name) = broken::identify(unread);
    let name = field::shorten(name);
    let subject = if kind.is_empty() { "A document".into() } else { title(&field::shorten(kind), "", &name) };
    let (code, verdict) = match error.problem {
        Problem::TooDeep | Problem::TooManyAliases(_) => ("input-too-large", "is too large to read"),
        _ => ("yaml-syntax", "is not valid YAML"),
    };
    let outcome = if inside_list { "It is skipped, with the rest of its List." } else { "It is skipped." };
    let message = format!("{subject} {verdict}: {} {outcome}", sentence(&format!("{}", error.problem)));
    let origin = reader.origin(NO_OBJECT, "", error.extent);
    reader.report(Finding::error(code, message).at(origin));
    reader.refuse(kind, &name);
}
