//! Reports as text for a person. Nothing here decides anything about scheduling.

pub mod changes;
mod codes;
mod consolidation;
mod detail;
mod edits;
mod explanation;
mod findings;
mod fixes;
mod nodes;
mod packing;
mod page;
mod plan;
mod snippet;
mod table;
mod types;
pub mod words;
mod workloads;

pub use changes::diff;
pub use codes::{code, codes};
pub use consolidation::consolidation;
pub use explanation::{Detail, explanation};
pub use findings::{aside, denied, fatal, findings};
pub use fixes::fixed;
pub use page::Page;
pub use plan::{plan, verdict};
pub use types::types;
