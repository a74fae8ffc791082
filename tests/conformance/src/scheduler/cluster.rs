//! A control plane whose scheduler is asked about one pod at a time, with its caches up to date.

use std::collections::BTreeSet;
use std::mem;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::barrier::{self, Barrier};
use super::{id, items, text, volumes};
use crate::control_plane::{Client, Components, ControlPlane, wait_for};

const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

#[derive(Debug)]
pub enum Verdict {
    Node(String),
    /// With the reason that the pod's status gives.
    Unschedulable(String),
    /// The scheduler failed, which says nothing about the pod.
    Error(String),
}

#[derive(Debug)]
pub struct Cluster {
    plane: ControlPlane,
    barrier: Barrier,
    /// The kinds written since the last barrier, and since the last reset.
    unseen: BTreeSet<String>,
    written: BTreeSet<String>,
    /// Pods that hold their place on a node while the scheduler waits for their volumes.
    reserved: Vec<(Value, String)>,
    unschedulable: Vec<Value>,
}

impl Cluster {
    pub fn start() -> Result<Self> {
        let only_node_affinity = json!({"disabled": [{"name": "*"}], "enabled": [{"name": "NodeAffinity"}]});
        let plugins = json!({
            "preScore": only_node_affinity,
            "score": only_node_affinity,
            "postFilter": {"disabled": [{"name": "*"}]},
        });
        let config = json!({
            "percentageOfNodesToScore": 100,
            "parallelism": 1,
            "profiles": [{"schedulerName": "default-scheduler", "plugins": plugins}, barrier::profile()],
        });
        let mut plane =
            ControlPlane::start(&Components { scheduler: Some(config), ..Components::default() })?;
        wait_for("kube-scheduler", || plane.ensure_running().map(|()| plane.resource_metrics().ok()))?;
        Ok(Self {
            barrier: Barrier::new(plane.client())?,
            plane,
            unseen: BTreeSet::new(),
            written: BTreeSet::new(),
            reserved: Vec::new(),
            unschedulable: Vec::new(),
        })
    }

    pub fn plane(&self) -> &ControlPlane {
        &self.plane
    }

    /// The client, for a write to an object of this kind.
    fn writing(&mut self, kind: &str) -> &Client {
        self.unseen.insert(kind.into());
        self.written.insert(kind.into());
        self.plane.client()
    }

    /// Creates an object of a scenario. One with a `deletionTimestamp` is left being deleted.
    pub fn create(&mut self, object: &Value) -> Result<()> {
        let client = self.writing(text(&object["kind"]));
        let mut object = object.clone();
        let deleting = object["metadata"]["deletionTimestamp"].take().is_string();
        object["metadata"]["finalizers"] = if deleting { json!(["example.com/hold"]) } else { Value::Null };
        client.create(&object)?;
        if deleting { client.delete(&object) } else { Ok(()) }
    }

    /// Creates an object unless it exists.
    pub fn ensure(&mut self, object: &Value) -> Result<()> {
        if self.plane.client().get(object)?.is_some() { Ok(()) } else { self.create(object) }
    }

    /// Merges the object, with its status, into the one that exists.
    pub fn update(&mut self, object: &Value) -> Result<()> {
        let client = self.writing(text(&object["kind"]));
        client.patch(object, object)?;
        client.patch_status(object, &object["status"]).map(drop)
    }

    pub fn remove(&mut self, object: &Value) -> Result<()> {
        self.await_bindings()?;
        let client = self.writing(text(&object["kind"]));
        client.remove(&client.get(object)?.with_context(|| format!("{} is not there to delete", id(object)))?)
    }

    /// Returns once admission and the scheduler have seen every write.
    pub fn catch_up(&mut self) -> Result<()> {
        let kinds = mem::take(&mut self.unseen);
        if kinds.is_empty() { Ok(()) } else { self.barrier.pass(self.plane.client(), &kinds) }
    }

    /// Creates the pod and waits for the scheduler. It takes the `preferred` node if that passes its
    /// filters: a preference is only a score, and no other score is on.
    pub fn schedule(&mut self, pod: &Value, preferred: Option<&str>) -> Result<Verdict> {
        self.catch_up()?;
        let mut pod = pod.clone();
        if let Some(node) = preferred {
            let term = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]});
            pod["spec"]["affinity"]["nodeAffinity"][PREFERRED] = json!([{"weight": 100, "preference": term}]);
        }
        // The scheduler's own bindings need no barrier: it counts a pod as soon as it picks a node.
        self.written.insert("Pod".into());
        let client = self.plane.client();
        let pod = client.create(&pod)?;
        let (verdict, claims) = wait_for(&format!("a verdict on {}", id(&pod)), || {
            if let Some(verdict) = verdict(client, &pod)? {
                return Ok(Some((verdict, Vec::new())));
            }
            let claims = volumes::unbound_claims(client, &pod)?;
            let nodes: Option<Vec<&str>> = claims.iter().map(volumes::selected_node).collect();
            let node = nodes.and_then(|nodes| nodes.first().map(|&node| node.to_owned()));
            Ok(node.map(|node| (Verdict::Node(node), claims)))
        })?;
        match &verdict {
            Verdict::Unschedulable(_) | Verdict::Error(_) => self.unschedulable.push(pod),
            Verdict::Node(_) if claims.is_empty() => {}
            // The scheduler looks at the claims once a second, so the binding is awaited later.
            Verdict::Node(node) => {
                self.writing("PersistentVolume");
                let client = self.writing("PersistentVolumeClaim");
                claims.iter().try_for_each(|claim| volumes::provision(client, claim, node))?;
                self.reserved.push((pod, node.clone()));
            }
        }
        Ok(verdict)
    }

    /// Waits until each pod that had a volume made is bound where that volume is.
    pub fn await_bindings(&mut self) -> Result<()> {
        for (pod, selected) in mem::take(&mut self.reserved) {
            match wait_for(&format!("{} to be bound", id(&pod)), || verdict(self.plane.client(), &pod))? {
                Verdict::Node(node) if node == selected => {}
                other => bail!("{} had its volumes made, and then ended as {other:?}", id(&pod)),
            }
        }
        Ok(())
    }

    /// Removes all that a scenario made.
    pub fn reset(&mut self) -> Result<()> {
        self.plane.ensure_running()?;
        self.await_bindings()?;
        // These go first, or the scheduler would bind them as the others make room.
        if !self.unschedulable.is_empty() {
            for pod in mem::take(&mut self.unschedulable) {
                self.writing("Pod").delete(&pod)?;
            }
            self.catch_up()?;
        }
        self.plane.client().wipe()?;
        self.unseen.append(&mut self.written);
        Ok(())
    }
}

/// What the scheduler has made of a pod so far.
pub fn verdict(client: &Client, pod: &Value) -> Result<Option<Verdict>> {
    let pod = client.get(pod)?.context("the pod is gone")?;
    if let Some(node) = pod["spec"]["nodeName"].as_str() {
        return Ok(Some(Verdict::Node(node.into())));
    }
    let Some(condition) = items(&pod["status"]["conditions"]).find(|it| it["type"] == "PodScheduled") else {
        return Ok(None);
    };
    let message = text(&condition["message"]);
    match text(&condition["reason"]) {
        "Unschedulable" | "SchedulingGated" => Ok(Some(Verdict::Unschedulable(message.into()))),
        _ => Ok(Some(Verdict::Error(message.into()))),
    }
}
