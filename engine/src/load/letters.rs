//! Zone letters that the snapshot's account lacks. Many accounts have us-west-1c for one of the
//! region's two zones, say.

use alloc::format;
use alloc::vec::Vec;

use super::region::places;
use crate::base::finding::Finding;
use crate::base::symbol::Sym;
use crate::base::{Set, names};
use crate::manifest::model::Manifests;
use crate::supply::zones::Zones;

/// The one letter in use that comes after all of its region's letters in the snapshot.
const LATE_LETTER: &str = "us-west-1c";

/// Gives each such letter a zone whose own name the input never uses. A letter counts as real if a
/// node or a subnet is there, or if the snapshot's letters skip it. Any other is taken for a slip.
pub fn adopt(zones: &mut Zones, manifests: &Manifests, region: &str, findings: &mut Vec<Finding>) {
    let (symbols, places) = (&manifests.symbols, places(manifests));
    let named: Set<Sym> = places.iter().map(|place| place.value).collect();
    let subnets =
        manifests.scenario.subnets.iter().chain(manifests.node_classes.iter().flat_map(|it| &it.subnets));
    let nodes = manifests.nodes.iter().filter_map(|node| node.meta.labels.get(names::ZONE));
    let inhabited: Set<Sym> = subnets.map(|subnet| subnet.zone.value).chain(nodes).collect();

    for place in places {
        let name = &symbols[place.value];
        let lettered = name.strip_prefix(region).is_some_and(|rest| matches!(rest.as_bytes(), [b'a'..=b'z']));
        if !lettered || zones.find(place.value).is_some() {
            continue;
        }
        let skipped = zones.iter().any(|zone| !zone.local && &symbols[zone.name] > name);
        if (skipped || name == LATE_LETTER || inhabited.contains(&place.value))
            && let Some(id) = zones.rename_spare(place.value, |zone| !named.contains(&zone.name))
        {
            let message = format!(
                "Zone letters differ between accounts. The snapshot's has no {name}, so it is taken to be {}.",
                &symbols[id]
            );
            findings.push(Finding::note("assumed-zone-id", message).at(place.origin));
        }
    }
}
