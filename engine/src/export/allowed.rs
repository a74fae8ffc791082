//! The allow-list: the fields of each kind that its reader in `manifest::kinds` takes a value from.

use alloc::format;

use super::shape::Shape::{self, By, Each, Filled, List, One, Only, StandIn, Those};
use super::shape::{self, Fields, REDACTED};
use crate::base::remedy::Literal;
use crate::base::version::Version;
use crate::manifest::kinds::controller::{self, SETTINGS};
use crate::yaml::Node;

const WORDS: Shape = List(&One);
const MAP: Shape = Each(&One);
const HIDDEN: Shape = StandIn(REDACTED);
const PRESENT: Shape = StandIn("{}");
const HIDDEN_TAGS: Shape = StandIn("{redacted: redacted}");

const ANNOTATIONS: Shape = Filled(&Only(&[(
    "dryfit/allow karpenter.sh/do-not-disrupt karpenter.sh/nodepool-hash karpenter.sh/nodepool-hash-version \
     controller.kubernetes.io/pod-deletion-cost pv.kubernetes.io/bind-completed \
     volume.beta.kubernetes.io/storage-class storageclass.kubernetes.io/is-default-class \
     storageclass.beta.kubernetes.io/is-default-class",
    One,
)]));
const METADATA: Shape = Only(&[
    ("name generateName namespace creationTimestamp deletionTimestamp", One),
    // Either tells that a cluster stored the object.
    ("uid resourceVersion", HIDDEN),
    ("labels", MAP),
    ("annotations", ANNOTATIONS),
    ("ownerReferences", List(&Only(&[("kind name controller", One)]))),
]);
pub const OBJECT: Fields = &[("metadata", METADATA)];

const EXPRESSIONS: Shape = List(&Only(&[("key operator minValues", One), ("values", WORDS)]));
pub const SELECTOR: Shape = Only(&[("matchLabels", MAP), ("matchExpressions", EXPRESSIONS)]);
const NODE_TERM: Shape = Only(&[("matchExpressions matchFields", EXPRESSIONS)]);
const NODE_SELECTOR: Shape = Only(&[("nodeSelectorTerms", List(&NODE_TERM))]);
const TAINTS: Shape = List(&Only(&[("key value effect", One)]));
const TOLERATIONS: Shape = List(&Only(&[("key operator value effect tolerationSeconds", One)]));
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const POD_TERM: Shape = Only(&[
    ("topologyKey", One),
    ("labelSelector namespaceSelector", SELECTOR),
    ("namespaces matchLabelKeys mismatchLabelKeys", WORDS),
]);
const NODE_RULES: Shape = Only(&[
    (REQUIRED, NODE_SELECTOR),
    (PREFERRED, List(&Only(&[("weight", One), ("preference", NODE_TERM)]))),
]);
const POD_RULES: Shape = Only(&[
    (REQUIRED, List(&POD_TERM)),
    (PREFERRED, List(&Only(&[("weight", One), ("podAffinityTerm", POD_TERM)]))),
]);
const SPREAD: Shape = Only(&[
    ("maxSkew topologyKey whenUnsatisfiable minDomains nodeAffinityPolicy nodeTaintsPolicy", One),
    ("labelSelector", SELECTOR),
    ("matchLabelKeys", WORDS),
]);

const RESOURCES: Shape = Only(&[("requests limits", MAP)]);
const CONTAINER: Shape = Only(&[
    ("name restartPolicy", One),
    ("resources", RESOURCES),
    ("ports", List(&Only(&[("containerPort hostPort hostIP protocol", One)]))),
    ("image", By(controller_image)),
    ("env", By(settings)),
]);
const CLAIM_SPEC: Shape =
    Only(&[("storageClassName volumeName", One), ("accessModes", WORDS), ("selector", SELECTOR)]);
