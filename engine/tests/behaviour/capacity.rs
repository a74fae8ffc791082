use dryfit_engine::report::CapacityType::{OnDemand, Reserved};

use crate::support::*;

fn web(replicas: u32, requests: &str) -> String {
    deployment("web", replicas, requests, "")
}

fn gates(gates: &str) -> String {
    scenario(&format!("karpenter: {{settings: {{FEATURE_GATES: '{gates}'}}}}"))
}

fn overlay(name: &str, types: &str, spec: &str) -> String {
    object(
        "karpenter.sh/v1alpha1",
        "NodeOverlay",
        name,
        &format!("spec: {{requirements: [{}], {spec}}}", is_in(TYPE, types)),
    )
}

#[test]
fn reservations_are_used_up_before_anything_is_bought() {
    let class =
        class("amiSelectorTerms: [{alias: al2023@latest}], capacityReservationSelectorTerms: [{id: cr-1}]");
    let stock =
        scenario("capacityReservations: [{id: cr-1, instanceType: m5.large, zone: us-east-2b, count: 2}]");
    let pool = pool_with(
        "general",
        &[&is_in(TYPE, "m5.large"), &is_in("karpenter.sh/capacity-type", "reserved, on-demand")],
        "",
        "",
    );
    let run = run(&[&class, &stock, &pool, &web(3, "cpu: 1")]);
    let bought: Vec<_> = run.plan.nodes.iter().map(|node| node.capacity_type.unwrap()).collect();
    assert_eq!((bought, run.plan.summary.hourly_cost), (vec![Reserved, Reserved, OnDemand], 0.096));
    assert_eq!(run.plan.passes.as_ref().unwrap()[0].deferred.len(), 1);
}

#[test]
fn a_reserved_claim_lists_all_its_types_but_offers_fleet_only_the_reservation() {
    let class =
        class("amiSelectorTerms: [{alias: al2023@latest}], capacityReservationSelectorTerms: [{id: cr-1}]");
    let stock =
        scenario("capacityReservations: [{id: cr-1, instanceType: m5.xlarge, zone: us-east-2b, count: 1}]");
    let run = run(&[
        &class,
        &stock,
        &pool_with("general", &[&is_in(TYPE, "m5.large, m5.xlarge")], "", ""),
        &web(1, "cpu: 1"),
    ]);
    let claim = &run.plan.passes.as_ref().unwrap()[0].claims[0];
    assert_eq!((claim.instance_types.join(" "), claim.overrides.len()), ("m5.xlarge m5.large".into(), 1));
}

#[test]
fn a_spread_over_placement_partitions_takes_a_node_in_each() {
    let class = class("amiSelectorTerms: [{alias: al2023@latest}], placementGroupSelector: {name: racks}");
    let group = scenario("placementGroups: [{id: pg-1, name: racks, strategy: partition, partitions: 3}]");
    let pods =
        deployment("web", 6, "cpu: 100m", &spread("web", "karpenter.k8s.aws/placement-group-partition", ""));
    assert_eq!(run(&[&class, &group, &pool("general", "m5.large"), &pods]).counts(), (6, 0, 3));
}

#[test]
fn an_overlay_needs_its_gate() {
    let manifests = [
        &*pool("general", "m5.large, m5.xlarge"),
        &overlay("discount", "m5.xlarge", "priceAdjustment: '-75%'"),
        &web(1, "cpu: 1"),
    ];
    let off = run(&manifests);
    assert_eq!(off.launched(), ["general m5.large a"]);
    assert!(off.finding("feature-gate-off").message.contains("NodeOverlay=true"));
    let on = run(&[&manifests[..], &[&gates("NodeOverlay=true")]].concat());
    assert_eq!((on.launched(), on.plan.summary.hourly_cost), (vec!["general m5.xlarge a".to_owned()], 0.048));
}

