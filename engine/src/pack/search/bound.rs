//! A price that no packing can beat.
//!
//! Give each item a value such that no node can be worth more than its price. Then every packing
//! costs at least what all items are worth. The search only proposes values; the knapsack's ceilings
//! prove them.

use super::groups::{MOST_ROWS, group};
use super::knapsack::Sack;
use super::master::{Columns, Master};
use super::{Item, Search, Size, dot};

/// A proof adds fewer than a million terms, none larger than its result, each off by at most 2⁻⁵³.
const ROUNDING: f64 = 1e-8;
/// A proof over whole pods would far overrun a smaller budget.
const FEWEST_STEPS: u64 = 200_000;

/// Every item must have a bin.
pub fn lower_bound(search: &mut Search, items: &[Item], steps: u64) -> f64 {
    let groups = group(search, items);
    let mut master = Master::default();
    master.solve(search, &groups.items, &groups.homes, Columns::Fluid, steps / 3);

    // A node's price is divided among its resources, and an item is worth its least rent anywhere.
    let mut rents = alloc::vec![f64::MAX; items.len()];
    for (at, bin) in search.bins.iter().enumerate() {
        let mut rates: Size = Sack::new(search, at, &groups.items, &master.values, true).rents;
        let sum = rates.iter().sum::<f64>().max(1e-9);
        rates.iter_mut().zip(bin.room).for_each(|(rate, room)| *rate *= bin.price / sum / room.max(1.0));
        for (item, rent) in items.iter().zip(&mut rents) {
            if bin.wishes.contains(item.wish) && search.fits(item, at) {
                *rent = rent.min(dot(&rates, &item.size));
            }
        }
    }
    let mut bound = items.iter().zip(rents).fold(0.0, |sum, (item, rent)| sum + item.count * rent);

    // That takes no account of pods being whole, or of those that keep apart.
    if items.len() <= MOST_ROWS && steps >= FEWEST_STEPS {
        let mut exact = Master::default();
        exact.values = master.values;
        exact.solve(search, items, &groups.homes, Columns::Proven, steps);
        bound = bound.max(exact.floor);
    }
    for (at, item) in items.iter().enumerate() {
        let home = search.cheapest(items, &[(at, 1.0)]).map_or(0.0, |bin| search.bins[bin].price);
        bound = bound.max(home * item.count / search.most_together(item));
    }
    bound * (1.0 - ROUNDING)
}
