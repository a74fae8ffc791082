//! The mistakes that people make. They come from bug reports, not from what the engine can diagnose, so
//! a kind stays even if the engine misses it.

mod class;
mod pod;
mod pool;
mod requirements;
mod surroundings;
mod topology;

use serde_yaml::Value;

use crate::random::Random;
use crate::scenario::{Scenario, planted, text};

const ARCH: &str = "kubernetes.io/arch";
const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
const CATEGORY: &str = "karpenter.k8s.aws/instance-category";
const FAMILY: &str = "karpenter.k8s.aws/instance-family";
const TYPE: &str = "node.kubernetes.io/instance-type";
const ZONE: &str = "topology.kubernetes.io/zone";

/// When a plant is a real fault.
#[derive(Clone, Copy, PartialEq)]
pub enum Harm {
    /// A cluster refuses it, or it cannot do what was meant.
    Always,
    /// It may be harmless, so it counts only if a pod stays Pending.
    IfPending,
}

/// `None` if the scenario has no place for it.
type Plant = fn(&mut Scenario, &Random) -> Option<()>;

pub struct Kind {
    pub name: &'static str,
    pub harm: Harm,
    pub plant: Plant,
}

const fn always(name: &'static str, plant: Plant) -> Kind {
    Kind { name, harm: Harm::Always, plant }
}

const fn if_pending(name: &'static str, plant: Plant) -> Kind {
    Kind { name, harm: Harm::IfPending, plant }
}

pub fn kinds() -> Vec<&'static Kind> {
    let files =
        [requirements::KINDS, pool::KINDS, class::KINDS, pod::KINDS, topology::KINDS, surroundings::KINDS];
    files.into_iter().flatten().collect()
}

fn set(place: &mut Value, value: impl Into<Value>) -> Option<()> {
    *place = planted(value);
    Some(())
}

/// Rewrites a string that is there.
fn edit<T: Into<Value>>(place: &mut Value, change: impl FnOnce(&str) -> T) -> Option<()> {
    let value = change(place.as_str()?);
    set(place, value)
}

fn misspell(place: &mut Value, random: &Random) -> Option<()> {
    edit(place, |word| random.typo(word))
}

fn take(map: &mut Value, key: &str) -> Option<Value> {
    map.as_mapping_mut()?.shift_remove(key)
}

/// Changes a key where it stands.
fn rekey(map: &mut Value, old: &str, new: &str) -> Option<()> {
    map.get(old)?;
    let entries = std::mem::take(map.as_mapping_mut()?).into_iter();
    let renamed =
        entries.map(|(key, value)| if key == old { (new.into(), planted(value)) } else { (key, value) });
    *map = Value::Mapping(renamed.collect());
    Some(())
}

/// Misspells one of the keys that the mapping has and that pass `test`.
fn misspell_key(map: &mut Value, random: &Random, test: impl Fn(&str) -> bool) -> Option<()> {
    let key = random.any(map.as_mapping()?.keys().map(text).filter(|key| test(key)))?.to_owned();
    rekey(map, &key, &random.typo(&key))
}

fn any_value<'a>(requirement: &'a mut Value, random: &Random) -> Option<&'a mut Value> {
    random.any(requirement.get_mut("values")?.as_sequence_mut()?)
}
