//! Writes trees as YAML in a seeded style, and notes the lines of what was planted.

use std::collections::BTreeSet;

use serde_yaml::Value;

use crate::random::Random;

const COMMENTS: [&str; 4] = ["# see the runbook", "# TODO: revisit", "# größer als früher", "# was: {a, b}"];

pub struct Written {
    pub text: String,
    /// Counted from 1.
    pub planted: BTreeSet<u32>,
}

struct Writer<'a> {
    random: &'a Random,
    lines: Vec<String>,
    planted: BTreeSet<u32>,
    indent: usize,
    list_indent: usize,
    /// Percentages.
    flow_lists: usize,
    flow_maps: usize,
    quotes: usize,
    comments: usize,
}

pub fn write(objects: &[Value], random: &Random) -> Written {
    let indent = random.pick(&[2, 2, 2, 4]);
    let mut writer = Writer {
        random,
        lines: Vec::new(),
        planted: BTreeSet::new(),
        indent,
        list_indent: random.pick(&[0, indent]),
        flow_lists: random.pick(&[0, 50, 100]),
        flow_maps: random.pick(&[0, 0, 30, 100]),
        quotes: random.pick(&[0, 0, 30, 100]),
        comments: random.pick(&[0, 5, 15]),
    };
    for (position, object) in objects.iter().enumerate() {
        if position > 0 || random.chance(30) {
            writer.lines.push("---".into());
        }
        writer.block(object, String::new());
    }
    let ending = if random.chance(10) { "\r\n" } else { "\n" };
    Written { text: writer.lines.join(ending) + ending, planted: writer.planted }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_mapping() && !value.is_sequence()
}

fn holds_plant(value: &Value) -> bool {
    match value {
        Value::Tagged(_) => true,
        Value::Mapping(map) => map.values().any(holds_plant),
        Value::Sequence(items) => items.iter().any(holds_plant),
        _ => false,
    }
}

impl Writer<'_> {
    /// A mapping or a list, whose first line starts with `lead`.
    fn block(&mut self, value: &Value, mut lead: String) {
        let entries: Vec<(String, &Value)> = match value.as_mapping() {
            Some(map) => map.iter().map(|(key, it)| (format!("{}:", key.as_str().unwrap()), it)).collect(),
            None => value.as_sequence().unwrap().iter().map(|it| ("-".into(), it)).collect(),
        };
        let margin = " ".repeat(lead.len());
        for (head, value) in entries {
            if self.random.chance(self.comments / 2) {
                self.lines.push(format!("{margin}{}", self.random.pick(&COMMENTS)));
            }
            let first = self.lines.len() as u32 + 1;
            if let Some(inline) = self.inline(value) {
                let comment =
                    self.random.chance(self.comments).then(|| format!("  {}", self.random.pick(&COMMENTS)));
                self.lines.push(format!("{lead}{head} {inline}{}", comment.unwrap_or_default()));
                self.planted.extend(holds_plant(value).then_some(first));
            } else if head == "-" {
                self.block(value, format!("{lead}- "));
            } else {
                self.lines.push(format!("{lead}{head}"));
                let deeper = if value.is_sequence() { self.list_indent } else { self.indent };
                self.block(value, " ".repeat(margin.len() + deeper));
            }
            if matches!(value, Value::Tagged(_)) {
                self.planted.extend(first..=self.lines.len() as u32);
            }
            lead.clone_from(&margin);
        }
    }

    fn inline(&self, value: &Value) -> Option<String> {
        let chance = match value.as_sequence() {
            _ if is_scalar(value) => return Some(self.flow(value)),
            Some(items) if items.iter().all(is_scalar) => self.flow_lists,
            _ => self.flow_maps,
        };
        let flow = self.flow(value);
        (flow.len() == 2 || (flow.len() < 100 && self.random.chance(chance))).then_some(flow)
    }

    fn flow(&self, value: &Value) -> String {
        match value {
            Value::Tagged(tagged) => self.flow(&tagged.value),
            Value::Mapping(map) => {
                let entries =
                    map.iter().map(|(key, it)| format!("{}: {}", key.as_str().unwrap(), self.flow(it)));
                format!("{{{}}}", Vec::from_iter(entries).join(", "))
            }
            Value::Sequence(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| self.flow(it))).join(", "))
            }
            Value::String(text) if is_plain(text) && !self.random.chance(self.quotes) => text.clone(),
            scalar => serde_json::to_string(scalar).unwrap(),
        }
    }
}

/// Whether Kubernetes reads it as the same string without quotes.
fn is_plain(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_./@".contains(it))
        && text.parse::<f64>().is_err()
        && !["true", "false", "yes", "no", "on", "off", "y", "n", "null"].contains(&&*text.to_lowercase())
}
