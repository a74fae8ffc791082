//! Stable sorts that share one copy of the algorithm.
//!
//! The standard library's are compiled anew for each call, which came to an eighth of the WebAssembly.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// For a key that takes work.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sources(self.len(), &|a, b| compare(&self[a], &self[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        rearrange(sources(keys.len(), &|a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

/// As `collect` does it, but without a sort of its own.
pub fn ordered<K: Ord, V>(entries: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(entries);
    map
}

/// The numbers of rows that have `width` words each, in the rows' stable order. For long lists: it is
/// a radix sort, which passes over the bits that all rows share and the columns that are in order.
pub fn order_rows(words: &[u64], width: usize) -> Vec<u32> {
    let count = words.len() / width;
    let (mut from, mut into) = (Vec::from_iter(0..count as u32), alloc::vec![0; count]);
    let mut keys = alloc::vec![0; count];
    for column in (0..width).rev() {
        let mut varying = read_column(&words[column.min(words.len())..], width, &from, &mut keys);
        while varying != 0 {
            let shift = varying.trailing_zeros();
            deal(&keys, shift, &from, &mut into);
            core::mem::swap(&mut from, &mut into);
            varying &= !(0xff << shift);
        }
    }
    from
}

/// Copies the first word of each row. Returns the bits in which they differ, unless `order` suits them.
fn read_column(words: &[u64], width: usize, order: &[u32], keys: &mut [u64]) -> u64 {
    let (mut varying, mut sorted, mut last, mut at) = (0, true, 0, 0);
    while at < order.len() {
        let row = order[at] as usize;
        let key = words[row * width];
        (varying, sorted) = (varying | key ^ words[0], sorted & (last <= key));
        (keys[row], last, at) = (key, key, at + 1);
    }
    if sorted { 0 } else { varying }
}

/// Orders the rows by eight bits of their keys.
fn deal(keys: &[u64], shift: u32, from: &[u32], into: &mut [u32]) {
    let (mut places, mut at) = ([0_u32; 256], 0);
    while at < keys.len() {
        places[(keys[at] >> shift) as u8 as usize] += 1;
        at += 1;
    }
    let (mut before, mut digit) = (0, 0);
    while digit < places.len() {
        (places[digit], before, digit) = (before, before + places[digit], digit + 1);
    }
    at = 0;
    while at < from.len() {
        let place = &mut places[(keys[from[at] as usize] >> shift) as u8 as usize];
        into[*place as usize] = from[at];
        (*place, at) = (*place + 1, at + 1);
    }
}

/// As `binary_search_by_key`, for the inner loops: compiled for size, that makes calls at each step.
#[inline(always)]
pub fn position<T>(sorted: &[T], wanted: usize, key: impl Fn(&T) -> usize) -> Result<usize, usize> {
    let (mut start, mut end) = (0, sorted.len());
    while start < end {
        let middle = (start + end) / 2;
        match key(&sorted[middle]) {
            found if found == wanted => return Ok(middle),
            found if found < wanted => start = middle + 1,
            _ => end = middle,
        }
    }
    Err(start)
}

/// A word for [`order_rows`] that puts larger numbers first.
#[inline(always)]
pub fn descending(number: i64) -> u64 {
    (number ^ i64::MAX) as u64
}

/// For each place, where its item is now. Empty if all are in place.
#[inline(never)]
fn sources(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    sources
}

/// Follows each cycle of the permutation once.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        while sources[at] != start {
            let from = core::mem::replace(&mut sources[at], at);
            swap(at, from);
            at = from;
        }
        sources[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for (count, step) in (0..70).flat_map(|count| [1, 7, 12, 22].map(|step| (count, step))) {
            let items: Vec<(u32, u32)> = (0..count).map(|at| (at * step % 23 / 2, at)).collect();
            let [mut wanted, mut direct, mut cached] = [items.clone(), items.clone(), items];
            wanted.sort_by_key(|it| it.0);
            direct.order_by_key(|it| it.0);
            cached.order_by_cached_key(|it| it.0);
            assert_eq!((&direct, &cached), (&wanted, &wanted));

            let key = |at: u32| i64::from(at * step % 23 / 2);
            let rows = (0..count)
                .flat_map(|at| [descending(1 - key(at) / 4), (key(at) % 4) as u64 * 0x1234_5678_9abc]);
            let order = order_rows(&rows.collect::<Vec<_>>(), 2);
            assert_eq!(order, wanted.iter().map(|it| it.1).collect::<Vec<_>>());
        }
    }
}
