//! The steps from the running nodes to the cheapest packing of all their pods.

use dryfit_engine::live::{Command, Moment, Situation};
use dryfit_engine::report::Method;
use dryfit_engine::{Cheapest, Options, Packing};

use crate::disruption_live::situation;
use crate::running::*;
use crate::support::*;

const LARGE: &str = "m5.4xlarge";
const SMALL: &str = "c5.2xlarge";

fn cheapest(options: &mut Options) {
    options.packing = Packing::Cheapest;
}

fn pool(disruption: &str) -> String {
    general(&format!("budgets: [{{nodes: '1'}}], {disruption}")).replace(SIZES, &format!("{LARGE}, {SMALL}"))
}

/// A large node holds 8 of these pods, and a small one 4 for less than half the price.
fn node(name: &str, instance_type: &str, pods: usize) -> String {
    let pods = (0..pods).map(|at| bound_pod(&format!("{name}-{at}"), name, "", "cpu: 1800m"));
    [member(name, instance_type)].into_iter().chain(pods).collect::<Vec<_>>().join("---\n")
}

fn live(documents: &[&str]) -> Situation {
    let mut situation = situation(documents);
    situation.settings.cheapest = Some(Cheapest::default());
    situation
}

#[test]
fn a_step_launches_room_that_a_later_one_fills() {
    let text = [&*pool(""), &node("a", LARGE, 6), &node("b", LARGE, 6)];
    assert_eq!(preview(&text).report.summary.hourly_cost_after, 1.108);
    let run = preview_with(&text, NOW, cheapest);
    assert_eq!(run.steps(), ["repack a > c5.2xlarge c5.2xlarge", "repack b > c5.2xlarge"]);
    assert_eq!(run.report.summary.hourly_cost_after, 1.02);
    assert_eq!(
        run.report.actions[0].message.split(" No controller").next().unwrap(),
        "Step 1 of 2 towards the cheapest packing removes a. \
         It moves 6 pods, and launches 2 new on-demand c5.2xlarge for these and later ones."
    );
}

#[test]
fn there_is_no_route_where_karpenter_does_as_well() {
    let run = preview_with(&[&pool(""), &node("a", LARGE, 2), &node("b", LARGE, 2)], NOW, cheapest);
    assert!(run.report.actions.iter().all(|it| it.method != Method::Repack), "{:?}", run.steps());
    assert_eq!(run.report.summary.hourly_cost_after, 0.34);
}

#[test]
fn a_route_must_beat_what_karpenter_saves_on_spot_nodes_too() {
    let pool = general("").replace("[on-demand]", "[on-demand, spot]");
    let spot = |name| member(name, "m5.2xlarge").replace("on-demand", "spot");
    let nodes = [member("a", "m5.large"), member("b", "m5.large"), spot("c"), spot("d")].join("---\n");
    let pods = ["a", "b", "c", "d"].map(|it| resident(it, "300m", "")).join("---\n");
    let (own, run) = (preview(&[&pool, &nodes, &pods]), preview_with(&[&pool, &nodes, &pods], NOW, cheapest));
    assert_eq!(run.steps(), ["multi-node c d a b > m5.large"]);
    assert_eq!(run.report.summary, own.report.summary);
}

#[test]
fn a_pod_that_fits_nowhere_holds_up_no_route() {
    let limited = pool("").replace("disruption: {", "limits: {cpu: '1000'}, disruption: {");
    let huge = deployment("huge", 1, "cpu: 500", "");
    let run = preview_with(&[&limited, &node("a", LARGE, 6), &node("b", LARGE, 6), &huge], NOW, cheapest);
    assert!(run.report.actions[0].message.starts_with("Step 1 of 2"), "{:?}", run.steps());
}

#[test]
fn a_protected_node_stays_and_lends_its_room() {
    let held = node("c", LARGE, 3) + "---\n" + &resident("c", "1800m", PROTECTED);
    let run = preview_with(&[&pool(""), &node("a", LARGE, 8), &node("b", LARGE, 8), &held], NOW, cheapest);
    assert_eq!(run.report.summary.hourly_cost_after, 1.788);
    assert_eq!(run.codes("c")[0], "do-not-disrupt");
}

#[test]
fn no_step_takes_a_pool_past_its_limit() {
    let nodes = [node("a", LARGE, 5), node("b", LARGE, 5), node("c", LARGE, 5)].join("---\n");
    let most_nodes = |pool: &str| {
        let actions = preview_with(&[pool, &nodes], NOW, cheapest).report.actions;
        let counts = actions.iter().scan(3, |count, it| {
            *count = *count + it.replacements.len() - it.nodes.len();
            Some(*count)
        });
        counts.max()
    };
    assert_eq!(most_nodes(&pool("")), Some(5));
    let limited = pool("").replace("disruption: {", "limits: {nodes: '4'}, disruption: {");
    assert_eq!(most_nodes(&limited), Some(4));
}

/// The first step, and the moment after it, in which `x` and `w` are its new nodes.
fn after_the_first_step() -> (Command, Moment) {
    let (start, mut moment) =
        (live(&[&pool(""), &node("a", LARGE, 6), &node("b", LARGE, 6)]), Moment::at(now()));
    let first = start.validate(&moment, &start.disruption(&moment).unwrap()).unwrap();
    moment.route = first.route.clone().unwrap().with_launched(&["claim-x".into(), "claim-w".into()]);
    (first, moment)
}

/// kube-scheduler has left one of the new nodes empty.
fn midway() -> String {
    [node("b", LARGE, 8), node("x", SMALL, 4), node("w", SMALL, 0)].join("---\n")
}

#[test]
fn a_controller_is_led_from_step_to_step() {
    let (first, moment) = after_the_first_step();
    assert_eq!((&first.nodes[..], first.replacements.len()), (&["a".into()][..], 2));
    assert!(first.replacements.iter().all(|it| it.instance_types == [SMALL]));

    let midway = live(&[&pool(""), &midway()]);
    assert_eq!(midway.disruption(&Moment::at(now())).unwrap().method, Method::Emptiness);
    let second = midway.disruption(&moment).unwrap();
    assert_eq!((&second.nodes[..], second.replacements.len()), (&["b".into()][..], 1));
    assert!(second.message.starts_with("Step 2 of 2"), "{}", second.message);
}

#[test]
fn a_route_waits_for_the_step_before_and_for_consolidate_after() {
    let (_, mut moment) = after_the_first_step();
    let stirred = midway().replace("nodeName: b, }", &format!("nodeName: b, lastPodEventTime: '{NOW}'}}"));
    assert!(live(&[&pool("consolidateAfter: 1m"), &stirred]).disruption(&moment).is_none());
    moment.removing.insert("claim-a".into());
    assert!(live(&[&pool(""), &node("a", LARGE, 0), &midway()]).disruption(&moment).is_none());
}

#[test]
fn a_step_that_no_longer_holds_ends_the_route() {
    let (first, moment) = after_the_first_step();
    let protected = midway() + "---\n" + &resident("b", "100m", PROTECTED);
    let next = live(&[&pool(""), &protected]).disruption(&moment).unwrap();
    assert_eq!((next.method, &next.nodes[..]), (Method::Emptiness, &["w".into()][..]));

    let narrowed = pool("").replace(SMALL, "m5.8xlarge");
    let start = live(&[&narrowed, &node("a", LARGE, 6), &node("b", LARGE, 6)]);
    assert!(start.validate(&Moment::at(now()), &first).is_err());
}
