//! Launch templates, CreateFleet, and each of its errors.

use std::time::Duration;

use dryfit_controller::aws::{Access, Cloud, Cluster, Order, Outcome, Override, Unavailable};
use dryfit_engine::catalog::{CapacityType, Price};
use serde_json::{Value, json};

use crate::account::*;

/// The parameters of the general pool's first template.
fn template(account: &Account) -> Value {
    let mut all = account.get("templates").into_iter();
    all.find(|it| it["tags"]["karpenter.sh/nodepool"] == "general").unwrap()["data"].take()
}

#[track_caller]
fn assert_parameters(template: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&template[name], value, "{name} of {template:#}");
    }
}

fn offering(instance_type: &str, zone: &str, capacity_type: CapacityType) -> Unavailable {
    Unavailable::Offering { instance_type: instance_type.into(), zone: zone.into(), capacity_type }
}

#[tokio::test]
async fn a_launch_has_the_clusters_tags_its_user_data_and_safe_defaults() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({"tags": {"team": "web"}})).await;
    let launched = instance(outcome(&cloud, &order(&class, "general-abc")).await);
    assert_eq!(
        (&*launched.instance_type, &*launched.zone, launched.zone_id.as_deref()),
        ("m5.large", A, Some("eun1-az1"))
    );
    assert_eq!(dryfit_controller::aws::instance_id(&launched.provider_id()), Some(&*launched.id));

    let seen = &account.get("instances")[0];
    let tags = json!({
        "team": "web",
        "kubernetes.io/cluster/demo": "owned",
        "eks:eks-cluster-name": "demo",
        "karpenter.sh/nodepool": "general",
        "karpenter.k8s.aws/ec2nodeclass": "default",
        "karpenter.sh/nodeclaim": "general-abc",
        "dryfit/nodeclaim-uid": "uid-of-general-abc",
    });
    assert_eq!((&seen["tags"], &seen["securityGroups"]), (&tags, &json!(["sg-0"])));
    assert_eq!(seen["overrides"].as_array().unwrap().len(), 4);
    for part in [
        "\"maxPods\":29",
        "10.100.0.0/16",
        "10.100.0.10",
        "karpenter.sh/unregistered",
        "capacity-type=on-demand",
    ] {
        assert_has(seen["userData"].as_str().unwrap(), part);
    }
    assert_parameters(
        &template(&account),
        json!({
            "MetadataOptions.HttpTokens": "required",
            "MetadataOptions.HttpPutResponseHopLimit": "1",
            "MetadataOptions.HttpProtocolIpv6": null,
            "BlockDeviceMapping.1.DeviceName": "/dev/xvda",
            "BlockDeviceMapping.1.Ebs.VolumeSize": "20",
            "BlockDeviceMapping.1.Ebs.Encrypted": "true",
            "CapacityReservationSpecification.CapacityReservationPreference": "none",
        }),
    );
    let described = cloud.instance(&launched.id).await.unwrap().unwrap();
    assert_eq!(json!(described.security_groups), seen["securityGroups"]);
    assert_eq!(
        dryfit_controller::aws::Instance { launched: None, security_groups: Vec::new(), ..described },
        launched
    );
}

#[tokio::test]
async fn the_classs_fields_reach_the_template() {
    let account = account! {"scenario": {"placementGroups": [{"id": "pg-1", "name": "racks", "strategy": "partition", "partitions": 3}]}};
    let changes = json!({
        "blockDeviceMappings": [{"deviceName": "/dev/xvdz", "ebs": {"volumeSize": "100G", "volumeType": "io2", "iops": 5000, "kmsKeyID": "key"}}],
        "metadataOptions": {"httpPutResponseHopLimit": 2, "httpProtocolIPv6": "enabled"},
        "detailedMonitoring": true,
        "associatePublicIPAddress": false,
        "ipPrefixCount": 2,
        "connectionTracking": {"udpTimeout": 45},
        "cpuOptions": {"nestedVirtualization": "enabled"},
        "placementGroupSelector": {"id": "pg-1"},
        "kubelet": {"maxPods": 20},
    });
    let class = ready(&account.cloud().await, changes).await;
    // A cluster outside EKS, on IPv6, in a process that has not resolved the class.
    let given = |text: &str| Some(text.to_owned());
    let (endpoint, ca_bundle, service_cidr) =
        (given("https://api.example"), given("Y2E="), given("fd00::/108"));
    let cluster = Cluster { name: "demo".into(), endpoint, ca_bundle, service_cidr, dns: None };
    let cloud = Cloud::new(account.clients().await, cluster, Access::Manage);
    account.deny("DescribeCluster");
    let mut order = Order { dedicated: true, enclave: true, ..order(&class, "a") };
    order.overrides.iter_mut().for_each(|it| (it.efas, it.partition) = (2, Some(3)));
    assert_eq!(instance(outcome(&cloud, &order).await).partition, Some(3));

    assert_eq!(account.get("templates").len(), 2, "one for validation, and one since maxPods is fixed");
    assert_parameters(
        &template(&account),
        json!({
            "BlockDeviceMapping.1.DeviceName": "/dev/xvdz",
            "BlockDeviceMapping.1.Ebs.VolumeSize": "94",
            "BlockDeviceMapping.1.Ebs.Iops": "5000",
            "BlockDeviceMapping.1.Ebs.KmsKeyId": "key",
            "MetadataOptions.HttpPutResponseHopLimit": "2",
            "MetadataOptions.HttpProtocolIpv6": "enabled",
            "MetadataOptions.HttpTokens": "required",
            "Monitoring.Enabled": "true",
            "EnclaveOptions.Enabled": "true",
            "CpuOptions.NestedVirtualization": "enabled",
            "Placement.Tenancy": "dedicated",
            "Placement.GroupId": "pg-1",
            "Placement.PartitionNumber": "3",
            "NetworkInterface.1.AssociatePublicIpAddress": "false",
            "NetworkInterface.1.ConnectionTrackingSpecification.UdpTimeout": "45",
            "NetworkInterface.1.PrimaryIpv6": "true",
            "NetworkInterface.1.Ipv6PrefixCount": "2",
            "NetworkInterface.1.Ipv4PrefixCount": null,
            "NetworkInterface.2.InterfaceType": "efa",
            "NetworkInterface.2.NetworkCardIndex": "1",
            "NetworkInterface.2.DeviceIndex": "1",
        }),
    );
}

