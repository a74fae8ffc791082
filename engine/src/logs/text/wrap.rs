//! A log line that a terminal broke at a fixed width, in the middle of words.

use alloc::vec::Vec;
use core::ops::Range;

use super::extent::{MOST_FOLDS, line_at, line_start};

const WIDTHS: Range<usize> = 60..1024;

pub struct Wrapped {
    pub range: Range<usize>,
    /// The line breaks that stand for nothing.
    pub breaks: Vec<Range<usize>>,
}

/// Two full lines of one width show the wrapping. One alone could end at a space.
pub fn around(text: &str, found: usize) -> Option<Wrapped> {
    let text = &text[..text.floor_char_boundary(found + MOST_FOLDS * WIDTHS.end)];
    let short_line = |start: usize| line_at(&text[..text.floor_char_boundary(start + WIDTHS.end)], start);
    let earlier = |&start: &usize| Some(line_start(text, text.floor_char_boundary(start.checked_sub(1)?)));
    let mut starts = core::iter::successors(Some(line_start(text, found)), earlier).take(MOST_FOLDS);
    let first = starts.find(|&it| opens_line(short_line(it)))?;
    let bare = |start| short_line(start).trim_end_matches(['\r', '\n']);
    let width = Some(bare(first).len()).filter(|it| WIDTHS.contains(it) && !bare(first).starts_with('│'))?;

    let (mut start, mut breaks, mut full) = (first, Vec::new(), 0);
    // A line one short has lost the space that it ended in.
    while (width - 1..=width).contains(&bare(start).len()) {
        let next = start + short_line(start).len();
        if bare(next).is_empty() || bare(next).len() > width || opens_line(bare(next)) {
            break;
        }
        breaks.extend((bare(start).len() == width).then_some(start + width..next));
        (start, full) = (next, full + 1);
    }
    let end = start + short_line(start).len();
    (full >= 2 && found < end).then_some(Wrapped { range: first..end, breaks })
}

fn opens_line(line: &str) -> bool {
    ["{\"level\"", "ERROR", "INFO", "DEBUG", "Warning ", "Normal "].iter().any(|it| line.contains(it))
}

/// Each line break in the range that may have fallen inside a word, with any frame around it.
pub fn possible_breaks(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let record = text[range.clone()].trim_end();
    let breaks = record.match_indices('\n').take(MOST_FOLDS).filter_map(|(at, _)| {
        let (before, after) = (record[..at].trim_end_matches('\r'), &record[at + 1..]);
        let before = before.strip_suffix(" │").unwrap_or(before);
        let after = ["│ ", "> "].iter().find_map(|it| after.strip_prefix(it)).unwrap_or(after);
        // One that ends a clause stands for a space, unless JSON goes on.
        let is_space = before.ends_with([',', ';']) && !after.starts_with(['"', '\\']);
        (!is_space).then(|| range.start + before.len()..range.start + record.len() - after.len())
    });
    breaks.collect()
}
