//! Writes changes into the text as given, and touches nothing else: comments, quotes and layout stay.

mod cursor;
mod discreet;
mod draft;
mod objects;
mod render;
mod splices;
#[cfg(test)]
mod tests;

use alloc::string::String;

use self::cursor::Cursor;
pub use self::draft::{Draft, Splice};
use self::objects::Object;
pub use self::render::Style;
use self::render::literal_of;
use crate::base::origin::Origins;
use crate::base::remedy::{Change, Literal, Spot};
use crate::base::symbol::Symbols;
use crate::paste::{self, Document};

/// The origins that changes start from. They point into a draft's text as it is before them.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    pub origins: &'a Origins,
    pub symbols: &'a Symbols,
}

type Written = (core::ops::Range<usize>, String);

impl Editor<'_> {
    /// `None` if the text has no place for some change.
    pub fn apply(self, before: &Draft, changes: &[Change]) -> Option<Draft> {
        self.carry_out(before.fork(), changes)
    }

    fn carry_out(self, mut draft: Draft, changes: &[Change]) -> Option<Draft> {
        for change in changes {
            match change {
                Change::Set(spot, value) => self.write(&mut draft, spot, |it| it.set(value.clone())),
                Change::Append(spot, item) => self.write(&mut draft, spot, |it| it.append(item.clone())),
                Change::Wrap(spot) => self.write(&mut draft, spot, |it| it.wrap()),
                Change::Rename(spot, key) => self.write(&mut draft, spot, |it| it.rename(key)),
                Change::Remove(spot) => self.write(&mut draft, spot, |it| it.remove()),
                Change::Add(spot, object) => self.add(&mut draft, spot, &|beside| beside.like(object)),
                Change::Copy(spot, changes) => {
                    let edited = self.carry_out(draft.clone(), changes)?;
                    let (_, copy) = self.visit(&edited, spot, |document, it| {
                        Some(Object::around(document, it)?.as_given())
                    })?;
                    self.add(&mut draft, spot, &|_| Some(copy.clone()))
                }
                Change::Move(from, to) => {
                    let read = |_: &Document, it: Cursor| {
                        let value = literal_of(it.existing()?);
                        Some((it.flow_item().map_or(value, |it| Literal::Bare(it.into())), it.as_written()))
                    };
                    let (_, (value, as_written)) = self.visit(&draft, from, read)?;
                    self.write(&mut draft, to, |it| {
                        it.is_vacant().then_some(())?;
                        let value = as_written.filter(|_| !it.in_flow()).map_or(value, Literal::Bare);
                        it.set(value)
                    })?;
                    self.write(&mut draft, from, |it| it.remove())
                }
            }?;
        }
        Some(draft)
    }

    /// Returns the index of the spot's source, and what `visit` makes of the spot.
    fn visit<T>(
        self,
        draft: &Draft,
        spot: &Spot,
        visit: impl for<'t> FnOnce(&'t Document<'t>, Cursor<'t>) -> Option<T>,
    ) -> Option<(usize, T)> {
        let place = self.origins.get(spot.origin)?;
        let (index, start) = place.span.map(|span| (span.source as usize, span.start as usize))?;
        let (source, at) = (&draft.sources[index], draft.moved(index, start));
        let documents = paste::read(&source.text, &source.values).documents;
        let document =
            documents.iter().rfind(|it| (it.extent.start..=it.extent.end).contains(&(at as u32)))?;
        let mut cursor = Cursor::at(document, document.own_offset(at), &self.symbols[place.path])?;
        spot.steps.iter().try_for_each(|step| cursor.step(step))?;
        cursor.is_in_text().then(|| visit(document, cursor))?.map(|it| (index, it))
    }

    fn add(self, draft: &mut Draft, spot: &Spot, new: &dyn Fn(&Object) -> Option<String>) -> Option<()> {
        let (source, (range, text)) = self.visit(draft, spot, |document, cursor| {
            let beside = Object::around(document, cursor)?;
            beside.add_after(&new(&beside)?)
        })?;
        draft.splice(Splice { source, start: range.start, end: range.end, text });
        Some(())
    }

    fn write(
        self,
        draft: &mut Draft,
        spot: &Spot,
        edit: impl FnOnce(Cursor) -> Option<Written>,
    ) -> Option<()> {
        let (source, (range, text)) = self.visit(draft, spot, |document, cursor| {
            edit(cursor).and_then(|(range, text)| document.edit(range, &text))
        })?;
        draft.splice(Splice { source, start: range.start, end: range.end, text });
        Some(())
    }
}
