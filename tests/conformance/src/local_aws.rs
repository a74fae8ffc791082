//! The local AWS of `tests/aws`, as a child process.

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;

/// It ends when this is dropped, since its standard input then closes.
pub struct LocalAws {
    pub endpoint: String,
    agent: Agent,
    _process: Child,
}

impl LocalAws {
    pub fn start(python: &Path, snapshots: &Path, region: &str) -> Result<Self> {
        let mut command = Command::new(python);
        command.args(["-m", "local_aws", "--region", region]).arg(snapshots);
        command.env("PYTHONPATH", Path::new(env!("CARGO_MANIFEST_DIR")).join("../aws"));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("starting Python")?;
        let mut endpoint = String::new();
        BufReader::new(process.stdout.take().context("reading Python's output")?).read_line(&mut endpoint)?;
        ensure!(endpoint.starts_with("http://127.0.0.1:"), "the local AWS did not start");
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
        Ok(Self { endpoint: endpoint.trim().into(), agent, _process: process })
    }

    pub fn open_account(&self, settings: &Value) -> Result<()> {
        self.send("PUT", "account", settings).map(drop)
    }

    /// The CreateFleet calls since this was last asked.
    pub fn take_fleets(&self) -> Result<Vec<Value>> {
        self.get("fleets")
    }

    /// A list under `/_local/`, such as `instances` or `calls?since=10`.
    pub fn get(&self, path: &str) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.send("GET", path, &Value::Null)?)?)
    }

    /// Any request under `/_local/`; `tests/aws/README.md` lists them.
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        let url = format!("{}/_local/{}", self.endpoint, path.trim_start_matches("/_local/"));
        let request = Request::builder().method(method).uri(url);
        let mut reply = match body {
            Value::Null => self.agent.run(request.body(())?)?,
            body => self.agent.run(request.body(body.to_string())?)?,
        };
        let text = reply.body_mut().with_config().limit(u64::MAX).read_to_string()?;
        ensure!(reply.status().is_success(), "the local AWS refuses {method} {path}: {text}");
        Ok(serde_json::from_str(&text)?)
    }
}

/// A Python with `tests/aws/requirements.txt`: `DRYFIT_AWS_PYTHON`, or the one that `cargo xtask test`
/// installs. Without one this says so and gives none, or under `CI` fails.
pub fn python() -> Option<PathBuf> {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/local-aws/bin/python");
    let found =
        env::var_os("DRYFIT_AWS_PYTHON").map(PathBuf::from).or(installed.exists().then_some(installed));
    if found.is_none() {
        let lack = "the local AWS has no Python: run `cargo xtask test`, or set DRYFIT_AWS_PYTHON";
        assert!(env::var_os("CI").is_none(), "{lack}");
        // The test harness would swallow `eprintln!`.
        let _ = writeln!(io::stderr(), "skipped: {lack}");
    }
    found
}
