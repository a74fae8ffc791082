//! Finds the objects in a source: one in each document, or the items of a List.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::LazyCell;

use super::dispatch::{self, TypeMeta};
use super::fragment::{self, Shape};
use super::kinds::{KINDS, operated};
use super::object::{NO_OBJECT, Object, Reader, path_text, sentence, title};
use super::{broken, field, remarks, unknown};
use crate::base::finding::Finding;
use crate::base::origin::Source;
use crate::paste::{self, Document, placeholder, words};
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
    let mut wholes: Vec<Whole> = Vec::new();
    for (document, (shape, tree)) in &fragments {
        if if shape.is_pool() { has_pool } else { has_pods } {
            report_quotation(reader, shape, tree);
            continue;
        }
        tree.duplicates.iter().for_each(|duplicate| report_duplicate(reader, &tree.root, duplicate));
        add_fragment(reader, shape, tree, document.has_holes, &mut wholes);
    }
    for Whole { shape, node, has_holes } in &wholes {
        {
            let state = &mut *reader.state.borrow_mut();
            (state.unknowns.has_holes, state.in_fragment) = (*has_holes, true);
        }
        read_object(reader, node, shape.kind, Some(shape.api_version));
        reader.state.borrow_mut().in_fragment = false;
    }
    remarks::report(reader, &paste.remarks, counts().0 > 0, counts().1 > 0);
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

/// The object that is assumed around one fragment or more.
struct Whole<'a> {
    shape: &'a Shape,
    node: Node<'a>,
    has_holes: bool,
}

/// Parts of a pod that follow each other and share no field are of one pod.
fn add_fragment<'a>(
    reader: Reader,
    shape: &'a Shape,
    tree: &Tree<'a>,
    has_holes: bool,
    wholes: &mut Vec<Whole<'a>>,
) {
    let number = reader.state.borrow().fragments + 1;
    let node = shape.complete(&tree.root, number);
    let last = wholes.last_mut().filter(|it| it.shape.kind == "Pod" && shape.kind == "Pod");
    match last.and_then(|it| Some((fragment::join(&it.node, &node)?, it))) {
        Some((joined, last)) => (last.node, last.has_holes) = (joined, last.has_holes || has_holes),
        None => {
            reader.state.borrow_mut().fragments = number;
            wholes.push(Whole { shape, node, has_holes });
        }
    }
    let name = wholes.last().map_or("", |it| dispatch::written_name(reader, &it.node, shape.kind).1);
    let part = if shape.path.is_empty() { "a".into() } else { format!("{} of a", path_text(&shape.path)) };
    let message = format!("A fragment with no kind is read as {part} {} named {name}.", shape.kind);
    reader.report(Finding::note("fragment", message).at(reader.origin(NO_OBJECT, "", tree.root.extent)));
}

fn report_quotation(reader: Reader, shape: &Shape, tree: &Tree) {
    let message = format!(
        "This looks like a part of a {}, and the same text has a whole one, so it is skipped as a quotation. If \
         it belongs to that object, move it there: the plan is made without it.",
        if shape.is_pool() { "pool or of a node affinity" } else { "workload" }
    );
    reader.report(Finding::warning("not-an-object", message).at(reader.origin(
        NO_OBJECT,
        "",
        tree.root.extent,
    )));
}

/// `helm template` prints these, but only `helm test` creates them.
fn is_helm_test(node: &Node) -> bool {
    let hooks = node.get("metadata").and_then(|it| it.get("annotations")?.string("helm.sh/hook"));
    hooks.is_some_and(|it| it.split(',').all(|it| it.trim().starts_with("test")))
}

/// Reads the objects that another file's YAML holds, as a chart's `extraObjects` does. Returns how many.
fn read_embedded(reader: Reader, node: &Node) -> usize {
    if let (Some(kind), Some(version), Some(_)) =
        (node.string("kind"), node.string("apiVersion"), node.get("metadata"))
    {
        read_object(reader, node, kind, Some(version));
        return 1;
    }
    let values = node.entries().iter().filter(|it| !words::is_free_text(&it.key)).map(|it| &it.node);
    values.chain(node.items()).map(|it| read_embedded(reader, it)).sum()
}

fn read_object(reader: Reader, node: &Node, kind: &str, api_version: Option<&str>) {
    if is_helm_test(node) {
        *reader.state.borrow_mut().skipped.entry("Helm test".into()).or_default() += 1;
        return;
    }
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
    } else if !matches!(node.value, Value::Null) && read_embedded(reader, node) == 0 {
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
