//! The mappings of each kind, and the keys that each may hold. `*` stands for an item of a list.

use alloc::vec::Vec;

use super::common::{METADATA, TAINT, TOP};
use super::container::{CONTAINER, PORT, RESOURCES};
use super::expression::{EXPRESSION, NODE_TERM, REQUIREMENT, SELECTOR};
use super::kubelet::KUBELET;
use super::placement::{AFFINITY, RULES, SPREAD, TERM, TOLERATION};
use super::pod::POD_SPEC;
use super::{
    admission, block_device, budget, class_options, disruption, node, node_class, node_pool, node_template,
    overlay, provisioner, scenario, selector_terms, storage, workload,
};
use crate::manifest::field::{Keys, keys};
use crate::manifest::object::Object;

enum Part {
    Keys(Keys),
    Nested(Layout),
}
use Part::{Keys as K, Nested};

type Layout = &'static [(&'static str, Part)];

const REQUIRED: &str = RULES[0];
const PREFERRED: &str = RULES[1];

const LABEL_SELECTOR: Layout = &[("", K(SELECTOR)), ("matchExpressions.*", K(EXPRESSION))];
const MATCHES: Layout = &[("", K(NODE_TERM)), ("matchExpressions.*", K(EXPRESSION))];
const NODE_SELECTOR: Layout = &[("", K(keys!(nodeSelectorTerms))), ("nodeSelectorTerms.*", Nested(MATCHES))];
const NODE_RULES: Layout = &[
    ("", K(RULES)),
    (REQUIRED, Nested(NODE_SELECTOR)),
    (PREFERRED, Nested(&[("*", K(keys!(weight preference))), ("*.preference", Nested(MATCHES))])),
];
const POD_TERM: Layout = &[("", K(TERM)), ("labelSelector", Nested(LABEL_SELECTOR))];
const POD_RULES: Layout = &[
    ("", K(RULES)),
    (REQUIRED, Nested(&[("*", Nested(POD_TERM))])),
    (PREFERRED, Nested(&[("*", K(keys!(weight podAffinityTerm))), ("*.podAffinityTerm", Nested(POD_TERM))])),
];
const ONE_CONTAINER: Layout = &[("", K(CONTAINER)), ("resources", K(RESOURCES)), ("ports.*", K(PORT))];
const CLAIM: Layout =
    &[("", K(keys!(metadata spec))), ("metadata", K(METADATA)), ("spec", K(storage::CLAIM))];
const POD: Layout = &[
    ("", K(POD_SPEC)),
    ("containers.*", Nested(ONE_CONTAINER)),
    ("initContainers.*", Nested(ONE_CONTAINER)),
    ("tolerations.*", K(TOLERATION)),
    ("topologySpreadConstraints.*", K(SPREAD)),
    ("topologySpreadConstraints.*.labelSelector", Nested(LABEL_SELECTOR)),
    ("affinity", K(AFFINITY)),
    ("affinity.nodeAffinity", Nested(NODE_RULES)),
    ("affinity.podAffinity", Nested(POD_RULES)),
    ("affinity.podAntiAffinity", Nested(POD_RULES)),
    ("volumes.*.persistentVolumeClaim", K(keys!(claimName))),
    ("volumes.*.ephemeral.volumeClaimTemplate.spec", K(storage::CLAIM)),
];
const TEMPLATE: Layout = &[("", K(keys!(metadata spec))), ("metadata", K(METADATA)), ("spec", Nested(POD))];
const WORKLOAD: Layout = &[("selector", Nested(LABEL_SELECTOR)), ("template", Nested(TEMPLATE))];
const STRATEGY: Layout = &[("", K(workload::STRATEGY)), ("rollingUpdate", K(workload::ROLLING))];
const JOB: Layout = &[("", K(workload::JOB)), ("", Nested(WORKLOAD))];

const NODE_OF_POOL: Layout =
    &[("requirements.*", K(REQUIREMENT)), ("taints.*", K(TAINT)), ("startupTaints.*", K(TAINT))];
