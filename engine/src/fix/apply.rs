//! Applies the best verified fixes, one after another.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Search;
use super::trial::Lab;
use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::remedy::Intent;
use crate::catalog::Catalog;
use crate::edit::Draft;
use crate::input::Input;
use crate::options::{Effort, Options};
use crate::report::{AppliedFix, Fixed};
use crate::simulation::{Error, Simulation};

/// Mends errors, and the warnings that are slips. Without `assume`, only by fixes that assume nothing.
pub fn fix(input: Input, catalog: Arc<Catalog>, options: &Options, assume: bool) -> Result<Fixed, Error> {
    let mut whole = Draft::new(&input.sources);
    let mut simulation = Rc::new(Simulation::run(input, catalog, options)?);
    let (mut lab, mut applied) = (Lab::new(&simulation, Effort::Thorough), Vec::new());
    lab.read_only.clone_from(&options.read_only);
    // Findings that had no fix. They get another turn after the rest, in case those were in the way.
    let mut postponed: Vec<String> = Vec::new();
    loop {
        let findings: Vec<_> = simulation.faults().filter(|it| !simulation.is_allowed(it)).cloned().collect();
        let mut search = Search::new(&simulation, &mut lab);
        let mut order = search.order(&findings);
        order.order_by_key(|&at| postponed.contains(&findings[at].message));
        let best = order.into_iter().map(|at| &findings[at]).find_map(|finding| {
            let wanted = |intent| finding.severity == Severity::Error || intent <= Intent::Spelled;
            finding.remedies.iter().any(|it| wanted(it.intent)).then_some(())?;
            // What may be a slip is not worked around.
            let is_doubt = |other: &Finding| {
                other.code == "unit-slip"
                    && other.workload == finding.workload
                    && other.remedies.iter().any(|it| !it.assumes.is_empty())
            };
            (assume || !search.is_stranded(finding) || !findings.iter().any(is_doubt)).then_some(())?;
            let best = search
                .fixes(finding, 1, assume)
                .into_iter()
                .find(|(it, verified)| *verified && wanted(it.intent));
            postponed.extend(best.is_none().then(|| finding.message.clone()));
            Some((finding.code, best?.0))
        });
        let Some((code, (candidate, Some(after)))) = best.map(|(code, it)| (code, (it.clone(), it.trial)))
        else {
            break;
        };
        applied.push(AppliedFix { code: code.into(), fix: candidate.applied(&simulation) });
        candidate.draft.splices.into_iter().rev().for_each(|it| whole.splice(it));
        simulation = after;
    }
    let texts = whole.sources.iter().map(|it| String::from(&*it.text)).collect();
    Ok(Fixed { texts, edits: whole.edits(), applied, plan: simulation.plan() })
}
