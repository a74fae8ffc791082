use std::process::ExitCode;

use clap::Parser;
use dryfit_controller::args::Args;

#[tokio::main]
async fn main() -> ExitCode {
    match dryfit_controller::execute(Args::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
