//! Empties a few nodes, the most wasteful first, and packs their items again.

use alloc::vec::Vec;

use super::knapsack::Sack;
use super::rounding::Packed;
use super::{Item, Node, Search, remaining, worth};

/// It gives up after this many tries in a row that save nothing, for each pod up to [`MOST_PODS`].
const PATIENCE: f64 = 6.0;
const MOST_PODS: f64 = 200.0;
/// A larger load would make one try cost as much as hundreds.
const MOST_ITEMS: usize = 300;

pub fn improve(search: &mut Search, items: &[Item], packed: &mut Packed, until: u64) {
    let Packed { nodes, values } = packed;
    let patience = PATIENCE * items.iter().map(|it| it.count).sum::<f64>().min(MOST_PODS);
    let bins = search.bins;
    let waste = |node: &Node| (bins[node.bin].price - worth(&node.load, values)).max(0.0) + 1.0;
    let mut wastes: Vec<f64> = nodes.iter().map(waste).collect();
    let mut failures = 0.0;
    while failures < patience && search.steps < until {
        failures += 1.0;
        let mut old: Vec<Node> = Vec::new();
        let (mut kinds, mut emptied, mut worths) = (Vec::new(), Vec::<Item>::new(), Vec::new());
        for _ in 0..nodes.len().min(2 + search.draw_below(4)) {
            let at = pick(search, items, nodes, &wastes, old.first());
            wastes.swap_remove(at);
            let node = nodes.swap_remove(at);
            for &(at, count) in &node.load {
                let known = kinds.iter().position(|&it| it == at).unwrap_or_else(|| {
                    kinds.push(at);
                    emptied.push(Item { count: 0.0, ..items[at].clone() });
                    worths.push(values[at]);
                    kinds.len() - 1
                });
                emptied[known].count += count;
            }
            old.push(node);
            if kinds.len() > MOST_ITEMS {
                break;
            }
        }
        let price = search.price(&old);
        // An equal price is taken too, since other loads allow other moves.
        if let Some(mut new) = repack(search, &mut emptied, &worths, price + 0.5, old.len() + 2) {
            new.iter_mut().flat_map(|node| &mut node.load).for_each(|(at, _)| *at = kinds[*at]);
            failures = if search.price(&new) < price { 0.0 } else { failures };
            old = new;
        }
        wastes.extend(old.iter().map(waste));
        nodes.append(&mut old);
    }
}

/// By waste or by chance, and if possible one that could trade with the `first`.
fn pick(search: &mut Search, items: &[Item], nodes: &[Node], wastes: &[f64], first: Option<&Node>) -> usize {
    let mut at = 0;
    for _ in 0..5 {
        at = search.draw_below(nodes.len());
        if first.is_none() || search.draw() < 0.6 {
            search.spend(nodes.len() / 2);
            let mut left = search.draw() * wastes.iter().sum::<f64>();
            let reaches = |waste: &f64| {
                left -= waste;
                left < 0.0
            };
            at = wastes.iter().position(reaches).unwrap_or(at);
        }
        let wishes = &search.bins[nodes[at].bin].wishes;
        if first.is_none_or(|first| first.load.iter().any(|it| wishes.contains(items[it.0].wish))) {
            break;
        }
    }
    at
}

/// Takes the node with the best value for its price, give or take, until one bin holds the rest.
fn repack(
    search: &mut Search,
    items: &mut [Item],
    values: &[f64],
    mut limit: f64,
    most: usize,
) -> Option<Vec<Node>> {
    let (mut taken, mut best) = (Vec::new(), None);
    let (bins, noise) = (search.bins, 0.15 * search.draw() * search.draw());
    let slack = 0.02 * search.draw();
    let tastes: Vec<f64> = values.iter().map(|value| 1.0 + value * (1.0 + noise * search.draw())).collect();
    let mut finish = |search: &mut Search, items: &[Item], taken: &[Node], limit: &mut f64| {
        let load = remaining(items);
        let last = search.cheapest(items, &load)?;
        let mut nodes = taken.to_vec();
        nodes.extend((!load.is_empty()).then_some(Node { bin: last, load }));
        if search.price(&nodes) < *limit {
            (*limit, best) = (search.price(&nodes), Some(nodes));
        }
        Some(())
    };
    finish(search, items, &taken, &mut limit);
    for _ in 0..most {
        let (spent, wanted) = (search.price(&taken), worth(&remaining(items), values));
        let (mut next, mut highest) = (None, 0.0);
        for (at, bin) in bins.iter().enumerate() {
            if spent + bin.price + bins[0].price >= limit {
                break;
            }
            // What a node wastes cannot be made up by the others.
            let least = bin.price - (limit * (1.0 + slack) - spent - wanted);
            let sack = Sack::new(search, at, items, &tastes, false);
            if sack.ceiling < least {
                continue;
            }
            let load = sack.fill(20);
            let value = worth(&load, values);
            if value < least || load.is_empty() {
                continue;
            }
            let score = value / bin.price * (1.0 + noise * search.draw());
            load.iter().for_each(|&(at, count)| items[at].count -= count);
            taken.push(Node { bin: at, load });
            finish(search, items, &taken, &mut limit);
            let node = taken.pop()?;
            node.load.iter().for_each(|&(at, count)| items[at].count += count);
            if score > highest {
                (next, highest) = (Some(node), score);
            }
        }
        let Some(node) = next else { break };
        node.load.iter().for_each(|&(at, count)| items[at].count -= count);
        taken.push(node);
    }
    best
}
