//! Drawing first passes out of a running Karpenter.
//!
//! Karpenter starts no pass while some NodeClaim is unlaunched. A NodeClaim that never launches holds
//! it back during the setup. The local AWS launches nothing for a pass, so that pass's own claims then
//! hold back the next, and once they are removed the cluster is as it was: the next is a first pass too.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::log::{Log, LoggedPass};
use super::{settle, wait};
use crate::control_plane::{Client, reference};
use crate::karpenter::objects::{
    NODE_POOL, condition, id, is_deleting, items, name, of_kind, text, workload_of,
};
use crate::karpenter::outcome::{Claim, Counts, Fleet, Outcome, Verdicts, count};
use crate::local_aws::LocalAws;

const API: &str = "karpenter.sh/v1";
const TRIGGER_INTERVAL: Duration = Duration::from_millis(400);
/// Karpenter drops the `Nominated` events that follow these.
const NOMINATION_BURST: u32 = 10;

pub fn gate() -> Value {
    let class = json!({"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "recorder-gate"});
    let spec = json!({"nodeClassRef": class, "requirements": []});
    let metadata = json!({"name": "recorder-gate", "finalizers": ["karpenter.sh/termination"]});
    json!({"apiVersion": API, "kind": "NodeClaim", "metadata": metadata, "spec": spec})
}

/// A pod that Karpenter ignores. Changing it starts a pass.
pub fn trigger() -> Value {
    let term = json!({"matchExpressions": [{"key": NODE_POOL, "operator": "DoesNotExist"}]});
    let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}});
    let mut pod = reference("v1", "Pod", "kube-public", "recorder-trigger");
    pod["spec"] =
        json!({"containers": [{"name": "main", "image": "pause"}], "affinity": {"nodeAffinity": affinity}});
    pod["status"] = super::stage::unschedulable();
    pod
}

pub struct Passes<'a> {
    client: &'a Client,
    aws: &'a LocalAws,
    objects: &'a [Value],
    log: Log,
    /// Pending pods, the virtual ones of capacity buffers included.
    pending: u32,
    unready_pools: BTreeSet<String>,
    static_claims: Vec<Claim>,
    /// The pool of each new NodeClaim of a static pool.
    static_names: BTreeMap<String, String>,
    fleets: BTreeMap<String, Value>,
    triggers: u32,
    first: bool,
}

fn claim(object: &Value, fleet: Option<&Value>) -> Result<Claim> {
    let fleet = fleet.map(|fleet| {
        let offered =
            items(&fleet["overrides"]).iter().map(|it| (text(&it["instanceType"]), text(&it["zone"])));
        Fleet::new(fleet["capacityType"] == "spot", offered)
    });
    let (pool, spec) = (text(&object["metadata"]["labels"][NODE_POOL]), &object["spec"]);
    Claim::new(pool, &spec["requirements"], &spec["resources"]["requests"], fleet)
}

impl<'a> Passes<'a> {
    /// Waits for Karpenter's verdict on each pool, and then lets it provision.
    pub fn open(
        client: &'a Client,
        aws: &'a LocalAws,
        objects: &'a [Value],
        log: Log,
        pending: u32,
        gates: &str,
    ) -> Result<Self> {
        let pools = wait("the pools' readiness", || settle::pools(client))?;
        if gates.contains("NodeOverlay=true") {
            wait("the overlays' validation", || settle::overlays(client))?;
        }
        let buffered = match gates.contains("CapacityBuffer=true") {
            true => wait("the capacity buffers", || settle::buffered_pods(client))?,
            false => 0,
        };
        let (ready, unready): (Vec<_>, Vec<_>) =
            pools.into_iter().partition(|it| condition(it, "Ready") == Some(true));
        let mut passes = Self {
            client,
            aws,
            objects,
            log,
            pending: pending + buffered,
            unready_pools: unready.iter().map(|pool| name(pool).into()).collect(),
            static_claims: Vec::new(),
            static_names: BTreeMap::new(),
            fleets: BTreeMap::new(),
            triggers: 0,
            first: true,
        };
        client.remove(&gate())?;
        if gates.contains("StaticCapacity=true") {
            ready.iter().try_for_each(|pool| passes.await_static_nodes(pool))?;
            passes.log.catch_up()?;
        }
        passes.log.settled = true;
        Ok(passes)
    }

    fn await_static_nodes(&mut self, pool: &Value) -> Result<()> {
        let Some(replicas) = pool["spec"]["replicas"].as_u64() else { return Ok(()) };
        let limit = &pool["spec"]["limits"]["nodes"];
        let wanted = limit.as_u64().or(text(limit).parse().ok()).unwrap_or(replicas).min(replicas);
        let claims = wait("a static pool's launches", || {
            let mut claims = self.client.list(API, "NodeClaim")?;
            claims.retain(|it| it["metadata"]["labels"][NODE_POOL] == name(pool) && !is_deleting(it));
            let launched = claims.iter().filter(|it| it["status"]["providerID"].is_string()).count();
            Ok((launched as u64 >= wanted).then_some(claims))
        })?;
        self.collect_fleets()?;
        let fleet = self.fleets.values().find(|fleet| fleet["tags"][NODE_POOL] == name(pool));
        for new in
            claims.iter().filter(|it| of_kind(self.objects, "NodeClaim").all(|given| name(given) != name(it)))
        {
            self.static_claims.push(claim(new, fleet)?);
            self.static_names.insert(name(new).into(), name(pool).into());
        }
        Ok(())
    }

