//! Whether a part of the page is in sight, or nearly.

use leptos::html::Section;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../ts/sight.ts")]
extern "C" {
    #[wasm_bindgen(js_name = watchSight)]
    fn watch_sight(element: &JsValue, report: JsValue);
}

/// For a section that lasts as long as the page.
pub fn watch() -> (NodeRef<Section>, RwSignal<bool>) {
    let (section, in_sight) = (NodeRef::<Section>::new(), RwSignal::new(false));
    section.on_load(move |section| {
        watch_sight(&section, Closure::<dyn Fn(bool)>::new(move |now| in_sight.set(now)).into_js_value());
    });
    (section, in_sight)
}
