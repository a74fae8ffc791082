//! An export plans as its input does.

use std::fs;
use std::path::Path;

use dryfit_engine::report::Plan;
use dryfit_engine::{Effort, Source, export};

use crate::scenario::HOME;
use crate::support::{CONFIGURATIONS, in_parallel, plan};

/// These are about text that an export leaves out, or writes properly.
const OF_THE_TEXT: [&str; 6] =
    ["kinds-skipped", "placeholders", "template-logic", "unknown-field", "misplaced-field", "duplicate-key"];

fn exported(text: &str) -> String {
    export(&[Source::new("input.yaml", text)], &Default::default(), &|_| {}).text
}

fn gist(mut plan: Plan) -> (Vec<String>, serde_json::Value) {
    plan.workloads.iter_mut().for_each(|it| it.location = None);
    plan.workloads.iter_mut().flat_map(|it| &mut it.spreads).for_each(|it| it.location = None);
    let findings = plan.findings.drain(..).filter(|it| !OF_THE_TEXT.contains(&&*it.code));
    (
        findings.map(|it| format!("{} {:?}", it.code, it.workload)).collect(),
        serde_json::to_value(plan).unwrap(),
    )
}

#[test]
fn every_case_and_configuration_plans_the_same() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cases =
        fs::read_dir(root.join("../tests/cases")).unwrap().map(|it| it.unwrap().path().join("input.yaml"));
    let others = ["src/manifest/tests/cluster.yaml", "tests/diagnosis/operated.yaml"].map(|it| root.join(it));
    let mut inputs: Vec<(String, String)> = (cases.filter(|it| it.exists()).chain(others))
        .map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(inputs.len() > 43);
    inputs.extend(CONFIGURATIONS.iter().map(|(name, text)| (name.clone(), text.clone())));
    in_parallel(&inputs, |(name, text)| {
        let export = exported(text);
        let read = dryfit_engine::Input::read(&[Source::new("input.yaml", text.as_str())]);
        let named = read.region(&Default::default());
        let region = if named == "us-east-1" { HOME } else { &named };
        let [before, after] = [text, &export].map(|text| gist(plan(text, region, Effort::None)));
        assert_eq!(before.0, after.0, "{name}:\n{export}");
        assert_eq!(before.1, after.1, "{name}:\n{export}");
        assert_eq!(exported(&export), export, "{name}");
    });
}

#[test]
fn of_env_and_images_only_karpenters_settings_and_version_stay() {
    let export = exported(
        "{apiVersion: v1, kind: PodList, items: [{metadata: {name: karpenter}, spec: {containers: [
          {name: a, image: 'private.example/karpenter/controller:1.3.2@sha256:ab',
           env: [{name: RESERVED_ENIS, value: '1'}, {name: CLUSTER_ENDPOINT, value: private.example}]},
          {name: b, image: private.example/side}]}}]}",
    );
    for kept in ["kind: Pod\n", "karpenter/controller:1.3.2", "RESERVED_ENIS"] {
        assert!(export.contains(kept), "{export}");
    }
    assert!(!export.contains("private"), "{export}");
}
