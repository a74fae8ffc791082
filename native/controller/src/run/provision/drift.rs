//! Whether a claim's instance still is what its node class would launch. The engine judges it by its pool.

use std::collections::BTreeSet;
use std::time::Duration;

use dryfit_engine::Catalog;
use kube::ResourceExt;

use crate::api::names;
use crate::api::node_claim::NodeClaim;
use crate::api::node_class::Ec2NodeClass;
use crate::aws::Instance;
use crate::run::pace::age;

pub const RESERVATION: &str = "CapacityReservationDrift";
/// EC2 can sell a type before it lists it.
const CATALOG_GRACE: Duration = Duration::from_hours(1);

#[derive(Debug, PartialEq)]
pub enum Drift {
    /// With Karpenter's reason, and a message.
    Found(&'static str, String),
    None,
    /// The claim's condition stands.
    Unknown,
}

#[derive(Default)]
pub struct Facts<'a> {
    /// The class's, when the claim was launched.
    pub hash: Option<&'a str>,
    /// The position in `status.amis` of the image that its type gets now.
    pub image: Option<usize>,
    pub instance: Option<&'a Instance>,
    /// Only if it is EC2's own.
    pub catalog: Option<&'a Catalog>,
}

pub fn of(claim: &NodeClaim, class: &Ec2NodeClass, facts: &Facts) -> Drift {
    let name = class.name_any();
    // A class that finds no subnet or image is not Ready, and that must not roll its nodes.
    let Some(status) = class.status.as_ref().filter(|_| class.is_ready()) else { return Drift::Unknown };
    if facts.hash.is_some_and(|it| it != class.launch_hash()) {
        return Drift::Found("NodeClassDrift", format!("The spec of EC2NodeClass {name} has changed."));
    }
    if let Some(own) = claim.status.as_ref().and_then(|it| it.image_id.as_ref()).filter(|it| !it.is_empty()) {
        match facts.image.and_then(|it| status.amis.get(it)) {
            Some(chosen) if chosen.id != *own => {
                let message =
                    format!("It runs {own}, and EC2NodeClass {name} now gives its type {}.", chosen.id);
                return Drift::Found("AMIDrift", message);
            }
            None if status.amis.iter().all(|it| it.id != *own) => {
                return Drift::Found("AMIDrift", format!("EC2NodeClass {name} no longer selects {own}."));
            }
            _ => {}
        }
    }
    if let Some(lost) = facts.catalog.and_then(|it| lost_offering(claim, it)) {
        return Drift::Found("InstanceTypeNotFound", lost);
    }
    let Some(instance) = facts.instance else { return Drift::Unknown };
    let groups = BTreeSet::from_iter(status.security_groups.iter().map(|it| &it.id));
    if groups != instance.security_groups.iter().collect() {
        let message = format!("Its security groups are not those that EC2NodeClass {name} selects.");
        return Drift::Found("SecurityGroupDrift", message);
    }
    let subnet = instance.subnet_id.as_ref().filter(|&id| status.subnets.iter().all(|it| it.id != *id));
    let reservation = instance
        .reservation_id
        .as_ref()
        .filter(|&id| status.capacity_reservations.iter().all(|it| it.id != *id));
    match subnet.map(|id| ("SubnetDrift", id)).or(reservation.map(|id| (RESERVATION, id))) {
        Some((reason, id)) => Drift::Found(reason, format!("EC2NodeClass {name} no longer selects {id}.")),
        None => Drift::None,
    }
}

fn lost_offering(claim: &NodeClaim, catalog: &Catalog) -> Option<String> {
    claim.metadata.creation_timestamp.as_ref().filter(|it| age(it.0) > CATALOG_GRACE)?;
    let (name, zone) = (claim.labels().get(names::INSTANCE_TYPE)?, claim.labels().get(names::ZONE)?);
    let offerings = catalog.instance_type(name).into_iter().flat_map(|it| &it.offerings);
    let mut zones = offerings.filter_map(|it| catalog.zones.get(usize::from(it.zone)));
    zones.all(|it| it.name != *zone).then(|| format!("EC2 no longer sells {name} in {zone}."))
}

