//! Fills in the reports: symbols become text, and origins become lines and columns.

mod detail;
mod explanation;
mod locator;
mod plan;
mod types;

pub use self::explanation::explanation;
pub use self::locator::Locator;
pub use self::plan::{node, plan, summary};
pub use self::types::types;
