//! What consolidation would do: the nodes before and after, the actions, and why the other nodes stay.

use std::collections::BTreeSet;

use dryfit_engine::report::{Action, Consolidation as Report, Kept, Node, Savings, Severity};
use leptos::prelude::*;

use super::parts::{self, Limit};
use super::pods::Legend;
use super::{node, zones};
use crate::follow_up::{Ask, FollowUp};
use crate::format::{self, count, number};
use crate::session::Session;
use crate::sight;

/// One for each list, so that they outlive an answer.
#[derive(Clone, Copy)]
struct Limits {
    cards: Limit,
    actions: Limit,
    kept: Limit,
}

#[component]
pub fn Consolidation(session: Session) -> impl IntoView {
    let (section, in_sight) = sight::watch();
    let has_nodes = move |test: fn(&Node) -> bool| {
        Memo::new(move |_| session.plan().is_some_and(|plan| plan.nodes.iter().any(test)))
    };
    let (any, running) =
        (has_nodes(|it| it.node_pool.is_some()), has_nodes(|it| !it.new && it.node_pool.is_some()));
    // Until the user says, it is open for a cluster that runs.
    let (chosen, time) = (RwSignal::new(None::<bool>), RwSignal::new(String::new()));
    let open = Memo::new(move |_| any.get() && chosen.get().unwrap_or(running.get()));
    let at = Memo::new(move |_| {
        session.question.track();
        let time = time.get();
        if time.is_empty() { js_sys::Date::new_0().to_iso_string().into() } else { format!("{time}:00Z") }
    });
    let wanted = move || open.get().then(|| Ask::consolidation(session, at.get()));
    let preview = FollowUp::<Report>::new(session, "consolidation", in_sight, Box::new(wanted));
    let limits = Limits { cards: Limit::new(6), actions: Limit::new(5), kept: Limit::new(5) };
    let content = move || match (preview.get(), session.whole_plan(), preview.failure()) {
        (Some(report), Some(plan), _) => outcome(session, &report, &Legend::of(&plan), limits),
        (.., Some(failure)) => parts::failure(session, failure).into_any(),
        _ => view! { <p class="hint">"Consolidating…"</p> }.into_any(),
    };
    view! {
        <section
            class="consolidation"
            aria-labelledby="consolidation"
            aria-busy=move || preview.is_busy().to_string()
            hidden=move || !any.get()
            node_ref=section
        >
            <div class="heading">
                <h3 id="consolidation">
                    <button
                        class="disclosure"
                        aria-expanded=move || open.get().to_string()
                        on:click=move |_| chosen.set(Some(!open.get()))
                    >
                        "Consolidation"
                    </button>
                </h3>
                <label hidden=move || !open.get() title="Budgets, consolidateAfter and expiry go by this. Empty means now">
                    "At (UTC)"
                    <input type="datetime-local" max="9999-12-31T23:59" on:change=move |event| time.set(event_target_value(&event)) />
                </label>
            </div>
            <div class="outcome" class:stale=move || preview.is_stale()>{move || open.get().then(content)}</div>
        </section>
    }
}

fn outcome(session: Session, report: &Report, legend: &Legend, limits: Limits) -> AnyView {
    let summary = &report.summary;
    let gone: BTreeSet<&String> = report.actions.iter().flat_map(|it| &it.nodes).collect();
    let side = |title, nodes: &[Node], cost, (word, is_changed): (&'static str, &dyn Fn(&Node) -> bool)| {
        let (changed, same): (Vec<_>, Vec<_>) = nodes.iter().partition(|it| is_changed(it));
        let cards = |nodes: &[&Node], heading: &'static str| {
            let stacks = zones::stack(nodes, nodes.len() <= limits.cards.get());
            let (shown, hidden) = stacks.split_at(stacks.len().min(limits.cards.get()));
            (!nodes.is_empty()).then(|| {
                view! {
                    <h5>{heading}</h5>
                    <ul aria-label=heading>
                        {shown.iter().map(|it| node::card(it, legend, &summary.currency)).collect_view()}
                    </ul>
                    {limits.cards.button(hidden.iter().map(Vec::len).sum(), "node")}
                }
            })
        };
        view! {
            <div class="zone" role="group" aria-label=title>
                <div class="title">
                    <h4>{title}</h4>
                    <span>{format!("{}, {} an hour", count(nodes.len(), "node"), money(cost, summary))}</span>
                </div>
                {cards(&changed, word)}
                {cards(&same, "Kept")}
            </div>
        }
    };
    let sides = (!report.actions.is_empty()).then(|| {
        view! {
            <div class="zones sides">
                {side("Before", &report.before, summary.hourly_cost_before, ("Removed", &|it| gone.contains(&it.name)))}
                {side("After", &report.after, summary.hourly_cost_after, ("Launched", &|it| it.new))}
            </div>
        }
    });
    let plan = session.whole_plan();
    let own = report
        .findings
        .iter()
        .filter(|it| plan.iter().flat_map(|plan| &plan.findings).all(|known| known != *it));
    let assumed = own.map(|it| {
        view! { <li class:warning={it.severity != Severity::Note}>{parts::reason(session, &it.message, it.locations.first())}</li> }
    });
    view! {
        <p class="saving" aria-live="polite">{headline(report)}</p>
        {sides}
        {actions(&report.actions, limits.actions)}
        {kept(session, &report.kept, limits.kept)}
        <ul class="assumed" aria-label="What was assumed">{assumed.collect_view()}</ul>
    }
    .into_any()
}

fn money(amount: f64, summary: &Savings) -> String {
    format!("{}{}", if summary.estimated { "≈" } else { "" }, format::money(amount.abs(), &summary.currency))
}

fn headline(Report { summary, actions, .. }: &Report) -> String {
    let (steps, amount) = (count(actions.len(), "action"), money(summary.hourly_saving, summary));
    let share = (100.0 * summary.hourly_saving / summary.hourly_cost_before).round() as u32;
    let doubt = if summary.estimated { ", at estimated prices" } else { "" };
    match summary.hourly_saving {
        _ if actions.is_empty() => "No node would be removed or replaced.".into(),
        0.0 => format!("{steps} would leave the price as it is{doubt}."),
        ..0.0 => format!("{steps} would cost {amount} an hour more{doubt}."),
        _ => format!("{steps} would save {amount} an hour ({}%){doubt}.", number(share)),
    }
}

fn actions(actions: &[Action], limit: Limit) -> impl IntoView + use<> {
    let items = actions.iter().take(limit.get()).map(|it| view! { <li>{it.message.clone()}</li> });
    (!actions.is_empty()).then(|| {
        view! {
            <h4>"In this order"</h4>
            <ol aria-label="Actions">{items.collect_view()}</ol>
            {limit.button(actions.len().saturating_sub(limit.get()), "action")}
        }
    })
}

fn kept(session: Session, kept: &[Kept], limit: Limit) -> impl IntoView + use<> {
    let items = kept.iter().take(limit.get()).map(|it| {
        let reasons = it
            .reasons
            .iter()
            .map(|it| view! { <dd>{parts::reason(session, &it.message, it.locations.first())}</dd> });
        view! { <div><dt>{it.node.clone()}</dt>{reasons.collect_view()}</div> }
    });
    (!kept.is_empty()).then(|| {
        view! {
            <h4>"Why these stay"</h4>
            <dl>{items.collect_view()}</dl>
            {limit.button(kept.len().saturating_sub(limit.get()), "node")}
        }
    })
}
