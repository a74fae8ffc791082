//! The changes that the API server refuses to an object that it has stored.

use alloc::format;
use alloc::vec::Vec;

use crate::base::Map;
use crate::base::finding::Finding;
use crate::explain::written::Written;
use crate::manifest::model::{Immutable, UpdateRule};
use crate::simulation::Simulation;

/// Located in the new input.
pub fn refused(old: &Simulation, new: &Simulation) -> Vec<Finding> {
    let (before, after) = (by_field(old), by_field(new));
    let written = Written { given: &new.given, symbols: &new.cluster.symbols };
    let changed = new.given.immutable.iter().filter(|it| {
        let key = (&new.cluster.symbols[it.object], it.rule);
        // Of two objects of one name, the later counts.
        core::ptr::eq(after[&key], *it)
            && before.get(&key).is_some_and(|old| old.value.value != it.value.value)
    });
    let finding = |it: &Immutable| {
        const NEW_POOL: &str = "Create a pool of another name first, since deleting this one removes all its nodes, outside any budget";
        let (rule, way_out) = match it.rule {
            UpdateRule::Replicas if it.value.value == 0 => {
                ("spec.replicas cannot be removed from a static pool", NEW_POOL)
            }
            UpdateRule::Replicas => {
                ("spec.replicas cannot be added to a pool that was created without it", NEW_POOL)
            }
            UpdateRule::ClassGroup => ("nodeClassRef.group is immutable", NEW_POOL),
            UpdateRule::ClassKind => ("nodeClassRef.kind is immutable", NEW_POOL),
            UpdateRule::ClaimSpec => {
                ("its spec is immutable", "Change its NodePool, or create another claim")
            }
            UpdateRule::Role => (
                "in v1beta1 its role is immutable, and cannot change places with an instanceProfile",
                "Create a class of another name",
            ),
        };
        let object = written.title(it.value.origin);
        let message = format!("The API server refuses this change to {object}: {rule}. {way_out}.");
        Finding::error("update-refused", message).at(it.value.origin)
    };
    changed.map(finding).filter(|it| !new.is_allowed(it)).collect()
}

fn by_field(simulation: &Simulation) -> Map<(&str, UpdateRule), &Immutable> {
    let fields = simulation.given.immutable.iter();
    fields.map(|it| ((&simulation.cluster.symbols[it.object], it.rule), it)).collect()
}
