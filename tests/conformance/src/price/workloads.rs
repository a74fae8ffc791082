//! The price benchmark's scenarios: five kinds of workload at five sizes, under three pools.

use std::collections::BTreeSet;

use dryfit_engine::Options;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::scenario::Scenario;

/// Pods, and the Deployments that they belong to.
pub const SIZES: [(u32, u32); 5] = [(50, 6), (200, 12), (500, 20), (2000, 40), (5000, 60)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Web,
    /// CPU-heavy pods beside memory-heavy ones.
    Mixed,
    Tiny,
    /// One Deployment in four wants a GPU.
    Gpu,
    /// A web fleet under DaemonSets that take 1.2 CPUs and 2.5 GiB of each node.
    Daemons,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    /// Categories c, m and r above generation 2. With GPU pods, g and p as well.
    Any,
    Amd64,
    /// The same, with at most 16 vCPUs.
    Small,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub kind: Kind,
    pub pods: u32,
    pub deployments: u32,
    pub pool: Pool,
    /// Every Deployment is spread over zones, and one in three has anti-affinity on the hostname.
    pub spread: bool,
    pub seed: u64,
}

impl Case {
    pub fn all(seed: u64, spread: bool) -> Vec<Self> {
        let mut cases = Vec::new();
        for kind in [Kind::Web, Kind::Mixed, Kind::Tiny, Kind::Gpu, Kind::Daemons] {
            for (pods, deployments) in SIZES {
                let case = |pool| Self { kind, pods, deployments, pool, spread, seed };
                cases.extend([Pool::Any, Pool::Amd64, Pool::Small].map(case));
            }
        }
        cases
    }

    pub fn name(&self) -> String {
        let spread = if self.spread { "-spread" } else { "" };
        format!("{:?}-{}-{:?}{spread}", self.kind, self.pods, self.pool).to_lowercase()
    }

    pub fn scenario(&self) -> Scenario {
        let mut rng = Rng::with_seed(self.seed << 32 | (self.kind as u64) << 24 | u64::from(self.pods));
        let subnets = ["a", "b", "c"].map(|letter| json!({"zone": format!("us-east-1{letter}"), "tags": {"karpenter.sh/discovery": "bench"}}));
        let account = json!({"region": "us-east-1", "subnets": subnets});
        let mut objects = vec![json!({"apiVersion": "dryfit/v1", "kind": "Scenario", "spec": account})];
        objects.extend(self.pool());
        let daemons: &[(u32, u32)] = match self.kind {
            Kind::Daemons => &[(50, 64), (100, 128), (250, 512), (300, 768), (500, 1088)],
            _ => &[(50, 64), (100, 128)],
        };
        for (at, &(cpu, memory)) in daemons.iter().enumerate() {
            objects.push(workload("DaemonSet", &format!("agent-{at}"), (cpu, memory, 0)));
        }
        for (at, replicas) in self.replicas(&mut rng).into_iter().enumerate() {
            let name = format!("app-{at}");
            let mut deployment = workload("Deployment", &name, self.size(at, &mut rng));
            deployment["spec"]["replicas"] = json!(replicas);
            if self.spread {
                keep_apart(&mut deployment["spec"]["template"]["spec"], &name, at % 3 == 2);
            }
            objects.push(deployment);
        }
        let (options, features) = (Options::default(), BTreeSet::new());
        Scenario { region: "us-east-1".into(), objects, options, features }
    }

    /// A few large Deployments and many small ones, each of at least one pod.
    fn replicas(&self, rng: &mut Rng) -> Vec<u32> {
        let weights: Vec<u32> = (0..self.deployments).map(|_| rng.u32(1..=6).pow(2)).collect();
        let before = |at: usize| {
            (self.pods - self.deployments) * weights[..at].iter().sum::<u32>() / weights.iter().sum::<u32>()
        };
        (0..weights.len()).map(|at| 1 + before(at + 1) - before(at)).collect()
    }

