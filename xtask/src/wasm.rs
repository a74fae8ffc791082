//! Compiles the engine and the page to WebAssembly, and generates their JavaScript bindings.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::{shell, shrink, typescript};

pub const TARGET: &str = "wasm32-unknown-unknown";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// With stable options only, and a panic's message in the console.
    Plain,
    /// What is shipped and tested, before wasm-opt.
    Small,
}

pub struct Module {
    package: &'static str,
    folder: &'static str,
    name: &'static str,
}

/// What a first answer waits for: the engine without the cheapest packing and consolidation, and the page.
pub const MODULES: [Module; 2] = [
    Module { name: "compact", ..FULL },
    Module { package: "dryfit-web", folder: "web/generated", name: "playground" },
];

/// The whole engine, built for speed. The npm package has it, and a page fetches it for heavy work.
const FULL: Module = Module { package: "dryfit-wasm", folder: "wasm-pkg/generated", name: "dryfit" };

impl Module {
    /// The `.wasm` file that goes with the bindings.
    pub fn output(&self) -> PathBuf {
        shell::root().join(self.folder).join(format!("{}_bg.wasm", self.name))
    }

    fn generate_bindings(&self, profile: &str) -> Result<()> {
        let file = format!("{}.wasm", self.package.replace('-', "_"));
        Bindgen::new()
            .input_path(shell::target_dir()?.join(TARGET).join(profile).join(file))
            .out_name(self.name)
            .remove_name_section(profile != "wasm")
            .web(true)?
            .typescript(true)
            .generate(shell::root().join(self.folder))
    }
}

pub fn build(build: Build) -> Result<()> {
    shell::run(&mut cargo_build(build)?)?;
    MODULES.iter().try_for_each(|module| module.generate_bindings("wasm"))?;
    match build {
        // It lacks nothing, so it stands for both.
        Build::Plain => FULL.generate_bindings("wasm")?,
        Build::Small => build_full_engine()?,
    }
    typescript::write()
}

pub fn build_full_engine() -> Result<()> {
    add_target()?;
    shell::run(shell::cargo().args([
        "build",
        "--profile",
        "wasm-full",
        "--target",
        TARGET,
        "--package",
        FULL.package,
    ]))?;
    FULL.generate_bindings("wasm-full")
}

/// The command that compiles the modules' crates, which are empty on any other target.
pub fn cargo_build(build: Build) -> Result<Command> {
    add_target()?;
    let mut cargo = shell::cargo();
    cargo.args(["build", "--profile", "wasm", "--target", TARGET]);
    for module in MODULES {
        cargo.args(["--package", module.package]);
    }
    if build == Build::Small {
        shrink::configure(&mut cargo)?;
    }
    Ok(cargo)
}

/// Returns the folder of the target's libraries. Asks rustc before rustup, since a toolchain from
/// elsewhere may have them already.
pub fn add_target() -> Result<PathBuf> {
    let output = Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]).output()?;
    let libraries = PathBuf::from(String::from_utf8(output.stdout)?.trim());
    if !libraries.is_dir() {
        shell::run(Command::new("rustup").args(["target", "add", TARGET]))
            .with_context(|| format!("the playground needs Rust's standard library for {TARGET}"))?;
    }
    Ok(libraries)
}
