//! All the parts of a cluster together, and what the tests ask of it.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dryfit_conformance::control_plane::{Client, Components, ControlPlane};
use dryfit_engine::Catalog;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::audit::Audit;
use super::aws::{Aws, REGION};
use super::controller::Controller;
use super::kubelet::{Kubelet, SYSTEM_NODE};
use super::tunnel::Tunnel;
use super::{Json, chart, wait_for};

const CONTROLLERS: &str =
    "deployment replicaset daemonset job disruption garbage-collector node-lifecycle endpoints endpointslice";
/// What the tests and the controller create, each owner before what it would make again.
const KINDS: [(&str, &str); 14] = [
    ("apps/v1", "Deployment"),
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "ReplicaSet"),
    ("batch/v1", "Job"),
    ("v1", "Pod"),
    ("policy/v1", "PodDisruptionBudget"),
    ("v1", "PersistentVolumeClaim"),
    ("v1", "PersistentVolume"),
    ("storage.k8s.io/v1", "VolumeAttachment"),
    ("v1", "Node"),
    ("karpenter.sh/v1", "NodeClaim"),
    ("karpenter.sh/v1", "NodePool"),
    ("karpenter.k8s.aws/v1", "EC2NodeClass"),
    ("coordination.k8s.io/v1", "Lease"),
];

pub enum Crds {
    /// The chart installs them.
    Own,
    /// They are in this folder, and in the cluster before the chart.
    Karpenter(PathBuf),
}

impl Crds {
    pub fn of_karpenter() -> Option<Self> {
        Some(Path::new(&env::var_os("DRYFIT_DATA")?).join("crds/v1.14"))
            .filter(|it| it.is_dir())
            .map(Self::Karpenter)
    }
}

pub struct World {
    pub kubelet: Kubelet,
    pub aws: Arc<Aws>,
    pub plane: ControlPlane,
    pub audit: Audit,
    /// The CRDs as they were stored at first.
    pub definitions: Vec<Value>,
    tunnel: Tunnel,
    /// The values that the chart has now.
    pub installed: String,
    /// For the replicas that this test starts from now on. It saves an upgrade of the chart.
    pub settings: BTreeMap<&'static str, &'static str>,
    region: String,
    /// The controllers that this test has started.
    pods: Vec<String>,
    _folder: TempDir,
}

