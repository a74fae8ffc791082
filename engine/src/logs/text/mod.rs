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

/// Each byte is in at most one record, which keeps the time linear.
pub fn records(text: &str) -> impl Iterator<Item = Record> {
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
            let flat = Flat::new(text, range.clone(), &private.within(range.clone()), &breaks);
            let subject = Subject::of(&flat.text, &described);
            let in_object = subject::is_api_object(&flat.text, is_field);
            let is_exported = super::exported::is_document(&flat.text);
            return Some(Record {
                is_comment: is_comment(text, range),
                flat,
                subject,
                in_object,
                is_exported,
            });
        }
    })
}

fn is_comment(text: &str, range: Range<usize>) -> bool {
    let record = &text[range];
    record.trim_start().starts_with('#') || (extent::key_of(record).is_some() && record.contains(" # "))
}
