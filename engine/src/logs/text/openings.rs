//! One pass that finds any of the phrases by which a message is noticed.

/// Each is at least [`WINDOW`] bytes long. A message is then read from its start, so one phrase
/// anywhere in it is enough.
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

const WINDOW: usize = size_of::<u64>();
const SLOT_BITS: u32 = 14;

const fn slot(window: u64) -> usize {
    (window.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize
}

/// Whether some phrase's first bytes hash there.
static SLOTS: [bool; 1 << SLOT_BITS] = {
    let (mut slots, mut index) = ([false; 1 << SLOT_BITS], 0);
    while index < PHRASES.len() {
        slots[slot(u64::from_be_bytes(*PHRASES[index].as_bytes().first_chunk().unwrap()))] = true;
        index += 1;
    }
    slots
};

/// Where the first phrase at or after `from` starts.
pub fn next(text: &str, from: usize) -> Option<usize> {
    let (bytes, mut window) = (&text.as_bytes()[from..], 0);
    for (last, &byte) in bytes.iter().enumerate() {
        window = window << 8 | u64::from(byte);
        if SLOTS[slot(window)] {
            let start = (last + 1).saturating_sub(WINDOW);
            if PHRASES.iter().any(|phrase| bytes[start..].starts_with(phrase.as_bytes())) {
                return Some(from + start);
            }
        }
    }
    None
}
