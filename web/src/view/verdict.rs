//! The answer in one line.

use dryfit_engine::report::{Plan, Severity};
use leptos::prelude::*;

use super::parts;
use crate::format::{self, count, number};
use crate::session::Session;

#[component]
pub fn Verdict(session: Session) -> impl IntoView {
    let content = move || match (session.plan(), session.plan_failure()) {
        (Some(plan), _) => summary(&plan).into_any(),
        (_, Some(failure)) => parts::failure(session, failure).into_any(),
        _ => view! { <p class="hint">"Loading the engine…"</p> }.into_any(),
    };
    view! {
        <div class="verdict" role="status">
            {content}
            <span class="planning">"Planning…"</span>
        </div>
    }
}

fn summary(plan: &Plan) -> impl IntoView + use<> {
    let summary = &plan.summary;
    let (tone, icon) = match (plan.is_success(), summary.pods) {
        (false, _) => ("icon error", "!"),
        (true, 0) => ("icon note", "i"),
        (true, _) => ("icon success", "✓"),
    };
    let cost = (summary.new_nodes > 0).then(|| {
        let (mark, unit) =
            if summary.cost_estimated { ("≈", "an hour, estimated") } else { ("", "an hour") };
        view! {
            <p class="cost">
                <strong>{format!("{mark}{}", format::money(summary.hourly_cost, &summary.currency))}</strong>
                <span>{unit}</span>
            </p>
        }
    });
    let nodes = match summary.new_nodes {
        0 => "No new nodes".into(),
        nodes => count(nodes, "new node"),
    };
    view! {
        <span class=tone aria-hidden="true">{icon}</span>
        <div class="headline">
            <h2>{headline(plan)}</h2>
            <p>{format!("{nodes} · {} · Karpenter {}", plan.region, plan.karpenter_version)}</p>
        </div>
        {cost}
    }
}

fn headline(plan: &Plan) -> String {
    let (pods, pending) = (plan.summary.pods, plan.summary.pending);
    let errors = plan.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let outcome = match (pods, pending) {
        (0, _) => "No pods to schedule".into(),
        (1, 0) => "The pod is scheduled".into(),
        (_, 0) => format!("All {} are scheduled", count(pods, "pod")),
        (1, _) => "The pod stays Pending".into(),
        (_, 1) => format!("1 of {} stays Pending", count(pods, "pod")),
        _ => format!("{} of {} stay Pending", number(pending), count(pods, "pod")),
    };
    if pending == 0 && errors > 0 {
        let conjunction = if pods == 0 { "and" } else { "but" };
        format!("{outcome}, {conjunction} the input has {}", count(errors, "error"))
    } else {
        outcome
    }
}
