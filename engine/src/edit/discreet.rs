//! Edits for a report, which must not repeat private text. Where a fix moves such text, it stays in
//! place, and the edits rewrite what is around it.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Draft, Splice};
use crate::base::origin::Source;
use crate::paste::private::Private;
use crate::report::Edit;

impl Draft {
    /// They come to the same text as [`Self::edits`]. `None` if private text is copied or reordered.
    pub fn discreet_edits(&self, given: &[Source]) -> Option<Vec<Edit>> {
        let mut all = Vec::new();
        for own in self.splices.chunk_by(|a, b| a.source == b.source) {
            let (old, new) = (&given[own[0].source].text, &self.sources[own[0].source].text);
            match writes_private(own, new) {
                true => all.extend(around_private(own, old, new)?),
                false => all.extend_from_slice(own),
            }
        }
        Some(self.as_edits(&all))
    }
}

fn writes_private(splices: &[Splice], new: &str) -> bool {
    let mut growth = 0;
    splices.iter().any(|splice| {
        let start = splice.start.saturating_add_signed(growth);
        growth += splice.growth();
        // The key may be there already.
        let line = new[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let text = &new[line..start + splice.text.len()];
        let written = start - line..text.len();
        let values = Private::without_annotations(text).within(written.clone());
        values
            .iter()
            .any(|it| it.start + 1 >= written.start && text[it.clone()].contains(char::is_alphanumeric))
    })
}

/// Punctuation is left out, since a value may move between block and flow style.
fn private_words(text: &str, region: &Range<usize>) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    for value in Private::without_annotations(text).within(region.clone()) {
        let mut at = value.start.max(region.start);
        let is_mark = |it: u8| it.is_ascii_whitespace() || b"\"',:[]{}".contains(&it);
        for word in text.as_bytes()[at..value.end.min(region.end).max(at)].split(|&it| is_mark(it)) {
            words.extend((!word.is_empty() && word != b"-").then_some(at..at + word.len()));
            at += word.len() + 1;
        }
    }
    words
}

fn around_private(splices: &[Splice], old: &str, new: &str) -> Option<Vec<Splice>> {
    let (first, last) = (splices.first()?, splices.last()?);
    let (before, after) = (first.start..last.end, first.start..new.len() - (old.len() - last.end));
    let (mut old_words, mut kept) = (private_words(old, &before).into_iter(), Vec::new());
    for word in private_words(new, &after) {
        kept.push((old_words.find(|it| old[it.clone()] == new[word.clone()])?, word));
    }
    kept.push((before.end..before.end, after.end..after.end));

    let (mut between, mut from) = (Vec::new(), (first.start, first.start));
    for (old_word, new_word) in kept {
        let (gone, come) = (&old[from.0..old_word.start], &new[from.1..new_word.start]);
        let head = shared(&mut gone.chars().zip(come.chars()));
        let tail = shared(&mut gone[head..].chars().rev().zip(come[head..].chars().rev()));
        between.extend((gone != come).then(|| Splice {
            source: first.source,
            start: from.0 + head,
            end: old_word.start - tail,
            text: come[head..come.len() - tail].into(),
        }));
        from = (old_word.end, new_word.end);
    }
    Some(between)
}

/// In bytes.
fn shared(pairs: &mut dyn Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(a, b)| a == b).map(|(it, _)| it.len_utf8()).sum()
}
