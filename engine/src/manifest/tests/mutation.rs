//! Damages the sample at random, as typing does.

use super::{CLUSTER, read};

const SPLICES: [&str; 22] = [
    "\n",
    "\r",
    "\t",
    " ",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "&a ",
    "*a",
    "<<: ",
    "|",
    "? ",
    "!",
    "é",
    "\u{feff}",
    "\n---\n",
    "\nitems:\n- ",
];

/// A xorshift generator, so that a failure repeats.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit.max(1) as u64) as usize
    }
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    let (at, other) = (random.below(bytes.len()), random.below(bytes.len()));
    match random.below(8) {
        _ if bytes.is_empty() => {}
        0 => bytes.truncate(at),
        1 | 2 => drop(bytes.drain(at..bytes.len().min(at + 1 + random.below(12)))),
        3 | 4 => bytes.swap(at, other),
        _ => drop(bytes.splice(at..at, SPLICES[random.below(SPLICES.len())].bytes())),
    }
}

#[test]
fn damaged_input_never_panics_and_keeps_spans_on_characters() {
    let documents: Vec<&str> = CLUSTER.split("---\n").collect();
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    for _ in 0..20_000 {
        let mut bytes = documents[random.below(documents.len())].replace("default", "défaut").into_bytes();
        for _ in 0..=random.below(3) {
            mutate(&mut bytes, &mut random);
        }
        let read = read(&format!(
            "{}\n---\nkind: Namespace\nmetadata: {{name: last}}",
            String::from_utf8_lossy(&bytes)
        ));
        let (all, text) = (&read.all, &read.text);
        for span in all.origins.iter().filter_map(|place| place.span) {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} in {text:?}");
        }
        assert!(
            all.findings
                .iter()
                .flat_map(|finding| &finding.origins)
                .all(|&origin| all.origins.get(origin).is_some())
        );
        assert_eq!(all.namespaces.last().map(|meta| &all.symbols[meta.name]), Some("last"), "{text:?}");
    }
}
