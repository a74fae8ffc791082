//! Finds the stretches of a text that may hold a message, whatever carries it.

mod extent;
mod flat;
mod openings;
mod subject;
mod wrap;

use core::ops::Range;

pub use self::flat::Flat;
use self::subject::Described;
pub use self::subject::{Subject, value};
use crate::paste::private::Private;

/// One log line, event row, Event or condition.
pub struct Record {
    pub flat: Flat,
    pub subject: Subject,
    pub in_object: bool,
    pub is_comment: bool,
    /// It is a document that an export wrote.
    pub is_exported: bool,
}

/// Each byte is in at most one record, which keeps the time linear. A record of several lines comes
/// a second time with its lines joined, since a break may stand for a space or for nothing.
pub fn records(text: &str) -> impl Iterator<Item = (Record, Option<Record>)> {
    let (mut private, mut described) = (Private::new(text), Described::default());
    let (mut searched, mut taken) = (0, 0);
    core::iter::from_fn(move || {
        loop {
            let found = openings::next(text, searched)?;
            if let Some(hidden) = private.around(found) {
                (searched, taken) = (hidden.end, hidden.end);
                continue;
            }
            let extent::Extent { range, is_field, breaks } = extent::around(text, taken, found);
            described.pass(&text[taken..range.start]);
            (searched, taken) = (range.end, range.end);
            let hidden = private.within(range.clone());
            let record = |breaks: &[Range<usize>]| {
                let flat = Flat::new(text, range.clone(), &hidden, breaks);
                Record {
                    subject: Subject::of(&flat.text, &described),
                    in_object: subject::is_api_object(&flat.text, is_field),
                    is_comment: is_comment(text, range.clone()),
                    is_exported: super::exported::is_document(&flat.text),
                    flat,
                }
            };
            let possible =
                (!is_field && breaks.is_empty()).then(|| wrap::possible_breaks(text, range.clone()));
            return Some((record(&breaks), possible.filter(|it| !it.is_empty()).map(|it| record(&it))));
        }
    })
}

fn is_comment(text: &str, range: Range<usize>) -> bool {
    let record = &text[range];
    record.trim_start().starts_with('#') || (extent::key_of(record).is_some() && record.contains(" # "))
}
