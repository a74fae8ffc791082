//! Text that shows an object in a form that cannot be read, and so must not pass in silence.

use super::line::{Line, is_gap};
use super::{About, Remark};

/// How far from its first line an object shows its kind.
const NEAR: usize = 4;
/// How far `kubectl describe` prints a pod's containers after its status.
const FAR: usize = 16;

fn lines(from: Line<'_>, count: usize) -> impl Iterator<Item = Line<'_>> {
    core::iter::successors(Some(from), |it| Line::at(it.text, it.next, usize::MAX)).take(count)
}

/// For a line that is in no document. Its `kind` is set only for a pool.
pub fn remark(line: Line<'_>) -> Option<Remark<'_>> {
    let content = line.content();
    let is_requirements =
        content.strip_prefix("requirements").is_some_and(|it| it.trim_start().starts_with("= ["));
    let is_described_object = content.starts_with("API Version:") && content.contains("karpenter");
    let about = if is_unreadable_manifest(content) || is_requirements || is_described_object {
        About::Unread
    } else if line.entry() == Some(("Status", "Pending"))
        && lines(line, FAR).any(|it| it.content().ends_with("Containers:"))
    {
        About::DescribedPod
    } else {
        return None;
    };
    let names = |kind: &str| {
        let mut near = lines(line, NEAR).map(Line::content);
        near.any(|it| (it.contains("kind") || it.contains("Kind")) && it.contains(kind))
    };
    let kind = ["NodePool", "Provisioner"].into_iter().find(|it| is_requirements || names(it));
    Some(Remark { about, extent: line.extent(), kind: kind.unwrap_or_default() })
}

/// Whether it is the `Kind:` that `kubectl describe` prints, which starts no YAML.
pub fn is_described(line: Line) -> bool {
    let above = line.text[..line.start].trim_end();
    line.key() == Some("Kind") && above[above.rfind('\n').map_or(0, |at| at + 1)..].contains("API Version:")
}

/// As in HCL, a diff, a listing with line numbers, times or colours, or a manifest that lost its line breaks.
fn is_unreadable_manifest(content: &str) -> bool {
    let Some((before, after)) = content.split_once("apiVersion") else { return false };
    let is_margin = before.chars().all(|c| !c.is_alphabetic() || c == 'T' || c == 'Z');
    let is_key = after.trim_start_matches(|c| is_gap(c) || c == '"').starts_with([':', '=']);
    (is_margin && is_key)
        || after.starts_with('\u{1b}')
        || (after.contains("kind") && before.contains("echo"))
}
