//! Mistakes in a workload's selectors, tolerations and resources.

use super::*;
use crate::scenario::{POOLS, WORKLOADS};

pub const KINDS: &[Kind] = &[
    if_pending("selector value misspelt", |it, random| {
        misspell(
            random.any(it.any(random, WORKLOADS, "nodeSelector")?.as_mapping_mut()?.values_mut())?,
            random,
        )
    }),
    if_pending("selector key misspelt", |it, random| {
        misspell_key(it.any(random, WORKLOADS, "nodeSelector")?, random, |_| true)
    }),
    if_pending("selector left from a node group", |it, random| {
        let (key, value) = random.pick(&[
            ("eks.amazonaws.com/capacityType", "ON_DEMAND"),
            ("eks.amazonaws.com/nodegroup", "workers"),
            ("alpha.eksctl.io/nodegroup-name", "ng-1"),
        ]);
        select(it, random, key, value)
    }),
    always("selector left from a Provisioner", |it, random| {
        let name = text(&it.v1(random, POOLS)?["metadata"]["name"]).to_owned();
        select(it, random, "karpenter.sh/provisioner-name", &name)
    }),
    if_pending("pool name misspelt", |it, random| {
        let name = random.typo(text(&it.v1(random, POOLS)?["metadata"]["name"]));
        select(it, random, "karpenter.sh/nodepool", &name)
    }),
    if_pending("architecture that no pool allows", |it, random| select(it, random, ARCH, "arm64")),
    if_pending("operating system that no pool has", |it, random| {
        select(it, random, "kubernetes.io/os", "windows")
    }),
    if_pending("capacity type that no pool allows", |it, random| {
        select(it, random, CAPACITY_TYPE, random.pick(&["spot", "on-demand"]))
    }),
    if_pending("zone that no pool allows", |it, random| {
        it.requirement(random, ZONE)?;
        select(it, random, ZONE, &it.zone('c'))
    }),
    if_pending("toleration that does not match", |it, random| {
        let toleration = it.any(random, WORKLOADS, "tolerations.*")?;
        match random.pick(&["key", "value", "effect"]) {
            "effect" => set(&mut toleration["effect"], "NoExecute"),
            field => misspell(toleration.get_mut(field)?, random),
        }
    }),
    always("memory in millibytes", |it, random| {
        edit(request(it, random, "memory", "Mi")?, |amount| amount.replace("Mi", "m"))
    }),
    always("memory without a unit", |it, random| {
        edit(request(it, random, "memory", "Mi")?, |amount| amount.replace("Mi", ""))
    }),
    always("cpu with the wrong unit", |it, random| {
        edit(request(it, random, "cpu", "m")?, |amount| amount.replace('m', random.pick(&["", "M", "Mi"])))
    }),
    always("unit that Kubernetes lacks", |it, random| {
        edit(request(it, random, "memory", "i")?, |amount| {
            random.pick(&[amount.replace('i', "B"), format!("{amount}B"), amount.to_lowercase()])
        })
    }),
    always("request above its limit", |it, random| {
        set(it.any(random, WORKLOADS, "limits.memory")?, random.pick(&["128Mi", "512Mi"]))
    }),
    always("resource misspelt", |it, random| {
        misspell_key(it.any(random, WORKLOADS, "containers.*.resources.requests")?, random, |_| true)
    }),
    always("device misnamed", |it, random| {
        let limits = it.any(random, WORKLOADS, "resources.limits")?;
        match random.pick(&["nvidia.com/gpus", "nvidia/gpu", "nvidia.com/GPU", "gpu", ""]) {
            "" => misspell_key(limits, random, |key| key.contains('/')),
            name => rekey(limits, "nvidia.com/gpu", name),
        }
    }),
    if_pending("request as large as the node", |it, random| {
        it.requirement(random, TYPE)?;
        let resources =
            it.any_that(random, WORKLOADS, "containers.*.resources", |it| it["limits"]["memory"].is_null())?;
        let (resource, amount) =
            random.pick(&[("memory", "16Gi"), ("memory", "32Gi"), ("cpu", "4"), ("cpu", "8")]);
        set(&mut resources["requests"][resource], amount)
    }),
    if_pending("GPU that no pool has", |it, random| {
        set(&mut it.any(random, WORKLOADS, "containers.*.resources")?["limits"]["nvidia.com/gpu"], 1)
    }),
    if_pending("more scratch space than the disk", |it, random| {
        let requests = it.any(random, WORKLOADS, "containers.*.resources.requests")?;
        set(&mut requests["ephemeral-storage"], random.pick(&["20Gi", "50Gi", "100Gi"]))
    }),
    always("pod field at the wrong depth", |it, random| {
        let spec = it.any_that(random, WORKLOADS, "spec", |it| it.get("template").is_some())?;
        let key = random.pick(&["nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"]);
        let value = take(&mut spec["template"]["spec"], key)?;
        match random.below(3) {
            0 => set(&mut spec[key], value),
            1 => set(&mut spec["template"][key], value),
            _ => set(&mut spec["template"]["spec"]["containers"][0][key], value),
        }
    }),
    always("pod field misspelt", |it, random| {
        misspell_key(it.pod(random)?, random, |key| key != "containers")
    }),
    always("template that its selector misses", |it, random| {
        misspell(it.any(random, WORKLOADS, "template.metadata.labels.app")?, random)
    }),
];

fn select(scenario: &mut Scenario, random: &Random, key: &str, value: &str) -> Option<()> {
    set(&mut scenario.pod(random)?["nodeSelector"][key], value)
}

/// A request in this unit.
fn request<'a>(
    scenario: &'a mut Scenario,
    random: &Random,
    resource: &str,
    unit: &str,
) -> Option<&'a mut Value> {
    scenario.any_that(random, WORKLOADS, &format!("requests.{resource}"), |it| text(it).ends_with(unit))
}
