//! The vocabulary that Karpenter and kube-scheduler reason in.

pub mod constraint;
pub mod matching;
pub mod requirements;
pub mod resources;
pub mod validation;