#[tokio::test]
async fn claims_share_templates_which_come_back_when_deleted() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let orders = ["a", "b", "c", "d"].map(|claim| order(&class, claim));
    futures::future::join_all(orders.iter().map(|order| outcome(&cloud, order))).await;
    assert_eq!((account.calls("CreateLaunchTemplate").len(), account.get("instances").len()), (3, 4));

    let attempt = cloud.prepare(&order(&class, "e"), None).await.unwrap();
    let other = account.cloud().await;
    assert_eq!(other.collect_templates(Duration::from_secs(60)).await, Ok(0));
    assert_eq!(other.collect_templates(Duration::ZERO).await, Ok(3));
    // A process that never knew the templates prepares again, with the same token.
    let Ok(Outcome::Refused { next, .. }) = other.launch(&attempt).await else {
        panic!("it was not refused")
    };
    assert_eq!(next.token(), attempt.token());
    instance(cloud.launch(&attempt).await.unwrap());
}

#[tokio::test]
async fn a_fleet_keeps_within_ec2s_limits() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let mut order = order(&class, "a");
    order.overrides =
        vec![offer("m5.large", A, 29), offer("m5.large", A, 29), offer("m5.large", "eu-north-1z", 29)];
    order.overrides.extend((1..60).map(|size| offer(&format!("m99.{size}xlarge"), A, 100 + size)));
    instance(outcome(&cloud, &order).await);
    assert_eq!(account.get("instances")[0]["overrides"].as_array().unwrap().len(), 50);

    order.overrides = vec![offer("m5.large", "eu-north-1z", 29)];
    assert!(cloud.prepare(&order, None).await.unwrap_err().is("NoSubnet"));
}

#[tokio::test]
async fn an_overlays_prices_decide() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let mut order = Order { prioritized: true, capacity_type: CapacityType::Spot, ..order(&class, "a") };
    order.overrides[3].price = Price(1);
    let launched = instance(outcome(&cloud, &order).await);
    assert_eq!((&*launched.instance_type, &*launched.zone), ("m5.xlarge", B));
    assert_eq!(cloud.instances().await.unwrap()[0].capacity_type, CapacityType::Spot);
    assert_has(account.get("instances")[0]["userData"].as_str().unwrap(), "\"maxPods\":58");
}

#[tokio::test]
async fn errors_beside_an_instance_are_reported_too() {
    let account = account! {"noCapacity": [{"zone": A}]};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let Outcome::Launched { instance, unavailable } = outcome(&cloud, &order(&class, "a")).await else {
        panic!()
    };
    assert_eq!((&*instance.zone, unavailable), (B, vec![offering("m5.large", A, CapacityType::OnDemand)]));
}

#[tokio::test]
async fn spot_that_a_zone_does_not_sell_is_a_shortage_but_another_wrong_configuration_is_not() {
    let account = account! {
        "scenario": {"offerings": [{"zone": A, "capacityType": "spot", "available": false}]},
        "noCapacity": [{"zone": B, "code": "InvalidFleetConfiguration"}],
    };
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let spot = |zone| Order {
        capacity_type: CapacityType::Spot,
        overrides: vec![offer("m5.large", zone, 29)],
        ..order(&class, zone)
    };
    let Outcome::NoCapacity { unavailable, message } = outcome(&cloud, &spot(A)).await else { panic!() };
    assert_eq!(unavailable, [offering("m5.large", A, CapacityType::Spot)]);
    assert_has(&message, "InvalidFleetConfiguration: Your requested instance type (m5.large)");
    let other = outcome(&cloud, &spot(B)).await;
    assert!(matches!(&other, Outcome::Refused { unavailable, .. } if unavailable.is_empty()), "{other:?}");
}

