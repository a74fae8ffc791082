//! Asks the engine, which runs in a worker.

use std::sync::Arc;

use dryfit_engine::{Options, Query};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

/// The name that locations give the editor's text.
pub const FILE: &str = "input.yaml";

#[wasm_bindgen(raw_module = "../ts/engine.ts")]
extern "C" {
    #[wasm_bindgen(js_name = ask, catch)]
    async fn ask_worker(request: JsValue) -> Result<JsValue, JsValue>;
}

/// All that a plan depends on.
#[derive(Clone, PartialEq)]
pub struct Question {
    pub text: Arc<str>,
    pub options: Options,
    /// Raised to ask the same again after a failure.
    pub attempt: u32,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Report<'a> {
    Plan,
    Explain { query: &'a Query },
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
    report: Report<'a>,
}

#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

/// Gives `None` if a later request took this one's place.
pub async fn ask<T: DeserializeOwned>(
    question: &Question,
    report: Report<'_>,
) -> Option<Result<Arc<T>, Failure>> {
    let sources = [Source { name: FILE, text: &question.text }];
    let request = Request { sources, options: &question.options, report };
    let request = request.serialize(&Serializer::json_compatible()).expect("a request is plain data");
    Some(match ask_worker(request).await {
        Ok(json) => serde_json::from_str(&json.as_string()?).map(Arc::new).map_err(|error| Failure {
            message: format!("the page cannot read the engine's report ({error}): reload it"),
            crashed: false,
        }),
        Err(error) => {
            let error = js_sys::Error::from(error);
            Err(Failure { message: error.message().into(), crashed: error.name() == "CrashError" })
        }
    })
}
