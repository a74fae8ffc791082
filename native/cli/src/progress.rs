//! A bar on a terminal's standard error, while a large input is read.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use dryfit_engine::Source;

/// Less is read before anyone wonders.
const LEAST_BYTES: u64 = 8_000_000;
const CELLS: usize = 20;

/// Runs `read`, which reports the bytes done, and wipes the bar after it.
pub fn with_bar<T>(sources: &[Source], read: impl FnOnce(&dyn Fn(u64)) -> T) -> T {
    let total: u64 = sources.iter().map(|source| source.text.len() as u64).sum();
    if total < LEAST_BYTES || !io::stderr().is_terminal() {
        return read(&|_| {});
    }
    let draw = |text: &str| _ = write!(io::stderr(), "\r{text}\r");
    let shown = Cell::new(None);
    let result = read(&|done| {
        let percent = (done.min(total) * 100 / total) as usize;
        if shown.replace(Some(percent)) != Some(percent) {
            draw(&line(percent));
        }
    });
    draw(&" ".repeat(line(0).len()));
    result
}

fn line(percent: usize) -> String {
    format!("Reading [{:CELLS$}] {percent:>3}%", "=".repeat(percent * CELLS / 100))
}
