//! What a controller is told to remove, and whether that still holds after the wait.

use dryfit_engine::live::{Moment, Object, Pipeline, Settings, Situation};
use dryfit_engine::report::Method;

use crate::running::*;
use crate::support::*;

/// The documents go through the allow-list, as a watch's objects do.
pub fn situation(documents: &[&str]) -> Situation {
    let class = class("amiSelectorTerms: [{alias: al2023@latest}]")
        + "status: {subnets: [{id: subnet-a, zone: us-east-2a}]}\n";
    let text = [&[&*class], documents].concat().join("---\n");
    let objects = text.split("---\n").map(|it| Object::read(it).unwrap()).collect();
    let settings = Settings { corrected: true, ..Settings::default() };
    Situation { objects, catalog: catalog("us-east-2"), settings, account: Default::default() }
}

fn pending(cpu: &str) -> String {
    bound_pod("late", "none", "", &format!("cpu: {cpu}")).replace("nodeName: none, ", "")
        + "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}\n"
}

#[test]
fn a_replacement_is_a_claim_of_cheaper_types_only() {
    let situation = situation(&[&general(""), &member("a", "m5.2xlarge"), &resident("a", "1", "")]);
    let command = situation.disruption(&Moment::at(now())).unwrap();
    assert_eq!(
        (command.method, &command.claims[..], command.hourly_saving),
        (Method::SingleNode, &["claim-a".into()][..], 0.288)
    );
    assert_eq!(command.replacements[0].instance_types, ["m5.large", "m5.xlarge"]);
    assert_eq!(command.replacements[0].pods, ["default/on-a"]);
    assert!(command.waits() && situation.validate(&Moment::at(now()), &command).is_ok());
}

#[test]
fn validation_fails_on_what_changed_during_the_wait() {
    let (pool, node, moment) = (general(""), member("a", "m5.xlarge"), Moment::at(now()));
    let command = situation(&[&pool, &node, &resident("a", "1", "")]).disruption(&moment).unwrap();
    let refusal = |documents: &[&str]| situation(documents).validate(&moment, &command).unwrap_err();
    assert!(refusal(&[&pool, &node, &resident("a", "1", PROTECTED)]).contains("do-not-disrupt"));
    assert!(refusal(&[&pool, &node, &resident("a", "3", "")]).contains("is not below its own"));
    assert!(
        refusal(&[
            &pool,
            &node,
            &resident("a", "1", ""),
            &pod_budget("web", "maxUnavailable: 1", "disruptionsAllowed: 0")
        ])
        .contains("web")
    );
    assert!(
        refusal(&[&general("budgets: [{nodes: '0'}]"), &node, &resident("a", "1", "")]).contains("budget")
    );
    assert!(
        refusal(&[&pool, &node, &resident("a", "1", ""), &member("b", "m5.large")]).contains("from 1 to 0")
    );
    assert!(refusal(&[&pool]).contains("gone"));
}

#[test]
fn of_empty_nodes_those_that_still_are_go() {
    let (pool, a, b, moment) =
        (general(""), member("a", "m5.large"), member("b", "m5.large"), Moment::at(now()));
    let command = situation(&[&pool, &a, &b]).disruption(&moment).unwrap();
    assert_eq!(command.nodes, ["a", "b"]);
    assert_eq!(
        situation(&[&pool, &a, &b, &resident("a", "1", "")]).validate(&moment, &command).unwrap().nodes,
        ["b"]
    );
}

#[test]
fn a_nominated_node_stays_and_one_being_removed_uses_up_the_budget() {
    let (pool, a, b) = (general("budgets: [{nodes: '1'}]"), member("a", "m5.large"), member("b", "m5.large"));
    let next = |documents: &[&str], moment: &Moment| {
        situation(documents).disruption(moment).map(|it| it.nodes.join(" "))
    };
    let mut moment = Moment::at(now());
    assert_eq!(next(&[&pool, &a, &b, &pending("1")], &moment).unwrap(), "b");
    let marked = member_with("a", "m5.large", "conditions: [{type: DisruptionReason, status: 'True'}]");
    assert_eq!(next(&[&pool, &marked, &b], &moment), None);
    moment.nominated.insert("claim-a".into());
    assert_eq!(next(&[&pool, &a, &b], &moment).unwrap(), "b");
    moment.removing.insert("claim-a".into());
    assert_eq!(next(&[&pool, &a, &b], &moment), None);
}

#[test]
fn room_that_the_pods_of_a_leaving_node_need_is_not_given_away() {
    let marked = member_with("a", "m5.large", "conditions: [{type: DisruptionReason, status: 'True'}]");
    let leaving = [&*general(""), &marked, &resident("a", "1", "")].join("---\n");
    let verdicts = situation(&[&leaving, &member("b", "m5.large")]).verdicts(&Moment::at(now()));
    assert_eq!(verdicts.iter().map(|it| &*it.reasons[0].code).collect::<Vec<_>>(), ["deleting", "nominated"]);
    let decision = situation(&[&leaving]).pass(&Pipeline::default());
    assert_eq!((decision.claims.len(), decision.surplus.len()), (1, 0));
}

#[test]
fn no_pod_is_moved_onto_a_node_that_is_not_initialized() {
    let starting = member("b", "m5.xlarge").replace("initialized", "registered");
    let verdicts = situation(&[&general(""), &member("a", "m5.large"), &resident("a", "1", ""), &starting])
        .verdicts(&Moment::at(now()));
    assert_eq!(
        verdicts.iter().map(|it| &*it.reasons[0].code).collect::<Vec<_>>(),
        ["waits-for-node", "not-initialized"]
    );
}

#[test]
fn times_and_conditions_pass_the_allow_list() {
    let timed = resident("b", "1", &PROTECTED.replace("true", "1h"))
        + "status: {startTime: '2026-03-02T10:00:00Z'}\n";
    let fresh = member_with("a", "m5.large", &format!("lastPodEventTime: '{NOW}'"));
    let situation =
        situation(&[&general("consolidateAfter: 1m"), &fresh, &drifted("b", "m5.large", NOW), &timed]);
    let verdicts = situation.verdicts(&Moment::at(now()));
    assert_eq!(verdicts[0].reasons[0].code, "consolidate-after");
    assert_eq!(verdicts[1].command.as_ref().unwrap().method, Method::Drift);
    let plain = |start| Object::read(&format!("{}status: {{startTime: '{start}'}}", resident("a", "1", "")));
    assert_eq!(plain(NOW), plain("2020-01-01T00:00:00Z"));
}

#[test]
fn claims_drift_by_their_labels_and_expire_by_their_own_clock() {
    let pool = general("").replace(ON_DEMAND, &format!("{ON_DEMAND}, {{key: team, operator: Exists}}"));
    // As for the cap, its requirements leave out the key, which its labels have.
    let short = member("short", "m5.large").replace("labels: {", "labels: {team: a, ");
    let brief =
        short.replace("short", "brief").replace("requirements: []", "requirements: [], expireAfter: 24h");
    let aging = situation(&[&pool, &short, &brief, &member("teamless", "m5.large")]).aging(now());
    let drifted: Vec<_> = aging.drifted.iter().map(|it| (&*it.claim, it.reason)).collect();
    assert_eq!(drifted, [("claim-teamless", "RequirementsDrifted")]);
    assert_eq!(
        (aging.expired, aging.next_expiry),
        (vec!["claim-brief".into()], "2026-03-31T12:00:00Z".parse().ok())
    );
}
