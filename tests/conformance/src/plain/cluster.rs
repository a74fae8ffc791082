//! The cluster as the replay has it so far.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dryfit_engine::Catalog;
use serde_json::Value;

use super::json::*;
use super::keys::*;
use super::matching::{self, Expression};
use super::pod::Pod;
use super::pods::Pods;
use super::pool::Pool;
use super::workloads::{self, Workload, is_finished, is_outdated, owner};
use super::{Verdict, violation};
use crate::scenario::Scenario;

/// Stands in where the input has no pool.
static ASSUMED_POOL: LazyLock<Value> = LazyLock::new(|| serde_json::json!({"metadata": {"name": "default"}}));

pub struct Cluster<'a> {
    pub scenario: &'a Scenario,
    pub pools: Vec<Pool<'a>>,
    pub workloads: Vec<Workload<'a>>,
    /// A pod of each DaemonSet.
    pub daemons: Vec<Pod>,
    pub nodes: Vec<Node>,
    /// Those of the input, and those that the plan has mentioned.
    pub pods: Pods,
    /// The zone that each claim's volume was made in, by `namespace/name`.
    pub provisioned: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// A NodeClaim with no Node yet.
    InFlight,
    Starting,
    Ready,
    Deleting,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub phase: Phase,
    pub labels: Labels,
    pub taints: Vec<Value>,
    pub startup_taints: Vec<Value>,
    pub cordoned: bool,
    pub capacity: Resources,
    pub allocatable: Resources,
    /// By CSI driver.
    pub attach_limits: BTreeMap<String, u32>,
    /// Only for a node that the plan launches.
    pub price: Option<f64>,
}

/// What a PersistentVolumeClaim asks of a node.
pub struct Volume {
    /// `namespace/name` of the claim.
    pub id: String,
    pub driver: String,
    /// Alternatives; none if any node will do.
    pub terms: Vec<Vec<Expression>>,
    pub exists: bool,
    /// Its zone, if the plan had it made.
    pub made_in: Option<Expression>,
    /// Only kube-scheduler reads it.
    pub zone_label: Option<Expression>,
    /// Whether only one pod may use it.
    pub exclusive: bool,
}

impl Node {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    /// Adds what the kubelet, the EBS driver and Karpenter have added by the time it is ready.
    pub fn initialize(&mut self) {
        for (alias, key) in ALIASES.into_iter().filter(|_| self.phase == Phase::InFlight) {
            self.labels.extend(self.labels.get(key).cloned().map(|value| (alias.into(), value)));
        }
        self.labels.entry(HOSTNAME.into()).or_insert(self.name.clone());
        self.labels.extend([REGISTERED, INITIALIZED].map(|key| (key.into(), "true".into())));
        self.taints.retain(|taint| !self.startup_taints.contains(taint));
        self.phase = Phase::Ready;
    }

    /// `object` is the Node, or the NodeClaim if there is no Node yet.
    fn read(objects: &[Value], object: &Value, claim: Option<&Value>) -> Self {
        let mut labels = labels(&object["metadata"]["labels"]);
        labels.entry(HOSTNAME.into()).or_insert(name(object).into());
        let deleting = |it: &Value| it["metadata"]["deletionTimestamp"].is_string();
        let phase = if deleting(object) || claim.is_some_and(deleting) {
            Phase::Deleting
        } else if object["kind"] == "NodeClaim" {
            Phase::InFlight
        } else if (claim.is_some() || labels.contains_key(REGISTERED)) && !labels.contains_key(INITIALIZED) {
            Phase::Starting
        } else {
            Phase::Ready
        };
        let drivers =
            named(objects, "CSINode", name(object)).map_or(&[][..], |it| items(&it["spec"]["drivers"]));
        let limit =
            |it: &Value| Some((text(&it["name"]).into(), it["allocatable"]["count"].as_u64()? as u32));
        Self {
            name: name(object).into(),
            phase,
            labels,
            taints: items(&object["spec"]["taints"]).into(),
            startup_taints: claim.map_or(Vec::new(), |claim| items(&claim["spec"]["startupTaints"]).into()),
            cordoned: object["spec"]["unschedulable"] == true,
            capacity: resources(&object["status"]["capacity"]),
            allocatable: resources(&object["status"]["allocatable"]),
            attach_limits: drivers.iter().filter_map(limit).collect(),
            price: None,
        }
    }
}

impl<'a> Cluster<'a> {
    pub fn new(scenario: &'a Scenario, catalog: &'a Catalog) -> Self {
        let objects = &scenario.objects;
        let joined =
            |claim: &Value, node: &Value| claim["status"]["providerID"] == node["spec"]["providerID"];
        let claim_of = |node: &Value| of_kind(objects, "NodeClaim").find(|claim| joined(claim, node));
        let in_flight = of_kind(objects, "NodeClaim")
            .filter(|claim| !of_kind(objects, "Node").any(|node| joined(claim, node)));
        let nodes = of_kind(objects, "Node").map(|node| Node::read(objects, node, claim_of(node)));
        let nodes: Vec<Node> =
            nodes.chain(in_flight.map(|claim| Node::read(objects, claim, Some(claim)))).collect();

        let pods = of_kind(objects, "Pod").filter(|pod| !is_finished(pod)).map(|object| {
            let parent = owner(objects, object);
            let grandparent = parent.and_then(|parent| owner(objects, parent));
            let workload = workloads::id(grandparent.or(parent).unwrap_or(object));
            let mut pod = Pod::admit(objects, object, namespace(object), name(object), &workload);
            pod.daemon = parent.is_some_and(|parent| parent["kind"] == "DaemonSet");
            pod.outdated =
                parent.zip(grandparent).is_some_and(|(parent, grandparent)| is_outdated(parent, grandparent));
            // A node that is being deleted is drained of all but its DaemonSet pods.
            let stays = |node: &&Node| {
                object["spec"]["nodeName"] == node.name && (pod.daemon || node.phase != Phase::Deleting)
            };
            pod.node = nodes.iter().find(stays).map(|node| node.name.clone());
            pod.given = pod.node.is_some();
            pod
        });
        let workloads = workloads::all(scenario);
        let assumed = of_kind(objects, "NodePool").next().is_none().then_some(&*ASSUMED_POOL);
        Self {
            scenario,
            pools: of_kind(objects, "NodePool")
                .chain(assumed)
                .map(|object| Pool::new(scenario, catalog, object))
                .collect(),
            daemons: workloads.iter().filter(|it| it.kind == "DaemonSet").map(|it| it.replica(0)).collect(),
            workloads,
            pods: pods.collect(),
            nodes,
            provisioned: BTreeMap::new(),
        }
    }

