//! The spec. Its doc comments become the descriptions in the CRD.

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ec2NodeClassStatus;

pub type Tags = BTreeMap<String, String>;

/// How the EC2 instances of a NodePool are set up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "karpenter.k8s.aws",
    version = "v1",
    kind = "EC2NodeClass",
    root = "Ec2NodeClass",
    plural = "ec2nodeclasses",
    shortname = "ec2nc",
    shortname = "ec2ncs",
    category = "karpenter",
    status = "Ec2NodeClassStatus",
    derive = "PartialEq",
    doc = "How the EC2 instances of a NodePool are set up.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct Ec2NodeClassSpec {
    /// A subnet is used if it matches any term.
    #[schemars(length(min = 1, max = 30))]
    pub subnet_selector_terms: Vec<SubnetTerm>,
    /// Every group that matches a term is attached.
    #[schemars(length(min = 1, max = 30))]
    pub security_group_selector_terms: Vec<SecurityGroupTerm>,
    /// One alias, or terms of which the newest match for each architecture is used.
    #[schemars(length(min = 1, max = 30))]
    pub ami_selector_terms: Vec<AmiTerm>,
    /// The reservations that the capacity type `reserved` draws on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 30))]
    pub capacity_reservation_selector_terms: Vec<ReservationTerm>,
    pub placement_group_selector: Option<PlacementGroupSelector>,
    /// Decides the user data and the default disks. An alias implies it.
    #[schemars(extend("enum" = ["AL2", "AL2023", "Bottlerocket", "Custom", "Windows2019", "Windows2022", "Windows2025"]))]
    pub ami_family: Option<String>,
    /// Merged with the generated user data; for Custom, sent as it is.
    pub user_data: Option<String>,
    /// The nodes' IAM role, for which an instance profile is made. Give this or instanceProfile.
    pub role: Option<String>,
    /// An instance profile that already exists.
    pub instance_profile: Option<String>,
    /// Put on everything that is created in AWS.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: Tags,
    pub kubelet: Option<Kubelet>,
    /// Replaces the family's default disks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 50))]
    pub block_device_mappings: Vec<BlockDeviceMapping>,
    /// RAID0 puts the kubelet's and containerd's data on the instance store.
    #[schemars(extend("enum" = ["RAID0"]))]
    pub instance_store_policy: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 150))]
    pub network_interfaces: Vec<NetworkInterface>,
    #[serde(rename = "associatePublicIPAddress")]
    pub associate_public_ip_address: Option<bool>,
    /// Address prefixes to give each interface at launch.
    #[schemars(range(min = 0))]
    pub ip_prefix_count: Option<i32>,
    pub detailed_monitoring: Option<bool>,
    pub metadata_options: Option<MetadataOptions>,
    pub connection_tracking: Option<ConnectionTracking>,
    pub cpu_options: Option<CpuOptions>,
    /// Passed to CreateFleet as its Context.
    pub context: Option<String>,
}

/// An id, or tags that must all match. A value of `*` matches any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SubnetTerm {
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: Tags,
}

/// An id, a name, or tags that must all match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SecurityGroupTerm {
    pub id: Option<String>,
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AmiTerm {
    /// A family and a version, as in al2023@latest.
    pub alias: Option<String>,
    pub id: Option<String>,
    /// Without an owner, only your own images and Amazon's match.
    pub name: Option<String>,
    pub owner: Option<String>,
    /// An SSM parameter that holds an image's id.
    pub ssm_parameter: Option<String>,
    /// Without an owner, anyone's images match.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReservationTerm {
    pub id: Option<String>,
    #[serde(rename = "ownerID")]
    pub owner_id: Option<String>,
    #[schemars(extend("enum" = ["open", "targeted"]))]
    pub instance_match_criteria: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: Tags,
}

/// The placement group to launch into, by name or by id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PlacementGroupSelector {
    pub name: Option<String>,
    pub id: Option<String>,
}

