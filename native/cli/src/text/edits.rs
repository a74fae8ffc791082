//! A fix's edits as the lines that go and the lines that come. They are cut as snippets are.

use std::ops::Range;

use dryfit_engine::Source;
use dryfit_engine::report::Edit;

use super::page::{ADDED, DIM, Page, REMOVED, paint};
use super::snippet::{LINE_ENDS, MOST_BYTES};
use super::words;
use crate::escape::visible;
use crate::private::{ends_earlier_value, is_private_line, private_part};

const MOST_HUNKS: usize = 3;
/// Of those removed, and of those added.
const MOST_LINES: usize = 10;
/// The columns before a line's text.
const MARGIN: usize = 6;

#[derive(Debug, PartialEq)]
struct Hunk {
    line: u32,
    removed: Vec<String>,
    added: Vec<String>,
}

pub fn draw(page: &mut Page, edits: &[Edit], sources: &[Source]) {
    let text_of = |edit: &Edit| sources.iter().find(|it| it.name == edit.file).map_or("", |it| &it.text);
    let share_a_line = |a: &Edit, b: &Edit| {
        a.file == b.file
            && text_of(a).get(span(a).end..span(b).start).is_some_and(|it| !it.contains(LINE_ENDS))
    };
    let groups: Vec<&[Edit]> = edits.chunk_by(share_a_line).collect();
    for group in groups.iter().take(MOST_HUNKS) {
        let Some(Hunk { line, removed, added }) = hunk(text_of(&group[0]), group) else { continue };
        page.paragraph(4, DIM, &format!("{}:{line}", group[0].file));
        // Depth matters in YAML, so the indentation goes only if the lines would not fit with it.
        let lines = || removed.iter().chain(&added);
        let fits = lines().all(|it| it.chars().count() + MARGIN <= page.width());
        let indents = lines().map(|it| it.len() - it.trim_start_matches(' ').len());
        let indent = indents.min().filter(|_| !fits).unwrap_or(0);
        for (sign, style, lines) in [('-', REMOVED, &removed), ('+', ADDED, &added)] {
            for text in lines {
                page.escaped_line(&format!(
                    "    {}",
                    paint(style, &format!("{sign} {}", visible(&text[indent..])))
                ));
            }
        }
    }
    words::left_out(page, groups.len(), MOST_HUNKS, "edit");
}

fn span(edit: &Edit) -> Range<usize> {
    edit.start as usize..edit.end as usize
}

fn hunk(text: &str, edits: &[Edit]) -> Option<Hunk> {
    let (start, end) = (span(edits.first()?).start, span(edits.last()?).end);
    let (before, old, after) = (text.get(..start)?, text.get(start..end)?, text.get(end..)?);
    let line = words::position(text, start as u32).0;
    if is_private_line(text, start) {
        return Some(Hunk { line, removed: Vec::new(), added: Vec::new() });
    }
    let mut new = String::from(old);
    for edit in edits.iter().rev() {
        new.replace_range(span(edit).start - start..span(edit).end - start, &edit.text);
    }

    let head = before.rsplit(LINE_ENDS).next()?.trim_start_matches('\u{feff}');
    let tail = after.split(LINE_ENDS).next()?;
    let [whole_old, whole_new] = [old, &new].map(|middle| format!("{head}{middle}{tail}"));
    let [removed, added] = [&whole_old, &whole_new].map(|it| it.lines().collect::<Vec<_>>());
    let same_first = removed.iter().zip(&added).take_while(|(a, b)| a == b).count();
    let (removed, added) = (&removed[same_first..], &added[same_first..]);
    let same_last = removed.iter().rev().zip(added.iter().rev()).take_while(|(a, b)| a == b).count();
    let (removed, added) = (&removed[..removed.len() - same_last], &added[..added.len() - same_last]);

    let is_unfit = |part: &str| part.len() > MOST_BYTES || private_part(part).is_some();
    if (same_first == 0 && (is_unfit(head) || ends_earlier_value(head))) || (same_last == 0 && is_unfit(tail))
    {
        // The line may begin inside a private value, which only a parser could tell.
        let [removed, added] = [old, &new].map(|part| {
            shown(&part.lines().collect::<Vec<_>>()).iter().map(|it| format!("… {} …", it.trim())).collect()
        });
        return Some(Hunk { line, removed, added });
    }
    Some(Hunk { line: line + same_first as u32, removed: shown(removed), added: shown(added) })
}

/// Up to the first value that may hold a credential.
fn shown(lines: &[&str]) -> Vec<String> {
    let lines: Vec<&str> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    let mut shown = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        let short = &line[..line.floor_char_boundary(MOST_BYTES)];
        let private = private_part(short);
        if private.is_some()
            || short.len() < line.len()
            || (position + 1 == MOST_LINES && lines.len() > MOST_LINES)
        {
            shown.push(format!("{} …", &short[..private.unwrap_or(short.len())]));
            break;
        }
        shown.push((*line).into());
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each edit replaces the first `old` with `new`.
    fn drawn(text: &str, edits: &[(&str, &str)]) -> String {
        let edit = |&(old, new): &(&str, &str)| {
            let start = text.find(old).unwrap() as u32;
            Edit { file: "f".into(), start, end: start + old.len() as u32, text: new.into() }
        };
        let edits: Vec<Edit> = edits.iter().map(edit).collect();
        let page = Page::plain(80, |page| draw(page, &edits, &[Source::new("f", text)]));
        page.lines().map(str::trim).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn only_lines_that_change_are_shown() {
        assert_eq!(
            drawn("a:\r\n  b: [x, y] # z\r\n", &[("x", "1"), ("y", "2")]),
            "f:2\n-   b: [x, y] # z\n+   b: [1, 2] # z"
        );
        assert_eq!(drawn("a: 1\nc: 3\n", &[("1", "1\nb:\n  - 2")]), "f:2\n+ b:\n+   - 2");
        assert_eq!(drawn("a: 1\nb: 2\nargs: [s3cret]\n", &[("b: 2\n", "")]), "f:2\n- b: 2");
    }

    #[test]
    fn private_values_are_cut_off() {
        assert_eq!(drawn("{args: [s3cret], cpu: 1m}", &[("1m", "1")]), "f:1\n- … 1m …\n+ … 1 …");
        assert_eq!(drawn("a: 1\nenv:\n- s3cret\n", &[("env:\n- s3cret\n", "")]), "f:2\n- env: …");
        assert_eq!(drawn("kind: Secret\nkey: s3cret", &[("key", "Key")]), "f:2");
    }
}
