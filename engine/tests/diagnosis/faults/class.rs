//! Mistakes in a node class.

use super::*;
use crate::scenario::{CLASSES, WORKLOADS};

pub const KINDS: &[Kind] = &[
    if_pending("disk too small", |it, random| {
        it.any(random, WORKLOADS, "requests.ephemeral-storage")?;
        set(
            it.any_that(random, CLASSES, "volumeSize", |size| size != "4Gi")?,
            random.pick(&["20Gi", "30Gi", "40Gi"]),
        )
    }),
    if_pending("size on the wrong device", |it, random| {
        it.any(random, WORKLOADS, "requests.ephemeral-storage")?;
        let device =
            it.any_that(random, CLASSES, "blockDeviceMappings.*", |it| it["ebs"]["volumeSize"] != "4Gi")?;
        set(&mut device["deviceName"], random.pick(&["/dev/sda1", "/dev/xvdc"]))
    }),
    always("disk size with the wrong unit", |it, random| {
        edit(it.any(random, CLASSES, "volumeSize")?, |size| {
            size.replace("Gi", random.pick(&["GB", "GiB", ""]))
        })
    }),
    always("alias malformed", |it, random| {
        edit(it.any(random, CLASSES, "alias")?, |alias| {
            let (family, version) = alias.split_once('@').unwrap();
            random.pick(&[
                family.into(),
                format!("{}@{version}", family.to_uppercase()),
                format!("{family}:{version}"),
            ])
        })
    }),
    if_pending("Windows pool on a Linux image", |it, random| {
        let alias = it.any_that(random, CLASSES, "alias", |alias| text(alias).starts_with("windows"))?;
        set(alias, random.pick(&["al2023@latest", "bottlerocket@latest"]))
    }),
    if_pending("maxPods taken up by DaemonSets", |it, random| {
        it.any(random, &["DaemonSet"], "")?;
        set(&mut it.v1(random, CLASSES)?["spec"]["kubelet"]["maxPods"], 1 + random.below(2))
    }),
    if_pending("reservation with the wrong unit", |it, random| {
        let path = random.pick(&["kubeReserved.memory", "systemReserved.memory", "kubeReserved.cpu"]);
        edit(it.any(random, CLASSES, path)?, |amount| amount.replace("Mi", "Gi").replace('m', ""))
    }),
    always("selector as an AWSNodeTemplate had it", |it, random| {
        let (spec, old) =
            (&mut it.v1(random, CLASSES)?["spec"], random.pick(&["subnetSelector", "securityGroupSelector"]));
        let new = format!("{old}Terms");
        spec[&new] = spec[&new][0]["tags"].clone();
        rekey(spec, &new, old)
    }),
    always("both role and instance profile", |it, random| {
        let spec = &mut it.v1(random, CLASSES)?["spec"];
        spec.get("role")?;
        set(&mut spec["instanceProfile"], "node-profile")
    }),
    always("class field misspelt", |it, random| {
        misspell_key(it.any(random, CLASSES, random.pick(&["spec", "kubelet", "ebs"]))?, random, |_| true)
    }),
    if_pending("subnet tag misspelt", |it, random| {
        misspell(it.any(random, CLASSES, "subnetSelectorTerms.*.tags.tier")?, random)
    }),
];
