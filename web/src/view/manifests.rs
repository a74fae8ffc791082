//! The editor, with what else the plan takes as its input.

use dryfit_engine::Options;
use leptos::html::Div;
use leptos::prelude::*;

use crate::browser;
use crate::desk::Desk;
use crate::engine::FILE;
use crate::session::Session;
use crate::wording;

#[component]
pub fn Manifests(desk: Desk) -> impl IntoView {
    let session = desk.session;
    let parent = NodeRef::<Div>::new();
    parent.on_load(move |parent| {
        session.editor.mount(
            &parent,
            &session.draft().text,
            move |text, typed| session.set_text(text, typed),
            move |finding, fix| session.apply_nth(finding, fix),
        );
    });
    view! {
        <section class="manifests" aria-label="Input">
            <div class="toolbar">
                <code>{FILE}</code>
                <span id="editor-help">"Esc, then Tab, leaves the editor"</span>
                <button title="Manifests, logs or a catalog snapshot. You can also drop them here" on:click=|_| browser::pick_files()>
                    "Add files"
                </button>
                <button on:click=move |_| desk.clear()>"Clear"</button>
            </div>
            {move || catalog(session)}
            {move || options(session)}
            <div class="editor" node_ref=parent></div>
        </section>
    }
}

fn catalog(session: Session) -> Option<AnyView> {
    let name = session.question.read().catalog.as_ref()?.name.clone();
    Some(extra("Catalog", name, Box::new(move || session.question.write().catalog = None)))
}

/// Those that a link can set and that no control shows. They must not change an answer unseen.
fn options(session: Session) -> Option<AnyView> {
    fn swap(a: &mut Options, b: &mut Options) {
        std::mem::swap(&mut a.set, &mut b.set);
        std::mem::swap(&mut a.allow, &mut b.allow);
        std::mem::swap(&mut a.passes, &mut b.passes);
    }
    let mut unseen = Options::default();
    swap(&mut unseen, &mut session.question.read().options.clone());
    let reset = move || swap(&mut session.question.write().options, &mut Options::default());
    Some(extra("Options", wording::options(&unseen)?, Box::new(reset)))
}

fn extra(name: &'static str, value: String, remove: Box<dyn Fn()>) -> AnyView {
    view! {
        <p class="extra">
            <strong>{name}</strong>
            <code>{value}</code>
            <button class="plain" aria-label=format!("Remove the {}", name.to_lowercase()) on:click=move |_| remove()>
                "Remove"
            </button>
        </p>
    }
    .into_any()
}
