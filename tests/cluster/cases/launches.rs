//! From a Pending pod to a running one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use dryfit_engine::Catalog;
use dryfit_engine::catalog::{CapacityType, PriceSource};
use serde_json::{Value, json};

use crate::ensure_eq;
use crate::harness::aws::provider_id;
use crate::harness::chart::PROVISION;
use crate::harness::controller::Controller;
use crate::harness::objects::*;
use crate::harness::{Json, World};

pub fn claims_equal_the_first_pass_of_the_plan(world: &mut World) -> Result<()> {
    // Prices that no built-in catalog has, so the two agree only if both use the live one.
    let offerings = json!([{"instanceType": "r5.xlarge", "price": 0.011}, {"instanceType": "c5.large", "available": false}]);
    world.open_account(json!({"scenario": {"region": "eu-north-1", "offerings": offerings}}))?;
    let general =
        pool("general", &[(FAMILY, &["c5", "m5", "r5", "m6g"]), (CAPACITY_TYPE, &["spot", "on-demand"])]);
    let selector = |app| json!({"matchLabels": {"app": app}});
    let spread = json!([{"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector("web")}]);
    let apart = json!([{"topologyKey": "kubernetes.io/hostname", "labelSelector": selector("cache")}]);
    let web = with(deployment("web", 0, "900m"), "topologySpreadConstraints", spread);
    let cache = with(
        deployment("cache", 4, "300m"),
        "affinity",
        json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}}),
    );
    // Karpenter's Lease holds the controller back until the plan has been made.
    world.create(&[
        karpenters_lease(),
        class("general"),
        general.clone(),
        daemon_set("agent", "200m"),
        web.clone(),
        cache,
    ])?;
    world.use_live_catalog();
    let mut controller = world.run(PROVISION)?;
    world.client().patch(&web, &json!({"spec": {"replicas": 9}}))?;
    world.wait_until_unschedulable("web", 9)?;
    world.wait_until_unschedulable("cache", 4)?;
    live_catalog(world, &mut controller)?;
    world.wait_for_endpoints()?;
    let run = world.dryfit("plan --cluster --trace -o json", &[])?;
    run.ensure_said("Using the catalog of eu-north-1 from dryfit/dryfit.")?;
    run.ensure_said("--corrected is the default")?;
    let plan = run.json()?;
    let planned = plan["passes"][0]["claims"].items();
    ensure!(planned.len() >= 4 && plan["summary"]["scheduled"] == 13, "{run:?}");
    ensure!(
        planned.iter().all(|it| it["instanceTypes"][0] == "r5.xlarge"),
        "the plan has other prices: {planned:?}"
    );

    world.kubelet.state().is_booting = true;
    world.client().delete(&karpenters_lease())?;
    let claims = world.wait("the claims to launch", || {
        let claims = world.claims()?;
        Ok((claims.len() >= planned.len() && claims.iter().all(|it| it.is("Launched"))).then_some(claims))
    })?;
    // A later pass finds room on the claims in flight.
    controller.wait_for_a_round("dryfit_passes_total")?;
    ensure_eq!(world.claims()?.len(), planned.len());
    let gists = |gists: Vec<_>| {
        gists.into_iter().fold(BTreeMap::new(), |mut all, it| {
            *all.entry(it).or_insert(0) += 1;
            all
        })
    };
    let written = claims.iter().map(|it| {
        gist(
            &it["metadata"]["labels"]["karpenter.sh/nodepool"],
            &it["spec"]["requirements"],
            &it["spec"]["resources"]["requests"],
        )
    });
    let predicted = planned.iter().map(|it| gist(&it["nodePool"], &it["requirements"], &it["requests"]));
    ensure_eq!(gists(written.collect()), gists(predicted.collect()));
    ensure_instances_are_candidates(world)?;

    world.kubelet.state().is_booting = false;
    world.wait_until_running("web", 9)?;
    world.wait_until_running("cache", 4)?;
    world.client().patch(&web, &json!({"spec": {"replicas": 21}}))?;
    world.wait_until_running("web", 21)?;
    ensure_instances_are_candidates(world)?;
    let count = world.claims()?.len();
    ensure!(count > planned.len(), "12 more pods needed no claim");
    world.until("the pool's status to count its nodes", || {
        let pool = world.client().get(&general)?.context("the pool is gone")?;
        Ok(pool.is("Ready") && pool["status"]["resources"]["nodes"].text().parse() == Ok(count))
    })?;
    controller.stop()
}

