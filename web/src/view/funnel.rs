//! From all of the region's types to the eligible ones, one constraint at a time.

use dryfit_engine::report::Step;
use leptos::prelude::*;

use super::instance_types::pool_of;
use super::parts;
use super::type_table::{Filter, Rows};
use crate::format::{count, number};
use crate::session::Session;

#[component]
pub fn Funnel(session: Session, filter: Filter) -> impl IntoView {
    move || {
        let explanation = session.explanation()?;
        let pool = pool_of(&explanation)?;
        let total = pool.types.len() as u32;
        let before = std::iter::once(total).chain(pool.funnel.iter().map(|step| step.remaining));
        let steps =
            pool.funnel.iter().zip(before).map(|(step, before)| row(session, filter, step, before, total));
        Some(view! {
            <ol class="funnel" aria-label="Funnel">
                <li>
                    <button on:click=move |_| filter.show(Rows::All)>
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

fn row(session: Session, filter: Filter, step: &Step, before: u32, total: u32) -> impl IntoView + use<> {
    let dropped = before.saturating_sub(step.remaining);
    let rows = Rows::RejectedBy(step.label.clone());
    let chosen = *filter.rows.read() == rows;
    let location = step.location.clone();
    let choose = move |_| {
        location.iter().for_each(|location| session.editor.select(location));
        filter.show(if chosen { Rows::All } else { rows.clone() });
    };
    view! {
        <li class:idle=dropped == 0 class:fatal={step.remaining == 0 && dropped > 0}>
            <button
                aria-pressed=chosen.to_string()
                title=format!("By itself, this rejects {}", count(step.rejects, "type"))
                on:click=choose
            >
                <span class="label">{step.label.clone()} " " {step.location.as_ref().map(parts::line)}</span>
                <span class="dropped">{(dropped > 0).then(|| format!("−{}", number(dropped)))}</span>
                {parts::bar((step.remaining * 100).div_ceil(total.max(1)))}
                <span class="remaining">{number(step.remaining)}</span>
            </button>
        </li>
    }
}
