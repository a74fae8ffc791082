//! Every instance type as a square, marked with the first step of the funnel that rejects it.

use dryfit_engine::report::{PoolExplanation, TypeVerdict};
use leptos::html::Div;
use leptos::prelude::*;
use leptos::{ev, web_sys};
use wasm_bindgen::JsCast;

use super::funnel::{self, Mark};
use super::instance_types::{Types, pool_of};
use super::parts;
use super::type_grid;
use super::type_squares::{self, Squares};
use crate::format::number;

/// In a narrower window the map is one long column, so it starts folded.
const UNFOLDED_FROM: f64 = 820.0;

#[component]
pub fn TypeMap(types: Types) -> impl IntoView {
    let open = RwSignal::new(window().inner_width().ok().and_then(|it| it.as_f64()) >= Some(UNFOLDED_FROM));
    // Positions among the types: of the map's one tab stop, and of the square last pointed at.
    let (cursor, pointed) = (RwSignal::new(None::<usize>), RwSignal::new(None::<usize>));
    let choose = move |index: usize| {
        let explanation = types.all.get()?;
        types.choose(pool_of(&explanation)?.types.get(index)?.name.clone());
        Some(())
    };
    let press = move |event: &ev::KeyboardEvent| {
        let (from, key) = (square_of(event)?, event.key());
        if key == "Enter" || key == " " {
            return choose(from);
        }
        let explanation = types.all.get().filter(|_| !event.alt_key() && !event.meta_key())?;
        let pool = pool_of(&explanation)?;
        let to = type_grid::step(&type_grid::blocks(&pool.types, &types.filter.passes(pool)), from, &key)?;
        parts::focus(document().get_element_by_id(&type_squares::id(to)));
        Some(())
    };
    let readout = move || {
        let explanation = types.all.get()?;
        let verdict = pointed.get().and_then(|index| pool_of(&explanation)?.types.get(index));
        Some(verdict.map_or(
            "Choose a square to see why. Columns are sizes: L is large, and 4 is 4xlarge.".into(),
            summary,
        ))
    };
    let (parent, mut squares) = (NodeRef::<Div>::new(), Squares::default());
    let is_empty = RwSignal::new(true);
    let mut draw = move || {
        let (parent, explanation) = (parent.get()?, open.get().then(|| types.all.get())??);
        let pool = pool_of(&explanation)?;
        let (passes, marks, chosen) = (types.filter.passes(pool), funnel::marks(pool), types.chosen.get());
        let blocks = type_grid::blocks(&pool.types, &passes);
        let shown = || blocks.iter().flat_map(|it| &it.families).flat_map(|it| &it.cells).map(|it| it.1);
        let cursor = cursor.get();
        let stop = shown().find(|&index| Some(index) == cursor).or_else(|| shown().next());
        squares.draw(&parent, blocks, &|index| {
            let verdict = &pool.types[index];
            let mark = verdict
                .reasons
                .first()
                .and_then(|it| *marks.get(it.step as usize)?)
                .unwrap_or(Mark::Eligible);
            [
                mark.class() + if passes[index] { "" } else { " faded" },
                mark.sign(),
                summary(verdict),
                (chosen.as_ref() == Some(&verdict.name)).to_string(),
                if Some(index) == stop { "0" } else { "-1" }.into(),
            ]
        });
        stop
    };
    Effect::new(move |_: Option<()>| is_empty.set(draw().is_none()));
    view! {
        <div class="type-map" hidden=move || types.all.get().is_none()>
            <button
                class="disclosure"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                "Map by family and size"
            </button>
            <div class="key" hidden=is_empty>
                {move || Some(legend(pool_of(&*types.all.get()?)?))}
                <p class="readout" aria-hidden="true">{readout}</p>
            </div>
            <div
                class="blocks"
                role="listbox"
                aria-label="Instance types by family and size"
                hidden=is_empty
                node_ref=parent
                on:click=move |event| _ = square_of(&event).and_then(choose)
                on:keydown=move |event| press(&event).into_iter().for_each(|()| event.prevent_default())
                on:mouseover=move |event| square_of(&event).into_iter().for_each(|it| pointed.set(Some(it)))
                on:mouseleave=move |_| pointed.set(None)
                on:focusin=move |event| [cursor, pointed].iter().for_each(|it| it.set(square_of(&event)))
            ></div>
        </div>
    }
}

/// One listener serves all the squares.
fn square_of(event: &web_sys::Event) -> Option<usize> {
    type_squares::index_of(event.target()?.dyn_ref()?)
}

fn summary(verdict: &TypeVerdict) -> String {
    format!("{}: {}", verdict.name, verdict.reasons.first().map_or("eligible", |reason| &reason.message))
}

fn legend(pool: &PoolExplanation) -> impl IntoView + use<> {
    let eligible = pool.funnel.last().map_or(pool.types.len() as u32, |step| step.remaining);
    let steps = pool.funnel.iter().zip(funnel::marks(pool)).zip(funnel::dropped(pool));
    let steps = steps.filter_map(|((step, mark), dropped)| Some((mark?, step.label.as_str(), dropped)));
    let items = [(Mark::Eligible, "eligible", eligible)].into_iter().chain(steps).map(|(mark, label, types)| {
        view! { <li>{mark.swatch()}{label.to_owned()} " " <span class="count">{number(types)}</span></li> }
    });
    view! { <ul aria-label="Legend">{items.collect_view()}</ul> }
}
