//! Finds the documents of a text without parsing them.

use alloc::vec::Vec;

use super::Extent;

/// The documents that hold more than comments. YAML allows `---` and `...` at the start of a line
/// only as markers, so the cuts are right however broken the text between them is.
pub fn documents(text: &str) -> Vec<Extent> {
    let mut documents = Vec::new();
    let (mut start, mut end, mut has_content, mut in_directives) = (0, 0, false, false);
    for whole in text.split_inclusive('\n') {
        end += whole.len();
        // Files that were joined with `cat` each bring their own byte-order mark.
        let line = whole.trim_start_matches('\u{feff}');
        let line_start = end - line.len();
        let (opened, closed) = (after_marker(line, "---"), after_marker(line, "..."));
        if opened.is_some() || closed.is_some() {
            if has_content {
                documents.push(Extent::new(start, end - whole.len()));
            }
            if closed.is_some() {
                start = end;
            } else if has_content || !in_directives {
                start = line_start;
            }
            (has_content, in_directives) = (opened.is_some_and(is_content), false);
        } else if !has_content {
            if line.len() < whole.len() {
                start = line_start;
            }
            if line.starts_with("%YAML") || line.starts_with("%TAG") {
                start = if in_directives { start } else { line_start };
                in_directives = true;
            } else {
                has_content = is_content(line);
            }
        }
    }
    if has_content {
        documents.push(Extent::new(start, end));
    }
    documents
}

fn after_marker<'t>(line: &'t str, marker: &str) -> Option<&'t str> {
    line.strip_prefix(marker).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n']))
}

fn is_content(line: &str) -> bool {
    let line = line.trim_ascii_start();
    !line.is_empty() && !line.starts_with('#')
}