#[tokio::test]
async fn each_shortage_marks_what_failed_whether_in_the_reply_or_on_the_call() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let offerings = Vec::from_iter([A, B].map(|zone| offering("m5.large", zone, CapacityType::Spot)));
    let shortages = "InsufficientInstanceCapacity UnfulfillableCapacity Unsupported MaxSpotInstanceCountExceeded \
        VcpuLimitExceeded MaxFleetCountExceeded ReservationCapacityExceeded";
    let cases = shortages.split(' ').map(|code| (code, offerings.clone())).chain([
        ("AuthFailure.ServiceLinkedRoleCreationNotPermitted", vec![Unavailable::Spot]),
        (
            "InsufficientFreeAddressesInSubnet",
            [A, B].map(|zone| Unavailable::Zone { zone: zone.into() }).into(),
        ),
    ]);
    for (number, (code, expected)) in cases.enumerate() {
        let mut order = Order { capacity_type: CapacityType::Spot, ..order(&class, &number.to_string()) };
        order.overrides.truncate(2);
        account.set(json!({"noCapacity": [{"code": code}]}));
        account.fault(json!({"kind": "error", "action": "CreateFleet", "code": code, "status": 400}));
        for _ in ["on the call", "in the reply"] {
            let Outcome::NoCapacity { unavailable, message } = outcome(&cloud, &order).await else {
                panic!("{code}")
            };
            assert_eq!(unavailable, expected, "{code}");
            assert_has(&message, code);
        }
    }
    assert_eq!(account.get("instances").len(), 0);
}

#[tokio::test]
async fn launches_spread_over_subnets_and_pass_a_full_one_by() {
    let subnet = |id, free| json!({"id": id, "zone": A, "freeAddresses": free});
    let account = account! {"scenario": {"subnets": [subnet("subnet-1", 100), subnet("subnet-2", 110)]}};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    instance(outcome(&cloud, &order(&class, "a")).await);
    instance(outcome(&cloud, &order(&class, "b")).await);
    account.set(json!({"noCapacity": [{"subnet": "subnet-2", "code": "InsufficientFreeAddressesInSubnet"}]}));
    let full = outcome(&cloud, &order(&class, "c")).await;
    assert!(matches!(&full, Outcome::NoCapacity { unavailable, .. } if unavailable.is_empty()), "{full:?}");
    instance(outcome(&cloud, &order(&class, "d")).await);
    let subnets = Vec::from_iter(account.get("instances").into_iter().map(|it| it["subnet"].clone()));
    assert_eq!(subnets, ["subnet-2", "subnet-1", "subnet-1"]);
}

#[tokio::test]
async fn a_reservation_is_targeted_until_it_is_used_up() {
    let account = account! {"scenario": {"capacityReservations": [
        {"id": "cr-1", "instanceType": "m5.large", "zone": A},
        {"id": "cr-2", "instanceType": "m5.large", "zone": A, "reservationType": "capacity-block"},
        {"id": "cr-3", "instanceType": "m5.large", "zone": A, "interruptible": true},
    ]}};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({"capacityReservationSelectorTerms": [{"tags": {"any": "*"}}]})).await;
    for (id, market) in [("cr-1", "on-demand"), ("cr-2", "capacity-block"), ("cr-3", "reserved-capacity")] {
        let overrides = vec![Override { reservation_id: Some(id.into()), ..offer("m5.large", A, 29) }];
        let first = Order { capacity_type: CapacityType::Reserved, overrides, ..order(&class, id) };
        let launched = instance(outcome(&cloud, &first).await);
        let described = cloud.instance(&launched.id).await.unwrap().unwrap();
        assert_eq!(
            (described.capacity_type, described.reservation_id.as_deref()),
            (CapacityType::Reserved, Some(id))
        );
        assert_eq!(account.get("fleets").last().unwrap()["capacityType"], market);

        let second = Order { claim_uid: format!("second-{id}"), ..first };
        let Outcome::NoCapacity { unavailable, .. } = outcome(&cloud, &second).await else { panic!("{id}") };
        assert_eq!(unavailable, [Unavailable::Reservation { id: id.into() }]);
    }
}

#[tokio::test]
async fn a_profile_that_ec2_cannot_see_yet_is_tried_again_with_a_new_token() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    account.set(json!({"instanceProfiles": []}));
    let order = order(&class, "a");
    let Outcome::Refused { reason, message, unavailable, next } = outcome(&cloud, &order).await else {
        panic!()
    };
    assert_eq!((&*reason, unavailable), ("InvalidParameterValue", vec![]));
    assert_eq!(
        message,
        "EC2 launched no instance. InvalidParameterValue: Value (nodes) for parameter iamInstanceProfile.name is \
        invalid. Invalid IAM Instance Profile name. UnfulfillableCapacity: Unable to fulfill capacity due to \
        your request configuration."
    );
    account.set(json!({"instanceProfiles": ["nodes"]}));
    instance(cloud.launch(&cloud.prepare(&order, Some(&next)).await.unwrap()).await.unwrap());
}
