//! Stands in for every kubelet: it registers each instance from its user data, and runs the pods.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use dryfit_conformance::control_plane::{Client, Refusal};
use dryfit_engine::Catalog;
use serde_json::{Value, json};

use super::aws::{Aws, provider_id};
use super::objects::{CLUSTER_CA, CLUSTER_ENDPOINT, CLUSTER_NAME};
use super::{Json, chart, user_data};

/// The node that no instance stands behind, and that runs the chart's pods.
pub const SYSTEM_NODE: &str = "system";
const TICK: Duration = Duration::from_millis(120);
const HEARTBEAT: Duration = Duration::from_secs(10);
/// Nothing dials it, since the API server reaches pods through the tunnel.
const POD_ADDRESS: &str = "192.0.2.1";
/// The keys under `kubernetes.io` and `k8s.io` that a kubelet may set. With any other, it does not start.
const OWN_KEYS: [&str; 6] = [
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "kubernetes.io/arch",
    "node.kubernetes.io/instance-type",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
];

/// Its thread ends when this is dropped.
pub struct Kubelet(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    pub catalog: Catalog,
    /// No instance registers while this is set.
    pub is_booting: bool,
    /// How many more pods may start; no limit if absent.
    pub may_ready: Option<usize>,
    /// Why instances could not join.
    pub faults: Vec<String>,
    /// The Nodes as they were created, by instance id.
    pub registered: BTreeMap<String, Value>,
    heartbeats: BTreeMap<String, Instant>,
}

