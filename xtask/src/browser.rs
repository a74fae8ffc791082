//! The suite in `tests/browser`: the page in Chromium, and the npm package against the CLI.

use std::path::Path;
use std::{fs, thread};

use anyhow::Result;

use crate::serve::Server;
use crate::{dist, npm, shell};

pub fn test(dryfit_binary: &Path) -> Result<()> {
    let site = dist::run()?;
    // Not at the root, so that an absolute URL in the site fails the tests.
    let server = Server::bind(0, "/some/sub-path/")?;

    let mut files = Vec::new();
    for entry in fs::read_dir(shell::root().join("tests/browser"))? {
        files.push(entry?.path());
    }
    files.retain(|file| file.to_string_lossy().ends_with(".test.ts"));
    files.sort();

    let mut node = npm::node();
    // Node.js would keep one core free, which on two is half of them.
    let concurrency = format!("--test-concurrency={}", thread::available_parallelism()?);
    node.args(["--test", "--test-reporter=spec", &concurrency]).args(files);
    node.env("DRYFIT_BIN", dryfit_binary).env("DRYFIT_URL", server.url());
    server.serve_during(&site, || shell::run(&mut node))
}
