//! Builds the static site. Every URL in it is relative, so it works under any sub-path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{docs, npm, shell, wasm};

/// `cargo xtask dist`.
pub fn run() -> Result<()> {
    let site = shell::root().join("dist");
    npm::install()?;
    wasm::build_named()?;
    wasm::MODULES.iter().try_for_each(|module| optimize(&module.output()))?;
    bundle(&site)?;
    println!("Wrote {}", site.display());
    Ok(())
}

/// The same site without the wait for wasm-opt. Returns its folder.
pub fn build_unoptimized() -> Result<PathBuf> {
    let site = shell::target_dir()?.join("site");
    npm::install()?;
    wasm::build()?;
    bundle(&site)?;
    Ok(site)
}

fn optimize(module: &Path) -> Result<()> {
    let mut wasm_opt = npm::node();
    wasm_opt.arg("node_modules/binaryen/bin/wasm-opt").arg(module).arg("--output").arg(module);
    wasm_opt.args(["--enable-bulk-memory", "--enable-nontrapping-float-to-int"]);
    // gzip does better on short functions, and on like ones side by side.
    wasm_opt.args(["--one-caller-inline-max-function-size=20", "-Oz", "--reorder-functions-by-name"]);
    shell::run(wasm_opt.args(["--strip-debug", "--strip-producers"]))
}

fn bundle(site: &Path) -> Result<()> {
    if site.exists() {
        fs::remove_dir_all(site)?;
    }
    shell::run(npm::node().arg("web/bundle.ts").arg(site))?;
    docs::render(site)
}
