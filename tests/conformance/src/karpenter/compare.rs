//! What sets dryfit's pass apart from those that Karpenter was seen to make.

use std::collections::BTreeSet;
use std::fmt::Debug;

use super::outcome::{Claim, Fleet, Outcome, Verdicts};
use super::prediction::Prediction;
use super::recording::Recording;

const CLAIM_CUT: usize = 600;
const FLEET_CUT: usize = 60;

pub fn matches_a_run(recording: &Recording, prediction: &Prediction) -> bool {
    let agreeing: Vec<&Outcome> = agreeing_runs(recording, prediction).collect();
    // A run whose nominations are unknown must not excuse one whose nominations differ.
    let told: Vec<_> = agreeing.iter().map(|run| &run.verdicts.nominated).filter(|it| it.is_some()).collect();
    recording.bound_first == prediction.bound_first
        && !agreeing.is_empty()
        && (told.is_empty() || told.contains(&&prediction.outcome.verdicts.nominated))
}

fn agreeing_runs<'a>(recording: &'a Recording, prediction: &Prediction) -> impl Iterator<Item = &'a Outcome> {
    let predicted = &prediction.outcome;
    recording.runs.iter().map(|(run, _)| run).filter(move |run| {
        run.claims.len() == predicted.claims.len()
            && verdict_differences(&run.verdicts, &predicted.verdicts).is_empty()
            && unpaired(run, prediction).0.is_empty()
    })
}

/// In words, for the run that is nearest to the prediction.
pub fn nearest_differences(recording: &Recording, prediction: &Prediction) -> Vec<String> {
    let mut found = Vec::new();
    note(&mut found, "pods bound first (record again)", &recording.bound_first, &prediction.bound_first);
    for run in agreeing_runs(recording, prediction).filter(|run| run.verdicts.nominated.is_some()) {
        note(&mut found, "nominated", &run.verdicts.nominated, &prediction.outcome.verdicts.nominated);
    }
    let runs = recording.runs.iter().map(|(run, _)| differences(run, prediction));
    found.extend(runs.min_by_key(Vec::len).unwrap_or_default());
    found
}

fn note<T: PartialEq + Debug>(found: &mut Vec<String>, what: &str, real: &T, predicted: &T) {
    if real != predicted {
        found.push(format!("{what}: Karpenter {real:?}, dryfit {predicted:?}"));
    }
}

fn note_sets(found: &mut Vec<String>, what: &str, real: &BTreeSet<String>, predicted: &BTreeSet<String>) {
    let only = |own: &BTreeSet<String>, other| {
        let extra: Vec<&String> = own.difference(other).collect();
        format!("{} of {} {:?}", extra.len(), own.len(), &extra[..extra.len().min(6)])
    };
    if real != predicted {
        found.push(format!(
            "{what}: only Karpenter {}, only dryfit {}",
            only(real, predicted),
            only(predicted, real)
        ));
    }
}

pub fn verdict_differences(real: &Verdicts, predicted: &Verdicts) -> Vec<String> {
    let mut found = Vec::new();
    note(&mut found, "pools not ready", &real.unready_pools, &predicted.unready_pools);
    note(&mut found, "pods in the pass", &real.pods, &predicted.pods);
    if real.no_pools {
        note(&mut found, "pods failed for want of a pool", &real.pods, &predicted.failed.values().sum());
    } else {
        let mut failed = real.failed.clone();
        real.ignored.iter().for_each(|(workload, pods)| *failed.entry(workload.clone()).or_default() += pods);
        note(&mut found, "pods failed", &failed, &predicted.failed);
    }
    note(&mut found, "pods deferred", &real.deferred, &predicted.deferred);
    note(&mut found, "claims refused", &real.refused_claims, &predicted.refused_claims);
    found
}

