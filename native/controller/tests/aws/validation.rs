//! Trying a class out with dry runs.

use std::time::Duration;

use dryfit_controller::aws::{Access, Cloud, Options};
use serde_json::json;

use crate::account::*;

#[tokio::test]
async fn a_class_waits_until_ec2_knows_its_new_profile() {
    let account = account! {"lateProfiles": true};
    let cloud = account.cloud().await;
    let class = resolved(&cloud, class(json!({"instanceProfile": null, "role": "node"}))).await;
    assert_has(&condition(&class, "Ready"), "Unknown InvalidParameterValue");
    account.set(json!({"lateProfiles": false}));
    assert!(resolved(&cloud, class).await.is_ready());
}

#[tokio::test]
async fn the_standard_image_is_tried_and_a_missing_template_proves_nothing() {
    let account = account! {};
    let cloud = account.cloud().await;
    let amis = ready(&cloud, json!({})).await.status.unwrap().amis;
    let tried = amis.iter().find(|it| account.get("templates")[0]["data"]["ImageId"] == it.id).unwrap();
    assert!(tried.requirements.iter().all(|it| it.operator != "Exists"), "{tried:?}");

    assert_eq!(account.cloud().await.collect_templates(Duration::ZERO).await, Ok(1));
    // Another selector calls for a new verdict, from the same template.
    let class = resolved(&cloud, class(json!({"subnetSelectorTerms": [{"tags": {"other": "*"}}]}))).await;
    assert_has(&condition(&class, "Ready"), "Unknown InvalidLaunchTemplateNameNotFoundException");
    assert!(resolved(&cloud, class).await.is_ready());
}

#[tokio::test]
async fn without_dry_runs_only_the_spec_is_checked() {
    let account = account! {};
    let clients = account.clients_with(&Options { disable_dry_run: true, ..account.options() }).await;
    let cloud = Cloud::new(clients, cluster("demo"), Access::Manage);
    ready(&cloud, json!({"instanceProfile": "unknown"})).await;
    assert!(
        account.get("calls").iter().all(|it| it["dryRun"] == false) && account.get("templates").is_empty()
    );
    assert!(!resolved(&cloud, class(json!({"role": "node"}))).await.is_ready());
}
