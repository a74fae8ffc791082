//! Takes the cluster through a plan's events in order, and then offers it the pods that are left.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use dryfit_engine::report::{self, Binding, Pass, Plan};
use serde_json::Value;

use super::cluster::{Cluster, Verdict};
use super::controllers::{self, NewPod};
use super::requests::Requests;
use super::{Counts, Fault, id, name, nodes, text};
use crate::control_plane::{Refusal, reference};

struct Replay<'a> {
    cluster: &'a mut Cluster,
    objects: &'a [Value],
    plan: &'a Plan,
    passes: &'a [Pass],
    nodes: BTreeSet<&'a str>,
    /// By `namespace/name`.
    running: BTreeMap<String, Running<'a>>,
    counts: Counts,
}

struct Running<'a> {
    node: &'a str,
    /// The controller, or the Pod of the scenario.
    source: &'a Value,
}

pub fn run(cluster: &mut Cluster, objects: &[Value], plan: &Plan) -> Result<Counts> {
    let passes = plan.passes.as_deref().context("the plan has no trace")?;
    ensure!(
        plan.findings.iter().all(|it| it.code != "assumed-volumes"),
        "the scenario lacks some storage objects"
    );
    let counts = Counts { scenarios: 1, ..Counts::default() };
    let mut replay =
        Replay { cluster, objects, plan, passes, nodes: BTreeSet::new(), running: BTreeMap::new(), counts };
    replay.set_up()?;
    for (pass, number) in passes.iter().zip(1..) {
        replay.pass(pass).with_context(|| format!("in pass {number}"))?;
    }
    replay.cluster.await_bindings()?;
    let pending = replay.offer_pending_pods()?;
    replay.offer_absent_daemons()?;
    replay.compare_requests(&pending)?;
    Ok(replay.counts)
}

impl<'a> Replay<'a> {
    fn of_kinds(&self, kinds: &'static [&str]) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.objects.iter().filter(move |it| kinds.contains(&text(&it["kind"])))
    }

    fn create_all(&mut self, kinds: &'static [&str]) -> Result<()> {
        self.of_kinds(kinds).try_for_each(|object| self.cluster.create(object))
    }

