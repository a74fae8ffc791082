//! The features that scenarios mix, how often each is drawn, and the function that adds it.

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::{
    account, classes, daemons, hardware, nodes, placement, pools, resources, storage, topology, workloads,
};

macro_rules! features {
    ($($name:ident: $percent:literal => $add:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Feature {
            $($name,)*
        }

        impl Feature {
            /// In the order that they are added, so each can build on those before it.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub(super) fn percent(self) -> u32 {
                match self {
                    $(Self::$name => $percent,)*
                }
            }

            /// `None` if the draft has no place for it.
            pub(super) fn add_to(self, draft: &mut Draft) -> Option<()> {
                match self {
                    $(Self::$name => $add(draft),)*
                }
            }
        }
    };
}

features! {
    // Hardware, each with a pool and a group of its own.
    Gpu: 7 => hardware::gpu,
    Neuron: 6 => hardware::neuron,
    Efa: 6 => hardware::efa,
    Windows: 6 => hardware::windows,
    // The account and the controller.
    LocalZone: 6 => account::local_zone,
    UnpublishedPrice: 7 => account::unpublished_price,
    UnavailableOffering: 7 => account::unavailable_offering,
    ChangedPrice: 6 => account::changed_price,
    VmMemoryOverhead: 6 => account::vm_memory_overhead,
    ReservedEnis: 6 => account::reserved_enis,
    Corrected: 8 => account::corrected,
    // Pools.
    Cut600: 6 => pools::cut_600,
    Cut60: 6 => pools::cut_60,
    ExoticTypes: 6 => pools::exotic_types,
    SpotDearerThanOnDemand: 6 => pools::spot_dearer_than_on_demand,
    PoolNotIn: 9 => pools::pool_not_in,
    PoolExists: 6 => pools::pool_exists,
    PoolDoesNotExist: 6 => pools::pool_does_not_exist,
    PoolGtLt: 9 => pools::pool_gt_lt,
    PoolGteLte: 7 => pools::pool_gte_lte,
    PoolAlias: 7 => pools::pool_alias,
    PoolZones: 12 => pools::pool_zones,
    OpenCustomKey: 6 => pools::open_custom_key,
    RequirementCap: 6 => pools::requirement_cap,
    Weights: 20 => pools::weights,
    Limits: 12 => pools::limits,
    NodeLimit: 6 => pools::node_limit,
    Taints: 14 => pools::taints,
    PreferNoSchedule: 7 => pools::prefer_no_schedule,
    StartupTaints: 7 => pools::startup_taints,
    MinValuesStrict: 7 => pools::min_values_strict,
    MinValuesBestEffort: 6 => pools::min_values_best_effort,
    StaticPool: 6 => pools::static_pool,
    PoolNotReady: 6 => pools::pool_not_ready,
    // Node classes.
    Al2: 7 => classes::al2,
    Bottlerocket: 7 => classes::bottlerocket,
    CustomAmi: 7 => classes::custom_ami,
    MaxPods: 7 => classes::max_pods,
    PodsPerCore: 6 => classes::pods_per_core,
    KubeReserved: 6 => classes::kube_reserved,
    SystemReserved: 6 => classes::system_reserved,
    EvictionHard: 6 => classes::eviction_hard,
    EvictionSoft: 6 => classes::eviction_soft,
    BlockDevices: 7 => classes::block_devices,
    InstanceStore: 7 => classes::instance_store,
    FewerSubnets: 7 => classes::fewer_subnets,
    CapacityReservation: 8 => classes::capacity_reservation,
    PlacementGroup: 7 => classes::placement_group,
    NodeOverlay: 7 => classes::node_overlay,
    // Existing nodes.
    ManagedNode: 25 => nodes::managed_node,
    UnmanagedNode: 14 => nodes::unmanaged_node,
    CordonedNode: 6 => nodes::cordoned_node,
    PreferNoScheduleNode: 6 => nodes::prefer_no_schedule_node,
    StartingNode: 6 => nodes::starting_node,
    ClaimInFlight: 7 => nodes::claim_in_flight,
    DeletingNode: 7 => nodes::deleting_node,
    RunningPods: 22 => nodes::running_pods,
    RunningAntiAffinity: 6 => nodes::running_anti_affinity,
    // DaemonSets.
    DaemonSet: 30 => daemons::daemon_set,
    SelectiveDaemonSet: 10 => daemons::selective_daemon_set,
    DaemonSetHostPort: 6 => daemons::daemon_set_host_port,
    // Controllers.
    Rollout: 7 => workloads::rollout,
    RunningReplicas: 7 => workloads::running_replicas,
    Autoscaler: 7 => workloads::autoscaler,
    Scale: 6 => workloads::scale,
    CapacityBuffer: 6 => workloads::capacity_buffer,
    // What a pod asks for.
    LimitsOnly: 7 => resources::limits_only,
    InitContainer: 8 => resources::init_container,
    Sidecar: 8 => resources::sidecar,
    Overhead: 7 => resources::overhead,
    RuntimeClassScheduling: 7 => resources::runtime_class_scheduling,
    PodEni: 6 => resources::pod_eni,
    HostPort: 8 => resources::host_port,
    SidecarHostPort: 6 => resources::sidecar_host_port,
    LimitRange: 7 => resources::limit_range,
    PodLevelResources: 8 => resources::pod_level_resources,
    OversizedPod: 6 => resources::oversized_pod,
    // Volumes.
    BoundVolume: 7 => storage::bound_volume,
    StorageClassTopology: 7 => storage::storage_class_topology,
    SharedVolume: 6 => storage::shared_volume,
    VolumeClaimTemplates: 7 => storage::volume_claim_templates,
    AttachLimit: 7 => storage::attach_limit,
    BadClaim: 6 => storage::bad_claim,
    // Node affinity.
    NodeSelector: 16 => placement::node_selector,
    PodAlias: 7 => placement::pod_alias,
    PodNotIn: 8 => placement::pod_not_in,
    PodExistence: 7 => placement::pod_existence,
    PodBounds: 7 => placement::pod_bounds,
    SeveralNodeTerms: 8 => placement::several_node_terms,
    PreferredNodeAffinity: 9 => placement::preferred_node_affinity,
    HostnameSelector: 6 => placement::hostname_selector,
    MatchFields: 6 => placement::match_fields,
    // Spread and pod affinity.
    ZonalSpread: 22 => topology::zonal_spread,
    HostnameSpread: 9 => topology::hostname_spread,
    CapacityTypeSpread: 7 => topology::capacity_type_spread,
    CustomKeySpread: 7 => topology::custom_key_spread,
    InstanceLabelSpread: 6 => topology::instance_label_spread,
    LegacyTopologyKey: 6 => topology::legacy_topology_key,
    ScheduleAnyway: 8 => topology::schedule_anyway,
    MinDomains: 7 => topology::min_domains,
    NodeAffinityPolicy: 7 => topology::node_affinity_policy,
    NodeTaintsPolicy: 7 => topology::node_taints_policy,
    SpreadMatchLabelKeys: 7 => topology::spread_match_label_keys,
    MissingLabelSelector: 6 => topology::missing_label_selector,
    ForeignDomain: 7 => topology::foreign_domain,
    UnusablePoolDomain: 7 => topology::unusable_pool_domain,
    NodeLacksSpreadKey: 7 => topology::node_lacks_spread_key,
    StartupTaintsHonored: 7 => topology::startup_taints_honored,
    PodAffinity: 9 => topology::pod_affinity,
    SeveralAffinityTerms: 7 => topology::several_affinity_terms,
    PodAntiAffinity: 12 => topology::pod_anti_affinity,
    PreferredPodAffinity: 7 => topology::preferred_pod_affinity,
    PreferredPodAntiAffinity: 7 => topology::preferred_pod_anti_affinity,
    NamespaceSelector: 7 => topology::namespace_selector,
    AffinityMatchLabelKeys: 7 => topology::affinity_match_label_keys,
    PreferencePolicyIgnore: 6 => topology::preference_policy_ignore,
}
