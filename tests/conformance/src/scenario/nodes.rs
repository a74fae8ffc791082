//! Existing nodes, their NodeClaims and the pods that run on them.

use dryfit_engine::catalog::{InstanceType, Zone};
use serde_json::{Value, json};

use super::draft::*;
use super::placement::REQUIRED;
use super::pools::{self, Pool};
use super::{GROUP_LABEL, Profile, storage, topology};

const MOST_NODES: usize = 4;
const LONG_AGO: &str = "2025-01-01T00:00:00Z";

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    InFlight,
    Starting,
    Ready,
    Deleting,
}

pub struct Node {
    pub name: String,
    pub pool: Option<usize>,
    pub zone: Zone,
    pub phase: Phase,
    pub taints: Vec<Value>,
    pub attach_limit: Option<u32>,
    /// Each with its millicores.
    pub pods: Vec<(Value, u32)>,
    instance_type: InstanceType,
    cordoned: bool,
}

pub fn add(draft: &mut Draft, pool: Option<usize>) -> Option<usize> {
    let at = Some(draft.nodes.len()).filter(|&count| count < MOST_NODES)?;
    let node = Node {
        name: format!("node-{}", at + 1),
        pool,
        zone: draft.zones[draft.rng.u32(0..3) as usize].clone(),
        phase: Phase::Ready,
        taints: Vec::new(),
        attach_limit: None,
        pods: Vec::new(),
        instance_type: draft.common_type(),
        cordoned: false,
    };
    draft.nodes.push(node);
    Some(at)
}

fn add_managed(draft: &mut Draft, phase: Phase) -> Option<usize> {
    let pool = draft.pool();
    add(draft, Some(pool)).inspect(|&at| draft.nodes[at].phase = phase)
}

/// A ready node, added if there is none.
pub fn ready(draft: &mut Draft) -> Option<usize> {
    let ready: Vec<usize> =
        (0..draft.nodes.len()).filter(|&at| draft.nodes[at].phase == Phase::Ready).collect();
    draft.try_pick(&ready).or_else(|| add_managed(draft, Phase::Ready))
}

/// Adds a small bare pod of the default namespace.
pub fn run_pod<'a>(draft: &'a mut Draft, node: usize, group: &str) -> &'a mut Value {
    let size = draft.size(30, 64);
    let Node { name, pods, .. } = &mut draft.nodes[node];
    let name = format!("{group}-on-{name}-{}", pods.len());
    let mut pod = namespaced("v1", "Pod", "default", &name, json!({"containers": [container("main", size)]}));
    pod["metadata"]["labels"] = json!({GROUP_LABEL: group});
    pods.push((pod, size.0));
    &mut pods.last_mut().expect("just added").0
}

pub fn managed_node(draft: &mut Draft) -> Option<()> {
    add_managed(draft, Phase::Ready).map(drop)
}

pub fn unmanaged_node(draft: &mut Draft) -> Option<()> {
    add(draft, None).map(drop)
}

pub fn cordoned_node(draft: &mut Draft) -> Option<()> {
    add_managed(draft, Phase::Ready).map(|at| draft.nodes[at].cordoned = true)
}

pub fn prefer_no_schedule_node(draft: &mut Draft) -> Option<()> {
    add(draft, None)
        .map(|at| draft.nodes[at].taints.push(json!({"key": "old", "effect": "PreferNoSchedule"})))
}

pub fn starting_node(draft: &mut Draft) -> Option<()> {
    let at = add_managed(draft, Phase::Starting)?;
    pools::add_startup_taint(&mut draft.pools[draft.nodes[at].pool?]);
    Some(())
}

pub fn claim_in_flight(draft: &mut Draft) -> Option<()> {
    add_managed(draft, Phase::InFlight).map(drop)
}

pub fn deleting_node(draft: &mut Draft) -> Option<()> {
    let at = add_managed(draft, Phase::Deleting)?;
    for _ in 0..draft.number(1..=2) {
        run_pod(draft, at, "evicted");
    }
    Some(())
}

/// Pods that a group's spread and affinity count, and some that they must not.
pub fn running_pods(draft: &mut Draft) -> Option<()> {
    for number in 0..draft.number(1..=4) {
        let (node, group) = (ready(draft)?, draft.group());
        let (name, finished) = (draft.groups[group].name.clone(), number > 0 && draft.chance(15));
        let pod = run_pod(draft, node, &name);
        if finished {
            pod["spec"]["restartPolicy"] = json!("Never");
            pod["status"] = json!({"phase": "Succeeded"});
            draft.nodes[node].pods.last_mut()?.1 = 0;
        }
    }
    Some(())
}

pub fn running_anti_affinity(draft: &mut Draft) -> Option<()> {
    let (node, group, key) = (ready(draft)?, draft.group(), draft.pick(&[HOSTNAME, ZONE]));
    let term = topology::term(&draft.groups[group].name, key);
    run_pod(draft, node, "loner")["spec"]["affinity"]["podAntiAffinity"][REQUIRED] = json!([term]);
    Some(())
}

pub fn objects(draft: &Draft) -> Vec<Value> {
    draft.nodes.iter().flat_map(|node| node.objects(draft)).collect()
}

