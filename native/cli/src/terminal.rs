//! Standard output and standard error: their width, their colour, and a reader that goes away.

use std::env;
use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use serde::Serialize;
use terminal_size::{Height, Width, terminal_size_of};

use crate::args::Format;
use crate::json;
use crate::text::Page;

const PIPE_WIDTH: usize = 100;
const LEAST_WIDTH: usize = 40;

pub struct Terminal {
    color: ColorChoice,
}

impl Terminal {
    pub fn new(color: clap::ColorChoice) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { color }
    }

    /// Prints `report` as JSON, or the page that `draw` fills.
    pub fn print(&self, format: Format, report: &impl Serialize, draw: impl FnOnce(&mut Page)) -> Result<()> {
        let mut out = io::stdout().lock();
        let written = match format {
            Format::Json => json::write(&mut out, report),
            Format::Text => {
                let text = render(terminal_size_of(&out), draw);
                AutoStream::new(out, self.color).write_all(text.as_bytes())
            }
        };
        match written {
            // As after `| head`: the reader has what it wanted, and the verdict stands.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("Cannot write to standard output"),
        }
    }

    /// Prints to standard error. A failure there has nowhere to be reported.
    pub fn complain(&self, draw: impl FnOnce(&mut Page)) {
        let text = render(terminal_size_of(io::stderr()), draw);
        let _ = AutoStream::new(io::stderr().lock(), self.color).write_all(text.as_bytes());
    }
}

fn render(size: Option<(Width, Height)>, draw: impl FnOnce(&mut Page)) -> String {
    let measured = size.map(|(Width(columns), _)| columns.into());
    let width = measured.or_else(|| env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(PIPE_WIDTH);
    let mut page = Page::new(width.max(LEAST_WIDTH));
    draw(&mut page);
    page.finish()
}
