//! Mistakes in a pool's requirements.

use super::*;
use crate::scenario::{POOLS, REGIONS, yaml};

pub const KINDS: &[Kind] = &[
    always("capacity type misspelt", |it, random| {
        edit(any_value(it.requirement(random, CAPACITY_TYPE)?, random)?, |value| match value {
            "on-demand" => random.pick(&["ondemand", "on_demand", "OnDemand", "ON_DEMAND"]),
            "spot" => random.pick(&["Spot", "SPOT"]),
            _ => "reservation",
        })
    }),
    always("architecture by another name", |it, random| {
        edit(any_value(it.requirement(random, ARCH)?, random)?, |value| match value {
            "amd64" => random.pick(&["x86", "x86_64", "x64", "amd"]),
            _ => random.pick(&["aarch64", "arm", "ARM64"]),
        })
    }),
    always("family that does not exist", |it, random| {
        edit(any_value(it.requirement(random, FAMILY)?, random)?, |family| {
            random.pick(&[family.to_uppercase(), format!("{family}x"), format!("{family}.large")])
        })
    }),
    always("instance type misspelt", |it, random| {
        edit(any_value(it.requirement(random, TYPE)?, random)?, |name| {
            random.pick(&[name.replace('.', "-"), name.replace('.', ""), name.replace("large", "lrage")])
        })
    }),
    always("zone of another region", |it, random| {
        let (own, other) = (it.region, random.any(REGIONS.into_iter().filter(|&other| other != it.region))?);
        edit(any_value(it.requirement(random, ZONE)?, random)?, |zone| zone.replace(own, other))
    }),
    always("zone malformed", |it, random| {
        let region = it.region;
        edit(any_value(it.requirement(random, ZONE)?, random)?, |zone| {
            random.pick(&[
                region.into(),
                zone.replace(region, &format!("{region}-")),
                zone.replacen('-', "", 1),
            ])
        })
    }),
    always("requirement key misspelt", |it, random| {
        misspell(it.any_that(random, POOLS, "requirements.*.key", is_well_known)?, random)
    }),
    always("requirement key with the wrong prefix", |it, random| {
        edit(it.any_that(random, POOLS, "requirements.*.key", is_well_known)?, |key| {
            let (own, name) = key.split_once('/').unwrap();
            let prefixes = ["karpenter.sh", "karpenter.k8s.aws", "node.kubernetes.io", "kubernetes.io"];
            format!("{}/{name}", random.any(prefixes.into_iter().filter(|&prefix| prefix != own)).unwrap())
        })
    }),
    always("categories given as families", |it, random| {
        let requirement = it.requirement(random, CATEGORY)?;
        requirement["key"] = FAMILY.into();
        set(requirement, requirement.clone())
    }),
    always("operator misspelt", |it, random| {
        let operator = it.any_that(random, POOLS, "requirements.*.operator", |it| it == "In")?;
        set(operator, random.pick(&["in", "IN", "Equals", "Equal"]))
    }),
    always("number without quotes", |it, random| {
        let value = it.any_that(random, POOLS, "values.*", |it| text(it).parse::<u32>().is_ok())?;
        edit(value, |number| number.parse::<u32>().unwrap())
    }),
    always("values in one string", |it, random| {
        let key = random.pick(&[CATEGORY, FAMILY, TYPE, ZONE]);
        let requirement = it.requirement(random, key).filter(|it| it.get("minValues").is_none())?;
        let values = requirement["values"].as_sequence().filter(|values| values.len() > 1)?;
        let joined = Vec::from_iter(values.iter().map(text)).join(random.pick(&[",", ", "]));
        set(&mut requirement["values"], vec![joined])
    }),
    always("alternatives as two requirements", |it, random| {
        let key = random.pick(&[CAPACITY_TYPE, CATEGORY, FAMILY, TYPE, ZONE]);
        let list = it.any(random, POOLS, "requirements")?.as_sequence_mut()?;
        let splits = |it: &Value| it["key"] == key && it["operator"] == "In" && it.get("minValues").is_none();
        let first = list.iter_mut().find(|it| splits(it))?;
        let last = first["values"].as_sequence_mut().filter(|values| values.len() > 1)?.pop()?;
        list.push(yaml(&format!("!planted {{key: {key}, operator: In, values: [{}]}}", text(&last))));
        Some(())
    }),
    if_pending("bounds taken to be inclusive", |it, random| {
        let (key, low) = ("karpenter.k8s.aws/instance-cpu", random.pick(&[2, 4]));
        let bound =
            |operator, value| format!("!planted {{key: {key}, operator: {operator}, values: ['{value}']}}");
        it.require(random, &format!("[{}, {}]", bound("Gt", low), bound("Lt", 2 * low)))
    }),
    if_pending("instance memory in GiB", |it, random| {
        let (operator, value) = random.pick(&[("Lt", 65), ("Lt", 129), ("In", 16), ("In", 32)]);
        let key = "karpenter.k8s.aws/instance-memory";
        it.require(random, &format!("[!planted {{key: {key}, operator: {operator}, values: ['{value}']}}]"))
    }),
    if_pending("architecture that the families lack", |it, random| {
        it.requirement(random, random.pick(&[FAMILY, TYPE]))?;
        edit(any_value(it.requirement(random, ARCH)?, random)?, |arch| {
            if arch == "amd64" { "arm64" } else { "amd64" }
        })
    }),
    if_pending("sizes too small for the pod", |it, random| {
        let sizes = random.pick(&["[large]", "[medium, large]"]);
        it.require(
            random,
            &format!("[!planted {{key: karpenter.k8s.aws/instance-size, operator: In, values: {sizes}}}]"),
        )
    }),
    always("minValues above the values listed", |it, random| {
        let requirement = it.requirement(random, random.pick(&[CATEGORY, FAMILY, TYPE]))?;
        let count = requirement["values"].as_sequence()?.len() + 1 + random.below(3);
        set(&mut requirement["minValues"], count).filter(|_| it.v1(random, POOLS).is_some())
    }),
    if_pending("minValues above the types left", |it, random| {
        it.v1(random, POOLS)?;
        it.requirement(random, FAMILY)?;
        let count = random.pick(&[30, 40, 50]);
        it.require(random, &format!("[!planted {{key: {TYPE}, operator: Exists, minValues: {count}}}]"))
    }),
];

fn is_well_known(key: &Value) -> bool {
    text(key).contains("karpenter") || text(key).contains("kubernetes.io")
}
