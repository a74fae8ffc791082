//! Which instance types the map and the table show: a search, and a choice of verdict.

use dryfit_engine::report::{PoolExplanation, Reason, TypeVerdict};
use leptos::prelude::*;

use super::instance_types::{Types, pool_of};
use super::parts::Limit;
use crate::format::number;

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
    pub limit: Limit,
}

impl Filter {
    pub fn new() -> Self {
        Self { rows: RwSignal::new(Rows::All), search: RwSignal::default(), limit: Limit::new(20) }
    }

    pub fn show(self, rows: Rows) {
        self.rows.set(rows);
        self.limit.reset();
    }

    /// For each of the pool's types, whether it passes.
    pub fn passes(self, pool: &PoolExplanation) -> Vec<bool> {
        let rows = self.rows_in(pool);
        self.found(pool)
            .into_iter()
            .zip(&pool.types)
            .map(|(found, it)| found && rows.admit(pool, it))
            .collect()
    }

    /// Lets go of a step that is no longer in the funnel.
    fn rows_in(self, pool: &PoolExplanation) -> Rows {
        match self.rows.get() {
            Rows::RejectedBy(label) if pool.funnel.iter().all(|step| step.label != label) => Rows::All,
            rows => rows,
        }
    }

    /// For each type, whether it matches every word of the search.
    fn found(self, pool: &PoolExplanation) -> Vec<bool> {
        let mut found = vec![true; pool.types.len()];
        for word in self.search.read().to_ascii_lowercase().split_whitespace() {
            // Reasons quote the names of types and families, and would drown a search for one.
            let by_name = pool.types.iter().any(|verdict| verdict.name.contains(word));
            let mentions = |reason: &Reason| reason.message.to_ascii_lowercase().contains(word);
            for (found, it) in found.iter_mut().zip(&pool.types) {
                *found =
                    *found && if by_name { it.name.contains(word) } else { it.reasons.iter().any(mentions) };
            }
        }
        found
    }
}

#[component]
pub fn TypeFilter(types: Types) -> impl IntoView {
    let filter = types.filter;
    let search = move |event| {
        filter.search.set(event_target_value(&event));
        filter.limit.reset();
    };
    view! {
        <div class="type-filter">
            <input
                type="search"
                aria-label="Search instance types"
                placeholder="Why not m7i.large? Search types and reasons"
                spellcheck="false"
                on:input=search
            />
            {move || Some(tabs(filter, pool_of(&*types.all.get()?)?))}
        </div>
    }
}

fn tabs(filter: Filter, pool: &PoolExplanation) -> impl IntoView + use<> {
    let (found, chosen) = (filter.found(pool), filter.rows_in(pool));
    let step = matches!(chosen, Rows::RejectedBy(_)).then(|| ("By this step", chosen.clone()));
    let tabs = [("All", Rows::All), ("Eligible", Rows::Eligible), ("Rejected", Rows::Rejected)];
    let buttons = tabs.into_iter().chain(step).map(|(label, rows)| {
        let types =
            pool.types.iter().zip(&found).filter(|(it, found)| **found && rows.admit(pool, it)).count();
        let pressed = (rows == chosen).to_string();
        view! {
            <button aria-pressed=pressed on:click=move |_| filter.show(rows.clone())>
                {label} " " <span>{number(types)}</span>
            </button>
        }
    });
    view! { <div class="tabs" role="group" aria-label="Types to list">{buttons.collect_view()}</div> }
}
