//! The lines that a Pending pod's finding cites fail by themselves, and stop failing without any one.
//!
//! A scenario is a list of constraints, each on a line of its own, around one pod and a cluster that
//! stays as it is. The test only ever writes manifests and counts Pending pods.
//! `DRYFIT_MINIMAL_SEEDS` is a count or a range.

use std::collections::{BTreeMap, BTreeSet};

use dryfit_engine::Effort;
use dryfit_engine::report::{Plan, Severity};

use crate::random::Random;
use crate::support::{in_parallel, plan, seeds};

const REGION: &str = "me-south-1";
const ZONE: &str = "topology.kubernetes.io/zone";

/// Where a line goes, how often it is drawn, and its choices. `AWS/` and `ZONE` are short for keys.
const CONSTRAINTS: &[(&str, usize, &[&str])] = &[
    (
        "pool",
        50,
        &["AWS/instance-category In c", "AWS/instance-category In m, r", "AWS/instance-category NotIn t, c"],
    ),
    (
        "pool",
        35,
        &[
            "AWS/instance-family In m5, c5",
            "AWS/instance-family In t3",
            "AWS/instance-family In c6g",
            "AWS/instance-family In i3en",
        ],
    ),
    ("pool", 40, &["AWS/instance-cpu Lt '8'", "AWS/instance-cpu In '2', '4'", "AWS/instance-cpu Gt '16'"]),
    (
        "pool",
        20,
        &[
            "AWS/instance-generation Gt '5'",
            "AWS/instance-size In large, xlarge",
            "AWS/instance-memory Lt '20000'",
        ],
    ),
    ("pool", 40, &["kubernetes.io/arch In amd64", "kubernetes.io/arch In arm64"]),
    ("pool", 50, &["karpenter.sh/capacity-type In spot", "karpenter.sh/capacity-type In on-demand"]),
    (
        "pool",
        45,
        &[
            "ZONE In me-south-1a, me-south-1b",
            "ZONE In me-south-1c",
            "ZONE In me-south-1a, me-south-1b, me-south-1c",
            "ZONE NotIn me-south-1c",
        ],
    ),
    ("pool", 6, &["{key: AWS/instance-family, operator: Exists, minValues: 4}"]),
    ("team", 40, &["team In red", "team In blue"]),
    ("taints", 3, &["{key: dedicated, effect: NoSchedule}"]),
    ("limits", 15, &["cpu: 10", "cpu: 14", "memory: 40Gi", "nodes: 2"]),
    ("kubelet", 15, &["maxPods: 1", "maxPods: 2"]),
    (
        "kubelet",
        20,
        &[
            "systemReserved: {memory: 6Gi}",
            "systemReserved: {cpu: '2'}",
            "evictionHard: {memory.available: 40%}",
        ],
    ),
    ("disk", 10, &["{deviceName: /dev/xvda, ebs: {volumeSize: 8Gi}}"]),
    ("subnets", 25, &["[{zone: me-south-1a}, {zone: me-south-1b}]", "[{zone: me-south-1a}]"]),
    (
        "offerings",
        15,
        &["{instanceType: 'c*', price: unpublished}", "{capacityType: spot, price: unpublished}"],
    ),
    ("offerings", 15, &["{zone: me-south-1c, available: false}", "{instanceType: 'm*', available: false}"]),
    ("daemons", 40, &["resources: {requests: {cpu: 900m}}", "resources: {requests: {memory: 2Gi}}"]),
    (
        "daemons",
        30,
        &["resources: {requests: {cpu: 300m, memory: 1Gi}}", "ports: [{containerPort: 80, hostPort: 80}]"],
    ),
    ("selector", 12, &["kubernetes.io/arch: arm64", "kubernetes.io/arch: amd64"]),
    (
        "selector",
        20,
        &[
            "team: red",
            "karpenter.sh/capacity-type: spot",
            "ZONE: me-south-1c",
            "node.kubernetes.io/instance-type: m5.large",
        ],
    ),
    (
        "affinity",
        25,
        &[
            "AWS/instance-category In r, t",
            "AWS/instance-local-nvme Gt '100'",
            "ZONE NotIn me-south-1a",
            "AWS/instance-cpu In '8'",
        ],
    ),
    ("requests", 60, &["cpu: 1", "cpu: 3", "cpu: 7", "cpu: 200"]),
    ("requests", 60, &["memory: 2Gi", "memory: 6Gi", "memory: 13Gi", "memory: 100Gi"]),
    ("requests", 12, &["ephemeral-storage: 10Gi", "ephemeral-storage: 30Gi"]),
    ("ports", 15, &["{containerPort: 80, hostPort: 80}"]),
    ("volume", 8, &["ZONE In me-south-1a", "ZONE In me-south-1c"]),
    ("topology", 35, &["spread", "podAntiAffinity"]),
    ("node", 25, &["me-south-1c"]),
];

