//! The lines of the input that a finding points at.
//!
//! Output ends up in CI logs and bug reports, so no line is shown as mere context, and text that
//! may hold a credential is cut off.

use std::ops::Range;

use annotate_snippets::renderer::DEFAULT_LINE_NUM_STYLE;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use dryfit_engine::Source;
use dryfit_engine::report::Location;

use super::page::{Page, paint};
use crate::escape::visible;
use crate::private::{ends_earlier_value, is_private_line, is_private_place, private_part};

/// Of a span with more lines, only the first is shown.
const MOST_LINES: usize = 3;
/// Of a longer line, only the span is shown, and no more than this of it.
pub(super) const MOST_BYTES: usize = 200;
pub(super) const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub fn draw(page: &mut Page, location: &Location, sources: &[Source]) {
    let Location { file, line, column, start, end, .. } = location;
    // Not left to the renderer, which would take the column from the shortened text.
    let (gutter, arrow) = (line.to_string().len(), paint(DEFAULT_LINE_NUM_STYLE, "-->"));
    page.escaped_line(&format!("  {:gutter$}{arrow} {}:{line}:{column}", "", visible(file)));
    let source =
        sources.iter().find(|source| source.name == *file).filter(|it| !is_private_place(&it.text, location));
    let Some((text, span)) = source.and_then(|it| excerpt(&it.text, *start as usize..*end as usize)) else {
        return;
    };
    let snippet =
        Snippet::source(text).line_start(*line as usize).annotation(AnnotationKind::Primary.span(span));
    let group = Group::with_level(Level::ERROR).element(snippet);
    // The renderer's first line is an empty gutter.
    for line in Renderer::styled().term_width(page.width() - 2).render(&[group]).lines().skip(1) {
        page.escaped_line(&format!("  {line}"));
    }
}

/// The escaped text to show, and where the span is in it.
fn excerpt(text: &str, span: Range<usize>) -> Option<(String, Range<usize>)> {
    let (before, marked) = (text.get(..span.start)?, text.get(span.clone())?.trim_end());
    if is_private_line(text, span.start) {
        return None;
    }
    let line_start = before.rfind(LINE_ENDS).map_or(0, |at| at + 1);
    let line_end = |from: usize| text[from..].find(LINE_ENDS).map_or(text.len(), |at| from + at);
    let is_fit = |lines: &str| lines.len() <= MOST_BYTES && private_part(lines).is_none();

    let mut end = span.start + marked.len();
    if marked.lines().count() > MOST_LINES || !is_fit(&text[line_start..line_end(end)]) {
        end = end.min(line_end(span.start));
    }
    let marked = &text[span.start..end];
    let parts = if is_fit(&text[line_start..line_end(end)]) && !ends_earlier_value(&before[line_start..]) {
        [before[line_start..].trim_start_matches('\u{feff}'), marked, &text[end..line_end(end)]]
    } else {
        // The line may begin inside a private value, which only a parser could tell.
        let short = &marked[..marked.floor_char_boundary(MOST_BYTES)];
        ["… ", &short[..private_part(short).unwrap_or(short.len())], " …"]
    };
    let escape = |part: &str| part.lines().map(visible).collect::<Vec<_>>().join("\n");
    let [before, marked, after] = parts.map(escape);
    let span = before.len()..before.len() + marked.len();
    let text = before + &marked + &after;
    (!text.trim_matches([' ', '…']).is_empty()).then_some((text, span))
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    fn shown(text: &str, marked: &str) -> Option<String> {
        let start = text.find(marked).unwrap();
        let (text, span) = excerpt(text, start..start + marked.len())?;
        Some(format!("{}«{}»{}", &text[..span.start], &text[span.clone()], &text[span.end..]))
    }

    #[test]
    fn only_the_lines_of_the_span_are_shown() {
        assert_eq!(shown("a: 1\r\nmetadata: [é, x]\r\nc: 3", "x").unwrap(), "metadata: [é, «x»]");
        assert_eq!(shown("- a: 1\n  b: 2\nc: 3", "a: 1\n  b: 2\n").unwrap(), "- «a: 1\n  b: 2»");
        assert_eq!(shown("a: 1\nb: 2\nc: 3\nd: 4", "a: 1\nb: 2\nc: 3\nd: 4").unwrap(), "«a: 1»");
    }

    #[test]
    fn private_values_are_cut_off() {
        assert_eq!(
            shown(r#"{"args": ["s3cret"], "cpu": "x"}"#, r#""cpu": "x""#).unwrap(),
            r#"… «"cpu": "x"» …"#
        );
        assert_eq!(
            shown("- {name: a, env: [s3cret]}", "{name: a, env: [s3cret]}").unwrap(),
            "… «{name: a, env:» …"
        );
        assert_eq!(shown("- name: a\n  args: [s3cret]", "name: a\n  args: [s3cret]").unwrap(), "- «name: a»");
    }

    #[test]
    fn nothing_of_a_secret_is_shown() {
        let text = "kind: Pod\n---\ndata:\n  key: s3cret\nkind: Secret\n---\nkind: Node";
        assert_eq!(shown(text, "s3cret"), None);
        assert_eq!(shown(text, "Pod").unwrap(), "kind: «Pod»");
        assert_eq!(shown(text, "Node").unwrap(), "kind: «Node»");
    }

    #[test]
    fn escapes_move_the_span() {
        assert_eq!(shown("\u{1b}: \u{202e}x", "x").unwrap(), r"\u{1b}: \u{202e}«x»");
    }
}
