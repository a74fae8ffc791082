//! The page, and one file for each of its parts.

mod findings;
mod fixes;
mod funnel;
mod header;
mod instance_types;
mod node;
mod parts;
mod pods;
mod type_table;
mod verdict;
mod workloads;
mod zones;

use leptos::html::Div;
use leptos::prelude::*;

use crate::engine::FILE;
use crate::session::{EXAMPLE, Session};

#[component]
pub fn Page() -> impl IntoView {
    let session = Session::start();
    view! {
        <header::Header session />
        <main>
            <Manifests session />
            <div class="answer" aria-busy=move || session.plan_is_stale().to_string()>
                <verdict::Verdict session />
                <fixes::Applied session />
                <div class="report">
                    <findings::Conditions session />
                    <findings::Findings session />
                    <zones::Zones session />
                    <workloads::Workloads session />
                    <instance_types::InstanceTypes session />
                </div>
            </div>
        </main>
    }
}

#[component]
fn Manifests(session: Session) -> impl IntoView {
    let parent = NodeRef::<Div>::new();
    parent.on_load(move |parent| {
        let text = session.question.read_untracked().text.clone();
        session.editor.mount(&parent, &text, move |text| session.set_text(text));
    });
    view! {
        <section class="manifests" aria-label="Input">
            <div class="toolbar">
                <code>{FILE}</code>
                <span id="editor-help">"Esc, then Tab, leaves the editor"</span>
                <button on:click=move |_| session.editor.replace(EXAMPLE)>"Example"</button>
                <button on:click=move |_| session.editor.replace("")>"Clear"</button>
            </div>
            <div class="editor" node_ref=parent></div>
        </section>
    }
}
