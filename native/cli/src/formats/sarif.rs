//! A plan's findings as SARIF 2.1.0, for code scanning and editors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use dryfit_engine::codes;
use dryfit_engine::report::{Edit, Finding, Fix, Location, Plan, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::escape::visible_lines;
use crate::paths;
use crate::sources::{CLUSTER_NAME, Files, STDIN_NAME};
use crate::text::words;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// A colon is among these, since one in the first segment would read as a scheme.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn log(plan: &Plan, files: &Files) -> Value {
    let used: BTreeSet<&str> = plan.findings.iter().map(|finding| finding.code.as_str()).collect();
    let used: Vec<&str> = used.into_iter().collect();
    let results = plan.findings.iter().map(|finding| result(finding, &used, files));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "dryfit",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": used.iter().map(|code| rule(code)).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "defaultEncoding": "utf-8",
            "results": results.collect::<Value>(),
            "properties": {"region": plan.region, "summary": plan.summary},
        }],
    })
}

fn rule(name: &str) -> Value {
    let Some(code) = codes::find(name) else { return json!({"id": name}) };
    let text = code.text();
    json!({
        "id": name,
        "shortDescription": {"text": code.summary},
        "fullDescription": {"text": text.split("\n\n").next().unwrap_or(code.summary).replace('\n', " ")},
        "help": {"text": text, "markdown": text},
    })
}

fn result(finding: &Finding, rules: &[&str], files: &Files) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    // Several `locations` would mean that each has to be changed, so the others are related ones.
    let anchor = finding.locations.iter().find(|it| !it.related && it.file != CLUSTER_NAME);
    let others = finding.locations.iter().filter(|&it| Some(it) != anchor).zip(1..).map(|(it, id)| {
        let mut related = location(it);
        related["id"] = json!(id);
        related["message"] = message(if it.related { "For comparison." } else { "Also part of the cause." });
        related
    });
    // GitHub refuses a result with no location, so the top of the first input stands in.
    let top = || {
        let file = files.inputs().first().map_or(STDIN_NAME, |source| &source.name);
        json!({"physicalLocation": {"artifactLocation": artifact(file), "region": {"startLine": 1}}})
    };
    let fixes = finding.fixes.iter().filter(|fix| !fix.edits.is_empty()).map(|it| fix(it, files));
    json!({
        "ruleId": finding.code,
        "ruleIndex": rules.partition_point(|&rule| rule < finding.code.as_str()),
        "level": level,
        "message": message(&finding.message),
        "locations": [anchor.map_or_else(top, location)],
        "relatedLocations": others.collect::<Value>(),
        "fixes": fixes.collect::<Value>(),
    })
}

/// In a message, braces mark a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    json!({"text": visible_lines(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn location(it: &Location) -> Value {
    let region = region((it.line, it.column), (it.end_line, it.end_column));
    let mut location =
        json!({"physicalLocation": {"artifactLocation": artifact(&it.file), "region": region}});
    if !it.object.is_empty() {
        location["logicalLocations"] = json!([{"fullyQualifiedName": it.object, "kind": "resource"}]);
    }
    location
}

fn region(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1})
}

fn artifact(file: &str) -> Value {
    let path = paths::from_repository(Path::new(file));
    let encoded = utf8_percent_encode(&paths::with_slashes(&path), RESERVED).to_string();
    if path.is_absolute() {
        json!({"uri": format!("file:///{}", encoded.trim_start_matches('/'))})
    } else {
        json!({"uri": encoded, "uriBaseId": "%SRCROOT%"})
    }
}

fn fix(fix: &Fix, files: &Files) -> Value {
    let mut by_file: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for Edit { file, start, end, text } in &fix.edits {
        let source = files.sources.iter().find(|source| source.name == *file).map_or("", |it| &it.text);
        let deleted = region(words::position(source, *start), words::position(source, *end));
        by_file
            .entry(file)
            .or_default()
            .push(json!({"deletedRegion": deleted, "insertedContent": {"text": text}}));
    }
    let changes = by_file.into_iter().map(
        |(file, replacements)| json!({"artifactLocation": artifact(file), "replacements": replacements}),
    );
    json!({
        "description": message(&words::fix(fix)),
        "artifactChanges": changes.collect::<Value>(),
        "properties": {"verified": fix.verified, "assumes": fix.assumes},
    })
}