const POOL: Layout = &[
    ("template", K(keys!(metadata spec))),
    ("template.metadata", K(keys!(labels annotations))),
    ("template.spec", Nested(NODE_OF_POOL)),
    ("disruption.budgets.*", K(disruption::BUDGET)),
];
const CLASS: Layout = &[
    ("blockDeviceMappings.*", K(keys!(deviceName ebs rootVolume))),
    ("blockDeviceMappings.*.ebs", K(block_device::EBS)),
    ("metadataOptions", K(class_options::METADATA_OPTIONS)),
];

/// From `spec` down.
fn of_spec(kind: &str, v1: bool) -> Layout {
    match kind {
        "Pod" => POD,
        "Deployment" => {
            &[("", K(workload::DEPLOYMENT)), ("", Nested(WORKLOAD)), ("strategy", Nested(STRATEGY))]
        }
        "StatefulSet" => &[
            ("", K(workload::STATEFUL_SET)),
            ("", Nested(WORKLOAD)),
            ("updateStrategy", Nested(STRATEGY)),
            ("volumeClaimTemplates.*", Nested(CLAIM)),
        ],
        "DaemonSet" => {
            &[("", K(workload::DAEMON_SET)), ("", Nested(WORKLOAD)), ("updateStrategy", Nested(STRATEGY))]
        }
        "ReplicaSet" => &[("", K(workload::REPLICA_SET)), ("", Nested(WORKLOAD))],
        "ReplicationController" => &[("", K(workload::REPLICA_SET)), ("template", Nested(TEMPLATE))],
        "Job" => JOB,
        "CronJob" => &[("", K(workload::CRON_JOB)), ("jobTemplate.spec", Nested(JOB))],
        "HorizontalPodAutoscaler" => &[("", K(workload::AUTOSCALER))],
        "PodDisruptionBudget" => &[("", K(budget::SPEC)), ("selector", Nested(LABEL_SELECTOR))],
        "NodePool" if v1 => &[
            ("", K(node_pool::SPEC)),
            ("", Nested(POOL)),
            ("disruption", K(disruption::KEYS)),
            ("template.spec", K(node_pool::NODE)),
            ("template.spec.nodeClassRef", K(node_pool::REFERENCE)),
        ],
        "NodePool" => &[
            ("", K(node_pool::SPEC_BETA)),
            ("", Nested(POOL)),
            ("disruption", K(disruption::KEYS_BETA)),
            ("template.spec", K(node_pool::NODE_BETA)),
            ("template.spec.nodeClassRef", K(node_pool::REFERENCE_BETA)),
            ("template.spec.kubelet", K(KUBELET)),
        ],
        "NodeClaim" if v1 => &[("", K(node::CLAIM)), ("", Nested(NODE_OF_POOL))],
        "NodeClaim" => &[("", K(node_pool::NODE_BETA)), ("", Nested(NODE_OF_POOL)), ("kubelet", K(KUBELET))],
        "Provisioner" => {
            &[("", K(provisioner::SPEC)), ("", Nested(NODE_OF_POOL)), ("kubeletConfiguration", K(KUBELET))]
        }
        "EC2NodeClass" if v1 => &[
            ("", K(node_class::SPEC)),
            ("", Nested(CLASS)),
            ("kubelet", K(KUBELET)),
            ("amiSelectorTerms.*", K(keys!(alias))),
            ("cpuOptions", K(keys!(nestedVirtualization))),
        ],
        "EC2NodeClass" => &[("", K(node_class::SPEC_BETA)), ("", Nested(CLASS))],
        "AWSNodeTemplate" => &[("", K(node_template::SPEC)), ("", Nested(CLASS))],
        "NodeOverlay" => &[("", K(overlay::OVERLAY)), ("requirements.*", K(EXPRESSION))],
        "CapacityBuffer" => &[("", K(overlay::BUFFER))],
        "Node" => &[("", K(node::NODE)), ("taints.*", K(TAINT))],
        "LimitRange" => &[("", K(keys!(limits))), ("limits.*", K(admission::LIMIT))],
        "PersistentVolumeClaim" => &[("", K(storage::CLAIM))],
        "PersistentVolume" => &[("", K(storage::VOLUME)), ("nodeAffinity.required", Nested(NODE_SELECTOR))],
        "CSINode" => &[("", K(keys!(drivers)))],
        "Scenario" => &[
            ("", K(scenario::SPEC)),
            ("karpenter", K(scenario::KARPENTER)),
            ("karpenter.settings", K(super::controller::SETTINGS)),
        ],
        _ => &[],
    }
}

