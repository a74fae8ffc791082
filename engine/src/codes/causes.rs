//! The codes that say why a pod stays Pending, or why a pool rejects an instance type.

codes! {
    /// Karpenter skips the NodePool, because it or its node class is not ready.
    ///
    /// The API server accepts the pool, but it names a class that does not exist, its class finds no
    /// subnet, or it fails Karpenter's own validation. Karpenter logs `ignoring nodepool, not ready`,
    /// and `kubectl describe nodepool` shows the condition that is false.
    ///
    /// Correct the name or value in the message. If the class does exist, add it to the input.
    "pool-not-ready",

    /// The NodePool is static, so it never grows for a pod.
    ///
    /// A pool with `spec.replicas` keeps that many nodes, and the pod fits on none of them. With no
    /// other pool, Karpenter logs `no dynamic nodepools found`.
    ///
    /// Raise `replicas`, or add a pool without it.
    "static-pool",

    /// Karpenter does not consider the pod at all.
    ///
    /// It ignores a pod that selects a hostname, a restricted key or only unknown capacity types, that
    /// uses `matchFields`, or that opts out with `karpenter.sh/nodepool DoesNotExist`. It also ignores
    /// one whose volume claim is missing, or is unbound with no StorageClass that waits for the pod.
    /// No pool is tried, so the pod's events name none.
    ///
    /// Select nodes by a label that a pool sets, or mend the claim or StorageClass in the message.
    "pod-ignored",

    /// The pod does not tolerate one of the pool's taints.
    ///
    /// Karpenter's `FailedScheduling` event says `did not tolerate`. The key, the value and the
    /// effect must all match. `startupTaints` need no toleration.
    ///
    /// Add the toleration to the pod. If an agent removes the taint once the node is up, list it under
    /// `startupTaints` instead.
    "taint",

    /// The pod, its volumes and the pool want different values for one key.
    ///
    /// A new node must meet all of them, and they share no value. Karpenter says
    /// `incompatible requirements, key …`.
    ///
    /// Widen the pool or the pod's selector. A bound EBS volume cannot leave its zone, so there it
    /// is the pool or the pod that must give.
    "conflict",

    /// The pod selects a custom label that the pool does not define.
    ///
    /// Karpenter knows only its well-known labels and those in the pool's template labels or
    /// requirements. It says `label "…" does not have known values`. Labels that something else puts
    /// on nodes later do not count.
    ///
    /// Add the label to the pool, or correct the pod's key.
    "undefined-label",

    /// No instance type has all the labels that the pool and the pod require.
    ///
    /// Each requirement may be sound by itself: family `m6g` and architecture `amd64` both exist, but
    /// not together. Karpenter says `no instance type met all requirements`, or
    /// `NodePool requirements filtered out all compatible available instance types`.
    ///
    /// Loosen one of the lines shown. `dryfit types` lists each type's labels.
    "label-mismatch",

    /// The node class needs a feature that the allowed types lack.
    ///
    /// Network interfaces, nested virtualisation, connection tracking, a placement group and the AMI
    /// family each rule out some types. Karpenter treats their offerings as unavailable, and does not
    /// name the class.
    ///
    /// Allow types that have the feature, or drop it from the class.
    "unsuited-to-class",

    /// EC2 does not sell the allowed types in the zone, or as the capacity type, that is wanted.
    ///
    /// Karpenter's error speaks of `a required offering`. Zone letters differ between accounts, so
    /// unless the input pairs names with ids, check with
    /// `aws ec2 describe-instance-type-offerings --location-type availability-zone`.
    ///
    /// Allow a zone in which the type is sold, or another type.
    "not-offered",

    /// The node class has no subnet in any zone that would do.
    ///
    /// Karpenter launches only where `subnetSelectorTerms` finds a subnet; the class's
    /// `status.subnets` lists them. Its error blames the requirements or the offering, and does not
    /// mention subnets.
    ///
    /// Create or tag a subnet in that zone, or use a zone that has one.
    "no-subnet",

    /// Every offering that would do is unavailable.
    ///
    /// A Scenario marks it so, or its capacity reservation is used up. In a cluster, an
    /// `InsufficientInstanceCapacity` error from EC2 has the same effect for three minutes.
    ///
    /// Allow more types, zones or capacity types.
    "unavailable",

    /// AWS sells the offering but publishes no price, so Karpenter will not launch it.
    ///
    /// This is usual for spot in Local Zones. Karpenter's error says that no instance type met the
    /// requirements or had the offering, and does not mention the price.
    ///
    /// Allow another capacity type, zone or family. From v1.14 a NodeOverlay can set the price.
    /// `--corrected` shows the plan with an estimate.
    "no-price",

    /// The pod needs more of a resource than any allowed type has left for pods.
    ///
    /// What is left is capacity less the VM's overhead, the kubelet's reservations, the eviction
    /// threshold and DaemonSets: an 8 GiB m5.large has 6903Mi before DaemonSets. Karpenter says
    /// `no instance type has enough resources`, and its figures include the DaemonSets.
    ///
    /// Allow a larger type. For `ephemeral-storage`, enlarge the disk in the class's
    /// `blockDeviceMappings`. For a device, allow a family that has it.
    "too-small",

    /// A DaemonSet takes the pod's host port on every node that it could get.
    ///
    /// kube-scheduler says `didn't have free ports for the requested pod ports`. Karpenter's error
    /// blames the instance types, and does not name the port.
    ///
    /// Use another `hostPort`, or keep the DaemonSet off this pool. With `hostNetwork`, every
    /// `containerPort` is a host port.
    "host-port",

    /// The pool's limits leave no room for a node that would do.
    ///
    /// Limits count the whole capacity of nodes, not what pods request. Karpenter says
    /// `all available instance types exceed limits for nodepool`.
    ///
    /// Raise `spec.limits`, or allow smaller types.
    "over-limit",

    /// A topology spread or a pod affinity term needs a domain in which nothing can be launched.
    ///
    /// A spread counts every domain that any pool names or any eligible node is in, even one that
    /// this pod can never use. One empty domain then holds the others to `maxSkew` pods each.
    /// Karpenter says `unsatisfiable topology constraint`.
    ///
    /// For a spread, let a pool launch in that domain, or leave it out with a required node affinity on
    /// the same key. For an affinity, check that it looks in the namespace of the pods it wants. Write
    /// `topologyKey` with the current label: Karpenter does not translate the deprecated ones there.
    "topology",

    /// Too few types, families or other values are left to meet a `minValues`.
    ///
    /// The count is taken after the pod's selectors and requests have narrowed the pool, and again
    /// after the list is cut for launch. Karpenter says `minValues requirement is not met`.
    ///
    /// Lower `minValues`, allow more types, or set `MIN_VALUES_POLICY=BestEffort`.
    "min-values",

    /// No AMI of the node class suits the types that would do.
    ///
    /// Karpenter does not look at AMIs while it schedules. It creates the NodeClaim, the launch fails,
    /// and it tries again.
    ///
    /// Select an AMI for that architecture or accelerator, or require in the pool the
    /// `kubernetes.io/arch` that the AMI has.
    "no-image",

    /// The NodeClaim has more requirements than its CRD allows.
    ///
    /// A claim has an item for each template label, each requirement key and each key that its pods
    /// select, and a few of Karpenter's own. The cap is 100, or 30 in most releases up to v0.37.0. The pool
    /// is valid, but Karpenter logs `spec.requirements: Too many` on every pass, and the pod gets no
    /// event from it.
    ///
    /// Use fewer template labels. If the cap is 30, upgrade Karpenter and its CRDs: the installed CRD
    /// decides.
    "claim-over-cap",

    /// Karpenter counts on a node that kube-scheduler refuses.
    ///
    /// The two follow slightly different rules. Karpenter launches nothing and logs no error; the pod
    /// has its `Nominated` events beside kube-scheduler's `FailedScheduling`.
    ///
    /// Change the constraint in the message, so that both read it alike.
    "scheduler-disagrees",

    /// kube-scheduler refuses each node that Karpenter launches for the pod.
    ///
    /// In a cluster, nodes appear, stay empty and are removed, while the pod stays Pending. Each one
    /// is billed.
    ///
    /// Change the constraint in the message. Until then, a limit on the pool bounds the cost.
    "keeps-launching",

    /// The pod would fit alone, but other pods take a limit or a domain first.
    ///
    /// Karpenter places the largest pods first and never goes back, so in a cluster the pod that loses
    /// may be another one.
    ///
    /// Raise the pool's limits, or loosen the topology rules that these pods share.
    "crowded-out",

    /// Other NodeClaims hold every capacity reservation that the pod could use.
    ///
    /// Karpenter puts the pod off to its next pass, with no error event, and tries no other pool.
    ///
    /// Reserve more instances, or allow another capacity type.
    "reservations-held",

    /// Admission refuses the workload's pods.
    ///
    /// The workload itself is accepted, but its pods break a LimitRange or disagree with their
    /// RuntimeClass. No pod appears; the ReplicaSet, StatefulSet or Job has a `FailedCreate` event.
    ///
    /// Change one of the two lines shown.
    "pod-refused",

    /// The workload's controller never gets as far as creating some pods.
    ///
    /// An `OrderedReady` StatefulSet waits for each pod before it creates the next, and a rollout
    /// waits within `maxSurge` and `maxUnavailable`. The workload shows fewer ready replicas than it wants.
    ///
    /// Mend what it waits for, or raise `--passes` if that cut the plan short.
    "pods-not-created",

    /// No NodePool could be read, and no existing node takes the pod.
    ///
    /// The input has pools, but each is refused or skipped. Karpenter would log `no nodepools found`.
    ///
    /// Mend the pools' own errors first.
    "no-pool",

    /// The pod waits for kube-scheduler to preempt others.
    ///
    /// It has a `status.nominatedNodeName`, so Karpenter launches nothing for it. dryfit does not model
    /// preemption; in a cluster the pod probably runs once its victims have gone.
    ///
    /// Remove that field from the input to plan it as a new pod.
    "preemption",

    /// The plan stopped at the number of passes asked for.
    ///
    /// Karpenter would go on, and later passes may place the pod.
    ///
    /// Raise `--passes`, or leave it out.
    "passes-used",

    /// dryfit stopped before the plan came to rest.
    ///
    /// It bounds its effort, and this input needs very many passes. Karpenter would go on, slowly.
    ///
    /// Plan fewer replicas. Pods that start one at a time, as in an `OrderedReady` StatefulSet, take a
    /// pass each.
    "plan-incomplete",

    /// The pod stays Pending, and dryfit did not work out why.
    ///
    /// The verdict holds, but the input has more causes than one plan explains.
    ///
    /// Run `dryfit explain --workload NAMESPACE/NAME`.
    "unexplained",

    /// A workload has more pods than dryfit plans.
    ///
    /// One plan creates at most 500,000 pods, and a workload that would pass that is skipped.
    ///
    /// Check `replicas`, or plan a smaller number with `--scale`.
    "too-many-pods",
}