impl World {
    pub fn start(crds: &Crds) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("dryfit-cluster-").tempdir()?;
        let ((audit, audit_flags), (tunnel, tunnel_flag)) =
            (Audit::new(folder.path())?, Tunnel::start(folder.path())?);
        let admission = "--enable-admission-plugins=OwnerReferencesPermissionEnforcement".into();
        let mut plane = ControlPlane::start(&Components {
            scheduler: Some(json!({"podMaxBackoffSeconds": 1})),
            api_server_flags: [&audit_flags[..], &[tunnel_flag, admission]].concat(),
            ..Components::default()
        })?;
        let (client, aws) = (plane.client().twin(), Arc::new(Aws::start()?));
        let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        client.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": chart::NAMESPACE, "labels": labels}}))?;
        let dns = json!({"clusterIP": "10.96.0.10", "ports": [{"port": 53}]});
        client.create(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "kube-dns", "namespace": "kube-system"}, "spec": dns}))?;
        let stored = || client.list("apiextensions.k8s.io/v1", "CustomResourceDefinition");
        if let Crds::Karpenter(folder) = crds {
            for file in fs::read_dir(folder)? {
                client.create(&serde_yaml::from_slice(&fs::read(file?.path())?)?)?;
            }
        }
        let (before, installed) = (stored()?, chart::PROVISION.to_owned());
        chart::install(&plane, &installed)?;
        let definitions = if before.is_empty() { stored()? } else { before };
        plane.start_controller_manager(
            &CONTROLLERS.split(' ').map(|it| format!("{it}-controller")).collect::<Vec<_>>(),
        )?;
        let kubelet = Kubelet::start(client, aws.clone())?;
        let (region, pods) = (REGION.into(), Vec::new());
        Ok(Self {
            kubelet,
            aws,
            plane,
            audit,
            definitions,
            tunnel,
            installed,
            settings: BTreeMap::new(),
            region,
            pods,
            _folder: folder,
        })
    }

    pub fn client(&self) -> &Client {
        self.plane.client()
    }

    /// Empties the cluster and the account.
    pub fn reset(&mut self) -> Result<()> {
        self.open_account(json!({"scenario": {"region": REGION}}))?;
        let is_kept = |it: &Value| match (it["kind"].text(), it["metadata"]["namespace"].text()) {
            ("Lease", _) => !it.name().ends_with("leader-election"),
            (_, namespace) => namespace == chart::NAMESPACE || it.name() == SYSTEM_NODE,
        };
        wait_for("an empty cluster", || {
            let mut left = 0;
            for (api_version, kind) in KINDS {
                for object in self.client().list(api_version, kind)?.iter().filter(|it| !is_kept(it)) {
                    self.client().remove(object)?;
                    left += 1;
                }
            }
            Ok((left == 0).then_some(()))
        })?;
        // The other events are many, and no test reads them.
        self.client().call(
            "DELETE",
            "/api/v1/namespaces/default/events?fieldSelector=source%3Ddryfit",
            None,
        )?;
        self.tunnel.lead_to(None);
        self.pods.clear();
        self.settings.clear();
        self.audit.forget()
    }

    /// Starts the account over. Its `scenario` has to name the region.
    pub fn open_account(&mut self, account: Value) -> Result<()> {
        self.region = account["scenario"]["region"].text().into();
        let mut kubelet = self.kubelet.state();
        *kubelet = Default::default();
        kubelet.catalog = Catalog::builtin(&self.region).context("no such region")?;
        self.aws.0.open_account(&account)
    }

    pub fn install(&mut self, values: &str) -> Result<()> {
        if self.installed != values {
            chart::install(&self.plane, values)?;
            self.installed = values.into();
        }
        Ok(())
    }

    pub fn use_live_catalog(&mut self) {
        self.settings.insert("CATALOG_REFRESH_INTERVAL", "12h");
    }

    /// One more replica, which may still be starting.
    pub fn start_replica(&mut self) -> Result<Controller> {
        let pod = format!("dryfit-{}", self.pods.len());
        self.pods.push(pod.clone());
        Controller::start(&self.plane, &pod, &self.aws.0.endpoint, &self.region, &self.settings)
    }

    /// Gives the chart these values, and returns a replica that is ready.
    pub fn run(&mut self, values: &str) -> Result<Controller> {
        self.install(values)?;
        let mut controller = self.start_replica()?;
        controller.wait_until_ready()?;
        self.tunnel.lead_to(Some(controller.address("metrics")?));
        Ok(controller)
    }

    pub fn create(&self, objects: &[Value]) -> Result<()> {
        objects.iter().try_for_each(|object| self.client().create(object).map(drop))
    }

    pub fn claims(&self) -> Result<Vec<Value>> {
        self.client().list("karpenter.sh/v1", "NodeClaim")
    }

    pub fn nodes(&self) -> Result<Vec<Value>> {
        Ok(self.client().list("v1", "Node")?.into_iter().filter(|it| it.name() != SYSTEM_NODE).collect())
    }

    pub fn pods(&self, app: &str) -> Result<Vec<Value>> {
        let pods = self.client().list("v1", "Pod")?.into_iter();
        Ok(pods
            .filter(|it| {
                it["metadata"]["labels"]["app"] == app && it["metadata"]["deletionTimestamp"].is_null()
            })
            .collect())
    }

    /// It fails at once if an instance cannot join.
    pub fn wait<T>(&self, what: &str, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        wait_for(what, || {
            let faults = self.kubelet.state().faults.join("\n");
            ensure!(faults.is_empty(), faults);
            ask()
        })
    }

    pub fn until(&self, what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
        self.wait(what, || Ok(holds()?.then_some(())))
    }

    /// Returns the pods, once just so many run and every claim is Ready.
    pub fn wait_until_running(&self, app: &str, count: usize) -> Result<Vec<Value>> {
        self.wait(&format!("{count} pods of {app} to run, and each claim to be Ready"), || {
            let pods = self.pods(app)?;
            let run = pods.len() == count && pods.iter().all(|it| it.is("Ready"));
            Ok((run && self.claims()?.iter().all(|it| it.is("Ready"))).then_some(pods))
        })
    }

    /// kube-controller-manager may taint a Node as not ready just after it became Ready, and then takes that back.
    pub fn settled_node(&self, name: &str) -> Result<Value> {
        let is_stale = |taint: &Value| taint["key"] == "node.kubernetes.io/not-ready";
        self.wait(&format!("{name} to be without the taint not-ready"), || {
            let node = self.nodes()?.into_iter().find(|it| it.name() == name).context("no such Node")?;
            Ok(Some(node).filter(|it| !it["spec"]["taints"].items().iter().any(is_stale)))
        })
    }

    /// Until kube-scheduler has turned down so many.
    pub fn wait_until_unschedulable(&self, app: &str, count: usize) -> Result<()> {
        let is_refused = |pod: &&Value| {
            pod["status"]["conditions"].items().iter().any(|it| it["reason"] == "Unschedulable")
        };
        self.until(&format!("{count} pods of {app} to be unschedulable"), || {
            Ok(self.pods(app)?.iter().filter(is_refused).count() == count)
        })
    }

    /// The message of one of dryfit's Events about an object of this kind.
    pub fn wait_for_event(&self, kind: &str, reason: &str, containing: &str) -> Result<String> {
        self.wait(&format!("a {reason} Event on a {kind} that says {containing:?}"), || {
            let events = self.client().call("GET", "/api/v1/events?fieldSelector=source%3Ddryfit", None)?;
            let about = events["items"]
                .items()
                .iter()
                .filter(|it| it["involvedObject"]["kind"] == kind && it["reason"] == reason);
            Ok(about.map(|it| it["message"].text()).find(|it| it.contains(containing)).map(String::from))
        })
    }

    /// Lets the leader work for longer than a batch or a search for leaks takes to come round.
    pub fn give_time_to_act(&self) -> Result<()> {
        let renewals = || -> Result<usize> {
            Ok(self.audit.requests()?.iter().filter(|it| it.resource == "leases" && it.is_write()).count())
        };
        let before = renewals()?;
        self.until("the Lease to be renewed", || Ok(renewals()? >= before + 5))
    }

    /// The chart's pods pass Pod Security's strictest level, and its Service finds them.
    pub fn wait_for_endpoints(&self) -> Result<()> {
        let path = format!("/api/v1/namespaces/{}/services/{}:metrics/proxy/", chart::NAMESPACE, chart::NAME);
        self.until("the Service to answer", || {
            // The controller has no such page.
            Ok(self
                .client()
                .call("GET", &path, None)
                .is_err_and(|error| format!("{error:#}").ends_with("(404)")))
        })
    }

    /// Runs the command line with every right, and `stdin` piped in.
    pub fn dryfit(&self, arguments: &str, stdin: &[Value]) -> Result<Run> {
        let mut command = Command::new(super::dryfit()?);
        Run::of(
            command.env_clear().env("KUBECONFIG", self.plane.kubeconfig()).args(arguments.split(' ')),
            stdin,
        )
    }

    pub fn ensure_nothing_was_denied(&self) -> Result<()> {
        let is_denied = |it: &super::audit::Request| it.denied || (it.status == 403 && it.is_write());
        let denied = self.audit.requests()?.into_iter().find(is_denied);
        ensure!(denied.is_none(), "the chart's roles do not allow {denied:?}");
        Ok(())
    }

    /// For the report of a failure.
    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        for (api_version, kind) in
            KINDS.into_iter().filter(|it| ["Pod", "Node"].contains(&it.1) || it.0.contains("karpenter"))
        {
            for object in self.client().list(api_version, kind).unwrap_or_default().iter().take(20) {
                let failing =
                    object["status"]["conditions"].items().iter().filter(|it| it["status"] != "True");
                let failing: Vec<String> =
                    failing.map(|it| format!("{} {} {}", it["type"], it["reason"], it["message"])).collect();
                let facts = [
                    &object["spec"]["nodeName"],
                    &object["spec"]["taints"],
                    &object["status"]["providerID"],
                    &object["metadata"]["deletionTimestamp"],
                ];
                let facts: Vec<String> =
                    facts.iter().filter(|it| !it.is_null()).map(ToString::to_string).collect();
                lines.push(format!("{kind} {} {}", object.name(), [facts, failing].concat().join("; ")));
            }
        }
        let instances = self.aws.instances().unwrap_or_default();
        lines.extend(instances.iter().map(|it| {
            format!(
                "Instance {} {} {} {}",
                it["id"], it["state"], it["type"], it["tags"]["karpenter.sh/nodeclaim"]
            )
        }));
        lines.extend(
            self.audit
                .requests()
                .unwrap_or_default()
                .iter()
                .filter(|it| it.denied)
                .take(3)
                .map(|it| format!("{it:?}")),
        );
        for pod in &self.pods {
            let log = fs::read_to_string(self.plane.folder().join(format!("{pod}.log"))).unwrap_or_default();
            let tail = log.lines().skip(log.lines().count().saturating_sub(25));
            lines.extend(tail.map(|line| format!("{pod}: {line:.600}")));
        }
        lines.join("\n")
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    /// On one line.
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &[Value]) -> Result<Self> {
        command.stdin(if stdin.is_empty() { Stdio::null() } else { Stdio::piped() });
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Some(mut pipe) = child.stdin.take() {
            // A call that does not read it may be over already.
            let _ =
                pipe.write_all(stdin.iter().map(|it| format!("---\n{it}\n")).collect::<String>().as_bytes());
        }
        let output = child.wait_with_output()?;
        let stderr = String::from_utf8(output.stderr)?.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout)?,
            stderr,
        })
    }

    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("{self:?}"))
    }

    pub fn ensure_said(&self, words: &str) -> Result<()> {
        ensure!(self.stderr.contains(words), "no {words:?} in {:?}", self.stderr);
        Ok(())
    }
}
