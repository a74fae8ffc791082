//! Each row plants one slip in working manifests. Its best fix must be verified, and give the text shown.

use std::sync::{Arc, LazyLock};

use dryfit_engine::report::{Finding, Severity};
use dryfit_engine::{Catalog, Input, Options, Simulation, Source};

const WORKING: &str = r#"apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  weight: 10 # before the others
  limits:
    cpu: 100
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: 0s
  template:
    metadata:
      labels:
        team: shop
    spec:
      expireAfter: 720h
      nodeClassRef:
        name: default
        kind: EC2NodeClass
        group: karpenter.k8s.aws
      taints:
        - key: dedicated
          effect: NoSchedule
          value: shop
      requirements:
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [m5, g4dn]
        - key: karpenter.k8s.aws/instance-cpu
          operator: Gt
          values: ["3"]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: node
  amiFamily: AL2023
  securityGroupSelectorTerms:
    - id: sg-0a
  subnetSelectorTerms:
    - tags:
        tier: private
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs:
        volumeSize: 100Gi
  amiSelectorTerms:
    - alias: al2023@latest
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      annotations:
        karpenter.sh/do-not-disrupt: "true"
      labels:
        app: web # selected above
    spec:
      containers:
        - name: main
          resources:
            requests:
              memory: 512Mi
            limits:
              nvidia.com/gpu: 1
      nodeSelector:
        team: shop
      tolerations:
        - key: dedicated
          operator: Equal
          value: shop
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: karpenter.k8s.aws/instance-memory
                    operator: Gt
                    values: ["8192"]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app: db
"#;

static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
    Arc::new(Catalog::parse(include_str!("../../catalog-snapshots/us-east-1.txt")).unwrap())
});

fn faults(text: &str) -> Vec<Finding> {
    let input = Input::read(&[Source::new("input.yaml", text)]);
    let plan = Simulation::run(input, CATALOG.clone(), &Options::default()).unwrap().plan();
    plan.findings.into_iter().filter(|finding| finding.severity != Severity::Note).collect()
}

/// The text after the best fix of the reader's first finding with that code.
fn fixed(text: &str, code: &str) -> Result<String, String> {
    let read = Input::read(&[Source::new("input.yaml", text)]).findings();
    let own = read.iter().find(|it| it.code == code).ok_or(format!("no {code} in {read:#?}"))?;
    // A slip that leaves pods Pending is told as their cause.
    let findings = faults(text);
    let finding = findings.iter().find(|it| it.message.contains(&own.message)).unwrap();
    let fix =
        finding.fixes.first().filter(|fix| fix.verified).ok_or(format!("no verified fix: {finding:#?}"))?;
    let mut text = text.to_owned();
    for edit in fix.edits.iter().rev() {
        text.replace_range(edit.start as usize..edit.end as usize, &edit.text);
    }
    Ok(text)
}

fn changed(from: &str, to: &str) -> String {
    assert!(WORKING.contains(from), "{from}");
    WORKING.replacen(from, to, 1)
}

