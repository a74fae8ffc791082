//! From origins to locations in the text as given.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;

use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::{Origin, Origins, Source};
use crate::base::symbol::Symbols;
use crate::logs::MESSAGE_PATH;
use crate::report::{self, Fix, Location};

/// A finding points at no more lines than a person would look at.
const MOST_LOCATIONS: usize = 16;

/// A position is found from the last mark before it, so that one long line costs no more than many.
const MARK_EVERY: usize = 4096;

/// A byte offset with its line and column.
type Mark = (usize, u32, u32);

pub struct Locator<'a> {
    sources: &'a [Source],
    origins: &'a Origins,
    symbols: &'a Symbols,
    marks: Vec<OnceCell<Vec<Mark>>>,
}

impl<'a> Locator<'a> {
    pub fn new(sources: &'a [Source], origins: &'a Origins, symbols: &'a Symbols) -> Self {
        Self { sources, origins, symbols, marks: sources.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn locate(&self, origin: Origin) -> Option<Location> {
        let place = self.origins.get(origin)?;
        let span = place.span?;
        let (_, line, column) = self.position(span.source as usize, span.start as usize);
        let (_, end_line, end_column) = self.position(span.source as usize, span.end as usize);
        let (object, path) = (self.symbols[place.object].into(), self.symbols[place.path].into());
        let file = self.sources[span.source as usize].name.clone();
        Some(Location {
            object,
            path,
            file,
            line,
            column,
            end_line,
            end_column,
            start: span.start,
            end: span.end,
            related: false,
        })
    }

    fn position(&self, source: usize, offset: usize) -> Mark {
        let bytes = self.sources[source].text.as_bytes();
        let marks = self.marks[source].get_or_init(|| {
            // An editor does not show a byte-order mark, so it takes no column.
            let first = (if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }, 1, 1);
            let next = |&mark: &Mark| {
                (mark.0 + MARK_EVERY <= bytes.len()).then(|| advance(bytes, mark, mark.0 + MARK_EVERY))
            };
            core::iter::successors(Some(first), next).collect()
        });
        let before = marks.partition_point(|mark| mark.0 <= offset).saturating_sub(1);
        advance(bytes, marks[before], offset.min(bytes.len()))
    }

    /// Any disagreement with a log first; then errors, warnings and notes.
    pub fn findings<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> Vec<report::Finding> {
        self.with_fixes(findings.into_iter().map(|it| (it, Vec::new())))
    }

    pub fn with_fixes<'f>(
        &self,
        findings: impl Iterator<Item = (&'f Finding, Vec<Fix>)>,
    ) -> Vec<report::Finding> {
        let mut reported: Vec<report::Finding> =
            findings.map(|(finding, fixes)| self.finding(finding, fixes)).collect();
        reported.order_by_key(|finding| (finding.code != "log-disagrees", finding.severity));
        reported
    }

    fn finding(&self, finding: &Finding, fixes: Vec<Fix>) -> report::Finding {
        let mut locations: Vec<Location> = Vec::new();
        for (origins, related) in [(&finding.origins, false), (&finding.related, true)] {
            for new in origins.iter().filter_map(|&origin| self.locate(origin)) {
                if locations.len() == MOST_LOCATIONS {
                    break;
                }
                let shown = |it: &Location| {
                    it.file == new.file
                        && if related { it.line == new.line } else { *it == new || same_message(it, &new) }
                };
                if !locations.iter().any(shown) {
                    locations.push(Location { related, ..new });
                }
            }
        }
        let (code, message, workload) =
            (String::from(finding.code), finding.message.clone(), finding.workload.clone());
        report::Finding { code, severity: finding.severity, message, workload, locations, fixes }
    }
}

/// Several objects can be rebuilt from one message.
fn same_message(a: &Location, b: &Location) -> bool {
    a.path == MESSAGE_PATH && (a.start, a.end) == (b.start, b.end)
}

fn advance(bytes: &[u8], (from, mut line, mut column): Mark, to: usize) -> Mark {
    for at in from..to {
        match bytes[at] {
            b'\r' if bytes.get(at + 1) == Some(&b'\n') => column += 1,
            b'\n' | b'\r' => (line, column) = (line + 1, 1),
            // The later bytes of a character.
            0x80..=0xbf => {}
            _ => column += 1,
        }
    }
    (to, line, column)
}
