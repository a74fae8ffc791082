//! The fields of pools and classes whose change makes running nodes drift.

use core::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::origin::At;
use crate::manifest::field::Field;
use crate::manifest::model::{Drifting, Reach};
use crate::paste::placeholder;
use crate::yaml::{Node, Value};

/// Each path under `spec`, and whether an export keeps all of it. The most telling come first.
type Paths = &'static [(&'static str, Reach, bool)];

const POOL: Paths = &[
    ("template.metadata.labels", Reach::All, true),
    ("template.metadata.annotations", Reach::All, false),
    ("template.spec.taints", Reach::All, true),
    ("template.spec.startupTaints", Reach::All, true),
    ("template.spec.nodeClassRef.name", Reach::All, true),
    ("template.spec.requirements", Reach::RuledOut, true),
];

const CLASS: Paths = &[
    ("kubelet.maxPods", Reach::All, true),
    ("kubelet.podsPerCore", Reach::All, true),
    ("kubelet.kubeReserved", Reach::All, true),
    ("kubelet.systemReserved", Reach::All, true),
    ("kubelet.evictionHard", Reach::All, true),
    ("kubelet.evictionSoft", Reach::All, true),
    ("blockDeviceMappings.ebs.volumeSize", Reach::All, true),
    ("instanceStorePolicy", Reach::All, true),
    ("networkInterfaces", Reach::All, true),
    ("cpuOptions", Reach::All, true),
    ("connectionTracking", Reach::All, true),
    ("placementGroupSelector", Reach::All, true),
    ("kubelet", Reach::All, false),
    ("blockDeviceMappings", Reach::All, false),
    ("userData", Reach::All, false),
    ("role", Reach::All, false),
    ("instanceProfile", Reach::All, false),
    ("tags", Reach::All, false),
    ("metadataOptions", Reach::All, false),
    ("detailedMonitoring", Reach::All, false),
    ("associatePublicIPAddress", Reach::All, false),
    ("context", Reach::All, false),
    ("amiSelectorTerms.alias", Reach::Unselected, true),
    ("amiSelectorTerms", Reach::Unselected, false),
    ("subnetSelectorTerms", Reach::Unselected, true),
    ("securityGroupSelectorTerms", Reach::Unselected, false),
    ("capacityReservationSelectorTerms", Reach::Unselected, false),
];

/// What the API server fills in.
const DEFAULTS: [(&str, &str); 4] = [
    ("httpEndpoint", "enabled"),
    ("httpProtocolIPv6", "disabled"),
    ("httpPutResponseHopLimit", "1"),
    ("httpTokens", "required"),
];

pub fn record(root: Field) {
    let paths = match (root.object.kind, root.object.version) {
        ("NodePool", "v1") => POOL,
        ("EC2NodeClass", "v1") => CLASS,
        _ => return,
    };
    let Some(spec) = root.node().and_then(|node| node.get("spec")) else { return };
    let groups = spec.get("securityGroupSelectorTerms").and_then(|it| it.items().first()?.get("tags"));
    let is_exported = groups.is_some_and(|it| it.string("redacted") == Some("redacted"));
    root.object.reader.manifests().has_exported_class |= is_exported;
    for &(path, reach, survives_export) in paths {
        let (mut place, mut node, mut has_placeholder) = (root.get("spec"), spec, false);
        for key in path.split('.') {
            let Some(inner) = node.get(key) else { break };
            (place, node) = (place.get(key), inner);
        }
        let value = At::new(digest(spec, path, &mut has_placeholder), place.origin());
        let field = Drifting { object: root.object.id, path, reach, survives_export, has_placeholder, value };
        root.object.reader.manifests().drifting.push(field);
    }
}

/// Of what lies under `path`. As in Karpenter's hash, order plays no part, and empty is as absent.
fn digest(node: &Node, path: &str, has_placeholder: &mut bool) -> u64 {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let mut add = |sum: u64, key: &str, node: &Node, path: &str| match digest(node, path, has_placeholder) {
        0 => sum,
        own => sum.wrapping_add(FxBuildHasher.hash_one((own, key, own.rotate_left(32)))),
    };
    match &node.value {
        Value::Null => 0,
        Value::Scalar(_, text) if text.is_empty() => 0,
        Value::Scalar(_, text) => {
            *has_placeholder |= placeholder::is_in(text);
            FxBuildHasher.hash_one(text)
        }
        Value::Sequence(items) => items.iter().fold(0, |sum, it| add(sum, "", it, path)),
        Value::Mapping(entries) => entries.iter().fold(0, |sum, it| match &it.node.value {
            _ if !first.is_empty() && it.key != first => sum,
            Value::Scalar(_, text) if DEFAULTS.contains(&(&it.key, text)) => sum,
            _ => add(sum, &it.key, &it.node, rest),
        }),
    }
}
