//! Replays the recordings of real Karpenter. `recordings/README.md` says how they were made.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::{fs, thread};

use dryfit_conformance::karpenter::agreement::Agreement;
use dryfit_conformance::karpenter::compare::rests_on_estimates;
use dryfit_conformance::karpenter::disruption::{self, Run};
use dryfit_conformance::karpenter::outcome::{Counts, count};
use dryfit_conformance::karpenter::recording::{self, Recording};
use dryfit_conformance::scenario::Feature;
use serde_json::json;

const LEAST_SCENARIOS: usize = 500;
const LEAST_OF_A_FEATURE: u32 = 10;
/// The first is not Karpenter's behaviour, and the generator keeps the second for whole plans.
const NOT_RECORDED: [Feature; 2] = [Feature::Corrected, Feature::RunningReplicas];

static RECORDINGS: LazyLock<Vec<Recording>> =
    LazyLock::new(|| recording::ids().unwrap().iter().map(|id| Recording::load(id).unwrap()).collect());

fn scenarios_where(test: impl Fn(&Recording) -> bool) -> usize {
    RECORDINGS.iter().filter(|recording| test(recording)).count()
}

#[test]
fn the_recordings_cover_every_feature_and_many_pending_pods() {
    let features: Counts = count(RECORDINGS.iter().flat_map(|it| it.features.iter().cloned()));
    let pending = scenarios_where(|it| {
        let mut verdicts = it.runs.iter().map(|(run, _)| &run.verdicts);
        verdicts.all(|it| it.no_pools || !it.failed.is_empty() || !it.ignored.is_empty())
    });
    let runs: u32 = RECORDINGS.iter().map(Recording::run_count).sum();
    let varying = scenarios_where(|it| it.runs.iter().any(|(run, _)| run.claims != it.runs[0].0.claims));
    let nominated = scenarios_where(|it| it.runs.iter().any(|(run, _)| run.verdicts.nominated.is_some()));
    let estimated =
        scenarios_where(|it| it.runs.iter().flat_map(|(run, _)| &run.claims).any(rests_on_estimates));
    println!("{} scenarios, {runs} runs; {pending} leave a pod Pending in every run", RECORDINGS.len());
    println!("{varying} vary from run to run, {nominated} tell nominations, {estimated} rest on estimates");
    println!("{features:?}");

    assert!(RECORDINGS.len() >= LEAST_SCENARIOS);
    assert!(3 * pending >= RECORDINGS.len());
    assert_eq!(scenarios_where(|it| it.run_count() < 2), 0);
    let all = Feature::ALL.iter().filter(|feature| !NOT_RECORDED.contains(feature));
    let names = all.map(|feature| serde_json::from_value::<String>(json!(feature)).unwrap());
    let scarce: Vec<_> =
        names.filter(|name| features.get(name).is_none_or(|it| *it < LEAST_OF_A_FEATURE)).collect();
    assert!(scarce.is_empty(), "too few scenarios have {scarce:?}");
}

#[test]
fn dryfit_differs_from_karpenter_only_where_that_is_explained() {
    let share = RECORDINGS.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let agreements: Vec<Agreement> = thread::scope(|scope| {
        let judge = |part: &[Recording]| part.iter().map(|it| Agreement::of(it).unwrap()).collect::<Vec<_>>();
        let workers: Vec<_> = RECORDINGS.chunks(share).map(|part| scope.spawn(move || judge(part))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let listed = fs::read_to_string(recording::folder().join("differences.yaml")).unwrap();
    let explained: BTreeMap<String, String> = serde_yaml::from_str(&listed).unwrap();

    let mut differing = BTreeSet::new();
    for (Recording { id, .. }, agreement) in RECORDINGS.iter().zip(&agreements) {
        let Agreement::Differs(differences) = agreement else { continue };
        differing.insert(id);
        println!("{id} differs: {}", explained.get(id).map_or("UNEXPLAINED", String::as_str));
        differences.iter().take(4).for_each(|difference| println!("    {difference}"));
    }
    let tally = |kind: Agreement| agreements.iter().filter(|it| **it == kind).count();
    let (exact, renamed, spread) =
        (tally(Agreement::Exact), tally(Agreement::Renamed), tally(Agreement::Distribution));
    println!("{exact} exact, {renamed} renamed, {spread} by distribution, {} differ", differing.len());

    let hint = "`cargo run -p dryfit-conformance --bin record -- show ID` prints a scenario and its outcomes";
    assert_eq!(differing, explained.keys().collect(), "{hint}");
    assert!(100 * differing.len() <= RECORDINGS.len(), "at least 99% must agree");
}

#[test]
fn the_first_disruption_differs_from_karpenters_only_where_that_is_explained() {
    let mut by_seed: BTreeMap<u64, Vec<Run>> = BTreeMap::new();
    disruption::runs().unwrap().into_iter().for_each(|run| by_seed.entry(run.seed).or_default().push(run));
    let listed = fs::read_to_string(disruption::folder().join("differences.yaml")).unwrap();
    let explained: BTreeMap<u64, String> = serde_yaml::from_str(&listed).unwrap();

    let (mut differing, mut at_once) = (BTreeSet::new(), 0);
    for (seed, runs) in &by_seed {
        let scenario = disruption::scenario(*seed).unwrap();
        assert!(
            runs.iter().all(|run| run.digest == disruption::digest(&scenario)),
            "seed {seed} is no longer what was recorded"
        );
        let predicted = disruption::predict(&scenario).unwrap();
        match runs.iter().position(|run| disruption::agree(predicted.as_ref(), run.command.as_ref())) {
            Some(run) => at_once += usize::from(run == 0),
            None => _ = differing.insert(seed),
        }
    }
    let kinds: Counts = count(by_seed.values().map(|runs| match &runs[0].command {
        Some(it) => format!(
            "{} {} for {}",
            it.reason,
            if it.nodes.len() == 1 { "one" } else { "several" },
            it.replacements.len().min(1)
        ),
        None => "nothing".into(),
    }));
    println!(
        "{} scenarios: {at_once} agree on the first run, and {} differ on all\n{kinds:?}",
        by_seed.len(),
        differing.len()
    );

    let hint = "`cargo run -p dryfit-conformance --bin record -- show-disruption SEED` prints a scenario";
    assert_eq!(differing, explained.keys().collect(), "{hint}");
    assert!(by_seed.len() >= 100 && 100 * differing.len() <= 5 * by_seed.len(), "at least 95% must agree");
    for kind in [
        "nothing",
        "Drifted one for 1",
        "Empty one for 0",
        "Underutilized one for 0",
        "Underutilized one for 1",
        "Underutilized several for 0",
        "Underutilized several for 1",
    ] {
        assert!(kinds.get(kind) >= Some(&3), "too few scenarios have {kind}");
    }
}
