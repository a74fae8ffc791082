//! Reads objects of every API version into one model.
//!
//! `document` finds the objects in a text and `dispatch` tells their kinds. Each reader in `kinds`
//! walks its object through `field`, which checks types and records origins. `guess`, `layout` and
//! `migration` work out what a wrong value or key was meant to be.

pub mod applied;
mod broken;
mod dispatch;
mod document;
mod field;
pub mod fragment;
mod gaps;
mod guess;
pub mod kinds;
mod layout;
mod migration;
pub mod model;
mod object;
mod operators;
mod remarks;
mod syntax;
#[cfg(test)]
mod tests;
mod together;
mod unknown;

use alloc::vec::Vec;
use core::cell::RefCell;

pub use self::dispatch::{EXPORTED_MESSAGE, Seen, UNMODELLED, known_kind};
use self::model::Manifests;
use self::object::{Reader, State};
pub use self::object::{Step, path_text};
pub use self::unknown::how_to_fill;
use crate::base::finding::Finding;
use crate::base::origin::Source;
use crate::base::symbol::Symbols;
use crate::limits;

/// Reads every object of `sources`. What cannot be read becomes a finding, and the rest still counts.
/// `namespace` is that of objects that name none. The manifests' symbols are added to `symbols`.
pub fn read(sources: &[Source], namespace: &str, symbols: Symbols) -> Manifests {
    read_observed(sources, namespace, symbols, &|_| {})
}

/// As [`read`], with the well-known keys spelt as the input's pools have them.
pub fn read_afresh(sources: &[Source], namespace: &str, observer: &dyn Fn(Seen)) -> Manifests {
    // Every node of Auto Mode has this label, so a dump is seldom read twice.
    let guess = sources.iter().any(|it| it.text.contains("eks.amazonaws.com/nodeclass"));
    let first = read_observed(sources, namespace, Symbols::new(guess), observer);
    if first.providers.only_auto_mode() == guess {
        return first;
    }
    drop(first);
    read_observed(sources, namespace, Symbols::new(!guess), observer)
}

/// An observer that tells how many bytes of all the sources have been read.
pub fn progress<'a>(sources: &[Source], tell: &'a dyn Fn(u64)) -> impl Fn(Seen) + use<'a> {
    let sizes = sources.iter().map(|it| it.text.len() as u64);
    let starts: Vec<u64> = sizes.scan(0, |sum, size| Some(core::mem::replace(sum, *sum + size))).collect();
    move |seen| tell(starts.get(seen.source as usize).unwrap_or(&0) + u64::from(seen.node.extent.end))
}

/// As [`read`], and shows `observer` each object.
pub fn read_observed(
    sources: &[Source],
    namespace: &str,
    symbols: Symbols,
    observer: &dyn Fn(Seen),
) -> Manifests {
    if let Err(refusal) = limits::check(sources) {
        let findings = Vec::from([Finding::error("input-too-large", refusal)]);
        return Manifests { symbols, findings, too_large: true, ..Manifests::default() };
    }
    let underlay = sources.first().and_then(|it| it.stored.as_ref());
    let state = RefCell::new(State::new(symbols));
    state.borrow_mut().replaced = underlay.map(|_| Manifests::default());
    for (source, index) in sources.iter().zip(0..) {
        document::read_source(Reader { state: &state, source: index, namespace, observer }, source);
    }
    let mut state = state.into_inner();
    if let Some((underlay, replaced)) = underlay.zip(state.replaced.take()) {
        (underlay.settle)(&mut state.manifests, replaced, underlay);
    }
    migration::move_to_classes(&state.stray_kubelets, &mut state.manifests);
    operators::settle(&mut state.manifests);
    state.manifests.findings.extend(dispatch::skipped_note(&state.skipped));
    state.manifests.findings.extend(state.unknowns.findings(sources));
    state.manifests
}
