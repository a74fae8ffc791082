//! Keeps the bytes that a call reads within the limits, without holding those that are refused.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;

use dryfit_engine::limits;

/// A stream tells no size, and has to be read to be refused.
const MOST_STREAMED: u64 = 512 << 20;
/// A longer stream waits in a temporary file that has no name.
const MOST_HELD: u64 = 64 << 20;

/// What the files' sizes add up to must be within the limit.
pub fn check_sizes<'a>(paths: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
    let bytes = paths.filter_map(|path| fs::metadata(path).ok()).map(|it| it.len()).sum();
    limits::check_size(bytes).map_err(anyhow::Error::msg)
}

pub fn file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    limits::check_size(metadata.len()).map_err(io::Error::other)?;
    if metadata.is_file() { fs::read(path) } else { stream(File::open(path)?) }
}

pub fn stream(from: impl Read) -> io::Result<Vec<u8>> {
    within(from, MOST_HELD, MOST_STREAMED)
}

fn within(mut from: impl Read, most_held: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if (from.by_ref().take(most_held).read_to_end(&mut bytes)? as u64) < most_held {
        return Ok(bytes);
    }
    let mut rest = tempfile::tempfile()?;
    if io::copy(&mut from.take(most - most_held + 1), &mut rest)? > most - most_held {
        return Err(io::Error::other(format!(
            "dryfit reads at most {} MiB from a pipe. Save the text, and name the file.",
            most >> 20
        )));
    }
    rest.rewind()?;
    rest.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_whole_up_to_the_limit_and_refused_past_it() {
        let text = b"0123456789";
        for length in 0..=text.len() {
            assert_eq!(within(&text[..length], 4, 10).unwrap(), text[..length]);
        }
        assert!(within(io::repeat(b'a'), 4, 10).unwrap_err().to_string().contains("from a pipe"));
    }
}
