//! The answer in one line.

use dryfit_engine::report::Plan;
use leptos::prelude::*;

use super::parts;
use crate::session::Session;
use crate::{format, wording};

const NO_WORKLOAD: &str = "No workload was read. Paste manifests, kubectl's -o yaml or Karpenter's logs.";

#[component]
pub fn Verdict(session: Session) -> impl IntoView {
    let content = move || match (session.plan(), session.plan_failure()) {
        (Some(plan), _) => summary(&plan).into_any(),
        (_, Some(failure)) => parts::failure(session, failure).into_any(),
        _ => view! { <p class="hint">"Loading the engine…"</p> }.into_any(),
    };
    view! {
        <div class="verdict-bar">
            <div class="verdict" role="status">{content}</div>
            <p class="planning" class:running=move || session.planning.get()>
                "Planning…"
                <button class="plain" on:click=move |_| session.cancel()>"Cancel"</button>
            </p>
        </div>
    }
}

fn summary(plan: &Plan) -> impl IntoView + use<> {
    let summary = &plan.summary;
    let (tone, icon) = match (plan.is_success(), summary.pods) {
        (false, _) => ("icon error", "!"),
        _ if wording::log_disagrees(plan) => ("icon warning", "?"),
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
    view! {
        <span class=tone aria-hidden="true">{icon}</span>
        <div class="headline">
            <h2>{wording::headline(plan)}</h2>
            <p>{wording::circumstances(plan)}</p>
            {plan.workloads.is_empty().then(|| view! { <p>{NO_WORKLOAD}</p> })}
        </div>
        {cost}
    }
}
