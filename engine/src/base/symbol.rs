//! Interned strings: label keys, values, names and resources.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::names;
use super::order::Order;

/// An interned string. Symbols order by first appearance, not by text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sym(pub(super) u32);

impl Sym {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The table behind [`Sym`]; index it to get the text.
#[derive(Clone, Debug)]
pub struct Symbols {
    text: String,
    ends: Vec<usize>,
    table: HashTable<Sym>,
}

impl Default for Symbols {
    fn default() -> Self {
        Self::new(false)
    }
}

impl Symbols {
    /// Under EKS Auto Mode the provider's keys are spelt its way, so all that reads or words them follows.
    pub fn new(auto_mode: bool) -> Self {
        let mut symbols = Self { text: String::new(), ends: Vec::new(), table: HashTable::new() };
        for text in names::TEXTS {
            match text.strip_prefix(names::PROVIDER_PREFIX).filter(|_| auto_mode) {
                Some(name) => {
                    symbols.intern(&[names::AUTO_MODE_PREFIX, name.trim_start_matches("ec2")].concat())
                }
                None => symbols.intern(text),
            };
        }
        symbols
    }

    pub fn is_auto_mode(&self) -> bool {
        self[names::NODE_CLASS].starts_with(names::AUTO_MODE_PREFIX)
    }

    pub fn intern(&mut self, text: &str) -> Sym {
        if let Some(known) = self.find(text) {
            return known;
        }
        let symbol = Sym(self.ends.len() as u32);
        self.text.push_str(text);
        self.ends.push(self.text.len());
        let Self { text: all, ends, table } = self;
        table.insert_unique(FxBuildHasher.hash_one(text), symbol, |&other| {
            FxBuildHasher.hash_one(slice(all, ends, other))
        });
        symbol
    }

    pub fn intern_number(&mut self, number: impl Into<i64>) -> Sym {
        self.intern(&number.into().to_string())
    }

    pub fn find(&self, text: &str) -> Option<Sym> {
        self.table.find(FxBuildHasher.hash_one(text), |&other| &self[other] == text).copied()
    }

    /// The value that `Gt` and `Lt` compare.
    pub fn integer(&self, symbol: Sym) -> Option<i64> {
        self[symbol].parse().ok()
    }

    pub fn sorted(&self, symbols: impl IntoIterator<Item = Sym>) -> Vec<&str> {
        let mut texts: Vec<&str> = symbols.into_iter().map(|symbol| &self[symbol]).collect();
        texts.order();
        texts.dedup();
        texts
    }
}

impl Index<Sym> for Symbols {
    type Output = str;

    fn index(&self, symbol: Sym) -> &str {
        slice(&self.text, &self.ends, symbol)
    }
}

fn slice<'a>(text: &'a str, ends: &[usize], Sym(index): Sym) -> &'a str {
    let index = index as usize;
    let start = index.checked_sub(1).map_or(0, |previous| ends[previous]);
    &text[start..ends[index]]
}
