//! Every instance type with its reasons. All are searched, and a page of them is drawn.

use std::cmp::Reverse;

use dryfit_engine::report::{PoolExplanation, Reason, TypeVerdict};
use leptos::prelude::*;

use super::instance_types::pool_of;
use super::parts::{self, Limit};
use crate::format::{self, number};
use crate::session::Session;

#[derive(Clone, PartialEq)]
pub enum Rows {
    All,
    Eligible,
    Rejected,
    /// By the funnel's step with this label, which outlasts an edit better than its index.
    RejectedBy(String),
}

impl Rows {
    fn admit(&self, pool: &PoolExplanation, verdict: &TypeVerdict) -> bool {
        match self {
            Self::All => true,
            Self::Eligible => verdict.reasons.is_empty(),
            Self::Rejected => !verdict.reasons.is_empty(),
            Self::RejectedBy(label) => verdict
                .reasons
                .iter()
                .any(|reason| pool.funnel.get(reason.step as usize).is_some_and(|step| step.label == *label)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Filter {
    pub rows: RwSignal<Rows>,
    search: RwSignal<String>,
    limit: Limit,
}

impl Filter {
    pub fn new() -> Self {
        Self { rows: RwSignal::new(Rows::All), search: RwSignal::default(), limit: Limit::new(20) }
    }

    pub fn show(self, rows: Rows) {
        self.rows.set(rows);
        self.limit.reset();
    }

    /// Lets go of a step that is no longer in the funnel.
    fn rows_in(self, pool: &PoolExplanation) -> Rows {
        match self.rows.get() {
            Rows::RejectedBy(label) if pool.funnel.iter().all(|step| step.label != label) => Rows::All,
            rows => rows,
        }
    }
}

#[component]
pub fn TypeTable(session: Session, filter: Filter) -> impl IntoView {
    let search = move |event| {
        filter.search.set(event_target_value(&event));
        filter.limit.reset();
    };
    let results = move || {
        let (explanation, search) = (session.explanation()?, filter.search.read());
        let pool = pool_of(&explanation)?;
        let rows = filter.rows_in(pool);
        let mut found = find(pool, &search);
        let tabs = tabs(filter, pool, &found, &rows);
        found.retain(|verdict| rows.admit(pool, verdict));
        Some(view! { {tabs} {table(session, &found, &explanation.summary.currency, filter.limit)} })
    };
    view! {
        <div class="type-table">
            <input
                type="search"
                aria-label="Search instance types"
                placeholder="Why not m7i.large? Search types and reasons"
                spellcheck="false"
                on:input=search
            />
            {results}
        </div>
    }
}

/// The types that match each word: eligible ones from the cheapest, then the nearest misses.
fn find<'a>(pool: &'a PoolExplanation, search: &str) -> Vec<&'a TypeVerdict> {
    let search = search.to_ascii_lowercase();
    let mut found: Vec<_> = pool.types.iter().collect();
    for word in search.split_whitespace() {
        // Reasons quote the names of types and families, and would drown a search for one.
        if pool.types.iter().any(|verdict| verdict.name.contains(word)) {
            found.retain(|verdict| verdict.name.contains(word));
        } else {
            let mentions = |reason: &Reason| reason.message.to_ascii_lowercase().contains(word);
            found.retain(|verdict| verdict.reasons.iter().any(mentions));
        }
    }
    found.sort_by_key(|verdict| {
        let price = verdict.hourly_price.map_or(u64::MAX, |price| (price * 1e6) as u64);
        let reached = verdict.reasons.first().map(|reason| reason.step);
        (verdict.reasons.len(), Reverse(reached), price, verdict.vcpus, verdict.memory_mib)
    });
    found
}

fn tabs(
    filter: Filter,
    pool: &PoolExplanation,
    found: &[&TypeVerdict],
    chosen: &Rows,
) -> impl IntoView + use<> {
    let step = matches!(chosen, Rows::RejectedBy(_)).then(|| ("By this step", chosen.clone()));
    let tabs = [("All", Rows::All), ("Eligible", Rows::Eligible), ("Rejected", Rows::Rejected)];
    let buttons = tabs.into_iter().chain(step).map(|(label, rows)| {
        let types = found.iter().filter(|verdict| rows.admit(pool, verdict)).count();
        let pressed = (rows == *chosen).to_string();
        view! {
            <button aria-pressed=pressed on:click=move |_| filter.show(rows.clone())>
                {label} " " <span>{number(types)}</span>
            </button>
        }
    });
    view! { <div class="tabs" role="group" aria-label="Types to list">{buttons.collect_view()}</div> }
}

fn table(session: Session, found: &[&TypeVerdict], currency: &str, limit: Limit) -> impl IntoView + use<> {
    let rows = found.iter().take(limit.get()).map(|verdict| row(session, verdict, currency));
    view! {
        <table>
            <thead>
                <tr>
                    <th class="type">"Type"</th>
                    <th class="figure size optional">"vCPU"</th>
                    <th class="figure size optional">"GiB"</th>
                    <th class="figure hourly">"An hour"</th>
                    <th class="reasons">"Verdict"</th>
                </tr>
            </thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
        {found.is_empty().then(|| view! { <p class="hint">"No type matches."</p> })}
        {limit.button(found.len().saturating_sub(limit.get()), "type")}
    }
}

fn row(session: Session, verdict: &TypeVerdict, currency: &str) -> impl IntoView + use<> {
    let eligible = verdict.reasons.is_empty().then(|| {
        let capacity_type =
            verdict.capacity_type.map(|capacity_type| format!(" as {}", capacity_type.as_str()));
        view! { <span class="eligible">"Eligible" {capacity_type}</span> }
    });
    view! {
        <tr>
            <th scope="row" class="type">{verdict.name.clone()}</th>
            <td class="figure optional">{number(verdict.vcpus)}</td>
            <td class="figure optional">{format::gibibytes(verdict.memory_mib)}</td>
            <td class="figure">
                {verdict.hourly_price.map(|price| parts::price(price, currency, verdict.price_source))}
            </td>
            <td class="reasons">
                {eligible}
                {verdict.reasons.iter().map(|reason| reason_link(session, reason)).collect_view()}
            </td>
        </tr>
    }
}

fn reason_link(session: Session, reason: &Reason) -> AnyView {
    let message = reason.message.clone();
    let Some(location) = reason.location.clone() else {
        return view! { <span class="reason">{message}</span> }.into_any();
    };
    let line = parts::line(&location);
    view! {
        <button class="reason" on:click=move |_| session.editor.select(&location)>
            {message} " " {line}
        </button>
    }
    .into_any()
}
