//! SARIF, workflow commands and Markdown, and that the user's text stays text in each.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::diff::diff;
use crate::{Folder, POOL, Run, dryfit, items, misspelt, piped, stuck, working};

/// As it is written between YAML's double quotes. `qq` shows where it lands.
const ODD: &str =
    r"qq\e[2J\u202e\r\n::error::qq %0A ##[group] \n```\n`@qq` \\| <b>qq</b> [qq](x) {0} #1 **qq**";

/// It has the odd text in names, in a Pending pod's selector and in a field that is refused.
fn odd_input() -> String {
    let odd = format!("\"{ODD}\"");
    let selector = format!("      nodeSelector: {{team: {odd}}}\n      containers:");
    let named = stuck()
        .replace("name: web", &format!("name: {odd}"))
        .replace("name: general", &format!("name: {odd}"));
    let selecting = working().replace("      containers:", &selector);
    let refused =
        working().replace("name: web", "name: api").replace("replicas: 3", &format!("replicas: {odd}"));
    [named, selecting, refused].join("---\n")
}

#[track_caller]
fn assert_inert(output: &str) {
    assert!(output.contains("qq"), "{output}");
    assert!(!output.contains(['\u{1b}', '\u{202e}', '\r']) && !output.contains("##["), "{output}");
}

/// The byte offset of a SARIF position, in a text with a byte-order mark.
fn offset(text: &str, line: &Value, column: &Value) -> usize {
    let [line, column] = [line, column].map(|it| it.as_u64().unwrap() as usize - 1);
    let start = 3 + text[3..].split_inclusive('\n').take(line).map(str::len).sum::<usize>();
    start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
}

#[test]
fn sarif_points_at_the_fault_and_its_fix_mends_it() {
    let awkward = |text: String| {
        let text =
            text.replace("{key: karpenter.sh/capacity-type,", "{key: &é🚀 karpenter.sh/capacity-type,");
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    };
    let mut text = awkward(misspelt());
    let folder = Folder::with(&[(".git/HEAD", b""), ("k8s/a b:é#%.yaml", text.as_bytes())]);
    let run = folder.run_in("k8s", "plan . -o sarif");
    let log = run.json();
    assert_eq!((run.status, &log["version"]), (1, &json!("2.1.0")));
    let log = &log["runs"][0];
    assert_eq!(log["columnKind"], "unicodeCodePoints");
    for result in items(&log["results"]) {
        let rule = &log["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert!(rule["id"] == result["ruleId"] && rule["help"]["markdown"].is_string(), "{rule}");
        let file = &result["locations"][0]["physicalLocation"]["artifactLocation"];
        assert_eq!(file["uri"], "k8s/a%20b%3A%C3%A9%23%25.yaml");
    }

    let span = |text: &str, it: &Value| {
        offset(text, &it["startLine"], &it["startColumn"])..offset(text, &it["endLine"], &it["endColumn"])
    };
    let first = &log["results"][0];
    assert_eq!(first["level"], "error");
    assert!(text[span(&text, &first["locations"][0]["physicalLocation"]["region"])].contains("ondemand"));
    for it in items(&first["fixes"][0]["artifactChanges"][0]["replacements"]).iter().rev() {
        text.replace_range(
            span(&text, &it["deletedRegion"]),
            it["insertedContent"]["text"].as_str().unwrap(),
        );
    }
    assert_eq!(text, awkward(working()));
}

#[test]
fn sarif_has_the_other_lines_as_related() {
    let plan = piped("plan -o json", &stuck()).json();
    let log = piped("plan -o sarif", &stuck()).json();
    let others = items(&plan["findings"][0]["locations"])[1..].iter().map(|it| &it["line"]);
    let related = items(&log["runs"][0]["results"][0]["relatedLocations"]);
    assert!(!related.is_empty());
    assert!(related.iter().map(|it| &it["physicalLocation"]["region"]["startLine"]).eq(others));
}

#[test]
fn a_sarif_message_has_no_link_or_placeholder() {
    let run = piped("plan -o sarif", &odd_input());
    assert_inert(&run.stdout);
    let log = run.json();
    let messages: String =
        items(&log["runs"][0]["results"]).iter().map(|it| it["message"]["text"].as_str().unwrap()).collect();
    assert_inert(&messages);
    assert!(messages.contains("{{0}}") && !messages.contains("]("), "{messages}");
}

#[test]
fn a_workflow_command_has_the_place_and_the_fix() {
    let folder = Folder::with(&[("a,b:%.yaml", misspelt().as_bytes())]);
    let run = folder.run("plan . -o github", "");
    let first = run.stdout.lines().next().unwrap();
    assert!(first.starts_with("::error file=a%2Cb%3A%25.yaml,line=12,endLine=12,col="), "{first}");
    assert!(first.contains("%0AFix: ") && run.status == 1, "{first}");
}

#[test]
fn each_finding_is_one_workflow_command() {
    let findings = items(&piped("plan -o json", &odd_input()).json()["findings"]).len();
    let output = piped("plan -o github", &odd_input()).stdout;
    assert_inert(&output);
    assert_eq!(output.lines().filter(|line| line.trim_start().starts_with("::")).count(), findings);
    assert!(output.contains("%250A") && !output.contains("%0A::"), "{output}");
}

#[test]
fn no_line_of_a_log_is_a_workflow_command() {
    let folder = Folder::with(&[("pool.yaml", POOL.as_bytes()), ("odd.yaml", odd_input().as_bytes())]);
    for args in ["plan odd.yaml", "plan odd.yaml -o json", "diff pool.yaml odd.yaml", "fix odd.yaml --write"]
    {
        let run = Run::of(dryfit(args).env("COLUMNS", "40").current_dir(folder.path("")), "");
        let output = run.stdout + &run.stderr;
        assert_inert(&output);
        assert!(!output.lines().any(|line| line.trim_start().starts_with("::")), "{args}: {output}");
    }
}

#[test]
fn markdown_has_the_users_text_only_as_code() {
    for (old, new) in [(POOL.into(), odd_input()), (odd_input(), POOL.into())] {
        let markdown = diff(&old, &new, "-o markdown").stdout;
        assert_inert(&markdown);
        let (mut in_block, mut spans) = (false, 0);
        for event in Parser::new_ext(&markdown, Options::all()) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_block = true,
                Event::End(TagEnd::CodeBlock) => in_block = false,
                Event::Text(text) => assert!(in_block || !text.contains("qq"), "{text} in {markdown}"),
                Event::Code(text) if text.contains("qq") => {
                    assert!(text.ends_with("**qq**"), "{text} is cut short in {markdown}");
                    spans += 1;
                }
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => {
                    panic!("{markdown}")
                }
                _ => {}
            }
        }
        assert!(spans > 0, "{markdown}");
    }
}
