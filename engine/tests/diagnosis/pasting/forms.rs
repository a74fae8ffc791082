//! The ways that people wrap and mangle a file.

use serde::Deserialize;
use serde_json::Value;

/// Where `by_line` holds, it treats each line alike whatever a fix has added or removed.
pub struct Form {
    pub name: &'static str,
    pub wrap: fn(&str) -> String,
    pub by_line: bool,
}

const LOG: &str = r#"{"level":"INFO","logger":"controller","message":"starting"}"#;

fn prefixed(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn each(text: &str, wrap: impl Fn(&str) -> String) -> String {
    text.split("\n---\n").map(|it| wrap(&format!("{}\n", it.trim_end()))).collect()
}

/// Replaces each pair of spaces that a line starts with.
fn indented_by(text: &str, unit: &str) -> String {
    let line = |line: &str| {
        let pairs = (line.len() - line.trim_start().len()) / 2;
        format!("{}{}\n", unit.repeat(pairs), &line[pairs * 2..])
    };
    text.lines().map(line).collect()
}

/// The keys stay in their order, so that findings do.
fn json(text: &str, write: impl Fn(&serde_yaml::Value) -> String) -> String {
    serde_yaml::Deserializer::from_str(text)
        .map(|it| write(&serde_yaml::Value::deserialize(it).unwrap()))
        .collect()
}

fn curly(text: &str) -> String {
    text.split('"')
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { format!("“{part}”") } else { part.into() })
        .collect()
}

const fn by_line(name: &'static str, wrap: fn(&str) -> String) -> Form {
    Form { name, wrap, by_line: true }
}

const fn other(name: &'static str, wrap: fn(&str) -> String) -> Form {
    Form { name, wrap, by_line: false }
}

pub const FORMS: [Form; 25] = [
    by_line("Windows", |it| format!("\u{feff}{}", it.replace('\n', "\r\n"))),
    by_line("bare CR", |it| it.replace('\n', "\r")),
    by_line("indented", |it| prefixed(it, "    ")),
    by_line("quoted", |it| format!("Ann wrote:\n{}\nSame here.", prefixed(it, "> "))),
    by_line("quoted twice", |it| prefixed(&format!("```\n{it}```"), "> > ").replace('\n', "\r\n")),
    by_line("fenced", |it| each(it, |it| format!("Next: größe\n\n```yaml\n{it}```\n\n---\n{LOG}\n"))),
    by_line("in a list", |it| {
        each(it, |it| format!("1. Apply:\n{}", prefixed(&format!("~~~\n{it}~~~"), "   ")))
    }),
    by_line("left open", |it| format!("### Steps\n```yaml\n{it}\nAny idea why?\n- [x] I've searched\n")),
    by_line("no fence", |it| each(it, |it| format!("And then this one:\n{it}\nNote: it's new\n"))),
    by_line("prompts", |it| each(it, |it| format!("$ kubectl get -o yaml\n{it}$ kubectl logs\n{LOG}\n"))),
    by_line("heredoc", |it| {
        format!("#!/bin/sh\nexport A=1\ncat <<EOF | envsubst | kubectl apply -f -\n{it}EOF\necho ok\n")
    }),
    by_line("Terraform", |it| {
        let body = |it: &str| prefixed(it, "    ");
        each(it, |it| {
            format!(
                "resource \"a\" \"b\" {{\n  yaml_body = <<-YAML\n{}  YAML\n  depends_on = [\n    c\n  ]\n}}\n",
                body(it)
            )
        })
    }),
    by_line("Helm", |it| {
        let manifest = each(it, |it| format!("---\n# Source: web/templates/a.yaml\n{it}"));
        format!(
            "NAME: web\nSTATUS: pending-install\nHOOKS:\nMANIFEST:\n{manifest}\nNOTES:\n1. Get the URL:\n  export A=b\n"
        )
    }),
    by_line("no separators", |it| it.replace("\n---\n", "\n")),
    other("tabs", |it| indented_by(it, "\t")),
    other("no-break spaces", |it| it.replace(' ', "\u{a0}")),
    other("a web page's spaces", |it| indented_by(it, "\u{a0} ")),
    other("zero-width spaces", |it| {
        it.replace("\n  ", "\n\u{200b}  ").replace("name: ", "name\u{200b}: \u{200b}")
    }),
    other("curly quotes", curly),
    other("full-width colons", |it| it.replace("spec:", "spec：").replace("kind: ", "kind：")),
    other("template", |it| {
        let it = it.replace("registry.example", "{{ .Values.registry }}").replace("orchard", "${CLUSTER}");
        each(&it, |it| format!("---\n{{{{/* a comment */}}}}\n{it}"))
    }),
    other("JSON Lines", |it| json(it, |it| format!("{}\n{LOG}\n", serde_json::to_string(it).unwrap()))),
    other("concatenated JSON", |it| json(it, |it| serde_json::to_string_pretty(it).unwrap())),
    other("quoted JSON", |it| {
        prefixed(&json(it, |it| serde_json::to_string_pretty(it).unwrap() + "\n"), "> ")
    }),
    other("a fenced List", |it| {
        let items: Value = serde_json::from_str(&format!(
            "[{}]",
            json(it, |it| serde_json::to_string(it).unwrap() + ",").trim_end_matches(',')
        ))
        .unwrap();
        format!("```json\n{{\"kind\": \"List\", \"items\": {items:#}}}\n```")
    }),
];
