//! Asks the engine, which runs in a worker.

use std::sync::Arc;

use dryfit_engine::{Options, Query};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::draft::{Draft, Snapshot};

/// The name that locations give the editor's text.
pub const FILE: &str = "input.yaml";

#[wasm_bindgen(raw_module = "../ts/engine.ts")]
extern "C" {
    #[wasm_bindgen(js_name = ask, catch)]
    async fn ask_worker(request: JsValue, lane: &str) -> Result<JsValue, JsValue>;

    /// Drops every request, and ends the one that runs.
    pub fn cancel();

    #[wasm_bindgen(js_name = suggestedRegion)]
    fn suggested_region() -> Option<String>;

    #[wasm_bindgen(js_name = suggestFrom)]
    fn suggest_from_catalog(region: &str, catalog: Option<&str>);
}

/// All that a plan depends on.
#[derive(Clone, PartialEq)]
pub struct Question {
    pub text: Arc<str>,
    pub options: Options,
    /// In place of the region's shipped one.
    pub catalog: Option<Arc<Snapshot>>,
    /// Raised to ask the same again after a failure.
    pub attempt: u32,
}

impl From<Draft> for Question {
    fn from(Draft { text, options, catalog }: Draft) -> Self {
        Self { text, options, catalog, attempt: 0 }
    }
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Report {
    Plan,
    Explain { query: Query },
    Consolidate { at: String },
    Export,
    Catalog,
}

#[derive(Clone, PartialEq)]
pub struct Failure {
    pub message: String,
    /// The worker died; otherwise it refused the request or could not load a file.
    pub crashed: bool,
}

/// `Request` in `wasm-pkg/ts/protocol.ts`.
#[derive(Serialize)]
struct Request<'a> {
    sources: [Source<'a>; 1],
    options: &'a Options,
    catalog: Option<&'a str>,
    report: Report,
}

#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

/// The lane of the plan that the page shows.
pub const MAIN_LANE: &str = "answer";

/// Gives `None` if a later request in the same lane took this one's place.
pub async fn ask_in<T: DeserializeOwned>(
    lane: &'static str,
    question: &Question,
    report: Report,
) -> Option<Result<Arc<T>, Failure>> {
    Some(ask_for_json(lane, question, report).await?.and_then(|json| parse(&json)))
}

pub async fn ask_for_json(
    lane: &'static str,
    question: &Question,
    report: Report,
) -> Option<Result<String, Failure>> {
    let sources = [Source { name: FILE, text: &question.text }];
    let catalog = question.catalog.as_ref().map(|snapshot| &*snapshot.text);
    // The text may lose a workload or a zone that a what-if control names, and must still get its answer.
    let mut options = question.options.clone();
    options.lenient = true;
    let request = Request { sources, options: &options, catalog, report };
    let request = request.serialize(&Serializer::json_compatible()).expect("a request is plain data");
    Some(match ask_worker(request, lane).await {
        Ok(json) => Ok(json.as_string()?),
        Err(error) => {
            let error = js_sys::Error::from(error);
            Err(Failure { message: error.message().into(), crashed: error.name() == "CrashError" })
        }
    })
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<Arc<T>, Failure> {
    serde_json::from_str(json).map(Arc::new).map_err(|error| Failure {
        message: format!("the page cannot read the engine's report ({error}): reload it"),
        crashed: false,
    })
}

/// Says which catalog the editor's suggestions come from, given the region of the question's plan.
pub fn suggest_from(region: &str, Question { text, options, catalog, .. }: &Question) {
    // A half-typed line can hide the object that names the region, just when its values are wanted.
    let was_inferred = options.region.is_none() && catalog.is_none() && !text.contains(region);
    let earlier = suggested_region().filter(|earlier| was_inferred && text.contains(earlier));
    suggest_from_catalog(earlier.as_deref().unwrap_or(region), catalog.as_ref().map(|it| &*it.text));
}
