//! `dryfit.toml`.

use std::fs;

use crate::{Folder, POOL, WEB, root, warned, working};

#[test]
fn defaults_are_found_above_and_flags_win() {
    let config = b"region = 'eu-west-1'\nnamespace = 'team'\nkarpenter-version = 'v1.0.2'";
    let bare = working().replace(", namespace: shop", "");
    let folder = Folder::with(&[
        ("dryfit.toml", config),
        ("other.toml", b"region = 'eu-north-1'"),
        ("apps/web.yaml", bare.as_bytes()),
    ]);
    let seen = |flags: &str| {
        let plan = folder.run_in("apps", &format!("plan web.yaml -o json {flags}")).json();
        [&plan["region"], &plan["workloads"][0]["id"], &plan["karpenterVersion"]]
            .map(|it| it.as_str().unwrap())
            .join(" ")
    };
    assert_eq!(seen(""), "eu-west-1 team/web v1.0.2");
    assert_eq!(seen("--region us-west-2 -n shop"), "us-west-2 shop/web v1.0.2");
    assert_eq!(seen("--no-config"), "us-east-1 default/web v1.14.1");
    assert_eq!(seen("--config ../other.toml"), "eu-north-1 default/web v1.14.1");
    assert!(folder.run_in("apps", "plan web.yaml").stdout.contains("defaults from ../dryfit.toml"));

    fs::create_dir(folder.path("apps/.git")).unwrap();
    assert_eq!(seen(""), "us-east-1 default/web v1.14.1", "the search ends at a repository's root");
}

#[test]
fn a_flag_can_take_back_a_denial() {
    let folder = Folder::with(&[("dryfit.toml", b"deny = 'warnings'")]);
    assert_eq!(folder.run("plan", &warned()).status, 1);
    assert_eq!(folder.run("plan --deny errors", &warned()).status, 0);
    let folder = Folder::with(&[("dryfit.toml", b"deny = 'warnings'\nallow = ['duplicate-key']")]);
    assert_eq!(folder.run("plan --allow assumptions", &warned()).status, 0);
}

#[test]
fn a_region_flag_wins_over_the_default_catalog() {
    let snapshot = fs::read(root().join("catalog-snapshots/eu-north-1.txt")).unwrap();
    let folder = Folder::with(&[("dryfit.toml", b"catalog = 'own.txt'"), ("own.txt", &snapshot)]);
    assert_eq!(folder.run("plan -o json", &working()).json()["region"], "eu-north-1");
    assert_eq!(folder.run("plan -o json --region us-west-2", &working()).json()["region"], "us-west-2");
}

#[test]
fn base_files_are_always_read_and_only_once() {
    let folder = Folder::with(&[
        ("dryfit.toml", b"base = ['platform']"),
        ("platform/pool.yaml", POOL.as_bytes()),
        ("apps/web.yaml", WEB.as_bytes()),
    ]);
    for inputs in ["web.yaml", ".."] {
        let run = folder.run_in("apps", &format!("plan {inputs} -o json --deny warnings"));
        assert_eq!((run.status, &run.json()["nodes"][0]["nodePool"]), (0, &"general".into()), "{run:?}");
    }
    folder.run("plan", "").assert_refused(&["Nothing to plan", "<stdin>"]);
}

#[test]
fn a_mistake_in_the_file_is_named() {
    for (config, words) in [
        ("region = 'us-west-2'\nnamespce = 'a'", ["dryfit.toml:2:", "namespce"]),
        ("deny = 'notes'", ["dryfit.toml:1:", "warnings"]),
        ("allow = ['tiant']", ["dryfit.toml", "taint"]),
        ("base = ['platform']", ["dryfit.toml", "platform"]),
    ] {
        Folder::with(&[("dryfit.toml", config.as_bytes())]).run("plan", &working()).assert_refused(&words);
    }
    Folder::with(&[]).run("plan --config absent.toml", &working()).assert_refused(&["absent.toml"]);
}
