//! Too many kinds of item make the linear programme slow, so similar ones share a row.

use alloc::vec::Vec;

use super::{Item, Search, Size, Tie};
use crate::base::order::Order;

pub const MOST_ROWS: usize = 96;

pub struct Groups {
    /// Each has the mean size of its members.
    pub items: Vec<Item>,
    pub members: Vec<Vec<usize>>,
    /// A bin for each.
    pub homes: Vec<usize>,
}

/// Of the items that are left. If they have too many different wishes, some are in no group.
pub fn group(search: &mut Search, items: &[Item]) -> Groups {
    let mut left: Vec<usize> = (0..items.len()).filter(|&at| items[at].count > 0.0).collect();
    let mut kept = alloc::vec![true; search.counters];
    let mut members: Vec<Vec<usize>> = left.iter().map(|&at| alloc::vec![at]).collect();
    if left.len() > MOST_ROWS {
        // Only the rules that call for the most nodes are told apart.
        let mut nodes = alloc::vec![0.0; kept.len()];
        for item in items {
            item.ties.iter().for_each(|it| nodes[it.counter] += item.count / f64::from(it.cap.max(1)));
        }
        let mut counters: Vec<usize> = (0..kept.len()).collect();
        counters.order_by(|&a, &b| nodes[b].total_cmp(&nodes[a]));
        for most in [16, 8, 4, 2, 1, 0] {
            counters.iter().skip(most).for_each(|&at| kept[at] = false);
            let keys: Vec<(usize, [bool; _], Vec<Tie>)> =
                items.iter().map(|it| (it.wish, it.size.map(|it| it > 0.0), ties(it, &kept))).collect();
            left.order_by_key(|&at| &keys[at]);
            members = left.chunk_by(|&a, &b| keys[a] == keys[b]).map(Vec::from).collect();
            search.spend(30 * items.len());
            if members.len() <= MOST_ROWS / 2 {
                break;
            }
        }
        members.truncate(MOST_ROWS);
        split(items, &mut members, &mean(items, &left).0);
    }
    let mut groups = Groups { items: Vec::new(), members, homes: Vec::new() };
    for (row, members) in groups.members.iter().enumerate() {
        let (first, (size, count)) = (&items[members[0]], mean(items, members));
        let mut ties = ties(first, &kept);
        // The rules that are not told apart still cap how many of the row a node holds.
        if members.iter().any(|&at| items[at].ties.len() > ties.len()) {
            let cap = members.iter().map(|&at| search.most_together(&items[at])).sum::<f64>() as u32;
            ties.push(Tie { counter: search.counters + row, cap, adds: 1, owns: true });
        }
        groups.items.push(Item { size, count, wish: first.wish, ties });
        groups.homes.push(search.cheapest(items, &[(members[0], 1.0)]).expect("every item has a bin"));
    }
    groups
}

fn ties(item: &Item, kept: &[bool]) -> Vec<Tie> {
    item.ties.iter().copied().filter(|tie| kept[tie.counter]).collect()
}

/// With the count.
fn mean(items: &[Item], members: &[usize]) -> (Size, f64) {
    let (mut mean, mut count) = (Size::default(), 0.0);
    for item in members.iter().map(|&at| &items[at]) {
        count += item.count;
        mean.iter_mut()
            .zip(item.size)
            .for_each(|(mean, size)| *mean += (size - *mean) * (item.count / count));
    }
    (mean, count)
}

/// Cuts the group that varies most at its mean, until there are enough.
fn split(items: &[Item], groups: &mut Vec<Vec<usize>>, usual: &Size) {
    let widest = |members: &[usize]| {
        let (mean, mut widest) = (mean(items, members).0, (0.0, 0, 0.0));
        for resource in (0..usual.len()).filter(|&it| usual[it] > 0.0) {
            let variance = members.iter().fold(0.0, |sum, &at| {
                let distance = (items[at].size[resource] - mean[resource]) / usual[resource];
                sum + items[at].count * distance * distance
            });
            if variance > widest.0 {
                widest = (variance, resource, mean[resource]);
            }
        }
        widest
    };
    let mut cuts: Vec<(f64, usize, f64)> = groups.iter().map(|it| widest(it)).collect();
    for _ in groups.len()..MOST_ROWS {
        let at = (0..cuts.len()).fold(0, |best, at| if cuts[at].0 > cuts[best].0 { at } else { best });
        let (variance, resource, mean) = cuts[at];
        let (small, large): (Vec<usize>, Vec<usize>) =
            groups[at].iter().partition(|&&it| items[it].size[resource] <= mean);
        if variance == 0.0 || small.is_empty() || large.is_empty() {
            return;
        }
        cuts[at] = widest(&small);
        cuts.push(widest(&large));
        groups[at] = small;
        groups.push(large);
    }
}
