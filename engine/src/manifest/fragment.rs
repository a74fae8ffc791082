//! A part of an object that was pasted alone, and the object that is assumed around it.

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;

use super::field::Keys;
use super::kinds::{CONTAINER, DEPLOYMENT, NODE, NODE_BETA, POD_SPEC, POOL_SPEC, PROVISIONER_SPEC};
use super::object::Step::{self, Index, Key};
use crate::yaml::{Entry, Extent, Node, Scalar, Value};

pub struct Shape {
    pub kind: &'static str,
    pub api_version: &'static str,
    /// From the top of the object to the fragment.
    pub path: Vec<Step<'static>>,
}

const POD: (&str, &str) = ("Pod", "v1");
const POOL: (&str, &str) = ("NodePool", "karpenter.sh/v1");
const BETA_POOL: (&str, &str) = ("NodePool", "karpenter.sh/v1beta1");
const PROVISIONER: (&str, &str) = ("Provisioner", "karpenter.sh/v1alpha5");
const WORKLOAD: (&str, &str) = ("Deployment", "apps/v1");

/// Whether it is the name of an object that is assumed around a fragment.
pub fn is_made_up(name: &str) -> bool {
    name.strip_prefix("pasted").is_some_and(|it| it.bytes().all(|it| it == b'-' || it.is_ascii_digit()))
}

/// Whether it has one of the `telling` keys and no unknown one. A Helm chart's values have more.
fn fits(node: &Node, telling: Keys, known: Keys) -> bool {
    let is_filled = |it: &Node| !it.entries().is_empty() || !it.items().is_empty();
    telling.iter().any(|key| node.get(key).is_some_and(is_filled))
        && node.entries().iter().all(|entry| known.contains(&&*entry.key))
}

fn is_container(node: &Node) -> bool {
    (node.string("image").is_some() && node.string("name").is_some())
        || (fits(node, &["resources"], CONTAINER) && node.get("resources").is_some_and(is_resources))
}

fn is_resources(node: &Node) -> bool {
    fits(node, &["requests", "limits"], &["requests", "limits", "claims"])
}

fn is_requirement(node: &Node) -> bool {
    let is_toleration = node.get("effect").or(node.get("value")).is_some();
    node.get("key").is_some() && node.get("operator").is_some() && !is_toleration
}

/// The kind whose `spec` this is.
fn of_spec(node: &Node) -> Option<(&'static str, &'static str)> {
    let placing = &["containers", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"];
    match node.get("template").and_then(|it| it.get("spec")) {
        Some(inner) if fits(node, &["template"], POOL_SPEC) && inner.get("requirements").is_some() => {
            Some(if inner.get("kubelet").is_some() { BETA_POOL } else { POOL })
        }
        Some(inner) => {
            (fits(node, &["template"], DEPLOYMENT) && of_spec(inner) == Some(POD)).then_some(WORKLOAD)
        }
        None if fits(node, placing, POD_SPEC) => Some(POD),
        None => fits(node, &["requirements"], PROVISIONER_SPEC).then_some(PROVISIONER),
    }
}

impl Shape {
    pub fn of(node: &Node) -> Option<Self> {
        let all = |test: fn(&Node) -> bool| !node.items().is_empty() && node.items().iter().all(test);
        let of_node = |node: &Node| {
            [(NODE, POOL), (NODE_BETA, BETA_POOL)]
                .into_iter()
                .find(|(known, _)| fits(node, &["requirements"], known))
        };
        let (spec, template, containers) = (Key("spec"), Key("template"), Key("containers"));
        let inner = node.get("spec").filter(|_| fits(node, &["spec"], &["metadata", "spec", "status"]));
        let ((kind, api_version), path): (_, &[Step]) = if let Some((_, pool)) = of_node(node) {
            (pool, &[spec, template, spec])
        } else if let Some((_, pool)) = inner.and_then(of_node) {
            (pool, &[spec, template])
        } else if let Some(kind) = inner.and_then(of_spec) {
            (kind, &[])
        } else if let Some(kind) = of_spec(node) {
            (kind, &[spec])
        } else if all(is_requirement) {
            (POOL, &[spec, template, spec, Key("requirements")])
        } else if all(is_container) {
            (POD, &[spec, containers])
        } else if is_container(node) && node.get("kind").is_none() {
            (POD, &[spec, containers, Index(0)])
        } else if is_resources(node) && node.get("requests").is_some() {
            (POD, &[spec, containers, Index(0), Key("resources")])
        } else {
            return None;
        };
        Some(Self { kind, api_version, path: path.into() })
    }

    pub fn is_pool(&self) -> bool {
        self.kind == POOL.0 || self.kind == PROVISIONER.0
    }

    /// The whole object. What is added has no text, and stands at the fragment's end.
    pub fn complete<'t>(&self, fragment: &Node<'t>, number: usize) -> Node<'t> {
        let around = |node: Node<'t>, step: &Step<'static>| {
            let extent = node.extent;
            let value = match *step {
                Key(key) => Value::Mapping([Entry { key: key.into(), key_start: extent.start, node }].into()),
                Index(_) => Value::Sequence([node].into()),
            };
            Node { value, extent }
        };
        let whole = self.path.iter().rev().fold(fragment.clone(), around);
        let extent = Extent { start: fragment.extent.end, ..fragment.extent };
        let name: Cow<str> = if number == 1 { "pasted".into() } else { format!("pasted-{number}").into() };
        let whole = supply(
            &whole,
            &["metadata", "name"],
            Node { value: Value::Scalar(Scalar::String, name), extent },
        );
        let container = Node { value: Value::Mapping([].into()), extent };
        let containers = Node { value: Value::Sequence([container].into()), extent };
        match (self.kind, self.api_version) {
            POD => supply(&whole, &["spec", "containers"], containers),
            WORKLOAD => supply(&whole, &["spec", "template", "spec", "containers"], containers),
            _ => whole,
        }
    }
}

/// One pod of two that are each assumed around a fragment. `None` if both have some field.
pub fn join<'t>(first: &Node<'t>, second: &Node<'t>) -> Option<Node<'t>> {
    let value = match (first.items(), second.items()) {
        ([first], [second]) => Value::Sequence([join(first, second)?].into()),
        ([], []) if first.entries().is_empty() => return Some(second.clone()),
        ([], []) => {
            let mut entries = first.entries().to_vec();
            for new in second.entries() {
                match (entries.iter_mut().find(|it| it.key == new.key), &*new.key) {
                    (None, _) => entries.push(new.clone()),
                    (Some(_), "metadata") if new.node.string("name").is_some_and(is_made_up) => {}
                    (Some(old), "spec" | "containers") => old.node = join(&old.node, &new.node)?,
                    _ => return None,
                }
            }
            Value::Mapping(entries.into())
        }
        _ => return None,
    };
    Some(Node { value, extent: first.extent })
}

/// Puts `value` at the path, unless something is written there.
fn supply<'t>(node: &Node<'t>, path: &[&'static str], value: Node<'t>) -> Node<'t> {
    let [key, rest @ ..] = path else { return node.clone() };
    let (mut entries, extent) = (node.entries().to_vec(), value.extent);
    match entries.iter_mut().find(|entry| entry.key == *key) {
        Some(entry) => entry.node = supply(&entry.node, rest, value),
        None => {
            let node = if rest.is_empty() {
                value
            } else {
                supply(&Node { value: Value::Null, extent }, rest, value)
            };
            entries.push(Entry { key: (*key).into(), key_start: extent.start, node });
        }
    }
    Node { value: Value::Mapping(entries.into()), extent: node.extent }
}
