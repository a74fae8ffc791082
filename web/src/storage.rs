//! Keeps drafts over a reload. For this tab only: manifests should not outlive it on a shared computer.

use gloo::storage::{SessionStorage, Storage};
use leptos::prelude::window;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::draft::Draft;

const TEXT: &str = "dryfit-draft";
/// The rest of the draft. Kept apart, so that options that cannot be read do not cost the text.
const SETTINGS: &str = "dryfit-draft-settings";
const EARLIER: &str = "dryfit-earlier-drafts";

pub fn load_draft() -> Option<Draft> {
    Some(Draft { text: load::<String>(TEXT)?.into(), ..load(SETTINGS).unwrap_or_default() })
}

pub fn load_earlier() -> Vec<Draft> {
    load(EARLIER).unwrap_or_default()
}

/// Returns whether there was room.
pub fn save_draft(draft: &Draft) -> bool {
    save(TEXT, &draft.text) & save(SETTINGS, &Draft { text: "".into(), ..draft.clone() })
}

/// Returns whether there was room.
pub fn save_earlier(drafts: &[Draft]) -> bool {
    save(EARLIER, &drafts) || drafts.is_empty()
}

/// gloo throws where a browser's settings forbid storage.
fn is_allowed() -> bool {
    matches!(window().session_storage(), Ok(Some(_)))
}

fn load<T: DeserializeOwned>(key: &str) -> Option<T> {
    is_allowed().then(|| SessionStorage::get(key).ok())?
}

fn save(key: &str, value: &impl Serialize) -> bool {
    // If the new value does not fit, the old one must not pass for it.
    is_allowed() && SessionStorage::set(key, value).inspect_err(|_| SessionStorage::delete(key)).is_ok()
}
