//! One pass that finds any of the phrases by which a message is noticed.

/// A message is read from its start, so one phrase anywhere in it is enough.
const PHRASES: &[&str] = &[
    "schedule pod",
    "should schedule on",
    "nodes are available",
    "incompatible with",
    "incompatible requirements",
    "incompatible volume",
    "did not tolerate",
    "have known values",
    "unsatisfiable topology",
    "instance type",
    "minValues requirement",
    "node limits have",
    "nodepools found",
    "provisioners found",
    "ignoring nodepool",
    "ignoring pod",
    "no subnets ",
    "creating node claim",
    "\" is invalid",
    "spec.requirements: Too many",
    "fleet error",
    "launching nodeclaim",
    "insufficient capacity",
    "InsufficientInstanceCapacity",
    "InsufficientFreeAddresses",
    "UnfulfillableCapacity",
    "LimitExceeded",
    "CountExceeded",
    "CapacityExceeded",
    "QuotaExceeded",
    "iamInstanceProfile.name",
    "InstanceProfileNameInvalid",
    "ServiceLinkedRole",
];

/// Only a window at every so many bytes is looked at, and one of those lies within any phrase.
const STRIDE: usize = 4;
const SLOT_BITS: u32 = 16;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// Of the first eight bytes.
const fn slot(bytes: &[u8]) -> Option<usize> {
    let Some(window) = bytes.first_chunk() else { return None };
    Some(
        (u64::from_le_bytes(*window).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize,
    )
}

/// Whether a window near the start of some phrase hashes there.
static SLOTS: [bool; 1 << SLOT_BITS] = {
    let (mut slots, mut index) = ([false; 1 << SLOT_BITS], 0);
    while index < PHRASES.len() * STRIDE {
        let (_, window) = PHRASES[index / STRIDE].as_bytes().split_at(index % STRIDE);
        slots[slot(window).expect("a phrase is too short")] = true;
        index += 1;
    }
    slots
};

/// Where the first phrase at or after `from` starts.
pub fn next(text: &str, from: usize) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), from);
    let is_phrase = |&start: &usize| PHRASES.iter().any(|it| bytes[start..].starts_with(it.as_bytes()));
    loop {
        if SLOTS[slot(&bytes[at..])?]
            && let Some(start) = (at.saturating_sub(STRIDE - 1).max(from)..=at).find(is_phrase)
        {
            return Some(start);
        }
        let last_byte = NO_BREAK_SPACE[1];
        let mut odd = (at.max(1)..at + STRIDE).filter(|&it| bytes[it] == last_byte);
        if let Some(start) = odd.find_map(|it| around_odd_space(bytes, it - 1).filter(|&start| start >= from))
        {
            return Some(start);
        }
        at += STRIDE;
    }
}

/// Where a phrase starts whose first no-break space, as a web page has them, is at `at`.
fn around_odd_space(bytes: &[u8], at: usize) -> Option<usize> {
    let starts = |phrase: &str, start: usize| {
        let step = |rest: &[u8], byte: u8| match byte {
            b' ' if rest.starts_with(NO_BREAK_SPACE) => Some(NO_BREAK_SPACE.len()),
            _ => rest.starts_with(&[byte]).then_some(1),
        };
        phrase.bytes().try_fold(start, |at, byte| Some(at + step(&bytes[at..], byte)?)).is_some()
    };
    // An indent is made of these, and is not worth the search.
    bytes[..at].last().filter(|it| it.is_ascii_graphic())?;
    PHRASES.iter().find_map(|phrase| {
        let spaces = phrase.bytes().enumerate().filter(|&(_, byte)| byte == b' ');
        spaces.filter_map(|(space, _)| at.checked_sub(space)).find(|&start| starts(phrase, start))
    })
}
