//! One libFuzzer binary for every target, since each link takes long. `DRYFIT_FUZZ` names the target.
//!
//! A target takes any text, and panics if a property fails.

#![no_main]

mod lists;
mod quantities;
mod snapshot;
mod text;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("DRYFIT_FUZZ").as_deref() {
    Ok("quantities") => quantities::check,
    Ok("snapshot") => snapshot::check,
    Ok("logs") => text::logs,
    Ok("templates") => text::templates,
    Ok("reader") => text::reader,
    Ok("lists") => lists::check,
    other => panic!("DRYFIT_FUZZ names no target: {other:?}"),
});

// A byte that is not UTF-8 becomes a character of three bytes, which is what finds a bad offset.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(&String::from_utf8_lossy(bytes)));
