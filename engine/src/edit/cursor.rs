//! A place in a parsed document: the values that lead to it, and the keys beyond them that are missing.

use alloc::string::String;
use alloc::vec::Vec;

use crate::base::order::Order;
use crate::base::remedy::Step;
use crate::manifest::fragment::Shape;
use crate::manifest::{self, path_text};
use crate::paste::Document;
use crate::yaml::{self, Node, Value};

/// A value, with the key that it stands under unless it is an item or the document.
#[derive(Clone)]
pub struct Level<'t> {
    pub node: Node<'t>,
    pub key_start: Option<usize>,
}

pub struct Cursor<'t> {
    pub text: &'t str,
    /// From the document down; never empty.
    pub levels: Vec<Level<'t>>,
    pub missing: Vec<String>,
    /// The path to a fragment from the top of the object that is assumed around it.
    around: Vec<manifest::Step<'static>>,
    /// How many steps of that path lie ahead.
    above: usize,
    /// The first level is an item of a List.
    pub in_list: bool,
}

impl<'t> Level<'t> {
    pub fn start(&self) -> usize {
        self.key_start.unwrap_or(self.node.extent.start as usize)
    }

    pub fn children(&self) -> Vec<Self> {
        let entries = self
            .node
            .entries()
            .iter()
            .map(|it| Self { node: it.node.clone(), key_start: Some(it.key_start as usize) });
        entries.chain(self.node.items().iter().map(|it| Self { node: it.clone(), key_start: None })).collect()
    }

    /// The children that are written inside it, in the order of the text. Merged and aliased ones are not.
    pub fn own_children(&self) -> Vec<Self> {
        let mut own = self.children();
        own.retain(|it| {
            (self.node.extent.start as usize..=self.node.extent.end as usize).contains(&it.start())
        });
        own.order_by_key(Self::start);
        own
    }
}

impl<'t> Cursor<'t> {
    /// The entry or item that starts at the offset. Its field `path` tells which of the two is meant.
    pub fn at(document: &'t Document, offset: usize, path: &str) -> Option<Self> {
        let (text, mut item) = (document.text(), None);
        let holds = |extent: yaml::Extent| (extent.start as usize..=extent.end as usize).contains(&offset);
        let tree = yaml::parse(text, yaml::Extent::new(0, text.len()), &mut |it| {
            item = item.take().or(holds(it.root.extent).then_some(it.root))
        });
        let in_list = item.is_some();
        let node = document.unmasked(&item.or(tree.ok().map(|it| it.root))?);
        let around = Shape::of(&node).map(|shape| shape.path).unwrap_or_default();
        let mut levels = Vec::from([Level { node, key_start: None }]);
        if let Some(depth) = (0..=around.len()).find(|&depth| path_text(&around[..depth]) == path)
            && !around.is_empty()
        {
            return Some(Self {
                text,
                levels,
                missing: Vec::new(),
                above: around.len() - depth,
                around,
                in_list,
            });
        }
        let wants_item = path.is_empty() || path.ends_with(']');
        loop {
            let level = levels.last()?;
            if level.start() == offset && level.key_start.is_none() == wants_item {
                return Some(Self { text, levels, missing: Vec::new(), around, above: 0, in_list });
            }
            let child = level.own_children().into_iter().rfind(|it| it.start() <= offset)?;
            levels.push(child);
        }
    }

    pub fn step(&mut self, step: &Step) -> Option<()> {
        match step {
            Step::Root => {
                let is_object =
                    |it: &Level| it.node.string("kind").is_some_and(|kind| !kind.ends_with("List"));
                self.levels.truncate(self.levels.iter().position(is_object).unwrap_or(0) + 1);
                self.missing.clear();
                self.above = self.around.len();
            }
            Step::Up if self.levels.len() == 1 && self.missing.is_empty() => {
                self.above = Some(self.above + 1).filter(|&above| above <= self.around.len())?;
            }
            _ if self.above > 0 => {
                let follows = match (step, self.around[self.around.len() - self.above]) {
                    (Step::Key(key), manifest::Step::Key(next)) => key == next,
                    (Step::Index(index), manifest::Step::Index(next)) => *index == next,
                    _ => false,
                };
                self.above = follows.then_some(self.above - 1)?;
            }
            Step::Up if self.missing.pop().is_some() => {}
            Step::Up => _ = self.levels.pop().filter(|_| !self.levels.is_empty())?,
            Step::Key(key) => match self.existing().and_then(|node| node.entry(key)) {
                Some(it) => {
                    self.levels.push(Level { node: it.node.clone(), key_start: Some(it.key_start as usize) })
                }
                None => self.missing.push(key.clone()),
            },
            Step::Index(index) => {
                let node = self.existing()?.items().get(*index)?.clone();
                self.levels.push(Level { node, key_start: None });
            }
        }
        Some(())
    }

    /// Whether it is anywhere but in the object that is assumed around a fragment.
    pub fn is_in_text(&self) -> bool {
        self.above == 0
    }

