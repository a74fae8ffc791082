//! For each what-if control that is set, what it changes against the plan without it.

use dryfit_engine::report::{Changes, NodeChange, Plan, Summary, WorkloadChange};
use leptos::prelude::*;

use crate::follow_up::{Ask, FollowUp};
use crate::format::{self, number};
use crate::session::Session;
use crate::what_if::{Control, change};

const MAX_ITEMS: usize = 4;

pub fn changes(session: Session, in_sight: RwSignal<bool>) -> impl IntoView {
    let rows: Vec<_> = Control::ALL.into_iter().map(|control| row(session, control, in_sight)).collect();
    view! { <ul class="changes" aria-label="What changed" aria-live="polite">{rows}</ul> }
}

fn row(session: Session, control: Control, in_sight: RwSignal<bool>) -> impl IntoView {
    let setting = Memo::new(move |_| control.setting(&session.question.read().options));
    let wanted =
        move || setting.read().is_some().then(|| Ask::variant(session, |options| control.clear(options)));
    let without = FollowUp::<Plan>::new(session, control.code(), in_sight, Box::new(wanted));
    move || {
        let setting = setting.get()?;
        let plan = session.plan();
        let outcome = match (&plan, without.get(), without.failure()) {
            (Some(new), Some(old), _) => comparison(&old, new),
            (Some(_), _, Some(failure)) => remark(format!("No answer without it: {}", failure.message)),
            (None, ..) if session.plan_failure().is_some() => remark("Nothing to compare".into()),
            _ => remark("Comparing…".into()),
        };
        let findings = plan.iter().flat_map(|plan| &plan.findings);
        let assumed: Vec<_> =
            findings.filter(|it| it.code == control.code()).map(|it| it.message.as_str()).collect();
        Some(view! {
            <li aria-busy=without.is_busy().to_string()>
                <strong>{setting.clone()}</strong>
                <div class="outcome" class:stale=without.is_stale()>
                    {outcome}
                    <p class="detail">{assumed.join(" ")}</p>
                </div>
                <button
                    class="dismiss"
                    aria-label=format!("Take back: {setting}")
                    on:click=move |_| change(session, |options| control.clear(options))
                ></button>
            </li>
        })
    }
}

fn remark(text: String) -> AnyView {
    view! { <p>{text}</p> }.into_any()
}

fn comparison(old: &Plan, new: &Plan) -> AnyView {
    let Changes { hourly_cost_change, workloads, nodes } = dryfit_engine::changes(old, new);
    let (old, new) = (&old.summary, &new.summary);
    if workloads.is_empty() && nodes.is_empty() && hourly_cost_change == Some(0.0) {
        return remark("No change to pods, nodes or price".into());
    }
    let decimals = if old.hourly_cost.max(new.hourly_cost) < 100.0 { 4 } else { 2 };
    let price = |it: &Summary| {
        format!(
            "{}{}",
            if it.cost_estimated { "≈" } else { "" },
            format::money_to(decimals, it.hourly_cost, &it.currency)
        )
    };
    let difference = hourly_cost_change.filter(|change| *change != 0.0).map(|change| {
        format!(
            " ({}{})",
            if change > 0.0 { "+" } else { "−" },
            format::money_to(decimals, change.abs(), &new.currency)
        )
    });
    let tone = match new.pending.cmp(&old.pending) {
        std::cmp::Ordering::Greater => "worse",
        std::cmp::Ordering::Less => "better",
        std::cmp::Ordering::Equal => "",
    };
    let details = [workloads.iter().filter_map(workload).collect(), node_kinds(&nodes)];
    let details =
        details.into_iter().filter(|items| !items.is_empty()).map(|items| format::list(items, MAX_ITEMS));
    view! {
        <p class="figures">
            {figure("Pending", number(old.pending), number(new.pending), None, tone)}
            {figure("New nodes", number(old.new_nodes), number(new.new_nodes), None, "")}
            {figure("An hour", price(old), price(new), difference, "")}
        </p>
        <p class="detail">{details.collect::<Vec<_>>().join(" · ")}</p>
    }
    .into_any()
}

fn figure(
    label: &'static str,
    old: String,
    new: String,
    more: Option<String>,
    tone: &'static str,
) -> impl IntoView {
    let (class, text) = if old == new { ("same", new) } else { (tone, format!("{old} → {new}")) };
    view! { <span>{label} " " <b class=class>{text}</b> {more} " "</span> }
}

fn workload(change: &WorkloadChange) -> Option<String> {
    match (change.newly_pending, change.newly_placed) {
        (0, 0) => None,
        (0, placed) => Some(format!("{}: {} no longer Pending", change.id, number(placed))),
        (pending, _) => Some(format!("{}: {} more Pending", change.id, number(pending))),
    }
}

/// As in `+2 m5.large spot`. A node that only moves to another zone is named with the zone.
fn node_kinds(changes: &[NodeChange]) -> Vec<String> {
    let tally = |with_zone: bool| {
        let mut kinds: Vec<(String, i64)> = Vec::new();
        for it in changes {
            let zone = if with_zone { format!(" in {}", it.zone) } else { String::new() };
            let kind = format!("{} {}{zone}", it.instance_type, it.capacity_type.as_str());
            let gained = i64::from(it.new) - i64::from(it.old);
            match kinds.iter_mut().find(|known| known.0 == kind) {
                Some(known) => known.1 += gained,
                None => kinds.push((kind, gained)),
            }
        }
        let words = kinds.into_iter().filter(|it| it.1 != 0).map(|(kind, gained)| {
            format!("{}{} {kind}", if gained > 0 { "+" } else { "−" }, number(gained.unsigned_abs()))
        });
        words.collect::<Vec<_>>()
    };
    Some(tally(false)).filter(|kinds| !kinds.is_empty()).unwrap_or_else(|| tally(true))
}
