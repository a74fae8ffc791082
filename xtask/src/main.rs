//! The project's chores. Run as `cargo xtask COMMAND`.

mod browser;
mod catalog;
mod dist;
mod npm;
mod serve;
mod shell;
mod test;
mod wasm;

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the playground, serve it on loopback and open it
    Serve(serve::Args),
    /// Run the tests
    Test(test::Args),
    /// Write the static site into dist/
    Dist,
    /// Build the WebAssembly and the bindings that the TypeScript imports
    Bindings,
    /// Regenerate the snapshots in catalog-snapshots/
    Catalog(catalog::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Serve(args) => serve::run(&args),
        Task::Test(args) => test::run(&args),
        Task::Dist => dist::run(),
        Task::Bindings => wasm::build(),
        Task::Catalog(args) => catalog::run(&args),
    }
}
