//! One node, judged alone: what would be done with it, or every reason for which it stays.

use alloc::vec::Vec;

use super::candidate::Candidate;
use super::{Command, Disrupter};
use crate::explain::causes::Cause;
use crate::manifest::model::Reason;
use crate::present::Locator;
use crate::report::{KeptReason, Method};

#[derive(Default)]
pub struct Verdict {
    /// What works out. It is done only if there are no reasons.
    pub command: Option<Command>,
    pub reasons: Vec<Cause>,
}

impl Disrupter<'_> {
    /// With `rehearsed`, a removal that kube-scheduler would undo counts as none.
    pub fn verdict(&mut self, it: &Candidate, rehearsed: bool) -> Verdict {
        if !it.is_standing() {
            let pods = it.obstacles.iter().filter(|obstacle| it.blocks_drift(obstacle));
            return Verdict {
                command: None,
                reasons: pods.map(|&obstacle| self.obstacle(it, obstacle)).collect(),
            };
        }
        let for_drift = it.drift.is_some().then(|| self.judge(it, Reason::Drifted, false));
        let for_drift = match for_drift {
            Some(verdict) if verdict.reasons.is_empty() => return verdict,
            other => other.unwrap_or_default(),
        };
        let mut verdict =
            self.judge(it, if it.is_empty() { Reason::Empty } else { Reason::Underutilized }, rehearsed);
        if let Some((drift, _)) = it.drift.filter(|_| !verdict.reasons.is_empty()) {
            verdict.reasons.retain(|own| for_drift.reasons.iter().all(|it| it.text != own.text));
            verdict.reasons.splice(0..0, for_drift.reasons);
            verdict.reasons.push(self.drifted(it, drift));
        }
        verdict
    }

    pub(super) fn judge(&mut self, it: &Candidate, reason: Reason, rehearsed: bool) -> Verdict {
        let obstacles =
            it.obstacles.iter().filter(|obstacle| reason != Reason::Drifted || it.blocks_drift(obstacle));
        let mut reasons: Vec<Cause> = obstacles.map(|&obstacle| self.obstacle(it, obstacle)).collect();
        reasons.extend(self.over_budget(it.pool, reason));
        // As if nothing held its pods, to tell whether lifting that would help.
        let free = Candidate {
            id: it.id,
            pool: it.pool,
            pods: it.pods.clone(),
            cost: it.cost,
            price: it.price,
            ..Candidate::default()
        };
        let tried = if reasons.is_empty() { it } else { &free };
        let result = match reason {
            Reason::Drifted => self.replace_drifted(tried),
            _ if self.cluster.pools[it.pool].spec.replicas.is_some() => {
                return Verdict { command: None, reasons };
            }
            Reason::Empty => Ok(Command::of(Method::Emptiness, &[tried])),
            Reason::Underutilized => self.try_out(&[tried], Method::SingleNode),
        };
        match result.and_then(|it| if rehearsed { self.rehearse(it) } else { Ok(it) }) {
            Ok(command) => {
                reasons.extend(self.refusal(&command));
                Verdict { command: Some(command), reasons }
            }
            Err(failure) => {
                reasons.push(self.hindrance(tried, failure));
                Verdict { command: None, reasons }
            }
        }
    }
}

pub fn located(reasons: Vec<Cause>, locator: &Locator) -> Vec<KeptReason> {
    let mut located = Vec::new();
    for Cause { code, text, origins, .. } in reasons {
        let locations = origins.iter().take(4).filter_map(|&it| locator.locate(it)).collect();
        located.push(KeptReason { code: code.into(), message: text + ".", locations });
    }
    located
}
