//! Runs the dryfit engine in a cluster, against live EC2. Every scheduling decision is the engine's.

pub mod api;
pub mod args;
pub mod aws;
pub mod run;
pub mod snapshot;
pub mod user_data;

use std::io::{ErrorKind, Write};

use self::args::{Args, Command};

pub async fn execute(args: Args) -> anyhow::Result<()> {
    match args.command {
        Command::Run(settings) => run::run(*settings).await,
        Command::Snapshot(args) => snapshot::run(args).await,
        Command::Crds => match std::io::stdout().write_all(api::crds().as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        },
    }
}
