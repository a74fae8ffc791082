//! The project's chores. Run as `cargo xtask COMMAND`.

fn main() {}
