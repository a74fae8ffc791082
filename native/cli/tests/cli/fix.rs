//! `dryfit fix`.

use std::fs;
use std::process::{Command, Stdio};

use crate::{Folder, POOL, Run, WEB, misspelt, piped, working};

/// A byte-order mark, CRLF, a comment beyond ASCII and no last line break.
fn awkward(text: &str) -> String {
    format!("\u{feff}# café\n{}", text.replace("]}\n---", "]}  # why\n---").trim_end()).replace('\n', "\r\n")
}

/// Its only fix is to allow a zone, which assumes a subnet there.
fn in_another_zone() -> String {
    let zone = "        - {key: topology.kubernetes.io/zone, operator: In, values: [us-west-2a]}";
    let volume = "
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: data}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [us-west-2b]}]
---
apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  containers: [{name: main}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
";
    format!("{POOL}{zone}\n---{volume}")
}

#[test]
fn the_result_differs_only_by_the_fix() {
    let run = piped("fix", &awkward(&misspelt()));
    assert_eq!((run.status, &run.stdout), (0, &awkward(&working())), "{}", run.stderr);
    assert!(run.stderr.contains("on-demand") && run.stderr.contains("All 3 pods"), "{}", run.stderr);
}

#[test]
fn each_fix_is_told_at_its_line_of_the_input() {
    // The first fix takes a line away from above the second.
    let input = working().replace("[on-demand]}\n", "[on-demand]}\n  weight: 0\n").replace("1Gi", "512m");
    let run = piped("fix", &input);
    assert_eq!(run.stdout.lines().count() + 1, input.lines().count(), "{run:?}");
    let line = 1 + input.lines().position(|line| line.contains("512m")).unwrap();
    assert!(run.stderr.contains(&format!("at <stdin>:{line}\n")), "{}", run.stderr);
}

#[test]
fn input_with_no_fix_comes_back_whole() {
    let run = piped("fix", &working());
    assert_eq!((run.status, run.stdout), (0, working()));
    let hopeless = working().replace("replicas: 3", "replicas: many") + "---\n" + WEB;
    let run = piped("fix", &hopeless);
    assert_eq!((run.status, run.stdout), (1, hopeless));
}

#[test]
fn several_files_print_as_one_stream() {
    let pod = br#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job"}, "spec": {"containers": [{"name": "main"}]}}"#;
    let folder = Folder::with(&[
        ("a.json", pod),
        ("b.yaml", awkward(&POOL.replace("on-demand", "ondemand")).as_bytes()),
        ("c.yaml", format!("%YAML 1.2\n---\n{WEB}").as_bytes()),
    ]);
    let stream = folder.run("fix .", "").stdout;
    assert!(!stream.contains('\u{feff}'));
    let run = piped("plan -o json --deny warnings", &stream);
    assert_eq!((run.status, &run.json()["summary"]["scheduled"]), (0, &4.into()), "{stream}");
    assert_eq!(run.json()["pools"][0]["name"], "general");
}

#[test]
fn git_applies_the_diff() {
    let awkward_pool = |text: &str| awkward(text).replace("café", "a\r# b");
    for name in ["apps/pool.yaml", "my pool.yaml", "é\"#1\n.yaml"] {
        let broken = awkward_pool(&POOL.replace("on-demand", "ondemand"));
        let folder = Folder::with(&[(name, broken.as_bytes()), ("web.yaml", WEB.as_bytes())]);
        let diff = folder.run("fix . --diff", "").stdout;
        assert_eq!(folder.read(name), broken);
        let mut git = Command::new("git");
        git.arg("apply").current_dir(folder.path("")).stdin(Stdio::piped()).stderr(Stdio::piped());
        let applied = Run::of(&mut git, &diff);
        assert_eq!((applied.status, folder.read(name)), (0, awkward_pool(POOL)), "{diff}{}", applied.stderr);
    }
}

#[test]
fn only_write_leaves_out_a_fix_that_assumes_something() {
    let input = in_another_zone();
    let folder = Folder::with(&[("db.yaml", input.as_bytes())]);
    let printed = folder.run("fix db.yaml", "");
    assert!(printed.status == 0 && printed.stderr.contains("assumes: "), "{printed:?}");
    assert!(folder.run("fix db.yaml --diff", "").stdout.contains("us-west-2a, us-west-2b"));

    let careful = folder.run("fix db.yaml --write", "");
    assert_eq!((careful.status, folder.read("db.yaml")), (1, input));
    assert!(careful.stderr.contains("--assume"), "{careful:?}");
    let bold = folder.run("fix db.yaml --write --assume", "");
    assert_eq!((bold.status, bold.stdout.as_str(), folder.read("db.yaml")), (0, "", printed.stdout));
}

#[cfg(unix)]
#[test]
fn write_follows_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder =
        Folder::with(&[("real/all.yaml", awkward(&misspelt()).as_bytes()), ("other.yaml", b"# none")]);
    let metadata = |name| fs::symlink_metadata(folder.path(name)).unwrap();
    fs::set_permissions(folder.path("real/all.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real/all.yaml", folder.path("link.yaml")).unwrap();
    let untouched = metadata("other.yaml").ino();

    assert_eq!(folder.run("fix link.yaml other.yaml --write", "").status, 0);
    assert_eq!(folder.read("real/all.yaml"), awkward(&working()));
    assert!(metadata("link.yaml").is_symlink());
    assert_eq!((metadata("real/all.yaml").mode() & 0o777, metadata("other.yaml").ino()), (0o640, untouched));
    assert_eq!(fs::read_dir(folder.path("real")).unwrap().count(), 1);
}

#[test]
fn write_refuses_what_it_cannot_replace() {
    for args in ["fix --write", "fix - --write"] {
        piped(args, &misspelt()).assert_refused(&["--write", "standard input"]);
    }
    let folder = Folder::with(&[("all.yaml", misspelt().as_bytes())]);
    let mut permissions = fs::metadata(folder.path("all.yaml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("all.yaml"), permissions).unwrap();
    folder.run("fix all.yaml --write", "").assert_refused(&["all.yaml", "read-only"]);
    assert_eq!(folder.read("all.yaml"), misspelt());
}

#[test]
fn a_base_file_is_changed_only_if_it_is_named() {
    let pool = POOL.replace("on-demand", "ondemand");
    let folder = Folder::with(&[
        ("dryfit.toml", b"base = ['pool.yaml']"),
        ("pool.yaml", pool.as_bytes()),
        ("web.yaml", WEB.as_bytes()),
    ]);
    assert_eq!(folder.run("fix web.yaml", "").stdout, WEB);
    let run = folder.run("fix web.yaml --write", "");
    assert_eq!((run.status, folder.read("pool.yaml")), (1, pool));
    assert!(run.stderr.contains("base file pool.yaml"), "{run:?}");
    assert_eq!(folder.run("fix web.yaml pool.yaml --write", "").status, 0);
    assert_eq!(folder.read("pool.yaml"), POOL);
}
