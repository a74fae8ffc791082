//! Keeps what a call reads within the limits, without holding what is refused.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use dryfit_engine::limits::{self, Tally};
use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};

use crate::encoding;

/// A stream tells no size, and has to be read to be refused.
const MOST_STREAMED: u64 = 320 << 20;
/// So much is cheap to load before the engine counts its objects.
const MOST_HELD: u64 = 16 << 20;
/// A longer stream waits compressed, since filling fresh memory or a file takes longer than that does.
/// Past this size it moves to a temporary file that has no name.
const MOST_PACKED: usize = 128 << 20;
/// What a pipe holds, and one block of compression.
const PIECE: u64 = 64 << 10;

/// The files together must be within the limits on bytes and on objects.
pub fn check<'a>(paths: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
    // A file that cannot be read is reported when it is loaded, and a named pipe can be read only once.
    let sized = |path| Some((path, fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len()));
    let files: Vec<(&Path, u64)> = paths.filter_map(sized).collect();
    let bytes = files.iter().map(|(_, size)| size).sum();
    limits::check_size(bytes).map_err(anyhow::Error::msg)?;
    if bytes > MOST_HELD {
        let mut tally = Tally::default();
        for file in files.iter().filter_map(|(path, _)| File::open(path).ok()) {
            copy_counting(file, &mut io::sink(), &mut tally)?;
        }
    }
    Ok(())
}

pub fn file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    limits::check_size(metadata.len()).map_err(io::Error::other)?;
    if metadata.is_file() { fs::read(path) } else { stream(File::open(path)?) }
}

pub fn stream(from: impl Read) -> io::Result<Vec<u8>> {
    within(from, MOST_HELD, MOST_PACKED, MOST_STREAMED)
}

fn within(mut from: impl Read, most_held: u64, most_packed: usize, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if (from.by_ref().take(most_held).read_to_end(&mut bytes)? as u64) < most_held {
        return Ok(bytes);
    }
    let frame = FrameInfo::new().block_size(BlockSize::Max64KB);
    let mut packed = FrameEncoder::with_frame_info(frame, tempfile::spooled_tempfile(most_packed));
    let length = copy_counting(bytes.chain(from).take(most + 1), &mut packed, &mut Tally::default())?;
    if length > most {
        return Err(io::Error::other(format!(
            "dryfit reads at most {} MiB from a pipe. Save the text, and name the file.",
            most >> 20
        )));
    }
    let mut packed = packed.finish()?;
    packed.rewind()?;
    bytes.clear();
    bytes.reserve_exact(length as usize);
    FrameDecoder::new(packed).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// As [`io::copy`], but fails at the first piece that brings too many objects.
fn copy_counting(mut from: impl Read, to: &mut impl Write, tally: &mut Tally) -> io::Result<u64> {
    let (mut piece, mut unit, mut length) = (Vec::with_capacity(PIECE as usize), None, 0);
    while from.by_ref().take(PIECE).read_to_end(&mut piece)? > 0 {
        if length == 0 {
            unit = encoding::utf16_unit(&piece);
        }
        let narrowed = unit.map(|unit| encoding::narrow(&piece, unit));
        tally.add(narrowed.as_ref().unwrap_or(&piece)).map_err(io::Error::other)?;
        to.write_all(&piece)?;
        length += piece.len() as u64;
        piece.clear();
    }
    Ok(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_whole_up_to_the_limit_and_refused_past_it() {
        let text = b"0123456789";
        for most_packed in [1, 1000] {
            for length in 0..=text.len() {
                assert_eq!(within(&text[..length], 4, most_packed, 10).unwrap(), text[..length]);
            }
            assert!(
                within(io::repeat(b'a'), 4, most_packed, 10).unwrap_err().to_string().contains("from a pipe")
            );
        }
    }

    #[test]
    fn a_stream_of_many_pieces_keeps_their_order() {
        let text: Vec<u8> = (0..50_000_u32).flat_map(u32::to_le_bytes).collect();
        assert!(within(&text[..], 1000, 100_000, 1 << 20).unwrap() == text);
    }

    #[test]
    fn too_many_objects_are_refused_in_each_encoding_before_the_rest_is_read() {
        let text = format!("\u{feff}{}", "\n---".repeat(limits::MOST_OBJECTS + 1));
        for mark in [[0, 0], [0xff, 0xfe], [0xfe, 0xff]] {
            let bytes = encoding::encode_like(&mark, &text);
            let mut endless = bytes.chain(io::repeat(b' ')).take(MOST_STREAMED);
            let refusal = copy_counting(&mut endless, &mut io::sink(), &mut Tally::default()).unwrap_err();
            assert!(refusal.to_string().contains("more than 1000000 objects"), "{refusal}");
            assert!(MOST_STREAMED - endless.limit() <= bytes.len() as u64 + PIECE);
        }
    }
}