/// Each row is a code, some of the working text, the slip in its place, and what the fix leaves there.
#[track_caller]
fn check_becomes(rows: &[(&str, &str, &str, &str)]) {
    let failures = rows.iter().filter_map(|&(code, from, slip, result)| {
        let wanted = changed(from, result);
        let why = match fixed(&changed(from, slip), code) {
            Ok(text) if text == wanted => return None,
            Ok(text) => {
                let same = text.lines().zip(wanted.lines()).take_while(|(got, wanted)| got == wanted).count();
                text.lines().skip(same.saturating_sub(2)).take(12).collect::<Vec<_>>().join("\n")
            }
            Err(why) => why,
        };
        Some(format!("--- {slip:?}\n{why}"))
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The fix gives the working text back.
#[track_caller]
fn check_undone(rows: &[(&str, &str, &str)]) {
    check_becomes(&rows.iter().map(|&(code, from, slip)| (code, from, slip, from)).collect::<Vec<_>>());
}

#[test]
fn the_manifests_work_as_they_are() {
    assert_eq!(faults(WORKING), []);
}

#[test]
fn misspelt_names() {
    check_undone(&[
        ("unknown-field", "tolerations:", "toleration:"),
        ("unknown-field", "nodeSelector:", "nodeselector:"),
        ("unknown-field", "labelSelector:", "selector:"),
        ("missing-field", "requirements:", "requirments:"),
        ("unknown-field", "nodeClassRef:", "nodeClass:"),
        ("unknown-kind", "kind: NodePool", "kind: Nodepool"),
        ("unknown-api-version", "karpenter.k8s.aws/v1", "karpenter.sh/v1"),
        ("removed-api-version", "apps/v1", "apps/v1beta2"),
        ("unknown-resource", "memory: 512Mi", "mem: 512Mi"),
        ("unknown-resource", "nvidia.com/gpu", "gpu"),
        ("restricted-key", "k8s.aws/instance-family", "k8s.aws/instance-famly"),
        ("restricted-key", "karpenter.k8s.aws/instance-cpu", "karpenter.sh/instance-cpu"),
        ("invalid-value", "effect: NoSchedule", "effect: noschedule"),
        ("invalid-value", "operator: In", "operator: Equals"),
        ("invalid-value", "operator: Equal", "operator: In"),
        ("invalid-value", "al2023@latest", "AL2023"),
        ("invalid-value", "group: karpenter.k8s.aws", "group: karpenter.k8s.aws/v1"),
        ("invalid-value", "name: general", "name: General"),
    ]);
}

#[test]
fn wrong_types_and_units() {
    check_undone(&[
        ("wrong-type", "[\"3\"]", "[3]"),
        ("wrong-type", "disrupt: \"true\"", "disrupt: true"),
        ("wrong-type", "replicas: 2", "replicas: \"2\""),
        ("wrong-type", "[m5, g4dn]", "m5, g4dn"),
        ("wrong-type", "        team: shop\n      tol", "        - team: shop\n      tol"),
        ("invalid-quantity", "512Mi", "512MB"),
        ("invalid-quantity", "512Mi", "512 MiB"),
        ("invalid-value", "100Gi", "100gb"),
        ("invalid-value", "100Gi", "100"),
        ("invalid-value", "720h", "30d"),
        ("invalid-value", "0s", "0"),
        ("invalid-value", "\"8192\"", "\"8Gi\""),
        (
            "invalid-value",
            "Gt\n                    values: [\"8192\"]",
            "Gte\n                    values: [\"8193\"]",
        ),
        ("invalid-value", "weight: 100", "weight: 200"),
    ]);
    check_becomes(&[
        ("invalid-value", "  weight: 10 # before the others\n", "  weight: 0\n", ""),
        ("invalid-value", "weight: 10 ", "weight: 1000 ", "weight: 100 "),
        ("wrong-type", "cpu: 100", "cpu: 99.5", "cpu: \"99.5\""),
        (
            "wrong-type",
            "  - key: dedicated\n          operator: Equal\n          value",
            "  key: dedicated\n        operator: Equal\n        value",
            "- key: dedicated\n        operator: Equal\n        value",
        ),
        (
            "invalid-value",
            "NoSchedule\n          value: shop",
            "NoSchedule\n          value: shop\n        - key: a\n          value: \"\"\n          effect: PreferNoSchedule",
            "NoSchedule\n          value: shop\n        - key: a\n          effect: PreferNoSchedule",
        ),
    ]);
}

#[test]
fn fields_at_the_wrong_depth() {
    check_undone(&[
        ("misplaced-field", "      labels:\n        team: shop", "      team: shop"),
        ("misplaced-field", "      labels:\n        team: shop", "      labels:\n      team: shop"),
        ("misplaced-field", "    matchLabels:\n      app: web", "    app: web"),
        ("misplaced-field", "matchLabels:\n                    app: db", "app: db"),
        ("misplaced-field", "      ebs:\n        volumeSize", "      volumeSize"),
        ("misplaced-field", "- tags:\n        tier: private", "- tier: private"),
        (
            "misplaced-field",
            "            limits:\n              nvidia",
            "          limits:\n            nvidia",
        ),
        (
            "misplaced-field",
            "              - matchExpressions:\n                  - key: karpenter.k8s.aws/instance-memory\n                    operator: Gt\n                    values",
            "            matchExpressions:\n              - key: karpenter.k8s.aws/instance-memory\n                operator: Gt\n                values",
        ),
        (
            "wrong-type",
            "            limits:\n              nvidia",
            "              limits:\n                nvidia",
        ),
        (
            "wrong-type",
            "        team: shop\n      tol",
            "        matchLabels:\n          team: shop\n      tol",
        ),
    ]);
    check_becomes(&[(
        "misplaced-field",
        "app: db\n",
        "app: db\n  runtimeClassName: \"\" # none\n",
        "app: db\n      runtimeClassName: \"\" # none\n",
    )]);
}

#[test]
fn fields_of_another_version() {
    check_undone(&[
        ("invalid-value", "WhenEmptyOrUnderutilized", "WhenUnderutilized"),
        ("misplaced-field", "group: karpenter.k8s.aws", "apiVersion: karpenter.k8s.aws/v1beta1"),
        ("wrong-type", "    cpu: 100", "    resources:\n      cpu: 100"),
    ]);
    let (reference, expiry) = (
        "      nodeClassRef:\n        name: default\n        kind: EC2NodeClass\n        group: karpenter.k8s.aws\n",
        "      expireAfter: 720h\n",
    );
    let (pool_end, class_end) = ("          values: [\"3\"]\n", "    - alias: al2023@latest\n");
    let subnets = "  subnetSelectorTerms:\n    - tags:\n        tier: private\n";
    let disruption =
        "  disruption:\n    consolidationPolicy: WhenEmptyOrUnderutilized\n    consolidateAfter: 0s\n";
    // What is taken out, the slip and the line above it, and the result and the line above that.
    for (gone, (above, slip), (end, result)) in [
        (
            expiry,
            ("    consolidateAfter: 0s\n", "    expireAfter: 48h # audit\n"),
            (pool_end, "      expireAfter: 48h # audit\n"),
        ),
        (
            expiry,
            ("    cpu: 100\n", "  ttlSecondsUntilExpired: 86400\n"),
            (pool_end, "      expireAfter: 24h\n"),
        ),
        (
            disruption,
            ("    cpu: 100\n", "  ttlSecondsAfterEmpty: 90\n"),
            (pool_end, "  disruption:\n    consolidateAfter: 1m30s\n    consolidationPolicy: WhenEmpty\n"),
        ),
        (
            reference,
            ("    cpu: 100\n", "  providerRef:\n    name: default\n"),
            (
                pool_end,
                "      nodeClassRef:\n        group: karpenter.k8s.aws\n        kind: EC2NodeClass\n        name: default\n",
            ),
        ),
        (
            "",
            (expiry, "      kubelet:\n        maxPods: 20 # few\n"),
            (class_end, "  kubelet:\n    maxPods: 20 # few\n"),
        ),
        (
            subnets,
            ("  role: node\n", "  subnetSelector:\n    aws-ids: subnet-1,subnet-2\n"),
            (class_end, "  subnetSelectorTerms:\n    - id: subnet-1\n    - id: subnet-2\n"),
        ),
    ] {
        let with = |line: &str, more: &str| changed(gone, "").replacen(line, &format!("{line}{more}"), 1);
        assert_eq!(fixed(&with(above, slip), "misplaced-field").unwrap(), with(end, result), "{slip}");
    }
}

#[test]
fn a_pools_kubelet_joins_that_of_its_class_but_overwrites_nothing() {
    let with = |in_pool: &str, in_class: &str| {
        changed("  role:", &format!("  kubelet:\n    maxPods: 20\n{in_class}  role:"))
            .replace("      expireAfter:", &format!("{in_pool}      expireAfter:"))
    };
    let mended =
        |setting| fixed(&with(&format!("      kubelet:\n        {setting}\n"), ""), "misplaced-field");
    assert_eq!(mended("podsPerCore: 8"), Ok(with("", "    podsPerCore: 8\n")));
    assert_eq!(mended("maxPods: 30"), Ok(with("", "")));
}

#[test]
fn missing_fields() {
    check_undone(&[
        ("incomplete-object", "    consolidateAfter: 0s\n", ""),
        ("incomplete-object", "        group: karpenter.k8s.aws\n", ""),
        ("incomplete-object", "  amiSelectorTerms:\n    - alias: al2023@latest\n", ""),
        ("selector-mismatch", "app: web # selected", "app: api # selected"),
    ]);
    check_becomes(&[(
        "missing-limit",
        "            limits:\n              nvidia.com/gpu: 1\n",
        "              nvidia.com/gpu: 1\n",
        "              nvidia.com/gpu: 1\n            limits:\n              nvidia.com/gpu: 1\n",
    )]);
}

#[test]
fn slips_that_only_help_together_are_one_fix() {
    let (bound, sizes) = ("Gt\n          values: [\"3\"]", "In\n          values: [2, 4, 8, 16, 32, 48]");
    let quoted = "In\n          values: [\"2\", \"4\", \"8\", \"16\", \"32\", \"48\"]";
    let (one, two) = ("matchLabels:\n                    app: db", "app: db\n                  tier: data");
    let nested = "matchLabels:\n                    app: db\n                    tier: data";
    check_becomes(&[("wrong-type", bound, sizes, quoted), ("misplaced-field", one, two, nested)]);
    check_undone(&[(
        "misplaced-field",
        "matchExpressions:\n                  - key: karpenter.k8s.aws/instance-memory\n                    operator: Gt\n                    values",
        "key: karpenter.k8s.aws/instance-memory\n                operator: Gt\n                values",
    )]);
}

#[test]
fn a_field_between_two_homes_is_not_moved() {
    let stray = "        podAffinity: {}\n        requiredDuringSchedulingIgnoredDuringExecution: []\n";
    let text = format!("{WORKING}{stray}");
    let [finding] = &faults(&text)[..] else { panic!("{:#?}", faults(&text)) };
    assert!(
        finding.message.contains("affinity.podAffinity or under spec.template.spec.affinity.podAntiAffinity"),
        "{}",
        finding.message
    );
    assert_eq!(finding.fixes, []);
}
