//! The seeded workloads, as ordinary manifests. docs/performance.md describes them.

use std::fmt;
use std::str::FromStr;

use crate::bench::manifests;

const ZONE: &str = "topology.kubernetes.io/zone";
const HOSTNAME: &str = "kubernetes.io/hostname";
/// All but us-east-1e, which sells no recent family.
const ZONES: [&str; 5] = ["us-east-1a", "us-east-1b", "us-east-1c", "us-east-1d", "us-east-1f"];
const MILLICORES: [u64; 5] = [100, 250, 500, 1000, 1500];
const MEBIBYTES: [u64; 6] = [100, 256, 512, 1024, 2048, 4096];
const LABEL_VALUES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];
const UNSCHEDULABLE: &str = "status: {phase: Pending, conditions: [{type: PodScheduled, status: \"False\", reason: Unschedulable}]}\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Mixed,
    Distinct,
    Fleet,
    Busy,
}

impl Shape {
    /// Karpenter can be given these as they are, with no other controller.
    pub fn is_bare_pods(self) -> bool {
        matches!(self, Self::Mixed | Self::Distinct)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    pub shape: Shape,
    /// Those that wait for a node.
    pub pods: u64,
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{:?}-{}", self.shape, self.pods).to_lowercase())
    }
}

impl FromStr for Workload {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let pods = name.split_once('-').and_then(|(_, pods)| pods.parse().ok());
        let pods = pods.filter(|pods| (1000..=150_000).contains(pods));
        let shapes = [Shape::Mixed, Shape::Distinct, Shape::Fleet, Shape::Busy].into_iter();
        let found =
            shapes.filter_map(|shape| Some(Self { shape, pods: pods? })).find(|it| it.to_string() == name);
        found.ok_or("write mixed, distinct, fleet or busy, with 1000 to 150000 pods, as in mixed-5000".into())
    }
}

impl Workload {
    pub fn manifests(self) -> String {
        let dice = &mut Dice(42);
        match self.shape {
            Shape::Mixed => {
                manifests::pool(None) + &String::from_iter((0..self.pods).map(|at| mixed(at, dice)))
            }
            Shape::Distinct => {
                manifests::pool(None) + &String::from_iter((0..self.pods).map(|at| distinct(at, dice)))
            }
            Shape::Fleet => fleet(self.pods, dice),
            Shape::Busy => busy(self.pods, dice),
        }
    }
}

/// SplitMix64, written out so that no upgrade changes the workloads.
struct Dice(u64);

impl Dice {
    fn below(&mut self, count: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) % count
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn size(&mut self) -> (u64, u64) {
        (self.pick(&MILLICORES), self.pick(&MEBIBYTES))
    }
}

/// `fields` is empty, or each of them is followed by a comma.
fn spec(fields: &str, (millicores, mebibytes): (u64, u64)) -> String {
    format!(
        "{{{fields}containers: [{{name: main, image: app, resources: {{requests: {{cpu: {millicores}m, memory: {mebibytes}Mi}}}}}}]}}"
    )
}

/// Each constraint is a key and what to do when it is unsatisfiable.
fn spread(label: &str, constraints: &[(&str, &str)]) -> String {
    let each = constraints.iter().map(|(key, otherwise)| {
        format!(
            "{{topologyKey: {key}, maxSkew: 1, whenUnsatisfiable: {otherwise}, labelSelector: {{matchLabels: {{{label}}}}}}}"
        )
    });
    format!("topologySpreadConstraints: [{}], ", Vec::from_iter(each).join(", "))
}

fn affinity(kind: &str, key: &str, label: &str) -> String {
    format!(
        "affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {key}, labelSelector: {{matchLabels: {{{label}}}}}}}]}}}}, "
    )
}

fn pending_pod(at: u64, labels: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: pod-{at:06}, labels: {{{labels}}}}}\nspec: {spec}\n{UNSCHEDULABLE}"
    )
}

fn mixed(at: u64, dice: &mut Dice) -> String {
    let [own, selected] = [(); 2].map(|()| format!("tier: {}", dice.pick(&LABEL_VALUES)));
    let (label, rule) = match at % 5 {
        0 => (own, String::new()),
        1 => (own, spread(&selected, &[(ZONE, "DoNotSchedule")])),
        2 => (own, spread(&selected, &[(HOSTNAME, "DoNotSchedule")])),
        3 => {
            let label = own.replace("tier", "flock");
            (label.clone(), affinity("podAffinity", ZONE, &label))
        }
        _ => ("app: loner".into(), affinity("podAntiAffinity", HOSTNAME, "app: loner")),
    };
    pending_pod(at, &label, &spec(&rule, dice.size()))
}

