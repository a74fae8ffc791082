//! No second instance for a claim, whatever happens between the calls.

use std::collections::BTreeSet;

use dryfit_controller::aws::{Attempt, Cloud, Order, Outcome};
use serde_json::{Value, json};

use crate::account::*;

fn stored(attempt: &Attempt) -> Attempt {
    attempt.to_string().parse().unwrap()
}

#[tokio::test]
async fn a_lost_reply_or_throttling_is_retried_within_the_call() {
    let account = account! {"visibilitySeconds": 3600};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    account.fault(json!({"kind": "lose-reply", "action": "CreateLaunchTemplate"}));
    account.fault(json!({"kind": "lose-reply", "action": "CreateFleet"}));
    account.fault(json!({"kind": "throttle", "action": "CreateFleet"}));
    let Outcome::Launched { instance, unavailable } = outcome(&cloud, &order(&class, "a")).await else {
        panic!()
    };
    assert_eq!((account.calls("CreateFleet").len(), unavailable), (3, vec![]));
    assert_eq!(Vec::from_iter(account.get("instances").iter().map(|it| &it["id"])), [&instance.id]);
}

#[tokio::test]
async fn a_new_leader_learns_of_an_unseen_instance_from_the_stored_request() {
    let account = account! {"visibilitySeconds": 3600};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let attempt = cloud.prepare(&order(&class, "a"), None).await.unwrap();
    account.fault(json!({"kind": "lose-reply", "action": "CreateFleet", "times": ATTEMPTS}));
    assert!(cloud.launch(&attempt).await.unwrap_err().is_transient());

    // By now the engine would choose otherwise.
    let (leader, mut changed) = (account.cloud().await, order(&class, "a"));
    changed.overrides.drain(..2);
    let resumed = leader.prepare(&changed, Some(&stored(&attempt))).await.unwrap();
    assert_eq!(instance(leader.launch(&resumed).await.unwrap()).instance_type, "m5.large");
    assert_eq!(account.get("instances").len(), 1);
}

#[tokio::test]
async fn a_reply_with_no_instance_and_no_error_does_not_free_the_token() {
    let account = account! {"visibilitySeconds": 3600, "bareRepeats": true};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let (order, mut claim) = (order(&class, "a"), None);
    account.fault(json!({"kind": "lose-reply", "action": "CreateFleet"}));
    for _ in 0..2 {
        assert_eq!(reconcile(&cloud, &order, &mut claim).await, None);
    }
    account.set(json!({"visibilitySeconds": 0}));
    let found = reconcile(&cloud, &order, &mut claim).await.unwrap();
    assert_eq!(Vec::from_iter(account.get("instances").iter().map(|it| &it["id"])), [&found]);
}

#[tokio::test]
async fn an_old_leaders_delayed_request_launches_nothing_more() {
    let account = account! {};
    let (old, new) = (account.cloud().await, account.cloud().await);
    let class = ready(&old, json!({})).await;
    let attempt = old.prepare(&order(&class, "a"), None).await.unwrap();
    account.fault(json!({"kind": "hold-before", "action": "CreateFleet"}));
    let (late, first) = tokio::join!(old.launch(&attempt), async {
        account.until_held().await;
        let outcome = new.launch(&stored(&attempt)).await;
        account.mend();
        outcome
    });
    assert_eq!(instance(late.unwrap()).id, instance(first.unwrap()).id);
    assert_eq!(account.get("instances").len(), 1);
}

#[tokio::test]
async fn a_refusal_of_the_call_does_not_free_a_token_that_may_have_launched() {
    let account = account! {"visibilitySeconds": 3600};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    account.fault(json!({"kind": "lose-reply", "action": "CreateFleet"}));
    account.deny("CreateFleet");
    let Outcome::Refused { reason, next, .. } = outcome(&cloud, &order(&class, "a")).await else { panic!() };
    assert_eq!(reason, "UnauthorizedOperation");
    account.mend();

    let mut changed = order(&class, "a");
    changed.overrides.drain(..2);
    let attempt = cloud.prepare(&changed, Some(&stored(&next))).await.unwrap();
    assert_eq!(instance(cloud.launch(&attempt).await.unwrap()).instance_type, "m5.large");

    // With the annotation lost, only the instance's tag can tell.
    let attempt = cloud.prepare(&changed, None).await.unwrap();
    assert!(cloud.launch(&attempt).await.unwrap_err().is("IdempotentParameterMismatch"));
    account.set(json!({"visibilitySeconds": 0}));
    assert_eq!(instance(cloud.launch(&attempt).await.unwrap()).instance_type, "m5.large");
    assert_eq!(account.get("instances").len(), 1);
}

