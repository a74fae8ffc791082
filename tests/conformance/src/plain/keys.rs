//! Label keys.

pub const AWS: &str = "karpenter.k8s.aws/";
pub const ARCH: &str = "kubernetes.io/arch";
pub const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const INITIALIZED: &str = "karpenter.sh/initialized";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const NODE_CLASS: &str = "karpenter.k8s.aws/ec2nodeclass";
pub const NODE_POOL: &str = "karpenter.sh/nodepool";
pub const OS: &str = "kubernetes.io/os";
pub const PARTITION: &str = "karpenter.k8s.aws/placement-group-partition";
pub const PLACEMENT_GROUP: &str = "karpenter.k8s.aws/placement-group-id";
pub const REGION: &str = "topology.kubernetes.io/region";
pub const REGISTERED: &str = "karpenter.sh/registered";
pub const RESERVATION: &str = "karpenter.k8s.aws/capacity-reservation-id";
pub const RESERVATION_INTERRUPTIBLE: &str = "karpenter.k8s.aws/capacity-reservation-interruptible";
pub const RESERVATION_TYPE: &str = "karpenter.k8s.aws/capacity-reservation-type";
pub const WINDOWS_BUILD: &str = "node.kubernetes.io/windows-build";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const ZONE_ID: &str = "topology.k8s.aws/zone-id";

/// Those whose value depends on the offering.
pub const OF_OFFERING: [&str; 8] = [
    ZONE,
    ZONE_ID,
    CAPACITY_TYPE,
    RESERVATION,
    RESERVATION_TYPE,
    RESERVATION_INTERRUPTIBLE,
    PLACEMENT_GROUP,
    PARTITION,
];

pub const ALIASES: [(&str, &str); 6] = [
    ("beta.kubernetes.io/arch", ARCH),
    ("beta.kubernetes.io/os", OS),
    ("beta.kubernetes.io/instance-type", INSTANCE_TYPE),
    ("failure-domain.beta.kubernetes.io/zone", ZONE),
    ("failure-domain.beta.kubernetes.io/region", REGION),
    ("topology.ebs.csi.aws.com/zone", ZONE),
];

pub fn unalias(key: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, key)| key)
}

/// Whether an instance type or its offering gives the value, rather than the pool.
pub fn is_of_instance(key: &str) -> bool {
    key.starts_with(AWS) && key != NODE_CLASS
        || [ARCH, CAPACITY_TYPE, INSTANCE_TYPE, OS, REGION, WINDOWS_BUILD, ZONE, ZONE_ID].contains(&key)
}
