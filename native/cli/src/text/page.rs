//! A page of styled, wrapped text. All that is put on it is escaped here or in `snippet`.

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

use crate::escape::{visible, without_command};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const INFO: Style = AnsiColor::Cyan.on_default().bold();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const ADDED: Style = AnsiColor::Green.on_default();

/// Longer lines of prose are hard to read, however wide the terminal.
const PROSE_WIDTH: usize = 110;

pub struct Page {
    width: usize,
    text: String,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { width, text: String::new() }
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// One blank line, however often it is asked for, and none at the top.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.gap();
        self.paragraph(0, BOLD, text);
    }

    pub(super) fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        for line in wrap(&visible(text), self.width.min(PROSE_WIDTH) - indent) {
            self.escaped_line(&format!("{:indent$}{}", "", paint(style, &line)));
        }
    }

    /// `label`, then `text` with its later lines indented.
    pub(super) fn labelled(&mut self, label: &str, label_style: Style, style: Style, text: &str) {
        let (label, text) = (visible(label), visible(text));
        let room = " ".repeat(label.width() + 1);
        let hang = " ".repeat(label.len() - label.trim_start().len() + 2);
        let options = options(self.width.min(PROSE_WIDTH)).initial_indent(&room).subsequent_indent(&hang);
        for (position, line) in textwrap::wrap(&text, options).iter().enumerate() {
            let start = if position == 0 { paint(label_style, &label) } else { hang[1..].into() };
            self.escaped_line(&format!("{start} {}", paint(style, line.trim_start())));
        }
    }

    /// The caller has escaped the user's text in it.
    pub(super) fn escaped_line(&mut self, line: &str) {
        // Only now is it known which word wrapping has brought to the front.
        self.text.push_str(&without_command(line.trim_end()));
        self.text.push('\n');
    }

    /// What `draw` puts on a page, without colour.
    pub fn plain(width: usize, draw: impl FnOnce(&mut Self)) -> String {
        let mut page = Self::new(width);
        draw(&mut page);
        strip_str(&page.text).to_string()
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// Names, keys and paths stay whole, so that they can be copied and searched for.
fn options<'a>(width: usize) -> Options<'a> {
    Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation)
}

/// Later lines keep the indentation of the first, and hang under a list item's text.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    let body = text.trim_start_matches(' ');
    let hang = " ".repeat(text.len() - body.len() + if body.starts_with("- ") { 2 } else { 0 });
    textwrap::wrap(text, options(width).subsequent_indent(&hang)).into_iter().map(String::from).collect()
}

pub(super) fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") }
}