type Line = (&'static str, &'static str);

fn expression(line: &str) -> String {
    match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
        [key, operator, values] if !line.starts_with('{') => {
            format!("{{key: {key}, operator: {operator}, values: [{values}]}}")
        }
        _ => line.into(),
    }
}

/// A node of the pool that takes no more pods.
fn node(name: &str, zone: &str, labels: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{ZONE: {zone}, kubernetes.io/os: linux, {labels}}}}}, \
         spec: {{taints: [{{key: full, effect: NoSchedule}}]}}, status: {{capacity: {{cpu: 4, memory: 16Gi}}}}}}"
    )
}

/// Each line that is `kept` ends in a comment with its position.
fn manifests(lines: &[Line], kept: &BTreeSet<usize>) -> String {
    let each = |place: &str, write: &dyn Fn(usize, &str) -> String| -> String {
        let own = kept.iter().filter(|&&at| lines[at].0 == place);
        own.map(|&at| format!("{} #{at}\n", write(at, lines[at].1))).collect()
    };
    let items = |place: &str| each(place, &|_, it| format!("  {},", expression(it)));
    let entries = |place: &str| each(place, &|_, it| format!("  {it},"));
    let unless_empty = |before: &str, inner: String, after: &str| {
        if inner.is_empty() { inner } else { format!("{before}\n{inner}  {after}") }
    };
    // A pool's constraint on a key of its own also defines the key. Without it, any value will do.
    let team = match items("team") {
        lifted if lifted.is_empty() && lines.iter().any(|it| it.0 == "team") => {
            format!("  {},\n", expression("team In red, blue"))
        }
        own => own,
    };
    let rule = "topologyKey: ZONE, labelSelector: {matchLabels: {app: web}}";
    let topology = |kind: &str, text: String| {
        if kept.iter().any(|&at| lines[at].1 == kind) {
            each("topology", &|_, _| text.clone())
        } else {
            String::new()
        }
    };
    let spread = topology(
        "spread",
        format!(
            "  topologySpreadConstraints: [{{{rule}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, nodeAffinityPolicy: Ignore}}],"
        ),
    );
    let repel = topology(
        "podAntiAffinity",
        format!("  podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{{rule}}}]}},"),
    );
    let terms = |place: &str, key: &str| {
        unless_empty(
            &format!("  nodeAffinity: {{{key}: {{nodeSelectorTerms: [{{matchExpressions: ["),
            items(place),
            "]}]}},\n",
        )
    };

    let mut documents = vec![
        format!(
            "{{apiVersion: dryfit/v1, kind: Scenario, spec: {{\n{}  offerings: [\n{}  ]}}}}",
            each("subnets", &|_, it| format!("  subnets: {it},")),
            entries("offerings")
        ),
        format!(
            "{{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {{name: main}}, spec: {{role: node, amiSelectorTerms: [{{alias: al2023@latest}}], \
             subnetSelectorTerms: [{{tags: {{a: b}}}}], securityGroupSelectorTerms: [{{id: sg-1}}], kubelet: {{\n{}  }}, blockDeviceMappings: [\n{}  ]}}}}",
            entries("kubelet"),
            entries("disk"),
        ),
        format!(
            "{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: main}}, spec: {{limits: {{\n{}  }}, template: {{spec: {{taints: [\n{}  ], \
             nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}}, requirements: [\n{}{team}  ]}}}}}}}}",
            entries("limits"),
            entries("taints"),
            items("pool"),
        ),
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: data}}"
            .into(),
        format!(
            "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: data}}, spec: {{\n{}  }}}}",
            terms("volume", "required")
        ),
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: web, labels: {{app: web}}}}, spec: {{volumes: [{{name: data, persistentVolumeClaim: {{claimName: data}}}}],\n\
             {spread}  nodeSelector: {{\n{}  }}, affinity: {{\n{repel}{}  }}, containers: [{{name: main, ports: [\n{}  ], resources: {{requests: {{\n{}  }}}}}}]}}}}",
            entries("selector"),
            terms("affinity", "requiredDuringSchedulingIgnoredDuringExecution"),
            entries("ports"),
            entries("requests"),
        ),
    ];
    for zone in ["a", "b"] {
        documents.push(node(zone, &format!("{REGION}{zone}"), "karpenter.sh/nodepool: main"));
        documents.push(format!("{{apiVersion: v1, kind: Pod, metadata: {{name: web-{zone}, labels: {{app: web}}}}, spec: {{nodeName: {zone}, containers: [{{name: main}}]}}}}"));
    }
    documents.push(each("node", &|_, zone| node("stray", zone, "")));
    documents.push(each("daemons", &|at, container| {
        format!(
            "--- {{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: agent-{at}}}, spec: {{selector: {{matchLabels: {{app: agent}}}}, \
             template: {{metadata: {{labels: {{app: agent}}}}, spec: {{tolerations: [{{key: dedicated, operator: Exists}}], containers: [{{name: main, {container}}}]}}}}}}}}"
        )
    }));
    documents.join("\n---\n").replace("AWS/", "karpenter.k8s.aws/").replace("ZONE", ZONE)
}

