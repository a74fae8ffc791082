//! The text of each command. After a deliberate change, run with `INSTA_UPDATE=always` and read the diff.

use insta::assert_snapshot;

use crate::{POOL, Run, dryfit, exposed, misspelt, piped, root, stuck, working};

fn case(name: &str, args: &str) -> String {
    Run::of(dryfit(args).arg("input.yaml").current_dir(root().join("tests/cases").join(name)), "").stdout
}

#[test]
fn plan_that_works() {
    assert_snapshot!(piped("plan --region us-west-2", &working()).stdout);
}

#[test]
fn plan_with_a_blocked_zone() {
    assert_snapshot!(case("spread-blocked-by-fargate-node", "plan"));
}

#[test]
fn plan_with_broken_yaml() {
    assert_snapshot!(
        piped("plan --region us-west-2", &format!("kind: Pod\nmetadata: a: b\n---\n{}", working())).stdout
    );
}

#[test]
fn explain_with_survivors() {
    assert_snapshot!(piped("explain --region us-west-2", &working()).stdout);
}

#[test]
fn explain_chosen_types() {
    assert_snapshot!(piped("explain --region us-west-2 --type m5.*2xlarge --type t3.nano", &stuck()).stdout);
}

#[test]
fn types_of_a_pool() {
    assert_snapshot!(piped("types - --region us-west-2", POOL).stdout);
}

#[test]
fn plan_with_a_fix() {
    assert_snapshot!(piped("plan --region us-west-2", &misspelt()).stdout);
}

#[test]
fn what_the_verdict_depends_on_is_right_under_it() {
    let text = piped("plan", &exposed()).stdout;
    let (verdict, rest) = text.split_once("\n\n").unwrap();
    assert!(verdict.contains("us-west-2c") && verdict.contains("fix:"), "{text}");
    assert!(!rest.contains("fix:"), "{text}");
}
