//! Turns the parser's events into trees, with a stack of its own in place of recursion.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Span, Tag};

use super::{Duplicate, Entry, Error, Extent, Node, Problem, Scalar, Tree, Value};
use crate::base::{Map, Set};

/// Counted through aliases, so it also bounds whatever walks or drops a tree.
pub const MAX_DEPTH: usize = 128;
/// Aliases may expand to this many values, plus `ALIASED_PER_BYTE` for each byte of the document.
const ALIASED_BASE: usize = 20_000;
const ALIASED_PER_BYTE: usize = 8;
/// A long scalar counts as one value for each so many bytes.
const BYTES_PER_VALUE: usize = 64;
const MAX_DUPLICATES: usize = 20;
/// Up to this many keys, a scan is faster than a hash table.
const SMALL_MAPPING: usize = 24;

/// Reads one document. The items under a top-level `items` key go to
/// `on_item` as each ends, and are left out of the result.
pub fn parse<'t>(
    text: &'t str,
    document: Extent,
    on_item: &mut dyn FnMut(Tree<'t>),
) -> Result<Tree<'t>, Error> {
    let body = document.of(text);
    let mut builder = Builder {
        text,
        document,
        open: Vec::new(),
        anchors: Map::default(),
        aliased: 0,
        budget: body.len().saturating_mul(ALIASED_PER_BYTE).saturating_add(ALIASED_BASE),
        duplicates: Vec::new(),
        root: None,
        on_item,
    };
    for event in Parser::new_from_str(body) {
        let (event, span) = event.map_err(|error| builder.syntax_error(&error))?;
        builder.event(event, &span)?;
    }
    let root = builder.root.unwrap_or(Node { value: Value::Null, extent: document });
    Ok(Tree { root, duplicates: builder.duplicates })
}

struct Builder<'t, 'f> {
    text: &'t str,
    document: Extent,
    open: Vec<Collection<'t>>,
    anchors: Map<usize, (Node<'t>, Size)>,
    aliased: usize,
    budget: usize,
    duplicates: Vec<Duplicate>,
    root: Option<Node<'t>>,
    on_item: &'f mut dyn FnMut(Tree<'t>),
}

/// Of a node with its aliases expanded.
#[derive(Clone, Copy)]
struct Size {
    values: usize,
    depth: usize,
}

struct Collection<'t> {
    children: Children<'t>,
    extent: Extent,
    anchor: usize,
    size: Size,
}

