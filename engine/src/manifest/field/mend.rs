//! Remedies that change one field.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Field, shorten};
use crate::base::remedy::{Change, Intent, Literal, Remedy, Spot};
use crate::manifest::document::PRIVATE;
use crate::manifest::object::{Step, path_text};
use crate::yaml::{Node, Scalar, Value};

fn slip(description: String, changes: impl IntoIterator<Item = Change>) -> Remedy {
    Remedy::new(Intent::Slip, description, changes)
}

impl<'a> Field<'a> {
    pub fn spot(self) -> Spot {
        if self.is_present() { Spot::at(self.origin()) } else { self.object.spot(&self.steps()) }
    }

    /// Of another key in the same mapping.
    pub fn beside(self, key: &'a str) -> Vec<Step<'a>> {
        let mut steps = self.steps();
        steps.pop();
        steps.push(Step::Key(key));
        steps
    }

    pub fn set(self, value: impl Into<Literal>) -> Remedy {
        let (value, key) = (value.into(), shorten(self.key()));
        let shown = shorten(&show(&value));
        let description = match self.node.map(|node| &node.value) {
            Some(Value::Scalar(_, old)) => format!("Change {} to {shown} in {key}.", shorten(old)),
            Some(_) => format!("Set {key} to {shown}."),
            None => format!("Add {key}: {shown}."),
        };
        slip(description, [Change::Set(self.spot(), value)])
    }

    pub fn rename(self, key: &str) -> Remedy {
        let description = format!("Rename {} to {key}.", shorten(self.key()));
        slip(description, [Change::Rename(self.spot(), key.into())])
    }

    pub fn remove(self, intent: Intent) -> Remedy {
        Remedy::new(intent, format!("Remove {}.", self.path()), [Change::Remove(self.spot())])
    }

    /// `target` ends with the key that it gets there.
    pub fn move_to(self, target: &[Step]) -> Remedy {
        let description = format!("Move {} to {}.", shorten(self.key()), path_text(target));
        // A move writes the keys that are missing on its way, but not the items.
        let unwritten =
            |&end: &usize| target[end].key().is_none() && self.object.find(&target[..=end]).is_none();
        let item = (0..target.len()).find(unwritten).map(|list| {
            let skeleton =
                target[list..].iter().rfold(Literal::bare("null"), |inner, step| match step.key() {
                    Some(key) => Literal::map([(key, inner)]),
                    None => Literal::list([inner]),
                });
            Change::Set(self.object.spot(&target[..list]), skeleton)
        });
        slip(description, item.into_iter().chain([Change::Move(self.spot(), self.object.spot(target))]))
    }

    /// Takes it away, and writes these values in its place.
    pub fn replace_with(self, values: Vec<(Vec<Step>, Literal)>) -> Remedy {
        let paths: Vec<String> = values.iter().map(|(steps, _)| path_text(steps)).collect();
        let description = format!("Replace {} with {}.", shorten(self.key()), paths.join(" and "));
        let writes = values.into_iter().map(|(steps, value)| Change::Set(self.object.spot(&steps), value));
        slip(description, writes.chain([Change::Remove(self.spot())]))
    }

    /// Moves its entries into the mapping at `target`, unless one would replace a value there.
    pub fn merge_into(self, target: &[Step<'a>], description: String) -> Option<Remedy> {
        let (own, there) = (self.node?.entries(), self.object.find(target)?);
        let fits = matches!(there.value, Value::Mapping(_)) && (1..=MOST_VALUES).contains(&own.len());
        if !fits || own.iter().any(|entry| there.get(&entry.key).is_some()) {
            return None;
        }
        // The mapping goes with its last entry.
        let to = self.object.spot(target);
        Some(slip(
            description,
            self.entries().map(|(key, value)| Change::Move(value.spot(), to.clone().key(key))),
        ))
    }

    /// Puts its entries where it stands itself.
    pub fn hoist(self) -> Option<Remedy> {
        let mut parent = self.steps();
        parent.pop();
        let description =
            format!("Write the entries of {} directly under {}.", shorten(self.key()), path_text(&parent));
        self.merge_into(&parent, description)
    }

    pub(super) fn quote(self, text: &str) -> Remedy {
        Remedy {
            description: format!("Quote {} in {}.", shorten(text), shorten(self.key())),
            ..self.set(text)
        }
    }

    pub(super) fn unquote(self, number: i64) -> Remedy {
        let description = format!("Write {} as the number {number}.", shorten(self.key()));
        Remedy { description, ..self.set(Literal::bare(number)) }
    }

    /// A mapping that lacks the dash of a list's item.
    pub(super) fn dash(self) -> Option<Remedy> {
        self.node?.entries().first()?;
        let description = format!("Make {} a list of one item.", shorten(self.key()));
        Some(slip(description, [Change::Wrap(self.spot())]))
    }

    /// A mapping whose entries were written as a list's items.
    pub(super) fn undash(self) -> Option<Remedy> {
        let mut entries: Vec<(String, Literal)> = Vec::new();
        let Literal::List(items) = literal(self.node?)? else { return None };
        for item in items {
            let more = match item {
                Literal::Map(more) => more,
                Literal::Text(text) => pairs(&text)?,
                _ => return None,
            };
            if more.iter().any(|(key, _)| entries.iter().any(|(earlier, _)| earlier == key)) {
                return None;
            }
            entries.extend(more);
        }
        let description = format!("Write {} as a mapping, without dashes.", shorten(self.key()));
        Some(slip(description, [Change::Set(self.spot(), Literal::Map(entries))]))
    }

    /// A list of one, in place of its item.
    pub(super) fn unlist(self) -> Option<Remedy> {
        match self.node?.items() {
            [Node { value: Value::Scalar(_, text), .. }] => Some(self.set(&**text)),
            _ => None,
        }
    }

    /// `a, b` in place of a list.
    pub(super) fn split_words(self) -> Option<Remedy> {
        let Value::Scalar(_, text) = &self.node?.value else { return None };
        let words = text.split([',', ' ']).filter(|word| !word.is_empty());
        (!text.is_empty() && !text.contains('\n')).then(|| self.set(Literal::list(words)))
    }

    /// `a=b` or `a:b` in place of a mapping.
    pub(super) fn split_pairs(self) -> Option<Remedy> {
        Some(self.set(Literal::Map(pairs(self.node?.as_str()?)?)))
    }
}

fn pairs(text: &str) -> Option<Vec<(String, Literal)>> {
    let pair = |word: &str| word.split_once(['=', ':']).map(|(key, value)| (key.into(), value.into()));
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    words.map(pair).collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty() && !text.contains('\n'))
}

/// More than this in one mapping or list is not worth writing out again.
const MOST_VALUES: usize = 100;

/// A value as it could be written again, unless it holds a null or may hold a secret.
pub fn literal(node: &Node) -> Option<Literal> {
    if node.items().len() + node.entries().len() > MOST_VALUES {
        return None;
    }
    Some(match &node.value {
        Value::Null => return None,
        Value::Scalar(Scalar::String, text) => Literal::from(&**text),
        Value::Scalar(_, text) => Literal::bare(text),
        Value::Sequence(items) => Literal::List(items.iter().map(literal).collect::<Option<_>>()?),
        Value::Mapping(entries) => {
            let public = entries.iter().map(|it| Some(it).filter(|it| !PRIVATE.contains(&&*it.key)));
            let written = public.map(|entry| Some((String::from(&*entry?.key), literal(&entry?.node)?)));
            Literal::Map(written.collect::<Option<_>>()?)
        }
    })
}

fn show(value: &Literal) -> String {
    match value {
        Literal::Text(text) | Literal::Bare(text) => text.clone(),
        Literal::List(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(", ")),
        Literal::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{key}: {}", show(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}
