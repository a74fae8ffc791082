//! Seeded runs, each with a fault in the middle of a launch.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::ensure_eq;
use crate::harness::aws::provider_id;
use crate::harness::chart::PROVISION;
use crate::harness::controller::Controller;
use crate::harness::gate::{Gate, Step};
use crate::harness::objects::*;
use crate::harness::{Json, World};

/// The first five faults are one of each kind.
pub const USUAL_RUNS: usize = 5;

/// Where a launch is stopped. A process that is killed after one write is killed before the next.
#[derive(Clone, Copy)]
pub enum Moment {
    BeforeWrite(Step),
    BeforeCall(&'static str),
    /// AWS has acted, and the reply is on its way.
    AfterCall(&'static str),
}

#[derive(Clone, Copy)]
pub enum Fault {
    Kill(Moment),
    LoseReply,
    Throttle,
    RestartApiServer(Moment),
    /// The leader gets this signal, and a second replica is standing by.
    ChangeLeader(&'static str, Moment),
}

const CLAIM: Moment = Moment::BeforeWrite(|old, new| old.is_null() && new["kind"] == "NodeClaim");
const REQUEST: Moment =
    Moment::BeforeWrite(|old, new| appears(old, new, "/metadata/annotations/dryfit~1launch"));
const PROVIDER_ID: Moment = Moment::BeforeWrite(|old, new| appears(old, new, "/status/providerID"));
const REGISTRATION: Moment =
    Moment::BeforeWrite(|old, new| appears(old, new, "/metadata/labels/karpenter.sh~1registered"));
const NODE_NAME: Moment = Moment::BeforeWrite(|old, new| appears(old, new, "/status/nodeName"));
const INITIALIZATION: Moment =
    Moment::BeforeWrite(|old, new| appears(old, new, "/metadata/labels/karpenter.sh~1initialized"));
const READINESS: Moment =
    Moment::BeforeWrite(|old, new| new["kind"] == "NodeClaim" && new.is("Ready") && !old.is("Ready"));
const BEFORE_FLEET: Moment = Moment::BeforeCall("CreateFleet");
const AFTER_FLEET: Moment = Moment::AfterCall("CreateFleet");

pub const FAULTS: [(&str, Fault); 22] = [
    ("killed_before_writing_the_provider_id", Fault::Kill(PROVIDER_ID)),
    ("lost_reply", Fault::LoseReply),
    ("throttled", Fault::Throttle),
    ("leader_frozen_after_create_fleet", Fault::ChangeLeader("STOP", AFTER_FLEET)),
    ("api_server_restarted_after_create_fleet", Fault::RestartApiServer(AFTER_FLEET)),
    ("killed_after_create_fleet", Fault::Kill(AFTER_FLEET)),
    ("killed_before_creating_a_claim", Fault::Kill(CLAIM)),
    ("killed_before_create_launch_template", Fault::Kill(Moment::BeforeCall("CreateLaunchTemplate"))),
    ("killed_after_create_launch_template", Fault::Kill(Moment::AfterCall("CreateLaunchTemplate"))),
    ("killed_before_storing_the_request", Fault::Kill(REQUEST)),
    ("killed_before_create_fleet", Fault::Kill(BEFORE_FLEET)),
    ("killed_before_registering_the_node", Fault::Kill(REGISTRATION)),
    ("killed_before_writing_the_node_name", Fault::Kill(NODE_NAME)),
    ("killed_before_create_tags", Fault::Kill(Moment::BeforeCall("CreateTags"))),
    ("killed_before_initializing_the_node", Fault::Kill(INITIALIZATION)),
    ("killed_before_the_claim_is_ready", Fault::Kill(READINESS)),
    ("leader_stopped_before_create_fleet", Fault::ChangeLeader("TERM", BEFORE_FLEET)),
    ("leader_stopped_after_create_fleet", Fault::ChangeLeader("TERM", AFTER_FLEET)),
    ("leader_killed_after_create_fleet", Fault::ChangeLeader("KILL", AFTER_FLEET)),
    ("leader_frozen_before_create_fleet", Fault::ChangeLeader("STOP", BEFORE_FLEET)),
    ("leader_frozen_before_storing_the_request", Fault::ChangeLeader("STOP", REQUEST)),
    ("api_server_restarted_before_creating_a_claim", Fault::RestartApiServer(CLAIM)),
];

fn appears(old: &Value, new: &Value, pointer: &str) -> bool {
    old.pointer(pointer).is_none() && new.pointer(pointer).is_some()
}

pub fn name(seed: usize) -> String {
    format!("faults::seed_{seed:02}_{}", FAULTS[seed % FAULTS.len()].0)
}

pub fn run(world: &mut World, seed: usize) -> Result<()> {
    let (fault, mut rng) = (FAULTS[seed % FAULTS.len()].1, Rng::with_seed(seed as u64));
    // No node holds two of these pods, so each needs a claim.
    let pods = rng.usize(2..=5);
    let capacity_type = if rng.bool() { "spot" } else { "on-demand" };
    let pool =
        pool("general", &[(INSTANCE_TYPE, &["m5.large", "c5.large"]), (CAPACITY_TYPE, &[capacity_type])]);
    // EC2 may be slow to show a new instance, and to shut one down.
    let delays = json!({"visibilitySeconds": f64::from(rng.u8(0..3)) * 0.75, "shutdownSeconds": f64::from(rng.u8(0..2)) * 0.3});
    world.aws.send("PATCH", "settings", delays)?;
    let stranger = super::removal::plant(world, "other")?;
    world.settings.insert("ADVICE_INTERVAL", "1h");
    if matches!(fault, Fault::ChangeLeader("STOP" | "KILL", _)) {
        world.settings.insert("LEASE_DURATION", "2s");
    }
    world.create(&[class("general"), deployment("web", pods, "1200m")])?;
    let mut controller = world.run(PROVISION)?;
    world.settings.remove("LEASE_DURATION");
    world.until("the class to be Ready", || {
        Ok(world.client().get(&class("general"))?.is_some_and(|it| it.is("Ready")))
    })?;
    world.wait_until_unschedulable("web", pods)?;

    let skip = rng.usize(..pods);
    // It may still act, and must do no harm.
    let mut former = None;
    match fault {
        Fault::Kill(moment) => {
            let gate = stop_at(world, moment, skip, &pool)?;
            drop(controller);
            drop(gate);
            // As if it had run out. The changes of leader wait for that.
            world.client().delete(&own_lease())?;
            controller = world.run(PROVISION)?;
            // A request that was held arrives early, or after the new leader has done the work.
            if rng.bool() {
                world.wait_until_running("web", pods)?;
            }
        }
        Fault::LoseReply => {
            // More often than the SDK tries by itself.
            world.aws.add_fault(json!({"kind": "lose-reply", "action": "CreateFleet", "skip": skip, "times": rng.usize(6..12)}))?;
            world.create(std::slice::from_ref(&pool))?;
            world.until("a CreateFleet to be sent again", || {
                Ok(world.aws.calls_of("CreateFleet")?.len() > pods)
            })?;
        }
        Fault::Throttle => {
            for action in [
                "CreateLaunchTemplate",
                "CreateFleet",
                "DescribeInstances",
                "CreateTags",
                "TerminateInstances",
            ] {
                world
                    .aws
                    .add_fault(json!({"kind": "throttle", "action": action, "times": rng.usize(3..12)}))?;
            }
            world.create(std::slice::from_ref(&pool))?;
            world.until("CreateFleet to be throttled", || {
                Ok(world.aws.calls_of("CreateFleet")?.iter().any(|it| it["status"] == 503))
            })?;
        }
        Fault::RestartApiServer(moment) => {
            let gate = stop_at(world, moment, skip, &pool)?;
            world.ensure_nothing_was_denied()?;
            let aws = world.aws.clone();
            world.plane.restart_api_server(|| aws.release_holds())?;
            drop(gate);
            // It denies everything until it has read the roles.
            world.audit.forget()?;
        }
        Fault::ChangeLeader(signal, moment) => {
            let standby = world.run(PROVISION)?;
            let gate = stop_at(world, moment, skip, &pool)?;
            // A short Lease may run out by itself on a busy machine.
            ensure!(signal != "TERM" || standby.logged("leading").is_empty(), "two replicas lead");
            controller.signal(signal)?;
            drop(gate);
            let old = std::mem::replace(&mut controller, standby);
            controller.wait_for_log("leading")?;
            if signal == "STOP" {
                if rng.bool() {
                    world.wait_until_running("web", pods)?;
                }
                old.signal("CONT")?;
            }
            former = Some(old);
        }
    }
    world.aws.release_holds()?;
    ensure_clean_outcome(world, &mut controller, pods, &stranger)?;
    drop(former);
    Ok(())
}

/// Creates the pool, and returns once the controller is held at `moment`, which `skip` claims pass first.
fn stop_at(world: &World, moment: Moment, skip: usize, pool: &Value) -> Result<Option<Gate>> {
    // The claims share one launch template.
    let hold = |kind, action| {
        let skip = if action == "CreateLaunchTemplate" { 0 } else { skip };
        world.aws.add_fault(json!({"kind": kind, "action": action, "skip": skip})).map(|()| None)
    };
    let gate = match moment {
        Moment::BeforeWrite(step) => Some(Gate::close(&world.plane, step, skip)?),
        Moment::BeforeCall(action) => hold("hold-before", action)?,
        Moment::AfterCall(action) => hold("hold-after", action)?,
    };
    world.create(std::slice::from_ref(pool))?;
    world.until("the controller to reach the step", || {
        gate.as_ref().map_or_else(|| world.aws.is_holding(), |it| Ok(it.is_holding()))
    })?;
    Ok(gate)
}

fn ensure_clean_outcome(
    world: &World,
    controller: &mut Controller,
    pods: usize,
    stranger: &Value,
) -> Result<()> {
    world.wait_until_running("web", pods)?;
    controller.wait_for_a_round("dryfit_gc_runs_total")?;
    // Terminated instances count too, so collecting a second one does not hide it.
    let own =
        |instances: Vec<Value>| instances.into_iter().filter(|it| it["id"] != *stranger).collect::<Vec<_>>();
    let (instances, claims) = (own(world.aws.instances()?), world.claims()?);
    let mut by_claim = BTreeMap::new();
    for instance in &instances {
        let claim = instance["tags"]["karpenter.sh/nodeclaim"].text();
        ensure!(by_claim.insert(claim, provider_id(instance)).is_none(), "{claim} got a second instance");
    }
    let claimed: BTreeMap<_, _> =
        claims.iter().map(|it| (it.name(), it["status"]["providerID"].text().to_owned())).collect();
    ensure_eq!(by_claim, claimed);
    ensure_eq!((claims.len(), own(world.aws.running()?).len(), world.nodes()?.len()), (pods, pods, pods));

    world.client().delete(&deployment("web", 0, "1"))?;
    // Only the chart's are left. A pod that the controller still saw would get another node.
    world
        .until("the pods to go", || Ok(controller.metric("dryfit_watched_objects{kind=\"Pod\"}")? <= 2.0))?;
    claims.iter().try_for_each(|claim| world.client().delete(claim))?;
    world.until("the claims and Nodes to go", || {
        Ok(world.claims()?.is_empty() && world.nodes()?.is_empty())
    })?;
    let left: Vec<Value> = world.aws.running()?.iter().map(|it| it["id"].clone()).collect();
    ensure_eq!(left, std::slice::from_ref(stranger));
    ensure_eq!(own(world.aws.instances()?).len(), pods);
    Ok(())
}
