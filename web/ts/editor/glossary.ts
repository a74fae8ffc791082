// What the fields and labels that bear on scheduling mean, and the choices of those that have few.

const POLICY = ["Honor", "Ignore"];

export const CHOICES = new Map<string, readonly string[]>([
  ["amiFamily", ["AL2023", "AL2", "Bottlerocket", "Windows2019", "Windows2022", "Custom"]],
  ["consolidationPolicy", ["WhenEmptyOrUnderutilized", "WhenEmpty"]],
  ["effect", ["NoSchedule", "PreferNoSchedule", "NoExecute"]],
  ["instanceStorePolicy", ["RAID0"]],
  ["nodeAffinityPolicy", POLICY],
  ["nodeTaintsPolicy", POLICY],
  ["podManagementPolicy", ["OrderedReady", "Parallel"]],
  ["protocol", ["TCP", "UDP", "SCTP"]],
  ["volumeBindingMode", ["WaitForFirstConsumer", "Immediate"]],
  ["whenUnsatisfiable", ["DoNotSchedule", "ScheduleAnyway"]],
]);

/** By a field's name, or by its parent's and its own where the name has two meanings. */
const FIELDS = {
  affinity: "Rules on which nodes the pod may run on, and beside which pods.",
  amiFamily:
    "The kind of image. It decides the operating system, the default disks and the kubelet's reserve.",
  amiSelectorTerms: "The images that nodes boot. A type needs one for its architecture.",
  blockDeviceMappings: "The node's EBS volumes. They decide its ephemeral storage.",
  capacityReservationSelectorTerms: "The capacity reservations that nodes may be launched into.",
  effect:
    "NoSchedule and NoExecute keep out pods that do not tolerate the taint. PreferNoSchedule only discourages them.",
  evictionHard: "What must stay free before the kubelet evicts pods. It is taken off allocatable.",
  hostPort: "A port on the node, so no two pods that use it share a node.",
  initContainers: "They run one by one, so only the largest request counts. A sidecar's is added.",
  instanceStorePolicy: "RAID0 makes the instance's local NVMe disks its ephemeral storage.",
  kubeReserved: "Set aside for the kubelet and the container runtime. It is taken off allocatable.",
  labelSelector: "The pods that are counted. It usually matches the pod's own labels.",
  "resources.limits": "The most that the container may use. A limit with no request is also the request.",
  "spec.limits": "Caps the total: of a NodePool's nodes, or of each pod or container in a LimitRange.",
  matchLabelKeys: "Counts only the pods that have this pod's values of these labels, such as one rollout's.",
  maxPods:
    "The most pods on a node, DaemonSet pods included. By default it follows from the type's network interfaces.",
  maxSkew: "How many more matching pods a domain may have than the emptiest domain that counts.",
  minDomains: "While fewer domains count than this, the emptiest is taken to have no pods.",
  minValues: "A NodeClaim must keep at least this many values of the key to choose from.",
  nodeAffinity: "Requirements on the node's labels. One term must hold, with all its expressions.",
  nodeAffinityPolicy: "Honor, the default, counts only the nodes that the pod's selector and affinity allow.",
  nodeClassRef: "The EC2NodeClass that gives this pool its subnets, images and disks.",
  nodeSelector: "Labels that the pod's node must have, all of them.",
  nodeTaintsPolicy:
    "Ignore, the default, counts even the nodes whose taints the pod does not tolerate. Honor leaves them out.",
  offerings: "Changes to the catalog's prices and availability. Later rows win.",
  podAffinity: "Keeps the pod in a domain that has a matching pod.",
  podAntiAffinity: "Keeps the pod out of a domain that has a matching pod.",
  podsPerCore: "Caps a node's pods at this many for each vCPU.",
  preferredDuringSchedulingIgnoredDuringExecution:
    "Karpenter tries these as requirements, and drops them one by one if the pod does not fit.",
  requests: "What the pod needs of a node's allocatable. Scheduling goes by this, not by use.",
  requiredDuringSchedulingIgnoredDuringExecution: "If these cannot be met, the pod stays Pending.",
  requirements: "What a node may be. All must hold, together with those of its pods.",
  schedulingGates: "The pod is not scheduled until every gate is removed.",
  startupTaints: "Taints that something removes once the node is up. Pods need not tolerate them.",
  subnetSelectorTerms: "The subnets that nodes may use. A zone with none gets no node.",
  systemReserved: "Set aside for the operating system. It is taken off allocatable.",
  taints: "Only pods that tolerate these run on the node.",
  tolerations: "The taints that the pod accepts. They allow a node, and do not ask for it.",
  topologyKey: "The node label whose values are the domains, such as zones or hosts.",
  topologySpreadConstraints: "Keeps matching pods even across the values of a node label.",
  "spec.weight": "Of the pools or overlays that could apply, the heaviest comes first.",
  whenUnsatisfiable:
    "DoNotSchedule leaves the pod Pending rather than exceed maxSkew. ScheduleAnyway makes it a preference.",
};

