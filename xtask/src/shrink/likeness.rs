//! Names a module's functions so that, once sorted by name, each follows those that it is most like.
//! gzip only finds what repeats within 32 KB. No code is touched.

use std::collections::BTreeSet;

use anyhow::Result;
use wasm_encoder::{Module, NameMap, NameSection, RawSection};
use wasmparser::{Parser, Payload, TypeRef};

/// Functions are compared by their runs of this many bytes.
const RUN: usize = 6;
/// A run in more functions than this is always within reach.
const COMMON: usize = 150;
/// What is left of a likeness after each further function.
const DECAY: f32 = 0.92;

pub fn rename(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut module, mut imported, mut bodies) = (Module::new(), 0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        match &payload {
            Payload::ImportSection(imports) => {
                for import in imports.clone().into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
        if let Some((id, range)) = payload.as_section() {
            module.section(&RawSection { id, data: &wasm[range] });
        }
    }
    let (mut names, mut section) = (NameMap::new(), NameSection::new());
    for (index, place) in (imported..).zip(places(&bodies)) {
        names.append(index, &format!("f{place:06}"));
    }
    section.functions(&names);
    module.section(&section);
    Ok(module.finish())
}

/// Each body's place. The next is always the one that shares most with those just before.
fn places(bodies: &[&[u8]]) -> Vec<usize> {
    let mut runs: Vec<(u64, usize)> = Vec::new();
    for (index, body) in bodies.iter().enumerate() {
        let number = |run: &[u8]| run.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        runs.extend(body.windows(RUN).map(|run| (number(run), index)));
    }
    runs.sort_unstable();
    runs.dedup();
    let mut shared = vec![Vec::new(); bodies.len()];
    for holders in runs.chunk_by(|a, b| a.0 == b.0).filter(|it| (2..COMMON).contains(&it.len())) {
        holders.iter().for_each(|&(_, index)| shared[index].push(holders));
    }

    let (mut places, mut scores) = (vec![0; bodies.len()], vec![0.0f32; bodies.len()]);
    let (mut left, mut near): (BTreeSet<usize>, Vec<usize>) = ((0..bodies.len()).collect(), Vec::new());
    for place in 0..bodies.len() {
        let share = |index: &usize| scores[*index] / (bodies[*index].len() + 20) as f32;
        let best = near.iter().max_by(|a, b| share(a).total_cmp(&share(b)));
        let next = *best.or(left.first()).expect("one is left for each place");
        left.remove(&next);
        places[next] = place;
        near.retain(|&index| {
            scores[index] = if index == next || scores[index] < 0.5 { 0.0 } else { scores[index] * DECAY };
            scores[index] > 0.0
        });
        for &(_, index) in shared[next].iter().copied().flatten().filter(|it| left.contains(&it.1)) {
            near.extend((scores[index] == 0.0).then_some(index));
            scores[index] += 1.0;
        }
    }
    places
}

#[cfg(test)]
mod tests {
    #[test]
    fn like_functions_end_up_side_by_side() {
        let bodies: [&[u8]; 5] = [b"one two three", b"red and green", b"", b"one two four", b"red and blue"];
        assert_eq!(super::places(&bodies), [0, 2, 4, 1, 3]);
    }
}
