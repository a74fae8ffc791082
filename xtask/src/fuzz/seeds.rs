//! What a target starts from: the inputs of the tests, and the words of the code under test.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use dryfit_engine::Catalog;

use super::Target;
use crate::shell;

/// libFuzzer takes no longer word.
const LONGEST_WORD: usize = 64;

/// Writes `seeds/` and the dictionary `words` into `folder`.
pub fn write(target: Target, folder: &Path) -> Result<()> {
    let seeds = folder.join("seeds");
    fs::create_dir_all(&seeds)?;
    for (index, seed) in inputs(target)?.iter().enumerate() {
        fs::write(seeds.join(index.to_string()), seed)?;
    }
    let code: &[&str] = match target {
        Target::Quantities => &["engine/src/base/quantity.rs"],
        Target::Snapshot => &["engine/src/catalog/snapshot.rs", "engine/src/catalog/snapshot"],
        Target::Logs => &["engine/src/logs"],
        Target::Templates => &["engine/src/paste", "engine/src/yaml"],
        Target::Reader => &["engine/src/manifest", "engine/src/paste"],
        Target::Lists => &["engine/src/yaml"],
    };
    let words = texts(code)?.into_iter().filter(|it| (1..=LONGEST_WORD).contains(&it.len()));
    let entry = |word: String| word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    Ok(fs::write(folder.join("words"), words.map(|it| format!("\"{}\"\n", entry(it))).collect::<String>())?)
}

fn inputs(target: Target) -> Result<BTreeSet<String>> {
    const PASTES: [&str; 3] =
        ["tests/cases", "engine/src/paste/tests.rs", "engine/tests/behaviour/pastes.rs"];
    match target {
        Target::Quantities => texts(&["engine/src/base/quantity.rs"]),
        Target::Snapshot => small_snapshots(),
        Target::Logs => texts(&["tests/cases", "engine/tests/behaviour"]),
        Target::Templates => texts(&[&PASTES[..], &["engine/tests/diagnosis/pasting"]].concat()),
        Target::Reader => texts(&[&PASTES[..], &["engine/tests", "engine/src/manifest/tests"]].concat()),
        Target::Lists => {
            let objects = texts(&["xtask/src/bench/dump", "engine/src/yaml"])?;
            let item = |it: &String| format!("- {}", it.trim_start_matches("- ").replace('\n', "\n  "));
            Ok(objects.iter().map(item).chain(objects.iter().cloned()).collect())
        }
    }
}

/// A few types at a time, since a whole region is slow to mutate.
fn small_snapshots() -> Result<BTreeSet<String>> {
    let whole = Catalog::parse(&fs::read_to_string(shell::root().join("catalog-snapshots/us-west-2.txt"))?)?;
    let part = |types: &[_]| Catalog { types: types.into(), ..whole.clone() }.to_string();
    Ok(whole.types.chunks(2).step_by(10).map(part).collect())
}

/// Each YAML file at or under the paths, and each string literal of the Rust files there.
fn texts(paths: &[&str]) -> Result<BTreeSet<String>> {
    let mut pending: Vec<_> = paths.iter().map(|it| shell::root().join(it)).collect();
    let mut texts = BTreeSet::new();
    while let Some(path) = pending.pop() {
        let read = || fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()));
        match path.extension().and_then(|it| it.to_str()) {
            Some("rs") => texts.extend(literals(&read()?)),
            Some("yaml") => texts.extend([read()?]),
            _ if path.is_dir() => pending.extend(fs::read_dir(&path)?.flatten().map(|it| it.path())),
            _ => {}
        }
    }
    Ok(texts)
}

/// Roughly: a literal that is cut wrongly is only a worse seed.
fn literals(code: &str) -> Vec<String> {
    let mut literals = Vec::new();
    for (index, part) in code.split("r#\"").enumerate() {
        let (raw, rest) = part.split_once("\"#").filter(|_| index > 0).unwrap_or(("", part));
        literals.push(raw.into());
        let rest = rest.replace("'\"'", "").replace("\\\\", "\u{1}").replace("\\\"", "\u{2}");
        let escapes = [("\\n", "\n"), ("\\r", "\r"), ("\\t", "\t"), ("\u{1}", "\\"), ("\u{2}", "\"")];
        let unescaped =
            |text: &str| escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
        literals.extend(rest.split('"').skip(1).step_by(2).map(unescaped));
    }
    literals
}
