//! A start for the linear programme. From one item on each node, it takes longer than a budget allows.

use alloc::vec::Vec;

use super::groups::Groups;
use super::knapsack::Sack;
use super::master::{Columns, Master};
use super::{Item, Node, Search, Size, whole, worth};

/// Even the least budget gets a start.
const FEWEST_STEPS: u64 = 1_000_000;
/// A bin is looked at again only if it might beat the best by this factor.
const MARGIN: f64 = 1.005;
const HURRIED_MARGIN: f64 = 1.03;
const EXCHANGES: usize = 10;

/// It hurries after about three times `steps`.
pub fn seed(search: &mut Search, groups: &Groups, steps: u64) -> Master {
    let steps = steps.max(FEWEST_STEPS);
    let values = estimate(search, &groups.items, &groups.homes, search.steps + steps);
    let columns = greedy(search, &groups.items, &values, search.steps + 2 * steps);
    Master::starting_from(values, columns)
}

/// What each item is worth if its resources could be poured, each by itself. `homes` has a bin for each.
fn estimate(search: &mut Search, items: &[Item], homes: &[usize], until: u64) -> Vec<f64> {
    let (mut parts, mut part_homes) = (Vec::<Item>::new(), Vec::new());
    let mut shares: Vec<Vec<(usize, f64)>> = Vec::new();
    for (item, &home) in items.iter().zip(homes) {
        let mut share = Vec::new();
        for resource in (0..search.resources).filter(|&it| item.size[it] > 0.0) {
            let known = parts.iter().position(|it| it.wish == item.wish && it.size[resource] > 0.0);
            let at = known.unwrap_or_else(|| {
                let mut size = Size::default();
                size[resource] = item.size[resource];
                parts.push(Item { size, wish: item.wish, ..Item::default() });
                part_homes.push(home);
                parts.len() - 1
            });
            let amount = item.size[resource] / parts[at].size[resource];
            parts[at].count += amount * item.count;
            share.push((at, amount));
        }
        shares.push(share);
    }
    let mut master = Master::default();
    master.solve(search, &parts, &part_homes, Columns::Fluid, until);
    shares.iter().map(|share| 1.0 + worth(share, &master.duals).max(0.0)).collect()
}

/// The nodes of a packing that always takes the best value for its price, each kind once.
/// It always finishes, since the programme would leave the rest of the items each on a node of its own.
fn greedy(search: &mut Search, items: &[Item], values: &[f64], until: u64) -> Vec<Node> {
    let (mut items, mut nodes) = (items.to_vec(), Vec::new());
    // A bin's ratio falls as the items run out, so the last one seen tells whether to look again.
    let mut ratios = alloc::vec![f64::MAX; search.bins.len()];
    loop {
        let (margin, exchanges) =
            if search.steps < until { (MARGIN, EXCHANGES) } else { (HURRIED_MARGIN, 0) };
        let mut best: (f64, Option<Node>) = (0.0, None);
        loop {
            search.spend(ratios.len() / 2);
            let bin = (0..ratios.len()).fold(0, |best, at| if ratios[at] > ratios[best] { at } else { best });
            if ratios[bin] <= best.0 * margin {
                break;
            }
            let load = Sack::new(search, bin, &items, values, false).fill(exchanges);
            ratios[bin] = worth(&load, values) / search.bins[bin].price.max(1.0);
            if ratios[bin] > best.0 {
                best = (ratios[bin], Some(Node { bin, load }));
            }
        }
        let Some(node) = best.1 else { break };
        let times =
            node.load.iter().fold(f64::MAX, |it, &(at, count)| it.min(whole(items[at].count / count)));
        node.load.iter().for_each(|&(at, count)| items[at].count -= times * count);
        nodes.push(node);
    }
    nodes
}
