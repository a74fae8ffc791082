//! Independent checks of dryfit's plans.

pub mod control_plane;
