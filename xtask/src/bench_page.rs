//! `cargo xtask bench-page`: the playground's size and speed in Chromium, against their targets.

use std::path::PathBuf;

use anyhow::Result;

use crate::serve::Server;
use crate::{dist, npm, shell};

#[derive(clap::Args)]
pub struct Args {
    /// How many keystrokes to time in each text
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u16).range(1..))]
    keystrokes: u16,
    /// Measure a site that is built already, and do not run `cargo xtask dist`
    #[arg(long, value_name = "FOLDER")]
    site: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let site = match &args.site {
        Some(site) => site.clone(),
        None => dist::run()?,
    };
    let server = Server::bind(0, "/")?;
    let mut node = npm::node();
    node.args(["web/bench.ts", &server.url(), &args.keystrokes.to_string()]);
    server.serve_during(&site, || shell::run(&mut node))
}
