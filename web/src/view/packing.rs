//! What the cheapest packing would save, and the requirements that bring Karpenter closest to it.

use dryfit_engine::report::{Bill, Packings, Plan};
use leptos::prelude::*;

use super::{fixes, parts};
use crate::follow_up::{Ask, FollowUp};
use crate::format::{self, number};
use crate::session::Session;
use crate::sight;

#[component]
pub fn Packing(session: Session) -> impl IntoView {
    let (section, in_sight) = sight::watch();
    let launches = Memo::new(move |_| session.plan().is_some_and(|plan| plan.summary.new_nodes > 0));
    // It takes many plans, so only on request.
    let open = RwSignal::new(false);
    let wanted = move || {
        (open.get() && launches.get()).then(|| Ask::variant(session, |options| options.savings = true))
    };
    let compared = FollowUp::<Plan>::new(session, "packing", in_sight, Box::new(wanted));
    let content = move || match (compared.get(), compared.failure()) {
        (Some(plan), _) => {
            plan.packing.as_ref().map(|it| comparison(session, &plan, it, !compared.is_stale())).into_any()
        }
        (_, Some(failure)) => parts::failure(session, failure).into_any(),
        _ => view! { <p class="hint">"Searching…"</p> }.into_any(),
    };
    view! {
        <section class="packing" aria-labelledby="packing" aria-busy=move || compared.is_busy().to_string() hidden=move || !launches.get() node_ref=section>
            <h3 id="packing">
                <button class="disclosure" aria-expanded=move || open.get().to_string() on:click=move |_| open.update(|open| *open = !*open)>
                    "Could it cost less?"
                </button>
            </h3>
            <div class="outcome" class:stale=move || compared.is_stale()>{move || open.get().then(content)}</div>
        </section>
    }
}

/// The advice edits the text that it was made for, so it is shown only while that `is_current`.
fn comparison(session: Session, plan: &Plan, packings: &Packings, is_current: bool) -> AnyView {
    let Packings { karpenter, cheapest, lower_bound, advice, .. } = packings;
    let mark = if plan.summary.cost_estimated { "≈" } else { "" };
    let money = |amount| format!("{mark}{}", format::money(amount, &plan.summary.currency));
    let row = |name: &'static str, bill: Option<&Bill>, cost: f64| {
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{bill.map(|it| number(it.scheduled))}</td>
                <td>{bill.map(|it| number(it.new_nodes))}</td>
                <td>{money(cost)}</td>
            </tr>
        }
    };
    let saved = karpenter.hourly_cost - cheapest.hourly_cost;
    let headline = match saved {
        _ if cheapest.scheduled > karpenter.scheduled => {
            "The cheapest packing places more pods than Karpenter's.".into()
        }
        ..=0.0 => "dryfit found no packing that costs less than Karpenter's.".into(),
        _ => format!(
            "The cheapest packing saves {} an hour ({}%).",
            money(saved),
            number((100.0 * saved / karpenter.hourly_cost).round() as u32)
        ),
    };
    let advice = advice.as_ref().filter(|_| is_current).map(|fix| {
        view! {
            <h4>"To bring Karpenter closest"</h4>
            {fixes::list(session, std::slice::from_ref(fix))}
        }
    });
    view! {
        <p class="saving" aria-live="polite">{headline}</p>
        <table>
            <thead>
                <tr>{["Packing", "Pods", "Nodes", "An hour"].map(|title| view! { <th scope="col">{title}</th> })}</tr>
            </thead>
            <tbody>
                {row("Karpenter's", Some(karpenter), karpenter.hourly_cost)}
                {row("Cheapest found", Some(cheapest), cheapest.hourly_cost)}
                {row("Proven lower bound", None, *lower_bound)}
            </tbody>
        </table>
        {advice}
    }
    .into_any()
}
