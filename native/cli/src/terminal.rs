//! Standard output and standard error: their width, their colour, and a reader that goes away.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use serde::Serialize;
use terminal_size::{Height, Width, terminal_size_of};

use crate::args::Format;
use crate::escape::visible_lines;
use crate::formats::json;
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
        match format {
            Format::Json => self.json(report),
            Format::Text => self.page(draw),
        }
    }

    pub fn json(&self, report: &impl Serialize) -> Result<()> {
        delivered(json::write(io::stdout().lock(), report))
    }

    pub fn page(&self, draw: impl FnOnce(&mut Page)) -> Result<()> {
        let text = render(terminal_size_of(io::stdout()), draw);
        delivered(AutoStream::new(io::stdout().lock(), self.color).write_all(text.as_bytes()))
    }

    /// Byte for byte into a file or a pipe. A terminal gets what could steer it written out.
    pub fn verbatim(&self, text: &str) -> Result<()> {
        let mut out = io::stdout().lock();
        let shown = out.is_terminal().then(|| visible_lines(text));
        delivered(out.write_all(shown.as_deref().unwrap_or(text).as_bytes()).and_then(|()| out.flush()))
    }

    /// Prints to standard error. A failure there has nowhere to be reported.
    pub fn complain(&self, draw: impl FnOnce(&mut Page)) {
        let text = render(terminal_size_of(io::stderr()), draw);
        let _ = AutoStream::new(io::stderr().lock(), self.color).write_all(text.as_bytes());
    }
}

fn delivered(written: io::Result<()>) -> Result<()> {
    match written {
        // As after `| head`: the reader has what it wanted, and the verdict stands.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("Cannot write to standard output"),
    }
}

fn render(size: Option<(Width, Height)>, draw: impl FnOnce(&mut Page)) -> String {
    let measured = size.map(|(Width(columns), _)| columns.into());
    let width = measured.or_else(|| env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(PIPE_WIDTH);
    let mut page = Page::new(width.max(LEAST_WIDTH));
    draw(&mut page);
    page.finish()
}
