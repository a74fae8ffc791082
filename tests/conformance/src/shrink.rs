//! Cuts a failing scenario down to one that a person can read.

use dryfit_engine::Options;
use serde_json::Value;

use crate::scenario::Scenario;

/// Without these an object is not valid, or not the same object.
const KEPT_FIELDS: &[&str] = &[
    "accessModes",
    "amiSelectorTerms",
    "apiVersion",
    "containers",
    "containerPort",
    "controller",
    "driver",
    "effect",
    "group",
    "handler",
    "image",
    "key",
    "kind",
    "maxSkew",
    "metadata",
    "name",
    "namespace",
    "nodeClassRef",
    "operator",
    "provisioner",
    "providerID",
    "region",
    "requirements",
    "role",
    "securityGroupSelectorTerms",
    "selector",
    "spec",
    "subnetSelectorTerms",
    "template",
    "topologyKey",
    "uid",
    "values",
    "whenUnsatisfiable",
];

/// Nothing is dropped from inside these, since the rest would be invalid or mean something else.
const WHOLE_FIELDS: &[&str] = &[
    "allocatable",
    "amiSelectorTerms",
    "capacity",
    "claimRef",
    "conditions",
    "csi",
    "nodeClassRef",
    "ownerReferences",
    "scaleTargetRef",
    "securityGroupSelectorTerms",
    "selector",
    "subnetSelectorTerms",
    "strategy",
];

/// These rows are kept or dropped whole.
const ROW_LISTS: &[&str] = &["capacityReservations", "placementGroups", "subnets", "volumeClaimTemplates"];

const COUNTS: &[&str] = &["count", "maxReplicas", "minValues", "parallelism", "replicas"];

/// Drops objects, fields and list items, and lowers counts, for as long as the scenario still fails.
/// A cut that dryfit's reader objects to is not tried. The features stay those of the original.
pub fn shrink(mut scenario: Scenario, mut still_fails: impl FnMut(&Scenario) -> bool) -> Scenario {
    let complaints = scenario.complaints();
    loop {
        let before = scenario.clone();
        let mut attempt = |scenario: &mut Scenario, cut: &dyn Fn(&mut Scenario)| {
            let mut smaller = scenario.clone();
            cut(&mut smaller);
            let kept = smaller != *scenario && smaller.complaints() <= complaints && still_fails(&smaller);
            if kept {
                *scenario = smaller;
            }
            kept
        };
        attempt(&mut scenario, &|it| it.options.scale.clear());
        attempt(&mut scenario, &|it| it.options.corrected = false);
        attempt(&mut scenario, &|it| it.options.replicas = Options::default().replicas);
        // Last first, so that a cut moves nothing that is still to be tried.
        for at in (0..scenario.objects.len()).rev() {
            if !is_needed(&scenario, at) {
                attempt(&mut scenario, &|it| drop(it.objects.remove(at)));
            }
        }
        for at in 0..scenario.objects.len() {
            let mut parts = vec![String::new()];
            while let Some(pointer) = parts.pop() {
                if !attempt(&mut scenario, &|it| remove(&mut it.objects[at], &pointer)) {
                    while attempt(&mut scenario, &|it| lower(&mut it.objects[at], &pointer)) {}
                    parts.extend(parts_of(&scenario.objects[at], &pointer));
                }
            }
        }
        if scenario == before {
            return scenario;
        }
    }
}

/// Whether the object holds the region, or another one cannot do without it.
fn is_needed(scenario: &Scenario, at: usize) -> bool {
    let object = &scenario.objects[at];
    let (kind, metadata) = (object["kind"].as_str().unwrap_or_default(), &object["metadata"]);
    let name = metadata["name"].as_str().unwrap_or_default();
    let others = scenario.objects.iter().enumerate().filter(|&(other, _)| other != at);
    let mentions = |text: String| others.clone().any(|(_, other)| other.to_string().contains(&text));
    match kind {
        "Scenario" => true,
        "Node" => mentions(format!(r#""nodeName":"{name}""#)),
        "NodePool" => mentions(format!(r#""karpenter.k8s.aws/ec2nodeclass":"{name}""#)),
        "Namespace" => mentions(format!(r#""namespace":"{name}""#)),
        "RuntimeClass" => mentions(format!(r#""runtimeClassName":"{name}""#)),
        "StorageClass" => mentions(format!(r#""storageClassName":"{name}""#)),
        "PersistentVolume" => mentions(format!(r#""volumeName":"{name}""#)),
        "PersistentVolumeClaim" => mentions(format!(r#""claimName":"{name}""#)),
        _ => {
            let id = format!("{}/{name}", metadata["namespace"].as_str().unwrap_or("default"));
            mentions(format!(r#""kind":"{kind}","name":"{name}""#))
                || scenario.options.scale.contains_key(&id)
        }
    }
}

fn last_field(pointer: &str) -> String {
    pointer.rsplit('/').next().unwrap_or_default().replace("~1", "/")
}

/// JSON pointers to what lies directly under `pointer`.
fn parts_of(object: &Value, pointer: &str) -> Vec<String> {
    let parent = pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
    if WHOLE_FIELDS.contains(&last_field(pointer).as_str())
        || ROW_LISTS.contains(&last_field(parent).as_str())
    {
        return Vec::new();
    }
    match object.pointer(pointer) {
        Some(Value::Object(fields)) => {
            fields.keys().map(|key| format!("{pointer}/{}", key.replace('/', "~1"))).collect()
        }
        Some(Value::Array(items)) => (0..items.len()).map(|at| format!("{pointer}/{at}")).collect(),
        _ => Vec::new(),
    }
}

fn remove(object: &mut Value, pointer: &str) {
    let Some((parent, _)) = pointer.rsplit_once('/') else { return };
    let field = last_field(pointer);
    // An empty map or list often means something else than an absent one, so none is left behind.
    match object.pointer_mut(parent) {
        Some(Value::Object(fields)) if fields.len() > 1 && !KEPT_FIELDS.contains(&field.as_str()) => {
            drop(fields.remove(&field))
        }
        Some(Value::Array(items)) if items.len() > 1 || last_field(parent) == "requirements" => {
            items.remove(field.parse().expect("an index"));
        }
        _ => {}
    }
}

fn lower(object: &mut Value, pointer: &str) {
    if COUNTS.contains(&last_field(pointer).as_str())
        && let Some(value) = object.pointer_mut(pointer)
        && let Some(count @ 2..) = value.as_u64()
    {
        *value = (count - 1).into();
    }
}
