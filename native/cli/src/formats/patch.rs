//! A unified diff that `git apply` and `patch -p1` accept in the working directory.

use std::path::Path;

use similar::TextDiff;

use crate::escape::is_unsafe;
use crate::paths;
use crate::sources::STDIN_NAME;

pub fn unified(path: Option<&Path>, old: &str, new: &str) -> String {
    let name = path.map_or(STDIN_NAME.into(), |path| paths::with_slashes(&paths::from_here(path)));
    // Not left to the library, which would also end a line at a lone carriage return.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
    diff.unified_diff().header(&quoted(&format!("a/{name}")), &quoted(&format!("b/{name}"))).to_string()
}

/// As Git writes a name: in C's quotes if need be, and ended by a tab if it has a space.
fn quoted(name: &str) -> String {
    let is_special = |c: char| is_unsafe(c) || matches!(c, '"' | '\\' | '#');
    if !name.contains(is_special) {
        return format!("{name}{}", if name.contains(' ') { "\t" } else { "" });
    }
    let escaped = name.chars().map(|c| match c.to_string() {
        text if is_special(c) => text.bytes().map(|byte| format!("\\{byte:03o}")).collect(),
        text => text,
    });
    format!("\"{}\"", escaped.collect::<String>())
}
