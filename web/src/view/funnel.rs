//! From all of the region's types to the eligible ones, one constraint at a time.

use dryfit_engine::report::{PoolExplanation, Step};
use leptos::prelude::*;

use super::instance_types::{Types, pool_of};
use super::parts;
use super::type_filter::Rows;
use crate::format::{count, number};

/// As many as `map.css` defines.
const COLOURS: u32 = 8;

/// A colour and a sign, which stand for a step in the funnel and on the map.
#[derive(Clone, Copy)]
pub enum Mark {
    Eligible,
    /// Counted from 1, among the steps that drop a type.
    Step(u32),
}

impl Mark {
    pub fn class(self) -> String {
        match self {
            Self::Eligible => "mark mark-eligible".into(),
            Self::Step(number) => format!("mark mark-{}", number % COLOURS),
        }
    }

    /// One character, so letters follow 9.
    pub fn sign(self) -> String {
        match self {
            Self::Eligible => '✓',
            Self::Step(number) => char::from_digit(number, 36).unwrap_or('+'),
        }
        .into()
    }

    pub fn swatch(self) -> impl IntoView {
        view! { <span class=self.class() data-sign=self.sign() aria-hidden="true"></span> }
    }
}

/// For each step, how many types it is the first to reject.
pub fn dropped(pool: &PoolExplanation) -> impl Iterator<Item = u32> {
    let before =
        std::iter::once(pool.types.len() as u32).chain(pool.funnel.iter().map(|step| step.remaining));
    before.zip(&pool.funnel).map(|(before, step)| before.saturating_sub(step.remaining))
}

/// For each step. One that drops no type has none.
pub fn marks(pool: &PoolExplanation) -> Vec<Option<Mark>> {
    let mut marks = (1..).map(Mark::Step);
    dropped(pool).map(|dropped| if dropped > 0 { marks.next() } else { None }).collect()
}

#[component]
pub fn Funnel(types: Types) -> impl IntoView {
    move || {
        let explanation = types.all.get()?;
        let pool = pool_of(&explanation)?;
        let total = pool.types.len() as u32;
        let steps = pool.funnel.iter().zip(dropped(pool)).zip(marks(pool));
        let steps = steps.map(|((step, dropped), mark)| row(types, step, dropped, mark, total));
        Some(view! {
            <ol class="funnel" aria-label="Funnel">
                <li>
                    <button on:click=move |_| types.filter.show(Rows::All)>
                        <span></span>
                        <span class="label">{format!("All types in {}", explanation.region)}</span>
                        <span class="dropped"></span>
                        {parts::bar(100)}
                        <span class="remaining">{number(total)}</span>
                    </button>
                </li>
                {steps.collect_view()}
            </ol>
        })
    }
}

fn row(types: Types, step: &Step, dropped: u32, mark: Option<Mark>, total: u32) -> impl IntoView + use<> {
    let rows = Rows::RejectedBy(step.label.clone());
    let chosen = *types.filter.rows.read() == rows;
    let location = step.location.clone();
    let choose = move |_| {
        location.iter().for_each(|location| types.session.editor.select(location));
        types.filter.show(if chosen { Rows::All } else { rows.clone() });
    };
    view! {
        <li class:idle=dropped == 0 class:fatal={step.remaining == 0 && dropped > 0}>
            <button
                aria-pressed=chosen.to_string()
                title=format!("By itself, this rejects {}", count(step.rejects, "type"))
                on:click=choose
            >
                <span>{mark.map(Mark::swatch)}</span>
                <span class="label">{step.label.clone()} " " {step.location.as_ref().map(parts::line)}</span>
                <span class="dropped">{(dropped > 0).then(|| format!("−{}", number(dropped)))}</span>
                {parts::bar((step.remaining * 100).div_ceil(total.max(1)))}
                <span class="remaining">{number(step.remaining)}</span>
            </button>
        </li>
    }
}
