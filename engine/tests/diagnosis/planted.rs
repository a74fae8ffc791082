//! Plants one fault in a working scenario, and looks for its line and a fix in the first finding.
//!
//! `DRYFIT_PLANTED_SEEDS` is a count or a range, as in `2000` or `17..18`. Add `--nocapture` to see the
//! rates of a run that passes.

use dryfit_engine::Effort;
use dryfit_engine::report::{Finding, Fix, Location, Plan};

use crate::faults::{self, Harm, Kind};
use crate::layout::{self, Written};
use crate::random::Random;
use crate::scenario::Scenario;
use crate::support::{CONFIGURATIONS, complaints, in_parallel, plan, seeds};

/// A location this short counts on each of its lines. A longer one counts only where it starts.
const SHORT_SPAN: u32 = 8;
const MOST_ATTEMPTS: usize = 5000;
const MISSES_IN_FULL: usize = 3;

struct Trial {
    seed: u64,
    kind: &'static str,
    region: &'static str,
    written: Written,
    first: Option<Finding>,
    located: bool,
    fixed: bool,
}

/// A variation that works, with the fault in it, and its plan.
fn plant(kind: &Kind, scenarios: &[Scenario], random: &Random) -> (&'static str, Written, Plan) {
    let attempt = |_| {
        let mut sound = random.pick(scenarios);
        sound.vary(random);
        let (mut faulty, region) = (sound.clone(), sound.region);
        (kind.plant)(&mut faulty, random)?;
        let written = layout::write(&faulty.objects, random);
        assert!(!written.planted.is_empty(), "{} marks nothing", kind.name);
        if kind.harm == Harm::IfPending && plan(&written.text, region, Effort::None).summary.pending == 0 {
            return None;
        }
        let before = plan(&layout::write(&sound.objects, random).text, region, Effort::None);
        (complaints(&before).count() == 0).then(|| {
            let after = plan(&written.text, region, Effort::default());
            (sound.region, written, after)
        })
    };
    (0..MOST_ATTEMPTS).find_map(attempt).unwrap_or_else(|| panic!("{} cannot be planted", kind.name))
}

fn is_on_plant(location: &Location, written: &Written) -> bool {
    let last = if location.end_line < location.line + SHORT_SPAN { location.end_line } else { location.line };
    written.planted.range(location.line..=last).next().is_some()
}

/// Takes nothing on trust from the engine's own verification.
fn works(fix: &Fix, finding: &Finding, text: &str, region: &str) -> bool {
    let mut text = text.to_owned();
    for edit in fix.edits.iter().rev() {
        text.replace_range(edit.start as usize..edit.end as usize, &edit.text);
    }
    let after = plan(&text, region, Effort::None);
    after.is_success()
        && after.summary.pending == 0
        && after.findings.iter().all(|it| it.message != finding.message)
}

fn trial(seed: u64, kinds: &[&Kind], scenarios: &[Scenario]) -> Trial {
    let kind = kinds[seed as usize % kinds.len()];
    let (region, written, plan) = plant(kind, scenarios, &Random::new(seed));
    let first = complaints(&plan).next().cloned();
    let located = first.iter().flat_map(|it| &it.locations).any(|it| is_on_plant(it, &written));
    let fixed = first.as_ref().is_some_and(|first| {
        first
            .fixes
            .iter()
            .find(|fix| fix.verified)
            .is_some_and(|fix| works(fix, first, &written.text, region))
    });
    Trial { seed, kind: kind.name, region, written, first, located, fixed }
}

impl Trial {
    fn print(&self, in_full: bool) {
        let Self { seed, kind, region, located, fixed, .. } = self;
        println!("\nseed {seed}, {kind}, {region}: located {located}, fixed {fixed}");
        for (line, number) in self.written.text.lines().zip(1..) {
            let planted = self.written.planted.contains(&number);
            if in_full || self.written.planted.range(..=number).take(4).last() == Some(&number) {
                println!("{} {number:3} {line}", if planted { '>' } else { ' ' });
            }
        }
        let Some(first) = &self.first else { return println!("no error or warning") };
        let lines = Vec::from_iter(first.locations.iter().map(|it| it.line));
        println!("{} at {lines:?}: {}", first.code, first.message);
        first.fixes.iter().for_each(|fix| println!("fix, verified {}: {}", fix.verified, fix.description));
    }
}

/// How many were located, and how many fixed.
fn tally<'a>(trials: impl Iterator<Item = &'a Trial>) -> (usize, usize) {
    trials.fold((0, 0), |(located, fixed), it| {
        (located + usize::from(it.located), fixed + usize::from(it.fixed))
    })
}

#[test]
fn the_first_finding_has_the_planted_line_and_a_fix_that_works() {
    let kinds = faults::kinds();
    let scenarios = Vec::from_iter(CONFIGURATIONS.values().map(|text| Scenario::parse(text)));
    let trials = in_parallel(&Vec::from_iter(seeds("DRYFIT_PLANTED_SEEDS", 400)), |&seed| {
        trial(seed, &kinds, &scenarios)
    });

    let of_kind = |name: &'static str| trials.iter().filter(move |it| it.kind == name);
    let misses = kinds.iter().filter_map(|kind| of_kind(kind.name).find(|it| !it.located || !it.fixed));
    misses.enumerate().for_each(|(position, miss)| miss.print(position < MISSES_IN_FULL));
    println!("\n{:40} planted located fixed", "kind");
    for kind in kinds.iter().filter(|kind| of_kind(kind.name).count() > 0) {
        let (located, fixed) = tally(of_kind(kind.name));
        println!("{:40} {:7} {located:7} {fixed:5}", kind.name, of_kind(kind.name).count());
    }

    let (located, fixed) = tally(trials.iter());
    let [located, fixed] = [located, fixed].map(|count| 100.0 * count as f64 / trials.len() as f64);
    println!("{} faults of {} kinds: {located:.1}% located, {fixed:.1}% fixed", trials.len(), kinds.len());
    assert!(located >= 95.0 && fixed >= 85.0, "at least 95% must be located, and 85% fixed");
}
