//! The most valuable load of one node.

use alloc::vec::Vec;

use super::{Item, Load, MOST_RESOURCES, PLENTY, Search, Size, dot, whole};
use crate::base::order::Order;

/// Relative differences below this are rounding.
const TINY: f64 = 1e-9;

struct Piece<'a> {
    item: &'a Item,
    at: usize,
    value: f64,
    most: f64,
    /// Of the node, for each resource.
    shares: Size,
    /// Its value less the rent of its shares.
    gain: f64,
    /// In the answer that allows fractions.
    fraction: f64,
    taken: f64,
}

pub struct Sack<'a, 'b> {
    search: &'a mut Search<'b>,
    pieces: Vec<Piece<'a>>,
    left: Size,
    value: f64,
    /// What all of each resource is worth.
    pub rents: Size,
    /// No load is worth more. It holds for any rents, so also where the simplex method has strayed.
    pub ceiling: f64,
}

impl<'a, 'b> Sack<'a, 'b> {
    /// Solves the problem with fractions allowed. If `fluid`, items are also endless and of any size.
    pub fn new(
        search: &'a mut Search<'b>,
        bin: usize,
        items: &'a [Item],
        values: &[f64],
        fluid: bool,
    ) -> Self {
        let (bin, mut pieces) = (&search.bins[bin], Vec::with_capacity(items.len()));
        for (at, (item, &value)) in items.iter().zip(values).enumerate() {
            if value <= 0.0 || item.count == 0.0 || !bin.wishes.contains(item.wish) {
                continue;
            }
            let flows =
                fluid && item.size.iter().zip(bin.room).all(|(&size, room)| size == 0.0 || room > 0.0);
            let most = if flows { PLENTY } else { search.takes(item, &bin.room, item.count) };
            if most > 0.0 {
                let mut shares = Size::default();
                (0..search.resources).for_each(|it| shares[it] = item.size[it] / bin.room[it].max(1.0));
                pieces.push(Piece { item, at, value, most, shares, gain: 0.0, fraction: 0.0, taken: 0.0 });
            }
        }
        search.spend(20 + items.len() + 4 * pieces.len());
        let mut sack =
            Self { search, pieces, left: bin.room, value: 0.0, rents: Size::default(), ceiling: 0.0 };
        sack.relax();
        sack.rents = sack.rents.map(|rent| rent.max(0.0));
        sack.ceiling = sack.rents.iter().sum();
        for piece in &mut sack.pieces {
            piece.gain = piece.value - dot(&sack.rents, &piece.shares);
            sack.ceiling += piece.gain.max(0.0) * piece.most;
        }
        sack
    }

    /// The simplex method with bounded variables. Each resource has a row, and at first its slack.
    fn relax(&mut self) {
        let (rows, count) = (self.search.resources, self.pieces.len());
        let unit = |row: usize| core::array::from_fn(|it| f64::from(it == row));
        let mut inverse: [Size; MOST_RESOURCES] = core::array::from_fn(unit);
        let (mut basis, mut levels) = ([usize::MAX; MOST_RESOURCES], [1.0; MOST_RESOURCES]);
        // In the meantime, `gain` is what makes the gains of pieces comparable.
        self.pieces.iter_mut().for_each(|it| it.gain = 1.0 / it.value);
        for _ in 0..20 + 4 * count {
            self.search.spend(10 + count);
            let slack = (0..rows).find(|&row| self.rents[row] < -TINY);
            let (mut entering, mut best) = (usize::MAX, TINY);
            for (at, piece) in self.pieces.iter().enumerate() {
                let gain = 1.0 - dot(&self.rents[..rows], &piece.shares) * piece.gain;
                // Of equal gains, the denser goes first.
                let urge = if piece.fraction > 0.0 { -gain } else { gain };
                if urge > best {
                    (entering, best) = (at, urge);
                }
            }
            let (shares, value, most, start) = match (slack, self.pieces.get(entering)) {
                (Some(row), _) => (unit(row), 0.0, f64::MAX, 0.0),
                (_, Some(piece)) => (piece.shares, piece.value, piece.most, piece.fraction),
                _ => break,
            };
            entering = if slack.is_some() { usize::MAX } else { entering };
            let (sign, mut column) = (if start > 0.0 { -1.0 } else { 1.0 }, Size::default());
            let (mut leaving, mut step) = (None, most);
            for row in 0..rows {
                column[row] = dot(&inverse[row][..rows], &shares);
                let (rate, top) =
                    (sign * column[row], self.pieces.get(basis[row]).map_or(f64::MAX, |it| it.most));
                let end = if rate > 0.0 { 0.0 } else { top };
                if rate.abs() > TINY && (levels[row] - end) / rate < step {
                    (leaving, step) = (Some((row, end)), (levels[row] - end) / rate);
                }
            }
            (0..rows).for_each(|row| levels[row] -= sign * step * column[row]);
            let (settled, level) = match leaving {
                None => (entering, most - start),
                Some((pivot, end)) => {
                    let gain = value - dot(&self.rents, &shares);
                    let lead = inverse[pivot].map(|it| it / column[pivot]);
                    for row in 0..rows {
                        (0..rows).for_each(|it| inverse[row][it] -= column[row] * lead[it]);
                        self.rents[row] += gain * lead[row];
                    }
                    (inverse[pivot], levels[pivot]) = (lead, start + sign * step);
                    (core::mem::replace(&mut basis[pivot], entering), end)
                }
            };
            self.pieces.get_mut(settled).into_iter().for_each(|it| it.fraction = level);
        }
        for (at, level) in basis.into_iter().zip(levels) {
            self.pieces.get_mut(at).into_iter().for_each(|it| it.fraction = level);
        }
    }

