//! Files as saved, source folders and values for placeholders.

use std::fs;

use super::{Folder, POOL, WEB, misspelt, piped, working};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

#[test]
fn utf16_is_read_and_a_fix_writes_it_back() {
    let orders = [u16::to_le_bytes, u16::to_be_bytes];
    // With the mark, and without.
    for (bytes, start) in orders.into_iter().flat_map(|it| [(it, 0), (it, 2)]) {
        let folder = Folder::with(&[("all.yaml", &utf16(&misspelt(), bytes)[start..])]);
        assert_eq!(folder.run("fix --write all.yaml", "").status, 0);
        assert_eq!(fs::read(folder.path("all.yaml")).unwrap(), utf16(&working(), bytes)[start..]);
    }
}

#[test]
fn windows_1252_is_read_and_a_fix_writes_it_back() {
    let saved = |text: String| [&b"# caf\xe9 \x96 5 \x80\n"[..], text.as_bytes()].concat();
    let folder = Folder::with(&[("all.yaml", &saved(misspelt()))]);
    assert!(folder.run("fix all.yaml", "").stdout.starts_with("# café – 5 €\n"));
    assert_eq!(folder.run("fix --write all.yaml", "").status, 0);
    assert_eq!(fs::read(folder.path("all.yaml")).unwrap(), saved(working()));
}

#[test]
fn a_source_folder_is_refused_with_the_command_that_renders_it() {
    let folder = Folder::with(&[
        ("my chart/Chart.yaml", b"apiVersion: v2\nname: web\n"),
        ("my chart/templates/web.yaml", WEB.as_bytes()),
        ("deploy/prod/kustomization.yml", b"resources: [pool.yaml]\n"),
        ("deploy/prod/pool.yaml", POOL.as_bytes()),
    ]);
    folder.run("plan .", "").assert_refused(&["helm template './my chart' | dryfit plan"]);
    folder.run("plan deploy", "").assert_refused(&["kubectl kustomize deploy/prod | dryfit plan"]);
    folder.run("plan deploy/prod/kustomization.yml", "").assert_refused(&["kubectl kustomize deploy/prod |"]);
    assert_eq!(folder.run("plan deploy/prod/pool.yaml", "").status, 0);
}

#[test]
fn a_flag_fills_a_placeholder_and_wins_over_the_defaults() {
    let template = working().replace("replicas: 3", "replicas: ${COUNT}");
    let pods = |run: super::Run| run.json()["summary"]["pods"].as_u64();
    assert_eq!(pods(piped("plan -o json", &template)), Some(1));
    let folder = Folder::with(&[("dryfit.toml", b"[set]\nCOUNT = 4\n")]);
    assert_eq!(pods(folder.run("plan -o json", &template)), Some(4));
    assert_eq!(pods(folder.run("plan -o json --set COUNT=5", &template)), Some(5));
    piped("plan --set COUNT", &template).assert_refused(&["CLUSTER=prod"]);
}

#[test]
fn a_disagreement_with_a_log_is_in_the_first_line() {
    let run =
        piped("plan", &format!("{}\nFailed to schedule pod, did not tolerate a=b:NoSchedule\n", working()));
    assert!(run.stdout.lines().next().unwrap().contains("but a log or an event shows a failure"), "{run:?}");
}
