//! Consolidation, drift, expiry and interruptions, and what a failure in the middle of one leaves.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::ensure_eq;
use crate::harness::aws::provider_id;
use crate::harness::chart::PROVISION;
use crate::harness::controller::Controller;
use crate::harness::gate::{Gate, Step};
use crate::harness::history::History;
use crate::harness::objects::*;
use crate::harness::{Json, World};

const CLAIMS: (&str, &str) = ("karpenter.sh/v1", "NodeClaim");

fn start(world: &mut World) -> Result<Controller> {
    world.settings.extend([("DISRUPTION_INTERVAL", "200ms"), ("VALIDATION_DELAY", "300ms")]);
    world.run(PROVISION)
}

/// On demand, and with one budget of so many nodes.
fn pool_of(types: &[&str], budget: &str) -> Value {
    let mut pool = pool("general", &[(INSTANCE_TYPE, types), (CAPACITY_TYPE, &["on-demand"])]);
    pool["spec"]["disruption"] = json!({"consolidateAfter": "0s", "budgets": [{"nodes": budget}]});
    pool
}

fn apply(world: &World, object: &Value) -> Result<()> {
    world.client().patch(object, object).map(drop)
}

fn change_image(world: &World, day: usize) -> Result<()> {
    let mut class = class("general");
    class["spec"]["amiSelectorTerms"] = json!([{"alias": format!("al2023@v202601{day:02}")}]);
    apply(world, &class)
}

fn is_going(claim: &Value) -> bool {
    claim.is("DisruptionReason") || claim["metadata"]["deletionTimestamp"].is_string()
}

fn is_tainted(node: &Value) -> bool {
    node["spec"]["taints"].items().iter().any(|it| it["key"] == "karpenter.sh/disrupted")
}

fn runs(pod: &Value) -> bool {
    pod["metadata"]["labels"]["app"] == "web"
        && pod.is("Ready")
        && pod["metadata"]["deletionTimestamp"].is_null()
}

/// Waits for so many claims that pass the test and no other, each with one Node and one instance.
fn settle(world: &World, count: usize, test: impl Fn(&Value) -> bool) -> Result<Vec<Value>> {
    let claims = world.wait(&format!("{count} settled claims"), || {
        let claims = world.claims()?;
        let is_settled = |it: &Value| it.is("Ready") && !is_going(it) && test(it);
        Ok((claims.len() == count && claims.iter().all(is_settled)).then_some(claims))
    })?;
    let mut claimed: Vec<&str> = claims.iter().map(|it| it["status"]["providerID"].text()).collect();
    let mut running: Vec<String> = world.aws.running()?.iter().map(provider_id).collect();
    claimed.sort_unstable();
    running.sort_unstable();
    ensure_eq!(running, claimed);
    let nodes = world.nodes()?;
    ensure_eq!((nodes.len(), nodes.iter().any(is_tainted)), (count, false));
    Ok(claims)
}

pub fn scaling_down_ends_on_fewer_and_cheaper_nodes_within_every_budget(world: &mut World) -> Result<()> {
    // A node holds one filler and one pod of web, or two of web.
    world.create(&[class("general"), pool_of(&["m5.large"], "0"), deployment("filler", 4, "1100m")])?;
    let mut controller = start(world)?;
    world.wait_until_running("filler", 4)?;
    world.create(&[disruption_budget("web"), deployment("web", 4, "700m")])?;
    world.wait_until_running("web", 4)?;
    settle(world, 4, |it| it["status"]["lastPodEventTime"].is_string())?;
    world.client().delete(&deployment("filler", 0, "1"))?;
    world.until("the fillers to go", || {
        Ok(world.client().list("v1", "Pod")?.iter().all(|it| it["metadata"]["labels"]["app"] != "filler"))
    })?;
    let (mut pods, mut claims) =
        (History::begin(world, "v1", "Pod")?, History::begin(world, CLAIMS.0, CLAIMS.1)?);

    apply(world, &pool_of(&["m5.large"], "1"))?;
    settle(world, 2, |_| true)?;
    world.wait_until_running("web", 4)?;
    ensure_eq!(world.aws.instances()?.len(), 4);

    apply(world, &pool_of(&["m5.large", "c5.large"], "1"))?;
    settle(world, 2, |it| it["metadata"]["labels"][INSTANCE_TYPE] == "c5.large")?;
    world.wait_until_running("web", 4)?;
    controller.wait_for_a_round("dryfit_disruption_runs_total")?;
    ensure_eq!(world.aws.instances()?.len(), 6);
    ensure_eq!(pods.range(world, runs)?.0, 3);
    ensure_eq!(claims.range(world, is_going)?.1, 1);
    // No node was deleted before its replacement could take pods.
    ensure_eq!(
        claims.range(world, |it| it.is("Initialized") && it["metadata"]["deletionTimestamp"].is_null())?.0,
        2
    );
    world.wait_for_event("Node", "DisruptionTerminating", "c5.large")?;

    world.client().delete(&deployment("web", 0, "1"))?;
    settle(world, 0, |_| true)?;
    controller
        .wait_for_metric("dryfit_nodeclaims_disrupted_total{nodepool=\"general\",reason=\"empty\"}", 1.0)
}

