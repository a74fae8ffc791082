//! A real Kubernetes control plane on loopback, for as long as a test needs it.
//!
//! There is no kubelet: a Node is whatever its object says, and a bound pod never starts.

mod client;
mod process;
mod programs;
mod wipe;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use client::{Client, Refusal, reference};
pub use process::{Process, free_port};
pub use programs::{Programs, find_program};

/// Only ends a wait that would never end, so it is far above what a busy machine needs.
const PATIENCE: Duration = Duration::from_secs(180);

/// Each of these waits for a controller or a kubelet to do its part.
const ADMISSION_OFF: &str =
    "ServiceAccount,NamespaceLifecycle,TaintNodesByCondition,StorageObjectInUseProtection";

const API_SERVER: &str = "kube-apiserver";
const RESOURCE_METRICS: &str = "/metrics/resources";

/// What to run beside etcd and the API server.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// Runs kube-scheduler, with these fields in its KubeSchedulerConfiguration (`{}` for none).
    pub scheduler: Option<Value>,
    /// Runs kube-controller-manager with these controllers, as in `deployment-controller`.
    pub controllers: Vec<String>,
    pub api_server_flags: Vec<String>,
}

/// Dropping it ends its processes and removes its files.
#[derive(Debug)]
pub struct ControlPlane {
    client: Client,
    scheduler: Option<Client>,
    processes: Vec<Process>,
    api_server_flags: Vec<String>,
    folder: TempDir,
}

impl ControlPlane {
    /// Returns once the API server is ready. The other components may still be starting.
    pub fn start(components: &Components) -> Result<Self> {
        let programs = Programs::find()?;
        let mut plane = Self::start_storage(&programs, &components.api_server_flags)?;
        plane.start_api_server(&programs)?;
        if let Some(fields) = &components.scheduler {
            plane.start_scheduler(&programs, fields.clone())?;
        }
        if !components.controllers.is_empty() {
            plane.start_controller_manager(&components.controllers)?;
        }
        Ok(plane)
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// A kubeconfig with every right.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join("kubeconfig")
    }

