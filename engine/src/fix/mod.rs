//! Fixes: remedies that are written into the text and planned again, to see whether they work.

mod apply;
pub mod thrift;
mod trial;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use self::apply::fix;
use self::trial::{Lab, Trial};
use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::origin::Source;
use crate::base::remedy::{Intent, Remedy};
use crate::catalog::PriceSource;
use crate::edit::Draft;
use crate::options::Effort;
use crate::report::Fix;
use crate::simulation::Simulation;

/// For one finding.
const MOST_FIXES: usize = 3;
const MOST_TRIALS: usize = 6;
/// How many more remedies may follow one that only uncovers the next fault.
const MOST_STEPS: usize = 3;
const WITHHELD: &str =
    " Its edits would repeat text that may hold credentials, so only `dryfit fix` makes them.";

/// A remedy, or several in turn, as edits to the text.
#[derive(Clone)]
struct Candidate {
    description: String,
    assumes: Vec<String>,
    intent: Intent,
    draft: Draft,
    /// Absent if there was no effort left to try it.
    trial: Option<Trial>,
}

impl Candidate {
    fn report(&self, before: &Simulation, verified: bool) -> Fix {
        let cost = self.trial.as_ref().filter(|_| verified).map(|it| it.hourly_cost());
        let (old, currency) = (before.hourly_cost(), &before.cluster.supply.catalog.currency);
        let mut launches =
            self.trial.iter().flat_map(|it| it.cluster.nodes()).filter_map(|(_, node)| node.launch.as_ref());
        let about = if launches.any(|it| it.price_source != PriceSource::Listed) { "about " } else { "" };
        let price = match cost.filter(|it| it.0 > 0 || old.0 > 0) {
            None => String::new(),
            Some(new) if new == old => " The price stays the same.".into(),
            Some(new) => {
                let was = if old.0 == 0 { String::new() } else { format!(", not {:.4}", old.as_f64()) };
                format!(" The new nodes then cost {about}{:.4} {currency} an hour{was}.", new.as_f64())
            }
        };
        let edits = self.draft.discreet_edits(&before.given.sources);
        let withheld = if edits.is_none() { WITHHELD } else { "" };
        let description = format!("{}{price}{withheld}", self.description);
        Fix {
            description,
            edits: edits.unwrap_or_default(),
            verified,
            assumes: self.assumes.clone(),
            hourly_cost: cost.map(|it| it.as_f64()),
        }
    }

    /// With all its edits, for the answer that holds the whole text anyway.
    fn applied(&self, before: &Simulation) -> Fix {
        let fix = self.report(before, true);
        Fix { description: fix.description.replace(WITHHELD, ""), edits: self.draft.edits(), ..fix }
    }

    fn rank(&self) -> (bool, Intent) {
        (!self.assumes.is_empty(), self.intent)
    }
}

fn ranked(remedies: &[Remedy]) -> Vec<&Remedy> {
    let mut remedies: Vec<&Remedy> = remedies.iter().collect();
    remedies.order_by_key(|it| (!it.assumes.is_empty(), it.intent));
    remedies
}

/// The search for the fixes of one plan's findings.
struct Search<'a> {
    before: &'a Simulation,
    lab: &'a mut Lab,
    /// Tried so far. One remedy often serves several findings.
    tried: Vec<Candidate>,
}

impl<'a> Search<'a> {
    fn new(before: &'a Simulation, lab: &'a mut Lab) -> Self {
        Self { before, lab, tried: Vec::new() }
    }

