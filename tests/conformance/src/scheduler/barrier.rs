//! Waiting until admission and kube-scheduler have seen all that was written.
//!
//! Both read from caches, one for each kind, and each cache gets its kind's changes in order. So the
//! barrier makes one more change to each kind in question, and sends a probe: a pod that can be bound
//! only once those changes have arrived. Probes go to a node that has no room for any other pod and
//! no topology label, so it is in no domain.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::cluster::{Verdict, verdict};
use super::controllers::REQUIRED;
use super::{items, push, volumes};
use crate::control_plane::{Client, reference, wait_for};

/// Of each of the barrier's lasting objects, of its label and of its scheduler profile.
const NAME: &str = "barrier";

/// A probe takes no room, and no volume is made for it.
pub fn profile() -> Value {
    let without = |plugin| json!({"disabled": [{"name": plugin}]});
    let plugins = json!({
        "multiPoint": without("NodeResourcesFit"),
        "postFilter": without("*"),
        "reserve": without("VolumeBinding"),
        "preBind": without("VolumeBinding"),
    });
    json!({"schedulerName": NAME, "plugins": plugins})
}

#[derive(Debug)]
pub struct Barrier {
    /// Tells each change and each probe from those before.
    serial: u64,
    /// The CSI driver that the barrier's CSINode allows no volume.
    blocked_driver: String,
    last_probe: Option<Value>,
}

impl Barrier {
    pub fn new(client: &Client) -> Result<Self> {
        let mut barrier = Self { serial: 0, blocked_driver: NAME.into(), last_probe: None };
        let lasting = [
            object("v1", "Namespace", json!({})),
            object("v1", "Node", json!({"status": {"allocatable": {"pods": "0"}}})),
            object("v1", "LimitRange", json!({})),
            object("node.k8s.io/v1", "RuntimeClass", json!({"handler": NAME})),
            csi_node(&barrier.blocked_driver),
        ];
        for object in &lasting {
            client.keep(&client.create(object)?);
        }
        barrier.pass(client, &["Node", "CSINode"].map(String::from).into())?;
        Ok(barrier)
    }

    /// Returns once the caches of pods and of these kinds are up to date.
    pub fn pass(&mut self, client: &Client, kinds: &BTreeSet<String>) -> Result<()> {
        self.serial += 1;
        let mark = format!("{NAME}-{}", self.serial);
        let labels = json!({NAME: mark});
        // The port is free only once the deletion of the last probe has arrived.
        let container = json!({"name": NAME, "image": NAME, "ports": [{"containerPort": 1, "hostPort": 1}]});
        let on_own_node =
            json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [NAME]}]});
        let mut probe =
            object("v1", "Pod", json!({"spec": {"schedulerName": NAME, "containers": [container]}}));
        probe["metadata"]["labels"] = labels.clone();
        let spec = &mut probe["spec"];
        spec["affinity"]["nodeAffinity"][REQUIRED] = json!({"nodeSelectorTerms": [on_own_node]});

        let change = |object: Value| client.patch(&object, &object);
        let has = |kind: &str| kinds.contains(kind);
        if has("Node") {
            client.patch(&reference("v1", "Node", "", NAME), &json!({"metadata": {"labels": labels}}))?;
            spec["nodeSelector"] = labels.clone();
        }
        if has("Namespace") {
            client
                .patch(&reference("v1", "Namespace", "", NAME), &json!({"metadata": {"labels": labels}}))?;
            // The first pod of a group may run if it selects itself.
            let selector = json!({"matchLabels": labels});
            let term = json!({"topologyKey": NAME, "labelSelector": selector, "namespaceSelector": selector});
            spec["affinity"]["podAffinity"][REQUIRED] = json!([term]);
        }
        if ["PersistentVolume", "PersistentVolumeClaim", "CSINode"].into_iter().any(has) {
            let mut claim = claim(&mark, "");
            let driver = if has("CSINode") { &self.blocked_driver } else { "unlimited" };
            client.create(&volumes::volume(&mark, &claim, driver))?;
            volumes::bind(&mut claim, &mark);
            client.create(&claim)?;
            push(&mut spec["volumes"], volumes::mount(&mark, &mark));
        }
        if has("CSINode") {
            // This lifts the limit on the driver of that volume.
            self.blocked_driver.clone_from(&mark);
            change(csi_node(&mark))?;
        }
        if has("StorageClass") {
            let name = format!("{mark}-unbound");
            let fields = json!({"provisioner": name, "volumeBindingMode": "WaitForFirstConsumer"});
            let mut class = object("storage.k8s.io/v1", "StorageClass", fields);
            class["metadata"]["name"] = json!(name);
            client.create(&class)?;
            client.create(&claim(&name, &name))?;
            push(&mut spec["volumes"], volumes::mount(&name, &name));
        }
        // These two leave their mark on the probe when it is admitted.
        let cpu = json!(format!("{}m", self.serial * 10 + 1));
        if has("LimitRange") {
            let limits = json!([{"type": "Container", "defaultRequest": {"cpu": cpu}}]);
            change(object("v1", "LimitRange", json!({"spec": {"limits": limits}})))?;
        }
        if has("RuntimeClass") {
            let scheduling = json!({"tolerations": [{"key": mark, "operator": "Exists"}]});
            change(object("node.k8s.io/v1", "RuntimeClass", json!({"scheduling": scheduling})))?;
            spec["runtimeClassName"] = json!(NAME);
        }
        let is_marked = |spec: &Value| {
            (!has("LimitRange") || spec["containers"][0]["resources"]["requests"]["cpu"] == cpu)
                && (!has("RuntimeClass") || items(&spec["tolerations"]).any(|it| it["key"] == mark))
        };

        wait_for("the caches to catch up", || {
            let admitted = self.send(client, &mut probe)?;
            let bound =
                matches!(wait_for("a probe's verdict", || verdict(client, &admitted))?, Verdict::Node(_));
            Ok((bound && is_marked(&admitted["spec"])).then_some(()))
        })
    }

    fn send(&mut self, client: &Client, probe: &mut Value) -> Result<Value> {
        if let Some(last) = self.last_probe.take() {
            client.delete(&last)?;
        }
        self.serial += 1;
        probe["metadata"]["name"] = json!(format!("{NAME}-{}", self.serial));
        let admitted = client.create(probe)?;
        client.keep(&admitted);
        Ok(self.last_probe.insert(admitted).clone())
    }
}

fn object(api_version: &str, kind: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = json!(api_version);
    fields["kind"] = json!(kind);
    fields["metadata"] = json!({"name": NAME});
    if matches!(kind, "Pod" | "LimitRange" | "PersistentVolumeClaim") {
        fields["metadata"]["namespace"] = json!(NAME);
    }
    fields
}

fn csi_node(blocked_driver: &str) -> Value {
    let driver = json!({"name": blocked_driver, "nodeID": NAME, "allocatable": {"count": 0}});
    object("storage.k8s.io/v1", "CSINode", json!({"spec": {"drivers": [driver]}}))
}

fn claim(name: &str, class: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1"}}, "storageClassName": class});
    let mut claim = object("v1", "PersistentVolumeClaim", json!({"spec": spec}));
    claim["metadata"]["name"] = json!(name);
    claim
}
