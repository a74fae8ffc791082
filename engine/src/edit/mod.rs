//! Writes changes into the text as given, and touches nothing else: comments, quotes and layout stay.

mod cursor;
mod draft;
mod render;
mod splices;
#[cfg(test)]
mod tests;

use alloc::string::String;

use self::cursor::Cursor;
pub use self::draft::{Draft, Splice};
use self::render::literal_of;
use crate::base::origin::Origins;
use crate::base::remedy::{Change, Literal, Spot};
use crate::base::symbol::Symbols;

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
                Change::Add(spot, object) => {
                    self.write(&mut draft, spot, |it| it.add_document(&it.as_document(object)))
                }
                Change::Copy(spot, changes) => {
                    let edited = self.carry_out(draft.clone(), changes)?;
                    let (_, copy) = self.find(&edited, spot)?;
                    self.write(&mut draft, spot, |it| it.add_document(&copy.text[copy.document()?]))
                }
                Change::Move(from, to) => {
                    let (_, source) = self.find(&draft, from)?;
                    let (value, as_written) = (literal_of(source.existing()?), source.as_written());
                    let value = source.flow_item().map_or(value, |it| Literal::Bare(it.into()));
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

    fn find<'t>(self, draft: &'t Draft, spot: &Spot) -> Option<(usize, Cursor<'t>)> {
        let place = self.origins.get(spot.origin)?;
        let (source, start) = place.span.map(|span| (span.source as usize, span.start as usize))?;
        let at = draft.moved(source, start);
        let mut cursor = Cursor::at(&draft.sources[source].text, at, &self.symbols[place.path])?;
        spot.steps.iter().try_for_each(|step| cursor.step(step))?;
        Some((source, cursor))
    }

    fn write(
        self,
        draft: &mut Draft,
        spot: &Spot,
        edit: impl FnOnce(Cursor) -> Option<Written>,
    ) -> Option<()> {
        let (source, cursor) = self.find(draft, spot)?;
        let (range, mut text) = edit(cursor)?;
        if draft.sources[source].text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        draft.splice(Splice { source, start: range.start, end: range.end, text });
        Some(())
    }
}
