//! The fixed phrases of each shape, with what each means and what to do about it.

use crate::logs::message::{Releases, Stock};

const fn stock(phrase: &'static str, meaning: &'static str, advice: &'static str) -> Stock {
    Stock { phrase, meaning, advice }
}

/// Narrows `releases` if only some of them use the phrase.
pub fn date(stock: &Stock, releases: &mut Releases) {
    match stock.phrase {
        "no provisioners found" | "no nodepools or provisioners found" => releases.until(0, 32, 10),
        "no nodepools found" => releases.until(1, 8, 0),
        "no dynamic nodepools found" => releases.since(1, 9),
        _ => {}
    }
}

const OFFERING: &str = "An offering takes a subnet of the node class in that zone, a type that is sold there as that capacity type, a published price, and no shortage in the last 3 minutes: check each, or allow more zones, types or capacity types";
const ROOM: &str = "Allow larger instance types, or lower the requests of the pod or the DaemonSets";
const LABELS: &str = "Look for a misspelt value, or two requirements that no one type meets";
const ANY: &str = "Allow more instance types, zones or capacity types, or lower the requests";
const NO_POOL: &str = "there is no NodePool that is ready";
const READY_A_POOL: &str = "Create one, or see why `kubectl get nodepools,ec2nodeclasses` shows it not Ready";
const NO_TYPES: &str = "the pool's own requirements leave no instance type that is on offer";
const FIND_TYPES: &str = "Look for requirements that exclude each other, and check that the node class has subnets in the pool's zones";

/// What follows `no instance type `.
pub const SHORTFALLS: &[Stock] = &[
    stock(
        "met the scheduling requirements or had enough resources or had a required offering",
        "no instance type passed any test: labels, room or offering. Since v1.14, a clash with a DaemonSet's host port reads this way too",
        "Look for a requirement that no type can meet, such as a zone with no subnet, and for host ports",
    ),
    stock(
        "met the scheduling requirements or had enough resources",
        "no instance type has the required labels, and none has the room",
        ANY,
    ),
    stock(
        "met the scheduling requirements or had a required offering",
        "no instance type has the required labels, and none is offered in the required zone and capacity type",
        OFFERING,
    ),
    stock(
        "had enough resources or had a required offering",
        "some instance types have the required labels, but none is offered in the required zone and capacity type. It also says that none has the room, which since v1.14 follows from that",
        OFFERING,
    ),
    stock("met all requirements", "no instance type has all the required labels", LABELS),
    stock(
        "has enough resources (CPU request >= 1 Million, m vs M typo?)",
        "no instance type has the room, since a million CPUs or more are requested",
        "Write m for thousandths of a CPU, not M",
    ),
    stock("has enough resources", "no instance type has enough room", ROOM),
    stock(
        "has the required offering",
        "no instance type is offered in the required zone and capacity type",
        OFFERING,
    ),
    stock(
        "which met the scheduling requirements and had enough resources, had a required offering",
        "some instance types match and have the room, but none of those is offered in the required zone and capacity type",
        OFFERING,
    ),
    stock(
        "which had enough resources and the required offering met the scheduling requirements",
        "the instance types that have the room and are on offer are all ruled out by the requirements",
        ROOM,
    ),
    stock(
        "which met the scheduling requirements and the required offering had the required resources",
        "the instance types that match and are on offer are all too small",
        ROOM,
    ),
    stock(
        "met the requirements/resources/offering tuple",
        "no one instance type has the labels, the room and an offering together",
        ANY,
    ),
];

pub const TOO_FEW: Stock = stock(
    "minValues requirement is not met",
    "too few instance types are left to meet minValues",
    "Lower minValues, or allow more types that can hold the pod",
);

pub const NO_OPTIONS: Stock = stock(
    "Failed to find instance type option(s)",
    "no instance type that is allowed has the room for the pod and the DaemonSets, in a zone with a subnet. This very old release does not say which test failed",
    "Allow larger types, check the subnets and any GPU request, or upgrade Karpenter for a message that says why",
);

