//! The terms by which an EC2NodeClass picks subnets, security groups, images and reservations.

use alloc::format;
use alloc::vec::Vec;

use super::common::labels;
use crate::base::remedy::Intent;
use crate::manifest::field::{Field, Keys, alternatives, keys};
use crate::manifest::model::SelectorTerm;
use crate::manifest::{guess, syntax};

const MOST_TERMS: usize = 30;
const MOST_TAGS: usize = 20;

/// The rules of one list of terms.
pub struct Terms {
    pub keys: Keys,
    /// A term needs one of these.
    selecting: Keys,
    /// These may have no other key beside them.
    alone: Keys,
    /// Whether one such term is refused. Most CRDs refuse a list only when every term is one.
    strict: bool,
    id_prefix: &'static str,
    /// Whether the id must be the whole text, and not just occur in it.
    exact_id: bool,
}

pub const SUBNETS: Terms = Terms {
    keys: keys!(id tags),
    selecting: keys!(id tags),
    alone: keys!(id),
    strict: false,
    id_prefix: "subnet-",
    exact_id: false,
};
pub const SECURITY_GROUPS: Terms = Terms {
    keys: keys!(id name tags),
    selecting: keys!(id name tags),
    alone: keys!(id name),
    id_prefix: "sg-",
    ..SUBNETS
};
pub const IMAGES_BETA: Terms =
    Terms { keys: keys!(id name owner tags), alone: keys!(id), id_prefix: "ami-", ..SECURITY_GROUPS };
pub const IMAGES: Terms = Terms {
    keys: keys!(alias id name owner tags ssmParameter),
    selecting: keys!(alias id name tags ssmParameter),
    alone: keys!(alias id),
    strict: true,
    ..IMAGES_BETA
};
pub const RESERVATIONS: Terms = Terms {
    keys: keys!(id tags ownerID instanceMatchCriteria),
    selecting: keys!(id tags instanceMatchCriteria),
    id_prefix: "cr-",
    exact_id: true,
    ..SUBNETS
};
const PLACEMENT_GROUP: Terms =
    Terms { keys: keys!(id name), selecting: keys!(id name), id_prefix: "pg-", ..RESERVATIONS };

impl Terms {
    pub fn read(&self, list: Field) -> Vec<SelectorTerm> {
        if list.is_present() && list.has_no_items() {
            list.fault("invalid-value", "is empty, but must have at least one term");
        }
        let terms = list.at_most(MOST_TERMS).list(|term| self.term(term));
        for key in self.alone {
            let crowded: Vec<_> =
                list.items().filter_map(|term| Some((term, self.crowd(term, key)?))).collect();
            if self.strict || crowded.len() == list.size() {
                crowded.into_iter().for_each(|(term, other)| refuse_crowd(term, key, other));
            }
        }
        terms
    }

    /// Another key of a term that has `key`.
    fn crowd(&self, term: Field, key: &'static str) -> Option<&'static str> {
        let mut others = self.keys.iter().copied().filter(|&other| other != key && other != "ssmParameter");
        others.find(|other| term.has(key) && term.has(other))
    }

    fn term(&self, term: Field) -> Option<SelectorTerm> {
        term.with_keys(self.keys).mapping()?;
        if !self.selecting.iter().any(|key| term.has(key)) {
            term.fault(
                "missing-field",
                &format!("selects nothing, but must have {}", alternatives(self.selecting)),
            );
        }
        let known = |key| self.keys.contains(&key).then(|| term.get(key));
        for field in keys!(owner ssmParameter).iter().filter_map(|key| known(key)) {
            field.str();
        }
        known("instanceMatchCriteria").and_then(|field| field.one_of(keys!(open targeted)));
        if let Some(owner) = known("ownerID") {
            check_form(owner, "an account id of 12 digits", |text| {
                text.len() == 12 && syntax::is_digits(text)
            });
        }
        check_form(term.get("id"), &format!("an id such as {}0123abcd", self.id_prefix), |id| self.is_id(id));
        Some(SelectorTerm {
            id: term.get("id").sym(),
            name: known("name").map(Field::sym).unwrap_or_default(),
            tags: known("tags").map(|tags| labels(check_tags(tags))).unwrap_or_default(),
            origin: term.origin(),
        })
    }

    fn is_id(&self, text: &str) -> bool {
        if self.exact_id {
            let rest = text.strip_prefix(self.id_prefix).unwrap_or_default();
            return !rest.is_empty() && rest.chars().all(syntax::is_lower_or_digit);
        }
        text.split(self.id_prefix).skip(1).any(|rest| rest.starts_with(syntax::is_lower_or_digit))
    }
}

pub fn placement_group(term: Field) -> Option<SelectorTerm> {
    if let Some(other) = PLACEMENT_GROUP.crowd(term, "id") {
        refuse_crowd(term, "id", other);
    }
    if term.get("name").str() == Some("") {
        term.get("name").invalid("a name");
    }
    PLACEMENT_GROUP.term(term)
}

fn refuse_crowd(term: Field, key: &'static str, other: &'static str) {
    // The pair is one fault, from whichever side it is seen.
    let (key, other) = if other == "id" { (other, key) } else { (key, other) };
    let field = term.get(other);
    field
        .fault("invalid-value", &format!("is set beside {key}, which must stand alone in its term"))
        .and_at(term.get(key).origin())
        .mended_by([field.remove(Intent::Dropped)]);
}

fn check_form(field: Field, expected: &str, is_valid: impl Fn(&str) -> bool) {
    match field.str().filter(|text| !is_valid(text)) {
        Some(text) if guess::is_placeholder(text) => field.cut_out(None),
        Some(_) => _ = field.invalid(expected),
        None => {}
    }
}

fn check_tags(tags: Field) -> Field {
    for (key, tag) in tags.at_most(MOST_TAGS).scalar_entries() {
        if key.is_empty() {
            tag.fault("invalid-value", "has an empty key");
        } else if tag.str() == Some("") {
            tag.invalid("a value, or * for any").mended_by([tag.set("*")]);
        }
    }
    tags
}
