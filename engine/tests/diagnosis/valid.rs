//! Ordinary configurations, written by a model after those in Karpenter's documentation, get no complaint.

use dryfit_engine::Effort;

use crate::layout;
use crate::random::Random;
use crate::scenario::{HOME, Scenario};
use crate::support::{CONFIGURATIONS, complaints, in_parallel, plan};

fn assert_no_complaint(texts: &[(&String, String)]) {
    let wrong = in_parallel(texts, |(name, text)| {
        let plan = plan(text, HOME, Effort::None);
        let mut wrong: Vec<String> =
            complaints(&plan).map(|it| format!("{name}: {}: {}", it.code, it.message)).collect();
        if plan.summary.scheduled != plan.summary.pods {
            wrong
                .push(format!("{name}: {} of {} pods are placed", plan.summary.scheduled, plan.summary.pods));
        }
        wrong
    });
    assert!(wrong.iter().all(Vec::is_empty), "\n{}", wrong.concat().join("\n"));
}

#[test]
fn valid_configurations_get_no_error_or_warning() {
    assert!(CONFIGURATIONS.len() >= 45);
    assert_no_complaint(&Vec::from_iter(CONFIGURATIONS.iter().map(|(name, text)| (name, text.clone()))));
}

#[test]
fn nor_do_they_under_other_names_and_layouts() {
    let rewritten = CONFIGURATIONS.iter().zip(0..).map(|((name, text), seed)| {
        let (random, mut scenario) = (Random::new(seed), Scenario::parse(text));
        scenario.rename(&random);
        (name, layout::write(&scenario.objects, &random).text)
    });
    assert_no_complaint(&Vec::from_iter(rewritten));
}
