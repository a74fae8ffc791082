//! What the controller says, and that saying it changes nothing.

use anyhow::{Context, Result, ensure};
use dryfit_engine::Catalog;
use serde_json::json;

use crate::ensure_eq;
use crate::harness::aws::REGION;
use crate::harness::controller::{PLAYGROUND_PAGE, get};
use crate::harness::objects::*;
use crate::harness::{Json, World, chart};

const ADVISE: &str = "mode=advise";

pub fn advise_writes_only_events_and_its_lease(world: &mut World) -> Result<()> {
    // Each of these would have provision write: a class with no status or profile, a pod that
    // would fit, and an instance that has leaked.
    let mut class = class("general");
    class["spec"]["instanceProfile"].take();
    class["spec"]["role"] = json!("nodes");
    world.create(&[
        class,
        small_pool(),
        pool("typo", &[(CAPACITY_TYPE, &["ondemand"])]),
        self::class("typo"),
    ])?;
    world.create(&[
        deployment("web", 1, "1"),
        with(deployment("huge", 1, "16"), "nodeSelector", json!({"karpenter.sh/nodepool": "general"})),
    ])?;
    super::removal::plant(world, CLUSTER_NAME)?;
    world.use_live_catalog();
    let mut controller = world.run(ADVISE)?;
    let advice = world.wait_for_event("Pod", "FailedProvisioning", "default/huge")?;
    ensure!(advice.contains("needs 16000m CPU") && advice.contains("[too-small]"), "{advice}");
    world.wait_for_event("NodePool", "Misconfigured", "ondemand")?;
    controller.wait_for_metric("dryfit_pending_pods{code=\"too-small\"}", 1.0)?;
    controller.wait_for_metric("dryfit_catalog_refreshed_timestamp_seconds", 1.0)?;
    world.until("the class to be resolved", || Ok(!world.aws.calls_of("DescribeSubnets")?.is_empty()))?;
    ensure_no_writes(world)?;

    // The roles allow no more than that either, and no reading of Secrets.
    for kind in ["ClusterRole", "Role"] {
        let roles = world.client().list("rbac.authorization.k8s.io/v1", kind)?;
        let own: Vec<_> = roles
            .iter()
            .filter(|it| it["metadata"]["labels"]["app.kubernetes.io/name"] == "dryfit-controller")
            .collect();
        ensure_eq!(own.len(), 1);
        for rule in own[0]["rules"].items() {
            let only_lists = rule["verbs"].items().iter().all(|it| it == "list" || it == "watch");
            let is_own = rule["resources"] == json!([if kind == "Role" { "leases" } else { "events" }]);
            let is_private = rule["resources"]
                .items()
                .iter()
                .any(|it| ["secrets", "configmaps", "*"].contains(&it.text()));
            ensure!((only_lists || is_own) && !is_private, "advise has the rule {rule}");
        }
    }

    // A clean shutdown frees the Lease.
    controller.stop()?;
    let lease = world.client().get(&own_lease())?.context("the Lease is gone")?;
    ensure_eq!(lease["spec"]["holderIdentity"].text(), "");
    Ok(())
}

/// By the API server's audit log and the local AWS's, once the controller has had time to act.
pub fn ensure_no_writes(world: &World) -> Result<()> {
    ensure_no_writes_since(world, 0)
}

/// Leaves out the first so many calls to AWS.
pub fn ensure_no_writes_since(world: &World, calls: usize) -> Result<()> {
    world.give_time_to_act()?;
    let writes: Vec<_> = world.audit.requests()?.into_iter().filter(|it| it.is_write()).collect();
    for resource in ["events", "leases"] {
        ensure!(
            writes.iter().any(|it| it.resource == resource),
            "the audit log shows no write of {resource}"
        );
    }
    let own_lease = own_lease();
    let other = writes
        .iter()
        .find(|it| it.resource != "events" && !(it.resource == "leases" && it.name == own_lease.name()));
    ensure!(other.is_none(), "the controller wrote more than Events and its Lease: {other:?}");
    let calls = world.aws.list(&format!("calls?since={calls}"))?;
    let write = calls
        .iter()
        .find(|it| !["Describe", "Get", "List"].iter().any(|verb| it["action"].text().starts_with(verb)));
    ensure!(write.is_none(), "the controller wrote to AWS: {write:?}");
    Ok(())
}

pub fn a_misspelt_capacity_type_gives_an_event_that_names_it(world: &mut World) -> Result<()> {
    world.create(&[
        class("general"),
        pool("general", &[(CAPACITY_TYPE, &["on-demnd"])]),
        deployment("web", 1, "1"),
    ])?;
    let _controller = world.run(chart::PROVISION)?;
    for (kind, reason) in [("Pod", "FailedProvisioning"), ("NodePool", "Misconfigured")] {
        let message = world.wait_for_event(kind, reason, "on-demnd")?;
        ensure!(message.contains(CAPACITY_TYPE) && message.contains("on-demand"), "{message}");
    }
    ensure_eq!(world.claims()?.len(), 0);

    // The fix that it names is all that it takes.
    let mended = pool("general", &[(CAPACITY_TYPE, &["on-demand"])]);
    world.client().patch(&mended, &mended)?;
    world.wait_until_running("web", 1).map(drop)
}

pub fn the_playground_answers_only_to_localhost(world: &mut World) -> Result<()> {
    let mut web = deployment("web", 1, "1");
    web["spec"]["template"]["spec"]["containers"][0]["env"] =
        json!([{"name": "PASSWORD", "value": "hunter2"}]);
    // With no AWS, the status that Karpenter wrote is all there is. This pod is for a zone that it lacks.
    let mut class = class("general");
    class["status"] = json!({"subnets": [{"id": "subnet-b", "zone": "eu-north-1b"}]});
    world.create(&[class, small_pool(), with(web, "nodeSelector", json!({ZONE: "eu-north-1a"}))])?;
    let mut controller = world.run("mode=advise,playground.enabled=true,aws.enabled=false")?;
    let address = controller.address("playground")?;
    ensure!(address.starts_with("127.0.0.1:"), "the playground listens on {address}");
    for host in [&address, "localhost:9000"] {
        let (status, page) = get(&address, host, "/index.html")?;
        ensure!(status == 200 && page.contains(PLAYGROUND_PAGE), "{host} gets {status} {page}");
    }
    let (status, cluster) = get(&address, "localhost", CLUSTER_PATH)?;
    ensure!(
        status == 200 && cluster.contains("NodePool") && cluster.contains("Deployment"),
        "{status} {cluster}"
    );
    ensure_eq!(get(&address, "localhost", "/cluster")?.0, 307);
    let catalog = get(&address, "localhost", "/cluster/catalog.txt")?.1;
    ensure_eq!(Catalog::parse(&catalog).ok().map(|it| it.region), Some(REGION.to_owned()));
    ensure!(!cluster.contains("hunter2"), "the playground shows a pod's environment");
    for host in ["example.com", "localhost.example.com", "127.0.0.1.example.com:8082"] {
        for path in ["/", "/index.html", CLUSTER_PATH] {
            let (status, body) = get(&address, host, path)?;
            ensure!(
                (400..500).contains(&status) && !body.contains("general"),
                "{host} gets {status} for {path}"
            );
        }
    }
    world.wait_for_event("Pod", "FailedProvisioning", "[no-subnet]")?;
    ensure_eq!(world.aws.list("calls")?.len(), 0);
    Ok(())
}

const CLUSTER_PATH: &str = "/cluster/manifests.yaml";
