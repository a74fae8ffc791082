//! A text, with all else that its plan depends on.

use std::sync::Arc;

use dryfit_engine::Options;
use serde::{Deserialize, Serialize};

use crate::examples::EXAMPLES;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub text: Arc<str>,
    pub options: Options,
    pub catalog: Option<Arc<Snapshot>>,
}

/// A catalog of the user's own.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub name: String,
    pub text: String,
}

impl Draft {
    pub fn of(text: &str) -> Self {
        Self { text: as_edited(text).into(), ..Self::default() }
    }

    /// Whether the text holds anything that the gallery could not give back.
    pub fn has_own_text(&self) -> bool {
        !self.text.trim().is_empty() && EXAMPLES.iter().all(|example| as_edited(&example.text) != *self.text)
    }
}

/// As the editor would hold it. A fix's offsets must be into that very text.
pub fn as_edited(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
