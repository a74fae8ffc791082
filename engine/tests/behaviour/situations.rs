//! The controller's interface: what is on its way is counted, so no pod gets two nodes.

use dryfit_engine::live::{NoFleet, Object, Pipeline, Request, Settings, Situation, Unavailable};
use dryfit_engine::report::Claim;

use crate::support::*;

/// With a class that has subnets in two zones.
fn situation(documents: &[&str]) -> Situation {
    let class = class("amiSelectorTerms: [{alias: al2023@latest}]")
        + "status: {subnets: [{id: subnet-a, zone: us-east-2a}, {id: subnet-b, zone: us-east-2b}],\n  \
           amis: [{id: ami-0, requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]}\n";
    Situation {
        objects: documents.iter().chain([&&*class]).map(|it| Object::read(it).unwrap()).collect(),
        catalog: catalog("us-east-2"),
        settings: Settings { corrected: true, ..Settings::default() },
        account: Default::default(),
    }
}

fn unseen(name: &str, cpu: &str) -> String {
    let spec = format!("spec: {{containers: [{{name: main, resources: {{requests: {{cpu: {cpu}}}}}}}]}}");
    object("v1", "Pod", name, &spec)
}

fn refused(name: &str, cpu: &str) -> String {
    unseen(name, cpu)
        + "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}\n"
}

fn request(claim: &Claim) -> Request {
    Request {
        node_class: "default".into(),
        labels: claim.labels.clone(),
        requirements: claim.requirements.clone(),
        requests: claim.requests.clone(),
    }
}

/// The pods of each new claim.
fn planned(situation: &Situation, pipeline: &Pipeline) -> Vec<Vec<String>> {
    situation.pass(pipeline).claims.into_iter().map(|it| it.pods).collect()
}

#[test]
fn only_a_pod_that_was_turned_down_and_preempts_nobody_gets_a_claim() {
    let preempting = refused("vip", "1").replace("status: {c", "status: {nominatedNodeName: old, c");
    let situation =
        situation(&[&pool("a", "m5.large"), &refused("web", "1"), &unseen("new", "1"), &preempting]);
    assert_eq!(planned(&situation, &Pipeline::default()), [["default/web"]]);
}

#[test]
fn a_claim_with_no_instance_yet_has_room_and_counts_toward_limits() {
    let limited = pool_with("a", &[ON_DEMAND, &is_in(TYPE, "m5.large")], "", "limits: {cpu: 2}");
    let first = situation(&[&limited, &refused("web", "1")]).pass(&Pipeline::default());
    let pipeline =
        Pipeline { launching: vec![("a-1".into(), request(&first.claims[0]))], ..Pipeline::default() };
    let second = situation(&[&limited, &refused("web", "1"), &refused("late", "950m")]).pass(&pipeline);
    assert_eq!((second.claims.len(), second.failed), (0, vec!["default/late".to_owned()]));
}

#[test]
fn nominated_pods_are_not_packed_again() {
    // They fit on two nodes as 900 + 500 + 500 and 700 + 600 + 600, but not largest first.
    let sizes = [("a", "900m"), ("b", "500m"), ("c", "500m"), ("d", "700m"), ("e", "600m"), ("f", "600m")];
    let documents: Vec<String> =
        sizes.iter().map(|(name, cpu)| refused(name, cpu)).chain([pool("a", "m5.large")]).collect();
    let situation = situation(&documents.iter().map(String::as_str).collect::<Vec<_>>());
    let request = request(&situation.pass(&Pipeline::default()).claims[0]);
    let launching = ["one", "two"].map(|name| (name.to_owned(), request.clone())).into();
    let mut pipeline = Pipeline { launching, ..Pipeline::default() };
    assert_eq!(planned(&situation, &pipeline).len(), 1);
    let homes = sizes.iter().zip(["one", "one", "one", "two", "two", "two"]);
    pipeline.nominations = homes.map(|((pod, _), claim)| (format!("default/{pod}"), claim.into())).collect();
    assert_eq!(planned(&situation, &pipeline).len(), 0);
}

#[test]
fn a_claim_stands_for_its_node_until_that_is_registered() {
    let id = "providerID: 'aws:///us-east-2a/i-0'";
    let claim = format!(
        "apiVersion: karpenter.sh/v1\nkind: NodeClaim\nmetadata: {{name: a-1, labels: {{karpenter.sh/nodepool: a, team: shop}}}}\n\
         spec: {{}}\nstatus: {{{id}, allocatable: {{cpu: 2, pods: 9}}}}\n"
    );
    let node = node("bare", "us-east-2a", "", id);
    let pod = refused("web", "1").replace("spec: {", "spec: {nodeSelector: {team: shop}, ");
    let decision = situation(&[&pool("a", "m5.large"), &claim, &node, &pod]).pass(&Pipeline::default());
    assert_eq!((decision.claims.len(), decision.failed.len()), (0, 0));
}

#[test]
fn a_fleet_leaves_out_what_just_failed() {
    let mut situation = situation(&[&pool("a", "m5.large"), &refused("web", "1")]);
    let request = request(&situation.pass(&Pipeline::default()).claims[0]);
    let mut zones_without = |zone: &str| {
        situation.account.unavailable.push(Unavailable { zone: Some(zone.into()), ..Unavailable::default() });
        let fleet = situation.market().fleet(&request);
        fleet.map(|it| it.overrides.into_iter().map(|it| it.zone).collect::<Vec<_>>())
    };
    assert_eq!(zones_without("us-east-2a"), Ok(vec!["us-east-2b".to_owned()]));
    assert_eq!(zones_without("us-east-2b"), Err(NoFleet::NoOffering));
    assert_eq!(situation.pass(&Pipeline::default()).failed, ["default/web"]);
}

#[test]
fn advice_predicts_karpenters_faults_unless_corrected() {
    let labels: Vec<String> = (0..100).map(|at| format!("example.com/label-{at}: x")).collect();
    let template = format!("template: {{metadata: {{labels: {{{}}}}}, ", labels.join(", "));
    let mut situation =
        situation(&[&pool("a", "m5.large").replace("template: {", &template), &refused("web", "1")]);
    assert_eq!(situation.advice().unwrap().stranded.len(), 0);
    situation.settings.corrected = false;
    let stranded = situation.advice().unwrap().stranded.remove(0);
    assert_eq!((&*stranded.finding.code, stranded.pods), ("claim-over-cap", vec!["default/web".to_owned()]));
}
