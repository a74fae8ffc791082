//! Mistakes in spreads and affinities, and the domains that block them.

use super::*;
use crate::scenario::{POOLS, WORKLOADS, yaml};

pub const KINDS: &[Kind] = &[
    if_pending("legacy topology key", |it, random| {
        let key = it.any_that(random, WORKLOADS, "topologyKey", |key| key == ZONE)?;
        set(key, "failure-domain.beta.kubernetes.io/zone")
    }),
    always("topology key misspelt", |it, random| {
        edit(it.any_that(random, WORKLOADS, "topologyKey", |key| text(key).contains('/'))?, |key| match key {
            ZONE if random.chance(50) => random.pick(&["kubernetes.io/zone", "zone"]).into(),
            key => random.typo(key),
        })
    }),
    always("spread that misses its own pods", |it, random| {
        let labels = it.any(random, WORKLOADS, "topologySpreadConstraints.*.labelSelector.matchLabels")?;
        match random.below(3) {
            0 => rekey(labels, "app", "app.kubernetes.io/name"),
            1 => set(&mut labels["app"], "my-app"),
            _ => misspell(&mut labels["app"], random),
        }
    }),
    if_pending("minDomains above the zones", |it, random| {
        set(&mut hard_zonal_spread(it, random)?["minDomains"], 3 + random.below(3))
    }),
    if_pending("affinity in the wrong namespace", |it, random| {
        edit(it.any(random, WORKLOADS, "namespaces.*")?, |name| {
            random.pick(&["default".into(), random.typo(name)])
        })
    }),
    if_pending("affinity without its namespace", |it, random| {
        let path = "requiredDuringSchedulingIgnoredDuringExecution.*";
        let term = it.any_that(random, WORKLOADS, path, |term| term.get("namespaces").is_some())?;
        take(term, "namespaces");
        set(term, term.clone())
    }),
    if_pending("anti-affinity with too few zones", |it, random| {
        it.any(random, WORKLOADS, "podAntiAffinity")?;
        let zones = &mut it.requirement(random, ZONE)?["values"];
        zones.as_sequence_mut()?.pop();
        set(zones, zones.clone())
    }),
    if_pending("zone blocked by a Fargate node", |it, random| {
        hard_zonal_spread(it, random)?;
        let node = format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: fargate-ip-10-0-3-7, labels: {{kubernetes.io/os: linux, \
             {ZONE}: !planted {}}}}}, spec: {{taints: [{{key: eks.amazonaws.com/compute-type, value: fargate, \
             effect: NoSchedule}}]}}, status: {{allocatable: {{cpu: '2', memory: 4Gi, pods: '1'}}}}}}",
            it.zone('c')
        );
        it.objects.push(yaml(&node));
        Some(())
    }),
    if_pending("zone blocked by a tainted pool", |it, random| {
        hard_zonal_spread(it, random)?;
        let mut pool = it.v1(random, POOLS)?.clone();
        pool["metadata"]["name"] = "reserved-for-ops".into();
        let node = &mut pool["spec"]["template"]["spec"];
        node["taints"] = yaml("[!planted {key: example.com/ops, effect: NoSchedule}]");
        node["requirements"] =
            yaml(&format!("[!planted {{key: {ZONE}, operator: In, values: [{}]}}]", it.zone('c')));
        it.objects.push(pool);
        Some(())
    }),
    if_pending("zone listed without a subnet", |it, random| {
        it.any(random, &["Scenario"], "subnets")?;
        let [a, b, c] = ['a', 'b', 'c'].map(|letter| it.zone(letter));
        it.require(random, &format!("[{{key: {ZONE}, operator: In, values: [{a}, {b}, !planted {c}]}}]"))
    }),
];

fn hard_zonal_spread<'a>(scenario: &'a mut Scenario, random: &Random) -> Option<&'a mut Value> {
    scenario.any_that(random, WORKLOADS, "topologySpreadConstraints.*", |it| {
        it["topologyKey"] == ZONE && it["whenUnsatisfiable"] == "DoNotSchedule"
    })
}
