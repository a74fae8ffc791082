//! Each test plants a mistake in the valid sample.

use super::{CLUSTER, Read, pod, read};
use crate::base::finding::Severity;

fn planted(from: &str, to: &str) -> Read {
    assert!(CLUSTER.contains(from), "{from}");
    read(&CLUSTER.replacen(from, to, 1))
}

/// Each row is the text to replace, its replacement, the code, and words of the message.
#[track_caller]
fn check(severity: Severity, refused: usize, rows: &[(&str, &str, &str, &str)]) {
    for &(from, to, code, words) in rows {
        let read = planted(from, to);
        let [finding] = &read.all.findings[..] else { panic!("{to}: {:#?}", read.all.findings) };
        assert_eq!((finding.severity, finding.code), (severity, code), "{}", finding.message);
        assert!(finding.message.contains(words), "{}", finding.message);
        assert_eq!(read.all.refused.len(), refused, "{to}");

        let span = read.all.origins.get(finding.origins[0]).unwrap().span.unwrap();
        let start = CLUSTER.find(from).unwrap();
        let line_start = CLUSTER[..start].rfind('\n').unwrap();
        let line_end = start + to.len() + read.text[start + to.len()..].find('\n').unwrap();
        let on_the_line = span.start as usize <= line_end && span.end as usize > line_start;
        assert!(on_the_line || code == "missing-field", "{to}: {:?}", read.place(finding.origins[0]));
    }
}

#[test]
fn an_error_is_whole_by_itself_and_skips_only_its_object() {
    let read = planted("[\"4\"]", "[4]");
    assert_eq!(
        read.all.findings[0].message,
        "NodePool general: spec.template.spec.requirements[1].values[0] is the number 4, but must be a string: \
         quote it, as in \"4\". The API server refuses the NodePool, so it is skipped."
    );
    assert_eq!(read.place(read.all.findings[0].origins[0]).2, "4");
    assert_eq!(read.refused(), ["NodePool/general"]);
    assert_eq!(read.all.pools.len(), 2);
}

#[test]
fn wrong_types_are_refused() {
    check(
        Severity::Error,
        1,
        &[
            ("{team: shop}", "{team: yes}", "wrong-type", "the boolean yes, but must be a string: quote it"),
            ("replicas: 3", "replicas: \"3\"", "wrong-type", "an integer, without quotes"),
            ("replicas: 3", "replicas: 2.5", "wrong-type", "must be an integer"),
            ("values: [c, \"m\"]", "values: c", "wrong-type", "is a string, but must be a list"),
            ("limits: {cpu: 1000}", "limits: [cpu]", "wrong-type", "is a list, but must be a mapping"),
            ("- {name: migrate}", "- migrate", "wrong-type", "must be a mapping"),
            ("cpu: 200m", "cpu: 1", "wrong-type", "quote it"),
            ("memory: 512Mi", "memory: 512MB", "invalid-quantity", "is \"512MB\""),
        ],
    );
}

#[test]
fn invalid_requirements_are_refused() {
    check(
        Severity::Error,
        1,
        &[
            ("operator: In", "operator: in", "invalid-value", "Did you mean In?"),
            ("values: [c, \"m\"]", "values: []", "invalid-value", "at least one value for the operator In"),
            ("[\"4\"]", "[\"4\", \"8\"]", "invalid-value", "exactly one integer"),
            ("[\"4\"]", "[\"4Gi\"]", "invalid-value", "an integer of 0 or more"),
            ("minValues: 2", "minValues: 3", "invalid-value", "at most 2"),
            ("NotIn, values: [arm64]", "Gte, values: ['1']", "invalid-value", "DoesNotExist, Gt or Lt"),
            (
                "fast, operator: Exists",
                "fast, operator: Exists, values: [a]",
                "invalid-value",
                "must be empty",
            ),
            (
                "requirements: []",
                "requirements:",
                "missing-field",
                "spec.template.spec.requirements is required",
            ),
        ],
    );
}

