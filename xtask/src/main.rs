//! The project's chores. Run as `cargo xtask COMMAND`.

mod catalog;
mod shell;

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the snapshots in catalog-snapshots/
    Catalog(catalog::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Catalog(args) => catalog::run(&args),
    }
}