    /// The deepest value that is written.
    pub fn level(&self) -> &Level<'t> {
        self.levels.last().expect("a cursor is inside a document")
    }

    pub fn existing(&self) -> Option<&Node<'t>> {
        self.missing.is_empty().then(|| &self.level().node)
    }

    /// Whether nothing would be lost by writing here.
    pub fn is_vacant(&self) -> bool {
        self.existing()
            .is_none_or(|it| !matches!(it.value, Value::Scalar(..)) && self.level().children().is_empty())
    }

    pub fn is_flow(&self, level: &Level) -> bool {
        // A block list that is not indented starts at its first item, which may be in braces.
        match level.node.value {
            Value::Mapping(_) => level.node.extent.of(self.text).starts_with('{'),
            Value::Sequence(_) => level.node.extent.of(self.text).starts_with('['),
            _ => false,
        }
    }

    /// Whether what is written here has to be in flow style.
    pub fn in_flow(&self) -> bool {
        let replaced = self.missing.is_empty() || self.level().children().is_empty();
        self.levels[..self.levels.len() - usize::from(replaced)].iter().any(|it| self.is_flow(it))
    }

    pub fn in_json(&self) -> bool {
        let quoted = |it: &Level| {
            it.node.entries().first().is_some_and(|it| self.text[it.key_start as usize..].starts_with('"'))
        };
        self.levels.iter().any(|it| self.is_flow(it) && quoted(it))
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |at| at + 1)
    }

    pub fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |at| offset + at)
    }

    pub fn column(&self, offset: usize) -> usize {
        offset - self.line_start(offset)
    }

    /// The offset of the colon after a key.
    pub fn colon(&self, key_start: usize) -> Option<usize> {
        let rest = &self.text[key_start..];
        let found = match rest.chars().next().filter(|first| ['"', '\''].contains(first)) {
            Some(quote) => rest[1..].find(quote).and_then(|end| Some(end + rest[end..].find(':')?)),
            None => rest.match_indices(':').map(|(at, _)| at).find(|at| {
                rest[at + 1..]
                    .chars()
                    .next()
                    .is_none_or(|next| next.is_whitespace() || ",[]{}".contains(next))
            }),
        };
        Some(key_start + found?)
    }

    /// Just past a value's last character. An empty value has none, and ends with its colon.
    pub fn end(&self, level: &Level<'t>) -> Option<usize> {
        match (level.own_children().last().filter(|_| !self.is_flow(level)), level.key_start) {
            (Some(last), _) => self.end(last),
            (None, Some(key)) if is_blank(self.text, &level.node) => Some(self.colon(key)? + 1),
            _ => Some(level.node.extent.end as usize),
        }
    }

    /// An item in flow style that is all on one line.
    pub fn flow_item(&self) -> Option<&'t str> {
        let item = Some(self.level()).filter(|it| it.key_start.is_none() && self.is_flow(it))?;
        Some(item.node.extent.of(self.text)).filter(|it| !it.contains('\n'))
    }

    /// A mapping in a block list, as it would follow a colon. An only item takes the comments above it.
    fn item_as_written(&self) -> Option<String> {
        let (item, list) = (self.level(), self.levels.iter().nth_back(1).filter(|it| !self.is_flow(it))?);
        let (start, end) = (item.own_children().first()?.start(), self.line_end(self.end(item)?));
        let above = self.text.get(self.colon(list.key_start?)? + 1..self.dash(item)?)?;
        let comments =
            above.lines().map(str::trim).filter(|it| it.starts_with('#') && list.children().len() == 1);
        let (start, indent) =
            if self.is_flow(item) { (item.start(), 0) } else { (start, self.column(start)) };
        let lines = self.text[start..end].lines();
        let lines = lines.map(|it| &it[indent.min(it.len() - it.trim_start_matches(' ').len())..]);
        let lines: Vec<&str> = comments.chain(lines).collect();
        let gap = if lines.len() == 1 && self.is_flow(item) { "" } else { "\n  " };
        Some([gap, &lines.join("\n  ")].concat())
    }

    /// What follows a block entry's colon, comments included, with the key's indentation taken off.
    pub fn as_written(&self) -> Option<String> {
        let Some(key) = self.level().key_start else { return self.item_as_written() };
        (!self.in_flow()).then_some(())?;
        let (written, indent) =
            (&self.text[self.colon(key)? + 1..self.line_end(self.end(self.level())?)], self.column(key));
        let unindented = |(number, line): (usize, &'t str)| {
            &line[if number == 0 { 0 } else { indent.min(line.len() - line.trim_start_matches(' ').len()) }..]
        };
        Some(
            written
                .lines()
                .enumerate()
                .map(unindented)
                .collect::<Vec<_>>()
                .join("\n")
                .trim_start_matches(' ')
                .into(),
        )
    }
}

pub fn is_blank(text: &str, node: &Node) -> bool {
    matches!(node.value, Value::Null) && !["~", "null", "Null", "NULL"].contains(&node.extent.of(text))
}
