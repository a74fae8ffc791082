//! The playground. It draws the engine's reports and decides nothing.
//!
//! [`session::Session`] holds what the user asked and what came back, and [`desk::Desk`] opens and
//! keeps texts. [`engine`], [`editor`] and [`browser`] are the ways out to TypeScript, and each
//! file of [`view`] draws one part of the page.

#![cfg(target_arch = "wasm32")]

mod browser;
mod desk;
mod draft;
mod editor;
mod engine;
mod examples;
mod follow_up;
mod format;
mod markdown;
mod session;
mod sight;
mod storage;
mod view;
mod what_if;
mod wording;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
async fn start() {
    // The shipped build traps at once instead.
    if cfg!(panic = "abort") {
        console_error_panic_hook::set_once();
    }
    // First, so that no plan is spent on a text that a link then replaces.
    let linked = desk::linked().await;
    if let Some(loading) = leptos::prelude::document().get_element_by_id("loading") {
        loading.remove();
    }
    leptos::mount::mount_to_body(move || view::page(linked));
}
