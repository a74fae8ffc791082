//! The project's chores. Run as `cargo xtask COMMAND`.

mod bench;
mod bench_consolidation;
mod bench_controller;
mod bench_page;
mod bench_price;
mod browser;
mod catalog;
mod clippy;
mod control_plane;
mod dist;
mod docs;
mod failures;
mod fuzz;
mod lint;
mod no_std;
mod npm;
mod python;
mod serve;
mod shell;
mod shrink;
mod steps;
mod test;
mod typescript;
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
    /// Run the formatters, linters and other checks that are not tests
    Lint(lint::Args),
    /// Time the command line against its targets
    Bench(bench::Args),
    /// Fuzz everything that reads text
    Fuzz(fuzz::Args),
    /// Measure the playground's size and speed against their targets
    BenchPage(bench_page::Args),
    /// Measure the controller's speed and memory against their targets
    BenchController(bench_controller::Args),
    /// Measure the cheapest packing against Karpenter's and against HiGHS's bound
    BenchPrice(bench_price::Args),
    /// Time the verdicts on a large cluster, and measure what repacking saves
    BenchConsolidation(bench_price::Args),
    /// Write the static site into dist/
    Dist,
    /// Build the WebAssembly and the bindings that the TypeScript imports
    Bindings,
    /// Regenerate the snapshots in catalog-snapshots/
    Catalog(catalog::Args),
    /// Regenerate the pages in docs/findings/
    Docs(docs::Args),
}

fn main() -> anyhow::Result<()> {
    clippy::stand_in_for_rustc()?;
    match Task::parse() {
        Task::Serve(args) => serve::run(&args),
        Task::Test(args) => test::run(&args),
        Task::Lint(args) => lint::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::BenchPage(args) => bench_page::run(&args),
        Task::BenchController(args) => bench_controller::run(&args),
        Task::BenchPrice(args) => bench_price::run(&args),
        Task::BenchConsolidation(args) => bench_consolidation::run(&args),
        Task::Dist => dist::run().map(drop),
        Task::Bindings => wasm::build(wasm::Build::Small),
        Task::Catalog(args) => catalog::run(&args),
        Task::Docs(args) => docs::run(&args),
    }
}