/// Karpenter's claims and dryfit's that are left once those that agree are paired.
fn unpaired<'a>(run: &'a Outcome, prediction: &'a Prediction) -> (Vec<&'a Claim>, Vec<&'a Claim>) {
    let (mut unmatched, mut spare) = (Vec::new(), Vec::from_iter(&prediction.outcome.claims));
    for real in &run.claims {
        let alike = |it: &&Claim| {
            (&it.requests, &it.requirements) == (&real.requests, &real.requirements)
                && (*it == real || claim_differences(real, it, prediction).is_empty())
        };
        match spare.iter().position(alike) {
            Some(at) => _ = spare.remove(at),
            None => unmatched.push(real),
        }
    }
    (unmatched, spare)
}

fn differences(run: &Outcome, prediction: &Prediction) -> Vec<String> {
    let mut found = verdict_differences(&run.verdicts, &prediction.outcome.verdicts);
    let (unmatched, mut spare) = unpaired(run, prediction);
    for real in unmatched {
        let title = format!("Karpenter's claim of {} for {}", real.pool, real.requests);
        let all = spare.iter().map(|it| claim_differences(real, it, prediction)).enumerate();
        match all.min_by_key(|(_, differences)| differences.len()) {
            Some((at, differences)) => {
                spare.remove(at);
                found.extend(differences.iter().map(|it| format!("{title}: {it}")));
            }
            None => found.push(format!("{title} is not in the plan")),
        }
    }
    found.extend(
        spare.iter().map(|it| format!("dryfit's claim of {} for {} was not made", it.pool, it.requests)),
    );
    found
}

/// Karpenter reads bandwidth and interface counts from its own tables, which the catalog estimates.
pub fn rests_on_estimates(claim: &Claim) -> bool {
    claim.requests.contains("vpc.amazonaws.com/pod-eni")
        || claim.requirements.iter().any(|it| it.starts_with("karpenter.k8s.aws/instance-network-bandwidth "))
}

fn claim_differences(real: &Claim, predicted: &Claim, prediction: &Prediction) -> Vec<String> {
    let mut found = Vec::new();
    note(&mut found, "pool", &real.pool, &predicted.pool);
    note(&mut found, "requests", &real.requests, &predicted.requests);
    note_sets(&mut found, "requirements", &real.requirements, &predicted.requirements);
    if rests_on_estimates(real) {
        return found;
    }
    let price = |name: &str| prediction.price(real, name);
    if real.types.len() != CLAIM_CUT || !tied_at_the_cut(&real.types, &predicted.types, price) {
        note_sets(&mut found, "types", &real.types, &predicted.types);
    }
    let (Some(real), Some(predicted)) = (&real.fleet, &predicted.fleet) else {
        note(&mut found, "reaches CreateFleet", &real.fleet.is_some(), &predicted.fleet.is_some());
        return found;
    };
    note(&mut found, "spot", &real.spot, &predicted.spot);
    let (real_types, predicted_types) = (real.types(), predicted.types());
    let tied = real_types.len() == FLEET_CUT && tied_at_the_cut(&real_types, &predicted_types, price);
    let overrides = |fleet: &Fleet| -> BTreeSet<String> {
        let stable =
            |name: &&String| !tied || (real_types.contains(*name) && predicted_types.contains(*name));
        let zones = fleet.overrides.iter();
        zones
            .flat_map(|(zone, types)| types.iter().filter(stable).map(move |it| format!("{it} in {zone}")))
            .collect()
    };
    note_sets(&mut found, "overrides", &overrides(real), &overrides(predicted));
    found
}

/// Whether two lists are as long, and differ only in types that all have the highest price on them.
fn tied_at_the_cut(
    one: &BTreeSet<String>,
    other: &BTreeSet<String>,
    price: impl Fn(&str) -> Option<f64>,
) -> bool {
    if one == other || one.len() != other.len() {
        return one == other;
    }
    let highest = one.iter().filter_map(|name| price(name)).max_by(f64::total_cmp);
    highest.is_some() && one.symmetric_difference(other).all(|name| price(name) == highest)
}
