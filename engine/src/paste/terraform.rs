//! The Terraform resource around a manifest. Its heredoc takes one object, so another needs its own.

use alloc::format;
use alloc::string::String;
use core::ops::Range;

const OPENING: &str = "resource \"";

/// If the object is all that a resource's heredoc holds: where the resource ends, and the text that
/// goes before and after another object to make a second one like it.
pub fn resource_like(text: &str, object: Range<usize>) -> Option<(usize, String, &str)> {
    let start = text[..object.start].rfind(OPENING)?;
    let line = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let (margin, head) = (&text[line..start], &text[start..object.start]);
    let closing = format!("\n{margin}}}");
    let tail = &text[object.end..];
    let tail = &tail[..tail.find(&closing)? + closing.len()];
    let is_alone = !head.contains(&closing) && !head.contains("apiVersion") && !tail.contains("apiVersion");
    (is_alone && head.contains("<<") && !margin.contains(char::is_alphanumeric)).then_some(())?;

    let (name_end, _) = head.lines().next()?.match_indices('"').nth(3)?;
    let (label, rest) = head.split_at(name_end);
    let free = (2..100).map(|number| format!("{label}_{number}")).find(|it| !text.contains(it.as_str()))?;
    let newline = if head.contains('\r') { "\r\n" } else { "\n" };
    Some((object.end + tail.len(), [newline, margin.trim_end(), newline, margin, &free, rest].concat(), tail))
}
