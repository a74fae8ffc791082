//! Generated documents in every style, read by `paste` and `yaml` together and by serde_yaml.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::to_json;
use crate::paste::{self, Values};

/// Text that could be taken for a wrapper or a template, and scalars that both read alike.
const WORDS: [&str; 40] = [
    "a",
    "web",
    "m5.large",
    "500m",
    "日本",
    "é",
    "1",
    "-2.5",
    "true",
    "null",
    "```",
    "```yaml",
    "~~~",
    "---",
    "...",
    "cat <<EOF",
    "EOF",
    "$ ls",
    "> q",
    "${A}",
    "$B",
    "${f(\"x\")}",
    "{{ a }}",
    "{{- if x }}",
    "{{- else }}",
    "{{",
    "}}",
    "{% end %}",
    "<name>",
    "apiVersion: v1",
    "kind: Pod",
    "# no",
    "it's",
    "\"q\"",
    "\\",
    "[",
    "]",
    ",",
    "- x",
    "</pre>",
];
/// Slips of the clipboard anywhere else, but as meant in free text.
const TYPOGRAPHY: [&str; 6] = ["“q”", "‘q’", "a\u{a0}b", "a\u{200b}b", "：", "x\ty"];
const KEYS: [&str; 10] = [
    "name",
    "kind",
    "apiVersion",
    "spec",
    "values",
    "a.b/c",
    "Upper",
    "two words",
    "annotations",
    "userData",
];

struct Writer {
    state: u64,
    anchors: usize,
    has_typography: bool,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn words(&mut self, free: bool) -> String {
        let word = |writer: &mut Self| match free && writer.has_typography && writer.below(4) == 0 {
            true => TYPOGRAPHY[writer.below(TYPOGRAPHY.len())],
            false => WORDS[writer.below(WORDS.len())],
        };
        (0..=self.below(3)).map(|_| word(self)).collect::<Vec<_>>().join(" ")
    }

    /// `fold` joins the lines of a scalar that has several.
    fn scalar(&mut self, free: bool, fold: &str, in_flow: bool) -> String {
        let lines: Vec<String> = (0..=self.below(4) / 3).map(|_| self.words(free)).collect();
        let is_plain = |line: &String| {
            !(line.starts_with(|c| "`~-.>{}[],#\"".contains(c))
                || [": ", " #"].iter().any(|mark| line.contains(mark))
                || in_flow && line.contains(['{', '}', '[', ']', ',']))
        };
        let quoted = |quote: char, escape: &dyn Fn(&String) -> String| {
            format!("{quote}{}{quote}", lines.iter().map(escape).collect::<Vec<_>>().join(fold))
        };
        match self.below(4) {
            0 | 1 if lines.iter().all(is_plain) => lines.join(fold),
            0 | 2 => quoted('\'', &|line| line.replace('\'', "''")),
            _ => quoted('"', &|line| line.replace('\\', "\\\\").replace('"', "\\\"")),
        }
    }

