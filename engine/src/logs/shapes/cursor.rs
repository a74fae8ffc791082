//! Steps through a flat record. A word or a number counts only if the text goes on after it.

use core::str::FromStr;

use crate::paste::placeholder;

/// No label key is longer.
const MOST_WORD_BYTES: usize = 317;

#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    text: &'t str,
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// Where the phrase first starts, and a cursor just past it.
    pub fn after(text: &'t str, phrase: &str) -> Option<(usize, Self)> {
        text.find(phrase).map(|start| (start, Self { text, at: start + phrase.len() }))
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, phrase: &str) -> bool {
        let found = self.rest().starts_with(phrase);
        self.at += if found { phrase.len() } else { 0 };
        found
    }

    pub fn need(&mut self, phrase: &str) -> Option<()> {
        self.eat(phrase).then_some(())
    }

    /// The value that goes with the first phrase that is next.
    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(phrase, _)| self.eat(phrase)).map(|&(_, value)| value)
    }

    /// Moves only if `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = read(&mut ahead)?;
        *self = ahead;
        Some(value)
    }

    /// A name, a key, a value or a quantity, in which someone may have put `<omitted>`.
    pub fn word(&mut self) -> Option<&'t str> {
        let mut length = 0;
        loop {
            let mut ahead = self.rest().bytes().take(MOST_WORD_BYTES + 1).skip(length);
            length += ahead.position(|it| !is_word_byte(it))?;
            let rest = Some(&self.rest()[length..]).filter(|it| it.starts_with(['<', '$', '[']));
            let Some(hidden) = rest.and_then(placeholder::length) else { break };
            length += hidden;
        }
        let (word, rest) = self.rest().split_at(length);
        (length > 0 && !word.ends_with("..") && !rest.starts_with('~')).then(|| {
            self.at += length;
            word
        })
    }

    pub fn number<T: FromStr>(&mut self) -> Option<T> {
        self.attempt(|it| it.word()?.parse().ok())
    }

    /// To where the next word or sign starts. `false` at the end.
    pub fn skip(&mut self) -> bool {
        let word = self.rest().bytes().take_while(|&it| it.is_ascii_alphanumeric()).count();
        self.at = (self.at + word.max(1)).min(self.text.len());
        self.at < self.text.len()
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'/' | b'*')
}
