//! Text and a catalog in, a report out.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

pub mod base;
pub mod catalog;
pub mod manifest;
mod options;
pub mod report;
mod yaml;

pub use base::origin::Source;
pub use catalog::Catalog;
pub use options::{Options, Query, Replicas};
