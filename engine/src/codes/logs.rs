//! The codes for logs and events in the input.

codes! {
    /// dryfit places a pod that a log or an event shows failing.
    ///
    /// The cluster then has something that the input lacks: nodes, running pods, a subnet missing from
    /// a zone, a quota. The finding names what the message shows of it, or else the usual suspects. It
    /// is an error if the pod is known only from the message.
    ///
    /// Believe the message over the plan. Add the objects that it points to, or state the facts in a
    /// Scenario. If the message is from before a change, remove it from the input.
    "log-disagrees",

    /// A message of Karpenter's or kube-scheduler's, in plain words.
    ///
    /// It is an error if the message is all there is to go by, or gives another reason than the plan. It is a note if the plan fails in the
    /// same way and has its own finding, or if the message reports no fault that still holds.
    ///
    /// The finding gives the way out. Add the manifests to get it as a tested edit.
    "log-message",

    /// A log shows that the API server refused a NodeClaim.
    ///
    /// Most often the claim has too many requirements, since each label of its pool's template becomes
    /// one. The pool looks Ready, and its pods stay Pending.
    ///
    /// Remove labels or requirements from the pool. If the cap is 30, upgrade Karpenter and its CRDs.
    "log-claim-refused",

    /// A log, an event or a NodeClaim's condition shows that EC2 refused a launch.
    ///
    /// Capacity, quotas, free addresses and IAM are not in any manifest, so a plan cannot foresee these.
    ///
    /// The finding gives the way out for each error code. To see where pods go while an offering is out
    /// of stock, mark it `available: false` in a Scenario.
    "log-launch-failed",

    /// A pod, a pool or the DaemonSet overhead was rebuilt from a log.
    ///
    /// They hold only what the message shows. Karpenter prints a pool's and a pod's requirements
    /// together, and only five values of each.
    ///
    /// Add the real manifests for exact figures, and for fixes.
    "rebuilt-from-log",
}
