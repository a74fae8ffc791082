//! EC2NodeClasses.

use alloc::vec::Vec;

use super::block_device::block_devices;
use super::class_options::{self, check_connection_tracking, network_interfaces};
use super::common::{self, api_version, condition};
use super::expression::{Dialect, expressions};
use super::images;
use super::kubelet::kubelet;
use super::selector_terms::{RESERVATIONS, SECURITY_GROUPS, SUBNETS, placement_group};
use crate::base::finding::Severity;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{ApiVersion, Meta, NodeClass, Reservation, Subnet};

pub const SPEC: Keys = keys!(
    amiFamily amiSelectorTerms subnetSelectorTerms securityGroupSelectorTerms role instanceProfile kubelet
    blockDeviceMappings instanceStorePolicy capacityReservationSelectorTerms placementGroupSelector
    networkInterfaces cpuOptions connectionTracking ipPrefixCount associatePublicIPAddress context
    detailedMonitoring metadataOptions tags userData
);
pub const SPEC_BETA: Keys = keys!(
    amiFamily amiSelectorTerms subnetSelectorTerms securityGroupSelectorTerms role instanceProfile
    blockDeviceMappings instanceStorePolicy associatePublicIPAddress context detailedMonitoring metadataOptions
    tags userData
);

pub fn node_class(root: Field, meta: Meta) {
    let api = api_version(root);
    let v1 = api.value == ApiVersion::V1;
    let (spec, status) =
        (common::spec(root).with_keys(if v1 { SPEC } else { SPEC_BETA }), root.get("status"));
    // The CRDs take a class with no spec at all.
    let terms = |key| if spec.is_present() { spec.get(key).expected() } else { spec.get(key) };
    let policy = spec.get("instanceStorePolicy");
    let failed = condition(status, "Ready").filter(|&(_, status)| status == "False");
    let mut class = NodeClass {
        meta,
        api,
        images: status.get("amis").list(|image| {
            Some(image.at(expressions(image.get("requirements"), Dialect::Karpenter(ApiVersion::V1))))
        }),
        subnet_terms: SUBNETS.read(terms("subnetSelectorTerms")),
        subnets: status_subnets(status),
        block_devices: block_devices(spec, api.value),
        raid0: policy.one_of(&["RAID0"]).map(|_| policy.origin()),
        not_ready: failed.map(|(ready, _)| ready.at(ready.get("message").sym())),
        ..NodeClass::default()
    };
    SECURITY_GROUPS.read(terms("securityGroupSelectorTerms"));
    images::read(spec, &mut class);
    class_options::check(spec, api.value);
    if v1 {
        read_v1_fields(spec, status, &mut class);
    }
    root.object.keep(|all| &mut all.node_classes, class.meta.handle(), class);
}

fn read_v1_fields(spec: Field, status: Field, class: &mut NodeClass) {
    let nested = spec.get("cpuOptions").with_keys(keys!(nestedVirtualization)).get("nestedVirtualization");
    class.kubelet = kubelet(spec.get("kubelet"));
    class.network_interfaces = network_interfaces(spec.get("networkInterfaces"));
    class.nested_virtualization =
        (nested.one_of(keys!(enabled disabled)) == Some("enabled")).then(|| nested.origin());
    spec.get("ipPrefixCount").count();
    check_connection_tracking(spec.get("connectionTracking"));
    class.connection_tracking = spec.get("connectionTracking").present().map(Field::origin);
    class.placement_group = placement_group(spec.get("placementGroupSelector"));
    class.reservations = status.get("capacityReservations").list(|item| {
        let expiring = item.get("state").str() == Some("expiring");
        Some(Reservation { expiring, ..reservation(item, "availabilityZone")? })
    });
    let terms = spec.get("capacityReservationSelectorTerms");
    class.reservation_terms = RESERVATIONS.read(terms);
    for term in terms.items() {
        for key in ["ownerID", "instanceMatchCriteria"].into_iter().filter(|_| class.reservations.is_empty())
        {
            term.get(key)
                .not_modelled(Severity::Note, "it does not narrow the reservations that the term selects");
        }
    }
}

pub fn status_subnets(status: Field) -> Vec<Subnet> {
    status.get("subnets").list(|subnet| {
        let (id, zone_id) = (subnet.get("id").sym(), subnet.get("zoneID").sym());
        Some(Subnet { id, zone: subnet.get("zone").required_name()?, zone_id, ..Subnet::default() })
    })
}

/// What a class's status and a Scenario both say of a reservation.
pub fn reservation<'a>(item: Field<'a>, zone_key: &'a str) -> Option<Reservation> {
    let (instance_type, zone) =
        (item.get("instanceType").required_name(), item.get(zone_key).required_name());
    Some(Reservation {
        id: item.get("id").required().sym(),
        capacity_block: item.get("reservationType").one_of(&["default", "capacity-block"])
            == Some("capacity-block"),
        interruptible: item.get("interruptible").is_true(),
        instance_type: instance_type?,
        zone: zone?,
        origin: item.origin(),
        ..Reservation::default()
    })
}
