//! A file's bytes as text, and back: UTF-8, the UTF-16 that `>` writes in Windows PowerShell, or
//! the Windows-1252 of older editors.

use anyhow::{Result, anyhow, bail};
use encoding_rs::WINDOWS_1252;

/// Makes a unit of UTF-16 of its two bytes.
type Unit = fn([u8; 2]) -> u16;

/// `None` unless the bytes start with a byte-order mark of UTF-16, or with its zeros.
pub fn utf16_unit(start: &[u8]) -> Option<Unit> {
    match start {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// A byte for each unit, in which ASCII can be searched for. It needs no whole characters.
pub fn narrow(bytes: &[u8], unit: Unit) -> Vec<u8> {
    bytes.as_chunks().0.iter().map(|&pair| u8::try_from(unit(pair)).unwrap_or(u8::MAX)).collect()
}

/// A byte-order mark stays in the text, so that it is written again.
pub fn decode(bytes: Vec<u8>, name: &str) -> Result<String> {
    let Some(unit) = utf16_unit(&bytes) else {
        return String::from_utf8(bytes).or_else(|error| from_windows(error.as_bytes(), name));
    };
    let (pairs, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| anyhow!("{name} is UTF-16, but damaged. Save it as UTF-8."))
}

/// Any bytes can be read this way and written back, so only what is plainly no text is refused.
fn from_windows(bytes: &[u8], name: &str) -> Result<String> {
    if let Some(at) = bytes.iter().position(|&byte| byte < b' ' && !b"\t\n\r\x1b".contains(&byte)) {
        let line = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count();
        bail!("{name}:{line}: this line is not text. Save the file as UTF-8.");
    }
    Ok(WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned())
}

/// In the encoding of the bytes that it replaces.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    match old {
        [0xff, 0xfe, ..] | [_, 0, _, 0, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] | [0, _, 0, _, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ if str::from_utf8(old).is_err() => WINDOWS_1252.encode(text).0.into_owned(),
        _ => text.into(),
    }
}
