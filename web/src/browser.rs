//! Links, files, the clipboard and the theme, by way of `ts/browser.ts`.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../ts/browser.ts")]
extern "C" {
    #[wasm_bindgen(js_name = readLink, catch)]
    async fn read_link_json() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = writeLink, catch)]
    async fn write_link_json(text: &str, options: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = fetchText, catch)]
    async fn fetch(path: &str) -> Result<JsValue, JsValue>;

    /// Takes the fragment out of the address, and adds nothing to the history.
    #[wasm_bindgen(js_name = forgetLink)]
    pub fn forget_link();

    #[wasm_bindgen(js_name = onFiles)]
    fn on_files_json(receive: JsValue, refuse: JsValue);

    #[wasm_bindgen(js_name = pickFiles)]
    pub fn pick_files();

    #[wasm_bindgen(js_name = copy, catch)]
    async fn copy_text(text: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = downloadJson)]
    pub fn download_json(name: &str, json: &str);

    #[wasm_bindgen(js_name = onTheme)]
    fn on_theme_change(tell: JsValue);

    #[wasm_bindgen(js_name = switchTheme)]
    pub fn switch_theme();

    #[wasm_bindgen(js_name = makeSplitter)]
    pub fn make_splitter(handle: &web_sys::HtmlElement);

    /// Of two JSON objects, the fields of the second that differ from the first.
    #[wasm_bindgen(js_name = changedFields)]
    pub fn changed_fields(usual: &str, actual: &str) -> String;

    /// `[{name, title, summary, text}]`.
    #[wasm_bindgen(js_name = examplesJson)]
    pub fn examples_json() -> String;
}

#[derive(Deserialize)]
pub struct Link {
    pub text: String,
    /// As JSON, since a later release may have written options that this one cannot read.
    pub options: String,
}

#[derive(Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

/// The share link in the page's address, if there is one.
pub async fn read_link() -> Result<Option<Link>, String> {
    let json = read_link_json().await.map_err(message)?.as_string();
    json.map(|json| serde_json::from_str(&json).map_err(|error| error.to_string())).transpose()
}

/// The whole address.
pub async fn write_link(text: &str, options: &str) -> Result<String, String> {
    Ok(write_link_json(text, options).await.map_err(message)?.as_string().unwrap_or_default())
}

/// Tells of files that are dropped on the page or picked.
pub fn on_files(receive: impl Fn(Vec<File>) + 'static, refuse: impl Fn(String) + 'static) {
    let receive = move |json: String| receive(serde_json::from_str(&json).expect("files are plain data"));
    on_files_json(callback(receive), callback(refuse));
}

/// Returns whether the browser allowed it.
pub async fn copy(text: &str) -> bool {
    copy_text(text).await.is_ok()
}

/// Tells whether the page is dark: now, and at each change.
pub fn on_theme(tell: impl Fn(bool) + 'static) {
    on_theme_change(Closure::<dyn Fn(bool)>::new(tell).into_js_value());
}

fn callback(function: impl Fn(String) + 'static) -> JsValue {
    Closure::<dyn Fn(String)>::new(function).into_js_value()
}

fn message(error: JsValue) -> String {
    js_sys::Error::from(error).message().into()
}

pub async fn fetch_text(path: &str) -> Result<String, String> {
    let text = fetch(path).await.map_err(|error| String::from(js_sys::Error::from(error).message()))?;
    Ok(text.as_string().unwrap_or_default())
}
