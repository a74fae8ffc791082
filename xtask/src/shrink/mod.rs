//! All that makes the WebAssembly of a first visit small once it is gzipped. docs/playground.md has the sizes.

mod likeness;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::wasm::TARGET;
use crate::{npm, shell};

const RUSTC_FLAGS: [&str; 8] = [
    "--cfg=dryfit_compact",
    // A panic traps, with no message to build.
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
    // The data follows the stack, and an address below 1 MiB is a byte shorter.
    "-Clink-arg=-zstack-size=786432",
    // The usual costs, scaled up so that LLVM's fixed bonus no longer inlines every function that has
    // one caller. Short functions have few locals and small offsets, which repeat.
    "-Cllvm-args=-inline-instr-cost=500",
    "-Cllvm-args=-inline-call-penalty=2500",
    "-Cllvm-args=-inline-threshold=500",
    // A struct is moved by one instruction.
    "-Cllvm-args=-max-store-memcpy=1",
];

const WASM_OPT_FLAGS: [&str; 9] = [
    // The lowest addresses are the far end of the stack.
    "--low-memory-unused",
    "--zero-filled-memory",
    // gzip does better on short functions, and on repeats that are left alone.
    "--one-caller-inline-max-function-size=20",
    "--skip-pass=merge-similar-functions",
    "--skip-pass=local-cse",
    "-Oz",
    "--dealign",
    "--strip-debug",
    "--strip-producers",
];

/// Has Cargo compile the standard library for size too, with options that are not stable yet.
/// Without the library's source the build stays plain, except in CI.
pub fn configure(cargo: &mut Command) -> Result<()> {
    if !has_library_source()? {
        let lack = "Rust's `rust-src` component is missing, so the WebAssembly will be over its size";
        ensure!(!env::var("CI").is_ok_and(|it| it == "true"), lack);
        eprintln!("{lack}");
        return Ok(());
    }
    cargo.env("RUSTC_BOOTSTRAP", "1");
    cargo.args(["-Zbuild-std=std,panic_abort", "-Zbuild-std-features=optimize_for_size"]);
    cargo.arg("--config").arg(format!("target.{TARGET}.rustflags={RUSTC_FLAGS:?}"));
    Ok(())
}

fn has_library_source() -> Result<bool> {
    let output = Command::new("rustc").args(["--print", "sysroot"]).output()?;
    let source = PathBuf::from(String::from_utf8(output.stdout)?.trim()).join("lib/rustlib/src/rust/library");
    Ok(source.is_dir() || shell::run(Command::new("rustup").args(["component", "add", "rust-src"])).is_ok())
}

/// Rewrites a module in place. That is slow, so the last result is kept.
pub fn optimize(module: &Path) -> Result<()> {
    let folder = shell::target_dir()?.join("optimized");
    let kept = folder.join(module.file_name().context("a module is a file")?);
    let stamp = kept.with_extension("sha256");
    let mut inputs = Sha256::new();
    inputs.update(fs::read(module)?);
    inputs.update(fs::read(shell::root().join("package-lock.json"))?);
    inputs.update(concat!(include_str!("mod.rs"), include_str!("likeness.rs")));
    let inputs = inputs.finalize();
    if fs::read(&stamp).is_ok_and(|last| last == inputs[..]) && fs::copy(&kept, module).is_ok() {
        return Ok(());
    }
    rewrite(module)?;
    fs::create_dir_all(folder)?;
    fs::copy(module, kept)?;
    Ok(fs::write(stamp, inputs)?)
}

fn rewrite(module: &Path) -> Result<()> {
    wasm_opt(module, &WASM_OPT_FLAGS)?;
    fs::write(module, likeness::rename(&fs::read(module)?)?)?;
    wasm_opt(
        module,
        &["--reorder-functions-by-name", "--strip-debug", "--generate-stack-ir", "--optimize-stack-ir"],
    )
}

fn wasm_opt(module: &Path, flags: &[&str]) -> Result<()> {
    let mut wasm_opt = npm::node();
    wasm_opt.arg("node_modules/binaryen/bin/wasm-opt").arg(module).arg("--output").arg(module);
    shell::run(wasm_opt.args(["--enable-bulk-memory", "--enable-nontrapping-float-to-int"]).args(flags))
}
