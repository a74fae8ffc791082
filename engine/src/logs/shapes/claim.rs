//! Claims that the API server refused. One line tells of all those of a pass.

use alloc::string::String;
use alloc::vec::Vec;

use super::Reading;
use super::cursor::Cursor;
use super::values::MOST_ITEMS;
use crate::logs::message::{Said, stem};
use crate::logs::text::Record;

const OPENING: &str = "creating node claim";

pub fn read(record: &Record) -> Vec<Reading> {
    let text = record.flat.text.as_str();
    let text =
        text.split_once("errorCauses").filter(|(before, _)| before.contains(OPENING)).map_or(text, |it| it.0);
    let starts: Vec<usize> =
        [0].into_iter().chain(text.match_indices(OPENING).map(|(at, _)| at)).take(MOST_ITEMS).collect();
    let ends = starts[1..].iter().copied().chain([text.len()]);
    let readings = starts.iter().zip(ends).filter_map(|(&start, end)| {
        let reading = refusal(&text[start..end], record)?;
        Some(Reading { range: start + reading.range.start..start + reading.range.end, ..reading })
    });
    readings.collect()
}

fn refusal(text: &str, record: &Record) -> Option<Reading> {
    let named = ["NodeClaim.karpenter.sh \"", "Machine.karpenter.sh \""].iter().find_map(|opening| {
        let (start, mut cursor) = Cursor::after(text, opening)?;
        let name = cursor.word()?;
        cursor.eat("\" is invalid").then_some((start, name, cursor.at))
    });
    let counted = Cursor::after(text, "spec.requirements: Too many: ");
    let start = named.map(|it| it.0).or(counted.map(|it| it.0))?;
    let (mut end, mut items, mut cap) = (named.map_or(0, |it| it.2), None, None);
    let mut words = named.map_or(String::new(), |(start, _, end)| text[start..end].into());
    if let Some((start, mut cursor)) = counted {
        items = cursor.number();
        cap = cursor.eat(": must have at most ").then(|| cursor.number()).flatten();
        cursor.eat(" items");
        end = end.max(cursor.at);
        words.extend([if named.is_some() { ": " } else { "" }, &text[start..cursor.at]]);
    }
    // A pool with too many requirements is refused in the same words.
    if named.is_none() && (items.is_none() || text.contains("is invalid")) {
        return None;
    }
    let pool = named.map(|it| stem(it.1).into()).or(record.subject.pool.clone());
    let start = if text.starts_with(OPENING) { 0 } else { start };
    let mut reading = Reading::new(Said::ClaimRefused { pool, items, cap }, start..end, words);
    if cap == Some(30) {
        reading.releases.until(0, 37, 0);
    }
    Some(reading)
}
