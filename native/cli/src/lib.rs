//! The `dryfit` command: reads files and clusters, calls the engine and prints its report.

mod args;
mod bounded;
mod cluster;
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

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::args::Cli;
use crate::terminal::Terminal;

/// A wrong call, or input with nothing usable in it. clap exits with the same.
const UNUSABLE: u8 = 2;

pub fn main() -> ExitCode {
    run(&Cli::parse())
}

/// `kubectl dryfit`, which always reads the cluster.
pub fn kubectl_plugin() -> ExitCode {
    let command = Cli::command().bin_name("kubectl dryfit").after_help(args::PLUGIN_HELP);
    let mut cli = Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
    if let Some(flags) = cli.command.cluster_flags() {
        flags.cluster = true;
    }
    run(&cli)
}

fn run(cli: &Cli) -> ExitCode {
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
