//! The fields that Karpenter's CRDs let no update change.

use core::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::origin::At;
use crate::manifest::field::Field;
use crate::manifest::model::{Immutable, UpdateRule};
use crate::yaml::{Entry, Node, Value};

/// Also of an object with faults, since mending one of these fields is an update like any other.
pub fn record(root: Field) {
    let Some(spec) = root.node().and_then(|node| node.get("spec")) else { return };
    let (object, field) = (root.object, root.get("spec"));
    let add = |rule, value: u64, place: Field| {
        let value = At::new(value, place.origin());
        object.reader.manifests().immutable.push(Immutable { object: object.id, rule, value });
    };
    let inside = |key: &'static str| if spec.get(key).is_some() { field.get(key) } else { field };
    match (object.kind, object.version) {
        ("NodePool", "v1") => {
            let is_static = spec.get("replicas").is_some_and(|it| !matches!(it.value, Value::Null));
            add(UpdateRule::Replicas, is_static.into(), inside("replicas"));
            let path = ["template", "spec", "nodeClassRef"];
            let Some(reference) = path.iter().try_fold(spec, |node, key| node.get(key)) else { return };
            for (rule, key) in [(UpdateRule::ClassGroup, "group"), (UpdateRule::ClassKind, "kind")] {
                // Without it the pool was never stored.
                let Some(text) = reference.string(key) else { continue };
                let place = path.iter().fold(field, |field, key| field.get(key)).get(key);
                add(rule, FxBuildHasher.hash_one(text), place);
            }
        }
        ("NodeClaim", "v1") => add(UpdateRule::ClaimSpec, digest(spec), field),
        ("EC2NodeClass", "v1beta1") => {
            let role = spec.string("role");
            if role.or(spec.string("instanceProfile")).is_some() {
                let key = if role.is_some() { "role" } else { "instanceProfile" };
                add(UpdateRule::Role, FxBuildHasher.hash_one(role), inside(key));
            }
        }
        _ => {}
    }
}

/// Equal for values that the API server stores alike, however they are written.
fn digest(node: &Node) -> u64 {
    let is_default = |it: &&Entry| {
        matches!(it.node.value, Value::Null) || (it.key == "expireAfter" && it.node.as_str() == Some("720h"))
    };
    match &node.value {
        Value::Null => 0,
        Value::Scalar(_, text) => FxBuildHasher.hash_one(text),
        Value::Sequence(items) => items.iter().fold(1, |sum, it| FxBuildHasher.hash_one((sum, digest(it)))),
        Value::Mapping(entries) => (entries.iter().filter(|it| !is_default(it)))
            .fold(2, |sum, it| sum.wrapping_add(FxBuildHasher.hash_one((digest(&it.node), &it.key)))),
    }
}
