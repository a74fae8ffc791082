//! The name, and the ways to examples, sharing and the manual.

use dryfit_engine::catalog::REGIONS;
use leptos::prelude::*;

use super::gallery::Gallery;
use super::share::Share;
use crate::browser;
use crate::desk::Desk;

#[component]
pub fn Header(desk: Desk) -> impl IntoView {
    let session = desk.session;
    let automatic = move || {
        let inferring = session.question.read().options.region.is_none();
        match session.inferred_region().filter(|_| inferring) {
            Some(region) => format!("Automatic: {region}"),
            None => "Automatic".into(),
        }
    };
    let pick_region = move |event| {
        let code = event_target_value(&event);
        session.question.write().options.region = (!code.is_empty()).then_some(code);
    };
    let regions = REGIONS
        .iter()
        .map(|region| {
            view! { <option value=region.code>{format!("{} ({})", region.code, region.place)}</option> }
        })
        .collect_view();
    view! {
        <header class="masthead">
            <h1>"dryfit"</h1>
            <p>"The nodes Karpenter would launch. Your manifests never leave this page."</p>
            <label>
                <span class="caption">"Region"</span>
                <select aria-label="Region" on:change=pick_region>
                    <option value="">{automatic}</option>
                    {regions}
                </select>
            </label>
            <label title="Mend two of Karpenter's faults: use offerings that have no published price, \
                          and keep a NodeClaim under the cap on requirements">
                <input
                    type="checkbox"
                    role="switch"
                    on:change=move |event| {
                        session.question.write().options.corrected = event_target_checked(&event);
                    }
                />
                "Corrected"
            </label>
            <nav aria-label="Playground">
                <Gallery desk />
                <Share session />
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
