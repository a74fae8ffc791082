//! The allow-list of other projects' kinds: the way to each pod template, and the counts along it.

use alloc::string::String;
use alloc::vec::Vec;

use super::allowed::{CLAIM, CONDITIONS, REFERENCE, SELECTOR, SURGE, TEMPLATE};
use super::shape::Shape::{By, Filled, List, One, Only, StandIn};
use super::shape::{self, Fields};
use crate::base::remedy::Literal;
use crate::manifest::kinds::operated::{
    COUNTS, NOT_ITS_OWN, PART_NAMES, SIZES, holds_pod_spec, is_pod_spec, is_template,
};
use crate::yaml::{Node, Scalar, Value};

pub const OBJECT: Fields = &[("spec", By(spec)), ("status", Filled(&Only(&[("conditions", CONDITIONS)])))];

const SPEC: Fields = &[
    ("paused podManagementPolicy", One),
    ("selector", Filled(&SELECTOR)),
    ("workloadRef", REFERENCE),
    ("strategy", Only(&[("canary", SURGE), ("blueGreen", StandIn("{}"))])),
    ("updateStrategy", SURGE),
    ("volumeClaimTemplates", List(&CLAIM)),
];

fn spec(node: &Node) -> Option<Literal> {
    let mut kept = on_the_way(node);
    let own = shape::fields(node, SPEC).into_iter().filter(|(key, _)| kept.iter().all(|it| it.0 != *key));
    kept.extend(own.collect::<Vec<_>>());
    Some(Literal::Map(kept))
}

fn on_the_way(node: &Node) -> Vec<(String, Literal)> {
    let kept = node.entries().iter().filter_map(|entry| {
        let (key, child) = (&*entry.key, &entry.node);
        let is_number = matches!(child.value, Value::Scalar(Scalar::Integer(_), _));
        let value = if key == "containers" && is_pod_spec(node) {
            Literal::bare("[{name: redacted}]")
        } else if holds_pod_spec(child) && !NOT_ITS_OWN.contains(&key) {
            toward_templates(child)?
        } else if PART_NAMES.contains(&key)
            || key == "replicas"
            || ((COUNTS.contains(&key) || SIZES.contains(&key)) && is_number)
        {
            One.keep(child)?
        } else {
            return None;
        };
        Some((key.into(), value))
    });
    kept.collect()
}

fn toward_templates(node: &Node) -> Option<Literal> {
    match node.items() {
        _ if is_template(node) => TEMPLATE.keep(node),
        [] => Some(Literal::Map(on_the_way(node))),
        items => Some(Literal::List(
            items.iter().filter(|it| holds_pod_spec(it)).filter_map(toward_templates).collect(),
        )),
    }
}
