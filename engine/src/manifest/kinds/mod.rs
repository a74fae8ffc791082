//! One reader for each kind.

mod admission;
mod auto_mode;
mod block_device;
mod budget;
mod class_options;
mod common;
mod container;
pub mod controller;
mod disruption;
pub mod disruption_marks;
pub mod drifting;
mod expression;
mod images;
pub mod immutable;
mod kubelet;
mod layouts;
mod node;
mod node_class;
mod node_pool;
mod node_template;
pub mod operated;
mod overlay;
mod placement;
mod pod;
mod provisioner;
mod requirements;
mod scenario;
mod selector_terms;
mod storage;
mod workload;

pub use self::common::meta;
pub use self::container::CONTAINER;
pub use self::kubelet::KUBELET;
pub use self::layouts::{mappings, mappings_with};
pub use self::node_class::SPEC as CLASS_SPEC;
pub use self::node_pool::{AWS_GROUP, NODE, NODE_BETA, SPEC as POOL_SPEC};
pub use self::pod::POD_SPEC;
pub use self::provisioner::SPEC as PROVISIONER_SPEC;
pub use self::workload::DEPLOYMENT;
use super::field::{Field, Keys};
use super::model::Meta;

pub struct Kind {
    pub name: &'static str,
    /// The current one first.
    pub versions: Keys,
    /// Versions that Kubernetes has dropped, whose scheduling fields are those of the current one.
    pub removed: Keys,
    pub namespaced: bool,
    pub read: fn(Field, Meta),
}

impl Kind {
    const fn cluster(name: &'static str, versions: Keys, read: fn(Field, Meta)) -> Self {
        Self { name, versions, removed: &[], namespaced: false, read }
    }

    const fn namespaced(name: &'static str, versions: Keys, read: fn(Field, Meta)) -> Self {
        Self { namespaced: true, ..Self::cluster(name, versions, read) }
    }

    const fn formerly(self, removed: Keys) -> Self {
        Self { removed, ..self }
    }
}

const CORE: Keys = &["v1"];
const APPS: Keys = &["apps/v1"];
const OLD_APPS: Keys = &["apps/v1beta1", "apps/v1beta2", "extensions/v1beta1"];
const STORAGE: Keys = &["storage.k8s.io/v1"];
const KARPENTER: Keys = &["karpenter.sh/v1", "karpenter.sh/v1beta1"];
const KARPENTER_AWS: Keys = &["karpenter.k8s.aws/v1", "karpenter.k8s.aws/v1beta1"];
const BUFFERS: Keys = &["autoscaling.x-k8s.io/v1beta1", "autoscaling.x-k8s.io/v1alpha1"];

pub const KINDS: &[Kind] = &[
    Kind::namespaced("Pod", CORE, pod::pod),
    Kind::namespaced("PodTemplate", CORE, pod::pod_template),
    Kind::namespaced("Deployment", APPS, workload::deployment).formerly(OLD_APPS),
    Kind::namespaced("StatefulSet", APPS, workload::stateful_set).formerly(OLD_APPS),
    Kind::namespaced("ReplicaSet", APPS, workload::replica_set).formerly(OLD_APPS),
    Kind::namespaced("DaemonSet", APPS, workload::daemon_set).formerly(OLD_APPS),
    Kind::namespaced("ReplicationController", CORE, workload::replication_controller),
    Kind::namespaced("Job", &["batch/v1"], workload::job),
    Kind::namespaced("CronJob", &["batch/v1"], workload::cron_job).formerly(&["batch/v1beta1"]),
    Kind::namespaced("HorizontalPodAutoscaler", &["autoscaling/v2", "autoscaling/v1"], workload::autoscaler)
        .formerly(&["autoscaling/v2beta1", "autoscaling/v2beta2"]),
    Kind::namespaced("PodDisruptionBudget", &["policy/v1"], budget::budget).formerly(&["policy/v1beta1"]),
    Kind::cluster("Node", CORE, node::node),
    Kind::cluster("Namespace", CORE, admission::namespace),
    Kind::namespaced("LimitRange", CORE, admission::limit_range),
    Kind::cluster("RuntimeClass", &["node.k8s.io/v1"], admission::runtime_class)
        .formerly(&["node.k8s.io/v1beta1"]),
    Kind::cluster("PriorityClass", &["scheduling.k8s.io/v1"], admission::priority_class)
        .formerly(&["scheduling.k8s.io/v1beta1"]),
    Kind::namespaced("PersistentVolumeClaim", CORE, storage::claim),
    Kind::cluster("PersistentVolume", CORE, storage::volume),
    Kind::cluster("StorageClass", STORAGE, storage::class).formerly(&["storage.k8s.io/v1beta1"]),
    Kind::cluster("CSINode", STORAGE, storage::csi_node),
    Kind::cluster("NodePool", KARPENTER, node_pool::node_pool),
    Kind::cluster("Provisioner", &["karpenter.sh/v1alpha5"], provisioner::provisioner),
    Kind::cluster("NodeClaim", KARPENTER, node::node_claim),
    Kind::cluster("EC2NodeClass", KARPENTER_AWS, node_class::node_class),
    Kind::cluster("NodeClass", &["eks.amazonaws.com/v1"], auto_mode::node_class),
    Kind::cluster("AWSNodeTemplate", &["karpenter.k8s.aws/v1alpha1"], node_template::node_template),
    Kind::cluster("NodeOverlay", &["karpenter.sh/v1alpha1"], overlay::overlay),
    Kind::namespaced("CapacityBuffer", BUFFERS, overlay::buffer),
    Kind::cluster("Scenario", &["dryfit/v1"], scenario::scenario),
];