#[test]
fn an_overlay_adds_resources_and_hugepages_come_out_of_memory() {
    let pages = overlay("pages", "m5.large", "capacity: {hugepages-2Mi: 1Gi, example.com/fuse: 2}");
    let run = run(&[
        &pool("general", "m5.large"),
        &pages,
        &gates("NodeOverlay=true"),
        &web(3, "example.com/fuse: 1"),
    ]);
    assert_eq!((run.counts(), run.allocatable("m5.large", "memory")), ((3, 0, 2), "5879Mi".into()));
}

#[test]
fn of_two_clashing_overlays_the_later_name_stands() {
    let (first, second) = (overlay("a", "m5.large", "price: '1'"), overlay("b", "m5.large", "price: '2'"));
    let run =
        run(&[&pool("general", "m5.large"), &first, &second, &gates("NodeOverlay=true"), &web(1, "cpu: 1")]);
    assert_eq!(run.plan.summary.hourly_cost, 2.0);
    assert!(run.finding("overlay-dropped").message.contains("NodeOverlay a "));
}

#[test]
fn an_overlay_supplies_a_price_that_aws_does_not_publish() {
    let unpublished = scenario("offerings: [{price: unpublished}]");
    let manifests =
        [&*pool("general", "m5.large"), &unpublished, &web(1, "cpu: 1"), &gates("NodeOverlay=true")];
    assert_eq!(run(&manifests).counts(), (0, 1, 0));
    assert_eq!(
        run(&[&manifests[..], &[&overlay("price", "m5.large", "price: '0.1'")]].concat()).counts(),
        (1, 0, 1)
    );
}

#[test]
fn a_static_pool_keeps_its_size() {
    let fixed = pool_with("fixed", &[ON_DEMAND, &is_in(TYPE, "m5.large")], "", "replicas: 2");
    let run = run(&[&fixed, &gates("StaticCapacity=true"), &web(3, "cpu: 1")]);
    assert_eq!(run.counts(), (2, 1, 2));
    assert!(run.finding("static-pool").message.contains("never grows"));
}

#[test]
fn a_buffer_launches_room_but_counts_as_no_pod() {
    let spec = "spec: {scalableRef: {apiGroup: apps, kind: Deployment, name: web}, percentage: 50}";
    let buffer = object("autoscaling.x-k8s.io/v1beta1", "CapacityBuffer", "spare", spec);
    let run = run(&[&pool("general", "m5.large"), &buffer, &gates("CapacityBuffer=true"), &web(3, "cpu: 1")]);
    assert_eq!(run.counts(), (3, 0, 5));
}

#[test]
fn a_claim_in_flight_takes_pods_before_a_new_one_is_opened() {
    let claim = object(
        "karpenter.sh/v1",
        "NodeClaim",
        "coming",
        "spec: {requirements: []}\nstatus: {providerID: aws:///i-1, allocatable: {cpu: 2, memory: 4Gi, pods: 9}}",
    );
    let run = run(&[&pool("general", "m5.large"), &claim, &web(3, "cpu: 1")]);
    assert_eq!((run.counts(), run.plan.nodes[0].pods["default/web"]), ((3, 0, 1), 2));
}

#[test]
fn the_pods_of_a_deleting_node_are_planned_anew() {
    let going = node("going", "us-east-2a", "", "")
        .replace("name: going,", "name: going, deletionTimestamp: '2026-01-01T00:00:00Z',");
    let run = run(&[&pool("general", "m5.large"), &going, &bound_pod("web", "going", "", "cpu: 1")]);
    assert_eq!((run.counts(), run.plan.nodes.len()), ((1, 0, 1), 1));
}

#[test]
fn a_type_without_an_image_is_claimed_but_never_launched() {
    let class = class("amiSelectorTerms: [{alias: al2@latest}]");
    let run = run_with(&[&class, &pool("general", "g5g.xlarge"), &web(1, "cpu: 1")], |options| {
        options.region = None
    });
    assert_eq!(run.counts(), (0, 1, 0));
    assert!(run.finding("no-image").message.contains("no AMI"));
}