/// A phrase comes before any that it starts with.
pub const UNUSED_POOLS: &[Stock] = &[
    stock("no nodepools or provisioners found", NO_POOL, READY_A_POOL),
    stock("no dynamic nodepools found", NO_POOL, READY_A_POOL),
    stock("no nodepools found", NO_POOL, READY_A_POOL),
    stock("no provisioners found", "there is no Provisioner", "Create one"),
    stock(
        "ignoring nodepool, not ready",
        "the pool is not ready, most often because its EC2NodeClass is missing or finds no subnets, security groups, AMIs or instance profile",
        "Read the conditions in `kubectl describe ec2nodeclass`",
    ),
    stock(
        "NodePool requirements filtered out all compatible available instance types due to minValues",
        "the pool's requirements leave too few instance types to meet its minValues",
        "Lower minValues, or allow more types",
    ),
    stock("NodePool requirements filtered out all compatible available instance types", NO_TYPES, FIND_TYPES),
    stock("nodepool requirements filtered out all available instance types", NO_TYPES, FIND_TYPES),
    stock("nodepool requirements filtered out all instance types", NO_TYPES, FIND_TYPES),
    stock(
        "no subnets found",
        "the node class selects no subnet",
        "Check subnetSelectorTerms against the tags of the subnets",
    ),
    stock(
        "no subnets matched",
        "the node class selects no subnet",
        "Check its subnet selector against the tags of the subnets",
    ),
];

/// Why Karpenter does not try a pod at all.
pub const IGNORED_PODS: &[Stock] = &[
    stock(
        "configured to not run on a Karpenter provisioned node",
        "it ignores the pod, whose affinity rules out every node of Karpenter's",
        "Give it room on other nodes, or drop that affinity",
    ),
    stock(
        "node selector term with matchFields is not supported",
        "it ignores the pod, whose node affinity uses matchFields",
        "Select nodes by label instead",
    ),
    stock(
        "is restricted",
        "it ignores the pod, which selects on a restricted label",
        "Use a well-known label, or one in a domain of your own",
    ),
    stock(
        "unbound pvc must define a storage class",
        "it ignores the pod, whose volume claim is unbound and has no StorageClass",
        "Set storageClassName, or make a class the default",
    ),
    stock(
        "pvc with immediate volume binding mode must be bound",
        "it ignores the pod until its volume claim, which has Immediate binding, is bound",
        "Check the CSI driver, or use WaitForFirstConsumer",
    ),
    stock(
        "persistentvolumeclaim is being deleted",
        "it ignores the pod, whose volume claim is being deleted",
        "Create the claim anew",
    ),
    stock(
        "StorageClass.storage.k8s.io",
        "it ignores the pod, since it could not get the StorageClass of its volume",
        "Create that class, or correct its name",
    ),
    stock(
        "PersistentVolumeClaim \"",
        "it ignores the pod, since it could not get its volume claim",
        "Create that claim, or correct its name",
    ),
    stock(
        "pod has Dynamic Resource Allocation requirements",
        "it ignores the pod, which uses dynamic resource allocation",
        "Request the device as an extended resource",
    ),
    stock("pod hostport conflicts", "a host port of the pod is taken, as by a DaemonSet", "Use another port"),
];

