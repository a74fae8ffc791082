//! Mistakes about volumes, DaemonSets and what EC2 sells.

use super::*;
use crate::scenario::{Kinds, WORKLOADS, yaml};

const CLAIMANTS: Kinds = &["StatefulSet", "PersistentVolumeClaim"];
const DAEMONS: Kinds = &["DaemonSet"];

pub const KINDS: &[Kind] = &[
    if_pending("storage class misspelt", |it, random| {
        misspell(it.any(random, CLAIMANTS, "storageClassName")?, random)
    }),
    if_pending("claim name misspelt", |it, random| misspell(it.any(random, WORKLOADS, "claimName")?, random)),
    if_pending("volume in a zone that no pool allows", |it, random| {
        let zone = it.zone('c');
        set(it.any(random, &["PersistentVolume"], "values.*")?, zone)
    }),
    if_pending("storage class for another zone", |it, random| {
        let zone = it.zone('c');
        set(it.any(random, &["StorageClass"], "values")?, vec![zone])
    }),
    if_pending("immediate binding", |it, random| {
        set(it.any(random, &["StorageClass"], "volumeBindingMode")?, "Immediate")
    }),
    if_pending("DaemonSet with the wrong unit", |it, random| {
        let path = random.pick(&["requests.memory", "requests.cpu"]);
        edit(it.any(random, DAEMONS, path)?, |amount| amount.replace("Mi", "Gi").replace('m', ""))
    }),
    if_pending("DaemonSet that fills the node", |it, random| {
        set(it.any(random, DAEMONS, "requests.memory")?, random.pick(&["7Gi", "14Gi"]))
    }),
    if_pending("host port of a DaemonSet", |it, random| {
        let port = it.any(random, DAEMONS, "hostPort")?.as_u64()?;
        it.pod(random)?["containers"][0]["ports"] =
            yaml(&format!("[!planted {{containerPort: {port}, hostPort: {port}}}]"));
        Some(())
    }),
    if_pending("types not sold in the zone", |it, random| {
        // Few current types are sold there.
        (it.region == "us-east-1").then_some(())?;
        it.require(random, &format!("[{{key: {ZONE}, operator: In, values: [!planted us-east-1e]}}]"))
    }),
    if_pending("family not sold in the region", |it, random| {
        let requirement = it.requirement(random, FAMILY).filter(|it| it.get("minValues").is_none())?;
        let families = &mut requirement["values"];
        let family = random.pick(&["hpc6a", "hpc7g", "dl1", "trn1n"]);
        let sold =
            |region| crate::support::catalog(region).types.iter().any(|it| it.name.starts_with(family));
        set(families, vec![family]).filter(|_| !sold(it.region))
    }),
    if_pending("spot in a Local Zone", |it, random| {
        (it.region == "us-east-1").then_some(())?;
        it.requirement(random, CAPACITY_TYPE).filter(|it| it["values"] == yaml("[spot]"))?;
        let zone = random.pick(&["us-east-1-atl-2a", "us-east-1-bos-1a", "us-east-1-chi-2a"]);
        it.require(random, &format!("[{{key: {ZONE}, operator: In, values: [!planted {zone}]}}]"))
    }),
];
