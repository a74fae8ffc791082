//! Each wording of each release, whole and cut short.

use dryfit_engine::{Source, decode_messages, export};

use crate::support::{Run, run_with};

/// With the region left to the input.
pub fn paste(documents: &[&str]) -> Run {
    run_with(documents, |options| options.region = None)
}

/// The code and message of each finding about a message.
pub fn told(run: &Run) -> Vec<String> {
    let own = run.plan.findings.iter().filter(|it| it.code.starts_with("log-"));
    own.map(|it| format!("{}: {}", it.code, it.message)).collect()
}

pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

const OLD_TYPES: &str = r#"no instance type satisfied resources {"cpu":"3150m","memory":"1Gi","pods":"3"} and requirements karpenter.k8s.aws/instance-generation Exists >2 <19, karpenter.sh/nodepool In [blue], node.kubernetes.io/instance-type In [c5.large]"#;

/// A message, and what its finding has to say.
const SHAPES: &[(&str, &[&str])] = &[
    (
        r#"Could not schedule pod, incompatible with provisioner "blue", did not tolerate team=ml:NoSchedule; did not tolerate gpu=:NoExecute; incompatible with provisioner "red", incompatible requirements, key tier, tier In [a] not in tier In [b c]"#,
        &[
            "In Provisioner blue",
            "team=ml:NoSchedule; and",
            "gpu:NoExecute",
            "In Provisioner red, the pod requires tier In [a], but the pool has In [b, c]",
        ],
    ),
    (
        r#"Could not schedule pod, incompatible with provisioner "blue", no instance type satisfied resources {"cpu":"900","pods":"1"} and requirements karpenter.sh/provisioner-name In [blue], kubernetes.io/arch In [amd64]; all available instance types exceed provisioner limits"#,
        &["900 of CPU", "kubernetes.io/arch In [amd64]", "exceed the pool's limits"],
    ),
    (
        r#"Failed to schedule pod, all available instance types exceed limits for provisioner: "blue""#,
        &["In Provisioner blue", "spec.limits"],
    ),
    (
        r#"Failed to schedule pod, all available instance types exceed limits for nodepool: "blue""#,
        &["In NodePool blue", "spec.limits"],
    ),
    (
        r#"Failed to schedule pod, all available instance types exceed limits for nodepool "blue""#,
        &["In NodePool blue", "spec.limits"],
    ),
    (
        "Failed to schedule pod, all available instance types exceed limits for nodepool (NodePool=blue); node limits have been exhausted for nodepool (NodePool=red)",
        &["In NodePool blue, every", "In NodePool red, the limit on nodes"],
    ),
    (
        "Failed to schedule pod, did not tolerate taint (taint=gpu:NoSchedule)",
        &["does not name", "taint gpu:NoSchedule"],
    ),
    (
        r#"Failed to schedule pod, incompatible with nodepool "blue", daemonset overhead={"cpu":"150m","pods":"2"}, incompatible requirements, label "taem" does not have known values (typo of "team"?); key tier, tier NotIn [a] not in tier In [a]"#,
        &["requires the label taem", "typo of team", "; and the pod requires tier NotIn [a]"],
    ),
    (r#"Failed to schedule pod, label "rack" does not have known values"#, &["topologyKey the label rack"]),
    (
        "Failed to schedule pod, incompatible volume requirements, key topology.kubernetes.io/zone, topology.kubernetes.io/zone In [us-east-2a] not in topology.kubernetes.io/zone In [us-east-2b]",
        &["volume requires topology.kubernetes.io/zone In [us-east-2a]", "cannot move"],
    ),
    (
        r#"Could not schedule pod, incompatible with provisioner "blue", unsatisfiable topology constraint for topology spread, key=zone (counts = map[east:12 west:0], podDomains = zone Exists, nodeDomains = zone In [east])"#,
        &["12 in east and 0 in west", "due in west"],
    ),
    (
        "Failed to schedule pod, unsatisfiable topology constraint for pod anti-affinity, key=zone (counts = east: 1, west: 1 and 4 other(s), podDomains = zone Exists, nodeDomains = zone NotIn [north]",
        &["pod anti-affinity on zone", "1 in east and 1 in west", "pool is held to NotIn [north]"],
    ),
    (
        "Failed to schedule pod, unsatisfiable topology constraint for pod affinity, key=zone (counts = , podDomains = zone In [east], nodeDomains = zone Exists",
        &["pod affinity on zone", "pod is held to In [east]"],
    ),
    (
        r#"Failed to schedule pod, no instance type has enough resources, requirements=karpenter.k8s.aws/instance-cpu Exists >=3 <=18, karpenter.k8s.aws/instance-family In [c5 c6a c6i c7a c7i and 12 others] minValues 2, karpenter.sh/nodepool In [blue], resources=min={"cpu":"700","pods":"4"}, max={"cpu":"701","pods":"5"}"#,
        &[
            "In NodePool blue",
            "700 of CPU",
            "3 DaemonSet pods",
            "Gte 3 Lte 18",
            "c7i and 12 others] minValues 2",
        ],
    ),
    (
        r#"Failed to schedule pod, minValues requirement is not met for label(s) (label(s)=[karpenter.k8s.aws/instance-family]), requirements=karpenter.k8s.aws/instance-family In [c5] minValues 2, resources={"cpu":"1","pods":"1"}"#,
        &["meet minValues on karpenter.k8s.aws/instance-family"],
    ),
    ("Failed to schedule pod, no dynamic nodepools found", &["no NodePool that is ready"]),
    (
        "Failed to schedule pod, nodepool requirements filtered out all available instance types",
        &["leave no instance type"],
    ),
    (
        "Failed to schedule pod, ignoring pod, unbound pvc must define a storage class",
        &["has no StorageClass"],
    ),
    ("no nodepools or provisioners found", &["no NodePool that is ready"]),
    ("no nodepools found", &["no NodePool that is ready"]),
    ("ignoring nodepool, not ready", &["is not ready", "EC2NodeClass"]),
    (
        "NodePool requirements filtered out all compatible available instance types",
        &["leave no instance type"],
    ),
    (
        "NodePool requirements filtered out all compatible available instance types due to minValues incompatibility",
        &["Lower minValues"],
    ),
    (
        "Pod should schedule on: nodeclaim/blue-x2x4z, node/ip-10-0-0-1",
        &["expects a pod on nodeclaim/blue-x2x4z"],
    ),
    (
        "Failed to find instance type option(s) for [shop/db-0 shop/db-1]",
        &["pods shop/db-0 and shop/db-1", "very old release"],
    ),
    (
        r#"creating node claim, NodeClaim.karpenter.sh "blue-sky-x2x4z" is invalid: spec.requirements: Too many: 104: must have at most 100 items"#,
        &["log-claim-refused", "pool blue-sky,", "at least 4 of the pool's labels or requirements."],
    ),
    (
        "0/17 nodes are available: 1 node(s) had taint {old: yes}, that the pod didn't tolerate, 2 node(s) had untolerated taint {gpu: }, 11 Insufficient nvidia.com/gpu, 3 Too many pods. preemption: 0/17 nodes are available: 9 Insufficient cpu.",
        &[
            "of 17 nodes, 1 had the taint old=yes",
            "2 had the taint gpu,",
            "11 had too little nvidia.com/gpu left; 3 had no pod slot left. ",
        ],
    ),
    (
        "0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.",
        &["Immediate binding", "No new node helps"],
    ),
    ("no nodes available to schedule pods", &["had no nodes"]),
    (
        "creating instance, insufficient capacity, with fleet error(s), InsufficientInstanceCapacity: We currently do not have sufficient g5.xlarge capacity in the Availability Zone you requested (eu-west-1b).; VcpuLimitExceeded: You have requested more vCPU capacity than your current vCPU limit of 64 allows",
        &["log-launch-failed", "g5.xlarge in eu-west-1b", "limit of 64 vCPUs", "Service Quotas"],
    ),
    (
        "with fleet error(s), UnfulfillableCapacity: Unable to fulfill capacity",
        &["no capacity", "(UnfulfillableCapacity)"],
    ),
    ("with fleet error(s), MaxSpotInstanceCountExceeded: Max spot instance count exceeded", &["spot quota"]),
    (
        "with fleet error(s), InsufficientFreeAddressesInSubnet: There are not enough free addresses in subnet 'subnet-0ab12' to satisfy the requested number of instances.",
        &["too few free IP addresses", "subnet-0ab12"],
    ),
    (
        "with fleet error(s), InvalidParameterValue: Value (NodeRole-blue) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name",
        &["NodeRole-blue", "IAM role"],
    ),
    (
        "insufficient capacity, all requested instance types were unavailable during launch",
        &["run out of capacity"],
    ),
    ("launching nodeclaim, with fleet error(s), NovelFault: who knows", &["does not know", "NovelFault"]),
];

#[test]
fn each_shape_is_put_in_plain_words() {
    for (message, parts) in SHAPES {
        let told = told(&paste(&[&format!("2031-01-02T03:04:05.678Z\tERROR\tcontroller\t{message}\n")]));
        assert_eq!(told.len(), 1, "{message}: {told:?}");
        assert_has(&told[0], parts);
    }
}

#[test]
fn each_reason_for_ruling_out_every_type_is_told_apart() {
    let reasons = [
        (
            "met the scheduling requirements or had enough resources or had a required offering",
            "passed any test",
        ),
        ("met the scheduling requirements or had enough resources", "labels, and none has the room"),
        ("met the scheduling requirements or had a required offering", "labels, and none is offered"),
        ("had enough resources or had a required offering", "labels, but none is offered"),
        ("met all requirements", "all the required labels"),
        ("has enough resources", "has enough room"),
        ("has enough resources (CPU request >= 1 Million, m vs M typo?)", "a million CPUs"),
        ("has the required offering", "no instance type is offered"),
        (
            "which met the scheduling requirements and had enough resources, had a required offering",
            "none of those is offered",
        ),
        (
            "which had enough resources and the required offering met the scheduling requirements",
            "ruled out by the requirements",
        ),
        (
            "which met the scheduling requirements and the required offering had the required resources",
            "all too small",
        ),
        ("met the requirements/resources/offering tuple", "no one instance type"),
    ];
    for (reason, meaning) in reasons {
        let new = format!(r#"no instance type {reason}, requirements=team In [a], resources={{"cpu":"1"}}"#);
        for message in [format!("{OLD_TYPES} (no instance type {reason})"), new] {
            let decoded = format!("{:?}", decode_messages(&message));
            assert_has(&decoded, &[meaning, "whole: true", "resources: Some"]);
        }
    }
}

/// The strings and numbers in what was decoded, apart from dryfit's own wording and counts.
fn facts(text: &str) -> Vec<String> {
    let facts = decode_messages(text).messages.into_iter().map(|it| format!("{:?} {:?}", it.said, it.pods));
    let facts = facts.collect::<String>();
    let own = facts
        .split("Stock { phrase")
        .enumerate()
        .map(|(at, part)| if at == 0 { part } else { part.split_once(" }").unwrap().1 });
    let words = own.flat_map(|it| it.split(|c: char| " \",()[]{}".contains(c)));
    words
        .filter(|it| it.starts_with(|c: char| c.is_ascii_alphanumeric()) && !it.ends_with(':'))
        .map(String::from)
        .collect()
}

#[test]
fn a_message_cut_at_any_byte_gives_no_fact_that_the_whole_lacks() {
    let old = format!(
        r#"Could not schedule pod, incompatible with nodepool "blue", daemonset overhead={{"cpu":"150m","pods":"2"}}, {OLD_TYPES} (no instance type has enough resources)"#
    );
    for message in SHAPES.iter().map(|it| it.0).chain([old.as_str()]) {
        let json =
            format!(r#"{{"level":"ERROR","message":{message:?},"pod":"shop/cart-7c9d5-x2x4z","é":1}}"#);
        for whole in [format!("ERROR {message}\n"), json] {
            let known = facts(&whole);
            for end in (0..whole.len()).filter(|&end| whole.is_char_boundary(end)) {
                // The whole message has that code too, but goes on to a more telling phrase.
                let absent = ["None", "false", "0", "InvalidParameterValue"];
                let mut invented = facts(&whole[..end]);
                invented.retain(|it| !known.contains(it) && !absent.contains(&it.as_str()));
                assert!(invented.is_empty(), "{invented:?} from {}", &whole[..end]);
            }
        }
    }
}

#[test]
fn a_reason_cut_short_is_not_taken_for_a_shorter_one() {
    let cut =
        format!("{OLD_TYPES} (no instance type met the scheduling requirements or had enough resources");
    assert_has(&format!("{:?}", decode_messages(&cut)), &["reason: None"]);
}

/// The export, which has to hold the same messages and be its own export.
pub fn exported(text: &str) -> String {
    let exported = |text: &str| export(&[Source::new("log", text)], &Default::default(), &|_| {}).text;
    let gist = |text: &str| {
        let all = decode_messages(text).messages.into_iter();
        let all = all.map(|it| format!("{:?}", (it.said, it.pods, it.times, it.in_object, it.releases)));
        all.collect::<String>().replace("NodeRole-blue", "redacted")
    };
    let export = exported(text);
    assert_eq!(gist(&export), gist(text), "{text}\n{export}");
    assert_eq!(exported(&export), export, "{text}");
    export
}

#[test]
fn an_export_holds_each_message_whole_or_cut_short() {
    let old = format!("Could not schedule pod, {OLD_TYPES} (no instance type has enough resources)");
    for message in SHAPES.iter().map(|it| it.0).chain([old.as_str()]) {
        exported(&format!(
            r#"{{"level":"ERROR","message":{message:?},"pod":"shop/cart-0","provisioner":"blue"}}"#
        ));
        for (at, _) in message.match_indices(' ').chain([(message.len(), "")]) {
            exported(&format!("ERROR {}\n", &message[..at]));
            exported(&format!("ERROR {}", &message[..at - 1]));
            exported(&format!("ERROR {}\n", &message[at..]));
        }
    }
}

#[test]
fn an_export_holds_nothing_of_a_line_that_was_not_read() {
    let lines = [
        r#"{"level":"ERROR","canary":1,"message":"could not schedule pod","x":"canary","error":"did not tolerate a=b:NoSchedule; canary"}"#,
        "ERROR launching nodeclaim, UnauthorizedOperation: arn:aws:sts::canary is not authorized to perform",
        "ERROR with fleet error(s), InvalidParameterValue: Value (NodeRole-blue) for parameter iamInstanceProfile.name is invalid",
        "0/3 nodes are available: 1 canary, 2 Too many pods. canary",
    ];
    let export = exported(&(lines.join("\n") + "\n"));
    assert_eq!(export.matches("kind: Message").count(), lines.len());
    assert!(!export.contains("canary") && !export.contains("NodeRole"), "{export}");
}