/// A claim's pool, requirements and requests, whatever their order.
fn gist(pool: &Value, requirements: &Value, requests: &Value) -> BTreeSet<String> {
    let requirements = requirements.items().iter().map(|it| {
        let values: BTreeSet<&str> = it["values"].items().iter().map(Json::text).collect();
        format!("{} {} {values:?} {}", it["key"], it["operator"], it["minValues"])
    });
    requirements.chain([pool.to_string(), requests.to_string()]).collect()
}

/// Each claim has one instance and one Node, which meet its requirements, and there are no others.
fn ensure_instances_are_candidates(world: &World) -> Result<()> {
    let (claims, instances) = (world.claims()?, world.aws.instances()?);
    ensure_eq!(instances.len(), claims.len());
    for claim in &claims {
        let instance = instances.iter().find(|it| claim["status"]["providerID"] == provider_id(it));
        let instance = instance.with_context(|| format!("{} has no instance", claim.name()))?;
        let requirements = claim["spec"]["requirements"].items();
        ensure!(requirements.iter().any(|it| it["key"] == INSTANCE_TYPE), "{} lists no types", claim.name());
        for (key, field) in [(INSTANCE_TYPE, "type"), (ZONE, "zone"), (CAPACITY_TYPE, "lifecycle")] {
            ensure_eq!(claim["metadata"]["labels"][key], instance[field]);
            // EC2 could have picked any override.
            let overrides = instance["overrides"]
                .items()
                .iter()
                .map(|it| &it[if field == "type" { "instanceType" } else { field }]);
            for value in overrides.filter(|it| !it.is_null()).chain([&instance[field]]) {
                let refusal =
                    requirements.iter().find(|it| it["key"] == key && !it["values"].items().contains(value));
                ensure!(refusal.is_none(), "{} was offered {value}, against {refusal:?}", claim.name());
            }
        }
        ensure_eq!(instance["tags"]["kubernetes.io/cluster/test"], "owned");
    }
    Ok(())
}

fn live_catalog(world: &World, controller: &mut Controller) -> Result<Catalog> {
    let text = world
        .wait("the live catalog", || Ok(Some(controller.fetch("/catalog")?).filter(|it| it.0 == 200)))?
        .1;
    Catalog::parse(&text).map_err(|error| anyhow::anyhow!("{}: {}", error.line, error.cause))
}

/// Runs a pod whose pool allows only offerings with no published price, and returns its instance.
fn launch_unpriced(
    world: &mut World,
    scenario: Value,
    pool: Value,
    workload: Value,
) -> Result<(Value, Catalog)> {
    world.open_account(json!({"scenario": scenario}))?;
    world.use_live_catalog();
    let mut controller = world.run(PROVISION)?;
    let catalog = live_catalog(world, &mut controller)?;
    world.create(&[class("general"), pool, workload])?;
    world.wait_until_running("web", 1)?;
    ensure_instances_are_candidates(world)?;
    let instance = world.aws.instances()?.remove(0);
    let kind = catalog.instance_type(instance["type"].text()).context("the catalog lacks the type")?;
    let offering = kind.offerings.iter().find(|it| {
        instance["zone"] == catalog.zones[usize::from(it.zone)].name
            && CapacityType::parse(instance["lifecycle"].text()) == Some(it.capacity_type)
    });
    ensure_eq!(offering.map(|it| it.price_source), Some(PriceSource::Unpublished));
    Ok((instance, catalog))
}

pub fn a_gpu_family_with_no_price_in_china_launches(world: &mut World) -> Result<()> {
    let scenario =
        json!({"region": "cn-north-1", "offerings": [{"instanceType": "g5.*", "price": "unpublished"}]});
    let mut workload = deployment("web", 1, "1");
    workload["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"] =
        json!({"nvidia.com/gpu": "1"});
    let gpus = pool("general", &[(FAMILY, &["g5"]), (CAPACITY_TYPE, &["on-demand"])]);
    let (instance, catalog) = launch_unpriced(world, scenario, gpus, workload)?;
    ensure_eq!((instance["type"].text(), catalog.currency.as_str()), ("g5.xlarge", "CNY"));
    Ok(())
}

