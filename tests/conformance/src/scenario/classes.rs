//! EC2NodeClasses, and what else changes a pool's instance types.

use serde_json::{Value, json};

use super::draft::*;
use super::{account, placement, topology};

pub fn default() -> Value {
    let discovery = json!([{"tags": {"karpenter.sh/discovery": "dryfit"}}]);
    json!({
        "role": "node",
        "amiSelectorTerms": [{"alias": "al2023@latest"}],
        "subnetSelectorTerms": discovery,
        "securityGroupSelectorTerms": discovery,
    })
}

fn change_image(draft: &mut Draft, term: Value) -> Option<&mut Value> {
    let unchanged = default()["amiSelectorTerms"].take();
    let at = draft.pool_where(|pool| pool.class["amiSelectorTerms"] == unchanged)?;
    draft.pools[at].class["amiSelectorTerms"] = json!([term]);
    Some(&mut draft.pools[at].class)
}

pub fn al2(draft: &mut Draft) -> Option<()> {
    change_image(draft, json!({"alias": "al2@latest"})).map(drop)
}

pub fn bottlerocket(draft: &mut Draft) -> Option<()> {
    change_image(draft, json!({"alias": "bottlerocket@latest"})).map(drop)
}

pub fn custom_ami(draft: &mut Draft) -> Option<()> {
    change_image(draft, json!({"tags": {"karpenter.sh/discovery": "dryfit"}}))?["amiFamily"] =
        json!("Custom");
    Some(())
}

fn set_kubelet(draft: &mut Draft, field: &str, choices: &[Value]) -> Option<()> {
    let at = draft.first_pool();
    draft.pools[at].class["kubelet"][field] = draft.pick(choices);
    Some(())
}

pub fn max_pods(draft: &mut Draft) -> Option<()> {
    set_kubelet(draft, "maxPods", &[json!(4), json!(6), json!(20), json!(110)])
}

pub fn pods_per_core(draft: &mut Draft) -> Option<()> {
    set_kubelet(draft, "podsPerCore", &[json!(1), json!(2), json!(4)])
}

pub fn kube_reserved(draft: &mut Draft) -> Option<()> {
    let choices = [json!({"cpu": "500m"}), json!({"cpu": "1", "memory": "2Gi", "ephemeral-storage": "3Gi"})];
    set_kubelet(draft, "kubeReserved", &choices)
}

pub fn system_reserved(draft: &mut Draft) -> Option<()> {
    let choices =
        [json!({"memory": "3Gi"}), json!({"cpu": "300m", "memory": "500M", "ephemeral-storage": "1Gi"})];
    set_kubelet(draft, "systemReserved", &choices)
}

pub fn eviction_hard(draft: &mut Draft) -> Option<()> {
    let choices = [
        json!({"memory.available": "1Gi"}),
        json!({"memory.available": "25%", "nodefs.available": "15%"}),
        json!({"memory.available": "100%", "nodefs.available": "5Gi"}),
    ];
    set_kubelet(draft, "evictionHard", &choices)
}

pub fn eviction_soft(draft: &mut Draft) -> Option<()> {
    set_kubelet(draft, "evictionSoft", &[json!({"memory.available": "2Gi"})])?;
    set_kubelet(draft, "evictionSoftGracePeriod", &[json!({"memory.available": "1m"})])
}

fn ask_for_storage(draft: &mut Draft, choices: &[&str]) {
    let (group, amount) = (draft.group(), draft.pick(choices));
    draft.groups[group].resources()["requests"]["ephemeral-storage"] = json!(amount);
}

pub fn block_devices(draft: &mut Draft) -> Option<()> {
    let device = |name, size| json!({"deviceName": name, "ebs": {"volumeSize": size, "volumeType": "gp3"}});
    let mut mappings =
        json!([device("/dev/xvda", draft.pick(&["30Gi", "50G"])), device("/dev/xvdb", "100Gi")]);
    if draft.chance(40) {
        mappings[draft.pick(&[0, 1])]["rootVolume"] = json!(true);
    }
    let at = draft.first_pool();
    draft.pools[at].class["blockDeviceMappings"] = mappings;
    ask_for_storage(draft, &["9Gi", "15Gi", "24Gi"]);
    Some(())
}

pub fn instance_store(draft: &mut Draft) -> Option<()> {
    let at = draft.first_pool();
    draft.pools[at].class["instanceStorePolicy"] = json!("RAID0");
    ask_for_storage(draft, &["12Gi", "40Gi", "90G"]);
    Some(())
}

