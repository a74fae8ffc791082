//! Finds the name that a misspelt one was meant to be.

use alloc::vec::Vec;

/// The closest of `known`, if it is close enough to be a slip. Case is ignored, and the first wins a tie.
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    within((word.len() / 4).clamp(1, 3), word, known)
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
