//! Small problems against their optimum, which trying every partition finds.

use super::*;

const BUDGET: u64 = 2_000_000;

/// Two resources, two wishes, and one counter with a cap of one.
fn problem(seed: u64, kinds: usize) -> (Vec<Bin>, Vec<Item>) {
    let mut dice = Search { sequence: seed, ..Search::new(&[], 0, 0) };
    let mut roll = |most: usize| (1 + dice.draw_below(most)) as f64;
    let size = |a, b| [a, b, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let wishes = |bits| FixedBitSet::with_capacity_and_blocks(2, [bits]);
    let mut bins = vec![Bin { price: 9000.0, room: size(40.0, 40.0), wishes: wishes(3) }];
    for _ in 0..6 {
        let (a, b) = (5.0 + roll(60), 5.0 + roll(60));
        bins.push(Bin {
            price: 50.0 * (a + b) + roll(900),
            room: size(a, b),
            wishes: wishes(roll(3) as usize),
        });
    }
    bins.sort_by(|a, b| a.price.total_cmp(&b.price));
    let item = |_| {
        let (adds, owns) = (roll(2) as u32 - 1, roll(2) == 1.0);
        let ties = Vec::from_iter((roll(4) == 1.0).then_some(Tie { counter: 0, cap: 1, adds, owns }));
        Item { size: size(roll(25), roll(25)), count: roll(3), wish: roll(2) as usize - 1, ties }
    };
    (bins, (0..kinds).map(item).collect())
}

fn holds(bin: &Bin, pods: &[&Item]) -> bool {
    let ties = || pods.iter().flat_map(|it| &it.ties);
    (0..2).all(|at| pods.iter().map(|it| it.size[at]).sum::<f64>() <= bin.room[at])
        && pods.iter().all(|it| bin.wishes.contains(it.wish))
        && (ties().all(|it| !it.owns) || ties().map(|it| it.adds).sum::<u32>() <= 1)
}

fn pods<'a>(items: &'a [Item], load: &Load) -> Vec<&'a Item> {
    load.iter().flat_map(|&(at, count)| vec![&items[at]; count as usize]).collect()
}

fn optimum(bins: &[Bin], items: &[Item]) -> f64 {
    let all = pods(items, &remaining(items));
    let one_node = |set: usize| {
        let pods: Vec<&Item> = (0..all.len()).filter(|at| set >> at & 1 == 1).map(|at| all[at]).collect();
        bins.iter().find(|bin| holds(bin, &pods)).map_or(f64::INFINITY, |bin| bin.price)
    };
    let mut best: Vec<f64> = (0..1 << all.len()).map(one_node).collect();
    for set in 1..best.len() {
        let mut part = (set - 1) & set;
        while part > 0 {
            best[set] = best[set].min(best[part] + best[set ^ part]);
            part = (part - 1) & set;
        }
    }
    best[best.len() - 1]
}

/// The price of a packing, which is checked, and the bound.
fn solve(bins: &[Bin], items: &[Item], steps: u64) -> (f64, f64) {
    let search = Search::new(bins, 2, 1);
    let mut parts = Parts::pack(&search, items, steps / 2);
    parts.improve(steps);
    let nodes = parts.nodes();
    let mut left: Vec<f64> = items.iter().map(|it| it.count).collect();
    for node in &nodes {
        assert!(holds(&bins[node.bin], &pods(items, &node.load)), "{node:?}");
        node.load.iter().for_each(|&(at, count)| left[at] -= count);
    }
    assert!(left.iter().all(|&it| it == 0.0), "{left:?}");
    (search.price(&nodes), Parts::lower_bound(&search, items, steps).0)
}

#[test]
fn the_optimum_lies_between_the_bound_and_the_packing() {
    let (mut optimal, mut tightness) = (0, 0.0);
    for seed in 0..100 {
        let (bins, items) = problem(seed, 1 + seed as usize % 4);
        let ((price, bound), optimum) = (solve(&bins, &items, BUDGET), optimum(&bins, &items));
        assert!(bound <= optimum && optimum <= price, "seed {seed}: {bound}, {optimum}, {price}");
        optimal += u32::from(price == optimum);
        tightness += bound / optimum;
    }
    assert!(optimal >= 95 && tightness > 90.0, "{optimal} are optimal, and the bounds are {tightness}%");
}

#[test]
fn wishes_that_share_no_bin_have_the_optimum_of_each() {
    for seed in 0..40 {
        let (mut bins, items) = problem(seed, 4);
        let only = |wish: usize| FixedBitSet::with_capacity_and_blocks(2, [1 << wish]);
        bins.iter_mut().enumerate().for_each(|(at, bin)| bin.wishes = only(at % 2));
        let room = [40.0, 40.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        bins.extend([0, 1].map(|wish| Bin { price: 9500.0, room, wishes: only(wish) }));
        let ((price, bound), optimum) = (solve(&bins, &items, BUDGET), optimum(&bins, &items));
        assert!(bound <= optimum && optimum <= price, "seed {seed}: {bound}, {optimum}, {price}");
        assert!(price < 1.1 * optimum && bound > 0.5 * optimum, "seed {seed}: {bound}, {optimum}, {price}");
    }
}

#[test]
fn any_budget_gives_a_whole_packing_of_any_number_of_kinds() {
    for (kinds, steps) in [(30, 0), (300, 0), (300, BUDGET)] {
        let (bins, items) = problem(7, kinds);
        let (price, bound) = solve(&bins, &items, steps);
        assert!(bound <= price && (steps == 0 || price < 1.25 * bound), "{kinds}: {price}, {bound}");
    }
}
