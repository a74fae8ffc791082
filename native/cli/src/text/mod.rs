//! Reports as text for a person. Nothing here decides anything about scheduling.

mod explanation;
mod findings;
mod nodes;
mod page;
mod plan;
mod snippet;
mod table;
mod types;
mod words;
mod workloads;

pub use explanation::{Detail, explanation};
pub use findings::{fatal, findings};
pub use page::Page;
pub use plan::plan;
pub use types::types;
