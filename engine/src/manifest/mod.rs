//! Reads objects of every API version into one model.

pub mod model;
