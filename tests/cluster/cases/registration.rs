//! From an instance to a Node that takes pods.

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::ensure_eq;
use crate::harness::aws::provider_id;
use crate::harness::chart::PROVISION;
use crate::harness::objects::*;
use crate::harness::{Json, World};

pub fn a_claim_waits_for_its_node_and_then_for_its_startup_taint(world: &mut World) -> Result<()> {
    let mut pool = small_pool();
    pool["spec"]["template"]["spec"]["startupTaints"] = json!([{"key": "setup", "effect": "NoSchedule"}]);
    world.create(&[class("general"), pool, deployment("web", 1, "1")])?;
    world.kubelet.state().is_booting = true;
    let mut controller = world.run(PROVISION)?;
    let first = world.wait("a launch", || Ok(world.claims()?.pop().filter(|it| it.is("Launched"))))?;

    // As if it had been launched long ago.
    let mut conditions = first["status"]["conditions"].items().to_vec();
    conditions.iter_mut().for_each(|it| it["lastTransitionTime"] = json!("2020-01-01T00:00:00Z"));
    world.client().patch_status(&first, &json!({"conditions": conditions}))?;
    world.wait_for_event("NodeClaim", "RegistrationTimeout", "No Node joined within 15m")?;
    world.until("the claim to go", || Ok(world.client().get(&first)?.is_none()))?;
    ensure!(
        world.aws.running()?.iter().all(|it| first["status"]["providerID"] != provider_id(it)),
        "the instance runs on"
    );

    world.kubelet.state().is_booting = false;
    let node = world.wait("only the startup taint to be left", || {
        Ok(world.nodes()?.pop().filter(|it| it.is("Ready") && it["spec"]["taints"].items().len() == 1))
    })?;
    ensure_eq!(node["spec"]["taints"][0]["key"], "setup");
    // The pod cannot land yet, and that calls for no other node.
    controller.wait_for_a_round("dryfit_passes_total")?;
    let mut claims = world.claims()?;
    ensure_eq!(claims.len(), 1);
    ensure!(!claims.pop().context("no claim")?.is("Initialized"), "it is initialized with its taint");
    world.client().patch(&node, &json!({"spec": {"taints": null}}))?;
    world.wait_until_running("web", 1)?;
    ensure_eq!(world.aws.instances()?.len(), 2);
    Ok(())
}
