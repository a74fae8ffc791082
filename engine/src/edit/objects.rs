//! A new object beside one that is there: a document, an item of a List or a Terraform resource.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::Written;
use super::cursor::Cursor;
use super::render::new_line;
use crate::base::remedy::{Literal, Step};
use crate::paste::{Document, terraform};

/// The object that a cursor is in.
pub struct Object<'t> {
    document: &'t Document<'t>,
    cursor: Cursor<'t>,
    /// In the document's own text.
    range: Range<usize>,
}

impl<'t> Object<'t> {
    /// `None` for a fragment, and where a template's logic may reach across the object's edge.
    pub fn around(document: &'t Document<'t>, mut cursor: Cursor<'t>) -> Option<Self> {
        cursor.step(&Step::Root)?;
        let level = cursor.level();
        level.node.string("kind").filter(|it| !it.ends_with("List") && !document.has_holes)?;
        // As a key's value, it can have no neighbour.
        level.key_start.is_none().then_some(())?;
        let range = match cursor.is_flow(level) {
            true => level.start()..cursor.end(level)?,
            false => level.own_children().first()?.start()..cursor.line_end(cursor.end(level)?),
        };
        Some(Self { document, cursor, range })
    }

    /// With its placeholders, even those that are filled.
    pub fn as_given(&self) -> String {
        self.document.given()[self.document.given_range(self.range.clone())].into()
    }

    /// Another object in this one's style, as text to be given.
    pub fn like(&self, object: &Literal) -> Option<String> {
        let Literal::Map(entries) = object else { return None };
        let Self { cursor, range, .. } = self;
        let style = cursor.style(None);
        let text = if !cursor.is_flow(cursor.level()) {
            let lines = entries.iter().map(|(key, it)| style.entry(key, it, cursor.column(range.start)));
            lines.collect::<String>().trim_start().into()
        } else if let Some(gap) = self.own_line(cursor.level().own_children().first()?.start()) {
            let lines =
                entries.iter().map(|(key, it)| format!("{gap}{}: {}", style.key(key), style.flow(it)));
            let last = self.own_line(range.end - 1).unwrap_or_default();
            format!("{{{}{last}}}", lines.collect::<Vec<_>>().join(","))
        } else {
            style.flow(object)
        };
        Some(self.document.spelt(&text))
    }

    /// A line break and the indentation before the offset, if nothing else is before it.
    fn own_line(&self, offset: usize) -> Option<String> {
        let margin = &self.cursor.text[self.cursor.line_start(offset)..offset];
        margin.trim().is_empty().then(|| format!("\n{margin}"))
    }

    /// An edit to the text as given.
    pub fn add_after(&self, object: &str) -> Option<Written> {
        let Self { document, cursor, range } = self;
        let (given, level) = (document.given_range(range.clone()), cursor.level());
        let is_item = cursor.in_list || cursor.levels.len() > 1;
        if !is_item && let Some((end, head, tail)) = terraform::resource_like(document.given(), given.clone())
        {
            return Some((end..end, [&head, object, tail].concat()));
        }
        let column = cursor.column(range.start);
        let gap = match cursor.dash(level).filter(|_| is_item) {
            Some(dash) => format!(
                "{}-{}",
                new_line(cursor.column(dash)),
                " ".repeat(column.checked_sub(cursor.column(dash) + 1)?)
            ),
            None if is_item => format!(",{}", self.own_line(range.start).unwrap_or(" ".into())),
            // kubectl reads one JSON value after another, and takes no `---` between them.
            None if cursor.in_json() => new_line(column),
            None => format!("{0}---{0}", new_line(column)),
        };
        Some((given.end..given.end, document.spelt(&gap) + object))
    }
}
