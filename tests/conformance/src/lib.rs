//! Independent checks of dryfit's plans.

pub mod control_plane;
pub mod karpenter;
pub mod local_aws;
pub mod plain;
pub mod price;
pub mod scenario;
pub mod scheduler;
pub mod shrink;
