//! One document: the YAML that is parsed, and the way back from it to the text as given.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::line::TAB_WIDTH;
use super::placeholder;
use super::template::{self, Branches, Tag};
use crate::yaml::{self, Entry, Error, Extent, Node, Tree, Value};

/// Replaces a part of the text as given.
pub struct Patch {
    pub given: Extent,
    pub text: Cow<'static, str>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It changes only how the text is spelt.
    Spelling,
    Tab,
    /// It takes out or fills in a part of a template, which a fix must leave as it is.
    Template,
}

struct Shift {
    given: Extent,
    own: Extent,
    role: Role,
}

pub struct Document<'t> {
    given: &'t str,
    /// In the text as given.
    pub extent: Extent,
    text: Cow<'t, str>,
    shifts: Vec<Shift>,
    /// The quotation marks that each line starts with.
    prefix: &'t str,
    /// Whether a template's logic was passed over, so that fields may be missing.
    pub has_holes: bool,
}

impl<'t> Document<'t> {
    /// The patches are in order. One that overlaps the one before it is dropped.
    pub(super) fn new(given: &'t str, extent: Extent, patches: Vec<Patch>, prefix: &'t str) -> Self {
        let (mut text, mut shifts, mut at) = (String::new(), Vec::new(), extent.start);
        for Patch { given: old, text: new, role } in patches {
            if old.start < at || old.end > extent.end {
                continue;
            }
            text.push_str(Extent { start: at, end: old.start }.of(given));
            shifts.push(Shift { given: old, own: Extent::new(text.len(), text.len() + new.len()), role });
            text.push_str(&new);
            at = old.end;
        }
        let rest = Extent { start: at, ..extent }.of(given);
        let text = if shifts.is_empty() { rest.into() } else { (text + rest).into() };
        Self { given, extent, text, shifts, prefix, has_holes: false }
    }

    /// What is parsed. Offsets into it are called its own.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// As [`yaml::parse`], with extents in the text as given.
    pub fn parse<'d>(&'d self, on_item: &mut dyn FnMut(Tree<'d>)) -> Result<Tree<'d>, Error> {
        if self.shifts.is_empty() {
            return yaml::parse(self.given, self.extent, on_item);
        }
        let relocated = |mut tree: Tree<'d>| {
            for it in &mut tree.duplicates {
                (it.earlier, it.later) = (self.given_extent(it.earlier), self.given_extent(it.later));
                it.path = placeholder::unmask(&it.path).unwrap_or_else(|| it.path.clone());
            }
            Tree { root: restore(&tree.root, &|extent| self.given_extent(extent)), ..tree }
        };
        let whole = Extent::new(0, self.text.len());
        let parsed = yaml::parse(&self.text, whole, &mut |item| on_item(relocated(item)));
        parsed.map(relocated).map_err(|error| Error { extent: self.given_extent(error.extent), ..error })
    }

