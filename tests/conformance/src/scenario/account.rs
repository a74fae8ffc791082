//! What the AWS account offers, and how the controller is set up.

use dryfit_engine::catalog::Zone;
use fastrand::Rng;
use serde_json::json;

use super::draft::{Draft, ZONE, expression, push};
use super::{Feature, Profile, placement};

/// Regions with few types plan fastest, so a large one is used only where it is the point.
pub fn region(rng: &mut Rng, wanted: &[Feature]) -> &'static str {
    let wants = |features: &[Feature]| features.iter().any(|feature| wanted.contains(feature));
    let regions: &[&str] = if wants(&[Feature::Cut600]) {
        &["us-west-2", "us-east-1"]
    } else if wants(&[Feature::LocalZone]) {
        &["me-south-1", "me-south-1", "cn-north-1"]
    } else if wants(&[Feature::Gpu, Feature::Neuron, Feature::ExoticTypes]) {
        &["me-south-1", "me-south-1", "ap-east-1"]
    } else {
        &["me-south-1", "me-south-1", "mx-central-1", "ap-southeast-4"]
    };
    regions[rng.u32(0..regions.len() as u32) as usize]
}

pub fn subnet_id(position: usize) -> String {
    format!("subnet-{:017x}", position + 1)
}

pub fn add_subnet(draft: &mut Draft, zone: &Zone) {
    let subnet = json!({
        "id": subnet_id(draft.zones.len()),
        "zone": zone.name,
        "zoneID": zone.id,
        "tags": {"karpenter.sh/discovery": "dryfit"},
    });
    push(&mut draft.account["subnets"], subnet);
    draft.zones.push(zone.clone());
}

pub fn local_zone(draft: &mut Draft) -> Option<()> {
    let zone = draft.catalog.zones.iter().find(|zone| zone.local)?.clone();
    add_subnet(draft, &zone);
    if draft.chance(50) {
        let group = draft.group();
        placement::require(draft, group, expression(ZONE, "In", &[zone.name]));
    }
    Some(())
}

/// Globs over the types that are usually the cheapest.
const CHEAP: [&str; 5] = ["c6g.*", "t*", "c*", "m*", "*.large"];

pub fn unpublished_price(draft: &mut Draft) -> Option<()> {
    let row = match draft.number(0..=2) {
        0 => json!({"instanceType": draft.pick(&CHEAP), "price": "unpublished"}),
        1 => json!({"instanceType": draft.pick(&CHEAP), "capacityType": "on-demand", "price": "unpublished"}),
        _ => json!({"zone": draft.zone(), "capacityType": "spot", "price": "unpublished"}),
    };
    push(&mut draft.account["offerings"], row);
    Some(())
}

pub fn unavailable_offering(draft: &mut Draft) -> Option<()> {
    let mut row = json!({"zone": draft.zone(), "available": false});
    if draft.chance(80) {
        row["instanceType"] = json!(draft.pick(&CHEAP));
    }
    // DescribeInstanceTypeOfferings cannot withhold one capacity type.
    if draft.profile == Profile::Any && draft.chance(50) {
        row["capacityType"] = json!(draft.pick(&["spot", "on-demand"]));
    }
    push(&mut draft.account["offerings"], row);
    Some(())
}

pub fn changed_price(draft: &mut Draft) -> Option<()> {
    let (name, capacity_type) = (draft.common_type().name, draft.pick(&["spot", "on-demand"]));
    let row = json!({"instanceType": name, "capacityType": capacity_type, "price": 0.004});
    push(&mut draft.account["offerings"], row);
    Some(())
}

pub fn vm_memory_overhead(draft: &mut Draft) -> Option<()> {
    let share = draft.pick(&["0", "0.05", "0.125", "0.25"]);
    draft.set("VM_MEMORY_OVERHEAD_PERCENT", share);
    Some(())
}

pub fn reserved_enis(draft: &mut Draft) -> Option<()> {
    let count = draft.pick(&["1", "2", "3"]);
    draft.set("RESERVED_ENIS", count);
    Some(())
}

pub fn corrected(draft: &mut Draft) -> Option<()> {
    (draft.profile == Profile::Any).then(|| draft.options.corrected = true)?;
    push(&mut draft.account["offerings"], json!({"instanceType": "c*", "price": "unpublished"}));
    Some(())
}
