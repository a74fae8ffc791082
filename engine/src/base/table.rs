//! A hash table of small integers, for the solver's inner loops.
//!
//! The WebAssembly is compiled for size, and there one lookup in a `Map` is a chain of calls.

use alloc::vec::Vec;

/// From a pair of numbers to a number. What is absent is 0.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// None, or a power of two of which at most half are used.
    slots: Vec<(u64, u32)>,
    len: usize,
}

impl Table {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, a: usize, b: usize) -> usize {
        let slots = self.slots.as_slice();
        if self.len == 0 { 0 } else { slots[place(slots, key(a, b))].1 as usize }
    }

    /// `value` must not be 0.
    pub fn set(&mut self, a: usize, b: usize, value: usize) {
        debug_assert!(value != 0);
        if self.len * 2 >= self.slots.len() {
            self.grow();
        }
        let (slots, key) = (self.slots.as_mut_slice(), key(a, b));
        let slot = &mut slots[place(slots, key)];
        self.len += usize::from(slot.1 == 0);
        (slot.0, slot.1) = (key, value as u32);
    }

    /// Numbers lists from 1 up. `list` is the number of all but the `last` item, or 0 for none.
    pub fn extended(&mut self, list: usize, last: usize) -> usize {
        match self.get(list, last) {
            0 => {
                self.set(list, last, self.len + 1);
                self.len
            }
            known => known,
        }
    }

    fn grow(&mut self) {
        let mut grown = alloc::vec![(0, 0); (self.slots.len() * 2).max(16)];
        let slots = grown.as_mut_slice();
        for &(key, value) in &self.slots {
            if value != 0 {
                slots[place(slots, key)] = (key, value);
            }
        }
        self.slots = grown;
    }
}

#[inline(always)]
fn key(a: usize, b: usize) -> u64 {
    (a as u64) << 32 | b as u32 as u64
}

/// Where the key is, or would go.
#[inline(always)]
fn place(slots: &[(u64, u32)], key: u64) -> usize {
    let mask = slots.len() - 1;
    let mut at = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
    while slots[at].1 != 0 && slots[at].0 != key {
        at = (at + 1) & mask;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Map;

    #[test]
    fn it_agrees_with_a_map() {
        let (mut table, mut map) = (Table::default(), Map::default());
        for step in 1..3000 {
            let (a, b) = (step * 7 % 31, step * step % 101);
            assert_eq!(table.get(a, b), map.insert((a, b), step).unwrap_or(0));
            table.set(a, b, step);
            assert_eq!(table.len(), map.len());
        }
    }
}