pub const CLAIM: Shape = Only(&[("metadata", METADATA), ("spec", CLAIM_SPEC)]);
const VOLUME: Shape = Only(&[
    ("name", One),
    ("persistentVolumeClaim", Only(&[("claimName", One)])),
    ("ephemeral", Only(&[("volumeClaimTemplate", CLAIM)])),
    ("awsElasticBlockStore", PRESENT),
]);
const POD: Shape = Only(&[
    ("nodeName runtimeClassName priority priorityClassName schedulerName hostNetwork", One),
    ("containers initContainers", List(&CONTAINER)),
    ("resources", RESOURCES),
    ("nodeSelector overhead", MAP),
    ("affinity", Only(&[("nodeAffinity", NODE_RULES), ("podAffinity podAntiAffinity", POD_RULES)])),
    ("tolerations", TOLERATIONS),
    ("topologySpreadConstraints", List(&SPREAD)),
    ("schedulingGates resourceClaims", List(&Only(&[("name", One)]))),
    ("volumes", Filled(&Those(is_claimed, &VOLUME))),
    ("workloadRef schedulingGroup", PRESENT),
]);
pub const TEMPLATE: Shape = Only(&[("metadata", METADATA), ("spec", POD)]);
const CONDITION: Shape = Only(&[("type status reason", One)]);
pub const CONDITIONS: Shape = Filled(&Those(is_read, &CONDITION));
const RESIZED: Shape = Only(&[("name", One), ("resources", RESOURCES), ("allocatedResources", MAP)]);
const POD_STATUS: Shape = Only(&[
    ("phase nominatedNodeName startTime", One),
    ("conditions", CONDITIONS),
    (
        "containerStatuses initContainerStatuses",
        Filled(&Those(|it| it.get("resources").or(it.get("allocatedResources")).is_some(), &RESIZED)),
    ),
]);

pub const SURGE: Shape = Only(&[("maxSurge maxUnavailable partition", One)]);
const WORKLOAD: Shape = Only(&[
    ("replicas paused podManagementPolicy parallelism completions suspend", One),
    ("selector", SELECTOR),
    ("template", TEMPLATE),
    ("strategy updateStrategy", Only(&[("type", One), ("rollingUpdate", SURGE)])),
    ("ordinals", Only(&[("start", One)])),
    ("volumeClaimTemplates", List(&CLAIM)),
]);
pub const REFERENCE: Shape = Only(&[("apiVersion group kind name scaleDown", One)]);

const KUBELET: Shape = Only(&[
    ("maxPods podsPerCore", One),
    ("kubeReserved systemReserved evictionHard evictionSoft evictionSoftGracePeriod", MAP),
]);
const NODE_OF_POOL: Shape = Only(&[
    ("requirements", EXPRESSIONS),
    ("taints startupTaints", TAINTS),
    ("nodeClassRef", REFERENCE),
    ("kubelet", KUBELET),
    ("resources", RESOURCES),
    ("expireAfter terminationGracePeriod", One),
]);
const DISRUPTION: Shape = Only(&[
    ("consolidationPolicy consolidateAfter expireAfter", One),
    ("budgets", List(&Only(&[("nodes schedule duration", One), ("reasons", WORDS)]))),
]);
const POOL: Shape = Only(&[
    ("weight replicas", One),
    ("limits", MAP),
    ("disruption", DISRUPTION),
    ("template", Only(&[("metadata", Only(&[("labels", MAP)])), ("spec", NODE_OF_POOL)])),
]);
const PROVISIONER: Shape = Only(&[
    ("weight ttlSecondsAfterEmpty ttlSecondsUntilExpired", One),
    ("requirements", EXPRESSIONS),
    ("labels", MAP),
    ("taints startupTaints", TAINTS),
    ("limits", Only(&[("resources", MAP)])),
    ("consolidation", Only(&[("enabled", One)])),
    ("kubeletConfiguration", KUBELET),
    ("providerRef", REFERENCE),
    ("provider", CLASS),
]);

const TERM: Shape =
    Only(&[("id name instanceMatchCriteria", One), ("tags", MAP), ("ownerID", StandIn("\"000000000000\""))]);