impl Node {
    fn labels(&self, region: &str, pool: Option<&Pool>) -> Value {
        let it = &self.instance_type;
        let mut labels = json!({
            ARCH: it.arch, OS: "linux", INSTANCE_TYPE: it.name, ZONE: self.zone.name, ZONE_ID: self.zone.id,
            "topology.kubernetes.io/region": region,
        });
        let Some(pool) = pool else { return labels };
        let (family, size) = it.name.split_once('.').expect("a type's name has a dot");
        let more = json!({
            NODE_POOL: pool.name, "karpenter.k8s.aws/ec2nodeclass": pool.name, CAPACITY_TYPE: "on-demand",
            CATEGORY: family[..1], GENERATION: family[1..2], FAMILY: family, SIZE: size,
            CPU: it.vcpus.to_string(), MEMORY: it.memory_mib.to_string(),
        });
        let template = pool.spec["template"]["metadata"]["labels"].as_object();
        for (key, value) in more.as_object().into_iter().chain(template).flatten() {
            labels[key] = value.clone();
        }
        if pool.names(RACK) {
            labels[RACK] = json!("r1");
        }
        labels
    }

    fn objects(&self, draft: &Draft) -> Vec<Value> {
        let (it, pool) = (&self.instance_type, self.pool.map(|at| &draft.pools[at]));
        let (cpu, memory) = (it.vcpus * 1000, it.memory_mib * 37 / 40);
        let resources = |cpu: u32, memory: u32, storage: &str| json!({"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi"), "ephemeral-storage": storage, "pods": "29"});
        let status = json!({"capacity": resources(cpu, memory, "20Gi"), "allocatable": resources(cpu - 80, memory - 700, "17Gi")});
        let provider_id = format!("aws:///{}/i-{:0>17}", self.zone.name, &self.name["node-".len()..]);
        let mut labels = self.labels(&draft.catalog.region, pool);
        let mut objects = Vec::from_iter(pool.map(|pool| self.claim(pool, &labels, &status, &provider_id)));
        if self.phase == Phase::InFlight {
            return objects;
        }

        // The kubelet and the EBS driver add these.
        let aliases = [
            (LEGACY_ZONE, ZONE),
            (EBS_ZONE, ZONE),
            ("beta.kubernetes.io/arch", ARCH),
            ("beta.kubernetes.io/os", OS),
            ("beta.kubernetes.io/instance-type", INSTANCE_TYPE),
            ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
        ];
        for (alias, key) in aliases {
            labels[alias] = labels[key].clone();
        }
        labels[HOSTNAME] = json!(self.name);
        let of_pool = |field: &str| {
            pool.and_then(|pool| pool.spec["template"]["spec"][field].as_array().cloned()).unwrap_or_default()
        };
        let mut taints = [self.taints.clone(), of_pool("taints")].concat();
        let daemons =
            draft.daemons.iter().filter_map(|it| Some((it.pod(&self.name, &labels, &taints)?, it.size.0)));
        let mut pods: Vec<(Value, u32)> = daemons.chain(self.pods.iter().cloned()).collect();
        // Karpenter sees a controller's pods only if kube-scheduler finds no room for them.
        if draft.profile == Profile::FirstPass && draft.groups.iter().any(|group| !group.is_bare()) {
            let left = (cpu - 80).saturating_sub(pods.iter().map(|(_, cpu)| cpu).sum());
            let spec = json!({"containers": [container("main", (left, 16 + objects.len() as u32))]});
            pods.push((namespaced("v1", "Pod", "default", &format!("filler-{}", self.name), spec), left));
        }

        let mut node = object("v1", "Node", &self.name, json!({"providerID": provider_id}));
        if pool.is_some() {
            labels["karpenter.sh/registered"] = json!("true");
            self.finalize(&mut node);
            if self.phase == Phase::Starting {
                taints.extend(of_pool("startupTaints"));
            } else {
                labels["karpenter.sh/initialized"] = json!("true");
            }
        }
        if self.phase == Phase::Deleting {
            taints.push(json!({"key": "karpenter.sh/disrupted", "effect": "NoSchedule"}));
        }
        if self.cordoned {
            node["spec"]["unschedulable"] = json!(true);
            taints.push(json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}));
        }
        taints.into_iter().for_each(|taint| push(&mut node["spec"]["taints"], taint));
        (node["metadata"]["labels"], node["status"]) = (labels, status);
        node["status"]["conditions"] = json!([{"type": "Ready", "status": "True"}]);
        objects.push(node);
        objects.extend(self.attach_limit.map(|count| storage::csi_node(&self.name, count)));
        objects.extend(pods.into_iter().map(|(mut pod, _)| {
            pod["spec"]["nodeName"] = json!(self.name);
            if pod["status"].is_null() {
                pod["status"] =
                    json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
            }
            pod
        }));
        objects
    }

    fn claim(&self, pool: &Pool, labels: &Value, status: &Value, provider_id: &str) -> Value {
        let mut spec = pool.spec["template"]["spec"].clone();
        spec["requirements"] = json!([expression(INSTANCE_TYPE, "In", &[&self.instance_type.name])]);
        let mut claim = object("karpenter.sh/v1", "NodeClaim", &format!("claim-of-{}", self.name), spec);
        (claim["metadata"]["labels"], claim["status"]) = (labels.clone(), status.clone());
        claim["status"]["providerID"] = json!(provider_id);
        let stages = match self.phase {
            Phase::InFlight => 1,
            Phase::Starting => 2,
            Phase::Ready | Phase::Deleting => 3,
        };
        for stage in &["Launched", "Registered", "Initialized"][..stages] {
            let condition = json!({"type": stage, "status": "True", "reason": stage, "message": "", "lastTransitionTime": LONG_AGO});
            push(&mut claim["status"]["conditions"], condition);
        }
        if self.phase != Phase::InFlight {
            claim["status"]["nodeName"] = json!(self.name);
        }
        self.finalize(&mut claim);
        claim
    }

    fn finalize(&self, object: &mut Value) {
        object["metadata"]["finalizers"] = json!(["karpenter.sh/termination"]);
        if self.phase == Phase::Deleting {
            object["metadata"]["deletionTimestamp"] = json!(LONG_AGO);
        }
    }
}
