//! Manifests in, report out. Each test is named for the behaviour that it pins.

mod allocatable;
mod capacity;
mod controllers;
mod explanations;
mod known_faults;
mod pastes;
mod pools;
mod support;
mod topology;
mod volumes;
