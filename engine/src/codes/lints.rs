//! The codes for input that a cluster accepts, and that probably does not do what was meant.

codes! {
    /// A requirement or selector names a value that no type, zone or pool has.
    ///
    /// Neither the API server nor Karpenter checks architectures, zones, families or types. A value
    /// such as `x86` matches nothing; beside valid values it only makes the choice narrower than meant.
    ///
    /// Use the nearest real value, which the message gives, or remove it. A type that is newer than the
    /// [catalog](../catalog.md) is reported too.
    "unmatched-value",

    /// A custom key looks like a slip for a well-known label.
    ///
    /// It is misspelt or has the wrong prefix. In a pool, Karpenter takes it for a custom label: it
    /// restricts nothing, and is put on whatever type is launched. In a pod, it matches no pool.
    ///
    /// Use the well-known key that the message gives.
    "misspelt-key",

    /// A resource's name looks like a slip for a known one.
    ///
    /// The API server takes any name with a domain, and any name at all in a pool's `limits`. A pod
    /// that requests such a resource fits no type, and a limit on it limits nothing.
    ///
    /// Use the name that the message gives, such as `nvidia.com/gpu`.
    "misspelt-resource",

    /// The requirements on one key leave no value.
    ///
    /// Requirements on the same key intersect, so `In [a]` beside `In [b]` allows neither. `Gt` and
    /// `Lt` exclude their bounds. Nothing validates this, and Karpenter's errors show the key as
    /// `DoesNotExist`. In a pool, on a well-known key, the finding is `pool-launches-nothing`.
    ///
    /// For either value, write one `In [a, b]`. Otherwise remove one of the lines.
    "contradiction",

    /// An amount has a unit that is almost surely not the one meant.
    ///
    /// `memory: 512m` is half a byte, `memory: 512` is 512 bytes, and `cpu: 500M` is 500 million cores.
    /// All are valid. Too small a request packs pods onto nodes that cannot hold them, and too large a
    /// one fits nowhere.
    ///
    /// Write `Mi` or `Gi` for memory and storage, and `m` for thousandths of a CPU.
    "unit-slip",

    /// A spread's `labelSelector` does not select the workload's own pods.
    ///
    /// Those pods then never add to any domain's count, so they may all land in one. Neither Karpenter
    /// nor kube-scheduler reports it.
    ///
    /// Give the selector the labels of the pod template.
    "selector-misses-own-pods",

    /// The Karpenter release in use has a known fault that this input would meet.
    ///
    /// The plan follows the current release, so it may show a success that yours would not have. The
    /// message names the release that mends the fault, and links to the public report.
    ///
    /// Upgrade Karpenter and its CRDs, or avoid the line shown. If the message says that your release
    /// *may* have the fault, only its API versions are known; name it with `--karpenter-version`.
    ///
    /// ## Where the faults come from
    ///
    /// They are one table, in `engine/src/explain/known_faults.rs`, and it is far from complete. Each row
    /// starts from a public issue or pull request. Its releases were found by reading the faulty code at
    /// every tag of the AWS provider from v0.27.0, with the commit of Karpenter's core that the tag pins,
    /// so backports count. The old releases were not run.
    ///
    /// A row is reported only if the plan does what the fault touches. A missing price, for instance, is
    /// reported only if the workload's pool could give it no other family.
    "known-fault",

    /// The input rests on a rule that has changed since the Karpenter release in use.
    ///
    /// dryfit simulates one release, and the message says how yours differs.
    ///
    /// Check that part of the plan yourself, or upgrade. If the release was only inferred, name it
    /// with `--karpenter-version`.
    "rule-changed",

    /// A NodePool is ready, but no instance type meets its own requirements.
    ///
    /// Pods go to other pools or stay Pending. The pool gets a `NoCompatibleInstanceTypes` event.
    ///
    /// Loosen one of the lines shown. `dryfit types` lists what each pool allows.
    "pool-launches-nothing",

    /// A DaemonSet's pod lacks room, or its host port, on a node that it should run on.
    ///
    /// Karpenter launches no node for a DaemonSet, and does not enlarge one. The pod stays Pending,
    /// unless its priority lets it preempt others.
    ///
    /// Give the DaemonSet a high `priorityClassName`, or replace the node.
    "daemonset-does-not-fit",

    /// Pods on several nodes mount one EBS volume.
    ///
    /// They are all scheduled, but those on the other nodes stay in `ContainerCreating` with a
    /// `Multi-Attach error`.
    ///
    /// Give each pod its own volume, with a StatefulSet's `volumeClaimTemplates`, or use a shared file
    /// system.
    "volume-on-several-nodes",

    /// A StorageClass creates each volume before its pod is placed.
    ///
    /// With `Immediate` binding, the default, the volume's zone is chosen with no regard to the pod.
    /// The plan takes it to suit. If it does not, kube-scheduler reports a `volume node affinity conflict`.
    ///
    /// Set `volumeBindingMode: WaitForFirstConsumer`. The field is immutable, so recreate the class.
    "immediate-binding",

    /// A zone's subnets have fewer free addresses than the new nodes and pods need.
    ///
    /// Launches fail with `InsufficientFreeAddressesInSubnet`, or pods stay in `ContainerCreating`.
    /// The VPC CNI also keeps spare addresses, so the real need is higher than the one shown.
    ///
    /// Add a subnet in that zone, or allow more zones.
    "subnet-addresses",

    /// A pool allows both architectures, and its class selects AMIs whose architecture is unknown.
    ///
    /// Karpenter launches only types that some selected AMI suits. With one image, the real nodes may
    /// differ from the plan's.
    ///
    /// Require `kubernetes.io/arch` in the pool, or give the class with its `status.amis`.
    "assumed-images",

    /// A node class selects subnets, reservations or a placement group that the input does not describe.
    ///
    /// Karpenter would ask EC2. The message says what the plan does instead.
    ///
    /// Give the class with its `status`, or describe them in a [Scenario](../input.md#scenario).
    "unresolved-selector",

    /// The input uses a feature whose gate is off by default.
    ///
    /// The API server accepts NodeOverlays, static pools and CapacityBuffers, but Karpenter acts on
    /// them only when their gate is on.
    ///
    /// Turn the gate on in Karpenter, and say so in a [Scenario](../input.md#scenario), under
    /// `karpenter.settings.FEATURE_GATES`.
    "feature-gate-off",

    /// Karpenter applies none of a NodeOverlay.
    ///
    /// The overlay fails Karpenter's validation, or sets what another of the same weight sets. Its
    /// status shows that it is not ready.
    ///
    /// Correct it, or give the two overlays different weights.
    "overlay-dropped",

    /// A CapacityBuffer refers to a template or a workload that the input lacks.
    ///
    /// The plan holds no room for it.
    ///
    /// Add that object to the input, or correct the reference.
    "buffer-unresolved",

    /// A static NodePool asks for more nodes than Kubernetes supports.
    ///
    /// Karpenter would try to launch them all. The plan stops at the number in the message.
    ///
    /// Check `spec.replicas`.
    "too-many-nodes",

    /// The input names a zone or a region other than the one being planned.
    ///
    /// Karpenter launches only in its own region, and nothing checks the zones in a requirement.
    ///
    /// Correct the zone, or plan for that region with `--region`.
    "other-region",

    /// A Scenario names a region that dryfit has no catalog for.
    ///
    /// The plan is for another region, so its types and prices may not apply.
    ///
    /// Correct the name, or load a snapshot of that region with `--catalog`.
    "unknown-region",

    /// A subnet or an offering is in a zone that the region's catalog lacks.
    ///
    /// dryfit does not know what is sold there, so it launches nothing there.
    ///
    /// Correct the name, or load a snapshot that has the zone with `--catalog`.
    "unknown-zone",

    /// A Scenario's `instanceType` matches no type in the region.
    ///
    /// That row changes nothing.
    ///
    /// Correct the name or the glob. `dryfit types` lists the region's types.
    "unknown-instance-type",

    /// A Karpenter setting has a value that cannot be read.
    ///
    /// The plan uses its default. Karpenter itself would probably fail to start.
    ///
    /// Use a value of the form that the message gives.
    "bad-setting",

    /// A pod has something that its workload's template lacks, and the input does not show why.
    ///
    /// Either the template has changed, or admission added it. An extra container is taken for a
    /// webhook's, and copied to new pods. An extra toleration or request is taken for a change.
    ///
    /// Add the Deployment's ReplicaSets and the namespace's LimitRanges, or write into the template
    /// what the webhook adds.
    "ambiguous-template",

    /// A workload has more pods than replicas, so the plan leaves out some that are not bound.
    ///
    /// Its controller deletes those first. The plan does not say whether they would fit.
    ///
    /// To plan them, raise the count with `--scale NAMESPACE/NAME=N`.
    "surplus-pods",

    /// The input uses something that affects scheduling, and that dryfit does not model.
    ///
    /// The input may be valid, and the real result may differ. The message says what the plan does
    /// instead; [the whole list](../behaviour.md#what-is-not) is short.
    ///
    /// Check that part of the plan yourself.
    "not-modelled",
}
