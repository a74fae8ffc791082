//! The text editor, which is CodeMirror.

use std::collections::BTreeMap;

use dryfit_engine::report::{Edit, Finding, Fix, Location, Severity};
use leptos::prelude::*;
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// One line of a pool can be to blame for hundreds of workloads.
const MAX_MARKS_PER_LINE: u32 = 3;

#[wasm_bindgen(raw_module = "../ts/editor/index.ts")]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    type CodeMirror;

    #[wasm_bindgen(constructor, js_class = Editor)]
    fn new(parent: &web_sys::HtmlElement, text: &str, on_change: JsValue, on_fix: JsValue) -> CodeMirror;

    #[wasm_bindgen(method, js_class = Editor)]
    fn replace(this: &CodeMirror, text: &str);

    #[wasm_bindgen(method, js_class = Editor)]
    fn apply(this: &CodeMirror, planned: &str, edits: JsValue) -> bool;

    #[wasm_bindgen(method, js_class = Editor)]
    fn undo(this: &CodeMirror);

    #[wasm_bindgen(method, js_class = Editor)]
    fn focus(this: &CodeMirror);

    #[wasm_bindgen(method, js_class = Editor)]
    fn select(this: &CodeMirror, location: JsValue);

    #[wasm_bindgen(method, js_class = Editor)]
    fn mark(this: &CodeMirror, marks: JsValue);
}

/// `Mark` in `ts/editor/marks.ts`.
#[derive(Serialize)]
struct Mark<'a> {
    /// Its place among the plan's findings.
    index: usize,
    code: &'a str,
    severity: Severity,
    message: &'a str,
    fixes: &'a [Fix],
    location: &'a Location,
}

/// A handle that any view can hold. It does nothing until it is mounted.
#[derive(Clone, Copy)]
pub struct Editor(StoredValue<Option<CodeMirror>, LocalStorage>);

impl Editor {
    pub fn new() -> Self {
        Self(StoredValue::new_local(None))
    }

    /// `on_change` gets the text and whether it was typed; `on_fix` the places of a finding and its fix.
    pub fn mount(
        self,
        parent: &web_sys::HtmlElement,
        text: &str,
        on_change: impl Fn(String, bool) + 'static,
        on_fix: impl Fn(usize, usize) + 'static,
    ) {
        let on_change = Closure::<dyn Fn(String, bool)>::new(on_change).into_js_value();
        let on_fix = Closure::<dyn Fn(usize, usize)>::new(on_fix).into_js_value();
        self.0.set_value(Some(CodeMirror::new(parent, text, on_change, on_fix)));
    }

    pub fn focus(self) {
        self.with(CodeMirror::focus);
    }

    pub fn replace(self, text: &str) {
        self.with(|editor| editor.replace(text));
    }

    /// Returns whether the text was still `planned`, and so was changed.
    pub fn apply(self, planned: &str, edits: &[Edit]) -> bool {
        self.0.with_value(|editor| editor.as_ref().is_some_and(|editor| editor.apply(planned, to_js(&edits))))
    }

    pub fn undo(self) {
        self.with(CodeMirror::undo);
    }

    pub fn select(self, location: &Location) {
        self.with(|editor| editor.select(to_js(location)));
    }

    /// Underlines errors and warnings. Notes and related lines are no fault, and would only add noise.
    pub fn mark(self, findings: &[Finding]) {
        let mut per_line = BTreeMap::new();
        let marks: Vec<_> = findings
            .iter()
            .enumerate()
            .filter(|(_, finding)| finding.severity != Severity::Note)
            .flat_map(|(index, Finding { code, severity, message, locations, fixes, .. })| {
                let faults = locations.iter().filter(|it| !it.related);
                faults.map(move |location| Mark {
                    index,
                    code,
                    severity: *severity,
                    message,
                    fixes,
                    location,
                })
            })
            .filter(|mark| {
                *per_line.entry(mark.location.line).and_modify(|marks| *marks += 1).or_insert(1)
                    <= MAX_MARKS_PER_LINE
            })
            .collect();
        self.with(|editor| editor.mark(to_js(&marks)));
    }

    fn with(self, action: impl FnOnce(&CodeMirror)) {
        self.0.with_value(|editor| editor.as_ref().map(action));
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("a report is plain data")
}
