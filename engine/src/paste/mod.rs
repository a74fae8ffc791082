//! Finds the manifests in text as people have it: among prose, in fences and heredocs, with
//! templates left in, or mangled by a web page.
//!
//! `split` walks the lines once and tells where each document starts and ends. `lexer` follows just
//! enough YAML to know what is inside a scalar, and lists the patches that make a document parse. A
//! [`Document`] with no patch is read in place, and one with patches maps every offset back.

mod block;
mod document;
mod lexer;
mod line;
pub mod placeholder;
pub mod private;
mod split;
pub mod template;
pub mod terraform;
#[cfg(test)]
mod tests;
mod unread;
pub mod words;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

pub use self::document::Document;
use crate::base::Set;
use crate::yaml::Extent;

/// What placeholders stand for, by name.
pub type Values = BTreeMap<String, String>;

#[derive(Default)]
pub struct Paste<'t> {
    /// In the order of the text, and apart.
    pub documents: Vec<Document<'t>>,
    pub remarks: Vec<Remark<'t>>,
    /// The names of the values that some placeholder took.
    pub filled: Set<&'t str>,
}

/// A place where the text was not taken at its word.
#[derive(Clone, Copy, Debug)]
pub struct Remark<'t> {
    pub about: About,
    pub extent: Extent,
    /// Of the document that it is in, or empty.
    pub kind: &'t str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum About {
    OddSpace,
    CurlyQuote,
    Punctuation,
    Tab,
    FirstLine,
    Elision,
    /// A remark after a value that is not written as a comment.
    Aside,
    MissingSeparator,
    /// A condition, a loop or an include that decides which fields there are.
    Logic,
    /// It starts a manifest, in a form that cannot be read.
    Unread,
    /// `kubectl describe` of a pod that waits.
    DescribedPod,
}

/// Takes time in proportion to the text, which must be under 4 GiB.
pub fn read<'t>(text: &'t str, values: &'t Values) -> Paste<'t> {
    split::split(text, values)
}
