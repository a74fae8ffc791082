//! What the controller keeps of each kind, and whom a change concerns.

use std::time::{Duration, SystemTime};

use dryfit_engine::report::ResourceList;
use k8s_openapi::jiff::Timestamp;
use kube::api::{DynamicObject, ObjectMeta};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Signals;
use super::calls::name;
use super::table::Facts;
use crate::api::common::{Resources, Taint, duration};
use crate::api::names;
use crate::api::node_claim::NodeClaim;
use crate::api::node_class::Ec2NodeClass;
use crate::api::node_pool::NodePool;

const DEFAULT_GRACE: u64 = 30;

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|it| !it.is_empty())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn condition<'a>(object: &'a DynamicObject, kind: &str) -> &'a Value {
    items(&object.data["status"]["conditions"]).iter().find(|it| it["type"] == kind).unwrap_or(&Value::Null)
}

fn typed<K: DeserializeOwned>(object: &mut DynamicObject) -> serde_json::Result<K> {
    object
        .metadata
        .annotations
        .iter_mut()
        .for_each(|it| drop(it.remove("kubectl.kubernetes.io/last-applied-configuration")));
    K::deserialize(serde_json::to_value(&*object)?)
}

#[derive(Clone, Debug, Default)]
pub struct Pod {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub node: Option<String>,
    /// It has no node, and kube-scheduler has turned it down.
    pub unschedulable: bool,
    pub daemon: bool,
    pub critical: bool,
    /// A drain leaves it alone: it is static, or would come back to a node that is being drained.
    pub stays: bool,
    pub do_not_disrupt: Protection,
    /// When its grace period ends, once it is deleted.
    pub deleted: Option<SystemTime>,
    pub grace: Duration,
    /// The names of its PersistentVolumeClaims.
    pub claims: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Protection {
    #[default]
    None,
    Until(SystemTime),
    Always,
}

impl Pod {
    pub fn key(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    /// Whether a node might be launched for it.
    pub fn waits(&self) -> bool {
        self.unschedulable && !self.daemon && self.deleted.is_none()
    }
}

fn tolerates_disruption(toleration: &Value) -> bool {
    let exists = toleration["operator"] == "Exists";
    text(&toleration["key"]).map_or(exists, |key| key == names::DISRUPTED)
        && text(&toleration["effect"]).is_none_or(|it| it == "NoSchedule")
        && (exists || text(&toleration["value"]).is_none())
}

fn protection(object: &DynamicObject) -> Protection {
    let Some(value) = object.metadata.annotations.as_ref().and_then(|it| it.get(names::DO_NOT_DISRUPT))
    else {
        return Protection::None;
    };
    let started = text(&object.data["status"]["startTime"]).and_then(|it| it.parse::<Timestamp>().ok());
    match duration(value).filter(|it| !it.is_zero()) {
        Some(length) => started
            .and_then(|it| SystemTime::from(it).checked_add(length))
            .map_or(Protection::Always, Protection::Until),
        None if value == "true" => Protection::Always,
        None => Protection::None,
    }
}

impl Facts for Pod {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        let (meta, spec) = (&object.metadata, &object.data["spec"]);
        let is_owned_by = |kind| meta.owner_references.iter().flatten().any(|it| it.kind == kind);
        let node = text(&spec["nodeName"]).map(String::from);
        let claim = |volume: &Value| match volume.get("ephemeral") {
            Some(_) => Some(format!("{}-{}", name(meta), text(&volume["name"])?)),
            None => text(&volume["persistentVolumeClaim"]["claimName"]).map(String::from),
        };
        Ok(Self {
            namespace: meta.namespace.clone().unwrap_or_default(),
            name: name(meta).into(),
            uid: meta.uid.clone().unwrap_or_default(),
            unschedulable: node.is_none() && condition(object, "PodScheduled")["reason"] == "Unschedulable",
            node,
            daemon: is_owned_by("DaemonSet"),
            critical: matches!(
                text(&spec["priorityClassName"]),
                Some("system-cluster-critical" | "system-node-critical")
            ),
            stays: is_owned_by("Node") || items(&spec["tolerations"]).iter().any(tolerates_disruption),
            do_not_disrupt: protection(object),
            deleted: meta.deletion_timestamp.as_ref().map(|it| it.0.into()),
            grace: Duration::from_secs(
                spec["terminationGracePeriodSeconds"].as_u64().unwrap_or(DEFAULT_GRACE),
            ),
            claims: items(&spec["volumes"]).iter().filter_map(claim).collect(),
        })
    }

    fn changed(old: Option<&Self>, new: Option<&Self>, _: bool, signals: &Signals) {
        if new.is_some_and(Self::waits) && !old.is_some_and(Self::waits) {
            signals.batch.notify_one();
        }
        // A pod that is listed at the start is no event, and one that finishes leaves the watch.
        let [was, is] =
            [old, new].map(|pod| pod.filter(|it| !it.daemon && it.deleted.is_none())?.node.as_ref());
        if let Some(node) = was.xor(is).filter(|_| old.is_some()) {
            signals.note_pod_event(node, SystemTime::now());
        }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Without annotations.
    pub meta: ObjectMeta,
    pub provider_id: Option<String>,
    pub taints: Vec<Taint>,
    pub ready: bool,
    pub allocatable: ResourceList,
}

impl Node {
    pub fn name(&self) -> &str {
        name(&self.meta)
    }

