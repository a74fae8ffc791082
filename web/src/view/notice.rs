//! What became of a link or a file, and the way back.

use leptos::prelude::*;

use crate::desk::{Desk, Notice};

#[component]
pub fn Notices(desk: Desk) -> impl IntoView {
    let notice = move || {
        let Notice { message, is_error, way_back } = desk.notice.get()?;
        let way_back = way_back.map(|draft| {
            view! {
                " Your text is kept under Examples. "
                <button class="plain" on:click=move |_| desk.restore(draft.clone())>"Go back to it"</button>
            }
        });
        Some(view! {
            <div class="notice" class:error=is_error>
                <p>{message} {way_back}</p>
                <button class="dismiss" aria-label="Dismiss" on:click=move |_| desk.notice.set(None)></button>
            </div>
        })
    };
    let at_risk = Memo::new(move |_| desk.at_risk.get());
    let risk = move || {
        at_risk.get().then(|| {
            view! {
                <p class="notice warning">
                    "The browser has no room to keep all your text, so a reload would lose some."
                </p>
            }
        })
    };
    view! { <section aria-label="Notices" aria-live="polite">{notice} {risk}</section> }
}
