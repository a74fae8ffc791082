//! Fixes that add or copy a whole object work in every form, and repeat nothing private.

use dryfit_engine::Effort;

use super::forms::FORMS;
use super::{REGION, fix};
use crate::support::{in_parallel, plan};

const POOL_AND_PODS: &str = "apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: standard}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}
---
apiVersion: v1
kind: Pod
metadata:
  name: linux
spec:
  containers: [{name: main}]
---
apiVersion: v1
kind: Pod
metadata:
  name: windows
spec:
  nodeSelector: {kubernetes.io/os: windows}
  containers: [{name: main}]
";
const CLASS: &str = "---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: standard
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{tags: {tier: private}}]
";

#[test]
fn a_pool_is_copied_and_a_class_added_or_copied_in_each_form() {
    let windows = "[m5.large]}\n        - {key: kubernetes.io/os, operator: In, values: [windows]}";
    for clean in [POOL_AND_PODS.replace("[m5.large]}", windows), [POOL_AND_PODS, CLASS].concat()] {
        let mended = fix(&clean);
        assert_eq!(
            (mended.texts[0].matches("name: standard-windows").count(), mended.plan.summary.pending),
            (2, 0)
        );
        in_parallel(&FORMS, |form| {
            let fixed = fix(&(form.wrap)(&clean));
            let (text, context) = (&fixed.texts[0], format!("{}:\n{}", form.name, fixed.texts[0]));
            assert_eq!(fixed.plan.nodes, mended.plan.nodes, "{context}");
            match form.name {
                "Terraform" => assert_eq!(
                    text.replace("b_2", "b").replace("b_3", "b").replace("}\n\n", "}\n"),
                    (form.wrap)(&mended.texts[0])
                ),
                "Windows" | "bare CR" | "indented" | "quoted" | "quoted twice" | "left open" | "heredoc" => {
                    assert_eq!(*text, (form.wrap)(&mended.texts[0]), "{}", form.name)
                }
                "JSON Lines" | "concatenated JSON" | "a fenced List" => {
                    let json = text.trim_start_matches("```json").trim_end_matches('`');
                    let mut values =
                        serde_json::Deserializer::from_str(json).into_iter::<serde_json::Value>();
                    assert!(values.all(|it| it.is_ok()), "{context}");
                }
                _ => {}
            }
        });
    }
}

#[test]
fn a_copy_of_user_data_is_in_no_plan_but_is_still_made() {
    let text = format!("{POOL_AND_PODS}{CLASS}  userData: echo canary\n");
    let plan = plan(&text, REGION, Effort::Thorough);
    assert!(!serde_json::to_string(&plan).unwrap().contains("canary"));
    let withheld = plan.findings.iter().flat_map(|it| &it.fixes).find(|it| it.edits.is_empty()).unwrap();
    assert!(withheld.verified && withheld.description.contains("only `dryfit fix`"), "{withheld:?}");
    assert_eq!(fix(&text).texts[0].matches("canary").count(), 2);
}
