//! Seeded choices.

use std::cell::Cell;

/// SplitMix64.
pub struct Random(Cell<u64>);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Cell::new(seed))
    }

    pub fn below(&self, bound: usize) -> usize {
        self.0.set(self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let mut bits = self.0.get();
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) % bound as u64) as usize
    }

    pub fn chance(&self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn any<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// Drops, doubles or swaps a letter after the last slash.
    pub fn typo(&self, word: &str) -> String {
        let mut letters = word.as_bytes().to_vec();
        let inner = word.rfind('/').map_or(1, |slash| slash + 2)..letters.len();
        let places = inner.filter(|&at| {
            letters[at - 1..=at].iter().all(u8::is_ascii_alphabetic) && letters[at - 1] != letters[at]
        });
        match (self.any(places), self.below(3)) {
            (None, _) => letters.push(b's'),
            (Some(at), 0) => _ = letters.remove(at),
            (Some(at), 1) => letters.insert(at, letters[at]),
            (Some(at), _) => letters.swap(at - 1, at),
        }
        String::from_utf8(letters).unwrap()
    }
}
