//! A message's own words, without whatever stood between the parts that were read.

use alloc::string::String;
use core::ops::Range;

#[derive(Default)]
pub struct Kept {
    pub words: String,
    end: usize,
}

impl Kept {
    /// Parts come in the order of the text.
    pub fn take(&mut self, text: &str, part: Range<usize>) {
        if !self.words.is_empty() {
            let gap = &text[self.end..part.start];
            // The sign after a part can show that it is whole.
            self.words.push_str(match gap.as_bytes() {
                _ if !gap.contains(|it: char| it.is_ascii_alphanumeric()) => gap,
                [b';' | b'"' | b')' | b'`', ..] | [b' ', b'(' | b'{', ..] => "; ",
                [b',', ..] => ", ...; ",
                _ => " ...; ",
            });
        }
        self.end = part.end;
        self.words.push_str(&text[part]);
    }
}
