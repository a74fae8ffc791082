//! A finding's fixes, and the way back from the one just applied.

use dryfit_engine::report::Fix;
use leptos::prelude::*;

use crate::session::Session;

/// The best first.
pub fn list(session: Session, fixes: &[Fix]) -> impl IntoView + use<> {
    (!fixes.is_empty()).then(|| {
        let items = fixes.iter().map(|fix| item(session, fix)).collect_view();
        view! { <ul class="fixes" aria-label="Fixes">{items}</ul> }
    })
}

fn item(session: Session, fix: &Fix) -> impl IntoView + use<> {
    let (tone, status, meaning) = if fix.verified {
        (
            "proof success",
            "Verified",
            "dryfit applied it and planned again: the finding went, and nothing got worse",
        )
    } else {
        ("proof warning", "Not verified", "It may not be enough by itself")
    };
    let (planned, chosen) = (session.planned_text(), fix.clone());
    view! {
        <li class="fix">
            <div>
                <p>{fix.description.clone()} " " <span class=tone title=meaning>{status}</span></p>
                {assumptions(fix)}
            </div>
            <button
                hidden=fix.edits.is_empty()
                aria-label=format!("Apply: {}", fix.description)
                disabled=move || session.plan_is_stale()
                on:click=move |_| session.apply(&planned, &chosen)
            >
                "Apply"
            </button>
        </li>
    }
}

/// Stays until the text changes again; from then on the editor's own undo is the way back.
#[component]
pub fn Applied(session: Session) -> impl IntoView {
    let notice = move || {
        let fix = session.applied.get()?;
        Some(view! {
            <div class="applied">
                <div>
                    <p><strong>"Applied: "</strong> {fix.description.clone()}</p>
                    {assumptions(&fix)}
                </div>
                <button on:click=move |_| session.editor.undo()>"Undo"</button>
            </div>
        })
    };
    view! { <div aria-live="polite">{notice}</div> }
}

fn assumptions(fix: &Fix) -> impl IntoView + use<> {
    (!fix.assumes.is_empty())
        .then(|| view! { <p class="assumes">{format!("Assumes {}.", fix.assumes.join("; "))}</p> })
}
