//! The name, and the ways to examples, sharing and the manual.

use leptos::prelude::*;

use super::gallery::Gallery;
use super::share::Share;
use crate::browser;
use crate::desk::Desk;

#[component]
pub fn Header(desk: Desk) -> impl IntoView {
    view! {
        <header class="masthead">
            <h1>"dryfit"</h1>
            <p>"The nodes Karpenter would launch. Your manifests never leave this page."</p>
            <nav aria-label="Playground">
                <Gallery desk />
                <Share session=desk.session />
                <a href="docs/">"Docs"</a>
                <ThemeSwitch />
            </nav>
        </header>
    }
}

#[component]
fn ThemeSwitch() -> impl IntoView {
    let dark = RwSignal::new(false);
    browser::on_theme(move |is_dark| dark.set(is_dark));
    view! {
        <button
            class="theme"
            aria-label="Dark theme"
            title="Dark theme"
            aria-pressed=move || dark.get().to_string()
            on:click=|_| browser::switch_theme()
        ></button>
    }
}