    fn collect_fleets(&mut self) -> Result<()> {
        self.fleets.extend(self.aws.take_fleets()?.into_iter().map(|it| (text(&it["id"]).into(), it)));
        Ok(())
    }

    /// The next pass that saw the whole setup. Any other is thrown away.
    pub fn next_outcome(&mut self) -> Result<Outcome> {
        let started = Instant::now();
        loop {
            let mut pass = self.next_logged()?;
            pass.ignored.retain(|pod| *pod != id(&trigger()));
            let nominated = self.nominations(&pass)?;
            let mut claims = self.take_claims(&pass)?;
            if self.is_whole(&pass) {
                claims.extend(self.static_claims.iter().cloned());
                claims.sort();
                return Ok(Outcome { verdicts: Verdicts { nominated, ..self.verdicts(&pass) }, claims });
            }
            ensure!(started.elapsed() < super::PATIENCE, "no pass saw all {} pods: {pass:?}", self.pending);
            thread::sleep(started.elapsed().min(Duration::from_secs(2)));
        }
    }

    fn next_logged(&mut self) -> Result<LoggedPass> {
        let mut triggered: Option<Instant> = None;
        wait("a pass", || {
            self.log.catch_up()?;
            let pass = self.log.next_pass();
            if pass.is_none() && triggered.is_none_or(|at| at.elapsed() > TRIGGER_INTERVAL) {
                self.triggers += 1;
                let annotations = json!({"trigger": self.triggers.to_string()});
                self.client.patch(&trigger(), &json!({"metadata": {"annotations": annotations}}))?;
                triggered = Some(Instant::now());
            }
            Ok(pass)
        })
    }

    fn is_whole(&self, pass: &LoggedPass) -> bool {
        pass.settled
            && pass.pending + pass.ignored.len() as u32 == self.pending
            && pass.unready_pools.is_subset(&self.unready_pools)
            && pass.error.as_ref().is_none_or(|error| error.starts_with("creating node claim"))
    }

    fn verdicts(&self, pass: &LoggedPass) -> Verdicts {
        let by_workload = |pods: &[String]| count(pods.iter().map(|pod| workload_of(self.objects, pod)));
        Verdicts {
            unready_pools: self.unready_pools.clone(),
            pods: pass.pending + pass.on_deleting_nodes + pass.ignored.len() as u32,
            failed: by_workload(&pass.failed),
            ignored: by_workload(&pass.ignored),
            no_pools: pass.no_pools,
            deferred: pass.deferred,
            refused_claims: pass.planned_claims - pass.claims.len() as u32,
            nominated: None,
        }
    }

    /// Removes each claim as soon as its launch has failed, so that it is not tried again.
    fn take_claims(&mut self, pass: &LoggedPass) -> Result<Vec<Claim>> {
        let mut objects = Vec::new();
        for name in &pass.claims {
            let object = wait("a launch", || {
                let object = self.client.get(&reference(API, "NodeClaim", "", name))?;
                self.log.catch_up()?;
                let failed =
                    |it: &Value| it["type"] == "Launched" && it["reason"] != "AwaitingReconciliation";
                let tried = |it: &Value| items(&it["status"]["conditions"]).iter().any(failed);
                Ok(object.filter(|it| tried(it) || self.log.launches.contains_key(name)))
            })?;
            self.client.remove(&object)?;
            objects.push(object);
        }
        wait("the launches' errors", || {
            self.log.catch_up()?;
            Ok(pass.claims.iter().all(|it| self.log.launches.contains_key(it)).then_some(()))
        })?;
        self.collect_fleets()?;
        let with_fleet = |object: &Value| {
            let noted = self.log.launches[name(object)].as_ref();
            claim(object, noted.map(|id| self.fleets.get(id).context("a fleet is unknown")).transpose()?)
        };
        objects.iter().map(with_fleet).collect()
    }

    /// The pods that the very first pass put on existing nodes, if each has its event.
    fn nominations(&mut self, pass: &LoggedPass) -> Result<Option<Counts>> {
        let elsewhere = pass.failed.len() as u32 + pass.deferred + pass.claimed_pods;
        let expected = (pass.pending + pass.on_deleting_nodes).saturating_sub(elsewhere);
        if !std::mem::take(&mut self.first) || pass.no_pools || !(1..=NOMINATION_BURST).contains(&expected) {
            return Ok(None);
        }
        let started = Instant::now();
        wait("the nominations", || {
            let events = self.client.list("v1", "Event")?;
            let told: Vec<String> = events.iter().filter_map(|event| self.nomination(event)).collect();
            // A buffer's virtual pods get no event.
            Ok(match told.len() as u32 == expected {
                true => Some(Some(count(told))),
                false => (started.elapsed() > Duration::from_secs(1)).then_some(None),
            })
        })
    }

    fn nomination(&self, event: &Value) -> Option<String> {
        let (_, host) = text(&event["message"]).strip_prefix("Pod should schedule on: ")?.rsplit_once('/')?;
        let given = self.objects.iter().any(|it| name(it) == host && text(&it["kind"]).starts_with("Node"));
        let node = if given { host } else { self.static_names.get(host)? };
        let pod = id(&json!({"metadata": event["involvedObject"]}));
        Some(format!("{} on {node}", workload_of(self.objects, &pod)))
    }
}
