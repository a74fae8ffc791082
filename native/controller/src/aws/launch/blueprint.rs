//! The content of a launch template, from which its name follows.

use aws_sdk_ec2::types as ec2;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use super::attempt::Market;
use crate::api::node_class::{BlockDeviceMapping, Ebs, Ec2NodeClassSpec, Family, Tags, digest};
use crate::aws::tags;

pub const NAME_PREFIX: &str = "dryfit/";

#[derive(Clone, Debug, Serialize)]
pub struct Blueprint {
    /// Without its selectors and its user data.
    pub spec: Ec2NodeClassSpec,
    pub disks: Vec<BlockDeviceMapping>,
    pub image: String,
    pub user_data: String,
    pub instance_profile: String,
    pub security_groups: Vec<String>,
    pub tags: Tags,
    pub(super) market: Market,
    pub reservation: Option<String>,
    pub open_reservations: bool,
    pub placement_group: Option<String>,
    pub partition: Option<u32>,
    pub dedicated: bool,
    pub enclave: bool,
    pub ipv6: bool,
    pub efas: u32,
}

/// The class's disks, or else the family's.
pub fn disks(spec: &Ec2NodeClassSpec, family: Family) -> Vec<BlockDeviceMapping> {
    let usual: &[(&str, &str)] = match family {
        _ if !spec.block_device_mappings.is_empty() => return spec.block_device_mappings.clone(),
        Family::Al2 | Family::Al2023 => &[("/dev/xvda", "20Gi")],
        Family::Bottlerocket => &[("/dev/xvda", "4Gi"), ("/dev/xvdb", "20Gi")],
        Family::Windows(_) => &[("/dev/sda1", "50Gi")],
        Family::Custom => &[],
    };
    let disk = |&(device, size): &(&str, &str)| {
        let (volume_size, volume_type) = (Some(size.into()), Some("gp3".into()));
        let ebs = Ebs { volume_size, volume_type, encrypted: Some(true), ..Ebs::default() };
        BlockDeviceMapping { device_name: Some(device.into()), ebs: Some(ebs), root_volume: None }
    };
    usual.iter().map(disk).collect()
}

impl Blueprint {
    /// The version is part of it, since another release may write other data from the same fields.
    pub fn name(&self) -> String {
        format!("{NAME_PREFIX}{:016x}", digest(&(env!("CARGO_PKG_VERSION"), self)))
    }

    pub fn data(&self) -> ec2::RequestLaunchTemplateData {
        let spec = &self.spec;
        let tagged = |kind| {
            let tags = Some(tags::list(&self.tags));
            ec2::LaunchTemplateTagSpecificationRequest::builder().resource_type(kind).set_tags(tags).build()
        };
        let profile =
            ec2::LaunchTemplateIamInstanceProfileSpecificationRequest::builder().name(&self.instance_profile);
        let placement = ec2::LaunchTemplatePlacementRequest::builder()
            .tenancy(if self.dedicated { ec2::Tenancy::Dedicated } else { ec2::Tenancy::Default })
            .set_group_id(self.placement_group.clone())
            .set_partition_number(self.partition.and_then(|it| it.try_into().ok()));
        let nested = spec.cpu_options.as_ref().and_then(|it| it.nested_virtualization.as_deref());
        let cpu = nested.map(|it| {
            ec2::LaunchTemplateCpuOptionsRequest::builder().nested_virtualization(it.into()).build()
        });
        let monitoring =
            ec2::LaunchTemplatesMonitoringRequest::builder().enabled(spec.detailed_monitoring == Some(true));
        let data = ec2::RequestLaunchTemplateData::builder()
            .image_id(&self.image)
            .iam_instance_profile(profile.build())
            .set_user_data((!self.user_data.is_empty()).then(|| STANDARD.encode(&self.user_data)))
            .set_block_device_mappings(
                (!self.disks.is_empty()).then(|| self.disks.iter().map(disk).collect()),
            )
            .set_network_interfaces(Some(self.interfaces()))
            .metadata_options(self.metadata())
            .monitoring(monitoring.build())
            .placement(placement.build())
            .set_cpu_options(cpu)
            .enclave_options(
                ec2::LaunchTemplateEnclaveOptionsRequest::builder().enabled(self.enclave).build(),
            )
            .set_capacity_reservation_specification((!self.open_reservations).then(|| self.reservation()))
            .tag_specifications(tagged(ec2::ResourceType::NetworkInterface));
        let market =
            |kind| ec2::LaunchTemplateInstanceMarketOptionsRequest::builder().market_type(kind).build();
        match self.market {
            Market::OnDemand => data,
            Market::Spot => data.tag_specifications(tagged(ec2::ResourceType::SpotInstancesRequest)),
            Market::CapacityBlock => data.instance_market_options(market(ec2::MarketType::CapacityBlock)),
            Market::Interruptible => {
                data.instance_market_options(market(ec2::MarketType::InterruptibleCapacityReservation))
            }
        }
        .build()
    }

