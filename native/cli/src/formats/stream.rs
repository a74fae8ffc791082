//! Several files as one YAML stream.

use crate::escape::visible;

/// Each text under a comment with its name, as `helm template` has it. One text is left as it is.
pub fn join(texts: &[(&str, &str)]) -> String {
    if let [(_, only)] = texts {
        return (*only).into();
    }
    let mut stream = String::new();
    for (name, text) in texts {
        // kubectl refuses a byte-order mark inside a stream.
        let text = text.trim_start_matches('\u{feff}');
        let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let marker = match text.lines().find(is_content) {
            // A directive may only follow the end of a document.
            Some(first) if first.starts_with('%') && stream.is_empty() => "",
            Some(first) if first.starts_with('%') => "...\n",
            _ => "---\n",
        };
        stream += &format!("{marker}# Source: {}\n{text}", visible(name));
        if !stream.ends_with('\n') {
            stream.push('\n');
        }
    }
    stream
}
