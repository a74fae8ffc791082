//! The benchmarks' input: ordinary manifests, the same on every run.

/// The lengths share no factor, so that the Deployments cover every pair.
const CPUS: [&str; 7] = ["100m", "250m", "500m", "1", "200m", "750m", "2"];
const MEMORIES: [&str; 6] = ["128Mi", "512Mi", "1Gi", "256Mi", "2Gi", "4Gi"];

/// Each of these two follows [`pool`], and adds to its requirements.
pub const MISSPELT_FAMILY: &str =
    "        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6ii]}\n";
pub const THIRD_ZONE: &str =
    "        - {key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a, us-east-1b]}
---
apiVersion: v1
kind: Node
metadata: {name: fargate, labels: {topology.kubernetes.io/zone: us-east-1c}}
spec: {taints: [{key: eks.amazonaws.com/compute-type, value: fargate, effect: NoSchedule}]}
";

pub const NODE_CLASS: &str = "\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: KarpenterNodeRole
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms:
    - tags: {karpenter.sh/discovery: bench}
  securityGroupSelectorTerms:
    - tags: {karpenter.sh/discovery: bench}
";

/// A pool and its node class. With no cap it allows every type, zone and capacity type.
pub fn pool(most_vcpus: Option<u32>) -> String {
    let cap = most_vcpus.map(|most| {
        format!(
            "        - {{key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: [\"{}\"]}}\n",
            most + 1
        )
    });
    format!(
        "\
{NODE_CLASS}---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}
      requirements:
        - {{key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}}
{}",
        cap.unwrap_or_default()
    )
}

/// `count` Deployments with `pods` replicas in all. The largest has up to nine times the smallest's.
pub fn deployments(count: usize, pods: usize) -> String {
    let weight_before = |index: usize| (0..index).map(|earlier| 1 + 2 * (earlier % 5)).sum::<usize>();
    let pods_before = |index| pods * weight_before(index) / weight_before(count);
    (0..count).map(|index| deployment(index, pods_before(index + 1) - pods_before(index))).collect()
}

fn deployment(index: usize, replicas: usize) -> String {
    let (cpu, memory) = (CPUS[index % CPUS.len()], MEMORIES[index % MEMORIES.len()]);
    format!(
        "\
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{index}
spec:
  replicas: {replicas}
  selector:
    matchLabels: {{app: app-{index}}}
  template:
    metadata:
      labels: {{app: app-{index}}}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {{app: app-{index}}}
      containers:
        - name: main
          image: registry.example/app-{index}:1
          resources:
            requests: {{cpu: \"{cpu}\", memory: {memory}}}
"
    )
}
