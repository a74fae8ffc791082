//! Bin packing with prices, which knows nothing of Kubernetes.
//!
//! A linear programme over whole nodes says what each item is worth. Its answer is rounded, a few
//! nodes at a time, and then the most wasteful nodes are packed again.
//!
//! Sizes and counts are whole numbers in floating point, where their sums are exact.

mod bound;
mod groups;
mod improve;
mod knapsack;
mod master;
mod parts;
mod rounding;
mod seed;
#[cfg(test)]
mod tests;

use alloc::vec::Vec;

use fixedbitset::FixedBitSet;

pub use self::parts::Parts;

pub const MOST_RESOURCES: usize = 8;
/// More of an item than any node holds.
const PLENTY: f64 = 1e9;

pub type Size = [f64; MOST_RESOURCES];
/// Items by position, each with a count.
pub type Load = Vec<(usize, f64)>;

/// Pods that are interchangeable.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub size: Size,
    pub count: f64,
    /// It goes only in bins that grant this.
    pub wish: usize,
    pub ties: Vec<Tie>,
}

/// An item's part in a rule of the form: where an owner is, a counter stays within a cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tie {
    pub counter: usize,
    /// The same for all ties to one counter.
    pub cap: u32,
    pub adds: u32,
    pub owns: bool,
}

/// A kind of node.
#[derive(Debug)]
pub struct Bin {
    pub price: f64,
    pub room: Size,
    pub wishes: FixedBitSet,
}

impl Bin {
    /// Whether it takes every load that a bin with this room and these wishes would.
    pub fn matches(&self, room: &Size, wishes: &FixedBitSet) -> bool {
        self.room.iter().zip(room).all(|(own, other)| own >= other) && wishes.is_subset(&self.wishes)
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub bin: usize,
    pub load: Load,
}

/// The bins, and the state of one search among them.
pub struct Search<'a> {
    /// Cheapest first.
    bins: &'a [Bin],
    resources: usize,
    /// A step is one item weighed against one node, or as much other work.
    steps: u64,
    counters: usize,
    /// Of the node being filled: the count and the owners, by counter and then by row.
    tallies: Vec<[f64; 2]>,
    /// The state of a fixed sequence, which stands in for chance.
    sequence: u64,
}

impl<'a> Search<'a> {
    pub fn new(bins: &'a [Bin], resources: usize, counters: usize) -> Self {
        let tallies = alloc::vec![[0.0; 2]; counters + groups::MOST_ROWS];
        Self { bins, resources, steps: 0, counters, tallies, sequence: 1 }
    }

    fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// From 0 up to 1, which it never reaches.
    fn draw(&mut self) -> f64 {
        self.sequence = self.sequence.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.sequence >> 32) as f64 / 4294967296.0
    }

    fn draw_below(&mut self, count: usize) -> usize {
        (self.draw() * count as f64) as usize
    }

    /// How many more of an item the node being filled takes, up to `most`.
    fn takes(&self, item: &Item, left: &Size, mut most: f64) -> f64 {
        for (size, left) in item.size[..self.resources].iter().zip(left) {
            if size > left {
                return 0.0;
            }
        }
        for (size, left) in item.size[..self.resources].iter().zip(left) {
            if size * most > *left {
                most = left / size;
            }
        }
        for tie in &item.ties {
            let [count, owners] = self.tallies[tie.counter];
            let spare = f64::from(tie.cap) - count;
            if (tie.owns || owners > 0.0) && f64::from(tie.adds) * most > spare {
                most = if spare > 0.0 { spare / f64::from(tie.adds) } else { 0.0 };
            }
        }
        whole(most)
    }

    /// How many of an item its ties allow on an empty node.
    fn most_together(&self, item: &Item) -> f64 {
        self.takes(item, &[f64::MAX; _], item.count)
    }

    /// A negative count takes the item out again.
    fn put(&mut self, item: &Item, count: f64, left: &mut Size) {
        left.iter_mut().zip(item.size).for_each(|(left, size)| *left -= size * count);
        for tie in &item.ties {
            let tally = &mut self.tallies[tie.counter];
            *tally = [tally[0] + f64::from(tie.adds) * count, tally[1] + f64::from(tie.owns) * count];
        }
    }

    /// Whether the bin has room for one of the item.
    pub fn fits(&self, item: &Item, bin: usize) -> bool {
        self.takes(item, &self.bins[bin].room, 1.0) > 0.0
    }

    /// The cheapest bin that holds the whole load.
    fn cheapest(&mut self, items: &[Item], load: &[(usize, f64)]) -> Option<usize> {
        let (mut left, mut allowed) = (Size::default(), true);
        for &(at, count) in load {
            allowed &= self.takes(&items[at], &[f64::MAX; _], count) == count;
            self.put(&items[at], count, &mut left);
        }
        load.iter().for_each(|&(at, count)| self.put(&items[at], -count, &mut Size::default()));
        self.spend(2 * load.len() + self.bins.len() / 2);
        self.bins.iter().position(|bin| {
            allowed
                && bin.room.iter().zip(left).all(|(room, left)| room + left >= 0.0)
                && load.iter().all(|&(at, _)| bin.wishes.contains(items[at].wish))
        })
    }

    fn price(&self, nodes: &[Node]) -> f64 {
        nodes.iter().map(|node| self.bins[node.bin].price).sum()
    }
}

/// Rounds down.
fn whole(number: f64) -> f64 {
    f64::from(number as u32)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

fn worth(load: &[(usize, f64)], values: &[f64]) -> f64 {
    load.iter().fold(0.0, |sum, &(at, count)| sum + values[at] * count)
}

/// The items that are left.
fn remaining(items: &[Item]) -> Load {
    items.iter().map(|item| item.count).enumerate().filter(|&(_, count)| count > 0.0).collect()
}
