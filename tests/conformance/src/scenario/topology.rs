//! Topology spread, pod affinity and anti-affinity, with the set-ups in which Karpenter and
//! kube-scheduler count domains differently.

use serde_json::{Value, json};

use super::draft::*;
use super::placement::{self, PREFERRED, REQUIRED};
use super::{GROUP_LABEL, nodes, pools, workloads};

const SPREADS: &str = "topologySpreadConstraints";

pub fn term(group: &str, key: &str) -> Value {
    json!({"topologyKey": key, "labelSelector": {"matchLabels": {GROUP_LABEL: group}}})
}

/// The group's hard spread on this key, added if it has none: the API server allows only one.
pub fn spread<'a>(draft: &'a mut Draft, at: usize, key: &str) -> &'a mut Value {
    let (skew, replicas) = (draft.pick(&[1, 1, 1, 2]), draft.number(3..=6));
    let group = &mut draft.groups[at];
    if !group.settled {
        group.replicas = group.replicas.max(replicas);
    }
    let is_it = |it: &Value| it["topologyKey"] == key && it["whenUnsatisfiable"] == "DoNotSchedule";
    if !group.spec[SPREADS].as_array().is_some_and(|spreads| spreads.iter().any(is_it)) {
        let mut spread = term(&group.name, key);
        (spread["maxSkew"], spread["whenUnsatisfiable"]) = (json!(skew), json!("DoNotSchedule"));
        push(&mut group.spec[SPREADS], spread);
    }
    group.spec[SPREADS].as_array_mut().into_iter().flatten().find(|it| is_it(it)).expect("just added")
}

fn spread_some_group<'a>(draft: &'a mut Draft, keys: &[&str]) -> &'a mut Value {
    let (group, key) = (draft.group(), draft.pick(keys));
    spread(draft, group, key)
}

fn add_spread(draft: &mut Draft, keys: &[&str]) -> Option<()> {
    spread_some_group(draft, keys);
    Some(())
}

pub fn zonal_spread(draft: &mut Draft) -> Option<()> {
    add_spread(draft, &[ZONE, ZONE, ZONE, ZONE_ID])
}

pub fn hostname_spread(draft: &mut Draft) -> Option<()> {
    add_spread(draft, &[HOSTNAME])
}

pub fn capacity_type_spread(draft: &mut Draft) -> Option<()> {
    add_spread(draft, &[CAPACITY_TYPE])
}

fn add_racks(draft: &mut Draft) {
    for pool in draft.pools.iter_mut().filter(|pool| pool.general && !pool.names(RACK)) {
        pool.require(expression(RACK, "In", &["r1", "r2", "r3"]));
    }
}

pub fn custom_key_spread(draft: &mut Draft) -> Option<()> {
    add_racks(draft);
    add_spread(draft, &[RACK, RACK, "team"])
}

pub fn instance_label_spread(draft: &mut Draft) -> Option<()> {
    add_spread(draft, &[ARCH, ARCH, CATEGORY, INSTANCE_TYPE, NODE_POOL])
}

pub fn legacy_topology_key(draft: &mut Draft) -> Option<()> {
    nodes::ready(draft)?;
    add_spread(draft, &[LEGACY_ZONE])
}

pub fn schedule_anyway(draft: &mut Draft) -> Option<()> {
    let at = draft.group();
    for key in draft.pick(&[&[ZONE][..], &[HOSTNAME], &[ZONE, HOSTNAME], &[RACK, CAPACITY_TYPE, ZONE]]) {
        let mut spread = term(&draft.groups[at].name, key);
        (spread["maxSkew"], spread["whenUnsatisfiable"]) = (json!(1), json!("ScheduleAnyway"));
        push(&mut draft.groups[at].spec[SPREADS], spread);
    }
    Some(())
}

pub fn min_domains(draft: &mut Draft) -> Option<()> {
    let count = draft.pick(&[2, 3, 3, 4]);
    spread_some_group(draft, &[ZONE, ZONE, HOSTNAME])["minDomains"] = json!(count);
    Some(())
}