fn distinct(at: u64, dice: &mut Dice) -> String {
    // The two ranges share no factor, so no pair comes twice.
    let size = (100 + at * 577 % 1401, 100 + at * 1543 % 3997);
    let selector = match dice.below(12) {
        0 => format!("kubernetes.io/arch: {}", dice.pick(&["amd64", "arm64"])),
        1 => format!("karpenter.k8s.aws/instance-category: {}", dice.pick(&["c", "m", "r"])),
        2 => format!("karpenter.sh/capacity-type: {}", dice.pick(&["spot", "on-demand"])),
        3 => format!("{ZONE}: {}", dice.pick(&ZONES)),
        _ => String::new(),
    };
    pending_pod(at, &format!("job: job-{at}"), &spec(&format!("nodeSelector: {{{selector}}}, "), size))
}

/// One pool for each team. Every second one is tainted, and every third has a limit.
fn team_pools(teams: u64, dice: &mut Dice) -> String {
    let pool = |team| {
        let categories = dice.pick(&["c, m, r", "c, m", "m, r"]);
        let archs = dice.pick(&["amd64", "arm64", "amd64, arm64"]);
        let capacity_types = dice.pick(&["spot", "on-demand", "spot, on-demand"]);
        let (vcpus, zones) = (dice.pick(&[16, 32, 48, 64]) + 1, ZONES.join(", "));
        let taints = if team % 2 == 0 {
            format!("{{key: team, value: team-{team}, effect: NoSchedule}}")
        } else {
            String::new()
        };
        let limits = if team % 3 == 0 { "cpu: 1000000" } else { "" };
        format!(
            "\
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {{name: team-{team}}}
spec:
  limits: {{{limits}}}
  template:
    metadata: {{labels: {{team: team-{team}}}}}
    spec:
      nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}
      taints: [{taints}]
      requirements:
        - {{key: karpenter.k8s.aws/instance-category, operator: In, values: [{categories}]}}
        - {{key: karpenter.k8s.aws/instance-generation, operator: Gt, values: [\"4\"]}}
        - {{key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: [\"{vcpus}\"]}}
        - {{key: kubernetes.io/arch, operator: In, values: [{archs}]}}
        - {{key: karpenter.sh/capacity-type, operator: In, values: [{capacity_types}]}}
        - {{key: {ZONE}, operator: In, values: [{zones}]}}
"
        )
    };
    manifests::NODE_CLASS.to_owned() + &String::from_iter((0..teams).map(pool))
}

fn controller(kind: &str, name: &str, replicas: Option<u64>, spec: &str) -> String {
    let replicas = replicas.map(|count| format!("  replicas: {count}\n")).unwrap_or_default();
    format!(
        "---\napiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n{replicas}  selector: {{matchLabels: {{app: {name}}}}}\n  \
         template:\n    metadata: {{labels: {{app: {name}}}}}\n    spec: {spec}\n"
    )
}

const DAEMON_SIZE: (u64, u64) = (50, 100);

/// From the ninth on, each runs on one architecture.
fn daemon_spec(at: u64, node: &str) -> String {
    let arch =
        if at < 8 { "" } else { ["kubernetes.io/arch: amd64", "kubernetes.io/arch: arm64"][at as usize % 2] };
    spec(&format!("{node}tolerations: [{{operator: Exists}}], nodeSelector: {{{arch}}}, "), DAEMON_SIZE)
}

fn daemon_sets(count: u64) -> String {
    (0..count).map(|at| controller("DaemonSet", &format!("agent-{at}"), None, &daemon_spec(at, ""))).collect()
}

/// Its team's pool, and in 7 of 10 a rule about its own pods.
fn app_fields(app: u64, teams: u64, dice: &mut Dice) -> String {
    let (label, team) = (format!("app: app-{app}"), app % teams);
    let rule = match dice.below(10) {
        0..4 => spread(&label, &[(ZONE, "DoNotSchedule")]),
        4..6 => spread(&label, &[(ZONE, "DoNotSchedule"), (HOSTNAME, "ScheduleAnyway")]),
        6 => affinity("podAntiAffinity", HOSTNAME, &label),
        _ => String::new(),
    };
    format!("nodeSelector: {{team: team-{team}}}, tolerations: [{{key: team, value: team-{team}}}], {rule}")
}

/// Deployments of 10 to 90 replicas.
fn fleet(pods: u64, dice: &mut Dice) -> String {
    const TEAMS: u64 = 20;
    let mut text = team_pools(TEAMS, dice) + &daemon_sets(10);
    let (mut left, mut swing) = (pods, 0);
    for app in 0..pods.div_ceil(50) {
        swing = if app % 2 == 0 { dice.below(41) } else { swing };
        let wanted = if app % 2 == 0 { 50 + swing } else { 50 - swing };
        let replicas = wanted.min(left);
        let spec = spec(&app_fields(app, TEAMS, dice), dice.size());
        text += &controller("Deployment", &format!("app-{app}"), Some(replicas), &spec);
        left -= replicas;
    }
    text
}

/// Each node runs 3 DaemonSet pods and 25 others, which leave little of its CPU.
fn busy(pending: u64, dice: &mut Dice) -> String {
    const TEAMS: u64 = 10;
    const APPS: u64 = 1000;
    const MILLICORES_LEFT: u64 = 15_890;
    let mut text = team_pools(TEAMS, dice) + &daemon_sets(3);
    // The first app of each team is the smallest there is.
    let size = |app, dice: &mut Dice| if app < TEAMS { (MILLICORES[0], MEBIBYTES[0]) } else { dice.size() };
    let apps = Vec::from_iter((0..APPS).map(|app| (app_fields(app, TEAMS, dice), size(app, dice))));
    let mut serial = 0;
    let mut pod = |kind: &str, owner: String, spec: String, status: &str| {
        serial += 1;
        format!(
            "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {owner}-{serial:06}, labels: {{app: {owner}}}, \
             ownerReferences: [{{apiVersion: apps/v1, kind: {kind}, name: {owner}, controller: true}}]}}\nspec: {spec}\n{status}"
        )
    };
    for at in 0..5000 {
        let (name, team, zone) = (format!("node-{at:04}"), dice.below(TEAMS), dice.pick(&ZONES));
        let taints = if team % 2 == 0 {
            format!("{{key: team, value: team-{team}, effect: NoSchedule}}")
        } else {
            String::new()
        };
        text += &format!(
            "\
---
apiVersion: v1
kind: Node
metadata:
  name: {name}
  labels:
    {HOSTNAME}: {name}
    {ZONE}: {zone}
    kubernetes.io/arch: amd64
    kubernetes.io/os: linux
    node.kubernetes.io/instance-type: m6i.4xlarge
    karpenter.sh/capacity-type: on-demand
    karpenter.sh/nodepool: team-{team}
    karpenter.sh/registered: \"true\"
    karpenter.sh/initialized: \"true\"
    team: team-{team}
spec: {{taints: [{taints}]}}
status:
  capacity: {{cpu: 16, memory: 62Gi, pods: 234}}
  allocatable: {{cpu: {MILLICORES_LEFT}m, memory: 59Gi, pods: 234}}
  conditions: [{{type: Ready, status: \"True\"}}]
"
        );
        let node = format!("nodeName: {name}, ");
        for daemon in 0..3 {
            text += &pod("DaemonSet", format!("agent-{daemon}"), daemon_spec(daemon, &node), "");
        }
        let mut left = MILLICORES_LEFT - 3 * DAEMON_SIZE.0;
        for to_come in (0..25).rev() {
            let drawn = dice.below(APPS / TEAMS) * TEAMS + team;
            let app = if apps[drawn as usize].1.0 + to_come * MILLICORES[0] <= left { drawn } else { team };
            let (fields, size) = &apps[app as usize];
            left -= size.0;
            text += &pod("ReplicaSet", format!("app-{app}"), spec(&(node.clone() + fields), *size), "");
        }
    }
    for at in 0..pending {
        let app = at / 10 * 7 % APPS;
        let (fields, size) = &apps[app as usize];
        text += &pod("ReplicaSet", format!("app-{app}"), spec(fields, *size), UNSCHEDULABLE);
    }
    text
}
