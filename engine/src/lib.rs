//! Text and a catalog in, a report out.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

pub mod catalog;
