//! Joins remedies that help only when all of them are applied.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::layout::Home;
use super::object::Object;
use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::remedy::{Change, Intent, Remedy};
use crate::base::text;

/// Each of the findings gets a copy of the whole.
const MOST_JOINED: usize = 40;
/// Up to this many remedies are each described.
const MOST_SENTENCES: usize = 3;

/// Keys of one mapping that belong in one other move as one: half a selector selects something else.
pub fn join_moves<'h>(homes: impl Iterator<Item = (&'h str, &'h mut Home)>) {
    let is_move = |change: &Change| matches!(change, Change::Move(..));
    let mut homes: Vec<_> = homes
        .filter(|(_, home)| home.remedy.as_ref().is_some_and(|it| it.changes.iter().any(is_move)))
        .collect();
    homes.order_by(|(_, left), (_, right)| left.phrase.cmp(&right.phrase));
    for group in homes.chunk_by_mut(|(_, left), (_, right)| left.phrase == right.phrase) {
        if !(2..=MOST_JOINED).contains(&group.len()) {
            continue;
        }
        let all = group.iter().flat_map(|(_, home)| &home.remedy).flat_map(|remedy| &remedy.changes);
        // Only the first has to write the list item that they all go into.
        let changes = all.enumerate().filter(|(index, change)| *index == 0 || is_move(change));
        let keys = text::and(group.iter().map(|(key, _)| key));
        let description = format!("Move {keys} to their place {}.", group[0].1.phrase);
        let remedy = Remedy::new(Intent::Slip, description, changes.map(|(_, change)| change.clone()));
        group.iter_mut().for_each(|(_, home)| home.remedy = Some(remedy.clone()));
    }
}

/// An object is refused until its last error is gone, so each first offers to mend all the plain slips.
pub fn join_errors(object: &Object) {
    let mut manifests = object.reader.manifests();
    let findings = &mut manifests.findings[object.earlier_findings..];
    let has_slip = |finding: &Finding| {
        finding.severity == Severity::Error
            && finding.remedies.first().is_some_and(|it| it.intent == Intent::Slip)
    };
    let mut slips: Vec<&Finding> = Vec::new();
    for finding in findings.iter().filter(|it| has_slip(it)).take(MOST_JOINED + 1) {
        // One misplaced block may account for several missing fields.
        let is_repeat = |other: &&Finding| {
            finding.code == "missing-field"
                && finding.origins.len() > 1
                && other.remedies[0].description == finding.remedies[0].description
        };
        if !slips.iter().any(is_repeat) {
            slips.push(finding);
        }
    }
    let count = slips.len();
    if !(2..=MOST_JOINED).contains(&count) {
        return;
    }
    let changes: Vec<Change> = slips.iter().flat_map(|it| it.remedies[0].changes.clone()).collect();
    let sentences: Vec<&str> = slips.iter().map(|it| &*it.remedies[0].description).collect();
    let in_full: Option<String> = (count <= MOST_SENTENCES).then(|| sentences.join(" "));
    for finding in findings.iter_mut().filter(|it| has_slip(it)) {
        let description = in_full.clone().unwrap_or_else(|| {
            let own = &finding.remedies[0].description;
            format!("{own} Mend the {} other slips in this {} too.", count - 1, object.kind)
        });
        finding.remedies.insert(0, Remedy::new(Intent::Slip, description, changes.clone()));
    }
}