impl Kubelet {
    pub fn start(client: Client, aws: Arc<Aws>) -> Result<Self> {
        let resources = json!({"cpu": "8", "memory": "32Gi", "pods": "110"});
        client.create(&json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": SYSTEM_NODE, "labels": {"kubernetes.io/os": "linux", "kubernetes.io/hostname": SYSTEM_NODE}},
            "spec": {"taints": [{"key": "CriticalAddonsOnly", "effect": "NoSchedule"}]},
            "status": {"capacity": resources, "allocatable": resources, "conditions": [ready("True")]},
        }))?;
        let state = Arc::new(Mutex::new(State::default()));
        let weak = Arc::downgrade(&state);
        thread::spawn(move || {
            while let Some(state) = weak.upgrade() {
                // As a kubelet does, it tries again: an object may be gone, or the API server away.
                let _ = state.lock().unwrap_or_else(PoisonError::into_inner).tick(&client, &aws);
                drop(state);
                thread::sleep(TICK);
            }
        });
        Ok(Self(state))
    }

    /// Nothing moves while this is held.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn tick(&mut self, client: &Client, aws: &Aws) -> Result<()> {
        let mut live = vec![SYSTEM_NODE.to_owned()];
        let nodes = client.list("v1", "Node")?;
        // One that a test planted has no user data.
        for instance in
            aws.instances()?.iter().filter(|it| it["state"] == "running" && !it["userData"].text().is_empty())
        {
            if !self.is_booting && !self.registered.contains_key(instance["id"].text()) {
                self.register(client, instance)?;
            }
            let Some(node) = nodes.iter().find(|it| it["spec"]["providerID"] == provider_id(instance)) else {
                continue;
            };
            live.push(node.name().into());
            let gpus = self.catalog.instance_type(instance["type"].text()).and_then(|it| it.gpus.first());
            if !node.is("Ready") {
                client.patch_status(node, &json!({"conditions": [ready("True")]}))?;
            } else if let Some(gpus) =
                gpus.filter(|_| node["status"]["allocatable"]["nvidia.com/gpu"].is_null())
            {
                // The device plugin starts once the node is Ready.
                let count = json!({"nvidia.com/gpu": gpus.count.to_string()});
                client.patch_status(node, &json!({"capacity": count, "allocatable": count}))?;
            }
        }
        live.iter().try_for_each(|node| self.renew_lease(client, node))?;
        let pods = client.list("v1", "Pod")?;
        pods.iter()
            .filter(|pod| live.iter().any(|node| pod["spec"]["nodeName"] == *node))
            .try_for_each(|pod| self.run(client, pod))
    }

    fn register(&mut self, client: &Client, instance: &Value) -> Result<()> {
        let created = self.node(instance).and_then(|node| client.create(&node).map(|_| node));
        let node = match created {
            Ok(node) => node,
            Err(error) => match error.downcast_ref::<Refusal>().map(|it| it.code) {
                // The reply to an earlier try was lost.
                Some(409) => self.node(instance)?,
                Some(code) if code != 422 => return Err(error),
                None if error.downcast_ref::<ureq::Error>().is_some() => return Err(error),
                _ => {
                    self.faults.push(format!(
                        "{} cannot join: {error:#}\n{}",
                        instance["id"],
                        instance["userData"].text()
                    ));
                    Value::Null
                }
            },
        };
        self.registered.insert(instance["id"].text().into(), node);
        Ok(())
    }

    fn node(&self, instance: &Value) -> Result<Value> {
        let boot = user_data::read(instance["userData"].text())?;
        let joins = (&*boot.cluster, &*boot.endpoint, &*boot.certificate);
        ensure!(joins == (CLUSTER_NAME, CLUSTER_ENDPOINT, CLUSTER_CA), "it joins {joins:?}");
        for key in boot.labels.keys().filter(|key| !OWN_KEYS.contains(&key.as_str())) {
            let domain = format!(".{}", key.split_once('/').map_or("", |it| it.0));
            let is_under = |domains: [&str; 2]| domains.iter().any(|it| domain.ends_with(it));
            let is_restricted = is_under([".kubernetes.io", ".k8s.io"])
                && !is_under([".node.kubernetes.io", ".kubelet.kubernetes.io"]);
            ensure!(!is_restricted, "a kubelet may not set the label {key}");
        }
        let machine = self.catalog.instance_type(instance["type"].text()).context("its type is unknown")?;
        let (name, os) = (instance["privateDnsName"].text(), if boot.windows { "windows" } else { "linux" });
        let mut labels = boot.labels;
        let own = [name, os, &machine.arch, &machine.name, instance["zone"].text(), &self.catalog.region];
        labels.extend(OWN_KEYS.into_iter().zip(own).map(|(key, value)| (key.into(), value.into())));
        let taints =
            [boot.taints, vec![json!({"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"})]]
                .concat();

        // The system sees less than all of the memory, and EKS reserves some for each pod.
        let (pods, memory) = (boot.max_pods.unwrap_or(110), u64::from(machine.memory_mib) * 94 / 100);
        let resources = |cpu: u32, memory: u64, disk: &str| json!({"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi"), "pods": pods.to_string(), "ephemeral-storage": disk});
        Ok(json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            "spec": {"providerID": provider_id(instance), "taints": taints},
            "status": {
                "capacity": resources(machine.vcpus * 1000, memory, "20Gi"),
                "allocatable": resources(machine.vcpus * 1000 - 60, memory.saturating_sub(355 + 11 * pods), "17Gi"),
                "conditions": [ready("False")],
            },
        }))
    }

    fn renew_lease(&mut self, client: &Client, node: &str) -> Result<()> {
        if self.heartbeats.get(node).is_some_and(|last| last.elapsed() < HEARTBEAT) {
            return Ok(());
        }
        let lease = super::objects::lease("kube-node-lease", node, 40);
        client.patch(&lease, &lease).or_else(|_| client.create(&lease))?;
        self.heartbeats.insert(node.into(), Instant::now());
        Ok(())
    }

    fn run(&mut self, client: &Client, pod: &Value) -> Result<()> {
        if pod["metadata"]["deletionTimestamp"].is_string() {
            return client.delete(pod);
        }
        // kube-controller-manager takes Ready back if it still thinks that the Node is not.
        let is_starting = pod["status"]["phase"] != "Running";
        if pod.is("Ready") || (is_starting && self.may_ready == Some(0)) {
            return Ok(());
        }
        let conditions =
            [json!({"type": "PodScheduled", "status": "True"}), json!({"type": "Ready", "status": "True"})];
        let mut status = json!({"phase": "Running", "startTime": now(), "conditions": conditions});
        if pod["metadata"]["namespace"] == chart::NAMESPACE {
            status["podIP"] = json!(POD_ADDRESS);
            status["podIPs"] = json!([{"ip": POD_ADDRESS}]);
        }
        client.patch_status(pod, &status)?;
        self.may_ready = self.may_ready.map(|left| left - usize::from(is_starting));
        Ok(())
    }
}

fn ready(status: &str) -> Value {
    json!({"type": "Ready", "status": status, "lastHeartbeatTime": now(), "lastTransitionTime": now()})
}

fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}
