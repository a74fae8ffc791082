//! Independent checks of dryfit's plans.
