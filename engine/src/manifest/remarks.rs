//! Says where a text was not taken at its word.

use alloc::format;
use alloc::vec::Vec;

use super::kinds::KINDS;
use super::object::{NO_OBJECT, Reader};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::text;
use crate::paste::{About, Remark};
use crate::yaml::Extent;

/// Of each sort.
const MOST_PLACES: usize = 16;

pub fn is_read(kind: &str) -> bool {
    KINDS.iter().any(|known| known.name == kind)
}

/// `has_pools` and `has_pods` tell what was read from the same text.
pub fn report(reader: Reader, remarks: &[Remark], has_pools: bool, has_pods: bool) {
    // To plan on the default pool in its place would be to answer another question.
    let lost = remarks.iter().find(|it| it.about == About::Unread && !it.kind.is_empty() && !has_pools);
    lost.into_iter().for_each(|it| reader.refuse(it.kind, ""));
    let matters = |it: &&Remark| it.kind.is_empty() || it.kind.ends_with("List") || is_read(it.kind);
    let mut remarks: Vec<&Remark> = remarks.iter().filter(matters).collect();
    remarks.order_by_key(|it| it.about);
    let origins = |extents: &[Extent]| -> Vec<_> {
        extents.iter().take(MOST_PLACES).map(|&extent| reader.origin(NO_OBJECT, "", extent)).collect()
    };
    let (mut repairs, mut repaired) = (Vec::new(), Vec::new());
    for alike in remarks.chunk_by(|a, b| a.about == b.about) {
        let (about, extents) = (alike[0].about, alike.iter().map(|it| it.extent).collect::<Vec<_>>());
        let warn = |code, message: &str| {
            _ = reader.report(Finding::warning(code, message.into()).at_all(origins(&extents)))
        };
        let mut repair = |what| {
            repairs.push(what);
            repaired.push(extents[0]);
        };
        match about {
            About::OddSpace => repair("no-break or zero-width spaces"),
            About::CurlyQuote => repair("curly quotes"),
            About::Punctuation => repair("typographic dashes or full-width characters"),
            About::Tab => repair("tabs for indentation"),
            About::FirstLine => repair("a first line that is not indented like the rest"),
            About::Elision => repair("dots in place of lines that were cut"),
            About::Aside => repair("remarks after values that are not written as comments"),
            About::DescribedPod if has_pods => {}
            About::DescribedPod => warn(
                "not-an-object",
                "The output of `kubectl describe pod` leaves out affinities, so only its events are read. Paste \
                 the output of `kubectl get pod -o yaml` to plan the pod.",
            ),
            About::Unread if let Some(Remark { kind, .. }) = lost => {
                let message = format!(
                    "A {kind} here is not written as YAML or JSON, so it is not read, and dryfit cannot tell where \
                     pods would go. Paste the output of `kubectl get {} -o yaml` in its place.",
                    kind.to_ascii_lowercase()
                );
                reader.report(Finding::error("not-an-object", message).at_all(origins(&extents)));
            }
            About::MissingSeparator => warn(
                "missing-separator",
                "There is a `---` missing between two objects. Both are planned, but kubectl would not apply both.",
            ),
            About::Logic => warn(
                "template-logic",
                "A template's logic decides which fields there are. This plan reads the first branch of each \
                 condition and the body of each loop once, and leaves out what a tag includes, so the real one \
                 may differ. Render the template, as with `helm template`, to be sure.",
            ),
            About::Unread => warn(
                "not-an-object",
                "This looks like a manifest, but is not written as YAML or JSON, so it is skipped. Paste the \
                 output of `kubectl get -o yaml` in its place.",
            ),
        }
    }
    if !repairs.is_empty() {
        let message = format!(
            "The text has {}. It is planned as it seems to be meant, but kubectl would refuse or misread it.",
            text::and(repairs)
        );
        reader.report(Finding::warning("text-repaired", message).at_all(origins(&repaired)));
    }
}