    pub fn fractions(&self) -> Load {
        self.load(|piece| piece.fraction)
    }

    fn load(&self, count: fn(&Piece) -> f64) -> Load {
        self.pieces.iter().map(|piece| (piece.at, count(piece))).filter(|&(_, count)| count > TINY).collect()
    }

    fn takes(&self, at: usize) -> f64 {
        let piece = &self.pieces[at];
        self.search.takes(piece.item, &self.left, piece.most - piece.taken)
    }

    fn put(&mut self, at: usize, count: f64) {
        let piece = &mut self.pieces[at];
        piece.taken += count;
        self.value += piece.value * count;
        self.search.put(piece.item, count, &mut self.left);
    }

    /// Adds whatever is worth most until nothing fits. With `wild`, the first is any one that fits.
    fn top_up(&mut self, changes: &mut Load, mut wild: bool) {
        let mut fitting: Vec<usize> = (0..self.pieces.len()).collect();
        loop {
            self.search.spend(4 + fitting.len());
            let (mut best, mut most) = ((0, 0.0), 0.0);
            fitting.retain(|&at| {
                let count = self.takes(at);
                if count * self.pieces[at].value > most {
                    (best, most) = ((at, count), count * self.pieces[at].value);
                }
                count > 0.0
            });
            if fitting.is_empty() {
                return;
            }
            if core::mem::take(&mut wild) {
                let at = fitting[self.search.draw_below(fitting.len())];
                best = (at, 1.0 + whole(self.search.draw() * self.takes(at)));
            }
            self.put(best.0, best.1);
            changes.push(best);
        }
    }

    /// Rounds the fractions down, and then tries so many exchanges.
    pub fn fill(mut self, exchanges: usize) -> Load {
        let mut changes = Load::new();
        for at in 0..self.pieces.len() {
            self.put(at, self.takes(at).min(whole(self.pieces[at].fraction + 1e-6)));
        }
        self.top_up(&mut changes, false);
        let mut held = Vec::new();
        for _ in 0..exchanges {
            let before = self.value;
            held.clear();
            held.extend((0..self.pieces.len()).filter(|&at| self.pieces[at].taken > 0.0));
            if before >= 0.9995 * self.ceiling || held.is_empty() {
                break;
            }
            changes.clear();
            for _ in 0..=self.search.draw_below(3) {
                let at = held[self.search.draw_below(held.len())];
                let count =
                    -self.pieces[at].taken.min(1.0 + whole(4.0 * self.search.draw() * self.search.draw()));
                self.put(at, count);
                changes.push((at, count));
            }
            self.top_up(&mut changes, true);
            if self.value < before {
                changes.iter().for_each(|&(at, count)| self.put(at, -count));
            }
        }
        let load = self.load(|piece| piece.taken);
        (0..self.pieces.len()).for_each(|at| self.put(at, -self.pieces[at].taken));
        load
    }

    /// Tries every load that could be worth more than `floor`. If the steps suffice, that gives the best
    /// of them and a lower ceiling. Otherwise it gives the fractions.
    pub fn exhaust(&mut self, floor: f64, mut steps: usize) -> Load {
        self.pieces.order_by(|a, b| b.gain.total_cmp(&a.gain));
        let (mut best, budget) = ((floor, Load::new()), steps);
        let finished = self.branch(0, self.ceiling, &mut best, &mut steps);
        self.search.spend(3 * (budget - steps));
        if finished.is_none() {
            return self.fractions();
        }
        self.ceiling = best.0;
        best.1
    }

    /// `ceiling` is less by the gain that the choices so far have given up.
    fn branch(&mut self, at: usize, ceiling: f64, best: &mut (f64, Load), steps: &mut usize) -> Option<()> {
        let Some(&Piece { gain, most, .. }) = self.pieces.get(at) else {
            if self.value > best.0 {
                *best = (self.value, self.load(|piece| piece.taken));
            }
            return Some(());
        };
        for count in (0..=self.takes(at) as u32).rev().map(f64::from) {
            *steps = steps.checked_sub(1)?;
            let ceiling = ceiling - gain.max(0.0) * most + gain * count;
            if ceiling > best.0 {
                self.put(at, count);
                let finished = self.branch(at + 1, ceiling, best, steps);
                self.put(at, -count);
                finished?;
            }
        }
        Some(())
    }
}
