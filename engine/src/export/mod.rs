//! Rewrites any input with only the fields that scheduling reads, so that it can be handed on.

mod allowed;
mod operated;
mod shape;
mod stored;

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;

pub use self::stored::Stored;
use crate::base::origin::Source;
use crate::base::remedy::Literal;
use crate::base::symbol::Symbols;
use crate::edit::Style;
use crate::input::with_values;
use crate::logs;
use crate::manifest::kinds::disruption_marks::{DO_NOT_DISRUPT, is_timed};
use crate::manifest::{self, Seen, UNMODELLED, known_kind};
use crate::options::Options;
use crate::present::Locator;
use crate::report::Finding;

pub(crate) const STYLE: Style = Style { json: false, quote: None, dash_indent: 0 };

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Export {
    /// A YAML stream, with one object in each document.
    pub text: String,
    /// Log messages count too.
    pub objects: usize,
    /// What the reader found in the input. An error means that the text may plan otherwise.
    pub findings: Vec<Finding>,
}

/// Reads as [`Input::read_with_progress`](crate::Input::read_with_progress) does.
pub fn export(sources: &[Source], options: &Options, progress: &dyn Fn(u64)) -> Export {
    let sources = &with_values(sources, options);
    let (written, tell) = (RefCell::new((String::new(), 0)), manifest::progress(sources, progress));
    let mut all = manifest::read_observed(sources, "default", Symbols::default(), &|seen| {
        tell(seen);
        let (text, objects) = &mut *written.borrow_mut();
        let Some(fields) = fields(seen) else { return };
        write(seen, &fields, text);
        *objects += 1;
    });
    if all.providers.only_auto_mode() && !all.findings.is_empty() {
        all = manifest::read(sources, "default", Symbols::new(true));
    }
    let (mut text, mut objects) = written.into_inner();
    let mut seen = if all.too_large { Vec::new() } else { logs::gather(sources, &mut all).seen };
    if !seen.is_empty() {
        // A class's Ready message is there already.
        let kept = logs::decode(&text).messages;
        seen.retain(|it| kept.iter().all(|kept| kept.said != it.message.said));
    }
    text.extend(seen.iter().map(|it| logs::exported::write(&it.message)));
    objects += seen.len();
    Export {
        text,
        objects,
        findings: Locator::new(sources, &all.origins, &all.symbols).findings(&all.findings),
    }
}

pub(crate) fn write(seen: Seen, fields: &[(String, Literal)], text: &mut String) {
    text.push_str("---");
    // The items of a typed list have neither.
    let types = [("apiVersion", seen.api_version), ("kind", Some(seen.kind))];
    text.extend(types.iter().filter_map(|&(key, it)| Some(STYLE.entry(key, &shape::text(it?), 0))));
    text.extend(fields.iter().map(|(key, value)| STYLE.entry(key, value, 0)));
    text.push('\n');
}

pub(crate) fn fields(Seen { node, kind, api_version, .. }: Seen) -> Option<Vec<(String, Literal)>> {
    let own = match known_kind(kind, api_version) {
        Some(known) => allowed::of_kind(known.name),
        None if manifest::kinds::operated::is_operated(node, kind) => operated::OBJECT,
        // Its name is enough for the warning.
        None if UNMODELLED.contains(&kind) => &[],
        None => return None,
    };
    let mut fields = [shape::fields(node, allowed::OBJECT), shape::fields(node, own)].concat();
    // Only a timed protection is counted from a pod's start, and without it pods stay alike.
    let protection = node.get("metadata").and_then(|it| it.get("annotations")?.string(DO_NOT_DISRUPT));
    if let Some((_, Literal::Map(status))) = fields.iter_mut().find(|(key, _)| key == "status") {
        status.retain(|(key, _)| key != "startTime" || protection.is_some_and(is_timed));
    }
    Some(fields)
}