enum Children<'t> {
    Sequence(Vec<Node<'t>>),
    /// A List's items, which are not kept. Holds the duplicates found in the List's own keys.
    Streamed(Vec<Duplicate>),
    Mapping(Mapping<'t>),
}

#[derive(Default)]
struct Mapping<'t> {
    entries: Vec<Entry<'t>>,
    /// Filled only past `SMALL_MAPPING`.
    positions: Map<Cow<'t, str>, usize>,
    /// Where the keys that were merged in start. They are there to be replaced.
    merged: Set<u32>,
    /// The key whose value comes next, and where it starts.
    key: Option<(Cow<'t, str>, u32)>,
}

impl<'t> Mapping<'t> {
    /// Returns the extent of the entry that this one replaces.
    fn insert(&mut self, entry: Entry<'t>) -> Option<Extent> {
        let position = if self.entries.len() <= SMALL_MAPPING {
            self.entries.iter().position(|known| known.key == entry.key)
        } else {
            let indexed = self.positions.len();
            let unindexed = self.entries[indexed..].iter().zip(indexed..);
            self.positions.extend(unindexed.map(|(known, position)| (known.key.clone(), position)));
            self.positions.get(&entry.key).copied()
        };
        match position {
            Some(position) => Some(mem::replace(&mut self.entries[position], entry).extent()),
            None => {
                self.entries.push(entry);
                None
            }
        }
    }

    /// As in kubectl, a merge overwrites the keys above it, and the first mapping of a list wins.
    fn merge(&mut self, node: &Node<'t>) -> Result<(), Error> {
        let sources =
            if let Value::Sequence(items) = &node.value { items } else { core::slice::from_ref(node) };
        for source in sources.iter().rev() {
            let Value::Mapping(entries) = &source.value else {
                return Err(Error { problem: Problem::BadMerge, extent: source.extent });
            };
            for entry in entries.iter() {
                self.merged.insert(entry.key_start);
                self.insert(entry.clone());
            }
        }
        Ok(())
    }
}

impl<'t> Builder<'t, '_> {
    fn event(&mut self, event: Event<'t>, span: &Span) -> Result<(), Error> {
        let start = self.offset(&span.start);
        let extent = Extent::new(start, self.offset(&span.end).max(start));
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let size = Size { values: 1 + value.len() / BYTES_PER_VALUE, depth: 0 };
                let extent = self.trim(extent);
                self.add(Node { value: scalar(value, style, tag.as_deref()), extent }, size, anchor_id)
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, extent),
            Event::MappingStart { anchor_id, .. } => {
                self.begin(Children::Mapping(Mapping::default()), extent, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => {
                // An anchored list must stay whole for its aliases.
                let children = if anchor_id == 0 && self.expects_items() {
                    Children::Streamed(mem::take(&mut self.duplicates))
                } else {
                    Children::Sequence(Vec::new())
                };
                self.begin(children, extent, anchor_id)
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => self.end(start),
            // `paste` cuts at every marker that it sees, but no second document may be lost.
            Event::DocumentStart { .. } if self.root.is_some() => {
                Err(Error { problem: Problem::Syntax("a second document starts here".into()), extent })
            }
            _ => Ok(()),
        }
    }

    fn offset(&self, marker: &Marker) -> usize {
        let offset = self.document.start as usize + marker.byte_offset().unwrap_or_default();
        self.text.floor_char_boundary(offset.min(self.document.end as usize))
    }

    /// A block scalar's span runs on to the next token.
    fn trim(&self, extent: Extent) -> Extent {
        Extent { end: extent.start + extent.of(self.text).trim_ascii_end().len() as u32, ..extent }
    }

    fn expects_items(&self) -> bool {
        let [Collection { children: Children::Mapping(root), .. }] = &self.open[..] else { return false };
        root.key.as_ref().is_some_and(|(key, _)| key == "items")
    }

    fn alias(&mut self, anchor: usize, extent: Extent) -> Result<(), Error> {
        let fail = |problem| Err(Error { problem, extent });
        let Some((node, size)) = self.anchors.get(&anchor) else { return fail(Problem::Cycle) };
        self.aliased = self.aliased.saturating_add(size.values);
        if self.aliased > self.budget {
            return fail(Problem::TooManyAliases(self.budget));
        }
        if self.open.len() + size.depth > MAX_DEPTH {
            return fail(Problem::TooDeep);
        }
        self.add(Node { value: node.value.clone(), extent }, *size, 0)
    }

    fn begin(&mut self, children: Children<'t>, extent: Extent, anchor: usize) -> Result<(), Error> {
        if self.open.len() >= MAX_DEPTH {
            return Err(Error { problem: Problem::TooDeep, extent });
        }
        let extent = Extent { end: extent.start, ..extent };
        self.open.push(Collection { children, extent, anchor, size: Size { values: 1, depth: 1 } });
        Ok(())
    }

    fn end(&mut self, at: usize) -> Result<(), Error> {
        let Some(Collection { children, mut extent, anchor, size }) = self.open.pop() else { return Ok(()) };
        // A block collection has no closing token, and ends with its last child.
        let bytes = self.text.as_bytes();
        if let (Some(b'['), Some(b']')) | (Some(b'{'), Some(b'}')) =
            (bytes.get(extent.start as usize), bytes.get(at))
        {
            extent.end = at as u32 + 1;
        }
        let value = match children {
            Children::Sequence(items) => Value::Sequence(items.into()),
            Children::Mapping(mapping) => Value::Mapping(mapping.entries.into()),
            Children::Streamed(duplicates) => {
                self.duplicates = duplicates;
                Value::Sequence([].into())
            }
        };
        self.add(Node { value, extent }, size, anchor)
    }

    fn add(&mut self, node: Node<'t>, size: Size, anchor: usize) -> Result<(), Error> {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node);
            return Ok(());
        };
        parent.size.values = parent.size.values.saturating_add(size.values);
        parent.size.depth = parent.size.depth.max(size.depth + 1);
        parent.extent.end = parent.extent.end.max(node.extent.end);
        match &mut parent.children {
            Children::Sequence(items) => items.push(node),
            Children::Streamed(_) => {
                (self.on_item)(Tree { root: node, duplicates: mem::take(&mut self.duplicates) })
            }
            Children::Mapping(mapping) => match mapping.key.take() {
                None => mapping.key = Some((key_text(node.value, node.extent)?, node.extent.start)),
                // In quotes, `<<` is an ordinary key.
                Some((key, start))
                    if key == "<<" && self.text.as_bytes().get(start as usize) == Some(&b'<') =>
                {
                    mapping.merge(&node)?;
                }
                Some((key, key_start)) => {
                    let entry = Entry { key: key.clone(), key_start, node };
                    let later = entry.extent();
                    let earlier =
                        mapping.insert(entry).filter(|earlier| !mapping.merged.contains(&earlier.start));
                    if let Some(earlier) = earlier.filter(|_| self.duplicates.len() < MAX_DUPLICATES) {
                        self.duplicates.push(Duplicate { path: self.path_to(&key), earlier, later });
                    }
                }
            },
        }
        Ok(())
    }

    fn path_to(&self, key: &str) -> String {
        let mut path = String::new();
        for collection in &self.open {
            match &collection.children {
                Children::Streamed(_) => path.clear(),
                Children::Sequence(items) => path.push_str(&format!("[{}]", items.len())),
                Children::Mapping(mapping) => {
                    let key = mapping.key.as_ref().map_or(key, |(key, _)| key);
                    path.push_str(if path.is_empty() { "" } else { "." });
                    path.push_str(&key[..key.floor_char_boundary(100)]);
                }
            }
        }
        path
    }

    fn syntax_error(&self, error: &ScanError) -> Error {
        // An error at the very end belongs to the last line that has text.
        let last = self.text.floor_char_boundary((self.trim(self.document).end as usize).saturating_sub(1));
        let start = self.offset(error.marker()).min(last);
        let rest = self.text[start..].split(['\r', '\n']).next().unwrap_or_default();
        let problem = match error.kind() {
            ErrorKind::RecursionLimitExceeded => Problem::TooDeep,
            ErrorKind::SimpleKeyExpected => {
                Problem::Syntax("expected `key: value`, but the colon is missing".into())
            }
            _ => Problem::Syntax(error.info()),
        };
        Error { problem, extent: Extent::new(start, start + rest.len()) }
    }
}

fn scalar<'t>(text: Cow<'t, str>, style: ScalarStyle, tag: Option<&Tag>) -> Value<'t> {
    let resolves = match tag {
        Some(tag) => matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")),
        None => matches!(style, ScalarStyle::Plain { .. }),
    };
    let meaning = if resolves { Scalar::resolve(&text) } else { Some(Scalar::String) };
    meaning.map_or(Value::Null, |meaning| Value::Scalar(meaning, text))
}

/// kubectl converts to JSON, whose keys are strings: `on:` becomes `"true":`.
fn key_text(value: Value<'_>, extent: Extent) -> Result<Cow<'_, str>, Error> {
    match value {
        Value::Null => Ok("null".into()),
        Value::Scalar(Scalar::Bool(flag), _) => Ok(flag.to_string().into()),
        Value::Scalar(Scalar::Integer(number), _) => Ok(number.to_string().into()),
        Value::Scalar(_, text) => Ok(text),
        Value::Sequence(_) | Value::Mapping(_) => Err(Error { problem: Problem::ComplexKey, extent }),
    }
}
