//! Mistakes in the rest of a pool.

use super::*;
use crate::scenario::{POOLS, yaml};

pub const KINDS: &[Kind] = &[
    always("class name misspelt", |it, random| misspell(it.any(random, POOLS, "nodeClassRef.name")?, random)),
    always("class reference of v1beta1", |it, random| {
        let reference = &mut it.v1(random, POOLS)?["spec"]["template"]["spec"]["nodeClassRef"];
        reference["group"] = "karpenter.k8s.aws/v1".into();
        rekey(reference, "group", "apiVersion")
    }),
    always("consolidation policy of v1beta1", |it, random| {
        let policy =
            it.any_that(random, POOLS, "consolidationPolicy", |it| it == "WhenEmptyOrUnderutilized")?;
        set(policy, "WhenUnderutilized")
    }),
    always("kubelet on a v1 pool", |it, random| {
        let kubelet = yaml(&format!("maxPods: {}", random.pick(&[58, 110])));
        set(&mut it.v1(random, POOLS)?["spec"]["template"]["spec"]["kubelet"], kubelet)
    }),
    always("expireAfter where v1beta1 had it", |it, random| {
        let spec = &mut it.v1(random, POOLS)?["spec"];
        let expiry = take(&mut spec["template"]["spec"], "expireAfter")?;
        set(&mut spec.get_mut("disruption")?["expireAfter"], expiry)
    }),
    always("limits as a Provisioner had them", |it, random| {
        let limits = it.v1(random, POOLS)?["spec"].get_mut("limits")?;
        let inner = std::mem::take(limits);
        set(&mut limits["resources"], inner)
    }),
    always("pool field at the wrong depth", |it, random| {
        let spec = &mut it.v1(random, POOLS)?["spec"];
        match random.pick(&["taints", "limits", "weight", "labels"]) {
            "taints" => {
                take(&mut spec["template"]["spec"], "taints").and_then(|it| set(&mut spec["taints"], it))
            }
            "labels" => {
                let labels = take(&mut spec["template"], "metadata")?["labels"].clone();
                set(&mut spec["template"]["spec"]["labels"], labels)
            }
            key => take(spec, key).and_then(|it| set(&mut spec["template"]["spec"][key], it)),
        }
    }),
    always("pool field misspelt", |it, random| {
        misspell_key(it.any(random, POOLS, random.pick(&["spec", "template.spec"]))?, random, |key| {
            key != "template"
        })
    }),
    always("pool in the wrong API group", |it, random| {
        set(
            &mut it.v1(random, POOLS)?["apiVersion"],
            random.pick(&["karpenter.k8s.aws/v1", "karpenter.sh/v1alpha5"]),
        )
    }),
    always("kind misspelt", |it, random| {
        set(&mut it.v1(random, POOLS)?["kind"], random.pick(&["Nodepool", "NodePools"]))
    }),
    always("duration in days", |it, random| {
        set(it.any(random, POOLS, "expireAfter")?, random.pick(&["30d", "7d"]))
    }),
    always("taint effect misspelt", |it, random| {
        set(
            it.any(random, POOLS, "taints.*.effect")?,
            random.pick(&["noSchedule", "NoScheduled", "NO_SCHEDULE"]),
        )
    }),
    if_pending("taint without a toleration", |it, random| {
        let node = &mut it.v1(random, POOLS)?["spec"]["template"]["spec"];
        let key = random.pick(&["dedicated", "example.com/workload", "CriticalAddonsOnly"]);
        let taints = yaml(&format!("[!planted {{key: {key}, value: 'true', effect: NoSchedule}}]"));
        node.get("taints").is_none().then(|| node["taints"] = taints)
    }),
    if_pending("startup taint as a lasting one", |it, random| {
        rekey(it.any(random, POOLS, "template.spec")?, "startupTaints", "taints")
    }),
    if_pending("pool label misspelt", |it, random| {
        let labels = it.any(random, POOLS, "labels")?;
        match random.chance(50) {
            true => misspell_key(labels, random, |_| true),
            false => misspell(random.any(labels.as_mapping_mut()?.values_mut())?, random),
        }
    }),
    if_pending("limit too low", |it, random| {
        let (resource, amount) = random.pick(&[("cpu", "1"), ("cpu", "2"), ("cpu", "4"), ("memory", "4Gi")]);
        set(&mut it.v1(random, POOLS)?["spec"]["limits"][resource], amount)
    }),
    if_pending("limit with the wrong unit", |it, random| {
        edit(it.any(random, POOLS, "limits.memory")?, |amount| amount.replace("Gi", random.pick(&["", "Mi"])))
    }),
    always("limit on a misspelt resource", |it, random| {
        let limits = it.v1(random, POOLS)?["spec"].get_mut("limits")?;
        let (old, new) =
            random.pick(&[("cpu", "cpus"), ("cpu", "CPU"), ("memory", "mem"), ("nvidia.com/gpu", "gpu")]);
        rekey(limits, old, new)
    }),
    if_pending("more labels than a claim takes", |it, random| {
        let template = &mut it.v1(random, POOLS)?["spec"]["template"];
        template.get("metadata").is_none().then_some(())?;
        let labels = (0..96).map(|at| (format!("example.com/tag-{at}").into(), "set".into()));
        set(&mut template["metadata"]["labels"], Value::Mapping(labels.collect()))
    }),
];