fn planned(text: &str) -> Plan {
    let plan = plan(text, REGION, Effort::None);
    let unread = plan.findings.iter().find(|it| it.severity == Severity::Error && it.workload.is_none());
    assert!(unread.is_none(), "{unread:?}\n{text}");
    plan
}

/// The finding's code and the size of its set, if the pod stays Pending.
fn check(seed: u64) -> Result<Option<(String, usize)>, String> {
    let random = Random::new(seed);
    let drawn = CONSTRAINTS.iter().filter(|(_, percent, _)| random.chance(*percent));
    let lines: Vec<Line> = drawn.map(|(place, _, choices)| (*place, random.pick(choices))).collect();
    let text = manifests(&lines, &(0..lines.len()).collect());
    let Some(finding) = planned(&text).findings.into_iter().find(|it| it.severity == Severity::Error) else {
        return Ok(None);
    };

    let position = |line: u32| text.lines().nth(line as usize - 1)?.rsplit_once('#')?.1.parse().ok();
    let cited: Option<BTreeSet<usize>> =
        finding.locations.iter().filter(|it| !it.related).map(|it| position(it.line)).collect();
    let fail = |problem: String| {
        let named: Vec<_> = cited.iter().flatten().map(|&at| lines[at]).collect();
        Err(format!("seed {seed}: {problem}\n  {}\n  cited: {named:?}\n  of: {lines:?}", finding.message))
    };
    let Some(set) = &cited else { return fail("a cited line is no constraint".into()) };
    let fails = |kept: &BTreeSet<usize>| planned(&manifests(&lines, kept)).summary.pending > 0;
    if !fails(set) {
        return fail("the set does not fail by itself".into());
    }
    match set.iter().find(|&&at| fails(&(set - &[at].into()))) {
        Some(&spare) => fail(format!("it still fails without {:?}", lines[spare])),
        None => Ok(Some((finding.code, set.len()))),
    }
}

#[test]
fn a_cited_set_fails_by_itself_and_needs_every_member() {
    let outcomes = in_parallel(&Vec::from_iter(seeds("DRYFIT_MINIMAL_SEEDS", 1000)), |&seed| check(seed));
    let failures: Vec<&str> =
        outcomes.iter().filter_map(|it| it.as_ref().err().map(String::as_str)).collect();
    assert!(
        failures.is_empty(),
        "{} sets are wrong:\n{}",
        failures.len(),
        failures[..failures.len().min(12)].join("\n")
    );

    let (mut codes, mut sizes) = (BTreeMap::<&str, u32>::new(), BTreeMap::<usize, u32>::new());
    for (code, size) in outcomes.iter().flatten().flatten() {
        *codes.entry(code).or_default() += 1;
        *sizes.entry(*size).or_default() += 1;
    }
    println!("{} sets, by cause {codes:?} and by size {sizes:?}", sizes.values().sum::<u32>());
    assert!(outcomes.len() < 1000 || (codes.len() >= 10 && sizes.len() >= 4), "the scenarios are too alike");
}
