//! The playground's examples end as `web/examples/index.json` and their comments say.

use std::collections::BTreeSet;

use dryfit_engine::Options;
use dryfit_engine::report::Severity;
use serde::Deserialize;

use crate::{demo, read, stems};

#[derive(Deserialize)]
struct Example {
    name: String,
    expect: Expect,
}

#[derive(Deserialize)]
struct Expect {
    pending: u32,
    /// Of the first error or warning; without one, of some note.
    code: String,
}

fn index() -> Vec<Example> {
    serde_json::from_str(&read("web/examples/index.json")).unwrap()
}

fn text(name: &str) -> String {
    read(&format!("web/examples/{name}.yaml"))
}

#[test]
fn the_index_lists_every_example() {
    let listed: BTreeSet<String> = index().into_iter().map(|it| it.name).collect();
    assert_eq!(listed, stems("web/examples", ".yaml"));
}

#[test]
fn each_example_has_its_stated_outcome() {
    for Example { name, expect } in index() {
        let plan = demo::plan(&text(&name), &Options::default());
        let trouble = plan.findings.iter().find(|it| it.severity != Severity::Note);
        let leading = trouble.or(plan.findings.iter().find(|it| it.code == expect.code));
        assert_eq!(
            (plan.summary.pending, leading.map(|it| &it.code)),
            (expect.pending, Some(&expect.code)),
            "{name}"
        );
    }
}

#[test]
fn what_a_comment_suggests_places_every_pod() {
    let without = |name: &str, kind: &str| {
        let text = text(name);
        text.split("---\n").filter(|it| !it.contains(kind)).collect::<Vec<_>>().join("---\n")
    };
    let tries = [
        (text("china-gpu-price"), "corrected"),
        (text("local-zone-spot"), "corrected"),
        (text("local-zone-spot").replace("[spot]", "[spot, on-demand]"), ""),
        (text("requirement-cap"), "corrected"),
        (without("requirement-cap", "kind: Scenario"), ""),
        (without("daemonset-overhead", "kind: DaemonSet"), ""),
    ];
    for (text, attributes) in tries {
        let summary = demo::plan(&text, &demo::options_of_attributes(attributes)).summary;
        assert!(summary.pods > 0 && summary.pending == 0, "{attributes}\n{text}");
    }
}
