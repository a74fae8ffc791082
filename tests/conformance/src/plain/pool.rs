//! A NodePool with its node class, and the nodes that it could launch.

use std::cell::OnceCell;
use std::sync::Arc;

use dryfit_engine::Catalog;
use dryfit_engine::catalog::InstanceType;
use serde_json::Value;

use super::instance_types::{self, Size, ami_family};
use super::json::*;
use super::keys::*;
use super::matching::{self, Expression, allows, untolerated};
use super::offerings::{self, Offering};
use super::pod::Pod;
use crate::scenario::Scenario;

pub struct Pool<'a> {
    pub scenario: &'a Scenario,
    pub catalog: &'a Catalog,
    /// The `spec` of the Scenario object.
    pub account: &'a Value,
    pub name: &'a str,
    pub spec: &'a Value,
    /// The `spec` of its class; null for the default one.
    pub class: &'a Value,
    /// Its labels too.
    pub requirements: Vec<Expression>,
    pub subnet_zones: Vec<&'a str>,
    pub reservations: Vec<&'a Value>,
    pub placement_group: Option<&'a Value>,
    /// Their specs, heaviest first.
    pub overlays: Vec<&'a Value>,
    pub ready: bool,
    types: Vec<OnceCell<Type<'a>>>,
}

/// An instance type under a pool's class.
pub struct Type<'a> {
    pub facts: &'a InstanceType,
    /// Those that do not depend on the offering.
    pub labels: Arc<Labels>,
    pub size: Size,
    pub suits_class: bool,
    pub offerings: Vec<Offering<'a>>,
}

impl Type<'_> {
    /// Whether it satisfies the requirements on the keys that the type alone decides.
    pub fn has_labels_for(&self, requirements: &[Expression]) -> bool {
        let mut keys = requirements
            .iter()
            .map(|it| it.key.as_str())
            .filter(|key| is_of_instance(key) && !OF_OFFERING.contains(key));
        keys.all(|key| allows(requirements, key, self.labels.get(key).map(String::as_str)))
    }

    /// Whether the offering satisfies the requirements on the keys that it decides.
    pub fn satisfies(&self, offering: &Offering, requirements: &[Expression]) -> bool {
        requirements.iter().map(|it| it.key.as_str()).filter(|key| OF_OFFERING.contains(key)).all(|key| {
            // Without a placement group these keys are undefined, and any requirement on them passes.
            let undefined = [PLACEMENT_GROUP, PARTITION].contains(&key) && offering.label(key).is_none();
            undefined || allows(requirements, key, self.label(offering, key))
        })
    }

    pub fn label<'s>(&'s self, offering: &'s Offering, key: &str) -> Option<&'s str> {
        offering.label(key).or(self.labels.get(key).map(String::as_str))
    }

    /// All that the type itself lists for a key, whatever is available.
    pub fn values(&self, key: &str) -> Vec<&str> {
        if !OF_OFFERING.contains(&key) {
            return Vec::from_iter(self.labels.get(key).map(String::as_str));
        }
        let listed = self.offerings.iter().filter(|it| it.has_subnet || ![ZONE, ZONE_ID].contains(&key));
        listed.filter_map(|offering| offering.label(key)).collect()
    }
}

pub fn account(scenario: &Scenario) -> &Value {
    &of_kind(&scenario.objects, "Scenario").next().expect("a scenario has a Scenario object")["spec"]
}

pub fn gate_is_open(account: &Value, gate: &str) -> bool {
    text(&account["karpenter"]["settings"]["FEATURE_GATES"]).split(',').any(|it| it == format!("{gate}=true"))
}

fn term_selects(term: &Value, resource: &Value) -> bool {
    ["id", "name"].iter().all(|&field| term[field].is_null() || term[field] == resource[field])
        && entries(&term["tags"]).all(|(key, value)| resource["tags"][key] == *value)
}

impl<'a> Pool<'a> {
    pub fn new(scenario: &'a Scenario, catalog: &'a Catalog, object: &'a Value) -> Self {
        let (account, spec, objects) = (account(scenario), &object["spec"], &scenario.objects);
        let template = &spec["template"]["spec"];
        let first_class = of_kind(objects, "EC2NodeClass").next().map_or("default", name);
        let class_name = template["nodeClassRef"]["name"].as_str().unwrap_or(first_class);
        let found = named(objects, "EC2NodeClass", class_name);
        let class = &found.unwrap_or(&Value::Null)["spec"];
        let selected = |list: &str, terms: &[Value]| -> Vec<&'a Value> {
            items(&account[list])
                .iter()
                .filter(|it| terms.iter().any(|term| term_selects(term, it)))
                .collect()
        };

        let subnet_zones: Vec<&str> = if account["subnets"].is_null() {
            let assumed =
                catalog.zones.iter().filter(|zone| !zone.local || spec.to_string().contains(&zone.name));
            assumed.map(|zone| zone.name.as_str()).collect()
        } else {
            let terms = if found.is_some() { items(&class["subnetSelectorTerms"]) } else { &[Value::Null] };
            selected("subnets", terms).iter().map(|subnet| text(&subnet["zone"])).collect()
        };
        let group_selector = class.get("placementGroupSelector").map(std::slice::from_ref);
        let placement_group = selected("placementGroups", group_selector.unwrap_or_default()).pop();
        let mut overlays: Vec<&Value> = of_kind(objects, "NodeOverlay").collect();
        overlays.retain(|_| gate_is_open(account, "NodeOverlay"));
        overlays.sort_by_key(|it| std::cmp::Reverse((it["spec"]["weight"].as_u64(), name(it))));