    /// Writes a kubeconfig with a ServiceAccount's token, as its pods would have.
    pub fn kubeconfig_of(&self, namespace: &str, account: &str) -> Result<PathBuf> {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
        let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}});
        let mut kubeconfig: Value = serde_json::from_slice(&fs::read(self.kubeconfig())?)?;
        kubeconfig["users"][0]["user"]["token"] =
            self.client.call("POST", &path, Some(&request))?["status"]["token"].take();
        kubeconfig["contexts"][0]["context"]["namespace"] = json!(namespace);
        let file = self.folder().join(format!("kubeconfig-{namespace}-{account}"));
        fs::write(&file, kubeconfig.to_string())?;
        Ok(file)
    }

    /// Kills the API server, calls `meanwhile`, and returns once another is ready in its place.
    pub fn restart_api_server(&mut self, meanwhile: impl FnOnce() -> Result<()>) -> Result<()> {
        self.processes.retain(|process| process.name() != API_SERVER);
        meanwhile()?;
        self.start_api_server(&Programs::find()?)
    }

    /// The scratch folder, which holds each program's log.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Each pod's requests and limits as kube-scheduler adds them up, in Prometheus' text format.
    pub fn resource_metrics(&self) -> Result<String> {
        let scheduler = self.scheduler.as_ref().context("kube-scheduler was not started")?;
        Ok(String::from_utf8(scheduler.send("GET", RESOURCE_METRICS, None)?)?)
    }

    /// Fails, with the end of its log, if a program has ended.
    pub fn ensure_running(&mut self) -> Result<()> {
        self.processes.iter_mut().try_for_each(Process::ensure_running)
    }

    /// Starts etcd, and settles the API server's flags.
    fn start_storage(programs: &Programs, more_flags: &[String]) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("dryfit-control-plane-").tempdir()?;
        let port = free_port()?;
        let server = format!("https://127.0.0.1:{port}");
        let client = write_credentials(folder.path(), &server)?;
        let mut plane =
            Self { client, scheduler: None, processes: Vec::new(), api_server_flags: Vec::new(), folder };

        let etcd = format!("http://127.0.0.1:{}", free_port()?);
        let peer = format!("http://127.0.0.1:{}", free_port()?);
        let flags = [
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            &format!("--listen-client-urls={etcd}"),
            &format!("--advertise-client-urls={etcd}"),
            &format!("--listen-peer-urls={peer}"),
            &format!("--initial-advertise-peer-urls={peer}"),
            &format!("--initial-cluster=default={peer}"),
        ];
        plane.run("etcd", &programs.etcd, &flags)?;
        let flags = [
            &format!("--etcd-servers={etcd}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            &format!("--secure-port={port}"),
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            &format!("--service-account-issuer={server}"),
            "--service-account-key-file=tls.crt",
            "--service-account-signing-key-file=tls.key",
            "--service-cluster-ip-range=10.96.0.0/24",
            &format!("--disable-admission-plugins={ADMISSION_OFF}"),
            "--enable-priority-and-fairness=false",
            "--allow-privileged",
        ];
        plane.api_server_flags =
            flags.into_iter().map(String::from).chain(more_flags.iter().cloned()).collect();
        Ok(plane)
    }

    fn start_api_server(&mut self, programs: &Programs) -> Result<()> {
        let flags = self.api_server_flags.clone();
        self.run(API_SERVER, &programs.api_server, &flags.iter().map(String::as_str).collect::<Vec<_>>())?;
        wait_for("the API server", || {
            self.ensure_running()?;
            Ok(self.client.is_ready().then_some(()))
        })
    }

    fn start_scheduler(&mut self, programs: &Programs, mut config: Value) -> Result<()> {
        config["apiVersion"] = json!("kubescheduler.config.k8s.io/v1");
        config["kind"] = json!("KubeSchedulerConfiguration");
        config["clientConnection"] = json!({"kubeconfig": self.kubeconfig(), "qps": 5000, "burst": 5000});
        config["leaderElection"] = json!({"leaderElect": false});
        fs::write(self.folder().join("scheduler.json"), config.to_string())?;
        let port = free_port()?;
        self.scheduler = Some(self.client.for_server(&format!("https://127.0.0.1:{port}")));
        let flags = [
            "--config=scheduler.json",
            "--bind-address=127.0.0.1",
            &format!("--secure-port={port}"),
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            &format!("--authorization-always-allow-paths={RESOURCE_METRICS}"),
        ];
        self.run("kube-scheduler", &programs.scheduler, &flags)
    }

    /// Its garbage collector is slow to notice a CRD that is created after this.
    pub fn start_controller_manager(&mut self, controllers: &[String]) -> Result<()> {
        let flags = [
            "--kubeconfig=kubeconfig",
            "--secure-port=0",
            "--leader-elect=false",
            "--flex-volume-plugin-dir=flex-volumes",
            "--node-monitor-period=250ms",
            "--kube-api-qps=5000",
            "--kube-api-burst=5000",
            &format!("--controllers={}", controllers.join(",")),
        ];
        self.run("kube-controller-manager", &Programs::find()?.controller_manager, &flags)
    }

    fn run(&mut self, name: &str, program: &Path, flags: &[&str]) -> Result<()> {
        let mut command = Command::new(std::path::absolute(program)?);
        // A proxy or a cluster that the environment names must not be reached.
        command.args(flags).current_dir(self.folder()).env_clear();
        // Trades memory for time.
        command.env("GOGC", "300");
        // etcd 3.4 asks for this on Arm.
        command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        self.processes.push(Process::start(name, &mut command, self.folder.path())?);
        Ok(())
    }
}

/// Writes a certificate, its key, a token and a kubeconfig, and returns a client that uses them.
fn write_credentials(folder: &Path, server: &str) -> Result<Client> {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let mut secret = [0; 16];
    client::cryptography().secure_random.fill(&mut secret).ok().context("drawing a token")?;
    let token = format!("{:032x}", u128::from_ne_bytes(secret));
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": {"server": server, "certificate-authority": folder.join("tls.crt")}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    });
    fs::write(folder.join("tls.crt"), identity.cert.pem())?;
    fs::write(folder.join("tls.key"), identity.signing_key.serialize_pem())?;
    fs::write(folder.join("tokens.csv"), format!("{token},test,test,system:masters\n"))?;
    fs::write(folder.join("kubeconfig"), kubeconfig.to_string())?;
    Ok(Client::new(server, &token, identity.cert.der()))
}

/// Asks until there is an answer, at first often and then less so.
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(answer) = ask()? {
            return Ok(answer);
        }
        thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(200)));
    }
    bail!("gave up waiting for {what}")
}