/// Fields of the kubelet's configuration, under its own names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Kubelet {
    #[serde(rename = "clusterDNS")]
    pub cluster_dns: Option<Vec<String>>,
    #[schemars(range(min = 0))]
    pub max_pods: Option<i32>,
    #[schemars(range(min = 0))]
    pub pods_per_core: Option<i32>,
    pub system_reserved: Option<BTreeMap<String, String>>,
    pub kube_reserved: Option<BTreeMap<String, String>>,
    pub eviction_hard: Option<BTreeMap<String, String>>,
    pub eviction_soft: Option<BTreeMap<String, String>>,
    pub eviction_soft_grace_period: Option<BTreeMap<String, String>>,
    pub eviction_max_pod_grace_period: Option<i32>,
    #[serde(rename = "imageGCHighThresholdPercent")]
    #[schemars(range(min = 0, max = 100))]
    pub image_gc_high_threshold_percent: Option<i32>,
    #[serde(rename = "imageGCLowThresholdPercent")]
    #[schemars(range(min = 0, max = 100))]
    pub image_gc_low_threshold_percent: Option<i32>,
    #[serde(rename = "cpuCFSQuota")]
    pub cpu_cfs_quota: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BlockDeviceMapping {
    pub device_name: Option<String>,
    pub ebs: Option<Ebs>,
    /// Marks the disk that holds the kubelet's data.
    pub root_volume: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ebs {
    /// In Gi, G, Ti or T. It is rounded up to whole GiB.
    pub volume_size: Option<String>,
    #[schemars(extend("enum" = ["standard", "io1", "io2", "gp2", "sc1", "st1", "gp3"]))]
    pub volume_type: Option<String>,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    pub encrypted: Option<bool>,
    #[serde(rename = "kmsKeyID")]
    pub kms_key_id: Option<String>,
    #[serde(rename = "snapshotID")]
    pub snapshot_id: Option<String>,
    #[schemars(range(min = 100, max = 300))]
    pub volume_initialization_rate: Option<i32>,
    pub delete_on_termination: Option<bool>,
}

impl Ebs {
    /// `None` if there is no size, or it cannot be read.
    pub fn gibibytes(&self) -> Option<i32> {
        let units = [("Gi", 1 << 30), ("Ti", 1 << 40), ("G", 10u64.pow(9)), ("T", 10u64.pow(12))];
        let size = self.volume_size.as_deref()?;
        let (number, unit) =
            units.iter().find_map(|(suffix, unit)| Some((size.strip_suffix(suffix)?, unit)))?;
        let bytes = number.parse::<u64>().ok().filter(|number| *number > 0)?.checked_mul(*unit)?;
        bytes.div_ceil(1 << 30).try_into().ok()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkInterface {
    #[schemars(range(min = 0))]
    pub network_card_index: i32,
    #[schemars(range(min = 0))]
    pub device_index: i32,
    #[schemars(extend("enum" = ["interface", "efa-only"]))]
    pub interface_type: String,
}

/// The instance metadata service. By default it is on, needs tokens, and answers one hop away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MetadataOptions {
    #[schemars(extend("enum" = ["enabled", "disabled"]))]
    pub http_endpoint: Option<String>,
    #[serde(rename = "httpProtocolIPv6")]
    #[schemars(extend("enum" = ["enabled", "disabled"]))]
    pub http_protocol_ipv6: Option<String>,
    #[schemars(range(min = 1, max = 64))]
    pub http_put_response_hop_limit: Option<i32>,
    #[schemars(extend("enum" = ["required", "optional"]))]
    pub http_tokens: Option<String>,
}

/// Seconds for which an interface tracks an idle connection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionTracking {
    #[schemars(range(min = 60, max = 432_000))]
    pub tcp_established_timeout: Option<i32>,
    #[schemars(range(min = 60, max = 180))]
    pub udp_stream_timeout: Option<i32>,
    #[schemars(range(min = 30, max = 60))]
    pub udp_timeout: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CpuOptions {
    #[schemars(extend("enum" = ["enabled", "disabled"]))]
    pub nested_virtualization: Option<String>,
}
