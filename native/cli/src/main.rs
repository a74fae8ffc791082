//! The `dryfit` command: reads files, calls the engine and prints its report.

mod args;
mod bounded;
mod codes;
mod commands;
mod config;
mod encoding;
mod escape;
mod formats;
mod paths;
mod private;
mod progress;
mod replace;
mod settings;
mod sources;
mod terminal;
mod text;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Cli;
use crate::terminal::Terminal;

/// A wrong call, or input with nothing usable in it. clap exits with the same.
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let terminal = Terminal::new(cli.color);
    match commands::run(&cli.command, &terminal) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            terminal.complain(|page| text::fatal(page, &format!("{error:#}")));
            ExitCode::from(UNUSABLE)
        }
    }
}
