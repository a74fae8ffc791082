//! Each demo in a written page is followed by its true outcome.

use crate::{demo, outcome, read, stems};

#[test]
fn each_demo_states_its_outcome() {
    let (mut wrong, mut with_demos) = (Vec::new(), Vec::new());
    for name in stems("docs", ".md") {
        for rest in read(&format!("docs/{name}.md")).split("\n<!-- demo").skip(1) {
            let (attributes, rest) =
                rest.split_once(" -->\n```yaml\n").expect("a yaml block after the marker");
            let (text, after) = rest.split_once("\n```\n").unwrap();
            let expected = outcome::in_full(&demo::plan(text, &demo::options_of_attributes(attributes)));
            if after.trim_start().lines().next() != Some(&expected) {
                let first = text.lines().next().unwrap_or_default();
                wrong.push(format!("docs/{name}.md: after the demo `{first}`, write\n{expected}"));
            }
            with_demos.push(name.clone());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    for guide in ["first-plan", "pending", "zone-spread", "ci", "embedding"] {
        assert!(with_demos.iter().any(|name| name == guide), "docs/{guide}.md has no demo");
    }
}
