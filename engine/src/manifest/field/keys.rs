//! Checks a mapping's keys, since a field that is misspelt or misplaced is otherwise silently lost.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Field, alternatives};
use crate::base::finding::Severity;
use crate::base::spelling;
use crate::manifest::layout::{self, Home};
use crate::manifest::object::{MOST_GUESSES, path_text, sentence};
use crate::manifest::{guess, migration, together};
use crate::yaml::Node;

pub type Keys = &'static [&'static str];

macro_rules! keys {
    ($($key:ident)*) => { &[$(stringify!($key)),*] as &[&str] };
}
pub(in crate::manifest) use keys;

/// Up to this many keys are listed when none is near.
const SHORT_LIST: usize = 8;

/// What an unknown key was meant to be.
enum Meaning {
    Misspelt(&'static str),
    Misplaced(Home),
}

impl<'a> Field<'a> {
    pub fn with_keys(self, known: Keys) -> Self {
        if self.mapping().is_some_and(|node| node.entries().iter().any(|entry| !known.contains(&&*entry.key)))
        {
            let free = self.free_keys(known);
            let mut strays = self.entries().filter(|(key, _)| !known.contains(key));
            let guessed = if self.object.is_swamped() { 0 } else { MOST_GUESSES };
            let mut first: Vec<_> = strays
                .by_ref()
                .take(guessed)
                .map(|(key, it)| (key, it, it.meaning(key, known, &free)))
                .collect();
            together::join_moves(first.iter_mut().filter_map(|(key, _, meaning)| match meaning {
                Some(Meaning::Misplaced(home)) => Some((*key, home)),
                _ => None,
            }));
            first.into_iter().for_each(|(_, field, meaning)| field.report_key(meaning, known));
            strays.for_each(|(_, field)| field.report_key(None, known));
        }
        self
    }

    /// For a mapping with many keys that do not matter: reports only slips for those that do.
    pub fn with_near_keys(self, known: Keys) -> Self {
        for (key, field) in self.entries().filter(|(key, _)| !known.contains(key)) {
            if let Some(nearest) = spelling::nearest(key, known.iter().copied()) {
                field.report_key(Some(Meaning::Misspelt(nearest)), known);
            }
        }
        self
    }

    /// Reports those of `strays` that slipped into `blocks`: mappings, or lists of them, that are not read.
    pub fn unread(self, blocks: Keys, strays: Keys) {
        let has_stray = |node: &Node| node.entries().iter().any(|entry| strays.contains(&&*entry.key));
        for entry in self.node.filter(|_| !self.object.is_live()).map_or(&[][..], Node::entries) {
            if !blocks.contains(&&*entry.key)
                || !(has_stray(&entry.node) || entry.node.items().iter().any(has_stray))
            {
                continue;
            }
            let block = self.get(&entry.key);
            let mappings = if entry.node.items().is_empty() { [block].into() } else { block.list(Some) };
            for (key, field) in
                mappings.into_iter().flat_map(Self::entries).filter(|(key, _)| strays.contains(key))
            {
                field.report_key(layout::home(field, key).map(Meaning::Misplaced), &[]);
            }
        }
    }

    /// Those of `known` that the mapping lacks, and that another key could thus be renamed to.
    fn free_keys(self, known: Keys) -> Vec<&'static str> {
        known.iter().copied().filter(|key| self.node.is_some_and(|node| node.get(key).is_none())).collect()
    }

    fn meaning(self, key: &'a str, known: Keys, free: &[&'static str]) -> Option<Meaning> {
        let near =
            |names: &[&'static str]| spelling::nearest(key, names.iter().copied()).map(Meaning::Misspelt);
        if let Some(meaning) = migration::home(self, key).map(Meaning::Misplaced).or_else(|| near(free)) {
            return Some(meaning);
        }
        let home = layout::home(self, key);
        if self.object.is_live() || home.as_ref().is_some_and(|home| home.remedy.is_some()) {
            return home.map(Meaning::Misplaced).or_else(|| near(known));
        }
        (guess::longer_or_shorter(key, free).map(Meaning::Misspelt))
            .or_else(|| near(known))
            .or_else(|| layout::map_for(self, key, known).or(home).map(Meaning::Misplaced))
    }

    fn report_key(self, meaning: Option<Meaning>, known: Keys) {
        let object = self.object;
        if self.has_unknown_key() {
            return;
        }
        let (code, advice) = match &meaning {
            Some(Meaning::Misplaced(home)) => ("misplaced-field", format!(". It belongs {}", home.phrase)),
            Some(Meaning::Misspelt(name)) => ("unknown-field", format!(". Did you mean {name}?")),
            // An API server took it, so it is a field of a newer release and no mistake.
            None if object.is_live() => return,
            // Another project's kind may add fields of its own to a pod's.
            None if object.version.is_empty() => return,
            None if (1..=SHORT_LIST).contains(&known.len()) || object.is_scenario() => {
                ("unknown-field", format!(". Expected {}", alternatives(known)))
            }
            None => ("unknown-field", String::new()),
        };
        let problem = sentence(&format!("is not a known field there{advice}"));
        let reported = if object.is_scenario() {
            self.fault(code, &format!("is not a known field{advice}"))
        } else if self.has_schema() {
            let outcome = format!(
                "Under kubectl's strict validation the API server refuses the {}; from other clients it drops \
                 the field, as this plan does",
                object.kind
            );
            self.remark(Severity::Warning, code, &format!("{problem} {outcome}"))
        } else {
            self.remark(Severity::Warning, code, &format!("{problem} It is ignored"))
        };
        let (remedy, target) = match meaning {
            Some(Meaning::Misspelt(name)) => {
                let target = self.beside(name);
                (object.find(&target).is_none().then(|| self.rename(name)), path_text(&target))
            }
            Some(Meaning::Misplaced(home)) => {
                migration::await_class(self, reported.index);
                (home.remedy, home.target)
            }
            None => return,
        };
        if let Some(remedy) = &remedy {
            object.gaps.borrow_mut().fill(target, self.origin(), remedy.clone());
        }
        reported.mended_by(remedy);
    }
}
