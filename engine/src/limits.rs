//! The most that dryfit reads. Kubernetes itself stops at 5,000 nodes and 150,000 pods.

use alloc::format;
use alloc::string::String;

use crate::base::origin::Source;

/// Of all sources together.
pub const MOST_BYTES: u64 = 2 << 30;
pub const MOST_OBJECTS: usize = 1_000_000;
/// That the workloads would create, beside the Pods in the input.
pub const MOST_PODS: usize = 500_000;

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
    let passes =
        |count: fn(&str) -> usize| sources.iter().map(|it| count(&it.text)).sum::<usize>() > MOST_OBJECTS;
    if bytes > MOST_OBJECTS as u64 && (passes(|text| text.matches("\n---").count()) || passes(metadata_keys))
    {
        return Err(format!(
            "The input has more than {MOST_OBJECTS} objects and pod templates, which is the most that dryfit reads. \
             Leave out Events and the other kinds that scheduling does not read."
        ));
    }
    Ok(())
}

/// Not the `f:metadata` of managedFields, nor one in a field path or in escaped JSON.
fn metadata_keys(text: &str) -> usize {
    let is_key = |&(at, word): &(usize, &str)| {
        !text[..at].ends_with([':', '.']) && text[at + word.len()..].trim_start_matches('"').starts_with(':')
    };
    text.match_indices("metadata").filter(is_key).count()
}
