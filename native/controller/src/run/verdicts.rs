//! Says of each node what disruption would do with it, or why it stays.

use dryfit_engine::live::{Moment, Verdict};
use tokio::time::sleep;

use super::context::{Context, compute};
use super::events::{MOST_BYTES, Subject, shorten};
use super::metrics::{Metrics, labels};
use super::pace::now;

/// Takes the figures away when this replica stops leading.
struct Shown<'a>(&'a Metrics);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.0.nodes_kept.clear();
        self.0.node_hourly_saving.clear();
    }
}

/// On a clock, since time alone changes a verdict.
pub async fn keep_judging(context: &Context) {
    let _shown = Shown(&context.metrics);
    loop {
        let mut verdicts = Ok(Vec::new());
        if context.store.claims.count() > 0 {
            let situation = context.situation(context.cluster(), context.is_corrected());
            verdicts = compute(move || situation.verdicts(&Moment::at(now()))).await;
        }
        drop(Shown(&context.metrics));
        match verdicts {
            Ok(verdicts) => verdicts.iter().for_each(|it| publish(context, it)),
            Err(error) => context.metrics.failed("verdicts", &error),
        }
        sleep(context.settings.times.verdict_interval).await;
    }
}

fn publish(context: &Context, verdict: &Verdict) {
    let (metrics, pool) = (&context.metrics, ("nodepool", verdict.node_pool.as_str()));
    let (reason, topic, message) = match (&verdict.command, verdict.reasons.first()) {
        (Some(command), _) => {
            let labels = labels([pool, ("node", &verdict.node), ("method", command.method.as_str())]);
            metrics.node_hourly_saving.get_or_create(&labels).set(command.hourly_saving);
            ("Disruptable", command.method.as_str(), &command.message)
        }
        (None, Some(first)) => {
            metrics.nodes_kept.get_or_create(&labels([pool, ("code", &first.code)])).inc();
            ("NodeKept", first.code.as_str(), &first.message)
        }
        (None, None) => return,
    };
    if let Some(node) = context.store.nodes.get(&verdict.node) {
        let end = format!(" [{topic}]");
        context.remark(Subject::node(&node), reason, topic, shorten(message, MOST_BYTES - end.len()) + &end);
    }
}
