//! Splits a snapshot into tables, rows and typed cells.

use alloc::string::String;
use alloc::vec::Vec;

use super::{EMPTY, END, FORMAT_VERSION, MAGIC, SnapshotError, SnapshotFault};

/// Bounds every count, so that a product of three fits an `i64`.
const MAX_COUNT: u32 = 1_000_000;
/// Bounds MiB, GB and Mbit/s: in thousandths of a byte, that many MiB still fit an `i64`.
const MAX_SIZE: u32 = 1_000_000_000;

struct Table<'a> {
    name: &'a str,
    /// The header and then the rows, with their line numbers.
    lines: Vec<(usize, &'a str)>,
}

pub struct Tables<'a> {
    tables: Vec<Table<'a>>,
    last_line: usize,
}

impl<'a> Tables<'a> {
    pub fn split(text: &'a str) -> Result<Self, SnapshotError> {
        let mut lines = (1..)
            .zip(text.trim_start_matches('\u{feff}').lines())
            .map(|(number, line)| (number, line.trim_ascii_end()))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));

        let (mut last_line, first) = lines.next().unwrap_or((1, ""));
        match first.strip_prefix(MAGIC).map(|rest| rest.trim_ascii().parse()) {
            Some(Ok(1..=FORMAT_VERSION)) => {}
            Some(Ok(newer @ 1..)) => return Err(SnapshotFault::NewerFormat(newer).at(last_line)),
            _ => return Err(SnapshotFault::NotASnapshot.at(last_line)),
        }

        let mut tables: Vec<Table> = Vec::new();
        while let Some((number, line)) = lines.next() {
            last_line = number;
            if line == END {
                return match lines.next() {
                    Some((number, _)) => Err(SnapshotFault::OutsideTable.at(number)),
                    None => Ok(Self { tables, last_line }),
                };
            }
            let title = line.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            match (title.filter(|name| !name.contains('\t')), tables.last_mut()) {
                (Some(name), _) => tables.push(Table { name, lines: Vec::new() }),
                (None, Some(table)) => table.lines.push((number, line)),
                (None, None) => return Err(SnapshotFault::OutsideTable.at(number)),
            }
        }
        Err(SnapshotFault::Truncated.at(last_line))
    }

    /// Calls `read` with the cells of each row, in the order of `columns`.
    /// More rows than `limit` are an error.
    pub fn rows<const N: usize>(
        &self,
        name: &'static str,
        columns: [&'static str; N],
        limit: usize,
        mut read: impl FnMut([Cell<'a>; N]) -> Result<(), SnapshotError>,
    ) -> Result<(), SnapshotError> {
        let mut named = self.tables.iter().filter(|table| table.name == name);
        let lines = named.next().map_or(&[][..], |table| &table.lines);
        if let Some(again) = named.next() {
            let line = again.lines.first().map_or(self.last_line, |(line, _)| *line);
            return Err(SnapshotFault::Duplicate { kind: "table", name: name.into() }.at(line));
        }
        let Some((&(header_line, header), rows)) = lines.split_first() else {
            return Err(SnapshotFault::MissingTable(name).at(self.last_line));
        };
        if let Some(&(line, _)) = rows.get(limit) {
            return Err(SnapshotFault::TooManyRows { table: name, limit }.at(line));
        }

        let mut positions = [0; N];
        for (position, column) in positions.iter_mut().zip(columns) {
            *position = (header.split('\t').position(|it| it == column))
                .ok_or(SnapshotFault::MissingColumn(column).at(header_line))?;
        }
        let expected = header.split('\t').count();
        let mut texts = Vec::new();
        for &(line, row) in rows {
            texts.clear();
            // On cells this short, a predicate is faster than the search that a `char` starts.
            texts.extend(row.split(['\t']));
            if texts.len() != expected {
                return Err(SnapshotFault::CellCount { expected, found: texts.len() }.at(line));
            }
            read(core::array::from_fn(|index| Cell {
                line,
                column: columns[index],
                text: Some(texts[positions[index]]).filter(|it| *it != EMPTY).unwrap_or(""),
            }))?;
        }
        Ok(())
    }

    pub fn missing(&self, name: &'static str) -> SnapshotError {
        SnapshotFault::MissingTable(name).at(self.last_line)
    }
}

/// A value that knows where it stands, for the error.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub line: usize,
    pub column: &'static str,
    pub text: &'a str,
}

impl Cell<'_> {
    pub fn bad(self, expected: &'static str) -> SnapshotError {
        let (column, found) = (self.column, self.text.chars().take(60).collect());
        SnapshotFault::BadValue { column, expected, found }.at(self.line)
    }

    pub fn duplicate(self, kind: &'static str) -> SnapshotError {
        SnapshotFault::Duplicate { kind, name: self.text.into() }.at(self.line)
    }

    pub fn unknown(self, kind: &'static str) -> SnapshotError {
        SnapshotFault::Unknown { kind, name: self.text.into() }.at(self.line)
    }

    /// An identifier, which ends up as a label value.
    pub fn name(self) -> Result<String, SnapshotError> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if (1..=63).contains(&self.text.len()) && self.text.bytes().all(allowed) {
            Ok(self.text.into())
        } else {
            Err(self.bad("1 to 63 letters, digits, dots, hyphens or underscores"))
        }
    }

    pub fn flag(self) -> Result<bool, SnapshotError> {
        match self.text {
            "y" => Ok(true),
            "n" => Ok(false),
            _ => Err(self.bad("y or n")),
        }
    }

    pub fn count(self) -> Result<u32, SnapshotError> {
        let count = self.text.parse().ok().filter(|it| *it <= MAX_COUNT);
        count.ok_or_else(|| self.bad("a whole number up to a million"))
    }

    pub fn size(self) -> Result<u32, SnapshotError> {
        let size = self.text.parse().ok().filter(|it| *it <= MAX_SIZE);
        size.ok_or_else(|| self.bad("a whole number up to a billion"))
    }

    pub fn optional<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, SnapshotError>,
    ) -> Result<Option<T>, SnapshotError> {
        (!self.text.is_empty()).then(|| read(self)).transpose()
    }

    /// The parts between separators; none in an empty cell.
    pub fn parts(self, separator: char) -> impl Iterator<Item = Self> {
        let parts = self.text.split_terminator([separator]);
        parts.map(move |text| Self { text, ..self })
    }

    /// A short comma-separated list.
    pub fn list<T>(
        self,
        read: impl FnMut(Self) -> Result<T, SnapshotError>,
    ) -> Result<Vec<T>, SnapshotError> {
        let items: Vec<T> = self.parts(',').take(17).map(read).collect::<Result<_, _>>()?;
        if items.len() > 16 {
            return Err(self.bad("a list of at most 16"));
        }
        Ok(items)
    }
}
