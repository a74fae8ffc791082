//! Values as YAML in block or flow style, or as JSON.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::remedy::Literal;
use crate::paste::placeholder;
use crate::yaml::{Node, Scalar, Value};

#[derive(Clone, Copy)]
pub struct Style {
    pub json: bool,
    /// The quote that the text around puts on its strings, if any.
    pub quote: Option<char>,
    /// How far a list's dashes are indented under its key.
    pub dash_indent: usize,
}

pub fn literal_of(node: &Node) -> Literal {
    match &node.value {
        Value::Null => Literal::bare("null"),
        Value::Scalar(Scalar::String, text) => Literal::from(&**text),
        Value::Scalar(_, text) => Literal::bare(text),
        Value::Sequence(items) => Literal::List(items.iter().map(literal_of).collect()),
        Value::Mapping(entries) => Literal::map(entries.iter().map(|it| (&*it.key, literal_of(&it.node)))),
    }
}

/// Whether it reads back as the same string without quotes, in either style.
fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '/')
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "/._-@%".contains(it))
        && Scalar::resolve(text) == Some(Scalar::String)
}

fn double_quoted(text: &str) -> String {
    let escaped = text.chars().map(|it| match it {
        '"' | '\\' => format!("\\{it}"),
        _ if it.is_control() || ['\u{2028}', '\u{2029}', '\u{feff}'].contains(&it) => {
            format!("\\u{:04x}", it as u32)
        }
        _ => it.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

impl Style {
    fn string(self, text: &str) -> String {
        // A template's engine would not undo the escapes.
        if !self.json && text.contains('"') && !text.contains(['\'', '\n']) && placeholder::is_in(text) {
            return format!("'{text}'");
        }
        match self.quote {
            None if !self.json && is_plain(text) => text.into(),
            Some('\'') if text.chars().all(|it| it.is_ascii_graphic() && it != '\'') => format!("'{text}'"),
            _ => double_quoted(text),
        }
    }

    pub fn key(self, key: &str) -> String {
        Self { quote: None, ..self }.string(key)
    }

    pub fn flow(self, value: &Literal) -> String {
        match value {
            Literal::Text(text) => self.string(text),
            Literal::Bare(text) => text.clone(),
            Literal::List(items) => {
                format!("[{}]", items.iter().map(|it| self.flow(it)).collect::<Vec<_>>().join(", "))
            }
            Literal::Map(entries) => {
                let entries = entries.iter().map(|(key, it)| format!("{}: {}", self.key(key), self.flow(it)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What follows the colon of a key in this column. A list of strings stays on its line.
    pub fn block(self, value: &Literal, column: usize) -> String {
        match value {
            Literal::Bare(text) => {
                let text = text.split('\n').collect::<Vec<_>>().join(&new_line(column));
                if text.starts_with('\n') { text } else { format!(" {text}") }
            }
            Literal::List(items) if items.iter().any(|it| matches!(it, Literal::Map(_))) => {
                items.iter().map(|it| self.item(it, column + self.dash_indent)).collect()
            }
            Literal::Map(entries) if !entries.is_empty() => {
                entries.iter().map(|(key, it)| self.entry(key, it, column + 2)).collect()
            }
            _ => format!(" {}", self.flow(value)),
        }
    }

    /// On a new line, as is [`Self::item`].
    pub fn entry(self, key: &str, value: &Literal, column: usize) -> String {
        format!("{}{}:{}", new_line(column), self.key(key), self.block(value, column))
    }

    pub fn item(self, value: &Literal, column: usize) -> String {
        format!("{}- {}", new_line(column), self.block(value, column).trim_start())
    }
}

pub fn new_line(column: usize) -> String {
    format!("\n{:column$}", "")
}
