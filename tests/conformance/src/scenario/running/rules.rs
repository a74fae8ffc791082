//! What may hold a node, or make it go.

use serde_json::{Value, json};

use super::Running;
use super::objects::group_name;
use crate::scenario::GROUP_LABEL;
use crate::scenario::draft::{HOSTNAME, ZONE, namespaced};
use crate::scenario::placement::REQUIRED;
use crate::scenario::topology::term;

const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";

pub fn mix_in(cluster: &mut Running) {
    (0..cluster.pools.len()).for_each(|pool| rule_pool(cluster, pool));
    (0..cluster.groups.len()).for_each(|group| rule_group(cluster, group));
    let drifts = cluster.chance(15);
    for at in 0..cluster.nodes.len() {
        if cluster.chance(5) {
            cluster.nodes[at].patch = json!({"metadata": {"annotations": {DO_NOT_DISRUPT: "true"}}});
        }
        // No pool allows this family.
        if drifts && cluster.chance(40) {
            (cluster.nodes[at].instance_type, cluster.nodes[at].is_drifted) =
                (cluster.sold_type(&["t3"], 2..=8), true);
        }
    }
    if cluster.chance(50) {
        cluster.account["karpenter"] = json!({"settings": {"FEATURE_GATES": "SpotToSpotConsolidation=true"}});
    }
}

fn rule_pool(cluster: &mut Running, at: usize) {
    // A daily window of 24 hours is always open.
    let always =
        |reasons: Value| json!({"nodes": "0", "schedule": "@daily", "duration": "24h", "reasons": reasons});
    let budgets = match cluster.rng.u32(0..100) {
        0..15 => json!([{"nodes": "10%"}]),
        15..55 => json!([{"nodes": "100%"}]),
        55..70 => json!([{"nodes": "50%"}]),
        70..85 => json!([{"nodes": "100%"}, {"nodes": "2"}]),
        85..90 => json!([{"nodes": "3"}, {"nodes": "0", "reasons": ["Empty", "Drifted"]}]),
        90..95 => json!([{"nodes": "100%"}, always(json!(["Underutilized"]))]),
        _ => json!([{"nodes": "100%"}, always(json!(["Drifted"]))]),
    };
    let policy = match cluster.rng.u32(0..100) {
        0..6 => "WhenEmpty",
        6..26 => "Balanced",
        _ => "WhenEmptyOrUnderutilized",
    };
    let after = match cluster.rng.u32(0..100) {
        0..4 => "Never",
        4..12 => "1h",
        _ => "0s",
    };
    let (weight, limited) = (cluster.rng.u32(1..=100), cluster.chance(10));
    let spec = &mut cluster.pools[at].spec;
    spec["disruption"] =
        json!({"consolidationPolicy": policy, "consolidateAfter": after, "budgets": budgets});
    spec["weight"] = json!(weight);
    if limited {
        spec["limits"] = json!({"cpu": "48"});
    }
}

fn rule_group(cluster: &mut Running, at: usize) {
    let name = group_name(at);
    match cluster.rng.u32(0..100) {
        0..18 => spread_over_zones(cluster, at),
        18..32 => keep_apart(cluster, at),
        32..42 => {
            let zone = cluster.rng.u32(0..3) as usize;
            cluster.groups[at].zone = Some(zone);
            cluster.groups[at].patch =
                json!({"spec": {"nodeSelector": {ZONE: cluster.catalog.zones[zone].name}}});
        }
        42..48 => {
            let preference = json!([{"weight": 10, "podAffinityTerm": term(&name, HOSTNAME)}]);
            let repels = json!({"preferredDuringSchedulingIgnoredDuringExecution": preference});
            cluster.groups[at].patch = json!({"spec": {"affinity": {"podAntiAffinity": repels}}});
        }
        48..52 => cluster.groups[at].patch = json!({"metadata": {"annotations": {DO_NOT_DISRUPT: "true"}}}),
        52..60 => {
            let cost = cluster.pick(&["-200000000", "300000000"]);
            cluster.groups[at].patch =
                json!({"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": cost}}});
        }
        60..72 => {
            let spec = json!({"selector": {"matchLabels": {GROUP_LABEL: name}}, "minAvailable": 1});
            let mut budget = namespaced("policy/v1", "PodDisruptionBudget", "default", &name, spec);
            let allowed = cluster.pick(&[0, 1, 1]);
            budget["status"] = json!({"disruptionsAllowed": allowed, "currentHealthy": 1 + allowed, "desiredHealthy": 1, "expectedPods": 2});
            cluster.others.push(budget);
        }
        _ => {}
    }
}

pub fn spread_over_zones(cluster: &mut Running, at: usize) {
    let selector = json!({"matchLabels": {GROUP_LABEL: group_name(at)}});
    let spread = json!({"topologyKey": ZONE, "maxSkew": cluster.pick(&[1, 2]), "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector});
    cluster.groups[at].patch = json!({"spec": {"topologySpreadConstraints": [spread]}});
}

pub fn keep_apart(cluster: &mut Running, at: usize) {
    cluster.groups[at].is_solitary = true;
    cluster.groups[at].patch =
        json!({"spec": {"affinity": {"podAntiAffinity": {REQUIRED: [term(&group_name(at), HOSTNAME)]}}}});
}