#[test]
fn invalid_workloads_are_refused() {
    check(
        Severity::Error,
        1,
        &[
            ("replicas: 3", "replicas: -1", "invalid-value", "at least 0"),
            ("cpu: 0.5", "cpu: -1", "invalid-value", "zero or more"),
            ("maxSkew: 1", "maxSkew: 0", "invalid-value", "at least 1"),
            ("weight: 7", "weight: 101", "invalid-value", "from 1 to 100"),
            ("whenUnsatisfiable: DoNotSchedule", "", "missing-field", "whenUnsatisfiable is required"),
            ("{nvidia.com/gpu: 1}", "{gpu: 1}", "unknown-resource", "as in nvidia.com/gpu"),
            ("{nvidia.com/gpu: 1}", "{nvidia.com/gpu: 0.5}", "invalid-value", "a whole number"),
            (
                "{cpu: 1, memory: 2Gi}",
                "{cpu: 2}, limits: {cpu: 1}",
                "invalid-value",
                "at most its limit of 1",
            ),
            (
                "{key: dedicated, value: shop}",
                "{value: shop}",
                "invalid-value",
                "Exists when there is no key",
            ),
            ("matchLabels: {app: web}", "matchLabels: {app: api}", "selector-mismatch", "which is \"web\""),
            ("containers: [{name: db}]", "containers: []", "missing-field", "at least one container"),
            ("metadata: {name: db}", "metadata: {}", "missing-field", "metadata.name is required"),
            ("apiVersion: apps/v1", "apiVersion: v1", "unknown-api-version", "must be apps/v1"),
        ],
    );
}

#[test]
fn invalid_pools_and_classes_are_refused() {
    check(
        Severity::Error,
        1,
        &[
            ("effect: NoSchedule", "effect: NoShedule", "invalid-value", "Did you mean NoSchedule?"),
            (
                "WhenEmptyOrUnderutilized",
                "WhenUnderutilized",
                "invalid-value",
                "must be WhenEmptyOrUnderutilized",
            ),
            (
                "k8s.aws/instance-category",
                "sh/instance-category",
                "restricted-key",
                "Did you mean karpenter.k8s.aws/instance-category? The API server refuses",
            ),
            ("kind: EC2NodeClass, name", "kind: NodeClass, name", "invalid-value", "Karpenter refuses"),
            ("{maxPods: 20}", "{evictionHard: {disk: 1Gi}}", "invalid-value", "Karpenter refuses"),
            ("expireAfter: Never", "expireAfter: 30d", "invalid-value", "a duration in h, m and s"),
            (
                "group: karpenter.k8s.aws",
                "group: eks.amazonaws.com",
                "invalid-value",
                "but must be NodeClass",
            ),
            ("bottlerocket@latest", "ubuntu@latest", "invalid-value", "family@version"),
            ("instanceStorePolicy: RAID0", "amiFamily: AL2", "invalid-value", "Bottlerocket or Custom"),
            ("{alias: bottlerocket@latest}", "{id: ami-1}", "missing-field", "spec.amiFamily is required"),
            ("100Gi", "100Mi", "invalid-value", "a whole number of Gi"),
            ("7.5%", "107%", "invalid-value", "from 0% to 100%"),
            ("\"-12.5%\"", "\"12.5%\"", "invalid-value", "a signed amount"),
            (
                "karpenter.k8s.aws/v1\n",
                "karpenter.sh/v1\n",
                "unknown-api-version",
                "must be karpenter.k8s.aws/v1",
            ),
        ],
    );
}

#[test]
fn all_of_an_objects_faults_are_reported() {
    let text = CLUSTER
        .replace("replicas: 3", "replicas: x")
        .replace("maxSkew: 1", "maxSkew: 0")
        .replace("512Mi", "1GB");
    let read = read(&text);
    let mut blamed: Vec<&str> =
        read.all.findings.iter().map(|finding| read.place(finding.origins[0]).2).collect();
    blamed.sort_unstable();
    assert_eq!(blamed, ["maxSkew: 0", "memory: 1GB", "replicas: x"]);
    assert_eq!(read.refused(), ["Deployment/web"]);
}