    fn keys(&mut self) -> Vec<&'static str> {
        let first = self.below(KEYS.len());
        (0..=self.below(3)).map(|at| KEYS[(first + at * 3) % KEYS.len()]).collect()
    }

    fn flow(&mut self, depth: usize, free: bool, fold: &str) -> String {
        let comma = if self.below(3) == 0 { format!(",{fold}") } else { ", ".into() };
        match self.below(if depth == 0 { 1 } else { 3 }) {
            0 => self.scalar(free, fold, true),
            1 => {
                let items: Vec<_> = (0..self.below(4)).map(|_| self.flow(depth - 1, free, fold)).collect();
                format!("[{}]", items.join(&comma))
            }
            _ => {
                let keys = self.keys().into_iter();
                let entries: Vec<_> =
                    keys.map(|key| format!("{key}: {}", self.flow(depth - 1, free, fold))).collect();
                format!("{{{}}}", entries.join(&comma))
            }
        }
    }

    /// What follows a colon or a dash in that column.
    fn block(&mut self, depth: usize, column: usize, free: bool, after_key: bool) -> String {
        let inner = column + 1 + self.below(4);
        let line = |column: usize| format!("\n{:column$}", "");
        let comment = ["", "", " # it's a \"note\" {{", "\n", "\n# ```"][self.below(5)];
        match self.below(if depth == 0 { 4 } else { 9 }) {
            0 if self.anchors > 0 && self.below(2) == 0 => format!(" *a{}", self.below(self.anchors)),
            0 | 1 => format!(" {}{comment}", self.scalar(free, &line(inner), false)),
            2 => {
                let header = ["|", "|-", "|+", ">", ">-"][self.below(5)];
                let lines: String = (0..=self.below(4))
                    .map(|at| line(inner + if at > 0 { self.below(3) } else { 0 }) + &self.words(true))
                    .collect();
                format!(" {header}{lines}{}", ["", "\n"][self.below(2)])
            }
            3 => {
                let value = self.flow(2, free, &line(inner));
                self.anchors += 1;
                format!(" &a{} {value}{comment}", self.anchors - 1)
            }
            4 | 5 => {
                let column = if after_key && self.below(2) == 0 { column } else { inner };
                (0..=self.below(3))
                    .map(|_| line(column) + "-" + &self.block(depth - 1, column, free, false))
                    .collect()
            }
            _ => {
                let column = if after_key { inner } else { column + 2 };
                let keys = self.keys();
                let entry = |key: &str| {
                    let free = free || ["annotations", "userData"].contains(&key);
                    format!("{}{key}:{}", line(column), self.block(depth - 1, column, free, true))
                };
                let entries: String = keys.into_iter().map(entry).collect();
                if after_key { entries } else { format!(" {}", entries.trim_start()) }
            }
        }
    }

    fn document(&mut self) -> String {
        self.anchors = 0;
        let mut keys = ["apiVersion", "kind", "metadata", "spec", "data", "roleRef"];
        keys.rotate_left(self.below(6));
        let entry = |key| match key {
            "apiVersion" | "kind" => format!("{key}: v1\n"),
            _ => format!("{key}:{}\n", self.block(3, 0, key == "data", true)),
        };
        keys.map(entry).concat()
    }
}

/// How the two readings of a text differ, if they do.
fn difference(text: &str, second: &[Json]) -> Option<String> {
    let values = Values::new();
    let paste = paste::read(text, &values);
    let read = |it: &paste::Document| match it.parse(&mut drop) {
        _ if it.text() != it.extent.of(text) => json!({"patched": it.text()}),
        Ok(tree) => to_json(&tree.root),
        Err(error) => json!({"error": format!("{} at {}", error.problem, error.extent.of(text))}),
    };
    let own: Vec<Json> = paste.documents.iter().map(read).collect();
    (own != second || !paste.remarks.is_empty())
        .then(|| format!("{text}\n{}\n{}\n{:?}", json!(own), json!(second), paste.remarks))
}

#[test]
fn clean_yaml_is_read_in_place_and_as_serde_yaml_reads_it() {
    let count = std::env::var("DRYFIT_DOCUMENTS").map_or(1000, |it| it.parse().unwrap());
    let mut differences = Vec::new();
    for seed in 0..count {
        let mut writer = Writer { state: seed, anchors: 0, has_typography: seed % 2 == 0 };
        let yaml = format!("{}---\n{}", writer.document(), writer.document());
        let second = serde_yaml::Deserializer::from_str(&yaml).map(Json::deserialize);
        let second: Vec<Json> = second.collect::<Result<_, _>>().unwrap_or_else(|it| panic!("{it}\n{yaml}"));
        let [first, last] = &second[..] else { panic!("{yaml}") };
        let emitted = [first, last].map(|it| serde_yaml::to_string(it).unwrap()).join("---\n");
        // Written again, the typography of a block scalar or an alias may end up outside free text.
        let others = [emitted, format!("{first}\n{last:#}")].into_iter().filter(|_| !writer.has_typography);
        let texts = [yaml.clone(), yaml.replace('\n', "\r\n")].into_iter().chain(others);
        differences.extend(texts.filter_map(|text| difference(&text, &second)).next());
    }
    differences.sort_by_key(String::len);
    let shortest = differences[..differences.len().min(4)].join("\n\n");
    assert!(differences.is_empty(), "{} differ, such as:\n{shortest}", differences.len());
}
