//! The same scenario and runs under other names for its zones and racks.
//!
//! Karpenter picks among tied domains at random, and dryfit by name. Renaming the domains changes
//! nothing but dryfit's pick, so everything else can still be compared in full.

use std::collections::BTreeMap;

use dryfit_engine::Catalog;
use serde_json::Value;

use super::outcome::Claim;
use super::recording::Recording;

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
/// The values that scenarios give their custom topology key.
const RACKS: [&str; 3] = ["r1", "r2", "r3"];

pub struct Renaming(BTreeMap<String, String>);

impl Renaming {
    /// Every other order of the three zones that scenarios use, and of the racks if there are any.
    pub fn all(recording: &Recording, catalog: &Catalog) -> Vec<Self> {
        let has_racks =
            recording.objects.iter().any(|it| it.to_string().contains(&format!("{:?}", RACKS[1])));
        let mut renamings = Vec::new();
        for racks in &ORDERS[..if has_racks { ORDERS.len() } else { 1 }] {
            for zones in ORDERS {
                let mut names = BTreeMap::new();
                for at in 0..3 {
                    let (old, new) = (&catalog.zones[at], &catalog.zones[zones[at]]);
                    names.extend([(old.name.clone(), new.name.clone()), (old.id.clone(), new.id.clone())]);
                    names.insert(RACKS[at].into(), RACKS[racks[at]].into());
                }
                renamings.push(Self(names));
            }
        }
        renamings.split_off(1)
    }

    fn name(&self, old: &str) -> String {
        self.0.get(old).map_or(old, String::as_str).into()
    }

    pub fn catalog(&self, catalog: &Catalog) -> Catalog {
        let mut catalog = catalog.clone();
        for zone in &mut catalog.zones {
            (zone.name, zone.id) = (self.name(&zone.name), self.name(&zone.id));
        }
        catalog
    }

    pub fn recording(&self, recording: &Recording) -> Recording {
        let mut recording = recording.clone();
        recording.objects.iter_mut().for_each(|object| self.rename_value(object));
        recording
            .runs
            .iter_mut()
            .flat_map(|(run, _)| &mut run.claims)
            .for_each(|claim| self.rename_claim(claim));
        recording
    }

    fn rename_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.name(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.rename_value(it)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.rename_value(it)),
            _ => {}
        }
    }

    fn rename_claim(&self, claim: &mut Claim) {
        let list = |word: &str| {
            let mut values: Vec<String> = word.split(',').map(|it| self.name(it)).collect();
            values.sort();
            values.join(",")
        };
        let words = |requirement: &String| requirement.split(' ').map(list).collect::<Vec<_>>().join(" ");
        claim.requirements = claim.requirements.iter().map(words).collect();
        if let Some(fleet) = &mut claim.fleet {
            fleet.overrides =
                fleet.overrides.iter().map(|(zone, types)| (self.name(zone), types.clone())).collect();
        }
    }
}