const AWS = "karpenter.k8s.aws/";
const LABELS = {
  [`${AWS}capacity-reservation-id`]: "The capacity reservation that the node runs in.",
  [`${AWS}capacity-reservation-interruptible`]: "Whether the node's reservation can be taken back.",
  [`${AWS}capacity-reservation-type`]:
    "Whether the node's reservation is an ordinary one or a capacity block.",
  [`${AWS}ec2nodeclass`]: "The EC2NodeClass that the node was launched with.",
  [`${AWS}instance-accelerator-count`]: "How many accelerators other than GPUs the type has.",
  [`${AWS}instance-accelerator-manufacturer`]: "Who makes the type's accelerators.",
  [`${AWS}instance-accelerator-name`]: "The model of the type's accelerators.",
  [`${AWS}instance-capability-flex`]: "Whether it is a flex type, such as m7i-flex.large.",
  [`${AWS}instance-category`]: "The letters before the generation: c in c6a.large.",
  [`${AWS}instance-cpu`]: "How many vCPUs the type has.",
  [`${AWS}instance-cpu-manufacturer`]: "Who makes the processor.",
  [`${AWS}instance-cpu-sustained-clock-speed-mhz`]: "The processor's sustained speed, in MHz.",
  [`${AWS}instance-ebs-bandwidth`]: "The most bandwidth to EBS, in megabits a second.",
  [`${AWS}instance-encryption-in-transit-supported`]: "Whether the type encrypts traffic between instances.",
  [`${AWS}instance-family`]: "The part before the dot: c6a in c6a.large.",
  [`${AWS}instance-generation`]: "The number in the family's name: 6 in c6a.large.",
  [`${AWS}instance-gpu-count`]: "How many GPUs the type has.",
  [`${AWS}instance-gpu-manufacturer`]: "Who makes the type's GPUs.",
  [`${AWS}instance-gpu-memory`]: "The memory of one GPU, in MiB.",
  [`${AWS}instance-gpu-name`]: "The model of the type's GPUs.",
  [`${AWS}instance-hypervisor`]: "The type's hypervisor.",
  [`${AWS}instance-local-nvme`]: "The size of the local NVMe disks, in GB.",
  [`${AWS}instance-memory`]: "The type's memory, in MiB.",
  [`${AWS}instance-network-bandwidth`]: "The baseline network bandwidth, in megabits a second.",
  [`${AWS}instance-size`]: "The part after the dot: large in c6a.large.",
  [`${AWS}instance-tenancy`]: "Whether the instance shares its hardware with other accounts.",
  [`${AWS}placement-group-id`]: "The placement group that the node is in.",
  [`${AWS}placement-group-partition`]: "The node's partition of its placement group.",
  "karpenter.sh/capacity-type":
    "How the instance is bought. Karpenter prefers reserved, then spot, then on-demand.",
  "karpenter.sh/nodepool": "The NodePool that launched the node.",
  "kubernetes.io/arch": "The processor's architecture.",
  "kubernetes.io/hostname": "The node's own name. As a topologyKey it makes each node a domain.",
  "kubernetes.io/os": "The operating system, which the node class's image decides.",
  "node.kubernetes.io/instance-type": "The EC2 instance type.",
  "node.kubernetes.io/windows-build": "The Windows build of the node's image.",
  "topology.k8s.aws/zone-id": "The zone's id, which means the same place in every account.",
  "topology.kubernetes.io/region": "The AWS region.",
  "topology.kubernetes.io/zone": "The zone's name. Its letter may mean another place in another account.",
};

const MEANINGS = new Map<string, string>(Object.entries({ ...FIELDS, ...LABELS }));

/** Of a label, or of a field of the mapping at `path`. */
export function meaning(word: string, path: string[]): string | undefined {
  return MEANINGS.get(`${path.at(-1)}.${word}`) ?? MEANINGS.get(word);
}
