//! The playground. It draws the engine's reports and decides nothing.
//!
//! [`session::Session`] holds what the user asked and what came back, [`engine`] and [`editor`]
//! are the two ways out to TypeScript, and each file of [`view`] draws one part of the page.

#![cfg(target_arch = "wasm32")]

mod editor;
mod engine;
mod format;
mod session;
mod view;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(view::Page);
}