    fn planned_node(&self, name: &str) -> Option<&'a report::Node> {
        self.plan.nodes.iter().find(|node| node.name == name)
    }

    fn set_up(&mut self) -> Result<()> {
        self.create_all(&["Namespace", "PriorityClass", "RuntimeClass", "StorageClass"])?;
        self.cluster.catch_up()?;
        self.create_all(&["CSINode", "PersistentVolume", "PersistentVolumeClaim"])?;
        for node in self.of_kinds(&["Node"]) {
            self.cluster.create(&nodes::given(node, self.planned_node(name(node))))?;
            self.nodes.insert(name(node));
        }
        // A NodeClaim can stand for a Node that the scenario leaves out.
        for node in self.plan.nodes.iter().filter(|node| !node.new) {
            let joins_later = self.passes.iter().any(|pass| pass.initialized_nodes.contains(&node.name));
            if !joins_later && !self.nodes.contains(node.name.as_str()) {
                self.register(&node.name)?;
            }
        }
        for pod in self.of_kinds(&["Pod"]) {
            let Some(node) = pod["spec"]["nodeName"].as_str().filter(|node| !self.is_evicted(pod, node))
            else {
                continue;
            };
            let mut object = pod.clone();
            if !matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed") {
                // The scheduler reads nothing else in a status, and writing one takes a request.
                object["status"].take();
                self.running.insert(id(pod), Running { node, source: pod });
            }
            self.cluster.create(&object)?;
        }
        // Running pods were admitted long ago, so these come after them.
        self.create_all(&["LimitRange"])
    }

    /// A node that is being deleted is drained at once, of all but its DaemonSet pods.
    fn is_evicted(&self, pod: &Value, node: &str) -> bool {
        pod["metadata"]["ownerReferences"][0]["kind"] != "DaemonSet"
            && self.passes.iter().flat_map(|pass| &pass.deleted_nodes).any(|deleted| deleted == node)
    }

    fn pass(&mut self, pass: &'a Pass) -> Result<()> {
        pass.deleted_pods.iter().try_for_each(|pod| self.delete_pod(pod))?;
        pass.early_bindings.iter().try_for_each(|binding| self.bind(binding))?;
        let launched = pass.claims.iter().filter_map(|claim| claim.node.as_ref());
        launched.chain(&pass.initialized_nodes).try_for_each(|node| self.register(node))?;
        pass.deleted_nodes.iter().try_for_each(|node| self.delete_node(node))?;
        pass.bindings.iter().try_for_each(|binding| self.bind(binding))
    }

    /// Brings a node, new or starting, to the state in which it is initialized.
    fn register(&mut self, name: &'a str) -> Result<()> {
        let node = self.planned_node(name).with_context(|| format!("the plan has no node {name}"))?;
        if !self.nodes.insert(name) {
            return self.cluster.update(&nodes::planned(node));
        }
        self.counts.nodes += u32::from(node.new);
        self.cluster.create(&nodes::planned(node))?;
        nodes::csi_node(node).map_or(Ok(()), |csi_node| self.cluster.ensure(&csi_node))
    }

    fn delete_pod(&mut self, pod: &str) -> Result<()> {
        let (namespace, name) = pod.split_once('/').context("a pod has no namespace")?;
        // One that never ran was never created here.
        self.running
            .remove(pod)
            .map_or(Ok(()), |_| self.cluster.remove(&reference("v1", "Pod", namespace, name)))
    }

    fn delete_node(&mut self, node: &str) -> Result<()> {
        let pods: Vec<String> = self.pods_on(node).map(|(pod, _)| pod.into()).collect();
        pods.iter().try_for_each(|pod| self.delete_pod(pod))?;
        if self.nodes.remove(node) { self.cluster.remove(&reference("v1", "Node", "", node)) } else { Ok(()) }
    }

    fn pods_on(&self, node: &str) -> impl Iterator<Item = (&str, &'a Value)> {
        self.running.iter().filter(move |(_, it)| it.node == node).map(|(pod, it)| (pod.as_str(), it.source))
    }

    /// The scheduler's answer: a node, or why there is none.
    fn schedule(&mut self, new: &NewPod, preferred: Option<&str>) -> Result<Result<String, String>> {
        new.claims.iter().try_for_each(|claim| self.cluster.ensure(claim))?;
        match self.cluster.schedule(&new.pod, preferred) {
            Ok(Verdict::Node(node)) => Ok(Ok(node)),
            Ok(Verdict::Unschedulable(reason)) => Ok(Err(reason)),
            Ok(Verdict::Error(message)) => bail!("kube-scheduler failed on {}: {message}", id(&new.pod)),
            Err(error) if is_forbidden(&error) => Fault::Admission.because(format!("{error:#}")),
            Err(error) => Err(error),
        }
    }

    fn bind(&mut self, Binding { pod, node, .. }: &'a Binding) -> Result<()> {
        let mut new =
            controllers::pod(self.objects, pod).with_context(|| format!("nothing makes a pod {pod}"))?;
        if new.source["kind"] == "DaemonSet" {
            controllers::pin(&mut new.pod, node);
        }
        let answer = match self.schedule(&new, Some(node))? {
            Ok(chosen) if chosen == *node => {
                self.counts.bindings += 1;
                self.running.insert(pod.clone(), Running { node, source: new.source });
                return Ok(());
            }
            Ok(chosen) => format!("filters that node out and takes {chosen}"),
            Err(reason) => format!("says: {reason}"),
        };
        Fault::TooLax.because(format!("the plan binds {pod} to {node}, but kube-scheduler {answer}"))
    }

    fn expect_unschedulable(&mut self, new: &NewPod) -> Result<()> {
        let Ok(node) = self.schedule(new, None)? else { return Ok(()) };
        Fault::TooStrict.because(format!(
            "the plan does not bind {}, but kube-scheduler binds it to {node}",
            id(&new.pod)
        ))
    }

    /// Returns the pods that were offered, each with its workload.
    fn offer_pending_pods(&mut self) -> Result<Vec<(&'a str, &'a report::Workload)>> {
        // Karpenter's last pass saw every pod that exists and is not bound.
        let seen = self.passes.last().into_iter().flat_map(|pass| {
            let planned =
                pass.claims.iter().flat_map(|it| &it.pods).chain(pass.nominated.iter().map(|it| &it.pod));
            planned.chain(&pass.failed).chain(&pass.deferred)
        });
        let unbound: BTreeSet<&String> = seen.filter(|&pod| !self.running.contains_key(pod)).collect();
        let mut offered = Vec::new();
        // A CapacityBuffer's pods are not real, and nothing makes them.
        for (pod, new) in
            unbound.into_iter().filter_map(|pod| Some((pod, controllers::pod(self.objects, pod)?)))
        {
            self.expect_unschedulable(&new)?;
            self.counts.pending += 1;
            let is_own = |it: &&report::Workload| controllers::is_workload(new.source, &it.kind, &it.id);
            offered.extend(self.plan.workloads.iter().find(is_own).map(|workload| (pod.as_str(), workload)));
        }
        for workload in self.plan.workloads.iter().filter(|it| it.kind != "DaemonSet") {
            self.account_for(workload, offered.iter().filter(|(_, it)| it.id == workload.id).count())?;
        }
        Ok(offered)
    }

    /// Any Pending pod that the scheduler was not offered must be one that is never created.
    fn account_for(&mut self, workload: &report::Workload, offered: usize) -> Result<()> {
        let report::Workload { id, kind, pending, .. } = workload;
        let Some(sample) = controllers::sample(self.objects, kind, id) else { return Ok(()) };
        let waits = (1..*pending as usize).contains(&offered)
            && controllers::may_hold_back(self.objects, sample.source);
        if offered == *pending as usize || waits || kind == "CapacityBuffer" {
            return Ok(());
        }
        if offered > 0 {
            return Fault::Trace
                .because(format!("{id} has {pending} Pending pods, but the trace leaves {offered}"));
        }
        self.cluster.catch_up()?;
        match self.cluster.plane().client().dry_run(&sample.pod) {
            Err(error) if is_forbidden(&error) => Ok(()),
            Err(error) => Err(error),
            Ok(_) => Fault::Admission
                .because(format!("the plan creates no pod of {id}, but the API server admits one")),
        }
    }

    fn offer_absent_daemons(&mut self) -> Result<()> {
        for daemon_set in self.of_kinds(&["DaemonSet"]) {
            let is_own =
                |source: &Value| source == daemon_set || controllers::is_owned_by(source, daemon_set);
            let mut lacking = self.nodes.clone();
            lacking.retain(|node| !self.pods_on(node).any(|(_, source)| is_own(source)));
            for node in lacking {
                let pod_name = format!("{}-for-{node}", name(daemon_set));
                let mut new = controllers::replica(self.objects, daemon_set, &pod_name, "");
                controllers::pin(&mut new.pod, node);
                self.expect_unschedulable(&new)?;
                self.counts.absent_daemons += 1;
            }
        }
        Ok(())
    }

    fn compare_requests(&mut self, pending: &[(&str, &report::Workload)]) -> Result<()> {
        self.cluster.catch_up()?;
        let requests = Requests::parse(&self.cluster.plane().resource_metrics()?)?;
        for node in &self.plan.nodes {
            let pods = self.pods_on(&node.name).map(|(pod, _)| pod);
            requests.compare(&format!("the pods on {}", node.name), pods, &node.requested)?;
        }
        for &(pod, workload) in pending {
            let mut planned = workload.requests.clone();
            planned.insert("pods".into(), "1".into());
            requests.compare(pod, [pod].into_iter(), &planned)?;
        }
        Ok(())
    }
}

/// Whether admission or validation turned the object down.
fn is_forbidden(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Refusal>().is_some_and(|refusal| matches!(refusal.code, 403 | 422))
}
