//! From a record to the message in it.

mod cursor;
mod launch;
mod provisioning;
mod scheduler;
mod stock;
mod values;

use alloc::vec::Vec;
use core::ops::Range;

use self::cursor::Cursor;
use super::message::{Message, PodName, Releases, Said, stem};
use super::text::Record;

/// What one shape makes of a record.
struct Reading {
    said: Said,
    /// In the record's flat text.
    range: Range<usize>,
    releases: Releases,
    /// The pods that the message itself lists.
    pods: Vec<PodName>,
}

impl Reading {
    fn new(said: Said, range: Range<usize>) -> Self {
        Self { said, range, releases: Releases::default(), pods: Vec::new() }
    }
}

pub fn decode(record: &Record) -> Option<Message> {
    // Someone who explains a manifest in a comment quotes a phrase, not a whole line of output.
    if record.is_comment && !is_output(record) && !record.flat.text.contains("schedule pod, ") {
        return None;
    }
    let shapes = [scheduler::read, refused_claim, launch::read, provisioning::read, unused_pool, nominated];
    let Reading { said, range, releases, mut pods } = shapes.iter().find_map(|shape| shape(record))?;
    if pods.is_empty() && said.is_about_a_pod() {
        pods.extend(record.subject.pod.clone());
    }
    let span = record.flat.in_source(range);
    Some(Message { said, span, times: 1, pods, in_object: record.in_object, releases })
}

/// Whether a program printed the record. A bare phrase in prose or in an alert rule is no message.
fn is_output(record: &Record) -> bool {
    let marks =
        ["\"level\"", "\"message\":", "\"error\":", "ERROR ", "INFO ", "DEBUG ", "Warning ", "Message: "];
    record.in_object || marks.iter().any(|it| record.flat.text.contains(it))
}

fn stands_as_message(record: &Record, start: usize) -> bool {
    is_output(record) || record.flat.text[..start].trim_matches(['`', '"', '>', ' ']).is_empty()
}

fn refused_claim(record: &Record) -> Option<Reading> {
    let text = &record.flat.text;
    let named = ["NodeClaim.karpenter.sh \"", "Machine.karpenter.sh \""].iter().find_map(|opening| {
        let (start, mut cursor) = Cursor::after(text, opening)?;
        let name = cursor.word()?;
        cursor.eat("\" is invalid").then_some((start, name, cursor.at))
    });
    let counted = Cursor::after(text, "spec.requirements: Too many: ");
    let start = named.map(|it| it.0).or(counted.map(|it| it.0))?;
    let (mut end, mut items, mut cap) = (named.map_or(0, |it| it.2), None, None);
    if let Some((_, mut cursor)) = counted {
        items = cursor.number();
        cap = cursor.eat(": must have at most ").then(|| cursor.number()).flatten();
        cursor.eat(" items");
        end = end.max(cursor.at);
    }
    // A pool with too many requirements is refused in the same words.
    if named.is_none() && (items.is_none() || text.contains("is invalid")) {
        return None;
    }
    let pool = named.map(|it| stem(it.1).into()).or(record.subject.pool.clone());
    let start = text[..start].rfind("creating node claim").unwrap_or(start);
    let mut reading = Reading::new(Said::ClaimRefused { pool, items, cap }, start..end);
    if cap == Some(30) {
        reading.releases.until(0, 37, 0);
    }
    Some(reading)
}

fn unused_pool(record: &Record) -> Option<Reading> {
    let text = &record.flat.text;
    let (start, why) = stock::UNUSED_POOLS.iter().find_map(|it| Some((text.find(it.phrase)?, it)))?;
    let said = Said::PoolUnused { pool: record.subject.pool.clone(), why };
    let mut reading = Reading::new(said, start..start + why.phrase.len());
    stock::date(why, &mut reading.releases);
    stands_as_message(record, start).then_some(reading)
}

fn nominated(record: &Record) -> Option<Reading> {
    let (start, mut cursor) = Cursor::after(&record.flat.text, "Pod should schedule on")?;
    cursor.eat(":");
    cursor.need(" ")?;
    let place = cursor.word().filter(|it| it.contains('/'))?;
    Some(Reading::new(Said::Nominated(place.into()), start..cursor.at))
}
