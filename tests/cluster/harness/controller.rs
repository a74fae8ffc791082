//! The controller's process, started as the chart's Deployment would start it.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use dryfit_conformance::control_plane::{ControlPlane, Process, reference};
use serde_json::Value;

use super::chart::{NAME, NAMESPACE};
use super::{Json, wait_for};

pub const PLAYGROUND_PAGE: &str = "<title>The playground</title>";

/// Dropping it kills the process.
pub struct Controller {
    process: Process,
    /// The Deployment's.
    container: Value,
    pub pod: String,
}

/// `DRYFIT_CONTROLLER` names another build, for the benchmark.
pub fn binary() -> PathBuf {
    env::var_os("DRYFIT_CONTROLLER").map_or(env!("CARGO_BIN_EXE_dryfit-controller").into(), PathBuf::from)
}

impl Controller {
    /// `settings` win over the chart's.
    pub fn start(
        plane: &ControlPlane,
        pod: &str,
        aws_endpoint: &str,
        region: &str,
        settings: &BTreeMap<&str, &str>,
    ) -> Result<Self> {
        let deployment = plane.client().get(&reference("apps/v1", "Deployment", NAMESPACE, NAME))?;
        let spec = deployment.context("the chart is not installed")?["spec"]["template"]["spec"].take();
        let container = spec["containers"][0].clone();
        let mut command = Command::new(binary());
        command.env_clear().args(container["args"].items().iter().map(Json::text));
        // What EKS gives a pod.
        command.env("KUBECONFIG", plane.kubeconfig_of(NAMESPACE, spec["serviceAccountName"].text())?);
        command
            .env("AWS_REGION", region)
            .env("AWS_ACCESS_KEY_ID", "local")
            .env("AWS_SECRET_ACCESS_KEY", "local");
        for variable in container["env"].items() {
            let value =
                match (variable["name"].text(), variable["valueFrom"]["fieldRef"]["fieldPath"].as_str()) {
                    ("PLAYGROUND_DIR", _) => playground(plane)?,
                    (_, None) => variable["value"].text().into(),
                    (_, Some("metadata.name")) => pod.into(),
                    (name, Some(path)) => bail!("{name} is from {path}, which the tests do not know"),
                };
            command.env(variable["name"].text(), value);
        }
        command.envs(settings);
        // All that differs from a pod: it stays on loopback, and shares that with other replicas.
        command.env("AWS_ENDPOINT_URL", aws_endpoint).env("AWS_EC2_METADATA_DISABLED", "true");
        command.env("BIND_ADDRESS", "127.0.0.1");
        command.envs(["METRICS_PORT", "HEALTH_PROBE_PORT", "PLAYGROUND_PORT"].map(|name| (name, "0")));
        Ok(Self { process: Process::start(pod, &mut command, plane.folder())?, container, pod: pod.into() })
    }

    /// By the Deployment's own probes.
    pub fn wait_until_ready(&mut self) -> Result<()> {
        for probe in ["livenessProbe", "readinessProbe"] {
            let request = self.container[probe]["httpGet"].clone();
            let address = self.address(request["port"].text())?;
            wait_for(probe, || {
                self.process.ensure_running()?;
                Ok((get(&address, &address, request["path"].text())?.0 == 200).then_some(()))
            })?;
        }
        Ok(())
    }

    /// The log's lines with this message.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let log = self.process.log();
        let lines = log.lines().filter(|line| line.contains(message));
        lines
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["message"] == message)
            .collect()
    }

    pub fn wait_for_log(&mut self, message: &str) -> Result<Value> {
        wait_for(&format!("{} to log {message:?}", self.pod), || {
            self.process.ensure_running()?;
            Ok(self.logged(message).pop())
        })
    }

    /// Where `metrics`, `probes` or `playground` listens.
    pub fn address(&mut self, server: &str) -> Result<String> {
        wait_for(server, || {
            self.process.ensure_running()?;
            let line = self.logged("listening").into_iter().find(|it| it["server"] == server);
            Ok(line.map(|it| it["address"].text().into()))
        })
    }

    pub fn fetch(&mut self, path: &str) -> Result<(u16, String)> {
        let address = self.address("metrics")?;
        get(&address, &address, path)
    }

    /// The sum of the series that start with `series`.
    pub fn metric(&mut self, series: &str) -> Result<f64> {
        let text = self.fetch("/metrics")?.1;
        let lines = text.lines().filter(|line| line.starts_with(series));
        Ok(lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum())
    }

    pub fn wait_for_metric(&mut self, series: &str, least: f64) -> Result<()> {
        wait_for(&format!("{series} to reach {least}"), || Ok((self.metric(series)? >= least).then_some(())))
    }

    /// Waits until a counter has gone up twice, so that one whole round began after this call.
    pub fn wait_for_a_round(&mut self, counter: &str) -> Result<()> {
        let now = self.metric(counter)?;
        self.wait_for_metric(counter, now + 2.0)
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// As in `TERM`.
    pub fn signal(&self, name: &str) -> Result<()> {
        // The shell's own, since not every system has the program.
        let status = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.id())]).status()?;
        ensure!(status.success(), "could not send {name}");
        Ok(())
    }

    pub fn exit_status(&mut self) -> Result<Option<ExitStatus>> {
        self.process.exit_status()
    }

    /// As the kubelet stops a pod.
    pub fn stop(mut self) -> Result<()> {
        self.signal("TERM")?;
        let status = wait_for("the controller to exit", || self.exit_status())?;
        ensure!(status.success(), "on SIGTERM the controller ended with {status}");
        Ok(())
    }
}

/// Stands in for the image's folder.
fn playground(plane: &ControlPlane) -> Result<String> {
    let folder = plane.folder().join("playground");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("index.html"), PLAYGROUND_PAGE)?;
    Ok(folder.display().to_string())
}

/// The status and the body. It is written by hand so that `host` can be anything.
pub fn get(address: &str, host: &str, path: &str) -> Result<(u16, String)> {
    let (mut stream, mut answer) = (TcpStream::connect(address)?, String::new());
    stream.write_all(format!("GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())?;
    stream.read_to_string(&mut answer)?;
    let (head, body) = answer.split_once("\r\n\r\n").context("the answer is not HTTP")?;
    Ok((head.split(' ').nth(1).context("the answer has no status")?.parse()?, body.into()))
}
