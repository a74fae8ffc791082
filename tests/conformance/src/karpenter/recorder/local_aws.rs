//! The local AWS of `tests/aws`, as a child process.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use ureq::Agent;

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
        let mut reply =
            self.agent.put(format!("{}/_local/account", self.endpoint)).send(settings.to_string())?;
        let message = reply.body_mut().read_to_string()?;
        ensure!(reply.status().is_success(), "the local AWS refuses the Scenario: {message}");
        Ok(())
    }

    /// The CreateFleet calls since this was last asked.
    pub fn take_fleets(&self) -> Result<Vec<Value>> {
        let mut reply = self.agent.get(format!("{}/_local/fleets", self.endpoint)).call()?;
        Ok(serde_json::from_slice(&reply.body_mut().read_to_vec()?)?)
    }
}
