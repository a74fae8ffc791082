//! kube-scheduler's `0/3 nodes are available`, with a count for each filter.

use alloc::vec::Vec;

use super::cursor::Cursor;
use super::kept::Kept;
use super::values::MOST_ITEMS;
use super::{Reading, stands_as_message, stock};
use crate::logs::message::{Filter, Said, Taint};
use crate::logs::text::Record;

const NO_NODES: &str = "no nodes available to schedule pods";

pub fn read(record: &Record) -> Option<Reading> {
    let text = record.flat.text.as_str();
    if let Some(start) = text.find(NO_NODES).filter(|&start| stands_as_message(record, start)) {
        return Some(Reading::new(
            Said::NoNode { nodes: 0, filters: Vec::new() },
            start..start + NO_NODES.len(),
            NO_NODES.into(),
        ));
    }
    let (opening, mut cursor) = Cursor::after(text, " nodes are available")?;
    let before = text[..opening].trim_end_matches(|it: char| it.is_ascii_digit());
    let (start, nodes) = (before.strip_suffix("0/")?.len(), text[before.len()..opening].parse().ok()?);
    let (mut filters, mut end) = (Vec::new(), cursor.at);
    let mut kept = Kept::default();
    kept.take(text, start..end);
    // The part on preemption counts the same nodes again.
    while filters.len() < MOST_ITEMS && !cursor.eat("preemption:") && !cursor.eat("nodes are available") {
        let before = cursor.at;
        let found = cursor.attempt(|it| {
            let count = it.attempt(|it| it.number().filter(|_| it.eat(" ")));
            it.eat("node(s) ");
            Some((count, filter(it)?))
        });
        if let Some(found) = found {
            filters.push(found);
            end = cursor.at;
            kept.take(text, before..end);
        } else if !cursor.skip() {
            break;
        }
    }
    (!filters.is_empty() || stands_as_message(record, start))
        .then(|| Reading::new(Said::NoNode { nodes, filters }, start..end, kept.words))
}

fn filter(cursor: &mut Cursor) -> Option<Filter> {
    if cursor.eat("Insufficient ") {
        // The full stop after the last filter is read with the word, and may end the text.
        let last = cursor.rest().strip_suffix('.').filter(|it| ["cpu", "memory"].contains(it));
        let resource = cursor.word().or_else(|| last.filter(|it| cursor.eat(it)))?;
        return Some(Filter::Insufficient(resource.trim_end_matches('.').into()));
    }
    if cursor.eat("had untolerated taint") || cursor.eat("had taint") {
        return Some(Filter::Taint(cursor.attempt(|it| {
            it.need(" {")?;
            let key = it.word()?.into();
            it.need(":")?;
            it.eat(" ");
            let value = it.word().unwrap_or_default().into();
            it.eat("}").then_some(Taint { key, value, effect: None })
        })));
    }
    if let Some(stock) = stock::FILTERS.iter().find(|it| cursor.eat(it.phrase)) {
        return Some(Filter::Stock(stock));
    }
    if cursor.eat("didn't match pod topology spread constraints") {
        return Some(Filter::Spread);
    }
    let zones = [
        "had volume node affinity conflict",
        "had no available volume zone",
        "didn't match PersistentVolume's node affinity",
    ];
    zones.iter().any(|it| cursor.eat(it)).then_some(Filter::VolumeZone)
}