    /// The same values, with extents of its own.
    pub fn unmasked<'d>(&self, node: &Node<'d>) -> Node<'d> {
        if self.shifts.is_empty() { node.clone() } else { restore(node, &|extent| extent) }
    }

    pub fn own_offset(&self, given: usize) -> usize {
        let given = given as u32;
        let before = self.shifts.partition_point(|it| it.given.start < given || it.given.end <= given);
        let own = match before.checked_sub(1).map(|at| &self.shifts[at]) {
            Some(shift) => shift.own.end + given.saturating_sub(shift.given.end),
            None => given.saturating_sub(self.extent.start),
        };
        self.text.floor_char_boundary(own as usize)
    }

    /// Where text was taken out at the offset, the place after it.
    fn given_start(&self, own: u32) -> u32 {
        match self.shifts[..self.shifts.partition_point(|it| it.own.start <= own)].last() {
            Some(shift) if own < shift.own.end => shift.given.start,
            Some(shift) => shift.given.end + (own - shift.own.end),
            None => self.extent.start + own,
        }
    }

    /// Where text was taken out at the offset, the place before it.
    fn given_end(&self, own: u32) -> u32 {
        match self.shifts[..self.shifts.partition_point(|it| it.own.start < own)].last() {
            Some(shift) => shift.given.end + own.saturating_sub(shift.own.end),
            None => self.extent.start + own,
        }
    }

    fn given_extent(&self, own: Extent) -> Extent {
        let start = self.given_start(own.start);
        Extent { start, end: self.given_end(own.end).max(start) }
    }

    /// The whole text that it is a part of.
    pub fn given(&self) -> &'t str {
        self.given
    }

    pub fn given_range(&self, own: Range<usize>) -> Range<usize> {
        let Extent { start, end } = self.given_extent(Extent::new(own.start, own.end));
        start as usize..end as usize
    }

    /// An edit to its own text, as one to the text as given. `None` if that would harm a template.
    pub fn edit(&self, own: Range<usize>, text: &str) -> Option<(Range<usize>, String)> {
        let (start, end) = (own.start as u32, own.end as u32);
        // Whole lines go with their margin, and what is added to a line stays on it.
        let is_lines = text.is_empty() && (own.start == 0 || self.text[..own.start].ends_with('\n'));
        let start = if own.is_empty() || is_lines { self.given_end(start) } else { self.given_start(start) };
        let start = if own.is_empty() { self.past_conditions(start, text) } else { start };
        let end = self.given_end(end).max(start);
        let is_hit = |it: &Shift| it.role == Role::Template && it.given.start < end && start < it.given.end;
        if self.shifts.iter().any(is_hit) {
            return None;
        }
        Some((start as usize..end as usize, self.spelt(text)))
    }

    /// New lines at the end of a line go after the blocks of a template that end there and are not
    /// around their parent, or they would hold only under that condition.
    fn past_conditions(&self, at: u32, text: &str) -> u32 {
        let Some(added) = text.strip_prefix('\n').filter(|_| self.has_holes) else { return at };
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        // For each open block, the indentation of its first line.
        let mut open = Vec::new();
        for shift in self.shifts.iter().filter(|it| it.role == Role::Template && it.given.end <= at) {
            for tag in template::tags(shift.given.of(self.given)) {
                match tag {
                    Tag::Begin => open.push(indent(&self.text[shift.own.end as usize..])),
                    Tag::End => _ = open.pop(),
                    _ => {}
                }
            }
        }
        let (mut past, mut start, mut branches) = (at, at, Branches::default());
        for line in self.given[at as usize..].split_inclusive('\n') {
            let (content, is_inside) = (line.trim(), open.last().is_some_and(|&it| it >= indent(added)));
            if !is_inside
                || !(content.is_empty() || template::is_only_tags(content) || branches.is_skipping())
            {
                break;
            }
            if !branches.is_skipping() && template::tags(content).any(|it| it == Tag::Begin) {
                break;
            }
            branches.follow(content);
            if !branches.is_skipping() && template::tags(content).any(|it| it == Tag::End) {
                open.pop();
                past = start + line.trim_end().len() as u32;
            }
            start += line.len() as u32;
        }
        past
    }

    /// Text like its own, with the line endings and margins of the text as given.
    pub fn spelt(&self, text: &str) -> String {
        let text = placeholder::unmask(text).unwrap_or_else(|| text.into());
        let first_break = self.given[self.extent.start as usize..].find(['\r', '\n']);
        let newline = match first_break.map(|at| &self.given.as_bytes()[self.extent.start as usize + at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        let most_tabs = self.most_tabs();
        let mut lines = text.split('\n').map(|line| line.trim_end_matches('\r'));
        let mut written = String::from(lines.next().unwrap_or_default());
        for line in lines {
            let tabs = most_tabs.min((line.len() - line.trim_start_matches(' ').len()) / TAB_WIDTH);
            written.extend([newline, self.prefix, &"\t".repeat(tabs), &line[tabs * TAB_WIDTH..]]);
        }
        written
    }

    fn most_tabs(&self) -> usize {
        let margins = self.shifts.iter().filter(|it| it.role == Role::Tab);
        margins.map(|it| it.given.of(self.given).matches('\t').count()).max().unwrap_or(0)
    }
}

/// The parser bounds the depth of a tree, and what its aliases expand to.
fn restore<'d>(node: &Node<'d>, place: &dyn Fn(Extent) -> Extent) -> Node<'d> {
    let shown = |text: &Cow<'d, str>| placeholder::unmask(text).map_or_else(|| text.clone(), Cow::Owned);
    let entry = |it: &Entry<'d>| Entry {
        key: shown(&it.key),
        key_start: place(Extent { start: it.key_start, end: it.key_start }).start,
        node: restore(&it.node, place),
    };
    let value = match &node.value {
        Value::Null => Value::Null,
        Value::Scalar(meaning, text) => Value::Scalar(*meaning, shown(text)),
        Value::Sequence(items) => Value::Sequence(items.iter().map(|it| restore(it, place)).collect()),
        Value::Mapping(entries) => Value::Mapping(entries.iter().map(entry).collect()),
    };
    Node { value, extent: place(node.extent) }
}