pub fn the_cheapest_packing_replaces_one_node_by_several(world: &mut World) -> Result<()> {
    let size = |claims: &[Value]| -> u32 {
        claims.iter().filter_map(|it| it["status"]["capacity"]["cpu"].text().parse::<u32>().ok()).sum()
    };
    world.settings.extend([("PACKING", "cheapest")]);
    world.create(&[class("general"), pool_of(&["m5.4xlarge"], "1"), deployment("web", 5, "1800m")])?;
    let _controller = start(world)?;
    world.wait_until_running("web", 5)?;
    ensure_eq!(size(&settle(world, 1, |_| true)?), 16);

    // No one node of these that holds all five pods is cheaper.
    apply(world, &pool_of(&["m5.xlarge", "m5.2xlarge", "m5.4xlarge"], "1"))?;
    let is_smaller = |it: &Value| it["metadata"]["labels"][INSTANCE_TYPE] != "m5.4xlarge";
    world.until("12 vCPUs", || world.claims().map(|it| size(&it) == 12 && it.iter().all(is_smaller)))?;
    world.wait_until_running("web", 5)?;
    world.wait_for_event("Node", "DisruptionTerminating", "can be packed for less").map(drop)
}

pub fn a_route_leads_to_the_cheapest_packing(world: &mut World) -> Result<()> {
    world.settings.extend([("PACKING", "cheapest")]);
    world.create(&[class("general"), pool_of(&["m5.4xlarge"], "0"), deployment("web", 12, "1800m")])?;
    let _controller = start(world)?;
    world.wait_until_running("web", 12)?;
    settle(world, 2, |_| true)?;
    // A node stays nominated for two batches after it is ready, and no route would take it.
    thread::sleep(Duration::from_secs(2));
    let mut claims = History::begin(world, CLAIMS.0, CLAIMS.1)?;

    // Karpenter would end on one node of each type.
    apply(world, &pool_of(&["m5.4xlarge", "c5.2xlarge"], "1"))?;
    settle(world, 3, |it| it["metadata"]["labels"][INSTANCE_TYPE] == "c5.2xlarge")?;
    world.wait_until_running("web", 12)?;
    ensure_eq!((world.aws.instances()?.len(), claims.range(world, is_going)?.1), (5, 1));
    world.wait_for_event("Node", "DisruptionTerminating", "Step 2 of 2").map(drop)
}

pub fn a_changed_image_rolls_the_nodes_within_their_budget(world: &mut World) -> Result<()> {
    let web = deployment("web", 4, "1200m");
    world.create(&[class("general"), pool_of(&["m5.large"], "0"), web])?;
    let mut controller = start(world)?;
    world.wait_until_running("web", 4)?;
    let old = settle(world, 4, |it| !it.is("Drifted"))?.remove(0)["status"]["imageID"].take();
    let mut claims = History::begin(world, CLAIMS.0, CLAIMS.1)?;

    change_image(world, 1)?;
    settle(world, 4, |it| it["status"]["conditions"].items().iter().any(|it| it["reason"] == "AMIDrift"))?;
    controller.wait_for_a_round("dryfit_disruption_runs_total")?;
    ensure_eq!(claims.range(world, is_going)?.1, 0);

    // With no replacement joining, it starts as many as the budget allows and no more.
    world.kubelet.state().is_booting = true;
    apply(world, &pool_of(&["m5.large"], "2"))?;
    world.until("two replacements", || Ok(world.claims()?.len() >= 6))?;
    controller.wait_for_a_round("dryfit_disruption_runs_total")?;
    world.kubelet.state().is_booting = false;
    settle(world, 4, |it| it["status"]["imageID"] != old && !it.is("Drifted"))?;
    world.wait_until_running("web", 4)?;
    ensure_eq!(claims.range(world, is_going)?.1, 2);
    ensure_eq!(
        claims.range(world, |it| it.is("Initialized") && it["metadata"]["deletionTimestamp"].is_null())?.0,
        4
    );
    Ok(())
}

