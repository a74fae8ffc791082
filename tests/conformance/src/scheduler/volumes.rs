//! The parts of the CSI provisioner and of the PersistentVolume binder.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{items, name, namespace, text};
use crate::control_plane::{Client, reference};

const EBS_DRIVER: &str = "ebs.csi.aws.com";
const ZONE: &str = "topology.kubernetes.io/zone";

pub fn mount(volume: &str, claim: &str) -> Value {
    json!({"name": volume, "persistentVolumeClaim": {"claimName": claim}})
}

/// A volume that suits the claim and is reserved for it.
pub fn volume(volume_name: &str, claim: &Value, driver: &str) -> Value {
    let spec = json!({
        "accessModes": claim["spec"]["accessModes"],
        "capacity": claim["spec"]["resources"]["requests"],
        "storageClassName": claim["spec"]["storageClassName"],
        "claimRef": {"namespace": namespace(claim), "name": name(claim)},
        "csi": {"driver": driver, "volumeHandle": volume_name},
    });
    json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": volume_name}, "spec": spec})
}

pub fn bind(claim: &mut Value, volume_name: &str) {
    claim["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] = json!("yes");
    claim["spec"]["volumeName"] = json!(volume_name);
}

/// Those of the pod's claims that exist and have no volume.
pub fn unbound_claims(client: &Client, pod: &Value) -> Result<Vec<Value>> {
    let mut claims = Vec::new();
    for name in
        items(&pod["spec"]["volumes"]).filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str())
    {
        let claim = client.get(&reference("v1", "PersistentVolumeClaim", namespace(pod), name))?;
        claims.extend(claim.filter(|claim| claim["spec"]["volumeName"].is_null()));
    }
    Ok(claims)
}

/// The node that kube-scheduler has asked for a volume on.
pub fn selected_node(claim: &Value) -> Option<&str> {
    claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"].as_str()
}

/// Makes a volume for the claim and binds the two. An EBS volume is in the node's zone.
pub fn provision(client: &Client, claim: &Value, node: &str) -> Result<()> {
    let class = reference("storage.k8s.io/v1", "StorageClass", "", text(&claim["spec"]["storageClassName"]));
    let class = client.get(&class)?.context("the claim's StorageClass is gone")?;
    let node = client.get(&reference("v1", "Node", "", node))?.context("the selected node is gone")?;
    let volume_name = format!("pvc-{}", text(&claim["metadata"]["uid"]));
    let mut volume = volume(&volume_name, claim, text(&class["provisioner"]));
    if let Some(zone) = node["metadata"]["labels"].get(ZONE).filter(|_| class["provisioner"] == EBS_DRIVER) {
        let term = json!({"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]});
        volume["spec"]["nodeAffinity"] = json!({"required": {"nodeSelectorTerms": [term]}});
    }
    client.create(&volume)?;
    let mut patch = json!({});
    bind(&mut patch, &volume_name);
    client.patch(claim, &patch).map(drop)
}
