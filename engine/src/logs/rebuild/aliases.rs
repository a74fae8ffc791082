//! Objects of the input that a message knows by another name, since their own is a template's or made up.

use alloc::string::String;
use alloc::vec::Vec;

use super::Seen;
use crate::logs::message::Said;
use crate::manifest::fragment;
use crate::manifest::model::Manifests;
use crate::paste::placeholder;

/// Of pools, and of workloads and pods. A paste has a few.
pub const MOST_NAMELESS: usize = 64;

pub fn is_nameless(name: &str) -> bool {
    fragment::is_made_up(name) || placeholder::is_in(name)
}

pub fn may_be(own: &str, logged: &str) -> bool {
    fragment::is_made_up(own) || placeholder::may_become(own, logged)
}

/// Renames pools in the messages. Each of the input's stands for at most one.
pub fn adopt_pools(seen: &mut [Seen], manifests: &Manifests) {
    let given: Vec<&str> = manifests.pools.iter().map(|it| &manifests.symbols[it.meta.name]).collect();
    for &own in given.iter().filter(|it| is_nameless(it)).take(MOST_NAMELESS) {
        let entries = || seen.iter().flat_map(|it| it.message.said.entries());
        // The pool that came closest is most likely the one that was pasted.
        let names =
            entries().filter(|it| it.types().is_some()).chain(entries()).filter_map(|it| it.pool.as_deref());
        let is_known = entries().any(|it| it.pool.as_deref() == Some(own));
        let Some(alias) =
            names.filter(|it| !is_known && may_be(own, it)).find(|it| !given.contains(it)).map(String::from)
        else {
            continue;
        };
        for seen in &mut *seen {
            let Said::NoPool(entries) = &mut seen.message.said else { continue };
            entries
                .iter_mut()
                .filter(|it| it.pool.as_ref() == Some(&alias))
                .for_each(|it| it.pool = Some(own.into()));
        }
    }
}
