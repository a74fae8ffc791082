//! `docs/findings/` is what the registry of codes and the demos in `docs/demos/` say.
//! `cargo xtask docs` sets `DRYFIT_WRITE_DOCS`, which makes it so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use dryfit_engine::codes::{self, Code};

use crate::{example, in_repository, stems};

const HEADER: &str = "<!-- Made by `cargo xtask docs` from engine/src/codes/ and docs/demos/. -->\n\n";

fn index() -> String {
    let mut text = format!(
        "{HEADER}# Findings\n\nEach finding has a stable code and a severity. An **error** is a pod that stays \
         Pending, or an object that is refused or skipped. A **warning** is input that works, but probably not as \
         meant. A **note** is an assumption or an explanation.\n"
    );
    for (heading, codes) in codes::GROUPS {
        text += &format!("\n## {heading}\n\n| Code | Meaning |\n|---|---|\n");
        text.extend(codes.iter().map(|it| format!("| [`{0}`]({0}.md) | {1} |\n", it.code, it.summary)));
    }
    text
}

fn page(code: &Code, example: &str) -> String {
    let text = code.text();
    let (opening, sections) = text.split_at(text.find("\n## ").unwrap_or(text.len()));
    let Code { code, summary, .. } = code;
    format!("{HEADER}# `{code}`\n\n{summary}\n\n{opening}\n{example}{sections}\n[All findings](README.md)\n")
}

#[test]
fn the_pages_are_current_and_each_has_a_demo() {
    let (mut pages, mut faults) = (BTreeMap::from([("README".to_string(), index())]), Vec::new());
    for code in codes::all() {
        let example = example::section(code.code).map_err(|fault| faults.push(fault)).unwrap_or_default();
        pages.insert(code.code.into(), page(code, &example));
    }
    let file = |name: &str| in_repository(&format!("docs/findings/{name}.md"));
    if std::env::var_os("DRYFIT_WRITE_DOCS").is_some() {
        stems("docs/findings", ".md").iter().for_each(|name| fs::remove_file(file(name)).unwrap());
        pages.iter().for_each(|(name, page)| fs::write(file(name), page).unwrap());
    }
    assert!(faults.is_empty(), "each code needs a small input that gives it: {faults:#?}");
    let names: BTreeSet<String> =
        stems("docs/findings", ".md").into_iter().chain(pages.keys().cloned()).collect();
    let stale: Vec<&String> = names
        .iter()
        .filter(|&name| fs::read_to_string(file(name)).ok().as_ref() != pages.get(name))
        .collect();
    assert!(stale.is_empty(), "run `cargo xtask docs`; missing, stale or orphaned: {stale:?}");
}

#[test]
fn each_demo_is_named_after_a_code() {
    for name in stems("docs/demos", ".yaml") {
        assert!(codes::find(&name).is_some(), "docs/demos/{name}.yaml has no code");
    }
}

#[test]
fn each_code_is_listed_once_with_a_one_line_summary() {
    let mut seen = BTreeSet::new();
    for it in codes::all() {
        assert!(seen.insert(it.code), "{} is listed twice", it.code);
        assert!(it.code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'), "{}", it.code);
        assert!(it.summary.ends_with('.') && !it.summary.contains('|'), "{}: {}", it.code, it.summary);
    }
}