    pub fn is_disrupted(&self) -> bool {
        self.taints.iter().any(|it| it.is_like(&Taint::disrupted()))
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.meta.labels.as_ref()?.get(key).map(String::as_str)
    }
}

impl Facts for Node {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        let (spec, status) = (&object.data["spec"], &object.data["status"]);
        Ok(Self {
            meta: ObjectMeta { annotations: None, ..object.metadata.clone() },
            provider_id: text(&spec["providerID"]).map(String::from),
            taints: Option::deserialize(&spec["taints"])?.unwrap_or_default(),
            ready: condition(object, "Ready")["status"] == "True",
            allocatable: Option::<Resources>::deserialize(&status["allocatable"])?.unwrap_or_default().0,
        })
    }

    fn changed(old: Option<&Self>, new: Option<&Self>, _: bool, signals: &Signals) {
        new.or(old).and_then(|it| it.provider_id.as_ref()).into_iter().for_each(|id| signals.wake(id));
        old.filter(|_| new.is_none()).into_iter().for_each(|it| signals.forget_node(it.name()));
    }
}

impl Facts for NodeClaim {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        // With up to 600 types they are most of a claim, and only its launch reads them.
        let requirements = object.data.get_mut("spec").and_then(|it| it.get_mut("requirements"));
        let requirements = requirements.map(|it| std::mem::replace(it, Value::Array(Vec::new())));
        let mut claim: Self = typed(object)?;
        if let (None, Some(requirements)) = (claim.provider_id(), requirements) {
            claim.spec.requirements = serde_json::from_value(requirements)?;
        }
        Ok(claim)
    }

    fn changed(old: Option<&Self>, new: Option<&Self>, _: bool, signals: &Signals) {
        new.or(old).into_iter().for_each(|it| signals.wake(name(&it.metadata)));
        let stands = |it: Option<&Self>| it.is_some_and(|it| !it.is_deleting());
        if stands(old) && !stands(new) {
            signals.batch.notify_one();
        }
    }
}

impl Facts for NodePool {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        typed(object)
    }

    fn changed(_: Option<&Self>, _: Option<&Self>, replanned: bool, signals: &Signals) {
        replanned.then(|| signals.batch.notify_one());
    }
}

impl Facts for Ec2NodeClass {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        typed(object)
    }

    fn changed(old: Option<&Self>, new: Option<&Self>, _: bool, signals: &Signals) {
        if new.is_some_and(Self::is_ready) && !old.is_some_and(Self::is_ready) {
            signals.batch.notify_one();
        }
    }
}

#[derive(Debug)]
pub struct VolumeClaim {
    pub volume: Option<String>,
}

impl Facts for VolumeClaim {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        Ok(Self { volume: text(&object.data["spec"]["volumeName"]).map(String::from) })
    }
}

#[derive(Debug)]
pub struct Attachment {
    pub node: Option<String>,
    pub volume: Option<String>,
}

impl Facts for Attachment {
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self> {
        let spec = &object.data["spec"];
        let [node, volume] =
            [&spec["nodeName"], &spec["source"]["persistentVolumeName"]].map(|it| text(it).map(String::from));
        Ok(Self { node, volume })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pod(metadata: Value, spec: Value) -> Pod {
        let object =
            json!({"metadata": metadata, "spec": spec, "status": {"startTime": "1970-01-01T00:00:00Z"}});
        Pod::of(&mut serde_json::from_value(object).unwrap()).unwrap()
    }

    #[test]
    fn only_a_pod_that_tolerates_the_disrupted_taint_stays() {
        let stays = |toleration| pod(json!({}), json!({"tolerations": [toleration]})).stays;
        assert!(stays(json!({"operator": "Exists"})));
        assert!(stays(json!({"key": names::DISRUPTED, "effect": "NoSchedule"})));
        assert!(!stays(json!({"operator": "Exists", "effect": "NoExecute"})));
        assert!(!stays(json!({"key": names::DISRUPTED, "value": "disrupting"})));
        assert!(!stays(json!({"key": "gpu", "operator": "Exists"})));
    }

    #[test]
    fn do_not_disrupt_is_true_or_counts_from_the_start() {
        let of =
            |value| pod(json!({"annotations": {names::DO_NOT_DISRUPT: value}}), json!({})).do_not_disrupt;
        let hour = Protection::Until(SystemTime::UNIX_EPOCH + Duration::from_hours(1));
        assert_eq!(
            ["true", "1h", "false", "0s"].map(of),
            [Protection::Always, hour, Protection::None, Protection::None]
        );
    }
}
