//! Proves that the engine and its dependencies do without `std`.
//!
//! A plain WebAssembly build proves nothing, since that target has `std`. This one is given a
//! sysroot that lacks it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::shell;
use crate::wasm::{self, TARGET};

const LIBRARIES: [&str; 3] = ["libcore-", "liballoc-", "libcompiler_builtins-"];

pub fn check() -> Result<()> {
    let sysroot = shell::target_dir()?.join("no-std-sysroot");
    fill(&sysroot).with_context(|| format!("making the sysroot {}", sysroot.display()))?;
    let mut cargo = shell::cargo();
    cargo.args(["check", "--package", "dryfit-engine", "--features", "builtin", "--target", TARGET]);
    // With --target, build scripts and macros do not get these flags, and keep their `std`.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", sysroot.display()));
    shell::run(&mut cargo).context("the engine must build without `std`")
}

fn fill(sysroot: &Path) -> Result<()> {
    let folder = sysroot.join("lib/rustlib").join(TARGET).join("lib");
    // An earlier toolchain's libraries would clash with this one's.
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    for entry in fs::read_dir(wasm::add_target()?)? {
        let entry = entry?;
        if LIBRARIES.iter().any(|prefix| entry.file_name().to_string_lossy().starts_with(prefix)) {
            fs::copy(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    Ok(())
}