#[test]
fn fields_that_would_be_lost_get_a_warning() {
    check(
        Severity::Warning,
        0,
        &[
            ("requests: {memory", "request: {memory", "unknown-field", "Did you mean requests?"),
            ("nodeSelector:\n", "nodeselector:\n", "unknown-field", "Did you mean nodeSelector?"),
            (
                "persistentVolumeClaim:",
                "persistantVolumeClaim:",
                "unknown-field",
                "Did you mean persistentVolumeClaim?",
            ),
            (
                "limits: {resources: {memory: 1Ti}}",
                "limits: {memory: 1Ti}",
                "misplaced-field",
                "spec.limits.resources",
            ),
            ("expireAfter: Never", "kubelet: {maxPods: 9}", "misplaced-field", "in the EC2NodeClass"),
            ("amiSelectorTerms: [{id: ami-2}]", "kubelet: {}", "misplaced-field", "in a v1beta1 NodePool"),
            ("replicas: 3", "nodeSelector: {a: b}", "misplaced-field", "under spec.template.spec"),
            ("configMap: {name: web}", "awsElasticBlockStore: {}", "field-not-modelled", "attach limit"),
            ("cpu: 0.5", "example.com/fuse: 1", "missing-limit", "has no limit"),
            ("apiVersion: apps/v1", "apiVersion:", "missing-api-version", "read as apps/v1"),
            (
                "apiVersion: apps/v1",
                "apiVersion: extensions/v1beta1",
                "removed-api-version",
                "read as apps/v1",
            ),
            ("weight: 10", "weight: 10\n  weight: 20", "duplicate-key", "spec.weight is written twice"),
        ],
    );
}

#[test]
fn fields_that_slip_into_a_block_that_is_not_read_get_a_warning() {
    check(
        Severity::Warning,
        0,
        &[
            ("labels: {team: shop}", "team: shop", "misplaced-field", "under spec.template.metadata.labels"),
            (
                "labelSelector: {}",
                "labelSelector: {app: web}",
                "misplaced-field",
                "labelSelector.matchLabels",
            ),
            (
                "{name: migrate}",
                "{securityContext: {resources: {}}}",
                "misplaced-field",
                "initContainers[0].",
            ),
            ("configMap: {name: web}", "runtimeClassName: a", "misplaced-field", "under spec.template.spec."),
            (
                "Deployment, name: web}, max",
                "Deployment, name: web, minReplicas: 2}, max",
                "misplaced-field",
                "under spec.",
            ),
        ],
    );
}

#[test]
fn what_was_cut_from_an_object_is_one_warning_and_it_is_still_read() {
    let cut = [
        "  role: node\n",
        "  securityGroupSelectorTerms: [{name: nodes}]\n",
        "    consolidateAfter: 1m30s\n",
    ];
    let read = read(
        &cut.iter().fold(CLUSTER.replace("subnet-0c", "subnet-**"), |text, line| text.replace(line, "")),
    );
    assert_eq!(read.codes(), ["incomplete-object"; 3]);
    let gaps = read
        .all
        .findings
        .iter()
        .map(|finding| finding.message.split_once(". The API server refuses").unwrap().0);
    assert_eq!(
        gaps.collect::<Vec<_>>(),
        [
            "NodePool general has no value for spec.disruption.consolidateAfter",
            "EC2NodeClass default has no value for spec.securityGroupSelectorTerms and spec.role",
            "EC2NodeClass beta has no value for spec.subnetSelectorTerms[0].id",
        ]
    );
    assert_eq!((read.all.pools.len(), read.all.node_classes.len()), (3, 5));
}

#[test]
fn a_misspelt_field_accounts_for_the_one_that_is_missing() {
    assert_eq!(planted("role: node", "rolle: node").codes(), ["unknown-field"]);
    let read = planted("requirements: []", "requirments: []");
    assert_eq!(read.codes(), ["unknown-field", "missing-field"]);
    assert_eq!(read.place(read.all.findings[1].origins[0]).2, "requirments: []");
}