pub fn spot_with_no_price_in_a_local_zone_launches(world: &mut World) -> Result<()> {
    const LOCAL: &str = "eu-north-1-cph-1a";
    let scenario = json!({
        "region": "eu-north-1",
        "subnets": [{"zone": "eu-north-1a"}, {"zone": LOCAL}],
        "offerings": [{"zone": LOCAL, "capacityType": "spot", "price": "unpublished"}],
    });
    let edge = pool("general", &[(ZONE, &[LOCAL]), (CAPACITY_TYPE, &["spot"])]);
    let (instance, _) = launch_unpriced(world, scenario, edge, deployment("web", 1, "1"))?;
    ensure_eq!((instance["zone"].text(), instance["lifecycle"].text()), (LOCAL, "spot"));
    Ok(())
}

pub fn a_pool_with_100_labels_gives_a_node_that_has_them(world: &mut World) -> Result<()> {
    let labels: BTreeMap<String, String> =
        (0..100).map(|at| (format!("example.com/label-{at}"), format!("value-{at}"))).collect();
    let mut pool = small_pool();
    pool["spec"]["template"]["metadata"] = json!({"labels": labels});
    let web = with(deployment("web", 1, "1"), "nodeSelector", json!({"example.com/label-99": "value-99"}));
    world.create(&[class("general"), pool, web])?;
    let _controller = world.run(PROVISION)?;
    world.wait_until_running("web", 1)?;
    ensure_instances_are_candidates(world)?;
    let (claims, nodes) = (world.claims()?, world.nodes()?);
    ensure_eq!((claims.len(), nodes.len()), (1, 1));
    ensure!(claims[0]["spec"]["requirements"].items().len() <= 100, "Karpenter's CRD would refuse the claim");
    for (key, value) in &labels {
        ensure_eq!(nodes[0]["metadata"]["labels"][key], *value);
    }
    Ok(())
}

pub fn each_image_family_joins(world: &mut World) -> Result<()> {
    let script = format!(
        "#!/bin/bash\n/etc/eks/bootstrap.sh {CLUSTER_NAME} --apiserver-endpoint {CLUSTER_ENDPOINT} --b64-cluster-ca {CLUSTER_CA} \
         --kubelet-extra-args '--max-pods=17 --register-with-taints=karpenter.sh/unregistered:NoExecute'\n"
    );
    let by_id = json!([{"id": "ami-00"}]);
    let families = [
        ("al2023", json!({"userData": "#!/bin/bash\necho mine\n"})),
        (
            "bottlerocket",
            json!({"amiSelectorTerms": [{"alias": "bottlerocket@latest"}], "userData": "[settings]\nmotd = 'mine'\n"}),
        ),
        (
            "al2",
            json!({"amiFamily": "AL2", "amiSelectorTerms": by_id, "userData": "#!/bin/bash\necho mine\n"}),
        ),
        ("windows", json!({"amiSelectorTerms": [{"alias": "windows2022@latest"}], "userData": "echo mine"})),
        ("custom", json!({"amiFamily": "Custom", "amiSelectorTerms": by_id, "userData": script})),
    ];
    for (name, fields) in &families {
        let (mut class, mut pool) = (class(name), pool(name, &[(INSTANCE_TYPE, &["m5.large"])]));
        fields.as_object().into_iter().flatten().for_each(|(key, value)| class["spec"][key] = value.clone());
        class["spec"]["kubelet"] = json!({"maxPods": 17});
        pool["spec"]["template"]["metadata"] =
            json!({"labels": {"example.com/family": name, "node-restriction.kubernetes.io/team": "shop"}});
        pool["spec"]["template"]["spec"]["taints"] =
            json!([{"key": "family", "value": name, "effect": "NoSchedule"}]);
        let workload =
            with(deployment(name, 1, "500m"), "tolerations", json!([{"key": "family", "value": name}]));
        world.create(&[class, pool, workload])?;
    }
    let _controller = world.run(PROVISION)?;
    for (name, _) in &families {
        let pod = world.wait_until_running(name, 1)?.remove(0);
        let node = world.settled_node(pod["spec"]["nodeName"].text())?;
        let labels = &node["metadata"]["labels"];
        ensure_eq!(labels["example.com/family"], *name);
        ensure_eq!(labels["node-restriction.kubernetes.io/team"], "shop");
        ensure_eq!(labels["karpenter.sh/initialized"], "true");
        ensure_eq!(node["spec"]["taints"], json!([{"key": "family", "value": name, "effect": "NoSchedule"}]));
        ensure_eq!(node["status"]["capacity"]["pods"], "17");

        let instance = world
            .aws
            .instances()?
            .into_iter()
            .find(|it| node["spec"]["providerID"] == provider_id(it))
            .context("no instance")?;
        let at_boot = world.kubelet.state().registered[instance["id"].text()].clone();
        let has_taint = |key| at_boot["spec"]["taints"].items().iter().any(|it| it["key"] == key);
        ensure!(has_taint("karpenter.sh/unregistered"), "{name} could take pods before it is registered");
        if *name == "custom" {
            ensure_eq!(instance["userData"], script);
        } else {
            ensure!(
                has_taint("family") && at_boot["metadata"]["labels"]["example.com/family"] == *name,
                "{at_boot}"
            );
            ensure!(instance["userData"].text().contains("mine"), "{name} lost the class's userData");
        }
    }
    ensure_instances_are_candidates(world)
}