#[cfg(test)]
mod tests {
    use dryfit_engine::catalog::CapacityType;
    use serde_json::{Value, json};

    use super::*;

    /// The reason, once `change` has been made to `{claim, class}`.
    fn reason(change: impl FnOnce(&mut Value), alter: impl FnOnce(&mut Instance)) -> &'static str {
        let ready = json!({"type": "Ready", "status": "True", "reason": "", "message": "", "lastTransitionTime": "2020-01-01T00:00:00Z"});
        let mut objects = json!({
            "claim": {
                "metadata": {
                    "creationTimestamp": "2020-01-01T00:00:00Z",
                    "labels": {names::INSTANCE_TYPE: "m5.large", names::ZONE: "eu-north-1a"},
                },
                "spec": {"nodeClassRef": {"group": "", "kind": "", "name": "general"}, "requirements": []},
                "status": {"imageID": "ami-1"},
            },
            "class": {
                "metadata": {"name": "general"},
                "spec": {"amiSelectorTerms": [], "subnetSelectorTerms": [], "securityGroupSelectorTerms": []},
                "status": {
                    "amis": [{"id": "ami-1", "requirements": []}, {"id": "ami-2", "requirements": []}],
                    "subnets": [{"id": "subnet-1", "zone": "eu-north-1a"}],
                    "securityGroups": [{"id": "sg-1"}],
                    "conditions": [ready],
                },
            },
        });
        let class =
            |objects: &Value| serde_json::from_value::<Ec2NodeClass>(objects["class"].clone()).unwrap();
        let hash = class(&objects).launch_hash();
        change(&mut objects);
        let mut instance = Instance {
            id: "i-1".into(),
            instance_type: "m5.large".into(),
            zone: "eu-north-1a".into(),
            zone_id: None,
            subnet_id: Some("subnet-1".into()),
            security_groups: vec!["sg-1".into()],
            image_id: "ami-1".into(),
            capacity_type: CapacityType::OnDemand,
            reservation_id: None,
            partition: None,
            shutting_down: false,
            launched: None,
            node_pool: "general".into(),
            claim: None,
            claim_uid: None,
        };
        alter(&mut instance);
        let catalog = Catalog::builtin("eu-north-1");
        let facts =
            Facts { hash: Some(&hash), image: Some(0), instance: Some(&instance), catalog: catalog.as_ref() };
        match of(&serde_json::from_value(objects["claim"].clone()).unwrap(), &class(&objects), &facts) {
            Drift::Found(reason, _) => reason,
            Drift::None => "none",
            Drift::Unknown => "unknown",
        }
    }

    fn after(pointer: &str, key: &str, value: Value) -> &'static str {
        reason(|it| it.pointer_mut(pointer).unwrap()[key] = value, |_| {})
    }

    #[test]
    fn each_change_has_karpenters_reason() {
        assert_eq!(reason(|_| {}, |_| {}), "none");
        assert_eq!(after("/class/spec", "userData", json!("new")), "NodeClassDrift");
        assert_eq!(after("/claim/status", "imageID", json!("ami-2")), "AMIDrift");
        assert_eq!(after("/class/status/subnets/0", "id", json!("subnet-2")), "SubnetDrift");
        assert_eq!(reason(|_| {}, |it| it.security_groups.push("sg-2".into())), "SecurityGroupDrift");
        assert_eq!(reason(|_| {}, |it| it.reservation_id = Some("cr-1".into())), RESERVATION);
        assert_eq!(
            after("/claim/metadata/labels", names::INSTANCE_TYPE, json!("m1.small")),
            "InstanceTypeNotFound"
        );
    }

    #[test]
    fn selectors_and_prefixes_alone_are_no_drift() {
        assert_eq!(after("/class/spec", "subnetSelectorTerms", json!([{"id": "subnet-1"}])), "none");
        assert_eq!(after("/class/spec", "ipPrefixCount", json!(2)), "none");
    }

    #[test]
    fn a_class_that_is_not_ready_drifts_nothing() {
        let broken = |it: &mut Value| {
            it["class"]["status"]["amis"] = json!([]);
            it["class"]["status"]["conditions"][0]["status"] = json!("False");
        };
        assert_eq!(reason(broken, |_| {}), "unknown");
    }
}