    /// Writes the remedy into the text that `earlier` leaves, and tries it.
    fn candidate(&mut self, earlier: Option<&Candidate>, remedy: &Remedy) -> Option<Candidate> {
        let fresh = Draft::new(&self.before.given.sources);
        let (base, draft) = match earlier {
            Some(it) => (&**it.trial.as_ref()?, &it.draft),
            None => (self.before, &fresh),
        };
        let draft = self.lab.write(base, draft, &remedy.changes)?;
        let known = self.tried.iter().find(|it| it.draft.splices == draft.splices).map(|it| it.trial.clone());
        let trial = known.clone().unwrap_or_else(|| self.lab.run(self.before, &draft.sources));
        let mut new = Candidate {
            description: remedy.description.clone(),
            assumes: remedy.assumes.clone(),
            intent: remedy.intent,
            draft,
            trial,
        };
        if let Some(earlier) = earlier {
            new.description = format!("{} {}", earlier.description, new.description);
            new.assumes
                .splice(0..0, earlier.assumes.iter().filter(|it| !remedy.assumes.contains(it)).cloned());
            new.intent = new.intent.max(earlier.intent);
        }
        self.tried.extend(known.is_none().then(|| new.clone()));
        Some(new)
    }

    fn mends(&self, finding: &Finding, candidate: &Candidate) -> bool {
        candidate.trial.as_ref().is_some_and(|after| {
            trial::mends(self.before, finding, after) && !trial::is_worse(self.before, after)
        })
    }

    /// Goes on from a candidate that removes the finding and uncovers another fault.
    fn follow(&mut self, finding: &Finding, mut candidate: Candidate) -> Option<Candidate> {
        let mut last = finding.clone();
        for _ in 0..MOST_STEPS {
            let after = candidate.trial.clone().filter(|it| !trial::still_has(it, &last))?;
            let next = trial::next_faults(self.before, finding, &after);
            let remedies: Vec<(&Finding, &Remedy)> = next
                .iter()
                .flat_map(|&it| ranked(&it.remedies).into_iter().take(2).map(move |remedy| (it, remedy)))
                .take(3)
                .collect();
            let mut further = None;
            for (fault, remedy) in remedies {
                let Some(new) = self.candidate(Some(&candidate), remedy) else { continue };
                if self.mends(finding, &new) {
                    return Some(new);
                }
                let helps = new.trial.as_ref().is_some_and(|it| !trial::still_has(it, fault));
                further = further.or(helps.then(|| (new, fault.clone())));
            }
            (candidate, last) = further?;
        }
        None
    }

    /// The best first, each with whether it is verified. One that was tried and made nothing better is left out.
    fn fixes(&mut self, finding: &Finding, most: usize, may_assume: bool) -> Vec<(Candidate, bool)> {
        let cures = self
            .tried
            .iter()
            .filter(|it| it.intent == Intent::Slip && self.is_stranded(finding) && self.mends(finding, it));
        let (mut verified, mut others): (Vec<Candidate>, Vec<Candidate>) =
            (cures.take(1).cloned().collect(), Vec::new());
        for remedy in ranked(&finding.remedies)
            .into_iter()
            .filter(|it| may_assume || it.assumes.is_empty())
            .take(MOST_TRIALS)
        {
            // Nobody needs to hear of giving up a constraint once there is a better way.
            let settled = verified.iter().any(|it| {
                it.intent == Intent::Slip
                    || (it.rank() < (false, Intent::Dropped) && remedy.intent == Intent::Dropped)
            });
            if settled || verified.len() + others.iter().filter(|it| it.trial.is_none()).count() >= most {
                continue;
            }
            let Some(candidate) = self.candidate(None, remedy) else { continue };
            if verified.iter().all(|it| it.draft.splices != candidate.draft.splices) {
                if self.mends(finding, &candidate) { &mut verified } else { &mut others }.push(candidate);
            }
        }
        for first in others.iter().take(2) {
            if verified.iter().all(|it| it.rank() > first.rank()) {
                verified.extend(
                    self.follow(finding, first.clone()).filter(|it| may_assume || it.assumes.is_empty()),
                );
            }
        }
        verified.order_by_key(Candidate::rank);
        let helps = |it: &Candidate| {
            it.trial
                .as_ref()
                .is_none_or(|after| it.intent == Intent::Slip && !trial::still_has(after, finding))
        };
        others.retain(|it| verified.is_empty() && helps(it));
        verified
            .into_iter()
            .map(|it| (it, true))
            .chain(others.into_iter().map(|it| (it, false)))
            .take(most)
            .collect()
    }

