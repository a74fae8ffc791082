//! The price benchmark, and what the cheapest packing promises about any input.

pub mod constrained;
pub mod highs;
pub mod promises;
pub mod workloads;