        let own = [
            matching::list(&template["requirements"]),
            matching::from_map(&spec["template"]["metadata"]["labels"]),
        ];
        let mut requirements: Vec<Expression> = own.iter().flatten().map(Expression::unaliased).collect();
        let ready = (found.is_some() || of_kind(objects, "EC2NodeClass").next().is_none())
            && !subnet_zones.is_empty()
            && group_selector.is_some() == placement_group.is_some()
            && requirements.iter().all(passes_runtime_checks)
            && !repeats_a_taint(template);
        requirements.extend([
            Expression::equals(NODE_POOL, name(object)),
            Expression::equals(NODE_CLASS, class_name),
        ]);
        Self {
            scenario,
            catalog,
            account,
            name: name(object),
            spec,
            class,
            requirements,
            subnet_zones,
            reservations: selected("capacityReservations", items(&class["capacityReservationSelectorTerms"])),
            placement_group,
            overlays: overlays.iter().map(|it| &it["spec"]).collect(),
            ready,
            types: catalog.types.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn is_static(&self) -> bool {
        !self.spec["replicas"].is_null()
    }

    pub fn taints(&self) -> &'a [Value] {
        items(&self.spec["template"]["spec"]["taints"])
    }

    pub fn setting(&self, name: &str) -> &'a str {
        text(&self.account["karpenter"]["settings"][name])
    }

    /// Each key with `minValues`, and its figure.
    pub fn min_values(&self) -> Vec<(&'a str, usize)> {
        let requirements = items(&self.spec["template"]["spec"]["requirements"]).iter();
        requirements
            .filter_map(|it| Some((unalias(text(&it["key"])), it["minValues"].as_u64()? as usize)))
            .collect()
    }

    pub fn instance_type(&self, name: &str) -> Option<&Type<'a>> {
        let at = self.catalog.types.binary_search_by(|it| it.name.as_str().cmp(name)).ok()?;
        Some(self.types[at].get_or_init(|| {
            let facts = &self.catalog.types[at];
            let labels = instance_types::type_labels(facts, &self.catalog.region, &ami_family(self.class));
            let matches =
                |spec: &&&Value| matching::all_hold(&matching::list(&spec["requirements"]), &labels);
            let added =
                self.overlays.iter().rev().filter(matches).flat_map(|spec| resources(&spec["capacity"]));
            Type {
                facts,
                size: instance_types::size(
                    facts,
                    self.class,
                    &self.account["karpenter"]["settings"],
                    added.collect(),
                ),
                suits_class: instance_types::suits(facts, self.class, self.placement_group),
                offerings: offerings::of_type(self, facts, &labels),
                labels,
            }
        }))
    }

    /// The values of a custom key that both the pool and the other party allow on a new node.
    /// `None` stands for no label.
    pub fn custom_values(&self, key: &str, wanted: &[Expression]) -> Vec<Option<String>> {
        let on_key = || self.requirements.iter().chain(wanted).filter(|it| it.key == key);
        let defined = self.requirements.iter().any(|it| it.key == key);
        let values = matching::samples(on_key()).into_iter().filter(|_| defined).map(Some).chain([None]);
        let allowed = |value: &Option<String>| {
            allows(&self.requirements, key, value.as_deref()) && allows(wanted, key, value.as_deref())
        };
        values.filter(allowed).collect()
    }

    pub fn has_custom_labels_for(&self, wanted: &[Expression]) -> bool {
        wanted.iter().all(|it| is_of_instance(&it.key) || !self.custom_values(&it.key, wanted).is_empty())
    }

    /// The DaemonSet pods that Karpenter sets room aside for on this type: at least the first list
    /// and at most the second, since it can overlook one with several node-affinity terms.
    pub fn daemons<'p>(&self, it: &Type, all: &'p [Pod]) -> [Vec<&'p Pod>; 2] {
        let agrees = |wanted: &Vec<Expression>| {
            let key_agrees = |key: &str| {
                let on_key = || self.requirements.iter().chain(wanted).filter(|it| it.key == key);
                let with_pool =
                    matching::samples(on_key()).iter().any(|value| on_key().all(|it| it.holds(Some(value))));
                with_pool && it.values(key).into_iter().any(|value| allows(wanted, key, Some(value)))
            };
            self.has_custom_labels_for(wanted)
                && wanted.iter().all(|it| !is_of_instance(&it.key) || key_agrees(&it.key))
        };
        let runs = |pod: &&Pod| {
            untolerated(pod.tolerations(), self.taints()).is_none() && pod.alternatives().iter().any(agrees)
        };
        let most: Vec<&Pod> = all.iter().filter(runs).collect();
        [most.iter().copied().filter(|pod| pod.node_terms().len() < 2).collect(), most]
    }
}

/// Karpenter checks these of a pool's requirements and a pod's alike.
pub fn passes_runtime_checks(it: &Expression) -> bool {
    let known = |value: &String| ["on-demand", "spot", "reserved"].contains(&value.as_str());
    ![HOSTNAME, NODE_CLASS].contains(&it.key.as_str())
        && (it.key != CAPACITY_TYPE || it.operator != "In" || it.values.iter().any(known))
}

fn repeats_a_taint(template: &Value) -> bool {
    let taints = [items(&template["taints"]), items(&template["startupTaints"])].concat();
    let same = |a: &Value, b: &Value| a["key"] == b["key"] && a["effect"] == b["effect"];
    taints.iter().enumerate().any(|(at, taint)| taints[..at].iter().any(|earlier| same(earlier, taint)))
}