    /// Millicores, MiB and GPUs.
    fn size(&self, at: usize, rng: &mut Rng) -> (u32, u32, u32) {
        let mut pick = |items: &[u32]| items[rng.u32(..items.len() as u32) as usize];
        match self.kind {
            Kind::Mixed if at.is_multiple_of(2) => {
                let cpu = pick(&[1000, 1500, 2000, 3000, 4000]);
                (cpu, cpu * pick(&[512, 1024, 1536]) / 1000, 0)
            }
            Kind::Mixed => (pick(&[250, 500, 1000, 2000]), 1024 * pick(&[4, 6, 8, 12, 16, 24]), 0),
            Kind::Tiny => (pick(&[10, 20, 25, 50, 100]), pick(&[16, 32, 64, 128, 200]), 0),
            Kind::Gpu if at.is_multiple_of(4) => {
                (pick(&[1000, 2000, 3000, 6000]), 1024 * pick(&[4, 8, 12, 24]), 1)
            }
            Kind::Web | Kind::Gpu | Kind::Daemons => (
                pick(&[100, 200, 250, 500, 750, 1000, 1500, 2000]),
                pick(&[128, 256, 512, 768, 1024, 2048, 3072, 4096]),
                0,
            ),
        }
    }

    fn pool(&self) -> [Value; 2] {
        let require = |key: &str, operator: &str, values: &[&str]| json!({"key": key, "operator": operator, "values": values});
        let categories = ["c", "m", "r", "g", "p"];
        let categories = &categories[..if self.kind == Kind::Gpu { 5 } else { 3 }];
        let mut requirements = vec![
            require("karpenter.sh/capacity-type", "In", &["on-demand"]),
            require("karpenter.k8s.aws/instance-category", "In", categories),
            require("karpenter.k8s.aws/instance-generation", "Gt", &["2"]),
        ];
        if self.pool != Pool::Any {
            requirements.push(require("kubernetes.io/arch", "In", &["amd64"]));
        }
        if self.pool == Pool::Small {
            requirements.push(require("karpenter.k8s.aws/instance-cpu", "Lt", &["17"]));
        }
        let class = json!({
            "role": "node",
            "amiSelectorTerms": [{"alias": "al2023@latest"}],
            "subnetSelectorTerms": [{"tags": {"karpenter.sh/discovery": "bench"}}],
            "securityGroupSelectorTerms": [{"tags": {"karpenter.sh/discovery": "bench"}}],
        });
        let reference = json!({"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "general"});
        let pool = json!({"template": {"spec": {"nodeClassRef": reference, "requirements": requirements}}});
        [("karpenter.k8s.aws/v1", "EC2NodeClass", class), ("karpenter.sh/v1", "NodePool", pool)].map(
            |(version, kind, spec)| {
                json!({"apiVersion": version, "kind": kind, "metadata": {"name": "general"}, "spec": spec})
            },
        )
    }
}

/// 10,000 pods, for the time that they take. In the `distinct` ones, hardly two have the same size.
pub fn large(seed: u64) -> Vec<(String, Scenario)> {
    let (mut found, mut rng) = (Vec::new(), Rng::with_seed(seed));
    for pool in [Pool::Any, Pool::Small] {
        let case = Case { kind: Kind::Web, pods: 10_000, deployments: 200, pool, spread: false, seed };
        let cases = [case, Case { kind: Kind::Mixed, ..case }, Case { spread: true, ..case }];
        found.extend(cases.map(|it| (it.name(), it.scenario())));
        let mut distinct = Case { deployments: case.pods, ..case }.scenario();
        for object in distinct.objects.iter_mut().filter(|it| it["kind"] == "Deployment") {
            object["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"] = json!({"cpu": format!("{}m", rng.u32(100..2000)), "memory": format!("{}Mi", rng.u32(128..4096))});
        }
        found.push((case.name().replace("web", "distinct"), distinct));
    }
    found
}

fn workload(kind: &str, name: &str, (cpu, memory, gpus): (u32, u32, u32)) -> Value {
    let mut resources = json!({"requests": {"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi")}});
    if gpus > 0 {
        resources["limits"] = json!({"nvidia.com/gpu": gpus.to_string()});
    }
    let container = json!({"name": "main", "image": "example.com/app:1", "resources": resources});
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}});
    json!({
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template},
    })
}

fn keep_apart(spec: &mut Value, name: &str, by_host: bool) {
    let selector = json!({"matchLabels": {"app": name}});
    spec["topologySpreadConstraints"] = json!([{
        "topologyKey": "topology.kubernetes.io/zone",
        "maxSkew": 1,
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": selector,
    }]);
    if by_host {
        let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": selector});
        spec["affinity"] =
            json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
    }
}
