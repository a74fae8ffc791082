//! Listing, tagging and terminating, which touch only this cluster's instances.

use std::time::{Duration, SystemTime};

use dryfit_controller::aws::{Termination, instance_id};
use serde_json::{Value, json};

use crate::account::*;

fn tags(cluster: &str) -> Value {
    json!({"eks:eks-cluster-name": cluster, "karpenter.sh/nodepool": "general", "karpenter.k8s.aws/ec2nodeclass": "default"})
}

fn plant(account: &Account, tags: Value) -> String {
    let reply = account.send("POST", "instances", json!({"type": "m5.large", "zone": A, "tags": tags}));
    reply["id"].as_str().unwrap().into()
}

#[tokio::test]
async fn an_instance_that_lacks_any_of_the_clusters_tags_is_never_touched() {
    let account = account! {"pageSize": 2};
    let mut strangers = vec![plant(&account, json!({})), plant(&account, tags("demo-2"))];
    for key in tags("demo").as_object().unwrap().keys() {
        let mut tags = tags("demo");
        tags.as_object_mut().unwrap().remove(key);
        strangers.push(plant(&account, tags));
    }
    let ours = [(); 5].map(|()| plant(&account, tags("demo")));
    let cloud = account.cloud().await;
    assert_eq!(Vec::from_iter(cloud.instances().await.unwrap().into_iter().map(|it| it.id)), ours);
    for id in &strangers {
        assert_eq!(cloud.instance(id).await, Ok(None));
        assert_eq!(cloud.tag(id, "node", "claim").await, Ok(false));
        assert_eq!(cloud.terminate(id, SystemTime::UNIX_EPOCH).await, Ok(Termination::Foreign));
    }
    // EC2's filters would read this name as a wildcard.
    let wild = account.cloud_of("demo*", dryfit_controller::aws::Access::Manage).await;
    assert_eq!(wild.instances().await, Ok(vec![]));
    assert!(account.get("calls").iter().all(|it| it["action"] == "DescribeInstances"));
}

#[tokio::test]
async fn an_instance_is_gone_only_once_ec2_says_so() {
    let account = account! {"visibilitySeconds": 3600, "shutdownSeconds": 3600};
    let (id, cloud, now) = (plant(&account, tags("demo")), account.cloud().await, SystemTime::now());
    assert_eq!(cloud.terminate(&id, now).await, Ok(Termination::Pending));
    account.set(json!({"visibilitySeconds": 0}));
    account.fault(json!({"kind": "error", "action": "TerminateInstances", "code": "InvalidInstanceID.NotFound", "status": 400}));
    for state in ["running", "shutting-down", "shutting-down"] {
        assert_eq!(cloud.terminate(&id, now).await, Ok(Termination::Pending));
        assert_eq!(account.get("instances")[0]["state"], state);
    }
    assert!(cloud.instances().await.unwrap()[0].shutting_down);
    account.set(json!({"shutdownSeconds": 0}));
    assert_eq!(cloud.terminate(&id, now).await, Ok(Termination::Gone));
    assert_eq!((cloud.instances().await, account.calls("TerminateInstances").len()), (Ok(vec![]), 2));
    assert_eq!(cloud.terminate("i-0old", now - Duration::from_secs(301)).await, Ok(Termination::Gone));
}

#[tokio::test]
async fn a_name_is_added_only_where_there_is_none() {
    let account = account! {};
    let mut named = tags("demo");
    named["Name"] = json!("mine");
    let (ids, cloud) = ([plant(&account, tags("demo")), plant(&account, named)], account.cloud().await);
    for id in ids.iter().chain(&ids) {
        assert_eq!(cloud.tag(id, "node", "claim").await, Ok(true));
    }
    let names = Vec::from_iter(account.get("instances").into_iter().map(|it| it["tags"]["Name"].clone()));
    assert_eq!((json!(names), account.calls("CreateTags").len()), (json!(["node", "mine"]), 2));
}

#[tokio::test]
async fn lookups_at_one_time_share_calls_and_survive_a_cancelled_one() {
    let account = account! {};
    let (id, cloud) = (plant(&account, tags("demo")), account.cloud().await);
    let ids = Vec::from_iter((0..300).map(|number| format!("i-0{number}")).chain([id.clone()]));
    let found = futures::future::try_join_all(ids.iter().map(|id| cloud.instance(id))).await.unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(Option::is_some)),
        Vec::from_iter(ids.iter().map(|it| *it == id))
    );
    assert!(account.calls("DescribeInstances").len() <= 5);

    // The first asks alone; the second asks for the third too, and is cancelled meanwhile.
    account.fault(json!({"kind": "hold-before", "action": "DescribeInstances", "skip": 1}));
    let cancelled = async {
        tokio::select! {
            biased;
            _ = cloud.instance(&id) => panic!("it was not held"),
            () = account.until_held() => {}
        }
    };
    let (first, (), third) = tokio::join!(biased; cloud.instance(&id), cancelled, cloud.instance(&id));
    assert!(first.unwrap().is_some() && third.unwrap().is_some());
}

#[test]
fn only_an_aws_provider_id_names_an_instance() {
    assert_eq!(instance_id("aws:///eu-west-1a/i-0abc"), Some("i-0abc"));
    for other in
        ["", "kind://docker/i-0abc", "aws:///eu-west-1a/fargate-1", "aws:///eu-west-1a/i-*", "aws:///a/i-"]
    {
        assert_eq!(instance_id(other), None, "{other}");
    }
}
