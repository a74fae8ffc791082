//! The controller, installed by its chart, in a real control plane and against the local AWS.

#[cfg(unix)]
mod bench;
#[cfg(unix)]
mod cases;
#[cfg(unix)]
mod harness;
#[cfg(unix)]
mod suite;

#[cfg(unix)]
fn main() -> anyhow::Result<std::process::ExitCode> {
    suite::run()
}

#[cfg(not(unix))]
fn main() {
    eprintln!("Skipping the cluster tests: they need Linux or macOS.");
}
