//! Node selectors and node affinity.

use serde_json::{Value, json};

use super::draft::*;
use super::nodes;

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

fn terms(draft: &mut Draft, group: usize) -> &mut Vec<Value> {
    let terms = &mut draft.groups[group].spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"];
    if terms.is_null() {
        *terms = json!([{}]);
    }
    terms.as_array_mut().expect("a list")
}

/// Adds the expression to each of the group's required terms.
pub fn require(draft: &mut Draft, group: usize, expression: Value) {
    terms(draft, group).iter_mut().for_each(|term| push(&mut term["matchExpressions"], expression.clone()));
}

fn require_one(draft: &mut Draft, choices: &[Value]) -> Option<()> {
    let (group, expression) = (draft.group(), draft.pick(choices));
    require(draft, group, expression);
    Some(())
}

fn select_one(draft: &mut Draft, choices: &[(&str, String)]) -> Option<()> {
    let (group, (key, value)) = (draft.group(), draft.pick(choices));
    draft.groups[group].spec["nodeSelector"][key] = json!(value);
    Some(())
}

pub fn node_selector(draft: &mut Draft) -> Option<()> {
    let pool = draft.pool();
    let pool = draft.pools[pool].name.clone();
    let choices = [
        (ZONE, draft.zone()),
        (ARCH, "amd64".into()),
        (CAPACITY_TYPE, "on-demand".into()),
        (CATEGORY, "m".into()),
        (NODE_POOL, pool.clone()),
        ("team", pool),
    ];
    select_one(draft, &choices)
}

pub fn pod_alias(draft: &mut Draft) -> Option<()> {
    let choices = [
        (LEGACY_ZONE, draft.zone()),
        (EBS_ZONE, draft.zone()),
        ("beta.kubernetes.io/arch", "amd64".into()),
        ("beta.kubernetes.io/os", "linux".into()),
        ("failure-domain.beta.kubernetes.io/region", draft.catalog.region.clone()),
    ];
    select_one(draft, &choices)
}

pub fn pod_not_in(draft: &mut Draft) -> Option<()> {
    let choices = [
        expression(ZONE, "NotIn", &[draft.zone()]),
        expression(FAMILY, "NotIn", &["c6g", "m6g"]),
        expression(CAPACITY_TYPE, "NotIn", &["spot"]),
        expression("team", "NotIn", &["services"]),
        expression("example.com/tier", "NotIn", &["cold"]),
    ];
    require_one(draft, &choices)
}

pub fn pod_existence(draft: &mut Draft) -> Option<()> {
    let choices = [
        exists(LOCAL_NVME, "Exists"),
        exists(LOCAL_NVME, "DoesNotExist"),
        exists("team", "Exists"),
        exists("example.com/tier", "DoesNotExist"),
        exists(NODE_POOL, "Exists"),
    ];
    require_one(draft, &choices)
}

pub fn pod_bounds(draft: &mut Draft) -> Option<()> {
    let choices = [
        expression(CPU, "Gt", &["2"]),
        expression(CPU, "Lt", &["8"]),
        expression(GENERATION, "Gt", &["5"]),
        expression(MEMORY, "Gt", &["8192"]),
    ];
    require_one(draft, &choices)
}

/// Some that can be met, and some that cannot.
fn wish(draft: &mut Draft) -> Value {
    let choices = [
        expression(ZONE, "In", &[draft.zone()]),
        expression(ZONE, "In", &draft.zones(2)),
        expression(ARCH, "In", &["arm64"]),
        expression(CAPACITY_TYPE, "In", &["spot"]),
        expression(CATEGORY, "In", &["r"]),
        expression("team", "In", &["batch"]),
        expression(FAMILY, "In", &["z9"]),
        exists("example.com/tier", "Exists"),
    ];
    draft.pick(&choices)
}

pub fn several_node_terms(draft: &mut Draft) -> Option<()> {
    let group = draft.group();
    for _ in 0..draft.number(1..=2) {
        let term = json!({"matchExpressions": [wish(draft)]});
        terms(draft, group).insert(0, term);
    }
    let last = draft.pick(&[expression(OS, "In", &["linux"]), expression(CATEGORY, "In", &["m"])]);
    push(&mut terms(draft, group).last_mut()?["matchExpressions"], last);
    Some(())
}

pub fn preferred_node_affinity(draft: &mut Draft) -> Option<()> {
    let group = draft.group();
    for weight in &[20, 80, 50][..draft.pick(&[1, 2, 3])] {
        let term = json!({"weight": weight, "preference": {"matchExpressions": [wish(draft)]}});
        push(&mut draft.groups[group].spec["affinity"]["nodeAffinity"][PREFERRED], term);
    }
    Some(())
}

/// A group of one pod, which one existing node may have room for, and the node's name.
fn pin(draft: &mut Draft) -> Option<(usize, String)> {
    let (node, group) = (nodes::ready(draft)?, draft.group_where(|group| !group.settled)?);
    draft.groups[group].replicas = 1;
    Some((group, draft.nodes[node].name.clone()))
}

pub fn hostname_selector(draft: &mut Draft) -> Option<()> {
    let (group, node) = pin(draft)?;
    draft.groups[group].spec["nodeSelector"][HOSTNAME] = json!(node);
    Some(())
}

pub fn match_fields(draft: &mut Draft) -> Option<()> {
    let ((group, node), operator) = (pin(draft)?, draft.pick(&["In", "In", "NotIn"]));
    terms(draft, group)[0]["matchFields"] = json!([expression("metadata.name", operator, &[node])]);
    Some(())
}
