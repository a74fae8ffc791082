//! Small pieces that several views share.

use dryfit_engine::report::{Location, PriceSource};
use leptos::prelude::*;

use crate::engine::Failure;
use crate::format;
use crate::session::Session;

pub fn price(amount: f64, currency: &str, source: Option<PriceSource>) -> impl IntoView + use<> {
    let caveat = match source {
        Some(PriceSource::Estimated) => Some("An estimate"),
        Some(PriceSource::Unpublished) => Some("An estimate: AWS publishes no price"),
        Some(PriceSource::Listed) | None => None,
    };
    let mark = if caveat.is_some() { "≈" } else { "" };
    view! { <span class="price" title=caveat>{format!("{mark}{}", format::money(amount, currency))}</span> }
}

/// `input.yaml:12`, which selects that place.
pub fn location_link(session: Session, location: &Location) -> impl IntoView + use<> {
    let text = format!("{}:{}", location.file, location.line);
    let title = format!("{} {}", location.object, location.path);
    let location = location.clone();
    view! {
        <button class="location" title=title on:click=move |_| session.editor.select(&location)>{text}</button>
    }
}

/// `line 12`, for a button that selects it.
pub fn line(location: &Location) -> impl IntoView + use<> {
    view! { <span class="line">{format!("line {}", location.line)}</span> }
}

pub fn bar(percent: u32) -> impl IntoView {
    view! {
        <span class="bar" aria-hidden="true">
            <span style:width=format!("{}%", percent.min(100))></span>
        </span>
    }
}

pub fn failure(session: Session, failure: Failure) -> impl IntoView {
    let headline = if failure.crashed {
        "The engine crashed. It restarts with the next edit, and your text is untouched."
    } else {
        "No answer"
    };
    view! {
        <div class="failure">
            <strong>{headline}</strong>
            <p>{failure.message}</p>
            <button on:click=move |_| session.retry()>"Try again"</button>
        </div>
    }
}

/// How much of a long list is drawn. Made once for each view, so that it outlives an answer.
#[derive(Clone, Copy)]
pub struct Limit {
    first: usize,
    shown: RwSignal<usize>,
}

impl Limit {
    pub fn new(first: usize) -> Self {
        Self { first, shown: RwSignal::new(first) }
    }

    pub fn get(self) -> usize {
        self.shown.get()
    }

    pub fn reset(self) {
        self.shown.set(self.first);
    }

    /// Offers more of the list, if any is hidden.
    pub fn button(self, hidden: usize, noun: &str) -> impl IntoView + use<> {
        (hidden > 0).then(|| {
            view! {
                <button class="more" on:click=move |_| *self.shown.write() *= 4>
                    {format!("{}…", format::count(hidden, &format!("more {noun}")))}
                </button>
            }
        })
    }
}
