//! From a record to the message in it.

mod claim;
mod cursor;
mod kept;
mod launch;
mod provisioning;
mod scheduler;
mod stock;
mod values;

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use self::cursor::Cursor;
use super::message::{Message, PodName, Releases, Said};
use super::text::Record;

/// What one shape makes of a record.
struct Reading {
    said: Said,
    /// In the record's flat text.
    range: Range<usize>,
    words: String,
    releases: Releases,
    /// The pods that the message itself lists.
    pods: Vec<PodName>,
}

impl Reading {
    fn new(said: Said, range: Range<usize>, words: String) -> Self {
        Self { said, range, words, releases: Releases::default(), pods: Vec::new() }
    }
}

pub fn decode(record: &Record) -> Vec<Message> {
    // Someone who explains a manifest in a comment quotes a phrase, not a whole line of output.
    if record.is_comment && !is_output(record) && !record.flat.text.contains("schedule pod, ") {
        return Vec::new();
    }
    let mut readings = claim::read(record);
    if readings.is_empty() {
        let shapes = [scheduler::read, launch::read, provisioning::read, unused_pool, nominated];
        readings.extend(shapes.iter().find_map(|shape| shape(record)));
    }
    let message = |Reading { said, range, words, releases, mut pods }| {
        if pods.is_empty() && said.is_about_a_pod() {
            pods.extend(record.subject.pod.clone());
        }
        let span = record.flat.in_source(range);
        let mut message =
            Message { said, span, words, times: 1, pods, in_object: record.in_object, releases };
        if record.is_exported {
            super::exported::read(&record.flat.text, &mut message);
        }
        message
    };
    readings.into_iter().map(message).collect()
}

/// Whether a program printed the record. A bare phrase in prose or in an alert rule is no message.
fn is_output(record: &Record) -> bool {
    let marks =
        ["\"level\"", "\"message\":", "\"error\":", "ERROR ", "INFO ", "DEBUG ", "Warning ", "Message: "];
    record.in_object || record.is_exported || marks.iter().any(|it| record.flat.text.contains(it))
}

fn stands_as_message(record: &Record, start: usize) -> bool {
    is_output(record) || record.flat.text[..start].trim_matches(['`', '"', '>', ' ']).is_empty()
}

fn unused_pool(record: &Record) -> Option<Reading> {
    let text = &record.flat.text;
    let (start, why) = stock::UNUSED_POOLS.iter().find_map(|it| Some((text.find(it.phrase)?, it)))?;
    let said = Said::PoolUnused { pool: record.subject.pool.clone(), why };
    let mut reading = Reading::new(said, start..start + why.phrase.len(), why.phrase.into());
    stock::date(why, &mut reading.releases);
    stands_as_message(record, start).then_some(reading)
}

fn nominated(record: &Record) -> Option<Reading> {
    let (start, mut cursor) = Cursor::after(&record.flat.text, "Pod should schedule on")?;
    cursor.eat(":");
    cursor.need(" ")?;
    let place = cursor.word().filter(|it| it.contains('/'))?;
    Some(Reading::new(
        Said::Nominated(place.into()),
        start..cursor.at,
        record.flat.text[start..cursor.at].into(),
    ))
}
