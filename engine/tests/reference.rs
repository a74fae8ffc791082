//! `docs/findings/` is what the registry of codes says. `cargo xtask docs` sets `DRYFIT_WRITE_DOCS`,
//! which makes it so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use dryfit_engine::codes;

const HEADER: &str = "<!-- Made by `cargo xtask docs` from engine/src/codes/. -->\n\n";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/findings")
}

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

/// By file name.
fn pages() -> BTreeMap<String, String> {
    let pages = codes::all().map(|it| {
        let page = format!(
            "{HEADER}# `{}`\n\n{}\n\n{}\n[All findings](README.md)\n",
            it.code,
            it.summary,
            it.text()
        );
        (format!("{}.md", it.code), page)
    });
    pages.chain([("README.md".into(), index())]).collect()
}

fn files() -> BTreeSet<String> {
    let names =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md")).collect()
}

#[test]
fn the_pages_are_current() {
    let pages = pages();
    if std::env::var_os("DRYFIT_WRITE_DOCS").is_some() {
        fs::create_dir_all(folder()).unwrap();
        files().iter().for_each(|name| fs::remove_file(folder().join(name)).unwrap());
        pages.iter().for_each(|(name, page)| fs::write(folder().join(name), page).unwrap());
    }
    let names: BTreeSet<String> = files().into_iter().chain(pages.keys().cloned()).collect();
    let stale: Vec<&String> = names
        .iter()
        .filter(|&name| fs::read_to_string(folder().join(name)).ok().as_ref() != pages.get(name))
        .collect();
    assert!(stale.is_empty(), "run `cargo xtask docs`; missing, stale or orphaned: {stale:?}");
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
