//! Predicts the EC2 nodes that Karpenter would launch for a set of manifests, and says why.
//!
//! Text and a catalog go in and a report comes out. There is no I/O, clock, thread or randomness,
//! so the same input gives the same report everywhere.
//!
//! ```
//! use std::sync::Arc;
//!
//! use dryfit_engine::{Catalog, Input, Options, Simulation, Source};
//!
//! let pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: main}]}}";
//! let (input, options) = (Input::read(&[Source::new("pod.yaml", pod)]), Options::default());
//! let snapshot = std::fs::read_to_string(format!("../catalog-snapshots/{}.txt", input.region(&options)))?;
//! let plan = Simulation::run(input, Arc::new(Catalog::parse(&snapshot)?), &options)?.plan();
//! assert_eq!((plan.summary.scheduled, plan.summary.new_nodes), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(any(test, feature = "typescript")), no_std)]

extern crate alloc;

mod base;
mod bind;
pub mod catalog;
mod cluster;
pub mod codes;
mod diff;
mod disrupt;
mod edit;
mod explain;
mod export;
mod first_pass;
mod fix;
mod input;
pub mod limits;
pub mod live;
mod load;
mod logs;
mod manifest;
mod options;
mod pack;
mod paste;
mod present;
pub mod report;
mod scheduling;
mod settings;
mod simulate;
mod simulation;
mod solve;
mod supply;
pub mod vocabulary;
mod what_if;
mod yaml;

pub use base::origin::Source;
pub use base::time::Time;
pub use catalog::Catalog;
pub use diff::{changes, diff};
pub use export::{Export, Stored, export};
/// For benchmarks. It may change.
#[doc(hidden)]
pub use first_pass::FirstPass;
pub use fix::fix;
pub use input::{Input, stray_text};
/// For tests and fuzzing. What it returns may change.
#[doc(hidden)]
pub use logs::decode as decode_messages;
pub use options::{Cheapest, Effort, Options, Packing, Query, Replicas};
pub use simulation::{Error, Simulation};

/// The private steps that `tests/fuzz` calls.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::base::quantity::Quantity;
    pub use crate::logs::decode as decode_logs;
    pub use crate::paste::{Values, read as read_paste};
    pub use crate::yaml::{Error, Extent, Node, Tree, general, short_cut};
}
