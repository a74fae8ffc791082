//! A link to the input, shown before it is copied; and the answer as Markdown or JSON.

use std::sync::Arc;

use dryfit_engine::report::{Finding, Severity};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Deserialize;

use super::dialog::dialog;
use crate::engine::{self, Question, Report};
use crate::format::{count, number};
use crate::session::Session;
use crate::{browser, markdown, wording};

/// GitHub takes 65,536 characters in a comment, and Slack 40,000 in a message.
const LONG_LINK: usize = 30_000;
const MOST_LOSSES: usize = 3;

/// What a link would hold.
#[derive(Clone, Default)]
struct Parcel {
    text: Arc<str>,
    options: Option<String>,
    /// Why the text may plan otherwise than the editor's.
    losses: Vec<String>,
    link: String,
    trouble: Option<String>,
}

#[component]
pub fn Share(session: Session) -> impl IntoView {
    dialog("Share", "share", move |_| view! { {link(session)} {answer(session)} }.into_any())
}

fn link(session: Session) -> impl IntoView {
    // Whole only by a choice made at this opening.
    let (whole, parcel) = (RwSignal::new(false), RwSignal::new(None::<Parcel>));
    let said = RwSignal::new("");
    let choose = move |is_whole: bool| {
        whole.set(is_whole);
        parcel.set(None);
        said.set("");
        spawn_local(async move {
            let packed = pack(session.question.get_untracked(), is_whole).await;
            if packed.is_some() && whole.try_get_untracked() == Some(is_whole) {
                parcel.set(packed);
            }
        });
    };
    choose(false);
    let choice = move |is_whole: bool, name: &'static str, meaning: &'static str| {
        view! {
            <label class="choice">
                <input type="radio" name="held" checked=!is_whole on:change=move |_| choose(is_whole) />
                <strong>{name}</strong>
                <span>{meaning}</span>
            </label>
        }
    };
    let shown = move || parcel.get().unwrap_or_default();
    let remarks = move || {
        let remarks = remarks(&shown(), session.question.read().catalog.is_some());
        remarks
            .into_iter()
            .map(|(tone, text)| view! { <p class=format!("remark {tone}")>{text}</p> })
            .collect_view()
    };
    view! {
        <section aria-label="Link" aria-busy=move || parcel.read().is_none().to_string()>
            <h3>"A link" <span>"The text is inside it, and goes to no server."</span></h3>
            <div class="choices" role="radiogroup" aria-label="What the link holds">
                {choice(false, "Only what scheduling reads", "No env, images, user data, Secrets or comments. Names, labels and scheduling messages stay.")}
                {choice(true, "The whole text", "All that is in the editor, with any secret in it.")}
            </div>
            <textarea
                aria-label="The text in the link"
                readonly
                wrap="off"
                spellcheck="false"
                prop:value=move || shown().text.to_string()
            ></textarea>
            <div aria-live="polite">{remarks}</div>
            <div class="actions">
                <input type="text" aria-label="Link" readonly prop:value=move || shown().link />
                <button
                    class="primary"
                    disabled=move || shown().link.is_empty()
                    on:click=move |_| copy(untrack(shown).link, said)
                >
                    "Copy link"
                </button>
            </div>
            <p class="said" aria-live="polite">{move || said.get()}</p>
        </section>
    }
}

/// Gives `None` if a later request took its place.
async fn pack(mut question: Question, whole: bool) -> Option<Parcel> {
    #[derive(Deserialize)]
    struct Export {
        text: String,
        findings: Vec<Finding>,
    }
    let mut parcel = Parcel { text: question.text.clone(), ..Parcel::default() };
    if !whole {
        let export = match engine::ask_in::<Export>("export", &question, Report::Export).await? {
            Ok(export) => export,
            Err(failure) => return Some(Parcel { trouble: Some(failure.message), ..Parcel::default() }),
        };
        let errors = export.findings.iter().filter(|finding| finding.severity == Severity::Error);
        parcel.losses = errors.filter_map(|it| it.message.lines().next()).map(String::from).collect();
        parcel.text = export.text.as_str().into();
        // The values are filled in by now, and some may be for fields that were left out.
        question.options.set.clear();
    }
    parcel.options = wording::options(&question.options);
    if parcel.text.trim().is_empty() {
        parcel.trouble = Some("There is nothing here to put in a link.".into());
        return Some(parcel);
    }
    match browser::write_link(&parcel.text, parcel.options.as_deref().unwrap_or("{}")).await {
        Ok(link) => parcel.link = link,
        Err(trouble) => parcel.trouble = Some(trouble),
    }
    Some(parcel)
}

/// Each with its tone.
fn remarks(parcel: &Parcel, has_catalog: bool) -> Vec<(&'static str, String)> {
    let mut remarks = Vec::new();
    remarks.extend(parcel.trouble.clone().map(|trouble| ("error", trouble)));
    if !parcel.losses.is_empty() {
        let mut losses: Vec<_> = parcel.losses.iter().take(MOST_LOSSES).cloned().collect();
        if parcel.losses.len() > MOST_LOSSES {
            losses.push(format!("And {}.", count(parcel.losses.len() - MOST_LOSSES, "more error")));
        }
        remarks.push(("warning", format!("This text may plan otherwise than yours.\n{}", losses.join("\n"))));
    }
    if has_catalog {
        let text = "Your catalog snapshot is not in the link. Send it too, or the answer may differ.";
        remarks.push(("warning", text.into()));
    }
    if parcel.link.len() > LONG_LINK {
        let length = number(parcel.link.len());
        remarks.push(("warning", format!("The link has {length} characters. A chat may cut it short.")));
    }
    remarks.extend(
        parcel.options.as_ref().map(|options| ("note", format!("It also holds these options: {options}"))),
    );
    remarks
}

fn answer(session: Session) -> impl IntoView {
    let said = RwSignal::new("");
    let lacking = move || session.plan_is_stale() || session.whole_plan().is_none();
    let copy_markdown = move |_| {
        if let Some(plan) = untrack(|| session.whole_plan()) {
            copy(markdown::plan(&plan, &session.draft()), said);
        }
    };
    let download = move |_| {
        if let Some(json) = untrack(|| session.whole_plan_json()) {
            browser::download_json("dryfit-plan.json", &json);
        }
    };
    view! {
        <section aria-label="Answer">
            <h3>"The answer" <span>"For an issue, a chat or a script."</span></h3>
            <div class="actions">
                <button disabled=lacking on:click=copy_markdown>"Copy as Markdown"</button>
                <button disabled=lacking on:click=download>"Download as JSON"</button>
                <p class="said" aria-live="polite">{move || said.get()}</p>
            </div>
        </section>
    }
}

fn copy(text: String, said: RwSignal<&'static str>) {
    spawn_local(async move {
        let copied = browser::copy(&text).await;
        said.try_set(if copied { "Copied." } else { "The browser does not let this page copy." });
    });
}