pub fn a_spot_warning_drains_and_replaces_its_node(world: &mut World) -> Result<()> {
    let mut pool = pool("general", &[(INSTANCE_TYPE, &["m5.large", "c5.large"]), (CAPACITY_TYPE, &["spot"])]);
    pool["spec"]["disruption"] = json!({"consolidateAfter": "0s", "budgets": [{"nodes": "0"}]});
    world.create(&[class("general"), pool, deployment("web", 1, "1")])?;
    world.aws.send("POST", "queues/notices", json!({}))?;
    world.settings.insert("INTERRUPTION_QUEUE", "notices");
    let mut controller = start(world)?;
    world.wait_until_running("web", 1)?;
    let (claim, instance) = (world.claims()?.remove(0), world.aws.running()?.remove(0));
    let notice = |kind: &str, id: &Value| {
        json!({"version": "0", "source": "aws.ec2", "detail-type": kind, "detail": {"instance-id": id}})
            .to_string()
    };
    let send = |messages: &[String]| {
        world.aws.send("POST", "queues/notices", json!({"messages": messages}))?;
        world.until("the queue to be empty", || Ok(world.aws.list("queues/notices")?.is_empty()))
    };

    const WARNING: &str = "EC2 Spot Instance Interruption Warning";
    let stranger = notice(WARNING, &json!("i-0123"));
    send(&["<not JSON>".into(), stranger, notice("EC2 Instance Rebalance Recommendation", &instance["id"])])?;
    world.wait_for_event("Node", "SpotRebalanceRecommendation", "stays")?;
    settle(world, 1, |it| it.name() == claim.name())?;

    send(&[notice(WARNING, &instance["id"])])?;
    world.wait_for_event("NodeClaim", "SpotInterrupted", "drained")?;
    world.wait_for_event("Pod", "Evicted", "")?;
    settle(world, 1, |it| it.name() != claim.name())?;
    world.wait_until_running("web", 1)?;
    let next = world.aws.running()?.remove(0);
    ensure!(
        (&next["type"], &next["zone"]) != (&instance["type"], &instance["zone"]),
        "the same offering: {next}"
    );
    controller.wait_for_metric("dryfit_interruption_messages_total", 4.0)
}

pub fn a_node_whose_replacement_never_joins_is_put_back(world: &mut World) -> Result<()> {
    world.create(&[class("general"), pool_of(&["m5.large"], "1"), deployment("web", 1, "1")])?;
    world.settings.insert("REPLACEMENT_TIMEOUT", "1s");
    let _controller = start(world)?;
    let (pod, claim) = (world.wait_until_running("web", 1)?.remove(0), world.claims()?.remove(0));
    let mut nodes = History::begin(world, "v1", "Node")?;
    world.kubelet.state().is_booting = true;
    apply(world, &pool_of(&["m5.large", "c5.large"], "1"))?;
    world.wait_for_event("NodeClaim", "DisruptionFailed", "no replacement was initialized in 1s")?;
    world.until("the node to be put back", || {
        let claim = world.client().get(&claim)?.context("the claim is gone")?;
        Ok(!is_going(&claim) && !world.nodes()?.iter().any(is_tainted))
    })?;
    ensure_eq!(nodes.range(world, is_tainted)?, (0, 1));
    ensure_eq!(world.pods("web")?.iter().map(Json::name).collect::<Vec<_>>(), [pod.name()]);
    Ok(())
}

pub fn a_controller_killed_midway_leaves_no_tainted_or_leaked_node(world: &mut World) -> Result<()> {
    let marking: Step = |old, new| new.is("DisruptionReason") && !old.is("DisruptionReason");
    let replacing: Step = |old, new| old.is_null() && new["kind"] == "NodeClaim";
    let waiting: Step = |old, new| new.is("Initialized") && !old.is("Initialized");
    let draining: Step = |old, new| new.is("Drained") && !old.is("Drained");
    world.create(&[class("general"), pool_of(&["m5.large"], "1"), deployment("web", 1, "1")])?;
    let mut controller = start(world)?;
    for (day, step) in [marking, replacing, waiting, draining].into_iter().enumerate() {
        world.wait_until_running("web", 1)?;
        let (old, gate) = (world.claims()?.remove(0), Gate::close(&world.plane, step, 0)?);
        change_image(world, day + 1)?;
        world.until("the controller to reach the step", || Ok(gate.is_holding()))?;
        ensure!(world.nodes()?.iter().any(is_tainted), "no node is tainted at step {day}");
        drop(controller);
        drop(gate);

        // The next leader may begin nothing, so only its recovery can take the taint away.
        apply(world, &pool_of(&["m5.large"], "0"))?;
        world.client().delete(&own_lease())?;
        controller = start(world)?;
        world.until("no node to be marked", || {
            Ok(!world.nodes()?.iter().any(is_tainted) && !world.claims()?.iter().any(is_going))
        })?;
        apply(world, &pool_of(&["m5.large"], "1"))?;
        settle(world, 1, |it| it["status"]["imageID"] != old["status"]["imageID"])?;
    }
    world.wait_until_running("web", 1).map(drop)
}

