//! Files, folders and standard input, and the exit status.

use crate::{Folder, POOL, WEB, dryfit, items, piped, stuck, working};

#[test]
fn placed_pods_exit_with_0() {
    for command in ["plan", "plan -", "explain"] {
        let run = piped(&format!("{command} -o json"), &working());
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{command}");
        assert_eq!(run.json()["summary"]["scheduled"], 3);
    }
}

#[test]
fn pending_pods_exit_with_1_and_still_give_json() {
    for command in ["plan", "explain"] {
        let run = piped(&format!("{command} -o json"), &stuck());
        assert_eq!((run.status, run.stderr.as_str()), (1, ""), "{command}");
        assert_eq!(run.json()["summary"]["pending"], 3);
    }
    assert_eq!(piped("types -", &stuck()).status, 0, "types is not about pods");
}

#[test]
fn files_and_standard_input_are_one_input() {
    let folder = Folder::with(&[("pool.yaml", POOL.as_bytes())]);
    let plan = folder.run("plan pool.yaml - -o json", WEB).json();
    assert_eq!(plan["nodes"][0]["nodePool"], "general");
    assert_eq!(plan["workloads"][0]["location"]["file"], "<stdin>");
}

#[test]
fn a_folder_gives_its_yaml_and_json_once() {
    let pod = br#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job"}, "spec": {"containers": [{"name": "main"}]}}"#;
    let folder = Folder::with(&[
        ("pool.yml", POOL.as_bytes()),
        ("apps/shop/web.YAML", WEB.as_bytes()),
        ("apps/pod.json", pod),
        ("apps/logo.png", b"\x89PNG"),
        (".git/broken.yaml", b"a: ["),
    ]);
    let (once, twice) = (folder.run("plan . -o json", ""), folder.run("plan . apps pool.yml -o json", ""));
    assert_eq!(once.status, 0, "{once:?}");
    assert_eq!(once.json()["summary"]["scheduled"], 4);
    assert_eq!(once.json()["pools"][0]["name"], "general");
    assert_eq!(twice.stdout, once.stdout);
}

#[test]
fn types_without_input_leaves_standard_input_alone() {
    let all = piped("types --region eu-north-1 -o json", POOL).json();
    let allowed = piped("types - --region eu-north-1 -o json", POOL).json();
    let names = |list| items(list).iter().map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>();
    assert!(names(&all["types"]).contains(&"t3.large"));
    assert_eq!(
        names(&allowed["types"]),
        ["c5.2xlarge", "c5.large", "c5.xlarge", "m5.2xlarge", "m5.large", "m5.xlarge"]
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    for format in ["text", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = dryfit("types -o").arg(format).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{format}");
    }
}