pub fn node_affinity_policy(draft: &mut Draft) -> Option<()> {
    let (group, zones, policy) = (draft.group(), draft.zones(2), draft.pick(&["Ignore", "Ignore", "Honor"]));
    nodes::ready(draft);
    placement::require(draft, group, expression(ZONE, "In", &zones));
    spread(draft, group, ZONE)["nodeAffinityPolicy"] = json!(policy);
    Some(())
}

/// A tainted node that Karpenter does not manage, in a zone that the pools may not allow.
fn add_foreign_node(draft: &mut Draft, fence_percent: u32) -> Option<()> {
    let at = nodes::add(draft, None)?;
    draft.nodes[at]
        .taints
        .push(json!({"key": "eks.amazonaws.com/compute-type", "value": "fargate", "effect": "NoSchedule"}));
    if draft.chance(fence_percent) {
        let elsewhere = expression(ZONE, "NotIn", &[&draft.nodes[at].zone.name]);
        draft.pools.iter_mut().for_each(|pool| pool.require(elsewhere.clone()));
    }
    Some(())
}

pub fn node_taints_policy(draft: &mut Draft) -> Option<()> {
    add_foreign_node(draft, 70)?;
    spread_some_group(draft, &[ZONE])["nodeTaintsPolicy"] = json!("Honor");
    Some(())
}

/// Two revisions under one selector, which only `matchLabelKeys` tells apart.
fn add_revisions(draft: &mut Draft) -> Option<usize> {
    let (node, at) = (nodes::ready(draft)?, draft.group_where(|group| group.namespace == "default")?);
    draft.groups[at].labels["revision"] = json!("b");
    let name = draft.groups[at].name.clone();
    for _ in 0..2 {
        nodes::run_pod(draft, node, &name)["metadata"]["labels"]["revision"] = json!("a");
    }
    Some(at)
}

pub fn spread_match_label_keys(draft: &mut Draft) -> Option<()> {
    let at = add_revisions(draft)?;
    let keys = draft.pick(&[&["revision"][..], &["revision", "pod-template-hash"]]);
    spread(draft, at, ZONE)["matchLabelKeys"] = json!(keys);
    Some(())
}

pub fn missing_label_selector(draft: &mut Draft) -> Option<()> {
    let (node, at) = (nodes::ready(draft)?, draft.group_where(|group| group.spec[SPREADS].is_null())?);
    nodes::run_pod(draft, node, "bystander");
    spread(draft, at, ZONE).as_object_mut()?.remove("labelSelector");
    Some(())
}

pub fn foreign_domain(draft: &mut Draft) -> Option<()> {
    add_foreign_node(draft, 40)?;
    add_spread(draft, &[ZONE])
}

/// A pool that the pod does not select, perhaps the only one in its zone.
pub fn unusable_pool_domain(draft: &mut Draft) -> Option<()> {
    let other = pools::add(draft, "other")?;
    let (zone, pool, group) = (draft.zone(), draft.pool(), draft.group());
    draft.pools[other].require(expression(ZONE, "In", &[&zone]));
    if draft.chance(50) {
        draft.pools[pool].require(expression(ZONE, "NotIn", &[&zone]));
    }
    draft.groups[group].spec["nodeSelector"]["team"] = json!(draft.pools[pool].name);
    spread(draft, group, ZONE);
    Some(())
}

pub fn node_lacks_spread_key(draft: &mut Draft) -> Option<()> {
    let (node, group) = (nodes::add(draft, None)?, draft.group());
    let name = draft.groups[group].name.clone();
    nodes::run_pod(draft, node, &name);
    add_racks(draft);
    spread(draft, group, RACK);
    spread(draft, group, ZONE);
    Some(())
}

pub fn startup_taints_honored(draft: &mut Draft) -> Option<()> {
    nodes::starting_node(draft)?;
    spread_some_group(draft, &[ZONE])["nodeTaintsPolicy"] = json!("Honor");
    Some(())
}

/// A term that selects the pods of `target` from those of `at`.
fn term_for(draft: &mut Draft, at: usize, target: usize, keys: &[&str]) -> Value {
    let key = draft.pick(keys);
    let mut term = term(&draft.groups[target].name, key);
    if draft.chance(25) {
        let names = [&draft.groups[target].name, "absent"];
        term["labelSelector"] = json!({"matchExpressions": [expression(GROUP_LABEL, "In", &names)]});
    }
    if at != target {
        term["namespaces"] = json!([draft.groups[target].namespace]);
    }
    term
}

