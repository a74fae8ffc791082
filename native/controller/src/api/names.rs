//! The labels, annotations, taints and finalizers that Karpenter's objects carry.

pub const NODE_POOL: &str = "karpenter.sh/nodepool";
pub const NODE_CLASS: &str = "karpenter.k8s.aws/ec2nodeclass";
pub const REGISTERED: &str = "karpenter.sh/registered";
pub const INITIALIZED: &str = "karpenter.sh/initialized";
pub const DO_NOT_SYNC_TAINTS: &str = "karpenter.sh/do-not-sync-taints";
pub const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const ZONE_ID: &str = "topology.k8s.aws/zone-id";
pub const RESERVATION: &str = "karpenter.k8s.aws/capacity-reservation-id";
pub const PARTITION: &str = "karpenter.k8s.aws/placement-group-partition";
pub const NO_LOAD_BALANCERS: &str = "node.kubernetes.io/exclude-from-external-load-balancers";

pub const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";
pub const POOL_HASH: &str = "karpenter.sh/nodepool-hash";
pub const POOL_HASH_VERSION: &str = "karpenter.sh/nodepool-hash-version";
pub const TERMINATION_TIME: &str = "karpenter.sh/nodeclaim-termination-timestamp";
pub const CLASS_HASH: &str = "karpenter.k8s.aws/ec2nodeclass-hash";
pub const CLASS_HASH_VERSION: &str = "karpenter.k8s.aws/ec2nodeclass-hash-version";
pub const INSTANCE_PROFILE: &str = "karpenter.k8s.aws/instance-profile-name";
pub const TAGGED: &str = "karpenter.k8s.aws/tagged";

pub const UNREGISTERED: &str = "karpenter.sh/unregistered";
pub const DISRUPTED: &str = "karpenter.sh/disrupted";

/// On NodeClaims and Nodes.
pub const FINALIZER: &str = "karpenter.sh/termination";
pub const CLASS_FINALIZER: &str = "karpenter.k8s.aws/termination";

pub const ENCLAVE_SLOTS: &str = "eks.amazonaws.com/nip-slots";
