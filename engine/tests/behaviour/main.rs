//! Manifests in, report out. Each test is named for the behaviour that it pins.

mod allocatable;
mod auto_mode;
mod capacity;
mod causes;
mod controllers;
mod daemon_rollouts;
mod draining;
mod explanations;
mod fixes;
mod known_faults;
mod lints;
mod live;
mod log_carriers;
mod log_plans;
mod log_shapes;
mod operators;
mod pastes;
mod pools;
mod situations;
mod support;
mod surprises;
mod topology;
mod updates;
mod volumes;
mod what_if;
