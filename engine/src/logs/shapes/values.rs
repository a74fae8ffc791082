//! Resources, requirements and taints, as Karpenter prints them.

use alloc::vec::Vec;

use super::cursor::Cursor;
use crate::base::quantity::Quantity;
use crate::logs::message::{Amounts, Requirement, Taint};
use crate::manifest::model::{Effect, Operator};

/// Of any list. It is well above what Karpenter prints.
pub const MOST_ITEMS: usize = 128;

const OPERATORS: [(&str, Operator); 4] = [
    (" In [", Operator::In),
    (" NotIn [", Operator::NotIn),
    (" Exists", Operator::Exists),
    (" DoesNotExist", Operator::DoesNotExist),
];
const BOUNDS: [(&str, Operator); 4] =
    [(" >=", Operator::Gte), (" <=", Operator::Lte), (" >", Operator::Gt), (" <", Operator::Lt)];
const EFFECTS: [(&str, Effect); 3] = [
    (":NoSchedule", Effect::NoSchedule),
    (":PreferNoSchedule", Effect::PreferNoSchedule),
    (":NoExecute", Effect::NoExecute),
];

/// `{"cpu":"1","pods":"2"}`
pub fn amounts(cursor: &mut Cursor) -> Option<Amounts> {
    let signs = |cursor: &mut Cursor| while ["\"", " ", ",", ":"].iter().any(|it| cursor.eat(it)) {};
    cursor.attempt(|cursor| {
        cursor.need("{")?;
        let mut amounts = Vec::new();
        while amounts.len() < MOST_ITEMS {
            signs(cursor);
            if cursor.eat("}") {
                return Some(amounts);
            }
            let resource = cursor.word()?;
            signs(cursor);
            amounts.push((resource.into(), Quantity::parse(cursor.word()?).filter(|it| it.0 >= 0)?));
        }
        None
    })
}

/// `key In [a b and 3 others] >2 minValues 2`
pub fn requirement(cursor: &mut Cursor) -> Option<Requirement> {
    cursor.attempt(|cursor| {
        let (key, operator) = (cursor.word()?.into(), cursor.choose(&OPERATORS)?);
        let (mut values, mut others, mut bounds) = (Vec::new(), 0, Vec::new());
        while matches!(operator, Operator::In | Operator::NotIn) && !cursor.eat("]") {
            (values.len() < MOST_ITEMS).then_some(())?;
            cursor.eat(" ");
            let more = cursor.attempt(|it| {
                it.need("and ")?;
                it.number().filter(|_| it.eat(" others"))
            });
            match more {
                Some(count) => others = count,
                None if cursor.rest().starts_with(']') => values.push("".into()),
                None => values.push(cursor.word()?.into()),
            }
        }
        while let Some(bound) = cursor.choose(&BOUNDS).filter(|_| bounds.len() < 2) {
            bounds.push((bound, cursor.number()?));
        }
        let min_values = if cursor.eat(" minValues ") { Some(cursor.number()?) } else { None };
        // Its bounds may be what was cut off.
        let is_cut = operator == Operator::Exists && bounds.is_empty() && matches!(cursor.rest(), "" | " ");
        (!is_cut).then_some(Requirement { key, operator, values, others, bounds, min_values })
    })
}

pub fn requirements(cursor: &mut Cursor) -> Vec<Requirement> {
    // More always follows the list, so a number that ends the line has probably lost digits.
    let whole = |cursor: &mut Cursor| {
        let found = requirement(cursor)?;
        let ends_in_number = !found.bounds.is_empty() || found.min_values.is_some();
        (!ends_in_number || !cursor.rest().trim().is_empty()).then_some(found)
    };
    let mut all: Vec<Requirement> = cursor.attempt(whole).into_iter().collect();
    while let Some(next) = cursor.attempt(|it| it.need(", ").and_then(|()| whole(it))) {
        all.extend((all.len() < MOST_ITEMS).then_some(next));
    }
    all
}

/// `key=value:Effect`
pub fn taint(cursor: &mut Cursor) -> Option<Taint> {
    cursor.attempt(|cursor| {
        let key = cursor.word()?.into();
        let value = cursor.eat("=").then(|| cursor.word()).flatten().unwrap_or_default().into();
        Some(Taint { key, value, effect: Some(cursor.choose(&EFFECTS)?) })
    })
}
