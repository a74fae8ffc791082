//! The instance types that pass the filter, with their reasons. A page of them is drawn.

use std::cmp::Reverse;

use dryfit_engine::report::TypeVerdict;
use leptos::prelude::*;

use super::instance_types::{Types, pool_of};
use super::parts;
use crate::format::{self, number};

#[component]
pub fn TypeTable(types: Types) -> impl IntoView {
    move || {
        let (explanation, limit) = (types.all.get()?, types.filter.limit);
        let pool = pool_of(&explanation)?;
        let passing = pool.types.iter().zip(types.filter.passes(pool));
        let mut found: Vec<_> = passing.filter_map(|(verdict, passes)| passes.then_some(verdict)).collect();
        // Eligible ones from the cheapest, then the nearest misses.
        found.sort_by_key(|verdict| {
            let price = verdict.hourly_price.map_or(u64::MAX, |price| (price * 1e6) as u64);
            let reached = verdict.reasons.first().map(|reason| reason.step);
            (verdict.reasons.len(), Reverse(reached), price, verdict.vcpus, verdict.memory_mib)
        });
        let rows =
            found.iter().take(limit.get()).map(|verdict| row(types, verdict, &explanation.summary.currency));
        Some(view! {
            <div class="type-table">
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
            </div>
        })
    }
}

fn row(types: Types, verdict: &TypeVerdict, currency: &str) -> impl IntoView + use<> {
    let name = verdict.name.clone();
    let chosen = types.chosen.read().as_ref() == Some(&name);
    view! {
        <tr class:chosen=chosen>
            <th scope="row" class="type">
                <button class="location" aria-haspopup="dialog" on:click=move |_| types.choose(name.clone())>
                    {verdict.name.clone()}
                </button>
            </th>
            <td class="figure optional">{number(verdict.vcpus)}</td>
            <td class="figure optional">{format::gibibytes(verdict.memory_mib)}</td>
            <td class="figure">
                {verdict.hourly_price.map(|price| parts::price(price, currency, verdict.price_source))}
            </td>
            <td class="reasons">
                {eligible(verdict)}
                {verdict.reasons.iter().map(|it| parts::reason(types.session, &it.message, it.location.as_ref())).collect_view()}
            </td>
        </tr>
    }
}

pub fn eligible(verdict: &TypeVerdict) -> impl IntoView + use<> {
    verdict.reasons.is_empty().then(|| {
        let capacity_type = verdict.capacity_type.map(|it| format!(" as {}", it.as_str()));
        view! { <span class="eligible">"Eligible" {capacity_type}</span> }
    })
}
