//! What Karpenter knows about one label key.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::base::order::{Order, position};
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{Expression, Operator};

/// A finite set of values, or everything but a finite set, within optional integer bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// Sorted. The allowed values or, if `open`, the excluded ones.
    values: Arc<[Sym]>,
    open: bool,
    /// Inclusive, and only when `open`.
    pub at_least: Option<i64>,
    pub at_most: Option<i64>,
    /// 0 if unset.
    pub min_values: u32,
}

impl Constraint {
    pub fn one_of(values: impl IntoIterator<Item = Sym>) -> Self {
        let mut values: Vec<Sym> = values.into_iter().collect();
        values.order();
        values.dedup();
        Self { values: values.into(), open: false, at_least: None, at_most: None, min_values: 0 }
    }

    pub fn exactly(value: Sym) -> Self {
        Self { values: Arc::new([value]), open: false, at_least: None, at_most: None, min_values: 0 }
    }

    pub fn none_of(values: impl IntoIterator<Item = Sym>) -> Self {
        Self { open: true, ..Self::one_of(values) }
    }

    pub fn absent() -> Self {
        Self::one_of([])
    }

    pub fn any() -> Self {
        Self { open: true, ..Self::absent() }
    }

    pub fn from_expression(expression: &Expression, symbols: &Symbols) -> Self {
        let listed = || Self::one_of(expression.values.iter().map(|value| value.value));
        let bound = expression.values.first().and_then(|value| symbols.integer(value.value));
        let at_least = |at_least: Option<i64>| match at_least {
            Some(_) => Self { at_least, ..Self::any() },
            None => Self::absent(),
        };
        let at_most = |at_most: Option<i64>| match at_most {
            Some(_) => Self { at_most, ..Self::any() },
            None => Self::absent(),
        };
        let constraint = match expression.operator {
            Operator::In => listed(),
            Operator::NotIn => Self { open: true, ..listed() },
            Operator::Exists => Self::any(),
            Operator::DoesNotExist => Self::absent(),
            Operator::Gt => at_least(bound.and_then(|bound| bound.checked_add(1))),
            Operator::Gte => at_least(bound),
            Operator::Lt => at_most(bound.and_then(|bound| bound.checked_sub(1))),
            Operator::Lte => at_most(bound),
        };
        Self { min_values: expression.min_values.map_or(0, |count| count.value), ..constraint }
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The values that it names: allowed ones or, if it is open, excluded ones.
    pub fn named(&self) -> &[Sym] {
        &self.values
    }

    #[inline(always)]
    pub fn single(&self) -> Option<Sym> {
        match *self.values {
            [value] if !self.open => Some(value),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        !self.open && self.values.is_empty()
    }

    /// NotIn or DoesNotExist, which a node without the label satisfies. Karpenter cannot tell a
    /// contradiction from DoesNotExist, so that is negative too.
    pub fn is_negative(&self) -> bool {
        self.open != self.values.is_empty()
    }

    pub fn allows(&self, value: Sym, symbols: &Symbols) -> bool {
        let named = position(&self.values, value.index(), |it| it.index()).is_ok();
        named != self.open && (!self.open || self.in_bounds(value, symbols))
    }

    fn allows_any(&self, values: &[Sym], symbols: &Symbols) -> bool {
        for &value in values {
            if self.allows(value, symbols) {
                return true;
            }
        }
        false
    }

    /// Whether a label with these values, or with none, satisfies it.
    pub fn accepts(&self, values: &[Sym], symbols: &Symbols) -> bool {
        self.allows_any(values, symbols) || (values.is_empty() && self.is_negative())
    }

    fn in_bounds(&self, value: Sym, symbols: &Symbols) -> bool {
        if self.at_least.is_none() && self.at_most.is_none() {
            return true;
        }
        let range = self.at_least.unwrap_or(i64::MIN)..=self.at_most.unwrap_or(i64::MAX);
        symbols.integer(value).is_some_and(|number| range.contains(&number))
    }

    /// The tighter bounds, unless they cross.
    fn common_bounds(&self, other: &Self) -> Option<(Option<i64>, Option<i64>)> {
        let low = self.at_least.max(other.at_least);
        let high = self.at_most.into_iter().chain(other.at_most).min();
        low.zip(high).is_none_or(|(low, high)| low <= high).then_some((low, high))
    }

    /// Whether the two share a value, or are both negative.
    pub fn agrees(&self, other: &Self, symbols: &Symbols) -> bool {
        let shared = match (self.open, other.open) {
            (true, true) => self.common_bounds(other).is_some(),
            (false, _) => other.allows_any(&self.values, symbols),
            (true, false) => self.allows_any(&other.values, symbols),
        };
        shared || (self.is_negative() && other.is_negative())
    }

    /// Whether intersecting with `other` would change nothing. It saves building the result.
    pub fn is_within(&self, other: &Self, symbols: &Symbols) -> bool {
        other.min_values <= self.min_values
            && if self.open {
                self.intersection(other, symbols) == *self
            } else {
                self.values.iter().all(|&value| other.allows(value, symbols))
            }
    }

    pub fn intersection(&self, other: &Self, symbols: &Symbols) -> Self {
        let keep = |finite: &Self, filter: &Self| {
            Self::one_of(finite.values.iter().copied().filter(|&value| filter.allows(value, symbols)))
        };
        let both = match (self.open, other.open, self.common_bounds(other)) {
            (false, _, _) => keep(self, other),
            (true, false, _) => keep(other, self),
            (true, true, None) => Self::absent(),
            (true, true, Some((at_least, at_most))) => {
                let range = Self { at_least, at_most, ..Self::any() };
                let excluded = self.values.iter().chain(other.values.iter()).copied();
                let values = Self::one_of(excluded.filter(|&value| range.in_bounds(value, symbols))).values;
                Self { values, ..range }
            }
        };
        Self { min_values: self.min_values.max(other.min_values), ..both }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::origin::{At, Origin};
    use Operator::*;

    const VALUES: [&str; 6] = ["1", "2", "3", "4", "a", "b"];

    fn constraint(symbols: &mut Symbols, operator: Operator, values: &[&str]) -> Constraint {
        let values = values.iter().map(|value| At::assumed(symbols.intern(value))).collect();
        let expression =
            Expression { key: At::default(), operator, values, min_values: None, origin: Origin::NONE };
        Constraint::from_expression(&expression, symbols)
    }

    fn samples(symbols: &mut Symbols) -> Vec<Constraint> {
        let table: [(Operator, &[&str]); 10] = [
            (In, &["a"]),
            (In, &["2", "b"]),
            (NotIn, &["a"]),
            (NotIn, &["2", "3"]),
            (Exists, &[]),
            (DoesNotExist, &[]),
            (Gt, &["2"]),
            (Lt, &["3"]),
            (Gte, &["2"]),
            (Lte, &["3"]),
        ];
        table.iter().map(|(operator, values)| constraint(symbols, *operator, values)).collect()
    }

    #[test]
    fn an_intersection_allows_what_both_allow() {
        let mut symbols = Symbols::default();
        let values = VALUES.map(|value| symbols.intern(value));
        let samples = samples(&mut symbols);
        for a in &samples {
            for b in &samples {
                let both = a.intersection(b, &symbols);
                assert_eq!(both, b.intersection(a, &symbols));
                assert_eq!(a.is_within(b, &symbols), both == *a, "{a:?} {b:?}");
                for value in values {
                    let expected = a.allows(value, &symbols) && b.allows(value, &symbols);
                    assert_eq!(both.allows(value, &symbols), expected, "{a:?} {b:?}");
                }
            }
        }
    }

    #[test]
    fn gt_and_lt_exclude_their_ends_and_all_text() {
        let mut symbols = Symbols::default();
        let values = VALUES.map(|value| symbols.intern(value));
        let (above, below) = (constraint(&mut symbols, Gt, &["1"]), constraint(&mut symbols, Lt, &["4"]));
        let both = above.intersection(&below, &symbols);
        assert_eq!(
            values.map(|value| both.allows(value, &symbols)),
            [false, true, true, false, false, false]
        );
    }

    #[test]
    fn a_contradiction_is_negative_and_so_agrees_with_not_in() {
        let mut symbols = Symbols::default();
        let (a, b) = (constraint(&mut symbols, In, &["a"]), constraint(&mut symbols, In, &["b"]));
        let not_a = constraint(&mut symbols, NotIn, &["a"]);
        let contradiction = a.intersection(&b, &symbols);
        assert!(!a.agrees(&b, &symbols));
        assert!(contradiction.agrees(&not_a, &symbols));
        assert!(!contradiction.agrees(&Constraint::any(), &symbols));
    }

    #[test]
    fn a_bound_is_negative_only_while_it_excludes_a_value_within_it() {
        let mut symbols = Symbols::default();
        let above = constraint(&mut symbols, Gt, &["2"]);
        let (inside, outside) =
            (constraint(&mut symbols, NotIn, &["3"]), constraint(&mut symbols, NotIn, &["1"]));
        assert!(above.intersection(&inside, &symbols).is_negative());
        assert!(!above.intersection(&outside, &symbols).is_negative());
    }
}
