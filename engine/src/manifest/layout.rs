//! Finds where in its object a field at the wrong depth belongs.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::field::{Field, Keys, keys};
use super::object::{Step, path_text};
use super::{guess, kinds};
use crate::base::remedy::Remedy;
use crate::base::text;
use crate::yaml::Value;

pub struct Home {
    /// It follows "It belongs".
    pub phrase: String,
    pub remedy: Option<Remedy>,
    /// The path that the remedy writes.
    pub target: String,
}

impl Home {
    pub fn described(phrase: &str) -> Self {
        Self { phrase: phrase.into(), remedy: None, target: String::new() }
    }

    pub fn at(field: Field, target: &[Step]) -> Self {
        let parent = &target[..target.len() - 1];
        let remedy = match field.object.find(target).map(|there| &there.value) {
            None | Some(Value::Null) => Some(field.move_to(target)),
            Some(_) => None,
        };
        Self { phrase: under(parent), remedy, target: path_text(target) }
    }
}

fn under(mapping: &[Step]) -> String {
    if mapping.is_empty() { "at the top level".into() } else { format!("under {}", path_text(mapping)) }
}

/// Keys that many mappings have, which say nothing about a distant one.
const COMMON: Keys = keys!(name kind apiVersion type key value values operator id tags status effect);
const FARTHEST: usize = 5;

/// A mapping that may hold the key.
struct Candidate<'a> {
    steps: Vec<Step<'a>>,
    /// Levels to travel, how many of them are upwards, and whether the mapping is yet to be written.
    rank: (usize, usize, bool),
    /// Whether each list on the way has an item that is plainly the one.
    certain: bool,
}

/// The nearest mapping that has such a key.
pub fn home<'a>(field: Field<'a>, key: &'a str) -> Option<Home> {
    let mut from = field.steps();
    from.pop();
    let reach = if COMMON.contains(&key) { 1 } else { FARTHEST };
    let mut candidates: Vec<Candidate> = kinds::mappings_with(field.object, key)
        .map(|path| candidate(field, &from, &path))
        .filter(|it| (1..=reach).contains(&it.rank.0))
        .collect();
    let best = candidates.iter().map(|it| it.rank).min()?;
    candidates.retain(|it| it.rank == best);
    let [Candidate { steps, certain: true, .. }] = &candidates[..] else {
        return Some(Home::described(&text::or(candidates.iter().map(|it| under(&it.steps)))));
    };
    let target = [&steps[..], &[Step::Key(key)]].concat();
    let mut home = Home::at(field, &target);
    if home.remedy.is_none() && COMMON.contains(&key) {
        return None;
    }
    if home.remedy.is_none()
        && matches!(key, "labels" | "annotations" | "nodeSelector" | "requests" | "limits")
    {
        home.remedy = field.merge_into(&target, format!("Move the entries of {key} to {}.", home.target));
    }
    Some(home)
}

/// `path` has `*` for an item of a list.
fn candidate<'a>(field: Field<'a>, from: &[Step<'a>], path: &[&'static str]) -> Candidate<'a> {
    let same = |(step, name): &(&Step, &&str)| step.key().unwrap_or("*") == **name;
    let shared = from.iter().zip(path).take_while(same).count();
    let (mut steps, mut certain) = (from[..shared].to_vec(), true);
    for &name in &path[shared..] {
        if name != "*" {
            steps.push(Step::Key(name));
            continue;
        }
        // A line that lost its indentation follows the item that it was part of.
        let items = field.object.find(&steps).map_or(&[][..], |list| list.items());
        let follows =
            items.last().zip(field.node()).is_some_and(|(last, own)| last.extent.end <= own.extent.start);
        let is_list =
            field.object.find(&steps).is_none_or(|list| list.entries().is_empty() && list.as_str().is_none());
        certain &= is_list && (items.len() <= 1 || follows);
        steps.push(Step::Index(items.len().saturating_sub(1)));
    }
    let levels = |steps: &[Step]| steps[shared..].iter().filter_map(|step| step.key()).count();
    let rank = (levels(from) + levels(&steps), levels(from), field.object.find(&steps).is_none());
    Candidate { steps, rank, certain }
}

/// The map of labels, tags or resources that a lone entry beside it fell out of.
pub fn map_for<'a>(field: Field<'a>, key: &'a str, known: Keys) -> Option<Home> {
    let Value::Scalar(_, value) = &field.node()?.value else { return None };
    let has = |name| known.contains(&name);
    let map = if has("matchLabels") {
        "matchLabels"
    } else if has("labels") && field.steps().iter().rev().nth(1) == Some(&Step::Key("metadata")) {
        // The last of the two that is written above it, unless the key is one of Karpenter's annotations.
        let start = |name| field.object.find(&field.beside(name)).map(|node| node.extent.start);
        let above =
            |name| start(name).filter(|&start| field.node().is_some_and(|own| start < own.extent.start));
        if key.starts_with("karpenter.sh/do-not-") || above("annotations") > above("labels") {
            "annotations"
        } else {
            "labels"
        }
    } else if has("tags") && has("id") && !field.object.is_scenario() {
        "tags"
    } else if guess::quantity(value).is_none() {
        return None;
    } else if has("requests") {
        if key.contains('/') { "limits" } else { "requests" }
    } else if known == ["resources"] {
        "resources"
    } else {
        return None;
    };
    Some(Home::at(field, &[&field.beside(map)[..], &[Step::Key(key)]].concat()))
}