fn add_term(draft: &mut Draft, at: usize, kind: &str, term: Value) -> Option<()> {
    push(&mut draft.groups[at].spec["affinity"][kind][REQUIRED], term);
    Some(())
}

pub fn pod_affinity(draft: &mut Draft) -> Option<()> {
    let (at, target) = (draft.group(), draft.group());
    let term = term_for(draft, at, target, &[ZONE, ZONE, HOSTNAME]);
    add_term(draft, at, "podAffinity", term)
}

/// The terms may be met by one running pod, or only by two.
pub fn several_affinity_terms(draft: &mut Draft) -> Option<()> {
    let (node, at) = (nodes::ready(draft)?, draft.group_where(|group| group.namespace == "default")?);
    nodes::run_pod(draft, node, "store");
    let second = draft.pick(&["store", "store", "broker"]);
    nodes::run_pod(draft, node, second)["metadata"]["labels"]["role"] = json!("leader");
    add_term(draft, at, "podAffinity", term("store", ZONE))?;
    add_term(
        draft,
        at,
        "podAffinity",
        json!({"topologyKey": ZONE, "labelSelector": {"matchLabels": {"role": "leader"}}}),
    )
}

pub fn pod_anti_affinity(draft: &mut Draft) -> Option<()> {
    let at = draft.group();
    let target = if draft.chance(60) { at } else { draft.group() };
    let term = term_for(draft, at, target, &[HOSTNAME, HOSTNAME, HOSTNAME, ZONE]);
    add_term(draft, at, "podAntiAffinity", term)
}

fn prefer(draft: &mut Draft, at: usize, kind: &str) -> Option<()> {
    for weight in &[30, 70][..draft.pick(&[1, 2])] {
        let target = if draft.chance(50) { at } else { draft.group() };
        let term =
            json!({"weight": weight, "podAffinityTerm": term_for(draft, at, target, &[ZONE, HOSTNAME])});
        push(&mut draft.groups[at].spec["affinity"][kind][PREFERRED], term);
    }
    Some(())
}

pub fn preferred_pod_affinity(draft: &mut Draft) -> Option<()> {
    let at = draft.group();
    prefer(draft, at, "podAffinity")
}

pub fn preferred_pod_anti_affinity(draft: &mut Draft) -> Option<()> {
    let at = draft.group();
    prefer(draft, at, "podAntiAffinity")
}

pub fn namespace_selector(draft: &mut Draft) -> Option<()> {
    // Other features may count on a group's staying in the default namespace, so this one is new.
    let (at, target) = (draft.group(), workloads::add_group(draft));
    draft.groups[target].replicas = draft.number(1..=2);
    let (namespace, name) = (workloads::own_namespace(draft, target), draft.groups[target].name.clone());
    let (kind, key) =
        draft.pick(&[("podAffinity", ZONE), ("podAntiAffinity", HOSTNAME), ("podAntiAffinity", ZONE)]);
    let mut term = term(&name, key);
    term["namespaceSelector"] = draft.pick(&[
        json!({}),
        json!({"matchLabels": {"tenant": name}}),
        json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}}),
    ]);
    add_term(draft, at, kind, term)
}

pub fn affinity_match_label_keys(draft: &mut Draft) -> Option<()> {
    let (at, field) = (add_revisions(draft)?, draft.pick(&["matchLabelKeys", "mismatchLabelKeys"]));
    let (kind, key) = draft.pick(&[("podAffinity", ZONE), ("podAntiAffinity", HOSTNAME)]);
    let mut term = term(&draft.groups[at].name, key);
    term[field] = json!(["revision"]);
    add_term(draft, at, kind, term)
}

pub fn preference_policy_ignore(draft: &mut Draft) -> Option<()> {
    draft.set("PREFERENCE_POLICY", "Ignore");
    let at = draft.group();
    let term = json!({"weight": 10, "podAffinityTerm": term(&draft.groups[at].name, HOSTNAME)});
    push(&mut draft.groups[at].spec["affinity"]["podAntiAffinity"][PREFERRED], term);
    Some(())
}
