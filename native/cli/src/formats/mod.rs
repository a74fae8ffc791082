//! Output that another program reads. Each format escapes the user's text in its own way.

pub mod github;
pub mod json;
pub mod markdown;
pub mod patch;
pub mod sarif;
pub mod stream;
