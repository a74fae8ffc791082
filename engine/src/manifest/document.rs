//! Finds the objects in a source: one in each document, or the items of a List.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::LazyCell;

use super::dispatch::{self, TypeMeta};
use super::fragment::Shape;
use super::kinds::{KINDS, operated};
use super::object::{NO_OBJECT, Object, Reader, path_text, sentence, title};
use super::{broken, field, remarks, unknown};
use crate::base::finding::Finding;
use crate::base::origin::Source;
use crate::paste::{self, Document, placeholder};
use crate::yaml::{self, Duplicate, Node, Problem, Tree, Value};

/// Fields whose contents may be secret, keys included.
pub const PRIVATE: [&str; 6] = ["env", "args", "userData", "data", "stringData", "binaryData"];

pub fn read_source(reader: Reader, source: &Source) {
    if u32::try_from(source.text.len()).is_err() {
        let message = format!("{} is larger than 4 GiB, and is skipped.", source.name);
        reader.report(Finding::error("input-too-large", message));
        return;
    }
    let paste = paste::read(&source.text, &source.values);
    let counts = || {
        let all = reader.manifests();
        (all.pools.len(), all.workloads.len() + all.pods.len())
    };
    let before = counts();
    let fragments: Vec<_> = paste
        .documents
        .iter()
        .filter_map(|it| Some((it, read_document(reader, &source.text, it)?)))
        .collect();
    // Beside a whole object of its sort, a fragment is more likely a quotation from it.
    let (has_pool, has_pods) = (counts().0 > before.0, counts().1 > before.1);
    for (document, (shape, tree)) in fragments {
        reader.state.borrow_mut().unknowns.has_holes = document.has_holes;
        match if shape.is_pool() { has_pool } else { has_pods } {
            true => read_tree(reader, &tree, TypeMeta::default()),
            false => read_fragment(reader, &shape, &tree),
        }
    }
    remarks::report(reader, &paste.remarks);
    reader.state.borrow_mut().unknowns.filled.extend(paste.filled.iter().map(|&name| name.into()));
}

/// A fragment is returned unread.
fn read_document<'d>(reader: Reader, text: &str, document: &'d Document) -> Option<(Shape, Tree<'d>)> {
    reader.state.borrow_mut().unknowns.has_holes = document.has_holes;
    // kubectl prints `kind` after `items`, so an item that has none costs one more pass over the List.
    let list = LazyCell::new(|| document.parse(&mut drop).ok());
    let mut unread = document.extent;
    let parsed = document.parse(&mut |item| {
        unread.start = item.root.extent.end;
        let list = if item.root.string("kind").is_some() { None } else { list.as_ref() };
        read_tree(reader, &item, list.map(|list| item_type(&list.root)).unwrap_or_default());
    });
    match parsed {
        Ok(tree) => match Shape::of(&tree.root) {
            Some(shape) => return Some((shape, tree)),
            None => read_tree(reader, &tree, TypeMeta::default()),
        },
        Err(error) if unread == document.extent => report_broken(reader, document.text(), false, &error),
        Err(error) => report_broken(reader, unread.of(text), true, &error),
    }
    None
}

fn read_fragment(reader: Reader, shape: &Shape, tree: &Tree) {
    let number = {
        let state = &mut *reader.state.borrow_mut();
        (state.fragments, state.in_fragment) = (state.fragments + 1, true);
        state.fragments
    };
    let whole = shape.complete(&tree.root, number);
    let (_, name) = dispatch::written_name(reader, &whole, shape.kind);
    let part = if shape.path.is_empty() { "a".into() } else { format!("{} of a", path_text(&shape.path)) };
    let message = format!("A fragment with no kind is read as {part} {} named {name}.", shape.kind);
    reader.report(Finding::note("fragment", message).at(reader.origin(NO_OBJECT, "", tree.root.extent)));
    tree.duplicates.iter().for_each(|duplicate| report_duplicate(reader, &tree.root, duplicate));
    read_object(reader, &whole, shape.kind, Some(shape.api_version));
    reader.state.borrow_mut().in_fragment = false;
}

fn read_object(reader: Reader, node: &Node, kind: &str, api_version: Option<&str>) {
    let is_read = remarks::is_read(kind) || operated::is_operated(node, kind);
    let settled = is_read.then(|| unknown::settle(reader, node, kind)).flatten();
    reader.state.borrow_mut().unknowns.has_placeholders = settled.is_some();
    let current = || KINDS.iter().find(|known| known.name == kind).map(|known| known.versions[0]);
    let api_version = if api_version.is_some_and(placeholder::is_in) { current() } else { api_version };
    dispatch::read_object(reader, settled.as_ref().unwrap_or(node), kind, api_version);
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
        read_object(reader, node, kind, node.string("apiVersion").or(implied.api_version));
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
