//! The symbols that the engine itself refers to, interned before any input.

use super::symbol::Sym;

macro_rules! names {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* }
        $(pub const $name: Sym = Sym(Position::$name as u32);)*
        pub(super) const TEXTS: &[&str] = &[$($text,)*];
    };
}

names! {
    EMPTY = "",

    // The well-known labels run from here to PLACEMENT_PARTITION.
    NODE_POOL = "karpenter.sh/nodepool",
    // Only releases that serve Provisioners know these two.
    PROVISIONER_NAME = "karpenter.sh/provisioner-name",
    INSTANCE_PODS = "karpenter.k8s.aws/instance-pods",
    INSTANCE_TYPE = "node.kubernetes.io/instance-type",
    ARCH = "kubernetes.io/arch",
    OS = "kubernetes.io/os",
    WINDOWS_BUILD = "node.kubernetes.io/windows-build",
    REGION = "topology.kubernetes.io/region",
    ZONE = "topology.kubernetes.io/zone",
    ZONE_ID = "topology.k8s.aws/zone-id",
    CAPACITY_TYPE = "karpenter.sh/capacity-type",
    INSTANCE_FAMILY = "karpenter.k8s.aws/instance-family",
    INSTANCE_SIZE = "karpenter.k8s.aws/instance-size",
    INSTANCE_CATEGORY = "karpenter.k8s.aws/instance-category",
    INSTANCE_GENERATION = "karpenter.k8s.aws/instance-generation",
    INSTANCE_FLEX = "karpenter.k8s.aws/instance-capability-flex",
    INSTANCE_CPU = "karpenter.k8s.aws/instance-cpu",
    INSTANCE_MEMORY = "karpenter.k8s.aws/instance-memory",
    CPU_MANUFACTURER = "karpenter.k8s.aws/instance-cpu-manufacturer",
    CPU_CLOCK = "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz",
    HYPERVISOR = "karpenter.k8s.aws/instance-hypervisor",
    ENCRYPTION_IN_TRANSIT = "karpenter.k8s.aws/instance-encryption-in-transit-supported",
    LOCAL_NVME = "karpenter.k8s.aws/instance-local-nvme",
    EBS_BANDWIDTH = "karpenter.k8s.aws/instance-ebs-bandwidth",
    NETWORK_BANDWIDTH = "karpenter.k8s.aws/instance-network-bandwidth",
    GPU_NAME = "karpenter.k8s.aws/instance-gpu-name",
    GPU_MANUFACTURER = "karpenter.k8s.aws/instance-gpu-manufacturer",
    GPU_COUNT = "karpenter.k8s.aws/instance-gpu-count",
    GPU_MEMORY = "karpenter.k8s.aws/instance-gpu-memory",
    ACCELERATOR_NAME = "karpenter.k8s.aws/instance-accelerator-name",
    ACCELERATOR_MANUFACTURER = "karpenter.k8s.aws/instance-accelerator-manufacturer",
    ACCELERATOR_COUNT = "karpenter.k8s.aws/instance-accelerator-count",
    TENANCY = "karpenter.k8s.aws/instance-tenancy",
    RESERVATION_ID = "karpenter.k8s.aws/capacity-reservation-id",
    RESERVATION_TYPE = "karpenter.k8s.aws/capacity-reservation-type",
    RESERVATION_INTERRUPTIBLE = "karpenter.k8s.aws/capacity-reservation-interruptible",
    PLACEMENT_GROUP = "karpenter.k8s.aws/placement-group-id",
    PLACEMENT_PARTITION = "karpenter.k8s.aws/placement-group-partition",

    NODE_CLASS = "karpenter.k8s.aws/ec2nodeclass",
    HOSTNAME = "kubernetes.io/hostname",
    REGISTERED = "karpenter.sh/registered",
    INITIALIZED = "karpenter.sh/initialized",
    NAMESPACE_NAME = "kubernetes.io/metadata.name",

    BETA_ARCH = "beta.kubernetes.io/arch",
    BETA_OS = "beta.kubernetes.io/os",
    BETA_INSTANCE_TYPE = "beta.kubernetes.io/instance-type",
    BETA_ZONE = "failure-domain.beta.kubernetes.io/zone",
    BETA_REGION = "failure-domain.beta.kubernetes.io/region",
    EBS_ZONE = "topology.ebs.csi.aws.com/zone",

    CPU = "cpu",
    MEMORY = "memory",
    PODS = "pods",
    EPHEMERAL_STORAGE = "ephemeral-storage",
    NODES = "nodes",
    NVIDIA_GPU = "nvidia.com/gpu",
    AMD_GPU = "amd.com/gpu",
    GAUDI = "habana.ai/gaudi",
    NEURON = "aws.amazon.com/neuron",
    NEURON_CORE = "aws.amazon.com/neuroncore",
    EFA = "vpc.amazonaws.com/efa",
    POD_ENI = "vpc.amazonaws.com/pod-eni",
    PRIVATE_IPV4 = "vpc.amazonaws.com/PrivateIPv4Address",

    DEFAULT = "default",
    DEDICATED = "dedicated",
    TRUE = "true",
    FALSE = "false",
    LINUX = "linux",
    WINDOWS = "windows",
    ON_DEMAND = "on-demand",
    SPOT = "spot",
    RESERVED = "reserved",
    CAPACITY_BLOCK = "capacity-block",
    EBS_DRIVER = "ebs.csi.aws.com",
    // Not a valid label value, so no selector can name it.
    UNBORN_HOSTNAME = "(new node)",
}

pub const PROVIDER_PREFIX: &str = "karpenter.k8s.aws/";
/// EKS Auto Mode has the provider's labels under this prefix.
pub const AUTO_MODE_PREFIX: &str = "eks.amazonaws.com/";

/// Each deprecated key, with the one that Karpenter rewrites it to.
pub const ALIASES: [(Sym, Sym); 6] = [
    (BETA_ARCH, ARCH),
    (BETA_OS, OS),
    (BETA_INSTANCE_TYPE, INSTANCE_TYPE),
    (BETA_ZONE, ZONE),
    (BETA_REGION, REGION),
    (EBS_ZONE, ZONE),
];

pub fn unalias(key: Sym) -> Sym {
    ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, current)| *current)
}

/// Whether a pod may constrain `key` although its pool does not define it.
pub fn is_well_known(key: Sym) -> bool {
    (NODE_POOL..=PLACEMENT_PARTITION).contains(&key)
}

pub fn well_known() -> impl Iterator<Item = Sym> {
    (NODE_POOL.0..=PLACEMENT_PARTITION.0).map(Sym)
}

/// The resources that a container can ask for.
pub fn requestable() -> impl Iterator<Item = Sym> {
    (CPU.0..=PRIVATE_IPV4.0).map(Sym).filter(|name| ![PODS, NODES].contains(name))
}
