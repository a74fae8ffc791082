//! Checks dryfit's first pass and its first disruption against recordings of real Karpenter's.
//!
//! `recorder` needs Karpenter's binary and makes the recordings. The rest replays them, and does not.

pub mod agreement;
mod bitmap;
pub mod compare;
pub mod disruption;
pub(crate) mod objects;
pub mod outcome;
pub(crate) mod patch;
pub mod prediction;
pub mod recorder;
pub mod recording;
mod renaming;
pub mod scenarios;
