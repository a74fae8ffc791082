//! From fractions of nodes to nodes: the surest are kept, and the rest is solved again.

use alloc::vec::Vec;

use super::groups::{Groups, group};
use super::knapsack::Sack;
use super::master::{Columns, Master};
use super::seed::seed;
use super::{Item, Load, Node, Search, whole, worth};
use crate::base::order::Order;

/// Of its price. A node that is worth less waits for the next round.
const LEAST_WORTH: f64 = 0.95;
/// A card is put back if the hand has all of its item that one node takes.
const DRAWS_A_CARD: usize = 3;

#[derive(Default)]
pub struct Packed {
    pub nodes: Vec<Node>,
    /// What each item is worth. A node that is worth less than its price wastes the difference.
    pub values: Vec<f64>,
}

/// Every item must have a bin. Past `until` steps it takes ever less care, but it always finishes.
pub fn pack(search: &mut Search, items: &[Item], until: u64) -> Packed {
    let (mut items, mut nodes) = (items.to_vec(), Vec::new());
    let mut values = alloc::vec![-1.0; items.len()];
    loop {
        let mut groups = group(search, &items);
        if groups.items.is_empty() {
            return Packed { nodes, values };
        }
        let exact = groups.members.iter().all(|it| it.len() == 1);
        let mut master = seed(search, &groups, until / 8);
        while groups.items.iter().any(|it| it.count > 0.0) {
            let share = until.saturating_sub(search.steps) / if nodes.is_empty() { 2 } else { 5 };
            master.solve(search, &groups.items, &groups.homes, Columns::Whole, search.steps + share);
            for (row, members) in groups.members.iter().enumerate() {
                for &at in members {
                    if values[at] < 0.0 {
                        values[at] = master.values[row] * relative_size(&items[at], &groups.items[row]);
                    }
                }
            }
            let (known, chosen) = (nodes.len(), choose(&master, search.steps > until));
            if exact {
                chosen.into_iter().for_each(|node| nodes.extend(take(search, &mut items, &mut groups, node)));
            } else {
                // Each round is dear, so past the budget more waste is put up with.
                let within = (until as f64 / search.steps as f64).min(1.0);
                let least = LEAST_WORTH * ((1.0 + within) / 2.0).min(2.0 * within);
                realize(search, &mut items, &groups, &master.values, &chosen, least, &mut nodes);
            }
            if nodes.len() == known {
                let row = groups.items.iter().position(|it| it.count > 0.0).unwrap_or(0);
                let alone = Node { bin: groups.homes[row], load: alloc::vec![(row, 1.0)] };
                nodes.extend(take(search, &mut items, &mut groups, &alone));
            }
            if !exact {
                break;
            }
        }
    }
}

fn relative_size(item: &Item, mean: &Item) -> f64 {
    let ratios = item.size.iter().zip(mean.size).filter(|it| it.1 > 0.0).map(|(size, mean)| size / mean);
    let (sum, count) = ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio, count + 1.0));
    sum / count
}

/// Every whole node of the programme's answer. If there is none, the largest fractions.
fn choose(master: &Master, hurried: bool) -> Vec<&Node> {
    let mut used: Vec<(f64, &Node)> = master
        .levels
        .iter()
        .zip(&master.basis)
        .filter_map(|(&level, node)| Some((level, node.as_ref()?)))
        .collect();
    used.order_by(|a, b| b.0.total_cmp(&a.0));
    let mut chosen = Vec::new();
    for &(level, node) in &used {
        chosen.extend(core::iter::repeat_n(node, (level + 1e-3) as usize));
    }
    if chosen.is_empty() {
        let nodes: f64 = used.iter().map(|it| it.0).sum();
        chosen
            .extend(used.iter().take(1 + (nodes / if hurried { 2.0 } else { 6.0 }) as usize).map(|it| it.1));
    }
    chosen
}

/// The node, with as much of its load as is left. Each row stands for its first member.
fn take(search: &mut Search, items: &mut [Item], groups: &mut Groups, node: &Node) -> Option<Node> {
    let mut load = Load::new();
    for &(row, count) in &node.load {
        let at = groups.members[row][0];
        let count = count.min(items[at].count);
        load.extend((count > 0.0).then_some((at, count)));
    }
    let bin = search.cheapest(items, &load).filter(|_| !load.is_empty())?;
    load.iter().for_each(|&(at, count)| items[at].count -= count);
    node.load.iter().for_each(|&(row, count)| groups.items[row].count -= count.min(groups.items[row].count));
    Some(Node { bin, load })
}

/// Fills each node from a hand of real items, dealt from its groups with a few to spare.
fn realize(
    search: &mut Search,
    items: &mut [Item],
    groups: &Groups,
    values: &[f64],
    chosen: &[&Node],
    least: f64,
    nodes: &mut Vec<Node>,
) {
    let deck = |members: &Vec<usize>| {
        members.iter().flat_map(|&at| core::iter::repeat_n(at, items[at].count as usize)).collect()
    };
    let (mut decks, known): (Vec<Vec<usize>>, _) = (groups.members.iter().map(deck).collect(), nodes.len());
    let mut held = alloc::vec![0.0; items.len()];
    for node in chosen {
        let (mut dealt, mut hand, mut worths) = (Vec::new(), Vec::new(), Vec::new());
        for &(row, count) in &node.load {
            let mut wanted = decks[row].len().min(whole(count * 1.25) as usize + 3);
            for _ in 0..DRAWS_A_CARD * wanted {
                if wanted == 0 {
                    break;
                }
                let card = search.draw_below(decks[row].len());
                let at = decks[row][card];
                if !items[at].ties.is_empty() && held[at] >= search.most_together(&items[at]) {
                    continue;
                }
                decks[row].swap_remove(card);
                (held[at], wanted) = (held[at] + 1.0, wanted - 1);
                dealt.push((row, at));
                hand.push(Item { count: 1.0, ..items[at].clone() });
                worths.push(1.0 + values[row] * relative_size(&items[at], &groups.items[row]));
            }
        }
        dealt.iter().for_each(|&(_, at)| held[at] = 0.0);
        let mut load = Sack::new(search, node.bin, &hand, &worths, false).fill(30);
        let is_good = nodes.len() == known || worth(&load, &worths) > least * search.bins[node.bin].price;
        if let Some(bin) = search.cheapest(&hand, &load).filter(|_| is_good && !load.is_empty()) {
            for (at, _) in &mut load {
                hand[*at].count = 0.0;
                *at = dealt[*at].1;
                items[*at].count -= 1.0;
            }
            nodes.push(Node { bin, load });
        }
        dealt.iter().zip(&hand).filter(|it| it.1.count > 0.0).for_each(|(&(row, at), _)| decks[row].push(at));
    }
}