    pub fn pool(&self, name: &str) -> Verdict<&Pool<'a>> {
        self.pools.iter().find(|pool| pool.name == name).ok_or_else(|| violation!("unknown-pool", "{name}"))
    }

    pub fn workload(&self, id: &str) -> Verdict<&Workload<'a>> {
        self.workloads.iter().find(|it| it.id == id).ok_or_else(|| violation!("unknown-workload", "{id}"))
    }

    pub fn node(&self, name: &str) -> Verdict<&Node> {
        self.nodes.iter().find(|node| node.name == name).ok_or_else(|| violation!("unknown-node", "{name}"))
    }

    /// Those that kube-scheduler sees.
    pub fn registered_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.phase != Phase::InFlight)
    }

    pub fn pods_on<'s>(&'s self, node: &'s Node) -> impl Iterator<Item = &'s Pod> {
        self.pods.on(&node.name)
    }

    pub fn pods_of<'s>(&'s self, workload: &'s Workload) -> impl Iterator<Item = &'s Pod> {
        self.pods.iter().filter(|pod| pod.workload == workload.id)
    }

    /// The pods on nodes whose label for `key` is `domain`.
    pub fn pods_in<'s>(&'s self, key: &'s str, domain: &'s str) -> impl Iterator<Item = &'s Pod> {
        self.nodes
            .iter()
            .filter(move |node| node.label(key) == Some(domain))
            .flat_map(|node| self.pods_on(node))
    }

    /// What counts toward a pool's limits.
    pub fn usage(&self, pool: &Pool) -> Resources {
        self.usage_among(pool, |_| true)
    }

    pub fn usage_among(&self, pool: &Pool, counts: impl Fn(&Node) -> bool) -> Resources {
        let nodes = self
            .nodes
            .iter()
            .filter(|node| counts(node))
            .filter(|it| it.label(NODE_POOL) == Some(pool.name) && it.phase != Phase::Deleting);
        let mut usage = sum(nodes.clone().map(|node| &node.capacity));
        usage.insert("nodes".into(), nodes.count() as i128 * UNIT);
        usage
    }

    /// `None` if some claim has no volume, and will not get one for the pod.
    pub fn volumes(&self, pod: &Pod) -> Option<Vec<Volume>> {
        pod.claims.iter().map(|claim| self.volume(pod, claim)).collect()
    }

    pub fn volume(&self, pod: &Pod, (name, template): &(String, Value)) -> Option<Volume> {
        let objects = &self.scenario.objects;
        let id = format!("{}/{name}", pod.namespace);
        let claim = of_kind(objects, "PersistentVolumeClaim").find(|claim| workloads::id(claim) == id);
        let spec = claim.map_or(template, |claim| &claim["spec"]);
        let exclusive = items(&spec["accessModes"]).contains(&"ReadWriteOncePod".into());
        if let Some(volume_name) = spec["volumeName"].as_str() {
            claim?["metadata"]["annotations"].get("pv.kubernetes.io/bind-completed")?;
            let volume = named(objects, "PersistentVolume", volume_name)?;
            let (spec, labels) = (&volume["spec"], matching::from_map(&volume["metadata"]["labels"]));
            let zone_label = labels.iter().map(Expression::unaliased).find(|it| it.key == ZONE);
            let terms = items(&spec["nodeAffinity"]["required"]["nodeSelectorTerms"]).iter();
            let terms = terms.map(|term| matching::list(&term["matchExpressions"])).collect();
            return Some(Volume {
                id,
                driver: text(&spec["csi"]["driver"]).into(),
                terms,
                exists: true,
                made_in: None,
                zone_label,
                exclusive,
            });
        }
        let is_default = |it: &&Value| {
            it["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"] == "true"
        };
        let class = match spec["storageClassName"].as_str() {
            Some(name) => named(objects, "StorageClass", name)?,
            None => of_kind(objects, "StorageClass").find(is_default)?,
        };
        let allowed =
            items(&class["allowedTopologies"]).iter().map(|it| matching::list(&it["matchLabelExpressions"]));
        let made_in = self.provisioned.get(&id).map(|zone| Expression::equals(ZONE, zone));
        let terms = allowed.collect();
        let volume = Volume {
            driver: text(&class["provisioner"]).into(),
            terms,
            exists: made_in.is_some(),
            made_in,
            id,
            zone_label: None,
            exclusive,
        };
        (class["volumeBindingMode"] == "WaitForFirstConsumer").then_some(volume)
    }
}
