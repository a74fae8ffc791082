//! Builds the static site. Every URL in it is relative, so it works under any sub-path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::wasm::{self, Build};
use crate::{docs, npm, shell, shrink};

/// `cargo xtask dist`. Returns the site's folder.
pub fn run() -> Result<PathBuf> {
    let site = shell::root().join("dist");
    npm::install()?;
    wasm::build(Build::Small)?;
    wasm::MODULES.iter().try_for_each(|module| shrink::optimize(&module.output()))?;
    bundle(&site)?;
    println!("Wrote {}", site.display());
    Ok(site)
}

/// The same site, larger and sooner, with the messages of panics.
pub fn build_plain() -> Result<PathBuf> {
    let site = shell::target_dir()?.join("site");
    npm::install()?;
    wasm::build(Build::Plain)?;
    bundle(&site)?;
    Ok(site)
}

fn bundle(site: &Path) -> Result<()> {
    if site.exists() {
        fs::remove_dir_all(site)?;
    }
    shell::run(npm::node().arg("web/bundle.ts").arg(site))?;
    docs::render(site)
}
