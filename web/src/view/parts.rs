//! Small pieces that several views share.

use dryfit_engine::report::{Location, PriceSource};
use leptos::prelude::*;
use leptos::web_sys::{Element, HtmlElement};
use wasm_bindgen::JsCast;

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

/// A sentence, followed by its line if it has one, which it then selects.
pub fn reason(session: Session, text: &str, location: Option<&Location>) -> AnyView {
    let text = text.to_owned();
    let Some(location) = location.cloned() else {
        return view! { <span class="reason">{text}</span> }.into_any();
    };
    let line = line(&location);
    view! { <button class="reason" on:click=move |_| session.editor.select(&location)>{text} " " {line}</button> }
        .into_any()
}

/// A word or a figure, which selects the line that sets it if there is one.
pub fn text_link(session: Session, text: String, location: Option<&Location>) -> AnyView {
    let Some(location) = location.cloned() else { return text.into_any() };
    let title = format!("Line {}", location.line);
    view! { <button class="location" title=title on:click=move |_| session.editor.select(&location)>{text}</button> }
        .into_any()
}

pub fn focus(element: Option<Element>) {
    if let Some(element) = element {
        _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

#[derive(Clone, PartialEq)]
pub struct Choices {
    /// Each a value and its text.
    pub options: Vec<(String, String)>,
    pub chosen: String,
}

impl Choices {
    /// A chosen name that is not among `names` is added, so that the list never shows another.
    pub fn of<'a>(names: impl Iterator<Item = &'a String>, chosen: &str) -> Self {
        let mut options: Vec<_> = names.map(|name| (name.clone(), name.clone())).collect();
        if !chosen.is_empty() && options.iter().all(|(value, _)| value != chosen) {
            options.push((chosen.into(), chosen.into()));
        }
        Self { options, chosen: chosen.into() }
    }
}

/// A list to pick from, hidden while there are no choices. The closures are boxed so that the page
/// has one copy of this code.
pub fn select(
    caption: &'static str,
    name: &'static str,
    choices: Box<dyn Fn() -> Option<Choices> + Send + Sync>,
    pick: Box<dyn Fn(String)>,
) -> impl IntoView {
    let choices = Memo::new(move |_| choices());
    let options = move || {
        let Choices { options, chosen } = choices.get()?;
        let option = |(value, text): (String, String)| {
            let selected = value == chosen;
            view! { <option value=value prop:selected=selected>{text}</option> }
        };
        Some(options.into_iter().map(option).collect_view())
    };
    view! {
        <label hidden=move || choices.read().is_none()>
            {caption}
            <select aria-label=name on:change=move |event| pick(event_target_value(&event))>{options}</select>
        </label>
    }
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
