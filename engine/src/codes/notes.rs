//! The codes that explain a success, or state what a plan assumes.

codes! {
    /// A workload runs in a lighter pool than the heaviest.
    ///
    /// Karpenter tries pools by weight and says nothing of those that fail, as long as one succeeds. It
    /// also puts a pod on a node that it has already planned, whatever that node's pool.
    ///
    /// If the heavier pool was meant for this workload, change what the message names.
    "heavier-pool-skipped",

    /// A node is much larger than its pods need.
    ///
    /// Karpenter launches the cheapest type that meets every constraint, and the message names what
    /// rules out the next size down. It also packs a batch of pods onto as few nodes as it can. A cluster
    /// shows only the result.
    ///
    /// Loosen that constraint if the size is not wanted.
    "large-node",

    /// Karpenter gave up a preference to place the pod.
    ///
    /// It starts with preferences as hard rules, and drops them one by one until the pod fits. It
    /// logs that only at debug level.
    ///
    /// If the preference matters, let a pool meet it, or make it required.
    "preference-dropped",

    /// A preference makes Karpenter launch more nodes.
    ///
    /// kube-scheduler treats a preference as a score, but Karpenter treats it as a rule for as long as
    /// a new node can meet it. A preferred anti-affinity on hostname gives each pod a node.
    ///
    /// Use a hostname spread with a larger `maxSkew`, or set `PREFERENCE_POLICY=Ignore` in Karpenter.
    "preference-adds-nodes",

    /// Nothing fixes the architecture, so the pods may get arm64 nodes.
    ///
    /// A NodePool allows both unless it says otherwise, and Graviton is often the cheapest. A container
    /// whose image is for amd64 alone then fails with `exec format error`.
    ///
    /// Require `kubernetes.io/arch` in the pool or the pod, unless the images are built for both.
    "open-architecture",

    /// Nothing fixes the capacity type, so the pods get spot nodes.
    ///
    /// A NodePool allows every capacity type unless it says otherwise, and Karpenter prefers spot to
    /// on-demand. A Provisioner's default was on-demand, so this often follows a migration.
    ///
    /// Require `karpenter.sh/capacity-type` in the pool or the pod, unless interruptions are acceptable.
    "open-capacity-type",

    /// The verdict holds only if the cluster has no node in a zone that the pools leave out.
    ///
    /// A hard spread counts every zone with an eligible node, even a tainted or Fargate one. One such
    /// node holds each of the other zones to `maxSkew` pods, and the rest stay Pending. The input has no
    /// Nodes, so dryfit cannot tell.
    ///
    /// Add the output of `kubectl get nodes -o yaml`. A required node affinity on the zones that the
    /// pools allow makes the workload safe either way.
    "depends-on-nodes",

    /// The pod fits so narrowly that the usual DaemonSets would strand it.
    ///
    /// Karpenter sets room aside on each new node for DaemonSets, and the input has none. Nearly every
    /// EKS cluster runs at least `aws-node` and `kube-proxy`.
    ///
    /// Add the output of `kubectl get daemonsets -A -o yaml`, or allow a larger type.
    "depends-on-daemonsets",

    /// The search for fixes stopped short.
    ///
    /// dryfit verifies a fix by planning again, and bounds that effort on large input. The verdicts
    /// are complete, but some findings lack a fix, or have one that is not verified.
    ///
    /// Run `dryfit fix`, which tries for longer, or plan the workload with only its pools and classes.
    "fixes-incomplete",

    /// Karpenter needs many passes to launch the nodes.
    ///
    /// Zonal anti-affinity, an `OrderedReady` StatefulSet, a rollout or a tight limit lets only a few pods
    /// through in each pass. The others have `FailedScheduling` events meanwhile, which clear by themselves.
    ///
    /// To start sooner, use a topology spread in place of the anti-affinity, or
    /// `podManagementPolicy: Parallel`.
    "many-passes",

    /// A workload has 0 replicas, so one pod was tried.
    ///
    /// A cluster shows nothing until the workload is scaled up. This is a note if that pod would run,
    /// and a warning with the cause if it would stay Pending. It is not counted in the plan.
    ///
    /// Use `--scale NAMESPACE/NAME=N` to plan it in full.
    "zero-replicas",

    /// A workload's template differs from its pods, so it is planned as a rollout.
    ///
    /// New pods replace the old ones within `maxSurge` and `maxUnavailable`, as after `kubectl apply`.
    ///
    /// If no change was meant, export the workload and its pods at the same time.
    "rollout",

    /// What the plan assumes, because the input does not say.
    ///
    /// This may be the region, a pool, a node class, subnets, or that there are no DaemonSets. Each has
    /// [a default](../behaviour.md#assumptions).
    ///
    /// Add those objects, or a [Scenario](../input.md#scenario), to replace any that is wrong.
    "assumptions",

    /// The input has a DaemonSet's pods, but not the DaemonSet.
    ///
    /// Its controller pins each pod to one node, which hides the template's own node affinity. The
    /// plan takes it to have none, so it may be charged to nodes that it would not run on.
    ///
    /// Add the output of `kubectl get daemonsets -A -o yaml`.
    "assumed-daemonset",

    /// An AMI alias exists only for some releases of Kubernetes, and the plan takes yours to be one.
    ///
    /// On any other, the class finds no AMI and is not ready, and Karpenter skips its pools.
    ///
    /// Compare the message with `kubectl version`. AL2023 replaces AL2.
    "assumed-kubernetes-version",

    /// A Node lacks the labels that every kubelet sets, so they were filled in.
    ///
    /// It is taken to be Linux, with the labels that its zone, type and pool imply.
    ///
    /// Give the whole Node if pods select it by other labels.
    "assumed-node-labels",

    /// A pod names a RuntimeClass that the input lacks.
    ///
    /// A RuntimeClass can add overhead, a node selector and tolerations; the plan adds none. If it does
    /// not exist in the cluster either, the API server refuses the pod.
    ///
    /// Add it to the input.
    "assumed-runtime-class",

    /// A pod uses a claim, a volume or a StorageClass that the input lacks.
    ///
    /// It is taken to exist, to suit every zone and to count toward no attach limit. A node takes only
    /// so many EBS volumes, and one that already exists ties its pod to one zone.
    ///
    /// Add the output of `kubectl get pvc,pv,storageclass -o yaml`.
    "assumed-volumes",

    /// A zone's letter is not in the snapshot, so the zone that it stands for is a guess.
    ///
    /// Letters differ between accounts, and what EC2 sells goes by zone id.
    ///
    /// Pair names with ids in a [Scenario](../input.md#scenario)'s `subnets`, or give the class with its
    /// `status.subnets`.
    "assumed-zone-id",

    /// A price in the plan is an estimate.
    ///
    /// Every spot price is, and so are the on-demand prices that the [catalog](../catalog.md) lacks.
    /// Karpenter has the real ones, so it may choose another type.
    ///
    /// Set the prices that matter in a [Scenario](../input.md#scenario)'s `offerings`.
    "estimated-price",

    /// The input depends on network bandwidth or `pod-eni`, which the catalog estimates.
    ///
    /// Karpenter reads both from tables of its own, and the estimate is wrong for some types.
    ///
    /// Check the planned types against Karpenter's list of instance types.
    "estimated-table",

    /// A corrected plan launches an offering for which AWS publishes no price.
    ///
    /// Karpenter itself would not launch it; see [`no-price`](no-price.md). The price shown is an estimate.
    ///
    /// Leave out `--corrected` to see what Karpenter does.
    "unpublished-price",

    /// Karpenter is taken to be another release than the one that dryfit simulates.
    ///
    /// The release sets the keys on a NodeClaim and their cap. Other differences that touch the input
    /// are reported as [`rule-changed`](rule-changed.md) or [`known-fault`](known-fault.md). For a later
    /// release they are not known, so this is then a warning.
    ///
    /// If the release is wrong, name it with `--karpenter-version`.
    "other-version",

    /// The region that was asked for is not the Scenario's.
    ///
    /// `--region` wins. Zones that the Scenario names may then match nothing.
    ///
    /// Leave out the flag to use the Scenario's.
    "region-overridden",

    /// A NodeClaim in the input has not been launched.
    ///
    /// It has no size or zone yet, so the plan leaves it out and plans its pods anew.
    ///
    /// If it has been so for long, `kubectl describe nodeclaim` shows why the launch fails.
    "claim-not-launched",

    /// A Node has no `status.allocatable`, and its type does not tell its size.
    ///
    /// It counts as a topology domain, but the plan puts no pod on it.
    ///
    /// Give the Node with its `status`.
    "node-without-size",

    /// Some Nodes are being deleted, so their pods are planned anew.
    ///
    /// Karpenter does the same: it launches room for them while the nodes drain. A pod that cannot be
    /// evicted gets none: it stays, and so does its node. That is one with
    /// `karpenter.sh/do-not-disrupt: "true"`, one under several PodDisruptionBudgets, or one under a budget
    /// with `maxUnavailable: 0` or `minAvailable: 100%`.
    ///
    /// Nothing needs doing, unless a pod holds a node that should go.
    "nodes-deleting",

    /// A static NodePool has more nodes than `replicas`, so the surplus is deleted.
    ///
    /// Karpenter takes empty nodes first, and those with a do-not-disrupt pod last. It ignores the pool's
    /// disruption budgets. Their pods are planned anew, on other nodes or in other pools.
    ///
    /// If the nodes should stay, raise `spec.replicas`.
    "static-pool-shrinks",

    /// The plan was asked to take a zone to be down.
    ///
    /// EC2 launches nothing there. The zone's subnets and Node objects remain, so it still counts toward
    /// spreads, and its Nodes toward their pools' limits. The Nodes get the `unreachable` taints, and their
    /// pods are planned anew, as they are five minutes into an outage. DaemonSet pods stay, and so do pods
    /// that tolerate both taints. It is a warning if a pod has no controller to replace it.
    ///
    /// If a spread then leaves pods Pending, `whenUnsatisfiable: ScheduleAnyway` lets them into the other zones.
    "zone-down",

    /// The plan was asked to take spot capacity away.
    ///
    /// Every spot offering is unavailable. The spot Nodes of the input are reclaimed, whatever
    /// `karpenter.sh/do-not-disrupt` says, and their pods are planned anew. It is a warning if a pod has no
    /// controller to replace it.
    ///
    /// A pool that also allows `on-demand` falls back to it.
    "no-spot",

    /// A what-if control names a workload or a zone that is not there.
    ///
    /// The text or the region has changed since the control was set. The command line refuses such a name.
    ///
    /// Reset the control.
    "option-ignored",

    /// The cheapest packing could not keep a node within `--max-node-cpu` or `--min-spot-types`.
    ///
    /// Both give way before a pod would stay Pending or lose a preference. A pod may be too large for the cap, a
    /// pool may allow too few types, or smaller nodes may exceed a pool's limit. Pods that Karpenter puts on one
    /// node for their affinity stay together. A spot node counts as the largest type that EC2 may pick for it.
    ///
    /// Allow more instance types in the pool, raise its limits, or ask for less.
    "fragile-node",

    /// `dryfit diff` found that a NodePool is deleted, which removes all its nodes at once.
    ///
    /// Its NodeClaims go with it. No disruption budget applies, and no replacement starts first, so its pods are
    /// Pending until other pools have launched nodes. PodDisruptionBudgets still slow each drain. Renaming a pool
    /// deletes it too. It is an error if no other pool or node takes some pod.
    ///
    /// Create the new pool first. Then add a taint to the old pool's template, so that its nodes drift and are
    /// replaced within its budgets. Delete it once it has no nodes.
    "pool-deleted",

    /// `dryfit diff` found a change to a pool or a class that makes running nodes drift.
    ///
    /// Karpenter replaces them one by one, within the pool's budgets. A changed selector replaces only the nodes
    /// whose image, subnet or security groups it no longer finds. It is a warning if some node would stay, because
    /// its pods fit no new node or may not be evicted. Such a node still expires, and its pods are then Pending.
    /// It is an error if a pod is left Pending at once, as in a static pool or under a `terminationGracePeriod`.
    ///
    /// Give the running Nodes and Pods on both sides, or use `--cluster`, to see each node.
    "nodes-replaced",

    /// Some pods are bound to Nodes that the input lacks.
    ///
    /// They count as running, but not toward any spread, affinity or limit, as they would in a cluster.
    ///
    /// Add the output of `kubectl get nodes -o yaml`.
    "nodes-missing",
}
