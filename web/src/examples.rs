//! The gallery's texts, which the build takes from `web/examples`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::browser;

#[derive(Deserialize)]
pub struct Example {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub text: String,
}

/// The first is what a new visitor sees.
pub static EXAMPLES: LazyLock<Vec<Example>> =
    LazyLock::new(|| serde_json::from_str(&browser::examples_json()).expect("the build wrote the examples"));

/// How a fragment that names an example starts.
pub const FRAGMENT: &str = "#example=";