    /// A launch that names no reservation stays out of them all, or it would take room that was planned on.
    fn reservation(&self) -> ec2::LaunchTemplateCapacityReservationSpecificationRequest {
        let request = ec2::LaunchTemplateCapacityReservationSpecificationRequest::builder();
        match &self.reservation {
            None => request.capacity_reservation_preference(ec2::CapacityReservationPreference::None),
            Some(id) => request
                .capacity_reservation_preference(ec2::CapacityReservationPreference::CapacityReservationsOnly)
                .capacity_reservation_target(
                    ec2::CapacityReservationTarget::builder().capacity_reservation_id(id).build(),
                ),
        }
        .build()
    }

    fn metadata(&self) -> ec2::LaunchTemplateInstanceMetadataOptionsRequest {
        let it = self.spec.metadata_options.clone().unwrap_or_default();
        ec2::LaunchTemplateInstanceMetadataOptionsRequest::builder()
            .http_endpoint(it.http_endpoint.as_deref().unwrap_or("enabled").into())
            // It is off by default, and the isolated regions refuse the parameter.
            .set_http_protocol_ipv6(
                it.http_protocol_ipv6.as_deref().filter(|it| *it != "disabled").map(Into::into),
            )
            .http_put_response_hop_limit(it.http_put_response_hop_limit.unwrap_or(1))
            .http_tokens(it.http_tokens.as_deref().unwrap_or("required").into())
            // With these on, EC2 refuses tag keys that hold a slash.
            .instance_metadata_tags(ec2::LaunchTemplateInstanceMetadataTagsState::Disabled)
            .build()
    }

    fn interfaces(&self) -> Vec<ec2::LaunchTemplateInstanceNetworkInterfaceSpecificationRequest> {
        let spec = &self.spec;
        // Each as its card, its device and its type.
        let stated = spec.network_interfaces.iter();
        let mut all = Vec::from_iter(
            stated.map(|it| (Some(it.network_card_index), it.device_index, Some(&*it.interface_type))),
        );
        if all.is_empty() {
            all.extend(
                (0..).take(self.efas as usize).map(|card| (Some(card), i32::from(card > 0), Some("efa"))),
            );
        }
        if all.is_empty() {
            all.push((None, 0, None));
        }
        let tracking = spec.connection_tracking.as_ref().map(|it| {
            ec2::ConnectionTrackingSpecificationRequest::builder()
                .set_tcp_established_timeout(it.tcp_established_timeout)
                .set_udp_stream_timeout(it.udp_stream_timeout)
                .set_udp_timeout(it.udp_timeout)
                .build()
        });
        let interface = |(card, device, kind): (Option<i32>, i32, Option<&str>)| {
            let it = ec2::LaunchTemplateInstanceNetworkInterfaceSpecificationRequest::builder()
                .set_network_card_index(card)
                .device_index(device)
                .set_interface_type(kind.map(String::from))
                .set_groups(Some(self.security_groups.clone()));
            if kind == Some("efa-only") {
                return it.build();
            }
            let it = it
                .set_associate_public_ip_address(spec.associate_public_ip_address)
                .set_connection_tracking_specification(tracking.clone());
            if self.ipv6 {
                it.set_ipv6_prefix_count(spec.ip_prefix_count)
                    .ipv6_address_count(1)
                    .primary_ipv6(true)
                    .build()
            } else {
                it.set_ipv4_prefix_count(spec.ip_prefix_count).build()
            }
        };
        all.into_iter().map(interface).collect()
    }
}

fn disk(mapping: &BlockDeviceMapping) -> ec2::LaunchTemplateBlockDeviceMappingRequest {
    let ebs = mapping.ebs.as_ref().map(|it| {
        ec2::LaunchTemplateEbsBlockDeviceRequest::builder()
            .set_volume_size(it.gibibytes())
            .set_volume_type(it.volume_type.as_deref().map(Into::into))
            .set_iops(it.iops.filter(|iops| *iops > 0))
            .set_throughput(it.throughput.filter(|throughput| *throughput > 0))
            .set_encrypted(it.encrypted)
            .set_kms_key_id(it.kms_key_id.clone())
            .set_snapshot_id(it.snapshot_id.clone())
            .set_volume_initialization_rate(it.volume_initialization_rate)
            .set_delete_on_termination(it.delete_on_termination)
            .build()
    });
    let request = ec2::LaunchTemplateBlockDeviceMappingRequest::builder();
    request.set_device_name(mapping.device_name.clone()).set_ebs(ebs).build()
}