const IMAGE_TERM: Shape = Only(&[
    ("alias", One),
    ("id", StandIn("ami-redacted")),
    ("name ssmParameter", HIDDEN),
    ("tags", HIDDEN_TAGS),
]);
const DEVICE: Shape =
    Only(&[("deviceName rootVolume", One), ("ebs", Only(&[("volumeSize", One), ("snapshotID", HIDDEN)]))]);
/// Of every version, and EKS Auto Mode's.
const CLASS: Shape = Only(&[
    ("amiFamily instanceStorePolicy", One),
    ("role instanceProfile launchTemplate", HIDDEN),
    ("amiSelectorTerms", List(&IMAGE_TERM)),
    ("securityGroupSelectorTerms podSubnetSelectorTerms", StandIn("[{tags: {redacted: redacted}}]")),
    ("amiSelector securityGroupSelector", HIDDEN_TAGS),
    ("subnetSelector connectionTracking", MAP),
    ("subnetSelectorTerms capacityReservationSelectorTerms", List(&TERM)),
    ("placementGroupSelector", TERM),
    ("kubelet", KUBELET),
    ("blockDeviceMappings", List(&DEVICE)),
    ("ephemeralStorage", Only(&[("size", One)])),
    ("networkInterfaces", List(&Only(&[("networkCardIndex deviceIndex interfaceType", One)]))),
    ("cpuOptions", Only(&[("nestedVirtualization", One)])),
]);
const CLASS_STATUS: Shape = Only(&[
    ("subnets", List(&Only(&[("id zone zoneID", One)]))),
    ("amis", List(&Only(&[("requirements", EXPRESSIONS)]))),
    (
        "capacityReservations",
        List(&Only(&[("id instanceType availabilityZone reservationType interruptible state", One)])),
    ),
    ("conditions", Filled(&Those(is_read, &Only(&[("type status message", One)])))),
]);
const NODE_STATUS: Shape = Only(&[("capacity allocatable", MAP), ("conditions", CONDITIONS)]);
const CLAIM_STATUS: Shape = Only(&[
    ("providerID nodeName lastPodEventTime", One),
    ("capacity allocatable", MAP),
    (
        "conditions",
        Filled(&Those(is_read_of_claim, &Only(&[("type status reason lastTransitionTime", One)]))),
    ),
]);

const LIMIT: Shape = Only(&[("type", One), ("default defaultRequest min max maxLimitRequestRatio", MAP)]);
const PERSISTENT_VOLUME: Shape = Only(&[
    ("storageClassName", One),
    ("nodeAffinity", Only(&[("required", NODE_SELECTOR)])),
    ("csi", Only(&[("driver", One)])),
    ("claimRef", Only(&[("name namespace", One)])),
    ("awsElasticBlockStore local hostPath", PRESENT),
]);
const SCENARIO_ROW: Shape = Only(&[
    ("id name zone zoneID freeAddresses instanceType capacityType available price", One),
    ("count reservationType interruptible strategy partitions", One),
    ("tags", MAP),
]);
const SCENARIO: Shape = Only(&[
    ("region", One),
    ("subnets offerings capacityReservations placementGroups", List(&SCENARIO_ROW)),
    ("karpenter", Only(&[("version", One), ("settings", MAP)])),
]);

