//! Tests of the `dryfit` binary, as a user runs it.

mod accuracy;
mod bad_input;
mod cases;
mod config;
mod consolidate;
mod diff;
mod fix;
mod flags;
mod formats;
mod inputs;
mod limits;
mod pasting;
mod secrets;
mod terminal;
mod text;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const POOL: &str = include_str!("pool.yaml");
const WEB: &str = include_str!("web.yaml");

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The binary, with the words of `args` and without the variables that change its output.
fn dryfit(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dryfit"));
    command.args(args.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    for name in ["COLUMNS", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(name);
    }
    command
}

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(command: &mut Command, stdin: &str) -> Self {
        let mut child = command.spawn().unwrap();
        // A wrong call exits without reading.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Exit status 2, no report, and each of `words` on standard error.
    #[track_caller]
    fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        words.iter().for_each(|word| assert!(self.stderr.contains(word), "no {word:?} in {}", self.stderr));
    }
}

fn piped(args: &str, stdin: &str) -> Run {
    Run::of(&mut dryfit(args), stdin)
}

/// The pool and the Deployment, as one text.
fn working() -> String {
    format!("{POOL}---\n{WEB}")
}

/// As [`working`], with pods that no type of the pool can hold.
fn stuck() -> String {
    working().replace("cpu: 500m", "cpu: 40")
}

/// As [`working`], with a slip whose fix assumes nothing.
fn misspelt() -> String {
    working().replace("on-demand", "ondemand")
}

/// As [`working`], with a warning whose code is `duplicate-key`.
fn warned() -> String {
    working().replace("  replicas: 3\n", "  replicas: 3\n  replicas: 3\n")
}

/// As [`working`], with a spread that one node in a third zone would block.
fn exposed() -> String {
    let zones =
        "        - {key: topology.kubernetes.io/zone, operator: In, values: [us-west-2a, us-west-2b]}";
    let spread = "      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
";
    format!("{POOL}{zones}\n---\n{WEB}{spread}")
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// A temporary folder to run in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run_in(&self, folder: &str, args: &str) -> Run {
        Run::of(dryfit(args).current_dir(self.path(folder)), "")
    }

    fn run(&self, args: &str, stdin: &str) -> Run {
        Run::of(dryfit(args).current_dir(self.0.path()), stdin)
    }
}
