//! A subset of a list of names, as six bits a character. `(N)` stands for N characters of none.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

const DIGITS: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+#";

pub fn write(all: &[String], chosen: &BTreeSet<String>) -> String {
    let (mut text, mut blanks) = (String::new(), 0);
    for names in all.chunks(6) {
        let bits = names.iter().rev().fold(0, |bits, name| bits << 1 | usize::from(chosen.contains(name)));
        if bits == 0 {
            blanks += 1;
            continue;
        }
        text += &if blanks > 3 { format!("({blanks})") } else { "0".repeat(blanks) };
        text.push(DIGITS[bits].into());
        blanks = 0;
    }
    text
}

pub fn read(all: &[String], mut text: &str) -> Result<BTreeSet<String>> {
    let (mut chosen, mut at) = (BTreeSet::new(), 0);
    while let Some(first) = text.bytes().next() {
        if first == b'(' {
            let (blanks, rest) = text[1..].split_once(')').context("a bitmap has an open bracket")?;
            (at, text) = (at + 6 * blanks.parse::<usize>()?, rest);
            continue;
        }
        let bits =
            DIGITS.iter().position(|&digit| digit == first).context("a bitmap has a stray character")?;
        for bit in (0..6).filter(|bit| bits >> bit & 1 == 1) {
            ensure!(at + bit < all.len(), "a bitmap is longer than its list");
            chosen.insert(all[at + bit].clone());
        }
        (at, text) = (at + 6, &text[1..]);
    }
    Ok(chosen)
}
