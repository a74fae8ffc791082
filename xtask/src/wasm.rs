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

pub const MODULES: [Module; 2] = [
    Module { package: "dryfit-wasm", folder: "wasm-pkg/generated", name: "dryfit" },
    Module { package: "dryfit-web", folder: "web/generated", name: "playground" },
];

impl Module {
    /// The `.wasm` file that goes with the bindings.
    pub fn output(&self) -> PathBuf {
        shell::root().join(self.folder).join(format!("{}_bg.wasm", self.name))
    }

    fn generate_bindings(&self) -> Result<()> {
        let file = format!("{}.wasm", self.package.replace('-', "_"));
        Bindgen::new()
            .input_path(shell::target_dir()?.join(TARGET).join("wasm").join(file))
            .out_name(self.name)
            .web(true)?
            .typescript(true)
            .generate(shell::root().join(self.folder))
    }
}

pub fn build(build: Build) -> Result<()> {
    shell::run(&mut cargo_build(build)?)?;
    MODULES.iter().try_for_each(Module::generate_bindings)?;
    typescript::write()
}

/// The engine's module alone, as it is shipped.
pub fn build_engine() -> Result<()> {
    let engine = &MODULES[0];
    shell::run(&mut cargo_build_of(Build::Small, std::slice::from_ref(engine))?)?;
    engine.generate_bindings()?;
    shrink::optimize(&engine.output())
}

/// The command that compiles the modules' crates, which are empty on any other target.
pub fn cargo_build(build: Build) -> Result<Command> {
    cargo_build_of(build, &MODULES)
}

fn cargo_build_of(build: Build, modules: &[Module]) -> Result<Command> {
    add_target()?;
    let mut cargo = shell::cargo();
    cargo.args(["build", "--profile", "wasm", "--target", TARGET]);
    for module in modules {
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
