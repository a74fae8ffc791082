//! Finds the name that a misspelt one was meant to be.

use alloc::vec::Vec;

/// The closest of `known`, if it is close enough to be a slip. Case is ignored, and the first wins a tie.
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    within((word.len() / 4).clamp(1, 3), word, known)
}

/// Whether the two differ only in case and punctuation.
pub fn alike(left: &str, right: &str) -> bool {
    let letters = |text| str::bytes(text).filter(u8::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase());
    letters(left).eq(letters(right))
}

/// One of `known` that is [`alike`], or else the [`nearest`].
pub fn meant<'k>(word: &str, known: impl Iterator<Item = &'k str> + Clone) -> Option<&'k str> {
    known.clone().find(|it| alike(word, it)).or_else(|| nearest(word, known))
}

/// For names that people choose. `rack-1` and `rack-2`, or `api` and `app`, are two names and no slip.
pub fn is_slip(word: &str, meant: &str) -> bool {
    let stem = |text| str::trim_end_matches(text, |it: char| it.is_ascii_digit());
    let suffixed =
        |text| str::rsplit_once(text, ['-', '_', '.']).filter(|(_, last)| last.len() == 1).map(|it| it.0);
    let siblings = stem(word) == stem(meant) || suffixed(word).is_some_and(|it| Some(it) == suffixed(meant));
    let telling = word.len().max(meant.len()) > 3 || word.chars().all(|it| meant.contains(it));
    alike(word, meant)
        || (!siblings && telling && within(if meant.len() < 8 { 1 } else { 2 }, word, [meant]).is_some())
}

/// The closest of `known` that is at most `edits` away.
pub fn within<'k>(edits: usize, word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let candidates = known.into_iter().filter(|name| name.len().abs_diff(word.len()) <= edits);
    let scored = candidates.map(|name| (distance(word.as_bytes(), name.as_bytes()), name));
    scored
        .filter(|&(distance, _)| distance <= edits)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// Insertions, deletions, substitutions and swaps of neighbours.
fn distance(left: &[u8], right: &[u8]) -> usize {
    let same = |i: usize, j: usize| left[i].eq_ignore_ascii_case(&right[j]);
    let mut row: Vec<usize> = (0..=right.len()).collect();
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for i in 0..left.len() {
        (two_above, above, row) = (above, row, two_above);
        row[0] = i + 1;
        for j in 0..right.len() {
            row[j + 1] = (above[j] + usize::from(!same(i, j))).min(above[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + 1);
            }
        }
    }
    row[right.len()]
}
