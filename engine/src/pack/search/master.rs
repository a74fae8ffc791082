//! The linear programme: the cheapest mix of nodes that covers the items, fractions of nodes allowed.
//! Its columns are nodes, which the knapsack supplies as they are needed.

use alloc::vec::Vec;

use super::knapsack::Sack;
use super::{Item, Node, Search, remaining, worth};

/// The programme is solved to within this share of its price.
const TOLERANCE: f64 = 0.001;
/// How much of the last round's values the next one keeps. Raw values swing too far to be of use.
const INERTIA: f64 = 0.85;
const EXCHANGES: usize = 40;
const HURRIED_EXCHANGES: usize = 3;
const EXHAUSTIVE_STEPS: usize = 3000;
const MOST_COLUMNS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Columns {
    /// Real loads, found by trial.
    Whole,
    /// Loads, if need be fractional, that are proven to be the best.
    Proven,
    /// As if the items could be poured.
    Fluid,
}

#[derive(Default)]
pub struct Master {
    columns: Vec<Node>,
    /// By row; none for a surplus.
    pub basis: Vec<Option<Node>>,
    pub levels: Vec<f64>,
    inverse: Vec<f64>,
    pub duals: Vec<f64>,
    /// What each item is worth.
    pub values: Vec<f64>,
    /// No packing is cheaper. It is only an estimate under [`Columns::Whole`].
    pub floor: f64,
}

impl Master {
    pub fn starting_from(values: Vec<f64>, columns: Vec<Node>) -> Self {
        Self { columns, values, ..Self::default() }
    }

    /// `homes` has a bin for each item. Columns of an earlier call, with more items, are used again.
    pub fn solve(&mut self, search: &mut Search, items: &[Item], homes: &[usize], kind: Columns, until: u64) {
        self.start(search, items, homes);
        let demand = remaining(items);
        // The round in which each bin is next worth a look.
        let mut due = alloc::vec![0; search.bins.len()];
        let mut thorough = false;
        let exchanges = if search.steps < until { EXCHANGES } else { HURRIED_EXCHANGES };
        for round in 0..1000 {
            self.optimize(search);
            let inertia = if thorough || self.values.is_empty() { 0.0 } else { INERTIA };
            self.values.resize(items.len(), 0.0);
            for (value, dual) in self.values.iter_mut().zip(&self.duals) {
                *value = inertia * *value + (1.0 - inertia) * dual.max(0.0);
            }
            let (known, mut best) = (self.columns.len(), 1.0_f64);
            for (bin, due) in due.iter_mut().enumerate() {
                if *due > round && !thorough && kind != Columns::Proven {
                    continue;
                }
                let price = search.bins[bin].price;
                let mut sack = Sack::new(search, bin, items, &self.values, kind == Columns::Fluid);
                let mut ratio = sack.ceiling / price;
                if ratio > 1.0 {
                    let load = match kind {
                        Columns::Whole => sack.fill(exchanges),
                        Columns::Fluid => sack.fractions(),
                        Columns::Proven => {
                            let load = sack.exhaust(price, EXHAUSTIVE_STEPS);
                            best = best.max(sack.ceiling / price);
                            load
                        }
                    };
                    ratio = worth(&load, &self.values) / price;
                    if worth(&load, &self.duals) > price * (1.0 + TOLERANCE / 4.0) {
                        self.columns.push(Node { bin, load });
                    }
                }
                best = best.max(ratio);
                *due = round + 1 + ((1.0 - ratio) * 60.0).min(12.0) as u32;
            }
            // Scaled down by the best ratio, the values make no node worth more than its price.
            let floor = worth(&demand, &self.values) / best;
            if thorough || kind == Columns::Proven {
                self.floor = self.floor.max(floor);
            }
            let done =
                known == self.columns.len() || floor >= (1.0 - TOLERANCE) * worth(&demand, &self.duals);
            if (done && thorough) || (search.steps > until && round >= 2) {
                break;
            }
            thorough = done;
        }
        self.optimize(search);
    }

    /// Each item starts on a node of its own.
    fn start(&mut self, search: &Search, items: &[Item], homes: &[usize]) {
        self.columns.extend(self.basis.drain(..).flatten());
        for column in &mut self.columns {
            column.load.iter_mut().for_each(|(at, count)| *count = count.min(items[*at].count));
            column.load.retain(|&(_, count)| count > 0.0);
        }
        let rows = items.len();
        (self.inverse, self.levels, self.duals) = (alloc::vec![0.0; rows * rows], Vec::new(), Vec::new());
        for (at, (item, &bin)) in items.iter().zip(homes).enumerate() {
            self.inverse[at * rows + at] = 1.0;
            self.basis.push(Some(Node { bin, load: alloc::vec![(at, 1.0)] }));
            // Unequal nudges keep the simplex method from going in circles.
            self.levels.push(item.count + 1e-7 * (1.0 + (at * 37 % 101) as f64 / 101.0));
            self.duals.push(search.bins[bin].price);
        }
    }

    /// The revised simplex method, on the columns so far.
    fn optimize(&mut self, search: &mut Search) {
        let rows = self.duals.len();
        for _ in 0..10 * rows {
            let (mut entering, mut best) = (None, 1.0 + TOLERANCE / 8.0);
            for (at, column) in self.columns.iter().enumerate() {
                search.steps += 1 + column.load.len() as u64 / 3;
                let ratio = worth(&column.load, &self.duals) / search.bins[column.bin].price;
                if ratio > best {
                    (entering, best) = (Some(at), ratio);
                }
            }
            let surplus = self.duals.iter().position(|&dual| dual < -1e-3).map(|row| [(row, -1.0)]);
            let node = entering.filter(|_| surplus.is_none()).map(|at| self.columns.swap_remove(at));
            let (load, price) = match (&node, &surplus) {
                (Some(node), _) => (&node.load[..], search.bins[node.bin].price),
                (_, Some(surplus)) => (&surplus[..], 0.0),
                _ => break,
            };
            let column: Vec<f64> = self.inverse.chunks(rows).map(|row| worth(load, row)).collect();
            let (mut pivot, mut step) = (rows, f64::MAX);
            for (row, (&rate, level)) in column.iter().zip(&self.levels).enumerate() {
                if rate > 1e-7 && level / rate < step {
                    (pivot, step) = (row, level / rate);
                }
            }
            let Some(lead) = self.inverse.chunks(rows).nth(pivot) else { break };
            let lead: Vec<f64> = lead.iter().map(|it| it / column[pivot]).collect();
            subtract(&mut self.levels, step, &column);
            let gain = worth(load, &self.duals) - price;
            subtract(&mut self.duals, gain, &lead);
            for (row, &rate) in self.inverse.chunks_mut(rows).zip(&column).filter(|it| it.1.abs() > 1e-13) {
                search.spend(2 + rows / 8);
                subtract(row, rate, &lead);
            }
            self.inverse[pivot * rows..][..rows].copy_from_slice(&lead);
            self.levels[pivot] = step;
            self.columns.extend(core::mem::replace(&mut self.basis[pivot], node));
        }
        if self.columns.len() > MOST_COLUMNS {
            let duals = &self.duals;
            self.columns.retain(|it| worth(&it.load, duals) > 0.98 * search.bins[it.bin].price);
            self.columns.drain(..self.columns.len().saturating_sub(MOST_COLUMNS * 3 / 4));
        }
    }
}

fn subtract(from: &mut [f64], times: f64, amounts: &[f64]) {
    from.iter_mut().zip(amounts).for_each(|(from, amount)| *from -= times * amount);
}