#[test]
fn objects_that_would_be_lost_get_a_warning() {
    check(
        Severity::Warning,
        0,
        &[
            ("kind: NodePool", "kind: Nodepool", "unknown-kind", "Did you mean NodePool?"),
            (
                "apps/v1\nkind: Deployment",
                "argoproj.io/v1alpha1\nkind: ExperimentTemplate",
                "unknown-workload",
                "ExperimentTemplate shop/web",
            ),
            (
                "karpenter.sh/v1\nkind: NodePool",
                "gke.example/v1\nkind: NodePool",
                "foreign-kind",
                "gke.example/v1",
            ),
            ("kind: CSINode", "", "not-an-object", "has no kind"),
        ],
    );
}

#[test]
fn guessing_stops_on_an_object_with_very_many_faults() {
    let strays: String = (0..500).map(|index| format!("      label{index}: a\n")).collect();
    let findings = planted("      labels: {team: shop}\n", &strays).all.findings;
    assert_eq!((findings.len(), findings.iter().filter(|it| !it.remedies.is_empty()).count()), (500, 100));
}

#[test]
fn a_stored_object_may_have_newer_fields_but_no_slips() {
    let live = |field: &str| {
        let text = format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a, uid: u}}\nspec: {{containers: [{{}}], {field}: 1}}"
        );
        read(&text).all.findings.len()
    };
    assert_eq!((live("evictionResponders"), live("tolerateions")), (0, 1));
}

#[test]
fn a_fault_in_a_scenario_costs_only_its_row() {
    check(
        Severity::Error,
        0,
        &[
            ("region:", "regoin:", "unknown-field", "Did you mean region?"),
            ("VM_MEMORY", "VM_MEMROY", "unknown-field", "Did you mean VM_MEMORY_OVERHEAD_PERCENT?"),
            ("price: 0.0835", "price: cheap", "invalid-value", "or unpublished"),
            ("version: v0.36.1", "version: latest", "invalid-value", "the rest of the Scenario applies"),
        ],
    );
    let scenario = planted("{instanceType: \"g5.*\"", "{instancetype: \"g5.*\"").all.scenario;
    assert_eq!(scenario.offerings.len(), 2);
    assert!(scenario.region.is_some());
}

#[test]
fn secrets_stay_out_of_messages_and_the_model() {
    let secret =
        "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {hunter2: a, hunter2: b}";
    for read in [
        read(&format!("{CLUSTER}{secret}")),
        planted("value: hunter2}]", "value: hunter2, value: hunter2}]"),
        planted("value: hunter2}]", "value: hunter2"),
        planted("  kubelet:\n", "  kubelet: hunter2\n  other:\n"),
    ] {
        assert!(!read.all.findings.is_empty());
        assert!(!format!("{:?}", read.all).contains("hunter2"), "{:#?}", read.all.findings);
    }
}

#[test]
fn a_pod_with_too_many_constraints_is_skipped() {
    let with = |terms: usize| {
        let affinity =
            "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [TERMS]}}}";
        let term = "{matchExpressions: [{key: a, operator: Exists}]},";
        read(&format!(
            "{}  nodeSelector: {{b: c}}\n  affinity: {}",
            pod("web"),
            affinity.replace("TERMS", &term.repeat(terms))
        ))
    };
    assert_eq!((with(499).codes(), with(499).all.pods.len()), (vec![], 1));
    assert_eq!((with(500).codes(), with(500).all.pods.len()), (vec!["input-too-large"], 0));
}

#[test]
fn a_namespace_that_cannot_exist_is_refused() {
    let in_namespace = |name: &str| read(&pod(&format!("web\n  namespace: '{name}'")));
    for name in ["Shop", "shop.", " shop ", "my_shop", &"s".repeat(64)] {
        assert_eq!(in_namespace(name).codes(), ["invalid-value"], "{name}");
    }
    for name in ["", "shop-2", "${NAMESPACE}", "<namespace>"] {
        assert_eq!(in_namespace(name).all.pods.len(), 1, "{name}");
    }
}