/// Runs a pod on m5.large, though EC2 has none of `lacking`, and returns its instance.
fn fall_back(world: &mut World, capacity_types: &[&str], lacking: Value) -> Result<Value> {
    world.aws.send("PATCH", "settings", json!({"noCapacity": [lacking]}))?;
    // So that the first claim names one zone, and EC2 itself cannot choose another.
    let zone = json!({"key": ZONE, "operator": "In", "values": ["eu-north-1a"]});
    let preference = json!([{"weight": 1, "preference": {"matchExpressions": [zone]}}]);
    let affinity = json!({"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preference}});
    let pool = pool("general", &[(INSTANCE_TYPE, &["m5.large"]), (CAPACITY_TYPE, capacity_types)]);
    world.create(&[class("general"), pool, with(deployment("web", 1, "1"), "affinity", affinity)])?;
    let _controller = world.run(PROVISION)?;
    world.wait_until_running("web", 1)?;
    ensure_instances_are_candidates(world)?;
    // One that failed, and no second try of the same offering.
    ensure_eq!(world.aws.calls_of("CreateFleet")?.len(), 2);
    world.wait_for_event("NodeClaim", "InsufficientCapacityError", "InsufficientInstanceCapacity")?;
    Ok(world.aws.instances()?.remove(0))
}

pub fn no_capacity_in_one_zone_falls_back_to_another(world: &mut World) -> Result<()> {
    let instance = fall_back(world, &["on-demand"], json!({"zone": "eu-north-1a"}))?;
    ensure!(["eu-north-1b", "eu-north-1c"].contains(&instance["zone"].text()), "{instance}");
    Ok(())
}

pub fn no_spot_capacity_falls_back_to_on_demand(world: &mut World) -> Result<()> {
    let instance = fall_back(world, &["spot", "on-demand"], json!({"capacityType": "spot"}))?;
    ensure_eq!(instance["lifecycle"], "on-demand");
    Ok(())
}

pub fn nothing_is_launched_while_karpenter_is_alive(world: &mut World) -> Result<()> {
    let web = deployment("web", 1, "3");
    world.create(&[karpenters_lease(), class("general"), small_pool(), web.clone()])?;
    world.wait_until_unschedulable("web", 1)?;
    let mut controller = world.run(PROVISION)?;
    world.wait_for_event("NodePool", "ProvisioningPaused", "karpenter-leader-election")?;
    super::advice::ensure_no_writes(world)?;

    world.client().delete(&karpenters_lease())?;
    world.wait_until_running("web", 1)?;
    world.until("the instance to be tagged", || Ok(world.aws.instances()?[0]["tags"]["Name"].is_string()))?;

    // It keeps looking.
    world.create(&[karpenters_lease()])?;
    world.until("the controller to pause", || Ok(controller.metric("dryfit_provisioning")? == 0.0))?;
    world.client().patch(&web, &json!({"spec": {"replicas": 2}}))?;
    world.wait_until_unschedulable("web", 1)?;
    world.give_time_to_act()?;
    ensure_eq!((world.claims()?.len(), world.aws.instances()?.len()), (1, 1));
    Ok(())
}