pub fn an_expired_node_goes_whatever_its_budget(world: &mut World) -> Result<()> {
    let mut pool = pool_of(&["m5.large"], "0");
    pool["spec"]["template"]["spec"]["expireAfter"] = json!("2s");
    world.create(&[class("general"), pool.clone(), deployment("web", 1, "1")])?;
    let _controller = start(world)?;
    world.wait_for_event("NodeClaim", "Expired", "expireAfter")?;
    pool["spec"]["template"]["spec"]["expireAfter"] = json!("Never");
    apply(world, &pool)?;
    settle(world, 1, |it| it["spec"]["expireAfter"] == "Never")?;
    world.wait_until_running("web", 1).map(drop)
}

pub fn a_static_pool_is_rolled_and_never_consolidated(world: &mut World) -> Result<()> {
    let mut pool = pool_of(&["m5.large"], "1");
    pool["spec"]["replicas"] = json!(2);
    world.create(&[class("general"), pool.clone()])?;
    world.settings.insert("FEATURE_GATES", "StaticCapacity=true");
    let mut controller = start(world)?;
    settle(world, 2, |_| true)?;
    controller.wait_for_a_round("dryfit_disruption_runs_total")?;
    let mut claims = History::begin(world, CLAIMS.0, CLAIMS.1)?;
    ensure_eq!(world.aws.instances()?.len(), 2);

    pool["spec"]["template"]["metadata"] = json!({"labels": {"edition": "second"}});
    apply(world, &pool)?;
    settle(world, 2, |it| it["metadata"]["labels"]["edition"] == "second")?;
    ensure_eq!((claims.range(world, is_going)?.1, world.aws.instances()?.len()), (1, 4));
    Ok(())
}

pub fn neither_a_shortened_nor_an_adopted_claim_is_drifted(world: &mut World) -> Result<()> {
    let mut pool = pool_of(&["m5.large"], "0");
    let labels: serde_json::Map<_, _> =
        (0..100).map(|it| (format!("example.com/key-{it}"), json!("on"))).collect();
    pool["spec"]["template"]["metadata"] = json!({"labels": labels});
    world.create(&[class("general"), pool.clone(), deployment("web", 1, "1")])?;
    let mut controller = start(world)?;
    world.wait_until_running("web", 1)?;
    let mut claims = History::begin(world, CLAIMS.0, CLAIMS.1)?;

    let (pool_hash, class_hash) = ("karpenter.sh/nodepool-hash", "karpenter.k8s.aws/ec2nodeclass-hash");
    let karpenters = json!({
        pool_hash: "1", format!("{pool_hash}-version"): "v3", class_hash: "2", format!("{class_hash}-version"): "v4",
    });
    world.client().patch(&world.claims()?[0], &json!({"metadata": {"annotations": karpenters}}))?;
    settle(world, 1, |it| it["metadata"]["annotations"][class_hash] != "2")?;
    controller.wait_for_a_round("dryfit_gc_runs_total")?;
    ensure_eq!(claims.range(world, |it| it.is("Drifted"))?.1, 0);

    // It can drift, by a field that only the hash shows, and it recovers when the change is undone.
    for (note, drifts) in [(json!("new"), true), (Value::Null, false)] {
        pool["spec"]["template"]["metadata"]["annotations"] = json!({"note": note});
        apply(world, &pool)?;
        settle(world, 1, |it| it.is("Drifted") == drifts)?;
    }
    Ok(())
}

pub fn advise_says_which_nodes_could_go_and_why_the_others_stay(world: &mut World) -> Result<()> {
    let mut job = deployment("job", 1, "1200m");
    job["spec"]["template"]["metadata"]["annotations"] = json!({"karpenter.sh/do-not-disrupt": "true"});
    world.create(&[class("general"), pool_of(&["m5.large"], "1"), job, deployment("web", 1, "1200m")])?;
    let provisioner = world.run(PROVISION)?;
    world.wait_until_running("job", 1)?;
    world.wait_until_running("web", 1)?;
    provisioner.stop()?;

    apply(world, &pool_of(&["m5.large", "c5.large"], "1"))?;
    let calls = world.aws.list("calls")?.len();
    world.audit.forget()?;
    world.settings.insert("VERDICT_INTERVAL", "200ms");
    let mut adviser = world.run("mode=advise")?;
    world.wait_for_event("Node", "NodeKept", "do-not-disrupt")?;
    world.wait_for_event("Node", "Disruptable", "c5.large")?;
    adviser.wait_for_metric("dryfit_nodes_kept{nodepool=\"general\"", 1.0)?;
    adviser.wait_for_metric("dryfit_node_hourly_saving{nodepool=\"general\"", 0.001)?;
    super::advice::ensure_no_writes_since(world, calls)
}
