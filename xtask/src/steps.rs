//! Runs a chore's steps to the end, so that one failure does not hide the next.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

/// Runs the `chosen` steps, or all if none is.
pub fn run<T: ValueEnum>(chosen: &[T], run_step: impl Fn(&T) -> Result<()>) -> Result<()> {
    let mut failed = Vec::new();
    for step in if chosen.is_empty() { T::value_variants() } else { chosen } {
        let value = step.to_possible_value().expect("every step has a name");
        let (name, start) = (value.get_name(), Instant::now());
        eprintln!("==> {name}");
        match run_step(step) {
            Ok(()) => eprintln!("==> {name}: ok in {} s", start.elapsed().as_secs()),
            Err(error) => {
                eprintln!("==> {name}: failed");
                failed.push(format!("{name}: {error:#}"));
            }
        }
    }
    // Last, where a log that is cut short still has it.
    ensure!(failed.is_empty(), failed.join("\n"));
    Ok(())
}