/// kube-scheduler's. A meaning follows a count of nodes, unless the phrase is about the pod.
pub const FILTERS: &[Stock] = &[
    stock("didn't match Pod's node affinity", "did not match its node selector or affinity", ""),
    stock("didn't match node selector", "did not match its node selector or affinity", ""),
    stock("Too many pods", "had no pod slot left", ""),
    stock("were unschedulable", "had been cordoned", ""),
    stock("didn't have free ports", "had its host port in use", ""),
    stock("didn't match pod anti-affinity rules", "broke its pod anti-affinity", ""),
    stock("didn't match pod affinity/anti-affinity", "broke its pod affinity or anti-affinity", ""),
    stock("didn't match pod affinity rules", "lacked the pods that its affinity asks for", ""),
    stock(
        "didn't satisfy existing pods anti-affinity rules",
        "had a pod whose anti-affinity keeps it away",
        "",
    ),
    stock(
        "didn't match pod topology spread constraints (missing required label)",
        "lacked the topologyKey of its spread as a label",
        "Give every node that label, or correct the key",
    ),
    stock("exceed max volume count", "could attach no more volumes", ""),
    stock(
        "didn't find available persistent volumes to bind",
        "had no volume that its claim could bind to",
        "Create a matching PersistentVolume, or use a StorageClass that provisions one",
    ),
    stock(
        "pod has unbound immediate PersistentVolumeClaims",
        "could not be tried, since a volume claim with Immediate binding is unbound",
        "No new node helps: check the StorageClass and its CSI driver",
    ),
    stock(
        "persistentvolumeclaim \"",
        "could not be tried, since a volume claim is missing or being deleted",
        "No new node helps: create the claim",
    ),
];

/// By error code where EC2 has one for it.
pub const LAUNCH_FAULTS: &[Stock] = &[
    stock(
        "InsufficientInstanceCapacity",
        "EC2 had no capacity",
        "Karpenter avoids each such offering for 3 minutes, then tries again. Allow more instance types, zones or capacity types, so that it has others to turn to",
    ),
    stock(
        "UnfulfillableCapacity",
        "EC2 had no capacity for any of the claim's types",
        "Allow more instance types, zones or capacity types, and on-demand beside spot",
    ),
    stock(
        "all requested instance types were unavailable",
        "every offering that the claim allows had lately run out of capacity, or has no subnet or price",
        "Allow more instance types, zones or capacity types",
    ),
    stock(
        "VcpuLimitExceeded",
        "the account's vCPU quota for that group of instance families is used up",
        "Ask for a higher quota in Service Quotas, or allow families that count toward another",
    ),
    stock(
        "MaxSpotInstanceCountExceeded",
        "the account's spot quota is used up",
        "Ask for a higher spot vCPU quota in Service Quotas, or allow on-demand",
    ),
    stock(
        "MaxFleetCountExceeded",
        "the account's quota of fleets is used up",
        "Ask for a higher quota in Service Quotas",
    ),
    stock(
        "ReservationCapacityExceeded",
        "the capacity reservation is used up",
        "Enlarge it, or allow on-demand",
    ),
    stock(
        "InsufficientFreeAddressesInSubnet",
        "the subnet has too few free IP addresses",
        "Add a subnet in that zone to the node class, free some addresses, or allow other zones",
    ),
    stock(
        "iamInstanceProfile.name is invalid",
        "there is no instance profile of that name",
        "If it is the name of an IAM role, put it in the EC2NodeClass's role, not instanceProfile, or create an instance profile that holds the role. A profile that was just created can fail this way for a few seconds",
    ),
    stock(
        "ServiceLinkedRoleCreationNotPermitted",
        "the account lacks the service-linked role for spot",
        "Run `aws iam create-service-linked-role --aws-service-name spot.amazonaws.com`",
    ),
    stock(
        "is not supported in your requested Availability Zone",
        "the instance type is not sold in that zone",
        "Allow other types or zones",
    ),
    stock(
        "UnauthorizedOperation",
        "Karpenter's IAM role is not allowed to make the call",
        "Compare its policy, and any service control policy, with the one for your release",
    ),
    stock("RequestLimitExceeded", "EC2 throttled the call", "Karpenter tries again by itself"),
    stock(
        "resolving nodeclass",
        "the claim's EC2NodeClass is missing or not ready",
        "Check nodeClassRef, and the conditions in `kubectl describe ec2nodeclass`",
    ),
];

pub const OTHER_LAUNCH_FAULT: Stock = stock(
    "with fleet error(s)",
    "EC2 gave an error that dryfit does not know, or that is cut off",
    "The CreateFleet event in CloudTrail has it in full",
);
