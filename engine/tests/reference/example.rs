//! The example on a finding's page, from `docs/demos/CODE.yaml`.
//!
//! That file's first line may be `# demo ATTRIBUTES`. If the finding comes of how dryfit is called, it is
//! `# dryfit plan FLAGS` or `# dryfit diff`, and the page also shows the call and the message.

use std::fs;

use dryfit_engine::report::Finding;

use crate::{demo, in_repository, outcome, read};

/// The codes whose demo gives another finding: the code, that finding, and what the page says of it.
const STAND_INS: [(&str, &str, &str); 1] = [(
    "plan-incomplete",
    "passes-used",
    "This finding takes hundreds of passes over thousands of nodes or pods. A limit on passes cuts a small plan \
         short in the same way.",
)];

pub fn section(code: &str) -> Result<String, String> {
    let path = format!("docs/demos/{code}.yaml");
    let file = fs::read_to_string(in_repository(&path)).map_err(|_| format!("{path} is missing"))?;
    let stand_in = STAND_INS.iter().find(|it| it.0 == code);
    let (shown, preface) = stand_in.map_or((code, String::new()), |it| (it.1, format!("{}\n\n", it.2)));
    let message = |findings: &[Finding]| {
        let finding = findings.iter().find(|it| it.code == shown);
        finding.map(|it| it.message.clone()).ok_or_else(|| format!("{path} does not give `{shown}`"))
    };
    let directive = |prefix: &str| file.strip_prefix(prefix)?.split_once('\n');

    let blocks = if let Some((flags, text)) = directive("# dryfit plan ") {
        let attributes = demo::attributes_of_flags(flags);
        let plan = demo::plan(text, &demo::options_of_attributes(&attributes));
        let (outcome, message) = (outcome::of_finding(&plan, code), message(&plan.findings)?);
        vec![
            live(&attributes, text),
            command(&format!("plan {path} {flags}")),
            outcome,
            format!("> {message}"),
        ]
    } else if let Some((_, new)) = directive("# dryfit diff") {
        let old_path = format!("docs/demos/old/{code}.yaml");
        let old = read(&old_path);
        let [before, after] = [&old, new].map(|text| demo::simulate(text, &demo::options_of_attributes("")));
        let message = message(&dryfit_engine::diff(&before, &after).new_findings)?;
        let outcome = format!("**Outcome:** The diff gives `{code}`.");
        vec![
            format!("<!-- demo diff -->\n{}", yaml(&old)),
            yaml(new),
            command(&format!("diff {old_path} {path}")),
            outcome,
            format!("> {message}"),
        ]
    } else {
        let (attributes, text) = directive("# demo ").unwrap_or(("", &file));
        let plan = demo::plan(text, &demo::options_of_attributes(attributes));
        message(&plan.findings)?;
        vec![live(attributes, text), outcome::of_finding(&plan, code)]
    };
    Ok(format!("## Example\n\n{preface}{}\n", blocks.join("\n\n")))
}

fn live(attributes: &str, text: &str) -> String {
    let view = if attributes.contains("view=") { "" } else { "view=\"findings\"" };
    format!("<!-- demo {} -->\n{}", [view, attributes].join(" ").trim(), yaml(text))
}

fn yaml(text: &str) -> String {
    format!("```yaml\n{text}```")
}

fn command(arguments: &str) -> String {
    format!("```sh\ndryfit {arguments}\n```")
}
