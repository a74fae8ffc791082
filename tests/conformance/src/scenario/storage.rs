//! PersistentVolumeClaims, their volumes and classes, and attach limits.

use serde_json::{Value, json};

use super::draft::*;
use super::workloads::{self, Group};
use super::{Profile, nodes};

const DRIVER: &str = "ebs.csi.aws.com";

pub enum Volume {
    /// With the terms of the volume's node affinity.
    Bound(Vec<Value>),
    /// With the name of the StorageClass.
    Unbound(&'static str),
}

impl Volume {
    pub fn objects(&self, namespace: &str, name: &str) -> Vec<Value> {
        let claim = |class| namespaced("v1", "PersistentVolumeClaim", namespace, name, claim_spec(class));
        let terms = match self {
            Self::Unbound(class) => return vec![claim(class)],
            Self::Bound(terms) => terms,
        };
        let (mut claim, volume_name) = (claim(""), format!("pv-{name}"));
        claim["metadata"]["annotations"] = json!({"pv.kubernetes.io/bind-completed": "yes"});
        claim["spec"]["volumeName"] = json!(volume_name);
        claim["status"] = json!({"phase": "Bound"});
        let spec = json!({
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "claimRef": {"namespace": namespace, "name": name},
            "csi": {"driver": DRIVER, "volumeHandle": format!("vol-{name}")},
            "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
        });
        let mut volume = object("v1", "PersistentVolume", &volume_name, spec);
        volume["status"] = json!({"phase": "Bound"});
        vec![volume, claim]
    }
}

fn claim_spec(class: &str) -> Value {
    json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": class})
}

pub fn mount(claim: &str) -> Value {
    json!({"name": claim, "persistentVolumeClaim": {"claimName": claim}})
}

pub fn csi_node(node: &str, count: u32) -> Value {
    let driver = json!({"name": DRIVER, "nodeID": node, "allocatable": {"count": count}});
    object("storage.k8s.io/v1", "CSINode", node, json!({"drivers": [driver]}))
}

/// With one term of allowed topologies for each of `zones` zones.
fn add_class(draft: &mut Draft, name: &'static str, mode: &str, zones: usize) -> Volume {
    let mut class = json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
        "provisioner": DRIVER, "volumeBindingMode": mode,
    });
    let key = draft.pick(&[ZONE, EBS_ZONE]);
    for zone in draft.zones(zones) {
        push(
            &mut class["allowedTopologies"],
            json!({"matchLabelExpressions": [{"key": key, "values": [zone]}]}),
        );
    }
    draft.objects.push(class);
    Volume::Unbound(name)
}

fn in_zones(draft: &mut Draft, count: usize) -> Volume {
    let key = draft.pick(&[ZONE, EBS_ZONE, LEGACY_ZONE]);
    let term = |zone| json!({"matchExpressions": [expression(key, "In", &[zone])]});
    Volume::Bound(draft.zones(count).into_iter().map(term).collect())
}

/// A group of bare pods, each of which can have claims of its own.
fn bare_group(draft: &mut Draft) -> Option<usize> {
    workloads::settle(draft, "Pod").or_else(|| draft.group_where(Group::is_bare))
}

pub fn bound_volume(draft: &mut Draft) -> Option<()> {
    let (at, zones) = (bare_group(draft)?, draft.pick(&[1, 1, 2]));
    let volume = in_zones(draft, zones);
    draft.groups[at].volumes.push(volume);
    Some(())
}

pub fn storage_class_topology(draft: &mut Draft) -> Option<()> {
    let (at, zones) = (bare_group(draft)?, draft.pick(&[1, 2]));
    let volume = add_class(draft, "zonal", "WaitForFirstConsumer", zones);
    draft.groups[at].volumes.push(volume);
    Some(())
}

/// Adds one claim that all the pods of a group mount. The group can no longer change namespace.
fn share(draft: &mut Draft, at: usize, name: &str, volume: &Volume) {
    let namespace = workloads::own_namespace(draft, at);
    draft.objects.extend(volume.objects(&namespace, name));
    push(&mut draft.groups[at].spec["volumes"], mount(name));
}

pub fn shared_volume(draft: &mut Draft) -> Option<()> {
    let at = draft.group_where(Group::is_new)?;
    let volume = if draft.chance(60) {
        in_zones(draft, 1)
    } else {
        add_class(draft, "shared", "WaitForFirstConsumer", 0)
    };
    share(draft, at, "shared", &volume);
    Some(())
}

/// The first pod's claim may exist already, and tie it to a zone.
pub fn volume_claim_templates(draft: &mut Draft) -> Option<()> {
    let (at, zones) = (workloads::settle(draft, "StatefulSet")?, draft.pick(&[0, 1, 2]));
    add_class(draft, "stateful", "WaitForFirstConsumer", zones);
    let ordered = draft.profile == Profile::Any && draft.chance(40);
    draft.groups[at].controls = json!({
        "podManagementPolicy": if ordered { "OrderedReady" } else { "Parallel" },
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim_spec("stateful")}],
    });
    if draft.chance(50) {
        let (namespace, volume) = (workloads::own_namespace(draft, at), in_zones(draft, 1));
        draft.objects.extend(volume.objects(&namespace, &format!("data-{}-0", draft.groups[at].name)));
    }
    Some(())
}

pub fn attach_limit(draft: &mut Draft) -> Option<()> {
    let (at, node) = (bare_group(draft)?, nodes::ready(draft)?);
    draft.nodes[node].attach_limit = Some(draft.number(1..=2));
    let volume = add_class(draft, "limited", "WaitForFirstConsumer", 0);
    draft.groups[at].volumes.push(volume);
    draft.groups[at].replicas = draft.number(3..=5);
    Some(())
}

/// A claim that no volume will be made for.
pub fn bad_claim(draft: &mut Draft) -> Option<()> {
    let at = draft.group_where(Group::is_new)?;
    let volume =
        if draft.chance(50) { Volume::Unbound("") } else { add_class(draft, "immediate", "Immediate", 0) };
    share(draft, at, "stuck", &volume);
    Some(())
}