/// Beside [`OBJECT`].
pub fn of_kind(kind: &str) -> Fields {
    match kind {
        "Pod" => &[("spec", POD), ("status", POD_STATUS)],
        "PodTemplate" => &[("template", TEMPLATE)],
        "Deployment" | "StatefulSet" | "ReplicaSet" | "DaemonSet" => &[("spec", WORKLOAD)],
        "ReplicationController" => {
            &[("spec", Only(&[("replicas", One), ("selector", MAP), ("template", TEMPLATE)]))]
        }
        "Job" => {
            &[("spec", WORKLOAD), ("status", Only(&[("succeeded active", One), ("conditions", CONDITIONS)]))]
        }
        "CronJob" => {
            &[("spec", Only(&[("schedule suspend", One), ("jobTemplate", Only(&[("spec", WORKLOAD)]))]))]
        }
        "HorizontalPodAutoscaler" => &[
            ("spec", Only(&[("minReplicas maxReplicas", One), ("scaleTargetRef", REFERENCE)])),
            ("status", Only(&[("currentReplicas desiredReplicas", One)])),
        ],
        "PodDisruptionBudget" => &[
            (
                "spec",
                Only(&[
                    ("minAvailable maxUnavailable unhealthyPodEvictionPolicy", One),
                    ("selector", SELECTOR),
                ]),
            ),
            ("status", Only(&[("disruptionsAllowed expectedPods", One)])),
        ],
        "Node" => &[
            ("spec", Only(&[("providerID unschedulable", One), ("taints", TAINTS)])),
            ("status", NODE_STATUS),
        ],
        "LimitRange" => &[("spec", Only(&[("limits", List(&LIMIT))]))],
        "RuntimeClass" => &[
            ("overhead", Only(&[("podFixed", MAP)])),
            ("scheduling", Only(&[("nodeSelector", MAP), ("tolerations", TOLERATIONS)])),
        ],
        "PriorityClass" => &[("value globalDefault", One)],
        "PersistentVolumeClaim" => &[("spec", CLAIM_SPEC), ("status", Only(&[("phase", One)]))],
        "PersistentVolume" => &[("spec", PERSISTENT_VOLUME)],
        "StorageClass" => &[
            ("provisioner volumeBindingMode", One),
            ("allowedTopologies", List(&Only(&[("matchLabelExpressions", EXPRESSIONS)]))),
        ],
        "CSINode" => &[("spec", Only(&[("drivers", List(&Only(&[("name", One), ("allocatable", MAP)])))]))],
        "NodePool" => &[("spec", POOL)],
        "Provisioner" => &[("spec", PROVISIONER)],
        "NodeClaim" => &[("spec", NODE_OF_POOL), ("status", CLAIM_STATUS)],
        "EC2NodeClass" | "AWSNodeTemplate" | "NodeClass" => &[("spec", CLASS), ("status", CLASS_STATUS)],
        "NodeOverlay" => &[(
            "spec",
            Only(&[("weight price priceAdjustment", One), ("requirements", EXPRESSIONS), ("capacity", MAP)]),
        )],
        "CapacityBuffer" => &[(
            "spec",
            Only(&[("replicas percentage", One), ("podTemplateRef scalableRef", REFERENCE), ("limits", MAP)]),
        )],
        "Scenario" => &[("spec", SCENARIO)],
        _ => &[],
    }
}

fn is_claimed(volume: &Node) -> bool {
    ["persistentVolumeClaim", "ephemeral", "awsElasticBlockStore"].iter().any(|key| volume.get(key).is_some())
}

fn is_read(condition: &Node) -> bool {
    const TYPES: &str =
        "Ready PodScheduled Complete Completed Succeeded Failed SuccessCriteriaMet FailureTarget";
    is_among(condition, TYPES)
}

fn is_read_of_claim(condition: &Node) -> bool {
    is_among(condition, "Initialized Drifted DisruptionReason InstanceTerminating")
}

fn is_among(condition: &Node, types: &str) -> bool {
    types.split(' ').any(|it| condition.string("type") == Some(it))
}

/// Karpenter's own image shows its version. The registry goes.
fn controller_image(image: &Node) -> Option<Literal> {
    let image = image.as_str().filter(|it| it.contains(controller::IMAGE))?;
    let tag = controller::image_tag(image).filter(|tag| tag.parse::<Version>().is_ok());
    Some(format!("{}:{}", controller::IMAGE, tag.unwrap_or(REDACTED)).into())
}

fn settings(env: &Node) -> Option<Literal> {
    let read = env.items().iter().filter(|it| it.string("name").is_some_and(|name| SETTINGS.contains(&name)));
    let kept: alloc::vec::Vec<_> =
        read.map(|it| Literal::Map(shape::fields(it, &[("name value", One)]))).collect();
    (!kept.is_empty()).then_some(Literal::List(kept))
}
