//! The most that dryfit reads. Kubernetes itself stops at 5,000 nodes and 150,000 pods.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use memchr::memmem;

use crate::base::origin::Source;

/// Of all sources together.
pub const MOST_BYTES: u64 = 2 << 30;
pub const MOST_OBJECTS: usize = 1_000_000;
/// That the workloads would create, beside the Pods in the input.
pub const MOST_PODS: usize = 500_000;
/// Of one pod spec. Explaining a Pending pod takes time by their square.
pub const MOST_CONSTRAINTS: usize = 500;

/// Why so many bytes are refused, if they are. A caller with files can ask before it reads them.
pub fn check_size(bytes: u64) -> Result<(), String> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    Err(format!(
        "The input has {} MiB, and dryfit reads at most {} MiB. Dump only the kinds that it reads, without managedFields.",
        bytes.div_ceil(1 << 20),
        MOST_BYTES >> 20
    ))
}

/// Goes by the text, so that a refusal costs no parsing.
pub(crate) fn check(sources: &[Source]) -> Result<(), String> {
    let bytes = sources.iter().map(|it| it.text.len() as u64).sum();
    check_size(bytes)?;
    if bytes <= MOST_OBJECTS as u64 {
        return Ok(());
    }
    let mut tally = Tally::default();
    sources.iter().try_for_each(|it| tally.add(it.text.as_bytes()))
}

/// Counts the objects in a text that comes in pieces, so that too many can be refused without holding it.
#[derive(Debug, Default)]
pub struct Tally {
    separators: usize,
    metadata_keys: usize,
    /// The end of the text so far, where a mark may have begun.
    tail: Vec<u8>,
}

impl Tally {
    /// Longer than any mark with the byte before it.
    const TAIL: usize = 16;

    /// Takes the next bytes, cut anywhere. Fails with the reason once there are too many objects.
    pub fn add(&mut self, bytes: &[u8]) -> Result<(), String> {
        for piece in bytes.chunks(1 << 16) {
            let counted = (separators(&self.tail), metadata_keys(&self.tail));
            self.tail.extend_from_slice(piece);
            self.separators += separators(&self.tail) - counted.0;
            self.metadata_keys += metadata_keys(&self.tail) - counted.1;
            self.tail.drain(..self.tail.len().saturating_sub(Self::TAIL));
            if self.separators.max(self.metadata_keys) > MOST_OBJECTS {
                return Err(format!(
                    "The input has more than {MOST_OBJECTS} objects and pod templates, which is the most that dryfit reads. \
                     Leave out Events and the other kinds that scheduling does not read."
                ));
            }
        }
        Ok(())
    }
}

fn separators(text: &[u8]) -> usize {
    memmem::find_iter(text, "\n---").count()
}

/// Not the `f:metadata` of managedFields, nor one in a field path or in escaped JSON.
fn metadata_keys(text: &[u8]) -> usize {
    const WORD: &str = "metadata";
    let is_key = |&at: &usize| {
        !matches!(text[..at], [.., b':' | b'.'])
            && matches!(text[at + WORD.len()..], [b':', ..] | [b'"', b':', ..])
    };
    memmem::find_iter(text, WORD).filter(is_key).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tally_is_the_same_wherever_the_text_is_cut() {
        let text = "metadata:\n---\n  f:metadata: {}\n  path: a.metadata: b\n---\n{\"metadata\": \"{\\\"metadata\\\":1}\"}";
        for size in 1..=text.len() {
            let mut tally = Tally::default();
            text.as_bytes().chunks(size).for_each(|piece| tally.add(piece).unwrap());
            assert_eq!((tally.separators, tally.metadata_keys), (2, 2), "{size}");
        }
    }
}
