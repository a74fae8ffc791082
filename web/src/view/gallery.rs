//! The examples, and the user's own texts that were put aside.

use leptos::prelude::*;

use super::dialog::dialog;
use crate::desk::Desk;
use crate::draft::Draft;
use crate::examples::{EXAMPLES, Example, FRAGMENT};
use crate::format::count;

#[component]
pub fn Gallery(desk: Desk) -> impl IntoView {
    dialog("Examples", "gallery", move |close| {
        let shown = desk.session.draft().text;
        let cards = EXAMPLES.iter().map(|example| card(example, example.text == *shown, close));
        view! {
            {move || earlier(desk, close)}
            <ul class="cards" aria-label="Examples">{cards.collect_view()}</ul>
        }
        .into_any()
    })
}

/// A plain link, so that it can be copied or opened in a new tab.
fn card(example: &'static Example, is_shown: bool, close: Callback<()>) -> impl IntoView {
    view! {
        <li>
            <a
                href=format!("{FRAGMENT}{}", example.name)
                aria-current=is_shown.to_string()
                on:click=move |_| close.run(())
            >
                <strong>{example.title.as_str()}</strong>
                <span>{example.summary.as_str()}</span>
            </a>
        </li>
    }
}

fn earlier(desk: Desk, close: Callback<()>) -> Option<impl IntoView> {
    let row = move |(at, draft): (usize, Draft)| {
        let name = name(&draft);
        let lines = count(draft.text.lines().count(), "line");
        view! {
            <li>
                <button
                    class="plain"
                    on:click=move |_| {
                        close.run(());
                        desk.restore(draft.clone());
                    }
                >
                    {name.clone()}
                </button>
                <span>{lines}</span>
                <button aria-label=format!("Delete {name}") on:click=move |_| drop(desk.earlier.write().remove(at))>
                    "Delete"
                </button>
            </li>
        }
    };
    let drafts = desk.earlier.get();
    (!drafts.is_empty()).then(|| {
        view! {
            <section class="earlier" aria-label="Your earlier texts">
                <h3>"Your earlier texts" <span>"kept until this tab is closed"</span></h3>
                <ul>{drafts.into_iter().enumerate().map(row).collect_view()}</ul>
            </section>
        }
    })
}

/// Enough to know a text by: its first kinds, or else its first line.
fn name(draft: &Draft) -> String {
    let mut kinds = Vec::new();
    for kind in draft.text.lines().filter_map(|line| line.strip_prefix("kind: ")) {
        if kinds.len() < 5 && !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    let first = draft.text.trim_start().lines().next().unwrap_or("An empty text");
    if kinds.is_empty() { first.into() } else { kinds.join(", ") }.chars().take(80).collect()
}
