//! The range and the text that make one change at a cursor.

use alloc::format;
use alloc::string::String;

use super::Written;
use super::cursor::{Cursor, Level, is_blank};
use super::render::{Style, new_line};
use crate::base::remedy::Literal;
use crate::yaml::Value;

/// Fields that are required, and so stay when their last child goes.
const KEPT_EMPTY: [&str; 3] = ["requirements", "spec", "metadata"];

impl<'t> Cursor<'t> {
    /// Strings are quoted as `like` is.
    pub fn style(&self, like: Option<&Level>) -> Style {
        let quote = like
            .and_then(|it| it.node.extent.of(self.text).chars().next())
            .filter(|it| ['"', '\''].contains(it));
        let lists = self.levels.iter().flat_map(Level::own_children);
        let mut indents = lists.filter(|it| !self.is_flow(it)).filter_map(|list| {
            let first = list.own_children().into_iter().next().filter(|it| it.key_start.is_none())?;
            self.column(self.dash(&first)?).checked_sub(self.column(list.key_start?))
        });
        Style { json: self.in_json(), quote, dash_indent: indents.next_back().unwrap_or(2) }
    }

    /// The dash before an item of a block list.
    pub fn dash(&self, item: &Level) -> Option<usize> {
        let before = self.text[..item.start()].trim_end();
        // An anchor may stand between the two.
        let before = before
            .rsplit_once(' ')
            .filter(|(_, last)| last.starts_with('&'))
            .map_or(before, |(it, _)| it.trim_end());
        before.ends_with('-').then(|| before.len() - 1)
    }

    pub fn set(mut self, mut value: Literal) -> Option<Written> {
        let takes_entry = !self.level().node.entries().is_empty();
        let is_mapping_or_unset = matches!(self.level().node.value, Value::Mapping(_) | Value::Null);
        (self.missing.is_empty() || is_mapping_or_unset).then_some(())?;
        while let Some(key) = self.missing.last().cloned() {
            if takes_entry && self.missing.len() == 1 {
                return self.add(Some(&key), &value);
            }
            value = Literal::map([(key.as_str(), value)]);
            self.missing.pop();
        }
        let level = self.level();
        let (style, end) = (self.style(level.own_children().first().or(Some(level))), self.end(level)?);
        let is_scalar = |it: &Literal| {
            matches!(it, Literal::Text(_)) || matches!(it, Literal::Bare(it) if !it.contains('\n'))
        };
        let on_its_line = matches!(level.node.value, Value::Scalar(..)) || self.is_flow(level);
        let stays_inline = is_scalar(&value) || (!self.is_vacant() && !matches!(value, Literal::Bare(_)));
        match level.key_start {
            Some(key) if !(on_its_line && stays_inline) || is_blank(self.text, &level.node) => {
                let text = if self.in_flow() {
                    format!(" {}", style.flow(&value))
                } else {
                    style.block(&value, self.column(key))
                };
                let comments = self.comments(level, self.column(key) + 2)?;
                let gap = if comments.is_empty() || text.starts_with('\n') {
                    String::new()
                } else {
                    new_line(self.column(key) + 1)
                };
                Some((self.colon(key)? + 1..end, [comments, gap, text].concat()))
            }
            _ => Some((level.node.extent.start as usize..end, style.flow(&value))),
        }
    }

    pub fn append(self, item: Literal) -> Option<Written> {
        match self.existing().is_some_and(|it| !it.items().is_empty()) {
            true => self.add(None, &item),
            false => self.is_vacant().then(|| self.set(Literal::List([item].into())))?,
        }
    }

    /// Writes an entry or an item after the last of its siblings, and in its style.
    fn add(&self, key: Option<&str>, value: &Literal) -> Option<Written> {
        let last = self.level().own_children().pop()?;
        let (style, end) = (self.style(Some(&last).filter(|_| key.is_none())), self.end(&last)?);
        let (at, text) = if self.is_flow(self.level()) {
            let starts_line = self.text[self.line_start(last.start())..last.start()].trim().is_empty();
            let gap = if starts_line {
                format!("\n{}", &self.text[self.line_start(last.start())..last.start()])
            } else {
                " ".into()
            };
            let key = key.map(|key| format!("{}: ", style.key(key))).unwrap_or_default();
            (end, format!(",{gap}{key}{}", style.flow(value)))
        } else {
            let text = match key {
                Some(key) => style.entry(key, value, self.column(last.start())),
                None if self.is_flow(&last) => {
                    format!("{}- {}", new_line(self.column(self.dash(&last)?)), style.flow(value))
                }
                None => style.item(value, self.column(self.dash(&last)?)),
            };
            (self.line_end(end), text)
        };
        Some((at..at, text))
    }

    pub fn wrap(self) -> Option<Written> {
        let (level, key) = (self.level(), self.existing().and(self.level().key_start)?);
        if self.is_flow(level) {
            let extent = level.node.extent;
            return Some((extent.start as usize..extent.end as usize, format!("[{}]", extent.of(self.text))));
        }
        let first = level.own_children().first()?.start();
        (self.column(first) >= self.column(key) + 2).then(|| (first - 2..first, "- ".into()))
    }

    /// The comments inside a block that is written anew, each on a line of its own.
    fn comments(&self, level: &Level<'t>, column: usize) -> Option<String> {
        let lines = self.text[self.colon(level.key_start?)? + 1..self.end(level)?].lines();
        let comment = |line: &'t str| {
            let start =
                line.match_indices('#').map(|(at, _)| at).find(|&at| line[..at].ends_with(' ') || at == 0)?;
            line[..start]
                .matches(['"', '\''])
                .count()
                .is_multiple_of(2)
                .then(|| new_line(column) + &line[start..])
        };
        Some(lines.filter_map(comment).collect())
    }

    pub fn rename(self, key: &str) -> Option<Written> {
        let start = self.existing().and(self.level().key_start)?;
        let taken = self.levels.iter().nth_back(1)?.node.entry(key).is_some();
        let end = start + self.text[start..self.colon(start)?].trim_end().len();
        (!taken).then(|| (start..end, self.style(None).key(key)))
    }

    /// A field that this leaves empty goes too.
    pub fn remove(mut self) -> Option<Written> {
        self.existing()?;
        let gone = self.levels.pop().filter(|_| !self.levels.is_empty())?;
        let (parent, end) = (self.level().clone(), self.end(&gone)?);
        let siblings = parent.own_children();
        let position = siblings.iter().position(|it| it.start() == gone.start())?;
        if parent.children().len() == 1 {
            let key = parent.key_start.and_then(|start| Some(&self.text[start..self.colon(start)?]));
            if key.is_some_and(|key| KEPT_EMPTY.contains(&key.trim_matches(['"', '\'']))) {
                let empty = if gone.key_start.is_some() { " {}" } else { " []" };
                return Some((self.colon(parent.key_start?)? + 1..self.end(&parent)?, empty.into()));
            }
            return self.remove();
        }
        let start =
            if gone.key_start.is_some() || self.is_flow(&parent) { gone.start() } else { self.dash(&gone)? };
        let line = self.line_start(start);
        let range = match siblings.get(position + 1) {
            _ if !self.is_flow(&parent) && self.text[line..start].trim().is_empty() => {
                line..self.text[end..].find('\n').map_or(self.text.len(), |at| end + at + 1)
            }
            Some(next) if self.text[end..next.start()].contains('#') && !self.is_flow(&parent) => start..end,
            Some(next) => start..next.start(),
            None => self.end(siblings.get(position.checked_sub(1)?)?)?..end,
        };
        Some((range, String::new()))
    }
}