/// The pool may go on listing the zone that it has no subnet in.
pub fn fewer_subnets(draft: &mut Draft) -> Option<()> {
    let (at, left_out) = (draft.pool(), draft.pick(&[0, 1, 2]));
    let kept = (0..draft.zones.len()).filter(|&zone| zone != left_out);
    draft.pools[at].class["subnetSelectorTerms"] =
        kept.map(|zone| json!({"id": account::subnet_id(zone)})).collect();
    if draft.chance(40) {
        let zones = draft.zones(usize::MAX);
        draft.pools[at].require(expression(ZONE, "In", &zones));
    }
    Some(())
}

pub fn capacity_reservation(draft: &mut Draft) -> Option<()> {
    let at = draft.first_pool();
    if !draft.pools[at].settled {
        [CATEGORY, ARCH, CPU].into_iter().for_each(|key| draft.pools[at].drop_requirements(key));
    }
    let allowed =
        draft.pick(&[&["reserved", "on-demand"][..], &["reserved", "spot", "on-demand"], &["reserved"]]);
    let allowed = if draft.pools[at].settled { &["reserved", "spot", "on-demand"] } else { allowed };
    draft.pools[at].drop_requirements(CAPACITY_TYPE);
    draft.pools[at].require(expression(CAPACITY_TYPE, "In", allowed));
    for number in 1..=draft.number(1..=3) {
        let id = format!("cr-{number:017x}");
        let (name, zone) = (draft.common_type().name, draft.zones[draft.rng.u32(0..3) as usize].name.clone());
        let mut reservation =
            json!({"id": id, "instanceType": name, "zone": zone, "count": draft.pick(&[0, 1, 1, 2, 5])});
        match draft.number(0..=7) {
            0 => reservation["reservationType"] = json!("capacity-block"),
            1 => reservation["interruptible"] = json!(true),
            _ => {}
        }
        push(&mut draft.account["capacityReservations"], reservation);
        push(&mut draft.pools[at].class["capacityReservationSelectorTerms"], json!({"id": id}));
    }
    Some(())
}

pub fn placement_group(draft: &mut Draft) -> Option<()> {
    const PARTITION: &str = "karpenter.k8s.aws/placement-group-partition";
    let (at, strategy) = (draft.first_pool(), draft.pick(&["cluster", "spread", "partition", "partition"]));
    let mut placement_group = json!({"id": "pg-00000000000000001", "name": "racks", "strategy": strategy});
    if strategy == "partition" {
        placement_group["partitions"] = json!(draft.number(2..=4));
        let group = draft.group();
        if draft.chance(50) {
            topology::spread(draft, group, PARTITION);
        } else {
            placement::require(draft, group, expression(PARTITION, "In", &["2"]));
        }
    }
    let by = draft.pick(&["id", "name"]);
    draft.pools[at].class["placementGroupSelector"] = json!({by: placement_group[by]});
    push(&mut draft.account["placementGroups"], placement_group);
    Some(())
}

pub fn node_overlay(draft: &mut Draft) -> Option<()> {
    draft.open_gate("NodeOverlay");
    let first_change = draft.number(0..=4);
    for number in 0..draft.number(1..=2) {
        let requirement = draft.pick(&[
            expression(CATEGORY, "In", &["m", "r"]),
            expression(ARCH, "In", &["amd64"]),
            expression(CPU, "Gt", &["2"]),
        ]);
        let mut spec = json!({"weight": 10 + number, "requirements": [requirement]});
        let change = (first_change + number) % 5;
        if change < 3 && draft.chance(40) {
            let offerings =
                [expression(CAPACITY_TYPE, "In", &["spot"]), expression(ZONE, "In", &[draft.zone()])];
            push(&mut spec["requirements"], draft.pick(&offerings));
        }
        match change {
            0 => spec["price"] = json!("0.005"),
            1 => spec["priceAdjustment"] = json!(draft.pick(&["-50%", "+200%"])),
            2 => spec["priceAdjustment"] = json!(draft.pick(&["-0.03", "+0.5"])),
            _ => {
                let (resource, capacity, request) = if change == 3 {
                    ("example.com/fuse", "2", "1")
                } else {
                    ("hugepages-2Mi", "1Gi", "400Mi")
                };
                spec["capacity"] = json!({resource: capacity});
                let group = draft.group();
                draft.groups[group].ask_for(resource, request);
            }
        }
        draft.objects.push(object(
            "karpenter.sh/v1alpha1",
            "NodeOverlay",
            &format!("overlay-{number}"),
            spec,
        ));
    }
    Some(())
}
