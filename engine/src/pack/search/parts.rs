//! Items that share no bin are packed apart, so that a search weighs only the bins that could matter.

use alloc::vec::Vec;

use fixedbitset::FixedBitSet;

use super::groups::MOST_ROWS;
use super::rounding::Packed;
use super::{Bin, Item, Node, Search, bound, improve, rounding};
use crate::base::order::Order;

/// A part with more bins, or with more items than the programme has rows, is cut by wish for its first packing.
const MOST_BINS: usize = 2000;
const WISHES_A_PIECE: usize = MOST_ROWS / 2;

/// A problem of its own, with the position in the whole of each bin and item.
#[derive(Default)]
struct Part {
    bins: Vec<Bin>,
    items: Vec<Item>,
    bins_at: Vec<usize>,
    items_at: Vec<usize>,
    pods: u64,
    packed: Packed,
}

pub struct Parts {
    /// The smallest first, so that the steps it leaves go to the larger ones.
    parts: Vec<Part>,
    resources: usize,
    counters: usize,
    pub steps: u64,
}

impl Parts {
    /// Every item must have a bin.
    pub fn pack(whole: &Search, items: &[Item], until: u64) -> Self {
        let mut parts = Self::new(whole, items, usize::MAX);
        parts.each(until, |search, items, packed, until| *packed = first_packing(search, items, until));
        parts
    }

    pub fn improve(&mut self, until: u64) {
        self.each(until, improve::improve);
    }

    pub fn nodes(&self) -> Vec<Node> {
        let mut nodes = Vec::new();
        for part in &self.parts {
            nodes.extend(part.packed.nodes.iter().map(|node| Node {
                bin: part.bins_at[node.bin],
                load: node.load.iter().map(|&(at, count)| (part.items_at[at], count)).collect(),
            }));
        }
        nodes
    }

    /// With the steps that it took. No node serves two parts here, so their bounds add up.
    pub fn lower_bound(whole: &Search, items: &[Item], until: u64) -> (f64, u64) {
        let (mut parts, mut sum) = (Self::new(whole, items, usize::MAX), 0.0);
        parts.each(until, |search, items, _, until| sum += bound::lower_bound(search, items, until));
        (sum, parts.steps)
    }

    fn new(whole: &Search, items: &[Item], most_wishes: usize) -> Self {
        let wishes = items.iter().map(|it| it.wish + 1).max().unwrap_or(0);
        let mut wanted = FixedBitSet::with_capacity(wishes);
        wanted.extend(items.iter().map(|it| it.wish));
        let leaders = leaders(whole.bins, &wanted, most_wishes);

        // Each part numbers its own wishes.
        let (mut parts, mut counts, mut numbers) =
            (Vec::new(), alloc::vec![0; wishes], alloc::vec![0; wishes]);
        parts.resize_with(wishes, Part::default);
        for wish in wanted.ones() {
            numbers[wish] = counts[leaders[wish]];
            counts[leaders[wish]] += 1;
        }
        for (at, item) in items.iter().enumerate() {
            let part = &mut parts[leaders[item.wish]];
            part.items.push(Item { wish: numbers[item.wish], ..item.clone() });
            part.items_at.push(at);
            part.pods += item.count as u64;
        }
        for (at, bin) in whole.bins.iter().enumerate() {
            let mut granted: Vec<usize> = bin.wishes.intersection(&wanted).collect();
            granted.order_by_key(|&wish| leaders[wish]);
            for own in granted.chunk_by(|&a, &b| leaders[a] == leaders[b]) {
                let (part, count) = (&mut parts[leaders[own[0]]], counts[leaders[own[0]]]);
                let mut wishes = FixedBitSet::with_capacity(count);
                wishes.extend(own.iter().map(|&wish| numbers[wish]));
                if !part.bins.iter().rev().any(|cheaper| cheaper.matches(&bin.room, &wishes)) {
                    part.bins.push(Bin { wishes, ..*bin });
                    part.bins_at.push(at);
                }
            }
        }
        parts.retain(|part| part.pods > 0);
        parts.order_by_key(|part| part.pods);
        Self { parts, resources: whole.resources, counters: whole.counters, steps: 0 }
    }

    /// Each part gets its pods' share of the steps that are left.
    fn each(&mut self, until: u64, mut work: impl FnMut(&mut Search, &[Item], &mut Packed, u64)) {
        let mut pods: u64 = self.parts.iter().map(|part| part.pods).sum();
        for part in &mut self.parts {
            let mut search = Search::new(&part.bins, self.resources, self.counters);
            work(
                &mut search,
                &part.items,
                &mut part.packed,
                until.saturating_sub(self.steps) * part.pods / pods,
            );
            self.steps += search.steps;
            pods -= part.pods;
        }
    }
}

fn first_packing(search: &mut Search, items: &[Item], until: u64) -> Packed {
    if search.bins.len() <= MOST_BINS && items.len() <= MOST_ROWS {
        return rounding::pack(search, items, until);
    }
    let mut pieces = Parts::new(search, items, WISHES_A_PIECE);
    pieces.each(until, |search, items, packed, until| *packed = rounding::pack(search, items, until));
    search.steps += pieces.steps;
    let mut values = alloc::vec![0.0; items.len()];
    for piece in &pieces.parts {
        piece.items_at.iter().zip(&piece.packed.values).for_each(|(&at, &value)| values[at] = value);
    }
    Packed { nodes: pieces.nodes(), values }
}

/// By wish, the one that stands for its part. Those that share a cheap bin are joined first.
fn leaders(bins: &[Bin], wanted: &FixedBitSet, most: usize) -> Vec<usize> {
    let (mut leaders, mut sizes) = (Vec::from_iter(0..wanted.len()), alloc::vec![1; wanted.len()]);
    for bin in bins {
        let mut open: Option<usize> = None;
        for wish in bin.wishes.intersection(wanted) {
            let own = leaders[wish];
            match open {
                Some(other) if other == own => {}
                Some(other) if sizes[other] + sizes[own] <= most => {
                    leaders.iter_mut().filter(|it| **it == own).for_each(|it| *it = other);
                    sizes[other] += sizes[own];
                }
                Some(other) if sizes[other] < sizes[own] => {}
                _ => open = Some(own),
            }
        }
    }
    leaders
}
