//! The operations on sets of types that the solver repeats most, as plain loops over their words.
//!
//! Compiled for size, as the WebAssembly is, the library's own make several calls for each word.
//! All sets of one catalog have the same number of words.

use super::TypeSet;

pub const BITS: usize = usize::BITS as usize;

#[inline(always)]
pub fn has(types: &TypeSet, index: usize) -> bool {
    types.as_slice()[index / BITS] >> (index % BITS) & 1 == 1
}

pub fn keep(types: &mut TypeSet, kept: &[usize]) {
    let (words, mut at) = (types.as_mut_slice(), 0);
    let kept = &kept[..words.len()];
    while at < words.len() {
        words[at] &= kept[at];
        at += 1;
    }
}

pub fn take_out(types: &mut TypeSet, gone: &[usize]) {
    let (words, mut at) = (types.as_mut_slice(), 0);
    let gone = &gone[..words.len()];
    while at < words.len() {
        words[at] &= !gone[at];
        at += 1;
    }
}

pub fn meet(a: &[usize], b: &[usize]) -> bool {
    let (b, mut at) = (&b[..a.len()], 0);
    while at < a.len() && a[at] & b[at] == 0 {
        at += 1;
    }
    at < a.len()
}

pub fn is_empty(types: &TypeSet) -> bool {
    !meet(types.as_slice(), types.as_slice())
}
