//! The same code against moto's own EC2, which was not written with dryfit in mind.

use std::time::{Duration, SystemTime};

use dryfit_controller::aws::Termination;
use dryfit_controller::snapshot::{self, Progress};
use dryfit_engine::catalog::{Catalog, InstanceType};
use serde_json::json;

use crate::account::*;

/// One test, since moto's EC2 takes seconds to load.
#[tokio::test]
async fn moto_takes_the_requests_and_its_recorded_types_read_as_the_shipped_ones() {
    let actions = "DescribeSubnets DescribeSecurityGroups CreateLaunchTemplate DescribeLaunchTemplates \
        DeleteLaunchTemplate CreateFleet DescribeInstances CreateTags TerminateInstances DescribeInstanceTypes";
    let account = account! {
        "leaveToMoto": Vec::from_iter(actions.split(' ')),
        "scenario": {"region": "us-east-1", "offerings": [{"available": false}, {"zone": "us-east-1a", "available": true}]},
    };
    let cloud = account.cloud().await;
    let terms = json!({"subnetSelectorTerms": [{"id": "subnet-*"}], "securityGroupSelectorTerms": [{"name": "default"}]});
    let class = ready(&cloud, terms).await;
    let mut order = order(&class, "a");
    order.overrides = vec![offer("m5.large", "us-east-1b", 29)];
    let id = instance(outcome(&cloud, &order).await).id;
    assert_eq!(cloud.tag(&id, "node", "a").await, Ok(true));
    let found = cloud.instances_of(&order.claim_uid).await.unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| (&it.id, &*it.instance_type, &*it.zone))),
        [(&id, "m5.large", "us-east-1b")]
    );
    cloud.terminate(&id, SystemTime::now()).await.unwrap();
    assert_eq!(cloud.terminate(&id, SystemTime::now()).await, Ok(Termination::Gone));
    assert_eq!(cloud.collect_templates(Duration::ZERO).await, Ok(2));

    let live = snapshot::fetch(&account.clients().await, None, &Progress::hidden()).await.unwrap().catalog;
    let shipped = Catalog::builtin("us-east-1").unwrap();
    let facts = |it: &InstanceType| InstanceType { offerings: Vec::new(), ..it.clone() };
    assert!(live.types.len() > 1000, "{}", live.types.len());
    for it in &live.types {
        assert_eq!(Some(facts(it)), shipped.instance_type(&it.name).map(facts));
    }
}
