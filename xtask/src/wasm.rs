//! Compiles the engine and the page to WebAssembly, and generates their JavaScript bindings.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::shell;

const TARGET: &str = "wasm32-unknown-unknown";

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
            .remove_name_section(true)
            .generate(shell::root().join(self.folder))
    }
}

pub fn build() -> Result<()> {
    add_target()?;
    let mut cargo = shell::cargo();
    cargo.args(["build", "--profile", "wasm", "--target", TARGET]);
    for module in &MODULES {
        cargo.args(["--package", module.package]);
    }
    shell::run(&mut cargo)?;
    MODULES.iter().try_for_each(Module::generate_bindings)
}

/// Asks rustc and not rustup, since a toolchain from elsewhere may have the target already.
fn add_target() -> Result<()> {
    let output = Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(output.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    shell::run(Command::new("rustup").args(["target", "add", TARGET]))
        .with_context(|| format!("the playground needs Rust's standard library for {TARGET}"))
}
