//! Input past a limit is refused. `cargo xtask bench` measures how soon.

use std::fs::{self, File};

use crate::{Folder, POOL, WEB, items, piped};

#[test]
fn files_that_are_too_large_together_are_refused_unread() {
    let folder = Folder::with(&[]);
    // They are sparse, so they take no room.
    for name in ["a.yaml", "b.yaml"] {
        File::create(folder.path(name)).unwrap().set_len(1100 << 20).unwrap();
    }
    folder.run("plan a.yaml b.yaml", "").assert_refused(&["2200 MiB", "2048 MiB"]);
}

#[test]
fn too_many_objects_are_refused() {
    piped("plan", &"a\n---\n".repeat(1_000_001)).assert_refused(&["input-too-large", "1000000"]);
    piped("plan", &format!("items:\n{}", "- metadata:\n".repeat(1_000_001)))
        .assert_refused(&["input-too-large"]);
}

#[test]
fn too_many_objects_are_refused_before_any_file_is_loaded() {
    let (folder, half) = (Folder::with(&[]), "metadata: {name: a}\n".repeat(500_001));
    // Loading the first would fail otherwise.
    fs::write(folder.path("a.yaml"), [b"\xff", half.as_bytes()].concat()).unwrap();
    fs::write(folder.path("b.yaml"), half).unwrap();
    folder.run("plan a.yaml b.yaml", "").assert_refused(&["1000000 objects"]);
}

#[test]
fn too_many_replicas_in_all_are_refused_once() {
    let web = |name: &str| WEB.replace("name: web", name).replace("replicas: 3", "replicas: 200000");
    let run =
        piped("plan -o json", &[POOL.into(), web("name: a"), web("name: b"), web("name: c")].join("---\n"));
    let plan = run.json();
    let errors: Vec<_> = items(&plan["findings"]).iter().filter(|it| it["severity"] == "error").collect();
    assert_eq!((run.status, errors.len(), &plan["summary"]["pods"]), (1, 1, &0.into()));
    assert!(errors[0]["message"].as_str().unwrap().contains("600000"), "{errors:?}");
}
