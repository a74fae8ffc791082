//! Keeps findings from claiming more than can be known of a template.

use alloc::format;
use alloc::vec::Vec;

use crate::base::Set;
use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::origin::{Origin, Origins};
use crate::base::symbol::Symbols;
use crate::paste::placeholder;

/// Lints that judge a value by its text.
const OF_SPELLING: [&str; 9] = [
    "contradiction",
    "misspelt-key",
    "misspelt-resource",
    "other-region",
    "selector-misses-own-pods",
    "unknown-instance-type",
    "unknown-region",
    "unknown-zone",
    "unmatched-value",
];

/// Drops the lints that a placeholder set off, and qualifies the causes that one may bear on.
pub fn qualify(input: &mut Vec<Finding>, plan: &mut Vec<Finding>, origins: &Origins, symbols: &Symbols) {
    let with_code = |code| input.iter().filter(move |it| it.code == code).flat_map(|it| &it.origins);
    let mut places: Vec<_> = with_code("placeholders")
        .filter_map(|&origin| origins.get(origin)?.span.map(|span| ((span.source, span.start), origin)))
        .collect();
    places.order_by_key(|&(start, _)| start);
    let within = |origin: &Origin| {
        let span = origins.get(*origin)?.span?;
        let &(start, found) = places.get(places.partition_point(|it| it.0 < (span.source, span.start)))?;
        (start < (span.source, span.end)).then_some(found)
    };
    let left_out = with_code("placeholder-decides").chain(with_code("template-logic"));
    let (disks, others): (Vec<&Origin>, Vec<_>) = left_out
        .partition(|&&it| origins.get(it).is_some_and(|place| symbols[place.path].ends_with("volumeSize")));
    let (lacks_disk, lacks_other) = (!disks.is_empty(), !others.is_empty());

    let is_template = input.iter().any(|it| it.code == "placeholders");
    // An object that pods refer to may be the one that seems to be missing.
    let named = input.iter().filter(|it| it.code == "placeholders").flat_map(|it| &it.related);
    let unnamed_kinds: Set<&str> = named
        .filter_map(|&it| origins.get(it).filter(|place| symbols[place.path] == *"metadata.name"))
        .filter_map(|place| symbols[place.object].split('/').next())
        .filter(|kind| kind.ends_with("Class") || kind.starts_with("PersistentVolume"))
        .collect();
    let is_false =
        |it: &Finding| OF_SPELLING.contains(&it.code) && it.origins.iter().any(|it| within(it).is_some());
    input.retain(|it| !is_false(it));
    plan.retain(|it| it.severity == Severity::Error || !is_false(it));

    let mut warnings = Vec::new();
    for cause in plan.iter_mut().filter(|it| it.severity == Severity::Error) {
        let Some(workload) = &cause.workload else { continue };
        let mut cited: Vec<Origin> = cause.origins.iter().chain(&cause.related).filter_map(within).collect();
        // Only the nearest pool's lines are cited, but each pool's values are named.
        let mut lists = cause.message.split('[').skip(1).filter_map(|it| it.split(']').next());
        if cited.is_empty() && !places.is_empty() && lists.any(placeholder::is_in) {
            cited.clone_from(&cause.origins);
        }
        let names_one = (is_template && placeholder::is_in(&cause.message.replace(workload, "")))
            || unnamed_kinds.iter().any(|kind| cause.message.contains(kind));
        if !cited.is_empty() {
            let message = format!(
                "Whether {workload} stays Pending depends on a placeholder, which this plan takes to differ from \
                 every other value. Fill it with --set NAME=VALUE."
            );
            warnings
                .push(Finding::warning("placeholder-decides", message).at_all(cited.clone()).about(workload));
        }
        if !cited.is_empty()
            || names_one
            || lacks_other
            || (lacks_disk && cause.message.contains("ephemeral-storage"))
        {
            cause.message.push_str("\nThis may not hold once the template is rendered.");
        }
    }
    plan.extend(warnings);
}
