//! Aligned columns. The last one wraps, or moves under its row when there is no room beside it.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::{DIM, PLAIN, Page, paint, wrap};
use crate::escape::visible;

const GUTTER: &str = "  ";
/// The last column is not wrapped into less.
const LEAST_WRAP: usize = 20;
/// A longer cell pushes its own row along, and not the whole column.
const WIDEST_COLUMN: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

pub struct Cell {
    text: String,
    style: Style,
}

pub fn cell(text: impl ToString) -> Cell {
    styled(PLAIN, text)
}

pub fn styled(style: Style, text: impl ToString) -> Cell {
    Cell { text: visible(&text.to_string()), style }
}

pub struct Table {
    columns: Vec<(Cell, Align)>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let columns = columns.into_iter().map(|(title, align)| (styled(DIM, title), align));
        Self { columns: columns.collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// A column that is empty in every row is left out.
    pub fn draw(&self, page: &mut Page) {
        let mut layout = Vec::new();
        for (index, (title, align)) in self.columns.iter().enumerate() {
            let widest = self.rows.iter().map(|row| row[index].text.width()).max().unwrap_or(0);
            if widest > 0 {
                layout.push((index, widest.min(WIDEST_COLUMN).max(title.text.width()), *align));
            }
        }
        let Some((&(last, last_width, last_align), fixed)) = layout.split_last() else { return };
        let start = GUTTER.len() + fixed.iter().map(|(_, width, _)| width + GUTTER.len()).sum::<usize>();
        let room = page.width().saturating_sub(start);
        let below = last_align == Align::Left && room < last_width.min(LEAST_WRAP);

        let titles: Vec<&Cell> = self.columns.iter().map(|(title, _)| title).collect();
        let rows = self.rows.iter().map(|row| row.iter().collect());
        for (position, row) in std::iter::once(titles).chain(rows).enumerate() {
            let cells = fixed.iter().map(|&(index, width, align)| pad(row[index], width, align) + GUTTER);
            let line = format!("{GUTTER}{}", cells.collect::<String>());
            let Cell { text, style } = row[last];
            if last_align == Align::Right {
                page.escaped_line(&(line + &pad(row[last], last_width, last_align)));
            } else if below {
                page.escaped_line(&line);
                if position > 0 && !text.is_empty() {
                    page.paragraph(3 * GUTTER.len(), *style, text);
                }
            } else {
                let mut line = line;
                for part in wrap(text, room) {
                    page.escaped_line(&(line + &paint(*style, &part)));
                    line = " ".repeat(start);
                }
            }
        }
    }
}

fn pad(cell: &Cell, width: usize, align: Align) -> String {
    let (text, space) = (paint(cell.style, &cell.text), " ".repeat(width.saturating_sub(cell.text.width())));
    match align {
        Align::Left => text + &space,
        Align::Right => space + &text,
    }
}
