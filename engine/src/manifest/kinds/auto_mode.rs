//! The NodeClass of EKS Auto Mode. AWS adds fields to it often, so only slips for those read are reported.

use alloc::vec::Vec;

use super::common::{self, api_version, condition};
use super::node_class::{reservation, status_subnets};
use super::selector_terms::{RESERVATIONS, SUBNETS, placement_group};
use crate::base::finding::Severity;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{BlockDevice, Meta, NodeClass};

pub const GROUP: &str = "eks.amazonaws.com";
const SPEC: Keys = keys!(
    subnetSelectorTerms podSubnetSelectorTerms ephemeralStorage capacityReservationSelectorTerms
    placementGroupSelector
);

pub fn node_class(root: Field, meta: Meta) {
    root.object.reader.manifests().providers.auto_mode_class = true;
    let (spec, status) =
        (common::spec(root).judged_by(Judge::Dryfit).with_near_keys(SPEC), root.get("status"));
    spec.get("podSubnetSelectorTerms")
        .not_modelled(Severity::Note, "nodes may hold fewer pods, and launch in fewer zones, than planned");
    let size = spec.get("ephemeralStorage").with_near_keys(keys!(size)).get("size");
    let disk =
        size.quantity().map(|bytes| BlockDevice { size: Some(size.at(bytes)), ..BlockDevice::default() });
    let failed = condition(status, "Ready").filter(|&(_, status)| status == "False");
    let class = NodeClass {
        api: api_version(root),
        subnet_terms: SUBNETS.read(spec.get("subnetSelectorTerms")),
        subnets: status_subnets(status),
        block_devices: Vec::from_iter(disk),
        reservation_terms: RESERVATIONS.read(spec.get("capacityReservationSelectorTerms")),
        reservations: status.get("capacityReservations").list(|item| reservation(item, "availabilityZone")),
        placement_group: placement_group(spec.get("placementGroupSelector")),
        not_ready: failed.map(|(ready, _)| ready.at(ready.get("message").sym())),
        ..NodeClass::of_auto_mode(meta)
    };
    root.object.keep(|all| &mut all.node_classes, class.meta.handle(), class);
}