#[tokio::test]
async fn a_token_that_was_spent_unseen_does_not_strand_the_claim() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    account.set(json!({"instanceProfiles": []}));
    let (mut order, mut claim) = (order(&class, "a"), None);
    account.fault(json!({"kind": "lose-reply", "action": "CreateFleet"}));
    account.deny("CreateFleet");
    assert_eq!(reconcile(&cloud, &order, &mut claim).await, None);
    account.mend();
    account.set(json!({"instanceProfiles": ["nodes"]}));
    order.overrides.reverse();
    assert_eq!(reconcile(&cloud, &order, &mut claim).await, None);
    assert!(reconcile(&cloud, &order, &mut claim).await.is_some());
}

#[tokio::test]
async fn an_attempt_copied_from_another_claim_is_not_used() {
    let account = account! {};
    let cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let theirs = cloud.prepare(&order(&class, "a"), None).await.unwrap();
    let ours = cloud.prepare(&order(&class, "b"), Some(&theirs)).await.unwrap();
    assert_eq!(instance(cloud.launch(&ours).await.unwrap()).claim.as_deref(), Some("b"));
}

/// One pass over a claim, whose annotation is `claim`. Gives the instance once it is known.
async fn reconcile(cloud: &Cloud, order: &Order<'_>, claim: &mut Option<String>) -> Option<String> {
    let previous = claim.as_ref().map(|text| text.parse().unwrap());
    let attempt = cloud.prepare(order, previous.as_ref()).await.ok()?;
    *claim = Some(attempt.to_string());
    match cloud.launch(&attempt).await.ok()? {
        Outcome::Launched { instance, .. } => return Some(instance.id),
        Outcome::Refused { next, .. } => *claim = Some(next.to_string()),
        Outcome::NoCapacity { message, .. } => panic!("{message}"),
    }
    None
}

#[tokio::test]
async fn seeded_faults_and_kills_leave_one_instance_for_each_claim() {
    const SEEDS: u64 = 50;
    let account = account! {};
    let mut cloud = account.cloud().await;
    let class = ready(&cloud, json!({})).await;
    let mut known = BTreeSet::new();
    for seed in 0..SEEDS {
        let (mut random, mut claim) = (fastrand::Rng::with_seed(seed), None);
        let mut order = order(&class, &seed.to_string());
        account.set(json!({"visibilitySeconds": 3600}));
        for _ in 0..3 {
            random.shuffle(&mut order.overrides);
            account
                .set(json!({"instanceProfiles": if random.u8(..4) == 0 { vec![] } else { vec!["nodes"] }}));
            let mut fault = random
                .choice([
                    json!({"kind": "lose-reply", "times": ATTEMPTS}),
                    json!({"kind": "throttle", "times": ATTEMPTS}),
                    json!({"kind": "error", "code": "UnauthorizedOperation", "status": 403}),
                    json!({"kind": "hold-before"}),
                    json!({"kind": "hold-after"}),
                ])
                .unwrap();
            fault["action"] = json!("CreateFleet");
            account.fault(fault);
            // A held call is a kill: its reply is never read. Nor is a success written down.
            let killed = tokio::select! {
                _ = reconcile(&cloud, &order, &mut claim) => false,
                () = account.until_held() => true,
            };
            account.mend();
            if killed {
                cloud = account.cloud().await;
            }
        }
        account.set(json!({"visibilitySeconds": 0, "instanceProfiles": ["nodes"]}));
        let mut found = None;
        for _ in 0..3 {
            found = found.or(reconcile(&cloud, &order, &mut claim).await);
        }
        known.insert(found.unwrap_or_else(|| panic!("seed {seed} never launched")));
    }
    let running =
        BTreeSet::from_iter(account.get("instances").iter().map(|it| it["id"].as_str().unwrap().to_owned()));
    assert_eq!((&running, running.len() as u64), (&known, SEEDS));
    let codes = Vec::from_iter(account.calls("CreateFleet").into_iter().map(|it| it["code"].clone()));
    assert!(codes.contains(&Value::from("IdempotentParameterMismatch")), "no seed reached a mismatch");
}
