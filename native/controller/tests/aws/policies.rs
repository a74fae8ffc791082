//! Each mode's IAM policy allows all that the mode does, and no action that it does not.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use dryfit_controller::aws::{Access, Cloud, Order, Override, Termination};
use dryfit_controller::snapshot::{self, Progress};
use dryfit_engine::catalog::CapacityType;
use serde_json::{Value, json};

use crate::account::*;

const ADVISE: &str = include_str!("../../iam/advise.json");
const PROVISION: &str = include_str!("../../iam/provision.json");

fn policy(text: &str, partition: &str, region: &str) -> Value {
    let values = [
        ("AWS_PARTITION", partition),
        ("AWS_REGION", region),
        ("AWS_ACCOUNT_ID", "123456789012"),
        ("CLUSTER_NAME", "demo"),
        ("NODE_ROLE", "node"),
    ];
    let text = values
        .iter()
        .fold(text.to_owned(), |text, (name, value)| text.replace(&format!("${{{name}}}"), value));
    assert!(!text.contains('$'));
    let policy: Value = serde_json::from_str(&text).unwrap();
    assert!(policy.to_string().len() <= 6144, "IAM's limit for a managed policy");
    policy
}

fn scenario(region: &str) -> Value {
    json!({
        "region": region,
        // Few offerings make the snapshot quick.
        "offerings": [{"available": false}, {"instanceType": "m5.*", "available": true}],
        "capacityReservations": [{"id": "cr-1", "instanceType": "m5.large", "zone": format!("{region}a")}],
        "placementGroups": [{"id": "pg-1", "name": "racks", "strategy": "spread"}],
    })
}

fn with_everything() -> Value {
    json!({
        "instanceProfile": null,
        "role": "node",
        "capacityReservationSelectorTerms": [{"id": "cr-1"}],
        "placementGroupSelector": {"name": "racks"},
        "blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"snapshotID": "snap-1"}}],
    })
}

async fn take_snapshot(account: &Account) {
    let fetched = snapshot::fetch(&account.clients().await, None, &Progress::hidden()).await.unwrap();
    assert_eq!(fetched.warnings, [""; 0]);
}

/// Checks that no call was denied, and gives the policy's actions that were never called.
fn unused(account: &Account, policy: &Value) -> Vec<String> {
    let calls = account.get("calls");
    assert_eq!(calls.iter().find(|it| it["status"] == 403), None);
    let seen = BTreeSet::from_iter(
        calls.iter().map(|it| format!("{}:{}", it["service"], it["action"]).replace('"', "")),
    );
    let listed = |it: &Value| it["Action"].as_array().cloned().unwrap_or_else(|| vec![it["Action"].clone()]);
    let allowed = policy["Statement"].as_array().unwrap().iter().flat_map(listed);
    let allowed = BTreeSet::from_iter(allowed.map(|it| it.as_str().unwrap().to_owned()));
    assert!(seen.is_subset(&allowed), "{:?}", seen.difference(&allowed));
    allowed.difference(&seen).cloned().collect()
}

#[tokio::test]
async fn the_advise_policy_is_exactly_what_advice_needs() {
    let policy = policy(ADVISE, "aws-cn", "cn-north-1");
    let account = account! {"scenario": scenario("cn-north-1"), "policy": policy};
    take_snapshot(&account).await;
    ready(&account.cloud_of("demo", Access::ReadOnly).await, with_everything()).await;
    assert_eq!(unused(&account, &policy), [""; 0]);
}

async fn provision(cloud: &Cloud, region: &str) {
    let class = ready(cloud, with_everything()).await;
    for capacity_type in CapacityType::ALL {
        let reservation_id = (capacity_type == CapacityType::Reserved).then(|| "cr-1".into());
        let overrides = vec![Override { reservation_id, ..offer("m5.large", &format!("{region}a"), 29) }];
        let order = Order { capacity_type, overrides, ..order(&class, capacity_type.as_str()) };
        let id = instance(outcome(cloud, &order).await).id;
        assert_eq!(cloud.tag(&id, "node", &order.claim).await, Ok(true));
        assert_eq!(cloud.instances().await.unwrap().len(), 1);
        assert_eq!(cloud.terminate(&id, SystemTime::now()).await, Ok(Termination::Gone));
    }
    assert_eq!(cloud.collect_templates(Duration::ZERO).await, Ok(4));
    cloud.release(&class).await.unwrap();
}

#[tokio::test]
async fn the_provision_policy_is_exactly_what_provisioning_needs_in_each_partition() {
    let mut account = account! {};
    for (partition, region) in [("aws", REGION), ("aws-us-gov", "us-gov-east-1"), ("aws-cn", "cn-north-1")] {
        let policy = policy(PROVISION, partition, region);
        account.start_over(json!({"scenario": scenario(region), "policy": policy}));
        let cloud = account.cloud().await;
        provision(&cloud, region).await;
        account.send("POST", "queues/demo", json!({"messages": ["not JSON"]}));
        let url = cloud.queue_url("demo").await.unwrap();
        cloud.acknowledge(&url, &cloud.receive(&url).await.unwrap()[0]).await.unwrap();
        assert_eq!(account.get("queues/demo").len(), 0);
        if partition == "aws-cn" {
            take_snapshot(&account).await;
            // AWS checks these two within other calls, as the local AWS does.
            assert_eq!(unused(&account, &policy), ["iam:PassRole", "iam:TagInstanceProfile"]);
        }
    }
}

#[tokio::test]
async fn the_provision_policy_stops_at_its_cluster_and_its_role() {
    let account = account! {};
    let neighbour = account.cloud_of("demo-2", Access::Manage).await;
    let theirs = ready(&neighbour, json!({})).await;
    let id = instance(outcome(&neighbour, &order(&theirs, "a")).await).id;
    account.set(json!({"policy": policy(PROVISION, "aws", REGION)}));
    assert!(neighbour.terminate(&id, SystemTime::now()).await.unwrap_err().is_denied());
    assert!(neighbour.tag(&id, "node", "a").await.unwrap_err().is_denied());
    assert!(neighbour.collect_templates(Duration::ZERO).await.unwrap_err().is_denied());
    let admin =
        resolved(&account.cloud().await, class(json!({"instanceProfile": null, "role": "admin"}))).await;
    assert_has(&condition(&admin, "Ready"), "iam:PassRole");
}

#[tokio::test]
async fn validation_names_the_action_that_a_policy_lacks() {
    let account = account! {};
    for (action, reason) in [
        ("ec2:CreateLaunchTemplate", "CreateLaunchTemplateAuthCheckFailed"),
        ("ec2:CreateFleet", "CreateFleetAuthCheckFailed"),
        ("ec2:RunInstances", "AuthCheckFailed"),
        ("eks:DescribeCluster", "ClusterUnknown"),
    ] {
        account.set(json!({"policy": policy(&PROVISION.replace(action, "none:None"), "aws", REGION)}));
        let ready = condition(&resolved(&account.cloud().await, class(json!({}))).await, "Ready");
        assert!(ready.starts_with("False") && ready.contains(reason) && ready.contains(action), "{ready}");
    }
    assert_eq!(account.get("instances").len(), 0);
}