/// From the top, without `spec`.
fn of_top(kind: &str) -> Layout {
    match kind {
        "PodTemplate" => &[("template", Nested(TEMPLATE))],
        "StorageClass" => &[("", K(storage::CLASS))],
        "PriorityClass" => &[("", K(admission::PRIORITY_CLASS))],
        "RuntimeClass" => &[
            ("", K(admission::RUNTIME_CLASS)),
            ("scheduling", K(keys!(nodeSelector tolerations))),
            ("overhead", K(keys!(podFixed))),
        ],
        "Node" => &[("", K(TOP)), ("status", K(node::STATUS))],
        _ => &[("", K(TOP))],
    }
}

/// From `spec` down. Their keys are too common to say where a stray one belongs.
fn of_rows(kind: &str, v1: bool) -> Layout {
    const TERMS: Layout = &[
        ("subnetSelectorTerms.*", K(selector_terms::SUBNETS.keys)),
        ("securityGroupSelectorTerms.*", K(selector_terms::SECURITY_GROUPS.keys)),
    ];
    match kind {
        "EC2NodeClass" if v1 => &[
            ("", Nested(TERMS)),
            ("amiSelectorTerms.*", K(selector_terms::IMAGES.keys)),
            ("capacityReservationSelectorTerms.*", K(selector_terms::RESERVATIONS.keys)),
        ],
        "EC2NodeClass" => &[("", Nested(TERMS)), ("amiSelectorTerms.*", K(selector_terms::IMAGES_BETA.keys))],
        "Scenario" => &[
            ("subnets.*", K(scenario::SUBNET)),
            ("offerings.*", K(scenario::OFFERING)),
            ("capacityReservations.*", K(scenario::RESERVATION)),
            ("placementGroups.*", K(scenario::PLACEMENT_GROUP)),
        ],
        _ => &[],
    }
}

/// Gets a mapping's path, in pieces, and keys that it may hold.
type Visit<'a> = &'a mut dyn FnMut(&[&'static str], Keys);

/// The path of each mapping of such an object that may hold `key`.
pub fn mappings_with(object: &Object, key: &str) -> impl Iterator<Item = Vec<&'static str>> + use<> {
    let mut found = Vec::new();
    walk_object(object.kind, object.version == "v1", &mut |path, keys| {
        found.extend(keys.contains(&key).then(|| steps(path)));
    });
    found.into_iter()
}

/// Every mapping of a kind, with keys that it may hold. A path may come more than once.
pub fn mappings(kind: &str, v1: bool) -> Vec<(Vec<&'static str>, Keys)> {
    let mut found = Vec::new();
    let visit: Visit = &mut |path, keys| found.push((steps(path), keys));
    walk_object(kind, v1, visit);
    walk(of_rows(kind, v1), &mut Vec::from(["spec"]), visit);
    found
}

fn steps(path: &[&'static str]) -> Vec<&'static str> {
    path.iter().flat_map(|piece| piece.split_terminator('.')).collect()
}

fn walk_object(kind: &str, v1: bool, visit: Visit) {
    walk(&[("metadata", K(METADATA))], &mut Vec::new(), visit);
    walk(of_top(kind), &mut Vec::new(), visit);
    walk(of_spec(kind, v1), &mut Vec::from(["spec"]), visit);
}

fn walk(layout: Layout, around: &mut Vec<&'static str>, visit: Visit) {
    for (path, part) in layout {
        around.push(path);
        match part {
            K(keys) => visit(around, keys),
            Nested(inner) => walk(inner, around, visit),
        }
        around.pop();
    }
}
