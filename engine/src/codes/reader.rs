//! The codes of `manifest`: faults of one object, whatever else the input holds.

codes! {
    /// A document is not valid YAML or JSON.
    ///
    /// `kubectl apply` would stop at it with a parse error. dryfit skips that document and plans the
    /// rest. In a List, the items before the error are kept.
    ///
    /// Look at the line shown and the one above it for a tab, uneven indentation or an open quote.
    "yaml-syntax",

    /// A value is of the wrong type, such as a number where a string is needed.
    ///
    /// The API server refuses the object, so dryfit skips it. YAML reads `4`, `1.5` and `true` as
    /// numbers and booleans, while label and requirement values must be strings.
    ///
    /// Quote the value (`values: ["4"]`), or write the list or mapping that the message asks for.
    "wrong-type",

    /// An amount is not a Kubernetes quantity.
    ///
    /// The API server refuses the object with `quantities must match the regular expression`.
    ///
    /// Use `Ki`, `Mi`, `Gi` or `Ti` for powers of two, `k`, `M`, `G` or `T` for powers of ten, and `m`
    /// for thousandths. There is no `B`, and no space: `512Mi`, not `512MB`.
    "invalid-quantity",

    /// A field has a value that its schema does not allow.
    ///
    /// This covers an unknown operator, effect or policy, a number out of range, values that do not
    /// suit their operator, a request above its limit, and fields that exclude each other. The API
    /// server refuses the object with `is invalid`, so dryfit skips it. Where the schema lets the value
    /// through and Karpenter refuses it, as with most of a Provisioner, the message says so.
    ///
    /// Use one of the values that the message lists. Case matters, and some names changed between
    /// API versions: `WhenUnderutilized` became `WhenEmptyOrUnderutilized` in v1.
    "invalid-value",

    /// A required field is absent or empty.
    ///
    /// The API server refuses the object with `Required value`, so dryfit skips it.
    ///
    /// Add the field. If it seems to be there, check its spelling and indentation.
    "missing-field",

    /// One of Karpenter's objects lacks a required field that a plan can do without.
    ///
    /// The API server refuses it with `Required value`. People often leave a class's role and selector
    /// terms, or a pool's `nodeClassRef`, out of a paste, so the object is still planned. A redaction
    /// such as `ami-***` in an id or a name counts as absent. It is a warning, unless dryfit can supply
    /// every missing value itself: then it is an error with a fix.
    ///
    /// Add the fields before applying it. From v1, `nodeClassRef` needs `group` and `kind`, a
    /// `disruption` block needs `consolidateAfter`, and a class needs `amiSelectorTerms`.
    "incomplete-object",

    /// A requirement, a label or a tag has a key that Karpenter keeps for itself.
    ///
    /// The API server refuses the object, so dryfit skips it. Only well-known labels may be under
    /// `karpenter.sh` and `karpenter.k8s.aws`, so a misspelt one ends up here. v1beta1 also restricts
    /// most of `kubernetes.io` and `k8s.io`.
    ///
    /// Use the key that the message suggests, or put a label of your own under a domain of your own.
    "restricted-key",

    /// A container asks for a resource that is neither standard nor qualified by a domain.
    ///
    /// The API server refuses the object with `must be a standard resource type or fully qualified`.
    ///
    /// Use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a full name such as
    /// `nvidia.com/gpu`.
    "unknown-resource",

    /// A workload's selector does not select its own template.
    ///
    /// The API server refuses the workload with `selector does not match template labels`.
    ///
    /// Give `spec.template.metadata.labels` every label in `spec.selector`. The selector of a
    /// workload that already exists cannot change.
    "selector-mismatch",

    /// The kind does not exist in that API version.
    ///
    /// `kubectl apply` fails with `no matches for kind`, so dryfit skips the object.
    ///
    /// Use a version that the message lists. NodePools are in `karpenter.sh`, and EC2NodeClasses in
    /// `karpenter.k8s.aws`.
    "unknown-api-version",

    /// Pools of EKS Auto Mode stand beside Karpenter's own.
    ///
    /// Such a cluster has two controllers, and each launches nodes for any pod that suits its pools.
    /// dryfit plans them as one, and gives all new nodes `karpenter.k8s.aws/` labels, so a pod that
    /// selects on `eks.amazonaws.com/instance-…` is not matched.
    ///
    /// Plan each set of pools alone, with the workloads that are meant for it.
    "auto-mode-not-modelled",

    /// The input passes one of dryfit's [limits](../input.md#limits).
    ///
    /// The limits bound the time and memory that any input can take. A cluster may accept the
    /// object; dryfit skips it. Too many bytes or objects have the whole input refused.
    ///
    /// Leave out the kinds that scheduling does not read, or write out the YAML aliases that nest or
    /// repeat.
    "input-too-large",

    /// An object has a field that its kind does not define.
    ///
    /// `kubectl apply` refuses it with `strict decoding error: unknown field`. Clients that do not
    /// ask for strict validation have the field dropped, and the plan is made that way.
    ///
    /// Correct the name; the message gives the nearest. In a Scenario this is an error.
    "unknown-field",

    /// A real field is at the wrong depth, or comes from another API version.
    ///
    /// `kubectl apply` refuses it as an unknown field, and other clients have it dropped. Either way
    /// it has no effect, and the plan is made without it.
    ///
    /// Move it to where the message says. From v1, for instance, `kubelet` is on the EC2NodeClass, and
    /// `expireAfter` is under `spec.template.spec`.
    "misplaced-field",

    /// A field affects scheduling, and dryfit leaves it out.
    ///
    /// The field is valid and a cluster would honour it, so the real result may differ in the way that
    /// the message says. It is a note where the field seldom changes a plan.
    ///
    /// Check that part of the plan yourself.
    "field-not-modelled",

    /// An extended resource or huge pages are requested without a limit.
    ///
    /// The API server refuses the pod with `Limit must be set for non overcommitable resources`. The
    /// plan takes the limit to equal the request.
    ///
    /// Put the same amount under `limits`. A limit alone is enough.
    "missing-limit",

    /// One mapping has the same key twice.
    ///
    /// Strict clients refuse the object, and others keep the later value, as dryfit does. Two
    /// `kind` keys usually mean that a `---` is missing between two objects.
    ///
    /// Merge the two, or remove one.
    "duplicate-key",

    /// Two objects have the same kind, namespace and name.
    ///
    /// `kubectl apply` would overwrite the first with the second, so the later one is planned.
    ///
    /// Rename one if both are meant to exist, or pass only one of the files.
    "duplicate-object",

    /// An object has no `apiVersion`.
    ///
    /// `kubectl apply` refuses it with `apiVersion not set`. dryfit reads it as the current version of
    /// its kind, since the first line is easily lost in a paste.
    ///
    /// Add the line.
    "missing-api-version",

    /// An object uses an API version that Kubernetes no longer serves.
    ///
    /// `kubectl apply` fails with `no matches for kind`. dryfit reads it as the current version.
    ///
    /// Change `apiVersion` to the one in the message.
    "removed-api-version",

    /// A kind is a near miss of a known one, as in `Nodepool`.
    ///
    /// `kubectl apply` fails with `no matches for kind`, so dryfit skips the object.
    ///
    /// Correct the spelling. Case matters.
    "unknown-kind",

    /// An object describes containers, but dryfit cannot tell what pods come of it.
    ///
    /// It has no whole pod template, is only a template for other objects, or is a Rollout whose
    /// `workloadRef` names something that the input lacks. The plan leaves its new pods out.
    ///
    /// Give dryfit the workload that it refers to or creates, or its pods from `kubectl get pods -o yaml`.
    "unknown-workload",

    /// An object of another project's kind is planned from its pod templates.
    ///
    /// dryfit does not know that kind's controller. Each template gets the product of the `replicas`,
    /// `count` or `parallelism` fields on the way to it, or else one pod.
    ///
    /// Set another count with `--scale`, or add the real pods from `kubectl get pods -o yaml`.
    "assumed-workload",

    /// A pool of EKS Auto Mode is planned as one of Karpenter's.
    ///
    /// AWS runs its own build of Karpenter there, and publishes neither its version nor what its nodes
    /// reserve. [The manual](../input.md#eks-auto-mode) lists what dryfit takes from AWS's user guide and
    /// what it assumes.
    ///
    /// If a pod only just fits, compare `dryfit types` with a real node's allocatable resources.
    "assumed-auto-mode",

    /// A NodePool or Provisioner belongs to another project.
    ///
    /// Other projects use the same names for their kinds. Karpenter reads only those in the group
    /// `karpenter.sh`, so the object is skipped.
    ///
    /// If it is meant for Karpenter, correct its `apiVersion`.
    "foreign-kind",

    /// A document is not a Kubernetes object.
    ///
    /// It has no `kind`, or is plain text or a list of values. `kubectl apply` would refuse it, and
    /// dryfit skips it.
    ///
    /// Render charts and overlays first, with `helm template` or `kustomize build`.
    "not-an-object",

    /// Some objects are of kinds that play no part in scheduling.
    ///
    /// Services, ConfigMaps and the like are counted and skipped. dryfit does not validate them.
    ///
    /// Nothing needs doing.
    "kinds-skipped",

    /// `dryfit diff` found a change that the API server refuses to a stored object.
    ///
    /// A NodePool cannot gain or lose `replicas`, or change its `nodeClassRef`'s group or kind. A
    /// NodeClaim's spec cannot change, nor a v1beta1 EC2NodeClass's `role`. Either version alone may be
    /// valid. The rest of the diff shows the object as if it had been replaced.
    ///
    /// Create an object of another name, and delete the old one once its pods have moved.
    "update-refused",
}