    fn is_stranded(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Error
            && finding.workload.as_ref().is_some_and(|id| self.before.pending_of(id) > Some(0))
    }

    /// Positions in `findings`. Slips come before the Pending pods that they may be the cause of.
    fn order(&self, findings: &[Finding]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..findings.len()).collect();
        order.order_by_key(|&at| match findings[at].severity {
            Severity::Error if self.is_stranded(&findings[at]) => 2,
            Severity::Warning if findings[at].remedies.iter().all(|it| it.intent != Intent::Slip) => 3,
            Severity::Error => 0,
            Severity::Warning => 1,
            Severity::Note => 4,
        });
        order
    }
}

/// The plan's findings with their fixes, and the notes that take a plan of their own.
pub fn with_fixes(
    before: &Simulation,
    mut findings: Vec<Finding>,
    effort: Effort,
) -> Vec<(Finding, Vec<Fix>)> {
    if effort == Effort::None {
        return findings.into_iter().map(|it| (it, Vec::new())).collect();
    }
    let mut lab = Lab::new(before, effort);
    let mut search = Search::new(before, &mut lab);
    let mut found: Vec<Vec<(Candidate, bool)>> = alloc::vec![Vec::new(); findings.len()];
    for at in search.order(&findings) {
        found[at] = search.fixes(&findings[at], MOST_FIXES, true);
    }

    // A warning whose fix places a Pending workload is that workload's real cause.
    let mut told = alloc::vec![false; findings.len()];
    for at in (0..findings.len()).filter(|&at| search.is_stranded(&findings[at])).collect::<Vec<_>>() {
        let Some((cure, true)) = found[at].first() else { continue };
        let is_slip = |&other: &usize| {
            findings[other].severity == Severity::Warning
                && found[other].first().is_some_and(|(it, _)| {
                    it.intent == Intent::Slip && it.draft.splices == cure.draft.splices
                })
        };
        if let Some(slip) = (0..findings.len()).find(is_slip) {
            told[slip] = true;
            let slip = findings[slip].clone();
            findings[at].lead_with(slip);
        }
    }
    let reported =
        found.iter().map(|all| all.iter().map(|(it, verified)| it.report(before, *verified)).collect());
    let mut all: Vec<(Finding, Vec<Fix>)> =
        findings.into_iter().zip(reported).zip(told).filter(|(_, told)| !told).map(|(it, _)| it).collect();

    all.extend(exposures(before, &mut lab));
    if lab.ran_out() {
        let message = "The input is too large to try every fix here, so some are unverified or left out. `dryfit fix` tries for longer.";
        all.push((Finding::note("fixes-incomplete", message.into()), Vec::new()));
    }
    all
}

/// Plans again with one node in a zone that a spread leaves out, and tries the fixes beside that node.
fn exposures(before: &Simulation, lab: &mut Lab) -> Vec<(Finding, Vec<Fix>)> {
    let explainer = before.explainer();
    let with_fixes = explainer.exposures().into_iter().filter_map(|exposure| {
        let with_node = |sources: &[Source]| [sources, &[Source::new("", exposure.stray_node())]].concat();
        let (exposed, id) = (
            lab.run(before, &with_node(&before.given.sources))?,
            &before.workloads[exposure.workload.index()].id,
        );
        let finding = explainer.exposure_finding(&exposure, exposed.pending_of(id).filter(|&it| it > 0)?);
        let mut fixes = Vec::new();
        for remedy in &finding.remedies {
            let Some(draft) = lab.write(before, &Draft::new(&before.given.sources), &remedy.changes) else {
                continue;
            };
            let trial = lab.run(before, &with_node(&draft.sources));
            let verified = trial
                .as_ref()
                .map(|after| after.pending_of(id) == Some(0) && !trial::is_worse(&exposed, after));
            let candidate = Candidate {
                description: remedy.description.clone(),
                assumes: remedy.assumes.clone(),
                intent: remedy.intent,
                draft,
                trial,
            };
            fixes.extend((verified != Some(false)).then(|| candidate.report(before, verified.is_some())));
        }
        Some((finding, fixes))
    });
    with_fixes.collect()
}
