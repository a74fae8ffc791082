//! Regenerates the reference pages of findings.

use anyhow::Result;

use crate::shell;

/// The test that checks the pages also writes them, so there is one renderer.
pub fn run() -> Result<()> {
    shell::run(
        shell::cargo()
            .args(["test", "-p", "dryfit-engine", "--test", "reference"])
            .env("DRYFIT_WRITE_DOCS", "1"),
    )
}
