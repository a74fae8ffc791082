//! Writes a report as JSON that is safe to show on a terminal.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::escape::{LOG_COMMAND, is_unsafe};

pub fn write(out: impl Write, report: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(Escaping(&mut out), report)?;
    writeln!(out)?;
    out.flush()
}

/// JSON requires escapes only below U+0020, which leaves DEL, the C1 controls and bidi marks.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7f && byte != b'#') {
            self.0.write_all(bytes)?;
            return Ok(bytes.len());
        }
        // serde_json never splits a character between two writes, nor a run that needs no escape.
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        for c in text.replace(LOG_COMMAND, r"##\u005b").chars() {
            if is_unsafe(c) {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(self.0, "{c}")?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
