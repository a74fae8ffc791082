//! Reads objects of every API version into one model.
//!
//! `document` finds the objects in a text and `dispatch` tells their kinds. Each reader in `kinds`
//! walks its object through `field`, which checks types and records origins. `guess`, `layout` and
//! `migration` work out what a wrong value or key was meant to be.

mod broken;
mod dispatch;
mod document;
mod field;
pub mod fragment;
mod gaps;
mod guess;
mod kinds;
mod layout;
mod migration;
pub mod model;
mod object;
mod remarks;
mod syntax;
#[cfg(test)]
mod tests;
mod together;
mod unknown;

use core::cell::RefCell;

use self::model::Manifests;
use self::object::{Reader, State};
pub use self::object::{Step, path_text};
use crate::base::origin::Source;
use crate::base::symbol::Symbols;

/// Reads every object of `sources`. What cannot be read becomes a finding, and the rest still counts.
/// `namespace` is that of objects that name none. The manifests' symbols are added to `symbols`.
pub fn read(sources: &[Source], namespace: &str, symbols: Symbols) -> Manifests {
    let state = RefCell::new(State::new(symbols));
    for (source, index) in sources.iter().zip(0..) {
        document::read_source(Reader { state: &state, source: index, namespace }, source);
    }
    let mut state = state.into_inner();
    migration::move_to_classes(&state.stray_kubelets, &mut state.manifests);
    state.manifests.findings.extend(dispatch::skipped_note(&state.skipped));
    state.manifests.findings.extend(state.unknowns.findings(sources));
    state.manifests
}
