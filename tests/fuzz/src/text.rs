//! Whatever is found in a text has a span inside it, between characters.

use dryfit_engine::fuzzing::{Extent, Node, Tree, Values, decode_logs, read_paste};
use dryfit_engine::{Input, Source};

/// Everything up to the model: wrappers, YAML, each kind's fields, and objects rebuilt from logs.
pub fn reader(text: &str) {
    let input = Input::read(&[Source::new("input.yaml", text)]);
    for location in input.findings().iter().flat_map(|it| &it.locations) {
        inside(text, Extent { start: location.start, end: location.end });
    }
}

pub fn logs(text: &str) {
    let decoded = decode_logs(text);
    for message in decoded.messages.iter().chain(&decoded.conditions) {
        inside(text, Extent::new(message.span.start, message.span.end));
    }
}

/// What follows a NUL is the value of the placeholders `a` and `name`.
pub fn templates(input: &str) {
    let (text, value) = input.split_once('\0').map_or((input, None), |(text, value)| (text, Some(value)));
    let values: Values =
        ["a", "name"].iter().filter_map(|&name| Some((name.into(), value?.into()))).collect();
    let paste = read_paste(text, &values);
    assert!(paste.documents.is_sorted_by(|a, b| a.extent.end <= b.extent.start), "documents overlap");
    for remark in &paste.remarks {
        inside(text, remark.extent);
    }
    for document in &paste.documents {
        inside(text, document.extent);
        match document.parse(&mut |item| tree_inside(text, &item)) {
            Ok(tree) => tree_inside(text, &tree),
            Err(error) => inside(text, error.extent),
        }
    }
}

fn tree_inside(text: &str, tree: &Tree) {
    node_inside(text, &tree.root);
    for duplicate in &tree.duplicates {
        inside(text, duplicate.earlier);
        inside(text, duplicate.later);
    }
}

fn node_inside(text: &str, node: &Node) {
    inside(text, node.extent);
    for entry in node.entries() {
        inside(text, entry.extent());
        node_inside(text, &entry.node);
    }
    for item in node.items() {
        node_inside(text, item);
    }
}

#[track_caller]
fn inside(text: &str, extent: Extent) {
    assert!(
        text.get(extent.start as usize..extent.end as usize).is_some(),
        "{extent:?} is no span of the text"
    );
}
