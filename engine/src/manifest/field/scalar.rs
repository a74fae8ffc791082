//! Reads a field as a string, a boolean, a number, a quantity or one of a few names.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::{Field, Judge, MAX_COUNT, alternatives, shorten};
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::remedy::Literal;
use crate::base::symbol::Sym;
use crate::manifest::guess;
use crate::yaml::{Scalar, Value};

impl<'a> Field<'a> {
    pub fn str(self) -> Option<&'a str> {
        match &self.node?.value {
            Value::Scalar(Scalar::String, text) => Some(text),
            Value::Scalar(_, text) => self
                .wrong_type(&format!("a string: quote it, as in {:?}", shorten(text)))
                .mended_with(|| Some(self.quote(text)))
                .none(),
            _ => self.text(),
        }
    }

    /// Any scalar, as written.
    pub fn text(self) -> Option<&'a str> {
        match &self.node?.value {
            Value::Scalar(_, text) => Some(text),
            _ => self.wrong_type("a string").mended_with(|| self.unlist()).none(),
        }
    }

    /// Empty if absent.
    pub fn sym(self) -> Sym {
        self.str().map(|text| self.intern(text)).unwrap_or_default()
    }

    /// A string that is not empty.
    pub fn name(self) -> Option<At<Sym>> {
        self.str().filter(|text| !text.is_empty()).map(|text| self.at(self.intern(text)))
    }

    pub fn required_name(self) -> Option<At<Sym>> {
        if self.required().str()?.is_empty() {
            self.fault("missing-field", "is required, but is empty");
        }
        self.name()
    }

    pub fn syms(self) -> Vec<Sym> {
        self.words().map(Self::sym).collect()
    }

    pub fn bool(self) -> Option<bool> {
        match self.node?.value {
            Value::Scalar(Scalar::Bool(flag), _) => Some(flag),
            _ => {
                let meant =
                    self.node?.as_str().and_then(|text| text.to_ascii_lowercase().parse::<bool>().ok());
                self.wrong_type("true or false, without quotes")
                    .mended_by(meant.map(|flag| self.set(Literal::bare(flag))))
                    .none()
            }
        }
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    /// Its origin, if it is `true`.
    pub fn flag(self) -> Option<Origin> {
        self.is_true().then(|| self.origin())
    }

    fn whole_number(self) -> Option<i64> {
        match self.node?.value {
            Value::Scalar(Scalar::Integer(number), _) => Some(number),
            // `2.0` reaches the API server as `2`.
            Value::Scalar(Scalar::Float(number), _) if number == (number as i64) as f64 => {
                Some(number as i64)
            }
            _ => None,
        }
    }

    pub fn integer(self, range: RangeInclusive<i64>) -> Option<i64> {
        self.ranged(range, false)
    }

    fn ranged(self, range: RangeInclusive<i64>, offer_bound: bool) -> Option<i64> {
        let Some(number) = self.whole_number() else {
            return match self.node?.as_str().and_then(|text| text.parse::<i64>().ok()) {
                Some(number) => {
                    self.wrong_type("an integer, without quotes").mended_by([self.unquote(number)]).none()
                }
                None => self.wrong_type("an integer").none(),
            };
        };
        let (least, most) = (*range.start(), *range.end());
        let expected = match number {
            _ if range.contains(&number) => return Some(number),
            _ if number < least && most == i64::from(MAX_COUNT) => format!("at least {least}"),
            _ => format!("from {least} to {most}"),
        };
        let bound = offer_bound.then(|| self.set(Literal::bare(number.clamp(least, most))));
        self.invalid(&expected).mended_by(bound).none()
    }

    pub fn within(self, least: u32, most: u32) -> Option<u32> {
        self.integer(least.into()..=most.into()).map(|number| number as u32)
    }

    /// As `within`, for a figure such as a weight, where one out of range means the nearest bound.
    pub fn on_scale(self, least: u32, most: u32) -> Option<u32> {
        self.ranged(least.into()..=most.into(), true).map(|number| number as u32)
    }

    pub fn count(self) -> Option<u32> {
        self.within(0, MAX_COUNT)
    }

    pub fn count_at(self) -> Option<At<u32>> {
        self.count().map(|count| self.at(count))
    }

    /// A quantity that is not negative.
    pub fn quantity(self) -> Option<Quantity> {
        let node = self.node?;
        let custom = self.object.is_custom() && self.has_schema();
        let quantity = match &node.value {
            Value::Scalar(Scalar::Integer(number), _) => Some(Quantity::units(*number)),
            Value::Scalar(Scalar::Float(_), text) if custom && self.whole_number().is_none() => {
                let expected = format!("an integer or a string: quote it, as in {:?}", shorten(text));
                return self.wrong_type(&expected).mended_with(|| Some(self.quote(text))).none();
            }
            Value::Scalar(Scalar::Float(_), text) => Quantity::parse(&text.replace('_', "")),
            Value::Scalar(Scalar::String, text) => Quantity::parse(if custom { text } else { text.trim() }),
            _ => None,
        };
        match quantity {
            // A CRD's pattern for a quantity lets a sign through.
            Some(quantity) if quantity < Quantity::ZERO => {
                self.judged_by(if custom { Judge::Dryfit } else { self.judge }).invalid("zero or more").none()
            }
            Some(quantity) => Some(quantity),
            None => self
                .mismatch("invalid-quantity", "a quantity such as 2, 500m, 512Mi or 1G")
                .mended_with(|| Some(self.set(guess::quantity(node.as_str()?)?)))
                .none(),
        }
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.str()?;
        let chosen = choices.iter().find(|(name, _)| *name == text);
        chosen
            .map(|&(_, value)| value)
            .or_else(|| self.none_of(text, choices.iter().map(|&(name, _)| name).collect()))
    }

    pub fn one_of(self, names: &[&str]) -> Option<&'a str> {
        // `enabled` and `disabled` invite a boolean.
        if let (Value::Scalar(Scalar::Bool(flag), _), ["enabled", "disabled"]) = (&self.node?.value, names) {
            let meant = names[usize::from(!flag)];
            return self.wrong_type(&alternatives(names)).mended_by([self.set(meant)]).none();
        }
        let text = self.str()?;
        if names.contains(&text) { Some(text) } else { self.none_of(text, names.into()) }
    }

    fn none_of<T>(self, text: &str, names: Vec<&str>) -> Option<T> {
        let meant = guess::choice(text, &names);
        let expected = match meant {
            Some(meant) if names.len() > 1 => format!("{}. Did you mean {meant}?", alternatives(&names)),
            _ => alternatives(&names),
        };
        self.invalid(&expected).mended_by(meant.map(|meant| self.set(meant.to_string()))).none()
    }
}
