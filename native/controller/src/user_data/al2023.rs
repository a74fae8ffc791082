//! Amazon Linux 2023: a NodeConfig for nodeadm, which merges its parts in order.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Error, Node, mime};

const NODE_CONFIG: &str = "application/node.eks.aws";

pub fn write(node: &Node) -> Result<String, Error> {
    let cluster = json!({
        "name": node.cluster,
        "apiServerEndpoint": node.endpoint,
        "certificateAuthority": node.ca_bundle,
        "cidr": node.service_cidr,
    });
    let mut config = json!(node.kubelet);
    config["registerWithTaints"] = json!(node.taints);
    if let Value::Object(fields) = &mut config {
        fields.retain(|_, value| !value.is_null());
    }
    let flags = json!([node.labels_flag()]);
    // Values are written as JSON, so that no YAML reader takes a string such as `on` for a flag.
    let mut text = format!(
        "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster: {cluster}\n  kubelet:\n    config: {config}\n    flags: {flags}\n"
    );
    if node.raid0 {
        text += "  instance:\n    localStorage:\n      strategy: RAID0\n";
    }
    mime::archive(&node.custom, content_type, mime::part(NODE_CONFIG, &text))
}

/// The first line decides before the syntax does: many scripts happen to read as a YAML map.
fn content_type(text: &str) -> &'static str {
    let is_map =
        || serde_yaml::from_str::<BTreeMap<String, IgnoredAny>>(text).is_ok_and(|map| !map.is_empty());
    if text.starts_with("#cloud-config") {
        "text/cloud-config"
    } else if !text.trim_start().starts_with("#!") && is_map() {
        NODE_CONFIG
    } else {
        mime::SHELL
    }
}
