//! Which name each zone id has in the user's account.

use alloc::vec::Vec;

use crate::base::names;
use crate::base::symbol::{Sym, Symbols};
use crate::catalog::Catalog;
use crate::manifest::model::Manifests;

#[derive(Clone, Copy, Debug)]
pub struct Zone {
    pub name: Sym,
    pub id: Sym,
    pub local: bool,
    /// Whether the input pairs the name with the id. If not, the pairing is the snapshot's.
    pub confirmed: bool,
}

/// In the catalog's order.
#[derive(Clone, Debug)]
pub struct Zones(Vec<Zone>);

impl Zones {
    pub fn resolve(catalog: &Catalog, manifests: &mut Manifests) -> Self {
        let symbols: &mut Symbols = &mut manifests.symbols;
        let zones = catalog.zones.iter().map(|zone| Zone {
            name: symbols.intern(&zone.name),
            id: symbols.intern(&zone.id),
            local: zone.local,
            confirmed: false,
        });
        let mut zones = Self(zones.collect());

        let classes = manifests.node_classes.iter().flat_map(|class| &class.subnets);
        for subnet in manifests.scenario.subnets.iter().chain(classes) {
            zones.pair(subnet.zone.value, subnet.zone_id);
        }
        let claims = manifests.node_claims.iter().map(|claim| &claim.meta);
        for meta in manifests.nodes.iter().map(|node| &node.meta).chain(claims) {
            if let Some((name, id)) = meta.labels.get(names::ZONE).zip(meta.labels.get(names::ZONE_ID)) {
                zones.pair(name, id);
            }
        }
        zones
    }

    /// The first pairing of a name or an id stands. A zone that loses its name takes the spare one.
    fn pair(&mut self, name: Sym, id: Sym) {
        let Some(target) = self.0.iter().position(|zone| zone.id == id && !zone.confirmed) else { return };
        match self.0.iter().position(|zone| zone.name == name) {
            _ if name == names::EMPTY => return,
            Some(holder) if self.0[holder].confirmed => return,
            Some(holder) => self.0[holder].name = self.0[target].name,
            None => {}
        }
        self.0[target] = Zone { name, confirmed: true, ..self.0[target] };
    }

    /// Gives the name to the first Availability Zone that is unpaired and spare, and returns its id.
    pub fn rename_spare(&mut self, name: Sym, spare: impl Fn(&Zone) -> bool) -> Option<Sym> {
        let zone = self.0.iter_mut().find(|zone| !zone.local && !zone.confirmed && spare(zone))?;
        zone.name = name;
        Some(zone.id)
    }

    pub fn iter(&self) -> core::slice::Iter<'_, Zone> {
        self.0.iter()
    }

    pub fn find(&self, name_or_id: Sym) -> Option<&Zone> {
        self.0.iter().find(|zone| zone.name == name_or_id || zone.id == name_or_id)
    }
}
